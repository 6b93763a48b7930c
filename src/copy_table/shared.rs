//! Lets workers fill the table at once, and still finds the first of each set of copies.
//!
//! A batch goes in as soon as it has its keys, whether or not earlier batches have. Where that turns
//! out to have mattered, its keys are looked up again once all earlier batches are in.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};

use super::{KeyFile, Original, SHARDS, Shard, ShardedKeys};
use crate::error::Error;
use crate::pool::lock;

pub(crate) struct SharedTable<'t> {
    shards: [Mutex<&'t mut Shard>; SHARDS],
    /// What each shard has said of the keys up to this position may be wrong, since an earlier copy
    /// came after them.
    doubtful: [AtomicU64; SHARDS],
}

impl<'t> SharedTable<'t> {
    pub(crate) fn new(shards: &'t mut [Shard; SHARDS]) -> Self {
        Self {
            shards: shards.each_mut().map(Mutex::new),
            doubtful: Default::default(),
        }
    }

    /// Stores the new keys, and gives `found` the index of each other one with its original so far.
    ///
    /// Busy shards are left for last. All shards fill up at once, and so they also grow at once.
    pub(crate) fn insert(
        &self,
        keys: &ShardedKeys,
        file: &KeyFile,
        mut found: impl FnMut(usize, Original<'_>),
    ) -> Result<(), Error> {
        let mut left = Vec::from_iter((0..SHARDS).filter(|&number| !keys.0[number].is_empty()));
        while !left.is_empty() {
            // A tag is random.
            let chance = keys.0[left[0]][0].tag.get() as usize;
            let (at, mut shard) = self.lock_any(&left, chance);
            let number = left.swap_remove(at);
            let has_displaced = shard.insert(&keys.0[number], file, &mut found)?;
            if has_displaced {
                self.doubtful[number].store(shard.latest, Ordering::Relaxed);
            }
        }
        Ok(())
    }

    /// Returns one of these shards with its index among them, and waits only if all are busy.
    fn lock_any(&self, numbers: &[usize], chance: usize) -> (usize, MutexGuard<'_, &'t mut Shard>) {
        for (at, &number) in numbers.iter().enumerate() {
            if let Ok(shard) = self.shards[number].try_lock() {
                return (at, shard);
            }
        }
        // By `chance`, the waiting workers spread over the shards.
        let at = chance % numbers.len();
        (at, lock(&self.shards[numbers[at]]))
    }

    /// Tells `found` of the copies that [`Self::insert`] may have missed or given a wrong original.
    /// All earlier keys must be in the table.
    pub(crate) fn correct(
        &self,
        keys: &ShardedKeys,
        file: &KeyFile,
        mut found: impl FnMut(usize, Original<'_>),
    ) {
        for (number, keys) in keys.0.iter().enumerate() {
            let doubtful = self.doubtful[number].load(Ordering::Relaxed);
            if keys.first().is_none_or(|key| file.position(key) > doubtful) {
                continue;
            }
            lock(&self.shards[number]).find_each(keys, |key, original| {
                if original.position < file.position(key) {
                    found(key.index as usize, original);
                }
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;
    use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

    use super::*;
    use crate::copy_table::Owner;
    use crate::place::Place;
    use crate::sudoku::grid::Grid;
    use crate::sudoku::testing::board;

    const BATCHES: u64 = 10;
    const BATCHES_PER_FILE: u64 = 3;
    const BATCH_SIZE: u32 = 150;

    #[derive(Default)]
    struct Colliding;

    impl Hasher for Colliding {
        fn write(&mut self, _: &[u8]) {}

        fn finish(&self) -> u64 {
            u64::MAX
        }
    }

    struct Batch {
        file: KeyFile,
        keys: ShardedKeys,
        originals: HashMap<usize, Place>,
    }

    /// With the originals that a hash map finds.
    fn batches(distinct: usize, hasher: &impl BuildHasher, rng: &mut fastrand::Rng) -> Vec<Batch> {
        let pool: Vec<Grid> = (0..distinct).map(|_| board(30, rng)).collect();
        let mut plain = HashMap::new();
        let batch = |number: u64| {
            let (file, within) = (number / BATCHES_PER_FILE, number % BATCHES_PER_FILE);
            let mut batch = Batch {
                file: KeyFile {
                    name: format!("file {file}").into(),
                    entries_before: (number - within) * u64::from(BATCH_SIZE),
                },
                keys: ShardedKeys::default(),
                originals: HashMap::new(),
            };
            for index in 0..BATCH_SIZE {
                let grid = pool[rng.usize(..distinct)];
                // These lines pass 32 bits, and overflow the 16-bit offsets within a batch.
                let line = Some(1 + (within << 32) + 1000 * u64::from(index));
                let entry = within * u64::from(BATCH_SIZE) + u64::from(index) + 1;
                let owner = Owner { index, line, entry };
                batch.keys.add(&grid, 0, owner, hasher);
                if let Some(original) = plain.get(&grid) {
                    let original = Place::clone(original);
                    batch.originals.insert(index as usize, original);
                }
                let file = batch.file.name.clone();
                plain.entry(grid).or_insert(Place { file, line, entry });
            }
            batch
        };
        (0..BATCHES).map(batch).collect()
    }

    fn agrees_with_a_hash_map(seed: u64, hasher: &impl BuildHasher) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let batches = batches([40, 1500, 20_000][seed as usize % 3], hasher, &mut rng);
        let mut order = Vec::from_iter(0..batches.len());
        if seed > 2 {
            rng.shuffle(&mut order);
        }
        let mut shards = Default::default();
        let table = SharedTable::new(&mut shards);
        let mut found = vec![None; batches.len()];
        let mut settled = 0;
        for number in order {
            let (batch, places) = (&batches[number], found[number].insert(HashMap::new()));
            let inserted = table.insert(&batch.keys, &batch.file, |index, original| {
                places.insert(index, original.place.to_place());
            });
            inserted.unwrap();
            while let Some(Some(places)) = found.get_mut(settled) {
                let batch = &batches[settled];
                table.correct(&batch.keys, &batch.file, |index, original| {
                    places.insert(index, original.place.to_place());
                });
                assert_eq!(*places, batch.originals, "seed {seed}, batch {settled}");
                settled += 1;
            }
        }
        assert_eq!(settled, batches.len());
    }

    #[test]
    fn finds_exactly_the_copies_and_their_places_whichever_batch_comes_first() {
        for seed in 0..30 {
            agrees_with_a_hash_map(seed, &foldhash::quality::FixedState::default());
        }
    }

    #[test]
    fn hash_collisions_drop_nothing() {
        agrees_with_a_hash_map(4, &BuildHasherDefault::<Colliding>::default());
    }
}
