//! Writes the rows of a binary table or array back in its own format.

use std::io::Write;

use super::spelling::BlankMark;
use crate::board::Board;
use crate::error::Error;
use crate::format::numbering::FileSymbols;
use crate::format::own::Original;
use crate::sudoku::rating::Rating;
use crate::warning::Warning;

/// A row that is to be written, and what is new in it.
pub(crate) struct KeptRow {
    /// Its index among the rows of its [`Original`].
    pub(crate) index: usize,
    pub(crate) puzzle: Option<Board>,
    /// That of a new puzzle that is written as text.
    pub(crate) blank: BlankMark,
    pub(crate) solution: Option<Board>,
    pub(crate) rating: Option<Rating>,
}

/// What is the same for all the rows of an output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TableOptions {
    /// Whether the table is to have a column of solutions.
    pub(crate) solutions: bool,
    /// Whether it is to have the three columns of a rating.
    pub(crate) ratings: bool,
    /// Those that may encode it.
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    pub(crate) threads: usize,
}

/// Some rows of one input.
pub(crate) struct TableRows<'r> {
    pub(crate) file: &'r str,
    pub(crate) symbols: FileSymbols,
    pub(crate) origin: &'r Original,
    /// In order, and perhaps repeated. There may be none, and the output still takes its schema from `origin`.
    pub(crate) rows: &'r [KeptRow],
}

pub(crate) trait TableWriter: Send {
    /// Fails with [`Error::Usage`] if the rows cannot follow those of an earlier input.
    fn write(&mut self, rows: &TableRows<'_>, out: &mut dyn Write) -> Result<(), Error>;

    /// Ends the file, and tells of anything that could not be kept.
    fn finish(&mut self, out: &mut dyn Write) -> Result<Vec<Warning>, Error>;
}
