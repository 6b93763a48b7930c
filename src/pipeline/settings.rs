//! What the user asks of a run.

use std::path::PathBuf;

use super::bounds::RatingBounds;
use crate::board::pattern::PatternSymmetry;
use crate::format::ReadOptions;
use crate::input::WalkOptions;
use crate::pool::thread_count;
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

/// When two entries count as the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Match {
    /// Their puzzles have the same cells.
    Exact,
    /// Relabelling digits, transposing, and reordering bands, stacks and the lines within them can
    /// turn one puzzle into the other.
    Equivalent,
    /// Their puzzles are equivalent, or their solutions are: the one given, or else the only one.
    Solution,
}

impl Match {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Equivalent => "equivalent",
            Self::Solution => "solution",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) threads: usize,
    pub(crate) kernel: Kernel,
    pub(crate) chunk_bytes: Option<usize>,
    pub(crate) walk: WalkOptions,
    pub(crate) read: ReadOptions,
    pub(crate) solution_file: Option<PathBuf>,

    pub(crate) checks_solutions: bool,
    pub(crate) requires_solutions: bool,
    pub(crate) min_clues: usize,
    pub(crate) max_clues: usize,
    pub(crate) symmetry: Option<PatternSymmetry>,
    pub(crate) level: Level,
    /// Whether every puzzle is known to have no solution but the one that it comes with.
    pub(crate) are_proper: bool,
    pub(crate) rates: bool,
    pub(crate) rating_ceiling: Option<f64>,
    pub(crate) bounds: RatingBounds,
    pub(crate) duplicates: Option<Match>,
    pub(crate) fails_fast: bool,
    pub(crate) is_strict: bool,

    pub(crate) grades: bool,
    pub(crate) group_by: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            threads: thread_count(0),
            kernel: Kernel::best(),
            chunk_bytes: None,
            walk: WalkOptions::default(),
            read: ReadOptions::default(),
            solution_file: None,
            checks_solutions: true,
            requires_solutions: false,
            min_clues: 0,
            max_clues: usize::MAX,
            symmetry: None,
            level: Level::Rules,
            are_proper: false,
            rates: false,
            rating_ceiling: None,
            bounds: RatingBounds::default(),
            duplicates: None,
            fails_fast: false,
            is_strict: false,
            grades: false,
            group_by: None,
        }
    }
}

impl Settings {
    /// For another input that serves this run: the same speed and sizes, and only the rules.
    pub(crate) fn for_other_input(&self, read_for: crate::format::ReadFor) -> Self {
        Self {
            threads: self.threads,
            kernel: self.kernel,
            chunk_bytes: self.chunk_bytes,
            walk: self.walk.clone(),
            read: ReadOptions {
                sizes: self.read.sizes,
                read_for,
                ..ReadOptions::default()
            },
            ..Self::default()
        }
    }
}
