//! Workbooks: xlsx, xlsb, xls and ods. Each sheet becomes the CSV that it would be saved as.

mod ods;
mod open;
mod package;
mod refusals;
mod sheet;

pub(crate) use open::open;
