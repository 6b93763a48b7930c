//! What the pipeline asks of an output.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::batch::Batch;
use super::file::FileInfo;
use super::needs::Needs;
use super::plan::Plan;
use crate::error::Error;
use crate::summary::Summary;

/// Whether a run is to go on.
pub(crate) type Flow = Result<ControlFlow<()>, Error>;

pub(crate) const GO_ON: Flow = Ok(ControlFlow::Continue(()));

/// The part of an output that works on any batch at any time, on any thread.
pub(crate) trait Render: Sync {
    type Rendered: Send;

    fn render(&self, batch: &Batch<'_>) -> Self::Rendered;

    /// If not, the checks after the rules may be left out.
    fn has_use_for(&self, _batch: &Batch<'_>) -> bool {
        true
    }
}

/// For a sink that does everything in order.
impl Render for () {
    type Rendered = ();

    fn render(&self, _: &Batch<'_>) {}
}

/// An output. It hears of each file and batch in input order.
pub(crate) trait Sink: Send {
    type Renderer: Render;

    fn needs(&self) -> Needs;

    /// Called once, when the settings are known to be valid.
    fn start(&mut self, plan: &Plan) -> Result<Self::Renderer, Error>;

    fn open(&mut self, _file: &Arc<FileInfo>) -> Flow {
        GO_ON
    }

    fn write(&mut self, batch: &Batch<'_>, rendered: <Self::Renderer as Render>::Rendered) -> Flow;

    /// A job is done, and the next may be long in coming.
    fn pause(&mut self, _summary: &Summary) -> Result<(), Error> {
        Ok(())
    }
}
