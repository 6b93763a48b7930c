//! A run as an iterator. It goes on in a thread of its own, a few batches ahead of its reader.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::{self, JoinHandle};
use std::{panic, vec};

use super::Sieve;
use crate::error::Error;
use crate::input::Input;
use crate::output::entry::Entry;
use crate::output::visit::VisitSink;
use crate::summary::Summary;

/// The entries of a path, from [`Sieve::entries`]. Dropping it ends the run.
#[derive(Debug)]
#[must_use]
pub struct EntryReader {
    batch: vec::IntoIter<Entry>,
    batches: Receiver<Vec<Entry>>,
    /// Until it has ended.
    run: Option<JoinHandle<Result<Summary, Error>>>,
    errors: vec::IntoIter<Error>,
    summary: Option<Summary>,
}

impl Sieve {
    /// Every entry of a file, a directory or an archive, valid or not, in order. The workers read and
    /// check ahead of the loop. After the last entry comes an error for each file that could not be
    /// read in full. For slices and streams, see [`Self::visit`].
    ///
    /// ```
    /// let mut entries = sudoku_sieve::Sieve::new().entries("data/faults.csv");
    /// let mut invalid = 0;
    /// for entry in &mut entries {
    ///     invalid += u64::from(entry?.finding.is_some());
    /// }
    /// assert_eq!(entries.summary().map(|summary| summary.invalid), Some(invalid));
    /// # Ok::<(), sudoku_sieve::Error>(())
    /// ```
    pub fn entries(&self, path: impl AsRef<Path>) -> EntryReader {
        let (sender, batches) = sync_channel(1);
        let sieve = self.clone();
        let path = path.as_ref().to_owned();
        let started = thread::Builder::new().spawn(move || {
            let mut send = |batch| match sender.send(batch) {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            };
            sieve.run(
                &mut [Input::path(path)].into_iter(),
                &mut VisitSink(&mut send),
            )
        });
        let refused = started.as_ref().err();
        let errors = refused.map(|error| Error::Input(format!("cannot start a thread: {error}")));
        EntryReader {
            batch: vec::IntoIter::default(),
            batches,
            errors: Vec::from_iter(errors).into_iter(),
            run: started.ok(),
            summary: None,
        }
    }
}

impl EntryReader {
    /// The totals and the warnings, once the last entry has been passed.
    pub fn summary(&self) -> Option<&Summary> {
        self.summary.as_ref()
    }

    fn take_result(&mut self) {
        let Some(run) = self.run.take() else {
            return;
        };
        let mut errors = Vec::new();
        match run
            .join()
            .unwrap_or_else(|cause| panic::resume_unwind(cause))
        {
            Ok(summary) => {
                let unread = summary.errors.iter();
                errors.extend(unread.map(|error| Error::Input(error.to_string())));
                self.summary = Some(summary);
            }
            Err(error) => errors.push(error),
        }
        self.errors = errors.into_iter();
    }
}

impl Iterator for EntryReader {
    type Item = Result<Entry, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(entry) = self.batch.next() {
                return Some(Ok(entry));
            }
            let Ok(batch) = self.batches.recv() else {
                self.take_result();
                return self.errors.next().map(Err);
            };
            self.batch = batch.into_iter();
        }
    }
}
