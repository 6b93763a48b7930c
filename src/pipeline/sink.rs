//! What the pipeline asks of an output.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::batch::Batch;
use super::file::FileInfo;
use super::plan::Plan;
use super::split::Splitter;
use crate::error::Error;
use crate::format::Wanted;
use crate::summary::Summary;

/// Which entries a batch lists. It always counts them all.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Listing {
    #[default]
    Invalid,
    All,
}

/// How far each file is read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Reach {
    #[default]
    Entries,
    /// Until it has been opened. No batch is sent.
    Layout,
    /// The same, but a document that the user named is not parsed. Only its format is known.
    Format,
}

/// What a sink needs of a run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Needs {
    pub(crate) listing: Listing,
    pub(crate) reach: Reach,
    pub(crate) wanted: Wanted,
    /// The solutions that the listed entries came with.
    pub(crate) solutions: bool,
    /// The solutions that the checks find anyway.
    pub(crate) found_solutions: bool,
    /// A solution for every valid entry.
    pub(crate) solves: bool,
    /// A part for each valid entry.
    pub(crate) splitter: Option<Splitter>,
    /// The ratings themselves, where bounds alone would need only to be decided.
    pub(crate) ratings: bool,
    /// To know which puzzles pass the checks, whatever their solutions.
    pub(crate) grades: bool,
    /// Puzzles with their lost leading zeros put back.
    pub(crate) repairs: bool,
    /// Minlex forms, which are slow.
    pub(crate) minlex: bool,
    /// It rearranges puzzles, and must move even unchecked solutions with them.
    pub(crate) moves_boards: bool,
    /// A bound on the entries of a job, if each makes much output.
    pub(crate) most_per_job: Option<usize>,
    /// The text of the entries that are not listed.
    pub(crate) copies_text: bool,
    /// It rates the few entries that it keeps, so the run need not.
    pub(crate) rates_itself: bool,
    /// Whether its output is of use if the run ends at the first invalid entry.
    pub(crate) may_stop_early: bool,
}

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

    /// Called once, when the settings are known to be sound.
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
