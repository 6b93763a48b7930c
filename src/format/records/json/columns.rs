//! Tables that are stored a column at a time, as the members of an object. Lists are matched by
//! position, and maps, as pandas writes them, by label.

use std::collections::HashMap;

use crate::error::ReadError;
use crate::format::ReadOptions;
use crate::format::json::{self, JsonLeaf, JsonTable, Member, Node, Shapes};
use crate::format::names::{is_puzzle_name, is_solution_name, is_within};

pub(super) struct ColumnTable<'j> {
    pub(super) table: JsonTable,
    /// The puzzles' column comes first.
    pub(super) columns: Vec<JsonLeaf<'j>>,
}

/// For each row of some columns, its member in the first and its values in all that have it.
pub(super) fn rows_of<'j>(
    columns: &[JsonLeaf<'j>],
) -> impl Iterator<Item = (Member<'j>, Vec<JsonLeaf<'j>>)> {
    // A column's index is made only if its labels come in another order.
    let mut readers = Vec::from_iter(columns.iter().map(|column| (column.node.members(), None)));
    columns[0].node.members().map(move |first| {
        let label = first.name();
        let values = columns
            .iter()
            .zip(&mut readers)
            .filter_map(|(column, (rest, index))| {
                let value = match rest.next() {
                    Some(next) if next.name() == label => next.node,
                    _ if column.node.is_list() => return None,
                    _ => {
                        let members = column
                            .node
                            .members()
                            .map(|member| (member.name(), member.node));
                        *index
                            .get_or_insert_with(|| HashMap::<_, _>::from_iter(members))
                            .get(&label)?
                    }
                };
                Some(JsonLeaf::new(column.path.clone(), value))
            });
        (first, values.chain(json::key_leaf(first)).collect())
    })
}

impl<'j> ColumnTable<'j> {
    /// The tables among the members of an object.
    pub(super) fn all(
        members: &[JsonLeaf<'j>],
        options: &ReadOptions,
    ) -> Result<Vec<Self>, ReadError> {
        let shapes = Shapes(options.classifier());
        let may_be_column =
            |node: Node<'_>| node.members().next().is_some() && !shapes.is_whole_board(node);
        let mut free = Vec::from_iter(
            members
                .iter()
                .filter(|leaf| may_be_column(leaf.node))
                .cloned(),
        );
        let mut tables = Vec::new();
        while let Some(first) = free.first().cloned() {
            let mut alike =
                Vec::from_iter(free.extract_if(.., |leaf| belong_together(&first, leaf)));
            let Some(table) = survey(&alike, options)? else {
                continue;
            };
            let has_role = |leaf: &JsonLeaf<'_>| {
                let mut used = table.roles.used_columns();
                used.any(|column| is_within(&table.roles.names[column], &leaf.path))
            };
            // `{"easy": […], "hard": […]}` is two collections, even if they are of one length.
            free.extend(alike.extract_if(.., |leaf| {
                !has_role(leaf) && shapes.is_collection(leaf.node)
            }));
            // In `{"puzzles": [{…}, {…}], "tags": ["a", "b"]}`, the records are the rows already.
            let has_records = matches!(&Vec::from_iter(alike.iter().filter(|leaf| has_role(leaf)))[..],
                [only] if only.node.members().take(1).any(|row| shapes.is_collection(row.node)));
            if let Some(table) = survey(&alike, options)?.filter(|_| !has_records) {
                let puzzles = &table.roles.names[table.roles.puzzle.columns[0]];
                let position = alike.iter().position(|leaf| is_within(puzzles, &leaf.path));
                alike.swap(0, position.unwrap_or(0));
                tables.push(Self {
                    table,
                    columns: alike,
                });
            }
        }
        Ok(tables)
    }
}

/// `puzzles` and `solutions` do, even if one of them has lost some values.
fn belong_together(one: &JsonLeaf<'_>, other: &JsonLeaf<'_>) -> bool {
    let names = [&one.path, &other.path];
    let are_named = names.iter().any(|name| is_puzzle_name(name))
        && names.iter().any(|name| is_solution_name(name));
    are_named && one.node.is_list() == other.node.is_list() || have_same_rows(one.node, other.node)
}

pub(super) fn have_same_rows(one: Node<'_>, other: Node<'_>) -> bool {
    let [ones, others] = [one, other].map(|node| node.members().map(|member| member.name()));
    one.at() == other.at() || one.is_list() == other.is_list() && ones.eq(others)
}

/// `None` unless they are columns, and one has boards.
fn survey(columns: &[JsonLeaf<'_>], options: &ReadOptions) -> Result<Option<JsonTable>, ReadError> {
    let is_known = |name: &[u8]| {
        is_puzzle_name(name)
            || is_solution_name(name)
            || options
                .puzzle
                .as_ref()
                .is_some_and(|member| member.is_named(name))
    };
    // `{"a": {"grid": …}, "b": {"grid": …}}` has records. A column has a known name, or numbers for its rows.
    let is_column = |leaf: &JsonLeaf<'_>| {
        is_known(&leaf.path)
            || leaf
                .node
                .members()
                .take(1)
                .all(|row| row.name().iter().all(u8::is_ascii_digit))
    };
    if columns.len() < 2 || !columns.iter().any(is_column) {
        return Ok(None);
    }
    let rows = rows_of(columns).map(|(_, values)| json::flatten(values.into_iter()));
    JsonTable::survey(rows, options)
}
