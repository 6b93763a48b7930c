//! Reads Parquet and Arrow IPC.
//!
//! Only the decoding differs between the two. Each is a [`TableFile`], whose [`Part`]s yield record
//! batches. A [`survey`] of the first rows chooses the columns, and a [`section`] turns the batches
//! of one part into entries.

mod boards;
mod cell_columns;
mod guard;
#[cfg(feature = "arrow")]
mod ipc_file;
#[cfg(feature = "arrow")]
mod ipc_messages;
#[cfg(feature = "arrow")]
mod ipc_window;
pub(crate) mod leaves;
pub(crate) mod pandas;
#[cfg(feature = "parquet")]
mod parquet_file;
#[cfg(feature = "parquet")]
mod parquet_pages;
#[cfg(feature = "parquet")]
pub(crate) mod parquet_types;
mod section;
mod sightings;
mod survey;
pub(crate) mod values;

use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Schema, SchemaRef};

#[cfg(feature = "arrow")]
pub(crate) use ipc_file::IpcStyle;

use super::{Section, Table};
use crate::error::ReadError;
use crate::format::{Format, ReadOptions};
use crate::input::{Name, Store};
use guard::guarded;
use leaves::{Leaf, Slot};
use pandas::RangeIndex;
use section::{PartSection, Reading};

/// The most rows that are decoded, or written, at once.
const MOST_BATCH_ROWS: usize = 4096;

/// A batch takes about this much memory, unless it would have too few rows.
const BATCH_BYTES: u64 = 2 << 20;
const FEWEST_BATCH_ROWS: u64 = 16;

/// The value in the name of a folder whose rows have a null.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

/// Spark lists a table's columns under this key of its metadata, and then sees no others.
pub(crate) const SPARK_KEY: &str = "org.apache.spark.sql.parquet.row.metadata";

/// How a file stores its table, which is how it is written back.
#[derive(Clone)]
pub(crate) enum Encoding {
    #[cfg(feature = "parquet")]
    Parquet(Arc<parquet::file::metadata::ParquetMetaData>),
    #[cfg(feature = "arrow")]
    Ipc(IpcStyle),
}

impl Encoding {
    /// Whether a column must hold valid JSON.
    pub(crate) fn is_json(&self, leaf: &Leaf) -> bool {
        let is_declared = match self {
            #[cfg(feature = "parquet")]
            Self::Parquet(metadata) => parquet_types::is_json(metadata, &leaf.name),
            #[cfg(feature = "arrow")]
            Self::Ipc(_) => false,
        };
        is_declared || leaf.field.extension_type_name() == Some("arrow.json")
    }
}

/// What is known of a file once it is open.
pub(crate) struct Source {
    pub(crate) format: Format,
    pub(crate) encoding: Encoding,
    pub(crate) schema: SchemaRef,
    pub(crate) leaves: Vec<Leaf>,
    pub(crate) puzzle: Slot,
    pub(crate) solution: Option<Slot>,
    /// The rest of the columns that can hold a board.
    pub(crate) others: Vec<Slot>,
    /// The `key=value` folders that the file is in, less those that it has as columns.
    pub(crate) partitions: Vec<(String, Option<String>)>,
    pub(crate) index: Option<RangeIndex>,
}

/// The rows that some records were made from, with every column.
pub(crate) struct ArrowRows {
    pub(crate) source: Arc<Source>,
    /// The rows are part of this batch. Where batches begin depends only on the file.
    pub(crate) batch: Arc<RecordBatch>,
    /// The rows of the file before the batch.
    pub(crate) rows_before: u64,
    /// The rows of the batch before these.
    pub(crate) offset: usize,
    /// In the order of their rows.
    pub(crate) adoptions: Vec<Adoption>,
}

/// A solution that was found outside the column of solutions.
#[derive(Clone)]
pub(crate) struct Adoption {
    /// Its row in the batch.
    pub(crate) row: usize,
    /// Its index in [`Source::others`].
    pub(crate) slot: usize,
    pub(crate) place: Place,
}

