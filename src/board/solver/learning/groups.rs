//! Draws the consequences of the rules: exactly one literal of each group is true.

use super::clauses::Clauses;
use super::encoding::Encoding;
use super::lists::{ListSpan, Lists};
use super::literal::Literal;
use super::trail::Trail;

/// One literal that follows from another.
#[derive(Clone, Copy, Default)]
struct Implication {
    /// The negation of the cause.
    unless: Literal,
    then: Literal,
}

/// A member that a group loses.
#[derive(Clone, Copy, Default)]
struct Loss {
    group: u16,
    member: Literal,
}

/// The members of a group that are not false: their number in the low half, and their wrapping sum
/// in the high half. When one is left, the sum names it.
#[derive(Clone, Copy)]
struct GroupTally(u32);

impl GroupTally {
    fn of(members: &[Literal]) -> Self {
        let weights = members.iter().copied().map(Self::weight);
        Self(weights.fold(0, u32::wrapping_add))
    }

    fn weight(member: Literal) -> u32 {
        u32::from(member.0) << 16 | 1
    }

    fn remove(&mut self, member: Literal) {
        self.0 = self.0.wrapping_sub(Self::weight(member));
    }

    fn count(self) -> u16 {
        self.0 as u16
    }

    fn last_member(self) -> Literal {
        Literal((self.0 >> 16) as u16)
    }
}

#[derive(Default)]
pub(super) struct Groups {
    /// For each literal, what follows from it alone.
    implications: Lists<Implication, 16>,
    /// For each literal, the groups of three or more that its negation is in.
    losses: Lists<Loss, 8>,
    /// Those groups, as clauses.
    members: Vec<ListSpan>,
    tallies: Vec<GroupTally>,
    /// The tallies before each guess, end to end. Copying them is cheaper than undoing each loss.
    saved_tallies: Vec<GroupTally>,
    /// Room for the groups that come down to one member, with that member.
    last_members: Vec<(Literal, u16)>,
}

impl Groups {
    /// Takes in the groups of a puzzle. A group of one goes straight to the trail.
    pub(super) fn load(&mut self, encoding: &Encoding, clauses: &mut Clauses, trail: &mut Trail) {
        self.members.clear();
        self.tallies.clear();
        self.saved_tallies.clear();
        let mut implications = Vec::new();
        let mut losses = Vec::new();
        for members in encoding.groups() {
            for (index, &first) in members.iter().enumerate() {
                for &second in &members[..index] {
                    implications.extend(either(!first, !second));
                }
            }
            match *members {
                [only] => trail.add(only, ListSpan::default()),
                [first, second] => implications.extend(either(first, second)),
                _ => {
                    let group = self.members.len() as u16;
                    losses.extend(
                        members
                            .iter()
                            .map(|&member| (!member, Loss { group, member })),
                    );
                    self.members.push(clauses.add_rule(members));
                    self.tallies.push(GroupTally::of(members));
                }
            }
        }
        self.implications.load(encoding.variables(), &implications);
        self.losses.load(encoding.variables(), &losses);
        self.last_members
            .resize(self.members.len() + 1, Default::default());
    }

    /// Adds to the trail what follows at once from its literals from `start` on.
    #[inline(always)]
    pub(super) fn propagate(&mut self, trail: &mut Trail, start: usize) {
        let fresh = &trail.literals()[start..];
        let implications = self.implications.gather(fresh);
        let tallies = self.tallies.as_mut_slice();
        let last_members = self.last_members.as_mut_slice();
        let mut found = 0;
        for loss in self.losses.gather(fresh) {
            let tally = &mut tallies[usize::from(loss.group)];
            tally.remove(loss.member);
            let tally = *tally;
            last_members[found] = (tally.last_member(), loss.group);
            found += usize::from(tally.count() == 1);
        }
        let members = self.members.as_slice();
        trail.extend(
            implications
                .iter()
                .map(|rule| (rule.then, Clauses::of_one(rule.unless))),
        );
        trail.extend(
            last_members[..found]
                .iter()
                .map(|&(last, group)| (last, members[usize::from(group)])),
        );
    }

    /// Remembers the state before a guess.
    pub(super) fn save(&mut self) {
        self.saved_tallies.extend_from_slice(&self.tallies);
    }

    /// Returns to the state in which there were `level` guesses.
    pub(super) fn go_back(&mut self, level: usize) {
        let length = self.tallies.len();
        let start = level * length;
        self.tallies
            .copy_from_slice(&self.saved_tallies[start..start + length]);
        self.saved_tallies.truncate(start);
    }
}

/// The two implications that make one of two literals true, each with its cause.
fn either(first: Literal, second: Literal) -> [(Literal, Implication); 2] {
    [(first, second), (second, first)].map(|(unless, then)| (!unless, Implication { unless, then }))
}
