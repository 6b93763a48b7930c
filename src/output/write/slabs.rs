//! Gathers rows into the row groups of Parquet and the batches of an Arrow file.
//!
//! Where a slab ends depends on the values alone, and not on how they came in batches. So the bytes of
//! an output are the same for any number of threads.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};

use crate::format::arrays::{bytes_at, gather, items_at};
use crate::format::columns::OWN_KEYS;
use crate::format::metadata;
use crate::format::nested::map_leaves;
use crate::format::records::Stored;

const MOST_ROWS: usize = 1 << 17;

pub(super) struct Slabs {
    most_bytes: usize,
    open: Slab,
}

#[derive(Default)]
pub(super) struct Slab {
    pub(super) parts: Vec<RecordBatch>,
    bytes: usize,
    pub(super) rows: usize,
}

impl Slabs {
    pub(super) fn new(most_bytes: usize) -> Self {
        let open = Slab::default();
        Self { most_bytes, open }
    }

    /// Returns the slabs that these rows complete.
    pub(super) fn push(&mut self, mut table: RecordBatch) -> Vec<Slab> {
        let mut full = Vec::new();
        while table.num_rows() > 0 {
            let bytes_of = |rows: usize| {
                table
                    .columns()
                    .iter()
                    .map(|array| bytes_in(array, 0..rows))
                    .sum::<usize>()
            };
            let room = self.most_bytes - self.open.bytes;
            let mut rows = table.num_rows().min(MOST_ROWS - self.open.rows);
            let mut bytes = bytes_of(rows);
            // The row that reaches the size is the slab's last.
            if bytes >= room {
                rows = Vec::from_iter(0..=rows).partition_point(|&rows| bytes_of(rows) < room);
                bytes = room;
            }
            self.open.parts.push(table.slice(0, rows));
            self.open.bytes += bytes;
            self.open.rows += rows;
            if self.open.bytes == self.most_bytes || self.open.rows == MOST_ROWS {
                full.push(std::mem::take(&mut self.open));
            }
            table = table.slice(rows, table.num_rows() - rows);
        }
        full
    }

    pub(super) fn finish(&mut self) -> Option<Slab> {
        Some(std::mem::take(&mut self.open)).filter(|slab| slab.rows > 0)
    }
}

impl Slab {
    /// Some rows of one of its columns, as an array with no trace of the batches.
    pub(super) fn column(
        &self,
        position: usize,
        rows: Range<usize>,
    ) -> Result<ArrayRef, ArrowError> {
        let (mut arrays, mut runs) = (Vec::new(), Vec::new());
        let mut start = 0;
        for part in &self.parts {
            let end = start + part.num_rows();
            if start < rows.end && rows.start < end {
                runs.push((
                    arrays.len(),
                    rows.start.saturating_sub(start)..rows.end.min(end) - start,
                ));
                arrays.push(part.column(position).clone());
            }
            start = end;
        }
        gather(&arrays, &runs)
    }
}

/// About the memory that some rows take. It is the sum of what each of them takes.
fn bytes_in(array: &dyn Array, rows: Range<usize>) -> usize {
    const OFFSET: usize = 4;
    let length_at = |row| bytes_at(array, row).map_or(0, <[u8]>::len);
    let of_items = |row| items_at(array, row).map_or(0, |(items, range)| bytes_in(items, range));
    OFFSET * rows.len()
        + match array.data_type() {
            DataType::Utf8 if array.null_count() == 0 => {
                let offsets = array.as_string::<i32>().value_offsets();
                (offsets[rows.end] - offsets[rows.start]) as usize
            }
            DataType::LargeUtf8 if array.null_count() == 0 => {
                let offsets = array.as_string::<i64>().value_offsets();
                (offsets[rows.end] - offsets[rows.start]) as usize
            }
            DataType::Struct(_) => array
                .as_struct()
                .columns()
                .iter()
                .map(|member| bytes_in(member, rows.clone()))
                .sum(),
            DataType::Dictionary(..) => 0,
            data_type if data_type.is_nested() => rows.map(of_items).sum(),
            data_type => match data_type.primitive_width() {
                Some(width) => width.saturating_sub(OFFSET) * rows.len(),
                None => rows.map(length_at).sum(),
            },
        }
}

/// The schema that is written for a table: with what other programs are told of it, and without our own marks.
pub(super) fn final_schema(table: &Schema, like: &Stored) -> SchemaRef {
    let first = match like {
        Stored::Table(_, metadata) => metadata.clone(),
        _ => Default::default(),
    };
    let mut unmark = |mut field: Field| {
        field
            .metadata_mut()
            .retain(|key, _| !key.starts_with(OWN_KEYS));
        field
    };
    let fields = table.fields().iter().map(|field| {
        let field = map_leaves(field, &mut unmark);
        unmark(field)
    });
    let schema = Schema::new(Vec::from_iter(fields));
    Arc::new(schema.with_metadata(metadata::put_together(table.fields(), &first)))
}
