//! From bytes to entries.
//!
//! There are two kinds of reader. One for [`rows`] finds an entry on each line, and workers run it
//! on chunks of text in parallel. One for [`records`] parses its file, and packs the entries in
//! batches. Either way the checks get each entry's [`Fields`], and whatever a reader leaves unused
//! is searched for [`strays`].

pub(crate) mod cells;
pub(crate) mod classify;
pub(crate) mod columns;
mod comments;
pub(crate) mod decode;
pub(crate) mod detect;
mod field;
pub(crate) mod head;
pub(crate) mod json;
pub(crate) mod pairs;
pub(crate) mod records;
pub(crate) mod rows;
mod sizes;
mod skip;
pub(crate) mod strays;
pub(crate) mod symbols;

use std::fmt;

pub use columns::Column;
pub(crate) use field::{Defect, Field, Fields, Value};
pub use sizes::BoardSize;
pub(crate) use sizes::Sizes;
pub use symbols::Symbols;

use classify::Classifier;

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

/// What the user has said about reading, and what the output wants of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReadOptions {
    pub(crate) format: Option<Format>,
    pub(crate) delimiter: Option<u8>,
    pub(crate) puzzle: Option<Column>,
    pub(crate) solution: Option<Column>,
    pub(crate) sizes: Sizes,
    pub(crate) symbols: Option<Symbols>,
    pub(crate) role: Role,
    pub(crate) wanted: Wanted,
}

impl ReadOptions {
    pub(crate) fn classifier(&self) -> Classifier {
        Classifier::new(self.sizes.size)
    }
}

/// Why a file is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Puzzles,
    /// It is to be matched against. The columns that were asked for apply only where they fit.
    Reference,
    /// Its entries are the solutions of another file's.
    Solutions,
}

/// What the output needs of each entry besides its boards. A reader skips the work otherwise.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wanted {
    /// Its label, or the rest of its record.
    pub(crate) notes: bool,
    /// Its values in these columns of the input's own.
    pub(crate) columns: Vec<String>,
    /// The whole row of a table or array, which is to be written back.
    #[allow(dead_code, reason = "only optional formats have such rows")]
    pub(crate) whole_rows: bool,
    /// To know before a document's first entry whether any has a solution.
    pub(crate) solutions_in_advance: bool,
}

/// How a file was understood.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// The delimiter and the columns that were chosen, for the summary.
    pub(crate) description: String,
    /// Why the choice may be wrong, and the flag that settles it.
    pub(crate) ambiguity: Option<String>,
    /// Whether its entries are expected to have solutions.
    pub(crate) has_solutions: bool,
}

impl Layout {
    pub(crate) fn describe(&mut self, more: &str) {
        if !self.description.is_empty() && !more.is_empty() {
            self.description.push_str(", ");
        }
        self.description.push_str(more);
    }
}
