//! XY-wings and XYZ-wings.
//!
//! A pivot with the candidates x and y sees one pincer with x and z, and one with y and z. A cell that
//! sees both pincers loses z. If the pivot has z as well, the cell must also see the pivot.

use std::ops::BitOr;

use super::board::{DigitSets, Marks, at, if_lone, if_zero, load, remove_and_store, sisters};
use super::scale::Technique;
use crate::simd::{Bytes, Lanes, Task, unroll};

/// Stands for a cell that has more or fewer than two candidates. It is no digit's bit.
const NOT_A_PAIR: u16 = 1 << 15;

/// Applies all the wings that `limit` allows, once.
pub(super) struct Wings<'a> {
    pub(super) puzzles: &'a mut [Marks],
    pub(super) picked: &'a [usize],
    pub(super) limit: Technique,
}

impl Task for Wings<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Bytes>(self) {
        let mut board = [V::splat(0); 81];
        let mut pairs = [V::splat(0); 81];
        let xyz_allowed = V::splat(u16::from(self.limit >= Technique::XyzWing).wrapping_neg());
        for picked in self.picked.chunks(V::LANES) {
            load(self.puzzles, picked, &mut board);
            for cell in 0..81 {
                let is_pair = board[cell].count_ones().equals(V::splat(2));
                pairs[cell] = (board[cell] & is_pair) | V::splat(NOT_A_PAIR).without(is_pair);
            }
            let mut doomed = [V::splat(0); 81];
            for row in 0..9 {
                for column in 0..9 {
                    let pivot = Pivot::new(board[9 * row + column], xyz_allowed);
                    pivot.search(&pairs, row, column, &mut doomed);
                }
            }
            remove_and_store(&mut board, &doomed, self.puzzles, picked);
        }
    }
}

/// What some cells offer to a pivot.
#[derive(Clone, Copy)]
struct Pincers<V> {
    /// For a pivot of two candidates, the digits z of the pincers that share x, and that share y.
    with_x: V,
    with_y: V,
    /// For a pivot of three, each candidate that a pincer with the other two lacks.
    lacking: V,
}

impl<V: Lanes> Pincers<V> {
    /// The digits z of the XY-wings with one pincer here and one in `other`.
    #[inline(always)]
    fn meet(self, other: Self) -> V {
        (self.with_x & other.with_y) | (self.with_y & other.with_x)
    }
}

impl<V: Lanes> BitOr for Pincers<V> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self {
            with_x: self.with_x | other.with_x,
            with_y: self.with_y | other.with_y,
            lacking: self.lacking | other.lacking,
        }
    }
}

#[derive(Clone, Copy)]
struct Pivot<V> {
    digits: V,
    /// The two candidates. If there are not two, `x` matches nothing.
    x: V,
    y: V,
    /// The candidates if there are three, or else none.
    three: V,
}

impl<V: Lanes> Pivot<V> {
    #[inline(always)]
    fn new(digits: V, xyz_allowed: V) -> Self {
        let count = digits.count_ones();
        let y = digits & (digits - V::splat(1));
        Self {
            digits,
            x: (digits ^ y) | V::splat(NOT_A_PAIR).without(count.equals(V::splat(2))),
            y,
            three: digits & count.equals(V::splat(3)) & xyz_allowed,
        }
    }

    #[inline(always)]
    fn pincer(self, pair: V) -> Pincers<V> {
        let shared = pair & self.digits;
        let z = pair ^ shared;
        Pincers {
            with_x: z & shared.equals(self.x),
            with_y: z & shared.equals(self.y),
            lacking: if_zero(z).without(pair),
        }
    }

    #[inline(always)]
    fn search(self, pairs: &DigitSets<V>, row: usize, column: usize, doomed: &mut DigitSets<V>) {
        let rows = around(row);
        let columns = around(column);
        let mut in_box = [[self.pincer(V::splat(NOT_A_PAIR)); 3]; 3];
        unroll!(k in 0..9 {
            if k > 0 {
                in_box[k / 3][k % 3] = self.pincer(pairs[9 * rows[k / 3] + columns[k % 3]]);
            }
        });
        let mut in_row = [in_box[0][0]; 6];
        let mut in_column = in_row;
        let mut box_rows = [in_box[0][0]; 3];
        let mut box_columns = box_rows;
        unroll!(k in 0..3 {
            box_rows[k] = in_box[k][0] | in_box[k][1] | in_box[k][2];
            box_columns[k] = in_box[0][k] | in_box[1][k] | in_box[2][k];
        });
        unroll!(k [0 1 2 3 4 5] {
            in_row[k] = self.pincer(pairs[9 * row + columns[3 + k]]);
            in_column[k] = self.pincer(pairs[9 * rows[3 + k] + column]);
        });
        self.box_and_line::<false>(box_rows, &in_row, &rows, &columns, doomed);
        self.box_and_line::<true>(box_columns, &in_column, &columns, &rows, doomed);
        for down in 0..6 {
            unroll!(across [0 1 2 3 4 5] {
                let cell = 9 * rows[3 + down] + columns[3 + across];
                doomed[cell] = doomed[cell] | in_column[down].meet(in_row[across]);
            });
        }
    }

    /// The wings that lie within the pivot's box and its row or, if `TURNED`, its column.
    #[inline(always)]
    fn box_and_line<const TURNED: bool>(
        self,
        in_box: [Pincers<V>; 3],
        in_line: &[Pincers<V>; 6],
        lines: &[usize; 9],
        positions: &[usize; 9],
        doomed: &mut DigitSets<V>,
    ) {
        let mut all = in_box[1] | in_box[2];
        unroll!(far [0 1] {
            let segment = in_line[3 * far] | in_line[3 * far + 1] | in_line[3 * far + 2];
            all = all | segment;
            unroll!(sister [1 2] {
                let lost = segment.meet(in_box[sister]);
                unroll!(k in 0..3 {
                    let cell = at::<TURNED>(lines[sister], positions[3 + 3 * far + k]);
                    doomed[cell] = doomed[cell] | lost;
                });
            });
        });
        // The two cells beside the pivot see all of these. In an XYZ-wing, z is the digit that neither
        // pincer lacks, which can be any of the three if there are pincers of all three kinds.
        let lacking = all.lacking & self.three;
        let z = self.three.without(lacking) | (self.three & lacking.equals(self.three));
        let lost = (all.with_x & all.with_y) | z.without(if_lone(lacking));
        unroll!(beside [1 2] {
            let cell = at::<TURNED>(lines[0], positions[beside]);
            doomed[cell] = doomed[cell] | lost;
        });
    }
}

/// All nine lines: this one, its two sisters, and then the other bands or stacks.
#[inline(always)]
fn around(line: usize) -> [usize; 9] {
    let [a, b] = sisters(line);
    let mut lines = [line, a, b, 0, 0, 0, 0, 0, 0];
    unroll!(k [3 4 5 6 7 8] { lines[k] = (line / 3 * 3 + k) % 9 });
    lines
}
