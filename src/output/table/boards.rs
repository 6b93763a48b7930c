//! Writes new boards into the columns that held the old ones, in their own type and shape.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, ListArray, StructArray, UInt8Array, new_null_array};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_cast::cast;
use arrow_schema::{ArrowError, DataType, Field};

use super::rows::Rows;
use crate::error::Error;
use crate::format::arrays::{
    Texts, bytes_at, cast_exactly, gather, item_of, items_at, member_of, plain_type,
};
use crate::format::columns::{BoardPart, Kind, TableColumn, is_sparse, mark_sparse};
use crate::format::values::text_at;
use crate::format::{Field as BoardText, Role};
use crate::output::spelling::Spelling;
use crate::output::splice::respell::{respell_json, respell_part};
use crate::output::write::failed;
use crate::pipeline::entries::AnyBoard;

/// The members of a struct, with dotted names.
pub(super) fn members(column: &TableColumn) -> Result<Vec<TableColumn>, Error> {
    let DataType::Struct(fields) = column.array.data_type() else {
        return Ok(Vec::new());
    };
    let mut members = Vec::new();
    for (position, field) in fields.iter().enumerate() {
        let field = field
            .as_ref()
            .clone()
            .with_name(format!("{}.{}", column.name(), field.name()));
        let array = member_of(&column.array, position).map_err(failed)?;
        let mut member = TableColumn::of_field(field.with_nullable(true), array);
        for part in column.boards.iter().filter(|part| part.path[0] == position) {
            let path = part.path[1..].to_vec();
            member.boards.push(BoardPart { path, ..*part });
        }
        members.push(member);
    }
    Ok(members)
}

fn is_struct_with_boards(column: &TableColumn) -> bool {
    column.boards.iter().any(|part| !part.path.is_empty())
}

/// Replaces each struct that holds a board by its members.
pub(super) fn flatten(columns: Vec<TableColumn>) -> Result<Vec<TableColumn>, Error> {
    let mut flat = Vec::new();
    for column in columns {
        match is_struct_with_boards(&column) {
            true => flat.extend(flatten(members(&column)?)?),
            false => flat.push(column),
        }
    }
    Ok(flat)
}

/// Edits each column that [`flatten`] would make of this one. `edit` says whether it changed anything.
pub(super) fn edit_members(
    column: &mut TableColumn,
    edit: &impl Fn(&mut TableColumn) -> Result<bool, Error>,
) -> Result<bool, Error> {
    let (true, DataType::Struct(old_fields)) =
        (is_struct_with_boards(column), column.array.data_type())
    else {
        return edit(column);
    };
    let mut members = members(column)?;
    let mut is_changed = false;
    for member in &mut members {
        is_changed |= edit_members(member, edit)?;
    }
    if is_changed {
        // A struct that was null is no longer so where it has gained a solution.
        let has_value = |row| {
            column.array.is_valid(row) || members.iter().any(|member| member.array.is_valid(row))
        };
        let nulls = NullBuffer::from_iter((0..column.array.len()).map(has_value));
        let fields = members.iter().zip(old_fields).map(|(member, old)| {
            let is_nullable = old.is_nullable() || member.array.null_count() > nulls.null_count();
            member
                .field
                .clone()
                .with_name(old.name())
                .with_nullable(is_nullable)
        });
        let fields = fields.collect();
        let arrays = members.iter().map(|member| member.array.clone()).collect();
        let record = StructArray::try_new(fields, arrays, Some(nulls)).map_err(failed)?;
        replace_values(column, Arc::new(record));
    }
    Ok(is_changed)
}

/// A column of another type keeps nothing that was said of the old one, such as its categories.
pub(super) fn replace_values(column: &mut TableColumn, array: ArrayRef) {
    if array.data_type() != column.array.data_type() {
        let mut field = Field::new(column.name(), array.data_type().clone(), true);
        if column.kind() == Kind::Json {
            Kind::Json.mark(&mut field);
        }
        if is_sparse(&column.field) {
            mark_sparse(&mut field);
        }
        column.field = field;
    }
    column.array = array;
}

