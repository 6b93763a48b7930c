//! Reasoning on one vector of boards: each cell is a vector of candidate sets, one board per lane.
//!
//! All of it happens on segments, the three cells that a line shares with a box. In a band, a digit
//! takes one segment in each row and in each box, so its nine segments form a 3x3 permutation.
//! Stacks are the same with columns. Narrowing those permutations covers naked singles and locked
//! candidates, and two equal digits in a unit empty each other's cells, so clashes need no test.

use crate::simd::{Lanes, unroll};

pub(super) const ALL: u16 = 0x1ff;

/// The sum of the cells of any solved board.
pub(super) const SOLVED_SUM: u16 = 9 * ALL;

/// 81 cells, and padding up to whole blocks.
pub(super) type State<V> = [V; 88];

/// One set of digits for each segment of a band or stack, by line and then by box.
type Segments<V> = [[V; 3]; 3];

#[inline(always)]
fn less_lowest<V: Lanes>(set: V) -> V {
    set & (set + V::splat(u16::MAX))
}

#[inline(always)]
fn is_empty<V: Lanes>(set: V) -> V {
    set.equals(V::splat(0))
}

/// Turns what each segment may hold and is known to hold into tighter versions of both.
#[inline(always)]
fn narrow<V: Lanes>(may: &mut Segments<V>, must: &mut Segments<V>) {
    let mut open = *may;
    unroll!(line in 0..3 {
        unroll!(b in 0..3 {
            open[line][b] = may[line][b].without(must[line][(b + 1) % 3] | must[line][(b + 2) % 3]);
        });
    });
    unroll!(line in 0..3 {
        let (next, last) = (&open[(line + 1) % 3], &open[(line + 2) % 3]);
        let mut kept = open[line];
        unroll!(b in 0..3 {
            let (x, y) = ((b + 1) % 3, (b + 2) % 3);
            kept[b] = kept[b] & ((next[x] & last[y]) | (next[y] & last[x]));
        });
        unroll!(b in 0..3 {
            let only_here = kept[b].without(kept[(b + 1) % 3] | kept[(b + 2) % 3]);
            // A segment that must hold three digits holds no other.
            let has_room = is_empty(less_lowest(less_lowest(only_here)));
            may[line][b] = only_here | (kept[b] & has_room);
            must[line][b] = only_here;
        });
    });
}

/// Removes candidates once. Returns the sum of the cells, which falls with every change, and a
/// value that is zero where a cell has no digit left or a digit no place.
#[inline(always)]
pub(super) fn sweep<V: Lanes>(cells: &mut State<V>) -> (V, V) {
    let zero = V::splat(0);
    let (mut row_may, mut row_must) = ([[[zero; 3]; 3]; 3], [[[zero; 3]; 3]; 3]);
    let (mut column_may, mut column_must) = ([[[zero; 3]; 3]; 3], [[[zero; 3]; 3]; 3]);
    for band in 0..3 {
        for stack in 0..3 {
            let (mut any, mut placed) = ([[zero; 3]; 3], [[zero; 3]; 3]);
            unroll!(r in 0..3 {
                unroll!(c in 0..3 {
                    any[r][c] = cells[band * 27 + r * 9 + stack * 3 + c];
                    placed[r][c] = any[r][c] & is_empty(less_lowest(any[r][c]));
                });
            });
            unroll!(k in 0..3 {
                row_may[band][k][stack] = any[k][0] | any[k][1] | any[k][2];
                row_must[band][k][stack] = placed[k][0] | placed[k][1] | placed[k][2];
                column_may[stack][k][band] = any[0][k] | any[1][k] | any[2][k];
                column_must[stack][k][band] = placed[0][k] | placed[1][k] | placed[2][k];
            });
        }
    }
    let mut placeable = V::splat(ALL);
    for k in 0..3 {
        narrow(&mut row_may[k], &mut row_must[k]);
        narrow(&mut column_may[k], &mut column_must[k]);
        // A digit without a permutation has just left every line of its band, so one line tells.
        let (row, column) = (row_may[k][0], column_may[k][0]);
        placeable = placeable & (row[0] | row[1] | row[2]) & (column[0] | column[1] | column[2]);
    }
    let (mut sum, mut least) = (zero, placeable.equals(V::splat(ALL)));
    for band in 0..3 {
        for stack in 0..3 {
            unroll!(r in 0..3 {
                let mut row = [zero; 3];
                unroll!(c in 0..3 {
                    let cell = &mut cells[band * 27 + r * 9 + stack * 3 + c];
                    // A digit bound to this row and this column of the box is a hidden single.
                    let hidden = row_must[band][r][stack] & column_must[stack][c][band];
                    let allowed = row_may[band][r][stack] & column_may[stack][c][band];
                    *cell = *cell & (hidden | (allowed & is_empty(hidden)));
                    row[c] = *cell;
                });
                sum = sum + (row[0] + row[1] + row[2]);
                least = least.min(row[0].min(row[1]).min(row[2]));
            });
        }
    }
    (sum, least)
}

