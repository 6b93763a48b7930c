//! Tables: one entry to a row, in one column or in 81.
//!
//! Rows are split here rather than by the csv crate, which lets an unclosed quote swallow the rows
//! after it and does not say where in the text a field stands.

mod detect;
mod split;

use std::borrow::Cow;
use std::ops::Range;

pub(super) use detect::{detect, has_quoted_grids};
use split::Split;

use super::cells::{self, Spelling, hides_puzzle, is_full_grid, is_grid_like, push_cell};
use super::skip::{has_only_separators, is_comment, is_label, is_rule};
use super::{Entry, Field, Guess, NoRow, Row, Rows};
use crate::error::ENTRY_LIMIT;
use crate::simd::Stops;
use crate::text::{self, line_at, past_line_end, printable, trim};

#[derive(Debug)]
pub(crate) struct Table {
    delimiter: u8,
    /// The usual number of fields.
    width: usize,
    /// The header's names, in lower case.
    header: Option<Vec<Vec<u8>>>,
    columns: Columns,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Columns {
    Whole {
        puzzle: usize,
        solution: Option<usize>,
    },
    /// One cell to a column, with other columns before and after.
    Cells {
        before: usize,
        after: usize,
        solutions: bool,
    },
}

fn names(text: &[u8], row: &Split) -> Vec<Vec<u8>> {
    let mut names: Vec<_> = row.values(text).map(<[u8]>::to_ascii_lowercase).collect();
    if let Some(name) = names[0].strip_prefix(b"#") {
        names[0] = trim(name).to_vec();
    }
    names
}

impl Table {
    pub(super) fn has_cell_columns(&self) -> bool {
        matches!(self.columns, Columns::Cells { .. })
    }

    pub(super) fn signature(&self) -> String {
        let layout = match (&self.header, self.columns) {
            (Some(names), _) => {
                format!(
                    "the header {:?}",
                    printable(&names.join(&self.delimiter), usize::MAX)
                )
            }
            (
                None,
                Columns::Cells {
                    before,
                    after,
                    solutions,
                },
            ) => {
                format!(
                    "{} columns of cells from column {}, and {after} more",
                    81 << u8::from(solutions),
                    before + 1
                )
            }
            (None, Columns::Whole { puzzle, solution }) => {
                let solution =
                    solution.map(|solution| format!(" and solutions in column {}", solution + 1));
                format!(
                    "puzzles in column {}{}",
                    puzzle + 1,
                    solution.unwrap_or_default()
                )
            }
        };
        format!("csv with {:?} and {layout}", char::from(self.delimiter))
    }

    pub(super) fn spell_columns(&self, new: Spelling, out: &mut Vec<u8>) {
        for cell in new.grid.to_text(new.blank) {
            out.extend([cell, self.delimiter]);
        }
        out.pop();
    }

    /// The other fields, with the delimiter between them.
    pub(super) fn note(&self, text: &[u8], grids: &[Range<usize>]) -> Vec<u8> {
        let Ok(row) = Split::new(text, 0, self.delimiter, true) else {
            return Vec::new();
        };
        let is_grid = |field: &Range<usize>| {
            grids
                .iter()
                .any(|grid| field.start <= grid.end && grid.start <= field.end)
        };
        let others: Vec<_> = row
            .fields
            .iter()
            .filter(|field| !is_grid(field))
            .map(|field| trim(&text[field.clone()]))
            .collect();
        let used = others
            .iter()
            .rposition(|field| !field.is_empty())
            .map_or(0, |last| last + 1);
        match others[..used] {
            [only] => split::unquote(only),
            ref several => several.join(&self.delimiter),
        }
    }

    /// Whether the line is a comment. A row with the usual fields and a grid in one is not, whatever
    /// its first character.
    fn is_comment(&self, line: &[u8]) -> bool {
        let is_row = |row: Split| {
            row.count == self.width
                && self.width > 1
                && (self.has_cell_columns() || row.values(line).any(is_grid_like))
        };
        is_comment(trim(line)) && !Split::new(line, 0, self.delimiter, true).is_ok_and(is_row)
    }

