//! The checks that compare entries: against a reference, and with each other.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use foldhash::quality::RandomState;

use super::batch::Batch;
use super::entries::{Entries, Known, Listed};
use super::keys::Keys;
use super::settings::Match;
use crate::copy_table::{
    Original, Owner, SHARDS, Shard, ShardedKeys, SharedTable, insert_whole_entries,
};
use crate::error::Error;
use crate::place::Place;
use crate::problem::Problem;
use crate::simd::Kernel;
use crate::sudoku::grid::Grid;
use crate::sudoku::{canonical, solution_form};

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

/// Whether an entry is matched by its solution.
pub(super) fn has_matching_solution(entry: &Listed) -> bool {
    matches!(entry.known, Known::Verified | Known::Only)
}

impl Keying {
    pub(super) fn new(matching: Match) -> Self {
        let hasher = RandomState::default();
        Self { matching, hasher }
    }

    /// The keys of a batch's valid entries.
    pub(super) fn keys(&self, batch: &Batch<'_>, kernel: Kernel) -> Keys {
        let entries = &batch.entries;
        let by_solution = self.matching == Match::Solution;
        // Equivalent proper puzzles have equivalent solutions, so those need no second key.
        let puzzles =
            entries.grid_indices(|entry| entry.is_valid() && !(by_solution && entry.is_proper));
        let mut keys = Keys {
            puzzles: self.of_puzzles(batch, kernel, &puzzles, |_, symmetry| symmetry),
            ..Keys::default()
        };
        if by_solution {
            let solved =
                entries.grid_indices(|entry| entry.is_valid() && has_matching_solution(entry));
            keys.solutions = self.of_solutions(batch, kernel, &solved, |_| 0);
        }
        keys
    }

    /// `code` takes an entry's index, and the symmetry that gave its puzzle the form of the key.
    #[inline]
    pub(super) fn of_puzzles(
        &self,
        batch: &Batch<'_>,
        kernel: Kernel,
        indices: &[u32],
        code: impl Fn(u32, u64) -> u64,
    ) -> ShardedKeys {
        let mut keys = ShardedKeys::with_capacity(indices.len());
        let mut owners = indices.iter().map(|&index| owner(batch, index));
        let mut add = |form: &Grid, symmetry: u64| {
            if let Some(owner) = owners.next() {
                keys.add(form, code(owner.index, symmetry), owner, &self.hasher);
            }
        };
        let grids = batch.entries.puzzle_grids(indices);
        match self.matching {
            Match::Exact => grids.iter().for_each(|grid| add(grid, 0)),
            _ => canonical::each(kernel, &grids, &mut add),
        }
        keys
    }

    pub(super) fn of_solutions(
        &self,
        batch: &Batch<'_>,
        kernel: Kernel,
        indices: &[u32],
        code: impl Fn(u32) -> u64,
    ) -> ShardedKeys {
        let mut keys = ShardedKeys::with_capacity(indices.len());
        let mut owners = indices.iter().map(|&index| owner(batch, index));
        solution_form::each(kernel, &batch.entries.solution_grids(indices), |form| {
            if let Some(owner) = owners.next() {
                keys.add(form, code(owner.index), owner, &self.hasher);
            }
        });
        keys
    }

    /// Stores the new keys of a batch, and blames those that copy an earlier entry in the table.
    pub(super) fn blame_copies(
        &self,
        table: &SharedTable<'_>,
        batch: &mut Batch<'_>,
    ) -> Result<(), Error> {
        let file = &batch.key_file();
        for keys in [&batch.keys.puzzles, &batch.keys.solutions] {
            table.insert(keys, file, self.blamer(&mut batch.entries))?;
        }
        Ok(())
    }

    /// Blames the rest, once all earlier batches are in the table.
    pub(super) fn blame_missed_copies(&self, table: &SharedTable<'_>, batch: &mut Batch<'_>) {
        let file = &batch.key_file();
        table.correct(&batch.keys.puzzles, file, self.blamer(&mut batch.entries));
    }

    /// Takes the batches in order, since an entry may have two keys. A copy leaves neither of them, so
    /// that no later entry is dropped for matching only a dropped one.
    pub(super) fn blame_copies_by_solution(
        &self,
        shards: &mut [Shard; SHARDS],
        batch: &mut Batch<'_>,
    ) -> Result<(), Error> {
        if batch.keys.puzzles.is_empty() {
            return self.blame_copies(&SharedTable::new(shards), batch);
        }
        let file = &batch.key_file();
        let keys = [&batch.keys.puzzles, &batch.keys.solutions];
        let mut blame = self.blamer(&mut batch.entries);
        insert_whole_entries(shards, keys, file, |index, original| {
            blame(index, original);
            true
        })
    }

    /// Blames the entry at an index as a copy of an original.
    fn blamer(&self, entries: &mut Entries) -> impl FnMut(usize, Original<'_>) {
        move |index, original| {
            let problem = match self.matching {
                Match::Solution => Problem::SameSolution,
                _ if original.has_same_code => Problem::Duplicate,
                _ => Problem::Equivalent,
            };
            entries.blame_copy(index, problem, original.place);
        }
    }
}

#[inline]
fn owner(batch: &Batch<'_>, index: u32) -> Owner {
    let entry = &batch.entries.listed()[index as usize];
    Owner {
        index,
        line: batch.line(entry),
        entry: batch.number(entry),
    }
}

impl Seen {
    pub(crate) fn new(matching: Match) -> Self {
        Self {
            keying: Keying::new(matching),
            shards: Default::default(),
            boards: SeenBoards::default(),
        }
    }

    pub(crate) fn matching(&self) -> Match {
        self.keying.matching
    }

    /// Blames the entries of a batch that are here. It changes nothing, so workers call it at once.
    pub(super) fn blame_overlaps(&self, batch: &mut Batch<'_>, kernel: Kernel) {
        for (index, key) in board_keys(batch) {
            if let Some(place) = self.boards.get(&key) {
                batch
                    .entries
                    .blame_copy(index, Problem::Overlap, place.as_ref());
            }
        }
        let keys = self.keying.keys(batch, kernel);
        // Where both match, the report names the entry with the same puzzle.
        for keys in [keys.solutions, keys.puzzles] {
            for (number, shard) in self.shards.iter().enumerate() {
                shard.look_up(number, &keys, |index, original| {
                    batch
                        .entries
                        .blame_copy(index, Problem::Overlap, original.place);
                });
            }
        }
    }
}

/// The index and the key of each valid entry that is not 9x9.
fn board_keys(batch: &Batch<'_>) -> Vec<(usize, Box<[u8]>)> {
    let valid = batch
        .entries
        .other_sizes()
        .filter(|&(index, _)| batch.entries.listed()[index].is_valid());
    valid.map(|(index, board)| (index, board.key())).collect()
}

/// Stores the new boards of a batch, and blames the later copies.
pub(super) fn blame_copied_boards(seen: &mut SeenBoards, batch: &mut Batch<'_>) {
    for (index, key) in board_keys(batch) {
        match seen.entry(key) {
            Entry::Occupied(original) => {
                batch
                    .entries
                    .blame_copy(index, Problem::Duplicate, original.get().as_ref());
            }
            Entry::Vacant(vacancy) => {
                vacancy.insert(batch.place(&batch.entries.listed()[index]));
            }
        }
    }
}
