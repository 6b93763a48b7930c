//! The tokenizer: cuts text at the gaps between cells, and finds the runs of cells in it.

use std::ops::Range;

use super::cells::{
    WIDEST_GROUP, call_length, is_cell, is_cell_or_mark, is_null, push_value, whole_number,
};
use super::sizes::side_of;
use crate::text::{count_bytes, count_characters};

/// The cells of the smallest board. Fewer are never joined.
const FEWEST_CELLS: usize = 16;

/// The length of a key such as `"r1c1":` at the start of `text`, or else that of its first quote.
/// A key with room for a board is no gap.
fn key_length(text: &[u8]) -> usize {
    let mut name = text[1..].iter().take(FEWEST_CELLS);
    let Some(length) = name.position(|&byte| byte == text[0]) else {
        return 1;
    };
    match text[length + 2..] {
        // CSV doubles the quotes.
        [b':', ..] | [b'"', b':', ..] => length + 2,
        _ => 1,
    }
}

/// Each of these bytes is a gap.
const GAPS: &[u8] = b" \t\n\r,;:|!/[](){}`=<>#";
/// Each of these may start one.
const GAP_STARTS: &[u8] = b"\"'na\\\xc2\xe2";

#[derive(Clone, Copy)]
enum ByteKind {
    NoGap,
    Gap,
    GapStart,
}

const BYTE_KINDS: [ByteKind; 256] = {
    let mut kinds = [ByteKind::NoGap; 256];
    let mut index = 0;
    while index < GAPS.len() {
        kinds[GAPS[index] as usize] = ByteKind::Gap;
        index += 1;
    }
    index = 0;
    while index < GAP_STARTS.len() {
        kinds[GAP_STARTS[index] as usize] = ByteKind::GapStart;
        index += 1;
    }
    kinds
};

/// The length of what sets two cells apart at `at`, or 0.
#[inline(always)]
fn gap_length(text: &[u8], at: usize) -> usize {
    match BYTE_KINDS[usize::from(text[at])] {
        ByteKind::NoGap => 0,
        ByteKind::Gap => 1,
        ByteKind::GapStart => longer_gap_length(&text[at..]),
    }
}

fn longer_gap_length(text: &[u8]) -> usize {
    match text {
        [b'"' | b'\'', ..] => key_length(text),
        [b'n' | b'a', ..] => call_length(text),
        // A line end as JSON escapes it.
        [b'\\', b'n' | b'r' | b't', ..] => 2,
        [b'\\', ..] => 1,
        // A no-break space; curly quotes; box drawing.
        [0xc2, 0xa0, ..] => 2,
        [0xe2, 0x80, 0x98 | 0x99 | 0x9c | 0x9d, ..] | [0xe2, 0x94 | 0x95, _, ..] => 3,
        _ => 0,
    }
}

/// The pieces of `text` between its gaps.
pub(crate) fn pieces(text: &[u8]) -> impl Iterator<Item = Range<usize>> + Clone {
    let mut at = 0;
    std::iter::from_fn(move || {
        while at < text.len()
            && let length @ 1.. = gap_length(text, at)
        {
            at += length;
        }
        let start = at;
        while at < text.len() && gap_length(text, at) == 0 {
            at += 1;
        }
        (at > start).then_some(start..at)
    })
}

/// A quick test that is false only if no piece has `length` bytes. Such a piece would cover a whole
/// block of half that length.
pub(crate) fn may_have_piece_of(length: usize, text: &[u8]) -> bool {
    let mut blocks = text.chunks_exact(length.div_ceil(2));
    blocks.any(|block| count_bytes(block, |byte| (byte == b' ') | (byte == b',')) == 0)
}

/// Adds a value that stands for one row: `53..7....`, `53. .7. ...` or `5 3 0 0 7 0 0 0 0`.
pub(crate) fn push_row(row: &[u8], cells: &mut Vec<u8>) {
    const MOST_GROUPS: usize = 5;
    let is_spaced = pieces(row).nth(MOST_GROUPS).is_some();
    for piece in pieces(row).map(|at| &row[at]) {
        match Piece::of(piece) {
            Piece::Value if is_spaced => push_value(piece, cells),
            // `53.+.7.+...` has a joint between its boxes.
            _ => cells.extend(piece.iter().filter(|&&byte| byte != b'+')),
        }
    }
}

