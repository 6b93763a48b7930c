//! Tells what one line is in a file of grids.

use smallvec::SmallVec;

use super::margin::{Margin, is_heading};
use crate::format::cells::{self, UNREADABLE, WIDEST_GROUP, is_cell, is_cell_or_mark, push_value};
use crate::format::classify::{Classifier, LONGEST_ID, is_cell_character, unknown_blank};
use crate::format::pieces::{self, push_row};
use crate::format::sizes::SIDES;
use crate::format::skip::{
    has_only_separators, is_comment, is_label, is_list_frame, is_placeholder, is_ruled_line,
};
use crate::text::{characters, count_bytes, count_characters, trim};

/// No row is longer, in any spelling.
const LONGEST_LINE: usize = 1000;

/// Most rows are too short to be worth an allocation.
pub(super) type RowCells = SmallVec<[u8; 16]>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum LineKind {
    Empty,
    /// A comment, a ruled line or a list's frame.
    Filler,
    /// `Grid 01`
    Label,
    /// Another label, or a row that has become junk.
    Text,
    Row(RowCells),
    /// An entry on one line.
    Entry,
}

/// Judges the lines of a file whose rows mostly have `side` cells.
#[derive(Clone, Copy)]
pub(super) struct LineJudge {
    pub(super) classifier: Classifier,
    pub(super) side: usize,
    pub(super) margin: Margin,
    /// Whether its rows look like `53--7----`. Nine dashes are then a row, and no ruled line.
    pub(super) has_marks_for_blanks: bool,
}

impl LineJudge {
    pub(super) fn kind(self, raw: &[u8]) -> LineKind {
        let line = trim(raw);
        if self.margin == Margin::NONE
            && self.side == 9
            && line.len() == 9
            && line.iter().all(|&b| is_cell(b))
        {
            return LineKind::Row(RowCells::from_slice(line));
        }
        if self.margin == Margin::LeftLabels && is_heading(raw, self.side) {
            return LineKind::Filler;
        }
        // `#3..7....` is a row with a bad cell.
        if is_comment(line) && !(line.len() == self.side && line[1..].iter().all(|&b| is_cell(b))) {
            return LineKind::Filler;
        }
        if is_label(line) {
            return LineKind::Label;
        }
        let cells = self.cells(raw);
        if raw.len() <= LONGEST_LINE && self.is_row(&cells, line) {
            LineKind::Row(cells)
        } else if has_only_separators(line) {
            LineKind::Empty
        } else if is_frame(line) {
            LineKind::Filler
        // A failed download leaves `<html>` or `null` where a grid should be.
        } else if self.classifier.is_on_line(line) || line[0] == b'<' || is_placeholder(line) {
            LineKind::Entry
        } else {
            LineKind::Text
        }
    }

    pub(super) fn is_usual_row(self, kind: &LineKind) -> bool {
        matches!(kind, LineKind::Row(cells) if count_characters(cells) == self.side)
    }

    /// What a line would hold as a row.
    pub(super) fn cells(self, raw: &[u8]) -> RowCells {
        let (row, _) = split_row(self.margin.strip(&raw[..raw.len().min(LONGEST_LINE)]));
        // `53  7    ` is a row with unknown blanks.
        let is_bare = row.len() == self.side && row.iter().all(|&b| is_cell(b) || b == b' ');
        if is_bare && (!row.contains(&b' ') || row.windows(2).any(|pair| pair == b"  ")) {
            return RowCells::from_slice(row);
        }
        let mut cells = Vec::with_capacity(self.side);
        match self.fields(row) {
            Some(fields) => fields
                .iter()
                .for_each(|field| push_value(field, &mut cells)),
            None => push_row(row, &mut cells),
        }
        cells.into()
    }

