//! What the checks know of the entries in one part of a file.

use std::ops::Range;

use crate::format::cells::Malformed;
use crate::place::Place;
use crate::problem::Problem;
use crate::sudoku::grid::{Cell, Grid};

/// A problem, with what it takes to explain it.
#[derive(Debug)]
pub(crate) enum Fault {
    Malformed(Box<Malformed>),
    Repeat,
    Solution(Box<Result<Grid, Malformed>>),
    TooFewClues(usize),
    TooManyClues(usize),
    NoSolution,
    Multiple(Box<[Grid; 2]>),
    SpareClue(Cell),
    Copy(Problem, Box<Place>),
}

impl Fault {
    pub(crate) fn problem(&self) -> Problem {
        match self {
            Self::Malformed(malformed) => malformed.problem,
            Self::Repeat => Problem::RepeatedDigit,
            Self::Solution(_) => Problem::BadSolution,
            Self::TooFewClues(_) | Self::TooManyClues(_) => Problem::ClueCount,
            Self::NoSolution => Problem::NoSolution,
            Self::Multiple(_) => Problem::MultipleSolutions,
            Self::SpareClue(_) => Problem::NotMinimal,
            Self::Copy(problem, _) => *problem,
        }
    }
}

/// A range of a part's text, which is far shorter than 4 GiB.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span(u32, u32);

impl From<Range<usize>> for Span {
    #[inline]
    fn from(range: Range<usize>) -> Self {
        Self(range.start as u32, range.end as u32)
    }
}

impl Span {
    pub(crate) fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == self.1
    }
}

#[derive(Debug)]
pub(crate) struct Record {
    /// The entries and lines of the part that come before it.
    pub(crate) index: u64,
    pub(crate) line: u64,
    /// All of it, with its line end.
    pub(crate) raw: Span,
    pub(crate) puzzle: Span,
    /// Empty if it has none. Unless it has a fault, the solution has been verified.
    pub(crate) solution: Span,
    pub(crate) repaired: bool,
    pub(crate) fault: Option<Fault>,
}

#[derive(Debug, Default)]
pub(crate) struct Batch {
    pub(crate) entries: u64,
    pub(crate) lines: u64,
    pub(crate) skipped: u64,
    /// The first line with a puzzle that is no entry: in a comment, or after the line's own.
    pub(crate) stray: Option<u64>,
    /// The entries that the plan lists.
    pub(crate) records: Vec<Record>,
    /// One for each record; empty where it is malformed.
    pub(crate) grids: Vec<Grid>,
    /// If the plan wants extras, one for each record up to the last that has one; empty where there is none.
    pub(crate) solutions: Vec<Grid>,
}

impl Batch {
    /// Runs `check` on the grids of the records that have no fault yet and that `wanted` accepts. It
    /// gets their indices too.
    pub(crate) fn with_sound<T>(
        &self,
        wanted: impl Fn(&Record) -> bool,
        check: impl FnOnce(&[Grid], &[u32]) -> T,
    ) -> T {
        let is_sound = |&index: &u32| {
            self.records[index as usize].fault.is_none() && wanted(&self.records[index as usize])
        };
        let mut indices = Vec::with_capacity(self.records.len());
        indices.extend((0..self.records.len() as u32).filter(is_sound));
        if indices.len() == self.grids.len() {
            return check(&self.grids, &indices);
        }
        check(
            &indices
                .iter()
                .map(|&index| self.grids[index as usize])
                .collect::<Vec<_>>(),
            &indices,
        )
    }

    pub(crate) fn blame(&mut self, faults: Vec<(u32, Fault)>) {
        for (index, fault) in faults {
            self.records[index as usize].fault = Some(fault);
        }
    }

    /// Forgets everything after the first invalid entry.
    pub(crate) fn end_at_first_fault(&mut self) {
        if let Some(first) = self
            .records
            .iter()
            .position(|record| record.fault.is_some())
        {
            let Record { index, line, .. } = self.records[first];
            self.skipped = self.skipped.min(line.saturating_sub(index));
            self.entries = index + 1;
            self.records.truncate(first + 1);
        }
    }
}
