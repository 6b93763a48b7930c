//! What Parquet and Arrow IPC files have in common.

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

use crate::error::ReadError;
use crate::format::{Format, ReadOptions};
use crate::input::Store;

/// The most rows that are decoded, or written, at once.
pub(super) const MOST_BATCH_ROWS: usize = 4096;

/// A batch takes about this much memory, unless it would have too few rows.
const BATCH_BYTES: u64 = 2 << 20;
const FEWEST_BATCH_ROWS: u64 = 16;

/// How a file stores its table, which is how it is written back.
#[derive(Clone)]
pub(crate) enum TableEncoding {
    #[cfg(feature = "parquet")]
    Parquet(std::sync::Arc<parquet::file::metadata::ParquetMetaData>),
    #[cfg(feature = "arrow")]
    Ipc(IpcStyle),
}

/// The choices that a file's writer made.
#[cfg(feature = "arrow")]
#[derive(Clone, Default)]
pub(crate) struct IpcStyle {
    pub(crate) is_stream: bool,
    pub(crate) compression: Option<arrow_ipc::CompressionType>,
    /// The keys and values in a file's footer, which are apart from those of its schema.
    pub(crate) footer_metadata: Vec<(String, String)>,
}

pub(crate) type Batches = Box<dyn Iterator<Item = Result<RecordBatch, ReadError>> + Send>;
pub(crate) type Portions = Box<dyn Iterator<Item = Result<Portion, ReadError>>>;

/// A row group of Parquet or a share of one, or a record batch of Arrow IPC. It has rows.
pub(crate) struct Portion {
    pub(super) rows_before: u64,
    pub(super) rows: u64,
    pub(super) stored_bytes: u64,
    /// Nothing is read until the first is asked for.
    pub(super) batches: Batches,
}

/// A file whose schema has been read.
pub(crate) trait TableFile: Sized {
    const FORMAT: Format;

    fn open(store: Store, options: &ReadOptions) -> Result<Self, ReadError>;

    fn schema(&self) -> SchemaRef;

    fn encoding(&self) -> TableEncoding;

    /// Its portions in order, with only the top-level columns `roots`, in batches of at most
    /// `batch_rows`.
    fn portions(&self, roots: &[usize], batch_rows: usize) -> Portions;
}

/// How many of `rows` rows, which take `bytes` in all, fit in a batch. It is a power of two.
pub(super) fn fitting_rows(rows: u64, bytes: u64) -> usize {
    let row_bytes = (bytes / rows).max(1);
    1 << (BATCH_BYTES / row_bytes).max(FEWEST_BATCH_ROWS).ilog2()
}
