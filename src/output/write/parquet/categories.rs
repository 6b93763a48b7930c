//! Encodes a column of categories with its own dictionary.
//!
//! pandas and R take a column's categories, and their order, from its dictionary page. The parquet crate
//! would fill that with the values that occur, in the order in which they do.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use bytes::Bytes;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use crate::format::arrays::bytes_at;

/// A column chunk that is not compressed. `None` unless the array has categories that are strings.
pub(super) fn encode(
    array: &ArrayRef,
    column: ColumnDescPtr,
) -> Result<Option<(Bytes, ColumnCloseResult)>> {
    let dictionary = array.as_any_dictionary_opt();
    let Some(dictionary) =
        dictionary.filter(|own| own.values().data_type().is_string() && !own.values().is_empty())
    else {
        return Ok(None);
    };
    let categories = dictionary.values();
    let mut names = Vec::new();
    for name in (0..categories.len()).map(|row| bytes_at(categories, row).unwrap_or_default()) {
        names.extend((name.len() as u32).to_le_bytes());
        names.extend_from_slice(name);
    }
    let mut data = Vec::new();
    if column.max_def_level() > 0 {
        let levels = packed((0..array.len()).map(|row| array.is_valid(row).into()), 1);
        data.extend((levels.len() as u32).to_le_bytes());
        data.extend(levels);
    }
    let width = categories.len().ilog2() + 1;
    let keys = dictionary.normalized_keys().into_iter().enumerate();
    data.push(width as u8);
    data.extend(packed(
        keys.filter(|&(row, _)| array.is_valid(row))
            .map(|(_, key)| key as u64),
        width,
    ));
    let pages = [
        Page::DictionaryPage {
            buf: names.into(),
            num_values: categories.len() as u32,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        },
        Page::DataPage {
            buf: data.into(),
            num_values: array.len() as u32,
            encoding: Encoding::RLE_DICTIONARY,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        },
    ];
    let mut chunk = TrackedWrite::new(Vec::new());
    let mut data_start = 0;
    for page in pages {
        let length = page.buffer().len();
        data_start = SerializedPageWriter::new(&mut chunk)
            .write_page(CompressedPage::new(page, length))?
            .offset;
    }
    let chunk = Bytes::from(chunk.into_inner()?);
    let metadata = ColumnChunkMetaData::builder(column)
        .set_compression(Compression::UNCOMPRESSED)
        .set_encodings(vec![
            Encoding::PLAIN,
            Encoding::RLE,
            Encoding::RLE_DICTIONARY,
        ])
        .set_num_values(array.len() as i64)
        .set_total_compressed_size(chunk.len() as i64)
        .set_total_uncompressed_size(chunk.len() as i64)
        .set_dictionary_page_offset(Some(0))
        .set_data_page_offset(data_start as i64);
    let closed = ColumnCloseResult {
        bytes_written: chunk.len() as u64,
        rows_written: array.len() as u64,
        metadata: metadata.build()?,
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    };
    Ok(Some((chunk, closed)))
}

/// Numbers of `width` bits each in Parquet's hybrid encoding, as runs of eights.
fn packed(numbers: impl Iterator<Item = u64>, width: u32) -> Vec<u8> {
    // The header of such a run is one byte.
    const RUN: usize = 63 * 8;
    let mut out = Vec::new();
    for run in Vec::from_iter(numbers).chunks(RUN) {
        let eights = run.len().div_ceil(8);
        out.push((eights << 1 | 1) as u8);
        let end = out.len() + eights * width as usize;
        let (mut bits, mut filled) = (0, 0);
        for number in run {
            bits |= number << filled;
            filled += width;
            while filled >= 8 {
                out.push(bits as u8);
                (bits, filled) = (bits >> 8, filled - 8);
            }
        }
        out.push(bits as u8);
        out.resize(end, 0);
    }
    out
}
