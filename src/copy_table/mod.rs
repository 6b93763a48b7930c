//! The table of puzzles seen so far, in about 64 bytes each.
//!
//! A puzzle's key is its cells, or its canonical form, packed two cells to a byte. A hash only finds
//! the slot; keys are always compared whole. The table is split by hash into shards, and each shard is
//! an ordered stage of its own, so that they work on different jobs at once.

mod index;
mod keys;
mod memory;

use std::sync::Arc;

use index::{Index, Vacancy};
use keys::Key;
pub(crate) use keys::{Owner, SHARDS, ShardedKeys};
use memmap2::MmapMut;
use memory::HUGE_PAGE;

use crate::error::Error;
use crate::place::PlaceRef;

/// How many keys ahead the index is fetched.
const LEAD: usize = 16;

/// A stored puzzle: its cells, its code, then its line and entry as 16-bit offsets from a [`Base`].
const STORED: usize = 41 + 6 + 2 + 2;
const PER_BLOCK: usize = HUGE_PAGE / STORED;

/// The place that the stored puzzles from `first` on are counted from.
struct Base {
    first: u32,
    file: Arc<str>,
    line: u64,
    entry: u64,
}

/// An earlier entry with the same key.
pub(crate) struct Original<'t> {
    pub(crate) place: PlaceRef<'t>,
    /// Whether it was stored with the code of the key that found it.
    pub(crate) has_same_code: bool,
}

#[derive(Default)]
pub(crate) struct Shard {
    index: Index,
    blocks: Vec<MmapMut>,
    bases: Vec<Base>,
    count: u32,
}

impl Shard {
    pub(crate) fn is_crowded(&self) -> bool {
        self.index.near_limit(self.count as usize).is_some()
    }

    /// Grows now, if it soon would.
    pub(crate) fn grow(&mut self) -> Result<(), Error> {
        let limit = self.index.near_limit(self.count as usize);
        limit.map_or(Ok(()), |limit| self.index.make_room(limit))
    }

    fn stored(&self, number: u32) -> &[u8] {
        &self.blocks[number as usize / PER_BLOCK][number as usize % PER_BLOCK * STORED..][..STORED]
    }

    /// The number of the original of `keys[at]`. Later keys are fetched meanwhile.
    #[inline(always)]
    fn find(&self, keys: &[Key], at: usize) -> Result<u32, Vacancy> {
        let ahead = if at == 0 { 0 } else { at + LEAD }..(at + LEAD + 1).min(keys.len());
        ahead.for_each(|at| self.index.fetch(keys[at].tag));
        self.index.find(keys[at].tag, |number| {
            self.stored(number)[..41] == keys[at].cells
        })
    }

