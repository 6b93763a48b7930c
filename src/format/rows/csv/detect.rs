//! Finds a table's delimiter, header and columns.

use super::split::Split;
use super::{Columns, Csv, names};
use crate::error::ReadError;
use crate::format::cells::is_separator;
use crate::format::cells::{self, is_cell};
use crate::format::classify::{Class, Classifier};
use crate::format::columns::{self, Profile, SAMPLE_ROWS};
use crate::format::head::{Head, HeadRow};
use crate::format::names::{is_puzzle_name, is_solution_name};
use crate::format::rows::RowFile;
use crate::format::sizes::side_of;
use crate::format::skip::{is_comment, is_filler};
use crate::format::strays::StraySearch;
use crate::format::{Field, Format, Layout, ReadOptions};
use crate::text::{line_at, trim};

/// In order of preference. A comma comes last, as it also stands inside numbers and lists.
const DELIMITERS: [u8; 4] = *b"\t;|,";
/// A row with this many fields, nearly all of one cell, is a board or what is left of one.
const MANY_CELLS: usize = 30;

/// How well a delimiter explains a sample, from the worst to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    None,
    /// It sets most boards apart, in this many rows.
    Boards(usize),
    /// It sets a known name apart too.
    Header(usize),
}

/// The sample as one delimiter would split it.
struct Trial<'s> {
    sample: &'s [u8],
    options: &'s ReadOptions,
    delimiter: u8,
    /// The widths of the rows that hold a board in a field of its own, or in a field for each cell.
    widths: Vec<usize>,
    /// The number of rows that hold a board in any way.
    candidates: usize,
    /// The width of a header that is known by its names.
    named_width: Option<usize>,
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
            let row = Split::new(sample, at, delimiter, true).ok()?;
            at = row.next;
            return Some(row);
        }
        None
    })
}

/// Whether a field is a board, sound or damaged, and nothing else.
fn is_board_field(value: &[u8], classifier: Classifier) -> bool {
    let cells = Field::within(value, 0..value.len()).cells;
    match classifier.classify(&cells) {
        Class::Text => false,
        Class::Rounded => true,
        _ => !cells.iter().any(|&byte| is_separator(byte)),
    }
}

/// Whether a value is one cell of a board with this side, or a token for one.
fn is_cell_value(value: &[u8], side: usize) -> bool {
    let mut cell = Vec::new();
    cells::push_value(value, &mut cell);
    let number = cells::whole_number(value);
    cell.len() == 1 || number.is_some_and(|number| (-1..=side as i64 + 1).contains(&number))
}

/// Whether the fields count 0, 1, 2, ..., as in the header that pandas gives unnamed columns.
fn is_numbered(sample: &[u8], row: &Split) -> bool {
    let values = row.values(sample).skip_while(|value| value.is_empty());
    let values: Vec<&[u8]> = values.collect();
    // Counting from 1 could be a row of a board, unless it goes beyond 9.
    let first = usize::from(row.count > 9 && values.first() == Some(&&b"1"[..]));
    let mut numbered = values.iter().zip(first..);
    values.len() > 1 && numbered.all(|(value, number)| *value == number.to_string().as_bytes())
}

/// Whether the fields are names such as `c0`, `c1`, ..., which together have digits enough for a board.
fn names_cells(sample: &[u8], row: &Split) -> bool {
    let is_name = |value: &&[u8]| matches!(value, [first, .., last] if first.is_ascii_alphabetic() && last.is_ascii_digit());
    row.count >= MANY_CELLS && 4 * row.values(sample).filter(is_name).count() > 3 * row.count
}

impl<'s> Trial<'s> {
    fn new(sample: &'s [u8], delimiter: u8, options: &'s ReadOptions) -> Self {
        let classifier = options.classifier();
        let mut trial = Self {
            sample,
            options,
            delimiter,
            widths: Vec::new(),
            candidates: 0,
            named_width: None,
        };
        for row in rows(sample, 0, delimiter) {
            let has_board = row.values(sample).any(|v| is_board_field(v, classifier));
            if row.count > 1 && (has_board || trial.has_cell_fields(&row)) {
                trial.candidates += 1;
                trial.widths.push(row.count);
            } else if classifier.is_on_line(&sample[row.fields[0].start..row.end])
                && !names_cells(sample, &row)
            {
                trial.candidates += 1;
            } else if trial.candidates == 0 && row.count > 1 && trial.has_known_name(&row) {
                trial.named_width = Some(row.count);
            }
            if trial.candidates >= SAMPLE_ROWS {
                break;
            }
        }
        trial
    }

