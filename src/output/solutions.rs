//! Puts the entries of a file of solutions in a spool, where they wait for their puzzles.

use crate::error::Error;
use crate::pipeline::batch::Batch;
use crate::pipeline::fault::Fault;
use crate::pipeline::needs::{Listing, Needs};
use crate::pipeline::plan::Plan;
use crate::pipeline::sink::{Flow, GO_ON, Render, Sink};
use crate::pipeline::spool::{SpoolWriter, push_item};

pub(crate) struct SolutionSink(pub(crate) SpoolWriter);

pub(crate) struct ItemRenderer;

impl Render for ItemRenderer {
    type Rendered = Vec<u8>;

    fn render(&self, batch: &Batch<'_>) -> Vec<u8> {
        let mut items = Vec::new();
        for (index, entry) in batch.entries.listed().iter().enumerate() {
            let why_not = match &entry.fault {
                Some(Fault::Malformed(malformed)) => malformed.detail.as_str(),
                _ => "",
            };
            push_item(
                batch.entries.puzzle(index).as_ref().ok_or(why_not),
                &mut items,
            );
        }
        items
    }
}

impl Sink for SolutionSink {
    type Renderer = ItemRenderer;

    fn needs(&self) -> Needs {
        Needs {
            listing: Listing::All,
            ..Needs::default()
        }
    }

    fn start(&mut self, _: &Plan) -> Result<ItemRenderer, Error> {
        Ok(ItemRenderer)
    }

    fn write(&mut self, _: &Batch<'_>, items: Vec<u8>) -> Flow {
        self.0.write(&items)?;
        GO_ON
    }
}
