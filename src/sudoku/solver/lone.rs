//! The first sweeps of a lone board, which finish most puzzles.
//!
//! With no other boards to fill the lanes, its three stacks take one each. What needs a guess goes on
//! to the engine, whose lanes then share its branches.

use super::board::{HIGH, LOW};
use super::sweep::{Scratch, if_single, is_empty, spread_sweep, stack_in};
use crate::simd::{Block, Bytes, Kernel, Task, unroll};
use crate::sudoku::grid::Grid;

pub(super) enum Swept {
    Unsolvable,
    Solved(Grid),
    /// With more clues, and the same solutions.
    Open(Grid),
}

pub(super) fn sweep(kernel: Kernel, grid: &Grid) -> Swept {
    kernel.run(Lone(grid))
}

/// An index that picks no byte.
const NONE: u8 = 0x80;

/// For each column of a stack, what moves a row's cells to the low and to the high bytes of their lanes.
const TO_LANES: [[Block; 2]; 3] = {
    let (mut picks, mut i) = ([[[NONE; 16]; 2]; 3], 0);
    while i < 3 * 16 {
        let (column, byte) = (i / 16, i % 16);
        picks[column][byte % 2][byte] = (3 * stack_in(byte / 2) + column) as u8;
        i += 1;
    }
    picks
};

/// What moves the low bytes back.
const TO_ROW: [Block; 3] = {
    let (mut picks, mut cell) = ([[NONE; 16]; 3], 0);
    while cell < 9 {
        picks[cell % 3][cell] = (cell / 3 * 2) as u8;
        cell += 1;
    }
    picks
};

struct Lone<'a>(&'a Grid);

impl Task for Lone<'_> {
    type Output = Swept;

    #[inline(always)]
    fn run<V: Bytes>(self) -> Swept {
        let mut cells = load::<V>(self.0);
        let mut scratch = Scratch::new();
        let mut before = V::splat(0);
        loop {
            let (sum, least) = spread_sweep(&mut cells, &mut scratch);
            if least.zero_lanes() != 0 {
                return Swept::Unsolvable;
            }
            if (sum ^ before).nonzero_bytes() == 0 {
                break;
            }
            before = sum;
        }
        // Every digit still has a place in every unit, so a full board is valid.
        let grid = store(&cells);
        match grid.clues() {
            81 => Swept::Solved(grid),
            _ => Swept::Open(grid),
        }
    }

    /// Moving bytes between lanes would cost more than it saves.
    fn scalar(self) -> Swept {
        Swept::Open(*self.0)
    }
}

#[inline(always)]
fn load<V: Bytes>(grid: &Grid) -> [V; 27] {
    let mut cells = [V::splat(0); 27];
    unroll!(row in 0..9 {
        let mut block = [0; 16];
        block[..9].copy_from_slice(&grid.0[9 * row..][..9]);
        let digits = V::table(block);
        let (low, high) = (V::table(LOW).look_up(digits), V::table(HIGH).look_up(digits));
        unroll!(column in 0..3 {
            let [to_low, to_high] = TO_LANES[column];
            cells[3 * row + column] = low.look_up(V::table(to_low)) | high.look_up(V::table(to_high));
        });
    });
    cells
}

/// The cells that have one candidate.
#[inline(always)]
fn store<V: Bytes>(cells: &[V; 27]) -> Grid {
    let mut grid = Grid::EMPTY;
    for row in 0..9 {
        let mut digits = V::splat(0);
        unroll!(column in 0..3 {
            let set = if_single(cells[3 * row + column]);
            let digit = (set + set - V::splat(1)).count_ones().without(is_empty(set));
            digits = digits | digit.look_up(V::table(TO_ROW[column]));
        });
        grid.0[9 * row..][..9].copy_from_slice(&digits.first_block()[..9]);
    }
    grid
}
