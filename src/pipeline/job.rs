//! What moves through the pipeline.

use std::sync::Arc;

use super::batch::{Batch, Source};
use super::file::FileInfo;
use crate::error::ReadError;
use crate::input::{Name, Unopened};
use crate::pool::{Ahead, Feeder};
use crate::warning::Warning;

/// What a worker takes at one time: part of a large file, or many small ones.
#[derive(Default)]
pub(super) struct Job<'a> {
    pub(super) events: Vec<Event<'a>>,
    /// The stored bytes of input that it stands for.
    pub(super) progress: u64,
    pub(super) is_last: bool,
}

/// A file is an `Open`, its batches and a `Close`, or else one `Unread`.
pub(super) enum Event<'a> {
    /// A worker turns these two into the other events.
    Unopened(Unopened),
    SmallFile(Name, Vec<u8>),
    Open(Arc<FileInfo>),
    Batch(Box<Batch<'a>>),
    Close(Arc<FileInfo>, Option<ReadError>),
    Unread(Name, ReadError),
    Warning(Warning),
    /// Everything under a name that the user gave has been read.
    EndOfInput(Name),
}

impl<'a> From<Batch<'a>> for Event<'a> {
    fn from(batch: Batch<'a>) -> Self {
        Self::Batch(Box::new(batch))
    }
}

/// Where jobs go: behind all others, or ahead of the job that they are parts of.
pub(super) trait Queue<'a> {
    /// Says whether the run goes on.
    fn push(&self, job: Job<'a>) -> bool;

    /// Whether a job would have to wait for those of another file.
    fn is_behind(&self) -> bool;
}

impl<'a, W: From<Job<'a>> + Send> Queue<'a> for Feeder<'_, '_, W> {
    fn push(&self, job: Job<'a>) -> bool {
        const BYTES_PER_WEIGHT: usize = 3 << 20;
        let weight = 1 + job.held_bytes() / BYTES_PER_WEIGHT;
        let has_files = job
            .events
            .iter()
            .any(|event| matches!(event, Event::Unopened(_)));
        match job.is_last && !has_files {
            true => self.push_last(job.into(), weight),
            false => Feeder::push(self, job.into(), weight),
        }
    }

    fn is_behind(&self) -> bool {
        false
    }
}

impl<'a, W: From<Job<'a>> + Send> Queue<'a> for Ahead<'_, W> {
    fn push(&self, job: Job<'a>) -> bool {
        const BYTES_PER_WEIGHT: usize = 384 << 10;
        let weight = 1 + job.held_bytes() / BYTES_PER_WEIGHT;
        Ahead::push(self, job.into(), weight)
    }

    fn is_behind(&self) -> bool {
        !self.is_first()
    }
}

impl<'a> Job<'a> {
    fn held_bytes(&self) -> usize {
        let batches = self.events.iter().filter_map(|event| match event {
            Event::Batch(batch) => Some(batch.held_bytes()),
            _ => None,
        });
        batches.sum()
    }

    pub(super) fn batches(&mut self) -> impl Iterator<Item = &mut Batch<'a>> {
        self.events.iter_mut().filter_map(|event| match event {
            Event::Batch(batch) => Some(&mut **batch),
            _ => None,
        })
    }

    /// Moves the events after `index` to a new job, behind `rest`.
    pub(super) fn split_after(&mut self, index: usize, rest: Batch<'a>) -> Self {
        let progress = match &rest.source {
            Source::Section(section) => self.progress.min(section.stored_bytes()),
            _ => 0,
        };
        self.progress -= progress;
        let mut events = vec![rest.into()];
        events.extend(self.events.drain(index + 1..));
        Self {
            events,
            progress,
            is_last: false,
        }
    }
}
