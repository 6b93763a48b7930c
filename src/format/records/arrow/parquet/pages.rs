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

/// DuckDB writes a column of a row group as one page, of 10 MB for boards.
const LARGE_CHUNK: i64 = 8 << 20;

/// A page takes the most memory while it is unpacked. So row groups that hold one large page already
/// take turns to unpack the next.
pub(super) type Turn = Arc<Mutex<()>>;

pub(super) struct RowGroup {
    turn: Turn,
    bytes: Arc<FileBytes>,
    file: Arc<ParquetMetaData>,
    index: usize,
}

impl RowGroup {
    pub(super) fn new(store: Store, file: Arc<ParquetMetaData>, index: usize, turn: Turn) -> Self {
        Self {
            turn,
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

    pub(super) fn group(&self) -> &RowGroupMetaData {
        self.file.row_group(self.index)
    }

    /// The rows before each page of a column without lists. A fault is left for the decoder to find.
    pub(super) fn page_starts(&self, column: usize) -> impl Iterator<Item = usize> {
        let mut pages = self.pages(column).ok();
        std::iter::successors(Some(0_usize), move |start| {
            let pages = pages.as_mut()?;
            let page = pages.peek_next_page().ok()??;
            pages.skip_next_page().ok()?;
            start.checked_add(page.num_levels.filter(|_| !page.is_dict).unwrap_or(0))
        })
    }

    fn pages(&self, column: usize) -> Result<SerializedPageReader<FileBytes>> {
        let chunk = self.group().column(column);
        SerializedPageReader::new(self.bytes.clone(), chunk, self.num_rows(), None)
    }
}

impl RowGroups for RowGroup {
    fn num_rows(&self) -> usize {
        self.group().num_rows() as usize
    }

    fn column_chunks(&self, column: usize) -> Result<Box<dyn PageIterator>> {
        let pages = self.pages(column)?;
        let chunks = self.group().columns()[..=column].iter();
        let mut large = chunks.map(|chunk| chunk.uncompressed_size() >= LARGE_CHUNK);
        let is_later_large = large.next_back() == Some(true) && large.any(|is_large| is_large);
        let turn = is_later_large.then(|| self.turn.clone());
        Ok(Box::new(OneChunk(Some(Box::new(SoundPages(pages, turn))))))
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

struct SoundPages(SerializedPageReader<FileBytes>, Option<Turn>);

impl PageReader for SoundPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        const LARGE_PAGE_VALUES: usize = 100_000;
        let is_large = |page: PageMetadata| page.num_levels >= Some(LARGE_PAGE_VALUES);
        let _turn = match &self.1 {
            Some(turn) if self.0.peek_next_page()?.is_some_and(is_large) => Some(lock(turn)),
            _ => None,
        };
        while let Some(page) = self.0.get_next_page()? {
            if page.is_dictionary_page() || page.num_values() > 0 {
                return sound(page).map(Some);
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

    fn supports_deferred_dictionary(&self) -> bool {
        self.0.supports_deferred_dictionary()
    }

    fn take_deferred_dictionary(&mut self) -> Result<Option<Page>> {
        self.0.take_deferred_dictionary()?.map(sound).transpose()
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

fn sound(page: Page) -> Result<Page> {
    // The smallest values are booleans, of one bit.
    if page.is_dictionary_page() && page.num_values() as usize / 8 > page.buffer().len() {
        return Err(claims_too_much());
    }
    Ok(page)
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
