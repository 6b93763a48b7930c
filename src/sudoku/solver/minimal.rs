//! Finds spare clues. A clue is needed if some solution of the other clues has another digit there.
//!
//! Most clues are needed, and the cheapest proof is a solution close to the known one. So the proofs
//! are tried from near to far: a trade within one cycle, then searches that may move only a few
//! digits. Only a search that may move all nine can show that a clue is spare.

use std::collections::VecDeque;

use super::board::Searching;
use super::cycles;
use super::engine::{Searches, Start, search};
use crate::simd::Kernel;
use crate::sudoku::grid::{Cell, Cells, Grid};

/// Near proofs only cost time where spare clues are common. They are tried while the searches have
/// found this many needed clues for each spare one.
const NEEDED_PER_SPARE: usize = 8;

// How many digits a clue's first, second and last search may move.
const FEW_DIGITS: usize = 4;
const SOME_DIGITS: usize = 6;
const ALL_DIGITS: usize = 9;

/// How many digits the next search may move, after one that found nothing.
fn widen(free_digits: usize) -> usize {
    if free_digits == FEW_DIGITS {
        SOME_DIGITS
    } else {
        ALL_DIGITS
    }
}

/// For each proper puzzle, given its solution, the first clue without which it is still proper.
pub(crate) fn first_spare_clues(
    kernel: Kernel,
    grids: &[Grid],
    solutions: &[Grid],
) -> Vec<Option<Cell>> {
    assert_eq!(grids.len(), solutions.len());
    let mut trials = Trials {
        kernel,
        grids,
        solutions,
        waiting: VecDeque::with_capacity(grids.len()),
        retries: Vec::new(),
        narrowed: Grid::EMPTY,
        spare: vec![None; grids.len()],
        needed_found: 0,
        spare_found: 0,
    };
    for (index, grid) in grids.iter().enumerate() {
        trials.waiting.push_back(Untried {
            index,
            clues: grid.clue_cells(),
            cycles_tried: false,
        });
    }
    search(kernel, &mut trials);
    trials.spare
}

/// The clues of one puzzle that are in doubt and have had no search.
struct Untried {
    index: usize,
    clues: Cells,
    cycles_tried: bool,
}

/// One search for one clue.
#[derive(Clone, Copy)]
struct ClueTrial {
    index: usize,
    cell: Cell,
    free_digits: usize,
}

impl ClueTrial {
    fn to_ticket(self) -> usize {
        (self.index * 81 + self.cell.index()) * 10 + self.free_digits
    }

    fn from_ticket(ticket: usize) -> Self {
        Self {
            index: ticket / 10 / 81,
            cell: Cell::in_grid((ticket / 10 % 81) as u8),
            free_digits: ticket % 10,
        }
    }
}

struct Trials<'a> {
    kernel: Kernel,
    grids: &'a [Grid],
    solutions: &'a [Grid],
    /// The puzzles take turns, so that a spare clue is usually known before its puzzle's next turn.
    waiting: VecDeque<Untried>,
    retries: Vec<ClueTrial>,
    /// The board of the last search that could not move every digit.
    narrowed: Grid,
    spare: Vec<Option<Cell>>,
    needed_found: usize,
    spare_found: usize,
}

impl Trials<'_> {
    fn next_trial(&mut self) -> Option<ClueTrial> {
        if let Some(trial) = self.retries.pop() {
            return Some(trial);
        }
        let near = self.needed_found > NEEDED_PER_SPARE * self.spare_found;
        loop {
            let mut untried = self.waiting.pop_front()?;
            let index = untried.index;
            // Clues start in reading order, so none that is left can come before a spare one.
            if self.spare[index].is_some() {
                continue;
            }
            if near && !untried.cycles_tried {
                untried.cycles_tried = true;
                let lone =
                    cycles::lone_clues(self.kernel, &self.grids[index], &self.solutions[index]);
                untried.clues.0 &= !lone.0;
            }
            if untried.clues.is_empty() {
                continue;
            }
            let trial = ClueTrial {
                index,
                cell: Cell::in_grid(untried.clues.0.trailing_zeros() as u8),
                free_digits: if near { FEW_DIGITS } else { ALL_DIGITS },
            };
            untried.clues.0 &= untried.clues.0 - 1;
            self.waiting.push_back(untried);
            return Some(trial);
        }
    }
}

