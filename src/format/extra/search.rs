//! Finds boards in any text: about 65 cells with no word between them, unless they are a mask or plainly numbers.

use std::ops::Range;

use crate::format::cells::{is_cell, number_of};
use crate::format::classify::{Class, Classifier, Fill};
use crate::format::pieces::{self, CellRun};
use crate::format::sizes::{SIDES, side_of};
use crate::format::{Field, ReadFor, ReadOptions, Sizes};
use crate::text::{characters, count_bytes, count_characters};

/// The cells of a grid of pencilmarks, which is not nine boards.
const PENCILMARKS: usize = 729;

#[derive(Debug)]
pub(crate) struct FoundBoard {
    pub(crate) field: Field<'static>,
    pub(crate) fill: Fill,
}

impl FoundBoard {
    pub(crate) fn moved(self, offset: usize) -> Self {
        Self {
            field: self.field.moved(offset),
            ..self
        }
    }
}

/// Searches text for boards of the sizes that a run checks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoardSearch {
    pub(crate) classifier: Classifier,
    pub(super) sizes: Sizes,
    shortest: usize,
    /// Whether a full grid beside a puzzle becomes its solution. A flag that names the solutions'
    /// column leaves the other columns alone.
    pub(crate) adopts: bool,
    /// Whether a flag chose a column, and so says that the other boards are not the data.
    pub(super) has_chosen_columns: bool,
    pub(super) has_chosen_solutions: bool,
}

impl BoardSearch {
    pub(crate) fn new(options: &ReadOptions) -> Self {
        Self {
            classifier: options.classifier(),
            sizes: options.sizes,
            shortest: match options.sizes.fixed() {
                Some(_) => options.classifier().shortest_board(),
                None => SIDES[0].pow(2),
            },
            adopts: options.solution.is_none() && options.read_for != ReadFor::Solutions,
            has_chosen_columns: options.puzzle.is_some() || options.solution.is_some(),
            has_chosen_solutions: options.solution.is_some(),
        }
    }

    /// Text with fewer bytes has no room for a board.
    #[inline]
    pub(crate) fn shortest(&self) -> usize {
        self.shortest
    }

    /// A quick test that most text fails.
    #[inline]
    pub(crate) fn may_hold_board(&self, text: &[u8]) -> bool {
        self.has_room(text, self.shortest())
    }

    #[inline]
    fn has_room(&self, text: &[u8], cells: usize) -> bool {
        text.len() >= cells && self.room_in(text) >= cells
    }

    /// The most cells that a text could have. A 9x9 board has no letters but `x` for its blank.
    #[inline(always)]
    pub(crate) fn room_in(&self, text: &[u8]) -> usize {
        let is_letter = |byte: u8| byte.is_ascii_alphabetic() & (byte | 0x20 != b'x');
        match self.sizes.is_classic() {
            true => text.len() - count_bytes(text, is_letter),
            false => text.len(),
        }
    }

    /// The boards in a text, in order.
    pub(crate) fn find(&self, text: &[u8]) -> Vec<FoundBoard> {
        let mut found = Vec::new();
        self.each(text, &mut |board| found.push(board));
        found.sort_by_key(|board| board.field.at.start);
        found
    }

    /// Hands over the boards in a text, in no order.
    pub(super) fn each(&self, text: &[u8], take: &mut dyn FnMut(FoundBoard)) {
        if !self.may_hold_board(text) {
            return;
        }
        let mut offer = |field: Field<'_>| self.as_board(field).into_iter().for_each(&mut *take);
        for word in self.long_words(text) {
            self.split_word(text, word, &mut offer);
        }
        let cells = self.classifier.usual_side().pow(2);
        // A piece as long as a board is a word, and has been seen.
        let runs = pieces::runs(text).filter(|run| run.width < self.shortest());
        for run in runs.filter(|run| !self.is_list_of_numbers(text, run)) {
            let is_several = run.cells().is_multiple_of(cells) && cells.is_multiple_of(run.width);
            for board in run.split(if is_several { cells } else { run.cells() }) {
                offer(Field::new(board.at(), board.join(text)));
            }
        }
    }

    /// The pieces of a text that are as long as a board.
    fn long_words(&self, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let shortest = self.shortest();
        let searched = if pieces::may_have_piece_of(shortest, text) {
            text
        } else {
            &[]
        };
        pieces::pieces(searched).filter(move |word| word.len() >= shortest)
    }

