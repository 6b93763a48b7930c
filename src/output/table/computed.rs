//! The columns whose values a run works out.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Float64Array, Int64Array};

use super::rows::Rows;
use crate::board::pattern::PatternSymmetry;
use crate::error::Error;
use crate::format::Role;
use crate::format::arrays::Texts;
use crate::format::columns::{Kind, TableColumn, is_sparse};
use crate::format::names::NOTE;
use crate::format::values::{push_json, push_text, text_at};
use crate::output::added::RATING_NAMES;
use crate::pipeline::entries::Known;
use crate::sudoku::minlex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Computed {
    Puzzle,
    Solution,
    Clues,
    Rating,
    Level,
    Technique,
    Minlex,
    Symmetry,
    Note,
    File,
    Line,
    Entry,
}

/// In the order of the variants.
pub(super) const NAMES: [(&str, Computed); 12] = [
    ("puzzle", Computed::Puzzle),
    ("solution", Computed::Solution),
    ("clues", Computed::Clues),
    (RATING_NAMES[0], Computed::Rating),
    (RATING_NAMES[1], Computed::Level),
    (RATING_NAMES[2], Computed::Technique),
    ("minlex", Computed::Minlex),
    ("symmetry", Computed::Symmetry),
    (NOTE, Computed::Note),
    ("file", Computed::File),
    ("line", Computed::Line),
    ("entry", Computed::Entry),
];

pub(super) const RATING: [Computed; 3] = [Computed::Rating, Computed::Level, Computed::Technique];

impl Computed {
    pub(super) fn name(self) -> &'static str {
        NAMES[self as usize].0
    }

    pub(super) fn is_board(self) -> bool {
        matches!(self, Self::Puzzle | Self::Solution)
    }

    pub(super) fn column(self, rows: &Rows<'_, '_>) -> TableColumn {
        TableColumn {
            is_computed: self != Self::Note,
            ..TableColumn::new(self.name(), self.array(rows))
        }
    }

    fn array(self, rows: &Rows<'_, '_>) -> ArrayRef {
        let batch = rows.batch;
        let rating = |row: usize| batch.entries.rating(rows.picks[row].index());
        let puzzle = |row: usize| match &rows.boards()[row] {
            Some(boards) => Some(boards.puzzle.clone()),
            None => batch.entries.puzzle(rows.picks[row].index()),
        };
        match self {
            Self::Puzzle => boards(rows, Role::Puzzle),
            Self::Solution => boards(rows, Role::Solution),
            Self::Clues => counts(rows, |row| {
                Some(batch.entries.puzzle(rows.picks[row].index())?.clues() as u64)
            }),
            Self::Line => counts(rows, |row| batch.line(rows.entry(row))),
            Self::Entry => counts(rows, |row| Some(batch.number(rows.entry(row)))),
            Self::Rating => Arc::new(Float64Array::from_iter(
                (0..rows.len()).map(|row| rating(row)?.value()),
            )),
            Self::Level => texts(rows, |row| Some(rating(row)?.level().name())),
            Self::Technique => texts(rows, |row| Some(rating(row)?.technique())),
            Self::File => texts(rows, |_| Some(batch.file.name.path.as_bytes())),
            // A key has dots, whatever the blank of the puzzles. Other sizes have none.
            Self::Minlex => texts(rows, |row| {
                let (least, _) = minlex::least(rows.changes.kernel, &puzzle(row)?.to_grid()?);
                Some(least.to_text(b'.'))
            }),
            Self::Symmetry => texts(rows, |row| {
                let puzzle = puzzle(row)?;
                let symmetry = PatternSymmetry::of(puzzle.values(), puzzle.shape().side());
                Some(symmetry.map_or("none", PatternSymmetry::name))
            }),
            Self::Note => texts(rows, |row| {
                let note = batch.note(
                    rows.picks[row].index(),
                    !rows.changes.sets_own_solutions_aside,
                );
                Some(note).filter(|note| !note.is_empty())
            }),
        }
    }
}

fn counts(rows: &Rows<'_, '_>, count: impl Fn(usize) -> Option<u64>) -> ArrayRef {
    let counts = (0..rows.len()).map(|row| count(row).map(u64::cast_signed));
    Arc::new(Int64Array::from_iter(counts))
}

