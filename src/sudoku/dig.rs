//! Cuts proper puzzles out of full boards, many at a time so that they fill the solver's lanes.
//!
//! A clue is spare if no solution of the others has another digit in its cell. Half of the spare clues
//! are naked singles, and a third of the needed ones are alone in a cycle. Neither kind needs a search.

use std::collections::VecDeque;

use super::grid::{Grid, units_of};
use super::solver::{self, Searches, Searching, Start};
use crate::board::orbits::Orbit;
use crate::simd::Kernel;

const ALL_DIGITS: u16 = 0x3fe;
/// Cycles are worth a look at this many clues, and again each time so many more have gone.
const FIRST_LOOK: usize = 31;
const BETWEEN_LOOKS: usize = 4;

/// Removes from each full board its orbits in their order, if the puzzle stays proper and keeps at
/// least `clues` clues.
pub(crate) fn dig(
    kernel: Kernel,
    solutions: &[Grid],
    orders: Vec<Vec<Orbit>>,
    clues: usize,
) -> Vec<Grid> {
    let sites = solutions.iter().zip(orders);
    let mut digging = Digging {
        sites: sites
            .map(|(solution, order)| Site::new(solution, order))
            .collect(),
        ready: (0..solutions.len()).collect(),
        fewest_clues: clues,
        kernel,
    };
    solver::search(kernel, &mut digging);
    digging.sites.iter().map(|site| site.puzzle).collect()
}

struct Digging<'s> {
    sites: Vec<Site<'s>>,
    /// Those that have no search running.
    ready: VecDeque<usize>,
    fewest_clues: usize,
    kernel: Kernel,
}

impl Searches for Digging<'_> {
    fn start(&mut self) -> Option<Start<'_>> {
        loop {
            let ticket = self.ready.pop_front()?;
            if let Some(cell) = self.sites[ticket].next_in_doubt(self.kernel, self.fewest_clues) {
                let grid = &self.sites[ticket].puzzle;
                return Some(Start {
                    ticket,
                    grid,
                    denied: Some(cell),
                });
            }
        }
    }

    fn solution(&mut self, _: usize, _: u64, _: &Grid) -> Searching {
        Searching::Break(())
    }

    fn finish(&mut self, ticket: usize, other_solutions: u64) {
        match other_solutions {
            0 => self.sites[ticket].remove_clue(),
            _ => self.sites[ticket].keep_orbit(),
        }
        self.ready.push_back(ticket);
    }
}

/// One board that is being dug.
struct Site<'s> {
    solution: &'s Grid,
    puzzle: Grid,
    clues: usize,
    /// The digits of the clues in each row, column and box, as bits.
    units: [u16; 27],
    /// Cells whose clues are known to be needed, as bits.
    needed: u128,
    next_look: usize,
    order: Vec<Orbit>,
    /// The orbits that have been removed or kept.
    tried: usize,
    /// The cells of the next one that have been removed so far.
    removed: usize,
}

impl<'s> Site<'s> {
    fn new(solution: &'s Grid, order: Vec<Orbit>) -> Self {
        Self {
            solution,
            puzzle: *solution,
            clues: 81,
            units: [ALL_DIGITS; 27],
            needed: 0,
            next_look: FIRST_LOOK,
            order,
            tried: 0,
            removed: 0,
        }
    }

    /// Digs on, up to a clue that needs a search.
    fn next_in_doubt(&mut self, kernel: Kernel, fewest_clues: usize) -> Option<usize> {
        loop {
            let orbit = *self.order.get(self.tried)?;
            if self.removed == 0
                && (self.clues < fewest_clues + orbit.len() || self.is_needed(kernel, orbit))
            {
                self.keep_orbit();
                continue;
            }
            let cell = orbit.cell(self.removed);
            let seen = units_of(cell).map(|unit| self.units[unit]);
            if seen[0] | seen[1] | seen[2] != ALL_DIGITS {
                return Some(cell);
            }
            self.remove_clue();
        }
    }

    /// False if that is not known. A clue that is needed stays so while others go.
    fn is_needed(&mut self, kernel: Kernel, orbit: Orbit) -> bool {
        if self.clues <= self.next_look {
            self.next_look = self.clues.saturating_sub(BETWEEN_LOOKS);
            self.needed |= solver::lone_clues(kernel, &self.puzzle, self.solution).0;
        }
        self.needed != 0 && orbit.cells().any(|cell| self.needed >> cell & 1 == 1)
    }

    fn remove_clue(&mut self) {
        let orbit = self.order[self.tried];
        self.toggle(orbit.cell(self.removed));
        self.clues -= 1;
        self.removed += 1;
        if self.removed == orbit.len() {
            self.tried += 1;
            self.removed = 0;
        }
    }

    fn keep_orbit(&mut self) {
        for cell in self.order[self.tried].cells().take(self.removed) {
            self.toggle(cell);
        }
        self.clues += self.removed;
        self.tried += 1;
        self.removed = 0;
    }

    /// Removes a clue, or puts it back.
    #[inline]
    fn toggle(&mut self, cell: usize) {
        let digit = self.solution.0[cell];
        self.puzzle.0[cell] ^= digit;
        for unit in units_of(cell) {
            self.units[unit] ^= 1 << digit;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::orbits::Orbits;
    use crate::board::pattern::PatternSymmetry;
    use crate::sudoku::testing::{count_plainly, solution};

    fn dig_plainly(solution: &Grid, order: &[Orbit], clues: usize) -> Grid {
        let mut puzzle = *solution;
        for orbit in order {
            let mut fewer = puzzle;
            orbit.cells().for_each(|cell| fewer.0[cell] = 0);
            if fewer.clues() >= clues && count_plainly(&fewer, 2) == 1 {
                puzzle = fewer;
            }
        }
        puzzle
    }

    #[test]
    fn digging_gives_what_counting_solutions_gives() {
        let mut rng = fastrand::Rng::with_seed(22);
        let motions = PatternSymmetry::Any.motions().iter().copied().map(Some);
        for (motion, clues) in motions.chain([None; 3]).zip([0, 0, 29].into_iter().cycle()) {
            let orbits = Orbits::new(motion, 9);
            let solutions = [(); 5].map(|()| solution(&mut rng));
            let orders = Vec::from(solutions.map(|_| orbits.shuffled(&mut rng)));
            let pairs = solutions.iter().zip(&orders);
            let expected =
                Vec::from_iter(pairs.map(|(full, order)| dig_plainly(full, order, clues)));
            for kernel in Kernel::available() {
                assert_eq!(
                    dig(kernel, &solutions, orders.clone(), clues),
                    expected,
                    "{motion:?}"
                );
            }
        }
    }
}
