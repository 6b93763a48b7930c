//! The table of puzzles seen so far, in about 64 bytes each.
//!
//! A puzzle's key is its cells, or its canonical form, packed two cells to a byte. A hash only finds
//! the slot; keys are always compared whole. The table is split by hash into shards, and each shard is
//! an ordered stage of its own, so that they work on different jobs at once.

use std::hash::BuildHasher;
use std::sync::Arc;

use memmap2::MmapMut;

use super::batch::Batch;
use super::plan::Match;
use crate::error::Error;
use crate::place::Place;
use crate::simd::{Kernel, prefetch};
use crate::sudoku::canonical;
use crate::sudoku::grid::Grid;

pub(super) const SHARDS: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Key {
    hash: u64,
    /// The index of its record in the batch.
    pub(super) record: u32,
    cells: [u8; 41],
    /// The symmetry that led to `cells`, which tells an exact copy from a disguised one.
    code: [u8; 6],
}

/// The keys of a batch's sound records, shard by shard and otherwise in order.
#[derive(Default)]
pub(super) struct Keys {
    keys: Vec<Key>,
    order: Vec<u32>,
    starts: [u32; SHARDS + 1],
}

impl Keys {
    pub(super) fn new(batch: &Batch, matching: Match, kernel: Kernel, hasher: &impl BuildHasher) -> Self {
        let keys = batch.with_sound(
            |_| true,
            |grids, indices| {
                let mut keys = Vec::with_capacity(grids.len());
                let mut add = |form: &Grid, code: u64| {
                    let mut cells = [form.0[80]; 41];
                    (0..40).for_each(|i| cells[i] = form.0[i] | form.0[40 + i] << 4);
                    let [code @ .., _, _] = code.to_le_bytes();
                    keys.push(Key { hash: hasher.hash_one(cells), record: indices[keys.len()], cells, code });
                };
                match matching {
                    Match::Exact => grids.iter().for_each(|grid| add(grid, 0)),
                    Match::Equivalent => canonical::each(kernel, grids, |grid, symmetry| {
                        add(&symmetry.apply(grid), symmetry.code())
                    }),
                }
                keys
            },
        );
        let (mut starts, mut order) = ([0; SHARDS + 1], vec![0; keys.len()]);
        keys.iter().for_each(|key| starts[key.shard()] += 1);
        (1..=SHARDS).for_each(|shard| starts[shard] += starts[shard - 1]);
        for (index, key) in keys.iter().enumerate().rev() {
            starts[key.shard()] -= 1;
            order[starts[key.shard()] as usize] = index as u32;
        }
        Self { keys, order, starts }
    }

    /// The keys of one shard, each with the one whose slot should be fetched meanwhile.
    fn of(&self, shard: usize) -> impl Iterator<Item = (&Key, Option<&Key>)> {
        let order = &self.order[self.starts[shard] as usize..self.starts[shard + 1] as usize];
        let key = |index: &u32| &self.keys[*index as usize];
        order.iter().enumerate().map(move |(at, index)| (key(index), order.get(at + LEAD).map(key)))
    }
}

/// How many keys ahead slots are fetched.
const LEAD: usize = 12;

impl Key {
    fn shard(&self) -> usize {
        self.hash as usize % SHARDS
    }

    fn tag(&self) -> u32 {
        (self.hash >> 32) as u32
    }
}

/// A stored puzzle: its cells, its code, then its line and entry as 16-bit offsets from a [`Base`].
const STORED: usize = 41 + 6 + 2 + 2;
/// One huge page.
const BLOCK: usize = 2 << 20;
const PER_BLOCK: usize = BLOCK / STORED;

/// The place that the stored puzzles from `first` on are counted from.
struct Base {
    first: u32,
    file: Arc<str>,
    line: Option<u64>,
    entry: u64,
}

/// An earlier entry with the same key.
pub(super) struct Original {
    pub(super) place: Place,
    pub(super) same_cells: bool,
}

