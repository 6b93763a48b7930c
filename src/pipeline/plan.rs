//! The settings of a run, and the job sizes that follow from them.

use super::pool::thread_count;
use crate::error::Error;
use crate::format::Hints;
use crate::input::WalkOptions;
use crate::simd::Kernel;

/// How much a puzzle must satisfy. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Level {
    /// No digit twice in a row, column or box.
    #[default]
    Rules,
    /// At least one solution.
    Solvable,
    /// Exactly one solution.
    Unique,
    /// No clue can be removed without allowing another.
    Minimal,
}

/// When two puzzles count as the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Match {
    /// They have the same cells.
    Exact,
    /// Relabelling digits, transposing, and reordering bands, stacks and the lines within them can
    /// turn one into the other.
    Equivalent,
}

/// Which entries a batch lists. It always counts them all.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(crate) enum Listing {
    #[default]
    Invalid,
    /// Also the valid ones whose bytes cannot simply be copied from the input.
    Converted,
    All,
}

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(crate) threads: usize,
    pub(crate) kernel: Kernel,
    pub(crate) walk: WalkOptions,
    pub(crate) hints: Hints,
    pub(crate) chunk_bytes: Option<usize>,

    pub(crate) solutions: bool,
    pub(crate) min_clues: usize,
    pub(crate) max_clues: usize,
    pub(crate) level: Level,
    pub(crate) duplicates: Option<Match>,
    pub(crate) repair: bool,
    pub(crate) fail_fast: bool,

    pub(crate) listing: Listing,
    /// Whether the output may need the listed entries' solutions, and the notes of JSON entries.
    pub(crate) extras: bool,
    /// Whether it needs Parquet's other columns too, as notes.
    pub(crate) notes: bool,
    /// Whether each entry costs about as much to write as to solve.
    pub(crate) slow_output: bool,
}

/// The most entries that a batch lists, which bounds the memory of a job and of its report.
pub(crate) const BATCH_LIMIT: usize = 4096;

impl Default for Plan {
    fn default() -> Self {
        Self {
            threads: thread_count(0),
            kernel: Kernel::best(),
            walk: WalkOptions::default(),
            hints: Hints::default(),
            chunk_bytes: None,
            solutions: true,
            min_clues: 0,
            max_clues: 81,
            level: Level::Rules,
            duplicates: None,
            repair: false,
            fail_fast: false,
            listing: Listing::Invalid,
            extras: false,
            notes: false,
            slow_output: false,
        }
    }
}

impl Plan {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        let is_unfit =
            |&d: &u8| d.is_ascii_alphanumeric() || !d.is_ascii() || b".\"\n\r".contains(&d);
        Err(Error::Usage(if !self.kernel.is_available() {
            let available: Vec<String> = Kernel::available()
                .map(|kernel| kernel.to_string())
                .collect();
            format!(
                "this CPU cannot run the {} kernel; it has {}",
                self.kernel,
                available.join(", ")
            )
        } else if self.min_clues > self.max_clues {
            format!(
                "no puzzle has at least {} and at most {} clues",
                self.min_clues, self.max_clues
            )
        } else if let Some(delimiter) = self.hints.delimiter.filter(is_unfit) {
            format!("{:?} cannot be a delimiter", char::from(delimiter))
        } else {
            return Ok(());
        }))
    }

    pub(crate) fn counts_clues(&self) -> bool {
        self.min_clues > 0 || self.max_clues < 81
    }

    /// Whether any check comes after the rules.
    pub(crate) fn goes_deeper(&self) -> bool {
        self.counts_clues() || self.level > Level::Rules || self.duplicates.is_some()
    }

    /// Enough entries to keep the solver's lanes full, and few enough to share hard ones out evenly.
    pub(crate) fn entries_per_job(&self) -> usize {
        match self.level {
            Level::Minimal => 256,
            Level::Solvable | Level::Unique => 2048,
            Level::Rules if self.slow_output => 1024,
            Level::Rules => BATCH_LIMIT * 7 / 8,
        }
    }

    /// The size of a chunk of rows about `row_bytes` long, with `left` bytes to go if that is known.
    pub(crate) fn chunk_size(&self, row_bytes: usize, left: Option<usize>) -> usize {
        let usual = self
            .entries_per_job()
            .saturating_mul(row_bytes)
            .min(1 << 20);
        self.chunk_bytes.unwrap_or(match left {
            _ if self.listing < Listing::All && left.is_some() => 2 << 20,
            // A stream's chunk should stay in the cache, but waking a worker for it holds up the decoder.
            _ if self.listing < Listing::All && self.threads > 1 => 1 << 20,
            _ if self.listing < Listing::All => 256 << 10,
            // Chunks shrink towards the end, so that the workers finish together.
            Some(left) if self.threads > 1 && (self.level > Level::Rules || self.slow_output) => {
                (left / (2 * self.threads)).clamp(usual / 16, usual)
            }
            _ => usual,
        })
    }
}
