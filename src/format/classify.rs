//! The one answer to "is this a board?".

use super::cells::{MARKS, fewest_marks, is_cell, number_of};
use super::pieces;
use super::sizes::{BoardSize, SIDES, side_of};
use crate::text::{characters, count_bytes, count_characters};

/// Text this long, and mostly cells, is what is left of a board, and never a title or a label.
const SHORTEST_FRAGMENT: usize = 16;
/// A fragment longer than half a 9x9 board is never an id.
pub(crate) const LONGEST_ID: usize = 40;
/// A board that has lost more than a fifth of its cells is a fragment.
const FIFTHS_OF_A_BOARD: usize = 4;
/// A board with at most one blank in this many cells is nearly full.
const NEARLY_FULL: usize = 10;
/// A board with an unknown blank has at least this many digits.
const FEWEST_DIGITS: usize = 8;
/// More of the letters `a` to `f` than this make digits a hash.
const MOST_HEX_LETTERS: usize = 8;

/// No program prints a floating-point number with more characters.
const LONGEST_NUMBER: usize = 36;

/// What some text is, once its cells have been joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// Words, a short number, or nothing.
    Text,
    /// Zeros and ones, as mark the clues of a puzzle.
    Mask,
    /// A board that a spreadsheet has rounded to a number such as `4.30E+78`.
    Rounded,
    /// Mostly cells, but too few for a board. A long id or a hash looks the same.
    Fragment,
    /// A whole board, of a size that this run does not check.
    OtherSize { side: usize, fill: Fill },
    /// A board, intact or damaged. It is `whole` if it has the right number of cells.
    Board { fill: Fill, whole: bool },
}

/// How many blanks a board has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fill {
    Sparse,
    /// As many as damage could leave in a solution.
    NearlyFull,
    Full,
}

impl Class {
    /// The fill of a board of any size.
    pub(crate) fn fill(self) -> Option<Fill> {
        match self {
            Self::Board { fill, .. } | Self::OtherSize { fill, .. } => Some(fill),
            _ => None,
        }
    }

    pub(crate) fn is_board(self) -> bool {
        self.fill().is_some()
    }

    pub(crate) fn is_full(self) -> bool {
        self.fill() == Some(Fill::Full)
    }

    /// Whether it is a board, or may be what is left of one.
    pub(crate) fn may_be_board(self) -> bool {
        self != Self::Text
    }
}

/// Classifies text for a run with some size of board.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Classifier {
    size: BoardSize,
}

impl Classifier {
    pub(crate) fn new(size: BoardSize) -> Self {
        Self { size }
    }

    /// The side that a damaged board is measured against.
    pub(crate) fn usual_side(self) -> usize {
        match self.size {
            BoardSize::Fixed(shape) => shape.side(),
            BoardSize::Any => 9,
        }
    }

    /// The fewest cells of a damaged board.
    pub(crate) fn shortest_board(self) -> usize {
        let side = self.usual_side().min(9);
        (side * side * FIFTHS_OF_A_BOARD).div_ceil(5)
    }

    pub(crate) fn allows(self, side: usize) -> bool {
        self.size.allows(side)
    }

    fn is_classic(self) -> bool {
        self.size == BoardSize::default()
    }

    pub(crate) fn classify(self, text: &[u8]) -> Class {
        if is_rounded(text) {
            return Class::Rounded;
        }
        if text.len() < SHORTEST_FRAGMENT.min(self.shortest_board()) {
            return Class::Text;
        }
        let length = count_characters(text);
        if let Some(side) = side_of(length).filter(|&side| self.fits(text, side)) {
            let fill = fill_of(text, length);
            return if is_mask(text) {
                Class::Mask
            } else if self.size.allows(side) {
                Class::Board { fill, whole: true }
            } else {
                Class::OtherSize { side, fill }
            };
        }
        if is_fraction(text) || !is_mostly_cells(text) && !self.is_lettered(text) {
            return Class::Text;
        }
        let is_hash = self.is_classic()
            && count_bytes(text, |byte| (b'a'..=b'f').contains(&byte)) > MOST_HEX_LETTERS;
        if length < self.shortest_board() || is_hash {
            return Class::Fragment;
        }
        Class::Board {
            fill: fill_of(text, length),
            whole: length == self.usual_side().pow(2),
        }
    }