#[derive(Default)]
pub(super) struct Shard {
    /// Open addressing with linear probing. A slot is a tag and, below it, a number from 1. The tag
    /// also gives the home slot, so growing reads no keys.
    slots: Vec<u64>,
    blocks: Vec<MmapMut>,
    bases: Vec<Base>,
    count: u32,
}

impl Shard {
    fn home(&self, tag: u32) -> usize {
        ((u64::from(tag) * self.slots.len() as u64) >> 32) as usize
    }

    fn stored(&self, number: u32) -> &[u8] {
        &self.blocks[number as usize / PER_BLOCK][number as usize % PER_BLOCK * STORED..][..STORED]
    }

    /// The key's original, or else the free slot where it belongs.
    #[inline]
    fn find(&self, key: &Key) -> Result<Original, usize> {
        let mut at = self.home(key.tag());
        while let Some(&slot @ 1..) = self.slots.get(at) {
            if (slot >> 32) as u32 == key.tag() && self.stored(slot as u32 - 1)[..41] == key.cells {
                return Ok(self.original(slot as u32 - 1, key));
            }
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
        Err(at)
    }

    fn original(&self, number: u32, key: &Key) -> Original {
        let (stored, base) =
            (self.stored(number), &self.bases[self.bases.partition_point(|base| base.first <= number) - 1]);
        let offset = |at: usize| u64::from(u16::from_le_bytes([stored[at], stored[at + 1]]));
        let place = Place {
            file: base.file.clone(),
            line: base.line.map(|line| line + offset(47)),
            entry: base.entry + offset(49),
        };
        Original { place, same_cells: stored[41..47] == key.code }
    }

    fn fetch(&self, key: Option<&Key>) {
        if let Some(key) = key {
            prefetch(self.slots.as_ptr().wrapping_add(self.home(key.tag())));
        }
    }

    /// Gives `found` each key of shard `number` that the table has.
    pub(super) fn look_up(&self, number: usize, keys: &Keys, mut found: impl FnMut(&Key, Original)) {
        for (key, ahead) in keys.of(number) {
            self.fetch(ahead);
            if let Ok(original) = self.find(key) {
                found(key, original);
            }
        }
    }

    /// As [`Self::look_up`], and stores the other keys. `locate` gives a key's line and entry.
    pub(super) fn insert(
        &mut self,
        number: usize,
        keys: &Keys,
        file: &Arc<str>,
        locate: impl Fn(&Key) -> (Option<u64>, u64),
        mut found: impl FnMut(&Key, Original),
    ) -> Result<(), Error> {
        self.make_room((keys.starts[number + 1] - keys.starts[number]) as usize)?;
        keys.of(number).take(LEAD).for_each(|(key, _)| self.fetch(Some(key)));
        for (key, ahead) in keys.of(number) {
            self.fetch(ahead);
            match self.find(key) {
                Ok(original) => found(key, original),
                Err(free) => {
                    self.store(key, file, locate(key))?;
                    self.slots[free] = u64::from(key.tag()) << 32 | u64::from(self.count);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn store(&mut self, key: &Key, file: &Arc<str>, (line, entry): (Option<u64>, u64)) -> Result<(), Error> {
        let offsets = |base: &Base| {
            let offset = |from: u64, to: u64| u16::try_from(to.checked_sub(from)?).ok();
            let lines = offset(base.line.unwrap_or(0), line.unwrap_or(0))?;
            Arc::ptr_eq(&base.file, file).then_some([lines, offset(base.entry, entry)?])
        };
        let offsets = self.bases.last().and_then(offsets).unwrap_or_else(|| {
            self.bases.push(Base { first: self.count, file: file.clone(), line, entry });
            [0, 0]
        });
        let (block, at) = (self.count as usize / PER_BLOCK, self.count as usize % PER_BLOCK * STORED);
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
        if self.blocks.len() % 4 == 3 && !memory::has_spare(4 * BLOCK * SHARDS) {
            return Err(Error::OutOfMemory);
        }
        let block = MmapMut::map_anon(BLOCK).map_err(|_| Error::OutOfMemory)?;
        // A huge page saves 511 page faults, but would waste memory on a small table.
        #[cfg(target_os = "linux")]
        if !self.blocks.is_empty() {
            let _ = block.advise(memmap2::Advice::HugePage);
        }
        self.blocks.push(block);
        Ok(())
    }

    /// Keeps the slots between half and four fifths full.
    fn make_room(&mut self, more: usize) -> Result<(), Error> {
        let needed = self.count as usize + more;
        if needed * 5 <= self.slots.len() * 4 {
            return Ok(());
        }
        let mut slots = Vec::new();
        let length = (2 * needed).max(64);
        u32::try_from(length)
            .ok()
            .and_then(|_| slots.try_reserve_exact(length).ok())
            .ok_or(Error::OutOfMemory)?;
        slots.resize(length, 0);
        for slot in std::mem::replace(&mut self.slots, slots).into_iter().filter(|&slot| slot != 0) {
            let mut at = self.home((slot >> 32) as u32);
            while self.slots[at] != 0 {
                at = if at + 1 == length { 0 } else { at + 1 };
            }
            self.slots[at] = slot;
        }
        Ok(())
    }
}

/// Linux grants memory that it does not have, and kills the process later. Asking first gives a message.
mod memory {
    pub(super) fn has_spare(bytes: usize) -> bool {
        let read = |path: &str| std::fs::read_to_string(path).ok();
        let value = |text: &str, key: &str| -> Option<u64> {
            text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
        };
        let machine = read("/proc/meminfo")
            .and_then(|text| Some((value(&text, "MemAvailable:")? + value(&text, "SwapFree:")?) << 10));
        let container = || {
            let group = format!(
                "/sys/fs/cgroup{}",
                read("/proc/self/cgroup")?.lines().find_map(|line| line.strip_prefix("0::"))?
            );
            let limit = value(&read(&format!("{group}/memory.max"))?, "")?;
            Some(limit.saturating_sub(value(&read(&format!("{group}/memory.stat"))?, "anon ")?))
        };
        [machine, container()].into_iter().flatten().all(|spare| spare > bytes as u64)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;
    use std::hash::{BuildHasherDefault, Hasher};

    use super::*;
    use crate::pipeline::batch::{Record, Span};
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
        let pool: Vec<Grid> = (0..700).map(|_| board(30, &mut rng)).collect();
        let (mut shards, mut plain) = (<[Shard; SHARDS]>::default(), HashMap::new());
        for round in 0..10u64 {
            let (file, span) = (Arc::from(format!("file {}", round / 3)), Span::default());
            let grids: Vec<Grid> = (0..150).map(|_| pool[rng.usize(..700)]).collect();
            let record = |index| Record {
                index,
                line: 0,
                raw: span,
                puzzle: span,
                solution: span,
                repaired: false,
                fault: None,
            };
            let batch = Batch { records: (0..150).map(record).collect(), grids, ..Batch::default() };
            // These lines pass 32 bits, and overflow the 16-bit offsets within a batch.
            let locate = |record: u32| {
                (Some((round << 32) + 1000 * u64::from(record)), 150 * round + u64::from(record))
            };
            let (keys, mut found) = (Keys::new(&batch, Match::Exact, Kernel::best(), hasher), HashMap::new());
            for (number, shard) in shards.iter_mut().enumerate() {
                let note = |key: &Key, original: Original| _ = found.insert(key.record, original.place);
                shard.insert(number, &keys, &file, |key| locate(key.record), note).unwrap();
            }
            for (record, grid) in (0..).zip(&batch.grids) {
                assert_eq!(found.get(&record), plain.get(grid));
                plain.entry(*grid).or_insert(Place {
                    file: file.clone(),
                    line: locate(record).0,
                    entry: locate(record).1,
                });
            }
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