/// Where a board is in a value.
#[derive(Clone)]
pub(crate) enum Place {
    Whole,
    /// In this part of a string.
    Text(Range<usize>),
    /// Deep in lists or maps, where it cannot be replaced. These are its cells.
    Nested(Vec<u8>),
}

type Batches = Box<dyn Iterator<Item = Result<RecordBatch, ReadError>> + Send>;
type Parts = Box<dyn Iterator<Item = Result<Part, ReadError>>>;

/// A row group of Parquet, or a record batch of Arrow IPC. It has rows.
struct Part {
    rows_before: u64,
    rows: u64,
    stored_bytes: u64,
    /// Nothing is read until the first is asked for.
    batches: Batches,
}

/// A file whose schema has been read.
trait TableFile {
    fn schema(&self) -> SchemaRef;

    fn encoding(&self) -> Encoding;

    /// Its parts in order, with only the top-level columns `roots`, in batches of at most
    /// `batch_rows`.
    fn parts(&self, roots: &[usize], batch_rows: usize) -> Parts;
}

/// How many of `rows` rows, which take `bytes` in all, fit in a batch. It is a power of two.
fn fitting_rows(rows: u64, bytes: u64) -> usize {
    let row_bytes = (bytes / rows).max(1);
    1 << (BATCH_BYTES / row_bytes).max(FEWEST_BATCH_ROWS).ilog2()
}

/// Opens a file whose format is Parquet or Arrow.
pub(crate) fn open(
    format: Format,
    store: Store,
    name: &Name,
    options: &ReadOptions,
) -> Result<Table, ReadError> {
    guarded(format, || {
        let file = open_file(format, store)?;
        read_table(format, &*file, name, options)
    })
}

fn open_file(format: Format, store: Store) -> Result<Box<dyn TableFile>, ReadError> {
    match format {
        #[cfg(feature = "parquet")]
        Format::Parquet => Ok(Box::new(parquet_file::ParquetFile::open(store)?)),
        #[cfg(feature = "arrow")]
        Format::Arrow => Ok(Box::new(ipc_file::IpcFile::open(store)?)),
        _ => Err(ReadError::needs_feature(
            guard::title(format),
            &format.to_string(),
        )),
    }
}

fn read_table(
    format: Format,
    file: &dyn TableFile,
    name: &Name,
    options: &ReadOptions,
) -> Result<Table, ReadError> {
    let schema = file.schema();
    let leaves = leaves::of_schema(&schema);
    let survey = survey::survey(file, &leaves, options)?;
    let partitions = partitions_of(name, &schema);
    let source = Source {
        format,
        encoding: file.encoding(),
        index: RangeIndex::of_file(file),
        schema,
        leaves,
        puzzle: survey.puzzle,
        solution: survey.solution,
        others: survey.others,
        partitions,
    };
    let reading = Arc::new(Reading::new(source, survey.is_named, options));
    let parts = file.parts(reading.roots(), MOST_BATCH_ROWS);
    let sections = parts.map(move |part| {
        let section = PartSection::new(reading.clone(), part?);
        Ok(Box::new(section) as Box<dyn Section>)
    });
    Ok(Table {
        format,
        layout: survey.layout,
        is_rewritable: true,
        first_boards: survey.sample,
        mapping: None,
        sections: Box::new(sections),
    })
}

fn partitions_of(name: &Name, schema: &Schema) -> Vec<(String, Option<String>)> {
    let mut partitions: Vec<(String, Option<String>)> = Vec::new();
    for (key, value) in name.partitions() {
        let is_repeated = partitions.iter().any(|(earlier, _)| earlier == key);
        if !is_repeated && schema.column_with_name(key).is_none() {
            partitions.push((
                key.clone(),
                (value != NULL_PARTITION).then(|| value.clone()),
            ));
        }
    }
    partitions
}
