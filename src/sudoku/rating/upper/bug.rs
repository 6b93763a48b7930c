//! The bivalue universal grave.
//!
//! If every empty cell had two candidates, and every digit two places in a unit or none, the puzzle
//! would have no solution or several. So one of the *extra* candidates that prevent this is true.

use super::candidates::{Candidates, seeing};
use super::hints::Hints;
use crate::simd::ones;
use crate::sudoku::rating::bitboards::{CELL_UNITS, CellSet, UNIT_CELLS, each};
use crate::sudoku::rating::scale::{Rung, Technique};

#[inline(always)]
pub(super) fn find(board: &Candidates, hints: &mut Hints) {
    if let Some(extras) = extras_of(board) {
        Grave { board, extras }.find(hints);
    }
}

/// The extra digits of each cell, if the board would be a grave without them.
#[inline(always)]
fn extras_of(board: &Candidates) -> Option<[u16; 81]> {
    let crowded = board.empty & !board.twos;
    let mut extras = [0_u16; 81];
    let mut rest = board.places;
    for cell in each(crowded) {
        for digit in ones(board.cells[cell]) {
            let is_extra = |unit: usize| {
                let places = board.places[digit] & UNIT_CELLS[unit];
                places & crowded == 1 << cell && places.count_ones() > 2
            };
            if ones(CELL_UNITS[cell]).any(is_extra) {
                extras[cell] |= 1 << digit;
                rest[digit] &= !(1 << cell);
            }
        }
        if (board.cells[cell] & !extras[cell]).count_ones() != 2 {
            return None;
        }
    }
    let is_paired = |places: &CellSet| {
        UNIT_CELLS
            .iter()
            .all(|unit| matches!((places & unit).count_ones(), 0 | 2))
    };
    rest.iter().all(is_paired).then_some(extras)
}

struct Grave<'b> {
    board: &'b Candidates,
    extras: [u16; 81],
}

impl Grave<'_> {
    fn find(&self, hints: &mut Hints) {
        let board = self.board;
        let rung = Rung::from(Technique::Bug);
        let cells = board.empty & !board.twos;
        let extras = each(cells).fold(0, |digits, cell| digits | self.extras[cell]);
        let mut keep_only = |rung, cell: usize, kept: u16| {
            for digit in ones(board.cells[cell] & !self.extras[cell] & !kept) {
                hints.remove(rung, cell, digit);
            }
        };
        if cells.is_power_of_two() {
            return each(cells).for_each(|cell| keep_only(rung, cell, 0));
        }
        let units = UNIT_CELLS.into_iter().filter(|unit| cells & !unit == 0);
        let shared = each(cells).fold(!extras, |digits, cell| digits & board.cells[cell]);
        if cells.count_ones() == 2 && shared.is_power_of_two() && units.clone().next().is_some() {
            each(cells).for_each(|cell| keep_only(rung.plus(1), cell, shared));
        }
        if extras.is_power_of_two() {
            let digit = extras.trailing_zeros() as usize;
            let doomed = seeing(cells) & board.places[digit];
            return hints.start_hint().remove_from(rung.plus(1), doomed, digit);
        }
        for unit in units {
            self.find_sets(unit & board.twos, extras, hints);
        }
    }

    /// The cells with extras act as one, in a naked set with some `others` of their unit.
    fn find_sets(&self, others: CellSet, extras: u16, hints: &mut Hints) {
        const LARGEST_SET: u32 = 5;
        let board = self.board;
        let sets = (0..1 << 9).filter(|digits: &u16| digits & extras == extras);
        for digits in sets.filter(|digits| digits.count_ones() <= LARGEST_SET) {
            let size = digits.count_ones() as usize;
            let outside = each(others).filter(|&cell| board.cells[cell] & !digits != 0);
            let outside = outside.fold(0, |cells: CellSet, cell| cells | 1 << cell);
            if (others & !outside).count_ones() as usize + 1 == size {
                hints.start_hint();
                for digit in ones(digits) {
                    let rung = Rung::from(Technique::Bug).plus(size);
                    hints.remove_from(rung, outside & board.places[digit], digit);
                }
            }
        }
    }
}
