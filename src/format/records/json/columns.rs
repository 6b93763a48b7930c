//! Tables that are stored a column at a time, as the members of an object.
//!
//! Lists of one length are matched by position. Objects with the same labels, as pandas writes
//! them, are matched by label.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::error::ReadError;
use crate::format::ReadOptions;
use crate::format::json::{self, JsonLeaf, JsonTable, Member, Members, Node, Shapes};
use crate::format::names::{is_puzzle_name, is_solution_name, is_within};
use crate::format::numbering::SAMPLE_ROWS;

/// A member of an object that may be a column.
#[derive(Clone)]
pub(super) struct JsonColumn<'j> {
    pub(super) leaf: JsonLeaf<'j>,
    pub(super) length: usize,
    /// Those that have not been taken in order.
    members: Members<'j>,
    /// Made only if the labels come in another order.
    by_label: Option<HashMap<Cow<'j, [u8]>, Node<'j>>>,
    /// How many of its values have been found.
    pub(super) found: usize,
}

impl<'j> JsonColumn<'j> {
    fn new(leaf: &JsonLeaf<'j>) -> Self {
        let members = leaf.node.members();
        Self {
            leaf: leaf.clone(),
            length: members.clone().count(),
            members,
            by_label: None,
            found: 0,
        }
    }

    fn first_label(&self) -> Cow<'j, [u8]> {
        self.leaf
            .node
            .members()
            .next()
            .map(|member| member.name())
            .unwrap_or_default()
    }

    /// `puzzles` and `solutions` belong together even if one of them has lost some values.
    fn matches(&self, other: &Self) -> bool {
        let names = [&self.leaf.path, &other.leaf.path];
        let are_named = names.iter().any(|name| is_puzzle_name(name))
            && names.iter().any(|name| is_solution_name(name));
        let label = self.first_label();
        let shares_label = other
            .leaf
            .node
            .members()
            .any(|member| member.name() == label);
        self.leaf.node.is_list() == other.leaf.node.is_list()
            && (are_named || self.length == other.length && shares_label)
    }

    /// Its value in the next row, which has the label of `wanted`.
    fn next(&mut self, wanted: Member<'j>) -> Option<JsonLeaf<'j>> {
        let next = self.members.next();
        let label = wanted.name();
        let node = match next.filter(|member| member.name() == label) {
            Some(member) => member.node,
            None if self.leaf.node.is_list() => return None,
            None => {
                let all = self
                    .leaf
                    .node
                    .members()
                    .map(|member| (member.name(), member.node));
                *self
                    .by_label
                    .get_or_insert_with(|| all.collect())
                    .get(&label)?
            }
        };
        self.found += 1;
        Some(JsonLeaf::new(self.leaf.path.clone(), node))
    }
}

/// Goes through some columns in step. The rows are those of the first.
pub(super) struct ColumnRows<'j> {
    pub(super) columns: Vec<JsonColumn<'j>>,
}

impl<'j> ColumnRows<'j> {
    /// The key of the next row, unless the columns are lists or the key is a board.
    pub(super) fn next_label(&self) -> Option<Node<'j>> {
        let member = self.columns[0].members.clone().next()?;
        member.key.filter(|_| json::key_leaf(member).is_none())
    }
}

impl<'j> Iterator for ColumnRows<'j> {
    /// One value from each column that has the row.
    type Item = Vec<JsonLeaf<'j>>;

    fn next(&mut self) -> Option<Self::Item> {
        let label = self.columns[0].members.clone().next()?;
        let values = self
            .columns
            .iter_mut()
            .filter_map(|column| column.next(label));
        Some(values.chain(json::key_leaf(label)).collect())
    }
}

pub(super) struct ColumnTable<'j> {
    pub(super) table: JsonTable,
    /// The puzzles' column comes first.
    pub(super) rows: ColumnRows<'j>,
}

