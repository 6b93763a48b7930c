//! How one row of an array spells a board.

use std::fmt;
use std::ops::Range;

use super::element::{Element, Number};
use super::header::tuple;
use crate::format::Field;
use crate::format::cells::push_number;

/// Rows of one form can follow each other in one array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Form {
    pub(crate) element: Element,
    /// The axes of one row. A string has none.
    pub(crate) shape: Vec<u64>,
    /// The boards in one row: two for a puzzle with its solution.
    pub(crate) boards: usize,
}

impl Form {
    /// The elements in one row.
    pub(crate) fn width(&self) -> usize {
        self.shape.iter().product::<u64>() as usize
    }

    pub(crate) fn row_bytes(&self) -> usize {
        self.width() * self.element.size
    }

    /// Where one of its boards lies in a row.
    pub(crate) fn place_of(&self, board: usize) -> Range<usize> {
        let length = self.row_bytes() / self.boards;
        board * length..(board + 1) * length
    }

    /// One of the boards in a row. Its cells are kept in `cells`.
    pub(super) fn field<'c>(&self, row: &[u8], board: usize, cells: &'c mut Vec<u8>) -> Field<'c> {
        let row = &row[self.place_of(board)];
        cells.clear();
        if self.element.is_text() {
            cells.extend_from_slice(&self.element.text(row));
            return Field::within(cells, 0..cells.len());
        }
        for number in self.element.numbers(row) {
            match number {
                Number::Whole(number) => push_number(number, cells),
                Number::Missing => cells.push(b'.'),
                Number::Other => push_number(i64::MAX, cells),
            }
        }
        Field::new(0..cells.len(), cells.as_slice())
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an array of {}", self.element.descriptor())?;
        if !self.shape.is_empty() {
            write!(f, " boards shaped {}", tuple(&self.shape))?;
        }
        Ok(())
    }
}
