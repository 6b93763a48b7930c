//! Puts together the columns of some rows: the input's own, with new boards, and those that flags add.

use arrow_array::Array;
use arrow_array::cast::AsArray;

use super::boards::{
    edit_members, flatten, has_solution_in_place, replace_values, rewrite, solutions_like,
};
use super::calendar;
use super::computed::{Computed, RATING, overlay, own_or_computed};
use super::input_columns::{note, own_rows, sparse};
use super::merged::{Rank, mark_added, set_rank};
use super::rows::Rows;
use super::selection::Selection;
use super::storable::{depends_on_all_rows, make_storable};
use super::unmoved::move_or_refuse;
use crate::error::Error;
use crate::format::Role;
use crate::format::arrays::{as_strings, item_of, plain_type};
use crate::format::columns::{Kind, TableColumn, free_name};
use crate::format::metadata::unmark_index;
use crate::format::names::is_same_name;
use crate::format::values::text_at;
use crate::output::added;
use crate::output::target::Target;
use crate::output::write::failed;

/// How one output's table is made.
#[derive(Clone, Debug)]
pub(crate) struct Assembly {
    pub(crate) target: Target,
    /// Without one, it has all the input's columns.
    pub(crate) selection: Option<Selection>,
    /// Whether the inputs have several layouts.
    pub(crate) merges: bool,
    /// Whether its rows are dropped entries, which get no rating.
    pub(crate) has_rejects: bool,
}

pub(crate) struct Assembled {
    pub(crate) columns: Vec<TableColumn>,
    /// Whether the type of some column can be known only when all its rows are.
    pub(crate) must_wait: bool,
    /// Whether no value is other than a puzzle or a note.
    pub(crate) has_only_puzzles: bool,
    /// The rows whose own rating is not the new one.
    pub(crate) other_ratings: u64,
}

fn position(columns: &[TableColumn], name: &str) -> Option<usize> {
    columns
        .iter()
        .position(|column| is_same_name(name, column.name().as_bytes()))
}

impl Assembly {
    /// `own` is of the rows' whole batch.
    pub(crate) fn assemble(
        &self,
        rows: &Rows<'_, '_>,
        own: &[TableColumn],
    ) -> Result<Assembled, Error> {
        let changes = rows.changes;
        let mut columns = own_rows(rows, own)?;
        let moves_boards = changes.moves_boards() && !self.has_rejects;
        let mut in_place = Vec::new();
        if moves_boards {
            in_place = has_solution_in_place(&columns, rows.len())?;
        }
        if !self.has_rejects {
            rewrite_boards(&mut columns, &in_place, rows)?;
        }
        let rates = changes.adds_ratings && !self.has_rejects;
        let other_ratings = if rates {
            fill_ratings(&mut columns, rows)
        } else {
            None
        };
        columns = match &self.selection {
            Some(selection) => selection.select(&columns, own, rows)?,
            None => self.whole_table(columns, rows, rates, other_ratings.is_some())?,
        };
        if moves_boards {
            move_or_refuse(&mut columns, &in_place, rows)?;
        }
        let is_plain = |column: &TableColumn| {
            let is_puzzle = column.holds(Role::Puzzle)
                || column.is_computed && column.name() == Computed::Puzzle.name();
            let is_note = column.name() == Computed::Note.name() && own.is_empty();
            is_puzzle || is_note || column.array.null_count() == column.array.len()
        };
        let has_only_puzzles = columns.iter().all(is_plain);
        for column in &mut columns {
            calendar::restore(column, self.target);
        }
        let must_wait = self.target.has_types()
            && columns
                .iter()
                .any(|column| depends_on_all_rows(column, self.target));
        for column in &mut columns {
            self.require_utf8(column, rows)?;
            make_storable(column, self.target).map_err(failed)?;
        }
        Ok(Assembled {
            columns,
            must_wait,
            has_only_puzzles,
            other_ratings: other_ratings.unwrap_or(0),
        })
    }