    /// The fields of `5,3,,,7,,,,` or `| 5 | 3 |   | …`, in which a blank is nothing.
    fn fields(self, row: &[u8]) -> Option<Vec<&[u8]>> {
        let row = match trim(row) {
            [b'|', inner @ .., b'|'] => inner,
            _ => row,
        };
        let splits_it = |delimiter: &u8| {
            let count = 1 + count_bytes(row, |byte| byte == *delimiter);
            count >= SIDES[0] && count.abs_diff(self.side) <= 1
        };
        let delimiter = b",;\t|".iter().copied().find(splits_it)?;
        let fields = row.split(|&byte| byte == delimiter);
        let mut fields =
            Vec::from_iter(fields.map(|field| &field[cells::unwrap(field, 0..field.len())]));
        if fields.len() > self.side {
            fields.pop_if(|last| last.is_empty());
        }
        // A table's row has longer values.
        fields
            .iter()
            .all(|field| field.len() <= WIDEST_GROUP)
            .then_some(fields)
    }

    fn is_row(self, cells: &[u8], line: &[u8]) -> bool {
        let length = count_characters(cells);
        if is_ruled_line(line) && (!self.has_marks_for_blanks || line.contains(&b'+')) {
            return false;
        }
        // Sixteen digits or more are as likely an id, unless the run checks boards that wide.
        let may_be_side = length == self.side || length < 16 || self.classifier.allows(length);
        if SIDES.contains(&length) && may_be_side && self.classifier.fits(cells, length) {
            return length == self.side || cells.iter().any(|&cell| is_cell(cell));
        }
        let is_known = |c: char| is_cell_character(c) || u8::try_from(c).is_ok_and(is_cell_or_mark);
        let unknown = characters(cells).filter(|&c| !is_known(c)).count();
        if length == self.side {
            // `53O.7....` or `53··7····`. A word, as in a sheet's `Title,,,,,,,,`, is no bad cell.
            let has_word = characters(cells).any(|cell| cell == UNREADABLE);
            return (3 * unknown <= length || unknown_blank(cells).is_some())
                && !has_word
                && !is_frame(line);
        }
        // `53..7...`, but not the date `2024-01-31`.
        let is_plain =
            |&cell: &u8| is_cell(cell) || self.has_marks_for_blanks && is_cell_or_mark(cell);
        length >= SIDES[0]
            && length.abs_diff(self.side) == 1
            && cells.iter().all(is_plain)
            && !is_frame(line)
    }
}

/// `+---+---+`, `.-----.-----.`, `|   |   |` or `];`
fn is_frame(line: &[u8]) -> bool {
    let strokes = count_bytes(line, |byte| matches!(byte, b'-' | b'='));
    let has_no_digits = !line.iter().any(u8::is_ascii_alphanumeric);
    is_ruled_line(line)
        || is_list_frame(line)
        || has_no_digits && 2 * strokes > line.len()
        || pieces::pieces(line).next().is_none()
}

/// The row on a line, and what follows it. `grid = [[5, 3, …], # top` has the row `5, 3, …`.
pub(super) fn split_row(line: &[u8]) -> (&[u8], &[u8]) {
    let mut pairs = line.windows(2).skip(SIDES[0]);
    let comment = pairs.position(|pair| matches!(pair, b" #" | b"\t#" | b"//"));
    let (row, rest) = line.split_at(comment.map_or(line.len(), |at| SIDES[0] + at));
    let last_of = |brackets: &[u8]| row.iter().rposition(|byte| brackets.contains(byte));
    let Some(open) = last_of(b"[{").filter(|&open| open <= LONGEST_ID) else {
        return (row, rest);
    };
    let close = row[open..].iter().position(|byte| b"]}".contains(byte));
    let close = close.map_or(row.len(), |at| open + at);
    // `[5 3 0][0 7 0][0 0 0]` has brackets for its boxes.
    if row[..open].contains(&b']') && !row[..open].contains(&b'=') {
        return (row, rest);
    }
    let punctuation = line[close..]
        .iter()
        .take_while(|byte| b"])},; ".contains(byte));
    (&row[open + 1..close], &line[close + punctuation.count()..])
}
