//! The patterns that dynamic chains use from level 1: locked candidates, pairs and X-wings.

use super::net::{Bits, unit_group};
use super::trace::{Clash, Trace};
use crate::simd::ones;
use crate::sudoku::grid::UNITS;
use crate::sudoku::rating::bitboards::each;

const ROWS: usize = 0;
const COLUMNS: usize = 9;
const BOXES: usize = 18;

/// Three positions of a unit: a third of a line, or a row of a box.
const THIRD: u16 = 0b111;
const COLUMN_OF_BOX: u16 = 0b1001001;

/// Each says whether it has removed anything.
type Outcome = Result<bool, Clash>;

impl Trace<'_> {
    /// Queues all the removals of the first family that has any.
    #[inline(always)]
    pub(super) fn apply_patterns(&mut self) -> Outcome {
        Ok(self.lock_candidates()?
            || self.hidden_pairs()?
            || self.naked_pairs()?
            || self.x_wings()?)
    }

    /// The ancestors of all that some groups have lost, apart from the positions `kept`.
    #[inline(always)]
    fn losses(&self, groups: &[usize], kept: u16) -> Bits {
        let mut all = Bits::NONE;
        for &group in groups {
            all |= self.ancestors_of(group, self.net.members[group] & !kept);
        }
        all
    }

    /// Removes the `doomed` positions of a group, because other groups have only the positions `kept`.
    #[inline(always)]
    fn remove(&mut self, group: usize, doomed: u16, because: &[usize], kept: u16) -> Outcome {
        let doomed = self.members[group] & doomed;
        if doomed == 0 {
            return Ok(false);
        }
        let parents = self.losses(because, kept);
        for number in self.net.each(group, doomed) {
            self.derive(number, false, parents)?;
        }
        Ok(true)
    }

    #[inline(always)]
    fn lock_candidates(&mut self) -> Outcome {
        let mut has_removed = false;
        for (sources, targets) in [
            (BOXES, COLUMNS),
            (BOXES, ROWS),
            (COLUMNS, BOXES),
            (ROWS, BOXES),
        ] {
            let (pattern, step) = match (sources, targets) {
                (BOXES, COLUMNS) => (COLUMN_OF_BOX, 1),
                _ => (THIRD, 3),
            };
            // Most groups are not confined, which this finds without branches.
            let mut confined: u128 = 0;
            for (index, &places) in self.members[unit_group(sources, 0)..][..81]
                .iter()
                .enumerate()
            {
                let is_within = |third: usize| places & !(pattern << (step * third)) == 0;
                let is_confined = (is_within(0) | is_within(1) | is_within(2))
                    & (places & places.wrapping_sub(1) != 0);
                confined |= u128::from(is_confined) << index;
            }
            for index in each(confined) {
                let (source, digit) = (index / 9, index % 9);
                let group = unit_group(sources + source, digit);
                let position = self.members[group].trailing_zeros() as usize;
                let third = if step == 1 {
                    position % 3
                } else {
                    position / 3
                };
                let (target, shared) = match (sources, targets) {
                    (BOXES, COLUMNS) => (source % 3 * 3 + third, THIRD << (source / 3 * 3)),
                    (BOXES, _) => (source / 3 * 3 + third, THIRD << (source % 3 * 3)),
                    (COLUMNS, _) => (3 * third + source / 3, COLUMN_OF_BOX << (source % 3)),
                    _ => (source / 3 * 3 + third, THIRD << (source % 3 * 3)),
                };
                let kept = pattern << (step * third);
                has_removed |=
                    self.remove(unit_group(targets + target, digit), !shared, &[group], kept)?;
            }
        }
        Ok(has_removed)
    }

    /// Finds two of nine groups that have just the same two positions. Those positions then leave
    /// the other seven.
    #[inline(always)]
    fn pairs_among(&mut self, groups: [usize; 9]) -> Outcome {
        let mut has_removed = false;
        let mut twos: u16 = 0;
        for (index, group) in groups.into_iter().enumerate() {
            twos |= u16::from(self.members[group].count_ones() == 2) << index;
        }
        for second in ones(twos & twos.wrapping_sub(1)) {
            let pair = self.members[groups[second]];
            for first in ones(twos & ((1 << second) - 1)) {
                if self.members[groups[first]] != pair {
                    continue;
                }
                for other in ones(0x1ff_u16 & !(1 << first | 1 << second)) {
                    has_removed |=
                        self.remove(groups[other], pair, &[groups[first], groups[second]], pair)?;
                }
            }
        }
        Ok(has_removed)
    }

    #[inline(always)]
    fn hidden_pairs(&mut self) -> Outcome {
        let mut has_removed = false;
        for unit in (BOXES..27).chain(COLUMNS..BOXES).chain(ROWS..COLUMNS) {
            has_removed |=
                self.pairs_among(std::array::from_fn(|digit| unit_group(unit, digit)))?;
        }
        Ok(has_removed)
    }

    #[inline(always)]
    fn naked_pairs(&mut self) -> Outcome {
        let mut has_removed = false;
        for unit in (BOXES..27).chain(COLUMNS..BOXES).chain(ROWS..COLUMNS) {
            has_removed |= self.pairs_among(UNITS[unit].map(usize::from))?;
        }
        Ok(has_removed)
    }

    #[inline(always)]
    fn x_wings(&mut self) -> Outcome {
        let mut has_removed = false;
        for lines in [COLUMNS, ROWS] {
            for digit in 0..9 {
                has_removed |=
                    self.pairs_among(std::array::from_fn(|line| unit_group(lines + line, digit)))?;
            }
        }
        Ok(has_removed)
    }
}
