//! The first ordered stage: numbers lines and entries, and mends the seams between chunks.

use super::batch::{Batch, Source};
use super::job::{Event, Job};
use super::plan::{BATCH_LIMIT, Plan};
use super::scan::scan;
use super::spool::SpoolReader;
use crate::error::ReadError;
use crate::format::Format;
use crate::input::Chunk;

pub(super) struct Sequencer<'s, 'a> {
    plan: &'s Plan,
    spool: Option<&'s mut SpoolReader>,
    run_entries: u64,
    /// How far the current file has got.
    lines: u64,
    entries: u64,
    /// The start of a row that the next chunk goes on with.
    carry: Option<Chunk<'a>>,
    has_failed: bool,
    late_error: Option<ReadError>,
}

impl<'s, 'a> Sequencer<'s, 'a> {
    pub(super) fn new(plan: &'s Plan, spool: Option<&'s mut SpoolReader>) -> Self {
        Self {
            plan,
            spool,
            run_entries: 0,
            lines: 0,
            entries: 0,
            carry: None,
            has_failed: false,
            late_error: None,
        }
    }

    /// Returns the end of the job as a job of its own, if a batch that is scanned again grows too long.
    pub(super) fn job(&mut self, job: &mut Job<'a>) -> Option<Job<'a>> {
        for index in 0..job.events.len() {
            match &mut job.events[index] {
                Event::Open(file) => {
                    // Records carry their own line numbers.
                    self.lines = if file.rows.is_some() {
                        file.head.lines()
                    } else {
                        0
                    };
                    self.entries = 0;
                    self.carry = None;
                    self.has_failed = false;
                }
                Event::Batch(batch) => {
                    if let Some(rest) = self.batch(batch) {
                        return Some(job.split_after(index, rest));
                    }
                }
                Event::Close(file, error) if file.rows.is_some() => {
                    *error = error.take().map(|error| error.at(self.lines + 1));
                }
                Event::Close(_, error) => *error = error.take().or(self.late_error.take()),
                _ => {}
            }
        }
        None
    }

    fn batch(&mut self, batch: &mut Batch<'a>) -> Option<Batch<'a>> {
        if self.has_failed {
            *batch = Batch::new(&batch.file, Source::Records(Box::default()));
            return None;
        }
        let rest = self.join_carry(batch);
        batch.lines_before = self.lines;
        batch.entries_before = self.entries;
        batch.run_entries_before = self.run_entries;
        self.run_entries += batch.entries.count;
        self.lines += batch.entries.lines;
        self.entries += batch.entries.count;
        self.carry = batch.unfinished.take();
        self.late_error = self.late_error.take().or(batch.entries.late_error.take());
        if let Some(spool) = &mut self.spool {
            match spool.take(batch.entries.count) {
                Ok(spooled) => batch.spooled = spooled,
                Err(error) => batch.error = Some(error.into()),
            }
        }
        if let Some(error) = batch.error.take() {
            batch.error = Some(match batch.source {
                // A list may be all on one line.
                Source::Chunk(_) if batch.file.format == Format::Json => ReadError::At {
                    line: self.lines + 1,
                    cause: Box::new(error.at_entry(self.entries + 1)),
                },
                Source::Chunk(_) => error.at(self.lines + 1),
                _ => error.at_entry(self.entries + 1),
            });
            batch.file.abandon();
            self.has_failed = true;
            self.carry = None;
        }
        rest
    }

    /// The chunk was scanned as if it began with a row. If it did not, it is scanned again.
    fn join_carry(&mut self, batch: &mut Batch<'a>) -> Option<Batch<'a>> {
        let Source::Chunk(chunk) = &batch.source else {
            return None;
        };
        let mut whole = self.carry.take()?.join(chunk);
        if let Some(unfinished) = &batch.unfinished {
            whole = whole.join(unfinished);
        }
        *batch = Batch::new(&batch.file, Source::Chunk(whole));
        scan(self.plan, batch, BATCH_LIMIT)
    }
}
