//! Aligned pair and triplet exclusion.
//!
//! Two or three *base* cells cannot hold digits that would leave no candidate to an *excluder*, which
//! is a cell that sees them all. A candidate that is in no other assignment of the base is false.

use super::candidates::Candidates;
use super::hints::Hints;
use crate::simd::ones;
use crate::sudoku::rating::bitboards::{CellSet, PEERS, each};
use crate::sudoku::rating::scale::Technique;

/// The cells of a set that come after one.
#[inline(always)]
fn after(cell: usize, cells: CellSet) -> CellSet {
    cells & !((2 << cell) - 1)
}

#[inline(always)]
pub(super) fn find_pairs(board: &Candidates, hints: &mut Hints) {
    for first in each(board.empty) {
        let seen = PEERS[first] & board.twos;
        for second in each(after(first, completing(board, seen, board.cells[first]))) {
            exclude(board, [first, second], seen & PEERS[second], hints);
        }
    }
}

/// A triplet needs a cell of two or three candidates that sees one of the others.
#[inline(always)]
pub(super) fn find_triplets(board: &Candidates, hints: &mut Hints) {
    let threes = each(board.empty).filter(|&cell| board.cells[cell].count_ones() == 3);
    let small = threes.fold(board.twos, |cells, cell| cells | 1 << cell);
    for first in each(board.empty) {
        let seen = PEERS[first] & small;
        for second in each(after(first, completing(board, seen, u16::MAX))) {
            let seen = seen & PEERS[second];
            let digits = board.cells[first] | board.cells[second];
            for third in each(after(second, completing(board, seen, digits))) {
                let base: CellSet = 1 << first | 1 << second | 1 << third;
                if (PEERS[first] | PEERS[second] | PEERS[third]) & base & small != 0 {
                    exclude(board, [first, second, third], seen & PEERS[third], hints);
                }
            }
        }
    }
}

/// The cells that could complete a base that has `digits`: they see two of the `excluders`, and have
/// the one candidate that each may have besides those.
#[inline(always)]
fn completing(board: &Candidates, excluders: CellSet, digits: u16) -> CellSet {
    let (mut once, mut twice) = (0, 0);
    for cell in each(excluders) {
        let lacking = board.cells[cell] & !digits;
        let cells = match lacking.count_ones() {
            0 => PEERS[cell] & board.empty,
            1 => PEERS[cell] & board.places[lacking.trailing_zeros() as usize],
            _ => 0,
        };
        twice |= once & cells;
        once |= cells;
    }
    twice
}

#[inline(always)]
fn exclude<const N: usize>(
    board: &Candidates,
    mut base: [usize; N],
    excluders: CellSet,
    hints: &mut Hints,
) {
    let technique = if N == 2 {
        Technique::AlignedPair
    } else {
        Technique::AlignedTriplet
    };
    let all = base
        .iter()
        .fold(0, |digits, &cell| digits | board.cells[cell]);
    let mut threats = [0; 9];
    let mut count = 0;
    for digits in each(excluders)
        .map(|cell| board.cells[cell])
        .filter(|digits| digits & !all == 0)
        .take(9)
    {
        threats[count] = digits;
        count += 1;
    }
    // The solution is an assignment, so a false digit must clash with it or complete an excluder.
    let truths = base
        .iter()
        .fold(0, |digits, &cell| digits | 1 << board.truth[cell]);
    let suspects = each(excluders).fold(truths, |digits, cell| digits | 1 << board.truth[cell]);
    hints.start_hint();
    for _ in 0..N {
        let cell = base[0];
        for digit in ones(board.cells[cell] & suspects & !(1 << board.truth[cell])) {
            if !has_assignment(board, &base, 1 << digit, &threats[..count]) {
                hints.remove(technique.into(), cell, digit);
            }
        }
        base.rotate_left(1);
    }
}

/// Whether the other cells of the base can have digits, if the first has `first`. `threats` are the
/// candidates of the excluders.
#[inline(always)]
fn has_assignment(board: &Candidates, base: &[usize], first: u16, threats: &[u16]) -> bool {
    let barred_by = |one: usize, digit: u16, other: usize| {
        if PEERS[base[one]] >> base[other] & 1 == 1 {
            digit
        } else {
            0
        }
    };
    // The digits that would take an excluder's last candidate. All do, if it has none left.
    let fatal = |used: u16| {
        let left = threats.iter().map(|digits| digits & !used);
        left.fold(0, |fatal, left| match left.count_ones() {
            0 => u16::MAX,
            1 => fatal | left,
            _ => fatal,
        })
    };
    let seconds = board.cells[base[1]] & !barred_by(0, first, 1) & !fatal(first);
    let Some(&third) = base.get(2) else {
        return seconds != 0;
    };
    ones(seconds).map(|digit| 1 << digit).any(|second| {
        let barred = barred_by(0, first, 2) | barred_by(1, second, 2) | fatal(first | second);
        board.cells[third] & !barred != 0
    })
}
