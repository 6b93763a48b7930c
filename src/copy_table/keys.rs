//! What the table is told of each puzzle.

use std::hash::{BuildHasher, Hasher};
use std::num::NonZeroU32;
use std::sync::Arc;

use crate::sudoku::grid::Grid;

pub(crate) const SHARDS: usize = 16;

/// The entry that a key belongs to.
#[derive(Clone, Copy)]
pub(crate) struct Owner {
    /// Its index in its batch.
    pub(crate) index: u32,
    pub(crate) line: Option<u64>,
    pub(crate) entry: u64,
}

/// The file that some keys are from.
#[derive(Clone)]
pub(crate) struct KeyFile {
    pub(crate) name: Arc<str>,
    /// Those of the run that come before it.
    pub(crate) entries_before: u64,
}

impl KeyFile {
    /// That of a key's entry in the run, from 1.
    pub(super) fn position(&self, key: &Key) -> u64 {
        self.entries_before + key.entry
    }
}

#[derive(Clone, Copy)]
pub(super) struct Key {
    /// The cells, or those of the canonical form, two to a byte.
    pub(super) cells: [u8; 41],
    /// What tells entries with one key apart: the symmetry that led to `cells`, or a split's part.
    pub(super) code: [u8; 6],
    pub(super) tag: NonZeroU32,
    pub(super) index: u32,
    /// Zero if the file has no lines.
    pub(super) line: u64,
    pub(super) entry: u64,
}

/// The keys of a batch, shard by shard and otherwise in the order in which they were added.
#[derive(Default)]
pub(crate) struct ShardedKeys(pub(super) [Vec<Key>; SHARDS]);

impl ShardedKeys {
    pub(crate) fn with_capacity(keys: usize) -> Self {
        // A shard seldom gets more than a quarter above its share.
        Self(std::array::from_fn(|_| {
            Vec::with_capacity(keys / SHARDS * 5 / 4)
        }))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(Vec::is_empty)
    }

    /// Keeps the keys of the entries whose indices pass a test.
    pub(crate) fn retain(&mut self, is_wanted: impl Fn(usize) -> bool) {
        for keys in &mut self.0 {
            keys.retain(|key| is_wanted(key.index as usize));
        }
    }

    /// Each key, after the number of its shard.
    pub(super) fn with_shards(&self) -> impl Iterator<Item = (usize, &Key)> {
        let shards = self.0.iter().enumerate();
        shards.flat_map(|(number, keys)| keys.iter().map(move |key| (number, key)))
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, form: &Grid, code: u64, owner: Owner, hasher: &impl BuildHasher) {
        let (cells, hash) = pack(form, hasher);
        let [code @ .., _, _] = code.to_le_bytes();
        self.0[hash as usize % SHARDS].push(Key {
            cells,
            code,
            tag: NonZeroU32::new((hash >> 32) as u32).unwrap_or(NonZeroU32::MIN),
            index: owner.index,
            line: owner.line.unwrap_or(0),
            entry: owner.entry,
        });
    }
}

/// The packed cells and their hash.
#[inline(always)]
fn pack(grid: &Grid, hasher: &impl BuildHasher) -> ([u8; 41], u64) {
    let mut cells = [grid.0[80]; 41];
    let mut hash = hasher.build_hasher();
    let (low, high) = grid.0.split_at(40);
    for (i, (low, high)) in low.as_chunks().0.iter().zip(high.as_chunks().0).enumerate() {
        let word = u64::from_le_bytes(*low) | u64::from_le_bytes(*high) << 4;
        cells[8 * i..][..8].copy_from_slice(&word.to_le_bytes());
        hash.write_u64(word);
    }
    hash.write_u8(cells[40]);
    (cells, hash.finish())
}