    fn side(&self) -> usize {
        self.options.classifier().usual_side()
    }

    /// The highest value of a cell in a row with this many fields.
    fn highest_cell(&self, width: usize) -> usize {
        side_of(width).unwrap_or(0).max(self.side())
    }

    fn has_cell_fields(&self, row: &Split) -> bool {
        let values = row.values(self.sample);
        let cells = values.filter(|value| is_cell_value(value, self.highest_cell(row.count)));
        row.count >= MANY_CELLS.min(self.side().pow(2)) && 4 * cells.count() > 3 * row.count
    }

    fn has_known_name(&self, row: &Split) -> bool {
        let told = [&self.options.puzzle, &self.options.solution];
        names(self.sample, row).iter().any(|name| {
            let is_told = told.into_iter().flatten().any(|c| c.is_named(name));
            is_puzzle_name(name) || is_solution_name(name) || is_told
        })
    }

    fn fit(&self) -> Fit {
        let rows = self.widths.len();
        if self.named_width.is_some() && (rows > 0 || self.candidates == 0) {
            Fit::Header(rows)
        } else if 2 * rows > self.candidates {
            Fit::Boards(rows)
        } else {
            Fit::None
        }
    }

    /// The commonest number of fields.
    fn width(&self) -> usize {
        let mut widths = self.widths.clone();
        widths.sort_unstable();
        let commonest = widths.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
        commonest
            .map(|run| run[0])
            .or(self.named_width)
            .unwrap_or(1)
    }

    /// The kind of the row at `at`, and its end.
    fn judge(&self, at: usize, width: usize) -> (HeadRow, usize) {
        let (line, next) = line_at(self.sample, at);
        let is_commented = is_comment(trim(&self.sample[line]));
        let end = if is_commented {
            next
        } else {
            self.sample.len()
        };
        let Ok(row) = Split::new(&self.sample[..end], at, self.delimiter, true) else {
            return (HeadRow::Entry, next);
        };
        let kind = if is_numbered(self.sample, &row) || names_cells(self.sample, &row) {
            HeadRow::MaybeHeader
        } else if is_commented {
            self.judge_comment(&row, width)
        } else {
            match HeadRow::of(&self.sample[at..row.end], self.options.classifier()) {
                HeadRow::Title => self.judge_title(&row, width),
                kind => kind,
            }
        };
        (kind, row.next)
    }

    /// An id or a header may start with `#`.
    fn judge_comment(&self, row: &Split, width: usize) -> HeadRow {
        let classifier = self.options.classifier();
        let mut values = row.values(self.sample);
        if row.count != width || width == 1 || row.unclosed {
            HeadRow::Filler
        } else if values.any(|value| classifier.classify(value).may_be_board()) {
            HeadRow::Entry
        } else if self.named_width.is_none() && self.has_known_name(row) {
            HeadRow::Header
        } else {
            HeadRow::Filler
        }
    }

    /// A title in a spreadsheet's first cell is padded to the width with empty fields, so the
    /// number of filled ones tells it from a header.
    fn judge_title(&self, row: &Split, width: usize) -> HeadRow {
        let is_usual = row.count == width && !row.unclosed;
        let filled = row.values(self.sample).filter(|v| !v.is_empty()).count();
        if self.has_known_name(row) {
            let fits = is_usual || self.named_width == Some(row.count);
            return match (fits, filled > 1 || width == 1) {
                (true, true) => HeadRow::Header,
                (true, false) if is_usual => HeadRow::MaybeHeader,
                _ => HeadRow::Title,
            };
        }
        if is_usual && filled > 1 && row.values(self.sample).any(is_remnant) {
            HeadRow::Entry
        } else if is_usual && 2 * filled >= width {
            HeadRow::MaybeHeader
        } else {
            HeadRow::Title
        }
    }
}

