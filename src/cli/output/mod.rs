//! The files that commands write: whole or not at all, and never over an input.

#[cfg(unix)]
mod access;
mod clashes;
mod compression;
mod destination;
pub mod names;
mod pending;
mod reports;
mod write_behind;

pub use clashes::{Contents, Outputs};
pub use destination::Destination;
