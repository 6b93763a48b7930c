//! What JSON and JSON Lines share: the syntax, boards, and the records that hold them.

mod board;
mod mend;
mod record;
mod syntax;

pub(crate) use board::{BoardList, JsonBoard};
pub(crate) use record::{Keys, Leaf, Survey, Telling, fields, leaves, note, values};
pub(crate) use syntax::{Json, Member, Members, Node, syntax_error};
