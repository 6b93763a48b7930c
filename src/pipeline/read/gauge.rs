//! Tells how far into the stored input the entries have come, for the progress bar.

use std::cell::Cell;

/// A stream's entries are as far as its reader. Those of a file that is held whole are sent
/// long after it was read, so its stored bytes are shared out among them.
pub(super) struct Gauge<'g> {
    /// The stored bytes that have been read.
    read: &'g Cell<u64>,
    /// Those of the files before this one.
    before_file: u64,
    held: Option<Held>,
    /// The position that jobs have been told of.
    told: u64,
}

/// A file's own bytes, which differ from the stored ones if it was compressed.
#[derive(Clone, Copy)]
struct Held {
    length: u64,
    sent: u64,
}

impl<'g> Gauge<'g> {
    pub(super) fn new(read: &'g Cell<u64>) -> Self {
        Self {
            read,
            before_file: 0,
            held: None,
            told: 0,
        }
    }

    pub(super) fn hold(&mut self, length: u64) {
        self.held = Some(Held { length, sent: 0 });
    }

    pub(super) fn advance(&mut self, bytes: u64) {
        if let Some(held) = &mut self.held {
            held.sent = held.sent.saturating_add(bytes);
        }
    }

    pub(super) fn end_file(&mut self) {
        self.before_file = self.read.get();
        self.held = None;
    }

    /// The stored bytes since the last call.
    pub(super) fn take_progress(&mut self) -> u64 {
        let progress = self.position().saturating_sub(self.told);
        self.told += progress;
        progress
    }

    fn position(&self) -> u64 {
        let read = self.read.get();
        let Some(held) = self.held.filter(|held| held.sent < held.length) else {
            return read;
        };
        let share_left = 1.0 - held.sent as f64 / held.length as f64;
        let stored = read.saturating_sub(self.before_file);
        read.saturating_sub((stored as f64 * share_left) as u64)
    }
}
