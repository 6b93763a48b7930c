//! Reads as far as one entry.

use std::ops::ControlFlow;

use super::entry::Entry;
use super::entry_columns::BatchColumns;
use crate::error::Error;
use crate::pipeline::batch::Batch;
use crate::pipeline::needs::Needs;
use crate::pipeline::plan::Plan;
use crate::pipeline::sink::{Flow, GO_ON, Render, Sink};

/// Which entry [`Sieve::find`](crate::Sieve::find) is to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Position {
    /// The one that starts on this line, from 1.
    Line(u64),
    /// The one at this position in its file, from 1.
    Entry(u64),
}

pub(crate) struct FindSink {
    pub(crate) position: Position,
    pub(crate) found: Option<Entry>,
}

pub(crate) struct FindRenderer(Position);

impl Render for FindRenderer {
    /// The entry's index, if the batch has it.
    type Rendered = Option<usize>;

    fn render(&self, batch: &Batch<'_>) -> Option<usize> {
        batch
            .entries
            .listed()
            .iter()
            .position(|entry| match self.0 {
                Position::Line(line) => batch.line(entry) == Some(line),
                Position::Entry(number) => batch.number(entry) == number,
            })
    }

    fn has_use_for(&self, batch: &Batch<'_>) -> bool {
        self.render(batch).is_some()
    }
}

impl Sink for FindSink {
    type Renderer = FindRenderer;

    fn needs(&self) -> Needs {
        Entry::needs()
    }

    fn start(&mut self, _: &Plan) -> Result<FindRenderer, Error> {
        Ok(FindRenderer(self.position))
    }

    fn write(&mut self, batch: &Batch<'_>, index: Option<usize>) -> Flow {
        let Some(index) = index else {
            return GO_ON;
        };
        self.found = Entry::of(batch, &BatchColumns::of(batch), index);
        Ok(ControlFlow::Break(()))
    }
}