/// For each row, whether its solution stands in the columns of the solutions.
pub(super) fn has_solution_in_place(
    columns: &[TableColumn],
    rows: usize,
) -> Result<Vec<bool>, Error> {
    let mut in_place = vec![false; rows];
    for column in flatten(columns.to_vec())?
        .iter()
        .filter(|column| column.holds(Role::Solution))
    {
        let (kind, is_whole) = (column.kind(), column.boards[0].count == 1);
        for (row, in_place) in in_place
            .iter_mut()
            .enumerate()
            .filter(|(_, in_place)| !**in_place)
        {
            let text = text_at(kind, &column.array, row);
            *in_place = match is_whole {
                true => BoardText::within(&text, 0..text.len())
                    .into_solution()
                    .is_some(),
                false => !text.is_empty(),
            };
        }
    }
    Ok(in_place)
}

/// A new board for one row.
struct Change<'b> {
    board: &'b AnyBoard<'b>,
    /// Its cells that the column holds.
    values: &'b [u8],
    spelling: Spelling,
}

/// Writes the new boards of the rows that `is_new` chooses into a column that holds one part of each.
pub(super) fn rewrite(
    column: &mut TableColumn,
    rows: &Rows<'_, '_>,
    is_new: impl Fn(usize) -> bool,
) -> Result<(), Error> {
    let BoardPart {
        role,
        number,
        count,
        ..
    } = column.boards[0];
    let change = |row: usize| {
        let boards = rows.boards()[row].as_ref()?;
        let board = match role {
            Role::Puzzle => &boards.puzzle,
            Role::Solution => boards.solution.as_ref()?,
        };
        let values = board
            .values()
            .chunks(board.values().len().div_ceil(count))
            .nth(number)?;
        let spelling = rows
            .changes
            .spelling(rows.batch, rows.picks[row].index(), role);
        Some(Change {
            board,
            values,
            spelling,
        })
    };
    let changes =
        Vec::from_iter((0..rows.len()).map(|row| is_new(row).then(|| change(row)).flatten()));
    let plain = plain_type(column.array.data_type());
    // A column without values has whatever type its writer guessed.
    let is_text = item_of(plain).is_none() && !(plain.is_numeric() && count > 1);
    let array = match is_text {
        true => new_texts(column, &changes),
        false => new_lists(&column.array, &column.array, &changes),
    };
    let no_room = |error| {
        Error::Usage(format!(
            "the column {:?} cannot take a new board: {error}",
            column.name()
        ))
    };
    replace_values(column, array.map_err(no_room)?);
    Ok(())
}

/// A new column of solutions, as lists that are shaped like those of `puzzles`.
pub(super) fn solutions_like(puzzles: &ArrayRef, rows: &Rows<'_, '_>) -> Result<ArrayRef, Error> {
    let changes = rows.boards().iter().zip(rows.picks).map(|(boards, pick)| {
        let board = boards.as_ref()?.solution.as_ref()?;
        let spelling = rows
            .changes
            .spelling(rows.batch, pick.index(), Role::Solution);
        Some(Change {
            board,
            values: board.values(),
            spelling,
        })
    });
    let nulls = new_null_array(puzzles.data_type(), puzzles.len());
    new_lists(&nulls, puzzles, &Vec::from_iter(changes)).map_err(failed)
}

