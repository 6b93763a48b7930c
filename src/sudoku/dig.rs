//! Cuts proper puzzles out of full boards, many at a time so that they fill the solver's lanes.
//!
//! A clue is spare if no solution of the others has another digit in its cell. Most spare clues are
//! singles of the others, and need no search.

use std::collections::VecDeque;

use super::grid::{Grid, UNITS};
use super::solver::{self, Searches, Searching, Start};
use crate::board::orbits::Orbit;
use crate::simd::Kernel;

/// For each cell: its row, its column and its box, as bits.
const UNITS_OF: [[u128; 3]; 81] = {
    let mut units_of = [[0; 3]; 81];
    let mut unit = 0;
    while unit < 27 {
        let mut pair = 0;
        while pair < 81 {
            units_of[UNITS[unit][pair / 9] as usize][unit / 9] |= 1 << UNITS[unit][pair % 9];
            pair += 1;
        }
        unit += 1;
    }
    units_of
};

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
    };
    solver::search(kernel, &mut digging);
    digging.sites.iter().map(|site| site.puzzle).collect()
}

struct Digging<'s> {
    sites: Vec<Site<'s>>,
    /// Those that have no search running.
    ready: VecDeque<usize>,
    fewest_clues: usize,
}

impl Searches for Digging<'_> {
    fn start(&mut self) -> Option<Start<'_>> {
        loop {
            let ticket = self.ready.pop_front()?;
            if let Some(cell) = self.sites[ticket].next_in_doubt(self.fewest_clues) {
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
    /// The cells of the clues, and those of each digit in the solution.
    clues: u128,
    places: [u128; 9],
    order: Vec<Orbit>,
    /// The orbits that have been removed or kept.
    tried: usize,
    /// The cells of the next one that have been removed so far.
    removed: usize,
}

impl<'s> Site<'s> {
    fn new(solution: &'s Grid, order: Vec<Orbit>) -> Self {
        let mut places = [0; 9];
        for (cell, &digit) in solution.0.iter().enumerate() {
            places[usize::from(digit) - 1] |= 1 << cell;
        }
        Self {
            solution,
            puzzle: *solution,
            clues: (1 << 81) - 1,
            places,
            order,
            tried: 0,
            removed: 0,
        }
    }

    /// Digs on, up to a clue that needs a search.
    fn next_in_doubt(&mut self, fewest_clues: usize) -> Option<usize> {
        loop {
            let orbit = *self.order.get(self.tried)?;
            if (self.clues.count_ones() as usize) < fewest_clues + orbit.len() - self.removed {
                self.keep_orbit();
                continue;
            }
            let cell = orbit.cell(self.removed);
            if !self.is_single(cell) {
                return Some(cell);
            }
            self.remove_clue();
        }
    }

    /// Whether the other clues leave its cell no other digit, or its digit no other place in a unit.
    fn is_single(&self, cell: usize) -> bool {
        let peers_of = |cell: usize| UNITS_OF[cell].iter().fold(0, |peers, unit| peers | unit);
        let seen = self.clues & peers_of(cell);
        if self.places.iter().all(|places| places & seen != 0) {
            return true;
        }
        let mut open = !self.clues;
        let mut namesakes =
            self.places[usize::from(self.solution.0[cell]) - 1] & self.clues & !(1 << cell);
        while namesakes != 0 {
            open &= !peers_of(namesakes.trailing_zeros() as usize);
            namesakes &= namesakes - 1;
        }
        UNITS_OF[cell].iter().any(|unit| unit & open == 0)
    }

    fn remove_clue(&mut self) {
        let orbit = self.order[self.tried];
        let cell = orbit.cell(self.removed);
        self.puzzle.0[cell] = 0;
        self.clues &= !(1 << cell);
        self.removed += 1;
        if self.removed == orbit.len() {
            self.tried += 1;
            self.removed = 0;
        }
    }

    fn keep_orbit(&mut self) {
        for cell in self.order[self.tried].cells() {
            self.puzzle.0[cell] = self.solution.0[cell];
            self.clues |= 1 << cell;
        }
        self.tried += 1;
        self.removed = 0;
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
