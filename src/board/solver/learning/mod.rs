//! Conflict-driven clause learning, for the boards that resist a plain search.
//!
//! This is the method of SAT solvers: guess, propagate, and at each conflict learn a clause that
//! rules out its cause. It departs from them where Sudoku allows. The rules are not clauses but
//! [`groups`] with a counter each, which are propagated a wave at a time with almost no branches.
//! A guess always puts a value somewhere, as that settles far more than striking one out does.

mod activity;
mod analysis;
mod clauses;
mod encoding;
mod groups;
mod lists;
mod literal;
mod trail;

use super::{Board, BoardSolutions, Budget, SearchTooLong};
use crate::board::Shape;
use crate::simd::{Bytes, Kernel, Task};
use activity::Activity;
use analysis::Analysis;
use clauses::Clauses;
use encoding::Encoding;
use groups::Groups;
use lists::ListSpan;
use literal::Literal;
use trail::Trail;

#[derive(Default)]
pub(super) struct Learner {
    encoding: Encoding,
    trail: Trail,
    groups: Groups,
    clauses: Clauses,
    analysis: Analysis,
    activity: Activity,
    /// How much of the trail the groups have seen.
    seen_by_groups: usize,
    /// How much of it the learnt clauses have seen.
    seen_by_clauses: usize,
    /// The work that has not been charged to the budget yet.
    steps: usize,
}

/// Runs the learner with a kernel's instructions, which the compiler finds uses for by itself.
struct LearnerRun<'a> {
    learner: &'a mut Learner,
    start: &'a Board,
    enough: usize,
    budget: &'a mut Budget,
}

impl Task for LearnerRun<'_> {
    type Output = Result<BoardSolutions, SearchTooLong>;

    #[inline(always)]
    fn run<V: Bytes>(self) -> Self::Output {
        self.learner.run(self.start, self.enough, self.budget)
    }
}

impl Learner {
    /// Finds up to `enough` solutions. `candidates` has a set for each blank of `start`, and an
    /// empty one for each clue. No singles may be left, and no value may be without a place.
    pub(super) fn solve(
        &mut self,
        kernel: Kernel,
        start: &Board,
        candidates: &[u32],
        enough: usize,
        budget: &mut Budget,
    ) -> Result<BoardSolutions, SearchTooLong> {
        self.load(start.shape, candidates);
        kernel.run(LearnerRun {
            learner: self,
            start,
            enough,
            budget,
        })
    }

    fn load(&mut self, shape: Shape, candidates: &[u32]) {
        self.encoding.load(shape, candidates);
        self.trail.reset(self.encoding.variables());
        self.clauses.reset(self.encoding.variables());
        self.groups
            .load(&self.encoding, &mut self.clauses, &mut self.trail);
        self.activity.load(&self.encoding);
        self.seen_by_groups = 0;
        self.seen_by_clauses = 0;
        self.steps = self.encoding.variables();
    }

    #[inline(always)]
    fn run(
        &mut self,
        start: &Board,
        enough: usize,
        budget: &mut Budget,
    ) -> Result<BoardSolutions, SearchTooLong> {
        let mut found = BoardSolutions::None;
        loop {
            budget.spend(std::mem::take(&mut self.steps) as u64)?;
            if let Some(conflict) = self.propagate() {
                if self.trail.level() == 0 {
                    return Ok(found);
                }
                self.learn_from(conflict);
            } else if self.clauses.is_crowded() {
                // Starting afresh also gets the search out of a bad first guess.
                self.go_back(0);
                self.clauses.forget_half(&self.trail);
            } else if let Some(guess) = self.activity.best(&self.trail) {
                self.groups.save();
                self.trail.guess(guess);
            } else {
                found.add(self.solution(start));
                if found.count() == enough || self.trail.level() == 0 {
                    return Ok(found);
                }
                self.forbid_solution();
            }
        }
    }

    /// Draws every consequence of the trail, or stops at a literal whose negation holds too.
    #[inline(always)]
    fn propagate(&mut self) -> Option<Literal> {
        loop {
            let length = self.trail.len();
            if self.seen_by_groups < length {
                let start = std::mem::replace(&mut self.seen_by_groups, length);
                self.steps += length - start;
                if let Some(conflict) = self.trail.stamp(start) {
                    return Some(conflict);
                }
                self.groups.propagate(&mut self.trail, start);
            } else if self.seen_by_clauses < length {
                let start = std::mem::replace(&mut self.seen_by_clauses, length);
                self.steps += self.clauses.propagate(&mut self.trail, start);
            } else {
                return None;
            }
        }
    }

    fn learn_from(&mut self, conflict: Literal) {
        self.analysis.explain(conflict, &self.trail, &self.clauses);
        self.activity.reward(self.analysis.involved());
        let mut clause = self.analysis.clause().to_vec();
        let glue = analysis::level_set(&clause, &self.trail).count_ones();
        self.enforce(&mut clause, glue);
    }

    /// Rules out the solution on the trail, which is the only one that agrees with all the guesses.
    fn forbid_solution(&mut self) {
        let mut clause: Vec<Literal> = self.trail.guesses().rev().map(|guess| !guess).collect();
        // No clause has less glue, so this one is never forgotten.
        self.enforce(&mut clause, 0);
    }

    /// Takes a false clause in which only the first literal is from the latest level. Goes back to
    /// where the clause would have forced that literal, and adds both.
    fn enforce(&mut self, clause: &mut [Literal], glue: u32) {
        let second = (1..clause.len()).max_by_key(|&index| self.trail.level_of(!clause[index]));
        let Some(second) = second else {
            self.go_back(0);
            self.trail.add(clause[0], ListSpan::default());
            return;
        };
        clause.swap(1, second);
        self.go_back(self.trail.level_of(!clause[1]));
        let reason = self.clauses.add_learnt(clause, glue);
        self.trail.add(clause[0], reason);
    }

    /// Takes back all but the first `level` guesses.
    fn go_back(&mut self, level: usize) {
        if level < self.trail.level() {
            self.trail.go_back(level);
            self.groups.go_back(level);
            self.seen_by_groups = self.trail.len();
            self.seen_by_clauses = self.trail.len();
        }
    }

    fn solution(&self, start: &Board) -> Board {
        let mut solution = start.clone();
        for (literal, cell, value) in self.encoding.candidates() {
            if self.trail.holds(literal) {
                solution.values[cell] = value;
            }
        }
        solution
    }
}