fn new_texts(column: &TableColumn, changes: &[Option<Change<'_>>]) -> Result<ArrayRef, ArrowError> {
    let (kind, old) = (column.kind(), &column.array);
    let is_json = matches!(kind, Kind::Json | Kind::DeclaredJson);
    let mut texts = Texts::with_capacity(changes.len(), 81 * changes.len());
    for (row, change) in changes.iter().enumerate() {
        match (change, bytes_at(old, row)) {
            (Some(change), text) => {
                texts.push_with(|out| respell(text.unwrap_or_default(), is_json, change, out))
            }
            (None, Some(text)) => texts.push(text),
            (None, None) if old.is_valid(row) => texts.push(&text_at(kind, old, row)),
            (None, None) => texts.push_null(),
        }
    }
    let plain = plain_type(old.data_type());
    if plain.is_binary() {
        cast(&texts.into_bytes(), plain)
    } else if plain.is_string() {
        cast(&texts.finish(), plain)
    } else {
        Ok(texts.finish())
    }
}

fn respell(old: &[u8], is_json: bool, change: &Change<'_>, out: &mut Vec<u8>) {
    let Change {
        board,
        values,
        spelling,
    } = *change;
    let is_whole = values.len() == board.values().len();
    match old {
        [b'"', inner @ .., b'"'] if is_json => {
            out.push(b'"');
            respell(inner, false, change, out);
            out.push(b'"');
        }
        _ if !is_whole => respell_part(old, is_json, values, spelling, out),
        _ if is_json => respell_json(old, board, spelling, out),
        _ => spelling.respell(old, false, values, out),
    }
}

/// `old`, with a new list or number in the row of each change. It is shaped as that row of `model`.
fn new_lists(
    old: &ArrayRef,
    model: &ArrayRef,
    changes: &[Option<Change<'_>>],
) -> Result<ArrayRef, ArrowError> {
    let data_type = plain_type(old.data_type());
    let levels = Vec::from_iter(std::iter::successors(item_of(data_type), |item| {
        item_of(plain_type(item.data_type()))
    }));
    let innermost = levels
        .last()
        .map_or(data_type, |item| plain_type(item.data_type()));
    let has_texts = !innermost.is_numeric();
    let mut lengths: Vec<Vec<usize>> = vec![Vec::new(); levels.len()];
    let (mut texts, mut numbers) = (Texts::with_capacity(0, 0), Vec::new());
    let mut runs = Vec::new();
    let mut new_rows = 0;
    for (row, change) in changes.iter().enumerate() {
        let Some(change) = change else {
            runs.push((0, row..row + 1));
            continue;
        };
        runs.push((1, new_rows..new_rows + 1));
        new_rows += 1;
        let mut items = 1;
        let shape = shape_for(
            change,
            lengths_at(model, row),
            data_type,
            lengths.len(),
            has_texts,
        );
        for (of_level, length) in lengths.iter_mut().zip(shape) {
            of_level.extend(std::iter::repeat_n(length, items));
            items *= length;
        }
        for cells in change.values.chunks(change.values.len().div_ceil(items)) {
            match has_texts {
                true => texts.push_with(|out| change.spelling.write(cells, out)),
                false => numbers.push(change.spelling.number(cells[0])),
            }
        }
    }
    let mut new = if has_texts {
        texts.finish()
    } else {
        Arc::new(UInt8Array::from(numbers))
    };
    for of_level in lengths.into_iter().rev() {
        let item = Field::new_list_field(new.data_type().clone(), true);
        new = Arc::new(ListArray::try_new(
            item.into(),
            OffsetBuffer::from_lengths(of_level),
            new,
            None,
        )?);
    }
    gather(
        &[cast(old, data_type)?, cast_exactly(&new, data_type)?],
        &runs,
    )
}

/// The length of a list, of its first item, and so on.
fn lengths_at(mut array: &dyn Array, mut row: usize) -> Vec<usize> {
    let mut lengths = Vec::new();
    while let Some((items, range)) = items_at(array, row) {
        lengths.push(range.len());
        if range.is_empty() {
            break;
        }
        array = items;
        row = range.start;
    }
    lengths
}

/// The lengths of the old lists if they hold the new cells, or else the plainest that the type allows.
fn shape_for(
    change: &Change<'_>,
    old: Vec<usize>,
    data_type: &DataType,
    depth: usize,
    has_texts: bool,
) -> Vec<usize> {
    let (cells, side) = (change.values.len(), change.board.shape().side());
    let items = old.iter().copied().fold(1, usize::saturating_mul);
    // A string can hold a row of the board, or all of it.
    let fits = items == cells || has_texts && (items == side || items == 1);
    match (data_type, depth) {
        _ if fits && old.len() == depth => old,
        (DataType::FixedSizeList(_, length), 1) => vec![*length as usize],
        (_, 1) => vec![cells],
        _ => vec![side, side],
    }
}
