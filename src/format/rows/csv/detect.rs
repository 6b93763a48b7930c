//! Finds a table's delimiter, header and columns.

use super::guess::Guesser;
use super::split::{CsvRow, FIELD_LIMIT, SplitRow, too_many_columns};
use super::table::Csv;
use crate::error::ReadError;
use crate::format::cells::{self, is_cell, is_separator};
use crate::format::classify::{Class, Classifier, is_rating};
use crate::format::extra::BoardSearch;
use crate::format::head::{Head, HeadRow};
use crate::format::names::{is_puzzle_name, is_solution_name};
use crate::format::numbering::SAMPLE_ROWS;
use crate::format::pieces;
use crate::format::skip::{is_comment, is_filler};
use crate::format::table::{Part, cells_of_part, survey};
use crate::format::{Field, Format, Layout, ReadOptions};
use crate::text::{line_at, trim};

/// In order of preference. A comma comes last, as it also stands inside numbers and lists.
const DELIMITERS: [u8; 4] = *b"\t;|,";
/// A row with this many fields of one cell has a board, or what is left of one.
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

/// The rows from `at` on that are not fillers. A comment is one line, whatever its quotes, and is a
/// row if it has `width` fields.
fn rows(
    sample: &[u8],
    mut at: usize,
    delimiter: u8,
    width: Option<usize>,
) -> impl Iterator<Item = SplitRow> {
    std::iter::from_fn(move || {
        while at < sample.len() {
            let (line, next) = line_at(sample, at);
            if is_filler(&sample[line.clone()]) {
                let row = SplitRow::new(&sample[..next], at, delimiter, true).ok()?;
                at = next;
                if Some(row.count) == width && is_comment(trim(&sample[line])) {
                    return Some(row);
                }
                continue;
            }
            let row = SplitRow::new(sample, at, delimiter, true).ok()?;
            at = row.next;
            return Some(row);
        }
        None
    })
}

/// Whether a field is a board, intact or damaged, and nothing else.
fn is_board_field(value: &[u8], classifier: Classifier) -> bool {
    let cells = Field::within(value, 0..value.len()).cells;
    match classifier.classify(&cells) {
        Class::Text => false,
        Class::Rounded => true,
        _ => !cells.iter().any(|&byte| is_separator(byte)),
    }
}

/// Whether the fields count 0, 1, 2, …, as in the header that pandas gives unnamed columns.
fn is_numbered(sample: &[u8], row: &SplitRow) -> bool {
    let numbers: Vec<i64> = row.values(sample).filter_map(cells::whole_number).collect();
    let counts_up = numbers
        .windows(2)
        .all(|pair| pair[1] == pair[0] + 1 || pair[1] == numbers[0]);
    let filled = row.values(sample).filter(|value| !value.is_empty()).count();
    match numbers[..] {
        // `id,1,2,…,81,solution`. No row of a board counts this far.
        [0 | 1, .., last] if last > 26 => counts_up,
        // `,0,1`
        [0, 1, ..] => counts_up && filled == numbers.len() && numbers.is_sorted(),
        _ => false,
    }
}

/// Whether the fields are names such as `c0`, `c1`, …, which together have digits enough for a board.
fn names_parts(sample: &[u8], row: &SplitRow, classifier: Classifier) -> bool {
    let names = row.values(sample).filter(|value| match value {
        [first, .., last] => {
            first.is_ascii_alphabetic()
                && last.is_ascii_digit()
                && cells_of_part(value, classifier).is_empty()
        }
        _ => false,
    });
    names.count() >= classifier.usual_side()
        && !row
            .values(sample)
            .any(|value| is_board_field(value, classifier))
}

