//! What the boards of a dataset look like.

use serde::Serialize;

use crate::pipeline::batch::{Batch, Fault};
use crate::sudoku::grid::Grid;
use crate::summary::Summary;

/// A description of a dataset. It serialises as the JSON of `stats --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// The totals that a check would give.
    #[serde(flatten)]
    pub summary: Summary,
    /// The entries that have 81 cells, valid or not. The figures below are of these.
    pub boards: u64,
    /// At index `n`, from 0 to 81, the boards with `n` clues.
    pub clue_counts: Vec<u64>,
    /// By row and column, the boards with a clue there.
    pub clue_positions: [[u64; 9]; 9],
    /// At index `d - 1`, the clues that are the digit `d`.
    pub digits: [u64; 9],
    /// The boards whose pattern of clues is unchanged by a half turn, or by a mirror on either axis
    /// or diagonal.
    pub symmetric: u64,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Counts {
    clues: [u64; 82],
    positions: [u64; 81],
    digits: [u64; 9],
    symmetric: u64,
}

impl Default for Counts {
    fn default() -> Self {
        Self { clues: [0; 82], positions: [0; 81], digits: [0; 9], symmetric: 0 }
    }
}

impl Counts {
    pub(crate) fn of(batch: &Batch) -> Self {
        let is_board = |index: &usize| !matches!(batch.records[*index].fault, Some(Fault::Malformed(_)));
        let mut counts = Self::default();
        (0..batch.records.len()).filter(is_board).for_each(|index| counts.add_pattern(&batch.grids[index]));
        // A malformed entry's grid is empty, and adds nothing to these.
        counts.add_cells(&batch.grids[..batch.records.len()]);
        counts
    }

    fn add_pattern(&mut self, grid: &Grid) {
        let pattern = grid.clue_cells().0;
        self.clues[pattern.count_ones() as usize] += 1;
        self.symmetric += u64::from(is_symmetric(pattern));
    }

    /// Counts in bytes, 255 grids at a time, so that the compiler can use whole vectors.
    fn add_cells(&mut self, grids: &[Grid]) {
        for grids in grids.chunks(255) {
            let mut blanks = [0u8; 81];
            for grid in grids {
                (0..81).for_each(|i| blanks[i] += u8::from(grid.0[i] == 0));
            }
            (0..81).for_each(|i| self.positions[i] += grids.len() as u64 - u64::from(blanks[i]));
            for (digit, total) in (1..).zip(&mut self.digits) {
                *total += memchr::memchr_iter(digit, Grid::as_bytes(grids)).count() as u64;
            }
        }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        let add = |totals: &mut [u64], more: &[u64]| {
            totals.iter_mut().zip(more).for_each(|(total, more)| *total += more)
        };
        add(&mut self.clues, &other.clues);
        add(&mut self.positions, &other.positions);
        add(&mut self.digits, &other.digits);
        self.symmetric += other.symmetric;
    }

    pub(crate) fn with(self, summary: Summary) -> Stats {
        let clue_positions =
            std::array::from_fn(|row| std::array::from_fn(|column| self.positions[9 * row + column]));
        let (boards, clue_counts) = (self.clues.iter().sum(), self.clues.to_vec());
        Stats { summary, boards, clue_counts, clue_positions, digits: self.digits, symmetric: self.symmetric }
    }
}

/// Takes one bit for each cell. A mirror followed by a half turn is the mirror at right angles to it.
fn is_symmetric(pattern: u128) -> bool {
    /// The cells `k` columns to the right of the main diagonal.
    const DIAGONALS: [u128; 9] = {
        let (mut diagonals, mut cell) = ([0; 9], 0);
        while cell < 81 {
            if cell % 9 >= cell / 9 {
                diagonals[cell % 9 - cell / 9] |= 1 << cell;
            }
            cell += 1;
        }
        diagonals
    };
    let turned = pattern.reverse_bits() >> 47;
    let flipped = (0..9).fold(0, |flipped, row| flipped | (pattern >> (9 * row) & 0x1ff) << (72 - 9 * row));
    let transposed = (0..9)
        .fold(0, |out, k| out | (pattern & DIAGONALS[k]) << (8 * k) | pattern >> (8 * k) & DIAGONALS[k]);
    pattern == turned || [flipped, transposed].iter().any(|&image| image == pattern || image == turned)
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
        let (mut grids, mut plain, mut fast) = (Vec::new(), Counts::default(), Counts::default());
        for round in 0..900 {
            let mut grid = Grid::EMPTY;
            for cell in (0..rng.usize(..40)).map(|_| rng.usize(..81)) {
                (grid.0[cell], grid.0[images[round % 6](cell / 9, cell % 9)]) = (1 + cell as u8 % 9, 9);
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
            fast.add_pattern(&grid);
            grids.push(grid);
        }
        fast.add_cells(&grids);
        assert_eq!(fast, plain);
        assert!((750..800).contains(&plain.symmetric));
    }
}
