//! The search for entries. The first rule that fits a value decides:
//!
//! 1. A board is an entry.
//! 2. `{"columns": […], "data": [[…], …]}` is a table.
//! 3. The members of an object that have the same rows are the columns of a table.
//! 4. An object with one puzzle is a record.
//! 5. The members of any other list or object are the rows of a table, or are searched in turn.

use std::collections::HashSet;

use super::columns::{ColumnTable, have_same_rows, rows_of};
use super::emit::Emitter;
use crate::error::ReadError;
use crate::format::ReadOptions;
use crate::format::json::{
    self, Json, JsonLeaf, JsonRow, JsonTable, MOST_LEAVES, Member, Members, Node, Shapes,
};
use crate::format::names::{is_puzzle_name, stem};
use crate::format::numbering::SAMPLE_ROWS;
use crate::format::records::packer::Packer;

pub(crate) fn read(
    text: Vec<u8>,
    options: &ReadOptions,
    packer: &mut Packer<'_>,
) -> Result<(), ReadError> {
    let json = Json::parse(text)?;
    search(&json, options, packer)?;
    let is_table = json.root().is_none();
    if is_table && packer.entries() + packer.extras().count == 0 {
        return Err(ReadError::OtherData(
            "no key of these records holds puzzles".into(),
        ));
    }
    Ok(())
}

fn search(json: &Json, options: &ReadOptions, packer: &mut Packer<'_>) -> Result<(), ReadError> {
    let mut finder = TableFinder {
        options,
        shapes: Shapes(options.classifier()),
        emitter: Emitter::new(json, options, packer),
        missing_key: None,
        has_met_flags: false,
    };
    match json.root() {
        Some(root) => finder.search(root)?,
        None => finder.members(json.roots(), Vec::new())?,
    }
    if let Some(error) = finder
        .missing_key
        .filter(|_| !finder.has_met_flags || finder.emitter.packer.entries() == 0)
    {
        return Err(error);
    }
    finder.emitter.document.finish(finder.emitter.packer);
    Ok(())
}

struct TableFinder<'f, 'j, 'p> {
    options: &'f ReadOptions,
    shapes: Shapes,
    emitter: Emitter<'f, 'j, 'p>,
    /// Why a key that a flag names was not found in some table. It matters if no other has it.
    missing_key: Option<ReadError>,
    /// Whether anything has been read from the keys that the flags name.
    has_met_flags: bool,
}

impl<'j> TableFinder<'_, 'j, '_> {
    fn search(&mut self, node: Node<'j>) -> Result<(), ReadError> {
        if self.shapes.is_board(node) {
            return self.emitter.bare(node);
        }
        if !node.is_object() {
            return self.members(node.members(), Vec::new());
        }
        if let Some((names, rows)) = split_orient(node)
            && self.split_table(&names, rows, node)?
        {
            return Ok(());
        }
        let members = Vec::from_iter(node.members().take(MOST_LEAVES).map(JsonLeaf::from));
        let has_puzzle =
            |leaf: &JsonLeaf<'_>| is_puzzle_name(&leaf.path) && self.shapes.is_board(leaf.node);
        let tables = match members.iter().any(has_puzzle) {
            true => Vec::new(),
            false => self.found(ColumnTable::all(&members, self.options)),
        };
        match tables.is_empty().then(|| self.as_record(node)).flatten() {
            Some((table, row)) => self.record(node, &table, &row),
            None => self.members(node.members(), tables),
        }
    }

    /// Takes the result of a survey, which fails if a flag names a key that is not there.
    fn found<T: Default>(&mut self, surveyed: Result<T, ReadError>) -> T {
        surveyed.unwrap_or_else(|error| {
            self.missing_key = Some(error);
            T::default()
        })
    }

    /// An object as a table of one row, if it has one puzzle.
    fn as_record(&mut self, object: Node<'j>) -> Option<(JsonTable, JsonRow<'j>)> {
        let table = self.found(JsonTable::survey([json::leaves(object)?], self.options))?;
        let row = table.row_of(Member {
            key: None,
            node: object,
        })?;
        let is_board = |column| {
            row.node(column)
                .is_some_and(|node| self.shapes.is_board(node))
        };
        let has_board = table.roles.has_groups() || table.roles.used_columns().any(is_board);
        // In `{"example": …, "all": […]}`, nothing says that the list is less than the example.
        let has_collection = || {
            object
                .members()
                .any(|member| self.shapes.is_collection(member.node))
        };
        let is_record = table.has_puzzle_key() || table.has_one_puzzle() && !has_collection();
        (has_board && is_record).then_some((table, row))
    }

