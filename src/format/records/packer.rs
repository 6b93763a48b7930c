//! Collects the entries of a text that is parsed in order.

use std::ops::Range;

use super::packed::Records;
use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::columns::TextColumns;
use crate::format::strays::Strays;
use crate::format::{Fields, Layout};
use crate::text::count_line_ends;

/// Records are sent when their text reaches this size, however few they are.
const FULL_TEXT: usize = 1 << 20;

/// Takes full records, the layout as known so far, and the bytes of input that they stand for. It
/// says whether more are wanted.
pub(crate) type Deliver<'d> = dyn FnMut(Records, &Layout, u64) -> bool + 'd;

/// Fills [`Records`] and delivers each when it is full.
pub(crate) struct Packer<'p> {
    records: Records,
    /// Those of the records. A reader fills a row after it has pushed the entry.
    pub(super) columns: TextColumns,
    /// The bytes of input that the columns stand for.
    pub(super) column_bytes: usize,
    capacity: usize,
    /// Bytes of input to count as read with the next records.
    bytes: u64,
    deliver: &'p mut Deliver<'p>,
    has_stopped: bool,
    /// The reader fills this in. What it says when the first records are delivered counts.
    pub(crate) layout: Layout,
    entries: u64,
}

impl<'p> Packer<'p> {
    pub(crate) fn new(capacity: usize, deliver: &'p mut Deliver<'p>) -> Self {
        Self {
            records: Records::default(),
            columns: TextColumns::default(),
            column_bytes: 0,
            capacity,
            bytes: 0,
            deliver,
            has_stopped: false,
            layout: Layout::default(),
            entries: 0,
        }
    }

    /// Adds an entry that has `line` lines before it.
    pub(super) fn push(&mut self, line: u64, fields: Fields<'_>) {
        let bytes = self.records.text().len() + self.column_bytes;
        if self.records.len() >= self.capacity || bytes > FULL_TEXT {
            self.flush();
        }
        self.entries += 1;
        self.records.push(line, fields, &[]);
    }

    /// The entries so far.
    pub(crate) fn entries(&self) -> u64 {
        self.entries
    }

    /// Whether the reader may as well end.
    pub(crate) fn has_stopped(&self) -> bool {
        self.has_stopped
    }

    pub(super) fn skip(&mut self, lines: u64) {
        self.records.skipped_lines += lines;
    }

    pub(crate) fn strays(&mut self) -> &mut Strays {
        &mut self.records.strays
    }

    pub(crate) fn flush(&mut self) {
        let mut records = std::mem::take(&mut self.records);
        records.columns = std::mem::take(&mut self.columns).finish();
        self.column_bytes = 0;
        let bytes = std::mem::take(&mut self.bytes);
        if !self.has_stopped {
            self.has_stopped = !(self.deliver)(records, &self.layout, bytes);
        }
    }
}

/// Numbers the lines of a document whose entries are found by position, and counts those without one.
pub(super) struct LineCounter<'t> {
    text: &'t [u8],
    at: usize,
    lines_before: u64,
    /// The first line after those of the entries so far.
    covered: u64,
}

impl<'t> LineCounter<'t> {
    pub(super) fn new(text: &'t [u8]) -> Self {
        Self {
            text,
            at: 0,
            lines_before: 0,
            covered: 0,
        }
    }

    /// Returns the lines before an entry, which starts no earlier than the last one.
    pub(super) fn enter(
        &mut self,
        entry: Range<usize>,
        packer: &mut Packer<'_>,
    ) -> Result<u64, ReadError> {
        if entry.start > self.at {
            self.lines_before += count_line_ends(&self.text[self.at..entry.start]);
            packer.bytes += (entry.start - self.at) as u64;
            self.at = entry.start;
        }
        let line = self.lines_before;
        if entry.len() > ENTRY_LIMIT {
            return Err(ReadError::EntryTooLong.at(line + 1));
        }
        packer.skip(line.saturating_sub(self.covered));
        self.covered = self
            .covered
            .max(line + count_line_ends(&self.text[entry]) + 1);
        Ok(line)
    }

    /// Counts the last lines, and hands on strays whose positions are bytes of the text.
    pub(super) fn finish(self, mut strays: Strays, packer: &mut Packer<'_>) {
        let is_unended = !matches!(self.text.last(), None | Some(b'\n' | b'\r'));
        let lines = self.lines_before + count_line_ends(&self.text[self.at..]);
        packer.skip((lines + u64::from(is_unended)).saturating_sub(self.covered));
        for stray in [&mut strays.first, &mut strays.first_broken]
            .into_iter()
            .flatten()
        {
            stray.position = count_line_ends(&self.text[..stray.position as usize]);
        }
        *packer.strays() = strays;
    }
}
