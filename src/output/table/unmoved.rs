//! Keeps `--augment` and `--minlex` from writing a row in which only some boards have moved.

use std::collections::BTreeMap;
use std::ops::Range;

use super::boards::{edit_members, has_solution_in_place, replace_values};
use super::input_columns::{note, own_rows};
use super::rows::Rows;
use crate::error::Error;
use crate::format::arrays::{Texts, bytes_at};
use crate::format::columns::TableColumn;
use crate::format::extra::FoundBoard;
use crate::format::names::stem;
use crate::format::values::{push_text, text_at};
use crate::format::{Field, Role};
use crate::text::count_bytes;

/// Fails if rows that keep their text have a board that would not move. `own` is of their whole batch.
pub(crate) fn refuse_unmoved(rows: &Rows<'_, '_>, own: &[TableColumn]) -> Result<(), Error> {
    let mut columns = own_rows(rows, own)?;
    columns.extend(note(rows));
    let in_place = has_solution_in_place(&columns, rows.len())?;
    move_or_refuse(&mut columns, &in_place, rows)
}

/// Looks at the columns that hold neither board. A solution that stands in one of them, because its own
/// place is empty, is moved. Any other board is an error, and so is a mask.
pub(super) fn move_or_refuse(
    columns: &mut [TableColumn],
    in_place: &[bool],
    rows: &Rows<'_, '_>,
) -> Result<(), Error> {
    let is_other = |column: &TableColumn| column.boards.is_empty() && !column.is_computed;
    refuse_groups(columns.iter().filter(|column| is_other(column)), rows)?;
    for column in columns {
        edit_members(column, &|column| {
            if !is_other(column) || column.array.data_type().is_primitive() {
                return Ok(false);
            }
            let solutions = find_solutions(column, in_place, rows)?;
            let has_any = solutions.iter().any(Option::is_some);
            if has_any {
                move_solutions(column, &solutions, rows);
            }
            Ok(has_any)
        })?;
    }
    Ok(())
}

/// Where each row's text in the column has its solution.
fn find_solutions(
    column: &TableColumn,
    in_place: &[bool],
    rows: &Rows<'_, '_>,
) -> Result<Vec<Option<Range<usize>>>, Error> {
    let kind = column.kind();
    let mut places: Vec<Option<Range<usize>>> = Vec::with_capacity(rows.len());
    for row in 0..rows.len() {
        if is_repeated(row, rows) {
            places.push(places[row - 1].clone());
            continue;
        }
        let spelled;
        let own_text = bytes_at(&column.array, row);
        let text = match own_text {
            Some(text) => text,
            None => {
                spelled = text_at(kind, &column.array, row);
                &spelled
            }
        };
        let search = &rows.changes.search;
        let may_be_solution =
            own_text.is_some() && !in_place[row] && !rows.entry(row).solution.is_empty();
        let is_solution = |board: &FoundBoard| {
            let solution = rows.batch.found(rows.entry(row), Role::Solution);
            may_be_solution
                && search.is_same_board(
                    &board.field.cells,
                    &Field::within(&solution, 0..solution.len()).cells,
                )
        };
        match &search.find(text)[..] {
            [] if !is_mask(text, row, rows) => places.push(None),
            [board] if is_solution(board) => places.push(Some(board.field.at.clone())),
            _ => return Err(unmoved(column.name(), row, rows)),
        }
    }
    Ok(places)
}

fn move_solutions(column: &mut TableColumn, places: &[Option<Range<usize>>], rows: &Rows<'_, '_>) {
    let mut texts = Texts::with_capacity(rows.len(), 0);
    for (row, (place, boards)) in places.iter().zip(rows.boards()).enumerate() {
        let solution = boards.as_ref().and_then(|boards| boards.solution.as_ref());
        match (bytes_at(&column.array, row), place.clone().zip(solution)) {
            (None, _) => texts.push_null(),
            (Some(text), None) => texts.push(text),
            (Some(text), Some((place, solution))) => texts.push_with(|out| {
                let spelling =
                    rows.changes
                        .spelling(rows.batch, rows.picks[row].index(), Role::Solution);
                out.extend_from_slice(&text[..place.start]);
                spelling.respell(&text[place.clone()], false, solution.values(), out);
                out.extend_from_slice(&text[place.end..]);
            }),
        }
    }
    replace_values(column, texts.finish());
}

/// `mask_0` to `mask_80`, or `guess_row1` to `guess_row9`.
fn refuse_groups<'c>(
    columns: impl Iterator<Item = &'c TableColumn>,
    rows: &Rows<'_, '_>,
) -> Result<(), Error> {
    const FEWEST_COLUMNS: usize = 4;
    let mut groups: BTreeMap<Vec<u8>, Vec<&TableColumn>> = BTreeMap::new();
    for column in columns {
        groups
            .entry(stem(column.name().as_bytes()))
            .or_default()
            .push(column);
    }
    for group in groups
        .values()
        .filter(|group| group.len() >= FEWEST_COLUMNS)
    {
        for row in (0..rows.len()).filter(|&row| !is_repeated(row, rows)) {
            let mut list = vec![b'['];
            for column in group {
                push_text(column.kind(), &column.array, row, &mut list);
                list.push(b',');
            }
            list.pop();
            list.push(b']');
            if is_mask(&list, row, rows) || !rows.changes.search.find(&list).is_empty() {
                return Err(unmoved(group[0].name(), row, rows));
            }
        }
    }
    Ok(())
}

/// Whether a row is a disguise of the one before it, and so has the same other values.
fn is_repeated(row: usize, rows: &Rows<'_, '_>) -> bool {
    row > 0 && rows.picks[row - 1].index == rows.picks[row].index
}

/// Whether text has a value for each cell of a row's puzzle: `0110…`, or a list such as `[true, false, …]`.
fn is_mask(text: &[u8], row: usize, rows: &Rows<'_, '_>) -> bool {
    let puzzle = rows.batch.entries.puzzle(rows.picks[row].index());
    let Some(cells) = puzzle
        .map(|puzzle| puzzle.shape().cells())
        .filter(|&cells| text.len() >= cells)
    else {
        return false;
    };
    let is_list = text.starts_with(b"[") && count_bytes(text, |byte| byte == b',') + 1 == cells;
    let bits = count_bytes(text, |byte| matches!(byte, b'0' | b'1'));
    is_list || bits == cells && bits == count_bytes(text, |byte| byte.is_ascii_alphanumeric())
}

fn unmoved(name: &str, row: usize, rows: &Rows<'_, '_>) -> Error {
    let setting = if rows.changes.minlex {
        "`Cleaning::minlex`"
    } else {
        "`Cleaning::augment`"
    };
    let cause = format!(
        "the column {name:?} has a board or a mask, which {setting} would not move with the puzzle; \
         name the other columns with `Cleaning::columns`"
    );
    rows.error_at(row, &cause)
}