    /// Whether cells of this class are a board or what is left of one, wherever they stand. Ids,
    /// timestamps and long lists of small numbers are mostly digits too.
    pub(crate) fn shows_board(self, class: Class, cells: &[u8]) -> bool {
        let has_dots = || memchr::memmem::find(cells, b"..").is_some();
        match class {
            Class::Text | Class::Mask => false,
            Class::Rounded | Class::OtherSize { .. } => true,
            Class::Board { .. } => self.has_length_of_board(count_characters(cells)) || has_dots(),
            Class::Fragment => {
                let is_hash = cells.iter().any(u8::is_ascii_lowercase);
                cells.len() > LONGEST_ID && !is_hash || has_dots()
            }
        }
    }

    /// At most a fifth too long for the largest board, or a whole number of 9x9 boards.
    fn has_length_of_board(self, length: usize) -> bool {
        let largest = SIDES.into_iter().rfind(|&side| self.size.allows(side));
        5 * length <= 6 * largest.unwrap_or(9).pow(2) || length.is_multiple_of(81)
    }

    /// Whether a line has a board in any spelling, or what may be left of one.
    pub(crate) fn is_on_line(self, line: &[u8]) -> bool {
        self.finds_on_line(line, |class, _| class.may_be_board())
    }

    /// Whether a line has something that [`Self::shows_board`].
    pub(crate) fn is_shown_on_line(self, line: &[u8]) -> bool {
        self.finds_on_line(line, |class, cells| self.shows_board(class, cells))
    }

    fn finds_on_line(self, line: &[u8], test: impl Fn(Class, &[u8]) -> bool) -> bool {
        let passes = |cells: &[u8]| test(self.classify(cells), cells);
        let has_spaces_for_blanks =
            line.len() >= self.shortest_board() && unknown_blank(line).is_some();
        pieces::pieces(line).any(|piece| passes(&line[piece]))
            || pieces::runs(line).any(|run| passes(&run.join(line)))
            || has_spaces_for_blanks && passes(line)
    }

    /// Whether every character can be a cell of a board with this side.
    pub(crate) fn fits(self, text: &[u8], side: usize) -> bool {
        let highest_digit = b'0' + side.min(9) as u8;
        let is_plain = |byte: u8| (byte == b'.') | (b'0'..=highest_digit).contains(&byte);
        if count_bytes(text, is_plain) == text.len() {
            return true;
        }
        let has_letters = side > 9 || self.size.allows(side) && !self.is_classic();
        let has_both_cases = text.iter().any(u8::is_ascii_lowercase)
            && text.iter().any(|&b| b.is_ascii_uppercase() && b != b'X');
        characters(text).all(|character| match number_of(character) {
            Some(number) => (0..=side as i64).contains(&number),
            None if character == '.' || is_mark(character) => true,
            None => {
                let letter = character.to_digit(36).map(|value| value as usize - 10);
                has_letters && !has_both_cases && letter.is_some_and(|letter| letter < side)
            }
        })
    }

    /// Whether it may be a damaged board of a size that has letters, in a run that checks those.
    fn is_lettered(self, text: &[u8]) -> bool {
        const SHORTEST: usize = 12 * 12 * FIFTHS_OF_A_BOARD / 5;
        let expects_letters = self.size == BoardSize::Any || self.usual_side() > 9;
        let symbols = count_bytes(text, |byte| byte.is_ascii_alphanumeric() | (byte == b'.'));
        expects_letters && text.len() >= SHORTEST && symbols + FEWEST_DIGITS > text.len()
    }
}

fn is_mark(character: char) -> bool {
    u8::try_from(character).is_ok_and(|byte| MARKS.contains(&byte))
}

/// A digit or dot in any width, or a number that can stand for a cell of a 9x9 board.
pub(crate) fn is_cell_character(character: char) -> bool {
    matches!(character, '.' | '．' | '０'..='９') || matches!(number_of(character), Some(0..=10))
}

fn is_mask(text: &[u8]) -> bool {
    text.contains(&b'1') && text.iter().all(|byte| matches!(byte, b'0' | b'1'))
}

/// The commonest of [`MARKS`] and its count, if it is frequent enough to be the blank.
pub(crate) fn frequent_mark(text: &[u8]) -> Option<(u8, usize)> {
    let fewest = fewest_marks(text.len());
    if text.len() - count_bytes(text, is_cell) < fewest {
        return None;
    }
    let counts = MARKS
        .iter()
        .map(|&mark| (mark, count_bytes(text, |byte| byte == mark)));
    counts
        .max_by_key(|&(_, count)| count)
        .filter(|&(_, count)| count >= fewest)
}

