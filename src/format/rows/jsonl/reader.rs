//! Reads each line as a board, or as a row of a table.

use std::ops::Range;

use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::columns::{Kind, TableColumn, TextColumns};
use crate::format::extra::ExtraBoards;
use crate::format::json::{
    self, Json, JsonRow, JsonTable, MOST_LEAVES, Node, Shapes, starts_as_json,
};
use crate::format::names::dotted;
use crate::format::rows::reader::{Row, RowContent, RowError, Rows};
use crate::format::skip::is_filler;
use crate::format::template::Gap;
use crate::format::{Field, Fields, Role};
use crate::text::{INVISIBLE, line_at, strip, trim};

#[derive(Debug)]
pub(crate) struct JsonLines {
    pub(super) shapes: Shapes,
    pub(crate) table: JsonTable,
    /// Whether its records are objects, to which members can be added, or are lists.
    pub(crate) has_objects: bool,
    pub(super) has_lists: bool,
}

/// A row as JSON, with every byte in its place. It is copied, since a mapped file can change.
pub(crate) fn parse_row(row: &[u8]) -> Option<Json> {
    Json::parse(visible(row)).ok()
}

/// The row with spaces for whatever cannot be seen at its ends.
fn visible(row: &[u8]) -> Vec<u8> {
    let content = strip(row, 0..row.len(), INVISIBLE);
    let mut copy = vec![b' '; content.start];
    copy.extend_from_slice(&row[content]);
    copy
}

fn is_too_wide(record: Node<'_>) -> bool {
    record.is_object()
        && record.text().len() > MOST_LEAVES
        && record.members().nth(MOST_LEAVES).is_some()
}

impl JsonLines {
    /// `None` for a value that is no record of the table.
    pub(crate) fn row_of<'j>(&self, root: Node<'j>) -> Option<JsonRow<'j>> {
        let is_record = root.is_object()
            || self.has_lists && root.is_list() && !self.shapes.is_whole_board(root);
        if !is_record {
            return None;
        }
        Some(self.table.row(json::leaves(root)?, root.is_list()))
    }

    fn fields<'j>(&self, root: Node<'j>, extras: &mut ExtraBoards) -> Option<Fields<'j>> {
        match self.row_of(root) {
            Some(row) => Some(self.table.roles.read(&row, |_| 0, extras)?.fields),
            None => (!root.is_object()).then(|| root.written().field().into()),
        }
    }

    /// The entry that the value `at` is, unless it is broken JSON.
    pub(super) fn read<'t>(
        &self,
        text: &'t [u8],
        at: Range<usize>,
        extras: &mut ExtraBoards,
    ) -> Result<serde_json::Result<Fields<'t>>, RowError> {
        let parsed = Json::parse_start(visible(&text[at.clone()]));
        let (json, error) = parsed.map_err(|_| RowError::Failed(ReadError::TooDeep))?;
        if let Some(error) = error {
            return Ok(Err(error));
        }
        let Some(root) = json.root() else {
            return Ok(Ok(absent(text, at, "broken JSON: not one value".into())));
        };
        if is_too_wide(root) {
            let limit = "the record has more than the limit of 4,096 columns";
            return Err(RowError::Failed(ReadError::Limit(limit.into())));
        }
        Ok(Ok(match self.fields(root, extras) {
            Some(fields) => fields.into_owned().moved(at.start),
            None => absent(text, at, "the puzzle's key is missing".into()),
        }))
    }
}

fn absent(text: &[u8], at: Range<usize>, why: String) -> Fields<'_> {
    Field::absent(text, strip(text, at, INVISIBLE), why).into()
}

impl Rows for JsonLines {
    fn signature(&self) -> String {
        let key = dotted(&self.table.roles.puzzle.name);
        format!(
            "jsonl with the key {key:?}, in objects: {}",
            self.has_objects
        )
    }

    fn parse<'t>(&self, text: &'t [u8], at: usize, _: bool) -> Result<Row<'t>, RowError> {
        let (line, next) = line_at(text, at);
        if line.len() > ENTRY_LIMIT {
            return Err(RowError::Failed(ReadError::EntryTooLong));
        }
        let mut row = Row::skipped(next);
        if !starts_as_json(&text[line.clone()]) && is_filler(&text[line.clone()]) {
            return Ok(row);
        }
        let fields = self.read(text, line.clone(), &mut row.extras)?;
        row.content =
            RowContent::Entry(fields.unwrap_or_else(|error| {
                absent(text, line, json::syntax_error(&error).to_string())
            }));
        Ok(row)
    }

    fn guesses_solutions(&self) -> bool {
        self.table.roles.solution.is_some()
    }

    fn gaps(&self, row: &[u8]) -> Option<Vec<Gap>> {
        Some(json::gaps(parse_row(row)?.root()?))
    }

    fn parts(&self, row: &[u8], role: Role) -> Vec<Range<usize>> {
        let json = self
            .table
            .roles
            .has_groups()
            .then(|| parse_row(row))
            .flatten();
        let record = json.as_ref().and_then(|json| self.row_of(json.root()?));
        record
            .map(|row| self.table.roles.parts(&row, role))
            .unwrap_or_default()
    }

    fn names(&self) -> &[Vec<u8>] {
        &self.table.roles.names
    }

    fn columns(&self, rows: &[&[u8]]) -> Vec<TableColumn> {
        let roles = &self.table.roles;
        let mut columns = TextColumns::default();
        if !self.has_objects && !self.has_lists {
            return Vec::new();
        }
        json::declare_columns(roles, &mut columns);
        let place = roles.puzzle.columns[0];
        let name = &roles.names[place];
        for row in rows {
            let json = parse_row(row);
            let root = json.as_ref().and_then(Json::root);
            match (root, root.and_then(|root| self.row_of(root))) {
                (_, Some(record)) => json::push_record(&record, roles, &mut columns),
                // A bare board among records, or a broken line, stands in the puzzle's place.
                (Some(bare), None) => json::push_value(name, place, bare, &mut columns),
                (None, None) => columns
                    .named(name, place, Kind::Json)
                    .push_with(|out| json::push_string(trim(row), out)),
            }
            columns.end_row();
        }
        columns.finish()
    }
}
