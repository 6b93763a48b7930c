//! Random boards, a batch at a time so that they fill the solver's lanes.

use fastrand::Rng;

use super::grid::{Grid, UNITS};
use super::solver::{self, Searches, Searching, Start};
use super::symmetry::Symmetry;
use crate::random::shuffle;
use crate::simd::Kernel;

/// The fewest clues that removing them at random reaches in reasonable time. A few minimal puzzles in
/// a thousand have 21, and far fewer have 20.
pub(crate) const FEWEST_UNIQUE_CLUES: u8 = 21;

/// Full boards, each solved from its own three random boxes.
pub(crate) fn solutions(kernel: Kernel, count: usize, rng: &mut Rng) -> Vec<Grid> {
    let start = |_| {
        let (mut grid, mut digits) = (Grid::EMPTY, [1, 2, 3, 4, 5, 6, 7, 8, 9]);
        // The boxes of a diagonal share no line, and any digits in them can be completed.
        for unit in [18, 22, 26] {
            shuffle(&mut digits, rng);
            (0..9).for_each(|k| grid.0[usize::from(UNITS[unit][k])] = digits[k]);
        }
        grid
    };
    let starts: Vec<Grid> = (0..count).map(start).collect();
    let mut solved = starts.clone();
    solver::enumerate(kernel, &starts, 1, |index, _, &solution| {
        solved[index] = solution
    });
    // The solver tries low digits first; a random symmetry spreads that bias evenly.
    solved
        .iter()
        .map(|grid| Symmetry::random(rng).apply(grid))
        .collect()
}

fn all_cells() -> [u8; 81] {
    std::array::from_fn(|cell| cell as u8)
}

/// `clues` random cells of a full board.
pub(crate) fn sample(solution: &Grid, clues: u8, rng: &mut Rng) -> Grid {
    let (mut cells, mut puzzle) = (all_cells(), Grid::EMPTY);
    for taken in 0..clues {
        cells.swap(usize::from(taken), rng.u32(u32::from(taken)..81) as usize);
        let cell = usize::from(cells[usize::from(taken)]);
        puzzle.0[cell] = solution.0[cell];
    }
    puzzle
}

/// For each full board, a proper puzzle: clues are removed in random order until `clues` are left
/// or every one is needed.
pub(crate) fn dig(kernel: Kernel, solutions: &[Grid], clues: u8, rng: &mut Rng) -> Vec<Grid> {
    struct Site {
        puzzle: Grid,
        order: [u8; 81],
        tried: usize,
        clues: u8,
    }
    struct Digging {
        sites: Vec<Site>,
        ready: std::collections::VecDeque<usize>,
        clues: u8,
    }
    impl Searches for Digging {
        fn start(&mut self) -> Option<Start<'_>> {
            loop {
                let index = self.ready.pop_front()?;
                let site = &self.sites[index];
                if site.tried < 81 && site.clues > self.clues {
                    return Some(Start {
                        ticket: index,
                        grid: &site.puzzle,
                        denied: Some(site.order[site.tried].into()),
                    });
                }
            }
        }

        fn solution(&mut self, _: usize, _: u64, _: &Grid) -> Searching {
            Searching::Break(())
        }

        fn finish(&mut self, index: usize, other_solutions: u64) {
            let site = &mut self.sites[index];
            if other_solutions == 0 {
                site.puzzle.0[usize::from(site.order[site.tried])] = 0;
                site.clues -= 1;
            }
            site.tried += 1;
            self.ready.push_back(index);
        }
    }
    let site = |&puzzle: &Grid| {
        let mut order = all_cells();
        shuffle(&mut order, rng);
        Site {
            puzzle,
            order,
            tried: 0,
            clues: 81,
        }
    };
    let mut digging = Digging {
        sites: solutions.iter().map(site).collect(),
        ready: (0..solutions.len()).collect(),
        clues,
    };
    solver::search(kernel, &mut digging);
    digging.sites.iter().map(|site| site.puzzle).collect()
}

/// Makes a puzzle break the rules, by writing a digit twice in one unit.
pub(crate) fn plant_repeat(puzzle: &mut Grid, solution: &Grid, rng: &mut Rng) {
    let mut cells = UNITS[rng.u32(..27) as usize];
    shuffle(&mut cells, rng);
    // Using clues where the unit has them keeps the clue count.
    cells.sort_by_key(|&cell| puzzle.0[usize::from(cell)] == 0);
    let (a, b) = (usize::from(cells[0]), usize::from(cells[1]));
    (puzzle.0[a], puzzle.0[b]) = (solution.0[a], solution.0[a]);
}
