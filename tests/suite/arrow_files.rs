//! Makes and reads the Parquet and Arrow files of the tests.

use std::io::Cursor;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, ListArray, PrimitiveArray, RecordBatch, StringArray,
};
use arrow_buffer::{ArrowNativeType, OffsetBuffer};
use arrow_ipc::CompressionType;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use arrow_schema::Field;
use arrow_select::concat::concat_batches;
use bytes::Bytes;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::file::properties::WriterProperties;
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::SchemaDescriptor;

use crate::scratch::Scratch;

/// The rows in a row group or a record batch.
pub const GROUP_ROWS: usize = 700;

#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    Parquet,
    File(Option<CompressionType>),
    Stream,
}

pub const ENCODINGS: [Encoding; 4] = [
    Encoding::Parquet,
    Encoding::File(Some(CompressionType::LZ4_FRAME)),
    Encoding::File(Some(CompressionType::ZSTD)),
    Encoding::Stream,
];

impl Encoding {
    pub fn write(self, table: &RecordBatch) -> Vec<u8> {
        self.write_in_batches(table, GROUP_ROWS)
    }

    /// `rows` does not apply to Parquet.
    pub fn write_in_batches(self, table: &RecordBatch, rows: usize) -> Vec<u8> {
        let schema = table.schema();
        let starts = (0..table.num_rows()).step_by(rows);
        let batches = starts.map(|start| table.slice(start, rows.min(table.num_rows() - start)));
        match self {
            Self::Parquet => write_parquet(table, ArrowWriterOptions::new()),
            Self::File(compression) => {
                let options = IpcWriteOptions::default().try_with_compression(compression);
                let mut writer =
                    FileWriter::try_new_with_options(Vec::new(), &schema, options.unwrap())
                        .unwrap();
                for batch in batches {
                    writer.write(&batch).unwrap();
                }
                writer.into_inner().unwrap()
            }
            Self::Stream => {
                let mut writer = StreamWriter::try_new(Vec::new(), &schema).unwrap();
                for batch in batches {
                    writer.write(&batch).unwrap();
                }
                writer.into_inner().unwrap()
            }
        }
    }

    /// It fails unless the file has this encoding.
    pub fn read(self, scratch: &Scratch, name: &str) -> RecordBatch {
        let bytes = std::fs::read(scratch.path(name)).unwrap();
        let (schema, batches): (_, Result<Vec<_>, _>) = match self {
            Self::Parquet => {
                let builder = ParquetRecordBatchReaderBuilder::try_new(Bytes::from(bytes)).unwrap();
                (builder.schema().clone(), builder.build().unwrap().collect())
            }
            Self::File(_) => {
                let reader = FileReader::try_new(Cursor::new(bytes), None).unwrap();
                (reader.schema(), reader.collect())
            }
            Self::Stream => {
                let reader = StreamReader::try_new(Cursor::new(bytes), None).unwrap();
                (reader.schema(), reader.collect())
            }
        };
        concat_batches(&schema, &batches.unwrap()).unwrap()
    }
}

fn write_parquet(table: &RecordBatch, options: ArrowWriterOptions) -> Vec<u8> {
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(GROUP_ROWS));
    let options = options.with_properties(properties.build());
    let mut writer =
        ArrowWriter::try_new_with_options(Vec::new(), table.schema(), options).unwrap();
    writer.write(table).unwrap();
    writer.into_inner().unwrap()
}

/// Parquet as a program without Arrow writes it, with these declarations of its columns.
pub fn declared_parquet(table: &RecordBatch, columns: &str) -> Vec<u8> {
    let schema = parse_message_type(&format!("message table {{ {columns} }}")).unwrap();
    let options = ArrowWriterOptions::new()
        .with_skip_arrow_metadata(true)
        .with_parquet_schema(SchemaDescriptor::new(Arc::new(schema)));
    write_parquet(table, options)
}

pub fn table<N: AsRef<str>>(columns: impl IntoIterator<Item = (N, ArrayRef)>) -> RecordBatch {
    let columns = columns.into_iter().map(|(name, array)| (name, array, true));
    RecordBatch::try_from_iter_with_nullable(columns).unwrap()
}

pub fn strings<S: AsRef<str>>(values: impl IntoIterator<Item = S>) -> ArrayRef {
    Arc::new(StringArray::from_iter_values(values))
}

pub fn numbers<T: ArrowPrimitiveType>(values: impl IntoIterator<Item = usize>) -> ArrayRef {
    let values = values.into_iter().map(T::Native::usize_as);
    Arc::new(PrimitiveArray::<T>::from_iter_values(values))
}

/// The cells of some boards, end to end.
pub fn digits(boards: &[&str]) -> Vec<usize> {
    let cells = boards.iter().flat_map(|board| board.chars());
    cells
        .map(|cell| cell.to_digit(10).unwrap_or(0) as usize)
        .collect()
}

/// Cuts `items` into lists of these lengths.
pub fn ragged_lists(items: ArrayRef, lengths: impl IntoIterator<Item = usize>) -> ArrayRef {
    let item = Field::new_list_field(items.data_type().clone(), true);
    Arc::new(ListArray::new(
        item.into(),
        OffsetBuffer::from_lengths(lengths),
        items,
        None,
    ))
}

pub fn lists(items: ArrayRef, length: usize) -> ArrayRef {
    let count = items.len() / length;
    ragged_lists(items, vec![length; count])
}

/// Each board as nine lists of nine numbers.
pub fn grids(boards: &[&str]) -> ArrayRef {
    lists(lists(numbers::<Int8Type>(digits(boards)), 9), 9)
}

/// The values in a column of strings.
pub fn texts<'t>(table: &'t RecordBatch, name: &str) -> Vec<&'t str> {
    let values = table[name].as_string::<i32>().iter();
    values.map(Option::unwrap_or_default).collect()
}
