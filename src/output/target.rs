//! The formats that entries can be converted to.

use crate::format::Format;

/// A layout that any input can be converted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Bare lines of one character for each cell.
    Lines,
    /// The input's table, or the [`Cleaning::columns`](crate::Cleaning::columns), under a header.
    Csv,
    /// The same columns, as one JSON object on each line.
    Jsonl,
    /// The same columns, as one JSON list of objects.
    Json,
    /// The same columns, as Parquet.
    Parquet,
    /// The same columns, as an Arrow IPC file.
    Arrow,
    /// The puzzles as a NumPy array of bytes, with a row for each and 0 for a blank.
    Npy,
    /// The puzzles as XML that the OpenSudoku app imports.
    OpenSudoku,
}

impl Target {
    /// The format that a file's ending promises, in any letter case. A `tsv` file has tabs, and an
    /// `sdm` file has lines with 0 for a blank. `txt` promises none.
    pub fn for_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "csv" | "tsv" => Some(Self::Csv),
            "sdm" => Some(Self::Lines),
            "jsonl" | "ndjson" => Some(Self::Jsonl),
            "json" => Some(Self::Json),
            "parquet" => Some(Self::Parquet),
            "arrow" | "feather" => Some(Self::Arrow),
            "npy" => Some(Self::Npy),
            "opensudoku" => Some(Self::OpenSudoku),
            _ => None,
        }
    }

    /// The format that the output is read back as.
    pub fn format(self) -> Format {
        match self {
            Self::Lines => Format::Lines,
            Self::Csv => Format::Csv,
            Self::Jsonl => Format::Jsonl,
            Self::Json => Format::Json,
            Self::Parquet => Format::Parquet,
            Self::Arrow => Format::Arrow,
            Self::Npy => Format::Npy,
            Self::OpenSudoku => Format::Xml,
        }
    }

    /// Whether it holds more than one board for each entry.
    pub fn has_columns(self) -> bool {
        !matches!(self, Self::Lines | Self::Npy | Self::OpenSudoku)
    }

    /// Whether each of its columns has one type.
    pub(crate) fn has_types(self) -> bool {
        matches!(self, Self::Parquet | Self::Arrow)
    }
}
