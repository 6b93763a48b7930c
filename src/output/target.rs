//! The formats that entries can be converted to.

use crate::format::Format;

/// A layout that any input can be converted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Bare lines of one character for each cell.
    Lines,
    /// A table of `puzzle,solution,note,file,line`, or of [`Cleaning::columns`](crate::Cleaning::columns).
    Csv,
    /// The same columns, as one JSON object on each line.
    Jsonl,
    /// The same columns, as one JSON list of objects.
    Json,
    /// The same columns, as Parquet.
    Parquet,
}

impl Target {
    pub(super) fn format(self) -> Format {
        match self {
            Self::Lines => Format::Lines,
            Self::Csv => Format::Csv,
            Self::Jsonl => Format::Jsonl,
            Self::Json => Format::Json,
            Self::Parquet => Format::Parquet,
        }
    }
}