/// Whether a value has too many cells to be a column's name.
fn is_remnant(value: &[u8]) -> bool {
    const LONGEST_YEAR: usize = 4;
    value.len() > LONGEST_YEAR && value.iter().all(|&byte| is_cell(byte))
}

/// Whether one of the first rows has a whole board in one field, over several lines.
pub(crate) fn has_quoted_grids(sample: &[u8], classifier: Classifier) -> bool {
    if !sample.contains(&b'"') {
        return false;
    }
    for delimiter in DELIMITERS {
        for row in rows(sample, 0, delimiter).take(2 * SAMPLE_ROWS) {
            let spanning = row.values(sample).filter(|value| value.contains(&b'\n'));
            let mut joined = spanning.filter_map(cells::join);
            let has_board = joined.any(|cells| classifier.classify(&cells).is_board());
            if has_board && row.count > 1 && !row.unclosed {
                return true;
            }
        }
    }
    false
}

fn best_trial<'s>(sample: &'s [u8], options: &'s ReadOptions) -> Option<Trial<'s>> {
    if let Some(delimiter) = options.delimiter {
        return Some(Trial::new(sample, delimiter, options));
    }
    // Of equally good trials, the last counts.
    let present = DELIMITERS.into_iter().rev().filter(|d| sample.contains(d));
    let trials = present.map(|delimiter| Trial::new(sample, delimiter, options));
    let best = trials.max_by_key(Trial::fit);
    let is_forced = options.format == Some(Format::Csv);
    best.filter(|trial| trial.fit() > Fit::None)
        .or_else(|| is_forced.then(|| Trial::new(sample, b',', options)))
}

/// `None` if the sample is no table, or is as well read as a list of lines.
pub(crate) fn detect(sample: &[u8], options: &ReadOptions) -> Result<Option<RowFile>, ReadError> {
    let Some(trial) = best_trial(sample, options) else {
        return Ok(None);
    };
    let width = trial.width();
    let head = Head::read(sample, |at| trial.judge(at, width));
    let mut csv = Csv {
        classifier: options.classifier(),
        search: StraySearch::new(options),
        delimiter: trial.delimiter,
        width,
        header: None,
        columns: Columns::Whole {
            puzzle: 0,
            solution: None,
        },
        is_named: false,
    };
    let mut profiles = Vec::new();
    if let Some(text) = head.header()
        && let Some(row) = csv.split(text)
    {
        csv.header = Some(names(text, &row));
        for name in row.values(text) {
            profiles.push(Profile::named(trim(
                name.strip_prefix(b"#").unwrap_or(name),
            )));
        }
    }
    let cell_rows = survey(&trial, head.text.len(), &mut profiles);

    let mut layout = Layout::default();
    let mut puzzle_columns = profiles.iter().filter(|profile| profile.has_blanks());
    let has_cell_columns = options.puzzle.is_none()
        && !cell_rows.is_empty()
        && puzzle_columns.all(|profile| profile.boards() < cell_rows.len());
    if has_cell_columns {
        csv.columns = cell_columns(&trial, &cell_rows, &csv);
        layout.describe("one cell to a column");
        layout.has_solutions = matches!(
            csv.columns,
            Columns::Cells {
                has_solutions: true,
                ..
            }
        );
    } else if let Some(choice) = columns::choose(&profiles, options)? {
        csv.columns = Columns::Whole {
            puzzle: choice.puzzle,
            solution: choice.solution,
        };
        csv.is_named = choice.is_named;
        layout = choice.layout;
    }
    if is_plain_list(&trial, &csv, &layout) {
        return Ok(None);
    }
    let columns = std::mem::replace(&mut layout.description, delimiter_name(csv.delimiter));
    layout.describe(&columns);
    Ok(Some(RowFile {
        rows: Box::new(csv),
        head,
        layout,
    }))
}