/// What a piece can be in a board.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Piece {
    /// One cell: a character, a small number or a null.
    Value,
    /// This many cells side by side: a box's width, or a row.
    Group(usize),
    /// A ruled line, which could also be a group of blanks.
    Stroke(usize),
    Other,
}

impl Piece {
    #[inline]
    pub(crate) fn of(piece: &[u8]) -> Self {
        match piece {
            [b'.' | b'0'..=b'9'] => Self::Value,
            _ => Self::of_any(piece),
        }
    }

    fn of_any(piece: &[u8]) -> Self {
        let length = count_characters(piece);
        let is_stroke = piece.iter().all(|byte| b"-+_".contains(byte));
        if is_stroke && (length > 1 || piece == b"+") {
            return Self::Stroke(length);
        }
        let is_group_of_digits = length > 2 && piece.iter().all(u8::is_ascii_digit);
        if length == 1 || is_null(piece) || !is_group_of_digits && whole_number(piece).is_some() {
            return Self::Value;
        }
        // `2857142.857142857`. A row that is longer than nine has letters, or many blanks.
        if length > 9
            && count_bytes(piece, |byte| byte == b'.') == 1
            && count_bytes(piece, |byte| byte.is_ascii_uppercase()) < 2
        {
            return Self::Other;
        }
        let mostly_cells = 2 * count_bytes(piece, is_cell_or_mark) > length;
        let is_lettered_row = matches!(length, 12 | 16 | 25)
            && piece.iter().all(|&b| b.is_ascii_uppercase() || is_cell(b));
        if length <= WIDEST_GROUP && (mostly_cells || is_lettered_row) {
            return Self::Group(length);
        }
        Self::Other
    }
}

/// Pieces of one kind in a row, with only gaps and ruled lines between them.
#[derive(Debug)]
pub(crate) struct CellRun {
    pub(crate) pieces: Vec<Range<usize>>,
    /// The cells in each piece.
    pub(crate) width: usize,
}

/// A run is cut here, which bounds its memory. It is a whole number of boards of most sizes.
const LONGEST_RUN: usize = 81 * 256;

impl CellRun {
    pub(crate) fn cells(&self) -> usize {
        self.pieces.len() * self.width
    }

    pub(crate) fn at(&self) -> Range<usize> {
        let start = self.pieces.first().map_or(0, |piece| piece.start);
        let end = self.pieces.last().map_or(0, |piece| piece.end);
        start..end
    }

    pub(crate) fn join(&self, text: &[u8]) -> Vec<u8> {
        let mut cells = Vec::with_capacity(self.cells());
        for piece in &self.pieces {
            match self.width {
                1 => push_value(&text[piece.clone()], &mut cells),
                _ => cells.extend_from_slice(&text[piece.clone()]),
            }
        }
        cells
    }

    /// Cuts it into runs of `cells` each, which must be a multiple of its width.
    pub(crate) fn split(&self, cells: usize) -> impl Iterator<Item = Self> {
        self.pieces.chunks(cells / self.width).map(|pieces| Self {
            pieces: pieces.to_vec(),
            width: self.width,
        })
    }

    /// Drops the ids and ratings around cells that are single digits, if there are too many.
    fn trim(&mut self, text: &[u8]) {
        let is_digit = |piece: &Range<usize>| matches!(text[piece.clone()], [c] if is_cell(c));
        let count = self.pieces.len();
        let digits = self.pieces.iter().filter(|piece| is_digit(piece)).count();
        if self.width > 1 || side_of(count).is_some() || digits < 81 {
            return;
        }
        let first = self.pieces.iter().position(is_digit).unwrap_or(0);
        let last = self.pieces.iter().rposition(is_digit).unwrap_or(0);
        self.pieces.truncate(last + 1);
        self.pieces.drain(..first);
    }

