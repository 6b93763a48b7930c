//! Hands the invalid entries to a function.

use super::entry::Finding;
use crate::error::Error;
use crate::pipeline::batch::Batch;
use crate::pipeline::plan::Plan;
use crate::pipeline::sink::{Flow, GO_ON, Needs, Sink};

pub(crate) struct FindingSink<F> {
    pub(crate) take: F,
    /// How many more are wanted. Later ones are only counted.
    pub(crate) wanted: usize,
}

impl<F: FnMut(Finding) + Send> Sink for FindingSink<F> {
    type Renderer = ();

    fn needs(&self) -> Needs {
        Needs {
            may_stop_early: true,
            ..Needs::default()
        }
    }

    fn start(&mut self, _: &Plan) -> Result<(), Error> {
        Ok(())
    }

    fn write(&mut self, batch: &Batch<'_>, (): ()) -> Flow {
        let indices = 0..batch.entries.listed().len();
        for finding in indices
            .filter_map(|index| Finding::of(batch, index))
            .take(self.wanted)
        {
            self.wanted -= 1;
            (self.take)(finding);
        }
        GO_ON
    }
}
