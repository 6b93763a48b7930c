//! The first two rows of a full board.
//!
//! Every row can be made to read 123456789, in 23,328 ways. Under any of them, a cell of the second
//! row shows the position of the column in which the first row has the same digit. So ordering the
//! first stack decides the stack after it and most of the other columns, and the least second row
//! starts 456 or 457.

use super::row::ColumnOrder;
use super::tie::Tie;
use crate::simd::{Block, Bytes};
use crate::sudoku::symmetry::{Order, RowsAndColumns, TRIPLES};

/// Two rows of a band.
#[derive(Clone, Copy, Default)]
struct Pair {
    side: u8,
    rows: [u8; 2],
    /// For each column, the one in which the first row has the second row's digit.
    above: Block,
}

impl Pair {
    #[inline(always)]
    fn up(&self, column: u8) -> u8 {
        self.above[usize::from(column & 15)]
    }
}

const STACK_OF: Block = [0, 0, 0, 1, 1, 1, 2, 2, 2, 0, 0, 0, 0, 0, 0, 0];

#[inline(always)]
fn stack_of(column: u8) -> u8 {
    STACK_OF[usize::from(column & 15)]
}

/// The other column of a stack. Its three add up to nine times its number plus three.
#[inline(always)]
fn third(a: u8, b: u8) -> u8 {
    stack_of(a) * 9 + 3 - a - b
}

/// Finds every arrangement with the least first two rows.
#[inline(always)]
pub(super) fn open<V: Bytes>(lines: &RowsAndColumns, ties: &mut Vec<Tie>) {
    let mut pairs = [Pair::default(); 36];
    for (index, pairs) in pairs.as_chunks_mut::<2>().0.iter_mut().enumerate() {
        let (side, first, mut column_of) = (index / 9, index % 9, [0; 16]);
        (0..9).for_each(|column| {
            column_of[usize::from(lines.0[side][first][column] & 15)] = column as u8
        });
        for step in 0..2 {
            let second = first / 3 * 3 + (first + step + 1) % 3;
            let above = V::pick(&column_of, &lines.0[side][second]);
            pairs[step] = Pair {
                side: side as u8,
                rows: [first as u8, second as u8],
                above,
            };
        }
    }
    let mut least = u64::MAX;
    let (starts, count) = best_starts(&pairs);
    for &(pair, [a, b, c]) in &starts[..count] {
        let pair = &pairs[usize::from(pair)];
        let (d, e, g) = (pair.up(a), pair.up(b), pair.up(c));
        let f = third(d, e);
        // The third stack's columns come in the order in which the second row first needs them.
        let mut later = [pair.up(d), pair.up(e), pair.up(f)]
            .into_iter()
            .filter(|&next| stack_of(next) != stack_of(a));
        let g = if g == f { later.next().unwrap_or(g) } else { g };
        let h = later.find(|&next| next != g).unwrap_or(g);
        let order: Order = [a, b, c, d, e, f, g, h, third(g, h)];

        let (columns, mut positions) = (ColumnOrder::new(&order), [0; 16]);
        (0..9).for_each(|k| positions[usize::from(order[k] & 15)] = k as u8);
        let key = columns.key::<V>(
            &V::pick(&positions, &pair.above),
            &std::array::from_fn(|k| k as u8),
        );
        if key < least {
            least = key;
            ties.clear();
        }
        if key == least {
            let mut tie = Tie {
                columns,
                ..Tie::start(pair.side)
            }
            .with_row(pair.rows[0])
            .with_row(pair.rows[1]);
            let first = &lines.0[usize::from(pair.side)][usize::from(pair.rows[0])];
            (0..9).for_each(|column| {
                tie.labels[usize::from(first[column] & 15)] = positions[column] + 1
            });
            ties.push(tie);
        }
    }
}

/// The pairs, and the orders of a first stack, under which the second row's first four cells are least.
#[inline(always)]
fn best_starts(pairs: &[Pair; 36]) -> ([(u8, [u8; 3]); 36 * 18 + 1], usize) {
    let (mut starts, mut count, mut least) = ([(0, [0; 3]); _], 0, u8::MAX);
    for (index, pair) in (0..).zip(pairs) {
        let mut offer = |rank: u8, start: [u8; 3]| {
            count = if rank < least { 0 } else { count };
            starts[count] = (index, start);
            (count, least) = (count + usize::from(rank <= least), least.min(rank));
        };
        for first in [0, 3, 6] {
            let [x, y, z] = [0, 1, 2].map(|k| stack_of(pair.up(first + k)));
            if x == y && y == z {
                TRIPLES
                    .iter()
                    .for_each(|triple| offer(0, triple.map(|k| first + k)));
                continue;
            }
            // For 457, the column whose digit lies in another stack comes last.
            let c = first + 2 * u8::from(x == y) + u8::from(x == z);
            let a = first + u8::from(c == first);
            for [a, b] in [[a, third(a, c)], [third(a, c), a]] {
                let fourth = pair.up(pair.up(a));
                offer(
                    5 - 4 * u8::from(fourth == a)
                        - 3 * u8::from(fourth == b)
                        - 2 * u8::from(fourth == c),
                    [a, b, c],
                );
            }
        }
    }
    (starts, count)
}
