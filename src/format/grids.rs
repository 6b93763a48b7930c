//! Nine rows of nine cells.
//!
//! Each line is first given a [`Kind`]. Rows that touch, or have only rules and comments between
//! them, make a run. Short runs are bands and join into a grid; a long run is cut every nine rows.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::cells::{MARKS, is_cell, join_floats, push_cell, sole_stranger};
use super::head::{Head, Opening, holds_grid};
use super::lines::{self, Lines};
use super::skip::{
    has_only_separators, is_box_drawing, is_comment, is_label, is_placeholder, is_rule,
};
use super::{Entry, Field, Flaw, Packer};
use crate::error::{ENTRY_LIMIT, Trouble};
use crate::problem::Problem;
use crate::text::{self, characters, count_characters, line_at, trim};

/// More rows than this in one run are several grids.
const LONGEST_GRID: usize = 16;
/// How many lines ahead the reader looks to tell a label from a ruined row.
const LOOKAHEAD: usize = 32;

#[derive(Debug, PartialEq)]
enum Kind {
    Empty,
    /// A comment or a rule.
    Filler,
    Label,
    /// A label, or a row that has become junk.
    Text,
    Row(Vec<u8>),
    /// An entry on one line, or something that is no label.
    Alone,
}

fn kind(line: &[u8]) -> Kind {
    if line.len() == 9 && line.iter().all(|&byte| is_cell(byte)) {
        return Kind::Row(line.to_vec());
    }
    if let Some(cells) = row_of_fields(line)
        .or_else(|| join_floats(line).filter(|cells| (7..=12).contains(&cells.len())))
    {
        return Kind::Row(cells);
    }
    let line = trim(line);
    if has_only_separators(line) {
        return Kind::Empty;
    }
    // Nine characters that start with `#` and go on with cells are a damaged row.
    if is_comment(line) && !(line.len() == 9 && line[1..].iter().all(|&byte| is_cell(byte))) {
        return Kind::Filler;
    }
    if is_label(line) {
        return Kind::Label;
    }
    if line.len() > 1000 || holds_grid(line) && !line.contains(&b'-') {
        return if holds_grid(line) {
            Kind::Alone
        } else {
            Kind::Text
        };
    }
    let cells = cells_of(line);
    let (length, blank) = (count_characters(&cells), |byte: &u8| MARKS.contains(byte));
    let known = cells
        .iter()
        .filter(|&byte| is_cell(*byte) || blank(byte))
        .count();
    let is_frame = cells.iter().filter(|byte| b"-=".contains(byte)).count() > 5
        && !cells.iter().any(u8::is_ascii_digit);
    let is_date = matches!(
        line,
        [
            b'1' | b'2',
            _,
            _,
            _,
            b'-' | b'/' | b'.',
            _,
            _,
            b'-' | b'/' | b'.',
            _,
            _,
            ..
        ]
    ) && line.len() > 9
        && [1, 2, 3, 5, 6, 8, 9]
            .iter()
            .all(|&i| line[i].is_ascii_digit());
    if cells.len() == 9
        && cells.iter().all(|byte| blank(byte) && *byte == cells[0])
        && !line.contains(&b'+')
    {
        Kind::Row(cells)
    } else if cells.is_empty() || is_rule(line) || is_frame {
        Kind::Filler
    } else if holds_grid(line) {
        Kind::Alone
    } else if 3 * known >= 2 * length && length > 3 && !is_date
        || length == 9 && sole_stranger(&cells).is_some()
    {
        Kind::Row(cells)
    } else {
        Kind::Text
    }
}

/// A row of nine delimited fields in which blanks are empty, as in a table of Markdown.
fn row_of_fields(line: &[u8]) -> Option<Vec<u8>> {
    let has = |delimiter: u8, count: usize| {
        memchr::memchr_iter(delimiter, line)
            .nth(count - 1)
            .is_some()
    };
    let (delimiter, body) = match trim(line) {
        _ if line.len() >= 200 => return None,
        [b'|', inner @ .., b'|'] if has(b'|', 10) && !has(b'|', 11) => (b'|', inner),
        _ => (
            b",;\t"
                .iter()
                .copied()
                .find(|&delimiter| has(delimiter, 7))?,
            trim_brackets(line),
        ),
    };
    let mut fields: Vec<&[u8]> = body
        .split(|&byte| byte == delimiter)
        .map(|f| &f[super::cells::unwrap(f, 0..f.len())])
        .collect();
    if fields.len() == 10 && fields[9].is_empty() {
        fields.pop();
    }
    let mut cells = Vec::with_capacity(9);
    fields.iter().for_each(|field| push_cell(field, &mut cells));
    let known = cells
        .iter()
        .filter(|&byte| is_cell(*byte) || MARKS.contains(byte))
        .count();
    let is_title = !is_cell(cells[0])
        && fields[0].len() > 1
        && fields[1..].iter().all(|field| field.is_empty());
    (fields.len() <= 12 && known + 1 >= fields.len() && !is_title).then_some(cells)
}

