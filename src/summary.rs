//! What a run read and found.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::{Serialize, Serializer};

use crate::error::{InputError, InputErrorKind};
use crate::format::Format;
use crate::place::Place;
use crate::problem::Problem;
use crate::simd::Kernel;
use crate::warning::Warning;

/// The totals of a run. It serialises as the JSON of `--summary`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// This crate's version.
    pub version: &'static str,
    /// What was checked, of: `rules`, `solutions`, `clue_count`, `symmetry`, `solvable`, `unique`,
    /// `minimal`, `rating`, `overlap`, `shared_solutions`, `duplicates`, `equivalents` and `same_solutions`.
    pub checks: Vec<&'static str>,
    /// False if anything went unread, or there is any other error.
    pub complete: bool,
    /// The valid and the invalid entries together.
    pub entries: u64,
    /// Entries that passed every check.
    pub valid: u64,
    /// Entries with a problem.
    pub invalid: u64,
    /// Entries that came with a solution.
    pub with_solution: u64,
    /// Boards that are neither an entry's puzzle nor its solution.
    pub unchecked: u64,
    /// Valid entries whose leading zeros were put back.
    pub repaired: u64,
    /// Puzzles that were rated `beyond`, and passed any bounds.
    #[serde(skip)]
    pub beyond: u64,
    /// Lines that are part of no entry: comments, headers and the like.
    pub skipped_lines: u64,
    /// The invalid entries by problem.
    pub problems: BTreeMap<Problem, u64>,
    /// The entries that are invalid for being boards of another size, by that size, such as `6x6`.
    pub other_boards: BTreeMap<String, u64>,
    /// The entries that are invalid only because their boxes stand the other way, by the boxes
    /// that they have, such as `3x2`.
    pub other_boxes: BTreeMap<String, u64>,
    /// Inputs that could not be read, or not to their end.
    #[serde(serialize_with = "as_texts")]
    pub errors: Vec<InputError>,
    /// Files passed over, and what may be wrong with the reading of the others.
    #[serde(serialize_with = "as_texts")]
    pub warnings: Vec<Warning>,
    /// Each file that was read, in order.
    pub files: Vec<FileSummary>,
    /// The files that were matched against.
    pub against: Vec<FileSummary>,
    /// The entries in each part of a split.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<u64>,
    /// The entries that were written, if they are other than the valid ones, each once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_entries: Option<u64>,
    /// The format that was written, if the run cleaned anything.
    #[serde(skip)]
    pub written: Option<Format>,
    /// The bytes read, as stored.
    pub bytes: u64,
    /// The time taken.
    pub seconds: f64,
    /// The number of workers.
    pub threads: usize,
    /// The instruction set used.
    #[serde(serialize_with = "as_text")]
    pub kernel: Kernel,
    /// Whether every warning is an error.
    #[serde(skip)]
    is_strict: bool,
}

pub(crate) fn as_text<S: Serializer>(
    value: &impl Display,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

fn as_texts<S: Serializer>(values: &[impl Display], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(values.iter().map(ToString::to_string))
}

impl Summary {
    /// Whether everything was read and every entry is valid. `invalid == 0` alone does not say so.
    pub fn all_valid(&self) -> bool {
        self.complete && self.invalid == 0
    }

    pub(crate) fn new(checks: Vec<&'static str>, kernel: Kernel, is_strict: bool) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION"),
            checks,
            complete: true,
            entries: 0,
            valid: 0,
            invalid: 0,
            with_solution: 0,
            unchecked: 0,
            repaired: 0,
            beyond: 0,
            skipped_lines: 0,
            problems: BTreeMap::new(),
            other_boards: BTreeMap::new(),
            other_boxes: BTreeMap::new(),
            errors: Vec::new(),
            warnings: Vec::new(),
            files: Vec::new(),
            against: Vec::new(),
            parts: Vec::new(),
            output_entries: None,
            written: None,
            bytes: 0,
            seconds: 0.0,
            threads: 1,
            kernel,
            is_strict,
        }
    }

    pub(crate) fn add_error(&mut self, error: InputError) {
        self.complete = false;
        self.errors.push(error);
    }

    pub(crate) fn add_warning(&mut self, warning: Warning) {
        if self.is_strict {
            return self.add_error(InputError {
                file: warning.file,
                line: warning.line,
                kind: InputErrorKind::Strict,
                cause: warning.text,
            });
        }
        self.warnings.push(warning);
    }

    /// Takes over the errors and warnings of another run that served this one.
    pub(crate) fn add_messages_of(&mut self, other: &Self) {
        for error in &other.errors {
            self.add_error(error.clone());
        }
        for warning in &other.warnings {
            self.add_warning(warning.clone());
        }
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
    /// The delimiter, columns and symbols that were chosen, in words; may be empty.
    pub layout: String,
    /// Text that was skipped before its first entry.
    pub titles: Vec<String>,
}