    /// `has_ratings` says that the table's own columns of ratings have been filled.
    fn whole_table(
        &self,
        mut columns: Vec<TableColumn>,
        rows: &Rows<'_, '_>,
        rates: bool,
        has_ratings: bool,
    ) -> Result<Vec<TableColumn>, Error> {
        // A board within the text of a JSON object could not be read again.
        if self.merges || self.target == Target::Csv {
            columns = flatten(columns)?;
        }
        // pandas' own numbering of the rows says nothing outside its own table.
        if self.merges || !self.target.has_types() {
            columns.retain(|column| !column.is_row_number());
            columns
                .iter_mut()
                .for_each(|column| unmark_index(&mut column.field));
        }
        self.name_boards(&mut columns, rows)?;
        columns.extend(note(rows));
        for computed in RATING.into_iter().filter(|_| rates) {
            if !has_ratings {
                columns.push(ranked(computed.column(rows), Rank::Added));
            }
            let last = columns
                .iter_mut()
                .rfind(|column| is_same_name(computed.name(), column.name().as_bytes()));
            last.into_iter()
                .for_each(|column| mark_added(&mut column.field));
        }
        for computed in [Computed::File, Computed::Line]
            .into_iter()
            .filter(|_| self.merges)
        {
            let own = columns
                .iter()
                .position(|column| column.name() == computed.name());
            let column = match own {
                Some(own) => own_or_computed(columns.remove(own), computed, rows),
                None => computed.column(rows),
            };
            columns.push(ranked(column, Rank::Origin));
        }
        Ok(columns)
    }

    /// Puts the boards in `puzzle` and `solution` if they have no names, or no one name in all the inputs.
    fn name_boards(
        &self,
        columns: &mut Vec<TableColumn>,
        rows: &Rows<'_, '_>,
    ) -> Result<(), Error> {
        let has_puzzles = columns.iter().any(|column| column.holds(Role::Puzzle));
        for (role, computed) in [
            (Role::Puzzle, Computed::Puzzle),
            (Role::Solution, Computed::Solution),
        ] {
            let first = columns.iter().position(|column| column.holds(role));
            let own = first.map(|first| &columns[first]);
            let is_unnamed = own.map_or(!has_puzzles, |own| !own.boards[0].is_named);
            if self.merges || is_unnamed {
                let boards = spelled_boards(own, computed, rows);
                columns.retain(|column| !column.holds(role));
                self.insert_boards(columns, first.unwrap_or(role as usize), boards, role);
            } else if let Some(first) = first {
                spell_bytes_as_text(&mut columns[first], self.target, computed, rows);
            } else if rows.changes.adds_solutions && (!self.has_rejects || !rows.changes.solves) {
                columns.push(added_solutions(columns, rows)?);
            }
        }
        Ok(())
    }

    fn insert_boards(
        &self,
        columns: &mut Vec<TableColumn>,
        at: usize,
        mut boards: TableColumn,
        role: Role,
    ) {
        // `solution` may be how many a puzzle has.
        if let Some(namesake) = position(columns, boards.name()) {
            let name = free_name(columns[namesake].name(), |name| {
                position(columns, name).is_some()
            });
            columns[namesake].field.set_name(name);
        }
        let rank = match role {
            Role::Puzzle => Rank::Puzzle,
            Role::Solution => {
                boards = sparse(boards);
                Rank::Solution
            }
        };
        if self.merges {
            boards = ranked(boards, rank);
        }
        columns.insert(at.min(columns.len()), boards);
    }

    /// Only CSV can hold text that is not UTF-8.
    fn require_utf8(&self, column: &mut TableColumn, rows: &Rows<'_, '_>) -> Result<(), Error> {
        const ADVICE: &str =
            "is not UTF-8; name the input's encoding, as in `Sieve::encoding(\"windows-1252\")`";
        if column.name().contains(char::REPLACEMENT_CHARACTER) {
            return Err(Error::Input(format!(
                "{}: the name {:?} {ADVICE}",
                rows.batch.file.name.path,
                column.name()
            )));
        }
        let is_text = matches!(column.kind(), Kind::RawText | Kind::Json);
        let Some(bytes) = column
            .array
            .as_binary_opt::<i32>()
            .filter(|_| is_text && self.target != Target::Csv)
        else {
            return Ok(());
        };
        if let Some(row) = bytes
            .iter()
            .position(|text| str::from_utf8(text.unwrap_or_default()).is_err())
        {
            return Err(rows.error_at(row, &format!("the text in {:?} {ADVICE}", column.name())));
        }
        // Only dropped rows had such text.
        let strings = as_strings(bytes.clone());
        replace_values(column, strings);
        Ok(())
    }
}

