//! Locked candidates. A chute is a band or a stack, and a segment is where a line crosses a box.
//!
//! Pointing: a box has a digit in only one segment, so the rest of that line loses it. Claiming is
//! the same with the box and the line swapped.

use super::board::{DigitSets, at, sisters};
use crate::simd::{Lanes, unroll};

/// Digits for each segment of a chute, by line and then by box.
type ChuteDigits<V> = [[V; 3]; 3];

#[inline(always)]
fn segments<V: Lanes, const TURNED: bool>(board: &DigitSets<V>, chute: usize) -> ChuteDigits<V> {
    let mut digits = [[V::splat(0); 3]; 3];
    unroll!(line in 0..3 {
        unroll!(k in 0..9 {
            digits[line][k / 3] = digits[line][k / 3] | board[at::<TURNED>(3 * chute + line, k)];
        });
    });
    digits
}

/// The candidates that pointing, and perhaps claiming, takes from each segment of a chute.
#[inline(always)]
pub(super) fn doomed<V: Lanes, const TURNED: bool>(
    board: &DigitSets<V>,
    chute: usize,
    claiming: bool,
) -> ChuteDigits<V> {
    let digits = segments::<V, TURNED>(board, chute);
    let may_claim = V::splat(if claiming { u16::MAX } else { 0 });
    let mut points = digits;
    let mut claims = digits;
    unroll!(line in 0..3 {
        unroll!(third in 0..3 {
            let [a, b] = sisters(line);
            points[line][third] = digits[line][third].without(digits[a][third] | digits[b][third]);
            let [a, b] = sisters(third);
            claims[line][third] = digits[line][third].without(digits[line][a] | digits[line][b]);
        });
    });
    let mut doomed = digits;
    unroll!(line in 0..3 {
        unroll!(third in 0..3 {
            let [a, b] = sisters(third);
            let pointed = points[line][a] | points[line][b];
            let [a, b] = sisters(line);
            let claimed = (claims[a][third] | claims[b][third]) & may_claim;
            doomed[line][third] = digits[line][third] & (pointed | claimed);
        });
    });
    doomed
}

/// Applies [`doomed`] to three chutes, and returns the union of what it removed.
#[inline(always)]
pub(super) fn remove<V: Lanes, const TURNED: bool>(board: &mut DigitSets<V>, claiming: bool) -> V {
    let mut removed = V::splat(0);
    for chute in 0..3 {
        let doomed = doomed::<V, TURNED>(board, chute, claiming);
        unroll!(line in 0..3 {
            unroll!(k in 0..9 {
                let cell = at::<TURNED>(3 * chute + line, k);
                board[cell] = board[cell].without(doomed[line][k / 3]);
            });
            removed = removed | doomed[line][0] | doomed[line][1] | doomed[line][2];
        });
    }
    removed
}