/// The character that stands wherever the text has no cell, if that is always the same one, as in a
/// puzzle whose blanks are `·` or `o`.
pub(crate) fn unknown_blank(text: &[u8]) -> Option<char> {
    let mut others = characters(text).filter(|&c| !is_cell_character(c));
    let first = others.next()?;
    others.all(|other| other == first).then_some(first)
}

/// Whether more than half of the characters are digits and blanks, or what must be meant as blanks.
pub(crate) fn is_mostly_cells(text: &[u8]) -> bool {
    const ABOUT_81: std::ops::RangeInclusive<usize> = 65..=97;
    let length = count_characters(text);
    let cells = match text.is_ascii() {
        true => count_bytes(text, is_cell),
        false => characters(text).filter(|&c| is_cell_character(c)).count(),
    };
    let marks = frequent_mark(text).map_or(0, |(_, count)| count);
    if 2 * (cells + marks) > length {
        return true;
    }
    cells >= FEWEST_DIGITS && ABOUT_81.contains(&length) && unknown_blank(text).is_some()
}

fn fill_of(text: &[u8], length: usize) -> Fill {
    match count_blanks(text, length) {
        0 => Fill::Full,
        blanks if blanks * NEARLY_FULL <= length => Fill::NearlyFull,
        _ => Fill::Sparse,
    }
}

/// The blanks, as far as they can be told before the file's symbols are known.
fn count_blanks(text: &[u8], length: usize) -> usize {
    let side = length.isqrt();
    let dots = count_bytes(text, |byte| byte == b'.');
    let zeros = count_bytes(text, |byte| byte == b'0');
    // A full grid that counts from 0 has a zero in each row, and lacks the highest symbol.
    let is_highest =
        |cell: char| number_of(cell).or(cell.to_digit(36).map(i64::from)) == Some(side as i64);
    let has_zero_symbol = side >= 9 && zeros == side && !characters(text).any(is_highest);
    let plain = if has_zero_symbol { dots } else { dots + zeros };
    if plain > 0 {
        return plain + count_bytes(text, |byte| byte == b'-');
    }
    // Among tokens the blank is 1, so it occurs far more often than a digit can.
    let ones = count_bytes(text, |byte| byte == b'1');
    if ones >= 2 * side {
        return ones;
    }
    let unknown = unknown_blank(text).map(|blank| characters(text).filter(|&c| c == blank).count());
    let marks = frequent_mark(text).map(|(_, count)| count);
    let count = marks.or(unknown).unwrap_or(0);
    // One symbol of a full board with letters occurs once in each row.
    if count < fewest_marks(length) || side > 9 && count == side {
        return 0;
    }
    count
}

/// Whether a grid keeps most of a puzzle's clues. An unrelated one keeps about one in nine.
pub(crate) fn keeps_most_clues(puzzle: &[u8], grid: &[u8]) -> bool {
    let has_token_blanks = count_bytes(puzzle, |byte| byte == b'1') >= 2 * puzzle.len().isqrt();
    let is_blank =
        |cell: char| matches!(cell, '.' | '0') || is_mark(cell) || has_token_blanks && cell == '1';
    let (mut clues, mut kept) = (0, 0);
    for (clue, digit) in characters(puzzle).zip(characters(grid)) {
        let is_clue = !is_blank(clue);
        clues += usize::from(is_clue);
        kept += usize::from(is_clue & (clue == digit));
    }
    2 * kept > clues
}

/// Whether this is a short number such as `3.4` or `17`, as ratings and counts are.
pub(crate) fn is_rating(text: &[u8]) -> bool {
    const MOST_WHOLE_DIGITS: usize = 8;
    const LONGEST: usize = 24;
    let number = text.strip_prefix(b"-").unwrap_or(text);
    let mut parts = number.splitn(2, |byte| matches!(byte, b'.' | b','));
    let whole = parts.next().unwrap_or_default();
    let fraction = parts.next().unwrap_or(b"0");
    text.len() <= LONGEST
        && whole.len() <= MOST_WHOLE_DIGITS
        && is_digits(whole)
        && is_digits(fraction)
}

