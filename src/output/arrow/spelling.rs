//! Spells a new board as text, in its file's symbols and in the manner of the text it replaces.

use serde::de::IgnoredAny;

use crate::format::cells::{self, CellRun};
use crate::format::{Symbols, cells_of_bytes};
use crate::text::characters;

/// How the cells of one board are written.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub(super) side: usize,
    symbols: Symbols,
    blank: u8,
}

impl Style {
    pub(super) fn new(side: usize, symbols: Symbols, blank: u8) -> Self {
        let is_usable = blank != 0 && !symbols.counts_from_zero();
        Self {
            side,
            symbols,
            blank: if is_usable { blank } else { b'.' },
        }
    }

    /// A cell as a number. `None` for a blank where 0 is a symbol.
    pub(super) fn number(self, value: u8) -> Option<u8> {
        let blank = (!self.symbols.counts_from_zero()).then_some(0);
        self.symbols.number_for(value).or(blank)
    }

    /// Whether joined cells stand for these values.
    pub(super) fn reads_as(self, cells: &[u8], values: &[u8]) -> bool {
        let read = characters(cells).map(|cell| self.symbols.value_of(cell));
        read.eq(values.iter().copied().map(Some))
    }

    /// Cells side by side. Tokens need a space between them.
    pub(super) fn spell(self, values: &[u8]) -> Vec<u8> {
        if self.symbols != Symbols::Tokens {
            return values.iter().map(|&value| self.character(value)).collect();
        }
        let tokens: Vec<Vec<u8>> = values.iter().map(|&value| self.digits(value)).collect();
        tokens.join(&b' ')
    }

    fn character(self, value: u8) -> u8 {
        match self.symbols.number_for(value) {
            None => self.blank,
            Some(number @ 0..=9) => b'0' + number,
            Some(number) => b'A' + (number - 10),
        }
    }

    fn digits(self, value: u8) -> Vec<u8> {
        match self.symbols.number_for(value) {
            Some(number) => number.to_string().into_bytes(),
            None => vec![self.blank],
        }
    }

    /// Replaces the board in `old`, and keeps the quotes around it and the gaps between its cells.
    pub(super) fn respell(self, old: &[u8], values: &[u8]) -> Vec<u8> {
        if !old.starts_with(b"b'") && cells_of_bytes(old).is_some() {
            return values
                .iter()
                .map(|&value| self.number(value).unwrap_or(u8::MAX))
                .collect();
        }
        if cells::join(old).is_some()
            && let Some(run) = cells::runs(old).find(|run| run.cells() == values.len())
        {
            return self.respell_run(old, &run, values);
        }
        let inner = cells::unwrap(old, 0..old.len());
        if inner.len() != values.len() {
            return self.spell(values);
        }
        [&old[..inner.start], &self.spell(values), &old[inner.end..]].concat()
    }

    fn respell_run(self, old: &[u8], run: &CellRun, values: &[u8]) -> Vec<u8> {
        let has_letters = run
            .pieces
            .iter()
            .any(|piece| is_letter(&old[piece.clone()]));
        let is_list_of_numbers =
            old.contains(&b'[') && !old.iter().any(|byte| b"\"'".contains(byte));
        let mut new = Vec::with_capacity(old.len());
        let mut copied = 0;
        for (piece, values) in run.pieces.iter().zip(values.chunks(run.width)) {
            new.extend_from_slice(&old[copied..piece.start]);
            copied = piece.end;
            match *values {
                [value] if has_letters => new.push(self.character(value)),
                [value] if is_list_of_numbers => match self.number(value) {
                    Some(number) => new.extend_from_slice(number.to_string().as_bytes()),
                    None => new.extend_from_slice(b"null"),
                },
                [value] => new.extend(self.digits(value)),
                _ => new.extend(values.iter().map(|&value| self.character(value))),
            }
        }
        new.extend_from_slice(&old[copied..]);
        new
    }

    /// `text` if it is a JSON string, list or object, and otherwise the board as a string.
    pub(super) fn ensure_json(self, text: Vec<u8>, values: &[u8]) -> Vec<u8> {
        let is_number = text
            .trim_ascii_start()
            .first()
            .is_some_and(u8::is_ascii_digit);
        if !is_number && serde_json::from_slice::<IgnoredAny>(&text).is_ok() {
            return text;
        }
        [b"\"", &self.spell(values)[..], b"\""].concat()
    }
}

/// Whether a cell is a letter, other than the `x` that marks a blank.
fn is_letter(cell: &[u8]) -> bool {
    matches!(cell, [letter] if letter.is_ascii_alphabetic() && !cells::MARKS.contains(letter))
}
