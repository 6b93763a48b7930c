//! The rule kernel on one vector of boards.
//!
//! The boards are transposed so that a vector holds one cell of each. A table turns digits 1 to 8
//! into one bit of a byte. Three cells are ORed into a segment, every unit is three segments, and a
//! digit repeats where two of those share a bit.
//!
//! - A byte has no bit left for the nines. A second table gives the character that each low nibble
//!   should belong to, and its XOR with the cell is 16 or more for what is no cell, the bit of its
//!   band for a nine, and otherwise 0. So the bands are laid over each other and checked as one.
//! - A solution has no blanks, so it needs less: if the XOR of a unit's bits is 255, each of 1 to 8
//!   occurs an odd number of times, which in nine cells means once, and the last cell is a nine.
//! - A puzzle that agrees with a valid solution keeps the rules, and is not checked again.

use std::hint::black_box;
use std::mem::MaybeUninit;

use crate::simd::{Bytes, prefetch, unroll};

/// The next byte to prefetch, and where to stop.
pub(super) struct Ahead(pub(super) *const u8, pub(super) *const u8);

impl Ahead {
    /// Fetches six bytes for each board of a vector. The kernel takes 14 steps for each grid, so that
    /// spreads a line's 82 bytes over all of them.
    #[inline(always)]
    pub(super) fn step<V: Bytes>(&mut self) {
        if self.0 < self.1 {
            let lines = (6 * 2 * V::LANES).div_ceil(64);
            for line in 0..lines {
                prefetch(self.0.wrapping_add(64 * line));
            }
            self.0 = self.0.wrapping_add(64 * lines);
        }
    }
}

/// Transposes the first `N` bytes of a vector of boards into `cells`. `N` is 81 or 82.
///
/// # Safety
/// There must be `N` bytes at `text` plus each offset.
#[inline(always)]
pub(super) unsafe fn load<'a, V: Bytes, const N: usize>(
    text: *const u8,
    offsets: &[u32],
    cells: &'a mut MaybeUninit<[V; 82]>,
    ahead: &mut Ahead,
) -> &'a mut [V] {
    let out = cells.as_mut_ptr().cast::<V>();
    // SAFETY: each read ends within the `N` bytes, and the writes fill the first `N` cells.
    unsafe {
        // Hiding each address keeps the compiler from working out all of them first, in memory.
        for first in [0, 32] {
            V::transpose_32(black_box(text.add(first)), offsets, out.add(first), 0);
            ahead.step::<V>();
            ahead.step::<V>();
        }
        V::transpose_32(
            black_box(text.add(N - 32)),
            offsets,
            out.add(N - 32),
            96 - N,
        );
        ahead.step::<V>();
        std::slice::from_raw_parts_mut(black_box(out), N)
    }
}

// These tables are indexed by a character's low nibble, which is 14 for `.`.
const BITS: [u8; 16] = [0, 1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0];
/// For each band, the cell with that nibble. The nine is off by the band's bit.
const CELLS: [[u8; 16]; 3] = [
    *b"0123456788\xff\xff\xff\xff.\xff",
    *b"012345678;\xff\xff\xff\xff.\xff",
    *b"012345678=\xff\xff\xff\xff.\xff",
];
const BLANKS: [u8; 16] = *b"0\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff.\xff";
/// Whether a set of bands has more than one.
const SEVERAL: [u8; 16] = [0, 0, 0, 1, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0];

/// The three rows and the three columns of a box, each as the OR of its cells. Two cells of a box lie
/// in different rows or in different columns, so a bit that they share is added to `repeats`.
#[inline(always)]
fn segments<V: Bytes>(cells: [[V; 3]; 3], repeats: &mut V) -> [[V; 3]; 2] {
    let (mut rows, mut columns) = (cells[0], cells[0]);
    unroll!(k in 0..3 {
        rows[k] = cells[k][0] | cells[k][1] | cells[k][2];
        columns[k] = cells[0][k] | cells[1][k] | cells[2][k];
    });
    *repeats = (*repeats | shared(rows) | shared(columns)).settled();
    [rows, columns]
}

#[inline(always)]
fn shared<V: Bytes>([a, b, c]: [V; 3]) -> V {
    a.majority(b, c)
}

/// Adds a segment to its row, and returns the bits that were there already.
#[inline(always)]
fn join<V: Bytes>(row: &mut V, segment: V) -> V {
    std::mem::replace(row, *row | segment) & segment
}

