//! Writes entries in a format that is not their own.
//!
//! Whatever the input, its entries come as [parts](super::part) of one table of typed values. Each
//! format only knows how to spell those.

mod conversion;
mod csv;
pub(crate) mod json;
mod lines;
mod schema;
mod writers;

pub(crate) use conversion::{Conversion, Prepared};
pub(crate) use writers::OutFormat;
