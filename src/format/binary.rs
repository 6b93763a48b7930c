//! The table of binary formats: how each is opened, and the Cargo feature that it needs.

use super::options::ReadOptions;
use super::records::{self, FileParts};
use crate::error::ReadError;
use crate::input::{Binary, Store};

#[allow(
    unused_variables,
    unreachable_code,
    unreachable_patterns,
    reason = "a build may have every binary format, or none"
)]
pub(crate) fn open(
    kind: Binary,
    store: Store,
    options: &ReadOptions,
    parts: &mut dyn FileParts,
) -> Result<(), ReadError> {
    let table = match kind {
        #[cfg(feature = "parquet")]
        Binary::Parquet => {
            records::arrow::open::<records::arrow::parquet::ParquetFile>(store, options)
        }
        #[cfg(feature = "arrow")]
        Binary::Arrow => records::arrow::open::<records::arrow::IpcFile>(store, options),
        #[cfg(feature = "npy")]
        Binary::Npy => records::npy::open(store, options),
        #[cfg(feature = "npy")]
        Binary::Npz => return records::npy::open_archive(store, options, parts),
        #[cfg(feature = "workbook")]
        Binary::Workbook => return records::workbook::open(store, parts),

        Binary::Parquet => Err(ReadError::needs_feature("Parquet", "parquet")),
        Binary::Arrow => Err(ReadError::needs_feature("Arrow", "arrow")),
        Binary::Npy | Binary::Npz => Err(ReadError::needs_feature("NumPy arrays", "npy")),
        Binary::Workbook => Err(ReadError::needs_feature("workbooks", "workbook")),
    };
    parts.table(None, Ok(table?));
    Ok(())
}
