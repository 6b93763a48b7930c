//! Entries as the library hands them out.

use super::entry_columns::{BatchColumns, Columns};
use super::explain::{Explanation, found_text};
use crate::board::Board;
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::{AnyBoard, Known};
use crate::pipeline::fault::Fault;
use crate::pipeline::needs::{Listing, Needs};
use crate::place::Place;
use crate::problem::Problem;
use crate::sudoku::grid::{Cell, Grid};
use crate::sudoku::rating::Rating;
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
    /// Its cells with `.` blanks, or else its text, cut to 200 bytes and without control characters.
    pub puzzle: String,
    /// The wrong solution that was given, unless it is malformed; or two solutions of an ambiguous
    /// puzzle.
    pub solutions: Vec<Board>,
    /// The entry that it copies.
    pub original: Option<Place>,
}

/// One entry, valid or not. Its grids are `None` unless it is 9x9; the methods serve every size.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Where it is.
    pub place: Place,
    /// Its puzzle, unless that is malformed.
    pub grid: Option<Grid>,
    /// The solution that it came with, right or wrong, unless that is malformed or ignored.
    pub solution: Option<Grid>,
    /// A solution that is known to be right: the given one, or else one that the run found. A run
    /// seeks them if it rates, or requires [`Level::Solvable`](crate::Level::Solvable) or more.
    pub found_solution: Option<Grid>,
    /// Its difficulty, if the run rates puzzles and this one got that far.
    pub rating: Option<Rating>,
    /// Its values in the input's columns.
    pub columns: Columns,
    /// What is wrong with it, if anything.
    pub finding: Option<Finding>,
    other_size: Option<Box<OtherSize>>,
}

/// The boards of an entry that is not 9x9.
#[derive(Clone, Debug, PartialEq, Eq)]
struct OtherSize {
    puzzle: Option<Board>,
    solution: Option<Board>,
    found_solution: Option<Board>,
}

impl Finding {
    /// The finding for a listed entry, if it is invalid.
    pub(super) fn of(batch: &Batch<'_>, index: usize) -> Option<Self> {
        let entry = &batch.entries.listed()[index];
        let fault = entry.fault.as_ref()?;
        let problem = fault.problem()?;
        let mut explanation = Explanation::default();
        let shape = explanation.explain(fault, &batch.entries, index);
        let solutions = match fault {
            Fault::WrongSolution(given) if given.shape() == shape => vec![Board::clone(given)],
            Fault::TwoGrids(number) => batch.entries.two_grids[*number].map(Board::from).to_vec(),
            Fault::TwoBoards(two) => two.to_vec(),
            _ => Vec::new(),
        };
        let cells = explanation.cells.iter();
        Some(Self {
            place: batch.place(entry),
            problem,
            cells: cells.map(|&index| Cell::new(index, shape.side())).collect(),
            detail: printable(&explanation.detail, usize::MAX),
            puzzle: match (fault, batch.entries.puzzle(index)) {
                (Fault::Malformed(malformed), _) => found_text(&malformed.found),
                (_, puzzle) => puzzle
                    .map(|puzzle| puzzle.to_board().to_string())
                    .unwrap_or_default(),
            },
            solutions,
            original: match fault {
                Fault::Copy(_, number) => Some(batch.entries.originals.get(*number).to_place()),
                _ => None,
            },
        })
    }
}

impl Entry {
    /// [`Self::grid`], of any size.
    pub fn board(&self) -> Option<Board> {
        match &self.other_size {
            Some(boards) => boards.puzzle.clone(),
            None => self.grid.map(Board::from),
        }
    }

    /// [`Self::solution`], of any size.
    pub fn board_solution(&self) -> Option<Board> {
        match &self.other_size {
            Some(boards) => boards.solution.clone(),
            None => self.solution.map(Board::from),
        }
    }

    /// [`Self::found_solution`], of any size.
    pub fn found_board_solution(&self) -> Option<Board> {
        match &self.other_size {
            Some(boards) => boards.found_solution.clone(),
            None => self.found_solution.map(Board::from),
        }
    }

    /// What a sink needs of a run to make entries.
    pub(super) fn needs() -> Needs {
        let mut needs = Needs {
            listing: Listing::All,
            ratings: true,
            solutions: true,
            found_solutions: true,
            ..Needs::default()
        };
        needs.wanted.columns = true;
        needs
    }

    /// `None` for an entry without a verdict, which is an error of the run.
    pub(super) fn of(batch: &Batch<'_>, columns: &BatchColumns, index: usize) -> Option<Self> {
        let entry = &batch.entries.listed()[index];
        if matches!(entry.fault, Some(Fault::Undecided(_))) {
            return None;
        }
        let puzzle = batch.entries.puzzle(index);
        let solution = batch.entries.solution(index);
        let (given, found) = match entry.known {
            Known::Nothing => (None, None),
            Known::Unverified => (solution.as_ref(), None),
            Known::Verified => (solution.as_ref(), solution.as_ref()),
            Known::Only | Known::First => (None, solution.as_ref()),
        };
        let is_other_size = |board: &AnyBoard<'_>| matches!(board, AnyBoard::Board(_));
        let other_size = puzzle.iter().chain(given).any(is_other_size).then(|| {
            Box::new(OtherSize {
                puzzle: puzzle.as_ref().map(AnyBoard::to_board),
                solution: given.map(AnyBoard::to_board),
                found_solution: found.map(AnyBoard::to_board),
            })
        });
        Some(Self {
            place: batch.place(entry),
            grid: puzzle.as_ref().and_then(AnyBoard::to_grid),
            solution: given.and_then(AnyBoard::to_grid),
            found_solution: found.and_then(AnyBoard::to_grid),
            rating: batch.entries.rating(index),
            columns: columns.row(index),
            finding: Finding::of(batch, index),
            other_size,
        })
    }
}
