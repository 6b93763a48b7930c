//! A slower search for the rare board that traps the engine.
//!
//! A sparse board can hide a contradiction in one corner while the engine enumerates the rest. This
//! search branches on any of the 324 constraints (a cell needs a digit; a unit needs each digit),
//! prefers those that have failed before, and restarts, so it soon starts in the right corner.

use super::board::{CellDigits, Searching};
use super::sweep::ALL;
use crate::simd::ones;
use crate::sudoku::grid::UNITS;

/// Gives `take` every solution of each board, last board first.
#[cold]
pub(super) fn search(boards: &[CellDigits], take: &mut dyn FnMut(&CellDigits) -> Searching) {
    let mut search = RescueSearch {
        failures: [1; 324],
        patience: None,
        take,
    };
    for board in boards.iter().rev() {
        let mut patience = 16u64;
        loop {
            search.patience = Some(patience);
            match search.explore(*board) {
                Ok(()) => break,
                Err(RescueEnd::Enough) => return,
                Err(RescueEnd::Restart) => patience = patience.saturating_add(patience / 2),
            }
        }
    }
}

enum RescueEnd {
    Enough,
    Restart,
}

struct RescueSearch<'a> {
    /// By constraint: the 81 cells, then nine digits for each unit.
    failures: [u64; 324],
    /// Dead ends left before a restart. None after a solution, which a restart would find again.
    patience: Option<u64>,
    take: &'a mut dyn FnMut(&CellDigits) -> Searching,
}

impl RescueSearch<'_> {
    fn explore(&mut self, mut board: CellDigits) -> Result<(), RescueEnd> {
        loop {
            if let Err(constraint) = place_singles(&mut board) {
                self.failures[constraint] += 1;
                self.patience = self.patience.map(|left| left.saturating_sub(1));
                return if self.patience == Some(0) {
                    Err(RescueEnd::Restart)
                } else {
                    Ok(())
                };
            }
            let Some((cell, digit)) = self.choose(&board) else {
                self.patience = None;
                return if (self.take)(&board).is_break() {
                    Err(RescueEnd::Enough)
                } else {
                    Ok(())
                };
            };
            let mut guess = board;
            guess.0[cell] = digit;
            self.explore(guess)?;
            board.0[cell] ^= digit;
        }
    }

    /// A cell and digit bit from the open constraint with the fewest ways per failure.
    fn choose(&self, board: &CellDigits) -> Option<(usize, u16)> {
        let (mut best, mut least_ways, mut most_failures) = (None, 10, 0);
        let mut offer = |constraint: usize, ways: u32, cell: usize, digit: u16| {
            let (ways, failures) = (u64::from(ways), self.failures[constraint]);
            if ways > 1 && ways * ways * most_failures < least_ways * least_ways * failures {
                (best, least_ways, most_failures) = (Some((cell, digit)), ways, failures);
            }
        };
        for (cell, &set) in board.0[..81].iter().enumerate() {
            offer(cell, set.count_ones(), cell, set & set.wrapping_neg());
        }
        for (unit, cells) in UNITS.iter().enumerate() {
            let (mut ways, mut place) = ([0; 9], [0; 9]);
            for cell in cells.map(usize::from) {
                for digit in ones(board.0[cell]) {
                    (ways[digit], place[digit]) = (ways[digit] + 1, cell);
                }
            }
            (0..9).for_each(|digit| {
                offer(81 + 9 * unit + digit, ways[digit], place[digit], 1 << digit)
            });
        }
        best
    }
}

/// Applies naked and hidden singles until nothing changes, or names a constraint that cannot be met.
fn place_singles(board: &mut CellDigits) -> Result<(), usize> {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (unit, cells) in UNITS.iter().enumerate() {
            let (mut once, mut twice, mut placed, mut clash) = (0, 0, 0, 0);
            for set in cells.map(|cell| board.0[usize::from(cell)]) {
                let single = if set.is_power_of_two() { set } else { 0 };
                (twice, once) = (twice | (once & set), once | set);
                (clash, placed) = (clash | (placed & single), placed | single);
            }
            if let Some(digit) = ones(clash | (ALL & !once)).next() {
                return Err(81 + 9 * unit + digit);
            }
            for cell in cells.map(usize::from) {
                let set = board.0[cell];
                let hidden = set & !twice;
                let kept = match hidden {
                    _ if set.is_power_of_two() => set,
                    0 => set & !placed,
                    _ => hidden,
                };
                if kept == 0 || hidden.count_ones() > 1 {
                    return Err(cell);
                }
                changed |= kept != set;
                board.0[cell] = kept;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sudoku::testing::{board, count_plainly};

    #[test]
    fn finds_each_solution_once() {
        let mut rng = fastrand::Rng::with_seed(2);
        for round in 0..300 {
            let mut grid = board(24 + round % 20, &mut rng);
            grid.0[rng.usize(..81)] = rng.u8(..10);
            let (mut start, mut found) = (CellDigits::OPEN, std::collections::HashSet::new());
            (0..81)
                .filter(|&cell| grid.0[cell] != 0)
                .for_each(|cell| start.0[cell] = 1 << (grid.0[cell] - 1));
            search(&[start], &mut |board| {
                assert!(board.digits().solves(&grid) && found.insert(board.digits()));
                if found.len() < 200 {
                    Searching::Continue(())
                } else {
                    Searching::Break(())
                }
            });
            assert_eq!(found.len(), count_plainly(&grid, 200), "{grid}");
        }
    }
}
