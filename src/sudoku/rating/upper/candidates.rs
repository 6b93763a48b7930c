//! A puzzle on which the lower rungs are stuck.

use crate::simd::ones;
use crate::sudoku::grid::Grid;
use crate::sudoku::rating::bitboards::{CellSet, PEERS, each};

const ALL_CELLS: CellSet = (1 << 81) - 1;

/// Here and in the rungs, digits count from 0, and a set of them is bits.
pub(super) struct Candidates {
    /// A filled cell has none.
    pub(super) cells: [u16; 81],
    /// The cells that have each digit.
    pub(super) places: [CellSet; 9],
    pub(super) empty: CellSet,
    /// The cells with two candidates.
    pub(super) twos: CellSet,
    /// The digit that each cell will have. It only spares the search for what cannot be found.
    pub(super) truth: [u8; 81],
}

impl Candidates {
    #[inline(always)]
    pub(super) fn new(cells: &[u16; 81], solution: &Grid) -> Self {
        let mut board = Self {
            cells: *cells,
            places: [0; 9],
            empty: 0,
            twos: 0,
            truth: solution.0.map(|digit| digit - 1),
        };
        for (cell, &digits) in cells.iter().enumerate() {
            for digit in ones(digits) {
                board.places[digit] |= 1 << cell;
            }
            board.empty |= CellSet::from(digits != 0) << cell;
            board.twos |= CellSet::from(digits.count_ones() == 2) << cell;
        }
        board
    }

    #[inline(always)]
    pub(super) fn is_true(&self, cell: usize, digit: usize) -> bool {
        usize::from(self.truth[cell]) == digit
    }
}

/// The cells that see all of `cells`.
#[inline(always)]
pub(super) fn seeing(cells: CellSet) -> CellSet {
    let mut common = ALL_CELLS;
    for cell in each(cells) {
        common &= PEERS[cell];
    }
    common
}
