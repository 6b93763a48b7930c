//! Turns the lines of a file of grids into entries.

use std::collections::VecDeque;
use std::sync::Arc;

use super::assemble::{self, Assembler, GridRow, Label};
use super::line::{self, LineJudge, LineKind};
use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::classify::Class;
use crate::format::extra::Leftovers;
use crate::format::extra::{BoardSearch, Context, ExtraBoard};
use crate::format::head::Head;
use crate::format::pairs::Pairing;
use crate::format::records::packed::Records;
use crate::format::rows::Rows;
use crate::format::rows::lines::Lines;
use crate::format::sizes::SIDES;
use crate::format::skip::{has_only_separators, is_placeholder, says_solution};
use crate::format::{Fields, ReadOptions};
use crate::text::{self, count_characters, trim};

/// How many lines ahead the reader looks to tell a label from a ruined row.
const LOOKAHEAD: usize = 64;
/// How much is kept of a label, and of text in a row's place.
const LONGEST_LABEL: usize = 4096;
const LONGEST_RUINED_ROW: usize = 200;

#[derive(Clone)]
struct Line {
    /// The lines before it.
    number: u64,
    kind: LineKind,
    /// Empty for a row.
    text: Vec<u8>,
    /// Whether it has nothing but empty fields.
    is_hollow: bool,
}

/// An entry that waits to see whether the next board is its solution.
#[derive(Clone)]
struct Waiting {
    line: u64,
    fields: Fields<'static>,
    note: Vec<u8>,
}

/// Turns a file's lines, given a chunk at a time, into entries.
#[derive(Clone)]
pub(crate) struct GridReader {
    options: Arc<ReadOptions>,
    judge: LineJudge,
    search: BoardSearch,
    pub(super) pairing: Option<Pairing>,
    next_number: u64,
    ahead: VecDeque<Line>,
    assembler: Assembler,
    waiting: Option<Waiting>,
    section: SdkSection,
    leftovers: Leftovers,
    /// The lines of empty fields since the last row, and in the gap before that.
    gap_height: usize,
    last_gap_height: usize,
}

/// Where a line is in a file with sections such as `[Puzzle]` and `[State]`.
#[derive(Clone, Copy, PartialEq)]
enum SdkSection {
    /// The file has shown no `[Puzzle]`, so brackets mean nothing.
    None,
    Puzzle,
    Other,
}

impl GridReader {
    pub(super) fn new(
        judge: LineJudge,
        pairing: Option<Pairing>,
        options: Arc<ReadOptions>,
    ) -> Self {
        let mut reader = Self {
            search: BoardSearch::new(&options),
            options,
            judge,
            pairing,
            next_number: 0,
            ahead: VecDeque::new(),
            assembler: Assembler::default(),
            waiting: None,
            section: SdkSection::None,
            leftovers: Leftovers::default(),
            gap_height: 0,
            last_gap_height: 0,
        };
        reader.assembler.side = judge.side;
        reader
    }

    pub(super) fn read_head(&mut self, head: &Head) {
        self.next_number = head.lines();
        for line in text::lines(&head.kept(true, None)) {
            self.enter_section(trim(line));
            if matches!(self.judge.kind(line), LineKind::Label | LineKind::Text) {
                self.assembler.next_label.set_text(trim(line));
            } else {
                self.assembler.next_label.add_comment(trim(line));
            }
        }
    }

    /// Takes a text that is too short to have a line beyond the limit.
    pub(super) fn read_all(mut self, text: &[u8]) -> Records {
        let mut records = Records::default();
        let _ = text::lines(text).try_for_each(|line| self.read_line(line, &mut records));
        self.finish(&mut records);
        records
    }

    /// The number of the next line, from 1.
    pub(crate) fn line(&self) -> u64 {
        self.next_number + 1
    }

    pub(crate) fn read_line(
        &mut self,
        line: &[u8],
        records: &mut Records,
    ) -> Result<(), ReadError> {
        if line.len() > ENTRY_LIMIT {
            return Err(ReadError::EntryTooLong.at(self.line()));
        }
        let number = self.next_number;
        self.next_number += 1;
        self.enter_section(trim(line));
        let kind = match self.section {
            SdkSection::Other => LineKind::Filler,
            _ => self.judge.kind(line),
        };
        let text = match kind {
            LineKind::Row(_) | LineKind::Empty => &[],
            LineKind::Alone => trim(line),
            _ => &trim(line)[..trim(line).len().min(LONGEST_LABEL)],
        };
        self.count_extras(line, number, &kind, records);
        // Nothing before a one-line entry depends on what follows it.
        let lookahead = if kind == LineKind::Alone {
            0
        } else {
            LOOKAHEAD
        };
        let text = text.to_vec();
        let is_hollow = has_only_separators(trim(line));
        self.ahead.push_back(Line {
            number,
            kind,
            text,
            is_hollow,
        });
        while self.ahead.len() > lookahead {
            self.step(records);
        }
        Ok(())
    }

