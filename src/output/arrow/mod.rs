//! Writes Parquet and Arrow IPC.

mod arrays;
mod boards;
mod build;
mod carry;
#[cfg(feature = "arrow")]
mod categories;
mod edit;
mod encoder;
mod errors;
mod excerpt;
#[cfg(feature = "arrow")]
mod ipc_encoder;
mod metadata;
mod new_table;
mod output;
#[cfg(feature = "parquet")]
mod parquet_encoder;
#[cfg(feature = "parquet")]
mod row_groups;
mod selection;
mod writer;

pub(crate) use carry::pack;
pub(crate) use excerpt::excerpt;
pub(crate) use new_table::new_table;
pub(crate) use writer::writer;
