//! The formats that are parsed, and whose entries are packed in batches for the workers.
//!
//! A document is parsed on the reading thread, into a [`Packer`]. Grids and binary [`Table`]s are
//! cut into [`Section`]s, which the workers decode.

pub(crate) mod arrow;
mod document;
pub(crate) mod grids;
pub(crate) mod json;
#[cfg(feature = "npy")]
pub(crate) mod npy;
mod packed;
mod packer;
mod parts;
mod section;
#[cfg(feature = "workbook")]
pub(crate) mod workbook;
pub(crate) mod xml;

pub(crate) use packed::{Packed, Records};
pub(crate) use packer::Packer;
pub(crate) use parts::{FileParts, SheetCells, SheetText};
pub(crate) use section::{ROWS_IN_CACHE, Section, Stored, Table};
