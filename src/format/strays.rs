//! Finds the boards in what a reader left unused. It is the same search for every format.

use std::ops::Range;

use super::cells::{self, CellRun, is_cell, number_of};
use super::classify::{Class, Classifier, Fill, keeps_most_clues};
use super::names::is_note_name;
use super::sizes::{SIDES, side_of};
use super::{Field, Fields, ReadFor, ReadOptions, Sizes};
use crate::board::Board;
use crate::text::{characters, count_bytes, count_characters};

/// A board may have this many cells too many, where an id or a rating ran into it.
const MOST_EXTRA_CELLS: usize = 3;

/// Dots with fewer digits than this are a leader in a table of contents, unless there are just 81.
const FEWEST_CLUES_IF_DAMAGED: usize = 8;

/// The cells of a grid of pencilmarks, which is not nine boards.
const PENCILMARKS: usize = 729;

/// Where a stray stands, which decides whether a broken rule in it is an error.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Standing {
    #[default]
    Loose,
    Comment,
    /// A column with this name.
    Column(String),
}

impl Standing {
    /// Whether it is a comment, or the column that a comment becomes.
    pub(crate) fn is_remark(&self) -> bool {
        match self {
            Self::Loose => false,
            Self::Comment => true,
            Self::Column(name) => is_note_name(name.as_bytes()),
        }
    }
}

/// A board that is neither an entry's puzzle nor its solution.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stray {
    /// The lines before it. In a file without lines, the entries before it in its batch.
    pub(crate) position: u64,
    pub(crate) standing: Standing,
}

impl Stray {
    fn is_before(&self, other: &Option<Self>) -> bool {
        other
            .as_ref()
            .is_none_or(|other| self.position < other.position)
    }
}

/// The strays in part of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Strays {
    pub(crate) count: u64,
    pub(crate) first: Option<Stray>,
    /// The first that breaks a rule, and has no excuse.
    pub(crate) first_broken: Option<Stray>,
}

impl Strays {
    /// Adds the strays of a later part, whose positions count from `offset`.
    pub(crate) fn append(&mut self, later: Self, offset: u64) {
        let moved = |stray: Stray| Stray {
            position: stray.position + offset,
            ..stray
        };
        self.count += later.count;
        self.first = self.first.take().or(later.first.map(moved));
        self.first_broken = self.first_broken.take().or(later.first_broken.map(moved));
    }
}

/// A board in unused text.
#[derive(Debug)]
pub(crate) struct Sighting {
    pub(crate) field: Field<'static>,
    pub(crate) fill: Fill,
}

impl Sighting {
    pub(crate) fn moved(self, offset: usize) -> Self {
        Self {
            field: self.field.moved(offset),
            ..self
        }
    }
}

type Take<'t> = dyn FnMut(Sighting) + 't;

/// Searches text for boards of the sizes that a run checks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StraySearch {
    pub(crate) classifier: Classifier,
    sizes: Sizes,
    /// Whether a full grid beside a puzzle becomes its solution. A flag that names the solutions'
    /// column leaves the other columns alone.
    pub(crate) adopts: bool,
    /// Whether a flag chose a column, and so says that the other boards are not the data.
    has_chosen_columns: bool,
    has_chosen_solutions: bool,
}

impl StraySearch {
    pub(crate) fn new(options: &ReadOptions) -> Self {
        Self {
            classifier: options.classifier(),
            sizes: options.sizes,
            adopts: options.solution.is_none() && options.read_for != ReadFor::Solutions,
            has_chosen_columns: options.puzzle.is_some() || options.solution.is_some(),
            has_chosen_solutions: options.solution.is_some(),
        }
    }

    /// Text with fewer bytes has no room for a board.
    pub(crate) fn shortest(&self) -> usize {
        match self.sizes.fixed() {
            Some(_) => self.classifier.shortest_board(),
            None => SIDES[0].pow(2),
        }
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
    #[inline]
    pub(crate) fn room_in(&self, text: &[u8]) -> usize {
        let is_letter = |byte: u8| byte.is_ascii_alphabetic() & (byte | 0x20 != b'x');
        match self.sizes.is_classic() {
            true => text.len() - count_bytes(text, is_letter),
            false => text.len(),
        }
    }

    /// The boards in a text, in order.
    pub(crate) fn find(&self, text: &[u8]) -> Vec<Sighting> {
        let mut found = Vec::new();
        self.each(text, &mut |sighting| found.push(sighting));
        found.sort_by_key(|sighting| sighting.field.at.start);
        found
    }

    /// Hands over the boards in a text, in no order.
    fn each(&self, text: &[u8], take: &mut Take<'_>) {
        if !self.may_hold_board(text) {
            return;
        }
        for word in cells::pieces(text).filter(|word| word.len() >= self.shortest()) {
            self.search_word(text, word, take);
        }
        // A piece as long as a board is a word, and has been seen.
        for run in cells::runs(text).filter(|run| run.width < self.shortest()) {
            self.search_run(text, &run, take);
        }
    }

    /// A word is a board, or has boards among its letters.
    fn search_word(&self, text: &[u8], word: Range<usize>, found: &mut Take<'_>) {
        let field = Field::within(text, word.clone());
        let class = self.classifier.classify(&field.cells);
        if matches!(class, Class::Board { whole: true, .. }) || !self.sizes.is_classic() {
            return self.add(field, found);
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
                self.add(Field::new(start..start + board.len(), board), found);
                start += board.len();
            }
            start = next;
        }
    }

