//! Writes converted boards as an array of bytes, with a row for each.

use std::io::Write;

use super::file::{ArrayFile, BYTES};
use crate::board::Shape;
use crate::error::Error;
use crate::output::losses::Losses;
use crate::output::part::{BinaryWriter, TablePart};

/// `shape` is that of every board, if it is known beforehand.
pub(crate) fn new_array(
    tokens: bool,
    shape: Option<Shape>,
) -> Result<Box<dyn BinaryWriter>, Error> {
    Ok(Box::new(NewArray {
        file: ArrayFile::new()?,
        blank: tokens.into(),
        cells: shape.map(Shape::cells),
    }))
}

struct NewArray {
    file: ArrayFile,
    /// The number of a blank. The values count on from it.
    blank: u8,
    cells: Option<usize>,
}

impl BinaryWriter for NewArray {
    fn write(&mut self, part: &TablePart, _: &mut dyn Write) -> Result<(), Error> {
        let mut numbers = Vec::new();
        for board in part.columns[0].values.iter() {
            let board = board.text();
            if *self.cells.get_or_insert(board.len()) != board.len() {
                let cause = "an array has boards of one size; choose it with --board";
                return Err(Error::Usage(cause.into()));
            }
            numbers.extend(board.iter().map(|&cell| self.blank + value_of(cell)));
        }
        self.file.rows += part.rows as u64;
        Ok(self.file.data.write_all(&numbers)?)
    }

    fn finish(&mut self, out: &mut dyn Write) -> Result<Losses, Error> {
        let cells = self.cells.unwrap_or(Shape::NINE.cells());
        let shape = [self.file.rows, cells as u64];
        self.file.finish(BYTES, &shape, out)?;
        Ok(Losses::default())
    }
}

/// A converted board has a dot or 0 for a blank, then 1 to 9, then letters from A.
fn value_of(cell: u8) -> u8 {
    match cell {
        b'A'.. => cell - b'A' + 10,
        _ => cell.saturating_sub(b'0'),
    }
}
