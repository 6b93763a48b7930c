//! A board as text, with one character to a cell.

use std::fmt;
use std::str::FromStr;

use super::{Board, Shape};
use crate::simd::{Block, Bytes, Kernel, Task, offsets, unroll};

/// Why text is not a [`Board`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseBoardError {
    /// The text has this many characters, which no board has.
    #[error("{0} cells, not 16, 36, 64, 81, 144, 256 or 625")]
    Length(usize),
    /// A cell holds a character that boards of this size do not use.
    #[error("{character:?} in {} is neither a blank nor a value of a {shape} board", shape.cell_name(*index))]
    Character {
        /// The shape that the text's length suggests.
        shape: Shape,
        /// The cell's position in reading order, from 0.
        index: usize,
        /// What it holds.
        character: char,
    },
}

/// The character for a value from 1 to 25.
pub(super) fn symbol(value: u8) -> u8 {
    if value <= 9 {
        b'0' + value
    } else {
        b'A' + (value - 10)
    }
}

impl Board {
    /// Reads one byte to a cell, whose value is in `table`.
    ///
    /// `None` if the length is wrong for the shape, or if a value is above its side.
    #[inline]
    pub(crate) fn from_text(
        kernel: Kernel,
        shape: Shape,
        text: &[u8],
        table: &[u8; 256],
    ) -> Option<Self> {
        if text.len() != shape.cells() {
            return None;
        }
        let mut values: Box<[u8]> = text.into();
        let in_range = kernel.run(Translate {
            text,
            table,
            highest: shape.side() as u8,
            values: &mut values,
        });
        in_range.then_some(Self { shape, values })
    }

    /// Appends one character for each cell.
    pub(crate) fn write_text(&self, blank: u8, out: &mut Vec<u8>) {
        out.extend(self.values.iter().map(|&value| match value {
            0 => blank,
            _ => symbol(value),
        }));
    }
}

/// Looks each byte of `text` up in `table`, and says whether no value is above `highest`.
struct Translate<'a> {
    text: &'a [u8],
    table: &'a [u8; 256],
    highest: u8,
    values: &'a mut [u8],
}

/// Where the blocks of a vector are, when they follow one another.
const CONSECUTIVE: [u32; 4] = offsets(size_of::<Block>());

/// The first row of sixteen in the ASCII table that has printable characters.
const FIRST_PRINTABLE_ROW: usize = 2;

/// The number of rows of sixteen in the ASCII table.
const ASCII_ROWS: usize = 8;

impl Task for Translate<'_> {
    type Output = bool;

    /// A shuffle looks up one row of sixteen, and gives zero for an index above 127. Each row is
    /// asked with an index that passes 127 for the characters of all later rows. So a character gets
    /// an answer from its own row and from each later one. The rows are stored as differences, which
    /// makes all but its own cancel.
    #[inline(always)]
    fn run<V: Bytes>(self) -> bool {
        let width = 2 * V::LANES;
        let length = self.text.len();
        if length < width {
            return self.scalar();
        }
        let rows: &[Block] = self.table.as_chunks().0;
        let mut differences = [V::splat(0); ASCII_ROWS];
        unroll!(row [2 3 4 5 6] {
            differences[row] = V::table(rows[row]) ^ V::table(rows[row + 1]);
        });
        differences[ASCII_ROWS - 1] = V::table(rows[ASCII_ROWS - 1]);

        let first_printable = V::splat_byte(16 * FIRST_PRINTABLE_ROW as u8);
        let mut lowest_byte = first_printable;
        let mut all_bits = V::splat(0);
        let mut highest_value = V::splat(0);
        for step in 0..length.div_ceil(width) {
            // The last vector overlaps the one before it.
            let start = (step * width).min(length - width);
            let source = &self.text[start..start + width];
            // SAFETY: the slice is one vector long.
            let bytes = unsafe { V::gather(source.as_ptr(), &CONSECUTIVE, 1) };
            let mut values = V::splat(0);
            unroll!(row [2 3 4 5 6 7] {
                let shift = V::splat_byte(16 * (ASCII_ROWS - 1 - row) as u8);
                values = values ^ differences[row].look_up(bytes + shift);
            });
            lowest_byte = lowest_byte.min_bytes(bytes);
            all_bits = all_bits | bytes;
            highest_value = highest_value.max_bytes(values);
            let target = &mut self.values[start..start + width];
            // SAFETY: the slice is one vector long.
            unsafe { values.scatter(target.as_mut_ptr(), &CONSECUTIVE, 1) };
        }

        let unprintable = (lowest_byte ^ first_printable) | (all_bits & V::splat_byte(0x80));
        if unprintable.nonzero_bytes() != 0 {
            return self.scalar();
        }
        let excess = highest_value.saturating_sub_bytes(V::splat_byte(self.highest));
        excess.nonzero_bytes() == 0
    }

    fn scalar(self) -> bool {
        let mut highest_value = 0;
        for (value, &byte) in self.values.iter_mut().zip(self.text) {
            *value = self.table[usize::from(byte)];
            highest_value = highest_value.max(*value);
        }
        highest_value <= self.highest
    }
}

impl FromStr for Board {
    type Err = ParseBoardError;

    /// Reads `1` to `9` and then letters in either case, with `.` or `0` for a blank. White space is
    /// ignored. The length gives the size, and the boxes are [the usual ones](Shape::usual).
    fn from_str(text: &str) -> Result<Self, ParseBoardError> {
        let characters = text.chars().filter(|c| !c.is_whitespace());
        let length = characters.clone().count();
        let shape = Shape::usual(length.isqrt())
            .filter(|shape| shape.cells() == length)
            .ok_or(ParseBoardError::Length(length))?;
        let mut values = Vec::with_capacity(length);
        for (index, character) in characters.enumerate() {
            let value = match character {
                '.' => Some(0),
                _ => character.to_digit(shape.side() as u32 + 1),
            };
            let value = value.ok_or(ParseBoardError::Character {
                shape,
                index,
                character,
            })?;
            values.push(value as u8);
        }
        Ok(Self {
            shape,
            values: values.into(),
        })
    }
}

/// Writes one character for each cell, with `.` for a blank.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        self.write_text(b'.', &mut text);
        f.pad(&String::from_utf8_lossy(&text))
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.shape.box_rows();
        let columns = self.shape.box_columns();
        write!(f, "Board({self}, boxes of {rows}x{columns})")
    }
}
