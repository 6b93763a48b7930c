//! A search for boards that probably have many solutions, where almost any guess will do.
//!
//! The engine sweeps until nothing changes, and then weighs every cell. This search makes a fixed
//! number of light sweeps, and guesses in the first open cell. Every lane gets the same sweeps
//! between its guesses, so here too its path depends on its own board alone. A board that meets too
//! many dead ends is given up.

use super::stacks::Stacks;
use super::sweep::{self, Scratch, State};
use crate::simd::{Bytes, Kernel, MAX_LANES, Task, ones};
use crate::sudoku::grid::Grid;

const SWEEPS_PER_GUESS: usize = 2;

/// The most dead ends that one search may meet.
const PATIENCE: u32 = 16;

/// Looks for two solutions of each board in `indices`, and calls `take` with its index and those that
/// it has. Returns the indices of the boards given up instead.
pub(super) fn search(
    kernel: Kernel,
    grids: &[Grid],
    indices: &[usize],
    take: &mut dyn FnMut(usize, &[Grid]),
) -> Vec<usize> {
    if indices.is_empty() {
        return Vec::new();
    }
    kernel.run(Hasty {
        grids,
        indices,
        take,
    })
}

struct Hasty<'a> {
    grids: &'a [Grid],
    indices: &'a [usize],
    take: &'a mut dyn FnMut(usize, &[Grid]),
}

#[derive(Clone, Copy, Default)]
struct HastyLane {
    index: usize,
    solutions: usize,
    dead_ends: u32,
}

impl Task for Hasty<'_> {
    type Output = Vec<usize>;

    #[inline(always)]
    fn run<V: Bytes>(self) -> Vec<usize> {
        let mut stacks = Stacks::new();
        let mut lanes = [HastyLane::default(); MAX_LANES];
        let mut found = [[Grid::EMPTY; 2]; MAX_LANES];
        let mut cells: State<V> = [V::splat(0); 88];
        let mut scratch = Scratch::new();
        let mut waiting = self.indices.iter();
        let mut given_up = Vec::new();
        let all = u32::MAX >> (32 - V::LANES);
        let mut busy = 0;
        loop {
            for (lane, &index) in ones(all & !busy).zip(&mut waiting) {
                stacks.tops[lane].set::<V>(&self.grids[index], None);
                stacks.below[lane].clear();
                lanes[lane] = HastyLane {
                    index,
                    ..HastyLane::default()
                };
                busy |= 1 << lane;
            }
            if busy == 0 {
                return given_up;
            }

            stacks.load(&mut cells);
            let mut dead = 0;
            for _ in 0..SWEEPS_PER_GUESS {
                dead = sweep::light_sweep(&mut cells, &mut scratch).zero_lanes() & busy;
            }
            let first_open = sweep::first_open(&cells);
            let full = (first_open ^ V::splat(u16::MAX)).zero_lanes() & busy & !dead;
            let solved = if full == 0 {
                0
            } else {
                full & sweep::complete(&cells)
            };
            stacks.store(&cells);

            let first_open = first_open.to_array();
            for lane in ones(busy & !dead & !full) {
                stacks.guess(lane, usize::from(first_open[lane]));
            }
            for lane in ones(dead | full) {
                let state = &mut lanes[lane];
                if solved >> lane & 1 == 1 {
                    found[lane][state.solutions] = stacks.tops[lane].digits();
                    state.solutions += 1;
                } else {
                    state.dead_ends += 1;
                }
                if state.solutions == 2 || !stacks.backtrack(lane) {
                    (self.take)(state.index, &found[lane][..state.solutions]);
                    busy ^= 1 << lane;
                } else if state.dead_ends > PATIENCE {
                    given_up.push(state.index);
                    busy ^= 1 << lane;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sudoku::solver::tests::random_boards;
    use crate::sudoku::testing::count_plainly;

    /// The solutions of each board that was not given up.
    fn solutions(kernel: Kernel, grids: &[Grid]) -> Vec<Option<Vec<Grid>>> {
        let indices: Vec<usize> = (0..grids.len()).collect();
        let mut all = vec![None; grids.len()];
        let given_up = search(kernel, grids, &indices, &mut |index, found| {
            all[index] = Some(found.to_vec());
        });
        for index in indices {
            assert_eq!(all[index].is_none(), given_up.contains(&index));
        }
        all
    }

    #[test]
    fn every_back_end_agrees_with_backtracking_and_gives_up_the_same_boards() {
        let grids = random_boards(410);
        let expected = solutions(Kernel::Scalar, &grids);
        for (grid, found) in grids.iter().zip(&expected) {
            let Some(found) = found else { continue };
            assert_eq!(found.len(), count_plainly(grid, 2), "{grid}");
            assert!(found.iter().all(|solution| solution.solves(grid)));
            assert!(found.len() < 2 || found[0] != found[1]);
        }
        let given_up = expected.iter().filter(|found| found.is_none()).count();
        assert!((1..grids.len() / 10).contains(&given_up), "{given_up}");
        for kernel in Kernel::available() {
            assert_eq!(solutions(kernel, &grids), expected, "{kernel}");
        }
    }
}
