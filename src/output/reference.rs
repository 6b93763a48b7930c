//! Watches the reading of a collection that others are matched against. The table of copies keeps
//! its entries, so all that is left to do here is to refuse whatever could hide a match.

use super::entry::Finding;
use crate::error::Error;
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::Listed;
use crate::pipeline::needs::Needs;
use crate::pipeline::plan::Plan;
use crate::pipeline::sink::{Flow, GO_ON, Sink};
use crate::summary::Summary;

pub(crate) struct ReferenceSink;

impl Sink for ReferenceSink {
    type Renderer = ();

    fn needs(&self) -> Needs {
        Needs::default()
    }

    fn start(&mut self, _: &Plan) -> Result<(), Error> {
        Ok(())
    }

    fn write(&mut self, batch: &Batch<'_>, (): ()) -> Flow {
        let malformed = batch.entries.listed().iter().position(Listed::is_malformed);
        match malformed.and_then(|index| Finding::of(batch, index)) {
            Some(Finding { place, detail, .. }) => Err(Error::Input(format!(
                "{place}: {detail}; a malformed puzzle there could hide an overlap"
            ))),
            None => GO_ON,
        }
    }

    fn pause(&mut self, summary: &Summary) -> Result<(), Error> {
        match summary.errors.first() {
            Some(error) => Err(Error::Input(error.to_string())),
            None => Ok(()),
        }
    }
}
