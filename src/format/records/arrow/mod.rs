//! Reads Parquet and Arrow IPC.
//!
//! Only the decoding differs between the two. Each is a [`file::TableFile`], whose portions yield
//! record batches. A [`row`] of a batch is a row of a table like any other.

mod file;
mod guard;
#[cfg(feature = "arrow")]
mod ipc;
pub(crate) mod leaves;
mod open;
pub(crate) mod pandas;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
mod plain;
mod row;
mod section;
mod table;
pub(crate) mod values;

#[cfg(feature = "arrow")]
pub(crate) use file::IpcStyle;
pub(crate) use file::{SPARK_KEY, TableEncoding};
#[cfg(feature = "arrow")]
pub(crate) use ipc::IpcFile;
pub(crate) use open::open;
pub(crate) use table::{Adoption, ArrowRows, ArrowTable, RowNumbers, Spot, TypedArray};
