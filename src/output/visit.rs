//! Hands every entry to a function.

use std::ops::ControlFlow;

use super::entry::Entry;
use crate::error::Error;
use crate::pipeline::batch::Batch;
use crate::pipeline::plan::Plan;
use crate::pipeline::sink::{Flow, GO_ON, Listing, Needs, Render, Sink};

pub(crate) struct VisitSink<F>(pub(crate) F);

pub(crate) struct EntryRenderer;

impl Render for EntryRenderer {
    type Rendered = Vec<Entry>;

    fn render(&self, batch: &Batch<'_>) -> Vec<Entry> {
        let indices = 0..batch.entries.listed().len();
        indices
            .filter_map(|index| Entry::of(batch, index))
            .collect()
    }
}

impl<F: FnMut(Entry) -> ControlFlow<()> + Send> Sink for VisitSink<F> {
    type Renderer = EntryRenderer;

    fn needs(&self) -> Needs {
        Needs {
            listing: Listing::All,
            ratings: true,
            solutions: true,
            may_stop_early: true,
            ..Needs::default()
        }
    }

    fn start(&mut self, _: &Plan) -> Result<EntryRenderer, Error> {
        Ok(EntryRenderer)
    }

    fn write(&mut self, _: &Batch<'_>, entries: Vec<Entry>) -> Flow {
        for entry in entries {
            if (self.0)(entry).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        GO_ON
    }
}
