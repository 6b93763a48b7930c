//! A binary table, as the parts that workers decode.

use std::sync::Arc;

use arrow_schema::Metadata;

use super::arrow::TableEncoding;
use super::packed::Records;
use crate::error::ReadError;
use crate::format::numbering::FirstBoards;
use crate::format::{Format, Layout};
use crate::input::Mapping;
use crate::simd::Block;

/// The rows of a section that are decoded at one time, if they need not be kept.
pub(crate) const ROWS_IN_CACHE: usize = 1024;

/// A table or an array in a binary file.
pub(crate) struct Table {
    pub(crate) format: Format,
    pub(crate) layout: Layout,
    pub(crate) stored: Stored,
    pub(crate) first_boards: FirstBoards,
    /// The mapping that its sections read, if there is one.
    pub(crate) mapping: Option<Arc<Mapping>>,
    pub(crate) sections: Box<dyn Iterator<Item = Result<Box<dyn Section>, ReadError>>>,
}

/// The choices that a file's writer made, which an output of the same format makes again.
#[derive(Clone, Default)]
pub(crate) enum Stored {
    #[default]
    Nothing,
    /// With the metadata of its schema.
    Table(TableEncoding, Metadata),
    #[cfg(feature = "npy")]
    Array(super::npy::StoredArray),
}

/// Entries that one worker can decode, such as a row group.
pub(crate) trait Section: Send {
    /// The bytes that the rows that are left take in their file.
    fn stored_bytes(&self) -> u64;

    fn is_finished(&self) -> bool;

    /// The rows that are left, if each is 81 bytes that stand for a cell each, and the character
    /// for each byte up to 15. A higher byte stands for what 15 does.
    fn numbered_cells(&mut self) -> Option<(&[u8], Block)> {
        None
    }

    /// Passes rows that have been checked as [`Self::numbered_cells`].
    fn pass(&mut self, _rows: usize) {}

    /// Fills `records`, which are empty, with up to `limit` more rows.
    fn read(&mut self, limit: usize, records: &mut Records) -> Result<(), ReadError>;
}
