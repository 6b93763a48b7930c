//! Writes a new board in the manner of the old one.

use crate::format::Symbols;
use crate::format::cells::{self, Piece};
use crate::format::list::{BoardList, is_list};
use crate::output::csv::push_number;
use crate::pipeline::entries::AnyBoard;

/// The symbols and the blank to write.
#[derive(Clone, Copy)]
pub(super) struct Spelling {
    pub(super) symbols: Symbols,
    pub(super) blank: u8,
    /// Whether the user chose the blank. If not, a list of numbers keeps its zeros.
    pub(super) is_chosen: bool,
}

impl Spelling {
    /// Where 0 is a symbol, it cannot be the blank.
    fn blank(self) -> u8 {
        if self.symbols.counts_from_zero() {
            b'.'
        } else {
            self.blank
        }
    }

    fn for_numbers(mut self) -> Self {
        if !self.is_chosen {
            self.blank = b'0';
        }
        self
    }

    fn write_character(self, value: u8, out: &mut Vec<u8>) {
        let number = self.symbols.number_for(value);
        let symbol = number.and_then(|number| char::from_digit(number.into(), 36));
        out.push(symbol.map_or(self.blank(), |symbol| symbol.to_ascii_uppercase() as u8));
    }

    /// Writes one cell as a number, unless it is a letter or a dot.
    pub(super) fn write_value(self, value: u8, out: &mut Vec<u8>) {
        match self.symbols.number_for(value) {
            Some(number) if self.symbols != Symbols::Letters => push_number(number.into(), out),
            _ => self.write_character(value, out),
        }
    }

    /// Writes the cells side by side. Tokens do not fit one character, and are set apart.
    #[inline]
    pub(super) fn write_text(self, board: &AnyBoard<'_>, out: &mut Vec<u8>) {
        match self.symbols {
            Symbols::Digits => board.write_text(self.blank, out),
            _ => self.write_part(board.values(), out),
        }
    }

    /// Writes one cell, or several side by side.
    pub(super) fn write_part(self, values: &[u8], out: &mut Vec<u8>) {
        if values.len() == 1 || self.symbols == Symbols::Tokens {
            return self.write_values(values, b" ", out);
        }
        values
            .iter()
            .for_each(|&value| self.write_character(value, out));
    }

    fn write_values(self, values: &[u8], gap: &[u8], out: &mut Vec<u8>) {
        for (index, &value) in values.iter().enumerate() {
            if index > 0 {
                out.extend_from_slice(gap);
            }
            self.write_value(value, out);
        }
    }
}

/// Replaces the cells of `old`, and keeps whatever stood between them. `is_in_list` says that a
/// bracket stands before it.
#[inline]
pub(super) fn respell_text(
    old: &[u8],
    is_in_list: bool,
    board: &AnyBoard<'_>,
    mut spelling: Spelling,
    out: &mut Vec<u8>,
) {
    let values = board.values();
    let run = (old.len() > values.len())
        .then(|| cells::runs(old).next())
        .flatten();
    let Some(run) = run.filter(|run| run.cells() == values.len()) else {
        return spelling.write_text(board, out);
    };
    if is_in_list || old.starts_with(b"[") {
        spelling = spelling.for_numbers();
    }
    let has_letters = old.iter().any(u8::is_ascii_uppercase);
    let mut at = 0;
    for (piece, values) in run.pieces.iter().zip(values.chunks(run.width)) {
        out.extend_from_slice(&old[at..piece.start]);
        at = piece.end;
        let old_piece = &old[piece.clone()];
        let is_float = Piece::of(old_piece) == Piece::Value
            && old_piece.len() > 1
            && old_piece.contains(&b'.');
        let number = spelling.symbols.number_for(values[0]);
        if is_float && number.is_none() && spelling.symbols.counts_from_zero() {
            out.extend_from_slice(b"nan");
        } else if is_float {
            push_number(number.unwrap_or(0).into(), out);
            out.extend_from_slice(b".0");
        } else if run.width == 1 && !has_letters {
            spelling.write_value(values[0], out);
        } else {
            values
                .iter()
                .for_each(|&value| spelling.write_character(value, out));
        }
    }
    out.extend_from_slice(&old[at..]);
}

/// Writes a new cell or row in place of the value `old`. `is_bare_json` says that it stands in JSON
/// without quotes.
pub(super) fn respell_part(
    old: &[u8],
    is_bare_json: bool,
    values: &[u8],
    spelling: Spelling,
    out: &mut Vec<u8>,
) {
    let style = ListStyle::of(old, values.len(), spelling);
    match values {
        _ if old.starts_with(b"[") => style.write_list(values, out),
        _ if !is_bare_json => spelling.write_part(values, out),
        [value] => style.write_item(*value, out),
        _ => {
            out.push(b'"');
            spelling.write_part(values, out);
            out.push(b'"');
        }
    }
}

/// Writes a new board in place of a JSON list, in its shape, or in place of a number, as a string.
pub(super) fn respell_json(
    old: &[u8],
    board: &AnyBoard<'_>,
    spelling: Spelling,
    out: &mut Vec<u8>,
) {
    let Some(list) = is_list(old).then(|| BoardList::read(old)).flatten() else {
        return write_json_text(board, spelling, out);
    };
    let values = board.values();
    let style = ListStyle::of(old, values.len(), spelling);
    if list.rows.len() < 2 {
        return style.write_list(values, out);
    }
    out.push(b'[');
    for (index, row) in values.chunks(board.shape().side()).enumerate() {
        if index > 0 {
            out.extend_from_slice(style.gap);
        }
        if old[1..].contains(&b'[') {
            style.write_list(row, out);
        } else {
            out.push(b'"');
            row.iter()
                .for_each(|&value| spelling.write_character(value, out));
            out.push(b'"');
        }
    }
    out.push(b']');
}

fn write_json_text(board: &AnyBoard<'_>, spelling: Spelling, out: &mut Vec<u8>) {
    out.push(b'"');
    spelling.write_text(board, out);
    out.push(b'"');
}

struct ListStyle {
    gap: &'static [u8],
    /// Whether every cell is a string.
    is_quoted: bool,
    spelling: Spelling,
}

impl ListStyle {
    fn of(old: &[u8], cells: usize, spelling: Spelling) -> Self {
        let has_spaces = old.windows(2).any(|pair| pair == b", ");
        let is_quoted = old.iter().filter(|&&byte| byte == b'"').count() == 2 * cells;
        Self {
            gap: if has_spaces { b", " } else { b"," },
            is_quoted,
            spelling: if is_quoted {
                spelling
            } else {
                spelling.for_numbers()
            },
        }
    }

    fn write_list(&self, values: &[u8], out: &mut Vec<u8>) {
        out.push(b'[');
        for (index, &value) in values.iter().enumerate() {
            if index > 0 {
                out.extend_from_slice(self.gap);
            }
            self.write_item(value, out);
        }
        out.push(b']');
    }

    fn write_item(&self, value: u8, out: &mut Vec<u8>) {
        if !self.is_quoted && value == 0 && self.spelling.symbols.counts_from_zero() {
            return out.extend_from_slice(b"null");
        }
        let mut cell = Vec::new();
        self.spelling.write_value(value, &mut cell);
        let is_number = !self.is_quoted && cell[0].is_ascii_digit();
        let quote: &[u8] = if is_number { b"" } else { b"\"" };
        out.extend_from_slice(&[quote, &cell, quote].concat());
    }
}
