//! Decodes some rows of an uncompressed record batch, without reading the rest.
//!
//! pyarrow writes a whole table as one batch unless it is told otherwise, and the arrow-ipc crate
//! decodes only whole batches. Reading one whole takes as much memory as the file, and five times as
//! long. Nor may it be mapped: arrow trusts offsets that it has checked once, and a file can change.
//!
//! A batch lists a node for each array, depth first, and a few buffers for each node. Every array that
//! is built here is checked.

use std::ops::Range;

use arrow_array::{RecordBatch, RecordBatchOptions, make_array};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, NullBuffer};
use arrow_data::{ArrayData, ByteView, MAX_INLINE_VIEW_LEN};
use arrow_schema::{DataType, Schema};

use super::messages::{Message, broken, unsigned};
use crate::error::ReadError;

/// Whether rows of this type can be found without their neighbours.
pub(super) fn supports(data_type: &DataType) -> bool {
    match data_type {
        DataType::Null | DataType::Boolean | DataType::FixedSizeBinary(_) => true,
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Binary | DataType::LargeBinary => true,
        DataType::Utf8View | DataType::BinaryView => true,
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
        view_buffers: batch
            .variadicBufferCounts()
            .into_iter()
            .flatten()
            .rev()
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
    /// How many buffers of text each array of views has.
    view_buffers: Vec<i64>,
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
                let bytes = self.bytes(bytes)?;
                let is_ascii = bytes.is_ascii();
                array = array.add_buffer(offsets).add_buffer(bytes);
                if is_ascii {
                    // SAFETY: there is an aligned offset for each row and one more, they rise from 0
                    // to the length of the text, any nulls are as many as the rows, and every part of
                    // ASCII is UTF-8. Checking that string by string would double the time.
                    return Ok(unsafe { array.build_unchecked() });
                }
            }
            DataType::Utf8View | DataType::BinaryView => array = array.buffers(self.views(&rows)?),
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

    /// The views of `rows`, and then the part of each buffer of text that they point into.
    fn views(&mut self, rows: &Range<usize>) -> Result<Vec<Buffer>, ReadError> {
        let stored = self.bytes(scaled(rows, size_of::<u128>()))?;
        let stored = stored.as_chunks().0.iter();
        let mut views: Vec<ByteView> = stored
            .map(|view| u128::from_le_bytes(*view).into())
            .collect();
        let count = self
            .view_buffers
            .pop()
            .and_then(|count| usize::try_from(count).ok());
        let count = count.filter(|&count| count <= self.buffers.len());
        let mut parts: Vec<Option<Range<usize>>> = vec![None; count.ok_or_else(contradiction)?];
        // A short text is in its view.
        for view in views
            .iter()
            .filter(|view| view.length > MAX_INLINE_VIEW_LEN)
        {
            let part = parts
                .get_mut(view.buffer_index as usize)
                .ok_or_else(contradiction)?;
            let text = view.offset as usize..view.offset as usize + view.length as usize;
            let Range { start, end } = part.take().unwrap_or(text.clone());
            *part = Some(start.min(text.start)..end.max(text.end));
        }
        let parts: Vec<Range<usize>> = parts.into_iter().map(Option::unwrap_or_default).collect();
        for view in views
            .iter_mut()
            .filter(|view| view.length > MAX_INLINE_VIEW_LEN)
        {
            view.offset -= parts[view.buffer_index as usize].start as u32;
        }
        let mut buffers = vec![Buffer::from_vec(
            views.into_iter().map(u128::from).collect(),
        )];
        for part in parts {
            buffers.push(self.bytes(part)?);
        }
        Ok(buffers)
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