    fn original(&self, number: u32, key: &Key) -> Original<'_> {
        let (stored, base) = (
            self.stored(number),
            &self.bases[self.bases.partition_point(|base| base.first <= number) - 1],
        );
        let offset = |at: usize| u64::from(u16::from_le_bytes([stored[at], stored[at + 1]]));
        let place = PlaceRef {
            file: &base.file,
            line: (base.line != 0).then(|| base.line + offset(47)),
            entry: base.entry + offset(49),
        };
        Original {
            place,
            has_same_code: stored[41..47] == key.code,
        }
    }

    /// Gives `found` the index of each key of shard `number` that the table has, and its original.
    pub(crate) fn look_up(
        &self,
        number: usize,
        keys: &ShardedKeys,
        mut found: impl FnMut(usize, Original<'_>),
    ) {
        let keys = &keys.0[number];
        for (at, key) in keys.iter().enumerate() {
            if let Ok(original) = self.find(keys, at) {
                found(key.index as usize, self.original(original, key));
            }
        }
    }

    /// As [`Self::look_up`], and stores the other keys, which are from `file`.
    pub(crate) fn insert(
        &mut self,
        number: usize,
        keys: &ShardedKeys,
        file: &Arc<str>,
        found: impl FnMut(usize, Original<'_>),
    ) -> Result<(), Error> {
        self.insert_keys(&keys.0[number], file, found)
    }

    #[inline]
    fn insert_keys(
        &mut self,
        keys: &[Key],
        file: &Arc<str>,
        mut found: impl FnMut(usize, Original<'_>),
    ) -> Result<(), Error> {
        self.index.make_room(self.count as usize + keys.len())?;
        for (at, key) in keys.iter().enumerate() {
            match self.find(keys, at) {
                Ok(original) => found(key.index as usize, self.original(original, key)),
                Err(vacancy) => {
                    self.store(key, file)?;
                    self.index.fill(vacancy, key.tag, self.count - 1);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn store(&mut self, key: &Key, file: &Arc<str>) -> Result<(), Error> {
        let offsets = |base: &Base| {
            let offset = |from: u64, to: u64| u16::try_from(to.checked_sub(from)?).ok();
            Arc::ptr_eq(&base.file, file)
                .then_some([offset(base.line, key.line)?, offset(base.entry, key.entry)?])
        };
        let offsets = self.bases.last().and_then(offsets).unwrap_or_else(|| {
            self.bases.push(Base {
                first: self.count,
                file: file.clone(),
                line: key.line,
                entry: key.entry,
            });
            [0, 0]
        });
        let (block, at) = (
            self.count as usize / PER_BLOCK,
            self.count as usize % PER_BLOCK * STORED,
        );
        if block == self.blocks.len() {
            self.add_block()?;
        }
        let stored = &mut self.blocks[block][at..][..STORED];
        stored[..41].copy_from_slice(&key.cells);
        stored[41..47].copy_from_slice(&key.code);
        stored[47..].copy_from_slice(offsets.map(u16::to_le_bytes).as_flattened());
        self.count += 1;
        Ok(())
    }

    #[cold]
    fn add_block(&mut self) -> Result<(), Error> {
        if self.blocks.len() % 4 == 3 && !memory::has_spare(4 * HUGE_PAGE * SHARDS) {
            return Err(Error::OutOfMemory);
        }
        self.blocks
            .push(memory::pages(HUGE_PAGE, !self.blocks.is_empty())?);
        Ok(())
    }
}

/// Stores entries that may have two keys, one entry at a time. If `clashes` says so of an earlier
/// entry with one of its keys, neither is stored. It is asked about the `first` key first.
pub(crate) fn insert_whole_entries(
    shards: &mut [Shard; SHARDS],
    [first, second]: [&ShardedKeys; 2],
    file: &Arc<str>,
    mut clashes: impl FnMut(usize, Original<'_>) -> bool,
) -> Result<(), Error> {
    let mut keys: Vec<(usize, &Key)> = first.with_shards().chain(second.with_shards()).collect();
    keys.sort_by_key(|(_, key)| key.index);
    for of_entry in keys.chunk_by(|(_, key), (_, next)| key.index == next.index) {
        let has_clash = of_entry.iter().any(|&(number, key)| {
            let shard = &shards[number];
            let found = shard.find(std::slice::from_ref(key), 0);
            found.is_ok_and(|found| clashes(key.index as usize, shard.original(found, key)))
        });
        if has_clash {
            continue;
        }
        for &(number, key) in of_entry {
            shards[number].insert_keys(std::slice::from_ref(key), file, |_, _| {})?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;
    use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

    use super::*;
    use crate::place::Place;
    use crate::sudoku::grid::Grid;
    use crate::sudoku::testing::board;

    #[derive(Default)]
    struct Colliding;

    impl Hasher for Colliding {
        fn write(&mut self, _: &[u8]) {}

        fn finish(&self) -> u64 {
            u64::MAX
        }
    }

    fn agrees_with_a_hash_map(hasher: &impl BuildHasher) {
        let mut rng = fastrand::Rng::with_seed(10);
        let pool: Vec<Grid> = (0..1500).map(|_| board(30, &mut rng)).collect();
        let mut shards = <[Shard; SHARDS]>::default();
        let mut plain = HashMap::new();
        for round in 0..10u64 {
            let file = Arc::from(format!("file {}", round / 3));
            let mut keys = ShardedKeys::default();
            let mut expected = HashMap::new();
            for index in 0..150 {
                let grid = pool[rng.usize(..1500)];
                // These lines pass 32 bits, and overflow the 16-bit offsets within a batch.
                let line = Some(1 + (round << 32) + 1000 * u64::from(index));
                let entry = 150 * round + u64::from(index);
                keys.add(&grid, 0, Owner { index, line, entry }, hasher);
                if let Some(original) = plain.get(&grid) {
                    expected.insert(index as usize, Place::clone(original));
                }
                let file = Arc::clone(&file);
                plain.entry(grid).or_insert(Place { file, line, entry });
            }
            let mut found = HashMap::new();
            for (number, shard) in shards.iter_mut().enumerate() {
                let note = |index, original: Original<'_>| {
                    _ = found.insert(index, original.place.to_place())
                };
                shard.insert(number, &keys, &file, note).unwrap();
            }
            assert_eq!(found, expected);
        }
    }

    #[test]
    fn finds_exactly_the_copies_and_their_places() {
        agrees_with_a_hash_map(&foldhash::quality::FixedState::default());
    }

    #[test]
    fn hash_collisions_drop_nothing() {
        agrees_with_a_hash_map(&BuildHasherDefault::<Colliding>::default());
    }
}
