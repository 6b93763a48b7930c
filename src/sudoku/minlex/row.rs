//! One row of a form under construction: how it is read, and how its free columns are sorted.
//!
//! A row's key holds the labels of each stack in the low twelve bits of a 16-bit field, first stack
//! highest, so keys compare as rows do. Columns are kept in the order in which one shuffle can read a
//! key: its even nibbles in the first eight bytes, and its odd ones in the others.

use crate::simd::{Block, Bytes, ones, unroll};
use crate::sudoku::symmetry::{Order, TRIPLES, order};

/// The label of a digit that has not appeared yet. It sorts after every real label.
pub(super) const NEW: u8 = 15;

/// The nibble of a key, and the byte of a [`ColumnOrder`], that hold the cell at each position.
pub(super) const NIBBLES: [usize; 9] = [10, 9, 8, 6, 5, 4, 2, 1, 0];
pub(super) const SLOTS: [usize; 9] = [5, 12, 4, 3, 10, 2, 1, 8, 0];

/// For each position, in its slot, the column that stands there. The other slots read as blanks.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub(super) struct ColumnOrder(pub(super) Block);

impl ColumnOrder {
    pub(super) const fn new(order: &Order) -> Self {
        let (mut slots, mut k) = ([0x80; 16], 0);
        while k < 9 {
            slots[SLOTS[k]] = order[k];
            k += 1;
        }
        Self(slots)
    }

    pub(super) fn order(&self) -> Order {
        SLOTS.map(|slot| self.0[slot])
    }

    /// Moves the columns by [`order`] number `n`.
    #[inline(always)]
    pub(super) fn moved<V: Bytes>(self, n: usize) -> Self {
        static MOVES: [Block; 1296] = {
            let (mut moves, mut i) = ([[6; 16]; 1296], 0);
            while i < 1296 * 9 {
                moves[i / 9][SLOTS[i % 9]] = SLOTS[order(i / 9)[i % 9] as usize] as u8;
                i += 1;
            }
            moves
        };
        Self(V::pick(&self.0, &MOVES[n]))
    }

    /// The key of a line under these columns and `labels`.
    #[inline(always)]
    pub(super) fn key<V: Bytes>(&self, line: &Block, labels: &Block) -> u64 {
        let both = u128::from_le_bytes(V::pick(labels, &V::pick(line, &self.0)));
        both as u64 | ((both >> 64) as u64) << 4
    }
}

/// What is still unordered: for each stack, the number of its columns that are blank so far. Blanks
/// sort first, so those columns lead their stack, and wholly blank stacks lead the row.
#[derive(Clone, Copy)]
pub(super) struct Freedom(pub(super) [u8; 3]);

/// By the number of free columns less one, and by a stack's field: the least field that they can
/// make, and below it in three bits one of the [`TRIPLES`] that makes it.
static SORTED: [[u16; 4096]; 3] = {
    let (mut sorted, mut i) = ([[u16::MAX; 4096]; 3], 0);
    while i < 4096 * 6 {
        let (field, triple) = (i / 6, i % 6);
        let ([a, b, c], cells) = (TRIPLES[triple], [field >> 8, field >> 4 & 15, field & 15]);
        let value =
            (cells[a as usize] << 11 | cells[b as usize] << 7 | cells[c as usize] << 3 | triple)
                as u16;
        let mut free = if triple == 0 {
            0
        } else if c == 2 {
            1
        } else {
            2
        };
        while free < 3 {
            if value < sorted[free][field] {
                sorted[free][field] = value;
            }
            free += 1;
        }
        i += 1;
    }
    sorted
};

#[inline(always)]
fn fields(key: u64) -> [u32; 3] {
    [
        (key >> 32) as u32 & 0xfff,
        (key >> 16) as u32 & 0xfff,
        key as u32 & 0xfff,
    ]
}

impl Freedom {
    #[inline(always)]
    pub(super) fn is_none(self) -> bool {
        self.0.iter().all(|&free| free < 2)
    }

    #[inline(always)]
    fn stacks(self) -> u8 {
        self.0.iter().map(|&free| u8::from(free == 3)).sum()
    }

    /// The least key that moving the free columns can make of `key`, and the number of an [`order`]
    /// that makes it.
    #[inline(always)]
    pub(super) fn sort(self, key: u64) -> (u64, usize) {
        let (fields, free) = (fields(key), self.stacks());
        let stack = |s: usize| {
            let table = &SORTED[usize::from(self.0[s].clamp(1, 3) - 1)];
            u32::from(table[fields[s] as usize]) << 2 | s as u32
        };
        let (mut a, mut b, mut c) = (stack(0), stack(1), stack(2));
        if free > 1 {
            (a, b) = (a.min(b), a.max(b));
        }
        if free > 2 {
            (a, b, c) = (a.min(c), b.min(a.max(c)), b.max(c));
        }
        let stacks = 2 * (a & 3) + u32::from(b & 3 > c & 3);
        let number = [a, b, c]
            .iter()
            .fold(stacks, |number, stack| 6 * number + (stack >> 2 & 7));
        (
            u64::from(a >> 5) << 32 | u64::from(b >> 5) << 16 | u64::from(c >> 5),
            number as usize,
        )
    }

    /// Lists the numbers of the orders that leave a least key as it is, by exchanging new digits.
    #[inline(always)]
    pub(super) fn exchanges(self, least: u64, numbers: &mut Vec<u16>) {
        let fields = fields(least);
        let mut within = [0; 3];
        unroll!(s in 0..3 { within[s] = keeping(self.0[s], [fields[s] >> 8, fields[s] >> 4 & 15, fields[s] & 15]) });
        numbers.clear();
        // Stacks change places only with their equals, so each position keeps its triples.
        for stacks in ones(keeping(self.stacks(), fields)) {
            for first in ones(within[0]) {
                for second in ones(within[1]) {
                    let number = 216 * stacks + 36 * first + 6 * second;
                    numbers.extend(ones(within[2]).map(|third| (number + third) as u16));
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn after(mut self, least: u64) -> Self {
        unroll!(s in 0..3 {
            let blanks = [0, 0xf, 0xff].into_iter().map(|most| u8::from(fields(least)[s] <= most)).sum();
            self.0[s] = self.0[s].min(blanks);
        });
        self
    }
}

/// The [`TRIPLES`], as bits, that move only equal values among the first `free`, which are sorted.
/// Blanks stay unordered, and are not moved.
#[inline(always)]
fn keeping(free: u8, [a, b, c]: [u32; 3]) -> u8 {
    let (first, last) = (
        (free > 1) & (a == b) & (a != 0),
        (free > 2) & (b == c) & (b != 0),
    );
    [0b1, 0b101, 0b11, 0b11_1111][usize::from(first) + 2 * usize::from(last)]
}