    fn record(
        &mut self,
        record: Node<'j>,
        table: &JsonTable,
        row: &JsonRow<'j>,
    ) -> Result<(), ReadError> {
        self.has_met_flags = true;
        self.emitter.row(record, table, row)?;
        self.emitter.document.consume(record.at());
        Ok(())
    }

    /// Reads entries that a key tells from others.
    fn under_key(
        &mut self,
        key: Option<Node<'j>>,
        read: impl FnOnce(&mut Self) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let depth = self.emitter.keys.len();
        self.emitter.keys.extend(key);
        let result = read(self);
        self.emitter.keys.truncate(depth);
        result
    }

    /// Reads the members of a list or an object. Some may be the columns of `tables`.
    fn members(
        &mut self,
        members: Members<'j>,
        mut tables: Vec<ColumnTable<'j>>,
    ) -> Result<(), ReadError> {
        let start_of = |leaf: &JsonLeaf<'_>| leaf.node.at().start;
        let columns = HashSet::<usize>::from_iter(
            tables.iter().flat_map(|table| &table.columns).map(start_of),
        );
        let free = members
            .clone()
            .filter(|member| !columns.contains(&member.node.at().start));
        let table = self.found(JsonTable::of_members(free.clone(), self.options));
        let row_of = |member| table.as_ref()?.row_of(member);
        let shapes = self.shapes;
        let is_list = free.clone().take(1).all(|member| member.key.is_none());
        let is_list_of_entries =
            is_list && (table.is_some() || shapes.are_mostly_boards(free.clone()));
        // Beside `"p1": "53..7…"`, `"p2": null` is an entry too, and `"author": null` is not.
        let entries = free
            .clone()
            .take(SAMPLE_ROWS)
            .filter(|&member| shapes.is_board(member.node) || row_of(member).is_some());
        let entry_keys = HashSet::<Vec<u8>>::from_iter(entries.map(|member| stem(&member.name())));
        let is_among_entries = |member: Member<'_>| entry_keys.contains(&stem(&member.name()));
        let outer_values = self.emitter.surroundings.len();
        let mut holders = tables.len() + 2 * entry_keys.len();
        if self.options.wanted.columns && !is_list {
            holders += self.note_surroundings(
                free.filter(|&member| !is_among_entries(member) && row_of(member).is_none()),
            );
        }
        for member in members {
            let (node, entries) = (member.node, self.emitter.packer.entries());
            if self.emitter.packer.has_stopped() {
                break;
            }
            if columns.contains(&node.at().start) {
                let own = tables
                    .extract_if(.., |table| start_of(&table.columns[0]) == node.at().start)
                    .next();
                own.map_or(Ok(()), |table| self.column_table(&table))?;
                continue;
            }
            // `--puzzle-column easy`, on `{"easy": […]}`.
            if let (Some(column), None) = (&self.options.puzzle, &self.options.solution) {
                self.has_met_flags |= column.is_named(&member.name());
            }
            // `"data"` in `{"author": …, "data": […]}` tells nothing apart, and a long key is a board.
            let key = member
                .key
                .filter(|_| holders > 1 && json::key_leaf(member).is_none());
            self.under_key(key, |finder| {
                match (&table, row_of(member)) {
                    (Some(table), Some(row)) => finder.record(node, table, &row)?,
                    // An item is one entry, as it is in a long list.
                    (Some(table), None) if is_list && node.is_object() => {
                        let row = table.row(json::leaves(node).unwrap_or_default(), false);
                        finder.emitter.row(node, table, &row)?;
                    }
                    _ if is_list_of_entries => finder.emitter.bare(node)?,
                    _ => finder.search(node)?,
                }
                match finder.emitter.packer.entries() == entries && is_among_entries(member) {
                    true => finder.emitter.bare(node),
                    false => Ok(()),
                }
            })?;
        }
        self.emitter.surroundings.truncate(outer_values);
        Ok(())
    }

