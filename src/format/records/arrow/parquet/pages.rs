//! Hands the pages of a Parquet row group to the decoder, less those that would harm it.
//!
//! The decoder allocates whatever a page's header claims, and takes an empty data page, as pyarrow
//! writes among small ones, for the end of its column.

use std::io::{self, BufRead, BufReader};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use parquet::arrow::arrow_reader::RowGroups;
use parquet::column::page::{Page, PageIterator, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

use super::{levels, thrift};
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

#[derive(Clone)]
pub(super) struct RowGroup {
    /// For each column of lists that has been counted, the rows in each of its data pages.
    list_rows: Vec<Option<Arc<[usize]>>>,
    turn: Turn,
    bytes: Arc<FileBytes>,
    file: Arc<ParquetMetaData>,
    index: usize,
}

impl RowGroup {
    pub(super) fn new(store: Store, file: Arc<ParquetMetaData>, index: usize, turn: Turn) -> Self {
        Self {
            list_rows: vec![None; file.row_group(index).num_columns()],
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

    /// Lets the decoder pass whole pages of a column. `None` if some row is in two of them.
    pub(super) fn count_list_rows(&mut self, column: usize) -> Option<()> {
        let highest_level = self.group().column(column).column_descr().max_rep_level();
        if highest_level == 0 {
            return Some(());
        }
        let pages = self
            .pages(column)
            .ok()?
            .filter(|page| !page.as_ref().is_ok_and(Page::is_dictionary_page));
        let rows: Arc<[usize]> = pages
            .map(|page| levels::rows_in(&page.ok()?, highest_level))
            .collect::<Option<_>>()?;
        (rows.iter().sum::<usize>() == self.num_rows()).then(|| self.list_rows[column] = Some(rows))
    }

    /// The rows before each page of a column. A fault is left for the decoder to find.
    pub(super) fn page_starts(&self, column: usize) -> impl Iterator<Item = usize> {
        let mut pages = self.checked_pages(column, None).ok();
        std::iter::successors(Some(0_usize), move |start| {
            let pages = pages.as_mut()?;
            let page = pages.peek_next_page().ok()??;
            pages.skip_next_page().ok()?;
            let rows = page.num_rows.or(page.num_levels);
            start.checked_add(rows.filter(|_| !page.is_dict).unwrap_or(0))
        })
    }

    fn checked_pages(&self, column: usize, turn: Option<Turn>) -> Result<CheckedPages> {
        Ok(CheckedPages {
            pages: self.pages(column)?,
            turn,
            list_rows: self.list_rows[column].clone().unwrap_or_default(),
            passed: 0,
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
        let chunks = self.group().columns()[..=column].iter();
        let mut large = chunks.map(|chunk| chunk.uncompressed_size() >= LARGE_CHUNK);
        let is_later_large = large.next_back() == Some(true) && large.any(|is_large| is_large);
        let turn = is_later_large.then(|| self.turn.clone());
        Ok(Box::new(OneChunk(Some(Box::new(
            self.checked_pages(column, turn)?,
        )))))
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

struct CheckedPages {
    pages: SerializedPageReader<FileBytes>,
    turn: Option<Turn>,
    list_rows: Arc<[usize]>,
    /// The data pages that have been read or skipped.
    passed: usize,
}

impl PageReader for CheckedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        const LARGE_PAGE_VALUES: usize = 100_000;
        let is_large = |page: PageMetadata| page.num_levels >= Some(LARGE_PAGE_VALUES);
        let _turn = match &self.turn {
            Some(turn) if self.pages.peek_next_page()?.is_some_and(is_large) => Some(lock(turn)),
            _ => None,
        };
        while let Some(page) = self.pages.get_next_page()? {
            self.passed += usize::from(!page.is_dictionary_page());
            if page.is_dictionary_page() || page.num_values() > 0 {
                return checked(page).map(Some);
            }
        }
        Ok(None)
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        let mut next = self.pages.peek_next_page()?;
        if let Some(page) = next.as_mut().filter(|page| !page.is_dict) {
            page.num_rows = page.num_rows.or(self.list_rows.get(self.passed).copied());
        }
        Ok(next)
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.passed += usize::from(
            self.pages
                .peek_next_page()?
                .is_some_and(|page| !page.is_dict),
        );
        self.pages.skip_next_page()
    }

    fn supports_deferred_dictionary(&self) -> bool {
        self.pages.supports_deferred_dictionary()
    }

    fn take_deferred_dictionary(&mut self) -> Result<Option<Page>> {
        self.pages
            .take_deferred_dictionary()?
            .map(checked)
            .transpose()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.pages.at_record_boundary()
    }
}

impl Iterator for CheckedPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

fn checked(page: Page) -> Result<Page> {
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
        if let Ok([claimed, stored]) = thrift::page_sizes(reader.fill_buf()?)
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
