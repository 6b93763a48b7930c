//! Turns each file into events, and bundles the events into jobs.
//!
//! The calling thread finds the files, and leaves them to the workers. Each worker does for its
//! files what the calling thread does for a pipe.

mod binary;
mod file;
mod gauge;
mod text;

use std::cell::Cell;

use file::FileReader;
use gauge::Gauge;
use text::Text;

use super::batch::{Batch, Source};
use super::job::{Event, Job, Queue};
use super::plan::{BATCH_LIMIT, Plan};
use super::scan::scan;
use crate::error::ReadError;
use crate::input::{Content, Ending, Name, Stream, Unopened, Visitor, Walk};
use crate::warning::Warning;

/// A job ends once it holds this many bytes, or this many events.
const BYTES_PER_JOB: usize = 32 << 10;
const EVENTS_PER_JOB: usize = 256;
/// A job has about this many stored bytes of unopened files, and at most this many of them.
const STORED_BYTES_PER_JOB: u64 = 1 << 20;
const FILES_PER_JOB: usize = 64;
/// A job may have fewer entries than this only if they are slow to check.
const MANY_ENTRIES: usize = 256;

pub(super) struct Producer<'p, 'a> {
    plan: &'p Plan,
    queue: &'p dyn Queue<'a>,
    gauge: Gauge<'p>,
    job: Job<'a>,
    held_bytes: usize,
    /// The unopened files in the job, and how many it is to have.
    files: usize,
    most_files: usize,
    /// Whether it is a worker's, and not the calling thread's.
    is_worker: bool,
    /// With no other file to work on, there is nothing to gain by leaving one to a worker.
    pub(super) has_one_input: bool,
    /// Whether every batch of the current file has been scanned here.
    scans_file: bool,
    has_stopped: bool,
}

impl<'p, 'a> Producer<'p, 'a> {
    pub(super) fn new(plan: &'p Plan, queue: &'p dyn Queue<'a>, progress: &'p Cell<u64>) -> Self {
        Self {
            plan,
            queue,
            gauge: Gauge::new(progress),
            job: Job::default(),
            held_bytes: 0,
            files: 0,
            most_files: 0,
            is_worker: false,
            has_one_input: false,
            scans_file: false,
            has_stopped: false,
        }
    }

    fn take_job(&mut self) -> Job<'a> {
        self.job.progress += self.gauge.take_progress();
        self.held_bytes = 0;
        self.files = 0;
        std::mem::take(&mut self.job)
    }

    pub(super) fn finish(mut self) {
        self.job.is_last = true;
        self.flush();
    }

    fn flush(&mut self) {
        let job = self.take_job();
        self.has_stopped = self.has_stopped || !self.queue.push(job);
    }

    fn send(&mut self, event: Event<'a>) {
        self.job.events.push(event);
        if self.held_bytes >= BYTES_PER_JOB || self.job.events.len() >= EVENTS_PER_JOB {
            self.flush();
        }
    }

    /// `bytes` are those of the file that the batch stands for.
    fn send_batch(&mut self, mut batch: Batch<'a>, bytes: u64) {
        self.gauge.advance(bytes);
        let rest = self.scan_if_behind(&mut batch);
        for batch in std::iter::once(batch).chain(rest) {
            self.held_bytes += match self.has_slow_entries() {
                true => BYTES_PER_JOB,
                false => batch.held_bytes(),
            };
            self.send(batch.into());
        }
    }

    /// A file must wait for those before it, but without its text it can get far ahead in little
    /// memory. Returns what is left of a batch that lists too many entries.
    fn scan_if_behind(&mut self, batch: &mut Batch<'a>) -> Option<Batch<'a>> {
        self.scans_file = self.scans_file && self.queue.is_behind();
        if !self.scans_file {
            return None;
        }
        let rest = scan(self.plan, batch, BATCH_LIMIT);
        // A row that runs on is scanned again with the next chunk, which needs its text for that.
        self.scans_file = rest.is_none() && batch.unfinished.is_none() && batch.error.is_none();
        if self.scans_file {
            batch.source = Source::Records(Box::default());
        }
        rest
    }

    fn has_slow_entries(&self) -> bool {
        self.plan.entries_per_job() < MANY_ENTRIES
    }
}

impl<'a> Visitor<'a> for Producer<'_, 'a> {
    /// Asking for each file's size would take as long as finding it. So a job's first file stands
    /// for all, and jobs grow gradually.
    fn defer(&mut self, file: Unopened) -> Option<Unopened> {
        if self.has_one_input && file.name.explicit {
            return Some(file);
        }
        if self.files == 0 {
            let fitting = (STORED_BYTES_PER_JOB / file.length().max(1)) as usize;
            let most = (2 * self.most_files).clamp(1, FILES_PER_JOB);
            self.most_files = fitting.clamp(1, most);
        }
        self.files += 1;
        self.send(Event::Unopened(file));
        if self.files == self.most_files || self.has_slow_entries() {
            self.flush();
        }
        None
    }

    fn file(&mut self, name: &Name, content: Content<'a, '_>) -> Ending {
        self.scans_file = !self.plan.keeps_text;
        let mut ending = Ending::Intact;
        match content {
            // Slow entries are worth sharing out, however few they are.
            Content::Small(bytes) if !self.is_worker && !self.has_slow_entries() => {
                self.held_bytes += bytes.len();
                self.send(Event::SmallFile(name.clone(), bytes));
            }
            Content::Small(bytes) => FileReader::new(name, self).read_small_text(bytes),
            Content::Whole(bytes) => {
                ending = FileReader::new(name, self).read_text(Text::Whole(bytes))
            }
            Content::Stream(reader) => {
                ending = FileReader::new(name, self).read_text(Text::Stream(Stream::new(reader)));
            }
            Content::Binary(kind, store, wanted) => {
                FileReader::new(name, self).read_binary(kind, store, wanted)
            }
        }
        self.gauge.end_file();
        ending
    }

    fn error(&mut self, name: &Name, error: ReadError) {
        self.send(Event::Unread(name.clone(), error));
    }

    fn warning(&mut self, warning: Warning) {
        self.send(Event::Warning(warning));
    }

    fn end_of_input(&mut self, name: &Name) {
        self.send(Event::EndOfInput(name.clone()));
    }

    fn has_stopped(&self) -> bool {
        self.has_stopped
    }
}

/// Turns a job's files into events. What does not fit in one job goes `ahead` of it.
pub(super) fn open_files<'a>(plan: &Plan, job: &mut Job<'a>, ahead: &dyn Queue<'a>) {
    let is_file = |event: &Event<'_>| matches!(event, Event::Unopened(_) | Event::SmallFile(..));
    // A zip file leaves its members unopened in turn.
    while job.events.iter().any(is_file) {
        let progress = Cell::new(0);
        let mut producer = Producer::new(plan, ahead, &progress);
        producer.is_worker = true;
        producer.job.progress = job.progress;
        for event in std::mem::take(&mut job.events) {
            match event {
                _ if producer.has_stopped => break,
                Event::Unopened(file) => {
                    let mut walk = Walk {
                        options: &plan.walk,
                        visitor: &mut producer,
                        progress: &progress,
                    };
                    walk.open(file);
                }
                Event::SmallFile(name, bytes) => _ = producer.file(&name, Content::Small(bytes)),
                event => producer.send(event),
            }
        }
        *job = producer.take_job();
    }
}