fn is_digits(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

/// Whether this is a number with a point or an exponent, such as `0.3333333333333333` or `9.1e+18`.
fn is_fraction(text: &[u8]) -> bool {
    let is_whole = text.iter().all(u8::is_ascii_digit);
    !is_whole && text.len() <= LONGEST_NUMBER && as_number(text).is_some()
}

/// It copies the text, since a mapped file can change.
fn as_number(text: &[u8]) -> Option<f64> {
    let text: String = characters(text).collect();
    text.replace(',', ".").parse().ok()
}

/// Whether this is a number in scientific notation with digits enough for half a board, such as
/// `4.30E+78` or `4,3e78`. A short hash such as `1e100` has neither a point nor a sign.
fn is_rounded(text: &[u8]) -> bool {
    const SMALLEST: f64 = 1e40;
    if text.len() > LONGEST_NUMBER || !text.iter().any(|byte| b"eE".contains(byte)) {
        return false;
    }
    matches!(
        text,
        [b'1'..=b'9', b'.' | b',', ..] | [b'1'..=b'9', b'e' | b'E', b'+', ..] | [_, _, _, _]
    ) && as_number(text).is_some_and(|number| number >= SMALLEST)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Shape;
    use crate::sudoku::testing::{GOOD, SOLVED};

    const fn board(fill: Fill, whole: bool) -> Class {
        Class::Board { fill, whole }
    }

    #[test]
    fn each_class_begins_where_its_threshold_says() {
        let other = |side, fill| Class::OtherSize { side, fill };
        let blanked = |count: usize| ".".repeat(count) + &SOLVED[count..];
        let wide: String = GOOD.replace('.', "0").chars().map(full_width).collect();
        let cases = [
            (GOOD.to_owned(), board(Fill::Sparse, true)),
            (SOLVED.to_owned(), board(Fill::Full, true)),
            (blanked(8), board(Fill::NearlyFull, true)),
            (blanked(9), board(Fill::Sparse, true)),
            (GOOD.replace('.', "_"), board(Fill::Sparse, true)),
            (GOOD.replace('.', "o"), board(Fill::Sparse, true)),
            (GOOD.replace('.', " "), board(Fill::Sparse, true)),
            (GOOD.replace('.', "1"), board(Fill::Sparse, true)),
            (SOLVED.replacen('5', "o", 8), board(Fill::Full, true)),
            (wide, board(Fill::Full, true)),
            (GOOD[..65].to_owned(), board(Fill::Sparse, false)),
            (SOLVED[..64].to_owned(), Class::Fragment),
            (SOLVED[..16].to_owned(), Class::Fragment),
            (SOLVED[..15].to_owned(), Class::Text),
            ("0123456789abcdef".repeat(8), Class::Fragment),
            ("01".repeat(40) + "1", Class::Mask),
            ("0".repeat(81), board(Fill::Sparse, true)),
            ("4.30E+78".to_owned(), Class::Rounded),
            ("4,3e78".to_owned(), Class::Rounded),
            ("5E+80".to_owned(), Class::Rounded),
            ("1e40".to_owned(), Class::Rounded),
            ("9.9e+39".to_owned(), Class::Text),
            ("0.3333333333333333".to_owned(), Class::Text),
            ("1e100".to_owned(), Class::Text),
            ("1..2.2....1.2..4".to_owned(), other(4, Fill::Sparse)),
            ("G1..".repeat(64), other(16, Fill::Sparse)),
            ("0123456789ABCDEF".repeat(16), other(16, Fill::Full)),
            ("aB".repeat(128), Class::Text),
            ("abcd".repeat(4), Class::Text),
            ("o".repeat(74) + "1234567", Class::Text),
            ("a title with 1280 by 720 pixels".to_owned(), Class::Text),
        ];
        let classifier = Classifier::new(BoardSize::default());
        for (text, class) in cases {
            assert_eq!(classifier.classify(text.as_bytes()), class, "{text}");
        }
    }

    fn full_width(digit: char) -> char {
        char::from_u32(0xff10 + digit.to_digit(10).unwrap()).unwrap()
    }

    #[test]
    fn the_thresholds_follow_the_size() {
        let of_side = |side| Classifier::new(BoardSize::Fixed(Shape::usual(side).unwrap()));
        let cases = [
            (4, "1..2.2....1.2".to_owned(), board(Fill::Sparse, false)),
            (4, "1..2.2....1.".to_owned(), Class::Text),
            (4, "abcd".repeat(4), board(Fill::Full, true)),
            (16, "ABCDEFGH".repeat(31), board(Fill::Full, false)),
            (16, "ABC EFGH".repeat(31), Class::Text),
        ];
        for (side, text, class) in cases {
            assert_eq!(of_side(side).classify(text.as_bytes()), class, "{text}");
        }
    }

    #[test]
    fn a_rating_is_a_short_number() {
        for text in ["3.4", "1", "-0.25", "3,4", "12345678"] {
            assert!(is_rating(text.as_bytes()), "{text}");
        }
        for text in ["", "123456789", "3.", "easy", "5.3.7"] {
            assert!(!is_rating(text.as_bytes()), "{text}");
        }
    }
}
