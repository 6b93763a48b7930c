//! What a user asks of a cleaning.

use std::io::Write;

use crate::format::Format;
use crate::output::target::Target;

pub(super) type Writer<'w> = &'w mut (dyn Write + Send);

/// How to write a blank cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blank {
    /// `.`
    Dot,
    /// `0`
    Zero,
}

/// What the user asks of a cleaning, less its writers.
#[derive(Clone, Debug, Default)]
pub(super) struct Options {
    pub(super) target: Option<Target>,
    pub(super) columns: Option<Vec<String>>,
    pub(super) blank: Option<Blank>,
    pub(super) minlex: bool,
    pub(super) repairs: bool,
    pub(super) solves: bool,
    pub(super) expected: Option<Format>,
    /// The weight of each part and the seed, if it is a split.
    pub(super) split: Option<(Vec<f64>, u64)>,
}

/// Where [`Sieve::clean`](crate::Sieve::clean) writes, and what it changes on the way.
///
/// By default it changes nothing: lines, tables and JSON Lines keep their bytes, and Parquet, Arrow
/// and `.npy` their types. Other formats become lines, or a table if they hold solutions.
#[must_use]
pub struct Cleaning<'w> {
    /// One, unless it is a split.
    pub(super) kept: Vec<Writer<'w>>,
    pub(super) rejects: Option<Writer<'w>>,
    pub(super) report: Option<Writer<'w>>,
    pub(super) solutions: Option<Writer<'w>>,
    pub(super) options: Options,
}

impl std::fmt::Debug for Cleaning<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cleaning")
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}

impl<'w> Cleaning<'w> {
    /// Writes the valid entries to `output`.
    pub fn new(output: &'w mut (dyn Write + Send)) -> Self {
        Self::writing_to(vec![output])
    }

    /// Shares the valid entries out among several writers, by their weights.
    ///
    /// Entries that match by [`Match::Solution`](crate::Match::Solution) always go to the same one.
    /// An entry's part depends only on it, the weights and the seed, in every release.
    ///
    /// ```
    /// use sudoku_sieve::{Cleaning, Input, Sieve};
    ///
    /// let mut train = Vec::new();
    /// let mut test = Vec::new();
    /// let split = Cleaning::split(vec![(&mut train, 8.0), (&mut test, 2.0)], 0);
    /// let summary = Sieve::new().clean([Input::path("data/puzzles.txt")], split)?;
    /// assert_eq!(summary.parts, [train.len() as u64 / 82, test.len() as u64 / 82]);
    /// # Ok::<(), sudoku_sieve::Error>(())
    /// ```
    pub fn split(parts: Vec<(&'w mut (dyn Write + Send), f64)>, seed: u64) -> Self {
        let (writers, weights) = parts.into_iter().unzip();
        let mut cleaning = Self::writing_to(writers);
        cleaning.options.split = Some((weights, seed));
        cleaning
    }

    fn writing_to(kept: Vec<Writer<'w>>) -> Self {
        Self {
            kept,
            rejects: None,
            report: None,
            solutions: None,
            options: Options::default(),
        }
    }

    /// Also writes the dropped entries, as they were found.
    pub fn rejects(mut self, rejects: &'w mut (dyn Write + Send)) -> Self {
        self.rejects = Some(rejects);
        self
    }

    /// Also writes the CSV report of what was dropped.
    pub fn report(mut self, report: &'w mut (dyn Write + Send)) -> Self {
        self.report = Some(report);
        self
    }

    /// Also writes the [`Sieve::solution_file`](crate::Sieve::solution_file), filtered alike. Without
    /// this, the pairs are written as one table.
    pub fn solution_output(mut self, solutions: &'w mut (dyn Write + Send)) -> Self {
        self.solutions = Some(solutions);
        self
    }

    /// Converts every input to one layout. Inputs of different layouts need this.
    pub fn to(mut self, target: Target) -> Self {
        self.options.target = Some(target);
        self
    }

    /// The columns of the converted output, which is CSV unless [`Self::to`] says otherwise: any of
    /// `puzzle`, `solution`, `clues`, `note`, `file` and `line`; `se_rating`, `se_level` and
    /// `technique` if the run rates; and the inputs' own. A name that no input has is an error.
    pub fn columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.columns = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Rewrites the blank cells.
    pub fn blank(mut self, blank: Blank) -> Self {
        self.options.blank = Some(blank);
        self
    }

    /// Writes each puzzle's [`Grid::minlex`](crate::Grid::minlex) form, and moves its solution alike.
    pub fn minlex(mut self, minlex: bool) -> Self {
        self.options.minlex = minlex;
        self
    }

    /// Puts back lost leading zeros, where the padded puzzle agrees with the entry's solution.
    pub fn repair(mut self, repair: bool) -> Self {
        self.options.repairs = repair;
        self
    }

    /// Gives every kept entry a solution. This requires [`Level::Unique`](crate::Level::Unique),
    /// unless the sieve requires [`Level::Solvable`](crate::Level::Solvable).
    pub fn solve(mut self, solve: bool) -> Self {
        self.options.solves = solve;
        self
    }

    /// Fails with [`Error::Usage`](crate::Error::Usage) rather than write any other format, as when
    /// the output's name promises one.
    pub fn only(mut self, format: Format) -> Self {
        self.options.expected = Some(format);
        self
    }

    /// Takes out the cleaning of the file of solutions, if that is to be written too.
    pub(crate) fn take_solution_cleaning(&mut self) -> Option<Self> {
        let mut cleaning = Self::new(self.solutions.take()?);
        cleaning.options.target = self
            .options
            .target
            .filter(|&target| target == Target::Lines);
        Some(cleaning)
    }
}
