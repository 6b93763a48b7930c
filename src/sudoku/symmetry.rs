//! The changes that turn a board into an equivalent one.

use fastrand::Rng;

use super::grid::Grid;

/// The six orders of three things.
pub(crate) const TRIPLES: [[u8; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

/// For each row (or column) of the result, the one that it comes from. Bands stay together.
pub(crate) type Order = [u8; 9];

/// Order number `n` of the 1,296.
pub(crate) fn order(n: usize) -> Order {
    let (bands, within) = (TRIPLES[n / 216], [TRIPLES[n / 36 % 6], TRIPLES[n / 6 % 6], TRIPLES[n % 6]]);
    std::array::from_fn(|i| 3 * bands[i / 3] + within[i / 3][i % 3])
}

/// The inverse of [`order`].
fn number(order: &Order) -> u64 {
    let triple = |a: u8, b: u8, c: u8| 2 * (u64::from(a > b) + u64::from(a > c)) + u64::from(b > c);
    let bands = triple(order[0], order[3], order[6]);
    order.as_chunks().0.iter().fold(bands, |n, &[a, b, c]| 6 * n + triple(a, b, c))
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

    pub(crate) fn random(rng: &mut Rng) -> Self {
        let mut labels = Self::IDENTITY.labels;
        shuffle(&mut labels[1..10], rng);
        let mut any_order = || order(rng.u32(..1296) as usize);
        Self { rows: any_order(), columns: any_order(), transposed: rng.bool(), labels }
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
                out[column] =
                    self.labels[usize::from(source[usize::from(row * down + columns[column])] & 15)];
            }
        }
        image
    }

    /// Packs the symmetry into 48 bits. Two boards with the same image and the same code are equal:
    /// the label of 9 is left out, but follows from the image and the other labels.
    pub(crate) fn code(&self) -> u64 {
        let labels = self.labels[1..9].iter().fold(0, |n, &label| 9 * n + u64::from(label.saturating_sub(1)));
        ((labels * 2 + u64::from(self.transposed)) * 1296 + number(&self.rows)) * 1296 + number(&self.columns)
    }
}

/// Shuffles alike on every platform, which `Rng::shuffle` does not promise.
pub(crate) fn shuffle(items: &mut [u8], rng: &mut Rng) {
    for i in 1..items.len() {
        items.swap(i, rng.u32(..=i as u32) as usize);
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
    fn the_largest_code_fits_in_48_bits() {
        let largest = Symmetry { transposed: true, rows: order(1295), columns: order(1295), labels: [9; 16] };
        assert!(largest.code() < 1 << 48);
    }
}
