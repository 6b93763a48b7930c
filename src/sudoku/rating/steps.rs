//! The steps behind a rating, from the plain ladder.

use std::fmt;

use super::full::RatingTooLong;
use super::plain::{Deduction, PlainBoard};
use super::scale::{HIGHEST_TENTHS, Rating, Rung};
use super::upper::{Climb, Method};
use crate::simd::{Kernel, ones};
use crate::sudoku::grid::{Cell, Grid};
use crate::sudoku::minlex;
use crate::sudoku::solver::{Solutions, solve_all};
use crate::sudoku::symmetry::Symmetry;

/// One use of a technique. It is displayed as `7.1 forcing_chain r1c2<>5`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// Its value and its technique.
    pub rating: Rating,
    /// What it places and removes, in reading order.
    pub changes: Vec<Change>,
}

/// What a step does to one cell. It is displayed as `r3c4=7` or `r1c2<>5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// The cell.
    pub cell: Cell,
    /// From 1 to 9.
    pub digit: u8,
    /// Whether the digit is placed, or else removed from the cell's candidates.
    pub is_placed: bool,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.rating, self.rating.technique())?;
        self.changes
            .iter()
            .try_for_each(|change| write!(f, " {change}"))
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.is_placed { "=" } else { "<>" };
        write!(f, "{}{sign}{}", self.cell, self.digit)
    }
}

impl Grid {
    /// The steps that solve the puzzle, if it has exactly one solution. Their highest value is its
    /// rating on the whole scale. This takes many times as long as [`Self::rate_up_to`].
    ///
    /// ```
    /// let grid: sudoku_sieve::Grid = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79".parse()?;
    /// let steps = grid.steps()?.expect("a proper puzzle");
    /// assert!(steps[0].to_string().starts_with("1.2 hidden_single_in_box r1c6=8"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn steps(&self) -> Result<Option<Vec<Step>>, RatingTooLong> {
        let Solutions::Unique(solution) = solve_all(&[*self])[0] else {
            return Ok(None);
        };
        let kernel = Kernel::best();
        let (least, symmetry) = minlex::least(kernel, self);
        let solution = symmetry.apply(&solution);
        let mut path = Path {
            board: PlainBoard::of(&least),
            symmetry,
            steps: Vec::new(),
        };
        let mut climb = Climb::new(
            HIGHEST_TENTHS,
            Method {
                kernel,
                is_plain: true,
            },
        );
        while !path.board.is_full() {
            if let Some((rung, deductions)) = path.board.lowest_rung() {
                path.take(rung, deductions);
                continue;
            }
            let removals = climb.step(&path.board.0, &solution).ok_or(RatingTooLong)?;
            for hint in
                removals.chunk_by(|one, next| (one.hint, one.rung) == (next.hint, next.rung))
            {
                let deductions = hint
                    .iter()
                    .map(|removal| Deduction::Remove(removal.cell.into(), 1 << removal.digit));
                path.take(hint[0].rung, deductions.collect());
            }
        }
        Ok(Some(path.steps))
    }
}

/// A minlex form that is being solved, with the steps as they look on the original board.
struct Path {
    board: PlainBoard,
    /// It makes the form of the original.
    symmetry: Symmetry,
    steps: Vec<Step>,
}

impl Path {
    /// Several patterns of one rung can make the same deduction, which is told once.
    fn take(&mut self, rung: Rung, deductions: Vec<Deduction>) {
        let mut changes = Vec::new();
        for deduction in deductions {
            let (Deduction::Place(cell, digits) | Deduction::Remove(cell, digits)) = deduction;
            for digit in ones(self.board.0[cell] & digits) {
                changes.push(Change {
                    cell: self.symmetry.source_of(cell),
                    digit: self.symmetry.digit_before(digit as u8 + 1),
                    is_placed: matches!(deduction, Deduction::Place(..)),
                });
            }
            self.board.apply(deduction);
        }
        changes.sort_by_key(|change| (change.cell.index(), change.digit));
        self.steps.push(Step {
            rating: Rating(rung),
            changes,
        });
    }
}
