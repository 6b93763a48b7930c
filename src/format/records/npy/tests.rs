//! The vector path against its plain twin.

use fastrand::Rng;

use super::digits;
use super::element::{Element, ElementKind};
use super::form::Form;
use crate::format::decode::Decoder;
use crate::format::numbering::FileSymbols;
use crate::format::numbering::FirstBoards;
use crate::format::{Layout, ReadOptions, Role, Symbols};

const TYPES: [(ElementKind, usize); 7] = [
    (ElementKind::Unsigned, 1),
    (ElementKind::Signed, 1),
    (ElementKind::Signed, 2),
    (ElementKind::Signed, 4),
    (ElementKind::Signed, 8),
    (ElementKind::Float, 4),
    (ElementKind::Float, 8),
];

/// An array's form and symbols, and whether its blank is -1.
#[derive(Debug)]
struct Numbered(Form, Symbols, bool);

fn random_form(rng: &mut Rng) -> Numbered {
    let (kind, size) = TYPES[rng.usize(..TYPES.len())];
    let element = Element {
        kind,
        size,
        is_big_endian: false,
    };
    let form = Form {
        element,
        shape: vec![81],
        boards: 1,
    };
    match rng.u8(..4) {
        0 => Numbered(form, Symbols::Tokens, false),
        2 if kind != ElementKind::Unsigned => Numbered(form, Symbols::ZeroBased, true),
        _ => Numbered(form, Symbols::Digits, false),
    }
}

fn push_minus_one(element: Element, rows: &mut Vec<u8>) {
    let start = rows.len();
    element.push_number(1, rows);
    let bytes = &mut rows[start..];
    match element.kind {
        ElementKind::Float => bytes[element.size - 1] |= 0x80,
        _ => bytes.fill(0xff),
    }
}

fn push_board(
    Numbered(form, symbols, has_minus_ones): &Numbered,
    blanks: usize,
    rng: &mut Rng,
    rows: &mut Vec<u8>,
) {
    let mut digits = [0; 81];
    digits[blanks..].fill_with(|| rng.u8(1..=9));
    rng.shuffle(&mut digits);
    for digit in digits {
        match symbols.number_for(digit) {
            None if *has_minus_ones => push_minus_one(form.element, rows),
            number => form.element.push_number(number.unwrap_or(0), rows),
        }
    }
}

/// Flips a bit, or puts a number near the edge of the range in a cell.
fn damage(element: Element, rng: &mut Rng, rows: &mut [u8]) {
    let mut value = Vec::new();
    match rng.u8(..3) {
        0 => return rows[rng.usize(..rows.len())] ^= 1 << rng.u8(..8),
        1 => push_minus_one(element, &mut value),
        _ => element.push_number(rng.u8(..13), &mut value),
    }
    let cell = rng.usize(..rows.len() / element.size);
    rows[cell * element.size..][..element.size].copy_from_slice(&value);
}

/// The digits of the plain path, if it finds only digits and blanks.
fn plain_digits(Numbered(form, symbols, _): &Numbered, rows: &[u8]) -> Option<String> {
    let options = ReadOptions {
        symbols: Some(*symbols),
        ..ReadOptions::default()
    };
    let decoder = Decoder {
        sizes: options.sizes,
        symbols: FileSymbols::detect(&FirstBoards::default(), &options, &mut Layout::default()),
    };
    let mut text = String::new();
    for row in rows.chunks(form.row_bytes()) {
        let grid = decoder
            .board(&form.field(row, 0, &mut Vec::new()), Role::Puzzle)
            .ok()?;
        text += &grid.to_string().replace('.', "0");
    }
    Some(text)
}

fn fast_digits(Numbered(form, symbols, _): &Numbered, rows: &[u8]) -> Option<String> {
    String::from_utf8(digits::of(form, 0, *symbols, rows)?).ok()
}

#[test]
fn valid_boards_become_the_digits_of_the_plain_path() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..1000 {
        let form = random_form(&mut rng);
        let mut rows = Vec::new();
        for _ in 0..rng.usize(1..10) {
            let blanks = if rng.bool() { 0 } else { rng.usize(9..=81) };
            push_board(&form, blanks, &mut rng, &mut rows);
        }
        let plain = plain_digits(&form, &rows);
        assert!(plain.is_some(), "{form:?}");
        assert_eq!(fast_digits(&form, &rows), plain, "{form:?}");
    }
}

#[test]
fn damage_never_becomes_digits_that_the_plain_path_would_not_give() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..20_000 {
        let form = random_form(&mut rng);
        let mut rows = Vec::new();
        for _ in 0..rng.usize(1..6) {
            push_board(&form, rng.usize(7..40), &mut rng, &mut rows);
        }
        damage(form.0.element, &mut rng, &mut rows);
        if let Some(fast) = fast_digits(&form, &rows) {
            assert_eq!(Some(fast), plain_digits(&form, &rows), "{form:?}");
        }
    }
}
