//! What a binary file is handed on as.

use super::section::Table;
use crate::error::ReadError;

/// Takes the tables of a binary file: one, or one for each of its named arrays or sheets.
#[allow(dead_code, reason = "a build may have no binary format")]
pub(crate) trait FileParts {
    /// Whether `--exclude` leaves an array or a sheet out.
    fn is_excluded(&self, name: &str) -> bool;

    /// Whether the user's path names this array or sheet.
    fn is_named(&self, name: &str) -> bool;

    fn table(&mut self, name: Option<&str>, table: Result<Table, ReadError>);

    /// Takes a sheet as CSV, and says whether more are wanted.
    fn sheet(&mut self, name: &str, text: Result<Vec<u8>, ReadError>) -> bool;
}
