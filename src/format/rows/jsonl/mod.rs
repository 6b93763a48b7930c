//! JSON Lines: one entry to a line.

mod detect;
mod guess;
mod reader;

pub(crate) use detect::{detect, is_json_lines};
pub(crate) use reader::{JsonLines, parse_row};
