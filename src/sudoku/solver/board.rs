//! One board as candidate sets.

use super::sweep::ALL;
use crate::sudoku::grid::Grid;

/// Whether a search should look for another solution.
pub(crate) type Flow = std::ops::ControlFlow<()>;

/// Bit `d - 1` of a cell says that it may hold digit `d`. Cells past 80 are padding.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct Board(pub(super) [u16; 88]);

impl Board {
    pub(super) const OPEN: Self = Self([ALL; 88]);

    #[inline(always)]
    pub(super) fn set(&mut self, grid: &Grid, denied: Option<usize>) {
        for i in 0..81 {
            let digit = u16::from(grid.0[i] & 15);
            self.0[i] = if digit == 0 { ALL } else { (1 << digit) >> 1 };
        }
        if let Some(cell) = denied {
            self.0[cell] ^= ALL;
        }
    }

    /// The digits of a solved board.
    #[inline(always)]
    pub(super) fn to_grid(self) -> Grid {
        let mut grid = Grid::EMPTY;
        for i in 0..81 {
            grid.0[i] = (self.0[i].wrapping_sub(1) & ALL).count_ones() as u8 + 1;
        }
        grid
    }
}
