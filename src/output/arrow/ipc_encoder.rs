//! Encodes record batches as an Arrow IPC file or stream.

use std::collections::HashMap;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_ipc::writer::{DictionaryHandling, FileWriter, IpcWriteOptions, StreamWriter};
use arrow_schema::{ArrowError, Schema};

use super::arrays::compact;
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

/// An encoder of a file that is not compressed, and so can be mapped.
pub(super) fn plain(schema: &Schema) -> Result<Box<dyn TableEncoder>, ArrowError> {
    Ok(Box::new(FileEncoder {
        writer: FileWriter::try_new(Vec::new(), schema)?,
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
