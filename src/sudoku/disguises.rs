//! Spells many disguises of the same boards, straight into the rows that are to hold them.

use fastrand::Rng;

use super::grid::Grid;
use super::symmetry::{RowsAndColumns, Symmetry};
use crate::simd::{Bytes, Kernel, Task};

/// Rows of text that are alike but for their boards, which have 81 characters each.
pub(crate) struct DisguisedRows<'d, I> {
    pub(crate) row: &'d [u8],
    /// Each board before its disguise, and where it starts in the row.
    pub(crate) boards: &'d [(Grid, usize)],
    pub(crate) blank: u8,
    /// One for each row.
    pub(crate) rngs: I,
    pub(crate) out: &'d mut Vec<u8>,
}

impl<I: Iterator<Item = Rng>> DisguisedRows<'_, I> {
    pub(crate) fn write(self, kernel: Kernel) {
        kernel.run(self);
    }
}

impl<I: Iterator<Item = Rng>> Task for DisguisedRows<'_, I> {
    type Output = ();

    #[inline(always)]
    fn run<V: Bytes>(self) {
        let mut boards = Vec::new();
        for (grid, start) in self.boards {
            boards.push((RowsAndColumns::of::<V>(grid), *start));
        }
        for mut rng in self.rngs {
            let mut symmetry = Symmetry::random(&mut rng);
            // Its labels are the characters themselves.
            let digits = u128::from_le_bytes(symmetry.labels) | u128::from_le_bytes([b'0'; 16]);
            symmetry.labels = (digits & !0xff | u128::from(self.blank)).to_le_bytes();
            let row = self.out.len();
            self.out.extend_from_slice(self.row);
            for (lines, start) in &boards {
                self.out[row + start..][..81].copy_from_slice(&symmetry.image::<V>(lines).0);
            }
        }
    }
}
