//! Reads the text of one field as a grid, or says why it is not one.

use std::ops::Range;

use super::{Field, Flaw};
use crate::problem::Problem;
use crate::sudoku::grid::{Cell, Cells, Grid};
use crate::text::{INVISIBLE, characters, count_characters, strip};

/// Other marks for a blank. One counts in an entry that has it nine times and has no `.` or `0`.
pub(super) const MARKS: &[u8] = b"_-*?xX";

/// Text at least this long, and mostly cells, is taken for a damaged grid and never for a title.
pub(super) const GRID_LIKE: usize = 16;

/// A field that is not 81 cells.
#[derive(Clone, Debug)]
pub(crate) struct Malformed {
    pub(crate) problem: Problem,
    pub(crate) cells: Cells,
    pub(crate) detail: String,
    /// The start of its text.
    pub(crate) found: Vec<u8>,
}

#[inline]
pub(super) fn is_cell(byte: u8) -> bool {
    byte.is_ascii_digit() | (byte == b'.')
}

/// Whether a byte sets the words of a line apart.
#[inline(always)]
pub(super) fn is_separator(byte: u8) -> bool {
    static SEPARATORS: [bool; 256] = {
        let (bytes, mut table, mut i) = (b" \t,;:|#\"'", [false; 256], 0);
        while i < bytes.len() {
            table[bytes[i] as usize] = true;
            i += 1;
        }
        table
    };
    SEPARATORS[usize::from(byte)]
}

fn count(text: &[u8], test: impl Fn(u8) -> bool) -> usize {
    // Byte-wide sums let the compiler use whole vectors.
    text.chunks(255)
        .map(|part| usize::from(part.iter().map(|&byte| u8::from(test(byte))).sum::<u8>()))
        .sum()
}

/// The commonest of [`MARKS`], if it occurs nine times or more, and how often.
fn frequent_mark(text: &[u8]) -> Option<(u8, usize)> {
    if text.len() - count(text, is_cell) < 9 {
        return None;
    }
    MARKS
        .iter()
        .map(|&mark| (mark, count(text, |byte| byte == mark)))
        .max_by_key(|pair| pair.1)
        .filter(|pair| pair.1 >= 9)
}

/// The character that stands wherever the text has no cell, if that is always the same one, as in a
/// puzzle whose blanks are `·` or `o`.
pub(super) fn sole_stranger(text: &[u8]) -> Option<char> {
    let mut strangers = characters(text).filter(|&c| !u8::try_from(c).is_ok_and(is_cell));
    strangers
        .next()
        .filter(|&first| strangers.all(|other| other == first))
}

/// Whether more than half of the characters are digits and blanks, or what must be meant as blanks.
pub(super) fn is_mostly_cells(text: &[u8]) -> bool {
    let (cells, length) = (count(text, is_cell), count_characters(text));
    2 * (cells + frequent_mark(text).map_or(0, |pair| pair.1)) > length
        || cells >= 8
            && length > 64
            && sole_stranger(text).is_some_and(|c| !c.is_ascii() || !is_separator(c as u8))
}

/// The runs of 81 cells or more.
fn long_runs(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut at = 80;
    std::iter::from_fn(move || {
        // Such a run cannot lie between two places that are 81 apart.
        while at < text.len() {
            let start = text[..=at]
                .iter()
                .rposition(|&byte| !is_cell(byte))
                .map_or(0, |before| before + 1);
            let end = at + text[at..].iter().take_while(|&&byte| is_cell(byte)).count();
            at = end + 81;
            if end >= start + 81 {
                return Some(&text[start..end]);
            }
        }
        None
    })
}

/// Whether text that is not checked has a whole puzzle in it, with both clues and blanks.
pub(crate) fn hides_puzzle(text: &[u8]) -> bool {
    long_runs(text).any(|run| run.len() < 100 && (9..run.len() - 8).contains(&count_blanks(run)))
}

pub(super) fn is_grid_like(text: &[u8]) -> bool {
    text.len() >= GRID_LIKE && is_mostly_cells(text) || is_rounded(text)
}

pub(super) fn count_blanks(text: &[u8]) -> usize {
    count(text, |byte| (byte == b'.') | (byte == b'0'))
        + frequent_mark(text).map_or(0, |pair| pair.1)
}

pub(super) fn is_full_grid(text: &[u8]) -> bool {
    text.len() == 81 && count(text, |byte| (b'1'..=b'9').contains(&byte)) == 81
}

/// Whether this is a large number in scientific notation, such as `4.30E+78` or `4,3e78`.
pub(super) fn is_rounded(text: &[u8]) -> bool {
    let Some(e) = text
        .iter()
        .take(32)
        .position(|byte| byte.eq_ignore_ascii_case(&b'e'))
    else {
        return false;
    };
    let (signed, exponent) = text[e + 1..]
        .strip_prefix(b"+")
        .map_or((false, &text[e + 1..]), |rest| (true, rest));
    let digits = |text: &[u8]| !text.is_empty() && text.iter().all(u8::is_ascii_digit);
    let mantissa = match &text[..e] {
        [b'1'..=b'9'] => signed || exponent.len() == 2,
        [b'1'..=b'9', b'.' | b',', fraction @ ..] => digits(fraction),
        _ => false,
    };
    mantissa && (2..=3).contains(&exponent.len()) && digits(exponent) && exponent[0] != b'0'
}

