//! Reads the cells of a field as a board, or says why they are not one.

use super::cells::{UNREADABLE, is_cell, number_of};
use super::classify::{Class, Classifier, frequent_mark, unknown_blank};
use super::numbering::FileSymbols;
use super::sizes::side_of;
use super::{Field, Role, Sizes, Symbols};
use crate::board::{Board, Shape};
use crate::problem::Problem;
use crate::sudoku::grid::Grid;
use crate::text::{characters, count_bytes, count_characters};

/// How much of a malformed field is kept for the report.
const KEPT_BYTES: usize = 640;

/// A field that is no board of the size that is checked.
#[derive(Clone, Debug)]
pub(crate) struct Malformed {
    pub(crate) problem: Problem,
    /// The cells that hold bad characters, in a board of `shape`.
    pub(crate) cells: Vec<usize>,
    pub(crate) shape: Shape,
    pub(crate) detail: String,
    /// The start of its text.
    pub(crate) found: Vec<u8>,
    /// Its side, if it is a whole board of another size.
    pub(crate) other_side: Option<usize>,
}

/// Reads the fields of one file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Decoder {
    pub(crate) sizes: Sizes,
    pub(crate) symbols: FileSymbols,
}

impl Decoder {
    /// Whether 81 digits and dots mean what the rule kernel takes them to.
    pub(crate) fn suits_kernel(&self) -> bool {
        self.sizes.size.allows(9)
            && [Role::Puzzle, Role::Solution].map(|role| self.symbols.of(role, 9))
                == [Symbols::Digits; 2]
    }

    /// The value of each byte, for boards of one side. What is no cell gets a value too high.
    pub(crate) fn byte_values(&self, role: Role, side: usize) -> [u8; 256] {
        let symbols = self.symbols.of(role, side);
        std::array::from_fn(|byte| symbols.value_of(char::from(byte as u8)).unwrap_or(u8::MAX))
    }

    /// A fast path of [`Self::board`], for 81 digits and dots.
    #[inline]
    pub(crate) fn plain_grid(&self, field: &Field<'_>) -> Option<Grid> {
        let cells = <&[u8; 81]>::try_from(&*field.cells).ok()?;
        let is_plain =
            field.defect.is_none() && count_bytes(cells, is_cell) == 81 && self.suits_kernel();
        is_plain.then(|| Grid::from_checked(cells))
    }

    pub(crate) fn board(&self, field: &Field<'_>, role: Role) -> Result<Board, Box<Malformed>> {
        let text = &*field.cells;
        let length = count_characters(text);
        let shape = self.sizes.nearest(length);
        let symbols = self.symbols.of(role, shape.side());
        let mut bad_cells = Vec::new();
        if field.defect.is_none() && length == shape.cells() {
            match read_cells(text, symbols, shape) {
                Ok(board) => return Ok(board),
                Err(cells) => bad_cells = cells,
            }
        }
        let class = Classifier::new(self.sizes.size).classify(text);
        let mut other_side = None;
        let (problem, detail) = if let Some(defect) = &field.defect {
            (defect.problem, defect.detail.to_string())
        } else if class == Class::Rounded || is_rounded_in_full(text) && bad_cells.is_empty() {
            let advice = "a spreadsheet rounded it to a number; import the original as text";
            (Problem::NumberDamage, advice.into())
        } else if let Class::OtherSize { side, .. } = class {
            other_side = Some(side);
            let cells = shape.cells();
            let size = format!("{side}x{side}");
            let detail = format!("{length} cells, not {cells}: a {size} board? (--board {size})");
            (Problem::WrongLength, detail)
        } else if class == Class::Text && !super::classify::is_mostly_cells(text) {
            bad_cells.clear();
            (Problem::NotAPuzzle, explain_text(text).into())
        } else if length != shape.cells() {
            (Problem::WrongLength, explain_length(text, length, shape))
        } else {
            (
                Problem::BadCharacter,
                explain_cells(text, &bad_cells, symbols, shape),
            )
        };
        Err(Box::new(Malformed {
            problem,
            cells: bad_cells,
            shape,
            detail,
            found: shown(&text[..text.len().min(KEPT_BYTES)]),
            other_side,
        }))
    }
}

/// Takes the right number of cells, and fails with the bad ones.
fn read_cells(text: &[u8], symbols: Symbols, shape: Shape) -> Result<Board, Vec<usize>> {
    let mark = blank_mark(text, symbols, shape);
    let mut values = Vec::with_capacity(shape.cells());
    let mut bad_cells = Vec::new();
    for (index, character) in characters(text).enumerate() {
        match symbols.value_of(character) {
            _ if Some(character) == mark => values.push(0),
            Some(value) if usize::from(value) <= shape.side() => values.push(value),
            _ => bad_cells.push(index),
        }
    }
    Board::from_values(shape, values).ok_or(bad_cells)
}

