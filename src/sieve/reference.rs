//! The collection that entries are matched against. It is read when a run first needs it, so that
//! the order of the settings does not matter.

use std::sync::{Arc, Mutex};

use crate::error::Error;
use crate::format::ReadFor;
use crate::input::{Input, KeptInput};
use crate::output::reference::ReferenceSink;
use crate::pipeline::Run;
use crate::pipeline::copies::Seen;
use crate::pipeline::settings::{Match, Settings};
use crate::pool::lock;
use crate::summary::Summary;

#[derive(Clone)]
pub(super) struct Reference {
    inputs: Arc<[KeptInput]>,
    pub(super) matching: Match,
    collection: Arc<Mutex<Option<Arc<Collection>>>>,
}

/// Its entries, and the totals of reading them.
pub(super) struct Collection {
    pub(super) seen: Seen,
    pub(super) summary: Summary,
}

fn failure(cause: impl std::fmt::Display) -> String {
    format!("`Sieve::against`: {cause}")
}

impl Reference {
    pub(super) fn new<'a>(
        inputs: impl IntoIterator<Item = Input<'a>>,
        matching: Match,
    ) -> Result<Self, Error> {
        let kept: Result<_, _> = inputs.into_iter().map(KeptInput::new).collect();
        Ok(Self {
            inputs: kept.map_err(|error| Error::Input(failure(error)))?,
            matching,
            collection: Arc::default(),
        })
    }

    /// Has the next run read the inputs again. Earlier clones keep what they have.
    pub(super) fn forget(&mut self) {
        self.collection = Arc::default();
    }

    pub(super) fn collection(&self, settings: &Settings) -> Result<Arc<Collection>, Error> {
        let mut known = lock(&self.collection);
        if let Some(collection) = &*known {
            return Ok(collection.clone());
        }
        let collection = self.read(settings).map_err(|error| match error {
            Error::Usage(cause) => Error::Usage(failure(cause)),
            Error::Input(cause) => Error::Input(failure(cause)),
            other => other,
        })?;
        Ok(known.insert(Arc::new(collection)).clone())
    }

    fn read(&self, of_run: &Settings) -> Result<Collection, Error> {
        let mut settings = of_run.for_other_input(ReadFor::Reference);
        settings.read.puzzle = of_run.read.puzzle.clone();
        settings.read.solution = of_run.read.solution.clone();
        settings.read.symbols = of_run.read.symbols;
        settings.checks_solutions = of_run.checks_solutions && self.matching == Match::Solution;
        settings.duplicates = Some(self.matching);

        let inputs: Result<Vec<_>, _> = self.inputs.iter().map(KeptInput::input).collect();
        let inputs = inputs.map_err(|error| Error::Input(error.to_string()))?;
        let mut seen = Seen::new(self.matching);
        let mut run = Run::new(&settings);
        run.seen = Some(&mut seen);
        let mut summary = run.over(&mut inputs.into_iter(), &mut ReferenceSink)?;
        // Its own copies and faults are not reported on.
        for file in &mut summary.files {
            file.invalid = 0;
            file.first_invalid = None;
        }
        Ok(Collection { seen, summary })
    }
}
