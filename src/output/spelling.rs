//! Spells a new board in a file's own symbols, and in the manner of the text that it replaces.

use super::csv::push_number;
use crate::format::cells;
use crate::format::pieces::{self, CellRun, Piece};
use crate::format::{Symbols, cells_of_bytes};
use crate::sudoku::grid::Grid;

/// The blank of a rewritten puzzle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BlankMark {
    pub(crate) character: u8,
    /// Whether the user chose it. If not, a list of numbers keeps its zeros.
    pub(crate) is_chosen: bool,
}

/// The symbols and the blank to write.
#[derive(Clone, Copy)]
pub(crate) struct Spelling {
    pub(crate) symbols: Symbols,
    blank: BlankMark,
}

impl Spelling {
    pub(crate) fn new(symbols: Symbols, mut blank: BlankMark) -> Self {
        // Where 0 is a symbol, it cannot be the blank.
        if symbols.counts_from_zero() {
            blank.character = b'.';
        }
        Self { symbols, blank }
    }

    pub(crate) fn for_numbers(self) -> Self {
        if self.blank.is_chosen {
            return self;
        }
        let zero = BlankMark {
            character: b'0',
            is_chosen: false,
        };
        Self::new(self.symbols, zero)
    }

    /// A cell as a number. `None` for a blank where 0 is a symbol.
    pub(crate) fn number(self, value: u8) -> Option<u8> {
        let blank = (!self.symbols.counts_from_zero()).then_some(0);
        self.symbols.number_for(value).or(blank)
    }

    #[inline]
    fn character(self, value: u8) -> u8 {
        match self.symbols.number_for(value) {
            None => self.blank.character,
            Some(number @ 0..=9) => b'0' + number,
            Some(number) => b'A' + (number - 10),
        }
    }

    #[inline]
    fn write_characters(self, values: &[u8], out: &mut Vec<u8>) {
        match (self.symbols, values.try_into()) {
            (Symbols::Digits, Ok(cells)) => {
                out.extend_from_slice(&Grid(cells).to_text(self.blank.character))
            }
            _ => out.extend(values.iter().map(|&value| self.character(value))),
        }
    }

    /// Writes one cell that stands by itself: as a number, unless it is a letter or a mark.
    pub(crate) fn write_cell(self, value: u8, out: &mut Vec<u8>) {
        match self.symbols.number_for(value) {
            Some(number) if self.symbols != Symbols::Letters => push_number(number.into(), out),
            _ => out.push(self.character(value)),
        }
    }

    /// Writes a board, a row or a cell. Tokens do not fit one character, and are set apart.
    #[inline]
    pub(crate) fn write(self, values: &[u8], out: &mut Vec<u8>) {
        if values.len() > 1 && self.symbols != Symbols::Tokens {
            return self.write_characters(values, out);
        }
        for (index, &value) in values.iter().enumerate() {
            if index > 0 {
                out.push(b' ');
            }
            self.write_cell(value, out);
        }
    }

    pub(crate) fn text(self, values: &[u8]) -> Vec<u8> {
        let mut text = Vec::with_capacity(values.len());
        self.write(values, &mut text);
        text
    }

    /// Replaces the board in `old`, and keeps the quotes around it and the gaps between its cells.
    /// `is_in_list` says that a bracket stands before it.
    #[inline]
    pub(crate) fn respell(self, old: &[u8], is_in_list: bool, values: &[u8], out: &mut Vec<u8>) {
        // `\x05\x03\0…`, a byte for each cell.
        if old.len() == values.len() && cells_of_bytes(old).is_some() {
            let numbers = values.iter().map(|&value| self.number(value));
            return out.extend(numbers.map(|number| number.unwrap_or(u8::MAX)));
        }
        // `53..7…`
        if old.len() <= values.len() {
            return self.write(values, out);
        }
        // `5 3 . . 7 …` or `[5, 3, 0, …]`
        if let Some(run) = pieces::runs(old).find(|run| run.cells() == values.len()) {
            return self.respell_run(old, &run, is_in_list || old.starts_with(b"["), values, out);
        }
        // `'53..7…'`
        let inner = cells::unwrap(old, 0..old.len());
        if inner.len() != values.len() {
            return self.write(values, out);
        }
        out.extend_from_slice(&old[..inner.start]);
        self.write(values, out);
        out.extend_from_slice(&old[inner.end..]);
    }

    fn respell_run(self, old: &[u8], run: &CellRun, is_list: bool, new: &[u8], out: &mut Vec<u8>) {
        let spelling = if is_list { self.for_numbers() } else { self };
        let mut old_pieces = run.pieces.iter().map(|piece| &old[piece.clone()]);
        let is_in_characters = run.width > 1 || old_pieces.any(is_letter);
        let has_bare_numbers = is_list && !old.iter().any(|byte| b"\"'".contains(byte));
        let mut copied = 0;
        for (piece, values) in run.pieces.iter().zip(new.chunks(run.width)) {
            out.extend_from_slice(&old[copied..piece.start]);
            copied = piece.end;
            match (spelling.number(values[0]), is_float(&old[piece.clone()])) {
                _ if is_in_characters => spelling.write_characters(values, out),
                (None, true) => out.extend_from_slice(b"nan"),
                (Some(number), true) => {
                    push_number(number.into(), out);
                    out.extend_from_slice(b".0");
                }
                (None, false) if has_bare_numbers => out.extend_from_slice(b"null"),
                _ => spelling.write_cell(values[0], out),
            }
        }
        out.extend_from_slice(&old[copied..]);
    }
}

/// Whether a cell is a letter, other than the `x` that marks a blank.
fn is_letter(cell: &[u8]) -> bool {
    matches!(cell, [letter] if letter.is_ascii_alphabetic() && !cells::MARKS.contains(letter))
}

/// `5.0`
fn is_float(cell: &[u8]) -> bool {
    cell.len() > 1 && cell.contains(&b'.') && Piece::of(cell) == Piece::Value
}
