//! Makes a template of a grid with the lines above it, and finds where a file of them can be cut.

use std::ops::Range;
use std::sync::Arc;

use super::file::GridFile;
use super::line::LineKind;
use super::reader::GridReader;
use crate::format::Fields;
use crate::format::records::packed::Records;
use crate::format::skip::has_only_separators;
use crate::format::template::{Example, ExampleBoard, Fit, Gap, Gathered, Template};
use crate::text::{self, count_bytes, line_at, line_before, trim};

/// The entries of the sample that are tried as examples.
const TRIED_ENTRIES: usize = 8;
/// A cut is sought in this many lines at either end of a text.
const CUT_REACH: usize = 256;
/// The longest number that a label may have.
const MOST_DIGITS: usize = 9;
/// A board with fewer blanks may be taken for a damaged solution.
const FEWEST_BLANKS: usize = 9;

/// A *record* is the lines from the end of one entry's last row to the end of the next one's.
pub(super) struct GridTemplate {
    pub(super) template: Template,
    pub(super) lines: u64,
    /// The lines before its first row.
    pub(super) first_row: u64,
    /// The lines that are no rows.
    pub(super) skipped_lines: u64,
}

impl GridTemplate {
    pub(super) fn of(file: &GridFile<'_>) -> Option<Self> {
        let (reader, sample) = (&file.reader, file.body);
        let entries = Some(file.first.len()).filter(|&entries| entries > TRIED_ENTRIES)?;
        let lines = lines_of(reader, sample);
        let rows_per_entry = if file.layout.has_solutions { 18 } else { 9 };
        let last_rows = lines.iter().enumerate().filter(|(_, line)| line.is_row());
        let last_rows = last_rows.skip(rows_per_entry - 1).step_by(rows_per_entry);
        let ends: Vec<usize> = last_rows
            .map(|(number, _)| number + 1)
            .take(TRIED_ENTRIES)
            .collect();
        ends.windows(2).find_map(|record| {
            let found = Self::of_record(reader, sample, &lines[record[0]..record[1]])?;
            let fits = line_starts(sample, 0).filter(|&at| found.fit(sample, at).is_some());
            (2 * fits.count() > entries).then_some(found)
        })
    }

    fn of_record(reader: &GridReader, sample: &[u8], lines: &[SampleLine]) -> Option<Self> {
        let start = lines[0].at.start;
        let text = &sample[start..line_at(sample, lines.last()?.at.start).1];
        let place = |line: &SampleLine| line.at.start - start..line.at.end - start;
        let mut boards = Vec::new();
        // Only a grid whose rows are one run, after a gap, is read alike wherever it stands.
        for run in lines.split(SampleLine::is_gap).skip(1) {
            let rows: Vec<_> = run.iter().filter(|line| line.is_row()).map(place).collect();
            if let (Some(first), Some(last)) = (rows.first(), rows.last()) {
                boards.push(ExampleBoard::find(text, first.start..last.end, &rows)?);
            }
        }
        let (rows, others): (Vec<_>, Vec<_>) = lines.iter().partition(|line| line.is_row());
        let is_hollow = |line: &[u8]| !line.is_empty() && has_only_separators(line);
        if rows.len() != 9 * boards.len() || text::lines(text).map(trim).any(is_hollow) {
            return None;
        }
        let read = |text: &[u8]| lone_entry(reader, text);
        read(text)?;
        let numbers = others.iter().flat_map(|line| numbers_in(text, place(line)));
        let gaps = gaps_of(text, numbers.collect(), &|text| read(text).is_some());
        let example = Example::new(text, boards, gaps);
        let first_row = lines.iter().position(SampleLine::is_row)?;
        Some(Self {
            template: Template::new(&example, &read)?,
            lines: lines.len() as u64,
            first_row: first_row as u64,
            skipped_lines: others.len() as u64,
        })
    }

