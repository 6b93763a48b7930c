//! Writes converted entries as a Parquet table of plain columns.

use std::io::Write;
use std::str::FromStr;
use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::Compression;

use super::encoder::TableEncoder;
use super::errors::usage;
use super::parquet_encoder::{self, ParquetEncoder};
use crate::error::Error;
use crate::format::Value;
use crate::output::table::ColumnType;

/// Rows are encoded this many at a time, or sooner if they have this much text. So the bytes do not
/// depend on how the caller groups them.
const BATCH_ROWS: usize = 4096;
const BATCH_BYTES: usize = 4 << 20;

pub(crate) struct ParquetColumns {
    schema: SchemaRef,
    encoder: ParquetEncoder,
    /// The values that have not been encoded yet.
    columns: Vec<ColumnState>,
    rows: usize,
    bytes: usize,
}

enum ColumnState {
    Text(StringBuilder),
    Integer(Vec<Option<i64>>),
    Decimal(Vec<Option<f64>>),
}

impl ColumnState {
    fn new(column_type: &ColumnType) -> Self {
        match column_type {
            ColumnType::Text => Self::Text(StringBuilder::new()),
            ColumnType::Integer => Self::Integer(Vec::new()),
            ColumnType::Decimal => Self::Decimal(Vec::new()),
        }
    }

    fn data_type(&self) -> DataType {
        match self {
            Self::Text(_) => DataType::Utf8,
            Self::Integer(_) => DataType::Int64,
            Self::Decimal(_) => DataType::Float64,
        }
    }

    fn push(&mut self, text: Option<&[u8]>) -> Result<(), Error> {
        match self {
            Self::Text(texts) => texts.append_option(text.map(String::from_utf8_lossy)),
            Self::Integer(numbers) => numbers.push(text.map(parse).transpose()?),
            Self::Decimal(numbers) => numbers.push(text.map(parse).transpose()?),
        }
        Ok(())
    }

    fn take(&mut self) -> ArrayRef {
        match self {
            Self::Text(texts) => Arc::new(texts.finish()),
            Self::Integer(numbers) => Arc::new(Int64Array::from(std::mem::take(numbers))),
            Self::Decimal(numbers) => Arc::new(Float64Array::from(std::mem::take(numbers))),
        }
    }
}

fn parse<N: FromStr>(text: &[u8]) -> Result<N, Error> {
    let text = String::from_utf8_lossy(text);
    let number = text.parse().ok();
    number.ok_or_else(|| {
        usage(&format!(
            "{text:?} cannot be written to a column of numbers"
        ))
    })
}

fn failed(error: ArrowError) -> Error {
    usage(&format!("cannot write Parquet: {error}"))
}

impl ParquetColumns {
    pub(crate) fn new(columns: &[(String, ColumnType)]) -> Result<Self, Error> {
        let mut fields = Vec::new();
        let mut empty_columns = Vec::new();
        for (name, column_type) in columns {
            let column = ColumnState::new(column_type);
            fields.push(Field::new(name, column.data_type(), true));
            empty_columns.push(column);
        }
        let schema = Schema::new(fields);
        let properties = parquet_encoder::properties().set_compression(Compression::SNAPPY);
        let options = ArrowWriterOptions::new()
            .with_properties(properties.build())
            .with_skip_arrow_metadata(true);
        Ok(Self {
            encoder: ParquetEncoder::new(schema.clone(), options).map_err(failed)?,
            schema: Arc::new(schema),
            columns: empty_columns,
            rows: 0,
            bytes: 0,
        })
    }

    /// Each row has a value for each column.
    pub(crate) fn write(&mut self, rows: &[Vec<Value>], out: &mut dyn Write) -> Result<(), Error> {
        for row in rows {
            for (column, value) in self.columns.iter_mut().zip(row) {
                let text = match value {
                    Value::Missing | Value::Null => None,
                    Value::Text(text) | Value::Json(text) => Some(&text[..]),
                };
                self.bytes += text.map_or(0, <[u8]>::len);
                column.push(text)?;
            }
            self.rows += 1;
            if self.rows == BATCH_ROWS || self.bytes >= BATCH_BYTES {
                self.encode(out)?;
            }
        }
        Ok(())
    }

    pub(crate) fn finish(&mut self, out: &mut dyn Write) -> Result<(), Error> {
        self.encode(out)?;
        self.encoder.finish().map_err(failed)?;
        Ok(out.write_all(&self.encoder.take_bytes())?)
    }

    fn encode(&mut self, out: &mut dyn Write) -> Result<(), Error> {
        self.rows = 0;
        self.bytes = 0;
        let arrays = self.columns.iter_mut().map(ColumnState::take).collect();
        let batch = RecordBatch::try_new(self.schema.clone(), arrays).map_err(failed)?;
        self.encoder.write(&batch).map_err(failed)?;
        Ok(out.write_all(&self.encoder.take_bytes())?)
    }
}
