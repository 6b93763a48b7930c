//! X-wings, swordfish and jellyfish, by the idea of [`super::sets`], for all digits at once.
//!
//! For a digit, let a row lead to each row whose true column it has as a candidate. The rows that one
//! row reaches form a fish in rows, and the rows that reach it give a fish in columns.

use super::board::{Counter, DigitSets};
use crate::simd::{Lanes, unroll};

/// Any larger set leaves a smaller one of the other kind, which removes the same candidates.
pub(super) const LARGEST_SET: usize = 4;

/// For each pair of rows, the digits for which the first leads to the second.
type Steps<V> = [[V; 9]; 9];

/// Adds to `doomed` what fish of up to `size` lines remove. Returns the digits that any fish would.
#[inline(always)]
pub(super) fn search<V: Lanes>(
    board: &DigitSets<V>,
    solution: &DigitSets<V>,
    size: usize,
    doomed: &mut DigitSets<V>,
) -> V {
    let reach = reach(board, solution);
    let mut reaches_many = [V::splat(0); 9];
    let mut reached_from_many = [V::splat(0); 9];
    for row in 0..9 {
        let mut onward = Counter::<V, { LARGEST_SET + 1 }>::new();
        let mut back = Counter::<V, { LARGEST_SET + 1 }>::new();
        unroll!(other in 0..9 {
            onward.add(reach[row][other]);
            back.add(reach[other][row]);
        });
        reaches_many[row] = onward.more_than(size);
        reached_from_many[row] = back.more_than(size);
    }
    let mut removable = V::splat(0);
    for from in 0..9 {
        let mut cut = [V::splat(0); 9];
        unroll!(to in 0..9 {
            let one_way = reach[from][to].without(reach[to][from]);
            removable = removable | one_way;
            cut[to] = one_way.without(reaches_many[to] & reached_from_many[from]);
        });
        for column in 0..9 {
            let mut lost = doomed[9 * from + column];
            unroll!(to in 0..9 { lost = lost | (cut[to] & solution[9 * to + column]) });
            doomed[9 * from + column] = lost;
        }
    }
    removable
}

#[inline(always)]
fn reach<V: Lanes>(board: &DigitSets<V>, solution: &DigitSets<V>) -> Steps<V> {
    let mut reach = [[V::splat(0); 9]; 9];
    for from in 0..9 {
        for to in 0..9 {
            let mut digits = V::splat(0);
            unroll!(column in 0..9 {
                digits = digits | (board[9 * from + column] & solution[9 * to + column]);
            });
            reach[from][to] = digits;
        }
    }
    for via in 0..9 {
        let onward = reach[via];
        for row in &mut reach {
            let arrives = row[via];
            unroll!(to in 0..9 { row[to] = row[to] | (arrives & onward[to]) });
        }
    }
    reach
}
