//! Finds a table's delimiter, header and columns.

use super::split::Split;
use super::{Columns, Table, names};
use crate::error::Trouble;
use crate::format::cells::{
    self, is_cell, is_grid_like, is_large_board, is_rounded, is_separator, join_groups,
};
use crate::format::columns::{self, ENOUGH_ROWS, Tally, is_puzzle_name, is_solution_name};
use crate::format::head::{self, Head, Opening, holds_grid};
use crate::format::skip::{is_comment, is_filler};
use crate::format::{Detected, Dialect, Field, Format, Hints};
use crate::text::{line_at, trim};

/// In order of preference. A comma comes last, as it also stands inside numbers and lists.
const DELIMITERS: [u8; 4] = *b"\t;|,";
/// A row with this many fields, nearly all of one character, is a grid with one cell to a field.
const MANY_CELLS: usize = 30;

/// The sample as one delimiter would split it.
struct Trial<'s> {
    sample: &'s [u8],
    delimiter: u8,
    /// The rows that hold a grid in a field of its own, or in one field for each cell.
    rows: Vec<Split>,
    /// The number of rows that hold a grid in any way.
    candidates: usize,
    /// The width of a header that is known by its names.
    named_width: Option<usize>,
}

fn is_cell_value(value: &[u8]) -> bool {
    let mut cell = Vec::new();
    cells::push_cell(value, &mut cell);
    cell.len() == 1
}

fn has_cell_fields(sample: &[u8], row: &Split) -> bool {
    row.count >= MANY_CELLS
        && 4 * row
            .values(sample)
            .filter(|value| is_cell_value(value))
            .count()
            > 3 * row.count
}

fn has_known_name(sample: &[u8], row: &Split, hints: &Hints) -> bool {
    let is_hinted = |name: &[u8]| {
        [&hints.puzzle, &hints.solution]
            .into_iter()
            .flatten()
            .any(|column| column.is_named(name))
    };
    names(sample, row)
        .iter()
        .any(|name| is_puzzle_name(name) || is_solution_name(name) || is_hinted(name))
}

/// Whether the fields count 0, 1, 2, ..., as in the header that pandas gives unnamed columns.
fn is_numbered(sample: &[u8], row: &Split) -> bool {
    let numbers = || row.values(sample).skip_while(|value| value.is_empty());
    let counts_from = |first: usize| {
        numbers()
            .zip(first..)
            .all(|(value, n)| value == n.to_string().as_bytes())
    };
    numbers().count() > 1 && (counts_from(0) || row.count > 9 && counts_from(1))
}

/// The rows from `at` on that are not fillers. A comment is one line, whatever its quotes.
fn rows(sample: &[u8], mut at: usize, delimiter: u8) -> impl Iterator<Item = Split> {
    std::iter::from_fn(move || {
        while at < sample.len() {
            let (line, next) = line_at(sample, at);
            if is_filler(&sample[line]) {
                at = next;
                continue;
            }
            return Split::new(sample, at, delimiter, true)
                .ok()
                .inspect(|row| at = row.next);
        }
        None
    })
}

impl<'s> Trial<'s> {
    fn new(sample: &'s [u8], delimiter: u8, hints: &Hints) -> Self {
        let mut trial = Self {
            sample,
            delimiter,
            rows: Vec::new(),
            candidates: 0,
            named_width: None,
        };
        let is_grid = |value: &[u8]| {
            (is_grid_like(value) || is_large_board(value))
                && !value.iter().any(|&byte| is_separator(byte))
                || is_rounded(value)
                || join_groups(value).is_some()
        };
        for row in rows(sample, 0, delimiter) {
            let is_grid_row =
                row.count > 1 && (row.values(sample).any(is_grid) || has_cell_fields(sample, &row));
            if is_grid_row || holds_grid(&sample[row.fields[0].start..row.end]) {
                trial.candidates += 1;
                trial.rows.extend(is_grid_row.then_some(row));
            } else if trial.candidates == 0 && row.count > 1 && has_known_name(sample, &row, hints)
            {
                trial.named_width = Some(row.count);
            }
            if trial.candidates >= ENOUGH_ROWS as usize {
                break;
            }
        }
        trial
    }

