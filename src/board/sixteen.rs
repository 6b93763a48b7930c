//! The rules of a 16x16 board, in vectors.
//!
//! A row is one block of sixteen bytes, and each cell becomes a byte with one bit for its value.
//! A byte has room for half of the values, so each half is checked by itself: side by side where a
//! vector has two blocks, and otherwise in turn. Sets of values are merged two at a time until they
//! cover a whole unit. A bit that both sides of a merge have is a repeat.

use super::Board;
use crate::simd::{Block, Bytes, Task, unroll};

/// For each half of the values, the bit of each value, from 16 down to 1.
const BITS: [Block; 2] = [
    [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0],
    [0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128],
];

/// Where in [`BITS`] each block of a vector finds its half.
const HALVES: [u32; 4] = [0, 16, 0, 16];

/// Puts the columns of a box four apart, which is what two folds bring together.
const SPREAD_BOXES: Block = [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];

/// Says whether a 16x16 board with square boxes keeps the rules.
pub(super) struct KeepsRules<'a> {
    board: &'a Board,
    rows: &'a [Block; 16],
}

impl<'a> KeepsRules<'a> {
    /// `None` for a board of any other shape.
    #[inline]
    pub(super) fn of(board: &'a Board) -> Option<Self> {
        let rows = board.values.as_chunks().0.try_into().ok()?;
        (board.shape.box_rows() == 4).then_some(Self { board, rows })
    }
}

impl Task for KeepsRules<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<V: Bytes>(self) -> bool {
        let blocks = V::LANES / 8;
        let mut merger = Merger {
            repeats: V::splat(0),
        };
        for half in 0..BITS.len().div_ceil(blocks) {
            // SAFETY: each offset is the start of a block of `BITS`.
            let bits = unsafe { V::gather(BITS.as_ptr().cast(), &HALVES[half..], 1) };
            merger.merge_units(self.rows, bits);
        }
        merger.repeats.nonzero_bytes() == 0
    }

    fn scalar(self) -> bool {
        self.board.is_valid_plainly()
    }
}

/// Merges sets of values, and remembers the values that met themselves.
struct Merger<V> {
    repeats: V,
}

impl<V: Bytes> Merger<V> {
    /// Merges the cells of every row, column and box.
    #[inline(always)]
    fn merge_units(&mut self, rows: &[Block; 16], bits: V) {
        let mut columns_by_band = [V::splat(0); 4];
        let mut rows_by_band = [V::splat(0); 4];
        let mut boxes_by_band = [V::splat(0); 4];
        unroll!(band in 0..4 {
            let mut cells = [V::splat(0); 4];
            unroll!(row in 0..4 {
                // A blank becomes 128, for which a shuffle gives zero.
                let index = V::splat_byte(128).saturating_sub_bytes(V::table(rows[4 * band + row]));
                cells[row] = bits.look_up(index);
            });
            columns_by_band[band] = self.merge_four(cells);
            boxes_by_band[band] = columns_by_band[band].look_up(V::table(SPREAD_BOXES));
            rows_by_band[band] = self.fold_four(cells);
        });
        self.merge_four(columns_by_band);
        self.fold_four(rows_by_band);
        self.fold_four(boxes_by_band);
    }

    #[inline(always)]
    fn merge(&mut self, first: V, second: V) -> V {
        self.repeats = (self.repeats | (first & second)).settled();
        first | second
    }

    #[inline(always)]
    fn merge_four(&mut self, vectors: [V; 4]) -> V {
        let first = self.merge(vectors[0], vectors[1]);
        let second = self.merge(vectors[2], vectors[3]);
        self.merge(first, second)
    }

    /// Merges the bytes that are eight apart in each of two vectors, and interleaves the results.
    #[inline(always)]
    fn fold(&mut self, first: V, second: V) -> V {
        self.merge(first.zip_low_bytes(second), first.zip_high_bytes(second))
    }

    /// Merges the bytes that are four apart in each of four vectors, and interleaves the results.
    #[inline(always)]
    fn fold_four(&mut self, vectors: [V; 4]) -> V {
        let first = self.fold(vectors[0], vectors[1]);
        let second = self.fold(vectors[2], vectors[3]);
        self.fold(first, second)
    }
}
