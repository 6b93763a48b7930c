//! How one row of an array spells a board.

use std::fmt;

use super::element::{Element, Number};
use super::header::tuple;
use crate::format::cells::{UNREADABLE, push_number};
use crate::format::{Defect, Field};
use crate::problem::Problem;

/// The token of a blank, and that of the digit 9.
const FIRST_TOKEN: i64 = 1;
const LAST_TOKEN: i64 = 10;

/// What the values in an array stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Numbering {
    /// The digits of a 9x9 board, with 0 for a blank.
    Digits,
    /// The same, with -1 for a blank.
    MinusOneBlanks,
    /// One more than the digits of a 9x9 board. They are handed on as digits.
    Tokens,
    /// Strings, or another size of board. The symbols are told as they are for text.
    Symbols,
}

/// Rows of one form can follow each other in one array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Form {
    pub(crate) element: Element,
    /// The axes of one row. A string has none.
    pub(crate) shape: Vec<u64>,
    pub(crate) numbering: Numbering,
}

impl Form {
    /// The elements in one row.
    pub(crate) fn width(&self) -> usize {
        self.shape.iter().product::<u64>() as usize
    }

    pub(crate) fn row_bytes(&self) -> usize {
        self.width() * self.element.size
    }

    /// The board in a row. Its cells are kept in `cells`.
    pub(super) fn field<'c>(&self, row: &[u8], cells: &'c mut Vec<u8>) -> Field<'c> {
        cells.clear();
        if self.element.is_text() {
            cells.extend_from_slice(&self.element.text(row));
            return Field::within(cells, 0..cells.len());
        }
        let mut defect = None;
        if self.numbering == Numbering::Tokens {
            defect = self.push_tokens(row, cells);
        } else {
            for number in self.element.numbers(row) {
                push_cell(number, cells);
            }
        }
        Field {
            at: 0..cells.len(),
            cells: cells.as_slice().into(),
            defect,
        }
    }

    /// A 0 cannot be handed on as written, since it would pass for a blank.
    fn push_tokens(&self, row: &[u8], cells: &mut Vec<u8>) -> Option<Defect> {
        let mut first_zero = None;
        for (cell, number) in self.element.numbers(row).enumerate() {
            match number {
                Number::Whole(token @ FIRST_TOKEN..=LAST_TOKEN) => push_number(token - 1, cells),
                Number::Whole(0) => {
                    first_zero.get_or_insert(cell);
                    push_cell(Number::Other, cells);
                }
                _ => push_cell(number, cells),
            }
        }
        let cell = first_zero?;
        let row = cell / 9 + 1;
        let column = cell % 9 + 1;
        Some(Defect {
            problem: Problem::BadCharacter,
            detail: format!("r{row}c{column} is 0, but tokens run from 1 to 10").into(),
        })
    }
}

#[inline]
fn push_cell(number: Number, cells: &mut Vec<u8>) {
    match number {
        Number::Whole(number) => push_number(number, cells),
        Number::Missing => cells.push(b'.'),
        Number::Other => cells.extend(UNREADABLE.encode_utf8(&mut [0; 4]).bytes()),
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an array of {}", self.element.descriptor())?;
        if !self.shape.is_empty() {
            write!(f, " boards shaped {}", tuple(&self.shape))?;
        }
        match self.numbering {
            Numbering::MinusOneBlanks => f.write_str(" with -1 for a blank"),
            Numbering::Tokens => f.write_str(" in tokens"),
            Numbering::Digits | Numbering::Symbols => Ok(()),
        }
    }
}
