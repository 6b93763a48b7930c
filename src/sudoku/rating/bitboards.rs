//! One puzzle's candidates as sets of cells, for following a loop from cell to cell.

use super::board::{Marks, PADDED_CELLS, nonzero_lanes};
use crate::simd::{Lanes, offsets, unroll};
use crate::sudoku::grid::UNITS;

/// One bit for each cell, in reading order.
pub(super) type CellSet = u128;

/// The cells of each of the [`UNITS`].
pub(super) static UNIT_CELLS: [CellSet; 27] = {
    let mut sets = [0; 27];
    let mut i = 0;
    while i < 27 * 9 {
        sets[i / 9] |= 1 << UNITS[i / 9][i % 9];
        i += 1;
    }
    sets
};

/// The three [`UNITS`] of each cell, as bits.
pub(super) static CELL_UNITS: [u32; 81] = {
    let mut units = [0; 81];
    let mut i = 0;
    while i < 27 * 9 {
        units[UNITS[i / 9][i % 9] as usize] |= 1 << (i / 9);
        i += 1;
    }
    units
};

/// The twenty cells that each cell sees.
pub(super) static PEERS: [CellSet; 81] = {
    let mut peers = [0; 81];
    let mut i = 0;
    while i < 27 * 9 {
        let cell = UNITS[i / 9][i % 9] as usize;
        peers[cell] |= UNIT_CELLS[i / 9] & !(1 << cell);
        i += 1;
    }
    peers
};

/// The cells of a set, in reading order.
#[inline(always)]
pub(super) fn each(mut cells: CellSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (cells != 0).then(|| cells.trailing_zeros() as usize);
        cells &= cells.wrapping_sub(1);
        first
    })
}

/// The lowest and the highest of some digits, counted from 0.
#[inline(always)]
pub(super) fn outer_digits(digits: u16) -> [usize; 2] {
    [digits.trailing_zeros() as usize, digits.ilog2() as usize]
}

/// Cells by their candidates.
pub(super) struct Bitboards {
    /// The cells that have each digit.
    pub(super) places: [CellSet; 9],
    /// The cells with two candidates.
    pub(super) twos: CellSet,
    /// The cells with three.
    pub(super) threes: CellSet,
}

impl Bitboards {
    #[inline(always)]
    pub(super) fn of<V: Lanes>(puzzle: &Marks) -> Self {
        const BLOCKS: [u32; 4] = offsets(16);
        let mut boards = Self {
            places: [0; 9],
            twos: 0,
            threes: 0,
        };
        unroll!(vector in 0..16 {
            let first = vector * V::LANES;
            if first < 81 {
                let rest = &puzzle.cells[first..PADDED_CELLS];
                // SAFETY: the cells are padded to a whole number of vectors.
                let cells = unsafe { V::gather(rest.as_ptr().cast(), &BLOCKS, 1) };
                unroll!(digit in 0..9 {
                    let found = nonzero_lanes(cells & V::splat(1 << digit));
                    boards.places[digit] |= CellSet::from(found) << first;
                });
                let counts = cells.count_ones();
                boards.twos |= CellSet::from((counts ^ V::splat(2)).zero_lanes()) << first;
                boards.threes |= CellSet::from((counts ^ V::splat(3)).zero_lanes()) << first;
            }
        });
        boards
    }
}

/// For each digit, the cells that are to lose it.
#[derive(Clone, Copy, Default)]
pub(super) struct Removals(pub(super) [CellSet; 9]);

impl Removals {
    /// Takes the candidates from the puzzle, and says whether there were any.
    #[inline(always)]
    pub(super) fn apply(&self, puzzle: &mut Marks) -> bool {
        if self.0 == [0; 9] {
            return false;
        }
        for digit in 0..9 {
            for cell in each(self.0[digit]) {
                puzzle.cells[cell] &= !(1 << digit);
            }
        }
        true
    }
}
