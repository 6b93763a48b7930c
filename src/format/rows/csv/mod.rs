//! Tables: one entry to a row, in one column or in a column for each cell.
//!
//! Rows are split here rather than by the csv crate, which lets an unclosed quote swallow the rows
//! after it and does not say where in the text a field stands.

mod columns;
mod detect;
mod guess;
mod reader;
mod split;
mod table;

pub(crate) use columns::could_be_formula;
pub(crate) use detect::{detect, has_quoted_grids, is_table};
pub(crate) use table::Csv;