    fn entry<'t>(&self, text: &'t [u8], row: &Split) -> Entry<'t> {
        let whole = row.fields[0].start..row.end;
        if row.unclosed {
            return Field::absent(text, whole, "a quote is opened and never closed").into();
        }
        match self.columns {
            Columns::Whole { puzzle, solution } => {
                let field = |index: usize| {
                    row.fields
                        .get(index)
                        .map(|field| Field::within(text, field.clone()))
                };
                let given = solution
                    .and_then(field)
                    .filter(|field| !field.cells.is_empty());
                let last_grid = row
                    .fields
                    .get(puzzle.max(solution.unwrap_or(0)))
                    .map_or(row.end, |field| field.end);
                match field(puzzle) {
                    _ if row.count > self.width && hides_puzzle(&text[last_grid..row.end]) => {
                        Field::absent(text, whole, "two rows run together; is a line end missing?")
                            .into()
                    }
                    None => {
                        Field::absent(text, whole, format!("the row has no column {}", puzzle + 1))
                            .into()
                    }
                    Some(field)
                        if solution.is_some_and(|s| s >= row.count)
                            && is_full_grid(&field.cells) =>
                    {
                        Field::absent(text, whole, "a solution without its puzzle").into()
                    }
                    Some(puzzle) => Entry {
                        puzzle,
                        solution: given,
                    },
                }
            }
            Columns::Cells {
                before,
                after,
                solutions,
            } => {
                let Some(all @ [_, _, ..]) = row
                    .fields
                    .get(before..row.fields.len().saturating_sub(after))
                else {
                    return Field::within(text, whole).into();
                };
                let field = |fields: &[Range<usize>]| {
                    let mut joined = Vec::with_capacity(81);
                    fields.iter().for_each(|field| {
                        push_cell(&text[cells::unwrap(text, field.clone())], &mut joined)
                    });
                    Field {
                        at: fields[0].start..fields[fields.len() - 1].end,
                        cells: Cow::Owned(joined),
                        flaw: None,
                    }
                };
                // With a field too many or too few, there is no telling which half has the damage.
                let (puzzle, solution) = all.split_at(if solutions && all.len() > 81 {
                    all.len() - 81
                } else {
                    all.len()
                });
                let given = solution
                    .iter()
                    .any(|field| !trim(&text[field.clone()]).is_empty());
                Entry {
                    puzzle: field(puzzle),
                    solution: given.then(|| field(solution)),
                }
            }
        }
    }

    #[inline(never)]
    fn may_be_two_rows(&self, row: &[u8], tail: usize) -> bool {
        memchr::memchr_iter(self.delimiter, row).count() >= self.width && hides_puzzle(&row[tail..])
    }

    /// Where the field that starts at `at` ends, if it is on one line and plainly quoted or unquoted.
    #[inline(always)]
    fn skip_field(&self, text: &[u8], at: usize) -> Option<usize> {
        if *text.get(at)? != b'"' {
            let end = Stops([self.delimiter, b'"']).find(text, at);
            return Some(end);
        }
        let mut at = at;
        while *text.get(at)? == b'"' {
            at = Stops([b'"'; 2]).find(text, at + 1);
            if *text.get(at)? != b'"' {
                return None;
            }
            at += 1;
        }
        Some(at)
    }

    #[inline(always)]
    fn past_delimiter(&self, text: &[u8], at: usize) -> Option<usize> {
        (*text.get(at)? == self.delimiter).then_some(at + 1)
    }

    /// Where the field that is `count` fields after the one at `at` starts.
    #[inline(always)]
    fn skip_fields(&self, text: &[u8], mut at: usize, count: usize) -> Option<usize> {
        for _ in 0..count {
            at = self.past_delimiter(text, self.skip_field(text, at)?)?;
        }
        Some(at)
    }
}

