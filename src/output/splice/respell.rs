//! Writes a new board, or a part of one, in place of a value of JSON.

use crate::format::list::{BoardList, is_list};
use crate::output::spelling::Spelling;
use crate::pipeline::entries::AnyBoard;

/// Writes a new cell or row in place of the value `old`. `is_bare_json` says that it stands in JSON
/// without quotes.
pub(crate) fn respell_part(
    old: &[u8],
    is_bare_json: bool,
    values: &[u8],
    spelling: Spelling,
    out: &mut Vec<u8>,
) {
    let style = ListStyle::of(old, values.len(), spelling);
    match values {
        _ if old.starts_with(b"[") => style.write_list(values, out),
        _ if !is_bare_json => spelling.write(values, out),
        [value] => style.write_item(*value, out),
        _ => write_string(values, spelling, out),
    }
}

/// Writes a new board in place of a JSON list, in its shape, or in place of a number, as a string.
pub(crate) fn respell_json(
    old: &[u8],
    board: &AnyBoard<'_>,
    spelling: Spelling,
    out: &mut Vec<u8>,
) {
    let values = board.values();
    let Some(list) = is_list(old).then(|| BoardList::read(old)).flatten() else {
        return write_string(values, spelling, out);
    };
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
            write_string(row, spelling, out);
        }
    }
    out.push(b']');
}

fn write_string(values: &[u8], spelling: Spelling, out: &mut Vec<u8>) {
    out.push(b'"');
    spelling.write(values, out);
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
        if !self.is_quoted && self.spelling.number(value).is_none() {
            return out.extend_from_slice(b"null");
        }
        let mut cell = Vec::new();
        self.spelling.write_cell(value, &mut cell);
        let is_number = !self.is_quoted && cell[0].is_ascii_digit();
        let quote: &[u8] = if is_number { b"" } else { b"\"" };
        out.extend_from_slice(&[quote, &cell, quote].concat());
    }
}
