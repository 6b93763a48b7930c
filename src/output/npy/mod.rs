//! Writes NumPy's `.npy` files.

mod file;
mod new_array;
mod rewrite;

pub(crate) use new_array::new_array;
pub(crate) use rewrite::writer;
