//! Reads the rows of a table whose delimiter and roles are known.

use std::ops::Range;
use std::sync::Arc;

use super::columns;
use super::guess::skip_field;
use super::split::{CsvRow, FIELD_LIMIT, SplitRow, too_many_columns};
use super::table::Csv;
use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::cells::is_cell;
use crate::format::columns::TableColumn;
use crate::format::extra::ExtraBoards;
use crate::format::names::is_puzzle_name;
use crate::format::rows::reader::{Guess, Row, RowContent, RowError, Rows};
use crate::format::skip::{is_comment, is_filler, is_label, is_ruled_line};
use crate::format::table::Part;
use crate::format::template::{Gap, PassGap};
use crate::format::{Field, Fields, Role};
use crate::text::{self, count_bytes, line_at, printable, trim};

impl Csv {
    /// Whether a line is skipped without being split.
    pub(crate) fn is_filler(&self, line: &[u8]) -> bool {
        let content = trim(line);
        // An id may start with `#`, and a board of dashes in its columns looks like a ruled line.
        if is_comment(content) || is_ruled_line(content) {
            return !self.is_row(line);
        }
        // `,"` opens a field that goes on in the next line.
        if content.ends_with(b"\"") && count_bytes(content, |byte| byte == b'"') % 2 == 1 {
            return false;
        }
        // Where the puzzle follows an id, `Puzzle 7` alone has lost its puzzle.
        is_filler(line) || is_label(content) && self.roles.puzzle.single() == Some(0)
    }

    /// Whether a line has the usual fields, and a board among them.
    fn is_row(&self, line: &[u8]) -> bool {
        let Some(row) = self
            .split(line)
            .filter(|row| row.count == self.width && self.width > 1)
        else {
            return false;
        };
        let mut classes = row
            .values(line)
            .map(|value| self.search.classifier.classify(value));
        self.roles.puzzle.part != Part::Board
            || classes.any(|class| class.may_be_board()) && !is_ruled_line(trim(line))
    }

    fn is_header(&self, text: &[u8], row: &SplitRow) -> bool {
        let Some(header) = &self.header else {
            return false;
        };
        let header = &header[usize::from(self.lacks_index)..];
        let mut names = row.names(text).zip(header);
        header.len() == row.count && names.all(|(name, known)| name.eq_ignore_ascii_case(known))
    }

    /// Where `cat` has joined two tables, the later rows would be read under the wrong names.
    fn is_other_header(&self, text: &[u8], row: &SplitRow) -> bool {
        let Some(header) = self.header.as_ref().filter(|_| row.count > 1) else {
            return false;
        };
        let own = header
            .get(self.roles.puzzle.columns[0])
            .filter(|known| !known.is_empty());
        let names_puzzles = |name: &[u8]| {
            is_puzzle_name(name) || own.is_some_and(|known| known.eq_ignore_ascii_case(name))
        };
        let is_name = |name: &[u8]| !name.first().is_some_and(|&byte| is_cell(byte));
        row.names(text).all(is_name)
            && row.names(text).any(names_puzzles)
            && !self
                .search
                .classifier
                .is_on_line(&text[row.fields[0].start..row.end])
    }

    /// Fails with why the row has no puzzle.
    fn fields<'t>(&self, row: &CsvRow<'t>, extras: &mut ExtraBoards) -> Result<Fields<'t>, String> {
        let SplitRow {
            count, unclosed, ..
        } = row.split;
        if unclosed {
            return Err("a quote is opened and never closed".into());
        }
        let Some(entry) = self.roles.read(row, |_| 0, extras) else {
            return Err(format!(
                "the row has no column {}",
                self.roles.puzzle.columns[0] + 1
            ));
        };
        let fields = entry.fields;
        let has_lost_field = self
            .roles
            .solution
            .as_ref()
            .is_some_and(|slot| slot.columns[0] >= count);
        if has_lost_field
            && self
                .search
                .classifier
                .classify(&fields.puzzle.cells)
                .is_full()
        {
            return Err("a solution without its puzzle".into());
        }
        Ok(fields)
    }
}

impl Rows for Csv {
    fn signature(&self) -> String {
        let layout = match &self.header {
            Some(names) => format!(
                "the header {:?}",
                printable(&names.join(&self.delimiter), usize::MAX)
            ),
            // Rows with groups must all have one width.
            None if self.guesser.is_none() => {
                format!("{} of {}", self.roles.layout.description, self.width)
            }
            None => self.roles.layout.description.clone(),
        };
        format!("csv with {:?} and {layout}", char::from(self.delimiter))
    }

    fn parse<'t>(&self, text: &'t [u8], at: usize, is_last: bool) -> Result<Row<'t>, RowError> {
        let (line, next) = line_at(text, at);
        if line.len() > ENTRY_LIMIT {
            return Err(RowError::Failed(ReadError::EntryTooLong));
        }
        if self.is_filler(&text[line]) {
            return Ok(Row::skipped(next));
        }
        let split = SplitRow::new(text, at, self.delimiter, is_last)?;
        let whole = split.fields[0].start..split.end;
        let mut parsed = Row {
            lines: 1 + text::count_line_ends(&text[at..split.end]),
            ..Row::skipped(split.next)
        };
        if split.count > FIELD_LIMIT {
            return Err(RowError::Failed(too_many_columns()));
        }
        if split.unclosed || !self.is_header(text, &split) {
            if self.is_other_header(text, &split) {
                let cause = "this header has other names than the first; cut the file here, and give both parts";
                return Err(RowError::Failed(ReadError::Corrupt(cause.into())));
            }
            let fields = self.fields(&CsvRow { text, split }, &mut parsed.extras);
            parsed.content = RowContent::Entry(fields.unwrap_or_else(|why| {
                parsed.extras = ExtraBoards::default();
                Field::absent(text, whole, why).into()
            }));
        }
        Ok(parsed)
    }

    #[inline(always)]
    fn guess(&self, text: &[u8], start: usize, cells: usize) -> Option<Guess> {
        self.guesser.as_ref()?.guess(text, start, cells)
    }

    fn guesses_solutions(&self) -> bool {
        self.roles.solution.is_some()
    }

    fn gaps(&self, row: &[u8]) -> Option<Vec<Gap>> {
        let delimiter = self.delimiter;
        let pass: PassGap = Arc::new(move |text, at| skip_field(text, at, delimiter));
        let split = self.split(row).filter(|split| split.count == self.width)?;
        let gaps = split.fields.into_iter().map(|at| Gap {
            at,
            pass: pass.clone(),
        });
        Some(gaps.collect())
    }

    fn parts(&self, text: &[u8], role: Role) -> Vec<Range<usize>> {
        match self.guesser.is_none().then(|| self.split(text)).flatten() {
            Some(split) => self.roles.parts(&CsvRow { text, split }, role),
            None => Vec::new(),
        }
    }

    fn names(&self) -> &[Vec<u8>] {
        &self.roles.names
    }

    fn columns(&self, rows: &[&[u8]]) -> Vec<TableColumn> {
        columns::of_rows(self, rows)
    }
}