/// What is between a list's brackets, less any `name =` before them and any comment after.
fn trim_brackets(line: &[u8]) -> &[u8] {
    let is_open = |byte: &u8| b"[({".contains(byte);
    let Some(open) = line
        .iter()
        .rposition(is_open)
        .filter(|&open| !line[..open].iter().any(|&b| b == b',' || b == b'#'))
    else {
        return line;
    };
    let inner = &line[open + 1..];
    &inner[..inner
        .iter()
        .position(|byte| b"])}".contains(byte))
        .unwrap_or(inner.len())]
}

/// The characters of a row without its frame and any comment after it.
fn cells_of(line: &[u8]) -> Vec<u8> {
    let comment = line
        .windows(2)
        .skip(9)
        .position(|pair| pair == b" #" || pair == b"\t#" || pair == b"//");
    let is_frame =
        |c: &char| c.is_whitespace() || ",;|!+:[](){}\"'“”‘’".contains(*c) || is_box_drawing(*c);
    characters(&line[..comment.map_or(line.len(), |at| at + 9)])
        .filter(|c| !is_frame(c))
        .collect::<String>()
        .into_bytes()
}

/// Whether the sample has most of a grid: five rows of nine cells, with no one-line entry among them.
pub(super) fn is_likely(sample: &[u8]) -> bool {
    let (mut rows, mut long_lines) = (0, 0);
    for line in text::lines(sample) {
        // Most lines of other formats are settled by their length and first cells alone.
        let long = line.len() > 80
            && line.iter().filter(|&&byte| is_cell(byte)).count() > 60
            && !line.ends_with(b"e+00");
        match if long { Kind::Alone } else { kind(line) } {
            Kind::Row(cells) if cells.len() == 9 && cells.iter().any(u8::is_ascii_digit) => {
                rows += 1
            }
            Kind::Row(cells) if cells.len() == 9 && rows > 0 => rows += 1,
            Kind::Row(cells)
                if cells.len() == 9 && cells[0] != b'-' && !has_only_separators(line) =>
            {
                rows += 1
            }
            Kind::Alone => (rows, long_lines) = (0, long_lines + 1),
            _ => {}
        }
        if rows >= 5 || long_lines > super::columns::ENOUGH_ROWS {
            break;
        }
    }
    rows >= 5 || starts_with_blank_rows(sample)
}

/// A lone grid whose first rows are all dashes or empty fields, and so look like fillers.
fn starts_with_blank_rows(sample: &[u8]) -> bool {
    let rows = || {
        text::lines(sample)
            .map(kind)
            .filter(|kind| !matches!(kind, Kind::Empty | Kind::Filler | Kind::Label))
    };
    sample.len() < 1000
        && rows().count() == 9
        && rows().all(|kind| matches!(kind, Kind::Row(cells) if cells.len() == 9))
}

/// Whether a one-line entry among the grids has a solution.
pub(crate) fn has_solutions(sample: &[u8]) -> bool {
    text::lines(sample).any(|line| {
        line.len() > 162 && Lines::loose().entry(line, 0..line.len()).solution.is_some()
    })
}

pub(super) fn head(sample: &[u8]) -> Head {
    let rows_from = |at: usize| {
        let kinds = text::lines(&sample[at..])
            .map(kind)
            .filter(|kind| *kind != Kind::Filler);
        kinds
            .take_while(|kind| matches!(kind, Kind::Row(_)))
            .take(27)
            .count()
    };
    let mut head = Head::read(sample, 6, |at| {
        let (line, next) = line_at(sample, at);
        let opening = match kind(&sample[line]) {
            // pandas numbers the columns of a grid that it saves.
            Kind::Row(cells) if at == 0 && cells == b"012345678" && rows_from(next) == 9 => {
                Opening::MaybeHeader
            }
            Kind::Empty | Kind::Filler | Kind::Label => Opening::Filler,
            Kind::Text => Opening::Title,
            Kind::Row(_) | Kind::Alone => Opening::Entry,
        };
        (opening, next)
    });
    // A count has whole bands after it. Otherwise it is what is left of the first row.
    if let Some((super::head::Part::Count, line)) = head.parts.last().cloned()
        && rows_from(head.text.len()) % 3 == 2
    {
        head.parts.pop();
        head.text.truncate(line.start);
        head.count = None;
    }
    head
}

struct Line {
    number: u64,
    kind: Kind,
    /// Empty for a row or a filler.
    text: Vec<u8>,
}

struct GridRow {
    number: u64,
    cells: Vec<u8>,
}