    /// Whether the plain reader would take these for a puzzle, and its solution if it has one.
    #[inline]
    pub(super) fn is_entry(&self, [puzzle, _]: &[Gathered; 2]) -> bool {
        !self.template.has_solutions()
            || count_bytes(&puzzle[..81], |cell| cell <= b'0') >= FEWEST_BLANKS
    }

    fn fit(&self, text: &[u8], at: usize) -> Option<Fit> {
        let (fit, cells) = self.template.fit(text, at)?;
        self.is_entry(&cells).then_some(fit)
    }

    /// The place between the next two records, if both fit. Nothing before that place changes how
    /// the text after it is read, or the other way round.
    pub(super) fn cut_after(&self, text: &[u8], at: usize) -> Option<usize> {
        let cut = self.fit(text, at)?.end;
        self.fit(text, cut).map(|_| cut)
    }

    /// From the first cut to the last, if they are near the ends of the text.
    pub(super) fn inner_part(&self, text: &[u8]) -> Option<Range<usize>> {
        let cut = |at| self.cut_after(text, at);
        let first = line_starts(text, 0).take(CUT_REACH).find_map(cut)?;
        let before = |&at: &usize| Some(line_before(text, at)?.start);
        let backwards = std::iter::successors(Some(text::whole_lines(text)), before);
        let last = backwards.take(CUT_REACH).find_map(cut)?;
        (first < last).then_some(first..last)
    }
}

pub(super) fn line_starts(text: &[u8], from: usize) -> impl Iterator<Item = usize> {
    let starts = std::iter::successors(Some(from), |&at| Some(line_at(text, at).1));
    starts.take_while(|&at| at < text.len())
}

struct SampleLine {
    at: Range<usize>,
    kind: LineKind,
}

impl SampleLine {
    fn is_row(&self) -> bool {
        matches!(self.kind, LineKind::Row(_))
    }

    fn is_gap(&self) -> bool {
        matches!(
            self.kind,
            LineKind::Empty | LineKind::Label | LineKind::Text
        )
    }
}

fn lines_of(reader: &GridReader, sample: &[u8]) -> Vec<SampleLine> {
    let lines = line_starts(sample, 0).take(CUT_REACH).map(|start| {
        let (at, _) = line_at(sample, start);
        let kind = reader.kind_of(&sample[at.clone()]);
        SampleLine { at, kind }
    });
    lines.collect()
}

/// The entry that a record is. It is read twice over, to see that it stands alone.
fn lone_entry(reader: &GridReader, record: &[u8]) -> Option<Fields<'static>> {
    let records: Records = reader.restarted(0).read_all(&record.repeat(2));
    let [_, second] = records.entries() else {
        return None;
    };
    let entry = records.fields(second).into_owned();
    (records.strays.count == 0 && records.late_error.is_none()).then_some(entry)
}

/// The runs of digits in a line.
fn numbers_in(text: &[u8], line: Range<usize>) -> Vec<Range<usize>> {
    let mut numbers = Vec::new();
    let mut at = line.start;
    for run in text[line].chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            numbers.push(at..at + run.len());
        }
        at += run.len();
    }
    numbers
}

/// A number in a label may have any digits, until there are so many that the line reads as a row.
fn gaps_of(text: &[u8], numbers: Vec<Range<usize>>, is_entry: &dyn Fn(&[u8]) -> bool) -> Vec<Gap> {
    let with_digits = |count: usize| {
        let between: Vec<&[u8]> = text::around(text, &numbers).collect();
        between.join(&b"123456789"[..count])
    };
    let lengths = (1..=MOST_DIGITS).take_while(|&count| is_entry(&with_digits(count)));
    let longest = lengths.count();
    let pass = move |text: &[u8], at: usize| {
        let digits = text.get(at..)?.iter().take(longest);
        let count = digits.take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(at + count)
    };
    let gaps = numbers.into_iter().map(|at| Gap {
        at,
        pass: Arc::new(pass),
    });
    gaps.collect()
}