/// The lanes in which every unit has all nine digits. If their sum is also [`SOLVED_SUM`], no row
/// has a candidate to spare, so unless a cell is empty they are solved.
#[inline(always)]
pub(super) fn complete<V: Lanes>(cells: &State<V>) -> u32 {
    let (mut columns, mut common) = ([V::splat(0); 9], V::splat(ALL));
    for band in 0..3 {
        let mut boxes = [V::splat(0); 3];
        for row in 3 * band..3 * band + 3 {
            let mut line = V::splat(0);
            unroll!(stack in 0..3 {
                let three = &cells[row * 9 + stack * 3..][..3];
                let segment = three[0] | three[1] | three[2];
                (line, boxes[stack]) = (line | segment, boxes[stack] | segment);
                unroll!(c in 0..3 {
                    columns[stack * 3 + c] = columns[stack * 3 + c] | three[c];
                });
            });
            common = common & line;
        }
        common = common & boxes[0] & boxes[1] & boxes[2];
    }
    unroll!(c in 0..9 {
        common = common & columns[c];
    });
    (common ^ V::splat(ALL)).zero_lanes()
}

/// For each lane, the cell to guess in, in the low seven bits: one with the fewest candidates and,
/// among those, the most open cells in its row, column and box.
#[inline(always)]
pub(super) fn choose<V: Lanes>(cells: &State<V>) -> V {
    let zero = V::splat(0);
    let (mut rows, mut columns, mut boxes) = ([zero; 9], [zero; 9], [zero; 9]);
    let mut spare = [zero; 81];
    for row in 0..9 {
        unroll!(stack in 0..3 {
            let mut segment = zero;
            unroll!(c in 0..3 {
                let column = 3 * stack + c;
                // A placed cell wraps round to the largest value, and so is never chosen.
                spare[row * 9 + column] = cells[row * 9 + column].count_ones() - V::splat(2);
                let placed = spare[row * 9 + column].equals(V::splat(u16::MAX));
                (segment, columns[column]) = (segment - placed, columns[column] - placed);
            });
            rows[row] = rows[row] + segment;
            boxes[row / 3 * 3 + stack] = boxes[row / 3 * 3 + stack] + segment;
        });
    }
    // The key is: spare candidates (4 bits), placed neighbours (5 bits), cell (7 bits).
    for k in 0..9 {
        rows[k] = rows[k] * V::splat(128) + V::splat(9 * k as u16);
        columns[k] = columns[k] * V::splat(128) + V::splat(k as u16);
        boxes[k] = boxes[k] * V::splat(128);
    }
    let mut best = V::splat(u16::MAX);
    for row in 0..9 {
        let mut best_of_row = V::splat(u16::MAX);
        unroll!(column in 0..9 {
            let around = rows[row] + boxes[row / 3 * 3 + column / 3] + columns[column];
            best_of_row = best_of_row.min(spare[row * 9 + column] * V::splat(1 << 12) + around);
        });
        best = best.min(best_of_row);
    }
    best & V::splat(127)
}