/// Nonzero for the boards that repeat a digit from 1 to 8; and the bits that all their rows have.
#[inline(always)]
fn repeated_bits<V: Bytes>(cells: &[V], ahead: &mut Ahead) -> (V, V) {
    let zero = V::splat(0);
    let mut common = V::splat_byte(255);
    let (mut repeats, mut columns) = (zero, [[zero; 3]; 9]);
    unroll!(band in 0..3 {
        let mut rows = [zero; 3];
        unroll!(stack in 0..3 {
            let mut bits = [[zero; 3]; 3];
            unroll!(k in 0..9 {
                bits[k / 3][k % 3] = V::table(BITS).look_up(cells[27 * band + 9 * (k / 3) + 3 * stack + k % 3]);
            });
            let [across, down] = segments(bits, &mut repeats);
            unroll!(k in 0..3 {
                repeats = repeats | join(&mut rows[k], across[k]);
                columns[3 * stack + k][band] = down[k];
                if band == 2 {
                    repeats = repeats | shared(columns[3 * stack + k]);
                }
            });
            repeats = repeats.settled();
            ahead.step::<V>();
        });
        common = (common & rows[0] & rows[1] & rows[2]).settled();
    });
    (repeats, common)
}

/// Bytes that are nonzero for the garbled boards, for the faulty ones, and for those with a row that
/// lacks a digit.
#[inline(always)]
pub(super) fn check_puzzles<V: Bytes>(cells: &[V], ahead: &mut Ahead) -> (V, V, V) {
    let zero = V::splat(0);
    let (mut repeats, common) = repeated_bits(cells, ahead);
    let mut rows = [zero; 3];
    unroll!(stack in 0..3 {
        let mut nines = [[zero; 3]; 3];
        unroll!(k in 0..9 {
            unroll!(band in 0..3 {
                let cell = cells[27 * band + 9 * (k / 3) + 3 * stack + k % 3];
                nines[k / 3][k % 3] = nines[k / 3][k % 3] | (V::table(CELLS[band]).look_up(cell) ^ cell);
            });
            nines[k / 3][k % 3] = nines[k / 3][k % 3].settled();
        });
        let [across, down] = segments(nines, &mut repeats);
        unroll!(k in 0..3 {
            repeats = repeats | join(&mut rows[k], across[k]) | V::table(SEVERAL).look_up(down[k]);
        });
        repeats = repeats.settled();
    });
    let lacking =
        (common ^ V::splat_byte(255)) | ((rows[0] & rows[1] & rows[2]) ^ V::splat_byte(0b111));
    (
        (rows[0] | rows[1] | rows[2]) & V::splat_byte(0xf0),
        repeats,
        lacking,
    )
}

/// As [`check_puzzles`], for puzzles with solutions. A garbled puzzle counts as faulty.
#[inline(always)]
pub(super) fn check_pairs<V: Bytes>(clues: &[V], digits: &[V], ahead: &mut Ahead) -> (V, V) {
    let (zero, full) = (V::splat(0), V::splat_byte(255));
    let (mut lowest, mut highest, mut complete, mut differs) = (full, zero, full, zero);
    for (clues, digits) in clues.chunks_exact(9).zip(digits.chunks_exact(9)) {
        unroll!(k in 0..9 {
            let (clue, digit) = (clues[k], digits[k]);
            (lowest, highest) = (lowest.min_bytes(digit), highest.max_bytes(digit));
            differs = (differs | (V::table(BLANKS).look_up(clue) ^ clue).min_bytes(clue ^ digit)).settled();
        });
        ahead.step::<V>();
    }
    let mut columns = [zero; 9];
    unroll!(band in 0..3 {
        let mut rows = [zero; 3];
        unroll!(stack in 0..3 {
            let mut square = zero;
            unroll!(r in 0..3 {
                let mut segment = zero;
                unroll!(c in 0..3 {
                    let column = 3 * stack + c;
                    let bit = V::table(BITS).look_up(digits[27 * band + 9 * r + column]);
                    (segment, columns[column]) = (segment ^ bit, (columns[column] ^ bit).settled());
                });
                (rows[r], square) = ((rows[r] ^ segment).settled(), square ^ segment);
            });
            complete = (complete & square).settled();
            ahead.step::<V>();
        });
        complete = complete & rows[0] & rows[1] & rows[2];
    });
    unroll!(c in 0..9 {
        complete = complete & columns[c];
    });
    let outside = highest.saturating_sub_bytes(V::splat_byte(b'9'))
        | V::splat_byte(b'1').saturating_sub_bytes(lowest);
    (outside, differs | (complete ^ full))
}
