//! Decides what a board beside the entries is: a solution, a second spelling, or one more to be counted.

use std::ops::Range;

use super::search::{BoardSearch, FoundBoard, unused_parts, value_of};
use crate::board::Board;
use crate::format::Fields;
use crate::format::classify::{Fill, keeps_most_clues};
use crate::format::names::is_note_name;
use crate::format::sizes::side_of;
use crate::format::skip::is_comment;
use crate::text::{characters, count_characters, trim};

/// Where an extra board stands, which decides whether a broken rule in it is an error.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Context {
    #[default]
    Loose,
    Comment,
    /// A column with this name.
    Column(String),
}

impl Context {
    /// That of a line without an entry.
    pub(crate) fn of_line(line: &[u8]) -> Self {
        if is_comment(trim(line)) {
            Self::Comment
        } else {
            Self::Loose
        }
    }

    /// Whether it is a comment, or the column that a comment becomes.
    fn is_remark(&self) -> bool {
        match self {
            Self::Loose => false,
            Self::Comment => true,
            Self::Column(name) => is_note_name(name.as_bytes()),
        }
    }

    pub(crate) fn at(self, position: u64) -> ExtraBoard {
        ExtraBoard {
            position,
            context: self,
        }
    }
}

/// A board that is neither an entry's puzzle nor its solution.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ExtraBoard {
    /// The lines before it. In a file without lines, the entries before it in its batch.
    pub(crate) position: u64,
    pub(crate) context: Context,
}

impl ExtraBoard {
    fn is_before(&self, other: &Option<Self>) -> bool {
        other
            .as_ref()
            .is_none_or(|other| self.position < other.position)
    }
}

/// Those in part of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ExtraBoards {
    pub(crate) count: u64,
    pub(crate) first: Option<ExtraBoard>,
    /// The first that breaks a rule, and has no excuse.
    pub(crate) first_broken: Option<ExtraBoard>,
}

impl ExtraBoards {
    /// Adds those of a later part, whose positions count from `offset`.
    pub(crate) fn append(&mut self, later: Self, offset: u64) {
        let moved = |extra: ExtraBoard| extra.context.at(extra.position + offset);
        self.count += later.count;
        self.first = self.first.take().or(later.first.map(moved));
        self.first_broken = self.first_broken.take().or(later.first_broken.map(moved));
    }
}

impl BoardSearch {
    /// Counts the boards in text that belongs to no entry, and all stands in one place.
    pub(crate) fn count(&self, text: &[u8], place: &ExtraBoard, extras: &mut ExtraBoards) {
        self.each(text, &mut |board| {
            self.count_one(&board, place.clone(), extras)
        });
    }

    /// Counts the boards in part of a text, with their bytes as their positions.
    pub(crate) fn count_loose(&self, text: &[u8], range: Range<usize>, extras: &mut ExtraBoards) {
        self.each(&text[range.clone()], &mut |board| {
            let position = range.start + board.field.at.start;
            self.count_one(&board, Context::Loose.at(position as u64), extras);
        });
    }

    /// Accounts for the boards on a line besides its `fields`. `place_of` takes a board's start.
    pub(crate) fn account_line(
        &self,
        text: &[u8],
        line: Range<usize>,
        place_of: impl Fn(usize) -> ExtraBoard,
        fields: &mut Fields<'_>,
        extras: &mut ExtraBoards,
    ) {
        for unused in unused_parts(line, fields.places()) {
            for board in self.find(&text[unused.clone()]) {
                let board = board.moved(unused.start);
                let place = place_of(board.field.at.start);
                if !place.context.is_remark() && self.may_adopt(&board, fields) {
                    fields.solution = Some(board.field);
                } else {
                    self.count_beside(&board, place, fields, extras);
                }
            }
        }
    }

    /// Whether a board is the solution of an entry that has none. One of the wrong length could be
    /// a long number, so it must fit the puzzle.
    pub(crate) fn may_adopt(&self, board: &FoundBoard, fields: &Fields<'_>) -> bool {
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

    /// Counts a board that stands beside an entry, unless it only spells one of the entry's again.
    pub(crate) fn count_beside(
        &self,
        board: &FoundBoard,
        place: ExtraBoard,
        fields: &Fields<'_>,
        extras: &mut ExtraBoards,
    ) {
        if !self.is_own(board, fields) {
            self.count_one(board, place, extras);
        }
    }

    /// Whether a board is the entry's puzzle or solution again.
    pub(crate) fn is_own(&self, board: &FoundBoard, fields: &Fields<'_>) -> bool {
        let mut own = std::iter::once(&fields.puzzle).chain(&fields.solution);
        own.any(|own| self.is_same_board(&own.cells, &board.field.cells))
    }

    /// Whether two fields' cells are one board, whatever their blanks and symbols.
    pub(crate) fn is_same_board(&self, one: &[u8], other: &[u8]) -> bool {
        let side = self.sizes.nearest(count_characters(one)).side();
        values(one, side) == values(other, side)
    }

    fn count_one(&self, board: &FoundBoard, place: ExtraBoard, extras: &mut ExtraBoards) {
        extras.count += 1;
        if !place.context.is_remark()
            && !self.has_chosen_columns
            && place.is_before(&extras.first_broken)
            && self.breaks_rule(&board.field.cells)
        {
            extras.first_broken = Some(place.clone());
        }
        // `--solution-column prediction` leaves the column of the true solutions alone.
        let is_passed_over =
            self.has_chosen_solutions && matches!(place.context, Context::Column(_));
        if !is_passed_over && place.is_before(&extras.first) {
            extras.first = Some(place);
        }
    }

    /// Whether a board repeats a digit. An id or a rating may have run into it, so both ends are tried.
    /// Of far more cells, or of too few, nobody can say where the rows are.
    fn breaks_rule(&self, cells: &[u8]) -> bool {
        let shape = self.sizes.nearest(count_characters(cells));
        let values = values(cells, shape.side());
        let is_broken = |start: usize| {
            let board = Board::from_values(shape, values[start..][..shape.cells()].to_vec());
            board.is_some_and(|board| !board.is_valid())
        };
        let surplus = values.len().checked_sub(shape.cells());
        surplus.is_some_and(|surplus| surplus <= shape.side() && is_broken(0) && is_broken(surplus))
    }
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
