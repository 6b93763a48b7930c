//! The statistics kernel: counts the clues of many boards.

use super::grid::Grid;
use crate::simd::{Bytes, Kernel, MAX_LANES, Task, offsets, unroll};

#[derive(Debug, PartialEq)]
pub(crate) struct Counts {
    /// The boards by their number of clues.
    pub(crate) clues: [u64; 82],
    /// For each cell, the boards with a clue there.
    pub(crate) positions: [u64; 81],
    pub(crate) digits: [u64; 9],
    pub(crate) symmetric: u64,
}

impl Default for Counts {
    fn default() -> Self {
        Self {
            clues: [0; 82],
            positions: [0; 81],
            digits: [0; 9],
            symmetric: 0,
        }
    }
}

impl Counts {
    pub(crate) fn of(kernel: Kernel, grids: &[Grid]) -> Self {
        kernel.run(Counting(grids))
    }

    /// Takes for each cell a bit for each of the `boards` that has a clue there.
    #[inline(always)]
    fn add_patterns(&mut self, filled: &[u64; 81], boards: usize) {
        let mut changed = [0; 5];
        for r in 0..9 {
            unroll!(c in 0..9 {
                self.positions[9 * r + c] += u64::from(filled[9 * r + c].count_ones());
                let images = [80 - 9 * r - c, 72 - 9 * r + c, 9 * r + 8 - c, 9 * c + r, 80 - 9 * c - r];
                for (changed, image) in changed.iter_mut().zip(images) {
                    *changed |= filled[9 * r + c] ^ filled[image];
                }
            });
        }
        let asymmetric = changed.iter().fold(u64::MAX, |all, changed| all & changed);
        self.symmetric += boards as u64 - u64::from(asymmetric.count_ones());
    }

    /// Takes back the empty grids that stood for no board.
    fn forget_empty(&mut self, grids: usize) {
        self.clues[0] -= grids as u64;
        self.symmetric -= grids as u64;
    }
}

/// Counts a vector of boards at a time, each vector holding one cell of them all.
struct Counting<'g>(&'g [Grid]);

impl Task for Counting<'_> {
    type Output = Counts;

    #[inline(always)]
    fn run<V: Bytes>(self) -> Counts {
        const STARTS: [u32; 2 * MAX_LANES] = offsets(81);
        let (width, zero, mut counts) = (2 * V::LANES, V::splat(0), Counts::default());
        let (mut padded, mut cells) = ([Grid::EMPTY; 2 * MAX_LANES], [zero; 81]);
        for mut grids in self.0.chunks(width) {
            let padding = width - grids.len();
            if padding > 0 {
                padded[..grids.len()].copy_from_slice(grids);
                grids = &padded;
            }
            for first in [0, 32, 49] {
                let (bytes, out) = (
                    &Grid::as_bytes(grids)[first..],
                    &mut cells[first..first + 32],
                );
                // SAFETY: there are `width` grids, and each has 32 cells from `first` on.
                unsafe { V::transpose_32(bytes.as_ptr(), &STARTS, out.as_mut_ptr(), 0) };
            }
            let (mut filled, mut clues, mut digits) = ([0; 81], zero, [zero; 9]);
            for (index, &cell) in cells.iter().enumerate() {
                filled[index] = cell.nonzero_bytes();
                // No byte passes 81, so adding them in pairs carries nothing.
                clues = clues + cell.min_bytes(V::splat_byte(1));
                unroll!(d in 0..9 {
                    digits[d] = digits[d] + V::table((1u128 << (8 * (d + 1))).to_le_bytes()).look_up(cell);
                });
            }
            bytes_of(clues.to_array(), V::LANES)
                .for_each(|clues| counts.clues[usize::from(clues)] += 1);
            for d in 0..9 {
                counts.digits[d] += bytes_of(digits[d].to_array(), V::LANES)
                    .map(u64::from)
                    .sum::<u64>();
            }
            counts.add_patterns(&filled, width);
            counts.forget_empty(padding);
        }
        counts
    }

    fn scalar(self) -> Counts {
        let (mut counts, mut digits) = (Counts::default(), [0; 16]);
        for grids in self.0.chunks(64) {
            let mut filled = [0; 81];
            for (board, grid) in grids.iter().enumerate() {
                counts.clues[grid.clues()] += 1;
                grid.clue_cells().each(|cell| {
                    filled[cell.index()] |= 1 << board;
                    digits[usize::from(grid.0[cell.index()] & 15)] += 1;
                });
            }
            counts.add_patterns(&filled, grids.len());
        }
        counts.digits.copy_from_slice(&digits[1..10]);
        counts
    }
}

#[inline(always)]
fn bytes_of(lanes: [u16; MAX_LANES], used: usize) -> impl Iterator<Item = u8> {
    (0..2 * used).map(move |byte| lanes[byte / 2].to_ne_bytes()[byte % 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_counting_cell_by_cell() {
        let images: [fn(usize, usize) -> usize; 6] = [
            |r, c| 80 - 9 * r - c,
            |r, c| 72 - 9 * r + c,
            |r, c| 9 * r + 8 - c,
            |r, c| 9 * c + r,
            |r, c| 80 - 9 * c - r,
            |r, c| 9 * r + c,
        ];
        let mut rng = fastrand::Rng::with_seed(11);
        let (mut grids, mut plain) = (Vec::new(), Counts::default());
        for round in 0..900 {
            let mut grid = Grid::EMPTY;
            for cell in (0..rng.usize(..40)).map(|_| rng.usize(..81)) {
                (grid.0[cell], grid.0[images[round % 6](cell / 9, cell % 9)]) =
                    (1 + cell as u8 % 9, 9);
            }
            plain.clues[grid.clues()] += 1;
            let keeps = |image: &fn(usize, usize) -> usize| {
                (0..81).all(|i| (grid.0[i] == 0) == (grid.0[image(i / 9, i % 9)] == 0))
            };
            plain.symmetric += u64::from(images[..5].iter().any(keeps));
            for i in (0..81).filter(|&i| grid.0[i] != 0) {
                plain.positions[i] += 1;
                plain.digits[usize::from(grid.0[i]) - 1] += 1;
            }
            grids.push(grid);
            if !(130..899).contains(&round) {
                Kernel::available()
                    .for_each(|kernel| assert_eq!(kernel.run(Counting(&grids)), plain, "{kernel}"));
            }
        }
        assert!((750..800).contains(&plain.symmetric));
    }
}
