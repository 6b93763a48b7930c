//! An array in a file, seen as rows that each hold a board.

use std::io::{self, Read};
use std::ops::Range;

use super::form::Form;
use crate::error::ReadError;
use crate::input::Store;

/// About this many bytes of rows are read together, and make one worker's job.
const BLOCK_BYTES: usize = 2 << 20;

#[derive(Clone)]
pub(super) struct Array {
    pub(super) store: Store,
    /// Where its data begins.
    pub(super) start: u64,
    pub(super) form: Form,
    pub(super) rows: u64,
    /// Whether it is one board, with no axis that counts boards.
    pub(super) is_lone: bool,
    /// Whether the first axis changes fastest, so that each row is spread over the whole file.
    /// It is false for strings, which are one to a row.
    pub(super) is_fortran: bool,
}

impl Array {
    pub(super) fn rows_in_block(&self) -> u64 {
        (BLOCK_BYTES / self.form.row_bytes()).max(1) as u64
    }

    /// Where some rows lie in the file, unless it is in Fortran's order.
    pub(super) fn extent(&self, rows: &Range<u64>) -> Range<u64> {
        let size = self.form.row_bytes() as u64;
        self.start + rows.start * size..self.start + rows.end * size
    }

    /// The first rows, at most `count` and at most a block.
    pub(super) fn load_first(&self, count: usize) -> Result<Vec<u8>, ReadError> {
        self.load(0..self.rows.min(self.rows_in_block()).min(count as u64))
    }

    /// Copies some rows from the file, each with its cells in reading order.
    pub(super) fn load(&self, rows: Range<u64>) -> Result<Vec<u8>, ReadError> {
        let count = (rows.end - rows.start) as usize;
        let row_bytes = self.form.row_bytes();
        let mut bytes = vec![0; count * row_bytes];
        if !self.is_fortran {
            self.read_at(self.extent(&rows).start, &mut bytes)?;
            return Ok(bytes);
        }
        let size = self.form.element.size;
        let mut stripe = vec![0; count * size];
        for cell in 0..self.form.width() {
            let first = fortran_index(cell as u64, &self.form.shape) * self.rows + rows.start;
            self.read_at(self.start + first * size as u64, &mut stripe)?;
            let column = &mut bytes[cell * size..];
            match size {
                1 => scatter::<1>(&stripe, column, row_bytes),
                2 => scatter::<2>(&stripe, column, row_bytes),
                4 => scatter::<4>(&stripe, column, row_bytes),
                _ => scatter::<8>(&stripe, column, row_bytes),
            }
        }
        Ok(bytes)
    }

    /// Whether any row passes a test. It reads no further than it must.
    pub(super) fn any_row(&self, mut test: impl FnMut(&[u8]) -> bool) -> Result<bool, ReadError> {
        let mut start = 0;
        while start < self.rows {
            // The first row usually settles it, so the steps begin small.
            let step = (start + 1).min(self.rows_in_block());
            let end = self.rows.min(start + step);
            let bytes = self.load(start..end)?;
            if bytes.chunks_exact(self.form.row_bytes()).any(&mut test) {
                return Ok(true);
            }
            start = end;
        }
        Ok(false)
    }

    fn read_at(&self, position: u64, bytes: &mut [u8]) -> Result<(), ReadError> {
        match self.store.reader_at(position).read_exact(bytes) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(ReadError::Shrank),
            result => Ok(result?),
        }
    }
}

/// Puts each number at the start of a row. With its size known, a copy is one instruction.
fn scatter<const SIZE: usize>(numbers: &[u8], rows: &mut [u8], row_bytes: usize) {
    for (row, number) in rows
        .chunks_mut(row_bytes)
        .zip(numbers.as_chunks::<SIZE>().0)
    {
        row[..SIZE].copy_from_slice(number);
    }
}

/// The place of a cell when the first axis changes fastest, from its place when the last does.
fn fortran_index(mut cell: u64, shape: &[u64]) -> u64 {
    let mut index = 0;
    for &axis in shape.iter().rev() {
        index = index * axis + cell % axis;
        cell /= axis;
    }
    index
}
