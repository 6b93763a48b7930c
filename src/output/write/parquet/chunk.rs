//! Puts together a column chunk from pages that were encoded here, and not by the parquet crate.

use bytes::Bytes;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

/// A chunk, and what the footer says of it.
pub(super) type Encoded = (Bytes, ColumnCloseResult);

pub(super) struct ChunkBuilder {
    column: ColumnDescPtr,
    bytes: TrackedWrite<Vec<u8>>,
    rows: usize,
    /// The bytes that compression has saved.
    saved: i64,
    /// 0 unless a dictionary comes first.
    data_start: usize,
}

impl ChunkBuilder {
    pub(super) fn new(column: ColumnDescPtr) -> Self {
        Self {
            column,
            bytes: TrackedWrite::new(Vec::new()),
            rows: 0,
            saved: 0,
            data_start: 0,
        }
    }

    /// Starts a page with which of its rows have a value, if the column may have nulls.
    pub(super) fn push_levels(&self, are_valid: impl Iterator<Item = bool>, page: &mut Vec<u8>) {
        if self.column.max_def_level() > 0 {
            push_value(&packed(are_valid.map(u64::from), 1), page);
        }
    }

    pub(super) fn add_dictionary(&mut self, page: Vec<u8>, values: usize) -> Result<()> {
        let length = page.len();
        let page = Page::DictionaryPage {
            buf: page.into(),
            num_values: values as u32,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        };
        SerializedPageWriter::new(&mut self.bytes).write_page(CompressedPage::new(page, length))?;
        self.data_start = self.bytes.bytes_written();
        Ok(())
    }

    /// `length` is that of the page before it was compressed.
    pub(super) fn add_rows(&mut self, page: Vec<u8>, length: usize, rows: usize) -> Result<()> {
        self.rows += rows;
        self.saved += length as i64 - page.len() as i64;
        let page = Page::DataPage {
            buf: page.into(),
            num_values: rows as u32,
            encoding: self.encoding(),
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        };
        SerializedPageWriter::new(&mut self.bytes).write_page(CompressedPage::new(page, length))?;
        Ok(())
    }

    fn encoding(&self) -> Encoding {
        match self.data_start {
            0 => Encoding::PLAIN,
            _ => Encoding::RLE_DICTIONARY,
        }
    }

    pub(super) fn finish(self, compression: Compression) -> Result<Encoded> {
        let encodings = vec![Encoding::PLAIN, Encoding::RLE, self.encoding()];
        let bytes = Bytes::from(self.bytes.into_inner()?);
        let metadata = ColumnChunkMetaData::builder(self.column)
            .set_compression(compression)
            .set_encodings(encodings)
            .set_num_values(self.rows as i64)
            .set_total_compressed_size(bytes.len() as i64)
            .set_total_uncompressed_size(bytes.len() as i64 + self.saved)
            .set_dictionary_page_offset((self.data_start > 0).then_some(0))
            .set_data_page_offset(self.data_start as i64);
        let closed = ColumnCloseResult {
            bytes_written: bytes.len() as u64,
            rows_written: self.rows as u64,
            metadata: metadata.build()?,
            bloom_filter: None,
            column_index: None,
            offset_index: None,
        };
        Ok((bytes, closed))
    }
}

/// Bytes after their length, as Parquet's plain encoding has them.
#[inline]
pub(super) fn push_value(bytes: &[u8], page: &mut Vec<u8>) {
    page.extend_from_slice(&(bytes.len() as u32).to_le_bytes());
    page.extend_from_slice(bytes);
}

/// Numbers of `width` bits each in Parquet's hybrid encoding, as runs of eights.
pub(super) fn packed(numbers: impl Iterator<Item = u64>, width: u32) -> Vec<u8> {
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
