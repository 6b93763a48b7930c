//! Splits a line into words. A board whose cells are set apart counts as one word.

use std::ops::Range;

use crate::format::Field;
use crate::format::cells::is_separator;
use crate::format::classify::{Class, Classifier, LONGEST_ID};
use crate::format::extra::BoardSearch;
use crate::format::pieces::{self, CellRun};
use crate::format::table::{TableRow, Written};
use crate::text::count_bytes;

/// Words beyond this many are left to the search for extra boards.
const WORD_LIMIT: usize = 256;
/// A board in rows has at least this many words.
const FEWEST_GROUPS: usize = 4;
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

pub(super) struct Word<'t> {
    pub(super) field: Field<'t>,
    pub(super) class: Class,
}

impl<'t> Word<'t> {
    fn new(field: Field<'t>, classifier: Classifier) -> Self {
        Self {
            class: classifier.classify(&field.cells),
            field,
        }
    }

    /// Whether it is too much like a board to be an id.
    pub(super) fn is_no_id(&self) -> bool {
        match self.class {
            Class::Board { .. } => true,
            Class::Text | Class::Rounded => false,
            _ => self.field.cells.len() > LONGEST_ID,
        }
    }

    /// Whether it is taken for the puzzle when it stands in the puzzle's usual place.
    pub(super) fn may_be_puzzle(&self) -> bool {
        // A short piece with blanks is no id, date or decimal number.
        let cells = &self.field.cells;
        let has_blanks = count_bytes(cells, |byte| byte == b'.') > 2 || cells.starts_with(b"00");
        self.is_no_id() || self.class == Class::Rounded || self.class.may_be_board() && has_blanks
    }

    pub(super) fn is_solution_of(&self, puzzle: &Self, search: &BoardSearch) -> bool {
        let board = search.as_board(self.field.clone());
        board.is_some_and(|board| search.may_adopt(&board, &puzzle.field.clone().into()))
    }
}

/// Each place on a line is a column.
impl<'t> TableRow<'t> for &'t [Word<'_>] {
    fn width(&self) -> usize {
        self.len()
    }

    fn value(&self, column: usize) -> Option<Written<'t>> {
        Some(Written::new(0, &self.get(column)?.field.cells[..]))
    }
}

/// Where a line's comment starts, or its length. A `#` near the start may be part of an id, as in
/// `Puzzle #7`.
pub(super) fn comment_start(line: &[u8]) -> usize {
    memchr::memchr_iter(b'#', line)
        .find(|&at| at > LONGEST_ID || at > 0 && line[at..].starts_with(b"# "))
        .unwrap_or(line.len())
}

/// The words of a line before any comment. Their places count from the line's start.
pub(super) fn words<'t>(line: &'t [u8], search: &BoardSearch) -> Vec<Word<'t>> {
    let classifier = search.classifier;
    let line = &line[..comment_start(line)];
    let mut words = Vec::new();
    add_plain_words(line, 0..line.len(), classifier, &mut words);
    if words.len() < FEWEST_GROUPS {
        return words;
    }
    // Beside a board, a few numbers in a row are ids or ratings and no damaged board.
    let has_board = words.iter().any(Word::is_no_id);
    words.clear();
    let mut at = 0;
    let runs = pieces::runs(line).take(WORD_LIMIT);
    for run in runs.filter(|run| !has_board || !search.is_list_of_numbers(line, run)) {
        for word in boards_of(line, &run, classifier) {
            let is_board = matches!(word.class, Class::Board { .. });
            if is_board || !has_board && word.class.may_be_board() {
                add_plain_words(line, at..word.field.at.start, classifier, &mut words);
                at = word.field.at.end;
                words.push(word);
            }
        }
    }
    add_plain_words(line, at..line.len(), classifier, &mut words);
    words
}

/// A run is one board, or a puzzle and its solution. Words that are boards each are not a run.
fn boards_of(line: &[u8], run: &CellRun, classifier: Classifier) -> Vec<Word<'static>> {
    let cells = classifier.usual_side().pow(2);
    if run.pieces.len() < FEWEST_GROUPS || run.width >= cells {
        return Vec::new();
    }
    let is_pair = run.cells() == 2 * cells && cells.is_multiple_of(run.width);
    run.split(if is_pair { cells } else { run.cells() })
        .map(|board| Word::new(Field::new(board.at(), board.join(line)), classifier))
        .collect()
}

fn add_plain_words<'t>(
    line: &'t [u8],
    range: Range<usize>,
    classifier: Classifier,
    words: &mut Vec<Word<'t>>,
) {
    let mut start = range.start;
    for word in line[range].split(|&byte| is_separator(byte)) {
        let mut end = start + word.len();
        let next = end + 1;
        // A no-break space, as web pages have, is only looked for where a puzzle would end.
        if word
            .get(81..)
            .is_some_and(|rest| rest.starts_with(NO_BREAK_SPACE))
        {
            end = start + 81;
        }
        if words.len() >= WORD_LIMIT {
            return;
        }
        if !word.iter().all(|byte| b"[](){}".contains(byte)) {
            words.push(Word::new(Field::within(line, start..end), classifier));
        }
        start = next;
    }
}
