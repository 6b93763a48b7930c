//! The formats with one entry to a row, which workers scan in parallel.

pub(crate) mod csv;
mod file;
pub(crate) mod jsonl;
pub(crate) mod lines;
mod reader;
mod template;

pub(crate) use file::{RowFile, Syntax};
#[cfg(test)]
pub(crate) use reader::Row;
pub(crate) use reader::{Guesses, RowContent, RowError, Rows, contents};
pub(crate) use template::RowTemplate;
