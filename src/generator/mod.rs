//! Makes datasets.

mod limits;
mod recipe;
#[cfg(test)]
mod tests;

use std::io::Write;
use std::sync::Mutex;

pub(crate) use recipe::Recipe;

use crate::board::Shape;
use crate::board::pattern::PatternSymmetry;
use crate::error::Error;
use crate::output::changes::Blank;
use crate::output::clean::Cleaning;
use crate::output::faults;
use crate::output::target::Target;
use crate::pool::lock;
use crate::sieve::Sieve;

/// Writes random puzzles, one to a line, each from a solution of its own.
///
/// The same settings give the same bytes on any machine and with any number of threads, but not
/// across releases. A smaller count gives the start of a larger one. With one seed, settings that ask
/// for other puzzles give unrelated solutions. [`Sieve::generate`](crate::Sieve::generate) adds
/// checks, such as a level, and every kind of output.
///
/// ```
/// use sudoku_sieve::{Generator, Grid, Solutions};
///
/// let mut text = Vec::new();
/// Generator::new(7).write(3, &mut text)?;
/// for line in String::from_utf8(text)?.lines() {
///     assert!(matches!(line.parse::<Grid>()?.solve(), Solutions::Unique(_)));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Generator {
    seed: u64,
    pub(crate) shape: Shape,
    clues: Option<usize>,
    pub(crate) unique: bool,
    pub(crate) symmetry: Option<PatternSymmetry>,
    pub(crate) solutions: bool,
    pub(crate) invalid: f64,
    threads: usize,
    target: Option<Target>,
    blank: Blank,
}

impl Generator {
    /// Makes minimal 9x9 puzzles with one solution each, on all cores.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            shape: Shape::NINE,
            clues: None,
            unique: true,
            symmetry: None,
            solutions: false,
            invalid: 0.0,
            threads: 0,
            target: None,
            blank: Blank::Dot,
        }
    }

    /// The size of the boards and of their boxes. Values above 9 are written as letters from `A`.
    ///
    /// | Board | 4x4 | 6x6 | 8x8 | 9x9 | 12x12 | 16x16 | 25x25 |
    /// |---|--:|--:|--:|--:|--:|--:|--:|
    /// | Clues, unless set or minimal | 6 | 14 | 24 | 30 | 56 | 110 | 350 |
    /// | The fewest for unique puzzles | 4 | 9 | 17 | 21 | 45 | 92 | 290 |
    ///
    /// Unique puzzles with boxes of 2x6 need 48 clues, and with boxes of 2x8, 100.
    pub fn board(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    /// The number of clues in each puzzle. At 9x9 it is up to 81, and at least 21 for unique ones;
    /// for other sizes, see [`Generator::board`].
    pub fn clues(self, clues: usize) -> Self {
        Self {
            clues: Some(clues),
            ..self
        }
    }

    /// Whether each puzzle has exactly one solution, as it has by default. Unless a clue count is set,
    /// they are then minimal, except at 25x25, where that would take too long. Others are far quicker
    /// to make, and most have several solutions.
    pub fn unique(self, unique: bool) -> Self {
        Self { unique, ..self }
    }

    /// Gives each puzzle's clues this symmetry. A minimal puzzle is then one that cannot lose a clue
    /// together with its images.
    pub fn symmetry(self, kind: PatternSymmetry) -> Self {
        Self {
            symmetry: Some(kind),
            ..self
        }
    }

    /// Whether to write a `puzzle,solution` table.
    pub fn solutions(self, solutions: bool) -> Self {
        Self { solutions, ..self }
    }

    /// The share of the entries, from 0 to 1, that get one fault. They are evenly spaced.
    pub fn invalid(self, share: f64) -> Self {
        Self {
            invalid: share,
            ..self
        }
    }

    /// The number of workers, counting the calling thread. Zero means one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Writes another format, with the columns `puzzle` and `solution`. One that has no columns
    /// gets only the puzzles.
    pub fn to(self, target: Target) -> Self {
        Self {
            target: Some(target),
            ..self
        }
    }

    /// The mark of a blank cell, which is a dot unless set.
    pub fn blank(self, blank: Blank) -> Self {
        Self { blank, ..self }
    }

    /// Writes `count` entries, and returns how many of them have a fault. If a fixed number of
    /// tries in a row find nothing, it fails with [`Error::TooRare`].
    pub fn write(&self, count: u64, out: impl Write + Send) -> Result<u64, Error> {
        self.write_with_progress(count, out, |_| {})
    }

    /// As [`Self::write`], and tells `watcher` now and then how many entries have been made.
    pub fn write_with_progress(
        &self,
        count: u64,
        mut out: impl Write + Send,
        watcher: impl FnMut(u64) + Send,
    ) -> Result<u64, Error> {
        let mut cleaning = Cleaning::new(&mut out).blank(self.blank);
        if let Some(target) = self.target {
            cleaning = cleaning.to(target);
        }
        let watcher = Mutex::new(watcher);
        let sieve = Sieve::new().threads(self.threads);
        sieve.generate_watched(
            self,
            count,
            cleaning,
            Some(&|totals| lock(&watcher)(totals.valid)),
        )?;
        lock(&watcher)(count);
        Ok(self.faults_among(count))
    }

    /// How many of the first `count` entries have a fault.
    pub fn faults_among(&self, count: u64) -> u64 {
        faults::faults_among(count, self.invalid)
    }
}
