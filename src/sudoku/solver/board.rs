//! One board as candidate sets.

use super::sweep::ALL;
use crate::simd::{Block, Bytes, unroll};
use crate::sudoku::grid::Grid;

/// Whether a search should look for another solution.
pub(crate) type Searching = std::ops::ControlFlow<()>;

/// The two bytes of each digit's set. A blank has all nine.
pub(super) const LOW: Block = [255, 1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0];
pub(super) const HIGH: Block = [1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0];

/// Bit `d - 1` of a cell says that it may hold digit `d`. Cells past 80 are padding.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct CellDigits(pub(super) [u16; 96]);

impl CellDigits {
    pub(super) const OPEN: Self = Self([ALL; 96]);

    #[inline(always)]
    pub(super) fn set<V: Bytes>(&mut self, grid: &Grid, denied: Option<usize>) {
        const STARTS: [u32; 8] = [0, 16, 32, 48, 64, 65, 65, 65];
        let (tables, out) = (
            if cfg!(target_endian = "big") {
                [HIGH, LOW]
            } else {
                [LOW, HIGH]
            },
            self.0.as_mut_ptr(),
        );
        unroll!(first [0 1 2 3 4 5] {
            if first.is_multiple_of(V::LANES / 8) {
                let targets = &const { [0, 32, 64, 96, 128, 130, 130, 130] }[first..];
                // SAFETY: each start has sixteen cells after it, and each target is its place in a board.
                unsafe {
                    let digits = V::gather(grid.0.as_ptr(), &STARTS[first..], 1);
                    let (a, b) = (V::table(tables[0]).look_up(digits), V::table(tables[1]).look_up(digits));
                    a.zip_low_bytes(b).scatter(out.cast(), targets, 1);
                    a.zip_high_bytes(b).scatter(out.add(8).cast(), targets, 1);
                }
            }
        });
        if let Some(cell) = denied {
            self.0[cell] ^= ALL;
        }
    }

    /// The digits of a solved board.
    #[inline(always)]
    pub(super) fn digits(&self) -> Grid {
        let mut grid = Grid::EMPTY;
        for i in 0..81 {
            // The position of the one bit, by tests on bytes, which the compiler can vectorise.
            let low = self.0[i] as u8;
            grid.0[i] = 1
                + u8::from(low & 0b1010_1010 != 0)
                + 2 * u8::from(low & 0b1100_1100 != 0)
                + 4 * u8::from(low & 0b1111_0000 != 0)
                + 8 * u8::from(low == 0);
        }
        grid
    }
}
