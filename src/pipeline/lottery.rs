//! Tells early which entries could be in a sample, so that no others need be listed.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::random::{mix, seed_for};

/// Each entry has a key, made from the seed and its place in the run. The lowest keys win.
#[derive(Debug)]
pub(crate) struct Lottery {
    pub(crate) winners: usize,
    seed: u64,
    /// No higher key can win. It only falls, and when it does so changes no result.
    bar: AtomicU64,
}

impl Lottery {
    pub(crate) fn new(winners: usize, seed: u64) -> Self {
        Self {
            winners,
            seed: seed_for("sample", seed),
            bar: AtomicU64::new(u64::MAX),
        }
    }

    /// No two entries have the same.
    #[inline]
    pub(crate) fn key(&self, ordinal: u64) -> u64 {
        mix(self.seed ^ ordinal)
    }

    /// Takes note that enough valid entries have this key or a lower one.
    pub(crate) fn lower_bar(&self, key: u64) {
        self.bar.fetch_min(key, Ordering::Relaxed);
    }

    /// Of `count` entries from the ordinal `first` on, the valid ones that may win, in order.
    pub(super) fn hopefuls(
        &self,
        first: u64,
        count: u64,
        is_valid: impl Fn(u64) -> bool,
    ) -> Vec<u64> {
        let bar = self.bar.load(Ordering::Relaxed);
        let key = |index: &u64| self.key(first + index);
        let mut indices =
            Vec::from_iter((0..count).filter(|index| key(index) <= bar && is_valid(*index)));
        if indices.len() > self.winners {
            self.lower_bar(key(indices.select_nth_unstable_by_key(self.winners, key).1));
            indices.truncate(self.winners);
            indices.sort_unstable();
        }
        indices
    }
}
