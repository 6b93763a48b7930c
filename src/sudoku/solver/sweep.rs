//! Reasoning on one vector of boards: each cell is a vector of candidate sets, one board per lane.
//!
//! All of it happens on segments, the three cells that a line shares with a box. In a band, a digit
//! takes one segment in each row and in each box, so its nine segments form a 3x3 permutation.
//! Stacks are the same with columns. Narrowing those permutations covers naked singles and locked
//! candidates, and two equal digits in a unit empty each other's cells, so clashes need no test.

use crate::simd::{Block, Bytes, Lanes, unroll};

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

/// The set if it has one digit, and otherwise nothing.
#[inline(always)]
pub(super) fn if_single<V: Lanes>(set: V) -> V {
    set & is_empty(less_lowest(set))
}

#[inline(always)]
pub(super) fn is_empty<V: Lanes>(set: V) -> V {
    set.equals(V::splat(0))
}

/// The stack that a lane has, where one board is spread over the lanes. The spare ones repeat the first.
pub(super) const fn stack_in(lane: usize) -> usize {
    if lane < 3 { lane } else { 0 }
}

/// The segment `step` boxes on from that of box `b`. With one vector for all boxes, it is in another lane.
#[inline(always)]
fn beside<V: Bytes, const BOXES: usize>(line: &[V; 3], b: usize, step: usize) -> V {
    const TURNS: [Block; 3] = {
        let (mut turns, mut i) = ([[0; 16]; 3], 0);
        while i < 3 * 16 {
            let (step, byte) = (i / 16, i % 16);
            turns[step][byte] = ((stack_in(byte / 2) + step) % 3 * 2 + byte % 2) as u8;
            i += 1;
        }
        turns
    };
    match BOXES {
        3 => line[(b + step) % 3],
        _ => line[0].look_up(V::table(TURNS[step])),
    }
}

/// A loop over the first `$count` of three, written out.
macro_rules! each {
    ($i:ident in 0..$count:ident $body:block) => { unroll!($i in 0..3 { if $i < $count $body }) };
}

/// Turns what each segment may hold and is known to hold into tighter versions of both. Returns the
/// digits that still have a permutation. A line has `BOXES` vectors.
#[inline(always)]
fn narrow<V: Bytes, const THOROUGH: bool, const BOXES: usize>(
    may: &mut Segments<V>,
    must: &mut Segments<V>,
) -> V {
    let mut open = *may;
    unroll!(line in 0..3 {
        each!(b in 0..BOXES {
            let elsewhere = beside::<V, BOXES>(&must[line], b, 1) | beside::<V, BOXES>(&must[line], b, 2);
            open[line][b] = may[line][b].without(elsewhere);
        });
    });
    unroll!(line in 0..3 {
        let (next, last) = (&open[(line + 1) % 3], &open[(line + 2) % 3]);
        let mut kept = open[line];
        each!(b in 0..BOXES {
            let one_way = beside::<V, BOXES>(next, b, 1) & beside::<V, BOXES>(last, b, 2);
            let other_way = beside::<V, BOXES>(next, b, 2) & beside::<V, BOXES>(last, b, 1);
            kept[b] = kept[b] & (one_way | other_way);
        });
        each!(b in 0..BOXES {
            let only_here = kept[b].without(beside::<V, BOXES>(&kept, b, 1) | beside::<V, BOXES>(&kept, b, 2));
            must[line][b] = only_here;
            may[line][b] = kept[b];
            if THOROUGH {
                // A segment that must hold three digits holds no other. Without this, a sparse board
                // can hide a contradiction for millions of guesses.
                let has_room = is_empty(less_lowest(less_lowest(only_here)));
                may[line][b] = only_here | (kept[b] & has_room);
            }
        });
    });
    may[0][0] | beside::<V, BOXES>(&may[0], 0, 1) | beside::<V, BOXES>(&may[0], 0, 2)
}

/// Working space. It means nothing between calls, and is kept because clearing it would take a tenth
/// of a sweep.
pub(super) struct Scratch<V>([[Segments<V>; 3]; 4]);

impl<V: Lanes> Scratch<V> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self([[[[V::splat(0); 3]; 3]; 3]; 4])
    }
}

