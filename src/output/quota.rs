//! Ends the making of puzzles: when there are enough, or when none has been found for too long.

use crate::error::Error;

#[derive(Debug)]
pub(crate) struct Quota {
    wanted: u64,
    found: u64,
    tries_per_job: u64,
    /// The tries since the last job that found any, and how many there may be.
    fruitless: u64,
    patience: u64,
}

/// What one job adds to the output.
#[derive(Default)]
pub(crate) struct Share {
    /// How many of its own finds are wanted.
    pub(crate) entries: usize,
    /// How the run ends, if it does so with this job.
    pub(crate) end: Option<Result<(), Error>>,
}

impl Quota {
    pub(crate) fn new(wanted: u64, tries_per_job: u64, patience: u64) -> Self {
        Self {
            wanted,
            found: 0,
            tries_per_job,
            fruitless: 0,
            patience,
        }
    }

    /// Hears what the next job has found.
    pub(crate) fn take(&mut self, finds: usize) -> Share {
        let entries = (self.wanted - self.found).min(finds as u64);
        self.found += entries;
        self.fruitless = if finds > 0 {
            0
        } else {
            self.fruitless + self.tries_per_job
        };
        let end = if self.found == self.wanted {
            Some(Ok(()))
        } else {
            (self.fruitless >= self.patience).then(|| Err(self.too_rare()))
        };
        Share {
            entries: entries as usize,
            end,
        }
    }

    fn too_rare(&self) -> Error {
        Error::TooRare(format!(
            "found only {} of the {} puzzles, and then none in {} tries; \
             such puzzles are too rare, or there are no more",
            self.found, self.wanted, self.patience
        ))
    }
}
