//! Opens a Parquet file, and decodes its row groups.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups, RowSelector};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::{
    ColumnChunkMetaData, FooterTail, ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData,
};

use super::pages::{RowGroup, Turn};
use super::thrift;
use super::types::{self, Types};
use crate::error::{DEPTH_LIMIT, ReadError};
use crate::format::metadata::SPARK_KEY;
use crate::format::records::arrow::file::{
    MOST_BATCH_ROWS, Portion, Portions, TableEncoding, TableFile, fitting_rows,
};
use crate::format::records::arrow::guard::{corrupt, read_bytes, unsupported};
use crate::format::{Format, ReadOptions};
use crate::input::Store;

/// A file begins and ends with this.
const MAGIC: &[u8] = b"PAR1";
/// The length of the footer, and the magic.
const TAIL_LENGTH: u64 = 8;

/// What a decoded value takes at least, however well it was encoded.
const BYTES_PER_VALUE: i64 = 12;

pub(crate) struct ParquetFile {
    store: Store,
    /// One for each two threads.
    turns: Vec<Turn>,
    metadata: Arc<ParquetMetaData>,
    types: Arc<Types>,
}

fn broken(why: impl Display) -> ReadError {
    corrupt(Format::Parquet, why)
}

impl ParquetFile {
    /// INT96 has nanoseconds and any year. In 64 bits a column must give up one: dates after 2262
    /// would wrap round. Spark has only microseconds, and in other files the values decide.
    fn choose_unit_of_int96(&mut self) -> Result<(), ReadError> {
        let exact = self.types.clone();
        let roots = exact.int96_roots();
        if roots.is_empty() {
            return Ok(());
        }
        self.types = exact.in_microseconds(&roots).into();
        if types::has_key(&self.metadata, SPARK_KEY) {
            return Ok(());
        }
        let mut distant = Vec::new();
        for portion in self.portions(&roots, MOST_BATCH_ROWS) {
            for batch in portion?.batches {
                for (array, &root) in batch?.columns().iter().zip(&roots) {
                    if !distant.contains(&root) && types::has_distant_time(array) {
                        distant.push(root);
                    }
                }
            }
        }
        self.types = exact.in_microseconds(&distant).into();
        Ok(())
    }
}

impl TableFile for ParquetFile {
    const FORMAT: Format = Format::Parquet;

    fn open(store: Store, options: &ReadOptions) -> Result<Self, ReadError> {
        let (metadata, footer_start) = read_footer(&store)?;
        if chunks(&metadata).any(|chunk| chunk.file_path().is_some_and(|path| !path.is_empty())) {
            let why = "it only describes other Parquet files";
            return Err(ReadError::OtherData(why.into()));
        }
        if follows_another_file(&store, &metadata, footer_start)? {
            return Err(ReadError::Corrupt(
                "it is several Parquet files joined end to end; give them one by one".into(),
            ));
        }
        // Early versions of parquet-rs left the total at zero.
        let declared = u64::try_from(metadata.file_metadata().num_rows()).ok();
        if total_rows(&metadata).is_none_or(|total| declared != Some(total) && declared != Some(0))
        {
            return Err(broken("its row counts disagree"));
        }
        if chunks(&metadata).any(|chunk| chunk.compression() == Compression::LZO) {
            return Err(unsupported(Format::Parquet, "LZO compression"));
        }
        let types = Types::of(&metadata).map_err(|error| {
            unsupported(Format::Parquet, format_args!("a column type ({error})"))
        })?;
        let mut file = Self {
            store,
            turns: (0..options.threads.div_ceil(2).max(1))
                .map(|_| Turn::default())
                .collect(),
            types: Arc::new(types),
            metadata: Arc::new(metadata),
        };
        file.choose_unit_of_int96()?;
        Ok(file)
    }

    fn schema(&self) -> SchemaRef {
        self.types.schema.clone()
    }

    fn encoding(&self) -> TableEncoding {
        TableEncoding::Parquet(self.metadata.clone())
    }

