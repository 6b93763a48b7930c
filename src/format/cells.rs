//! The spellings of one cell.
//!
//! Whatever the spelling, the cells are joined to text with one character for each. A number that
//! takes several characters, such as `12`, becomes one character of a private range, and `-1` becomes
//! the mark `-`.

use std::ops::Range;

use super::sizes::side_of;
use crate::text::{INVISIBLE, count_bytes, count_characters, strip};

/// Other marks for a blank. One counts only where it stands for all of a board's blanks.
pub(crate) const MARKS: &[u8] = b"_-*?xX";

/// How often a mark must occur in a 9x9 board to be its blank.
pub(crate) const FEWEST_MARKS: usize = 9;

/// The widest group of cells: a row of the largest board.
pub(crate) const WIDEST_GROUP: usize = 25;

/// The character that stands for the number 0. Its neighbours stand for the numbers around it.
const NUMBER_ORIGIN: i64 = 0xe400;
const NUMBERS: Range<i64> = -1000..5000;

/// Stands for a value that is no cell and no small whole number.
pub(crate) const UNREADABLE: char = '\u{fffd}';

const QUOTES: &[&[u8]] = &[
    b"\"",
    b"'",
    b"`",
    "“".as_bytes(),
    "”".as_bytes(),
    "‘".as_bytes(),
    "’".as_bytes(),
];

/// Whether a byte is a digit or a dot.
#[inline]
pub(crate) fn is_cell(byte: u8) -> bool {
    byte.is_ascii_digit() | (byte == b'.')
}

pub(crate) fn is_cell_or_mark(byte: u8) -> bool {
    is_cell(byte) || MARKS.contains(&byte)
}

/// Whether a byte sets the words of a line apart.
#[inline(always)]
pub(crate) fn is_separator(byte: u8) -> bool {
    static SEPARATORS: [bool; 256] = {
        let bytes = b" \t,;:|#\"'";
        let mut table = [false; 256];
        let mut index = 0;
        while index < bytes.len() {
            table[bytes[index] as usize] = true;
            index += 1;
        }
        table
    };
    SEPARATORS[usize::from(byte)]
}

/// Shrinks a field past spaces, quotes, and the `=` of a spreadsheet's `="004…"`.
pub(crate) fn unwrap(text: &[u8], at: Range<usize>) -> Range<usize> {
    let mut inner = strip(text, at.clone(), INVISIBLE);
    if text[inner.clone()].starts_with(b"=\"") {
        inner.start += 1;
    }
    inner = strip(text, inner, QUOTES);
    inner = strip(text, inner, INVISIBLE);
    // Among the 81 characters of a board, spaces and a stray quote are cells, even at its ends.
    let is_quoted = matches!(text[at.clone()], [b'"', .., b'"']);
    let padded = if is_quoted {
        at.start + 1..at.end - 1
    } else {
        at
    };
    let is_other = |byte: u8| !is_cell(byte) & (byte != b' ');
    if padded.len() == 81
        && (1..81).contains(&inner.len())
        && count_bytes(&text[padded.clone()], is_other) <= 1
    {
        return padded;
    }
    inner
}

/// Adds the cell that a number stands for.
pub(crate) fn push_number(number: i64, cells: &mut Vec<u8>) {
    if (0..=9).contains(&number) {
        return cells.push(b'0' + number as u8);
    }
    if number == -1 {
        return cells.push(b'-');
    }
    let mut character = UNREADABLE;
    if NUMBERS.contains(&number) {
        character = char::from_u32((NUMBER_ORIGIN + number) as u32).unwrap_or(UNREADABLE);
    }
    push_character(character, cells);
}

/// The number that a digit, or a character of [`push_number`], stands for.
pub(crate) fn number_of(character: char) -> Option<i64> {
    if let Some(digit) = character.to_digit(10) {
        return Some(digit.into());
    }
    let number = i64::from(u32::from(character)) - NUMBER_ORIGIN;
    NUMBERS.contains(&number).then_some(number)
}

fn push_character(character: char, cells: &mut Vec<u8>) {
    cells.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}

/// Adds a value that stands for one cell. Nothing is a blank, and a word becomes one bad character.
pub(crate) fn push_value(value: &[u8], cells: &mut Vec<u8>) {
    if let [cell] = value {
        cells.push(*cell);
    } else if value.is_empty() || is_null(value) {
        cells.push(b'.');
    } else if let Some(number) = whole_number(value) {
        push_number(number, cells);
    } else if count_characters(value) == 1 {
        cells.extend_from_slice(value);
    } else {
        push_character(UNREADABLE, cells);
    }
}

/// How often a mark must occur among this many cells to be their blank.
pub(crate) fn fewest_marks(cells: usize) -> usize {
    match side_of(cells) {
        Some(side) if side < 9 => cells / FEWEST_MARKS,
        _ => FEWEST_MARKS,
    }
}

pub(crate) fn is_null(value: &[u8]) -> bool {
    matches!(value, b"null" | b"None" | b"NaN" | b"nan")
}

/// Reads `12`, `-1`, and the `5.`, `5.0`, `7E+00` and `np.int64(7)` that NumPy and pandas write.
pub(crate) fn whole_number(value: &[u8]) -> Option<i64> {
    const LONGEST: usize = 32;
    const MOST_DIGITS: usize = 18;
    const EXACT_DIGITS: usize = f64::DIGITS as usize;
    let value = match call_length(value) {
        0 => value,
        length => value[length..].strip_suffix(b")")?,
    };
    let digits = value.strip_prefix(b"-").unwrap_or(value);
    if !digits.first()?.is_ascii_digit() || value.len() > LONGEST {
        return None;
    }
    let whole = digits.iter().take_while(|b| b.is_ascii_digit()).count();
    if whole == digits.len() {
        let is_padded = whole > 2 && digits[0] == b'0';
        if is_padded || whole > MOST_DIGITS {
            return None;
        }
        let size = digits
            .iter()
            .fold(0, |n, digit| 10 * n + i64::from(digit & 15));
        return Some(if value[0] == b'-' { -size } else { size });
    }
    if whole > 2 || !matches!(digits[whole..], [b'.', ..] | [b'e' | b'E', b'+', ..]) {
        return None;
    }
    // `0.123`, as a table of features has by the hundred.
    if let [b'.', .., b'1'..=b'9'] = digits[whole..]
        && digits.len() <= EXACT_DIGITS
        && digits[whole + 1..].iter().all(u8::is_ascii_digit)
    {
        return None;
    }
    let number: f64 = str::from_utf8(value).ok()?.parse().ok()?;
    (number.fract() == 0.0 && number.abs() < NUMBERS.end as f64).then_some(number as i64)
}

/// The length of a call such as `np.int64(` or `array(` at the start of `text`, or 0.
pub(super) fn call_length(text: &[u8]) -> usize {
    const LONGEST: usize = 12;
    if !text.starts_with(b"np.") && !text.starts_with(b"array(") {
        return 0;
    }
    let bracket = text.iter().take(LONGEST).position(|&byte| byte == b'(');
    bracket.map_or(0, |at| at + 1)
}
