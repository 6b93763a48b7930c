//! Lists the solutions of a board that has several.

use super::{BoardSolutions, Budget, Question, SearchTooLong, Solver};
use crate::board::Board;
use crate::simd::Kernel;

impl Board {
    /// Counts the board's solutions, stopping at `limit`.
    ///
    /// # Errors
    /// If that takes more work than [`Self::solve`] may.
    pub fn count_solutions(&self, limit: u64) -> Result<u64, SearchTooLong> {
        match self.to_grid() {
            Some(grid) => Ok(grid.count_solutions(limit)),
            None => Solver::default().each_solution(Kernel::best(), self, limit, |_| {}),
        }
    }
}

impl Solver {
    /// Hands over up to `limit` solutions, and returns how many. They share one limit of work.
    pub(crate) fn each_solution(
        &mut self,
        kernel: Kernel,
        board: &Board,
        limit: u64,
        mut take: impl FnMut(&Board),
    ) -> Result<u64, SearchTooLong> {
        let mut budget = Budget::new(self.step_limit);
        let mut waiting = vec![board.clone()];
        let mut count = 0;
        while count < limit
            && let Some(board) = waiting.pop()
        {
            let question = Question {
                board: &board,
                enough: 2,
                differs: None,
            };
            match self.answer(kernel, question, &mut budget)? {
                BoardSolutions::None => {}
                BoardSolutions::Unique(solution) => {
                    take(&solution);
                    count += 1;
                }
                BoardSolutions::Multiple(one, other) => {
                    waiting.extend(branches(&board, &one, &other))
                }
            }
        }
        Ok(count)
    }
}

/// Boards that share out the solutions of one that has these two. The last is the nearest to them,
/// and so the quickest to solve.
fn branches(board: &Board, one: &Board, other: &Board) -> Vec<Board> {
    let blanks = (0..board.values.len()).filter(|&cell| board.values[cell] == 0);
    let (agreed, disputed): (Vec<usize>, Vec<usize>) =
        blanks.partition(|&cell| one.values[cell] == other.values[cell]);
    let mut branches = Vec::new();
    let mut narrowed = board.clone();
    for &cell in agreed.iter().chain(disputed.first()) {
        for value in (1..=board.shape.side() as u8).filter(|&value| value != one.values[cell]) {
            narrowed.values[cell] = value;
            if narrowed.is_valid() {
                branches.push(narrowed.clone());
            }
        }
        narrowed.values[cell] = one.values[cell];
    }
    branches.push(narrowed);
    branches
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sudoku::testing::{board, count_plainly};

    #[test]
    fn each_solution_is_found_once() {
        let mut rng = fastrand::Rng::with_seed(23);
        for clues in 28..50 {
            let grid = board(clues, &mut rng);
            let mut found = Vec::new();
            let take = |solution: &Board| found.push(solution.to_grid().unwrap());
            let count = Solver::default().each_solution(Kernel::best(), &grid.into(), 60, take);
            assert_eq!(count, Ok(count_plainly(&grid, 60) as u64), "{grid}");
            for (index, solution) in found.iter().enumerate() {
                assert!(solution.solves(&grid) && !found[..index].contains(solution));
            }
        }
    }
}
