//! Encodes record batches as an Arrow IPC file or stream.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, make_array};
use arrow_ipc::writer::{DictionaryHandling, FileWriter, IpcWriteOptions, StreamWriter};
use arrow_schema::{ArrowError, DataType, Schema};

use super::categories::Categories;
use super::encoder::TableEncoder;
use crate::format::records::arrow::IpcStyle;

/// An encoder that makes the choices that an input's writer made.
pub(super) fn like(style: &IpcStyle, schema: &Schema) -> Result<Box<dyn TableEncoder>, ArrowError> {
    let options = IpcWriteOptions::default().try_with_compression(style.compression)?;
    if style.is_stream {
        let writer = StreamWriter::try_new_with_options(Vec::new(), schema, options)?;
        return Ok(Box::new(StreamEncoder(writer)));
    }
    let options = options.with_dictionary_handling(DictionaryHandling::Delta);
    let mut writer = FileWriter::try_new_with_options(Vec::new(), schema, options)?;
    for (key, value) in &style.footer_metadata {
        writer.write_metadata(key, value);
    }
    Ok(Box::new(FileEncoder {
        writer,
        categories: HashMap::new(),
    }))
}

/// In a stream, each batch may bring its own dictionaries.
struct StreamEncoder(StreamWriter<Vec<u8>>);

impl TableEncoder for StreamEncoder {
    fn write(&mut self, batch: &RecordBatch) -> Result<(), ArrowError> {
        let columns: Result<_, _> = batch.columns().iter().map(compact).collect();
        self.0
            .write(&RecordBatch::try_new(batch.schema(), columns?)?)
    }

    fn finish(&mut self) -> Result<(), ArrowError> {
        self.0.finish()
    }

    fn take_bytes(&mut self) -> Vec<u8> {
        std::mem::take(self.0.get_mut())
    }
}

struct FileEncoder {
    writer: FileWriter<Vec<u8>>,
    /// By the position of their column.
    categories: HashMap<usize, Categories>,
}

impl TableEncoder for FileEncoder {
    fn write(&mut self, batch: &RecordBatch) -> Result<(), ArrowError> {
        let mut columns = Vec::new();
        for (position, array) in batch.columns().iter().enumerate() {
            if array.as_any_dictionary_opt().is_none() {
                columns.push(compact(array)?);
                continue;
            }
            let categories = self.categories.entry(position);
            let categories = categories.or_insert_with(|| Categories::of(array));
            columns.push(categories.adopt(batch.schema_ref().field(position), array)?);
        }
        self.writer
            .write(&RecordBatch::try_new(batch.schema(), columns)?)
    }

    fn finish(&mut self) -> Result<(), ArrowError> {
        self.writer.finish()
    }

    fn take_bytes(&mut self) -> Vec<u8> {
        std::mem::take(self.writer.get_mut())
    }
}

/// An array of views still refers to the text of every row that it was taken from, and all of that
/// would be written with it.
fn compact(array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    match array.data_type() {
        DataType::Utf8View => return Ok(Arc::new(array.as_string_view().gc())),
        DataType::BinaryView => return Ok(Arc::new(array.as_binary_view().gc())),
        DataType::Dictionary(..) => return Ok(array.clone()),
        _ => {}
    }
    let data = array.to_data();
    let mut children = Vec::new();
    let mut has_changed = false;
    for child in data.child_data() {
        let child = make_array(child.clone());
        let compacted = compact(&child)?;
        has_changed |= !Arc::ptr_eq(&child, &compacted);
        children.push(compacted.into_data());
    }
    if !has_changed {
        return Ok(array.clone());
    }
    Ok(make_array(
        data.into_builder().child_data(children).build()?,
    ))
}
