//! Entries as the library hands them out.

use super::explain::{Explanation, found_text};
use crate::board::{Board, Shape};
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::Known;
use crate::pipeline::fault::Fault;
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
    /// The cells at fault in a 9x9 board, in reading order; may be empty.
    pub cells: Vec<Cell>,
    /// What is wrong, in words that may change between releases.
    pub detail: String,
    /// Its cells with `.` blanks, or else its text, cut to 200 bytes and without control characters.
    pub puzzle: String,
    /// For a 9x9 board: the wrong solution that was given, unless it is malformed; or two solutions
    /// of an ambiguous puzzle.
    pub solutions: Vec<Grid>,
    /// The entry that it copies.
    pub original: Option<Place>,
    /// As [`Self::cells`] for a board of any size: their positions in reading order, from 0.
    pub board_cells: Vec<usize>,
    /// As [`Self::solutions`], for a board of any size.
    pub board_solutions: Vec<Board>,
}

/// One entry, valid or not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Where it is.
    pub place: Place,
    /// Its puzzle, unless that is malformed or not 9x9.
    pub grid: Option<Grid>,
    /// The solution that it came with, right or wrong, unless that is malformed, ignored or not 9x9.
    pub solution: Option<Grid>,
    /// As [`Self::grid`], for a board of any size.
    pub board: Option<Board>,
    /// As [`Self::solution`], for a board of any size.
    pub board_solution: Option<Board>,
    /// Its difficulty, if the run rates puzzles and this one got that far.
    pub rating: Option<Rating>,
    /// What is wrong with it, if anything.
    pub finding: Option<Finding>,
}

impl Finding {
    /// The finding for a listed entry, if it is invalid.
    pub(super) fn of(batch: &Batch<'_>, index: usize) -> Option<Self> {
        let entry = &batch.entries.listed()[index];
        let fault = entry.fault.as_ref()?;
        let problem = fault.problem()?;
        let mut explanation = Explanation::default();
        let shape = explanation.explain(fault, &batch.entries, index);
        let board_solutions = match fault {
            Fault::WrongSolution(given) if given.shape() == shape => vec![Board::clone(given)],
            Fault::TwoGrids(number) => batch.entries.two_grids[*number].map(Board::from).to_vec(),
            Fault::TwoBoards(two) => two.to_vec(),
            _ => Vec::new(),
        };
        let cells = explanation.cells.iter().filter(|_| shape == Shape::NINE);
        Some(Self {
            place: batch.place(entry),
            problem,
            cells: cells.map(|&cell| Cell(cell as u8)).collect(),
            detail: printable(&explanation.detail, usize::MAX),
            puzzle: match (fault, batch.entries.puzzle(index)) {
                (Fault::Malformed(malformed), _) => found_text(&malformed.found),
                (_, puzzle) => puzzle
                    .map(|own| own.to_board().to_string())
                    .unwrap_or_default(),
            },
            solutions: board_solutions.iter().filter_map(Board::to_grid).collect(),
            original: match fault {
                Fault::Copy(_, original) => Some(Place::clone(original)),
                _ => None,
            },
            board_cells: explanation.cells,
            board_solutions,
        })
    }
}

impl Entry {
    /// `None` for an entry without a verdict, which is an error of the run.
    pub(super) fn of(batch: &Batch<'_>, index: usize) -> Option<Self> {
        let entry = &batch.entries.listed()[index];
        if matches!(entry.fault, Some(Fault::Undecided(_))) {
            return None;
        }
        let puzzle = batch.entries.puzzle(index);
        let was_given = matches!(entry.known, Known::Unverified | Known::Verified);
        let solution = batch.entries.solution(index).filter(|_| was_given);
        Some(Self {
            place: batch.place(entry),
            grid: puzzle.as_ref().and_then(|own| own.to_grid()),
            solution: solution.as_ref().and_then(|own| own.to_grid()),
            board: puzzle.map(|own| own.to_board()),
            board_solution: solution.map(|own| own.to_board()),
            rating: batch.entries.rating(index),
            finding: Finding::of(batch, index),
        })
    }
}
