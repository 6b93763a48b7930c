//! Chooses a guess for a search that must rule out both of its outcomes.
//!
//! A *pair* is a cell with two candidates. The best one shares a digit with the most peers, and
//! above all with other pairs, which are then placed as well. This works on one board at a time, with
//! a bit for each cell.

use super::board::CellDigits;
use crate::simd::{Block, Bytes, offsets, ones, unroll};
use crate::sudoku::grid::UNITS;

/// The cells that share a unit with each cell, itself included.
const PEERS: [u128; 81] = {
    let mut peers = [0; 81];
    let mut i = 0;
    while i < 27 * 81 {
        let unit = &UNITS[i / 81];
        peers[unit[i / 9 % 9] as usize] |= 1 << unit[i % 9];
        i += 1;
    }
    peers
};

const ALL_CELLS: u128 = (1 << 81) - 1;

/// What placing a peer adds to a score, where narrowing one adds 1.
const PLACING: u32 = 3;

/// The number of bits in each nibble.
const BIT_COUNTS: Block = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];

const BLOCKS: [u32; 4] = offsets(16);

/// Sets of cells. They may hold padding, which is nobody's peer.
struct CellSets {
    /// The cells that may hold each digit. The spare entries save a bounds check.
    places: [u128; 16],
    pairs: u128,
}

impl CellSets {
    #[inline(always)]
    fn of<V: Bytes>(board: &CellDigits) -> Self {
        // The candidates from 1 to 8, and the candidate 9, in whole vectors of any size.
        let mut lows = [0; 128];
        let mut nines = [0; 128];
        for (cell, &set) in board.0.iter().enumerate() {
            lows[cell] = set as u8;
            nines[cell] = (set >> 8) as u8;
        }
        let mut places = [0; 16];
        let mut others = 0;
        unroll!(block [0 1 2 3 4 5] {
            let first = 16 * block;
            if first.is_multiple_of(size_of::<V>()) {
                // SAFETY: a vector that starts at a multiple of its size ends within the array.
                let low = unsafe { V::gather(lows.as_ptr().add(first), &BLOCKS, 1) };
                // SAFETY: as above.
                let nine = unsafe { V::gather(nines.as_ptr().add(first), &BLOCKS, 1) };
                unroll!(digit in 0..8 {
                    places[digit] |= u128::from((low & V::splat_byte(1 << digit)).nonzero_bytes()) << first;
                });
                places[8] |= u128::from(nine.nonzero_bytes()) << first;
                let count = count_bits(low) + nine;
                others |= u128::from((count ^ V::splat_byte(2)).nonzero_bytes()) << first;
            }
        });
        Self {
            places,
            pairs: ALL_CELLS & !others,
        }
    }

    /// How much a guess in this pair achieves, over both of its outcomes.
    #[inline(always)]
    fn score(&self, cell: usize, set: u16) -> u32 {
        let set = u32::from(set);
        let first = set.trailing_zeros() as usize % 16;
        let second = (set & set.wrapping_sub(1)).trailing_zeros() as usize % 16;
        let narrowed = (self.places[first] | self.places[second]) & PEERS[cell];
        narrowed.count_ones() + PLACING * (narrowed & self.pairs).count_ones()
    }
}

/// The number of bits in each byte.
#[inline(always)]
fn count_bits<V: Bytes>(bytes: V) -> V {
    let counts = V::table(BIT_COUNTS);
    let nibble = V::splat_byte(15);
    counts.look_up(bytes & nibble) + counts.look_up(bytes.shift_right(4) & nibble)
}

/// The pair to guess in, if there is one.
#[inline(always)]
pub(super) fn best_pair<V: Bytes>(board: &CellDigits) -> Option<usize> {
    let survey = CellSets::of::<V>(board);
    if survey.pairs == 0 {
        return None;
    }
    // A score, with its cell in the low seven bits.
    let mut best = 0;
    for first in [0, 64] {
        for bit in ones((survey.pairs >> first) as u64) {
            let cell = first + bit;
            best = best.max(survey.score(cell, board.0[cell]) << 7 | cell as u32);
        }
    }
    Some(best as usize % 128)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Kernel, Task};

    struct BestPair<'a>(&'a CellDigits);

    impl Task for BestPair<'_> {
        type Output = Option<usize>;

        #[inline(always)]
        fn run<V: Bytes>(self) -> Option<usize> {
            best_pair::<V>(self.0)
        }
    }

    fn score_plainly(board: &CellDigits, cell: usize) -> u32 {
        let mut score = 0;
        for peer in 0..81 {
            let same_line = peer / 9 == cell / 9 || peer % 9 == cell % 9;
            let same_box = peer / 27 == cell / 27 && peer % 9 / 3 == cell % 9 / 3;
            if (same_line || same_box) && board.0[peer] & board.0[cell] != 0 {
                score += 1 + PLACING * u32::from(board.0[peer].count_ones() == 2);
            }
        }
        score
    }

    #[test]
    fn every_back_end_chooses_the_last_pair_with_the_best_score() {
        let mut rng = fastrand::Rng::with_seed(8);
        for round in 0..500 {
            let mut board = CellDigits::OPEN;
            for _ in 0..round % 100 {
                board.0[rng.usize(..board.0.len())] = rng.u16(..512) & rng.u16(..512);
            }
            let expected = (0..81)
                .filter(|&cell| board.0[cell].count_ones() == 2)
                .max_by_key(|&cell| score_plainly(&board, cell));
            for kernel in Kernel::available() {
                assert_eq!(kernel.run(BestPair(&board)), expected, "{kernel}");
            }
        }
    }
}
