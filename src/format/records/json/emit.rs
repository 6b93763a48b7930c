//! Packs the entries that the search finds, and keeps account of the text that they use.

use crate::error::ReadError;
use crate::format::columns::{Kind, free_name};
use crate::format::json::{self, Json, JsonLeaf, JsonRow, JsonTable, Node};
use crate::format::names::{dotted, first_part};
use crate::format::records::document::Document;
use crate::format::records::packer::Packer;
use crate::format::table::Roles;
use crate::format::{Field, Fields, ReadOptions};

/// The column of the keys that tell entries apart.
const KEY: &str = "key";

pub(super) struct Emitter<'e, 'j, 'p> {
    options: &'e ReadOptions,
    pub(super) packer: &'e mut Packer<'p>,
    pub(super) document: Document<'j>,
    /// The keys that lead to the entries at hand, and tell them from others.
    pub(super) keys: Vec<Node<'j>>,
    /// The other values in the objects around those entries, such as a pack's author.
    pub(super) surroundings: Vec<JsonLeaf<'j>>,
    /// The names and the roles in the table of the last entry. Bare boards have none.
    last_table: (Vec<Vec<u8>>, Vec<usize>),
}

impl<'e, 'j, 'p> Emitter<'e, 'j, 'p> {
    pub(super) fn new(
        json: &'j Json,
        options: &'e ReadOptions,
        packer: &'e mut Packer<'p>,
    ) -> Self {
        let mut document = Document::new(json.text(), options);
        for (at, comment) in &json.comments {
            document.count_comment(*at, comment);
        }
        Self {
            options,
            packer,
            document,
            keys: Vec::new(),
            surroundings: Vec::new(),
            last_table: Default::default(),
        }
    }

    /// Emits a value that stands for a puzzle by itself.
    pub(super) fn bare(&mut self, node: Node<'j>) -> Result<(), ReadError> {
        let line = self.document.enter(node.at(), self.packer)?;
        let puzzle = match node.is_object() {
            true => self.missing_key(node),
            false => node.written().field(),
        };
        if !puzzle.is_absent() {
            self.document.consume(node.at());
        }
        self.push(line, puzzle.into(), None);
        Ok(())
    }

    /// `start` is the row's record, or its value in the puzzles' column.
    pub(super) fn row(
        &mut self,
        start: Node<'j>,
        table: &JsonTable,
        row: &JsonRow<'j>,
    ) -> Result<(), ReadError> {
        let roles = &table.roles;
        // The first table describes the file.
        if self.packer.entries() == 0 {
            self.packer.layout.description = roles.layout.description.clone();
        }
        if let Some(tie) = &roles.layout.tie {
            return Err(ReadError::Settings(tie.clone()));
        }
        if let Some(ambiguity) = &roles.layout.ambiguity {
            self.packer.layout.warn(ambiguity.clone());
        }
        let line = self.document.enter(start.at(), self.packer)?;
        let fields = match roles.read(row, |at| at as u64, &mut self.document.extras) {
            Some(entry) => entry.fields,
            None => Fields::from(self.missing_key(start)),
        };
        for leaf in row.leaves.iter().flatten() {
            // Marking every cell of a table in columns would take more memory than its text.
            if leaf.node.at().len() >= self.document.search.shortest() || start.is_object() {
                self.document.consume(leaf.node.at());
            }
        }
        self.push(line, fields, Some((roles, row)));
        Ok(())
    }

    fn push(&mut self, line: u64, fields: Fields<'_>, record: Option<(&Roles, &JsonRow<'j>)>) {
        if !self.options.wanted.columns {
            return self.packer.push(line, fields);
        }
        // All the entries of a batch have their boards in the same columns.
        let names = record.map_or(&[][..], |(roles, _)| &roles.names);
        let used = Vec::from_iter(record.iter().flat_map(|(roles, _)| roles.used_columns()));
        if (names, &used) != (&self.last_table.0[..], &self.last_table.1) {
            if self.packer.entries() > 0 {
                self.packer.flush();
            }
            self.last_table = (names.to_vec(), used);
        }
        self.packer.push(line, fields);
        let columns = &mut self.packer.columns;
        if let Some((roles, row)) = record {
            if columns.is_empty() {
                json::declare_columns(roles, columns);
            }
            json::push_record(row, roles, columns);
            let lengths = row.leaves.iter().flatten().map(|leaf| leaf.node.at().len());
            self.packer.column_bytes += lengths.sum::<usize>();
        }
        let mut beside = |name: &[u8], value: &[u8]| {
            let name = free_name(&dotted(name), |name| {
                names
                    .iter()
                    .any(|known| first_part(known) == name.as_bytes())
            });
            columns
                .named(name.as_bytes(), 0, Kind::Json)
                .push_with(|out| json::push_on_one_line(value, out));
            self.packer.column_bytes += value.len();
        };
        if let [only] = self.keys[..] {
            beside(KEY.as_bytes(), only.text());
        } else if !self.keys.is_empty() {
            let mut joined = Vec::new();
            let keys = Vec::from_iter(self.keys.iter().map(|key| key.content()));
            json::push_string(&keys.join(&b'/'), &mut joined);
            beside(KEY.as_bytes(), &joined);
        }
        for leaf in &self.surroundings {
            beside(&leaf.path, leaf.node.text());
        }
        columns.end_row();
    }

    fn missing_key(&self, record: Node<'j>) -> Field<'j> {
        Field::absent(
            self.document.text,
            record.at(),
            "the puzzle's key is missing",
        )
    }
}
