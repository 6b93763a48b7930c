//! What the table is told of each puzzle.

use std::hash::{BuildHasher, Hasher};
use std::num::NonZeroU32;

use crate::pipeline::batch::{Batch, Record};
use crate::pipeline::plan::Match;
use crate::simd::Kernel;
use crate::sudoku::canonical;
use crate::sudoku::grid::Grid;

pub(in crate::pipeline) const SHARDS: usize = 16;

/// All that a shard needs, since it may run on another core than the one that has the batch in its cache.
#[derive(Clone, Copy)]
pub(in crate::pipeline) struct Key {
    /// The cells, or those of the canonical form, two to a byte.
    pub(super) cells: [u8; 41],
    /// The symmetry that led to `cells`, which tells an exact copy from a disguised one.
    pub(super) code: [u8; 6],
    pub(super) tag: NonZeroU32,
    /// The index of its record in the batch.
    pub(in crate::pipeline) record: u32,
    /// Zero if the file has no lines.
    pub(super) line: u64,
    pub(super) entry: u64,
}

/// The keys of a batch's sound records, shard by shard and otherwise in order.
#[derive(Default)]
pub(in crate::pipeline) struct Keys(pub(super) [Vec<Key>; SHARDS]);

impl Keys {
    /// `locate` gives a record's line and entry.
    pub(in crate::pipeline) fn new(
        batch: &Batch,
        locate: impl Fn(&Record) -> (Option<u64>, u64),
        matching: Match,
        kernel: Kernel,
        hasher: &impl BuildHasher,
    ) -> Self {
        let make = |grids: &[Grid], indices: &[u32]| {
            let mut shards =
                std::array::from_fn(|_| Vec::with_capacity(grids.len() / SHARDS * 5 / 4));
            let mut indices = indices.iter();
            let mut add = |form: &Grid, code: u64| {
                let Some(&record) = indices.next() else {
                    return;
                };
                let ((cells, hash), (line, entry)) =
                    (pack(form, hasher), locate(&batch.records[record as usize]));
                let ([code @ .., _, _], line) = (code.to_le_bytes(), line.unwrap_or(0));
                let tag = NonZeroU32::new((hash >> 32) as u32).unwrap_or(NonZeroU32::MIN);
                Vec::push(
                    &mut shards[hash as usize % SHARDS],
                    Key {
                        cells,
                        code,
                        tag,
                        record,
                        line,
                        entry,
                    },
                );
            };
            match matching {
                Match::Exact => grids.iter().for_each(|grid| add(grid, 0)),
                Match::Equivalent => canonical::each(kernel, grids, &mut add),
            }
            Self(shards)
        };
        batch.with_sound(|_| true, make)
    }
}

/// The packed cells and their hash.
#[inline(always)]
fn pack(grid: &Grid, hasher: &impl BuildHasher) -> ([u8; 41], u64) {
    let (mut cells, mut hash, (low, high)) =
        ([grid.0[80]; 41], hasher.build_hasher(), grid.0.split_at(40));
    for (i, (low, high)) in low.as_chunks().0.iter().zip(high.as_chunks().0).enumerate() {
        let word = u64::from_le_bytes(*low) | u64::from_le_bytes(*high) << 4;
        cells[8 * i..][..8].copy_from_slice(&word.to_le_bytes());
        hash.write_u64(word);
    }
    hash.write_u8(cells[40]);
    (cells, hash.finish())
}
