//! Writes the valid entries, and the dropped ones.

mod changes;
mod cleaning;
mod extend;
mod gather;
pub(crate) mod grouping;
mod join;
mod outlet;
mod pick;
mod render;
mod respell;
mod rewrite;
mod sample;
mod sink;

pub use cleaning::{Blank, Cleaning};
pub(crate) use sink::CleanSink;
