//! What the commands make of checked entries. Each output is one sink.
//!
//! A cleaning has two ways out. Text that keeps its format is [spliced](splice). Everything else becomes
//! a [table] of Arrow arrays, which any of the formats in [write] can take.

mod added;
pub(crate) mod changes;
pub(crate) mod clean;
#[cfg(feature = "compression")]
pub(crate) mod compress;
mod csv;
pub(crate) mod entry;
pub(crate) mod entry_columns;
mod explain;
pub(crate) mod faults;
pub(crate) mod find;
pub(crate) mod findings;
pub(crate) mod pick;
pub(crate) mod quota;
pub(crate) mod reference;
pub(crate) mod report;
pub(crate) mod solutions;
mod spelling;
mod splice;
pub(crate) mod stats;
mod table;
pub(crate) mod target;
pub(crate) mod visit;
mod write;
