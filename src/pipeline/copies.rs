//! The checks that compare entries: against a reference, and with each other.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use foldhash::quality::RandomState;

use super::batch::Batch;
use super::entries::{Known, Listed};
use super::fault::Fault;
use super::plan::Plan;
use super::settings::Match;
use crate::error::Error;
use crate::place::Place;
use crate::problem::Problem;
use crate::sudoku::grid::Grid;
use crate::sudoku::{canonical, solution_form};
use crate::table::{Owner, SHARDS, Shard, ShardedKeys};

/// Boards of a run-time size by their cells, with the place where each was first seen.
pub(super) type SeenBoards = HashMap<Box<[u8]>, Place, RandomState>;

/// The entries seen so far. A run that checks 9x9 only uses the shards, and any other the boards.
pub(crate) struct Seen {
    pub(super) keying: Keying,
    pub(super) shards: [Shard; SHARDS],
    pub(super) boards: SeenBoards,
}

/// How 9x9 entries become keys.
pub(super) struct Keying {
    matching: Match,
    hasher: RandomState,
}

/// Whether an entry is matched by its solution, and not by its puzzle.
pub(crate) fn has_matching_solution(entry: &Listed) -> bool {
    matches!(entry.known, Known::Verified | Known::Only)
}

impl Keying {
    /// The keys of a batch's sound entries.
    pub(super) fn keys(&self, batch: &Batch<'_>, plan: &Plan) -> ShardedKeys {
        let entries = &batch.entries;
        let by_solution =
            |entry: &Listed| self.matching == Match::Solution && has_matching_solution(entry);
        let puzzles = entries.grid_indices(|entry| entry.is_sound() && !by_solution(entry));
        let solutions = match self.matching {
            Match::Solution => entries.indices(|entry| entry.is_sound() && by_solution(entry)),
            _ => Vec::new(),
        };
        let mut keys = ShardedKeys::with_capacity(puzzles.len() + solutions.len());
        let mut owners = puzzles.iter().chain(&solutions);
        let mut add = |form: &Grid, code: u64| {
            let Some(&index) = owners.next() else { return };
            let entry = &entries.listed()[index as usize];
            let owner = Owner {
                index,
                line: batch.line(entry),
                entry: batch.number(entry),
            };
            keys.add(form, code, owner, &self.hasher);
        };
        let grids = entries.puzzle_grids(&puzzles);
        match self.matching {
            Match::Exact => grids.iter().for_each(|grid| add(grid, 0)),
            _ => canonical::each(plan.kernel, &grids, &mut add),
        }
        if !solutions.is_empty() {
            solution_form::each(plan.kernel, &entries.solution_grids(&solutions), |form| {
                add(form, 0)
            });
        }
        keys
    }

    /// Stores the new puzzles of one shard, and blames the later copies.
    pub(super) fn blame_copies(
        &self,
        shard: &mut Shard,
        number: usize,
        batch: &mut Batch<'_>,
    ) -> Result<(), Error> {
        let entries = &mut batch.entries;
        shard.insert(
            number,
            &batch.keys,
            &batch.file.name.path,
            |index, original| {
                let problem = match self.matching {
                    Match::Solution => Problem::SameSolution,
                    _ if original.has_same_cells => Problem::Duplicate,
                    _ => Problem::Equivalent,
                };
                entries.blame(index, Fault::Copy(problem, Box::new(original.place)));
            },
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
            boards: SeenBoards::default(),
        }
    }

    pub(crate) fn matching(&self) -> Match {
        self.keying.matching
    }

    /// Blames the entries of a batch that are here. It changes nothing, so workers call it at once.
    pub(super) fn blame_overlaps(&self, batch: &mut Batch<'_>, plan: &Plan) {
        for (index, key) in board_keys(batch) {
            if let Some(place) = self.boards.get(&key) {
                batch.entries.blame(
                    index,
                    Fault::Copy(Problem::Overlap, Box::new(place.clone())),
                );
            }
        }
        let keys = self.keying.keys(batch, plan);
        for (number, shard) in self.shards.iter().enumerate() {
            shard.look_up(number, &keys, |index, original| {
                batch.entries.blame(
                    index,
                    Fault::Copy(Problem::Overlap, Box::new(original.place)),
                );
            });
        }
    }
}

/// The index and the key of each sound entry that is not 9x9.
fn board_keys(batch: &Batch<'_>) -> Vec<(usize, Box<[u8]>)> {
    let sound = batch
        .entries
        .other_sizes()
        .filter(|&(index, _)| batch.entries.listed()[index].is_sound());
    sound.map(|(index, board)| (index, board.key())).collect()
}

/// Stores the new boards of a batch, and blames the later copies.
pub(super) fn blame_copied_boards(seen: &mut SeenBoards, batch: &mut Batch<'_>) {
    for (index, key) in board_keys(batch) {
        match seen.entry(key) {
            Entry::Occupied(original) => {
                let original = Box::new(original.get().clone());
                batch
                    .entries
                    .blame(index, Fault::Copy(Problem::Duplicate, original));
            }
            Entry::Vacant(vacancy) => {
                vacancy.insert(batch.place(&batch.entries.listed()[index]));
            }
        }
    }
}