/// Whether this is what a spreadsheet prints for a rounded number in full: at most 17 digits, then zeros.
fn is_rounded_in_full(text: &[u8]) -> bool {
    (60..81).contains(&text.len())
        && text[0] != b'0'
        && text.iter().all(u8::is_ascii_digit)
        && text[17..].iter().all(|&byte| byte == b'0')
        && count(text, |byte| byte != b'0') > 1
}

const QUOTES: &[&[u8]] = &[
    b"\"",
    b"'",
    b"`",
    "“".as_bytes(),
    "”".as_bytes(),
    "‘".as_bytes(),
    "’".as_bytes(),
];

/// Shrinks a field past spaces, quotes, and the `=` of a spreadsheet's `="004…"`.
pub(super) fn unwrap(text: &[u8], at: Range<usize>) -> Range<usize> {
    let mut inner = strip(text, at.clone(), INVISIBLE);
    inner.start += usize::from(text[inner.clone()].starts_with(b"=\""));
    let inner = strip(text, strip(text, inner, QUOTES), INVISIBLE);
    // In 81 characters, a quote or space at either end is a bad cell, and worth naming as one.
    if at.len() == 81 && inner.len() == 80 {
        at
    } else {
        inner
    }
}

/// The runs of `text[range]` between separators.
pub(super) fn tokens(
    text: &[u8],
    range: Range<usize>,
    is_gap: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let (text, mut at) = (&text[..range.end], range.start);
    std::iter::from_fn(move || {
        let start = at + text[at..].iter().position(|&byte| !is_gap(byte))?;
        at = text[start..]
            .iter()
            .position(|&byte| is_gap(byte))
            .map_or(text.len(), |length| start + length);
        Some(start..at)
    })
}

/// What may stand between the cells or rows of one grid.
pub(super) fn is_spacer(byte: u8) -> bool {
    matches!(
        byte,
        b' ' | b'\t'
            | b'\n'
            | b'\r'
            | b','
            | b';'
            | b'|'
            | b'/'
            | b'['
            | b']'
            | b'('
            | b')'
            | b'\''
            | b'"'
    )
}

/// Joins cells that are set apart singly, in threes or in rows. Groups of mixed sizes are no such
/// layout, so a stray space in a puzzle stays a fault.
pub(super) fn join_groups(text: &[u8]) -> Option<Vec<u8>> {
    if text.len() - count(text, is_cell) < 8 || count(text, is_spacer) < 8 {
        return None;
    }
    if let Some(cells) = join_floats(text).filter(|cells| cells.len() > 64) {
        return Some(cells);
    }
    let groups =
        || tokens(text, 0..text.len(), is_spacer).map(|group| &text[strip(text, group, QUOTES)]);
    let width = groups().next()?.len();
    let regular = matches!(width, 1 | 3 | 9) && groups().all(|group| group.len() == width);
    let joined: Vec<u8> = groups()
        .take_while(|_| regular)
        .flatten()
        .copied()
        .collect();
    (joined.len() >= GRID_LIKE && is_mostly_cells(&joined)).then_some(joined)
}

/// The digit of `5.`, `5.0` or `5.000e+00`, as NumPy and pandas write it.
fn float_digit(value: &[u8]) -> Option<u8> {
    let [digit @ b'0'..=b'9', b'.', zeros @ ..] = value.strip_suffix(b"e+00").unwrap_or(value)
    else {
        return None;
    };
    zeros.iter().all(|&byte| byte == b'0').then_some(*digit)
}

/// The cells, if the text is nothing but such numbers.
pub(super) fn join_floats(text: &[u8]) -> Option<Vec<u8>> {
    tokens(text, 0..text.len(), is_spacer)
        .map(|number| float_digit(&text[number]))
        .collect()
}

/// Adds a value that stands for one cell. Nothing is a blank, and anything else that is longer than a
/// character and no whole number becomes one bad character.
pub(super) fn push_cell(value: &[u8], cells: &mut Vec<u8>) {
    match value {
        [] | b"null" | b"None" | b"NaN" | b"nan" => cells.push(b'.'),
        [cell] => cells.push(*cell),
        _ if count_characters(value) == 1 => cells.extend_from_slice(value),
        _ => match float_digit(value) {
            Some(digit) => cells.push(digit),
            None => cells.extend_from_slice("\u{fffd}".as_bytes()),
        },
    }
}

