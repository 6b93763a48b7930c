//! Decides which Arrow types the columns of a Parquet file are decoded as.
//!
//! They are the parquet crate's choices, except where those would change a value.

use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Schema, SchemaRef, TimeUnit};
use parquet::arrow::{
    ARROW_SCHEMA_META_KEY, FieldLevels, ProjectionMask, parquet_to_arrow_field_levels,
    parquet_to_arrow_schema,
};
use parquet::basic::{ConvertedType, LogicalType, Type as PhysicalType};
use parquet::errors::Result;
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use crate::format::names::PATH_SEPARATOR;
use crate::format::records::arrow::file::SPARK_KEY;

/// The months, days and milliseconds of an interval.
const INTERVAL_BYTES: i32 = 12;

pub(super) struct Types {
    stored: SchemaDescriptor,
    pub(super) schema: SchemaRef,
}

impl Types {
    pub(super) fn of(metadata: &ParquetMetaData) -> Result<Self> {
        let file = metadata.file_metadata();
        let mut root = file.schema_descr().root_schema_ptr();
        if !has_key(metadata, ARROW_SCHEMA_META_KEY) {
            root = intervals_as_bytes(&root)?;
        }
        let stored = SchemaDescriptor::new(root);
        let mut schema = parquet_to_arrow_schema(&stored, file.key_value_metadata())?;
        if has_key(metadata, SPARK_KEY) {
            let fields: Vec<_> = schema.fields().iter().map(in_microseconds).collect();
            schema = Schema::new(fields).with_metadata(schema.metadata().clone());
        }
        Ok(Self {
            stored,
            schema: Arc::new(schema),
        })
    }

    /// What the decoder needs to know of the top-level columns `roots`.
    pub(super) fn levels(&self, roots: &[usize]) -> Result<FieldLevels> {
        let mask = ProjectionMask::roots(&self.stored, roots.iter().copied());
        parquet_to_arrow_field_levels(&self.stored, mask, Some(self.schema.fields()))
    }
}

pub(crate) fn has_key(metadata: &ParquetMetaData, key: &str) -> bool {
    let pairs = metadata.file_metadata().key_value_metadata();
    pairs.into_iter().flatten().any(|pair| pair.key == key)
}

/// Decoded as an interval, one would lose its months.
fn intervals_as_bytes(column: &TypePtr) -> Result<TypePtr> {
    let mut changed = column.as_ref().clone();
    let info = column.get_basic_info();
    if let Type::GroupType { fields, .. } = &mut changed {
        *fields = fields
            .iter()
            .map(intervals_as_bytes)
            .collect::<Result<_>>()?;
    } else if info.converted_type() == ConvertedType::INTERVAL {
        changed = Type::primitive_type_builder(info.name(), PhysicalType::FIXED_LEN_BYTE_ARRAY)
            .with_length(INTERVAL_BYTES)
            .with_repetition(info.repetition())
            .build()?;
    }
    Ok(Arc::new(changed))
}

/// Spark's timestamps count microseconds. As nanoseconds, those after the year 2262 would wrap round.
fn in_microseconds(field: &FieldRef) -> FieldRef {
    if *field.data_type() != DataType::Timestamp(TimeUnit::Nanosecond, None) {
        return field.clone();
    }
    let data_type = DataType::Timestamp(TimeUnit::Microsecond, None);
    Arc::new(field.as_ref().clone().with_data_type(data_type))
}

/// Whether the leaf with this name is declared to hold JSON.
pub(super) fn is_json(metadata: &ParquetMetaData, name: &[u8]) -> bool {
    let leaves = metadata.file_metadata().schema_descr().columns();
    leaves.iter().any(|leaf| {
        let is_json = leaf.logical_type_ref() == Some(&LogicalType::Json)
            || leaf.converted_type() == ConvertedType::JSON;
        let parts = name.split(|&byte| byte == PATH_SEPARATOR);
        is_json && parts.eq(leaf.path().parts().iter().map(String::as_bytes))
    })
}
