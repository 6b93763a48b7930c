//! A puzzle's candidates, and the way into the vector lanes and out again.
//!
//! A lane has one bit for each digit, so logic on lanes treats all nine digits at once.

use super::scale::Technique;
use crate::simd::{Bytes, Lanes, MAX_LANES, load_columns, transpose, unroll};
use crate::sudoku::grid::Grid;

pub(super) const ALL_DIGITS: u16 = 0x1ff;

/// 81 cells, rounded up to whole vectors of any width.
pub(super) const PADDED_CELLS: usize = 81usize.next_multiple_of(MAX_LANES);

/// A puzzle that is partly solved.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct Marks {
    /// The candidates of each cell. A filled cell has none, and neither has the padding.
    pub(super) cells: [u16; PADDED_CELLS],
    /// The puzzle's position in its batch.
    pub(super) index: usize,
    /// What the last pass did.
    pub(super) outcome: PassEffect,
    /// No harder rung has made progress since the current limit was set.
    pub(super) hardest_used: Technique,
    /// Whether the last search for sets and fish passed over one for being too large.
    pub(super) has_larger_set: bool,
}

impl Marks {
    pub(super) const FULL: Self = Self {
        cells: [0; PADDED_CELLS],
        index: 0,
        outcome: PassEffect::Stuck,
        hardest_used: Technique::LastCell,
        has_larger_set: false,
    };

    /// [`remove_and_store`], for a puzzle that is in no lane.
    #[inline(always)]
    pub(super) fn remove(&mut self, doomed: &[u16; 81]) {
        let mut removed = 0;
        for (cell, doomed) in self.cells.iter_mut().zip(doomed) {
            removed |= *cell & doomed;
            *cell &= !doomed;
        }
        self.outcome = PassEffect::advanced_if(removed != 0);
    }
}

/// What a pass did to a puzzle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PassEffect {
    /// The pass has nothing more to find.
    Stuck,
    Advanced,
    Solved,
}

impl PassEffect {
    #[inline(always)]
    pub(super) fn advanced_if(advanced: bool) -> Self {
        if advanced {
            Self::Advanced
        } else {
            Self::Stuck
        }
    }
}

/// A set of digits for each cell of `V::LANES` puzzles.
pub(super) type DigitSets<V> = [V; 81];

/// The cell at `position` in a row or, if `TURNED`, in a column.
#[inline(always)]
pub(super) const fn at<const TURNED: bool>(line: usize, position: usize) -> usize {
    if TURNED {
        9 * position + line
    } else {
        9 * line + position
    }
}

/// The other two of the three lines that share a band or stack with `line`.
#[inline(always)]
pub(super) const fn sisters(line: usize) -> [usize; 2] {
    let first = line / 3 * 3;
    [first + (line + 1) % 3, first + (line + 2) % 3]
}

/// All bits in the lanes that are zero, and none in the others.
#[inline(always)]
pub(super) fn if_zero<V: Lanes>(value: V) -> V {
    value.equals(V::splat(0))
}

/// All bits in the lanes that have at most one, and none in the others.
#[inline(always)]
pub(super) fn if_lone<V: Lanes>(digits: V) -> V {
    if_zero(digits & (digits - V::splat(1)))
}

/// One bit for each lane that is not zero.
#[inline(always)]
pub(super) fn nonzero_lanes<V: Lanes>(value: V) -> u32 {
    if_zero(value).zero_lanes()
}

/// Counts, for each bit, how many vectors have it, up to `N`.
#[derive(Clone, Copy)]
pub(super) struct Counter<V, const N: usize>([V; N]);

impl<V: Lanes, const N: usize> Counter<V, N> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self([V::splat(0); N])
    }

    #[inline(always)]
    pub(super) fn add(&mut self, bits: V) {
        for count in (1..N).rev() {
            self.0[count] = self.0[count] | (self.0[count - 1] & bits);
        }
        self.0[0] = self.0[0] | bits;
    }

    /// The bits seen more than `count` times, which must be below `N`.
    #[inline(always)]
    pub(super) fn more_than(self, count: usize) -> V {
        self.0[count]
    }

    /// The bits seen `count` times, which must be from 1 to `N - 1`.
    #[inline(always)]
    pub(super) fn exactly(self, count: usize) -> V {
        self.0[count - 1].without(self.0[count])
    }
}

