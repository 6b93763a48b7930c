//! What an output asks of the pipeline.

use super::split::Splitter;
use crate::format::Wanted;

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
