//! Encodes record batches as an Arrow IPC file or stream.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, BufWriter, Seek};

use arrow_array::cast::AsArray;
use arrow_array::{RecordBatch, make_array};
use arrow_ipc::reader::StreamReader;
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
        waiting: Waiting::None,
    }))
}

/// An encoder of a file that is not compressed, and so can be mapped.
pub(super) fn plain(schema: &Schema) -> Result<Box<dyn TableEncoder>, ArrowError> {
    Ok(Box::new(FileEncoder {
        writer: FileWriter::try_new(Vec::new(), schema)?,
        categories: HashMap::new(),
        waiting: Waiting::None,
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
    waiting: Waiting,
}

/// polars reads no dictionary that grows. So batches with categories wait in a temporary file, as
/// bare keys, until all the categories are known.
enum Waiting {
    None,
    Filling(Box<StreamWriter<BufWriter<File>>>),
    Draining(Box<StreamReader<BufReader<File>>>),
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
            let adopted = categories.adopt(batch.schema_ref().field(position), array)?;
            columns.push(make_array(adopted.as_any_dictionary().keys().to_data()));
        }
        if self.categories.is_empty() {
            return self
                .writer
                .write(&RecordBatch::try_new(batch.schema(), columns)?);
        }
        let keys = columns.into_iter().map(|column| ("", column, true));
        let keys = RecordBatch::try_from_iter_with_nullable(keys)?;
        if matches!(self.waiting, Waiting::None) {
            let stream = StreamWriter::try_new_buffered(tempfile::tempfile()?, keys.schema_ref())?;
            self.waiting = Waiting::Filling(stream.into());
        }
        match &mut self.waiting {
            Waiting::Filling(stream) => stream.write(&keys),
            _ => unreachable!("no batch comes after the last"),
        }
    }

    fn write_waiting(&mut self) -> Result<bool, ArrowError> {
        let mut batches = match std::mem::replace(&mut self.waiting, Waiting::None) {
            Waiting::None => return Ok(false),
            Waiting::Draining(batches) => batches,
            Waiting::Filling(stream) => {
                let file = stream.into_inner()?.into_inner();
                let mut file = file.map_err(std::io::Error::from)?;
                file.rewind()?;
                StreamReader::try_new_buffered(file, None)?.into()
            }
        };
        let Some(keys) = batches.next().transpose()? else {
            return Ok(false);
        };
        self.waiting = Waiting::Draining(batches);
        let schema = self.writer.schema().clone();
        let mut columns = keys.columns().to_vec();
        for (&position, categories) in &self.categories {
            let data_type = schema.field(position).data_type();
            columns[position] = categories.with_keys(data_type, &columns[position])?;
        }
        self.writer.write(&RecordBatch::try_new(schema, columns)?)?;
        Ok(true)
    }

    fn finish(&mut self) -> Result<(), ArrowError> {
        self.writer.finish()
    }

    fn take_bytes(&mut self) -> Vec<u8> {
        std::mem::take(self.writer.get_mut())
    }
}
