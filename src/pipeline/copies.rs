//! The checks that compare entries: against a reference, and with each other.

use foldhash::quality::RandomState;

use super::batch::Fault;
use super::job::Part;
use super::plan::Match;
use super::table::{Key, Keys, Original, SHARDS, Shard};
use crate::error::Error;
use crate::problem::Problem;
use crate::simd::Kernel;

/// Puzzles by key, with the place where each was first seen.
pub(crate) struct Seen {
    pub(super) keying: Keying,
    pub(super) shards: [Shard; SHARDS],
}

/// How puzzles become keys.
pub(super) struct Keying {
    matching: Match,
    hasher: RandomState,
}

impl Keying {
    pub(super) fn keys(&self, part: &Part<'_>, kernel: Kernel) -> Keys {
        Keys::new(
            &part.batch,
            |record| (part.line(record), part.entry(record)),
            self.matching,
            kernel,
            &self.hasher,
        )
    }
}

impl Seen {
    pub(crate) fn new(matching: Match) -> Self {
        Self {
            keying: Keying {
                matching,
                hasher: RandomState::default(),
            },
            shards: Default::default(),
        }
    }

    /// Blames the entries of `part` that are here. It changes nothing, so workers call it at once.
    pub(super) fn blame_overlaps(&self, part: &mut Part<'_>, kernel: Kernel) {
        let keys = self.keying.keys(part, kernel);
        for (number, shard) in self.shards.iter().enumerate() {
            shard.look_up(number, &keys, |key, original| {
                part.batch.records[key.record as usize].fault =
                    Some(Fault::Copy(Problem::Overlap, Box::new(original.place)));
            });
        }
    }
}

/// Stores the new puzzles of one shard, and blames the later copies.
pub(super) fn blame_copies(
    shard: &mut Shard,
    number: usize,
    part: &mut Part<'_>,
) -> Result<(), Error> {
    let mut faults = Vec::new();
    let found = |key: &Key, original: Original| {
        let problem = if original.same_cells {
            Problem::Duplicate
        } else {
            Problem::Equivalent
        };
        faults.push((key.record, Fault::Copy(problem, Box::new(original.place))));
    };
    shard.insert(number, &part.keys, &part.file.name.path, found)?;
    part.batch.blame(faults);
    Ok(())
}
