//! Turns grids into bit slices and back. A slice is a vector with one bit from each of many boards.
//!
//! The boards come in eight groups, with as many in each as a vector has bytes. Board `k` of group `g`
//! is bit `g` of byte `k`. So one step gathers the groups' bits within bytes, and another transposes bytes.

use crate::simd::{Bytes, MAX_LANES, offsets, ones, unroll};
use crate::sudoku::grid::Grid;

/// The bits in a digit from 0 to 9.
const BITS: usize = 4;

/// Runs of sixteen cells that cover a grid.
const RUNS: [usize; 6] = [0, 16, 32, 48, 64, 65];

/// The byte offset of each grid of a group.
const GRIDS: [u32; 2 * MAX_LANES] = offsets(size_of::<Grid>());

/// The byte offset of each block of a vector.
const BLOCKS: [u32; 4] = offsets(16);

/// How many boards a vector holds.
#[inline(always)]
pub(super) fn width<V: Bytes>() -> usize {
    8 * group_size::<V>()
}

#[inline(always)]
fn group_size<V: Bytes>() -> usize {
    size_of::<V>()
}

/// How many boards have their bit set.
#[inline(always)]
pub(super) fn bit_count<V: Bytes>(slice: V) -> usize {
    usize::from(slice.count_ones().to_array().iter().sum::<u16>())
}

/// The boards whose bit is clear, in order.
#[inline(always)]
pub(super) fn clear_bits<V: Bytes>(slice: V) -> impl Iterator<Item = usize> {
    let mut groups = [0; 8];
    unroll!(group in 0..8 {
        groups[group] = V::splat_byte(1 << group).without(slice).nonzero_bytes();
    });
    (0..8).flat_map(move |group| ones(groups[group]).map(move |k| group * group_size::<V>() + k))
}

/// The cells of a vector of boards.
pub(super) struct Slices<V> {
    /// For each bit of a digit, a slice for each cell.
    bits: [[V; 81]; BITS],
    /// The state between the two steps: for each bit of a digit, a group's worth of grids.
    staged: [[V; 81]; BITS],
    /// Stands in for a batch that is short of a whole vector.
    padded: Vec<Grid>,
}

impl<V: Bytes> Slices<V> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self {
            bits: [[V::splat(0); 81]; BITS],
            staged: [[V::splat(0); 81]; BITS],
            padded: Vec::new(),
        }
    }

    /// Takes up to [`width`] grids. Any boards beyond them are empty.
    #[inline(always)]
    pub(super) fn load<'a>(&'a mut self, mut grids: &'a [Grid]) {
        if grids.len() < width::<V>() {
            self.padded = grids.to_vec();
            self.padded.resize(width::<V>(), Grid::EMPTY);
            grids = &self.padded;
        }
        split_bits(grids, &mut self.staged);
        for (slices, staged) in self.bits.iter_mut().zip(&self.staged) {
            let staged = staged.as_ptr().cast::<u8>();
            for first in RUNS {
                let mut rows = [V::splat(0); 16];
                unroll!(i in 0..16 {
                    // SAFETY: `staged` holds sixteen grids for each block, and a run ends within its grid.
                    rows[i] = unsafe { V::gather(staged.add(first), &GRIDS[i..], 16) };
                });
                slices[first..][..16].copy_from_slice(&transpose_bytes(rows));
            }
        }
    }

    /// Writes out as many grids as were loaded.
    #[inline(always)]
    pub(super) fn store(&mut self, grids: &mut [Grid]) {
        for (slices, staged) in self.bits.iter().zip(&mut self.staged) {
            let staged = staged.as_mut_ptr().cast::<u8>();
            for first in RUNS {
                let mut columns = [V::splat(0); 16];
                columns.copy_from_slice(&slices[first..][..16]);
                let rows = transpose_bytes(columns);
                unroll!(i in 0..16 {
                    // SAFETY: `staged` holds sixteen grids for each block, and a run ends within its grid.
                    unsafe { rows[i].scatter(staged.add(first), &GRIDS[i..], 16) };
                });
            }
        }
        if grids.len() == width::<V>() {
            join_bits(&self.staged, grids);
        } else {
            join_bits(&self.staged, &mut self.padded);
            grids.copy_from_slice(&self.padded[..grids.len()]);
        }
    }

    /// The boards in which a cell is blank, and those in which it holds each digit.
    #[inline(always)]
    pub(super) fn get(&self, cell: usize) -> (V, [V; 9]) {
        let one = self.bits[0][cell];
        let two = self.bits[1][cell];
        let four = self.bits[2][cell];
        let eight = self.bits[3][cell];
        let low = [one.without(two), two.without(one), one & two];
        let digits = [
            low[0].without(four | eight),
            low[1].without(four),
            low[2].without(four),
            four.without(one | two),
            low[0] & four,
            low[1] & four,
            low[2] & four,
            eight.without(one),
            eight & one,
        ];
        (V::splat(u16::MAX).without(one | two | four | eight), digits)
    }

    /// Writes each digit into a cell, in the boards given for it. The cell must be blank in those.
    #[inline(always)]
    pub(super) fn insert(&mut self, cell: usize, digits: &[V; 9]) {
        unroll!(bit in 0..4 {
            let slice = &mut self.bits[bit][cell];
            unroll!(k in 0..9 {
                if (k + 1) >> bit & 1 == 1 {
                    *slice = *slice | digits[k];
                }
            });
        });
    }
}