/// Removes candidates once. Returns the sum of the cells, which falls with every change, and a
/// value that is zero where a cell has no digit left or a digit no place.
#[inline(always)]
pub(super) fn sweep<V: Bytes>(cells: &mut State<V>, scratch: &mut Scratch<V>) -> (V, V) {
    sweep_with::<V, true, 3>(cells, scratch)
}

/// A cheaper [`sweep`], for boards with many clues. It overlooks full segments, and keeps no sum.
#[inline(always)]
pub(super) fn light_sweep<V: Bytes>(cells: &mut State<V>, scratch: &mut Scratch<V>) -> V {
    sweep_with::<V, false, 3>(cells, scratch).1
}

/// [`sweep`] on one board whose stacks lie side by side in the lanes, which takes a third of the work.
#[inline(always)]
pub(super) fn spread_sweep<V: Bytes>(cells: &mut [V; 27], scratch: &mut Scratch<V>) -> (V, V) {
    sweep_with::<V, true, 1>(cells, scratch)
}

/// A row has three vectors for each of `STACKS`.
#[inline(always)]
fn sweep_with<V: Bytes, const THOROUGH: bool, const STACKS: usize>(
    cells: &mut [V],
    scratch: &mut Scratch<V>,
) -> (V, V) {
    let (zero, [row_may, row_must, column_may, column_must]) = (V::splat(0), &mut scratch.0);
    let row = 3 * STACKS;
    let mut placeable = V::splat(ALL);
    for band in 0..3 {
        let (cells, may, must) = (
            &mut cells[3 * row * band..][..3 * row],
            &mut row_may[band],
            &mut row_must[band],
        );
        each!(stack in 0..STACKS {
            let mut down = [zero; 3];
            unroll!(r in 0..3 {
                let three = &cells[row * r + 3 * stack..][..3];
                let placed = [if_single(three[0]), if_single(three[1]), if_single(three[2])];
                may[r][stack] = three[0] | three[1] | three[2];
                must[r][stack] = placed[0] | placed[1] | placed[2];
                down = [down[0] | placed[0], down[1] | placed[1], down[2] | placed[2]];
            });
            unroll!(c in 0..3 { column_must[stack][c][band] = down[c].settled() });
        });
        placeable = placeable & narrow::<V, THOROUGH, STACKS>(may, must);
        // The columns see what the rows have just removed, which takes fewer sweeps and no more work.
        each!(stack in 0..STACKS {
            unroll!(c in 0..3 {
                let mut down = zero;
                unroll!(r in 0..3 {
                    let cell = &mut cells[row * r + 3 * stack + c];
                    *cell = *cell & may[r][stack];
                    down = down | *cell;
                });
                column_may[stack][c][band] = down;
            });
        });
    }
    let (mut sum, mut least) = (zero, V::splat(ALL));
    for stack in 0..STACKS {
        let (may, must) = (&mut column_may[stack], &mut column_must[stack]);
        placeable = placeable & narrow::<V, THOROUGH, 3>(may, must);
        unroll!(band in 0..3 {
            unroll!(r in 0..3 {
                let three = &mut cells[row * (3 * band + r) + 3 * stack..][..3];
                unroll!(c in 0..3 {
                    // A digit bound to this row and this column of the box is a hidden single.
                    let hidden = row_must[band][r][stack] & must[c][band];
                    three[c] = three[c] & (hidden | (may[c][band] & is_empty(hidden)));
                });
                if THOROUGH {
                    sum = sum + (three[0] + three[1] + three[2]);
                }
                least = least.min(three[0].min(three[1]).min(three[2]));
            });
            (sum, least) = (sum.settled(), least.settled());
        });
    }
    (sum, least & placeable.equals(V::splat(ALL)))
}

/// The lanes in which every unit has all nine digits. If their sum is also [`SOLVED_SUM`], no row
/// has a candidate to spare, so unless a cell is empty they are solved.
#[inline(always)]
pub(super) fn complete<V: Lanes>(cells: &State<V>) -> u32 {
    let (mut columns, mut common) = ([V::splat(0); 9], V::splat(ALL));
    unroll!(band in 0..3 {
        let mut rows = [V::splat(0); 3];
        unroll!(stack in 0..3 {
            let mut square = V::splat(0);
            unroll!(r in 0..3 {
                let three = &cells[band * 27 + r * 9 + stack * 3..][..3];
                let segment = three[0] | three[1] | three[2];
                (rows[r], square) = ((rows[r] | segment).settled(), square | segment);
                unroll!(c in 0..3 {
                    columns[stack * 3 + c] = (columns[stack * 3 + c] | three[c]).settled();
                });
            });
            common = (common & square).settled();
        });
        common = common & rows[0] & rows[1] & rows[2];
    });
    unroll!(c in 0..9 {
        common = common & columns[c];
    });
    (common ^ V::splat(ALL)).zero_lanes()
}

