//! What a run read and found.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::format::Format;
use crate::place::Place;
use crate::problem::Problem;
use crate::simd::Kernel;

/// The totals of a run. It serialises as the JSON of `--summary`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// This crate's version.
    pub version: &'static str,
    /// What was checked, of: `rules`, `solutions`, `clue_count`, `solvable`, `unique`, `minimal`,
    /// `overlap`, `duplicates` and `equivalents`.
    pub checks: Vec<&'static str>,
    /// False if anything went unread.
    pub complete: bool,
    /// The valid and the invalid entries together.
    pub entries: u64,
    /// Entries that passed every check.
    pub valid: u64,
    /// Entries with a problem.
    pub invalid: u64,
    /// Valid entries whose leading zeros were put back.
    pub repaired: u64,
    /// Lines that are part of no entry: comments, headers and the like.
    pub skipped_lines: u64,
    /// The invalid entries by problem.
    pub problems: BTreeMap<Problem, u64>,
    /// Inputs that could not be read, or not to their end, as `path: cause`.
    pub errors: Vec<String>,
    /// Files passed over, and doubts about the files that were read.
    pub warnings: Vec<String>,
    /// Each file that was read, in order.
    pub files: Vec<FileSummary>,
    /// The bytes read, as stored.
    pub bytes: u64,
    /// The time taken.
    pub seconds: f64,
    /// The number of workers.
    pub threads: usize,
    /// The instruction set used.
    #[serde(serialize_with = "as_text")]
    pub kernel: Kernel,
}

fn as_text<S: Serializer>(kernel: &Kernel, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(kernel)
}

impl Summary {
    /// Whether everything was read and every entry is valid. `invalid == 0` alone does not say so.
    pub fn all_valid(&self) -> bool {
        self.complete && self.invalid == 0
    }
}

/// The totals of one file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FileSummary {
    /// As in the report.
    pub path: String,
    /// As detected or given.
    pub format: Format,
    /// Its entries.
    pub entries: u64,
    /// Those with a problem.
    pub invalid: u64,
    /// The first of those.
    #[serde(skip)]
    pub first_invalid: Option<Place>,
    /// The delimiter and columns that were chosen, in words; may be empty.
    pub layout: String,
    /// Text that was skipped before its first entry.
    pub titles: Vec<String>,
}
