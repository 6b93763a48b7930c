//! From bytes to entries: detection, then one module for each format.
//!
//! Formats with an entry per line are [`Dialect`]s, which workers scan in parallel. The others are
//! parsed in order into [`Parcel`]s. Either way the checks get each entry's puzzle and solution as
//! [`Field`]s.

pub(crate) mod cells;
mod columns;
mod csv;
pub(crate) mod detect;
pub(crate) mod grids;
mod head;
pub(crate) mod json;
mod json_value;
mod jsonl;
mod lines;
mod parcel;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
mod skip;
pub(crate) mod xml;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

pub use columns::Column;
pub(crate) use head::Head;
pub(crate) use parcel::{Packer, Parcel};

use crate::problem::Problem;

/// A way of writing puzzles in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// One puzzle per line, perhaps with an id before it and comments after.
    Lines,
    /// A table with commas, semicolons, tabs or pipes.
    Csv,
    /// Nine rows of nine cells.
    Grids,
    /// One JSON document, or several in a row.
    Json,
    /// One JSON value per line.
    Jsonl,
    /// Apache Parquet.
    Parquet,
    /// OpenSudoku XML.
    Xml,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// What the user has said about the format.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hints {
    pub(crate) format: Option<Format>,
    pub(crate) delimiter: Option<u8>,
    pub(crate) puzzle: Option<Column>,
    pub(crate) solution: Option<Column>,
    /// Whether a file may lack the columns above, and is then detected as usual.
    pub(crate) optional: bool,
}

/// How a file is to be read.
pub(crate) struct Detected {
    pub(crate) layout: Layout,
    pub(crate) head: Head,
    /// What was chosen, for the summary.
    pub(crate) words: String,
    /// Why the choice may be wrong.
    pub(crate) doubt: Option<String>,
}

pub(crate) enum Layout {
    Rows(Dialect),
    Grids,
    Json,
    Xml,
}

impl Detected {
    fn rows(dialect: Dialect, head: Head, words: String, doubt: Option<String>) -> Self {
        Self {
            layout: Layout::Rows(dialect),
            head,
            words,
            doubt,
        }
    }

    fn plain(layout: Layout, head: Head) -> Self {
        Self {
            layout,
            head,
            words: String::new(),
            doubt: None,
        }
    }
}

/// A fault that only the format can see, such as a missing row.
#[derive(Clone, Debug)]
pub(crate) struct Flaw(pub(crate) Problem, pub(crate) Cow<'static, str>);

/// A puzzle or a solution, as found.
#[derive(Clone, Debug)]
pub(crate) struct Field<'t> {
    /// Where it stands in the text.
    pub(crate) at: Range<usize>,
    /// Its cells, one character each, without whatever set them apart.
    pub(crate) cells: Cow<'t, [u8]>,
    pub(crate) flaw: Option<Flaw>,
}

impl<'t> Field<'t> {
    /// The field at `at`, less quotes and spaces, with any groups of cells joined.
    fn within(text: &'t [u8], at: Range<usize>) -> Self {
        let at = cells::unwrap(text, at);
        let cells = cells::join_groups(&text[at.clone()])
            .map_or(Cow::Borrowed(&text[at.clone()]), Cow::Owned);
        Self {
            at,
            cells,
            flaw: None,
        }
    }

    /// No puzzle at all, but this text.
    fn absent(text: &'t [u8], at: Range<usize>, why: impl Into<Cow<'static, str>>) -> Self {
        Self {
            cells: Cow::Borrowed(&text[at.clone()]),
            at,
            flaw: Some(Flaw(Problem::NotAPuzzle, why.into())),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Entry<'t> {
    pub(crate) puzzle: Field<'t>,
    pub(crate) solution: Option<Field<'t>>,
}

impl<'t> From<Field<'t>> for Entry<'t> {
    fn from(puzzle: Field<'t>) -> Self {
        Self {
            puzzle,
            solution: None,
        }
    }
}

/// One line, or several if a quoted field holds line ends.
pub(crate) struct Row<'t> {
    /// Where the next row starts.
    pub(crate) next: usize,
    pub(crate) lines: u64,
    /// `None` if the row is skipped.
    pub(crate) entry: Option<Entry<'t>>,
}

/// Why there is no [`Row`].
pub(crate) enum NoRow {
    /// A quoted field runs on past the text.
    Unfinished,
    TooLong,
    TooDeep,
}

/// Where a line's cells must be, if there are cells there at all.
#[derive(Clone, Copy)]
pub(crate) struct Guess {
    pub(crate) puzzle: usize,
    /// Meaningless unless the dialect has solutions.
    pub(crate) solution: usize,
    pub(crate) next: usize,
}

/// A format with one entry to a row.
pub(crate) trait Rows {
    fn has_solutions(&self) -> bool;

    /// The plain parser. `last` says that the file ends with `text`.
    fn parse<'t>(&self, text: &'t [u8], at: usize, last: bool) -> Result<Row<'t>, NoRow>;

    /// The fast path. It jumps over the 81 bytes of each grid without reading them. If they all prove
    /// to be cells, [`Rows::parse`] would have found the same entry, on one line.
    fn guess(&self, text: &[u8], at: usize) -> Option<Guess>;
}

pub(crate) enum Dialect {
    Lines(lines::Lines),
    Csv(csv::Table),
    Jsonl(jsonl::JsonLines),
}

impl Dialect {
    pub(crate) fn rows(&self) -> &dyn Rows {
        match self {
            Self::Lines(lines) => lines,
            Self::Csv(table) => table,
            Self::Jsonl(keys) => keys,
        }
    }

    pub(crate) fn format(&self) -> Format {
        match self {
            Self::Lines(_) => Format::Lines,
            Self::Csv(_) => Format::Csv,
            Self::Jsonl(_) => Format::Jsonl,
        }
    }

    /// Equal for files whose rows can follow one header.
    pub(crate) fn signature(&self) -> String {
        match self {
            Self::Lines(lines) => lines.signature(),
            Self::Csv(table) => table.signature(),
            Self::Jsonl(keys) => keys.signature(),
        }
    }

    /// Writes new cells in the manner of the field at `at` in `row`.
    pub(crate) fn respell(
        &self,
        row: &[u8],
        at: Range<usize>,
        cells: cells::Spelling,
        out: &mut Vec<u8>,
    ) {
        match self {
            Self::Csv(table) if table.has_cell_columns() => table.spell_columns(cells, out),
            Self::Jsonl(_) if !row[..at.start].ends_with(b"\"") => {
                json_value::respell(&row[at], cells, out)
            }
            _ => cells::respell(&row[at], cells, out),
        }
    }

    /// What `row` holds besides the given fields, which are in order.
    pub(crate) fn note(&self, row: &[u8], fields: &[Range<usize>]) -> Vec<u8> {
        match self {
            Self::Lines(_) => lines::note(row, fields),
            Self::Csv(table) => table.note(row, fields),
            Self::Jsonl(_) => json_value::note(row, fields),
        }
    }
}
