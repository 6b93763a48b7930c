//! Random boards, a batch at a time so that they fill the solver's lanes.

use fastrand::Rng;

use super::grid::{Grid, UNITS};
use super::solver;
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
        .map(|grid| Symmetry::random(rng).apply_on(kernel, grid))
        .collect()
}

/// For each full board, a minimal puzzle.
#[cfg(test)]
pub(crate) fn minimal(kernel: Kernel, solutions: &[Grid], rng: &mut Rng) -> Vec<Grid> {
    let cells = crate::board::orbits::Orbits::new(None, 9);
    let orders = solutions.iter().map(|_| cells.shuffled(rng)).collect();
    super::dig::dig(kernel, solutions, orders, 0)
}
