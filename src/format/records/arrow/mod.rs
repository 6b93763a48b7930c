//! Reads Parquet and Arrow IPC.
//!
//! Only the decoding differs between the two. Each is a [`file::TableFile`], whose portions yield
//! record batches. A [`row`] of a batch is a row of a table like any other.

mod file;
mod guard;
#[cfg(feature = "arrow")]
mod ipc;
mod leaves;
mod open;
mod pandas;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
mod plain;
mod row;
mod section;
mod table;

pub(crate) use file::TableEncoding;
pub(crate) use open::open;
#[cfg(feature = "arrow")]
pub(crate) use {file::IpcStyle, ipc::IpcFile};