pub(crate) fn read(field: &Field<'_>) -> Result<Grid, Malformed> {
    let text = &*field.cells;
    let malformed = |problem, cells, detail| Malformed {
        problem,
        cells,
        detail,
        found: text[..text.len().min(256)].to_vec(),
    };
    if let Some(Flaw(problem, detail)) = &field.flaw {
        return Err(malformed(*problem, Cells::default(), detail.to_string()));
    }
    if let (Ok(cells), true) = (
        text.try_into(),
        text.len() == 81 && count(text, is_cell) == 81,
    ) {
        return Ok(Grid::from_checked(cells));
    }
    let length = count_characters(text);
    let (problem, detail) = if text.is_empty() {
        (Problem::NotAPuzzle, "the field is empty".into())
    } else if is_rounded(text) || is_rounded_in_full(text) {
        (
            Problem::NumberDamage,
            "a spreadsheet rounded it to a number; import the original as text".into(),
        )
    } else if !is_mostly_cells(text) && !is_large_board(text) {
        (
            Problem::NotAPuzzle,
            if hides_puzzle(text) {
                "there is text around the puzzle"
            } else {
                "not digits and blanks"
            }
            .into(),
        )
    } else if length != 81 {
        (Problem::WrongLength, explain_length(text, length))
    } else {
        return read_marked(text)
            .map_err(|(cells, detail)| malformed(Problem::BadCharacter, cells, detail));
    };
    Err(malformed(problem, Cells::default(), detail))
}

/// A 16x16 or 25x25 board, which may be mostly letters.
pub(super) fn is_large_board(text: &[u8]) -> bool {
    matches!(text.len(), 256 | 625)
        && text
            .iter()
            .all(|&byte| is_cell(byte) || byte.is_ascii_uppercase())
}

/// Reads 81 characters that are not all digits and dots.
fn read_marked(text: &[u8]) -> Result<Grid, (Cells, String)> {
    let frequent = frequent_mark(text).map(|pair| char::from(pair.0));
    let mark = frequent.filter(|_| !text.contains(&b'.') && !text.contains(&b'0'));
    let (mut grid, mut bad, mut words) = (Grid::EMPTY, Cells::default(), Vec::new());
    characters(text).enumerate().for_each(|(index, character)| {
        let (cell, byte) = (Cell(index as u8), u8::try_from(character).unwrap_or(0));
        if is_cell(byte) {
            grid.0[index] = byte.saturating_sub(b'0');
        } else if Some(character) != mark {
            bad.insert(cell);
            words.push(match character {
                '\u{fffd}' => format!("{cell} is an unreadable value"),
                _ if character.is_ascii_graphic() => format!("{cell} is '{character}'"),
                _ => format!("{cell} is U+{:04X}", u32::from(character)),
            });
        }
    });
    if bad.is_empty() {
        return Ok(grid);
    }
    if let (Some(frequent), None) = (frequent, mark) {
        words = vec![format!(
            "'{frequent}' is a blank only in an entry without '.' or '0'"
        )];
    } else if bad.len() >= 9 && sole_stranger(text).is_some() {
        words = vec![format!(
            "{}, like {} more cells; write blanks as '.' or '0'",
            words[0],
            bad.len() - 1
        )];
    }
    Err((bad, words.join("; ")))
}

fn explain_length(text: &[u8], length: usize) -> String {
    let cause = match length {
        16 => ": a 4x4 board?",
        36 => ": a 6x6 board?",
        162 => ": two grids run together?",
        256 => ": a 16x16 board?",
        625 => ": a 25x25 board?",
        729 => ": a grid of pencilmarks?",
        _ if length > 40 && with_leading_zeros(text).is_some() => {
            ": leading zeros lost when it was read as a number? (clean --repair)"
        }
        _ if long_runs(text).any(|run| run.len() == 81) => ": there is text around the puzzle",
        _ => "",
    };
    format!(
        "{length} cell{}, not 81{cause}",
        if length == 1 { "" } else { "s" }
    )
}

/// The puzzle that `text` was, if all it has lost is its leading zeros.
pub(crate) fn with_leading_zeros(text: &[u8]) -> Option<Grid> {
    let shortened =
        text.len() < 81 && *text.first()? != b'0' && text.iter().all(u8::is_ascii_digit);
    shortened.then(|| {
        let mut padded = [b'0'; 81];
        padded[81 - text.len()..].copy_from_slice(text);
        Grid::from_checked(&padded)
    })
}

/// New cells for a field.
#[derive(Clone, Copy)]
pub(crate) struct Spelling {
    pub(crate) grid: Grid,
    pub(crate) blank: u8,
    /// Whether the user chose the blank. If not, a list of numbers keeps its zeros.
    pub(crate) insist: bool,
}

/// Writes new cells, keeping whatever stood between the old ones.
pub(super) fn respell(old: &[u8], new: Spelling, out: &mut Vec<u8>) {
    let is_old_cell = |byte: u8| is_cell(byte) || MARKS.contains(&byte);
    if old.len() <= 81 || count(old, is_old_cell) != 81 {
        return out.extend_from_slice(&new.grid.to_text(new.blank));
    }
    let blank = if old.starts_with(b"[") && !new.insist {
        b'0'
    } else {
        new.blank
    };
    let mut cells = new.grid.to_text(blank).into_iter();
    out.extend(old.iter().map(|&byte| {
        if is_old_cell(byte) {
            cells.next().unwrap_or(byte)
        } else {
            byte
        }
    }));
}
