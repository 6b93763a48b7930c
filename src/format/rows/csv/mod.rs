//! Tables: one entry to a row, in one column or in a column for each cell.
//!
//! Rows are split here rather than by the csv crate, which lets an unclosed quote swallow the rows
//! after it and does not say where in the text a field stands.

mod detect;
mod guess;
mod split;

use std::ops::Range;

pub(crate) use detect::{detect, has_quoted_grids};
pub(crate) use split::Split;

use super::{Guess, Row, RowContent, RowError, Rows, Syntax};
use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::cells::{self, push_value};
use crate::format::classify::{Classifier, Fill};
use crate::format::names::is_same_name;
use crate::format::skip::{
    has_only_separators, is_comment, is_label, is_list_frame, is_ruled_line,
};
use crate::format::strays::{Standing, StraySearch};
use crate::format::{Field, Fields, Value};
use crate::text::{self, line_at, printable, trim};

#[derive(Debug)]
pub(crate) struct Csv {
    classifier: Classifier,
    search: StraySearch,
    pub(crate) delimiter: u8,
    /// The usual number of fields.
    width: usize,
    /// The header's names, in lower case.
    pub(crate) header: Option<Vec<Vec<u8>>>,
    pub(crate) columns: Columns,
    /// Whether a known name or a flag chose the puzzle's column.
    is_named: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Columns {
    Whole {
        puzzle: usize,
        solution: Option<usize>,
    },
    /// A board of `cells` columns, and perhaps its solution, with other columns before and after.
    Cells {
        before: usize,
        cells: usize,
        has_solutions: bool,
        after: usize,
    },
}

/// A row's fields as the names of a header.
fn names(text: &[u8], row: &Split) -> Vec<Vec<u8>> {
    let mut names: Vec<_> = row.values(text).map(<[u8]>::to_ascii_lowercase).collect();
    if let Some(name) = names[0].strip_prefix(b"#") {
        names[0] = trim(name).to_vec();
    }
    names
}

impl Csv {
    /// The fields of one whole row.
    pub(crate) fn split(&self, row: &[u8]) -> Option<Split> {
        Split::new(row, 0, self.delimiter, true).ok()
    }

    pub(crate) fn has_cell_columns(&self) -> bool {
        matches!(self.columns, Columns::Cells { .. })
    }

    pub(crate) fn column_named(&self, name: &str) -> Option<usize> {
        let mut names = self.header.iter().flatten();
        names.position(|own| is_same_name(name, own))
    }

    /// Whether a line is skipped without being split.
    pub(crate) fn is_filler(&self, line: &[u8]) -> bool {
        let content = trim(line);
        // A board of dashes in its columns looks like a ruled line.
        let may_be_dashes = self.has_cell_columns() && content.len() >= 2 * self.width - 1;
        let starts_with_puzzle = matches!(self.columns, Columns::Whole { puzzle: 0, .. });
        has_only_separators(content) && !content.contains(&b'"')
            || is_ruled_line(content) && !may_be_dashes
            || is_label(content) && starts_with_puzzle
            || is_list_frame(content)
            || is_comment(content) && !self.is_row(line)
    }

    /// A row with the usual fields and a board in one is no comment, whatever its first character.
    fn is_row(&self, line: &[u8]) -> bool {
        let Some(row) = self.split(line) else {
            return false;
        };
        let mut classes = row.values(line).map(|v| self.classifier.classify(v));
        let has_board = self.has_cell_columns() || classes.any(|class| class.may_be_board());
        row.count == self.width && self.width > 1 && has_board
    }

    fn is_header(&self, text: &[u8], row: &Split) -> bool {
        let Some(header) = &self.header else {
            return false;
        };
        // Comparing the last names first spares most rows the copies.
        let last = row.values(text).last().unwrap_or_default();
        header.len() == row.count
            && (row.count == 1 || last.eq_ignore_ascii_case(&header[row.count - 1]))
            && *header == names(text, row)
    }

