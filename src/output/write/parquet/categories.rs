//! Encodes a column of categories with its own dictionary.
//!
//! pandas and R take a column's categories, and their order, from its dictionary page. The parquet crate
//! would fill that with the values that occur, in the order in which they do.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use parquet::basic::Compression;
use parquet::errors::Result;
use parquet::schema::types::ColumnDescPtr;

use super::chunk::{ChunkBuilder, Encoded, packed, push_value};
use crate::format::arrays::bytes_at;

/// A column chunk that is not compressed. `None` unless the array has categories that are strings.
pub(super) fn encode(array: &ArrayRef, column: ColumnDescPtr) -> Result<Option<Encoded>> {
    let dictionary = array.as_any_dictionary_opt();
    let Some(dictionary) = dictionary
        .filter(|keyed| keyed.values().data_type().is_string() && !keyed.values().is_empty())
    else {
        return Ok(None);
    };
    let categories = dictionary.values();
    let mut chunk = ChunkBuilder::new(column);
    let mut names = Vec::new();
    for row in 0..categories.len() {
        push_value(bytes_at(categories, row).unwrap_or_default(), &mut names);
    }
    chunk.add_dictionary(names, categories.len())?;
    let mut page = Vec::new();
    chunk.push_levels((0..array.len()).map(|row| array.is_valid(row)), &mut page);
    let width = categories.len().ilog2() + 1;
    let keys = dictionary.normalized_keys().into_iter().enumerate();
    let keys = keys.filter(|&(row, _)| array.is_valid(row));
    page.push(width as u8);
    page.extend(packed(keys.map(|(_, key)| key as u64), width));
    let length = page.len();
    chunk.add_rows(page, length, array.len())?;
    chunk.finish(Compression::UNCOMPRESSED).map(Some)
}