fn texts<T: AsRef<[u8]>>(rows: &Rows<'_, '_>, text: impl Fn(usize) -> Option<T>) -> ArrayRef {
    let mut texts = Texts::with_capacity(rows.len(), 0);
    for row in 0..rows.len() {
        match text(row) {
            Some(text) => texts.push(text.as_ref()),
            None => texts.push_null(),
        }
    }
    texts.finish()
}

/// One character for each cell. A board that has not passed the checks is as it was found.
fn boards(rows: &Rows<'_, '_>, role: Role) -> ArrayRef {
    let (batch, blank) = (rows.batch, rows.changes.blank_or(b'.'));
    let mut texts = Texts::with_capacity(rows.len(), 81 * rows.len());
    for (row, boards) in rows.boards().iter().enumerate() {
        let entry = rows.entry(row);
        if let (Some(faults), Some(boards)) = (&rows.changes.faults, boards)
            && let Some(text) = faults.plant(batch.ordinal(entry), boards, role, blank)
        {
            texts.push(&text);
            continue;
        }
        // A dropped entry's solution may have come from a file of solutions.
        let is_from_file =
            matches!(entry.known, Known::Verified | Known::Unverified) && entry.solution.is_empty();
        let board = match (role, boards) {
            (Role::Puzzle, Some(boards)) => Some(&boards.puzzle),
            (Role::Solution, Some(boards)) => boards.solution.as_ref(),
            (Role::Solution, None) if is_from_file => {
                let given = batch.entries.solution(rows.picks[row].index());
                texts.push_with(|out| given.iter().for_each(|given| given.write_text(b'.', out)));
                continue;
            }
            (_, None) => None,
        };
        match board {
            Some(board) => texts.push_with(|out| board.write_text(blank, out)),
            None if role == Role::Solution && entry.solution.is_empty() => texts.push_null(),
            None => texts.push(&batch.found(entry, role)),
        }
    }
    texts.finish()
}

/// An input's own column of a computed one's name. A row that lacks it gets the computed value.
pub(super) fn own_or_computed(
    own: TableColumn,
    computed: Computed,
    rows: &Rows<'_, '_>,
) -> TableColumn {
    let has_numbers = matches!(
        computed,
        Computed::Clues | Computed::Rating | Computed::Line | Computed::Entry
    );
    let spells_numbers = has_numbers && own.array.data_type().is_string();
    if !is_sparse(&own.field) && !spells_numbers {
        return own;
    }
    let is_lacking = |row: usize| is_sparse(&own.field) && own.array.is_null(row);
    overlay(&own, &*computed.array(rows), is_lacking)
}

/// `own`, with the values of `new` in some rows. Where those are numbers, so is any text of `own` that
/// spells one, as the `line` of a bank that is stored as CSV does.
pub(super) fn overlay(
    own: &TableColumn,
    new: &dyn Array,
    takes_new: impl Fn(usize) -> bool,
) -> TableColumn {
    let kind = own.kind();
    let has_numbers = new.data_type().is_numeric();
    let is_json = has_numbers || kind == Kind::Json;
    let mut values = Texts::with_capacity(new.len(), 0);
    for row in 0..new.len() {
        let (kind, array) = match takes_new(row) {
            true => (Kind::Typed, new),
            false => (kind, &*own.array),
        };
        if !is_json {
            values.push_with(|out| push_text(kind, array, row, out));
        } else if has_numbers && kind != Kind::Json && array.data_type().is_string() {
            values.push_with(|out| match text_at(kind, array, row) {
                text if text.is_empty() => out.extend_from_slice(b"null"),
                text if text.trim_ascii() == text
                    && serde_json::from_slice::<f64>(&text).is_ok() =>
                {
                    out.extend(text)
                }
                _ => push_json(kind, array, row, out),
            });
        } else {
            values.push_with(|out| push_json(kind, array, row, out));
        }
    }
    match is_json {
        true => TableColumn::of_json(own.name(), values),
        false => TableColumn::new(own.name(), values.finish()),
    }
}

/// The error for a name that is neither computed nor any input's.
pub(crate) fn unknown(setting: &str, name: &str) -> Error {
    let advice = match RATING
        .iter()
        .any(|computed| computed.name().eq_ignore_ascii_case(name))
    {
        true => "add `Sieve::rate` to compute it".into(),
        false => format!(
            "it is none of the computed ones either: {}",
            NAMES.map(|(computed, _)| computed).join(", ")
        ),
    };
    Error::Usage(format!(
        "{setting}: no input has a column {name:?}; {advice}"
    ))
}