/// The boards in the usual spelling. A rating in a solution's place stays there.
fn spelled_boards(own: Option<&TableColumn>, boards: Computed, rows: &Rows<'_, '_>) -> TableColumn {
    let mut column = boards.column(rows);
    let Some(own) = own.filter(|own| own.boards[0].count == 1 && own.boards[0].path.is_empty())
    else {
        return column;
    };
    let is_rating =
        |row| column.array.is_null(row) && !text_at(own.kind(), &own.array, row).is_empty();
    if (0..rows.len()).any(is_rating) {
        let texts = overlay(own, &column.array, |row| !is_rating(row));
        column.field = texts.field.with_name(boards.name());
        column.array = texts.array;
    }
    column
}

fn ranked(mut column: TableColumn, rank: Rank) -> TableColumn {
    set_rank(&mut column.field, rank as usize);
    column
}

/// `in_place` is empty unless boards move.
fn rewrite_boards(
    columns: &mut [TableColumn],
    in_place: &[bool],
    rows: &Rows<'_, '_>,
) -> Result<(), Error> {
    let changes = rows.changes;
    let is_new = |role: Role, row: usize| {
        let (entry, pick) = (rows.entry(row), rows.picks[row]);
        match role {
            Role::Puzzle => changes.rewrites(entry, pick),
            Role::Solution => {
                changes.writes_solution(entry, pick) && (changes.adds_solutions || in_place[row])
            }
        }
    };
    // The type of a column must not depend on the rows at hand, and a new board can change it.
    let may_be_new = |role: Role| match role {
        Role::Puzzle => changes.rewrites_cells() || changes.moves_boards() || changes.repairs,
        Role::Solution => changes.adds_solutions || changes.moves_boards(),
    };
    for column in columns {
        edit_members(column, &|column| {
            let Some(role) = column
                .boards
                .first()
                .map(|part| part.role)
                .filter(|&role| may_be_new(role))
            else {
                return Ok(false);
            };
            rewrite(column, rows, |row| is_new(role, row))?;
            Ok(true)
        })?;
    }
    Ok(())
}

/// A byte for each cell is no text, so a text format gets a character for each.
fn spell_bytes_as_text(
    column: &mut TableColumn,
    target: Target,
    boards: Computed,
    rows: &Rows<'_, '_>,
) {
    let is_bytes = column.kind() == Kind::Typed && plain_type(column.array.data_type()).is_binary();
    if is_bytes && column.boards[0].count == 1 && !target.has_types() {
        replace_values(column, boards.column(rows).array);
    }
}

/// The new column is of lists if the puzzles are, and otherwise of strings.
fn added_solutions(columns: &[TableColumn], rows: &Rows<'_, '_>) -> Result<TableColumn, Error> {
    let mut solutions = Computed::Solution.column(rows);
    let puzzles = columns.iter().find(|column| column.holds(Role::Puzzle));
    let is_lists = |puzzles: &&TableColumn| {
        puzzles.boards[0].count == 1 && item_of(puzzles.array.data_type()).is_some()
    };
    if let Some(puzzles) = puzzles.filter(is_lists).filter(|_| rows.changes.solves) {
        replace_values(&mut solutions, solutions_like(&puzzles.array, rows)?);
    }
    mark_added(&mut solutions.field);
    Ok(ranked(solutions, Rank::Added))
}

/// If the table has all three columns of a rating, fills their empty rows, and counts the others that differ.
fn fill_ratings(columns: &mut [TableColumn], rows: &Rows<'_, '_>) -> Option<u64> {
    let [value, level, technique] = RATING.map(|computed| position(columns, computed.name()));
    let positions = [value?, level?, technique?];
    // Keys that only later records have would be in some batches and not in others.
    let first_names = rows.batch.file.rows.as_ref().map(|rows| rows.names());
    let is_usual =
        |name| first_names.is_none_or(|names| names.iter().any(|own| is_same_name(name, own)));
    if !RATING.iter().all(|column| is_usual(column.name())) {
        return None;
    }
    let mut differing = 0;
    let mut gives_way = Vec::new();
    for (row, pick) in rows.picks.iter().enumerate() {
        let own = positions
            .map(|position| text_at(columns[position].kind(), &columns[position].array, row));
        let new = rows
            .batch
            .entries
            .rating(pick.index())
            .filter(|_| !pick.is_disguise());
        differing += u64::from(new.is_some_and(|new| added::differs(&own[0], new)));
        gives_way.push(added::gives_way(own.each_ref().map(Vec::as_slice)));
    }
    for (number, (position, computed)) in positions.into_iter().zip(RATING).enumerate() {
        columns[position] = overlay(&columns[position], &computed.column(rows).array, |row| {
            gives_way[row][number]
        });
    }
    Some(differing)
}
