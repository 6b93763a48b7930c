//! Hands the pages of a Parquet row group to the decoder, less those that would harm it.
//!
//! The decoder allocates whatever a page's header claims, and takes an empty data page for the end
//! of its column.

use std::io::{self, BufRead, BufReader};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use parquet::arrow::arrow_reader::RowGroups;
use parquet::column::page::{Page, PageIterator, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

use super::thrift;
use crate::error::ReadError;
use crate::format::Format;
use crate::format::records::arrow::guard::{check_expansion, read_bytes};
use crate::input::{Store, StoreReader};
use crate::pool::lock;

/// Room for most page headers.
const HEADER_BUFFER: usize = 1024;

pub(super) struct RowGroup {
    bytes: Arc<FileBytes>,
    file: Arc<ParquetMetaData>,
    index: usize,
}

impl RowGroup {
    pub(super) fn new(store: Store, file: Arc<ParquetMetaData>, index: usize) -> Self {
        Self {
            bytes: Arc::new(FileBytes {
                store,
                refusal: Mutex::default(),
            }),
            file,
            index,
        }
    }

    pub(super) fn refusal(&self) -> Option<ReadError> {
        lock(&self.bytes.refusal).take()
    }

    fn group(&self) -> &RowGroupMetaData {
        self.file.row_group(self.index)
    }
}

impl RowGroups for RowGroup {
    fn num_rows(&self) -> usize {
        self.group().num_rows() as usize
    }

    fn column_chunks(&self, column: usize) -> Result<Box<dyn PageIterator>> {
        let chunk = self.group().column(column);
        let pages = SerializedPageReader::new(self.bytes.clone(), chunk, self.num_rows(), None)?;
        Ok(Box::new(OneChunk(Some(Box::new(SoundPages(pages))))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.group()))
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.file
    }
}

/// The chunks of a column, of which a row group has one.
struct OneChunk(Option<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for OneChunk {}

struct SoundPages(SerializedPageReader<FileBytes>);

impl PageReader for SoundPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        while let Some(page) = self.0.get_next_page()? {
            let values = page.num_values() as usize;
            // The smallest values are booleans, of one bit.
            if page.is_dictionary_page() && values / 8 > page.buffer().len() {
                return Err(claims_too_much());
            }
            if page.is_dictionary_page() || values > 0 {
                return Ok(Some(page));
            }
        }
        Ok(None)
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.0.at_record_boundary()
    }
}

impl Iterator for SoundPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

fn claims_too_much() -> ParquetError {
    ParquetError::General("a page claims more data than it has".into())
}

struct FileBytes {
    store: Store,
    /// The limit that a page has passed. The decoder would keep only its words.
    refusal: Mutex<Option<ReadError>>,
}

impl Length for FileBytes {
    fn len(&self) -> u64 {
        self.store.length
    }
}

impl ChunkReader for FileBytes {
    type T = BufReader<StoreReader>;

    /// The decoder reads only the headers of pages this way.
    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut reader = BufReader::with_capacity(HEADER_BUFFER, self.store.reader_at(start));
        if let Some([claimed, stored]) = thrift::page_sizes(reader.fill_buf()?)
            && let Err(error) = check_expansion(claimed, stored)
        {
            *lock(&self.refusal) = Some(error);
            return Err(claims_too_much());
        }
        Ok(reader)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(claims_too_much());
        }
        let bytes = read_bytes(Format::Parquet, &self.store, start, length as u64);
        Ok(bytes.map_err(io::Error::other)?.into())
    }
}
