//! What a binary file is handed on as.

use std::collections::HashMap;

use super::section::Table;
use crate::error::ReadError;
use crate::format::columns::{CellType, TableColumn};

/// A sheet as CSV, with a line for each row.
#[derive(Default)]
pub(crate) struct SheetText {
    /// It has a space for each line break within a cell.
    pub(crate) csv: Vec<u8>,
    pub(crate) cells: SheetCells,
}

/// What that text does not say of the cells.
#[derive(Debug, Default)]
pub(crate) struct SheetCells {
    /// The rows that have line breaks, with those kept, by their numbers from 1.
    pub(crate) broken_rows: HashMap<u64, Vec<u8>>,
    /// For each column, the type of its last cells, and the last row whose cell has another.
    pub(crate) types: Vec<(Option<CellType>, u64)>,
}

impl SheetCells {
    /// Gives a type to each of the sheet's columns whose cells all have one, below the rows of its head.
    pub(crate) fn mark(&self, columns: &mut [TableColumn], head_rows: u64) {
        for (column, &(cell_type, last_other)) in columns.iter_mut().zip(&self.types) {
            if let Some(cell_type) = cell_type.filter(|_| last_other <= head_rows) {
                cell_type.mark(&mut column.field);
            }
        }
    }
}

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