    pub(crate) fn finish(&mut self, records: &mut Records) {
        while !self.ahead.is_empty() {
            self.step(records);
        }
        self.leftovers.end(&self.search, &mut records.extras);
        self.assembler.end_all();
        self.take_grids(records);
        self.send_waiting(records);
        if let Some(run) = self.assembler.uneven_run.take() {
            records.late_error.get_or_insert(run.error());
        }
    }

    fn enter_section(&mut self, line: &[u8]) {
        let [b'[', name @ .., b']'] = line else {
            return;
        };
        if name.eq_ignore_ascii_case(b"puzzle") {
            self.section = SdkSection::Puzzle;
        } else if self.section != SdkSection::None && name.iter().all(u8::is_ascii_alphabetic) {
            self.section = SdkSection::Other;
        }
    }

    /// Searches a line that holds no whole entry. A row may have a comment after it.
    fn count_extras(&mut self, line: &[u8], position: u64, kind: &LineKind, records: &mut Records) {
        let unused = match kind {
            LineKind::Row(cells) if line.len() >= 2 * cells.len() => line::after_row(line),
            LineKind::Row(_) | LineKind::Alone => &[],
            _ => line,
        };
        let context = match self.section {
            SdkSection::Other => Context::Comment,
            _ => Context::of_line(unused),
        };
        let place = ExtraBoard { position, context };
        self.leftovers
            .add(unused, place, &self.search, &mut records.extras);
    }

    fn step(&mut self, records: &mut Records) {
        let Some(Line {
            number,
            kind,
            mut text,
            is_hollow,
        }) = self.ahead.pop_front()
        else {
            return;
        };
        match kind {
            LineKind::Filler => {
                // A comment that says "solution" is a label, and so ends the grid above it.
                if says_solution(&text) && self.assembler.is_between_grids() {
                    self.assembler.end_run();
                    self.assembler.next_label.says_solution = true;
                }
                if self.assembler.is_between_grids() {
                    self.assembler.next_label.add_comment(&text);
                }
                records.skipped_lines += 1;
            }
            LineKind::Row(_) if is_hollow && self.is_before_whole_grid() => {
                self.gap_height += 1;
                self.assembler.end_run();
                records.skipped_lines += 1;
            }
            LineKind::Row(cells) if self.is_small_board(&cells) => {
                self.one_line_entry(number, &cells, records);
            }
            LineKind::Row(cells) => {
                if self.gap_height > 0 {
                    self.last_gap_height = std::mem::take(&mut self.gap_height);
                }
                self.choose_side(&cells);
                self.assembler.add_row(GridRow {
                    line: number,
                    cells,
                });
            }
            LineKind::Text | LineKind::Alone if self.is_ruined_row(&kind, &text) => {
                text.truncate(LONGEST_RUINED_ROW);
                self.assembler.add_row(GridRow {
                    line: number,
                    cells: text.into(),
                });
            }
            LineKind::Empty => {
                self.assembler.end_run();
                records.skipped_lines += 1;
            }
            // A tag or a placeholder is what a failed download leaves, and no label.
            LineKind::Label | LineKind::Text
                if !text.starts_with(b"<") && !is_placeholder(&text) =>
            {
                self.assembler.end_run();
                self.assembler.next_label.says_solution |= says_solution(&text);
                self.assembler.next_label.set_text(&text);
                records.skipped_lines += 1;
            }
            _ => self.one_line_entry(number, &text, records),
        }
        self.take_grids(records);
    }

    /// The rows that come next, up to the first line of another kind.
    fn rows_ahead(&self) -> impl Iterator<Item = &[u8]> {
        let lines = self
            .ahead
            .iter()
            .filter(|line| line.kind != LineKind::Filler);
        lines.map_while(|line| match &line.kind {
            LineKind::Row(cells) => Some(&cells[..]),
            _ => None,
        })
    }

