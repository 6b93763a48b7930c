//! The table of puzzles seen so far, in about 64 bytes each.
//!
//! A puzzle's key is its cells, or its canonical form, packed two cells to a byte. A hash only finds
//! the slot; keys are always compared whole. The table is split by hash into shards, so that
//! several workers can [share](shared) it.

mod index;
mod keys;
mod memory;
mod shared;

use index::{Index, Vacancy};
use keys::Key;
pub(crate) use keys::{KeyFile, Owner, SHARDS, ShardedKeys};
use memmap2::MmapMut;
use memory::HUGE_PAGE;
pub(crate) use shared::SharedTable;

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
    file: KeyFile,
    line: u64,
    entry: u64,
}

/// An earlier entry with the same key.
pub(crate) struct Original<'t> {
    pub(crate) place: PlaceRef<'t>,
    /// Whether it was stored with the code of the key that found it.
    pub(crate) has_same_code: bool,
    /// In the run, from 1.
    position: u64,
}

#[derive(Default)]
pub(crate) struct Shard {
    index: Index,
    blocks: Vec<MmapMut>,
    bases: Vec<Base>,
    count: u32,
    /// The greatest position of any key that it was given.
    latest: u64,
}

impl Shard {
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
            file: &base.file.name,
            line: (base.line != 0).then(|| base.line + offset(47)),
            entry: base.entry + offset(49),
        };
        Original {
            place,
            has_same_code: stored[41..47] == key.code,
            position: base.file.entries_before + place.entry,
        }
    }

    /// Gives `found` the index of each key of shard `number` that the table has, and its original.
    pub(crate) fn look_up(
        &self,
        number: usize,
        keys: &ShardedKeys,
        mut found: impl FnMut(usize, Original<'_>),
    ) {
        self.find_each(&keys.0[number], |key, original| {
            found(key.index as usize, original)
        });
    }

    fn find_each(&self, keys: &[Key], mut found: impl FnMut(&Key, Original<'_>)) {
        for (at, key) in keys.iter().enumerate() {
            if let Ok(number) = self.find(keys, at) {
                found(key, self.original(number, key));
            }
        }
    }

    /// As [`Self::look_up`], and stores the other keys. Says whether one of them displaced a later entry.
    #[inline]
    fn insert(
        &mut self,
        keys: &[Key],
        file: &KeyFile,
        mut found: impl FnMut(usize, Original<'_>),
    ) -> Result<bool, Error> {
        self.index.make_room(self.count as usize + keys.len())?;
        let mut has_displaced = false;
        for (at, key) in keys.iter().enumerate() {
            let number = match self.find(keys, at) {
                Ok(number) => number,
                Err(vacancy) => {
                    self.store(key, file)?;
                    self.index.fill(vacancy, key.tag, self.count - 1);
                    continue;
                }
            };
            let original = self.original(number, key);
            if original.position <= file.position(key) {
                found(key.index as usize, original);
            } else {
                // A later entry has got here first, and gives up its place.
                self.store(key, file)?;
                self.index.renumber(key.tag, number, self.count - 1);
                has_displaced = true;
            }
        }
        let last = keys.last().map_or(0, |key| file.position(key));
        self.latest = self.latest.max(last);
        Ok(has_displaced)
    }

    #[inline(always)]
    fn store(&mut self, key: &Key, file: &KeyFile) -> Result<(), Error> {
        let offsets = |base: &Base| {
            let offset = |from: u64, to: u64| u16::try_from(to.checked_sub(from)?).ok();
            (base.file.entries_before == file.entries_before)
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
    file: &KeyFile,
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
            shards[number].insert(std::slice::from_ref(key), file, |_, _| {})?;
        }
    }
    Ok(())
}
