//! The boards of the searches that are running, and their way into vectors and back.

use super::board::CellDigits;
use super::sweep::State;
use crate::simd::{Lanes, MAX_LANES, load_columns, offsets, transpose, unroll};

/// Every lane's stack. The tops have fixed places, which spares the transposition all arithmetic.
pub(super) struct Stacks {
    pub(super) tops: [CellDigits; MAX_LANES],
    /// The alternatives to each lane's guesses.
    pub(super) below: [Vec<CellDigits>; MAX_LANES],
}

/// The byte offset of each top.
const TOPS: [u32; MAX_LANES] = offsets(size_of::<CellDigits>());

impl Stacks {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self {
            tops: [CellDigits::OPEN; MAX_LANES],
            below: Default::default(),
        }
    }

    /// Tries the cell's lowest candidate, and saves the others for later.
    #[inline(always)]
    pub(super) fn guess(&mut self, lane: usize, cell: usize) {
        let top = &mut self.tops[lane];
        let candidates = top.0[cell];
        let lowest = candidates & candidates.wrapping_neg();
        self.below[lane].extend_from_slice(std::slice::from_ref(top));
        if let Some(saved) = self.below[lane].last_mut() {
            saved.0[cell] = candidates ^ lowest;
        }
        top.0[cell] = lowest;
    }

    /// Returns to the last guess's alternatives, if there are any.
    #[inline(always)]
    pub(super) fn backtrack(&mut self, lane: usize) -> bool {
        let Some(saved) = self.below[lane].last() else {
            return false;
        };
        self.tops[lane] = *saved;
        self.below[lane].pop().is_some()
    }

    /// The boards whose solutions are the ones that this lane has not yet reached.
    pub(super) fn remaining(&self, lane: usize) -> Vec<CellDigits> {
        [&self.below[lane], &self.tops[lane..=lane]].concat()
    }

    #[inline(always)]
    pub(super) fn load<V: Lanes>(&self, cells: &mut State<V>) {
        for block in 0..11 {
            // SAFETY: each top is a board of more than eleven blocks.
            let columns = unsafe {
                load_columns::<V>(self.tops.as_ptr().cast::<u8>().add(16 * block), &TOPS)
            };
            cells[8 * block..][..8].copy_from_slice(&columns);
        }
    }

    #[inline(always)]
    pub(super) fn store<V: Lanes>(&mut self, cells: &State<V>) {
        for (block, &columns) in cells.as_chunks::<8>().0.iter().enumerate() {
            let rows = transpose(columns);
            unroll!(i in 0..8 {
                // SAFETY: each top is a board of more than eleven blocks.
                unsafe {
                    rows[i].scatter(self.tops.as_mut_ptr().cast::<u8>().add(16 * block), &TOPS[i..], 8)
                };
            });
        }
    }
}
