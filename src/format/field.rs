//! What a reader finds of one entry.

use std::borrow::Cow;
use std::ops::Range;

use super::cells;
use super::classify::{is_mostly_cells, is_rating};
use super::list::{BoardList, is_list};
use super::pieces;
use super::sizes::side_of;
use crate::problem::Problem;
use crate::text::count_bytes;

/// A fault that only the reader can see, such as a missing row.
#[derive(Clone, Debug)]
pub(crate) struct Defect {
    pub(crate) problem: Problem,
    pub(crate) detail: Cow<'static, str>,
}

impl Defect {
    pub(crate) fn wrong_length(detail: String) -> Self {
        Self {
            problem: Problem::WrongLength,
            detail: detail.into(),
        }
    }

    /// Takes the number of cells in each row of a list. A board with the right total can still have
    /// one row too long and another too short.
    pub(crate) fn of_rows(lengths: &[usize]) -> Option<Self> {
        let side = side_of(lengths.iter().sum()).filter(|_| lengths.len() > 1)?;
        let row = lengths.iter().position(|&length| length != side)?;
        let detail = format!("row {} has {} cells, not {side}", row + 1, lengths[row]);
        Some(Self::wrong_length(detail))
    }
}

/// What a board is to its entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Puzzle,
    Solution,
}

/// A puzzle or a solution, as found.
#[derive(Clone, Debug)]
pub(crate) struct Field<'t> {
    /// Where it stands in the text.
    pub(crate) at: Range<usize>,
    /// Its cells, one character each, without whatever set them apart.
    pub(crate) cells: Cow<'t, [u8]>,
    pub(crate) defect: Option<Defect>,
}

impl<'t> Field<'t> {
    /// Cells that have been joined already.
    pub(crate) fn new(at: Range<usize>, cells: impl Into<Cow<'t, [u8]>>) -> Self {
        Self {
            at,
            cells: cells.into(),
            defect: None,
        }
    }

    /// The field at `at`, less quotes and spaces, with its cells joined if they are set apart.
    pub(crate) fn within(text: &'t [u8], at: Range<usize>) -> Self {
        if let Some(cells) = cells_of_bytes(&text[at.clone()]) {
            return Self::new(at, cells);
        }
        let at = cells::unwrap(text, at);
        let content = &text[at.clone()];
        if is_list(content) {
            let Some(list) = BoardList::read(content) else {
                return Self::absent(text, at, "a list or object that is not one board");
            };
            // `[53..7…]` is one item, and no list of cells.
            if list.rows != [1] {
                return Self {
                    defect: Defect::of_rows(&list.rows),
                    ..Self::new(at, list.cells)
                };
            }
        }
        if let Some(inner) = board_in_url(content) {
            return Self::within(text, at.start + inner.start..at.start + inner.end);
        }
        match pieces::join(content) {
            Some(joined) => Self::new(at, joined),
            None => Self::new(at, content),
        }
    }

    /// Text that stands where a puzzle should, and why it is none.
    pub(crate) fn absent(
        text: &'t [u8],
        at: Range<usize>,
        why: impl Into<Cow<'static, str>>,
    ) -> Self {
        let defect = Defect {
            problem: Problem::NotAPuzzle,
            detail: why.into(),
        };
        Self {
            cells: Cow::Borrowed(&text[at.clone()]),
            at,
            defect: Some(defect),
        }
    }

    /// Whether its `cells` are really other text.
    pub(crate) fn is_absent(&self) -> bool {
        let defect = self.defect.as_ref();
        defect.is_some_and(|defect| defect.problem == Problem::NotAPuzzle)
    }

    /// The same field, in a text that has `offset` more bytes before it.
    pub(crate) fn moved(self, offset: usize) -> Self {
        Self {
            at: self.at.start + offset..self.at.end + offset,
            ..self
        }
    }

