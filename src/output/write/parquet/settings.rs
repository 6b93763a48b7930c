//! How each column of a Parquet file is declared, encoded and compressed.

use std::sync::Arc;

use arrow_schema::{DataType, Field, IntervalUnit, Schema};
use foldhash::HashSet;
use parquet::arrow::ArrowSchemaConverter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::{Compression, Type as PhysicalType};
use parquet::errors::Result;
use parquet::file::metadata::{KeyValue, ParquetMetaData};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::schema::types::{SchemaDescriptor, Type};

use crate::format::columns::Kind;
use crate::format::nested::map_leaves;
use crate::format::records::Stored;
use crate::format::records::arrow::TableEncoding;
use crate::format::records::arrow::parquet::schema_without_hints;
use crate::format::values::text_at;
use crate::output::write::slabs::Slab;

/// A page of each column is held in memory until it is complete.
pub(super) const PAGE_ROWS: usize = 4096;

/// `table` has our own marks, and `schema` is the same as it is written. `first` is the first row group.
pub(super) fn options(
    table: &Schema,
    schema: &Schema,
    like: &Stored,
    first: Option<&Slab>,
) -> Result<ArrowWriterOptions> {
    let input = match like {
        Stored::Table(TableEncoding::Parquet(input), _) => Some(&**input),
        _ => None,
    };
    let pairs = schema
        .metadata()
        .iter()
        .map(|(key, value)| KeyValue::new(key.clone(), value.clone()));
    let mut properties = WriterProperties::builder()
        .set_data_page_row_count_limit(PAGE_ROWS)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_compression(Compression::ZSTD(Default::default()))
        .set_key_value_metadata(Some(pairs.collect()));
    let mut groups = input.iter().flat_map(|input| input.row_groups());
    for chunk in groups
        .find(|group| group.num_rows() > 0)
        .iter()
        .flat_map(|group| group.columns())
    {
        // New columns are compressed as the last one is.
        properties = properties
            .set_compression(chunk.compression())
            .set_column_compression(chunk.column_path().clone(), chunk.compression());
    }
    for (position, field) in schema.fields().iter().enumerate() {
        let is_plain = !field.data_type().is_nested()
            && !matches!(field.data_type(), DataType::Dictionary(..));
        if let Some(first) = first.filter(|_| is_plain)
            && has_distinct_values(first, position)
        {
            properties =
                properties.set_column_dictionary_enabled(vec![field.name().clone()].into(), false);
        }
    }
    let options = ArrowWriterOptions::new().with_properties(properties.build());
    Ok(options.with_parquet_schema(stored_schema(table, input)?))
}

/// Whether nearly all of a column's first values differ, as boards and ids do. A dictionary then only costs.
fn has_distinct_values(slab: &Slab, position: usize) -> bool {
    const SAMPLE: usize = 1000;
    let values = slab.parts.iter().flat_map(|part| {
        (0..part.num_rows()).map(|row| text_at(Kind::Typed, part.column(position), row))
    });
    let distinct: HashSet<Vec<u8>> = values.take(SAMPLE).collect();
    100 * distinct.len() > 99 * slab.rows.min(SAMPLE)
}

/// A column keeps the declaration that it had in the first input, which can say more than its Arrow type,
/// unless the crate stores that type in another way.
fn stored_schema(table: &Schema, input: Option<&ParquetMetaData>) -> Result<SchemaDescriptor> {
    // The crate declares one of Arrow's intervals as ours are stored.
    let mut declare_interval = |leaf: Field| match Kind::of(&leaf) {
        Kind::Interval => leaf.with_data_type(DataType::Interval(IntervalUnit::DayTime)),
        _ => leaf,
    };
    let fields = table.fields().iter();
    let fields = fields.map(|field| map_leaves(field, &mut declare_interval));
    let schema = &Schema::new(Vec::from_iter(fields));
    let plain = ArrowSchemaConverter::new().convert(schema)?;
    let coerced = ArrowSchemaConverter::new()
        .with_coerce_types(true)
        .convert(schema)?;
    let declared = input.map_or(&[][..], |input| input.file_metadata().schema().get_fields());
    let mut columns = plain.root_schema().get_fields().to_vec();
    for (position, (field, column)) in table.fields().iter().zip(&mut columns).enumerate() {
        let info = column.get_basic_info();
        let old = declared
            .iter()
            .find(|old| old.name() == field.name())
            .filter(|old| {
                let storable = [&*column, &coerced.root_schema().get_fields()[position]];
                let is_alike = old.get_basic_info().repetition() == info.repetition();
                has_same_type(old, field.data_type())
                    && is_alike
                    && storable.iter().any(|new| storage(new) == storage(old))
            });
        if let Some(old) = old {
            *column = old.clone();
        }
    }
    let root = Type::group_type_builder(plain.name()).with_fields(columns);
    Ok(SchemaDescriptor::new(Arc::new(root.build()?)))
}

/// Whether a declaration is read as this type, and so still fits the column's values.
fn has_same_type(declared: &Arc<Type>, data_type: &DataType) -> bool {
    let root = Type::group_type_builder("")
        .with_fields(vec![declared.clone()])
        .build();
    let read = root.and_then(|root| schema_without_hints(&Arc::new(root)));
    read.is_ok_and(|read| read.field(0).data_type() == data_type)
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
