//! What the writer needs of a table that has been read.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{FieldRef, SchemaRef};

use super::file::TableEncoding;
use super::leaves::Leaf;
use super::pandas::RangeIndex;
use crate::format::Format;
use crate::format::table::{Roles, Slot};

/// What is known of a file once it is open.
pub(crate) struct ArrowTable {
    pub(crate) format: Format,
    pub(crate) encoding: TableEncoding,
    pub(crate) schema: SchemaRef,
    pub(crate) leaves: Vec<Leaf>,
    /// Their columns are the leaves.
    pub(crate) roles: Roles,
    /// The `key=value` folders that the file is in, less those that it has as columns.
    pub(crate) partitions: Vec<(String, Option<String>)>,
    pub(crate) index: Option<RangeIndex>,
}

/// The rows that some records were made from, with every column.
pub(crate) struct ArrowRows {
    pub(crate) source: Arc<ArrowTable>,
    /// The rows are part of this batch. Where batches begin depends only on the file.
    pub(crate) batch: Arc<RecordBatch>,
    pub(crate) numbers: RowNumbers,
    /// The rows of the batch before these.
    pub(crate) offset: usize,
    /// In the order of their rows.
    pub(crate) adoptions: Vec<Adoption>,
}

/// For each row of a batch, the rows of the file that come before it.
pub(crate) enum RowNumbers {
    From(u64),
    Each(Vec<u64>),
}

impl RowNumbers {
    pub(crate) fn of(&self, row: usize) -> u64 {
        match self {
            Self::From(first) => first + row as u64,
            Self::Each(numbers) => numbers[row],
        }
    }
}

/// One column of the rows that some records were made from.
pub(crate) struct TypedArray {
    pub(crate) field: FieldRef,
    pub(crate) array: ArrayRef,
}

/// A solution that was found outside the column of solutions.
#[derive(Clone)]
pub(crate) struct Adoption {
    /// Its row in the batch.
    pub(crate) row: usize,
    pub(crate) slot: Slot,
    pub(crate) spot: Spot,
}

/// Where a board is in a value.
#[derive(Clone)]
pub(crate) enum Spot {
    Whole,
    /// In this part of a string.
    Text(Range<usize>),
    /// Deep in lists or maps, where it cannot be replaced. These are its cells.
    Nested(Vec<u8>),
}
