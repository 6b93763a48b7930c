//! Decodes some rows of an uncompressed record batch, without reading the rest.
//!
//! pyarrow writes a whole table as one batch unless it is told otherwise, and the arrow-ipc crate
//! decodes only whole batches. A batch lists a node for each array, depth first, and a few buffers
//! for each node. Every array that is built here is validated.

use std::ops::Range;

use arrow_array::{RecordBatch, RecordBatchOptions, make_array};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, NullBuffer};
use arrow_data::ArrayData;
use arrow_schema::{DataType, Schema};

use super::messages::{Message, broken, unsigned};
use crate::error::ReadError;

/// Whether rows of this type can be found without their neighbours.
pub(super) fn supports(data_type: &DataType) -> bool {
    match data_type {
        DataType::Null | DataType::Boolean | DataType::FixedSizeBinary(_) => true,
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Binary | DataType::LargeBinary => true,
        DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
            supports(item.data_type())
        }
        DataType::Struct(fields) => fields.iter().all(|field| supports(field.data_type())),
        _ => data_type.is_primitive(),
    }
}

/// Decodes `rows` of the top-level columns `roots`.
pub(super) fn decode(
    message: &Message,
    schema: &Schema,
    roots: &[usize],
    rows: Range<usize>,
) -> Result<RecordBatch, ReadError> {
    let batch = message.header()?.header_as_record_batch();
    let batch = batch.ok_or_else(contradiction)?;
    let mut window = BatchWindow {
        message,
        nodes: batch.nodes().into_iter().flatten().rev().copied().collect(),
        buffers: batch
            .buffers()
            .into_iter()
            .flatten()
            .rev()
            .copied()
            .collect(),
    };
    let mut columns = Vec::new();
    for (position, field) in schema.fields().iter().enumerate() {
        if window.nodes.last().map(|node| node.length()) != Some(batch.length()) {
            return Err(contradiction());
        }
        if roots.contains(&position) {
            columns.push(make_array(window.array(field.data_type(), rows.clone())?));
        } else {
            window.array(field.data_type(), 0..0)?;
        }
    }
    let schema = schema.project(roots).map_err(broken)?;
    let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
    RecordBatch::try_new_with_options(schema.into(), columns, &options).map_err(broken)
}

fn contradiction() -> ReadError {
    broken("a batch contradicts its schema")
}

/// The range of `width` times as many smaller things.
fn scaled(range: &Range<usize>, width: usize) -> Range<usize> {
    range.start.saturating_mul(width)..range.end.saturating_mul(width)
}

struct BatchWindow<'m> {
    message: &'m Message,
    /// Those that are still to be used, the next one last.
    nodes: Vec<arrow_ipc::FieldNode>,
    buffers: Vec<arrow_ipc::Buffer>,
}

impl BatchWindow<'_> {
    fn array(&mut self, data_type: &DataType, rows: Range<usize>) -> Result<ArrayData, ReadError> {
        let node = self.nodes.pop().ok_or_else(contradiction)?;
        if rows.end as u64 > unsigned(node.length())? {
            return Err(contradiction());
        }
        let mut array = ArrayData::builder(data_type.clone()).len(rows.len());
        if data_type.is_null() {
            return array.build().map_err(broken);
        }
        if node.null_count() > 0 {
            array = array.nulls(Some(NullBuffer::new(self.bits(&rows)?)));
        } else {
            self.buffers.pop();
        }
        match data_type {
            DataType::Boolean => array = array.add_buffer(self.bits(&rows)?.sliced()),
            DataType::Utf8 | DataType::Binary | DataType::LargeUtf8 | DataType::LargeBinary => {
                let (offsets, bytes) = self.offsets(data_type, &rows)?;
                array = array.add_buffer(offsets).add_buffer(self.bytes(bytes)?);
            }
            DataType::List(item) | DataType::LargeList(item) => {
                let (offsets, items) = self.offsets(data_type, &rows)?;
                let items = self.array(item.data_type(), items)?;
                array = array.add_buffer(offsets).add_child_data(items);
            }
            DataType::FixedSizeList(item, length) => {
                let items = scaled(&rows, length.as_usize());
                array = array.add_child_data(self.array(item.data_type(), items)?);
            }
            DataType::Struct(fields) => {
                for field in fields {
                    array = array.add_child_data(self.array(field.data_type(), rows.clone())?);
                }
            }
            DataType::FixedSizeBinary(width) => {
                array = array.add_buffer(self.bytes(scaled(&rows, width.as_usize()))?);
            }
            _ => {
                let width = data_type.primitive_width().ok_or_else(contradiction)?;
                array = array.add_buffer(self.bytes(scaled(&rows, width))?);
            }
        }
        array.align_buffers(true).build().map_err(broken)
    }

    /// Part of the next buffer.
    fn bytes(&mut self, range: Range<usize>) -> Result<Buffer, ReadError> {
        let buffer = self.buffers.pop().ok_or_else(contradiction)?;
        if range.end as u64 > unsigned(buffer.length())? {
            return Err(contradiction());
        }
        let start = unsigned(buffer.offset())? + range.start as u64;
        self.message.part_of_body(start, range.len() as u64)
    }

    fn bits(&mut self, rows: &Range<usize>) -> Result<BooleanBuffer, ReadError> {
        let bytes = self.bytes(rows.start / 8..rows.end.div_ceil(8))?;
        Ok(BooleanBuffer::new(bytes, rows.start % 8, rows.len()))
    }

    /// The offsets of `rows`, counted from the first, and the items that they span.
    fn offsets(
        &mut self,
        data_type: &DataType,
        rows: &Range<usize>,
    ) -> Result<(Buffer, Range<usize>), ReadError> {
        match data_type {
            DataType::Utf8 | DataType::Binary | DataType::List(_) => self.offsets_of::<i32>(rows),
            _ => self.offsets_of::<i64>(rows),
        }
    }

    fn offsets_of<O: ArrowNativeType>(
        &mut self,
        rows: &Range<usize>,
    ) -> Result<(Buffer, Range<usize>), ReadError> {
        if rows.is_empty() {
            self.buffers.pop();
            return Ok((Buffer::from_vec(vec![O::default()]), 0..0));
        }
        let stored = self.bytes(scaled(&(rows.start..rows.end + 1), size_of::<O>()))?;
        // The copy is aligned, as bytes that were read need not be.
        let stored = Buffer::from_slice_ref(stored.as_slice());
        let stored: &[O] = stored.typed_data();
        if stored[0] < O::default() || !stored.is_sorted() {
            return Err(contradiction());
        }
        let items = stored[0].as_usize()..stored[rows.len()].as_usize();
        let offsets = stored
            .iter()
            .map(|offset| O::usize_as(offset.as_usize() - items.start));
        Ok((Buffer::from_vec(offsets.collect()), items))
    }
}
