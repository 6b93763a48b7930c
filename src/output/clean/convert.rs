//! Writes entries in a layout that is not their own.

use std::borrow::Cow;

use super::changes::Changes;
use super::columns::{Columns, OutColumn};
use super::outlet::Addition;
use crate::format::Value;
use crate::format::classify::is_rating;
use crate::format::decode::shown;
use crate::output::csv::{Quoter, push_number};
use crate::output::target::Target;
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::{AnyBoard, Known, Listed, Span};
use crate::sudoku::rating::Rating;
use crate::text::characters;

/// What goes in one column of one row.
pub(super) enum OutputValue<'c> {
    Empty,
    Board(&'c AnyBoard<'c>),
    Number(u64),
    Rating(Rating),
    /// One of our own, which needs no quotes.
    Word(&'static str),
    Text(Cow<'c, [u8]>),
    Own(&'c Value),
}

impl<'c> OutputValue<'c> {
    /// One of the three columns of a rating.
    pub(super) fn of_rating(column: OutColumn, rating: Option<Rating>) -> Self {
        match (column, rating) {
            (OutColumn::Rating, Some(rating)) if rating.value().is_some() => Self::Rating(rating),
            (OutColumn::Level, Some(rating)) => Self::Word(rating.level().name()),
            (OutColumn::Technique, Some(rating)) => Self::Word(rating.technique()),
            _ => Self::Empty,
        }
    }

    #[inline(always)]
    pub(super) fn write_csv(&self, blank: u8, quoter: &mut Quoter, out: &mut Vec<u8>) {
        match self {
            Self::Empty | Self::Own(Value::Missing | Value::Null) => {}
            Self::Board(board) => board.write_text(blank, out),
            Self::Number(number) => push_number(*number, out),
            Self::Rating(rating) => {
                let tenths = rating.tenths().unwrap_or(0);
                out.extend_from_slice(&[b'0' + tenths / 10, b'.', b'0' + tenths % 10]);
            }
            Self::Word(word) => out.extend_from_slice(word.as_bytes()),
            Self::Text(text) => quoter.field(text, out),
            // A negative number is no formula.
            Self::Own(Value::Text(text) | Value::Json(text))
                if is_rating(text) && !text.contains(&b',') =>
            {
                out.extend_from_slice(text)
            }
            Self::Own(Value::Text(text) | Value::Json(text)) => quoter.field(text, out),
        }
    }

    pub(super) fn write_json(&self, blank: u8, out: &mut Vec<u8>) {
        match self {
            Self::Empty | Self::Own(Value::Missing | Value::Null) => out.extend_from_slice(b"null"),
            Self::Number(_) | Self::Rating(_) => self.write_csv(blank, &mut Quoter::default(), out),
            Self::Board(_) | Self::Word(_) => {
                out.push(b'"');
                self.write_csv(blank, &mut Quoter::default(), out);
                out.push(b'"');
            }
            Self::Text(text) => write_json_string(text, out),
            Self::Own(Value::Text(text)) => write_json_string(text, out),
            Self::Own(Value::Json(json)) => out.extend_from_slice(json),
        }
    }

    fn into_value(self, blank: u8) -> Value {
        let mut text = Vec::new();
        match self {
            Self::Empty => Value::Null,
            Self::Own(Value::Text(text)) => Value::Text(as_utf8(text).into()),
            Self::Own(value) => value.clone(),
            Self::Text(text) => Value::Text(as_utf8(&text).into()),
            Self::Number(_) | Self::Rating(_) => {
                self.write_json(blank, &mut text);
                Value::Json(text)
            }
            Self::Board(_) | Self::Word(_) => {
                self.write_csv(blank, &mut Quoter::default(), &mut text);
                Value::Text(text)
            }
        }
    }
}

fn as_utf8(text: &[u8]) -> String {
    characters(text).collect()
}

pub(super) fn write_json_string(text: &[u8], out: &mut Vec<u8>) {
    // Writing a string to a vector cannot fail.
    let _ = serde_json::to_writer(out, &as_utf8(text));
}

pub(super) fn csv_header(columns: &Columns) -> Vec<u8> {
    let mut quoter = Quoter::default();
    let mut header = Vec::new();
    for (name, _) in &columns.all {
        quoter.field(name.as_bytes(), &mut header);
        header.push(b',');
    }
    header.pop();
    header.push(b'\n');
    header
}

/// One entry, ready for any columns. A dropped one has no boards, and is written as it was found.
struct OutRow<'r> {
    index: usize,
    entry: &'r Listed,
    puzzle: Option<AnyBoard<'r>>,
    solution: Option<AnyBoard<'r>>,
    values: Vec<Value>,
}

/// Converts entries of one batch.
pub(super) struct Converter<'c, 'a> {
    changes: &'c Changes,
    batch: &'c Batch<'a>,
    blank: u8,
    /// For each of the inputs' own columns, whether an entry has had it.
    pub(super) has_column: Vec<bool>,
}

impl<'c, 'a> Converter<'c, 'a> {
    pub(super) fn new(changes: &'c Changes, batch: &'c Batch<'a>) -> Self {
        Self {
            changes,
            batch,
            blank: changes.blank_or(b'.'),
            has_column: vec![false; changes.columns.own.len()],
        }
    }

    pub(super) fn convert(&mut self, target: Target, indices: &[u32]) -> Addition {
        let mut text =
            Vec::with_capacity(indices.len() * 82 * self.changes.columns.all.len().min(3));
        let mut table = Vec::new();
        let mut quoter = Quoter::default();
        let keys = self.json_keys();
        for &index in indices {
            let row = self.row(index as usize);
            match target {
                Target::Lines => self.write_line(&row, &mut text),
                Target::Csv => self.write_csv(&row, &mut quoter, &mut text),
                Target::Jsonl => {
                    self.write_object(&row, &keys, &mut text);
                    text.push(b'\n');
                }
                Target::Json => {
                    text.extend_from_slice(b",\n");
                    self.write_object(&row, &keys, &mut text);
                }
                Target::Parquet => {
                    let columns = self.changes.columns.all.iter();
                    let cells = columns.map(|&(_, column)| self.cell(&row, column));
                    table.push(cells.map(|cell| cell.into_value(self.blank)).collect());
                }
            }
        }
        match target {
            Target::Parquet => Addition::Values(table),
            Target::Json => Addition::JsonItems(text),
            _ => Addition::Text(text),
        }
    }

    /// An entry's values in the inputs' own columns.
    pub(super) fn values(&mut self, entry: &Listed) -> Vec<Value> {
        let values = self.batch.values(entry, &self.changes.columns.own);
        for (has_column, value) in self.has_column.iter_mut().zip(&values) {
            *has_column |= *value != Value::Missing;
        }
        values
    }

    #[inline]
    fn row(&mut self, index: usize) -> OutRow<'c> {
        let batch = self.batch;
        let entry = &batch.entries.listed()[index];
        let mut row = OutRow {
            index,
            entry,
            puzzle: None,
            solution: None,
            values: Vec::new(),
        };
        if !self.has_column.is_empty() {
            row.values = self.values(entry);
        }
        if entry.is_sound()
            && let Some(boards) = self.changes.boards(batch, index)
        {
            row.puzzle = Some(boards.puzzle);
            row.solution = boards.solution;
        }
        row
    }

    fn found(&self, span: Span) -> OutputValue<'c> {
        let text = &self.batch.text()[span.range()];
        match self.batch.file.rows {
            _ if text.is_empty() => OutputValue::Empty,
            Some(_) => OutputValue::Text(text.into()),
            None => OutputValue::Text(shown(text).into()),
        }
    }

    /// A dropped entry's solution is in its text, or came from another file.
    fn found_solution(&self, row: &OutRow<'_>) -> OutputValue<'c> {
        let was_given = matches!(row.entry.known, Known::Verified | Known::Unverified);
        match self.batch.entries.solution(row.index) {
            Some(solution) if was_given && row.entry.solution.is_empty() => {
                OutputValue::Text(solution.to_board().to_string().into_bytes().into())
            }
            _ => self.found(row.entry.solution),
        }
    }

    #[inline(always)]
    fn cell<'r>(&'r self, row: &'r OutRow<'r>, column: OutColumn) -> OutputValue<'r> {
        let is_kept = row.puzzle.is_some();
        match column {
            OutColumn::Puzzle => row
                .puzzle
                .as_ref()
                .map_or_else(|| self.found(row.entry.puzzle), OutputValue::Board),
            OutColumn::Solution if is_kept => row
                .solution
                .as_ref()
                .map_or(OutputValue::Empty, OutputValue::Board),
            OutColumn::Solution => self.found_solution(row),
            OutColumn::Clues => match self.batch.entries.puzzle(row.index) {
                Some(puzzle) => OutputValue::Number(puzzle.clues() as u64),
                None => OutputValue::Empty,
            },
            OutColumn::Rating | OutColumn::Level | OutColumn::Technique => {
                OutputValue::of_rating(column, self.batch.entries.rating(row.index))
            }
            OutColumn::Note => OutputValue::Text(
                self.batch
                    .note(row.entry, !is_kept || row.solution.is_some())
                    .into(),
            ),
            OutColumn::File => OutputValue::Text(self.batch.file.name.path.as_bytes().into()),
            OutColumn::Line => self
                .batch
                .line(row.entry)
                .map_or(OutputValue::Empty, OutputValue::Number),
            OutColumn::Own(index) => OutputValue::Own(&row.values[index]),
        }
    }

    fn write_line(&self, row: &OutRow<'_>, out: &mut Vec<u8>) {
        let Some(puzzle) = &row.puzzle else {
            // A row is kept whole, since its fault may lie beside its puzzle.
            let has_rows = self.batch.file.rows.is_some();
            if let OutputValue::Text(found) = self.found(if has_rows {
                row.entry.row
            } else {
                row.entry.puzzle
            }) {
                let bytes = found.trim_ascii_end().iter();
                out.extend(bytes.map(|&byte| if b"\n\r".contains(&byte) { b' ' } else { byte }));
            }
            return out.push(b'\n');
        };
        puzzle.write_text(self.blank, out);
        // Lines were chosen for a file whose start had no solutions. A later one is not lost.
        if let Some(solution) = row
            .solution
            .as_ref()
            .filter(|_| self.changes.target.is_none())
        {
            out.push(b',');
            solution.write_text(self.blank, out);
        }
        out.push(b'\n');
    }

    #[inline]
    fn write_csv(&self, row: &OutRow<'_>, quoter: &mut Quoter, out: &mut Vec<u8>) {
        let start = out.len();
        for &(_, column) in &self.changes.columns.all {
            self.cell(row, column).write_csv(self.blank, quoter, out);
            out.push(b',');
        }
        out.pop();
        // Readers skip an empty line.
        if out.len() == start {
            out.extend_from_slice(b"\"\"");
        }
        out.push(b'\n');
    }

    /// What comes before each column's value in an object.
    fn json_keys(&self) -> Vec<Vec<u8>> {
        let mut keys: Vec<Vec<u8>> = Vec::new();
        for (name, _) in &self.changes.columns.all {
            let mut key = if keys.is_empty() {
                b"{".to_vec()
            } else {
                b", ".to_vec()
            };
            write_json_string(name.as_bytes(), &mut key);
            key.extend_from_slice(b": ");
            keys.push(key);
        }
        keys
    }

    fn write_object(&self, row: &OutRow<'_>, keys: &[Vec<u8>], out: &mut Vec<u8>) {
        for (key, &(_, column)) in keys.iter().zip(&self.changes.columns.all) {
            out.extend_from_slice(key);
            self.cell(row, column).write_json(self.blank, out);
        }
        out.push(b'}');
    }
}
