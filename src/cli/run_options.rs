//! The flags of every command that reads entries, and the sieve that they describe.

use std::path::Path;

use clap::Args;
use sudoku_sieve::Sieve;

use super::options::{BoardOptions, Checks, Messages, Reading, Speed};
use super::selection::Selection;

/// Everything that says how to read and check.
#[derive(Args)]
pub struct RunOptions {
    #[command(flatten)]
    pub checks: Checks,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub boards: BoardOptions,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    speed: Speed,
    #[command(flatten)]
    pub messages: Messages,
}

impl RunOptions {
    /// Zero means one for each core.
    pub fn threads(&self) -> usize {
        self.speed.threads()
    }

    /// Adds these settings to a sieve.
    pub fn apply(&self, mut sieve: Sieve) -> anyhow::Result<Sieve> {
        sieve = self.checks.apply(sieve);
        sieve = self.boards.apply(sieve)?;
        sieve = self.reading.apply(sieve)?;
        sieve = self.speed.apply(sieve);
        self.selection.apply(sieve, &self.boards)
    }

    /// The paths that these flags add to what a run reads.
    pub fn other_inputs(&self) -> impl Iterator<Item = &Path> {
        let references = self.selection.references();
        references.chain(self.checks.solution_file.as_deref())
    }
}
