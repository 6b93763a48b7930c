//! One output: the schema that its first input gave it, and how later inputs fit that.

use std::sync::Arc;

use arrow_array::{RecordBatch, new_null_array};
use arrow_schema::{DataType, Field, Schema, SchemaRef};

use super::edit::{self, TopColumns};
use super::encoder::TableEncoder;
use super::errors::cannot_write;
use super::selection::Selection;
use super::{arrays, metadata};
use crate::error::Error;
use crate::format::names::dotted;
use crate::format::numbering::FileSymbols;
use crate::format::records::arrow::values::bytes_at;
use crate::format::records::arrow::{ArrowTable, TableEncoding};
use crate::output::table::TableOptions;
use crate::warning::{Warning, WarningKind};

pub(super) struct Output {
    options: TableOptions,
    first_file: String,
    first_source: Arc<ArrowTable>,
    meaning: Meaning,
    schema: SchemaRef,
    encoder: Box<dyn TableEncoder>,
    warnings: Vec<Warning>,
}

/// What two inputs must share besides their types, for their rows to be read alike once joined.
#[derive(PartialEq)]
struct Meaning {
    json_columns: Vec<String>,
    symbols: FileSymbols,
}

impl Meaning {
    fn of(selection: &Selection) -> Self {
        let source = &selection.source;
        let json_leaves = source.leaves.iter().filter(|leaf| leaf.is_json);
        Self {
            json_columns: json_leaves.map(|leaf| dotted(&leaf.name)).collect(),
            symbols: selection.symbols,
        }
    }

    fn describe(&self) -> String {
        let mut text = String::new();
        if !self.json_columns.is_empty() {
            text += &format!(", JSON in {}", self.json_columns.join(" and "));
        }
        if let Some(symbols) = self.symbols.unusual() {
            text += &format!(", in {symbols:?}").to_lowercase();
        }
        text
    }
}

impl Output {
    pub(super) fn start(empty: &Selection, options: TableOptions) -> Result<Self, Error> {
        let source = &empty.source;
        let columns = edit::edit(empty, options, true)?;
        let metadata = metadata::for_output(source, &columns.fields);
        let schema = Arc::new(Schema::new(columns.fields).with_metadata(metadata));
        let encoder = match &source.encoding {
            #[cfg(feature = "parquet")]
            TableEncoding::Parquet(stored) => {
                super::parquet_encoder::like(stored, &source.schema, &schema, options.threads)
            }
            #[cfg(feature = "arrow")]
            TableEncoding::Ipc(style) => super::ipc_encoder::like(style, &schema),
        };
        Ok(Self {
            options,
            first_file: empty.file.clone(),
            first_source: source.clone(),
            meaning: Meaning::of(empty),
            schema,
            encoder: encoder.map_err(|error| cannot_write(&empty.file, error))?,
            warnings: Vec::new(),
        })
    }

    /// A selection without rows is only checked.
    pub(super) fn write(&mut self, selection: &Selection) -> Result<(), Error> {
        let columns = self.columns_of(selection)?;
        let batch = self.fit(&columns);
        let has_same_meaning = !selection.rows.is_empty() || Meaning::of(selection) == self.meaning;
        let Some(batch) = batch.filter(|_| has_same_meaning) else {
            return Err(self.mismatch(selection, &columns));
        };
        if batch.num_rows() == 0 {
            return Ok(());
        }
        let written = self.encoder.write(&batch);
        written.map_err(|error| cannot_write(&selection.file, error))
    }

    /// A range index is no column of the input, so it never keeps two inputs apart.
    fn columns_of(&mut self, selection: &Selection) -> Result<TopColumns, Error> {
        let index = selection.source.index.as_ref();
        let keeps_index = index.is_some_and(|index| self.schema.index_of(&index.column).is_ok());
        let mut columns = edit::edit(selection, self.options, keeps_index)?;
        if !keeps_index
            && index.is_some_and(|index| !index.name.is_null())
            && selection.rows.is_empty()
        {
            let text = format!(
                "its index is dropped, as {} has none like it",
                self.first_file
            );
            self.warnings
                .push(Warning::new(&selection.file, WarningKind::Output, &text));
        }
        if let Some(first) = &self.first_source.index
            && columns.position(&first.column).is_none()
        {
            let position = self
                .first_source
                .schema
                .fields()
                .len()
                .min(columns.fields.len());
            let nulls = new_null_array(&DataType::Int64, selection.rows.len());
            columns.insert(position, &first.column, nulls);
        }
        Ok(columns)
    }

    /// `None` unless the columns are the output's. Strings are strings, however they are laid out.
    fn fit(&self, columns: &TopColumns) -> Option<RecordBatch> {
        if columns.fields.len() != self.schema.fields().len() {
            return None;
        }
        let mut fitted = Vec::new();
        for (position, wanted) in self.schema.fields().iter().enumerate() {
            let field = &columns.fields[position];
            let array = &columns.arrays[position];
            if field.name() != wanted.name() || !is_annotated_alike(field, wanted) {
                return None;
            }
            let are_strings = field.data_type().is_string() && wanted.data_type().is_string();
            if are_strings && field.data_type() != wanted.data_type() {
                let texts: Vec<_> = (0..array.len()).map(|row| bytes_at(array, row)).collect();
                fitted.push(arrays::texts(wanted.data_type(), &texts).ok()?);
            } else {
                fitted.push(array.clone());
            }
        }
        RecordBatch::try_new(self.schema.clone(), fitted).ok()
    }

    fn mismatch(&self, selection: &Selection, columns: &TopColumns) -> Error {
        let format = selection.source.format;
        Error::unlike_inputs(&format!(
            "{} is {format} with {}{}, but {} is {format} with {}{}",
            self.first_file,
            describe(self.schema.fields()),
            self.meaning.describe(),
            selection.file,
            describe(&columns.fields),
            Meaning::of(selection).describe(),
        ))
    }

    /// Encodes one more batch, if the encoder has held any back.
    pub(super) fn write_waiting(&mut self) -> Result<bool, Error> {
        let written = self.encoder.write_waiting();
        written.map_err(|error| cannot_write(&self.first_file, error))
    }

    pub(super) fn finish(&mut self) -> Result<Vec<Warning>, Error> {
        let finished = self.encoder.finish();
        finished.map_err(|error| cannot_write(&self.first_file, error))?;
        for name in self.encoder.reordered() {
            let text = format!("the categories of {name:?} are written without their order");
            self.warnings
                .push(Warning::new(&self.first_file, WarningKind::Output, &text));
        }
        Ok(std::mem::take(&mut self.warnings))
    }

    pub(super) fn take_bytes(&mut self) -> Vec<u8> {
        self.encoder.take_bytes()
    }
}

/// polars lists an enum's categories in the metadata of its field.
fn is_annotated_alike(field: &Field, other: &Field) -> bool {
    match field.data_type() {
        DataType::Dictionary(..) => field.metadata() == other.metadata(),
        _ => field.extension_type_name() == other.extension_type_name(),
    }
}

fn describe(fields: &[Arc<Field>]) -> String {
    /// With more columns, the two lists would not fit in a message.
    const MOST_LISTED: usize = 100;
    let mut columns = Vec::new();
    for field in fields.iter().take(MOST_LISTED) {
        let mut text = format!("{:?} {}", field.name(), field.data_type());
        if !field.is_nullable() {
            text += " not null";
        }
        if !field.metadata().is_empty() {
            text += &format!(" {:?}", field.metadata());
        }
        columns.push(text);
    }
    columns.join(", ")
}
