//! The formats that are read.

use std::fmt;

/// A way of writing puzzles in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// One puzzle per line, perhaps with an id before it and comments after.
    Lines,
    /// A table with commas, semicolons, tabs or pipes.
    Csv,
    /// Boards with a line for each row.
    Grids,
    /// One JSON document, or several in a row.
    Json,
    /// One JSON value per line.
    Jsonl,
    /// Apache Parquet.
    Parquet,
    /// OpenSudoku XML.
    Xml,
    /// An Arrow IPC file or stream, Feather included.
    Arrow,
    /// NumPy's `.npy` and `.npz`.
    Npy,
    /// A sheet of an xlsx, xls or ods file.
    Workbook,
}

impl Format {
    /// Whether its files are not text, and so are of no use in a terminal.
    pub fn is_binary(self) -> bool {
        !self.has_lines() || self == Self::Workbook
    }

    /// Whether its entries have line numbers.
    pub(crate) fn has_lines(self) -> bool {
        !matches!(self, Self::Parquet | Self::Arrow | Self::Npy)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
