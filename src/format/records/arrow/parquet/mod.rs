//! Parquet.

mod file;
mod levels;
mod pages;
mod thrift;
mod types;

pub(crate) use file::ParquetFile;
pub(crate) use types::schema_without_hints;