impl<'j> ColumnTable<'j> {
    /// The tables among the members of an object.
    pub(super) fn all(
        members: &[JsonLeaf<'j>],
        options: &ReadOptions,
    ) -> Result<Vec<Self>, ReadError> {
        let shapes = Shapes(options.classifier());
        let containers = members.iter().filter(|leaf| {
            leaf.node.members().next().is_some() && !shapes.is_whole_board(leaf.node)
        });
        let mut free: Vec<JsonColumn<'j>> = containers.map(JsonColumn::new).collect();
        let mut tables = Vec::new();
        while free.len() > 1 {
            let first = free[0].clone();
            let alike: Vec<_> = free
                .extract_if(.., |column| first.matches(column))
                .collect();
            let (table, others) = Self::among(alike, options)?;
            tables.extend(table);
            free.extend(others);
        }
        Ok(tables)
    }

    /// The table that some columns make, and those of them that have entries of their own.
    fn among(
        mut columns: Vec<JsonColumn<'j>>,
        options: &ReadOptions,
    ) -> Result<(Option<Self>, Vec<JsonColumn<'j>>), ReadError> {
        let shapes = Shapes(options.classifier());
        let is_labelled = columns[0].leaf.node.is_object();
        let Some(table) = survey(&columns, options)? else {
            return Ok((None, Vec::new()));
        };
        if is_labelled && are_records(&columns, &table, options) {
            return Ok((None, Vec::new()));
        }
        let has_role = |column: &JsonColumn<'j>| {
            table
                .roles
                .used_columns()
                .any(|own| is_within(&table.roles.names[own], &column.leaf.path))
        };
        let is_one_table = is_labelled && !are_collections(&columns[0], &table);
        let others: Vec<_> = columns
            .extract_if(.., |column| {
                !is_one_table && !has_role(column) && shapes.is_collection(column.leaf.node)
            })
            .collect();
        // `{"puzzles": [{…}, {…}], "tags": ["a", "b"]}`: its items are the rows already.
        let holds_rows = |column: &JsonColumn<'j>| {
            let mut items = column.leaf.node.members().take(1).map(|member| member.node);
            items.any(|item| {
                !is_labelled && item.is_object() || item.is_list() && shapes.is_collection(item)
            })
        };
        let with_roles: Vec<_> = columns.iter().filter(|column| has_role(column)).collect();
        match with_roles[..] {
            [] => return Ok((None, others)),
            [only] if holds_rows(only) => return Ok((None, others)),
            _ => {}
        }
        let puzzles = &table.roles.names[table.roles.puzzle.columns[0]];
        let first = columns
            .iter()
            .position(|column| is_within(puzzles, &column.leaf.path));
        // The table is surveyed again without the others, in the order of its file.
        let table = survey(&columns, options)?;
        columns.swap(0, first.unwrap_or(0));
        Ok((
            table.map(|table| Self {
                table,
                rows: ColumnRows { columns },
            }),
            others,
        ))
    }
}

fn survey(
    columns: &[JsonColumn<'_>],
    options: &ReadOptions,
) -> Result<Option<JsonTable>, ReadError> {
    if columns.len() < 2 {
        return Ok(None);
    }
    let rows = ColumnRows {
        columns: columns.to_vec(),
    };
    JsonTable::survey(rows.map(|row| json::flatten(row.into_iter())), options)
}

/// `{"easy": {…}, "hard": {…}}` is two collections, unless pandas has numbered their rows.
fn are_collections(first: &JsonColumn<'_>, table: &JsonTable) -> bool {
    let evidence = table.roles.evidence;
    evidence.has_rival && (evidence.is_named || *first.first_label() != *b"0")
}

/// Objects with the same keys may be records as well as columns. They are what makes the plainer
/// table, or else what has numbers for the labels of its rows.
fn are_records(objects: &[JsonColumn<'_>], as_columns: &JsonTable, options: &ReadOptions) -> bool {
    let rank = |table: &JsonTable, label: &[u8]| {
        let evidence = table.roles.evidence;
        (
            evidence.is_named,
            evidence.has_whole_boards,
            !evidence.has_rival,
            label.iter().all(u8::is_ascii_digit),
        )
    };
    let records = objects
        .iter()
        .take(SAMPLE_ROWS)
        .filter_map(|object| json::leaves(object.leaf.node));
    let as_records = JsonTable::survey(records, options).ok().flatten();
    as_records.is_some_and(|table| {
        rank(&table, &objects[0].leaf.path) > rank(as_columns, &objects[0].first_label())
    })
}
