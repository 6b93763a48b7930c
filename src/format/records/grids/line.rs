//! Tells what one line is in a file of grids.

use smallvec::SmallVec;

use super::margin::{Margin, is_heading};
use crate::format::cells::{self, MARKS, Piece, is_cell, is_cell_or_mark, push_value};
use crate::format::classify::{Classifier, LONGEST_ID, is_cell_character, unknown_blank};
use crate::format::sizes::SIDES;
use crate::format::skip::{
    has_only_separators, is_box_drawing, is_comment, is_label, is_list_frame, is_ruled_line,
};
use crate::text::{characters, count_bytes, count_characters, trim};

/// The row of the smallest board.
const SHORTEST_ROW: usize = SIDES[0];
/// No row is longer, in any spelling.
const LONGEST_LINE: usize = 1000;

/// Most rows are too short to be worth an allocation.
pub(super) type RowCells = SmallVec<[u8; 16]>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum LineKind {
    Empty,
    /// A comment, a ruled line or a list's frame.
    Filler,
    Label,
    /// A label, or a row that has become junk.
    Text,
    /// The cells of a row.
    Row(RowCells),
    /// An entry on one line, or something that is no label.
    Alone,
}

/// Judges the lines of a file whose rows mostly have `side` cells.
#[derive(Clone, Copy)]
pub(super) struct LineJudge {
    pub(super) classifier: Classifier,
    pub(super) side: usize,
    pub(super) margin: Margin,
}

impl LineJudge {
    pub(super) fn kind(self, raw: &[u8]) -> LineKind {
        if matches!(self.margin, Margin::EmptyFields(_)) {
            return self.kind_within_margin(self.margin.strip(raw));
        }
        if is_comment(trim(raw)) {
            return LineKind::Filler;
        }
        let row = self.kind_within_margin(self.margin.strip(raw));
        if self.is_usual_row(&row) {
            return row;
        }
        match self.kind_within_margin(raw) {
            _ if is_heading(raw, self.side) => LineKind::Filler,
            // Its label must not make up for a lost cell.
            LineKind::Row(_) => row,
            other => other,
        }
    }

    pub(super) fn is_usual_row(self, kind: &LineKind) -> bool {
        matches!(kind, LineKind::Row(cells) if count_characters(cells) == self.side)
    }

    fn kind_within_margin(self, raw: &[u8]) -> LineKind {
        if raw.len() == self.side && raw.iter().all(|&byte| is_cell(byte)) {
            return LineKind::Row(RowCells::from_slice(raw));
        }
        if raw.len() > LONGEST_LINE {
            return self.kind_of_long_line(trim(raw));
        }
        if let Some(cells) = self.delimited_row(raw).or_else(|| row_of_numbers(raw)) {
            return LineKind::Row(cells.into());
        }
        let line = trim(raw);
        // A row whose first cell became `#` is no comment.
        let is_damaged_row = line.len() == self.side && line[1..].iter().all(|&b| is_cell(b));
        if has_only_separators(line) {
            LineKind::Empty
        } else if is_comment(line) && !is_damaged_row || is_list_frame(line) {
            LineKind::Filler
        } else if is_label(line) {
            LineKind::Label
        } else if self.has_spaces_for_blanks(raw) {
            LineKind::Row(RowCells::from_slice(raw))
        } else {
            self.kind_by_cells(line)
        }
    }

    fn kind_of_long_line(self, line: &[u8]) -> LineKind {
        if is_comment(line) {
            LineKind::Filler
        } else if self.classifier.is_on_line(line) {
            LineKind::Alone
        } else {
            LineKind::Text
        }
    }

    fn kind_by_cells(self, line: &[u8]) -> LineKind {
        let cells = without_frame(line);
        let length = count_characters(&cells);
        let is_one_mark = cells.iter().all(|b| MARKS.contains(b) && *b == cells[0]);
        let strokes = count_bytes(&cells, |byte| matches!(byte, b'-' | b'='));
        let is_frame = 3 * strokes >= 2 * self.side && !cells.iter().any(u8::is_ascii_digit);
        if length == self.side && is_one_mark && !line.contains(&b'+') {
            LineKind::Row(cells.into())
        } else if cells.is_empty() || is_ruled_line(line) || is_frame {
            LineKind::Filler
        } else if self.is_whole_row(&cells, length) {
            LineKind::Row(cells.into())
        } else if self.classifier.is_on_line(line) {
            LineKind::Alone
        } else if self.is_damaged_row(&cells, length) && !is_date(line) && !self.is_id(line) {
            LineKind::Row(cells.into())
        } else {
            LineKind::Text
        }
    }

    /// Sixteen digits or more are as likely an id, unless the run checks boards that wide.
    fn is_whole_row(self, cells: &[u8], length: usize) -> bool {
        SIDES.contains(&length)
            && self.classifier.fits(cells, length)
            && (length == self.side || length < 16 || self.classifier.allows(length))
    }

    /// `S001`, unless it is as long as a row.
    fn is_id(self, line: &[u8]) -> bool {
        let letters = line.iter().take_while(|byte| is_word_letter(byte)).count();
        let is_number = line[letters..]
            .iter()
            .all(|byte| byte.is_ascii_digit() || b"-_:".contains(byte));
        letters > 0 && is_number && line.len() != self.side
    }

    /// Mostly cells and no word, or the right length with an unknown blank.
    fn is_damaged_row(self, cells: &[u8], length: usize) -> bool {
        let others = characters(cells).filter(|&c| !is_cell_character(c) && !is_digit_or_mark(c));
        let is_mostly_cells = 3 * others.count() <= length && length >= SHORTEST_ROW;
        // `53ab7....` or `53··7····`
        if length == self.side {
            return is_mostly_cells || unknown_blank(cells).is_some();
        }
        // `53..7...`, but not `No. 12345`.
        let has_word = cells.windows(2).any(|pair| pair.iter().all(is_word_letter));
        is_mostly_cells && !has_word
    }

