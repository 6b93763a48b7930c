//! A number that equivalent full grids share.
//!
//! `split` assigns parts by it, so **its values must never change**. It shares no code with the
//! canonical form, which may.
//!
//! Take any two rows, and lead each column to the one where the first row has the second row's digit.
//! Count the columns that are led out of their stack, and those that three such steps do not bring
//! home. The pair's number is `mix(16 * not_home + out_of_stack)`, where `mix` is one step of
//! SplitMix64. Every larger thing's number is `mix` of the wrapping sum of its parts' numbers: a row
//! has eight pairs, a band three rows, and a side three bands. The grid's two sides are its own rows
//! and those of its transpose.

use crate::simd::{Block, Bytes, Kernel, Task, unroll};
use crate::sudoku::grid::{Grid, UNITS};
use crate::sudoku::symmetry::RowsAndColumns;

/// A well-mixed number that equivalent valid full grids share, and that others almost never do. It is
/// the same on every kernel and platform, and in every release.
pub(crate) fn fingerprint(kernel: Kernel, grid: &Grid) -> u64 {
    kernel.run(Fingerprint(grid))
}

struct Fingerprint<'a>(&'a Grid);

/// For each side and line, the sum of the numbers of its pairs.
type LineSums = [[u64; 9]; 2];

const COLUMNS: Block = [0, 1, 2, 3, 4, 5, 6, 7, 8, 0, 0, 0, 0, 0, 0, 0];
const STACKS: Block = [0, 0, 0, 1, 1, 1, 2, 2, 2, 0, 0, 0, 0, 0, 0, 0];

impl Task for Fingerprint<'_> {
    type Output = u64;

    /// A step for all nine columns is one shuffle.
    #[inline(always)]
    fn run<V: Bytes>(self) -> u64 {
        let RowsAndColumns(sides) = RowsAndColumns::of::<V>(self.0);
        let columns_by_digit = invert(&sides);
        let columns = V::table(COLUMNS);
        let stacks = V::table(STACKS);
        let mut sums = LineSums::default();
        for side in 0..2 {
            unroll!(first in 0..9 {
                let column_of = V::table(columns_by_digit[side][first]);
                for second in 0..first {
                    let step = column_of.look_up(V::table(sides[side][second]));
                    let not_home = count_differences(step.look_up(step.look_up(step)), columns);
                    let out_of_stack = count_differences(stacks.look_up(step), stacks);
                    add_pair(&mut sums[side], [first, second], not_home, out_of_stack);
                }
            });
        }
        grid_number(&sums)
    }

    fn scalar(self) -> u64 {
        let mut sides = [[Block::default(); 9]; 2];
        for (line, unit) in sides.as_flattened_mut().iter_mut().zip(&UNITS) {
            for (digit, &cell) in line.iter_mut().zip(unit) {
                *digit = self.0.0[usize::from(cell)];
            }
        }
        let columns_by_digit = invert(&sides);
        let mut sums = LineSums::default();
        for side in 0..2 {
            for first in 0..9 {
                for second in 0..first {
                    let mut step = Block::default();
                    for column in 0..9 {
                        step[column] =
                            at(&columns_by_digit[side][first], sides[side][second][column]);
                    }
                    let mut not_home = 0;
                    let mut out_of_stack = 0;
                    for column in 0..9 {
                        let next = step[column];
                        not_home += usize::from(at(&step, at(&step, next)) != COLUMNS[column]);
                        out_of_stack += usize::from(at(&STACKS, next) != STACKS[column]);
                    }
                    add_pair(&mut sums[side], [first, second], not_home, out_of_stack);
                }
            }
        }
        grid_number(&sums)
    }
}

#[inline(always)]
fn at(block: &Block, index: u8) -> u8 {
    block[usize::from(index & 15)]
}

/// For each line, the place of each digit.
#[inline(always)]
fn invert(sides: &[[Block; 9]; 2]) -> [[Block; 9]; 2] {
    let mut inverses = [[Block::default(); 9]; 2];
    for (inverse, line) in inverses
        .as_flattened_mut()
        .iter_mut()
        .zip(sides.as_flattened())
    {
        unroll!(place in 0..9 { inverse[usize::from(line[place] & 15)] = place as u8 });
    }
    inverses
}

/// Looks at the first nine bytes.
#[inline(always)]
fn count_differences<V: Bytes>(a: V, b: V) -> usize {
    ((a ^ b).nonzero_bytes() & 0x1ff).count_ones() as usize
}

#[inline(always)]
fn add_pair(sums: &mut [u64; 9], lines: [usize; 2], not_home: usize, out_of_stack: usize) {
    static MIXED: [u64; 160] = {
        let mut mixed = [0; _];
        let mut number = 0;
        while number < mixed.len() {
            mixed[number] = mix(number as u64);
            number += 1;
        }
        mixed
    };
    for line in lines {
        sums[line] = sums[line].wrapping_add(MIXED[16 * not_home + out_of_stack]);
    }
}

fn grid_number(sums: &LineSums) -> u64 {
    mix_sum(&sums.each_ref().map(side_number))
}

fn side_number(line_sums: &[u64; 9]) -> u64 {
    let lines = line_sums.map(mix);
    mix_sum(&[
        mix_sum(&lines[..3]),
        mix_sum(&lines[3..6]),
        mix_sum(&lines[6..]),
    ])
}

fn mix_sum(numbers: &[u64]) -> u64 {
    mix(numbers.iter().copied().fold(0, u64::wrapping_add))
}

const fn mix(number: u64) -> u64 {
    let mut bits = number.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::sudoku::testing::solution;

    #[test]
    fn values_never_change() {
        let pinned = [
            (
                "534678912672195348198342567859761423426853791713924856961537284287419635345286179",
                0xf591_40ca_5e27_85f9,
            ),
            (
                "864371259325849761971265843436192587198657432257483916689734125713528694542916378",
                0x4426_52bb_549f_4479,
            ),
            (
                "123456789456789123789123456234567891567891234891234567345678912678912345912345678",
                0x977e_44f3_7f1a_26db,
            ),
        ];
        for (text, expected) in pinned {
            let grid = text.parse().unwrap();
            for kernel in Kernel::available() {
                assert_eq!(fingerprint(kernel, &grid), expected, "{kernel}: {grid}");
            }
        }
    }

    #[test]
    fn random_grids_differ_and_set_each_bit_about_half_the_time() {
        let mut rng = fastrand::Rng::with_seed(24);
        let prints: HashSet<u64> = (0..500)
            .map(|_| fingerprint(Kernel::best(), &solution(&mut rng)))
            .collect();
        assert_eq!(prints.len(), 500);
        for bit in 0..64 {
            let ones = prints.iter().filter(|&print| print >> bit & 1 == 1);
            assert!((200..300).contains(&ones.count()), "bit {bit}");
        }
    }
}