/// Profiles the first rows from `at` on, and returns those that have a field for each cell.
fn survey(trial: &Trial<'_>, at: usize, profiles: &mut Vec<Profile>) -> Vec<Split> {
    let classifier = trial.options.classifier();
    let mut cell_rows = Vec::new();
    for row in rows(trial.sample, at, trial.delimiter) {
        if profiles.len() < row.fields.len() {
            profiles.resize_with(row.fields.len(), Profile::default);
        }
        for (field, profile) in row.fields.iter().zip(profiles.iter_mut()) {
            profile.add(
                classifier,
                &Field::within(trial.sample, field.clone()).cells,
            );
        }
        if trial.has_cell_fields(&row) {
            cell_rows.push(row);
        }
        if cell_rows.len() >= SAMPLE_ROWS || columns::is_enough(profiles) {
            break;
        }
    }
    cell_rows
}

/// The lines format reads a plain list just as well, and allows any separator on any line.
fn is_plain_list(trial: &Trial<'_>, csv: &Csv, layout: &Layout) -> bool {
    let options = trial.options;
    let is_told =
        options.format.is_some() || options.delimiter.is_some() || options.puzzle.is_some();
    matches!(
        csv.columns,
        Columns::Whole {
            puzzle: 0,
            solution: None
        }
    ) && csv.header.is_none()
        && layout.ambiguity.is_none()
        && !trial.sample.contains(&b'"')
        && !is_told
}

fn delimiter_name(delimiter: u8) -> String {
    match delimiter {
        b',' => "commas".into(),
        b';' => "semicolons".into(),
        b'\t' => "tabs".into(),
        _ => format!("{:?}", char::from(delimiter)),
    }
}

/// Sets aside the columns at either end that hold no cells: ids, ratings, or the nothing after a
/// final delimiter.
fn cell_columns(trial: &Trial<'_>, rows: &[Split], csv: &Csv) -> Columns {
    let width = csv.width;
    let mut columns: Vec<Vec<&[u8]>> = vec![Vec::new(); width];
    for row in rows.iter().filter(|row| row.count == width) {
        for (column, value) in columns.iter_mut().zip(row.values(trial.sample)) {
            column.push(value);
        }
    }
    let is_other: Vec<bool> = columns
        .iter()
        .map(|c| holds_no_cells(c, trial.highest_cell(width)))
        .collect();
    // The size is the one that the columns of cells make exactly, or else the usual one.
    let cell_count = is_other.iter().filter(|&&other| !other).count();
    let usual = trial.side().pow(2);
    let is_other_size = cell_count != 2 * usual && side_of(cell_count).is_some();
    let cells = if is_other_size { cell_count } else { usual };
    let has_solutions = 4 * width >= 7 * cells;
    let spare = width.saturating_sub(if has_solutions { 2 * cells } else { cells });

    let last_before = is_other[..spare].iter().rposition(|&other| other);
    let mut before = last_before.map_or(0, |index| index + 1);
    let tail = &is_other[width - (spare - before)..];
    let mut after = tail
        .iter()
        .position(|&other| other)
        .map_or(0, |index| tail.len() - index);
    let header = csv.header.as_deref();
    let is_named_id = header.is_some_and(|names| is_id_name(&names[0]));
    if before == 0 && after < spare && (is_named_id || counts_up(&columns[0])) {
        before = 1;
    }
    // A header's extra names vouch for extra columns. Without one they could be extra cells.
    let ends_empty = columns[width - 1].iter().all(|value| value.is_empty());
    if header.is_some_and(|names| names.len() == width) || before + after + 1 == spare && ends_empty
    {
        after = spare - before;
    }
    Columns::Cells {
        before,
        cells,
        has_solutions,
        after,
    }
}

fn holds_no_cells(values: &[&[u8]], side: usize) -> bool {
    let others = values.iter().filter(|value| !is_cell_value(value, side));
    2 * others.count() > values.len()
}

fn is_id_name(name: &[u8]) -> bool {
    matches!(name, b"" | b"id" | b"index" | b"no" | b"n")
}

fn counts_up(values: &[&[u8]]) -> bool {
    let numbers: Option<Vec<i64>> = values.iter().map(|v| cells::whole_number(v)).collect();
    numbers.is_some_and(|numbers| numbers.len() > 1 && numbers.is_sorted_by(|a, b| a < b))
}