/// Whether many fields are one cell each, or a board's worth are one row each.
fn has_parts(sample: &[u8], row: &SplitRow, classifier: Classifier) -> bool {
    let side = classifier.usual_side();
    if row.count < side {
        return false;
    }
    let lengths: Vec<usize> = row
        .values(sample)
        .map(|value| cells_of_part(value, classifier).len())
        .collect();
    let count = |cells: usize| lengths.iter().filter(|&&length| length == cells).count();
    count(1) >= MANY_CELLS.min(side * side) || count(side) >= side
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
        for row in rows(sample, 0, delimiter, None) {
            let has_board = row.values(sample).any(|v| is_board_field(v, classifier));
            if row.count > 1 && (has_board || has_parts(sample, &row, classifier)) {
                trial.candidates += 1;
                trial.widths.push(row.count);
            } else if classifier.is_on_line(&sample[row.fields[0].start..row.end])
                && !names_parts(sample, &row, classifier)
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

    fn has_known_name(&self, row: &SplitRow) -> bool {
        let told = [&self.options.puzzle, &self.options.solution];
        row.names(self.sample).any(|name| {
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

    /// R, and pandas with `index_label=False`, write an index that the header has no field for. The
    /// rows from `start` on are also a field longer if they only end in a delimiter, or in a remark.
    fn has_index(&self, start: usize, width: usize) -> bool {
        let rows = rows(self.sample, start, self.delimiter, None).take(SAMPLE_ROWS);
        let rows = Vec::from_iter(rows.filter(|row| row.count == width));
        let starts_with_board = |row: &SplitRow| {
            row.values(self.sample)
                .take(1)
                .any(|value| is_board_field(value, self.options.classifier()))
        };
        let ends_in_delimiter =
            |row: &SplitRow| row.fields.last().is_some_and(|last| last.is_empty());
        !rows.iter().all(ends_in_delimiter) && !rows.iter().any(starts_with_board)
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

    /// The kind of the row at `at`, and its end. `above` is the kind of the row before it.
    fn judge(&self, at: usize, width: usize, above: HeadRow) -> (HeadRow, usize) {
        let (line, next) = line_at(self.sample, at);
        let is_commented = is_comment(trim(&self.sample[line]));
        let end = if is_commented {
            next
        } else {
            self.sample.len()
        };
        let Ok(row) = SplitRow::new(&self.sample[..end], at, self.delimiter, true) else {
            return (HeadRow::Entry, next);
        };
        let kind = if is_numbered(self.sample, &row)
            || names_parts(self.sample, &row, self.options.classifier())
        {
            HeadRow::MaybeHeader
        } else if is_commented {
            self.judge_comment(&row, width)
        } else {
            match HeadRow::of(&self.sample[at..row.end], self.options.classifier()) {
                HeadRow::Title => self.judge_title(&row, width, above),
                kind => kind,
            }
        };
        (kind, row.next)
    }

    /// An id or a header may start with `#`.
    fn judge_comment(&self, row: &SplitRow, width: usize) -> HeadRow {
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
    fn judge_title(&self, row: &SplitRow, width: usize, above: HeadRow) -> HeadRow {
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
        let has_number = row.values(self.sample).any(is_rating);
        if is_usual && filled > 1 && row.values(self.sample).any(is_remnant) {
            HeadRow::Entry
        } else if is_usual && above == HeadRow::MaybeHeader && has_number {
            // `1,oops` under `id,x`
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
        for row in rows(sample, 0, delimiter, None).take(2 * SAMPLE_ROWS) {
            let spanning = row.values(sample).filter(|value| value.contains(&b'\n'));
            let mut joined = spanning.filter_map(pieces::join);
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

/// Whether the sample has several rows that some delimiter splits alike, whatever is in them.
pub(crate) fn is_table(sample: &[u8]) -> bool {
    DELIMITERS.into_iter().any(|delimiter| {
        let widths: Vec<usize> = rows(sample, 0, delimiter, None)
            .take(SAMPLE_ROWS)
            .map(|row| row.count)
            .collect();
        widths.len() > 1 && widths[0] > 1 && widths.iter().all(|&width| width == widths[0])
    })
}

/// `None` if the sample is no table of boards, or is as well read as a list of lines.
pub(crate) fn detect(
    sample: &[u8],
    options: &ReadOptions,
) -> Result<Option<(Csv, Head, Layout)>, ReadError> {
    let Some(trial) = best_trial(sample, options) else {
        return Ok(None);
    };
    let delimiter = trial.delimiter;
    let width = trial.width();
    if width > FIELD_LIMIT {
        return Err(too_many_columns());
    }
    let mut above = HeadRow::Filler;
    let head = Head::read(sample, |at| {
        let judged = trial.judge(at, width, above);
        above = judged.0;
        judged
    });
    let mut header: Option<Vec<Vec<u8>>> = head.header().and_then(|text| {
        let row = SplitRow::new(text, 0, delimiter, true).ok()?;
        Some(row.names(text).map(<[u8]>::to_vec).collect())
    });
    let lacks_index = header
        .as_ref()
        .is_some_and(|names| names.len() + 1 == width)
        && trial.has_index(head.text.len(), width);
    if let Some(names) = header.as_mut().filter(|_| lacks_index) {
        names.insert(0, Vec::new());
    }
    let body = rows(
        sample,
        head.text.len(),
        delimiter,
        Some(width).filter(|&width| width > 1),
    )
    .map(|split| CsvRow {
        text: sample,
        split,
    });
    let Some(roles) = survey(header.as_deref().unwrap_or_default(), body, options)? else {
        return Ok(None);
    };
    let layout = Layout {
        description: format!(
            "{}, {}",
            delimiter_name(delimiter),
            roles.layout.description
        ),
        ..roles.layout.clone()
    };
    let csv = Csv {
        search: BoardSearch::new(options),
        delimiter,
        width,
        header: header.map(|names| names.iter().map(|name| name.to_ascii_lowercase()).collect()),
        lacks_index,
        is_sheet: false,
        is_padded: head.header().is_none_or(|header| {
            let mut names = header.split(|&byte| byte == delimiter);
            names.any(|name| name.starts_with(b" ") || name.ends_with(b" "))
        }),
        guesser: Guesser::new(delimiter, &roles),
        roles,
    };
    let is_told =
        options.format.is_some() || options.delimiter.is_some() || options.puzzle.is_some();
    Ok((is_told || !is_plain_list(sample, &csv)).then_some((csv, head, layout)))
}

/// `53..7…,easy`: the lines format reads this just as well, and allows any separator on any line.
fn is_plain_list(sample: &[u8], csv: &Csv) -> bool {
    let roles = &csv.roles;
    let starts_with_puzzle = roles.puzzle.columns[0] == 0 && roles.puzzle.part != Part::Cell;
    let has_nothing_else = roles.solution.is_none()
        && csv.header.is_none()
        && roles.layout.ambiguity.is_none()
        && roles.layout.tie.is_none();
    starts_with_puzzle && has_nothing_else && !sample.contains(&b'"')
}

fn delimiter_name(delimiter: u8) -> String {
    match delimiter {
        b',' => "commas".into(),
        b';' => "semicolons".into(),
        b'\t' => "tabs".into(),
        _ => format!("{:?}", char::from(delimiter)),
    }
}