    pub(crate) fn into_owned(self) -> Field<'static> {
        Field {
            at: self.at,
            cells: Cow::Owned(self.cells.into_owned()),
            defect: self.defect,
        }
    }

    /// What stands in a solution's place is no solution if it is empty or a rating.
    pub(crate) fn into_solution(self) -> Option<Self> {
        // A 4x4 board with one blank looks like a decimal number.
        let is_board = side_of(self.cells.len()).is_some() && self.cells.iter().all(|&c| c <= b'4');
        let is_none = self.cells.is_empty()
            || is_rating(&self.cells) && !is_board && !is_start_of_row(&self.cells);
        (self.defect.is_some() || !is_none).then_some(self)
    }
}

/// Whether a number is what is left of a solution that was cut short: several digits, none twice.
fn is_start_of_row(number: &[u8]) -> bool {
    const FEWEST: usize = 4;
    let is_new =
        |at: usize| matches!(number[at], b'1'..=b'9') && !number[..at].contains(&number[at]);
    number.len() >= FEWEST && (0..number.len()).all(is_new)
}

/// The cells of a value with a byte for each, from 0 up.
#[inline]
pub(crate) fn cells_of_bytes(bytes: &[u8]) -> Option<Vec<u8>> {
    const LARGEST_BOARD: usize = 625;
    if bytes.len() > LARGEST_BOARD + 3 || !matches!(bytes, [0..=25, ..] | [_, 0..=25, ..]) {
        return None;
    }
    // Zeros alone are what a crash leaves, and tabs are text.
    let has_clue = bytes.iter().any(|byte| (1..=8).contains(byte));
    if !has_clue || 2 * count_bytes(bytes, |byte| byte <= 25) <= bytes.len() {
        return None;
    }
    let mut cells = Vec::with_capacity(bytes.len());
    for &byte in bytes {
        cells::push_number(byte.cast_signed().into(), &mut cells);
    }
    Some(cells)
}

/// The first parameter or part of the path that is long enough for a board, in a word such as a URL.
fn board_in_url(word: &[u8]) -> Option<Range<usize>> {
    const SHORTEST: usize = 81;
    if word.len() <= SHORTEST {
        return None;
    }
    for sign in memchr::memchr2_iter(b'=', b'/', word) {
        let value = word[sign + 1..]
            .split(|byte| b"&#=/?".contains(byte))
            .next()?;
        if value.len() >= SHORTEST && is_mostly_cells(value) {
            let is_one_word = !word.iter().any(u8::is_ascii_whitespace);
            return is_one_word.then_some(sign + 1..sign + 1 + value.len());
        }
    }
    None
}

/// An entry's puzzle, and its solution if it came with one.
#[derive(Clone, Debug)]
pub(crate) struct Fields<'t> {
    pub(crate) puzzle: Field<'t>,
    pub(crate) solution: Option<Field<'t>>,
}

impl Fields<'_> {
    /// The same fields, in a text that has `offset` more bytes before them.
    pub(crate) fn moved(self, offset: usize) -> Self {
        Self {
            puzzle: self.puzzle.moved(offset),
            solution: self.solution.map(|field| field.moved(offset)),
        }
    }

    pub(crate) fn into_owned(self) -> Fields<'static> {
        Fields {
            puzzle: self.puzzle.into_owned(),
            solution: self.solution.map(Field::into_owned),
        }
    }

    /// Where they stand, in order. A missing solution stands at the puzzle's end, and is empty.
    pub(crate) fn places(&self) -> [Range<usize>; 2] {
        let puzzle = self.puzzle.at.clone();
        match &self.solution {
            Some(solution) if solution.at.start < puzzle.start => [solution.at.clone(), puzzle],
            Some(solution) => [puzzle, solution.at.clone()],
            None => [puzzle.clone(), puzzle.end..puzzle.end],
        }
    }
}

impl<'t> From<Field<'t>> for Fields<'t> {
    fn from(puzzle: Field<'t>) -> Self {
        Self {
            puzzle,
            solution: None,
        }
    }
}
