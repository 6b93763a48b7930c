//! What a binary file is handed on as.

use std::collections::HashMap;

use super::section::Table;
use crate::error::ReadError;

/// A sheet as CSV, with a line for each row.
#[derive(Default)]
pub(crate) struct SheetText {
    /// It has a space for each line break within a cell.
    pub(crate) csv: Vec<u8>,
    pub(crate) broken_rows: BrokenRows,
}

/// The rows that have line breaks, with those kept, by their numbers from 1.
pub(crate) type BrokenRows = HashMap<u64, Vec<u8>>;

/// Takes the tables of a binary file: one, or one for each of its named arrays or sheets.
pub(crate) trait FileParts {
    /// Whether `--exclude` leaves an array or a sheet out.
    fn is_excluded(&self, name: &str) -> bool;

    /// Whether the user's path names this array or sheet.
    fn is_named(&self, name: &str) -> bool;

    fn table(&mut self, name: Option<&str>, table: Result<Table, ReadError>);

    /// Takes a sheet, and says whether more are wanted.
    fn sheet(&mut self, name: &str, text: Result<SheetText, ReadError>) -> bool;
}