/// The mark that stands for this board's blanks, if it has no `.` or `0` for them.
fn blank_mark(text: &[u8], symbols: Symbols, shape: Shape) -> Option<char> {
    if text.contains(&b'.') || !symbols.counts_from_zero() && text.contains(&b'0') {
        return None;
    }
    let mark = char::from(frequent_mark(text)?.0);
    let value = symbols.value_of(mark);
    let is_symbol = value.is_some_and(|value| usize::from(value) <= shape.side());
    (!is_symbol).then_some(mark)
}

/// Joined cells as people can read them, with a letter for each number from 10 to 25.
pub(crate) fn shown(text: &[u8]) -> Vec<u8> {
    if text.is_ascii() {
        return text.to_vec();
    }
    let cells: String = characters(text).map(shown_cell).collect();
    cells.into_bytes()
}

fn shown_cell(character: char) -> char {
    let Some(number) = number_of(character) else {
        return character;
    };
    let letter = u32::try_from(number)
        .ok()
        .and_then(|n| char::from_digit(n, 26));
    letter.map_or(UNREADABLE, |letter| letter.to_ascii_uppercase())
}

/// Whether this is how a spreadsheet prints a rounded number in full: 17 digits at most, then zeros.
fn is_rounded_in_full(text: &[u8]) -> bool {
    const SIGNIFICANT_DIGITS: usize = 17;
    (60..81).contains(&text.len())
        && text[0] != b'0'
        && text.iter().all(u8::is_ascii_digit)
        && text[SIGNIFICANT_DIGITS..].iter().all(|&byte| byte == b'0')
        && count_bytes(text, |byte| byte != b'0') > 1
}

fn has_whole_board(text: &[u8]) -> bool {
    text.split(|&byte| !is_cell(byte))
        .any(|run| run.len() == 81)
}

fn explain_text(text: &[u8]) -> &'static str {
    if text.is_empty() {
        "the field is empty"
    } else if has_whole_board(text) {
        "there is text around the puzzle"
    } else {
        "not digits and blanks"
    }
}

fn explain_length(text: &[u8], length: usize, shape: Shape) -> String {
    let cells = shape.cells();
    let cause = if length == 2 * cells {
        ": two grids run together?".into()
    } else if length == cells * shape.side() {
        ": a grid of pencilmarks?".into()
    } else if cells == 81 && 2 * length > cells && with_leading_zeros(text).is_some() {
        ": leading zeros lost when it was read as a number? (clean --repair)".into()
    } else if let Some(side) = side_of(length) {
        format!(": a damaged {side}x{side} board?")
    } else if has_whole_board(text) {
        ": there is text around the puzzle".into()
    } else {
        String::new()
    };
    let plural = if length == 1 { "" } else { "s" };
    format!("{length} cell{plural}, not {cells}{cause}")
}

fn explain_cells(text: &[u8], bad_cells: &[usize], symbols: Symbols, shape: Shape) -> String {
    let all: Vec<char> = characters(text).collect();
    let mut words = Vec::new();
    for &cell in bad_cells.iter().take(shape.side()) {
        words.push(format!(
            "{} is {}",
            shape.cell_name(cell),
            name_of(all[cell])
        ));
    }
    let mut detail = words.join("; ");
    if bad_cells.len() >= shape.side() {
        detail = format!("{}, like {} more cells", words[0], bad_cells.len() - 1);
    }
    let has_symbol = bad_cells
        .iter()
        .any(|&cell| all[cell].is_ascii_alphanumeric());
    if symbols != Symbols::Digits || has_symbol && shape.side() > 9 {
        return format!(
            "{detail}; reading {} (see --symbols)",
            symbols.description(shape.side())
        );
    }
    if let Some((mark, _)) = frequent_mark(text).filter(|_| text.iter().any(|b| b".0".contains(b)))
    {
        return format!(
            "'{}' is a blank only in an entry without '.' or '0'",
            char::from(mark)
        );
    }
    if bad_cells.len() >= shape.side() && unknown_blank(text).is_some() {
        return format!("{detail}; write blanks as '.' or '0'");
    }
    detail
}

fn name_of(character: char) -> String {
    match number_of(character) {
        Some(number) if !character.is_ascii() => number.to_string(),
        _ if character == UNREADABLE => "an unreadable value".into(),
        _ if character.is_ascii_graphic() => format!("'{character}'"),
        _ => format!("U+{:04X}", u32::from(character)),
    }
}

/// The 9x9 puzzle that `text` was, if all it has lost is its leading zeros.
pub(crate) fn with_leading_zeros(text: &[u8]) -> Option<Grid> {
    let is_number = *text.first()? != b'0' && text.iter().all(u8::is_ascii_digit);
    if !is_number || text.len() >= 81 {
        return None;
    }
    let mut padded = [b'0'; 81];
    padded[81 - text.len()..].copy_from_slice(text);
    Some(Grid::from_checked(&padded))
}