    fn has_spaces_for_blanks(self, raw: &[u8]) -> bool {
        let has_gap = raw.len() == self.side || raw.windows(2).any(|pair| pair == b"  ");
        raw.len() <= self.side && has_gap && raw.iter().all(|&b| b == b' ' || b.is_ascii_digit())
    }

    /// A row of fields in which blanks may be empty, as a spreadsheet or Markdown writes it.
    fn delimited_row(self, raw: &[u8]) -> Option<Vec<u8>> {
        const MOST_MISSING: usize = 1;
        const MOST_EXTRA: usize = 3;
        let fewest = (self.side - MOST_MISSING).max(SHORTEST_ROW);
        let (delimiter, body) = match trim(raw) {
            [b'|', inner @ .., b'|'] if count_of(b'|', inner) + 1 == self.side => (b'|', inner),
            _ => {
                let delimiter = b",;\t".iter().find(|&&d| count_of(d, raw) + 1 >= fewest)?;
                (*delimiter, inside_brackets(raw))
            }
        };
        let fields = body.split(|&byte| byte == delimiter);
        let mut fields: Vec<&[u8]> = fields.map(|f| &f[cells::unwrap(f, 0..f.len())]).collect();
        if fields.len() == self.side + 1 && fields[self.side].is_empty() {
            fields.pop();
        }
        let mut cells = Vec::with_capacity(self.side);
        for field in &fields {
            push_value(field, &mut cells);
        }
        let others = characters(&cells).filter(|&c| !self.is_cell(c)).count();
        // A title in a spreadsheet's first cell is padded with empty fields.
        let is_title =
            fields[0].len() > 1 && others == 1 && fields[1..].iter().all(|f| f.is_empty());
        let is_board = fields.iter().any(|field| field.len() > cells::WIDEST_GROUP);
        let fits = (fewest..=self.side + MOST_EXTRA).contains(&fields.len());
        (fits && others <= 1 && !is_title && !is_board).then_some(cells)
    }

    fn is_cell(self, character: char) -> bool {
        let mut bytes = [0; 4];
        let bytes = character.encode_utf8(&mut bytes).as_bytes();
        is_cell_character(character) || self.classifier.fits(bytes, self.side)
    }
}

fn count_of(wanted: u8, text: &[u8]) -> usize {
    count_bytes(text, |byte| byte == wanted)
}

fn is_digit_or_mark(character: char) -> bool {
    u8::try_from(character).is_ok_and(is_cell_or_mark)
}

fn is_word_letter(byte: &u8) -> bool {
    byte.is_ascii_alphabetic() && !MARKS.contains(byte)
}

/// A row in which some cell takes several characters: `5.0`, `-1` or `12`.
fn row_of_numbers(raw: &[u8]) -> Option<Vec<u8>> {
    const FEWEST: usize = 7;
    let mut cells = Vec::new();
    let mut count = 0;
    let mut has_number = false;
    for piece in cells::pieces(raw).map(|piece| &raw[piece]) {
        match Piece::of(piece) {
            Piece::Value => push_value(piece, &mut cells),
            Piece::Stroke(_) => continue,
            _ => return None,
        }
        count += 1;
        has_number |= piece.len() > 1 && piece.is_ascii();
    }
    let is_comment = is_comment(trim(raw));
    (has_number && !is_comment && (FEWEST..=cells::WIDEST_GROUP + 1).contains(&count))
        .then_some(cells)
}

/// What is between a list's brackets, less any `name =` before them and any comment after.
fn inside_brackets(line: &[u8]) -> &[u8] {
    let Some(open) = line.iter().rposition(|byte| b"[({".contains(byte)) else {
        return line;
    };
    let before = &line[..open];
    if before.len() > LONGEST_ID || before.iter().any(|byte| b",#".contains(byte)) {
        return line;
    }
    let mut parts = line[open + 1..].split(|byte| b"])}".contains(byte));
    parts.next().unwrap_or_default()
}

fn comment_start(line: &[u8]) -> usize {
    let mut pairs = line.windows(2).enumerate().skip(SHORTEST_ROW);
    let comment = pairs.find(|(_, pair)| matches!(*pair, b" #" | b"\t#" | b"//"));
    comment.map_or(line.len(), |(at, _)| at)
}

/// What a row's line has besides the row: a comment, or whatever follows its last bracket.
pub(super) fn after_row(line: &[u8]) -> &[u8] {
    let bracket = line.iter().position(|byte| b"])}".contains(byte));
    let end = bracket
        .map_or(line.len(), |at| at + 1)
        .min(comment_start(line));
    let rest = &line[end..];
    let punctuation = rest.iter().take_while(|byte| b"])},; ".contains(byte));
    &rest[punctuation.count()..]
}

/// The characters of a row without its frame and any comment after it.
fn without_frame(line: &[u8]) -> Vec<u8> {
    let row = &line[..comment_start(line)];
    let cells: String = characters(row).filter(|&c| !is_frame(c)).collect();
    cells.into_bytes()
}

fn is_frame(character: char) -> bool {
    character.is_whitespace()
        || ",;|!+:[](){}\"'“”‘’".contains(character)
        || is_box_drawing(character)
}

/// Whether a line starts as `2024-01-31` does.
fn is_date(line: &[u8]) -> bool {
    let [b'1' | b'2', _, _, _, first, _, _, second, _, _, ..] = line else {
        return false;
    };
    first == second
        && b"-/.".contains(first)
        && count_bytes(&line[..10], |byte| byte.is_ascii_digit()) == 8
}
