//! Writes the valid entries, and the dropped ones.

mod cleaning;
pub(crate) mod grouping;
mod names;
mod outlet;
mod render;
mod route;
mod sample;
mod sink;
mod sources;

pub use cleaning::Cleaning;
pub(crate) use sink::CleanSink;
pub(crate) use sources::Sources;
