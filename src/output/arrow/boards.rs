//! Writes new boards into a column, in its own type and shape.

use std::ops::Range;

use arrow_array::{Array, ArrayRef, new_null_array};
use arrow_schema::{ArrowError, DataType};
use arrow_select::interleave::interleave;
use serde::de::IgnoredAny;

use super::arrays;
use crate::format::records::arrow::leaves::{LeafKind, item_of, plain_type};
use crate::format::records::arrow::values::{bytes_at, items_at};
use crate::output::spelling::Spelling;

/// A new board for one row.
pub(super) struct Change<'b> {
    pub(super) row: usize,
    pub(super) values: &'b [u8],
    pub(super) side: usize,
    pub(super) spelling: Spelling,
    /// The part of the old string that it replaces, if not all.
    pub(super) within: Option<Range<usize>>,
}

/// The cells that one value holds: a board's, a row's, or a single one.
#[derive(Clone, Copy)]
struct HeldCells<'b> {
    values: &'b [u8],
    spelling: Spelling,
    /// The length of the list that holds them, then of each list in that, and so on.
    lengths: &'b [usize],
}

pub(super) fn write(
    old: &ArrayRef,
    changes: &[Change<'_>],
    is_json: bool,
) -> Result<ArrayRef, ArrowError> {
    if LeafKind::of(old.data_type()) != LeafKind::Text {
        return merge(old, changes, &lists_like(old, changes)?);
    }
    let texts = changes
        .iter()
        .map(|change| Some(new_text(old, change, is_json)));
    let texts: Vec<_> = texts.collect();
    merge(
        old,
        changes,
        &arrays::texts(plain_type(old.data_type()), &texts)?,
    )
}

/// A new column of lists that are shaped as those of `model`. It is null in the other rows.
pub(super) fn write_like(model: &ArrayRef, changes: &[Change<'_>]) -> Result<ArrayRef, ArrowError> {
    let nulls = new_null_array(model.data_type(), model.len());
    merge(&nulls, changes, &lists_like(model, changes)?)
}

/// Writes one of the `parts` of each board: a cell or a row.
pub(super) fn write_part(
    old: &ArrayRef,
    changes: &[Change<'_>],
    part: usize,
    parts: usize,
) -> Result<ArrayRef, ArrowError> {
    let length = changes[0].values.len() / parts;
    let lengths = vec![length; depth_of(old.data_type())];
    let cells = changes.iter().map(|change| HeldCells {
        values: &change.values[part * length..][..length],
        spelling: change.spelling,
        lengths: &lengths,
    });
    let cells: Vec<_> = cells.collect();
    merge(old, changes, &build(plain_type(old.data_type()), &cells)?)
}

fn new_text(old: &dyn Array, change: &Change<'_>, is_json: bool) -> Vec<u8> {
    let old = bytes_at(old, change.row).unwrap_or_default();
    let within = change.within.clone().unwrap_or(0..old.len());
    let mut text = old[..within.start].to_vec();
    let spelling = change.spelling;
    spelling.respell(&old[within.clone()], false, change.values, &mut text);
    text.extend_from_slice(&old[within.end..]);
    if is_json && !is_json_text(&text) {
        return [b"\"", &spelling.text(change.values)[..], b"\""].concat();
    }
    text
}

/// Whether text is a JSON string, list or object.
fn is_json_text(text: &[u8]) -> bool {
    let first = text.trim_ascii_start().first();
    !first.is_some_and(u8::is_ascii_digit) && serde_json::from_slice::<IgnoredAny>(text).is_ok()
}

/// `old`, with a value of `new` in the row of each change.
fn merge(old: &ArrayRef, changes: &[Change<'_>], new: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    let mut picks: Vec<(usize, usize)> = (0..old.len()).map(|row| (0, row)).collect();
    for (position, change) in changes.iter().enumerate() {
        picks[change.row] = (1, position);
    }
    let merged = interleave(&[&arrays::decode(old)?, new], &picks)?;
    arrays::encode(old.data_type(), merged)
}

/// Each new list is shaped as the old one in its row. If that is missing, another row's shape is
/// used, or else the plainest that the type allows.
fn lists_like(old: &dyn Array, changes: &[Change<'_>]) -> Result<ArrayRef, ArrowError> {
    let data_type = plain_type(old.data_type());
    let mut usual = (0..old.len()).map(|row| lengths_at(old, row));
    let usual = usual.find(|lengths| !lengths.is_empty() && !lengths.contains(&0));
    let mut shapes = Vec::with_capacity(changes.len());
    for change in changes {
        let side = change.side;
        let own = Some(lengths_at(old, change.row)).filter(|own| fits(own, data_type, side));
        let shape = own.or_else(|| usual.clone().filter(|usual| fits(usual, data_type, side)));
        shapes.push(shape.unwrap_or_else(|| plainest_lengths(data_type, side)));
    }
    let boards = changes
        .iter()
        .zip(&shapes)
        .map(|(change, lengths)| HeldCells {
            values: change.values,
            spelling: change.spelling,
            lengths,
        });
    build(data_type, &boards.collect::<Vec<_>>())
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

/// Whether lists of these lengths hold a board. A string can hold a row of it, or all of it.
fn fits(lengths: &[usize], data_type: &DataType, side: usize) -> bool {
    let values = lengths.iter().copied().fold(1, usize::saturating_mul);
    let has_strings = LeafKind::of(data_type) == LeafKind::TextList;
    let holds_board = values == side * side || has_strings && (values == side || values == 1);
    holds_board && lengths.len() == depth_of(data_type)
}

fn depth_of(data_type: &DataType) -> usize {
    item_of(plain_type(data_type)).map_or(0, |item| 1 + depth_of(item.data_type()))
}

fn plainest_lengths(data_type: &DataType, side: usize) -> Vec<usize> {
    match (data_type, depth_of(data_type)) {
        (DataType::FixedSizeList(_, length), 1) => vec![*length as usize],
        (_, 1) => vec![side * side],
        _ => vec![side, side],
    }
}

/// An array with a value for each of `values`.
fn build(data_type: &DataType, values: &[HeldCells<'_>]) -> Result<ArrayRef, ArrowError> {
    let plain = plain_type(data_type);
    let array = if let Some(item) = item_of(plain) {
        let (items, lengths) = items_of(values).ok_or_else(|| arrays::unfit(data_type))?;
        arrays::lists(plain, build(item.data_type(), &items)?, &lengths)?
    } else if LeafKind::of(plain) == LeafKind::Text {
        let texts = values
            .iter()
            .map(|cells| Some(cells.spelling.text(cells.values)));
        arrays::texts(plain, &texts.collect::<Vec<_>>())?
    } else if values.iter().all(|cells| cells.values.len() == 1) {
        let numbers = values
            .iter()
            .map(|cells| cells.spelling.number(cells.values[0]));
        let numbers: Vec<_> = numbers.map(|number| number.map(usize::from)).collect();
        arrays::numbers(plain, &numbers)?
    } else {
        return Err(arrays::unfit(data_type));
    };
    arrays::encode(data_type, array)
}

/// The items of all the lists, and each list's length. `None` if cells cannot be shared out evenly.
fn items_of<'b>(lists: &[HeldCells<'b>]) -> Option<(Vec<HeldCells<'b>>, Vec<usize>)> {
    let mut items = Vec::new();
    let mut own_lengths = Vec::with_capacity(lists.len());
    for list in lists {
        let (&length, lengths) = list.lengths.split_first()?;
        if !list.values.len().is_multiple_of(length) {
            return None;
        }
        own_lengths.push(length);
        for values in list.values.chunks(list.values.len() / length) {
            items.push(HeldCells {
                values,
                spelling: list.spelling,
                lengths,
            });
        }
    }
    Some((items, own_lengths))
}