/// Where each lane's item starts in `items`. Spare lanes repeat the last one that is `picked`.
#[inline(always)]
fn lane_offsets<V: Lanes, T>(items: &[T], picked: &[usize]) -> [u32; MAX_LANES] {
    let mut offsets = [0; MAX_LANES];
    for lane in 0..V::LANES {
        let item = picked[lane.min(picked.len() - 1)];
        assert!(item < items.len());
        offsets[lane] = (item * size_of::<T>()) as u32;
    }
    offsets
}

/// Puts the `picked` puzzles into the lanes.
#[inline(always)]
pub(super) fn load<V: Lanes>(puzzles: &[Marks], picked: &[usize], board: &mut DigitSets<V>) {
    let offsets = lane_offsets::<V, _>(puzzles, picked);
    let base = puzzles.as_ptr().cast::<u8>();
    for block in 0..10 {
        // SAFETY: each offset is that of a puzzle, which starts with more than 88 cells.
        let cells = unsafe { load_columns::<V>(base.add(16 * block), &offsets) };
        unroll!(i in 0..8 { board[8 * block + i] = cells[i] });
    }
    // SAFETY: as above.
    let cells = unsafe { load_columns::<V>(base.add(160), &offsets) };
    board[80] = cells[0];
}

/// The reverse of [`load`].
#[inline(always)]
pub(super) fn store<V: Lanes>(board: &DigitSets<V>, puzzles: &mut [Marks], picked: &[usize]) {
    let offsets = lane_offsets::<V, _>(puzzles, picked);
    let base = puzzles.as_mut_ptr().cast::<u8>();
    for block in 0..11 {
        let mut cells = [V::splat(0); 8];
        if block < 10 {
            unroll!(i in 0..8 { cells[i] = board[8 * block + i] });
        } else {
            cells[0] = board[80];
        }
        let rows = transpose(cells);
        unroll!(i in 0..8 {
            // SAFETY: each offset is that of a puzzle, which starts with more than 88 cells.
            unsafe { rows[i].scatter(base.add(16 * block), &offsets[i..], 8) };
        });
    }
}

/// Takes `doomed` from the candidates, and stores the puzzles with their outcomes.
#[inline(always)]
pub(super) fn remove_and_store<V: Lanes>(
    board: &mut DigitSets<V>,
    doomed: &DigitSets<V>,
    puzzles: &mut [Marks],
    picked: &[usize],
) {
    let mut removed = V::splat(0);
    for cell in 0..81 {
        removed = removed | (board[cell] & doomed[cell]);
        board[cell] = board[cell].without(doomed[cell]);
    }
    let advanced = nonzero_lanes(removed);
    if advanced != 0 {
        store(board, puzzles, picked);
    }
    for (lane, &slot) in picked.iter().enumerate() {
        puzzles[slot].outcome = PassEffect::advanced_if(advanced >> lane & 1 == 1);
    }
}

/// Puts the `picked` grids into the lanes, with one bit for a digit and none for a blank.
#[inline(always)]
pub(super) fn load_grids<V: Bytes>(grids: &[Grid], picked: &[usize], board: &mut DigitSets<V>) {
    let offsets = lane_offsets::<V, _>(grids, picked);
    let base = Grid::as_bytes(grids).as_ptr();
    for block in 0..5 {
        // SAFETY: each offset is that of a grid, and these bytes are among its first 80.
        let pairs = unsafe { load_columns::<V>(base.add(16 * block), &offsets) };
        unroll!(i in 0..8 {
            board[16 * block + 2 * i] = digit_bit(pairs[i] & V::splat(0xff));
            board[16 * block + 2 * i + 1] = digit_bit(pairs[i].high_byte());
        });
    }
    // SAFETY: these are the last sixteen bytes of each grid.
    let pairs = unsafe { load_columns::<V>(base.add(81 - 16), &offsets) };
    board[80] = digit_bit(pairs[7].high_byte());
}

#[inline(always)]
fn digit_bit<V: Bytes>(digit: V) -> V {
    let up_to_eight = V::table([0, 1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0]);
    let nine = digit.equals(V::splat(9)) & V::splat(1 << 8);
    up_to_eight.look_up(digit) | nine
}
