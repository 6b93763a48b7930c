//! Turns a conflict into a clause that prevents it.
//!
//! The two sides of the conflict are traced back through their reasons, until one literal of the
//! latest level accounts for both (the first unique implication point). Literals that follow from
//! the others are then left out.

use super::clauses::Clauses;
use super::literal::{ByLiteral, Literal};
use super::trail::Trail;

/// How far to trace a literal back in the hope of leaving it out.
const DEPTH_LIMIT: u32 = 30;

/// What is known about a literal that holds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mark {
    #[default]
    None,
    /// It had a part in the conflict, or follows from literals that had.
    Involved,
    /// It does not follow from those.
    Independent,
}

#[derive(Default)]
pub(super) struct Analysis {
    marks: ByLiteral<Mark>,
    /// The literals with a mark. The first `involved` had a part in the conflict.
    marked: Vec<Literal>,
    involved: usize,
    /// The positions on the trail of the marked literals of the latest level, as bits.
    untraced: Vec<u64>,
    untraced_count: usize,
    clause: Vec<Literal>,
}

impl Analysis {
    /// Works out a clause from a literal that holds together with its negation. All the clause's
    /// literals are false, and only the first is from the latest level.
    #[inline(never)]
    pub(super) fn explain(&mut self, conflict: Literal, trail: &Trail, clauses: &Clauses) {
        for literal in self.marked.drain(..) {
            self.marks[literal] = Mark::None;
        }
        self.untraced.clear();
        self.untraced.resize(trail.len().div_ceil(64), 0);
        self.untraced_count = 0;

        let mut latest = conflict;
        if trail.position_of(!conflict) > trail.position_of(conflict) {
            latest = !conflict;
        }
        self.involve(!latest, trail);
        let mut word = self.untraced.len() - 1;
        loop {
            for &literal in clauses.get(trail.reason_for(latest)) {
                if literal != latest {
                    self.involve(!literal, trail);
                }
            }
            while self.untraced[word] == 0 {
                word -= 1;
            }
            let bit = self.untraced[word].ilog2() as usize;
            self.untraced[word] ^= 1 << bit;
            self.untraced_count -= 1;
            latest = trail.literals()[64 * word + bit];
            if self.untraced_count == 0 {
                break;
            }
        }
        self.involved = self.marked.len();
        self.write_clause(latest, trail, clauses);
    }

    /// The clause that was worked out last.
    pub(super) fn clause(&self) -> &[Literal] {
        &self.clause
    }

    /// The literals that had a part in the last conflict.
    pub(super) fn involved(&self) -> &[Literal] {
        &self.marked[..self.involved]
    }

    #[inline(always)]
    fn involve(&mut self, literal: Literal, trail: &Trail) {
        let level = trail.level_of(literal);
        if level == 0 || self.marks[literal] != Mark::None {
            return;
        }
        self.mark(literal, Mark::Involved);
        let is_latest = level == trail.level();
        let position = trail.position_of(literal);
        self.untraced[position / 64] |= u64::from(is_latest) << (position % 64);
        self.untraced_count += usize::from(is_latest);
    }

    fn mark(&mut self, literal: Literal, mark: Mark) {
        self.marks[literal] = mark;
        self.marked.push(literal);
    }

    /// Denies `pivot`, and the involved literals of earlier levels that do not follow from the rest.
    fn write_clause(&mut self, pivot: Literal, trail: &Trail, clauses: &Clauses) {
        let mut clause = std::mem::take(&mut self.clause);
        clause.clear();
        let earlier = self
            .marked
            .iter()
            .filter(|&&literal| trail.level_of(literal) < trail.level());
        clause.extend(earlier.map(|&literal| !literal));
        let levels = level_set(&clause, trail);
        clause.retain(|&literal| !self.follows(!literal, levels, DEPTH_LIMIT, trail, clauses));
        clause.insert(0, !pivot);
        self.clause = clause;
    }

    /// Whether a literal's reason, traced back, consists of involved literals. They are all from
    /// `levels`, so a literal from any other level ends the attempt.
    fn follows(
        &mut self,
        literal: Literal,
        levels: u64,
        depth: u32,
        trail: &Trail,
        clauses: &Clauses,
    ) -> bool {
        let reason = clauses.get(trail.reason_for(literal));
        if reason.is_empty() || depth == 0 {
            return false;
        }
        for &other in reason {
            let cause = !other;
            let level = trail.level_of(cause);
            if other == literal || level == 0 || self.marks[cause] == Mark::Involved {
                continue;
            }
            if self.marks[cause] == Mark::Independent || levels & level_bit(level) == 0 {
                return false;
            }
            if !self.follows(cause, levels, depth - 1, trail, clauses) {
                self.mark(cause, Mark::Independent);
                return false;
            }
            self.mark(cause, Mark::Involved);
        }
        true
    }
}

/// The levels of some false literals, as bits. Levels that are 64 apart share one.
pub(super) fn level_set(literals: &[Literal], trail: &Trail) -> u64 {
    let mut levels = 0;
    for &literal in literals {
        levels |= level_bit(trail.level_of(!literal));
    }
    levels
}

fn level_bit(level: usize) -> u64 {
    1 << (level % 64)
}