impl Searches for Trials<'_> {
    fn start(&mut self) -> Option<Start<'_>> {
        let trial = self.next_trial()?;
        let mut grid = &self.grids[trial.index];
        if trial.free_digits < ALL_DIGITS {
            self.narrowed = narrow(grid, &self.solutions[trial.index], trial);
            grid = &self.narrowed;
        }
        Some(Start {
            ticket: trial.to_ticket(),
            grid,
            denied: Some(trial.cell.index()),
        })
    }

    fn solution(&mut self, _: usize, _: u64, _: &Grid) -> Searching {
        Searching::Break(())
    }

    fn finish(&mut self, ticket: usize, count: u64) {
        if count > 0 {
            self.needed_found += 1;
            return;
        }
        let mut trial = ClueTrial::from_ticket(ticket);
        let spare = &mut self.spare[trial.index];
        if spare.is_some_and(|earlier| earlier < trial.cell) {
            return;
        }
        if trial.free_digits == ALL_DIGITS {
            *spare = Some(trial.cell);
            self.spare_found += 1;
        } else {
            trial.free_digits = widen(trial.free_digits);
            self.retries.push(trial);
        }
    }
}

/// The puzzle with all but a few digits filled in. Those left free are the digit of the clue on
/// trial and the ones with the fewest clues, which have the most room to move.
fn narrow(puzzle: &Grid, solution: &Grid, trial: ClueTrial) -> Grid {
    // A key is a digit's number of clues, and then the digit itself to break ties.
    let mut keys: [u8; 9] = std::array::from_fn(|digit| digit as u8);
    puzzle
        .clue_cells()
        .each(|cell| keys[usize::from(puzzle.0[cell.index()] - 1)] += 16);
    keys[usize::from(puzzle.0[trial.cell.index()] - 1)] %= 16;
    let mut narrowed = *puzzle;
    for _ in trial.free_digits..ALL_DIGITS {
        let most_clued = keys.iter().fold(0, |most, &key| most.max(key)) % 16;
        keys[usize::from(most_clued)] = 0;
        for (cell, &digit) in narrowed.0.iter_mut().zip(&solution.0) {
            *cell |= if digit == most_clued + 1 { digit } else { 0 };
        }
    }
    narrowed
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sudoku::generate::minimal;
    use crate::sudoku::testing::{count_plainly, solution};

    fn first_spare_clue_plainly(grid: &Grid) -> Option<Cell> {
        let mut clues = Vec::new();
        grid.clue_cells().each(|cell| clues.push(cell));
        clues.into_iter().find(|cell| {
            let mut fewer = *grid;
            fewer.0[cell.index()] = 0;
            count_plainly(&fewer, 2) == 1
        })
    }

    #[test]
    fn the_first_spare_clue_is_the_one_that_backtracking_finds() {
        let mut rng = fastrand::Rng::with_seed(7);
        let solutions: Vec<Grid> = (0..60).map(|_| solution(&mut rng)).collect();
        let mut grids = minimal(Kernel::best(), &solutions, &mut rng);
        // Spare clues stay rare enough for the near proofs to be tried.
        for index in (0..grids.len()).step_by(2) {
            let cell = rng.usize(..81);
            grids[index].0[cell] = solutions[index].0[cell];
        }
        grids[0] = solutions[0];
        let expected: Vec<_> = grids.iter().map(first_spare_clue_plainly).collect();
        assert!(expected.contains(&None));
        for kernel in Kernel::available() {
            let spare = first_spare_clues(kernel, &grids, &solutions);
            assert_eq!(spare, expected, "{kernel}");
            // Alone, a puzzle has many clues on trial at once, and fewer near proofs.
            for index in 0..grids.len() {
                let spare = first_spare_clues(kernel, &[grids[index]], &[solutions[index]]);
                assert_eq!(spare, [expected[index]], "{kernel}");
            }
        }
    }
}
