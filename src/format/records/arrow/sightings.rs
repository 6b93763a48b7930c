//! Searches the columns that were not chosen for boards.

use std::ops::Range;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_schema::DataType;

use super::Place;
use super::boards::BoardReader;
use super::leaves::{Kind, Leaf, LeafArrays, Slot};
use super::values::{bytes_at, push_json};
use crate::format::sizes::side_of;
use crate::format::strays::{Sighting, StraySearch};
use crate::text::{count_bytes, count_characters};

/// Searches one slot in one batch.
pub(super) struct SlotSearch<'a> {
    search: StraySearch,
    kind: Kind,
    array: &'a dyn Array,
    reader: BoardReader<'a>,
    json: Vec<u8>,
}

impl<'a> SlotSearch<'a> {
    /// `None` if it is plain that `rows` have no board.
    pub(super) fn new(
        search: StraySearch,
        slot: &Slot,
        leaves: &[Leaf],
        arrays: &'a LeafArrays,
        rows: Range<usize>,
    ) -> Option<Self> {
        let array = arrays.get(slot.leaves[0]);
        let kind = match slot.single() {
            Some(leaf) => leaves[leaf].kind,
            None => Kind::NumberList,
        };
        let is_short = kind == Kind::Text && longest(array, rows.clone()) < search.shortest();
        if is_short || !kind.can_hold_board() {
            return None;
        }
        Some(Self {
            search,
            kind,
            array,
            reader: BoardReader::new(slot, leaves, arrays, rows),
            json: Vec::new(),
        })
    }

    /// The boards in a row's value, each with its place.
    pub(super) fn find(&mut self, row: usize) -> Vec<(Sighting, Place)> {
        if self.kind == Kind::Text {
            let text = bytes_at(self.array, row).unwrap_or_default();
            let found = self.search.find(text);
            return found.into_iter().map(in_text).collect();
        }
        if self.kind != Kind::Nested {
            let field = self.reader.field(row);
            let is_one_board = side_of(count_characters(&field.cells)).is_some();
            let mut found = self.search.find(&field.cells);
            if is_one_board && let [sighting] = &mut found[..] {
                sighting.field.defect = field.defect;
                return found
                    .into_iter()
                    .map(|sighting| (sighting, Place::Whole))
                    .collect();
            }
            if self.kind == Kind::NumberList && !needs_spelling(&field.cells) {
                return found.into_iter().map(nested).collect();
            }
        }
        self.json.clear();
        push_json(self.array, row, &mut self.json);
        let found = self.search.find(&self.json);
        found.into_iter().map(nested).collect()
    }
}

/// Whether joined numbers must be spelled out to be searched. Digits need not be, and numbers that
/// are mostly no cells, such as an embedding, are not worth it.
fn needs_spelling(cells: &[u8]) -> bool {
    let digits = count_bytes(cells, |byte| byte.is_ascii());
    digits < cells.len() && 4 * digits > count_characters(cells)
}

fn in_text(sighting: Sighting) -> (Sighting, Place) {
    let place = Place::Text(sighting.field.at.clone());
    (sighting, place)
}

fn nested(sighting: Sighting) -> (Sighting, Place) {
    let place = Place::Nested(sighting.field.cells.to_vec());
    (sighting, place)
}

/// The length of the longest string in `rows`.
fn longest(array: &dyn Array, rows: Range<usize>) -> usize {
    let longest = match array.data_type() {
        DataType::Utf8 => array
            .as_string::<i32>()
            .offsets()
            .slice(rows.start, rows.len())
            .lengths()
            .max(),
        DataType::LargeUtf8 => array
            .as_string::<i64>()
            .offsets()
            .slice(rows.start, rows.len())
            .lengths()
            .max(),
        _ => rows
            .filter_map(|row| bytes_at(array, row))
            .map(<[u8]>::len)
            .max(),
    };
    longest.unwrap_or(0)
}
