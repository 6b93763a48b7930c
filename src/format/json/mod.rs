//! What JSON and JSON Lines share: the syntax, and records as the rows of a table.

mod mend;
mod record;
mod shape;
mod syntax;
mod table;

pub(crate) use record::{JsonLeaf, JsonRow, MOST_LEAVES, flatten, key_leaf, leaves, note, values};
pub(crate) use shape::Shapes;
pub(crate) use syntax::{Json, Member, Members, Node, starts_as_json, syntax_error};
pub(crate) use table::JsonTable;
