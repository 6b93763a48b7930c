//! Encodes record batches as Parquet.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{ArrowError, DataType, FieldRef, Schema};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowSchemaConverter};
use parquet::basic::{Compression, Type as PhysicalType};
use parquet::errors::ParquetError;
use parquet::file::metadata::{KeyValue, ParquetMetaData};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::schema::types::{SchemaDescriptor, Type};

use super::encoder::TableEncoder;
use super::metadata;
use super::row_groups::RowGroupWriter;
use crate::format::records::arrow::{pandas, parquet::has_key};

/// A page of each column is held in memory until it is complete.
const PAGE_ROWS: usize = 4096;

/// The settings that bound the memory.
fn properties() -> WriterPropertiesBuilder {
    WriterProperties::builder()
        .set_data_page_row_count_limit(PAGE_ROWS)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
}

pub(super) fn plain(schema: &Schema, threads: usize) -> Result<Box<dyn TableEncoder>, ArrowError> {
    let properties = properties().set_compression(Compression::SNAPPY);
    let options = ArrowWriterOptions::new();
    let writer = RowGroupWriter::new(schema.clone().into(), options, properties, threads);
    Ok(Box::new(ParquetEncoder::new(writer)))
}

/// An encoder of `schema` that makes the choices that an input's writer made.
pub(super) fn like(
    input: &ParquetMetaData,
    input_schema: &Schema,
    schema: &Schema,
    threads: usize,
) -> Result<Box<dyn TableEncoder>, ArrowError> {
    let ordered = ordered_columns(schema);
    let fields: Vec<FieldRef> = schema.fields().iter().map(without_order).collect();
    let schema = Schema::new(fields).with_metadata(metadata::without_category_order(schema));
    let pairs = schema.metadata().iter();
    let pairs = pairs.map(|(key, value)| KeyValue::new(key.clone(), value.clone()));
    let mut properties = properties().set_key_value_metadata(Some(pairs.collect()));
    let group = input.row_groups().iter().find(|group| group.num_rows() > 0);
    for chunk in group.iter().flat_map(|group| group.columns()) {
        // New columns are compressed as the last one is.
        properties = properties
            .set_compression(chunk.compression())
            .set_column_compression(chunk.column_path().clone(), chunk.compression());
    }
    let has_arrow_schema = has_key(input, ARROW_SCHEMA_META_KEY);
    let options = ArrowWriterOptions::new()
        .with_skip_arrow_metadata(!has_arrow_schema)
        .with_parquet_schema(stored_schema(input, input_schema, &schema)?);
    let writer = RowGroupWriter::new(schema.into(), options, properties, threads);
    let mut encoder = ParquetEncoder::new(writer);
    encoder.reordered = ordered;
    Ok(Box::new(encoder))
}

/// The columns whose categories are declared to have an order.
fn ordered_columns(schema: &Schema) -> BTreeSet<String> {
    let description = pandas::description(schema).unwrap_or_default();
    let described = description["columns"].as_array().into_iter().flatten();
    let ordered: Vec<_> = described
        .filter(|column| column["metadata"]["ordered"] == true)
        .collect();
    let mut names = BTreeSet::new();
    for field in schema.flattened_fields() {
        let name = field.name();
        let is_ordered_in_pandas = ordered.iter().any(|column| column["field_name"] == **name);
        if field.dict_is_ordered() == Some(true) || is_ordered_in_pandas {
            names.insert(name.clone());
        }
    }
    names
}

/// Parquet has the order of categories only in its dictionary pages, which the parquet crate fills
/// in the order that the values occur. No order is better than a wrong one.
fn without_order(field: &FieldRef) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(without_order).collect()),
        DataType::List(item) => DataType::List(without_order(item)),
        DataType::LargeList(item) => DataType::LargeList(without_order(item)),
        DataType::FixedSizeList(item, size) => DataType::FixedSizeList(without_order(item), *size),
        DataType::Map(entries, is_sorted) => DataType::Map(without_order(entries), *is_sorted),
        other => other.clone(),
    };
    let field = field.as_ref().clone().with_data_type(data_type);
    Arc::new(field.with_dict_is_ordered(false))
}