/// For each lane, the cell to guess in, in the low seven bits: one with the fewest candidates and,
/// among those, the most open cells in its row, column and box.
#[inline(always)]
pub(super) fn choose<V: Lanes>(cells: &State<V>, scratch: &mut Scratch<V>) -> V {
    let (zero, spare) = (
        V::splat(0),
        scratch
            .0
            .as_flattened_mut()
            .as_flattened_mut()
            .as_flattened_mut(),
    );
    // The key is: spare candidates (4 bits), placed neighbours (5 bits), cell (7 bits).
    let (spare, around) = spare.split_at_mut(81);
    let (around, mut columns) = (around.as_chunks_mut::<3>().0, [zero; 9]);
    for band in 0..3 {
        let (mut rows, mut boxes) = ([zero; 3], [zero; 3]);
        unroll!(stack in 0..3 {
            unroll!(r in 0..3 {
                let mut segment = zero;
                unroll!(c in 0..3 {
                    let (column, cell) = (3 * stack + c, 27 * band + 9 * r + 3 * stack + c);
                    let count = cells[cell].count_ones();
                    let placed = count.equals(V::splat(1));
                    spare[cell] = count * V::splat(1 << 12);
                    (segment, columns[column]) = (segment + placed, columns[column] + placed);
                });
                (rows[r], boxes[stack]) = (rows[r] + segment, (boxes[stack] + segment).settled());
            });
        });
        unroll!(k in 0..9 {
            let (row, stack) = (3 * band + k / 3, k % 3);
            around[row][stack] = V::splat(9 * row as u16) - (rows[k / 3] + boxes[stack]) * V::splat(128);
        });
    }
    // Less two candidates, a placed cell wraps round to the largest value, and so is never chosen.
    unroll!(k in 0..9 {
        columns[k] = V::splat((k as u16).wrapping_sub(2 << 12)) - columns[k] * V::splat(128);
    });
    let mut best = V::splat(u16::MAX);
    for (spare, around) in spare.chunks_exact(9).zip(around) {
        unroll!(stack in 0..3 {
            let (three, columns) = (&spare[3 * stack..], &columns[3 * stack..]);
            let least = (three[0] + columns[0]).min(three[1] + columns[1]).min(three[2] + columns[2]);
            best = best.min(least + around[stack]);
        });
    }
    best & V::splat(127)
}

/// For each lane, the first cell with several candidates, or `u16::MAX` if there is none.
#[inline(always)]
pub(super) fn first_open<V: Lanes>(cells: &State<V>) -> V {
    let mut first = V::splat(u16::MAX);
    for row in 0..9 {
        let mut in_row = V::splat(u16::MAX);
        unroll!(column in 0..9 {
            let placed = is_empty(less_lowest(cells[9 * row + column]));
            in_row = in_row.min(placed | V::splat(column as u16));
        });
        let none = in_row.equals(V::splat(u16::MAX));
        first = first.min(none | (in_row + V::splat(9 * row as u16)));
    }
    first
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Bytes, Kernel, Task};

    /// Peter Norvig's impossible board leaves two cells of a segment for the digits 1, 5 and 6.
    #[test]
    fn a_crowded_segment_is_noticed_without_a_guess() {
        struct Dies(&'static [u8]);
        impl Task for Dies {
            type Output = bool;
            fn run<V: Bytes>(self) -> bool {
                let (mut cells, mut scratch) = ([V::splat(ALL); 88], Scratch::new());
                for (cell, digit) in cells.iter_mut().zip(self.0).filter(|pair| *pair.1 != b'.') {
                    *cell = V::splat(1 << (digit - b'1'));
                }
                (0..20).any(|_| sweep(&mut cells, &mut scratch).1.zero_lanes() != 0)
            }
        }
        let trap =
            b".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4.........";
        assert!(Kernel::Scalar.run(Dies(trap)) && !Kernel::Scalar.run(Dies(&trap[..27])));
    }
}
