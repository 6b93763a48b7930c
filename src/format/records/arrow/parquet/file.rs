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
use crate::format::numbering::SAMPLE_ROWS;
use crate::format::records::arrow::file::{
    MOST_BATCH_ROWS, Portion, Portions, TableEncoding, TableFile, fitting_rows,
};
use crate::format::records::arrow::guard::{corrupt, guarded, read_bytes, unsupported};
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
    threads: usize,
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
            threads: options.threads,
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
        let (store, metadata) = (self.store.clone(), self.metadata.clone());
        let (turns, types) = (self.turns.clone(), self.types.clone());
        let may_share = self.threads > 1 && batch_rows > SAMPLE_ROWS;
        let mut end = 0;
        let groups = (0..metadata.num_row_groups()).flat_map(move |index| {
            let stored = metadata.row_group(index);
            let rows = stored.num_rows().unsigned_abs();
            let rows_before = end;
            end += rows;
            let turn = turns[index % turns.len()].clone();
            let mut group = RowGroup::new(store.clone(), metadata.clone(), index, turn);
            let sizes = stored.columns().iter().map(|chunk| chunk.compressed_size());
            let stored_bytes = sizes.fold(0, i64::saturating_add).max(0).unsigned_abs();
            let mut cuts = vec![0];
            if may_share {
                // A fault is left for the decoder to find.
                let found = guarded(Format::Parquet, || Ok(cuts_in(&mut group, &roots)));
                cuts.extend(found.ok().flatten().unwrap_or_default());
            }
            cuts.extend(Some(rows as usize).filter(|&rows| rows > 0));
            let shares = cuts.windows(2).map(|cut| Portion {
                rows_before: rows_before + cut[0] as u64,
                rows: (cut[1] - cut[0]) as u64,
                stored_bytes: stored_bytes / (cuts.len() as u64 - 1),
                batches: Box::new(GroupBatches {
                    group: group.clone(),
                    share: cut[0]..cut[1],
                    types: types.clone(),
                    roots: roots.clone(),
                    batch_rows: fitting_rows(rows, decoded_bytes(stored)).min(batch_rows),
                    reader: None,
                }),
            });
            Vec::from_iter(shares.map(Ok))
        });
        Box::new(groups)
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
    let outline = thrift::outline(&footer).map_err(|_| broken("its footer cannot be read"))?;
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

/// Where to cut a large row group: at the starts of pages of its largest column. A worker can pass the
/// pages before its share without unpacking them.
fn cuts_in(group: &mut RowGroup, roots: &[usize]) -> Option<Vec<usize>> {
    let stored = group.group();
    let is_read = |&leaf: &usize| roots.contains(&stored.schema_descr().get_column_root_idx(leaf));
    let leaves = Vec::from_iter((0..stored.num_columns()).filter(is_read));
    let largest = *leaves
        .iter()
        .max_by_key(|&&leaf| stored.column(leaf).uncompressed_size())?;
    let count = share_count(decoded_bytes(stored));
    if count < 2 {
        return None;
    }
    leaves
        .into_iter()
        .try_for_each(|leaf| group.count_list_rows(leaf))?;
    let rows = group.num_rows();
    let mut cuts = Vec::new();
    for start in group.page_starts(largest).take_while(|&start| start < rows) {
        if start > *cuts.last().unwrap_or(&0) && start >= (cuts.len() + 1) * (rows / count) {
            cuts.push(start);
        }
    }
    Some(cuts)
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
