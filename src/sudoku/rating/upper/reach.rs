//! Follows the links of an unchanged grid from many assumptions at once, breadth first.
//!
//! Each assumption has a bit, and each candidate the bits of those that turn it ON and OFF. A round
//! follows a strong link and then a weak one.

use super::net::{Bits, GROUPS, Members, Net};

/// Which links are followed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LinkSet {
    /// None within a cell.
    X,
    /// Only a cell can turn a candidate ON.
    Y,
    All,
}

/// That a candidate is ON, or OFF.
#[derive(Clone, Copy, Debug)]
pub(super) struct Assumption {
    pub(super) number: usize,
    pub(super) is_on: bool,
}

pub(super) struct Reach<'n> {
    net: &'n Net,
    links: LinkSet,
    /// The two members of each group that has just two.
    pairs: Vec<[u16; 2]>,
    /// The candidates that are in such a pair, and all that are unsettled.
    paired: Vec<u16>,
    unsettled: Vec<u16>,
    pub(super) on: Vec<Bits>,
    pub(super) off: Vec<Bits>,
    /// For each group, the assumptions that turn one of its members ON, and those that turn two.
    counts: Vec<[Bits; 2]>,
    /// What is ON, and has not been counted.
    fresh: Vec<Bits>,
}

impl<'n> Reach<'n> {
    /// Takes up to [`Bits::COUNT`] assumptions, and follows the weak links from those that are ON.
    #[inline(always)]
    pub(super) fn new(
        net: &'n Net,
        members: &Members,
        links: LinkSet,
        assumptions: &[Assumption],
    ) -> Self {
        let count = net.candidates.len();
        let strong_groups = match links {
            LinkSet::X => 81..GROUPS,
            LinkSet::Y => 0..81,
            LinkSet::All => 0..GROUPS,
        };
        let mut pairs = vec![[0; 2]; GROUPS];
        let mut length = 0;
        for group in strong_groups {
            let own = members[group];
            pairs[length] =
                [own, own & own.wrapping_sub(1)].map(|rest| net.first(group, rest) as u16);
            length += usize::from(own.count_ones() == 2);
        }
        pairs.truncate(length);
        let mut is_paired = vec![false; count];
        for &number in pairs.as_flattened() {
            is_paired[usize::from(number)] = true;
        }
        let is_unsettled = |number: usize| {
            let candidate = &net.candidates[number];
            let digits = members[candidate.cell()];
            digits & candidate.bits[0] != 0 && digits != candidate.bits[0]
        };
        let mut reach = Self {
            net,
            links,
            pairs,
            paired: numbers_where(count, |number| is_paired[number]),
            unsettled: numbers_where(count, is_unsettled),
            on: vec![Bits::NONE; count],
            off: vec![Bits::NONE; count],
            counts: vec![[Bits::NONE; 2]; GROUPS],
            fresh: vec![Bits::NONE; count],
        };
        for (bit, &Assumption { number, is_on }) in assumptions.iter().enumerate() {
            match is_on {
                true => reach.turn_on(number, Bits::of(bit)),
                false => reach.off[number] |= Bits::of(bit),
            }
        }
        reach.follow_weak_links();
        reach
    }

    /// One more round. False if it turned nothing ON.
    #[inline(always)]
    pub(super) fn advance(&mut self) -> bool {
        for &[one, other] in &self.pairs {
            let (one, other) = (usize::from(one), usize::from(other));
            self.fresh[one] |= self.off[other];
            self.fresh[other] |= self.off[one];
        }
        let mut any = Bits::NONE;
        for index in 0..self.paired.len() {
            let number = usize::from(self.paired[index]);
            let fresh = self.fresh[number] & !self.on[number];
            self.turn_on(number, fresh);
            any |= fresh;
        }
        if !any.is_empty() {
            self.follow_weak_links();
        }
        !any.is_empty()
    }

    #[inline(always)]
    fn turn_on(&mut self, number: usize, assumptions: Bits) {
        self.on[number] |= assumptions;
        let groups = self.net.candidates[number].groups;
        for &group in &groups[usize::from(self.links == LinkSet::X)..] {
            let [once, twice] = &mut self.counts[usize::from(group)];
            *twice |= *once & assumptions;
            *once |= assumptions;
        }
    }

    #[inline(always)]
    fn follow_weak_links(&mut self) {
        for number in self.unsettled.iter().map(|&number| usize::from(number)) {
            let (mut once, mut twice) = (Bits::NONE, Bits::NONE);
            for group in self.net.candidates[number].groups {
                let counts = &self.counts[usize::from(group)];
                once |= counts[0];
                twice |= counts[1];
            }
            self.off[number] |= twice | (once & !self.on[number]);
        }
    }

    /// The assumptions that turn all these members of a group OFF.
    #[inline(always)]
    pub(super) fn emptying(&self, group: usize, positions: u16) -> Bits {
        let mut common = !Bits::NONE;
        for number in self.net.each(group, positions) {
            common = common & self.off[number];
        }
        common
    }
}

/// Which numbers pass is unpredictable, so each is written, and then counted or not.
#[inline(always)]
fn numbers_where(count: usize, test: impl Fn(usize) -> bool) -> Vec<u16> {
    let mut numbers = vec![0; count];
    let mut length = 0;
    for number in 0..count {
        numbers[length] = number as u16;
        length += usize::from(test(number));
    }
    numbers.truncate(length);
    numbers
}
