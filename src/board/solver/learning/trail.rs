//! What is taken to be true so far, in what order, and why.

use super::lists::ListSpan;
use super::literal::{ByLiteral, Literal};

/// The literals that hold, in the order in which they were found.
///
/// A literal and its negation may both be here for a moment. That is how a conflict shows.
#[derive(Default)]
pub(super) struct Trail {
    /// 1 for a literal that holds, and otherwise 0.
    holds: ByLiteral<u8>,
    /// For a literal that holds, the number of guesses before it.
    levels: ByLiteral<u16>,
    /// For a literal that holds, its position.
    positions: ByLiteral<u16>,
    /// Room for every literal and one more, of which the first `length` count.
    literals: Vec<Literal>,
    /// For each of those, the clause that forced it: all the clause's other literals are false.
    /// It is empty for a guess.
    reasons: Vec<ListSpan>,
    length: usize,
    /// The position of each guess.
    guesses: Vec<usize>,
}

impl Trail {
    pub(super) fn reset(&mut self, variables: usize) {
        self.holds.reset(variables);
        self.literals.resize(2 * variables + 1, Literal::default());
        self.reasons.resize(2 * variables + 1, ListSpan::default());
        self.length = 0;
        self.guesses.clear();
    }

    pub(super) fn literals(&self) -> &[Literal] {
        &self.literals[..self.length]
    }

    pub(super) fn len(&self) -> usize {
        self.length
    }

    /// The number of guesses in force.
    pub(super) fn level(&self) -> usize {
        self.guesses.len()
    }

    pub(super) fn guesses(&self) -> impl DoubleEndedIterator<Item = Literal> {
        self.guesses.iter().map(|&position| self.literals[position])
    }

    pub(super) fn holds(&self, literal: Literal) -> bool {
        self.holds[literal] != 0
    }

    /// For each variable, whether it is true and whether it is false, as 0 or 1.
    pub(super) fn states(&self) -> &[[u8; 2]] {
        self.holds.pairs()
    }

    /// The level at which a literal came to hold, once it has been stamped.
    pub(super) fn level_of(&self, literal: Literal) -> usize {
        usize::from(self.levels[literal])
    }

    /// The position of a literal that holds, once it has been stamped.
    pub(super) fn position_of(&self, literal: Literal) -> usize {
        usize::from(self.positions[literal])
    }

    /// The clause that forced a literal, once it has been stamped.
    pub(super) fn reason_for(&self, literal: Literal) -> ListSpan {
        self.reasons[self.position_of(literal)]
    }

    pub(super) fn guess(&mut self, literal: Literal) {
        self.guesses.push(self.length);
        self.add(literal, ListSpan::default());
    }

    /// Adds a literal, unless it holds already.
    pub(super) fn add(&mut self, literal: Literal, reason: ListSpan) {
        self.extend([(literal, reason)]);
    }

    /// Adds each literal that does not hold yet. That is about half of them, so there is no branch
    /// on it: each is written at the end, and the end moves or stays.
    #[inline(always)]
    pub(super) fn extend(&mut self, forced: impl IntoIterator<Item = (Literal, ListSpan)>) {
        let literals = self.literals.as_mut_slice();
        let reasons = &mut self.reasons[..literals.len()];
        let holds = self.holds.all_mut();
        let mut length = self.length;
        for (literal, reason) in forced {
            literals[length] = literal;
            reasons[length] = reason;
            length += usize::from(holds[literal.index()] ^ 1);
            holds[literal.index()] = 1;
        }
        self.length = length;
    }

    /// Notes the level and position of each literal from `start` on. Returns the first of them
    /// whose negation holds too.
    #[inline(always)]
    pub(super) fn stamp(&mut self, start: usize) -> Option<Literal> {
        let level = self.level() as u16;
        let fresh = &self.literals[start..self.length];
        let holds = self.holds.all_mut();
        let levels = self.levels.all_mut();
        let positions = self.positions.all_mut();
        let mut contradicted = 0;
        for (position, &literal) in (start..).zip(fresh) {
            levels[literal.index()] = level;
            positions[literal.index()] = position as u16;
            contradicted |= holds[(!literal).index()];
        }
        if contradicted == 0 {
            return None;
        }
        fresh.iter().copied().find(|&literal| self.holds(!literal))
    }

    /// Takes back all but the first `level` guesses, and what followed from them.
    pub(super) fn go_back(&mut self, level: usize) {
        let length = self.guesses[level];
        let holds = self.holds.all_mut();
        for literal in &self.literals[length..self.length] {
            holds[literal.index()] = 0;
        }
        self.length = length;
        self.guesses.truncate(level);
    }
}
