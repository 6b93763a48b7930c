//! Follows one assumption, and keeps the ancestors of all that follows from it.
//!
//! A candidate is ON or OFF once, by its first derivation, until one clashes with what is known.

use super::net::{Bits, MOST_CANDIDATES, Members, Net};
use super::reach::Assumption;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub(super) enum State {
    Unknown,
    Off,
    On,
}

impl State {
    #[inline(always)]
    pub(super) fn of(is_on: bool) -> Self {
        if is_on { Self::On } else { Self::Off }
    }
}

/// How far the consequences of a candidate go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Propagation {
    /// A candidate that is OFF stays in its groups.
    Static,
    /// It leaves them.
    Dynamic,
    /// It leaves its units, and its cell plays no part.
    OneDigit,
}

/// The ancestors of a candidate that is both ON and OFF, for each of the two.
pub(super) type Clash = [Bits; 2];

/// Candidates whose consequences are still to be drawn, in order.
struct Queue {
    numbers: [u16; MOST_CANDIDATES],
    start: usize,
    end: usize,
}

impl Queue {
    #[inline(always)]
    fn push(&mut self, number: usize) {
        self.numbers[self.end % MOST_CANDIDATES] = number as u16;
        self.end += 1;
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<usize> {
        (self.start < self.end).then(|| {
            self.start += 1;
            usize::from(self.numbers[(self.start - 1) % MOST_CANDIDATES]) % MOST_CANDIDATES
        })
    }
}

pub(super) struct Trace<'n> {
    pub(super) net: &'n Net,
    /// The candidates that have not left their groups.
    pub(super) members: Members,
    pub(super) states: [State; MOST_CANDIDATES],
    /// Of each known candidate, itself included. On the rare board with more than 256 candidates,
    /// two can share a bit, and a size can be a little low.
    pub(super) ancestors: Box<[Bits; MOST_CANDIDATES]>,
    /// The known candidates.
    pub(super) known: Bits,
    /// Those that inner chains have removed, and the size of each one's chain.
    pub(super) nested: Bits,
    pub(super) nested_sizes: [u32; Bits::COUNT],
    /// For OFF and for ON.
    queues: [Queue; 2],
}

/// What is needed to take back an inner assumption.
pub(super) struct Checkpoint {
    members: Members,
    states: Vec<State>,
    pub(super) known: Bits,
    nested: Bits,
}

impl<'n> Trace<'n> {
    #[inline(always)]
    pub(super) fn new(net: &'n Net) -> Self {
        let queue = || Queue {
            numbers: [0; _],
            start: 0,
            end: 0,
        };
        Self {
            net,
            members: net.members,
            states: [State::Unknown; _],
            ancestors: vec![Bits::NONE; MOST_CANDIDATES]
                .try_into()
                .expect("its length"),
            known: Bits::NONE,
            nested: Bits::NONE,
            nested_sizes: [0; _],
            queues: [queue(), queue()],
        }
    }

    #[inline(always)]
    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            members: self.members,
            states: self.states[..self.net.candidates.len()].to_vec(),
            known: self.known,
            nested: self.nested,
        }
    }

    #[inline(always)]
    pub(super) fn go_back(&mut self, checkpoint: &Checkpoint) {
        self.members = checkpoint.members;
        self.states[..checkpoint.states.len()].copy_from_slice(&checkpoint.states);
        self.known = checkpoint.known;
        self.nested = checkpoint.nested;
        for queue in &mut self.queues {
            (queue.start, queue.end) = (0, 0);
        }
    }

    /// The candidate must be unknown.
    #[inline(always)]
    pub(super) fn assume(&mut self, Assumption { number, is_on }: Assumption) {
        let _ = self.derive(number, is_on, Bits::NONE);
    }

    /// `parents` are the ancestors of all that it follows from.
    #[inline(always)]
    pub(super) fn derive(
        &mut self,
        number: usize,
        is_on: bool,
        parents: Bits,
    ) -> Result<(), Clash> {
        let state = self.states[number];
        if state == State::of(is_on) {
            return Ok(());
        }
        let own = Bits::of(number);
        if state != State::Unknown {
            return Err([parents | own, self.ancestors[number]]);
        }
        self.states[number] = State::of(is_on);
        self.ancestors[number] = parents | own;
        self.known |= own;
        self.queues[usize::from(is_on)].push(number);
        Ok(())
    }

    /// The ancestors of some members of a group, which are all OFF.
    #[inline(always)]
    pub(super) fn ancestors_of(&self, group: usize, positions: u16) -> Bits {
        let mut all = Bits::NONE;
        for number in self.net.each(group, positions) {
            all |= self.ancestors[number];
        }
        all
    }

    /// The sizes of the inner chains among some ancestors.
    #[inline(always)]
    pub(super) fn nested_size(&self, ancestors: Bits) -> u32 {
        let nested = ancestors & self.nested;
        if nested.is_empty() {
            return 0;
        }
        nested.each().map(|bit| self.nested_sizes[bit]).sum()
    }

    /// Draws all the consequences of single links. Waiting ONs always go first.
    #[inline(always)]
    pub(super) fn propagate(&mut self, propagation: Propagation) -> Result<(), Clash> {
        let first_group = usize::from(propagation == Propagation::OneDigit);
        let net = self.net;
        loop {
            while let Some(number) = self.queues[1].pop() {
                let candidate = &net.candidates[number];
                let parents = self.ancestors[number];
                for index in first_group..4 {
                    let group = usize::from(candidate.groups[index]);
                    for other in net.each(group, self.members[group] & !candidate.bits[index]) {
                        self.derive(other, false, parents)?;
                    }
                }
            }
            let Some(number) = self.queues[0].pop() else {
                return Ok(());
            };
            let candidate = &net.candidates[number];
            for index in first_group..4 {
                let group = usize::from(candidate.groups[index]);
                let rest = self.members[group] & !candidate.bits[index];
                if propagation != Propagation::Static {
                    self.members[group] = rest;
                }
                let last = net.first(group, rest);
                if rest.is_power_of_two() & (self.states[last] != State::On) {
                    let parents = self.ancestors_of(group, net.members[group] & !rest);
                    self.derive(last, true, parents)?;
                }
            }
        }
    }
}
