//! From bytes to entries.
//!
//! There are two kinds of reader. One for [`rows`] finds an entry on each line, and workers run it
//! on chunks of text in parallel. One for [`records`] parses its file, and packs the entries in
//! batches. Either way the checks get each entry's [`Fields`], and whatever a reader leaves unused
//! is searched for [`extra`] boards.

pub(crate) mod arrays;
pub(crate) mod binary;
pub(crate) mod cells;
pub(crate) mod classify;
pub(crate) mod columns;
pub(crate) mod decode;
pub(crate) mod detect;
pub(crate) mod extra;
mod field;
mod formats;
pub(crate) mod head;
pub(crate) mod json;
pub(crate) mod list;
pub(crate) mod metadata;
pub(crate) mod names;
pub(crate) mod nested;
pub(crate) mod numbering;
mod options;
mod pairs;
pub(crate) mod pieces;
pub(crate) mod records;
pub(crate) mod rows;
pub(crate) mod sample;
mod sizes;
mod skip;
mod symbols;
pub(crate) mod table;
pub(crate) mod template;
pub(crate) mod values;

pub(crate) use field::{Defect, Field, Fields, Role, cells_of_bytes};
pub use formats::Format;
pub use names::Column;
pub(crate) use options::{Layout, ReadFor, ReadOptions, Wanted};
pub use sizes::BoardSize;
pub(crate) use sizes::Sizes;
pub use symbols::Symbols;
