//! A binary table, as the parts that workers decode.

use std::sync::Arc;

use super::packed::Records;
use crate::error::ReadError;
use crate::format::numbering::FirstBoards;
use crate::format::{Format, Layout};
use crate::input::Mapping;

/// A table or an array in a binary file.
pub(crate) struct Table {
    pub(crate) format: Format,
    pub(crate) layout: Layout,
    /// Whether `clean` writes it back in its own format. If not, it is converted.
    pub(crate) is_rewritable: bool,
    pub(crate) first_boards: FirstBoards,
    /// The mapping that its sections read, if there is one.
    pub(crate) mapping: Option<Arc<Mapping>>,
    pub(crate) sections: Box<dyn Iterator<Item = Result<Box<dyn Section>, ReadError>>>,
}

/// Rows of a table that one worker can decode, such as a row group.
pub(crate) trait Section: Send {
    /// The bytes that it takes in its file.
    fn stored_bytes(&self) -> u64;

    fn is_finished(&self) -> bool;

    /// Fills `records`, which are empty, with up to `limit` more rows.
    fn read(&mut self, limit: usize, records: &mut Records) -> Result<(), ReadError>;
}
