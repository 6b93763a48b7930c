//! Reads a list as a board, in the spelling of JSON, Python or NumPy.
//!
//! A list is read as text wherever it stands. So it means the same in a JSON document, in an Arrow
//! column, and in the CSV that pandas makes of either.

use super::cells::{WIDEST_GROUP, is_null, push_value};
use super::pieces::push_row;
use super::sizes::MOST_CELLS;
use crate::text::{count_characters, trim};

/// The longest row of a board, with room for damage.
const LONGEST_ROW: usize = WIDEST_GROUP + 5;
/// The most bytes of cells in one board. Pencilmarks fit, and so are named in the report.
const MOST_BYTES: usize = 4 * MOST_CELLS;
/// A shorter string is one cell.
const SHORTEST_ROW: usize = 4;

/// A list that holds no more than one board can.
#[derive(Debug, Default)]
pub(crate) struct BoardList {
    pub(crate) cells: Vec<u8>,
    /// The number of cells in each row. A flat list has one row.
    pub(crate) rows: Vec<usize>,
    /// Where in `cells` the next row starts.
    row_start: usize,
}

pub(crate) fn is_list(text: &[u8]) -> bool {
    matches!(text, [b'[', .., b']'] | [b'{', .., b'}'])
}

enum Token<'t> {
    Open,
    Close,
    Cell(&'t [u8]),
    Row(&'t [u8]),
}

impl BoardList {
    /// `None` if it is a list of several boards, or of other things.
    pub(crate) fn read(text: &[u8]) -> Option<Self> {
        let mut list = Self::default();
        // A row ends with one bracket. Two in a row end a board.
        let mut closed = 0;
        for token in tokens(text) {
            match token {
                Token::Close => list.end_row(),
                _ if closed > 1 && list.rows.len() > 1 => return None,
                Token::Open => list.end_row(),
                Token::Cell(cell) => push_value(cell, &mut list.cells),
                Token::Row(row) => {
                    list.end_row();
                    push_row(row, &mut list.cells);
                    list.end_row();
                }
            }
            closed = if matches!(token, Token::Close) {
                closed + 1
            } else {
                0
            };
            if list.cells.len() > MOST_BYTES {
                return None;
            }
        }
        let has_long_row = list.rows.iter().any(|&length| length > LONGEST_ROW);
        (list.rows.len() < 2 || !has_long_row).then_some(list)
    }

    fn end_row(&mut self) {
        if self.row_start < self.cells.len() {
            self.rows
                .push(count_characters(&self.cells[self.row_start..]));
            self.row_start = self.cells.len();
        }
    }
}

/// The brackets and the items of a list. Keys, `dtype=int8` and the names of calls are left out.
fn tokens(mut text: &[u8]) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        loop {
            let (token, length) = match *text.first()? {
                b'[' | b'{' => (Some(Token::Open), 1),
                b']' | b'}' => (Some(Token::Close), 1),
                b'"' | b'\'' => string(text),
                byte if ends_word(byte) => (None, 1),
                _ => word(text),
            };
            text = &text[length..];
            if token.is_some() && !matches!(text, [b':' | b'(', ..]) {
                return token;
            }
        }
    })
}

fn ends_word(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b",;:()[]{}".contains(&byte)
}

fn string(text: &[u8]) -> (Option<Token<'_>>, usize) {
    let Some(length) = memchr::memchr(text[0], &text[1..]) else {
        return word(text);
    };
    let content = trim(&text[1..=length]);
    let token = match content.len() < SHORTEST_ROW || is_null(content) {
        true => Token::Cell(content),
        false => Token::Row(content),
    };
    (Some(token), length + 2)
}

fn word(text: &[u8]) -> (Option<Token<'_>>, usize) {
    let length = text.iter().position(|&byte| ends_word(byte));
    let word = &text[..length.unwrap_or(text.len())];
    // `[530070000, 600195000, …]`
    let is_row = word.len() == 9 && word.iter().all(u8::is_ascii_digit);
    let token = match word {
        _ if word.contains(&b'=') => None,
        _ if is_row => Some(Token::Row(word)),
        _ => Some(Token::Cell(word)),
    };
    (token, word.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<(String, Vec<usize>)> {
        let list = BoardList::read(text.as_bytes())?;
        Some((String::from_utf8(list.cells).unwrap(), list.rows))
    }

    #[test]
    fn each_spelling_gives_its_cells_and_rows() {
        for (text, cells, rows) in [
            (r#"[5, "3", null, "", "None", -1]"#, "53...-", &[6][..]),
            ("[[5 3]\n [0 7]]", "5307", &[2, 2]),
            (
                "[array([5, 3], dtype=int8), array([np.int64(7)])]",
                "537",
                &[2, 1],
            ),
            ("{'grid': ['53..', '6 . . 1']}", "53..6..1", &[4, 4]),
            ("[530070000, 6]", "5300700006", &[9, 1]),
        ] {
            assert_eq!(read(text), Some((cells.into(), rows.into())), "{text}");
        }
    }

    #[test]
    fn several_boards_are_not_one() {
        let strings = format!("{:?}", ["1".repeat(31), "2".repeat(31)]);
        let long = format!("{:?}", [1; 2501]);
        for text in ["[[[1], [2]], [[3], [4]]]", &strings, &long] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
