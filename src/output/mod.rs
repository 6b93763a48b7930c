//! What the commands make of checked entries.

pub(crate) mod clean;
mod convert;
pub(crate) mod entry;
mod explain;
#[cfg(feature = "parquet")]
mod parquet;
pub(crate) mod report;
pub(crate) mod stats;
mod table;
