//! The clauses: lists of literals of which at least one is true.
//!
//! A learnt clause is watched by its first two literals. It cannot force anything until one of
//! them is false, so it is looked at only then.

use super::lists::ListSpan;
use super::literal::Literal;
use super::trail::Trail;

/// The learnt clauses that are kept at first. More would slow propagation by more than they help.
/// The tests keep few, so that their small boards reach the limit too.
const FIRST_ROOM: usize = if cfg!(test) { 8 } else { 2000 };

/// How many more are kept after each time that some are forgotten.
const ROOM_STEP: usize = FIRST_ROOM / 8;

#[derive(Clone, Copy)]
struct ClauseWatch {
    clause: ListSpan,
    /// One of its literals. While that holds, there is no need to read the clause.
    blocker: Literal,
}

#[derive(Clone, Copy)]
struct Learnt {
    clause: ListSpan,
    /// The number of levels that its literals came from. The fewer, the more useful it tends to be.
    glue: u32,
}

#[derive(Default)]
pub(super) struct Clauses {
    /// Every literal by itself, then the rules' clauses, and then the learnt ones.
    literals: Vec<Literal>,
    learnt: Vec<Learnt>,
    /// How many learnt clauses there may be.
    room: usize,
    /// For each literal, the clauses that its negation watches.
    watches: Vec<Vec<ClauseWatch>>,
    /// Room for the literals that have watches to visit.
    pending: Vec<Literal>,
}

impl Clauses {
    pub(super) fn reset(&mut self, variables: usize) {
        self.literals.clear();
        self.literals.extend(Literal::all(variables));
        self.learnt.clear();
        self.room = FIRST_ROOM;
        self.watches.resize_with(2 * variables, Vec::new);
        self.watches.iter_mut().for_each(Vec::clear);
        self.pending.resize(2 * variables, Literal::default());
    }

    /// A reason that consists of one false literal.
    pub(super) fn of_one(literal: Literal) -> ListSpan {
        ListSpan::single(literal.index())
    }

    pub(super) fn get(&self, clause: ListSpan) -> &[Literal] {
        clause.of(&self.literals)
    }

    /// Whether it is time to forget some.
    pub(super) fn is_crowded(&self) -> bool {
        self.learnt.len() > self.room
    }

    /// Stores a clause that serves only as a reason. These must come before any learnt one.
    pub(super) fn add_rule(&mut self, literals: &[Literal]) -> ListSpan {
        ListSpan::append(&mut self.literals, literals.iter().copied())
    }

    /// Stores and watches a clause. Its first two literals must be the last to have become false.
    pub(super) fn add_learnt(&mut self, literals: &[Literal], glue: u32) -> ListSpan {
        let clause = ListSpan::append(&mut self.literals, literals.iter().copied());
        self.learnt.push(Learnt { clause, glue });
        for (watcher, blocker) in [(literals[0], literals[1]), (literals[1], literals[0])] {
            self.watches[(!watcher).index()].push(ClauseWatch { clause, blocker });
        }
        clause
    }

    /// Adds to the trail what the learnt clauses force, given its literals from `start` on.
    /// Stops at a conflict. Returns the number of clauses visited.
    #[inline(always)]
    pub(super) fn propagate(&mut self, trail: &mut Trail, start: usize) -> usize {
        let mut count = 0;
        for &literal in &trail.literals()[start..] {
            self.pending[count] = literal;
            count += usize::from(!self.watches[literal.index()].is_empty());
        }
        let mut visited = 0;
        for index in 0..count {
            let literal = self.pending[index];
            let mut watches = std::mem::take(&mut self.watches[literal.index()]);
            visited += watches.len();
            let consistent = self.visit(&mut watches, !literal, trail);
            self.watches[literal.index()] = watches;
            if !consistent {
                break;
            }
        }
        visited
    }

    /// Finds another watcher for each clause of one that has become false, or else adds the clause's
    /// last literal to the trail. False if that literal is false too.
    #[inline(always)]
    fn visit(
        &mut self,
        watches: &mut Vec<ClauseWatch>,
        watcher: Literal,
        trail: &mut Trail,
    ) -> bool {
        let mut index = 0;
        while let Some(watch) = watches.get_mut(index) {
            if trail.holds(watch.blocker) {
                index += 1;
                continue;
            }
            let literals = watch.clause.of_mut(&mut self.literals);
            let partner = Literal(literals[0].0 ^ literals[1].0 ^ watcher.0);
            watch.blocker = partner;
            if trail.holds(partner) {
                index += 1;
                continue;
            }
            if let Some(spare) = (2..literals.len()).find(|&at| !trail.holds(!literals[at])) {
                literals[0] = partner;
                literals[1] = std::mem::replace(&mut literals[spare], watcher);
                self.watches[(!literals[1]).index()].push(watches.swap_remove(index));
                continue;
            }
            trail.add(partner, watch.clause);
            if trail.holds(!partner) {
                return false;
            }
            index += 1;
        }
        true
    }

    /// Forgets the less promising half of the learnt clauses, and drops from the others what the
    /// trail has settled. There must be no guess in force, and nothing left to propagate.
    pub(super) fn forget_half(&mut self, trail: &Trail) {
        self.room += ROOM_STEP;
        let mut learnt = std::mem::take(&mut self.learnt);
        let start = learnt[0].clause.start();
        // The sort is stable, so the newer of two equals stays.
        learnt.reverse();
        learnt.sort_by_key(|learnt| learnt.glue);
        learnt.truncate(learnt.len().div_ceil(2));
        learnt.sort_by_key(|learnt| learnt.clause.start());

        let old_literals = self.literals.clone();
        self.literals.truncate(start);
        self.watches.iter_mut().for_each(Vec::clear);
        let mut open = Vec::new();
        for Learnt { clause, glue } in learnt {
            let literals = clause.of(&old_literals);
            if literals.iter().any(|&literal| trail.holds(literal)) {
                continue;
            }
            open.clear();
            open.extend(literals.iter().filter(|&&literal| !trail.holds(!literal)));
            self.add_learnt(&open, glue);
        }
    }
}
