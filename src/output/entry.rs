//! Entries as the library hands them out.

use super::explain::explain;
use super::report::FOUND_LIMIT;
use crate::pipeline::Part;
use crate::pipeline::batch::Fault;
use crate::place::Place;
use crate::problem::Problem;
use crate::sudoku::grid::{Cell, Grid};
use crate::text::printable;

/// An invalid entry: what one row of the report says, and the boards that show it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Where it is.
    pub place: Place,
    /// The first problem that applies.
    pub problem: Problem,
    /// The cells at fault, in reading order; may be empty.
    pub cells: Vec<Cell>,
    /// What is wrong, in words that may change between releases.
    pub detail: String,
    /// Its 81 cells with `.` blanks, or else its text, cut to 200 bytes and without control characters.
    pub puzzle: String,
    /// The wrong solution that was given, if it has 81 cells; or two solutions of an ambiguous puzzle.
    pub solutions: Vec<Grid>,
    /// The entry that it copies.
    pub original: Option<Place>,
}

/// One entry, valid or not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Where it is.
    pub place: Place,
    /// Its board, unless it is malformed.
    pub grid: Option<Grid>,
    /// What is wrong with it, if anything.
    pub finding: Option<Finding>,
}

/// The finding for record number `index` of a part.
pub(crate) fn finding(part: &Part<'_>, index: usize) -> Option<Finding> {
    let (record, grid, mut detail) = (
        &part.batch.records[index],
        &part.batch.grids[index],
        Vec::new(),
    );
    let fault = record.fault.as_ref()?;
    Some(Finding {
        place: part.place(record),
        problem: fault.problem(),
        cells: explain(fault, grid, &mut detail).to_vec(),
        detail: printable(&detail, usize::MAX).into_owned(),
        puzzle: match fault {
            Fault::Malformed(malformed) => printable(&malformed.found, FOUND_LIMIT).into_owned(),
            _ => grid.to_string(),
        },
        solutions: match fault {
            Fault::Solution(given) => given.iter().copied().collect(),
            Fault::Multiple(two) => two.to_vec(),
            _ => Vec::new(),
        },
        original: if let Fault::Copy(_, original) = fault {
            Some((**original).clone())
        } else {
            None
        },
    })
}

pub(crate) fn entry(part: &Part<'_>, index: usize) -> Entry {
    let record = &part.batch.records[index];
    let grid =
        (!matches!(record.fault, Some(Fault::Malformed(_)))).then_some(part.batch.grids[index]);
    Entry {
        place: part.place(record),
        grid,
        finding: finding(part, index),
    }
}