    fn portions(&self, roots: &[usize], batch_rows: usize) -> Portions {
        let roots: Arc<[usize]> = roots.into();
        let mut portions = Vec::new();
        let mut rows_before = 0;
        for (index, group) in self.metadata.row_groups().iter().enumerate() {
            let rows = group.num_rows().unsigned_abs();
            if rows == 0 {
                continue;
            }
            let row_group = || {
                let turn = self.turns[index % self.turns.len()].clone();
                RowGroup::new(self.store.clone(), self.metadata.clone(), index, turn)
            };
            let sizes = group.columns().iter().map(|chunk| chunk.compressed_size());
            let stored_bytes = sizes.fold(0, i64::saturating_add).max(0).unsigned_abs();
            let shares = shares_of(&row_group(), &roots);
            for share in &shares {
                let batches = GroupBatches {
                    group: row_group(),
                    share: share.clone(),
                    types: self.types.clone(),
                    roots: roots.clone(),
                    batch_rows: fitting_rows(rows, decoded_bytes(group)).min(batch_rows),
                    reader: None,
                };
                portions.push(Ok(Portion {
                    rows_before: rows_before + share.start as u64,
                    rows: share.len() as u64,
                    stored_bytes: stored_bytes / shares.len() as u64,
                    batches: Box::new(batches),
                }));
            }
            rows_before += rows;
        }
        Box::new(portions.into_iter())
    }
}

/// The footer, and where it starts.
fn read_footer(store: &Store) -> Result<(ParquetMetaData, u64), ReadError> {
    let tail_start = store.length.saturating_sub(TAIL_LENGTH);
    let tail = read_bytes(Format::Parquet, store, tail_start, TAIL_LENGTH)?;
    let tail = FooterTail::try_from(&tail[..]).map_err(broken)?;
    if tail.is_encrypted_footer() {
        return Err(unsupported(Format::Parquet, "encryption"));
    }
    let length = tail.metadata_length() as u64;
    let start = tail_start.saturating_sub(length);
    let footer = read_bytes(Format::Parquet, store, start, length)?;
    let outline = thrift::outline(&footer).ok_or_else(|| broken("its footer cannot be read"))?;
    if outline.is_encrypted {
        return Err(unsupported(Format::Parquet, "encryption"));
    }
    if outline.depth > DEPTH_LIMIT {
        return Err(ReadError::TooDeep);
    }
    let metadata = ParquetMetaDataReader::decode_metadata(&footer).map_err(broken)?;
    Ok((metadata, start))
}

fn chunks(metadata: &ParquetMetaData) -> impl Iterator<Item = &ColumnChunkMetaData> {
    let groups = metadata.row_groups().iter();
    groups.flat_map(RowGroupMetaData::columns)
}

/// `None` if a count is negative, or is zero for a row group that has values.
fn total_rows(metadata: &ParquetMetaData) -> Option<u64> {
    let mut total: u64 = 0;
    for group in metadata.row_groups() {
        let rows = u64::try_from(group.num_rows()).ok()?;
        if rows == 0 && group.columns().iter().any(|chunk| chunk.num_values() > 0) {
            return None;
        }
        total = total.checked_add(rows)?;
    }
    Some(total)
}

