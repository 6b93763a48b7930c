//! What the commands make of checked entries. Each output is one sink.

#[cfg(any(feature = "arrow", feature = "parquet"))]
mod arrow;
pub(crate) mod clean;
mod column_type;
pub(crate) mod columns;
#[cfg(feature = "compression")]
pub(crate) mod compress;
pub(crate) mod convert;
mod csv;
pub(crate) mod entry;
mod explain;
pub(crate) mod find;
pub(crate) mod findings;
pub(crate) mod losses;
#[cfg(feature = "npy")]
mod npy;
pub(crate) mod part;
pub(crate) mod quota;
pub(crate) mod reference;
pub(crate) mod report;
pub(crate) mod solutions;
mod spelling;
pub(crate) mod stats;
#[allow(dead_code, reason = "a build may have no binary format")]
mod table;
pub(crate) mod target;
pub(crate) mod visit;
