//! The rows that one batch gives to one output.

use std::cell::OnceCell;

use crate::error::Error;
use crate::output::changes::Changes;
use crate::output::pick::{NewBoards, Pick};
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::Listed;

pub(crate) struct Rows<'r, 'a> {
    pub(super) changes: &'r Changes,
    pub(super) batch: &'r Batch<'a>,
    pub(super) picks: &'r [Pick],
    boards: OnceCell<Vec<Option<NewBoards<'r>>>>,
}

impl<'r, 'a> Rows<'r, 'a> {
    pub(crate) fn new(changes: &'r Changes, batch: &'r Batch<'a>, picks: &'r [Pick]) -> Self {
        let boards = OnceCell::new();
        Self {
            changes,
            batch,
            picks,
            boards,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.picks.len()
    }

    #[inline]
    pub(super) fn entry(&self, row: usize) -> &'r Listed {
        &self.batch.entries.listed()[self.picks[row].index()]
    }

    /// Each row's boards as they are to be written. A dropped entry has none, and is written as it was found.
    pub(super) fn boards(&self) -> &[Option<NewBoards<'r>>] {
        self.boards.get_or_init(|| {
            let of_row = |row| match self.entry(row).is_valid() {
                true => self.changes.boards(self.batch, self.picks[row]),
                false => None,
            };
            (0..self.len()).map(of_row).collect()
        })
    }

    pub(crate) fn has_solutions(&self) -> bool {
        self.boards()
            .iter()
            .flatten()
            .any(|boards| boards.solution.is_some())
    }

    /// Fails at the first entry that has no solution.
    pub(crate) fn require_solutions(&self) -> Result<(), Error> {
        const CAUSE: &str = "the puzzle has no solution for `Cleaning::solution_output`; add `Cleaning::solve`, or `Sieve::require_solutions` to drop it";
        let unsolved = self
            .boards()
            .iter()
            .flatten()
            .position(|boards| boards.solution.is_none());
        unsolved.map_or(Ok(()), |row| Err(self.error_at(row, CAUSE)))
    }

    pub(super) fn error_at(&self, row: usize, cause: &str) -> Error {
        let place = match self.batch.line(self.entry(row)) {
            Some(line) => format!("line {line}"),
            None => format!("entry {}", self.batch.number(self.entry(row))),
        };
        Error::Input(format!("{}: {place}: {cause}", self.batch.file.name.path))
    }
}
