//! Writes Parquet and Arrow IPC.

mod arrays;
mod boards;
#[cfg(feature = "arrow")]
mod categories;
mod edit;
mod encoder;
mod errors;
#[cfg(feature = "arrow")]
mod ipc_encoder;
mod metadata;
mod output;
#[cfg(feature = "parquet")]
mod parquet_columns;
#[cfg(feature = "parquet")]
mod parquet_encoder;
mod selection;
mod writer;

#[cfg(feature = "parquet")]
pub(crate) use parquet_columns::ParquetColumns;
pub(crate) use writer::writer;