/// Turns a file's lines, given a chunk at a time, into entries.
pub(crate) struct Reader {
    next_number: u64,
    ahead: VecDeque<Line>,
    /// The bands of the grid being built, and the run being read.
    bands: Vec<GridRow>,
    run: Vec<GridRow>,
    /// The first line and the row count of the run, including the grids already cut from it.
    run_start: u64,
    run_length: usize,
    /// The empty lines and labels before the run, and before the band before it.
    gap: usize,
    band_gap: Option<usize>,
    label: Vec<u8>,
    next_label: Option<Vec<u8>>,
    /// Whether the last grid had a label, so that the next is expected to.
    labelled: bool,
    trouble: Option<Trouble>,
}

impl Reader {
    pub(crate) fn new(head: &Head) -> Self {
        let is_label = |line: &&[u8]| matches!(kind(line), Kind::Label | Kind::Text);
        let uncounted: Vec<u8> = head.kept(true).flatten().copied().collect();
        Self {
            next_number: head.lines(),
            ahead: VecDeque::new(),
            bands: Vec::new(),
            run: Vec::new(),
            run_start: 0,
            run_length: 0,
            gap: 0,
            band_gap: None,
            label: Vec::new(),
            next_label: text::lines(&uncounted)
                .filter(is_label)
                .last()
                .map(|label| trim(label).to_vec()),
            labelled: false,
            trouble: None,
        }
    }

    /// The number of the next line, from 1.
    pub(crate) fn line(&self) -> u64 {
        self.next_number + 1
    }

    /// Takes whole lines.
    pub(crate) fn read(&mut self, text: &[u8], packer: &mut Packer<'_>) -> Result<(), Trouble> {
        for line in text::lines(text) {
            if line.len() > ENTRY_LIMIT {
                return Err(Trouble::EntryTooLong.at(self.line()));
            }
            let kind = kind(line);
            let kept = match kind {
                Kind::Alone => line,
                Kind::Label | Kind::Text => &line[..line.len().min(4096)],
                _ => &[],
            };
            // Nothing before an empty line or a one-line entry depends on what follows it.
            let lookahead = if matches!(kind, Kind::Empty | Kind::Alone) {
                0
            } else {
                LOOKAHEAD
            };
            self.ahead.push_back(Line {
                number: self.next_number,
                kind,
                text: trim(kept).to_vec(),
            });
            self.next_number += 1;
            while self.ahead.len() > lookahead {
                self.step(packer)?;
            }
        }
        Ok(())
    }

    pub(crate) fn finish(mut self, packer: &mut Packer<'_>) -> Result<(), Trouble> {
        while !self.ahead.is_empty() {
            self.step(packer)?;
        }
        self.end_run(packer)?;
        self.end_grid(packer)?;
        self.trouble.map_or(Ok(()), Err)
    }

    fn step(&mut self, packer: &mut Packer<'_>) -> Result<(), Trouble> {
        let Some(Line { number, kind, text }) = self.ahead.pop_front() else {
            return Ok(());
        };
        match kind {
            Kind::Filler => packer.skip(1),
            Kind::Row(cells) => self.add_row(GridRow { number, cells }, packer)?,
            Kind::Text | Kind::Alone if self.is_ruined_row(&kind, &text) => {
                self.add_row(
                    GridRow {
                        number,
                        cells: text[..text.len().min(200)].to_vec(),
                    },
                    packer,
                )?;
            }
            Kind::Empty => {
                self.end_run(packer)?;
                self.gap += 1;
                packer.skip(1);
            }
            Kind::Label | Kind::Text if !text.starts_with(b"<") && !is_placeholder(&text) => {
                self.end_run(packer)?;
                self.gap += 1;
                self.next_label = Some(text);
                packer.skip(1);
            }
            _ => {
                self.end_run(packer)?;
                self.end_grid(packer)?;
                let entry = Lines::loose().entry(&text, 0..text.len());
                let mut fields: Vec<_> = [Some(&entry.puzzle), entry.solution.as_ref()]
                    .iter()
                    .flatten()
                    .map(|f| f.at.clone())
                    .collect();
                fields.sort_by_key(|field| field.start);
                let note = self
                    .next_label
                    .take()
                    .unwrap_or_else(|| lines::note(&text, &fields));
                packer.push(number, entry, &note)?;
            }
        }
        Ok(())
    }

    /// Whether text stands where a row is needed: it completes the bands on either side of it.
    fn is_ruined_row(&self, kind: &Kind, text: &[u8]) -> bool {
        let following = self.ahead.iter().filter(|line| line.kind != Kind::Filler);
        let after = following
            .take_while(|line| matches!(line.kind, Kind::Row(_)))
            .take(18)
            .count();
        let before = self.run.len() % 9;
        if *kind == Kind::Alone && text.len() >= 81 {
            return false;
        }
        match (before, after) {
            (0, 0) => false,
            (0, _) => {
                after % 3 == 2
                    && (self.next_label.is_some() || !self.labelled || !self.bands.is_empty())
            }
            (8, _) => true,
            (_, 18) => !before.is_multiple_of(3),
            _ => (before + 1 + after).is_multiple_of(3) && (after == 0 || after % 9 != 0),
        }
    }

