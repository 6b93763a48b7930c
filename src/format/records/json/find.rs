//! The search for entries. The first rule that fits a value decides:
//!
//! 1. A board is an entry.
//! 2. `{"columns": […], "data": [[…], …]}` is a table.
//! 3. An object with a board under a puzzle's key is a record.
//! 4. The members of an object that are alike may be the columns of a table.
//! 5. An object with just one puzzle is a record.
//! 6. The members of any other list or object are the rows of a table, or are searched in turn.
//!    Among entries, a member that has none is an invalid entry.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::columns::ColumnTable;
use super::emit::{Emitter, RowPlace};
use crate::error::ReadError;
use crate::format::ReadOptions;
use crate::format::extra::BoardSearch;
use crate::format::json::{
    self, Json, JsonLeaf, JsonRow, JsonTable, MOST_LEAVES, Member, Members, Node, Shapes,
};
use crate::format::names::{is_puzzle_name, last_part, stem};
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
        Some(root) => finder.search(root, false)?,
        None => finder.members(json.roots(), Vec::new(), false)?,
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
    /// `is_promised` says that the value stands under a puzzle's key.
    fn search(&mut self, node: Node<'j>, is_promised: bool) -> Result<(), ReadError> {
        if node.is_object() {
            self.object(node, is_promised)
        } else if !node.has_one_member() && self.shapes.is_board(node) {
            self.emitter.bare(node)
        } else if node.is_list() {
            self.members(node.members(), Vec::new(), is_promised)
        } else {
            Ok(())
        }
    }

    /// Takes the result of a survey, which fails if a flag names a key that is not there.
    fn found<T: Default>(&mut self, surveyed: Result<T, ReadError>) -> T {
        surveyed.unwrap_or_else(|error| {
            self.missing_key = Some(error);
            T::default()
        })
    }

    fn is_puzzle_key(&self, key: &[u8]) -> bool {
        is_puzzle_name(key)
            || self
                .options
                .puzzle
                .as_ref()
                .is_some_and(|column| column.is_named(key))
    }

    fn object(&mut self, object: Node<'j>, is_promised: bool) -> Result<(), ReadError> {
        if let Some((names, rows)) = split_orient(object)
            && self.split_table(&names, rows, object)?
        {
            return Ok(());
        }
        let members: Vec<JsonLeaf<'j>> = object
            .members()
            .take(MOST_LEAVES)
            .map(JsonLeaf::from)
            .collect();
        let has_own_puzzle = members
            .iter()
            .any(|leaf| self.is_puzzle_key(&leaf.path) && self.shapes.is_board(leaf.node));
        let tables = match has_own_puzzle {
            true => Vec::new(),
            false => self.found(ColumnTable::all(&members, self.options)),
        };
        if tables.is_empty()
            && let Some((table, row)) = self.as_record(object)
        {
            return self.record(object, &table, row);
        }
        self.members(object.members(), tables, is_promised)
    }

    /// An object as a table of one row, if it has one puzzle and that is not one of a series.
    fn as_record(&mut self, object: Node<'j>) -> Option<(JsonTable, JsonRow<'j>)> {
        let leaves = json::leaves(object)?;
        let table = self.found(JsonTable::survey([leaves.clone()], self.options))?;
        let (roles, row) = (&table.roles, table.row(leaves, false));
        let is_board = |column| {
            row.node(column)
                .is_some_and(|node| self.shapes.is_board(node))
        };
        let has_board = roles.has_groups() || roles.used_columns().any(is_board);
        // `{"p1": …, "p2": null}`, or `{"a": {"grid": …}, "b": {"grid": null}}`.
        let name = &roles.puzzle.name;
        let is_in_series =
            roles.spare.iter().any(|slot| {
                stem(&slot.name) == stem(name) || last_part(&slot.name) == last_part(name)
            }) || row.leaves.len() > roles.names.len();
        let is_alone = roles.evidence.is_named && table.has_own_key()
            || !roles.evidence.has_rival && !is_in_series;
        (has_board && is_alone && !table.has_collection_for_puzzle(&row)).then_some((table, row))
    }

    /// A record is an entry, and so are those of the collections in it.
    fn record(
        &mut self,
        record: Node<'j>,
        table: &JsonTable,
        mut row: JsonRow<'j>,
    ) -> Result<(), ReadError> {
        self.has_met_flags = true;
        let collections = table.collections(record, &row);
        for leaf in &mut row.leaves {
            leaf.take_if(|leaf| {
                collections
                    .iter()
                    .any(|inner| inner.at().contains(&leaf.node.at().start))
            });
        }
        self.emitter.row(RowPlace::Record(record), table, &row)?;
        if collections.is_empty() {
            self.emitter.document.consume(record.at());
        }
        for collection in collections {
            let member = record
                .members()
                .find(|member| member.node.at() == collection.at());
            self.under_key(member.and_then(|member| member.key), |finder| {
                finder.search(collection, false)
            })?;
        }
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
        is_promised: bool,
    ) -> Result<(), ReadError> {
        let columns = tables.iter().flat_map(|table| &table.rows.columns);
        let taken: HashSet<usize> = columns.map(|column| column.leaf.node.at().start).collect();
        let free = members
            .clone()
            .filter(|member| !taken.contains(&member.node.at().start));
        let others = free.clone().take_while(|member| member.key.is_some());
        let table = self.found(JsonTable::of_members(free.clone(), self.options));
        let row_of = |member: Member<'j>| Some((table.as_ref()?, table.as_ref()?.row_of(member)?));
        let shapes = self.shapes;
        // The keys of the entries, without their digits. The items of a list all have the same.
        let entry_keys = LazyCell::new(|| {
            let entries =
                free.filter(|&member| shapes.is_board(member.node) || row_of(member).is_some());
            entries
                .take(SAMPLE_ROWS)
                .map(|member| stem(&member.name()))
                .collect::<HashSet<_>>()
        });
        // Among the entries of a list, every item is one entry, as it is in a long list.
        let first = Vec::from_iter(members.clone().take(SAMPLE_ROWS));
        let boards = first
            .iter()
            .filter(|member| shapes.is_whole_board(member.node));
        let is_list_of_entries = first.first().is_some_and(|first| first.key.is_none())
            && (table.is_some() || 2 * boards.count() > first.len());
        let outer_values = self.emitter.surroundings.len();
        let mut has_one_table = false;
        if self.options.wanted.columns {
            let is_entry =
                |member| row_of(member).is_some() || entry_keys.contains(&stem(&member.name()));
            has_one_table = self.note_surroundings(others, is_entry) == 1
                && tables.is_empty()
                && entry_keys.is_empty();
        }
        for member in members {
            let (node, entries) = (member.node, self.emitter.packer.entries());
            if self.emitter.packer.has_stopped() {
                break;
            } else if taken.contains(&node.at().start) {
                let own = tables
                    .extract_if(.., |table| {
                        table.rows.columns[0].leaf.node.at() == node.at()
                    })
                    .next();
                own.map_or(Ok(()), |table| self.column_table(table))?;
                continue;
            }
            // `--puzzle-column easy`, on `{"easy": […]}`.
            if let (Some(column), None) = (&self.options.puzzle, &self.options.solution) {
                self.has_met_flags |= column.is_named(&member.name());
            }
            // `"data"` in `{"author": …, "data": […]}` tells nothing apart, and a long key is a board.
            let key = member
                .key
                .filter(|_| !has_one_table && json::key_leaf(member).is_none());
            self.under_key(key, |finder| match row_of(member) {
                Some((table, row)) => finder.record(node, table, row),
                None if is_list_of_entries => match table
                    .as_ref()
                    .zip(json::leaves(node).filter(|_| node.is_object()))
                {
                    Some((table, leaves)) => {
                        finder
                            .emitter
                            .row(RowPlace::Record(node), table, &table.row(leaves, false))
                    }
                    None => finder.emitter.bare(node),
                },
                None => finder.search(node, is_promised || finder.is_puzzle_key(&member.name())),
            })?;
            // `{"puzzles": ["oops"]}`, or `{"puzzles": {"easy": …, "hard": null}}`.
            let is_lost = || {
                let is_promised = is_promised && (node.is_string() || node.is_null());
                is_promised && (member.key.is_none() || !entry_keys.is_empty())
                    || entry_keys.contains(&stem(&member.name()))
            };
            if self.emitter.packer.entries() == entries && is_lost() {
                self.under_key(key, |finder| finder.emitter.bare(node))?;
            }
        }
        self.emitter.surroundings.truncate(outer_values);
        Ok(())
    }

    /// Takes note of the members of an object that have no boards, and counts the others.
    fn note_surroundings(
        &mut self,
        members: impl Iterator<Item = Member<'j>>,
        is_entry: impl Fn(Member<'j>) -> bool,
    ) -> usize {
        const SEARCHED_BYTES: usize = 16 << 10;
        let search = BoardSearch::new(self.options);
        let mut with_boards = 0;
        for member in members.take(MOST_LEAVES) {
            let text = member.node.text();
            let has_boards = is_entry(member)
                || self.shapes.is_collection(member.node)
                || member.node.is_container()
                    && !search
                        .find(&text[..text.len().min(SEARCHED_BYTES)])
                        .is_empty();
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
        ColumnTable { table, mut rows }: ColumnTable<'j>,
    ) -> Result<(), ReadError> {
        self.has_met_flags = true;
        let mut is_all_read = true;
        while !self.emitter.packer.has_stopped()
            && let key = rows.next_label()
            && let Some(values) = rows.next()
        {
            let row = table.row(json::flatten(values.iter().cloned()), false);
            if !table.has_collection_for_puzzle(&row) {
                let first = values[0].node;
                self.under_key(key, |finder| {
                    finder
                        .emitter
                        .row(RowPlace::Columns { first }, &table, &row)
                })?;
                continue;
            }
            // `{"puzzles": {"easy": […]}, "solutions": {"easy": […]}}`: the row is a table too.
            is_all_read = false;
            let inner = self.found(ColumnTable::all(&values, self.options)).pop();
            self.under_key(key, |finder| match inner {
                Some(inner) => finder.column_table(inner),
                None => finder.search(values[0].node, true),
            })?;
        }
        let puzzles = rows.columns[0].length;
        for column in &rows.columns {
            if column.length != puzzles {
                self.emitter.packer.layout.warn(format!(
                    "it has {puzzles} puzzles but {} solutions, which are paired from the start; \
                     --ignore-solutions checks the puzzles alone",
                    column.length
                ));
            }
            if is_all_read && column.found == column.length {
                self.emitter.document.consume(column.leaf.node.at());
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
                finder
                    .emitter
                    .row(RowPlace::Record(row.node), &table, &values)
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