    fn has_plain_blanks(&self, text: &[u8]) -> bool {
        let mut recent = self.pieces.iter().rev().take(WIDEST_GROUP);
        recent.any(|piece| text[piece.clone()].iter().any(|byte| b".0".contains(byte)))
    }
}

/// The runs of `text` that have cells enough for a board of some size.
pub(crate) fn runs(text: &[u8]) -> impl Iterator<Item = CellRun> {
    let mut rest = pieces(text).peekable();
    std::iter::from_fn(move || {
        let mut run = CellRun {
            pieces: Vec::new(),
            width: 0,
        };
        loop {
            let next = rest.peek().cloned();
            let width = match next.clone().map(|piece| Piece::of(&text[piece])) {
                Some(Piece::Value) => group_width(text, &run, rest.clone()).unwrap_or(1),
                Some(Piece::Group(width)) => width,
                Some(Piece::Stroke(width)) if is_blank_group(text, &run, width) => width,
                Some(Piece::Stroke(_)) => {
                    rest.next();
                    continue;
                }
                Some(Piece::Other) | None => 0,
            };
            if width != run.width || run.pieces.len() == LONGEST_RUN {
                if run.cells() >= FEWEST_CELLS {
                    run.trim(text);
                    return Some(run);
                }
                run.pieces.clear();
                run.width = width;
            }
            let piece = next?;
            if width > 0 {
                run.pieces.push(piece);
            }
            rest.next();
        }
    })
}

/// `39.`, `-98` and `12` can be a number or a group of cells. Such a piece, the first of `rest`, is a
/// group if its neighbours are groups of its width.
fn group_width(
    text: &[u8],
    run: &CellRun,
    rest: impl Iterator<Item = Range<usize>>,
) -> Option<usize> {
    const FARTHEST: usize = 8;
    let mut rest = rest.map(|piece| &text[piece]).peekable();
    let first = *rest.peek()?;
    let width = first.len();
    if width == 1 || !first.iter().all(|&byte| is_cell_or_mark(byte)) {
        return None;
    }
    if run.width == width {
        return Some(width);
    }
    if run.cells() >= FEWEST_CELLS && run.width == 1 {
        return None;
    }
    let alike = rest.take(FARTHEST).take_while(|piece| piece.len() == width);
    let mut kinds = alike.map(Piece::of);
    kinds
        .any(|kind| kind == Piece::Group(width))
        .then_some(width)
}

/// Whether strokes are a group of blanks. Beside dots or zeros they are a ruled line.
fn is_blank_group(text: &[u8], run: &CellRun, width: usize) -> bool {
    if run.pieces.is_empty() {
        return matches!(width, 3 | 9);
    }
    width == run.width && width > 1 && !run.has_plain_blanks(text)
}

/// The cells of a field, if they are set apart in one way from its start to its end, or marked
/// with HoDoKu's `+`. A stray space in a puzzle is no such layout, and stays a fault.
pub(crate) fn join(text: &[u8]) -> Option<Vec<u8>> {
    let cells = count_bytes(text, is_cell);
    let others = text.len() - cells;
    if others == 0 || text.len() <= FEWEST_CELLS {
        return None;
    }
    if cells == 81 && count_bytes(text, |byte| byte == b'+') == others {
        return without_plus_signs(text);
    }
    pieces(text).nth(3)?;
    let run = runs(text).next()?;
    let is_frame = |piece: Range<usize>| matches!(Piece::of(&text[piece]), Piece::Stroke(_));
    let is_all = pieces(text)
        .filter(|piece| !run.at().contains(&piece.start))
        .all(is_frame);
    // `53  7    6  19…` has spaces for its blanks.
    let has_blank_spaces = text.len() == 81
        && side_of(run.cells()).is_none()
        && text.windows(2).any(|pair| pair == b"  ");
    (is_all && !has_blank_spaces).then(|| run.join(text))
}