    /// Zero if the sample is no table with this delimiter.
    fn score(&self) -> usize {
        let fits = 2 * self.rows.len() > self.candidates;
        match self.named_width {
            Some(_) if fits || self.candidates == 0 || !self.rows.is_empty() => {
                1000 + self.rows.len()
            }
            _ if fits => self.rows.len(),
            _ => 0,
        }
    }

    fn width(&self) -> usize {
        let mut counts: Vec<usize> = self.rows.iter().map(|row| row.count).collect();
        counts.sort_unstable();
        let commonest = counts.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
        commonest
            .map(|run| run[0])
            .or(self.named_width)
            .unwrap_or(1)
    }

    fn head(&self, width: usize, hints: &Hints) -> Head {
        let sample = self.sample;
        Head::read(sample, 8, |at| {
            let (line, next) = line_at(sample, at);
            let commented = is_comment(trim(&sample[line.clone()]));
            let text = if commented { &sample[..next] } else { sample };
            let Ok(row) = Split::new(text, at, self.delimiter, true) else {
                return (Opening::Entry, next);
            };
            let usual = row.count == width && !row.unclosed;
            let named = has_known_name(sample, &row, hints);
            // A title in a spreadsheet's first cell is padded to the width with empty fields.
            let filled = row.values(sample).filter(|value| !value.is_empty()).count();
            let is_all_cells =
                |value: &[u8]| value.len() > 4 && value.iter().all(|&byte| is_cell(byte));
            let opening = match head::opening(&sample[at..row.end]) {
                _ if is_numbered(sample, &row) => Opening::MaybeHeader,
                Opening::Filler
                    if commented && usual && width > 1 && row.values(sample).any(is_grid_like) =>
                {
                    Opening::Entry
                }
                Opening::Filler
                    if commented && usual && named && width > 1 && self.named_width.is_none() =>
                {
                    Opening::Header
                }
                Opening::Title
                    if named
                        && (filled > 1 || width == 1)
                        && (usual || self.named_width == Some(row.count)) =>
                {
                    Opening::Header
                }
                Opening::Title
                    if usual && !named && filled > 1 && row.values(sample).any(is_all_cells) =>
                {
                    Opening::Entry
                }
                Opening::Title if usual && (2 * filled >= width || named) => Opening::MaybeHeader,
                opening => opening,
            };
            (opening, row.next)
        })
    }
}

/// Whether the first row under any header has a whole grid in one field, over several lines.
pub(in crate::format) fn has_quoted_grids(sample: &[u8]) -> bool {
    let is_grid = |value: &[u8]| {
        value.contains(&b'\n') && join_groups(value).is_some_and(|cells| cells.len() > 64)
    };
    let holds_one = |row: Split| row.count > 1 && !row.unclosed && row.values(sample).any(is_grid);
    sample.contains(&b'"')
        && DELIMITERS
            .iter()
            .any(|&delimiter| rows(sample, 0, delimiter).take(3).any(holds_one))
}