    /// Sixteen cells are a 4x4 board, unless they start a band that has higher symbols.
    fn is_small_board(&self, cells: &[u8]) -> bool {
        let is_board = |cells: &[u8]| {
            matches!(
                self.judge.classifier.classify(cells),
                Class::Board { whole: true, .. }
            )
        };
        let width = count_characters(cells);
        let is_in_grid = width == self.judge.side
            || width == self.assembler.side && !self.assembler.is_between_grids();
        let mut alike = self
            .rows_ahead()
            .take(width)
            .take_while(|row| count_characters(row) == width);
        !is_in_grid && is_board(cells) && alike.all(is_board)
    }

    /// A spreadsheet writes a blank row and a gap between grids alike, as empty fields. Between
    /// grids, such a line is a gap if the rows after it make a grid without it, or there are none.
    fn is_before_whole_grid(&self) -> bool {
        if !self.assembler.is_between_grids() {
            return false;
        }
        let lines = self
            .ahead
            .iter()
            .filter(|line| line.kind != LineKind::Filler);
        let rows = lines.take_while(|line| matches!(line.kind, LineKind::Row(_)));
        let hollow: Vec<bool> = rows.map(|line| line.is_hollow).collect();
        let side = self.assembler.side;
        let more_gaps = hollow.iter().take_while(|&&is_hollow| is_hollow).count();
        // The sheet ends with too few empty lines to be a grid.
        if more_gaps == hollow.len() && more_gaps < side - 1 {
            return true;
        }
        let ends_grid = |end: usize| end == hollow.len() || hollow.get(end) == Some(&true);
        // A grid that would end in such a line could also start with this one. Gaps are then taken
        // to be all of one height.
        let needs_gap = self.gap_height < self.last_gap_height.max(1);
        let is_certain = |end: usize| needs_gap || !hollow[end - 1];
        (side..=side + more_gaps).any(|end| ends_grid(end) && is_certain(end))
    }

    /// A grid has the file's usual size, unless it starts with a whole band of another.
    fn choose_side(&mut self, first_row: &[u8]) {
        let width = count_characters(first_row);
        if width == self.assembler.side || !self.assembler.is_between_grids() {
            return;
        }
        let band = assemble::band_height(width);
        let alike = self
            .rows_ahead()
            .take(band - 1)
            .filter(|row| count_characters(row) == width);
        let is_band = alike.count() == band - 1;
        let side = if SIDES.contains(&width) && is_band {
            width
        } else {
            self.judge.side
        };
        if side != self.assembler.side {
            self.assembler.set_side(side);
        }
    }

    fn is_ruined_row(&self, kind: &LineKind, text: &[u8]) -> bool {
        let side = self.assembler.side;
        let is_board = *kind == LineKind::Alone && text.len() >= self.search.shortest();
        !is_board
            && self
                .assembler
                .lacks_row(self.rows_ahead().take(2 * side).count())
    }

    fn one_line_entry(&mut self, number: u64, text: &[u8], records: &mut Records) {
        self.assembler.end_all();
        self.take_grids(records);
        let lines = Lines::new(&self.options);
        let mut fields = lines.fields(text, 0..text.len());
        lines.account(
            text,
            0..text.len(),
            number,
            &mut fields,
            &mut records.extras,
        );
        let mut label = std::mem::take(&mut self.assembler.next_label);
        label.says_solution |= says_solution(&text[..fields.puzzle.at.start]);
        let places = fields.places();
        let boards = &places[..1 + usize::from(fields.solution.is_some())];
        label.add_to_note(&lines.note(text, boards));
        self.add_entry(number, fields.into_owned(), label, records);
    }

    fn take_grids(&mut self, records: &mut Records) {
        records.skipped_lines += std::mem::take(&mut self.assembler.skipped_lines);
        while !self.assembler.finished.is_empty() {
            let grid = self.assembler.finished.remove(0);
            self.add_entry(grid.line, grid.field.into(), grid.label, records);
        }
    }

    fn add_entry(
        &mut self,
        line: u64,
        fields: Fields<'static>,
        label: Label,
        records: &mut Records,
    ) {
        if let (Some(pairing), Some(waiting)) = (self.pairing, &mut self.waiting)
            && pairing.joins(&waiting.fields, &fields, label.says_solution)
        {
            waiting.fields.solution = Some(fields.puzzle);
            return;
        }
        self.send_waiting(records);
        let note = label.note;
        self.waiting = Some(Waiting { line, fields, note });
    }

    fn send_waiting(&mut self, records: &mut Records) {
        if let Some(Waiting { line, fields, note }) = self.waiting.take() {
            records.push(line, fields, &note);
        }
    }
}
