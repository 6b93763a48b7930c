//! One puzzle to a line, among words: ids, ratings, comments and perhaps a solution.

mod detect;
mod following;
mod reader;
mod rows;
mod words;

pub(crate) use detect::detect;
pub(crate) use reader::Lines;
