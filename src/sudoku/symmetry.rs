//! The changes that turn a board into an equivalent one.

use fastrand::Rng;

use super::grid::{Cell, Grid};
use crate::simd::{Block, Bytes, Kernel, Task, unroll};

/// The six orders of three things.
pub(crate) const TRIPLES: [[u8; 3]; 6] = [
    [0, 1, 2],
    [0, 2, 1],
    [1, 0, 2],
    [1, 2, 0],
    [2, 0, 1],
    [2, 1, 0],
];

/// For each row (or column) of the result, the one that it comes from. Bands stay together.
pub(crate) type Order = [u8; 9];

/// Order number `n` of the 1,296.
pub(crate) const fn order(n: usize) -> Order {
    let (bands, within) = (
        TRIPLES[n / 216],
        [TRIPLES[n / 36 % 6], TRIPLES[n / 6 % 6], TRIPLES[n % 6]],
    );
    let (mut order, mut i) = ([0; 9], 0);
    while i < 9 {
        order[i] = 3 * bands[i / 3] + within[i / 3][i % 3];
        i += 1;
    }
    order
}

static ORDERS: [Order; 1296] = {
    let mut orders = [[0; 9]; 1296];
    let mut n = 0;
    while n < 1296 {
        orders[n] = order(n);
        n += 1;
    }
    orders
};

/// The inverse of [`order`].
fn number(order: &Order) -> u64 {
    let triple = |a: u8, b: u8, c: u8| 2 * (u64::from(a > b) + u64::from(a > c)) + u64::from(b > c);
    let bands = triple(order[0], order[3], order[6]);
    order
        .as_chunks()
        .0
        .iter()
        .fold(bands, |n, &[a, b, c]| 6 * n + triple(a, b, c))
}

/// A board's rows, then its columns, ready to be shuffled. Bytes past the ninth mean nothing.
pub(super) struct RowsAndColumns(pub(super) [[Block; 9]; 2]);

impl RowsAndColumns {
    #[inline(always)]
    pub(super) fn of<V: Bytes>(grid: &Grid) -> Self {
        let mut rows = [[0; 16]; 9];
        unroll!(row in 0..8 { rows[row].copy_from_slice(&grid.0[9 * row..][..16]) });
        let mut last = [0; 16];
        last.copy_from_slice(&grid.0[65..]);
        rows[8] = V::pick(
            &last,
            &[7, 8, 9, 10, 11, 12, 13, 14, 15, 0, 0, 0, 0, 0, 0, 0],
        );
        Self([rows, V::transpose_nine(&rows)])
    }

    /// The rows without a clue, and the columns, as bits.
    #[inline(always)]
    pub(super) fn empty<V: Bytes>(&self) -> [u16; 2] {
        let mut any = [V::splat(0); 2];
        unroll!(k in 0..9 {
            any = [any[0] | V::table(self.0[1][k]), any[1] | V::table(self.0[0][k])];
        });
        [
            !any[0].nonzero_bytes() as u16 & 0x1ff,
            !any[1].nonzero_bytes() as u16 & 0x1ff,
        ]
    }
}

/// A transposition or none, then new orders of rows and columns, then new labels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Symmetry {
    pub(crate) transposed: bool,
    pub(crate) rows: Order,
    pub(crate) columns: Order,
    /// The new digit for each old one. A blank stays blank, and places past 9 are padding.
    pub(crate) labels: [u8; 16],
}

