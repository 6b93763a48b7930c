//! The fast path through a table: takes the boards of many rows at once, if they are all plain.

use std::borrow::Cow;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{BinaryType, ByteArrayType, LargeBinaryType, LargeUtf8Type, Utf8Type};
use arrow_array::{Array, GenericByteArray};
use arrow_buffer::ArrowNativeType;
use arrow_schema::DataType;

use super::leaves::{LeafArrays, LeafKind};
use super::row::{FRACTION, JoinedGroup, is_fraction, push_cells};
use crate::format::arrays::{bytes_at, items_at, plain_strings};
use crate::format::columns::Kind;
use crate::format::extra::BoardSearch;
use crate::format::names::is_solution_name;
use crate::format::records::packed::Records;
use crate::format::table::{Roles, Slot};
use crate::format::values::push_text;

const CELLS: usize = 81;

/// Some rows of a batch.
pub(super) struct RowBlock<'a> {
    pub(super) roles: &'a Roles,
    pub(super) search: &'a BoardSearch,
    pub(super) arrays: &'a LeafArrays,
    pub(super) groups: &'a [JoinedGroup],
    pub(super) rows: Range<usize>,
}

impl<'a> RowBlock<'a> {
    /// Adds their entries, if each board is 81 digits and dots, and no other value could hold one.
    /// [`Roles::read`] would then find the same.
    pub(super) fn push_if_plain(&self, records: &mut Records) -> Option<()> {
        let puzzles = self.cells_of(&self.roles.puzzle)?;
        let solutions = match &self.roles.solution {
            Some(slot) => self.cells_of(slot)?,
            None => Cow::default(),
        };
        self.refuse_other_boards()?;
        records.push_grids(&puzzles, &solutions);
        Some(())
    }

    fn cells_of(&self, slot: &Slot) -> Option<Cow<'a, [u8]>> {
        let cells = match slot.single() {
            Some(column) => cells_of_values(self.arrays.get(column)?, self.rows.clone())?,
            None => {
                let mut groups = self.groups.iter();
                let boards =
                    groups.find_map(|group| group.boards(&slot.columns, self.rows.clone()))?;
                // A row of nulls has no board.
                let has_clue = |board: &[u8]| board.iter().any(|&cell| cell != b'.');
                boards
                    .chunks(CELLS)
                    .all(has_clue)
                    .then_some(boards.into())?
            }
        };
        (are_cells(&cells) && cells.len() == CELLS * self.rows.len()).then_some(cells)
    }

    /// The other columns must be plain values that, alone or together, have too few cells for a board.
    fn refuse_other_boards(&self) -> Option<()> {
        let mut arrays = Vec::new();
        for slot in &self.roles.spare {
            let array = self.arrays.get(slot.single()?)?;
            // What is left of a solution under a known name is too short to be found as an extra board.
            let may_be_solution = self.roles.solution.is_none() && is_solution_name(&slot.name);
            let kind = LeafKind::of(array.data_type());
            if may_be_solution
                || !matches!(kind, LeafKind::Text | LeafKind::Number | LeafKind::Scalar)
            {
                return None;
            }
            arrays.push(array);
        }
        let strings = Vec::from_iter(
            arrays
                .iter()
                .map(|array| plain_strings(&array.slice(self.rows.start, self.rows.len()))),
        );
        let mut text = Vec::new();
        for row in self.rows.clone().filter(|_| !arrays.is_empty()) {
            text.clear();
            for (&array, strings) in arrays.iter().zip(&strings) {
                if let Some(strings) = strings {
                    text.extend_from_slice(strings.value(row - self.rows.start));
                } else if let Some(bytes) = bytes_at(array, row) {
                    text.extend_from_slice(bytes);
                } else if is_fraction(array, row) {
                    text.extend_from_slice(FRACTION);
                } else {
                    push_text(Kind::Typed, array, row, &mut text);
                }
                text.push(b',');
            }
            if self.search.may_find_any(&text, 0..text.len(), [0..0, 0..0]) {
                return None;
            }
        }
        Some(())
    }
}

/// Whether all are digits and dots. The loop has no exit, so that it becomes vector code.
fn are_cells(text: &[u8]) -> bool {
    let excess = |byte: u8| byte.wrapping_sub(b'0').saturating_sub(9).min(byte ^ b'.');
    text.iter().fold(0, |any, &byte| any | excess(byte)) == 0
}

/// The values of some rows end to end, if each has 81 bytes or numbers.
fn cells_of_values(array: &dyn Array, rows: Range<usize>) -> Option<Cow<'_, [u8]>> {
    match array.data_type() {
        DataType::Utf8 => adjacent(array.as_bytes::<Utf8Type>(), rows),
        DataType::LargeUtf8 => adjacent(array.as_bytes::<LargeUtf8Type>(), rows),
        DataType::Binary => adjacent(array.as_bytes::<BinaryType>(), rows),
        DataType::LargeBinary => adjacent(array.as_bytes::<LargeBinaryType>(), rows),
        data_type => {
            let mut cells = Vec::with_capacity(CELLS * rows.len());
            if LeafKind::of(data_type) == LeafKind::NumberList {
                push_lists(array, rows, CELLS, &mut cells)?;
                return Some(cells.into());
            }
            for row in rows {
                cells.extend_from_slice(bytes_at(array, row).filter(|text| text.len() == CELLS)?);
            }
            Some(cells.into())
        }
    }
}

fn adjacent<T: ByteArrayType>(
    array: &GenericByteArray<T>,
    rows: Range<usize>,
) -> Option<Cow<'_, [u8]>> {
    let offsets = &array.value_offsets()[rows.start..=rows.end];
    let lengths = offsets
        .windows(2)
        .map(|pair| (pair[1] - pair[0]).as_usize());
    let are_even = lengths.fold(true, |all, length| all & (length == CELLS));
    let has_null = array.null_count() > 0 && rows.clone().any(|row| array.is_null(row));
    let cells = &array.value_data()[offsets[0].as_usize()..offsets[rows.len()].as_usize()];
    (are_even && !has_null).then_some(cells.into())
}

/// Lists of `length` numbers, or of nine lists of nine, that follow one another in their array.
fn push_lists(
    array: &dyn Array,
    rows: Range<usize>,
    length: usize,
    cells: &mut Vec<u8>,
) -> Option<()> {
    let (items, first) = items_at(array, rows.start)?;
    let is_nested = !items.data_type().is_numeric();
    let step = if is_nested { length.isqrt() } else { length };
    let mut end = first.start;
    for row in rows {
        let (_, range) = items_at(array, row).filter(|(_, range)| *range == (end..end + step))?;
        end = range.end;
    }
    match is_nested {
        true if length == CELLS => push_lists(items, first.start..end, step, cells),
        true => None,
        false => push_cells(items, first.start..end, cells),
    }
}
