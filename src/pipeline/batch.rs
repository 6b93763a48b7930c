//! Some consecutive entries of one file, with the text that they came from.

use std::borrow::Cow;
use std::sync::Arc;

use super::entries::{Entries, Listed};
use super::file::FileInfo;
use super::keys::Keys;
use crate::copy_table::KeyFile;
use crate::error::ReadError;
use crate::format::columns::TableColumn;
use crate::format::decode::shown;
use crate::format::records::{Records, Section};
use crate::format::rows::RowContent;
use crate::format::{Field, Format, Role};
use crate::input::Chunk;
use crate::place::Place;
use crate::text::count_line_ends;

pub(super) enum Source<'a> {
    /// Rows, which the file's reader scans.
    Chunk(Chunk<'a>),
    Records(Box<Records>),
    /// The scan turns it into records.
    Section(Box<dyn Section + 'a>),
}

pub(crate) struct Batch<'a> {
    pub(crate) file: Arc<FileInfo>,
    pub(super) source: Source<'a>,
    pub(super) is_scanned: bool,
    pub(crate) entries: Entries,
    /// The lines and entries of the file that come before it, once it has been sequenced.
    pub(super) lines_before: u64,
    pub(super) entries_before: u64,
    /// The entries of all files that come before it.
    pub(crate) run_entries_before: u64,
    /// The text from a row that could not be read: its quoted field runs on into the next batch, or
    /// there is an `error`.
    pub(super) unfinished: Option<Chunk<'a>>,
    /// Why the file cannot be read beyond these entries.
    pub(super) error: Option<ReadError>,
    /// What a spool has for its entries.
    pub(super) spooled: Vec<u8>,
    pub(super) keys: Keys,
    pub(super) split_keys: Keys,
}

impl<'a> Batch<'a> {
    pub(super) fn new(file: &Arc<FileInfo>, source: Source<'a>) -> Self {
        Self {
            file: file.clone(),
            source,
            is_scanned: false,
            entries: Entries::default(),
            lines_before: 0,
            entries_before: 0,
            run_entries_before: 0,
            unfinished: None,
            error: None,
            spooled: Vec::new(),
            keys: Keys::default(),
            split_keys: Keys::default(),
        }
    }

    /// What the spans of its entries refer to. A section keeps it only if all entries are listed.
    pub(crate) fn text(&self) -> &[u8] {
        match &self.source {
            Source::Chunk(chunk) => chunk.text(),
            Source::Records(records) => records.text(),
            Source::Section(_) => &[],
        }
    }

    /// About how much memory it takes, or will take once it is decoded.
    pub(super) fn held_bytes(&self) -> usize {
        const OF_A_SECTION: usize = 1 << 20;
        match &self.source {
            Source::Section(_) => OF_A_SECTION,
            _ => self.text().len() + size_of_val(self.entries.listed()),
        }
    }

    /// The rows of an array, if they were wanted.
    pub(crate) fn array_rows(&self) -> &[u8] {
        match &self.source {
            Source::Records(records) => &records.array_rows,
            _ => &[],
        }
    }

    #[inline]
    pub(crate) fn line(&self, entry: &Listed) -> Option<u64> {
        self.file
            .format
            .has_lines()
            .then_some(self.lines_before + entry.line + 1)
    }

    /// The entry's position in its file, from 1.
    #[inline]
    pub(crate) fn number(&self, entry: &Listed) -> u64 {
        self.entries_before + entry.index + 1
    }

    /// The entries of the run that come before it.
    #[inline]
    pub(crate) fn ordinal(&self, entry: &Listed) -> u64 {
        self.run_entries_before + entry.index
    }

    pub(super) fn key_file(&self) -> KeyFile {
        KeyFile {
            name: self.file.name.path.clone(),
            entries_before: self.run_entries_before - self.entries_before,
        }
    }

    pub(crate) fn place(&self, entry: &Listed) -> Place {
        Place {
            file: self.file.name.path.clone(),
            line: self.line(entry),
            entry: self.number(entry),
        }
    }

    /// The entry's label, or its line less its puzzle and any solution that is written elsewhere.
    pub(crate) fn note(&self, index: usize, has_own_solution: bool) -> Vec<u8> {
        let entry = &self.entries.listed()[index];
        let row = entry.row.range();
        let Some(rows) = &self.file.rows else {
            return self.packed_note(index).to_vec();
        };
        let mut boards = vec![entry.puzzle.range()];
        if has_own_solution && !entry.solution.is_empty() {
            boards.push(entry.solution.range());
        }
        // Boards with one byte after each leave nothing.
        if row.len() <= boards.iter().map(|board| board.len() + 1).sum()
            && self.text()[row.clone()].ends_with(b"\n")
        {
            return Vec::new();
        }
        let text = &self.text()[row.clone()];
        let places = boards
            .iter()
            .map(|board| board.start - row.start..board.end - row.start);
        let mut places = Vec::from_iter(places);
        places.sort_by_key(|place| place.start);
        rows.note(text, &places)
    }

    /// Records have notes only if all are listed.
    pub(super) fn packed_note(&self, index: usize) -> &[u8] {
        let Source::Records(records) = &self.source else {
            return &[];
        };
        let packed = records.entries().get(index);
        packed.map_or(&[], |packed| records.note(packed))
    }

    /// Whether its rows are whole lines, which can be written as they were found.
    pub(crate) fn has_whole_rows(&self) -> bool {
        self.file.rows.is_some() && self.file.format != Format::Json
    }

    /// The text of one of an entry's boards: as it stands in a whole row, and otherwise its cells.
    pub(crate) fn found(&self, entry: &Listed, role: Role) -> Cow<'_, [u8]> {
        let span = match role {
            Role::Puzzle => entry.puzzle,
            Role::Solution => entry.solution,
        };
        let text = &self.text()[span.range()];
        if self.has_whole_rows() {
            return text.into();
        }
        let rows = self.file.rows.as_ref();
        let row =
            rows.and_then(|rows| rows.parse(self.text(), entry.row.range().start, false).ok());
        let field = match (row.map(|row| row.content), role) {
            (Some(RowContent::Entry(fields)), Role::Puzzle) => Some(fields.puzzle),
            (Some(RowContent::Entry(fields)), Role::Solution) => fields.solution,
            _ => rows.map(|_| Field::within(text, 0..text.len())),
        };
        shown(field.as_ref().map_or(text, |field| &field.cells)).into()
    }

    /// The input's own columns, with a value for each listed entry. Records have them only if they
    /// were wanted, and all are then listed.
    pub(crate) fn columns(&self) -> Vec<TableColumn> {
        let Some(rows) = &self.file.rows else {
            return match &self.source {
                Source::Records(records) => records.columns.clone(),
                _ => Vec::new(),
            };
        };
        let texts = self.entries.listed().iter().map(|entry| {
            let broken = self
                .line(entry)
                .and_then(|line| self.file.sheet.broken_rows.get(&line));
            broken.map_or(&self.text()[entry.row.range()], Vec::as_slice)
        });
        let mut columns = rows.columns(&Vec::from_iter(texts));
        if self.file.format == Format::Workbook {
            self.file
                .sheet
                .mark(&mut columns, count_line_ends(&self.file.head.text));
        }
        columns
    }
}