    /// A word is a board, or has boards among its letters, as `puzzle_53..7…` has.
    fn split_word(&self, text: &[u8], word: Range<usize>, offer: &mut dyn FnMut(Field<'_>)) {
        let field = Field::within(text, word.clone());
        let class = self.classifier.classify(&field.cells);
        if matches!(class, Class::Board { whole: true, .. }) || !self.sizes.is_classic() {
            return offer(field);
        }
        let mut start = word.start;
        for mut run in text[word].split(|&byte| !is_cell(byte)) {
            let next = start + run.len() + 1;
            // A full stop may follow a board in a sentence.
            if run.len() == 82 {
                run = run.strip_suffix(b".").unwrap_or(run);
            }
            let is_several = run.len().is_multiple_of(81) && run.len() != PENCILMARKS;
            for board in run.chunks(if is_several { 81 } else { run.len() }) {
                offer(Field::new(start..start + board.len(), board));
                start += board.len();
            }
            start = next;
        }
    }

    /// Whether some groups of cells are plainly numbers. How wrong a board would be does not matter.
    pub(crate) fn is_list_of_numbers(&self, text: &[u8], run: &CellRun) -> bool {
        let pieces = || run.pieces.iter().map(|piece| &text[piece.clone()]);
        // `1.5 7.2 3.4`
        let is_fraction = |piece: &[u8]| {
            matches!(piece, [b'0'..=b'9', .., b'0'..=b'9'])
                && count_bytes(piece, |byte| byte == b'.') == 1
        };
        // HoDoKu's `116 126 136` is a digit, a row and a column for each candidate.
        let are_candidates = || {
            let by_cell = pieces().map(|piece| (&piece[1..], piece[0]));
            run.width == 3
                && (pieces().is_sorted_by(|a, b| a < b) || by_cell.is_sorted_by(|a, b| a < b))
        };
        // `4711 1024 2048` makes no rows.
        let side = side_of(run.cells()).unwrap_or(self.classifier.usual_side());
        let makes_rows = side.is_multiple_of(run.width);
        run.width > 1 && (!makes_rows || pieces().all(is_fraction) || are_candidates())
    }

    /// `None` unless the field is a board of a size that is checked, or has too many or a few too few cells.
    pub(crate) fn as_board(&self, field: Field<'_>) -> Option<FoundBoard> {
        /// `Contents ........ 12` is no board.
        const FEWEST_CLUES_IF_DAMAGED: usize = 8;
        let Class::Board { fill, whole } = self.classifier.classify(&field.cells) else {
            return None;
        };
        let length = count_characters(&field.cells);
        let above = |least: u8| {
            characters(&field.cells)
                .filter(|&cell| value_of(cell) > least)
                .count()
        };
        let cells = self.sizes.nearest(length).cells();
        // Boards may have run together with an id. A list of moves or of coordinates has any length.
        let is_near = length < cells || length % cells <= 9 || field.cells.contains(&b'.');
        let is_board = match whole {
            true => above(0) > 0,
            // A small board that is not whole cannot be told from a number.
            false => {
                cells >= 81
                    && is_near
                    && length != PENCILMARKS
                    && above(1) >= FEWEST_CLUES_IF_DAMAGED
            }
        };
        is_board.then(|| FoundBoard {
            field: field.into_owned(),
            fill,
        })
    }

    /// Whether a row may have a board besides the two, which are in order. If not, the plain
    /// parser would find none in its values, alone or together.
    #[inline(always)]
    pub(crate) fn may_find_any(
        &self,
        text: &[u8],
        row: Range<usize>,
        boards: [Range<usize>; 2],
    ) -> bool {
        let mut room = 0;
        for part in unused_parts(row.clone(), boards.clone()) {
            room += self.room_in(&text[part]);
        }
        room >= self.shortest()
            && self.has_third_of_board(unused_parts(row, boards).map(|part| &text[part]))
    }

    /// A column's whole value may have any sign for its blanks, even one that sets cells apart.
    fn may_be_whole_value(&self, text: &[u8]) -> bool {
        let is_delimiter =
            |byte: u8| (byte == b',') | (byte == b';') | (byte == b'\t') | (byte == b'|');
        let mut blocks = text.chunks_exact(self.shortest().div_ceil(2));
        let has_room = |value: &[u8]| self.has_room(value, self.shortest().max(value.len() / 2));
        blocks.any(|block| count_bytes(block, is_delimiter) == 0)
            && text.split(|&byte| is_delimiter(byte)).any(has_room)
    }

    /// One of a row's three parts has a third of any board.
    #[cold]
    fn has_third_of_board<'t>(&self, parts: impl Iterator<Item = &'t [u8]>) -> bool {
        let fewest = self.shortest().div_ceil(3);
        parts
            .filter(|part| self.has_room(part, fewest))
            .any(|part| {
                let has_word = self
                    .long_words(part)
                    .any(|word| self.may_hold_board(&part[word]));
                // `['5', '', '']` has its blanks in no run, and nor has a board of raw bytes its nines.
                let is_hidden_cell = |byte: u8| (byte == b'"') | (byte == b'\'') | (byte <= 25);
                has_word
                    || self.may_be_whole_value(part)
                    || count_bytes(part, is_hidden_cell) >= self.shortest()
                    || pieces::runs(part).any(|run| run.cells() >= fewest)
            })
    }
}