    fn search_run(&self, text: &[u8], run: &CellRun, found: &mut Take<'_>) {
        let cells = self.classifier.usual_side().pow(2);
        if self.is_list_of_numbers(text, run) {
            return;
        }
        let is_several = run.cells().is_multiple_of(cells) && cells.is_multiple_of(run.width);
        for board in run.split(if is_several { cells } else { run.cells() }) {
            self.add(Field::new(board.at(), board.join(text)), found);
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

    fn add(&self, field: Field<'_>, found: &mut Take<'_>) {
        if let Some(sighting) = self.sighting(field) {
            found(sighting);
        }
    }

    /// `None` unless the field is a board of a size that is checked, or nearly one.
    pub(crate) fn sighting(&self, field: Field<'_>) -> Option<Sighting> {
        let Class::Board { fill, whole } = self.classifier.classify(&field.cells) else {
            return None;
        };
        let length = count_characters(&field.cells);
        let cells = self.sizes.nearest(length).cells();
        // A small board that is not whole cannot be told from a number.
        let is_near = cells >= 81 && length <= cells + MOST_EXTRA_CELLS;
        let clues = characters(&field.cells)
            .filter(|&c| value_of(c) > 0)
            .count();
        let is_board = whole && clues > 0 || is_near && clues >= FEWEST_CLUES_IF_DAMAGED;
        is_board.then(|| Sighting {
            field: field.into_owned(),
            fill,
        })
    }

    /// Whether a board repeats a digit. With cells to spare, it is tried from either end.
    fn breaks_rule(&self, cells: &[u8]) -> bool {
        let shape = self.sizes.nearest(count_characters(cells));
        let values = values(cells, shape.side());
        let Some(extra) = values.len().checked_sub(shape.cells()) else {
            return false;
        };
        [0, extra].into_iter().any(|start| {
            let values = values[start..start + shape.cells()].to_vec();
            Board::from_values(shape, values).is_some_and(|board| !board.is_valid())
        })
    }

    /// Whether two fields' cells are one board, whatever their blanks and symbols.
    pub(crate) fn is_same_board(&self, one: &[u8], other: &[u8]) -> bool {
        let side = self.sizes.nearest(count_characters(one)).side();
        values(one, side) == values(other, side)
    }

    /// Whether a board is the entry's puzzle or solution again.
    pub(crate) fn is_own(&self, board: &Sighting, fields: &Fields<'_>) -> bool {
        let mut own = std::iter::once(&fields.puzzle).chain(&fields.solution);
        own.any(|own| self.is_same_board(&own.cells, &board.field.cells))
    }

    /// Whether a board is the solution of an entry that has none. One of the wrong length could be
    /// a long number, so it must fit the puzzle.
    pub(crate) fn may_adopt(&self, board: &Sighting, fields: &Fields<'_>) -> bool {
        // A full grid needs no solution, so one beside it is something else, such as its minlex form.
        let is_solved = || {
            fields.solution.is_some() || self.classifier.classify(&fields.puzzle.cells).is_full()
        };
        if !self.adopts || board.fill != Fill::Full || is_solved() {
            return false;
        }
        let [puzzle, grid] = [&fields.puzzle.cells, &board.field.cells];
        match [puzzle, grid].map(|cells| side_of(count_characters(cells))) {
            [Some(one), Some(other)] => one == other,
            [None, Some(_)] => true,
            [_, None] => keeps_most_clues(puzzle, grid),
        }
    }

    /// Makes a board the solution of `fields` if it can be, and otherwise counts it.
    pub(crate) fn account(
        &self,
        board: Sighting,
        stray: Stray,
        fields: &mut Fields<'_>,
        strays: &mut Strays,
    ) {
        if !stray.standing.is_remark() && self.may_adopt(&board, fields) {
            fields.solution = Some(board.field);
        } else {
            self.count_beside(&board, stray, fields, strays);
        }
    }

    /// Counts a board that stands beside an entry, unless it only spells one of the entry's again.
    pub(crate) fn count_beside(
        &self,
        board: &Sighting,
        stray: Stray,
        fields: &Fields<'_>,
        strays: &mut Strays,
    ) {
        if !self.is_own(board, fields) {
            self.count_one(board, stray, strays);
        }
    }

    fn count_one(&self, board: &Sighting, stray: Stray, strays: &mut Strays) {
        strays.count += 1;
        if !stray.standing.is_remark()
            && !self.has_chosen_columns
            && stray.is_before(&strays.first_broken)
            && self.breaks_rule(&board.field.cells)
        {
            strays.first_broken = Some(stray.clone());
        }
        // `--solution-column prediction` leaves the column of the true solutions alone.
        let is_passed_over =
            self.has_chosen_solutions && matches!(stray.standing, Standing::Column(_));
        if !is_passed_over && stray.is_before(&strays.first) {
            strays.first = Some(stray);
        }
    }

    /// Accounts for the boards on a line besides its `fields`. `stray_at` takes a board's start.
    pub(crate) fn account_line(
        &self,
        text: &[u8],
        line: Range<usize>,
        stray_at: impl Fn(usize) -> Stray,
        fields: &mut Fields<'_>,
        strays: &mut Strays,
    ) {
        for unused in unused_parts(line, fields.places()) {
            for board in self.find(&text[unused.clone()]) {
                let board = board.moved(unused.start);
                let stray = stray_at(board.field.at.start);
                self.account(board, stray, fields, strays);
            }
        }
    }

    /// Whether a row may have a board besides the two, which are in order. If not, the plain
    /// parser would find none in its values, alone or together.
    #[inline]
    pub(crate) fn may_find_any(
        &self,
        text: &[u8],
        row: Range<usize>,
        boards: [Range<usize>; 2],
    ) -> bool {
        let parts = unused_parts(row, boards).map(|part| &text[part]);
        if parts.clone().map(|part| self.room_in(part)).sum::<usize>() < self.shortest() {
            return false;
        }
        // One of the three parts has a third of any board.
        let fewest = self.shortest().div_ceil(3);
        parts
            .filter(|part| self.has_room(part, fewest))
            .any(|part| {
                let has_word = self.may_hold_board(part)
                    && cells::pieces(part).any(|word| self.may_hold_board(&part[word]));
                has_word || cells::runs(part).any(|run| run.cells() >= fewest)
            })
    }

    /// Counts the boards in text that belongs to no entry, and all stands in one place.
    pub(crate) fn count(&self, text: &[u8], stray: &Stray, strays: &mut Strays) {
        self.each(text, &mut |board| {
            self.count_one(&board, stray.clone(), strays)
        });
    }

    /// Counts the boards in unused text of a document, with their bytes as their positions.
    pub(crate) fn count_loose(&self, text: &[u8], range: Range<usize>, strays: &mut Strays) {
        self.each(&text[range.clone()], &mut |board| {
            let stray = Stray {
                position: (range.start + board.field.at.start) as u64,
                standing: Standing::Loose,
            };
            self.count_one(&board, stray, strays);
        });
    }
}

/// The parts of `row` before, between and after two boards, which are in order and may lie outside.
fn unused_parts(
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

/// A number for each symbol. Only whether two are equal matters.
fn value_of(character: char) -> u8 {
    let value = match character {
        '０'..='９' => Some(i64::from(u32::from(character) - u32::from('０'))),
        'x' | 'X' => None,
        _ => number_of(character).or(character.to_digit(36).map(i64::from)),
    };
    value
        .and_then(|value| u8::try_from(value).ok())
        .unwrap_or(0)
}

/// The values of some cells, with letters and tokens brought into the range of a board. What is
/// still outside becomes a blank.
fn values(cells: &[u8], side: usize) -> Vec<u8> {
    let side = side as u8;
    let written: Vec<u8> = characters(cells).map(value_of).collect();
    let tokens = written.iter().filter(|&&value| value == side + 1).count();
    let shift = if written.iter().all(|&value| value == 0 || value > 9) {
        9
    } else {
        u8::from(tokens > 1 && !written.contains(&0))
    };
    let shifted = written.into_iter().map(|value| value.saturating_sub(shift));
    shifted
        .map(|value| if value > side { 0 } else { value })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sudoku::testing::{GOOD, SOLVED};

    /// The number of strays in a text, and whether one breaks a rule.
    fn searched(text: &str) -> (u64, bool) {
        let mut strays = Strays::default();
        let stray = Stray {
            position: 0,
            standing: Standing::Loose,
        };
        StraySearch::new(&ReadOptions::default()).count(text.as_bytes(), &stray, &mut strays);
        (strays.count, strays.first_broken.is_some())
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
        assert_eq!(searched(&format!("777{broken}")), (1, true));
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
    fn masks_hashes_pencilmarks_and_long_lists_are_no_boards() {
        for text in [
            "01".repeat(40) + "1",
            ".".repeat(81),
            "0123456789abcdef".repeat(8),
            "1.3.5.7.9".repeat(81),
            "1 2 3 4 5 ".repeat(20),
            "1.5 7.2 3.4 ".repeat(9),
            (0..27)
                .map(|n| format!("1{}{} ", n / 9 + 1, n % 9 + 1))
                .collect(),
            ".".repeat(70) + "12",
            GOOD[..64].to_owned(),
            format!("7777{GOOD}"),
        ] {
            assert_eq!(searched(&text), (0, false), "{text}");
        }
    }
}
