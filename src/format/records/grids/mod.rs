//! Boards with a line for each row, among labels, ruled lines and one-line entries.

mod assemble;
mod detect;
mod file;
mod label;
mod line;
mod margin;
mod reader;

pub(crate) use detect::side_of_rows;
pub(crate) use file::{GridFile, lone_grid};
