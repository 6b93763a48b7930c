//! Solves boards of any shape.
//!
//! A 4x4 board is looked up among the 288 full ones ([`four`]). Any other goes to a plain
//! [`search`], which settles most puzzles at once. After a few dead ends it gives way to
//! [`learning`], which costs more to start but never makes the same mistake twice.

mod four;
mod learning;
mod search;
mod several;
#[cfg(test)]
mod tests;

use super::Board;
use crate::simd::Kernel;
use learning::Learner;
use search::Search;

/// The steps that one board may take: about a minute. A step is a look at one cell, candidate or
/// clause, so the count is the same on every machine.
const STEP_LIMIT: u64 = 1_500_000_000;

/// The dead end at which the search gives way to learning.
const DEAD_END_LIMIT: u32 = 64;

/// How many solutions a [`Board`] has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BoardSolutions {
    /// It breaks the rules, or cannot be completed.
    None,
    /// It has this solution and no other.
    Unique(Board),
    /// It has these two solutions, and perhaps more.
    Multiple(Board, Board),
}

impl BoardSolutions {
    fn count(&self) -> usize {
        match self {
            Self::None => 0,
            Self::Unique(_) => 1,
            Self::Multiple(..) => 2,
        }
    }

    /// Takes note of a solution, unless two are known already.
    fn add(&mut self, solution: Board) {
        *self = match std::mem::replace(self, Self::None) {
            Self::None => Self::Unique(solution),
            Self::Unique(first) => Self::Multiple(first, solution),
            multiple => multiple,
        };
    }
}

/// The solver gave up on a board, which says nothing about its solutions.
///
/// The limit is a count of steps that takes about a minute. It is the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the search was given up at its limit of {limit} steps for one board")]
pub struct SearchTooLong {
    limit: u64,
}

/// The steps that a board has taken, and may take.
struct Budget {
    spent: u64,
    limit: u64,
}

impl Budget {
    fn new(limit: u64) -> Self {
        Self { spent: 0, limit }
    }

    fn spend(&mut self, steps: u64) -> Result<(), SearchTooLong> {
        self.spent += steps;
        if self.spent > self.limit {
            return Err(SearchTooLong { limit: self.limit });
        }
        Ok(())
    }
}

/// What a solver is asked.
#[derive(Clone, Copy)]
struct Question<'a> {
    board: &'a Board,
    /// How many solutions are enough: one or two.
    enough: usize,
    /// A blank cell, and a full board from which a solution must differ there.
    differs: Option<(usize, &'a Board)>,
}

impl Board {
    /// Finds out whether there is no solution, one, or more.
    ///
    /// # Errors
    /// If that takes more than a fixed amount of work, as it can for a sparse 25x25 puzzle.
    pub fn solve(&self) -> Result<BoardSolutions, SearchTooLong> {
        Solver::default().solve(Kernel::best(), self, true)
    }
}

/// Room to solve boards in. It keeps memory from one board to the next, but no knowledge.
pub(crate) struct Solver {
    search: Search,
    /// Made when first needed.
    learner: Option<Box<Learner>>,
    step_limit: u64,
    dead_end_limit: u32,
}

impl Default for Solver {
    fn default() -> Self {
        Self {
            search: Search::default(),
            learner: None,
            step_limit: STEP_LIMIT,
            dead_end_limit: DEAD_END_LIMIT,
        }
    }
}

impl Solver {
    /// Makes the solver give up on a board after this many steps.
    pub(crate) fn set_step_limit(&mut self, steps: u64) {
        self.step_limit = steps;
    }

    /// Solves a board. Unless `unique` is set, the first solution is taken to be the only one.
    pub(crate) fn solve(
        &mut self,
        kernel: Kernel,
        board: &Board,
        unique: bool,
    ) -> Result<BoardSolutions, SearchTooLong> {
        let question = Question {
            board,
            enough: if unique { 2 } else { 1 },
            differs: None,
        };
        self.answer(kernel, question, &mut Budget::new(self.step_limit))
    }

    /// The first clue, in reading order, without which `solution` is still the only one.
    ///
    /// All the clues share one limit of work.
    pub(crate) fn first_spare_clue(
        &mut self,
        kernel: Kernel,
        puzzle: &Board,
        solution: &Board,
    ) -> Result<Option<usize>, SearchTooLong> {
        let mut budget = Budget::new(self.step_limit);
        for (cell, &clue) in puzzle.values.iter().enumerate() {
            if clue != 0 && self.is_spare_within(kernel, puzzle, cell, solution, &mut budget)? {
                return Ok(Some(cell));
            }
        }
        Ok(None)
    }

    /// Whether `solution`, the puzzle's only one, is still that without the clue in `cell`.
    pub(super) fn is_spare(
        &mut self,
        kernel: Kernel,
        puzzle: &Board,
        cell: usize,
        solution: &Board,
    ) -> Result<bool, SearchTooLong> {
        let mut budget = Budget::new(self.step_limit);
        self.is_spare_within(kernel, puzzle, cell, solution, &mut budget)
    }

    /// Any other solution would have to differ in that very cell.
    fn is_spare_within(
        &mut self,
        kernel: Kernel,
        puzzle: &Board,
        cell: usize,
        solution: &Board,
        budget: &mut Budget,
    ) -> Result<bool, SearchTooLong> {
        let mut rest = puzzle.clone();
        rest.values[cell] = 0;
        let question = Question {
            board: &rest,
            enough: 1,
            differs: Some((cell, solution)),
        };
        Ok(self.answer(kernel, question, budget)? == BoardSolutions::None)
    }

    fn answer(
        &mut self,
        kernel: Kernel,
        question: Question<'_>,
        budget: &mut Budget,
    ) -> Result<BoardSolutions, SearchTooLong> {
        if question.board.shape.side() == four::SIDE {
            return Ok(four::answer(question));
        }
        let found = self.search.answer(question, self.dead_end_limit);
        budget.spend(self.search.steps())?;
        if let Some(found) = found {
            return Ok(found);
        }
        let learner = self.learner.get_or_insert_default();
        let (start, candidates) = self.search.after_singles();
        learner.solve(kernel, &start, &candidates, question.enough, budget)
    }
}
