//! What JSON and JSON Lines share: the syntax, and records as the rows of a table.

mod columns;
mod mend;
mod plain;
mod record;
mod shape;
mod syntax;
mod table;
mod values;

pub(crate) use columns::{declare_columns, push_record, push_value};
pub(crate) use plain::gaps;
pub(crate) use record::{JsonLeaf, JsonRow, MOST_LEAVES, flatten, key_leaf, leaves};
pub(crate) use shape::Shapes;
pub(crate) use syntax::{
    Json, Member, Members, Node, error_in_item, starts_as_json, syntax_error, value_end,
};
pub(crate) use table::JsonTable;
pub(crate) use values::{
    INFINITY, content, is_one_value, members, needs_no_escapes, push_finite, push_on_one_line,
    push_string,
};
