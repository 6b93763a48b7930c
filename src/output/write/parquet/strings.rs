//! Encodes a column of strings that all differ, as boards do.
//!
//! Digits repeat in short runs that are slow to find and save nothing. zstd is told to pass them by, which
//! the parquet crate cannot do. That is twice as fast as Snappy, and gives three fifths of the bytes.

use parquet::basic::Compression;
use parquet::errors::Result;
use parquet::schema::types::ColumnDescPtr;
use zstd::zstd_safe::CParameter;

use super::chunk::{ChunkBuilder, Encoded, push_value};
use super::settings::PAGE_ROWS;
use crate::format::arrays::bytes_at;
use crate::output::write::slabs::Slab;

/// The column at `position`, compressed by zstd.
pub(super) fn encode(slab: &Slab, position: usize, column: ColumnDescPtr) -> Result<Encoded> {
    let mut compressor = zstd::bulk::Compressor::new(1)?;
    compressor.set_parameter(CParameter::MinMatch(7))?;
    compressor.set_parameter(CParameter::HashLog(8))?;
    let arrays = slab.parts.iter().map(|part| &**part.column(position));
    let values = arrays.flat_map(|array| (0..array.len()).map(move |row| bytes_at(array, row)));
    let mut chunk = ChunkBuilder::new(column);
    let mut page = Vec::new();
    for values in Vec::from_iter(values).chunks(PAGE_ROWS) {
        page.clear();
        chunk.push_levels(values.iter().map(Option::is_some), &mut page);
        for value in values.iter().flatten() {
            push_value(value, &mut page);
        }
        chunk.add_rows(compressor.compress(&page)?, page.len(), values.len())?;
    }
    chunk.finish(Compression::ZSTD(Default::default()))
}
