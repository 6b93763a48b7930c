//! What the stages pass on, and how any of them ends the run.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::job::Job;
use crate::error::Error;
use crate::pool::lock;

/// A job, and what the sink's renderer has made of each of its batches.
pub(super) struct Work<'a, R> {
    pub(super) job: Job<'a>,
    pub(super) rendered: Vec<R>,
}

impl<'a, R> From<Job<'a>> for Work<'a, R> {
    fn from(job: Job<'a>) -> Self {
        Self {
            job,
            rendered: Vec::new(),
        }
    }
}

/// Ends a run from any stage, and keeps the first error.
#[derive(Default)]
pub(super) struct Halt {
    pub(super) stop: AtomicBool,
    pub(super) error: Mutex<Option<Error>>,
}

impl Halt {
    pub(super) fn end(&self, error: Option<Error>) {
        let mut first = lock(&self.error);
        *first = first.take().or(error);
        self.stop.store(true, Ordering::Relaxed);
    }
}