/// The last footer of several joined files accounts only for the last. What it leaves over is then
/// at least as long as the others together, so the seam is no further than that from the start.
fn follows_another_file(
    store: &Store,
    metadata: &ParquetMetaData,
    footer_start: u64,
) -> Result<bool, ReadError> {
    const SEAM: &[u8] = b"PAR1PAR1";
    const BLOCK: u64 = 1 << 20;
    let accounted = chunks(metadata).map(end_of).max().unwrap_or(0);
    let left_over = footer_start.saturating_sub(accounted.max(MAGIC.len() as u64));
    if left_over == 0 {
        return Ok(false);
    }
    // The file before may have been cut short.
    if read_bytes(Format::Parquet, store, left_over, MAGIC.len() as u64)? == MAGIC {
        return Ok(true);
    }
    for start in (0..left_over).step_by(BLOCK as usize) {
        let length = BLOCK.min(left_over - start) + SEAM.len() as u64;
        let block = read_bytes(Format::Parquet, store, start, length)?;
        if memchr::memmem::find(&block, SEAM).is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Where the last of a column chunk's pages, indexes and filter ends.
fn end_of(chunk: &ColumnChunkMetaData) -> u64 {
    let start = chunk.dictionary_page_offset();
    let start = start.unwrap_or(chunk.data_page_offset());
    let mut end = start.saturating_add(chunk.compressed_size());
    for (start, length) in [
        (chunk.column_index_offset(), chunk.column_index_length()),
        (chunk.offset_index_offset(), chunk.offset_index_length()),
        (chunk.bloom_filter_offset(), chunk.bloom_filter_length()),
    ] {
        let length = i64::from(length.unwrap_or(0));
        end = end.max(start.unwrap_or(0).saturating_add(length));
    }
    end.max(0).unsigned_abs()
}

/// About how much memory a row group takes once it is decoded.
fn decoded_bytes(group: &RowGroupMetaData) -> u64 {
    let mut bytes: i64 = 0;
    for chunk in group.columns() {
        let least = chunk.num_values().saturating_mul(BYTES_PER_VALUE);
        bytes = bytes.saturating_add(least.max(chunk.uncompressed_size()));
    }
    bytes.max(0).unsigned_abs()
}

fn share_count(decoded_bytes: u64) -> usize {
    const SHARE_BYTES: u64 = 4 << 20;
    /// Each share reads the headers of all the pages before it.
    const MOST_SHARES: u64 = 64;
    (decoded_bytes / SHARE_BYTES).min(MOST_SHARES) as usize
}

/// Cuts a large row group where pages of its largest column start. A reader can pass the pages
/// before its share without unpacking them, unless a column has lists.
fn shares_of(group: &RowGroup, roots: &[usize]) -> Vec<Range<usize>> {
    let stored = group.group();
    let schema = stored.schema_descr();
    let is_read = |&leaf: &usize| roots.contains(&schema.get_column_root_idx(leaf));
    let mut leaves = (0..stored.num_columns()).filter(is_read);
    let largest = leaves
        .clone()
        .max_by_key(|&leaf| stored.column(leaf).uncompressed_size());
    let count = share_count(decoded_bytes(stored));
    let rows = group.num_rows();
    let mut cuts = vec![0];
    if let Some(largest) = largest
        && count > 1
        && leaves.all(|leaf| schema.column(leaf).max_rep_level() == 0)
    {
        for start in group.page_starts(largest).take_while(|&start| start < rows) {
            if start > cuts[cuts.len() - 1] && start >= cuts.len() * (rows / count) {
                cuts.push(start);
            }
        }
    }
    cuts.push(rows);
    cuts.windows(2).map(|cut| cut[0]..cut[1]).collect()
}

/// The batches of one share of a row group.
struct GroupBatches {
    group: RowGroup,
    share: Range<usize>,
    types: Arc<Types>,
    roots: Arc<[usize]>,
    batch_rows: usize,
    reader: Option<ParquetRecordBatchReader>,
}

impl GroupBatches {
    fn open(&self) -> Result<ParquetRecordBatchReader, ParquetError> {
        let levels = self.types.levels(&self.roots)?;
        let is_last = self.share.end == self.group.num_rows();
        // The last share asks for a row more than there should be, to see whether there is.
        let selectors = vec![
            RowSelector::skip(self.share.start),
            RowSelector::select(self.share.len() + usize::from(is_last)),
        ];
        let is_whole = self.share.start == 0 && is_last;
        ParquetRecordBatchReader::try_new_with_row_groups(
            &levels,
            &self.group,
            self.batch_rows,
            (!is_whole).then(|| selectors.into()),
        )
    }
}

impl Iterator for GroupBatches {
    type Item = Result<RecordBatch, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.reader.is_none() {
            match self.open() {
                Ok(reader) => self.reader = Some(reader),
                Err(error) => return Some(Err(broken(error))),
            }
        }
        let batch = self.reader.as_mut()?.next()?;
        Some(batch.map_err(|error| self.group.refusal().unwrap_or_else(|| broken(error))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_large_row_group_is_shared_out() {
        assert_eq!([1000, 20 << 20, 1 << 40].map(share_count), [0, 5, 64]);
    }
}