/// The Parquet schema. A column keeps the declaration that it had, which can say more than its
/// Arrow type, such as JSON or UUID, unless the crate stores that type in another way.
fn stored_schema(
    input: &ParquetMetaData,
    input_schema: &Schema,
    schema: &Schema,
) -> Result<SchemaDescriptor, ParquetError> {
    let declared = input.file_metadata().schema();
    let plain = ArrowSchemaConverter::new().convert(schema)?;
    let coerced = ArrowSchemaConverter::new()
        .with_coerce_types(true)
        .convert(schema)?;
    let mut columns = plain.root_schema().get_fields().to_vec();
    for (position, old) in declared.get_fields().iter().enumerate() {
        let old_storage = storage(old);
        let is_storable = old_storage == storage(&columns[position])
            || old_storage == storage(&coerced.root_schema().get_fields()[position]);
        if is_storable && input_schema.field(position) == schema.field(position) {
            columns[position] = old.clone();
        }
    }
    let root = Type::group_type_builder(declared.name()).with_fields(columns);
    Ok(SchemaDescriptor::new(Arc::new(root.build()?)))
}

/// The physical type of each leaf, with its length if that is fixed.
fn storage(column: &Type) -> Vec<(PhysicalType, Option<i32>)> {
    match *column {
        Type::GroupType { ref fields, .. } => {
            fields.iter().flat_map(|field| storage(field)).collect()
        }
        Type::PrimitiveType {
            physical_type,
            type_length,
            ..
        } => {
            let is_fixed = physical_type == PhysicalType::FIXED_LEN_BYTE_ARRAY;
            vec![(physical_type, is_fixed.then_some(type_length))]
        }
    }
}

struct ParquetEncoder {
    writer: RowGroupWriter,
    /// Those of the last batch whose keys have one or two bytes.
    small_dictionaries: Vec<ArrayRef>,
    /// How many of each column's categories have occurred, while they do so in their own order.
    categories_met: HashMap<usize, usize>,
    reordered: BTreeSet<String>,
}

impl ParquetEncoder {
    fn new(writer: RowGroupWriter) -> Self {
        Self {
            writer,
            small_dictionaries: Vec::new(),
            categories_met: HashMap::new(),
            reordered: BTreeSet::new(),
        }
    }

    /// Notes the columns in which a category first occurs before one that precedes it.
    fn watch_order(&mut self, batch: &RecordBatch) {
        for (position, array) in batch.columns().iter().enumerate() {
            let name = batch.schema_ref().field(position).name();
            let Some(dictionary) = array.as_any_dictionary_opt() else {
                continue;
            };
            if dictionary.values().is_empty() || self.reordered.contains(name) {
                continue;
            }
            let met = self.categories_met.entry(position).or_default();
            let keys = dictionary.normalized_keys().into_iter().enumerate();
            for (_, key) in keys.filter(|&(row, _)| array.is_valid(row)) {
                if key > *met {
                    self.reordered.insert(name.clone());
                    break;
                }
                *met += usize::from(key == *met);
            }
        }
    }
}

impl TableEncoder for ParquetEncoder {
    fn write(&mut self, batch: &RecordBatch) -> Result<(), ArrowError> {
        // A row group has one dictionary for a column, and two together could outgrow its keys.
        let dictionaries = small_dictionaries(batch);
        if dictionaries != self.small_dictionaries {
            self.writer.end_group()?;
            self.small_dictionaries = dictionaries;
        }
        self.watch_order(batch);
        Ok(self.writer.write(batch)?)
    }

    fn reordered(&self) -> Vec<String> {
        self.reordered.iter().cloned().collect()
    }

    fn finish(&mut self) -> Result<(), ArrowError> {
        Ok(self.writer.finish()?)
    }

    fn take_bytes(&mut self) -> Vec<u8> {
        self.writer.take_bytes()
    }
}

fn small_dictionaries(batch: &RecordBatch) -> Vec<ArrayRef> {
    let dictionaries = batch
        .columns()
        .iter()
        .filter_map(|array| array.as_any_dictionary_opt());
    dictionaries
        .filter(|dictionary| dictionary.keys().data_type().primitive_width() <= Some(2))
        .map(|dictionary| dictionary.values().clone())
        .collect()
}
