//! Two strong links on one digit: skyscrapers, kites, turbot fish and their grouped forms.
//!
//! A candidate is false if it would confine two units to different cells of a third. Once locked
//! candidates and X-wings are gone, the two units are parallel lines, a line and a box, or a row and a
//! column. The comments speak of rows; `TURNED` swaps them with columns.

use super::board::{Counter, DigitSets, Marks, at, load, remove_and_store, sisters};
use super::scale::Technique;
use crate::simd::{Bytes, Lanes, Task, unroll};

/// Applies all the pairs of links that `limit` allows, once.
pub(super) struct Links<'a> {
    pub(super) puzzles: &'a mut [Marks],
    pub(super) picked: &'a [usize],
    pub(super) limit: Technique,
}

impl Task for Links<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Bytes>(self) {
        let mut board = [V::splat(0); 81];
        for picked in self.picked.chunks(V::LANES) {
            load(self.puzzles, picked, &mut board);
            let mut doomed = [V::splat(0); 81];
            let rows = LineLinks::of::<false>(&board, self.limit);
            let columns = LineLinks::of::<true>(&board, self.limit);
            let crosses = crosses(&board, self.limit);
            from_conjugate_pairs::<V, false>(&board, &rows, &crosses, &mut doomed);
            from_conjugate_pairs::<V, true>(&board, &columns, &crosses, &mut doomed);
            if self.limit >= Technique::TurbotFish {
                kites(&board, &rows, &columns, &mut doomed);
            }
            remove_and_store(&mut board, &doomed, self.puzzles, picked);
        }
    }
}

/// The digits that may link a group of cells, and not only a single one.
#[inline(always)]
fn grouped<V: Lanes>(limit: Technique) -> V {
    let allowed = limit >= Technique::GroupedTurbotFish;
    V::splat(if allowed { u16::MAX } else { 0 })
}

/// The strong links of nine parallel lines.
struct LineLinks<V> {
    /// For each line, the digits with exactly two places.
    twice: [V; 9],
    /// For each line and each of its segments, the digits that link it to one cell outside.
    one_outside: [[V; 3]; 9],
}

impl<V: Lanes> LineLinks<V> {
    #[inline(always)]
    fn of<const TURNED: bool>(board: &DigitSets<V>, limit: Technique) -> Self {
        let mut twice = [V::splat(0); 9];
        let mut one_outside = [[V::splat(0); 3]; 9];
        for line in 0..9 {
            let mut places = Counter::<V, 3>::new();
            let mut segments = [Counter::<V, 2>::new(); 3];
            unroll!(k in 0..9 {
                places.add(board[at::<TURNED>(line, k)]);
                segments[k / 3].add(board[at::<TURNED>(line, k)]);
            });
            twice[line] = places.exactly(2);
            let allowed = twice[line] | grouped(limit);
            unroll!(third in 0..3 {
                let [a, b] = sisters(third);
                let in_one = segments[a].more_than(0) ^ segments[b].more_than(0);
                let repeated = segments[a].more_than(1) | segments[b].more_than(1);
                let inside = segments[third].more_than(0);
                one_outside[line][third] = in_one.without(repeated) & inside & allowed;
            });
        }
        Self { twice, one_outside }
    }
}

/// For each cell, the digits that its box has only in the cell's row and column.
#[inline(always)]
fn crosses<V: Lanes>(board: &DigitSets<V>, limit: Technique) -> DigitSets<V> {
    let mut crosses = [V::splat(0); 81];
    if limit < Technique::TurbotFish {
        return crosses;
    }
    for band in 0..3 {
        for stack in 0..3 {
            let corner = 27 * band + 3 * stack;
            let mut places = Counter::<V, 3>::new();
            unroll!(k in 0..9 { places.add(board[corner + k / 3 * 9 + k % 3]) });
            let allowed = places.exactly(2) | (places.more_than(2) & grouped(limit));
            unroll!(k in 0..9 {
                let [left, right] = sisters(k % 3);
                let mut elsewhere = V::splat(0);
                for row in sisters(k / 3) {
                    let start = corner + 9 * row;
                    elsewhere = elsewhere | board[start + left] | board[start + right];
                }
                crosses[corner + k / 3 * 9 + k % 3] = allowed.without(elsewhere);
            });
        }
    }
    crosses
}

/// The patterns in which one link is a row with two places, in the columns `base` and `tip`.
///
/// A candidate in `tip`, in another band, forces that row's digit into `base`. It is false if it also
/// forces into `base` the digit of a box in its own band, or of another row there.
#[inline(always)]
fn from_conjugate_pairs<V: Lanes, const TURNED: bool>(
    board: &DigitSets<V>,
    lines: &LineLinks<V>,
    crosses: &DigitSets<V>,
    doomed: &mut DigitSets<V>,
) {
    for stack in 0..3 {
        for other in sisters(stack) {
            for base in 3 * other..3 * other + 3 {
                // By band, and then by tip within the stack.
                let mut pairs = [[V::splat(0); 3]; 3];
                let mut leaning = [V::splat(0); 9];
                unroll!(row in 0..9 {
                    let here = board[at::<TURNED>(row, base)];
                    leaning[row] = here & lines.one_outside[row][stack];
                    unroll!(tip in 0..3 {
                        let there = board[at::<TURNED>(row, 3 * stack + tip)];
                        pairs[row / 3][tip] = pairs[row / 3][tip] | (here & lines.twice[row] & there);
                    });
                });
                unroll!(row in 0..9 {
                    let [a, b] = sisters(row);
                    let forced = crosses[at::<TURNED>(row, base)] | leaning[a] | leaning[b];
                    let [a, b] = sisters(row / 3);
                    unroll!(tip in 0..3 {
                        let cell = at::<TURNED>(row, 3 * stack + tip);
                        doomed[cell] = doomed[cell] | (forced & (pairs[a][tip] | pairs[b][tip]));
                    });
                });
            }
        }
    }
}

/// A row and a column that each have one place outside the box where they cross, and none where they
/// cross. A candidate that sees both of those places is false.
#[inline(always)]
fn kites<V: Lanes>(
    board: &DigitSets<V>,
    rows: &LineLinks<V>,
    columns: &LineLinks<V>,
    doomed: &mut DigitSets<V>,
) {
    for band in 0..3 {
        for stack in 0..3 {
            let mut knots = [[V::splat(0); 3]; 3];
            unroll!(k in 0..9 {
                let row = 3 * band + k / 3;
                let column = 3 * stack + k % 3;
                let both = rows.one_outside[row][stack] & columns.one_outside[column][band];
                knots[k / 3][k % 3] = both.without(board[9 * row + column]);
            });
            for far_row in (0..9).filter(|row| row / 3 != band) {
                // For each row of the box, the digits that tie it to a column that ends in `far_row`.
                let mut tied = [V::splat(0); 3];
                unroll!(k in 0..9 {
                    let end = board[9 * far_row + 3 * stack + k % 3];
                    tied[k / 3] = tied[k / 3] | (knots[k / 3][k % 3] & end);
                });
                unroll!(far_column in 0..9 {
                    if far_column / 3 != stack {
                        let mut lost = doomed[9 * far_row + far_column];
                        unroll!(row in 0..3 {
                            lost = lost | (tied[row] & board[9 * (3 * band + row) + far_column]);
                        });
                        doomed[9 * far_row + far_column] = lost;
                    }
                });
            }
        }
    }
}