/// HoDoKu writes `+` before a digit that was placed and not given.
fn without_plus_signs(text: &[u8]) -> Option<Vec<u8>> {
    let mut marked = text.split(|&byte| byte == b'+').skip(1);
    let all_digits = marked.all(|rest| matches!(rest, [b'1'..=b'9', ..]));
    all_digits.then(|| text.iter().copied().filter(|&b| b != b'+').collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_test_never_misses_a_long_piece() {
        let mut rng = fastrand::Rng::with_seed(27);
        for _ in 0..2000 {
            let symbol = |_| {
                *rng.choice(b"0123456789.abcdefghijklmnopqrstuvwxyz ,")
                    .unwrap()
            };
            let text = Vec::from_iter((0..200).map(symbol));
            let longest = pieces(&text).map(|piece| piece.len()).max().unwrap();
            assert!(may_have_piece_of(longest, &text));
        }
        assert!(!may_have_piece_of(65, "some words ".repeat(20).as_bytes()));
    }
    use crate::sudoku::testing::GOOD;

    fn spelled(cell: impl Fn(char) -> String, gap: &str, row_gap: &str) -> String {
        let cells: Vec<String> = GOOD.chars().map(cell).collect();
        let rows: Vec<String> = cells.chunks(9).map(|row| row.join(gap)).collect();
        rows.join(row_gap)
    }

    #[test]
    fn every_spelling_joins_to_the_same_cells() {
        let blank_as = |blank: &'static str| move |c: char| c.to_string().replace('.', blank);
        let float = |c: char| format!("{}.000e+00", c.to_digit(10).unwrap_or(0));
        for text in [
            spelled(String::from, " ", " "),
            spelled(String::from, "", "\n"),
            spelled(String::from, "", "\\n"),
            spelled(String::from, "", "\n---------\n"),
            spelled(String::from, " │ ", "\n├───┼───┤\n"),
            spelled(String::from, " | ", "\n---+---\n"),
            spelled(blank_as("null"), ", ", "], ["),
            spelled(blank_as("-1"), ",", ","),
            spelled(float, " ", "\n"),
            spelled(|c| format!("{}E+00", c.to_digit(10).unwrap_or(0)), " ", " "),
            spelled(
                |c| format!("np.int64({})", c.to_digit(10).unwrap_or(0)),
                ", ",
                ", ",
            ),
            spelled(|c| format!("'r1c1': {c}"), ", ", ", "),
            GOOD.replace('7', "+7"),
        ] {
            let joined = String::from_utf8(join(text.as_bytes()).expect(&text)).unwrap();
            assert_eq!(joined.replace(['0', '-'], "."), GOOD, "{text}");
        }
    }

    #[test]
    fn a_group_that_looks_like_a_number_is_a_group_among_groups() {
        for board in [
            "39.45.5.0".to_owned() + &GOOD[9..],
            GOOD[..78].to_owned() + "79.",
        ] {
            let groups: Vec<&[u8]> = board.as_bytes().chunks(3).collect();
            assert_eq!(join(&groups.join(&b' ')).unwrap(), board.as_bytes());
        }
        assert_eq!(
            join(b"12 .4 3. 12 21 43 43 21").unwrap(),
            b"12.43.1221434321"
        );
    }

    #[test]
    fn strokes_are_blanks_where_there_are_no_dots() {
        let board = format!("---{}", &GOOD[3..]).replace('.', "-");
        let groups: Vec<&[u8]> = board.as_bytes().chunks(3).collect();
        assert_eq!(join(&groups.join(&b' ')).unwrap(), board.as_bytes());
    }

    #[test]
    fn irregular_gaps_and_words_are_not_joined() {
        let words = format!("cells {}", spelled(String::from, " ", " "));
        for text in [GOOD.replace("19", "1 9"), GOOD.replace("7.", "7+."), words] {
            assert_eq!(join(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn ids_and_ratings_around_single_digits_are_no_cells() {
        let text = format!("12 {} 3.0", spelled(String::from, " ", " "));
        let run = runs(text.as_bytes()).next().unwrap();
        assert_eq!(run.join(text.as_bytes()), GOOD.as_bytes());
    }
}
