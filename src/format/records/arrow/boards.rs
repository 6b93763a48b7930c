//! Joins the cells of the board that a slot has in a row.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float16Type, Float32Type, Float64Type};
use arrow_array::{Array, ArrowPrimitiveType, PrimitiveArray, downcast_integer_array};
use arrow_buffer::ArrowNativeType;
use arrow_schema::DataType;

use super::leaves::{Kind, Leaf, LeafArrays, Slot, item_of, plain_type};
use super::values::{bytes_at, items_at, push_text, resolve};
use crate::error::ENTRY_LIMIT;
use crate::format::cells::{self, Piece};
use crate::format::{Defect, Field};
use crate::text::count_characters;

/// A longer string in a list is several cells.
const LONGEST_CELL: usize = 6;
/// A list with fewer strings than the smallest board has cells is a list of rows.
const FEWEST_CELLS: usize = 16;
/// No number that stands for a cell.
const NO_CELL: i64 = i64::MAX;

/// Reads the boards of one slot in one batch.
pub(super) struct BoardReader<'a> {
    form: Form<'a>,
    cells: Vec<u8>,
    row_lengths: Vec<usize>,
}

enum Form<'a> {
    Text(&'a dyn Array),
    List(&'a dyn Array),
    /// A type that holds no plain boards. Its text is what the report shows.
    Other(&'a dyn Array),
    /// A column for each cell.
    Cells(Vec<&'a dyn Array>),
    /// The same, where every cell is one byte and the rows from `first` on are joined already.
    Joined {
        boards: Vec<u8>,
        width: usize,
        first: usize,
    },
}

impl<'a> BoardReader<'a> {
    /// It can read only `rows`.
    pub(super) fn new(
        slot: &Slot,
        leaves: &[Leaf],
        arrays: &'a LeafArrays,
        rows: Range<usize>,
    ) -> Self {
        let form = match slot.single() {
            Some(leaf) => match leaves[leaf].kind {
                Kind::Text => Form::Text(arrays.get(leaf)),
                Kind::NumberList | Kind::TextList => Form::List(arrays.get(leaf)),
                _ => Form::Other(arrays.get(leaf)),
            },
            None => {
                let columns: Vec<_> = slot.leaves.iter().map(|&leaf| arrays.get(leaf)).collect();
                join_columns(&columns, rows).unwrap_or(Form::Cells(columns))
            }
        };
        Self {
            form,
            cells: Vec::new(),
            row_lengths: Vec::new(),
        }
    }

    /// A null is an empty field.
    #[inline]
    pub(super) fn field(&mut self, row: usize) -> Field<'_> {
        if let Form::Text(array) = self.form {
            let text = bytes_at(array, row).unwrap_or_default();
            return Field::within(text, 0..text.len());
        }
        self.joined_field(row)
    }

    fn joined_field(&mut self, row: usize) -> Field<'_> {
        self.cells.clear();
        self.row_lengths.clear();
        match &self.form {
            Form::Text(array) | Form::Other(array) => push_text(*array, row, &mut self.cells),
            Form::List(array) => push_list(*array, row, &mut self.cells, &mut self.row_lengths),
            Form::Cells(columns) => {
                for &column in columns {
                    push_cells(column, row..row + 1, &mut self.cells);
                }
            }
            Form::Joined {
                boards,
                width,
                first,
            } => {
                let start = (row - first) * width;
                self.cells.extend_from_slice(&boards[start..start + width]);
            }
        }
        let is_in_columns = matches!(self.form, Form::Cells(_) | Form::Joined { .. });
        if is_in_columns && self.cells.iter().all(|&cell| cell == b'.') {
            // Every column is null.
            self.cells.clear();
        }
        let mut field = Field::new(0..self.cells.len(), &self.cells[..]);
        if self.row_lengths.len() > 1 {
            field.defect = Defect::of_rows(&self.row_lengths);
        }
        field
    }
}

/// Works a column at a time, which is far faster than a cell at a time.
fn join_columns<'a>(columns: &[&dyn Array], rows: Range<usize>) -> Option<Form<'a>> {
    let width = columns.len();
    let mut boards = vec![0; width * rows.len()];
    let mut cells = Vec::with_capacity(rows.len());
    for (position, &column) in columns.iter().enumerate() {
        cells.clear();
        push_cells(column, rows.clone(), &mut cells);
        if cells.len() != rows.len() {
            return None;
        }
        for (board, &cell) in boards.chunks_exact_mut(width).zip(&cells) {
            board[position] = cell;
        }
    }
    Some(Form::Joined {
        boards,
        width,
        first: rows.start,
    })
}

/// Adds the cells of a list, and the length of each row if it has rows.
fn push_list(array: &dyn Array, row: usize, cells: &mut Vec<u8>, row_lengths: &mut Vec<usize>) {
    let Some((items, range)) = items_at(array, row) else {
        return;
    };
    let item_type = plain_type(items.data_type());
    let has_lists = item_of(item_type).is_some();
    if !has_lists && !are_text_rows(items, range.clone()) {
        return push_cells(items, range, cells);
    }
    for item in range {
        if cells.len() > ENTRY_LIMIT || row_lengths.len() > ENTRY_LIMIT {
            return;
        }
        let start = cells.len();
        if has_lists {
            push_row(items, item, cells);
        } else {
            push_text_row(bytes_at(items, item).unwrap_or_default(), cells);
        }
        row_lengths.push(count_characters(&cells[start..]));
    }
}

/// Whether the items of a list are strings that each hold a row.
fn are_text_rows(items: &dyn Array, range: Range<usize>) -> bool {
    if Kind::of(items.data_type()) != Kind::Text {
        return false;
    }
    let lengths = range
        .clone()
        .map(|item| bytes_at(items, item).map_or(0, <[u8]>::len));
    let long = lengths.filter(|&length| length > LONGEST_CELL).count();
    range.len() < FEWEST_CELLS || 2 * long > range.len()
}

/// Adds the cells of an inner list, however deep they lie.
fn push_row(array: &dyn Array, row: usize, cells: &mut Vec<u8>) {
    let Some((items, range)) = items_at(array, row) else {
        return;
    };
    if item_of(plain_type(items.data_type())).is_none() {
        return push_cells(items, range, cells);
    }
    for item in range {
        push_row(items, item, cells);
    }
}

/// Adds a row whose cells are side by side, or set apart singly or in groups.
fn push_text_row(text: &[u8], cells: &mut Vec<u8>) {
    if cells::pieces(text).nth(1).is_none() {
        return cells.extend_from_slice(text);
    }
    for piece in cells::pieces(text) {
        let piece = &text[piece];
        match Piece::of(piece) {
            Piece::Value => cells::push_value(piece, cells),
            _ => cells.extend_from_slice(piece),
        }
    }
}

/// Adds one cell for each of some plain values. A null is a blank.
pub(super) fn push_cells(array: &dyn Array, range: Range<usize>, cells: &mut Vec<u8>) {
    match array.data_type() {
        DataType::Float16 => {
            let floats = array.as_primitive::<Float16Type>();
            push_numbers(floats, range, |value| whole(value.to_f64()), cells);
        }
        DataType::Float32 => {
            let floats = array.as_primitive::<Float32Type>();
            push_numbers(floats, range, |value| whole(value.into()), cells);
        }
        DataType::Float64 => push_numbers(array.as_primitive::<Float64Type>(), range, whole, cells),
        _ => downcast_integer_array!(
            array => push_numbers(array, range, integer, cells),
            _ => push_values(array, range, cells),
        ),
    }
}

fn integer(value: impl ArrowNativeType) -> Option<i64> {
    Some(value.to_i64().unwrap_or(NO_CELL))
}

/// `None` for NaN, which pandas writes for a missing number.
fn whole(value: f64) -> Option<i64> {
    if value.is_nan() {
        return None;
    }
    let truncated = value as i64;
    Some(if truncated as f64 == value {
        truncated
    } else {
        NO_CELL
    })
}

fn push_numbers<T: ArrowPrimitiveType>(
    array: &PrimitiveArray<T>,
    range: Range<usize>,
    number_of: impl Fn(T::Native) -> Option<i64>,
    cells: &mut Vec<u8>,
) {
    let values = &array.values()[range.clone()];
    // Nearly all values are digits. These loops have no early exit, so that they use vectors.
    let are_digits = values.iter().fold(true, |all, &value| {
        all & matches!(number_of(value), Some(0..=9))
    });
    if are_digits && array.null_count() == 0 {
        cells.extend(
            values
                .iter()
                .map(|&value| b'0' + number_of(value).unwrap_or(0) as u8),
        );
        return;
    }
    for (position, &value) in range.zip(values) {
        match number_of(value).filter(|_| array.is_valid(position)) {
            Some(number) => cells::push_number(number, cells),
            None => cells.push(b'.'),
        }
    }
}

fn push_values(array: &dyn Array, range: Range<usize>, cells: &mut Vec<u8>) {
    let mut text = Vec::new();
    for position in range {
        if let Some(bytes) = bytes_at(array, position) {
            cells::push_value(bytes, cells);
        } else if resolve(array, position).is_none() {
            cells.push(b'.');
        } else {
            text.clear();
            push_text(array, position, &mut text);
            cells::push_value(&text, cells);
        }
    }
}
