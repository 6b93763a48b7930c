//! What one rung finds, and which of it is applied.

use crate::sudoku::rating::bitboards::{CellSet, each};
use crate::sudoku::rating::scale::Rung;

/// A candidate that a hint removes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Removal {
    pub(crate) rung: Rung,
    /// The same for all that one hint removes.
    pub(crate) hint: u32,
    pub(crate) cell: u8,
    pub(crate) digit: u8,
}

/// Only the highest value counts. So all hints that are worth no more than the rating so far are
/// applied together, and if there are none, all those of the lowest value.
pub(super) struct Hints {
    /// The rating so far, in tenths.
    rating: u8,
    /// The highest value that can still be applied.
    bound: u8,
    lowest: Option<Rung>,
    /// The lowest value at which each candidate has been removed.
    values: [[u8; 9]; 81],
    removals: Vec<Removal>,
    hint: u32,
}

impl Hints {
    #[inline(always)]
    pub(super) fn new(rating: u8) -> Self {
        Self {
            rating,
            bound: u8::MAX,
            lowest: None,
            values: [[u8::MAX; 9]; 81],
            removals: Vec::new(),
            hint: 0,
        }
    }

    pub(super) fn rating(&self) -> u8 {
        self.rating
    }

    #[inline(always)]
    pub(super) fn wants(&self, rung: Rung) -> bool {
        rung.tenths() <= self.bound
    }

    pub(super) fn lowest(&self) -> Option<Rung> {
        self.lowest
    }

    /// Whether it has a hint that does not raise the rating.
    pub(super) fn has_free_hint(&self) -> bool {
        self.lowest.is_some_and(|rung| rung.tenths() <= self.rating)
    }

    /// What is removed from now on belongs to another hint.
    #[inline(always)]
    pub(super) fn start_hint(&mut self) -> &mut Self {
        self.hint += 1;
        self
    }

    /// The cells must have the digit.
    #[inline(always)]
    pub(super) fn remove_from(&mut self, rung: Rung, cells: CellSet, digit: usize) {
        for cell in each(cells) {
            self.remove(rung, cell, digit);
        }
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, rung: Rung, cell: usize, digit: usize) {
        if !self.wants(rung) {
            return;
        }
        self.lowest = Some(self.lowest.map_or(rung, |lowest| lowest.min(rung)));
        self.bound = rung.tenths().max(self.rating).min(self.bound);
        if rung.tenths() < self.values[cell][digit] {
            self.values[cell][digit] = rung.tenths();
            self.removals.push(Removal {
                rung,
                hint: self.hint,
                cell: cell as u8,
                digit: digit as u8,
            });
        }
    }

    /// The removals that are to be applied, each at its lowest value.
    pub(super) fn into_removals(mut self) -> Vec<Removal> {
        self.removals.retain(|removal| {
            let lowest = self.values[usize::from(removal.cell)][usize::from(removal.digit)];
            removal.rung.tenths() == lowest && lowest <= self.bound
        });
        self.removals
    }
}
