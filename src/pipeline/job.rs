//! What moves through the pipeline.

use std::sync::Arc;

use super::batch::{Batch, Source};
use super::file::FileInfo;
use crate::error::ReadError;
use crate::input::Name;
use crate::warning::Warning;

/// What a worker takes at one time: part of a large file, or many small ones.
#[derive(Default)]
pub(super) struct Job<'a> {
    pub(super) events: Vec<Event<'a>>,
    /// The bytes of input read by its end.
    pub(super) progress: u64,
}

/// A file is an `Open`, its batches and a `Close`, or else one `Unread`.
pub(super) enum Event<'a> {
    /// A whole file, which a worker turns into the other events.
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

impl<'a> Job<'a> {
    pub(super) fn batches(&mut self) -> impl Iterator<Item = &mut Batch<'a>> {
        self.events.iter_mut().filter_map(|event| match event {
            Event::Batch(batch) => Some(&mut **batch),
            _ => None,
        })
    }

    /// Moves the events after `index` to a new job, behind `rest`.
    pub(super) fn split_after(&mut self, index: usize, rest: Batch<'a>) -> Self {
        let progress = self.progress;
        if let Source::Section(section) = &rest.source {
            self.progress = progress.saturating_sub(section.stored_bytes());
        }
        let mut events = vec![rest.into()];
        events.extend(self.events.drain(index + 1..));
        Self { events, progress }
    }
}
