//! JSON Lines: one entry to a line.

mod detect;
mod list;
mod reader;

pub(crate) use detect::{detect, is_json_lines};
pub(crate) use list::{JsonList, detect_list, starts_long_list};
pub(crate) use reader::{JsonLines, parse_row};
