//! Hands every entry to a function, a batch at a time.

use std::ops::ControlFlow;

use super::entry::Entry;
use super::entry_columns::BatchColumns;
use crate::error::Error;
use crate::pipeline::batch::Batch;
use crate::pipeline::needs::Needs;
use crate::pipeline::plan::Plan;
use crate::pipeline::sink::{Flow, Render, Sink};

pub(crate) struct VisitSink<'v>(
    pub(crate) &'v mut (dyn FnMut(Vec<Entry>) -> ControlFlow<()> + Send),
);

pub(crate) struct EntryRenderer;

impl Render for EntryRenderer {
    type Rendered = Vec<Entry>;

    fn render(&self, batch: &Batch<'_>) -> Vec<Entry> {
        let columns = BatchColumns::of(batch);
        let count = batch.entries.listed().len();
        let mut entries = Vec::with_capacity(count);
        entries.extend((0..count).filter_map(|index| Entry::of(batch, &columns, index)));
        entries
    }
}

impl Sink for VisitSink<'_> {
    type Renderer = EntryRenderer;

    fn needs(&self) -> Needs {
        Needs {
            may_stop_early: true,
            ..Entry::needs()
        }
    }

    fn start(&mut self, _: &Plan) -> Result<EntryRenderer, Error> {
        Ok(EntryRenderer)
    }

    fn write(&mut self, _: &Batch<'_>, entries: Vec<Entry>) -> Flow {
        Ok((self.0)(entries))
    }
}
