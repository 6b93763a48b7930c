//! Keeps rows in their own format: copied as they are, or with new boards and values in their text.

#[cfg(feature = "npy")]
pub(super) mod array;
mod extend;
pub(super) mod respell;
mod rows;

pub(super) use extend::extend_header;
pub(super) use rows::{Rewriter, Spliced};
