//! A row of a record batch, as the text of its values.
//!
//! Numbers that are cells would be spelled out only to be read again. So those of a list, or of a
//! group of columns, are joined at once.

use std::borrow::Cow;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float16Type, Float32Type, Float64Type};
use arrow_array::{Array, ArrowPrimitiveType, PrimitiveArray, downcast_integer_array};
use arrow_buffer::ArrowNativeType;
use arrow_schema::DataType;

use super::leaves::LeafArrays;
use crate::format::arrays::{bytes_at, items_at};
use crate::format::cells;
use crate::format::columns::Kind;
use crate::format::sizes::side_of;
use crate::format::table::{Slot, TableRow, Written};
use crate::format::values::text_at;
use crate::text::{count_bytes, count_characters};

/// No number that stands for a cell.
const NO_CELL: i64 = i64::MAX;

#[derive(Clone, Copy)]
pub(super) struct ArrowRow<'a> {
    pub(super) arrays: &'a LeafArrays,
    pub(super) groups: &'a [JoinedGroup],
    pub(super) row: usize,
}

impl<'a> TableRow<'a> for ArrowRow<'a> {
    fn width(&self) -> usize {
        self.arrays.width()
    }

    #[inline]
    fn value(&self, column: usize) -> Option<Written<'a>> {
        let array = self.arrays.get(column)?;
        let text = match bytes_at(array, self.row) {
            Some(bytes) => Cow::Borrowed(bytes),
            None => Cow::Owned(
                joined_list(array, self.row)
                    .unwrap_or_else(|| text_at(Kind::Typed, array, self.row)),
            ),
        };
        Some(Written::new(0, text))
    }

    fn searched_value(&self, column: usize) -> Option<Written<'a>> {
        if is_fraction(self.arrays.get(column)?, self.row) {
            return Some(Written::new(0, FRACTION));
        }
        self.value(column)
    }

    fn joined(&self, columns: &[usize]) -> Option<&'a [u8]> {
        let mut groups = self.groups.iter();
        let board = groups.find_map(|group| group.boards(columns, self.row..self.row + 1))?;
        let is_null = board.iter().all(|&cell| cell == b'.');
        Some(if is_null { &[] } else { board })
    }
}

/// Stands for a fraction in the search for boards, since spelling one is slow.
pub(super) const FRACTION: &[u8] = b"fraction";

#[inline]
pub(super) fn is_fraction(array: &dyn Array, row: usize) -> bool {
    let value = match array.data_type() {
        DataType::Float32 => array.as_primitive::<Float32Type>().value(row).into(),
        DataType::Float64 => array.as_primitive::<Float64Type>().value(row),
        _ => return false,
    };
    // A number that is too large for a cell may still be whole.
    whole(value) == Some(NO_CELL) && value.abs() < i64::MAX as f64 && array.is_valid(row)
}

/// The cells of a list of numbers, if it has a board's shape or is plainly something else.
fn joined_list(array: &dyn Array, row: usize) -> Option<Vec<u8>> {
    let (items, range) = items_at(array, row)?;
    let mut cells = Vec::with_capacity(81);
    if push_cells(items, range.clone(), &mut cells).is_some() {
        // An embedding is not worth spelling out.
        let is_other = 4 * count_bytes(&cells, |byte| byte.is_ascii()) < count_characters(&cells);
        return (side_of(range.len()).is_some() || is_other).then_some(cells);
    }
    let side = side_of(range.len().saturating_pow(2))?;
    for row in range {
        let (numbers, range) = items_at(items, row).filter(|(_, range)| range.len() == side)?;
        push_cells(numbers, range, &mut cells)?;
    }
    Some(cells)
}

/// The boards that some rows have in a group of columns.
pub(super) struct JoinedGroup {
    first_column: usize,
    first_row: usize,
    boards: Vec<u8>,
}

impl JoinedGroup {
    /// Works a column at a time. `None` unless every value is a number that takes one byte as a cell.
    pub(super) fn new(slot: &Slot, arrays: &LeafArrays, rows: Range<usize>) -> Option<Self> {
        let width = slot.columns.len();
        let mut boards = vec![0; width * rows.len()];
        let mut cells = Vec::with_capacity(rows.len());
        for (position, &column) in slot.columns.iter().enumerate() {
            cells.clear();
            push_cells(arrays.get(column)?, rows.clone(), &mut cells)?;
            if cells.len() != rows.len() {
                return None;
            }
            for (board, &cell) in boards.chunks_exact_mut(width).zip(&cells) {
                board[position] = cell;
            }
        }
        Some(Self {
            first_column: slot.columns[0],
            first_row: rows.start,
            boards,
        })
    }

    /// The boards of some of its rows, if these are its columns.
    pub(super) fn boards(&self, columns: &[usize], rows: Range<usize>) -> Option<&[u8]> {
        let start = (rows.start - self.first_row) * columns.len();
        (self.first_column == columns[0])
            .then(|| &self.boards[start..][..rows.len() * columns.len()])
    }
}

/// Adds one cell for each of some numbers, with a blank for a null. `None` for any other type.
pub(super) fn push_cells(
    array: &dyn Array,
    range: Range<usize>,
    cells: &mut Vec<u8>,
) -> Option<()> {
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
            _ => return None,
        ),
    }
    Some(())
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

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::{ArrayRef, Float64Array, ListArray};
    use arrow_buffer::OffsetBuffer;

    use super::*;
    use crate::format::Field;

    fn list_of(items: ArrayRef, lengths: &[usize]) -> ArrayRef {
        let item = arrow_schema::Field::new_list_field(items.data_type().clone(), true);
        let offsets = OffsetBuffer::from_lengths(lengths.iter().copied());
        Arc::new(ListArray::new(item.into(), offsets, items, None))
    }

    #[test]
    fn a_joined_list_has_the_cells_of_its_text() {
        let mut rng = fastrand::Rng::with_seed(3);
        let odd = [
            None,
            Some(f64::NAN),
            Some(-1.0),
            Some(10.0),
            Some(2.5),
            Some(1e30),
        ];
        for round in 0..500 {
            let mut numbers: Vec<_> = (0..81).map(|_| Some(f64::from(rng.u8(..10)))).collect();
            for _ in 0..round % 4 {
                numbers[rng.usize(..81)] = rng.choice(odd).unwrap();
            }
            let numbers: ArrayRef = Arc::new(Float64Array::from(numbers));
            let board = match rng.bool() {
                true => list_of(numbers, &[81]),
                false => list_of(list_of(numbers, &[9; 9]), &[9]),
            };
            let text = text_at(Kind::Typed, &board, 0);
            assert_eq!(
                joined_list(&board, 0).unwrap(),
                *Field::within(&text, 0..text.len()).cells
            );
        }
    }
}
