//! Collects the entries of a text that is parsed in order.

use super::packed::Records;
use crate::format::columns::TextColumns;
use crate::format::extra::ExtraBoards;
use crate::format::{Fields, Layout};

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
    pub(super) bytes: u64,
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

    pub(crate) fn extras(&mut self) -> &mut ExtraBoards {
        &mut self.records.extras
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