impl Symmetry {
    pub(crate) const IDENTITY: Self = Self {
        transposed: false,
        rows: [0, 1, 2, 3, 4, 5, 6, 7, 8],
        columns: [0, 1, 2, 3, 4, 5, 6, 7, 8],
        labels: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0, 0, 0, 0],
    };

    /// All its choices are digits of one random fraction. There are about 2^40 symmetries.
    #[inline(always)]
    pub(crate) fn random(rng: &mut Rng) -> Self {
        let mut fraction = rng.u64(..);
        let mut below = |count: usize| {
            let product = u128::from(fraction) * count as u128;
            fraction = product as u64;
            (product >> 64) as usize
        };
        let mut labels = Self::IDENTITY.labels;
        for count in 2..=9 {
            labels.swap(count, 1 + below(count));
        }
        Self {
            rows: ORDERS[below(1296)],
            columns: ORDERS[below(1296)],
            transposed: below(2) == 1,
            labels,
        }
    }

    #[inline]
    pub(crate) fn apply(&self, grid: &Grid) -> Grid {
        let (down, across) = if self.transposed { (1, 9) } else { (9, 1) };
        // A source of 256 cells lets any byte index it without a bounds check.
        let mut source = [0; 256];
        source[..81].copy_from_slice(&grid.0);
        let (columns, mut image) = (self.columns.map(|column| column * across), Grid::EMPTY);
        for (out, row) in image.0.as_chunks_mut::<9>().0.iter_mut().zip(self.rows) {
            for column in 0..9 {
                out[column] = self.labels
                    [usize::from(source[usize::from(row * down + columns[column])] & 15)];
            }
        }
        image
    }

    /// As [`Self::apply`], in vectors.
    #[inline]
    pub(crate) fn apply_on(&self, kernel: Kernel, grid: &Grid) -> Grid {
        struct Apply<'a>(&'a Symmetry, &'a Grid);
        impl Task for Apply<'_> {
            type Output = Grid;

            #[inline(always)]
            fn run<V: Bytes>(self) -> Grid {
                self.0.image::<V>(&RowsAndColumns::of::<V>(self.1))
            }
        }
        kernel.run(Apply(self, grid))
    }

    /// The cell that moves to this one.
    pub(crate) fn source_of(&self, cell: usize) -> Cell {
        let (down, across) = if self.transposed { (1, 9) } else { (9, 1) };
        Cell::in_grid(self.rows[cell / 9] * down + self.columns[cell % 9] * across)
    }

    /// The digit that gets this label.
    pub(crate) fn digit_before(&self, label: u8) -> u8 {
        (1..=9)
            .find(|&digit| self.labels[usize::from(digit)] == label)
            .unwrap_or(0)
    }

    /// As [`Self::apply`], with two shuffles for each row.
    #[inline(always)]
    pub(super) fn image<V: Bytes>(&self, lines: &RowsAndColumns) -> Grid {
        let (lines, mut columns, mut cells) =
            (&lines.0[usize::from(self.transposed)], [0; 16], [0; 88]);
        columns[..9].copy_from_slice(&self.columns);
        unroll!(row in 0..9 {
            let line = V::pick(&lines[usize::from(self.rows[row])], &columns);
            cells[9 * row..][..16].copy_from_slice(&V::pick(&self.labels, &line));
        });
        let mut image = Grid::EMPTY;
        image.0.copy_from_slice(&cells[..81]);
        image
    }

    /// Packs the symmetry into 48 bits. Two boards with the same image and the same code are equal:
    /// the label of 9 is left out, but follows from the image and the other labels.
    #[inline(always)]
    pub(crate) fn code(&self) -> u64 {
        let labels = self.labels[1..9]
            .iter()
            .fold(0, |n, &label| 9 * n + u64::from(label.saturating_sub(1)));
        ((labels * 2 + u64::from(self.transposed)) * 1296 + number(&self.rows)) * 1296
            + number(&self.columns)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orders_and_their_numbers_correspond() {
        assert!((0..1296).all(|n| number(&order(n)) == n as u64));
    }

    #[test]
    fn every_kernel_moves_cells_as_the_plain_loop_does() {
        let mut rng = Rng::with_seed(21);
        for clues in 0..=81 {
            let grid = crate::sudoku::testing::board(clues, &mut rng);
            let symmetry = Symmetry::random(&mut rng);
            for kernel in Kernel::available() {
                assert_eq!(symmetry.apply_on(kernel, &grid), symmetry.apply(&grid));
            }
        }
    }

    #[test]
    fn the_largest_code_fits_in_48_bits() {
        let largest = Symmetry {
            transposed: true,
            rows: order(1295),
            columns: order(1295),
            labels: [9; 16],
        };
        assert!(largest.code() < 1 << 48);
    }
}