    fn has_dot_blanks(&self) -> bool {
        self.bands
            .iter()
            .chain(&self.run)
            .any(|row| row.cells.contains(&b'.') || row.cells.contains(&b'0'))
    }

    fn add_row(&mut self, row: GridRow, packer: &mut Packer<'_>) -> Result<(), Trouble> {
        // Nine dashes between the bands of a grid whose blanks are dots can only be a rule.
        if is_dashes(&row) && self.run.len().is_multiple_of(3) && self.has_dot_blanks() {
            packer.skip(1);
            return Ok(());
        }
        if self.run_length == 0 {
            self.run_start = row.number;
        }
        self.run.push(row);
        self.run_length += 1;
        if self.run_length > LONGEST_GRID && self.run.len() > 9 {
            self.end_grid(packer)?;
            self.start_grid();
            self.bands.extend(self.run.drain(..9));
            self.end_grid(packer)?;
        }
        Ok(())
    }

    fn start_grid(&mut self) {
        self.labelled = self.next_label.is_some();
        self.label = self.next_label.take().unwrap_or_default();
        self.band_gap = None;
    }

    fn end_run(&mut self, packer: &mut Packer<'_>) -> Result<(), Trouble> {
        // Nine dashes above a grid are a row until its other rows say otherwise.
        let spare = self.run.len() % 9;
        if self.run.len() > 9 && self.has_dot_blanks() && self.run[..spare].iter().all(is_dashes) {
            self.run.drain(..spare);
            self.run_length -= spare;
            packer.skip(spare as u64);
        }
        let (length, gap) = (std::mem::take(&mut self.run_length), self.gap);
        if length == 0 {
            return Ok(());
        }
        if length > LONGEST_GRID && length % 9 != 0 && self.trouble.is_none() {
            let words = format!(
                "{length} rows run on without a break, which is no whole number of grids; a row is missing or extra"
            );
            self.trouble = Some(Trouble::Other(words).at(self.run_start + 1));
        }
        // A gap wider than the one between its bands ends a grid. So does a label, unless whole bands
        // meet at it and it is not of the kind that began the grid.
        let is_between_bands = |label: &Vec<u8>| {
            length == 3
                && self.bands.len().is_multiple_of(3)
                && wording(label) != wording(&self.label)
        };
        let joins = (1..9).contains(&self.bands.len())
            && (length <= 4 || self.bands.len() + length == 9 && length == 6)
            && self.bands.len() + length <= 10
            && self.band_gap.is_none_or(|usual| gap <= usual)
            && self.next_label.as_ref().is_none_or(is_between_bands);
        if joins {
            (self.band_gap, self.next_label) = (Some(gap), None);
        } else {
            self.end_grid(packer)?;
            self.start_grid();
        }
        self.gap = 0;
        self.bands.append(&mut self.run);
        if self.bands.len() >= 9 || length > 4 && length != 6 {
            self.end_grid(packer)
        } else {
            Ok(())
        }
    }

    fn end_grid(&mut self, packer: &mut Packer<'_>) -> Result<(), Trouble> {
        let Some(first) = self.bands.first() else {
            return Ok(());
        };
        let mut words = Vec::new();
        if self.bands.len() != 9 {
            words.push(format!(
                "{} row{}, not 9",
                self.bands.len(),
                if self.bands.len() == 1 { "" } else { "s" }
            ));
        }
        for (index, row) in self.bands.iter().enumerate() {
            match count_characters(&row.cells) {
                9 => {}
                length => words.push(format!(
                    "row {} (line {}) has {length} cells, not 9",
                    index + 1,
                    row.number + 1
                )),
            }
        }
        let flaw = (!words.is_empty()).then(|| Flaw(Problem::WrongLength, words.join("; ").into()));
        let (line, mut cells) = (first.number, Vec::with_capacity(81));
        self.bands.drain(..).for_each(|row| cells.extend(row.cells));
        packer.push(
            line,
            Entry::from(Field {
                at: 0..0,
                cells: Cow::Owned(cells),
                flaw,
            }),
            &self.label,
        )
    }
}

/// What labels of one kind share.
fn wording(label: &[u8]) -> Vec<u8> {
    label
        .iter()
        .filter(|byte| !byte.is_ascii_digit())
        .copied()
        .collect()
}

fn is_dashes(row: &GridRow) -> bool {
    row.cells == b"---------"
}
