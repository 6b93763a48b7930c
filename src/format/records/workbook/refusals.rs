//! Why a workbook is not read.

use std::fmt::Display;

use crate::error::ReadError;

/// The most cells of an xls or ods file, which is held whole, with its empty cells.
pub(super) const MOST_HELD_CELLS: usize = 8_000_000;

pub(super) fn broken(cause: impl Display) -> ReadError {
    ReadError::Corrupt(format!("cannot be read as a workbook: {cause}"))
}

pub(super) fn too_many_held_cells() -> ReadError {
    ReadError::Limit(
        "the sheets span more than the limit of 8 million cells; save them as xlsx or CSV".into(),
    )
}