/// Transposes each 16x16 block of bytes.
#[inline(always)]
fn transpose_bytes<V: Bytes>(mut rows: [V; 16]) -> [V; 16] {
    unroll!(_step in 0..4 {
        let before = rows;
        unroll!(i in 0..8 {
            rows[2 * i] = before[i].zip_low_bytes(before[i + 8]);
            rows[2 * i + 1] = before[i].zip_high_bytes(before[i + 8]);
        });
    });
    rows
}

/// Transposes the 4x4 bits in each nibble of four vectors.
#[inline(always)]
fn transpose_nibbles<V: Bytes>(mut rows: [V; BITS]) -> [V; BITS] {
    unroll!(step in 0..4 {
        let (first, distance, mask) = [(0, 1, 0x55), (2, 1, 0x55), (0, 2, 0x33), (1, 2, 0x33)][step];
        let second = first + distance;
        let differing = (rows[first].shift_right(distance) ^ rows[second]) & V::splat_byte(mask);
        rows[first] = rows[first] ^ (differing * V::splat(1 << distance));
        rows[second] = rows[second] ^ differing;
    });
    rows
}

/// From eight groups of grids to four groups of bits. A group is 81 vectors long.
#[inline(always)]
fn split_bits<V: Bytes>(grids: &[Grid], staged: &mut [[V; 81]; BITS]) {
    let cells = Grid::as_bytes(&grids[..width::<V>()]).as_ptr();
    for i in 0..81 {
        let mut pairs = [V::splat(0); BITS];
        unroll!(group in 0..8 {
            // SAFETY: the grids are eight groups.
            let digits = unsafe { V::gather(cells.add((81 * group + i) * size_of::<V>()), &BLOCKS, 1) };
            pairs[group % 4] = pairs[group % 4] | (digits * V::splat(1 << (group / 4 * 4)));
        });
        let bits = transpose_nibbles(pairs);
        unroll!(bit in 0..4 { staged[bit][i] = bits[bit] });
    }
}

/// The reverse of [`split_bits`].
#[inline(always)]
fn join_bits<V: Bytes>(staged: &[[V; 81]; BITS], grids: &mut [Grid]) {
    let cells = grids[..width::<V>()].as_mut_ptr().cast::<u8>();
    for i in 0..81 {
        let pairs = transpose_nibbles([staged[0][i], staged[1][i], staged[2][i], staged[3][i]]);
        unroll!(group in 0..8 {
            let digits = pairs[group % 4].shift_right(group / 4 * 4) & V::splat_byte(15);
            // SAFETY: the grids are eight groups.
            unsafe { digits.scatter(cells.add((81 * group + i) * size_of::<V>()), &BLOCKS, 1) };
        });
    }
}