    /// Takes note of the members of an object that have no boards, and counts the others.
    fn note_surroundings(&mut self, members: impl Iterator<Item = Member<'j>>) -> usize {
        const SEARCHED_BYTES: usize = 16 << 10;
        let mut with_boards = 0;
        for member in members.take(MOST_LEAVES) {
            let text = member.node.text();
            let start = &text[..text.len().min(SEARCHED_BYTES)];
            let has_boards = self.shapes.is_board(member.node)
                || self.shapes.is_collection(member.node)
                || member.node.is_container()
                    && !self.emitter.document.search.find(start).is_empty();
            // pandas describes the types of its table there.
            let is_schema = *member.name() == *b"schema"
                && member
                    .node
                    .members()
                    .any(|inner| *inner.name() == *b"fields");
            if has_boards {
                with_boards += 1;
            } else if !is_schema {
                self.emitter.surroundings.push(member.into());
            }
        }
        with_boards
    }

    fn column_table(
        &mut self,
        ColumnTable { table, columns }: &ColumnTable<'j>,
    ) -> Result<(), ReadError> {
        self.has_met_flags = true;
        let mut is_flat = true;
        for (first, values) in rows_of(columns) {
            if self.emitter.packer.has_stopped() {
                break;
            }
            let row = table.row(json::flatten(values.iter().cloned()), false);
            self.under_key(
                first.key.filter(|_| json::key_leaf(first).is_none()),
                |finder| {
                    if !table.has_collection_for_puzzle(&row) {
                        return finder.emitter.row(first.node, table, &row);
                    }
                    // `{"puzzles": {"easy": […]}, "solutions": {"easy": […]}}`: the row is a table too.
                    is_flat = false;
                    match finder
                        .found(ColumnTable::all(&values, finder.options))
                        .pop()
                    {
                        Some(inner) => finder.column_table(&inner),
                        None => finder.search(first.node),
                    }
                },
            )?;
        }
        let puzzles = columns[0].node.members().count();
        for column in columns {
            let length = column.node.members().count();
            if length != puzzles {
                self.emitter.packer.layout.warn(format!(
                    "it has {puzzles} puzzles but {length} solutions, which are paired from the start; \
                     `Sieve::check_solutions(false)` checks the puzzles alone"
                ));
            }
            if is_flat && have_same_rows(columns[0].node, column.node) {
                self.emitter.document.consume(column.node.at());
            }
        }
        Ok(())
    }

    /// Says whether the rows hold entries.
    fn split_table(
        &mut self,
        names: &[Node<'j>],
        rows: Node<'j>,
        object: Node<'j>,
    ) -> Result<bool, ReadError> {
        let leaves_of = |row: Member<'j>| {
            let paths = names
                .iter()
                .map(|name| name.content())
                .chain(std::iter::repeat(Default::default()));
            let values = paths.zip(row.node.members().take(MOST_LEAVES));
            json::flatten(values.map(|(path, item)| JsonLeaf::new(path, item.node)))
        };
        let sample = rows.members().map(leaves_of);
        let Some(table) = self.found(JsonTable::survey(sample, self.options)) else {
            return Ok(false);
        };
        self.has_met_flags = true;
        let index = object
            .members()
            .filter(|member| *member.name() == *b"index");
        let mut labels = index.flat_map(|index| index.node.members());
        for row in rows.members() {
            let values = table.row(leaves_of(row), true);
            self.under_key(labels.next().map(|label| label.node), |finder| {
                finder.emitter.row(row.node, &table, &values)
            })?;
            self.emitter.document.consume(row.node.at());
        }
        Ok(true)
    }
}

/// The names and the rows of pandas' `split` orient.
fn split_orient(object: Node<'_>) -> Option<(Vec<Node<'_>>, Node<'_>)> {
    const MOST_KEYS: usize = 3;
    let list = |key: &[u8]| {
        let member = object
            .members()
            .take(MOST_KEYS)
            .find(|member| *member.name() == *key)?;
        member.node.is_list().then_some(member.node)
    };
    let (names, rows) = (list(b"columns")?, list(b"data")?);
    let has_rows = rows.members().next()?.node.is_list();
    let names = names.members().map(|name| name.node);
    (has_rows && object.members().nth(MOST_KEYS).is_none()).then(|| (names.collect(), rows))
}
