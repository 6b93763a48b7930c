//! The cells that a symmetry of the clues ties together: all of an orbit are clues, or none.

use fastrand::Rng;

use super::pattern::Motion;
use crate::random::shuffle;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Orbit {
    cells: [u16; 4],
    length: u8,
}

impl Orbit {
    #[inline]
    pub(crate) fn len(self) -> usize {
        self.length.into()
    }

    #[inline]
    pub(crate) fn cell(self, position: usize) -> usize {
        self.cells[position].into()
    }

    #[inline]
    pub(crate) fn cells(self) -> impl Iterator<Item = usize> {
        (0..self.len()).map(move |position| self.cell(position))
    }
}

/// All the orbits of a board.
#[derive(Clone, Debug)]
pub(crate) struct Orbits(Vec<Orbit>);

impl Orbits {
    /// Without a motion, each cell is alone.
    pub(crate) fn new(motion: Option<Motion>, side: usize) -> Self {
        let next = |cell: usize| {
            motion.map_or(cell, |motion| motion.image(cell / side, cell % side, side))
        };
        let mut orbits = Vec::new();
        for first in 0..side * side {
            let mut orbit = Orbit {
                cells: [first as u16; 4],
                length: 1,
            };
            let mut cell = next(first);
            while cell != first {
                orbit.cells[orbit.len()] = cell as u16;
                orbit.length += 1;
                cell = next(cell);
            }
            if orbit.cells().min() == Some(first) {
                orbits.push(orbit);
            }
        }
        Self(orbits)
    }

    /// Whether some of them have exactly this many cells together.
    pub(crate) fn can_make(&self, clues: usize) -> bool {
        // Their sizes are 1, 2 and 4, so taking the largest first cannot go wrong.
        let mut sizes = Vec::from_iter(self.0.iter().map(|orbit| orbit.len()));
        sizes.sort_unstable();
        let left = sizes
            .iter()
            .rfold(clues, |left, &size| left.checked_sub(size).unwrap_or(left));
        left == 0
    }

    pub(crate) fn shuffled(&self, rng: &mut Rng) -> Vec<Orbit> {
        let mut orbits = self.0.clone();
        shuffle(&mut orbits, rng);
        orbits
    }

    /// Copies random orbits of a solution to an empty puzzle. False if they did not come to `clues` cells.
    pub(crate) fn sample(
        &self,
        solution: &[u8],
        puzzle: &mut [u8],
        clues: usize,
        rng: &mut Rng,
    ) -> bool {
        let mut unused = self.0.clone();
        let mut lacking = clues;
        while lacking > 0 && !unused.is_empty() {
            let orbit = unused.swap_remove(rng.u32(..unused.len() as u32) as usize);
            if orbit.len() <= lacking {
                orbit.cells().for_each(|cell| puzzle[cell] = solution[cell]);
                lacking -= orbit.len();
            }
        }
        lacking == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_some_clue_counts_survive_a_turn() {
        let counts = |motion, side| {
            let orbits = Orbits::new(Some(motion), side);
            Vec::from_iter((8..=13).filter(|&clues| orbits.can_make(clues)))
        };
        assert_eq!(counts(Motion::QuarterTurn, 9), [8, 9, 12, 13]);
        assert_eq!(counts(Motion::QuarterTurn, 4), [8, 12]);
        assert_eq!(counts(Motion::HalfTurn, 6), [8, 10, 12]);
        assert_eq!(counts(Motion::MainDiagonal, 6), [8, 9, 10, 11, 12, 13]);
    }
}
