//! The members of records as the columns of a table.

use std::collections::HashSet;

use super::record::JsonRow;
use super::syntax::Node;
use super::values::push_on_one_line;
use crate::format::columns::{BoardPart, Kind, TextColumns};
use crate::format::names::first_part;
use crate::format::table::Roles;

/// Declares the columns that the survey saw. An inner object is one column, unless it holds a board:
/// then each of its members is one, with a dotted name.
pub(crate) fn declare_columns(roles: &Roles, columns: &mut TextColumns) {
    let mut whole_objects = HashSet::new();
    for (place, name) in roles.names.iter().enumerate() {
        let outer = first_part(name);
        if outer == name || roles.has_board_within(outer) {
            columns.declare(name, place, Kind::Json, BoardPart::in_column(roles, place));
        } else if whole_objects.insert(outer) && !roles.names.iter().any(|name| name == outer) {
            columns.declare(outer, place, Kind::Json, None);
        }
    }
}

pub(crate) fn push_record(row: &JsonRow<'_>, roles: &Roles, columns: &mut TextColumns) {
    let mut whole_objects = Vec::new();
    for (place, leaf) in row.leaves.iter().enumerate() {
        let Some(leaf) = leaf else { continue };
        let name = first_part(&leaf.path);
        match leaf.outer.filter(|_| !roles.has_board_within(name)) {
            None => push_value(&leaf.path, place, leaf.node, columns),
            Some(outer) if whole_objects.contains(&outer.at()) => {}
            Some(outer) => {
                whole_objects.push(outer.at());
                push_value(name, place, outer, columns);
            }
        }
    }
}

pub(crate) fn push_value(name: &[u8], place: usize, value: Node<'_>, columns: &mut TextColumns) {
    let values = columns.named(name, place, Kind::Json);
    values.push_with(|out| push_on_one_line(value.text(), out));
}
