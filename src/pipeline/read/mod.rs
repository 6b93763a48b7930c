//! Turns each file into events, and bundles the events into jobs.

mod binary;
mod file;
mod gauge;
mod text;

use std::cell::Cell;

use file::FileReader;
use gauge::Gauge;
use text::Text;

use super::job::{Event, Job};
use super::plan::Plan;
use crate::error::ReadError;
use crate::input::{Content, Ending, Name, Stream, Visitor};
use crate::warning::Warning;

/// A job of small files ends at this many bytes, or this many events.
const SMALL_FILES_PER_JOB: usize = 32 << 10;
const EVENTS_PER_JOB: usize = 256;
/// A job may have fewer entries than this only if they are slow to check.
const MANY_ENTRIES: usize = 256;
/// A job weighs one more for each such amount of text.
const BYTES_PER_WEIGHT: usize = 3 << 20;

/// Takes the events of files.
trait Outbox<'a> {
    /// `bytes` are those of the file that the event stands for.
    fn send(&mut self, event: Event<'a>, bytes: u64);

    /// Says that the file has been read or mapped whole, and has `length` bytes.
    fn hold(&mut self, length: u64);

    fn is_closed(&self) -> bool;
}

impl<'a> Outbox<'a> for Vec<Event<'a>> {
    fn send(&mut self, event: Event<'a>, _: u64) {
        self.push(event);
    }

    fn hold(&mut self, _: u64) {}

    fn is_closed(&self) -> bool {
        false
    }
}

/// Runs on the calling thread, and feeds the pool.
pub(super) struct Producer<'p, 'a> {
    plan: &'p Plan,
    /// Takes a job and its weight, and says whether the run goes on.
    feed: &'p dyn Fn(Job<'a>, usize) -> bool,
    gauge: Gauge<'p>,
    job: Job<'a>,
    small_bytes: usize,
    has_stopped: bool,
}

impl<'p, 'a> Producer<'p, 'a> {
    pub(super) fn new(
        plan: &'p Plan,
        feed: &'p dyn Fn(Job<'a>, usize) -> bool,
        progress: &'p Cell<u64>,
    ) -> Self {
        Self {
            plan,
            feed,
            gauge: Gauge::new(progress),
            job: Job::default(),
            small_bytes: 0,
            has_stopped: false,
        }
    }

    pub(super) fn flush(&mut self, weight: usize) {
        let mut job = std::mem::take(&mut self.job);
        job.progress = self.gauge.position();
        self.small_bytes = 0;
        if !self.has_stopped {
            self.has_stopped = !(self.feed)(job, weight);
        }
    }
}

impl<'a> Outbox<'a> for Producer<'_, 'a> {
    fn send(&mut self, event: Event<'a>, bytes: u64) {
        self.gauge.advance(bytes);
        let mut weight = None;
        match &event {
            // The edges of a chunk of grids go with the section between them.
            Event::Batch(batch)
                if batch.is_few_records() && self.plan.entries_per_job() >= MANY_ENTRIES => {}
            Event::Batch(batch) => weight = Some(1 + batch.text().len() / BYTES_PER_WEIGHT),
            Event::SmallFile(_, bytes) => self.small_bytes += bytes.len(),
            _ => {}
        }
        self.job.events.push(event);
        let is_full =
            self.small_bytes >= SMALL_FILES_PER_JOB || self.job.events.len() >= EVENTS_PER_JOB;
        if let Some(weight) = weight.or(is_full.then_some(1)) {
            self.flush(weight);
        }
    }

    fn hold(&mut self, length: u64) {
        self.gauge.hold(length);
    }

    fn is_closed(&self) -> bool {
        self.has_stopped
    }
}

impl<'a> Visitor<'a> for Producer<'_, 'a> {
    fn file(&mut self, name: &Name, content: Content<'a, '_>) -> Ending {
        let plan = self.plan;
        let ending = match content {
            // Large boards take so long to solve that even a small file is worth sharing out.
            Content::Small(bytes) if plan.entries_per_job() < MANY_ENTRIES => {
                FileReader::new(plan, name, self).read_text(Text::Whole(bytes.into()))
            }
            Content::Small(bytes) => {
                self.send(Event::SmallFile(name.clone(), bytes), 0);
                Ending::Intact
            }
            Content::Whole(bytes) => {
                FileReader::new(plan, name, self).read_text(Text::Whole(bytes))
            }
            Content::Stream(reader) => {
                FileReader::new(plan, name, self).read_text(Text::Stream(Stream::new(reader)))
            }
            Content::Binary(kind, store, wanted) => {
                FileReader::new(plan, name, self).read_binary(kind, store, wanted);
                Ending::Intact
            }
        };
        self.gauge.end_file();
        ending
    }

    fn error(&mut self, name: &Name, error: ReadError) {
        self.send(Event::Unread(name.clone(), error), 0);
    }

    fn warning(&mut self, warning: Warning) {
        self.send(Event::Warning(warning), 0);
    }

    fn end_of_input(&mut self, name: &Name) {
        self.send(Event::EndOfInput(name.clone()), 0);
    }

    fn has_stopped(&self) -> bool {
        self.has_stopped
    }
}

/// Does on a worker what the producer does for a large file.
pub(super) fn read_small_file(plan: &Plan, name: &Name, bytes: Vec<u8>, job: &mut Job<'_>) {
    FileReader::new(plan, name, &mut job.events).read_small_text(bytes);
}
