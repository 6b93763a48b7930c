//! Turns a block of 9x9 boards into digits, which the rule kernel reads.
//!
//! It says only whether every cell was in range. If not, the plain path reads the block again and
//! says which was not. The inner loop has no exit, so that it becomes vector code.

use super::element::ElementKind::{Float, Signed, Unsigned};
use super::form::Form;
use crate::format::Symbols;

const CELLS: usize = 81;

/// The cells of one board of each row, with `0` for a blank. `None` unless all are in range, and of
/// a type that NumPy or PyTorch writes by default.
pub(super) fn of(form: &Form, board: usize, symbols: Symbols, rows: &[u8]) -> Option<Vec<u8>> {
    let blank = match symbols {
        Symbols::Digits => 0,
        Symbols::Tokens => 1,
        Symbols::ZeroBased => -1,
        _ => return None,
    };
    if form.width() != CELLS * form.boards || form.element.is_big_endian {
        return None;
    }
    let boards = rows
        .chunks_exact(form.row_bytes())
        .map(|row| &row[form.place_of(board)]);
    match (form.element.kind, form.element.size) {
        (Unsigned, 1) => narrow(boards, blank, |[byte]| byte.into()),
        (Signed, 1) => narrow(boards, blank, |bytes| i8::from_le_bytes(bytes).into()),
        (Signed, 2) => narrow(boards, blank, |bytes| i16::from_le_bytes(bytes).into()),
        (Signed, 4) => narrow(boards, blank, |bytes| i32::from_le_bytes(bytes).into()),
        (Signed, 8) => narrow(boards, blank, i64::from_le_bytes),
        (Float, 4) => narrow(boards, blank, |bytes| {
            whole(f32::from_le_bytes(bytes).into())
        }),
        (Float, 8) => narrow(boards, blank, |bytes| whole(f64::from_le_bytes(bytes))),
        _ => None,
    }
}

/// A fraction or NaN is out of range.
fn whole(value: f64) -> i64 {
    let number = value as i32;
    if f64::from(number) == value {
        number.into()
    } else {
        i64::MIN
    }
}

fn narrow<'b, const SIZE: usize>(
    boards: impl ExactSizeIterator<Item = &'b [u8]>,
    blank: i64,
    number: impl Fn([u8; SIZE]) -> i64,
) -> Option<Vec<u8>> {
    let mut digits = Vec::with_capacity(CELLS * boards.len());
    let mut all_bits = 0;
    for board in boards {
        digits.extend(board.as_chunks().0.iter().map(|&bytes| {
            let digit = number(bytes).wrapping_sub(blank);
            all_bits |= digit;
            b'0'.wrapping_add(digit as u8)
        }));
    }
    let highest = digits.iter().fold(0, |highest, &digit| digit.max(highest));
    ((0..16).contains(&all_bits) && highest <= b'9').then_some(digits)
}
