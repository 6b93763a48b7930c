//! The candidates of a board, numbered, and the groups that link them.
//!
//! A *group* is the candidates of a cell, or the places of a digit in a unit. Exactly one member of
//! a group is true. Each candidate is in four.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use super::candidates::Candidates;
use super::hints::Hints;
use crate::simd::ones;
use crate::sudoku::rating::scale::Rung;

/// The cells come first.
pub(super) const GROUPS: usize = 81 + 27 * 9;
/// No board has more candidates. It is a power of two, so that a mask keeps a number in range.
pub(super) const MOST_CANDIDATES: usize = 1024;

/// For each group, the positions that have a candidate: digits for a cell, and places for a unit.
pub(super) type Members = [u16; GROUPS];

#[inline(always)]
pub(super) const fn unit_group(unit: usize, digit: usize) -> usize {
    81 + 9 * unit + digit
}

#[derive(Clone, Copy, Default)]
pub(super) struct Candidate {
    /// Its cell, box, row and column.
    pub(super) groups: [u16; 4],
    /// Its position in each, as a bit.
    pub(super) bits: [u16; 4],
    pub(super) is_true: bool,
}

impl Candidate {
    #[inline(always)]
    pub(super) fn cell(&self) -> usize {
        self.groups[0].into()
    }

    #[inline(always)]
    pub(super) fn digit(&self) -> usize {
        self.bits[0].trailing_zeros() as usize
    }
}

pub(super) struct Net {
    pub(super) candidates: Vec<Candidate>,
    pub(super) members: Members,
    /// The number of the candidate at each position of each group.
    numbers: Box<[[u16; 16]; GROUPS]>,
}

impl Net {
    #[inline(always)]
    pub(super) fn of(board: &Candidates) -> Self {
        let mut net = Self {
            candidates: Vec::with_capacity(Bits::COUNT),
            members: [0; GROUPS],
            numbers: Box::new([[0; 16]; GROUPS]),
        };
        for (cell, &digits) in board.cells.iter().enumerate() {
            let (row, column) = (cell / 9, cell % 9);
            let square = 18 + row / 3 * 3 + column / 3;
            for digit in ones(digits) {
                let groups = [
                    cell,
                    unit_group(square, digit),
                    unit_group(row, digit),
                    unit_group(9 + column, digit),
                ];
                let positions = [digit, row % 3 * 3 + column % 3, column, row];
                for (group, position) in groups.into_iter().zip(positions) {
                    net.members[group] |= 1 << position;
                    net.numbers[group][position] = net.candidates.len() as u16;
                }
                net.candidates.push(Candidate {
                    groups: groups.map(|group| group as u16),
                    bits: positions.map(|position| 1 << position),
                    is_true: board.is_true(cell, digit),
                });
            }
        }
        net
    }

    /// The numbers of some members of a group.
    #[inline(always)]
    pub(super) fn each(&self, group: usize, positions: u16) -> impl Iterator<Item = usize> {
        let numbers = &self.numbers[group];
        ones(positions).map(|position| usize::from(numbers[position]) % MOST_CANDIDATES)
    }

    /// The number of the first of them.
    #[inline(always)]
    pub(super) fn first(&self, group: usize, positions: u16) -> usize {
        usize::from(self.numbers[group][positions.trailing_zeros() as usize % 16]) % MOST_CANDIDATES
    }

    /// Adds the hint that a candidate is what the solution says. To place a digit is to remove the
    /// cell's others.
    #[inline(always)]
    pub(super) fn settle(&self, number: usize, rung: Rung, hints: &mut Hints) {
        let candidate = &self.candidates[number];
        let own = candidate.bits[0];
        let doomed = if candidate.is_true {
            self.members[candidate.cell()] & !own
        } else {
            own
        };
        hints.start_hint();
        for digit in ones(doomed) {
            hints.remove(rung, candidate.cell(), digit);
        }
    }
}

/// A bit for each of 256 candidates. The compiler makes one or two vectors of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(32))]
pub(super) struct Bits([u64; 4]);

impl Bits {
    pub(super) const COUNT: usize = 256;
    pub(super) const NONE: Self = Self([0; 4]);

    /// Numbers that are `COUNT` apart have the same bit.
    #[inline(always)]
    pub(super) fn of(number: usize) -> Self {
        static EACH: [Bits; Bits::COUNT] = {
            let mut each = [Bits::NONE; Bits::COUNT];
            let mut bit = 0;
            while bit < Bits::COUNT {
                each[bit].0[bit / 64] = 1 << (bit % 64);
                bit += 1;
            }
            each
        };
        EACH[number % Self::COUNT]
    }

    #[inline(always)]
    pub(super) fn has(&self, number: usize) -> bool {
        self.0[number % Self::COUNT / 64] >> (number % 64) & 1 == 1
    }

    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        self.0[0] | self.0[1] | self.0[2] | self.0[3] == 0
    }

    #[inline(always)]
    pub(super) fn len(self) -> u32 {
        let [a, b, c, d] = self.0;
        a.count_ones() + b.count_ones() + c.count_ones() + d.count_ones()
    }

    #[inline(always)]
    pub(super) fn each(self) -> impl Iterator<Item = usize> {
        let mut words = self.0;
        let mut word = 0;
        std::iter::from_fn(move || {
            while *words.get(word)? == 0 {
                word += 1;
            }
            let bit = 64 * word + words[word].trailing_zeros() as usize;
            words[word] &= words[word] - 1;
            Some(bit)
        })
    }
}

macro_rules! wordwise {
    ($($trait:ident $name:ident),*) => {$(
        impl $trait for Bits {
            type Output = Self;

            #[inline(always)]
            fn $name(self, Self(b): Self) -> Self {
                let a = self.0;
                Self([a[0].$name(b[0]), a[1].$name(b[1]), a[2].$name(b[2]), a[3].$name(b[3])])
            }
        }
    )*};
}

wordwise!(BitAnd bitand, BitOr bitor);

impl BitOrAssign for Bits {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for Bits {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        let [a, b, c, d] = self.0;
        Self([!a, !b, !c, !d])
    }
}
