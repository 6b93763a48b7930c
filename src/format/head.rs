//! What comes before a file's first entry: titles, a count line and a header.

use std::ops::Range;

use super::cells::is_cell_or_mark;
use super::cells::is_separator;
use super::classify::Classifier;
use super::extra::Leftovers;
use super::extra::{BoardSearch, Context, ExtraBoard, ExtraBoards};
use super::skip::{is_filler, is_label};
use crate::text::{self, BOM, count_line_ends, line_at, printable, trim};

/// A longer number is more likely what is left of a puzzle than a count.
const LONGEST_COUNT: usize = 8;
/// How much of a title the summary quotes.
const LONGEST_TITLE: usize = 200;

#[derive(Clone, Debug, Default)]
pub(crate) struct Head {
    /// Every byte before the entries.
    pub(crate) text: Vec<u8>,
    /// Its rows with their line ends, after any BOM.
    rows: Vec<(HeadRow, Range<usize>)>,
    /// The number on a count line.
    pub(crate) count: Option<u64>,
}

/// What a row at the top of a file is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum HeadRow {
    /// The head has ended.
    Entry,
    /// Skipped wherever it stands.
    Filler,
    Title,
    Count,
    /// The header by its shape, if nothing but fillers follows it. Otherwise a title.
    MaybeHeader,
    /// The header by its names. Whatever follows it is an entry.
    Header,
}

impl HeadRow {
    /// What any format makes of a line, before it looks for a header.
    pub(super) fn of(line: &[u8], classifier: Classifier) -> Self {
        let line = trim(line);
        let has_only_cells = line.iter().all(|&b| is_cell_or_mark(b) || is_separator(b));
        if is_filler(line) || is_label(line) {
            Self::Filler
        } else if has_only_cells || line.contains(&0) || classifier.is_on_line(line) {
            Self::Entry
        } else {
            Self::Title
        }
    }
}

impl Head {
    /// Reads up to the first entry. `judge` takes a row's start, and gives its kind and its end.
    pub(super) fn read(sample: &[u8], mut judge: impl FnMut(usize) -> (HeadRow, usize)) -> Self {
        let mut head = Self::default();
        let mut at = if sample.starts_with(BOM) {
            BOM.len()
        } else {
            0
        };
        while at < sample.len() {
            let (line, next_line) = line_at(sample, at);
            let (mut kind, next) = judge(at);
            if head.count.is_none() && next == next_line {
                head.count = count_on(trim(&sample[line]));
                if head.count.is_some() {
                    kind = HeadRow::Count;
                }
            }
            if kind == HeadRow::Entry {
                break;
            }
            head.rows.push((kind, at..next));
            at = next;
            if kind == HeadRow::Header {
                break;
            }
        }
        head.text = sample[..at].to_vec();
        head.settle_header();
        head
    }

    /// A head that holds nothing but syntax.
    pub(super) fn of_text(text: &[u8]) -> Self {
        Self {
            text: text.to_vec(),
            ..Self::default()
        }
    }

    /// Of the rows that may be the header, only the last title is.
    fn settle_header(&mut self) {
        let mut settled = HeadRow::Header;
        for (kind, _) in self.rows.iter_mut().rev() {
            if *kind == HeadRow::MaybeHeader {
                *kind = settled;
            }
            if matches!(kind, HeadRow::Title | HeadRow::Header) {
                settled = HeadRow::Title;
            }
        }
    }

    /// Gives the last row back to the entries, if it was taken for a count.
    pub(super) fn give_back_count(&mut self) {
        if let Some((_, row)) = self.rows.pop_if(|(kind, _)| *kind == HeadRow::Count) {
            self.text.truncate(row.start);
            self.count = None;
        }
    }

    pub(crate) fn lines(&self) -> u64 {
        count_line_ends(&self.text)
    }

    fn rows_of(&self, wanted: HeadRow) -> impl Iterator<Item = &[u8]> {
        let rows = self.rows.iter().filter(move |(kind, _)| *kind == wanted);
        rows.map(|(_, row)| &self.text[row.clone()])
    }

    /// The header with its line end.
    pub(crate) fn header(&self) -> Option<&[u8]> {
        self.rows_of(HeadRow::Header).next()
    }

    pub(crate) fn titles(&self) -> Vec<String> {
        self.rows_of(HeadRow::Title)
            .map(|title| printable(trim(title), LONGEST_TITLE))
            .collect()
    }

    /// What a cleaned file keeps: all but the count, which would be wrong. After another file's
    /// entries only fillers may stay, as a title there would be an invalid entry. `header` stands
    /// in for the file's own.
    pub(crate) fn kept(&self, is_first_file: bool, header: Option<&[u8]>) -> Vec<u8> {
        let mut kept = Vec::new();
        if is_first_file && self.text.starts_with(BOM) {
            kept.extend_from_slice(BOM);
        }
        for (kind, row) in &self.rows {
            let row = &self.text[row.clone()];
            match kind {
                HeadRow::Filler => kept.extend_from_slice(row),
                HeadRow::Title if is_first_file => kept.extend_from_slice(row),
                HeadRow::Header if is_first_file => kept.extend_from_slice(header.unwrap_or(row)),
                _ => {}
            }
        }
        kept
    }

    pub(crate) fn extras(&self, search: &BoardSearch) -> ExtraBoards {
        let mut extras = ExtraBoards::default();
        let mut leftovers = Leftovers::default();
        for (position, line) in (0..).zip(text::lines(&self.text)) {
            let context = Context::of_line(line);
            leftovers.add(line, ExtraBoard { position, context }, search, &mut extras);
        }
        leftovers.end(search, &mut extras);
        extras
    }
}

/// The number on a line such as `49151`, or `8960 9` with the board's size.
fn count_on(line: &[u8]) -> Option<u64> {
    let words = line.split(|byte| b" \t,;".contains(byte));
    let mut words = words.filter(|word| !word.is_empty());
    let count = words.next()?;
    let is_alone = matches!(words.next(), None | Some(b"9" | b"81")) && words.next().is_none();
    if !is_alone || count.len() > LONGEST_COUNT || !matches!(count[0], b'1'..=b'9') {
        return None;
    }
    String::from_utf8(count.to_vec()).ok()?.parse().ok()
}
