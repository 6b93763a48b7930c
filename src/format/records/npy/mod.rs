//! NumPy's arrays: one in an `.npy` file, or several in an `.npz` archive.

mod archive;
mod array;
mod columns;
mod detect;
mod digits;
mod element;
mod form;
mod header;
mod open;
mod section;
#[cfg(test)]
mod tests;

pub(crate) use element::Number;
pub(crate) use form::Form;
pub(crate) use header::{MAGIC, tuple};
pub(crate) use open::{open, open_archive};
pub(crate) use section::StoredArray;
