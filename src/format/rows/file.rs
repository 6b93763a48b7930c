//! A file of rows, with its reader.

use std::ops::Deref;

use super::csv::Csv;
use super::jsonl::{JsonLines, JsonList};
use super::lines::Lines;
use super::reader::Rows;
use crate::format::head::Head;
use crate::format::{Format, Layout};

/// A file of rows, as its start shows it.
pub(crate) struct RowFile {
    pub(crate) rows: Box<Syntax>,
    pub(crate) head: Head,
    pub(crate) layout: Layout,
}

/// A reader of rows. An output that changes a row must know which.
pub(crate) enum Syntax {
    Lines(Lines),
    Csv(Csv),
    Jsonl(JsonLines),
    /// It is always converted.
    JsonList(JsonList),
}

impl RowFile {
    pub(crate) fn new<R>(syntax: fn(R) -> Syntax, (rows, head, layout): (R, Head, Layout)) -> Self {
        Self {
            rows: Box::new(syntax(rows)),
            head,
            layout,
        }
    }
}

impl Syntax {
    pub(crate) fn format(&self) -> Format {
        match self {
            Self::Lines(_) => Format::Lines,
            Self::Csv(_) => Format::Csv,
            Self::Jsonl(_) => Format::Jsonl,
            Self::JsonList(_) => Format::Json,
        }
    }
}

impl Deref for Syntax {
    type Target = dyn Rows;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Lines(lines) => lines,
            Self::Csv(csv) => csv,
            Self::Jsonl(lines) => lines,
            Self::JsonList(list) => list,
        }
    }
}