    fn fields<'t>(&self, text: &'t [u8], row: &Split) -> Fields<'t> {
        let whole = row.fields[0].start..row.end;
        if row.unclosed {
            return Field::absent(text, whole, "a quote is opened and never closed").into();
        }
        match self.columns {
            Columns::Whole { puzzle, solution } => self
                .whole_fields(text, row, puzzle, solution)
                .unwrap_or_else(|why| Field::absent(text, whole, why).into()),
            Columns::Cells {
                before,
                cells,
                has_solutions,
                after,
            } => match row
                .fields
                .get(before..row.fields.len().saturating_sub(after))
            {
                Some(all @ [_, _, ..]) => {
                    // With a field too many or too few, there is no telling which half has it.
                    let has_solution = has_solutions && all.len() > cells;
                    let puzzle_length = all.len() - if has_solution { cells } else { 0 };
                    let (puzzle, solution) = all.split_at(puzzle_length);
                    let is_given = solution
                        .iter()
                        .any(|at| !trim(&text[at.clone()]).is_empty());
                    Fields {
                        puzzle: join_cells(text, puzzle),
                        solution: is_given.then(|| join_cells(text, solution)),
                    }
                }
                _ => Field::within(text, whole).into(),
            },
        }
    }

    /// Fails with why the row has no puzzle.
    fn whole_fields<'t>(
        &self,
        text: &'t [u8],
        row: &Split,
        puzzle: usize,
        solution: Option<usize>,
    ) -> Result<Fields<'t>, String> {
        let Some(at) = row.fields.get(puzzle) else {
            return Err(format!("the row has no column {}", puzzle + 1));
        };
        let given = solution.and_then(|index| row.fields.get(index));
        let fields = Fields {
            puzzle: Field::within(text, at.clone()),
            solution: given.and_then(|at| Field::within(text, at.clone()).into_solution()),
        };
        if row.count > self.width {
            let tail = at.end.max(given.map_or(0, |at| at.end))..row.end;
            let others = self.search.find(text, tail);
            if others.iter().any(|board| board.fill == Fill::Sparse) {
                return Err("two rows run together; is a line end missing?".into());
            }
        }
        let has_lost_field = solution.is_some() && given.is_none();
        if has_lost_field && self.classifier.classify(&fields.puzzle.cells).is_full() {
            return Err("a solution without its puzzle".into());
        }
        Ok(fields)
    }
}

/// The board in some fields, of which there is at least one.
fn join_cells<'t>(text: &[u8], fields: &[Range<usize>]) -> Field<'t> {
    let mut joined = Vec::with_capacity(fields.len());
    for field in fields {
        push_value(&text[cells::unwrap(text, field.clone())], &mut joined);
    }
    Field::new(fields[0].start..fields[fields.len() - 1].end, joined)
}

impl Rows for Csv {
    fn syntax(&self) -> Syntax<'_> {
        Syntax::Csv(self)
    }

    fn signature(&self) -> String {
        let layout = match (&self.header, self.columns) {
            (Some(names), _) => {
                let header = printable(&names.join(&self.delimiter), usize::MAX);
                format!("the header {header:?}")
            }
            (None, Columns::Cells { before, after, .. }) => {
                let count = self.width.saturating_sub(before + after);
                format!(
                    "{count} columns of cells from column {}, and {after} more",
                    before + 1
                )
            }
            (None, Columns::Whole { puzzle, solution }) => {
                let solution =
                    solution.map(|index| format!(" and solutions in column {}", index + 1));
                format!(
                    "puzzles in column {}{}",
                    puzzle + 1,
                    solution.unwrap_or_default()
                )
            }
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
        let row = Split::new(text, at, self.delimiter, is_last)?;
        let is_empty = row.count == row.fields.len() && row.values(text).all(<[u8]>::is_empty);
        let is_skipped = !row.unclosed && (is_empty || self.is_header(text, &row));
        Ok(Row {
            next: row.next,
            lines: 1 + text::count_line_ends(&text[at..row.end]),
            content: match is_skipped {
                true => RowContent::Skipped,
                false => RowContent::Entry(self.fields(text, &row)),
            },
        })
    }

    #[inline(always)]
    fn guess(&self, text: &[u8], start: usize, cells: usize) -> Option<Guess> {
        self.guess_row(text, start, cells)
    }

    fn guesses_solutions(&self) -> bool {
        matches!(
            self.columns,
            Columns::Whole {
                solution: Some(_),
                ..
            }
        )
    }

    fn standing(&self, row: &[u8], at: usize) -> Standing {
        let Some(header) = self.header.as_ref().filter(|_| self.is_named) else {
            return Standing::Loose;
        };
        let fields = self.split(row).map(|row| row.fields).unwrap_or_default();
        let column = fields.iter().position(|field| field.contains(&at));
        match column.and_then(|column| header.get(column)) {
            Some(name) if !name.is_empty() => Standing::Column(printable(name, 60)),
            _ => Standing::Loose,
        }
    }

    /// The other fields, with the delimiter between them.
    fn note(&self, text: &[u8], boards: &[Range<usize>]) -> Vec<u8> {
        let mut others = Vec::new();
        for field in self.split(text).map(|row| row.fields).unwrap_or_default() {
            let mut boards = boards.iter();
            if !boards.any(|board| field.start <= board.end && board.start <= field.end) {
                others.push(trim(&text[field]));
            }
        }
        while others.pop_if(|field| field.is_empty()).is_some() {}
        match others[..] {
            [only] => split::unquote(only),
            _ => others.join(&self.delimiter),
        }
    }

    fn values(&self, text: &[u8], names: &[String]) -> Vec<Value> {
        let fields = self.split(text).map(|row| row.fields).unwrap_or_default();
        let mut values = Vec::new();
        for name in names {
            values.push(
                match self.column_named(name).map(|index| fields.get(index)) {
                    None => Value::Missing,
                    Some(None) => Value::Null,
                    Some(Some(field)) => Value::Text(split::unquote(trim(&text[field.clone()]))),
                },
            );
        }
        values
    }
}