/// Where the cells of the field at `at` start and where the field ends, if it has 81.
#[inline(always)]
fn grid_at(text: &[u8], at: usize) -> Option<(usize, usize)> {
    let first = *text.get(at)?;
    if first > b'"' {
        return Some((at, at + 81));
    }
    let at = at + usize::from(first == b' ');
    match *text.get(at)? {
        b'"' => (*text.get(at + 82)? == b'"').then_some((at + 1, at + 83)),
        _ => Some((at, at + 81)),
    }
}

impl Rows for Table {
    fn has_solutions(&self) -> bool {
        matches!(
            self.columns,
            Columns::Whole {
                solution: Some(_),
                ..
            } | Columns::Cells {
                solutions: true,
                ..
            }
        )
    }

    fn parse<'t>(&self, text: &'t [u8], at: usize, last: bool) -> Result<Row<'t>, NoRow> {
        let (line, next) = line_at(text, at);
        if line.len() > ENTRY_LIMIT {
            return Err(NoRow::TooLong);
        }
        let content = trim(&text[line.clone()]);
        let is_rule = || is_rule(content) && !(self.has_cell_columns() && content.len() > 160);
        let is_label = || {
            is_label(content)
                && (self.width == 1 || matches!(self.columns, Columns::Whole { puzzle: 0, .. }))
        };
        if has_only_separators(content) && !content.contains(&b'"')
            || is_rule()
            || is_label()
            || self.is_comment(&text[line])
        {
            return Ok(Row {
                next,
                lines: 1,
                entry: None,
            });
        }
        let row = Split::new(text, at, self.delimiter, last)?;
        let is_header =
            |header: &Vec<Vec<u8>>| header.len() == row.count && *header == names(text, &row);
        let is_empty = || row.count == row.fields.len() && row.values(text).all(<[u8]>::is_empty);
        let skipped = !row.unclosed && (is_empty() || self.header.as_ref().is_some_and(is_header));
        let lines = 1 + text::count_line_ends(&text[at..row.end]);
        Ok(Row {
            next: row.next,
            lines,
            entry: (!skipped).then(|| self.entry(text, &row)),
        })
    }

    #[inline(always)]
    fn guess(&self, text: &[u8], start: usize) -> Option<Guess> {
        let Columns::Whole { puzzle, solution } = self.columns else {
            return None;
        };
        let solution = solution.unwrap_or(puzzle);
        // The plain parser decides on comments, and on whatever may be hidden before one.
        if !matches!(*text.get(start)?, b'"' | b','..=b'.' | b'0'..=b'~') {
            return None;
        }
        let (before, between) = (puzzle.min(solution), puzzle.abs_diff(solution));
        let (first, end) = grid_at(text, self.skip_fields(text, start, before)?)?;
        let (second, mut at) = match between {
            0 => (first, end),
            _ => grid_at(
                text,
                self.skip_fields(text, self.past_delimiter(text, end)?, between - 1)?,
            )?,
        };
        let (puzzle, solution) = if puzzle < solution {
            (first, second)
        } else {
            (second, first)
        };
        let tail = at;
        loop {
            match *text.get(at)? {
                _ if at - start > ENTRY_LIMIT => return None,
                b'\n' | b'\r'
                    if at - tail > 81 && self.may_be_two_rows(&text[start..at], tail - start) =>
                {
                    return None;
                }
                b'\n' => {
                    return Some(Guess {
                        puzzle,
                        solution,
                        next: at + 1,
                    });
                }
                b'\r' => {
                    return Some(Guess {
                        puzzle,
                        solution,
                        next: past_line_end(text, at),
                    });
                }
                byte if byte != self.delimiter => return None,
                // Only a quote can change where the row ends, so unquoted fields are passed together.
                _ => at = Stops([b'"'; 2]).find(text, at + 1),
            }
            if text.get(at) == Some(&b'"') && text[at - 1] == self.delimiter {
                at = self.skip_field(text, at)?;
            }
        }
    }
}