/// A number for each symbol. Only whether two are equal matters.
pub(super) fn value_of(character: char) -> u8 {
    let value = match character {
        '０'..='９' => Some(i64::from(u32::from(character) - u32::from('０'))),
        'x' | 'X' => None,
        _ => number_of(character).or(character.to_digit(36).map(i64::from)),
    };
    value
        .and_then(|value| u8::try_from(value).ok())
        .unwrap_or(0)
}

/// The parts of `row` before, between and after two boards, which are in order and may lie outside.
#[inline(always)]
pub(super) fn unused_parts(
    row: Range<usize>,
    boards: [Range<usize>; 2],
) -> impl Iterator<Item = Range<usize>> + Clone {
    let [first, second] = boards;
    let parts = [
        row.start..first.start,
        first.end..second.start,
        second.end..row.end,
    ];
    parts
        .into_iter()
        .map(move |part| part.start.max(row.start)..part.end.min(row.end))
        .filter(|part| !part.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::extra::{Context, ExtraBoards};
    use crate::sudoku::testing::{GOOD, SOLVED};

    /// The number of extra boards in a text, and whether one breaks a rule.
    fn searched(text: &str) -> (u64, bool) {
        let mut extras = ExtraBoards::default();
        let extra = Context::Loose.at(0);
        BoardSearch::new(&ReadOptions::default()).count(text.as_bytes(), &extra, &mut extras);
        (extras.count, extras.first_broken.is_some())
    }

    fn apart(board: &str, gap: &str) -> String {
        let cells: Vec<String> = board.chars().map(String::from).collect();
        cells.join(gap)
    }

    #[test]
    fn a_board_is_found_in_any_spelling_and_its_rules_are_tested() {
        let broken = GOOD.replacen('3', "5", 1);
        let spellings: [fn(&str) -> String; 9] = [
            |board| board.to_owned(),
            |board| format!("see {board}."),
            |board| format!("id{board}end"),
            |board| board.replace('.', "x"),
            |board| board.replace('.', "·"),
            |board| apart(board, " "),
            |board| format!("[{}]", apart(board, ",").replace('.', "null")),
            |board| {
                board
                    .as_bytes()
                    .chunks(9)
                    .map(|row| format!("{}\\n", row.escape_ascii()))
                    .collect()
            },
            |board| board.replace('7', "+7"),
        ];
        for spell in spellings {
            assert_eq!(searched(&spell(GOOD)), (1, false), "{}", spell(GOOD));
            assert_eq!(searched(&spell(&broken)), (1, true), "{}", spell(&broken));
        }
        assert_eq!(searched(&format!("{GOOD}{broken}")), (2, true));
        assert_eq!(
            searched(&apart(&format!("{GOOD}{SOLVED}"), " ")),
            (2, false)
        );
        assert_eq!(searched(&apart(&broken.repeat(3), " ")), (3, true));
        assert_eq!(searched(&format!("7777{broken}")), (1, true));
        assert_eq!(searched(&format!("7777{GOOD}")), (1, false));
        assert_eq!(
            searched(&apart(&format!("7{GOOD}{broken}"), " ")),
            (1, false)
        );
        assert_eq!(searched(&broken[..65]), (1, false));
    }

    #[test]
    fn tokens_and_full_width_digits_are_tested_as_what_they_stand_for() {
        let tokens = GOOD
            .chars()
            .map(|c| (c.to_digit(10).unwrap_or(0) + 1).to_string());
        assert_eq!(searched(&tokens.collect::<Vec<_>>().join(" ")), (1, false));
        assert_eq!(searched(&GOOD.replacen("53", "５５", 1)), (1, true));
    }

    #[test]
    fn masks_hashes_pencilmarks_and_numbers_are_no_boards() {
        for text in [
            "01".repeat(40) + "1",
            ".".repeat(81),
            "0123456789abcdef".repeat(8),
            "1.3.5.7.9".repeat(81),
            "0 1 1 ".repeat(55),
            "1 2 3 4 5 ".repeat(20),
            "1.5 7.2 3.4 ".repeat(9),
            (0..27)
                .map(|n| format!("1{}{} ", n / 9 + 1, n % 9 + 1))
                .collect(),
            ".".repeat(70) + "12",
            GOOD[..64].to_owned(),
        ] {
            assert_eq!(searched(&text), (0, false), "{text}");
        }
    }
}