/// `None` if the sample is no table, or is as well read as a list of lines.
pub(in crate::format) fn detect(sample: &[u8], hints: &Hints) -> Result<Option<Detected>, Trouble> {
    let forced = hints.format == Some(Format::Csv) || hints.delimiter.is_some();
    let present = |delimiter: &u8| memchr::memchr(*delimiter, sample).is_some();
    let delimiters: Vec<u8> = hints.delimiter.map_or_else(
        || DELIMITERS.into_iter().filter(present).collect(),
        |d| vec![d],
    );
    let trials = delimiters
        .into_iter()
        .rev()
        .map(|delimiter| Trial::new(sample, delimiter, hints));
    let trial = match trials.max_by_key(Trial::score) {
        Some(trial) if trial.score() > 0 || hints.delimiter.is_some() => trial,
        _ if forced => Trial::new(sample, b',', hints),
        _ => return Ok(None),
    };
    let (delimiter, width) = (trial.delimiter, trial.width());
    let head = trial.head(width, hints);
    let header = head.header().and_then(|text| {
        Split::new(text, 0, delimiter, true)
            .ok()
            .map(|row| (text, row))
    });
    let lower_case = header.as_ref().map(|(text, row)| names(text, row));

    let mut tallies: Vec<Tally> = header
        .iter()
        .flat_map(|(text, row)| row.values(text))
        .map(Tally::named)
        .collect();
    if let (Some(tally), Some(names)) = (tallies.first_mut(), &lower_case)
        && tally
            .name
            .as_ref()
            .is_some_and(|name| name.starts_with(b"#"))
    {
        tally.name = Some(names[0].clone());
    }
    let mut body = Vec::new();
    for row in rows(sample, head.text.len(), delimiter) {
        tallies.resize_with(tallies.len().max(row.fields.len()), Tally::default);
        row.fields
            .iter()
            .zip(&mut tallies)
            .for_each(|(field, tally)| tally.add(&Field::within(sample, field.clone()).cells));
        body.extend(
            (has_cell_fields(sample, &row) && body.len() < ENOUGH_ROWS as usize).then_some(row),
        );
        if body.len() >= ENOUGH_ROWS as usize
            || tallies.iter().any(|tally| tally.sparse >= ENOUGH_ROWS)
        {
            break;
        }
    }

    let (columns, words, doubt) = if hints.puzzle.is_none()
        && tallies.iter().all(|t| t.grids() < body.len() as u32)
        && !body.is_empty()
    {
        (
            cell_columns(sample, &body, width, lower_case.as_deref()),
            "one cell to a column".into(),
            None,
        )
    } else {
        let choice = columns::choose(&tallies, hints)?;
        let (puzzle, solution) = choice
            .as_ref()
            .map_or((0, None), |choice| (choice.puzzle, choice.solution));
        let (words, doubt) =
            choice.map_or_else(Default::default, |choice| (choice.words, choice.doubt));
        // The lines format reads a plain list just as well, and allows any separator on any line.
        let is_list = puzzle == 0
            && solution.is_none()
            && doubt.is_none()
            && lower_case.is_none()
            && !sample.contains(&b'"');
        if is_list && !forced && hints.puzzle.is_none() {
            return Ok(None);
        }
        (Columns::Whole { puzzle, solution }, words, doubt)
    };
    let name = match delimiter {
        b',' => "commas".into(),
        b';' => "semicolons".into(),
        b'\t' => "tabs".into(),
        _ => format!("{:?}", char::from(delimiter)),
    };
    let words = if words.is_empty() {
        name
    } else {
        format!("{name}, {words}")
    };
    Ok(Some(Detected::rows(
        Dialect::Csv(Table {
            delimiter,
            width,
            header: lower_case,
            columns,
        }),
        head,
        words,
        doubt,
    )))
}

/// Sets aside the columns at either end that hold no cells: ids, ratings, or the nothing after a
/// final delimiter.
fn cell_columns(
    sample: &[u8],
    rows: &[Split],
    width: usize,
    header: Option<&[Vec<u8>]>,
) -> Columns {
    let usual: Vec<Vec<&[u8]>> = rows
        .iter()
        .filter(|row| row.count == width)
        .map(|row| row.values(sample).collect())
        .collect();
    let column = |index: usize| usual.iter().filter_map(move |row| row.get(index).copied());
    let is_other = |&index: &usize| {
        2 * column(index).filter(|value| !is_cell_value(value)).count() > usual.len()
    };
    let solutions = width > 140;
    let spare = width.saturating_sub(81 << u8::from(solutions));

    let mut before = (0..spare).rev().find(is_other).map_or(0, |index| index + 1);
    let mut after = (width - (spare - before)..width)
        .find(is_other)
        .map_or(0, |index| width - index);
    let numbers: Vec<Option<u64>> = column(0)
        .map(|value| str::from_utf8(value).ok()?.parse().ok())
        .collect();
    let counts_up = numbers.len() > 1
        && numbers
            .windows(2)
            .all(|pair| pair[0].is_some() && pair[0] < pair[1]);
    let named_id =
        header.is_some_and(|names| matches!(&names[0][..], b"" | b"id" | b"index" | b"no" | b"n"));
    if before == 0 && after < spare && (counts_up || named_id) {
        before = 1;
    }
    // A header's extra names vouch for extra columns; without one they could be extra cells.
    if header.is_some_and(|names| names.len() == width)
        || before + after + 1 == spare && column(width - 1).all(<[u8]>::is_empty)
    {
        after = spare - before;
    }
    Columns::Cells {
        before,
        after,
        solutions,
    }
}
