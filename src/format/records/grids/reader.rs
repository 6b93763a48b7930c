//! Turns the lines of a file of grids into entries.

use super::assemble::{Assembler, Grid, GridRow};
use super::label::Label;
use super::line::{LineJudge, LineKind, RowCells, split_row};
use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::classify::Class;
use crate::format::extra::{BoardSearch, Context, Leftovers};
use crate::format::head::Head;
use crate::format::pairs::Pairing;
use crate::format::records::packed::Records;
use crate::format::rows::Rows;
use crate::format::rows::lines::Lines;
use crate::format::skip::{has_only_separators, says_solution};
use crate::format::{Field, Fields, ReadOptions};
use crate::text::{self, trim};

/// An entry that waits to see whether the next board is its solution.
struct Waiting {
    line: u64,
    fields: Fields<'static>,
    note: Vec<u8>,
}

/// Turns a file's lines, given a chunk at a time, into entries.
pub(crate) struct GridReader {
    /// For the entries that are on one line.
    lines: Lines,
    judge: LineJudge,
    search: BoardSearch,
    pairing: Option<Pairing>,
    lines_before: u64,
    /// For the next row.
    label: Label,
    assembler: Assembler,
    waiting: Option<Waiting>,
    section: SdkSection,
    leftovers: Leftovers,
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
    /// For the lines after `head`.
    pub(super) fn new(
        judge: LineJudge,
        pairing: Option<Pairing>,
        head: &Head,
        options: &ReadOptions,
    ) -> Self {
        let mut reader = Self {
            lines: Lines::new(options),
            judge,
            search: BoardSearch::new(options),
            pairing,
            lines_before: head.lines(),
            label: Label::default(),
            assembler: Assembler::new(judge.side),
            waiting: None,
            section: SdkSection::None,
            leftovers: Leftovers::default(),
        };
        for line in text::lines(&head.kept(true, None)) {
            reader.enter_section(trim(line));
            let is_text = matches!(judge.kind(line), LineKind::Label | LineKind::Text);
            reader.label.add_line(trim(line), !is_text);
        }
        reader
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
        self.lines_before + 1
    }

    pub(crate) fn read_line(
        &mut self,
        line: &[u8],
        records: &mut Records,
    ) -> Result<(), ReadError> {
        if line.len() > ENTRY_LIMIT {
            return Err(ReadError::EntryTooLong.at(self.line()));
        }
        self.enter_section(trim(line));
        let kind = match self.section {
            SdkSection::Other => LineKind::Filler,
            _ => self.judge.kind(line),
        };
        self.search_unused(line, &kind, records);
        match kind {
            LineKind::Row(cells) => self.add_row(cells, line),
            // `53..7....`, then `oops`: text inside a grid is a damaged row.
            LineKind::Text if self.assembler.lacks_row() => {
                self.add_row(self.judge.cells(line), line)
            }
            LineKind::Entry => self.add_line_entry(trim(line), records),
            LineKind::Empty => {
                self.assembler.end_run();
                records.skipped_lines += 1;
            }
            LineKind::Filler => {
                self.label.add_line(trim(line), true);
                records.skipped_lines += 1;
            }
            LineKind::Label | LineKind::Text => {
                self.assembler.end_grid();
                self.label.add_line(trim(line), false);
                records.skipped_lines += 1;
            }
        }
        self.take_grids(records);
        self.lines_before += 1;
        Ok(())
    }

    pub(crate) fn finish(&mut self, records: &mut Records) {
        self.leftovers.end(&self.search, &mut records.extras);
        self.assembler.end_grid();
        self.take_grids(records);
        self.send_waiting(records);
        records.late_error = self.assembler.error.take();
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

    /// An entry on one line accounts for itself.
    fn search_unused(&mut self, line: &[u8], kind: &LineKind, records: &mut Records) {
        let unused = match kind {
            LineKind::Row(cells) if line.len() > cells.len() + 2 => split_row(line).1,
            LineKind::Row(_) | LineKind::Entry => &[],
            _ => line,
        };
        let context = match self.section {
            SdkSection::Other => Context::Comment,
            _ => Context::of_line(unused),
        };
        let place = context.at(self.lines_before);
        self.leftovers
            .add(unused, place, &self.search, &mut records.extras);
    }

    fn add_row(&mut self, cells: RowCells, line: &[u8]) {
        self.assembler.add_row(GridRow {
            line: self.lines_before,
            cells,
            is_hollow: has_only_separators(line),
            label: std::mem::take(&mut self.label),
        });
    }

    fn add_line_entry(&mut self, text: &[u8], records: &mut Records) {
        self.assembler.end_grid();
        self.take_grids(records);
        let (lines, line) = (&self.lines, self.lines_before);
        let mut fields = lines.fields(text, 0..text.len());
        lines.account(text, 0..text.len(), line, &mut fields, &mut records.extras);
        let mut label = std::mem::take(&mut self.label);
        label.says_solution |= says_solution(&text[..fields.puzzle.at.start]);
        let boards = &fields.places()[..1 + usize::from(fields.solution.is_some())];
        label.add_text(&lines.note(text, boards));
        self.add_entry(line, fields.into_owned(), label, records);
    }

    fn take_grids(&mut self, records: &mut Records) {
        records.skipped_lines += std::mem::take(&mut self.assembler.skipped_lines);
        if self.assembler.finished.is_empty() {
            return;
        }
        for grid in std::mem::take(&mut self.assembler.finished) {
            if self.are_small_boards(&grid) {
                for row in grid.rows {
                    let field = Field::new(0..0, row.cells.to_vec());
                    self.add_entry(row.line, field.into(), row.label, records);
                }
                continue;
            }
            let (line, field) = (grid.rows[0].line, grid.field());
            let labels = grid.rows.into_iter().map(|row| row.label);
            let label = labels.reduce(|mut first, later| {
                first.add_text(&later.note);
                first
            });
            self.add_entry(line, field.into(), label.unwrap_or_default(), records);
        }
    }

    /// Under `--board any`, lines of sixteen cells are 4x4 boards, unless some have higher symbols.
    fn are_small_boards(&self, grid: &Grid) -> bool {
        grid.rows.iter().all(|row| {
            row.cells.len() != self.judge.side
                && matches!(
                    self.judge.classifier.classify(&row.cells),
                    Class::Board { whole: true, .. }
                )
        })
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
