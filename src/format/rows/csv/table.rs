//! What is known of a table once its first rows have been seen.

use super::guess::Guesser;
use super::split::SplitRow;
use crate::format::extra::BoardSearch;
use crate::format::names::is_same_name;
use crate::format::table::Roles;

#[derive(Debug)]
pub(crate) struct Csv {
    pub(super) search: BoardSearch,
    pub(crate) delimiter: u8,
    /// The usual number of fields.
    pub(super) width: usize,
    /// The header's names, in lower case.
    pub(crate) header: Option<Vec<Vec<u8>>>,
    /// Whether the header has no field for the first column.
    pub(super) lacks_index: bool,
    /// Whether spaces around a field are no part of it, as the header shows. Without one they are not.
    pub(super) is_padded: bool,
    pub(crate) roles: Roles,
    /// Whether it is a workbook's sheet, whose text has no marks against formulas.
    pub(crate) is_sheet: bool,
    /// `None` if the table has groups of columns.
    pub(super) guesser: Option<Guesser>,
}

impl Csv {
    /// The fields of one whole row.
    pub(crate) fn split(&self, row: &[u8]) -> Option<SplitRow> {
        SplitRow::new(row, 0, self.delimiter, true).ok()
    }

    pub(crate) fn column_named(&self, name: &str) -> Option<usize> {
        let mut names = self.header.iter().flatten();
        names.position(|known| is_same_name(name, known))
    }
}
