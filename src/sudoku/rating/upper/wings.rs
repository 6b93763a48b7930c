//! Wings of three to six cells in one unit, and a cell of two candidates.
//!
//! The n cells have n + 1 digits, so if they lose one digit, they hold all the others. The cell with
//! x and z sees every x among them: either it is z, or one of them is.

use super::candidates::{Candidates, seeing};
use super::hints::Hints;
use crate::simd::ones;
use crate::sudoku::grid::UNITS;
use crate::sudoku::rating::bitboards::{CellSet, PEERS, each};
use crate::sudoku::rating::scale::{Rung, Technique};

const SMALLEST: usize = 3;
const LARGEST: usize = 6;

/// Cells of one unit that have one digit more than their number.
#[derive(Clone, Copy)]
struct LooseSet {
    cells: CellSet,
    digits: u16,
}

/// All such sets of a board, by their number of cells.
pub(super) struct LooseSets([Vec<LooseSet>; LARGEST + 1]);

impl LooseSets {
    #[inline(always)]
    pub(super) fn of(board: &Candidates) -> Self {
        let mut sets: [Vec<LooseSet>; LARGEST + 1] = Default::default();
        // The digits of each subset of a unit's empty cells.
        let mut unions = [0_u16; 1 << 9];
        for unit in &UNITS {
            let mut empty = [0; 9];
            let mut count = 0;
            for &cell in unit {
                empty[count] = cell;
                count += usize::from(board.cells[usize::from(cell)] != 0);
            }
            for (position, &cell) in empty[..count].iter().enumerate() {
                let (without, with) = unions.split_at_mut(1 << position);
                for (with, without) in with.iter_mut().zip(without) {
                    *with = *without | board.cells[usize::from(cell)];
                }
            }
            for (subset, &digits) in (0_u16..).zip(&unions[..1 << count]) {
                let size = subset.count_ones() as usize;
                if digits.count_ones() as usize == size + 1 && (SMALLEST..=LARGEST).contains(&size)
                {
                    let cells =
                        ones(subset).fold(0, |cells, position| cells | 1 << empty[position]);
                    sets[size].push(LooseSet { cells, digits });
                }
            }
        }
        Self(sets)
    }

    #[inline(always)]
    pub(super) fn find_wings(&self, board: &Candidates, size: usize, hints: &mut Hints) {
        for &set in &self.0[size] {
            let others = ones(!set.digits & 0x1ff)
                .fold(set.cells, |cells, digit| cells | board.places[digit]);
            for tip in each(board.twos & !others) {
                let [x, z] = [board.cells[tip].trailing_zeros(), board.cells[tip].ilog2()]
                    .map(|digit| digit as usize);
                let sees_all = |digit: usize| set.cells & board.places[digit] & !PEERS[tip] == 0;
                match (sees_all(x), sees_all(z)) {
                    (false, false) => {}
                    (true, false) => remove(board, set, tip, 1 << z, hints),
                    (false, true) => remove(board, set, tip, 1 << x, hints),
                    (true, true) => remove(board, set, tip, set.digits, hints),
                }
            }
        }
    }
}

/// Each of `digits` is in the set or the tip.
#[inline(always)]
fn remove(board: &Candidates, set: LooseSet, tip: usize, digits: u16, hints: &mut Hints) {
    hints.start_hint();
    for digit in ones(digits) {
        let places = board.places[digit];
        let doomed = seeing((set.cells | 1 << tip) & places) & places;
        if doomed != 0 {
            hints.remove_from(rung_of(board, set), doomed, digit);
        }
    }
}

fn rung_of(board: &Candidates, set: LooseSet) -> Rung {
    let most = each(set.cells)
        .map(|cell| board.cells[cell].count_ones())
        .max();
    match (set.cells.count_ones(), most.unwrap_or(0)) {
        (3, 3) => Rung::from(Technique::WxyzWing).plus(1),
        (3, _) => Technique::WxyzWing.into(),
        (4, 5) => Technique::VwxyzWing.into(),
        (4, 3) => Rung::from(Technique::VwxyzWing).plus(2),
        (4, _) => Rung::from(Technique::VwxyzWing).plus(1),
        (5, _) => Technique::UvwxyzWing.into(),
        _ => Technique::TuvwxyzWing.into(),
    }
}
