//! An arrangement of the first rows that reads least.

use super::row::{ColumnOrder, NEW};
use crate::simd::Block;
use crate::sudoku::symmetry::Symmetry;

#[derive(Clone, Copy)]
pub(super) struct Tie {
    pub(super) columns: ColumnOrder,
    pub(super) labels: Block,
    /// Four bits each, with the latest lowest.
    pub(super) rows: u64,
    pub(super) used_rows: u16,
    /// 1 if it is transposed.
    pub(super) side: u8,
}

impl Tie {
    #[inline(always)]
    pub(super) fn start(side: u8) -> Self {
        let mut labels = [NEW; 16];
        labels[0] = 0;
        Self {
            columns: const { ColumnOrder::new(&Symmetry::IDENTITY.columns) },
            labels,
            rows: 0,
            used_rows: 0,
            side,
        }
    }

    #[inline(always)]
    pub(super) fn with_row(self, row: u8) -> Self {
        Self {
            rows: self.rows << 4 | u64::from(row),
            used_rows: self.used_rows | 1 << row,
            ..self
        }
    }

    /// The rows that may follow the first `depth`. Of empty rows in a band, and of empty bands, only the first.
    #[inline(always)]
    pub(super) fn next_rows(&self, depth: usize, empty: u16) -> u16 {
        const BAND_STARTS: u16 = 0b001_001_001;
        const BAND_OF: [u16; 16] = [
            7, 7, 7, 0o70, 0o70, 0o70, 0o700, 0o700, 0o700, 0, 0, 0, 0, 0, 0, 0,
        ];
        let unused = 0x1ff & !self.used_rows;
        let idle = empty & unused;
        let later_in_band = (idle << 1 & (BAND_STARTS * 6)) | (idle << 2 & (BAND_STARTS * 4));
        let rows = unused & !(idle & later_in_band);
        if depth.is_multiple_of(3) {
            let idle_bands = idle & idle >> 1 & idle >> 2 & BAND_STARTS;
            rows & !(idle_bands & idle_bands.wrapping_sub(1))
        } else {
            rows & BAND_OF[self.rows as usize & 15]
        }
    }

    #[inline(always)]
    pub(super) fn last_label(&self) -> u8 {
        self.labels[1..10]
            .iter()
            .map(|&label| u8::from(label != NEW))
            .sum()
    }

    /// Of a tie with all nine rows. Digits that the board lacks get the labels that are left.
    #[inline(always)]
    pub(super) fn symmetry(&self) -> Symmetry {
        let (mut labels, mut last) = (self.labels, self.last_label());
        for label in &mut labels[1..10] {
            last += u8::from(*label == NEW);
            *label = last.min(*label);
        }
        let rows = std::array::from_fn(|k| (self.rows >> (32 - 4 * k)) as u8 & 15);
        Symmetry {
            transposed: self.side == 1,
            rows,
            columns: self.columns.order(),
            labels,
        }
    }
}
