//! Decides which Arrow types the columns of a Parquet file are decoded as.
//!
//! They are the parquet crate's choices, except where those would change a value.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::TimestampMicrosecondType;
use arrow_array::{ArrayRef, make_array};
use arrow_schema::{DataType, FieldRef, Schema, SchemaRef, TimeUnit};
use parquet::arrow::{
    FieldLevels, ProjectionMask, parquet_to_arrow_field_levels, parquet_to_arrow_schema,
};
use parquet::basic::{ConvertedType, Type as PhysicalType};
use parquet::errors::Result;
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use crate::format::columns::Kind;
use crate::format::values::INTERVAL_BYTES;

pub(super) struct Types {
    stored: SchemaDescriptor,
    pub(super) schema: SchemaRef,
}

impl Types {
    pub(super) fn of(metadata: &ParquetMetaData) -> Result<Self> {
        let file = metadata.file_metadata();
        let root = file.schema_descr().root_schema_ptr();
        let stored = SchemaDescriptor::new(intervals_as_bytes(&root)?);
        let schema = parquet_to_arrow_schema(&stored, file.key_value_metadata())?;
        let fields = schema
            .fields()
            .iter()
            .zip(root.get_fields())
            .map(|(field, declared)| {
                let mut field = field.as_ref().clone();
                if declared.get_basic_info().converted_type() == ConvertedType::INTERVAL {
                    Kind::Interval.mark(&mut field);
                }
                field
            });
        let schema = Schema::new(Vec::from_iter(fields)).with_metadata(schema.metadata().clone());
        Ok(Self {
            stored,
            schema: Arc::new(schema),
        })
    }

    /// The top-level columns that have INT96 timestamps.
    pub(super) fn int96_roots(&self) -> Vec<usize> {
        let leaves = self.stored.columns().iter().enumerate();
        let leaves = leaves.filter(|(_, leaf)| leaf.physical_type() == PhysicalType::INT96);
        let mut roots: Vec<_> = leaves
            .map(|(leaf, _)| self.stored.get_column_root_idx(leaf))
            .collect();
        roots.dedup();
        roots
    }

    /// The same, with the timestamps of some top-level columns in microseconds.
    pub(super) fn in_microseconds(&self, roots: &[usize]) -> Self {
        let mut fields = self.schema.fields().to_vec();
        for &root in roots {
            fields[root] = in_microseconds(&fields[root]);
        }
        let schema = Schema::new(fields).with_metadata(self.schema.metadata().clone());
        Self {
            stored: SchemaDescriptor::new(self.stored.root_schema_ptr()),
            schema: Arc::new(schema),
        }
    }

    /// What the decoder needs to know of the top-level columns `roots`.
    pub(super) fn levels(&self, roots: &[usize]) -> Result<FieldLevels> {
        let mask = ProjectionMask::roots(&self.stored, roots.iter().copied());
        parquet_to_arrow_field_levels(&self.stored, mask, Some(self.schema.fields()))
    }
}

/// The types of a file's columns, if it did not say which Arrow types they came from.
pub(crate) fn schema_without_hints(root: &TypePtr) -> Result<Schema> {
    parquet_to_arrow_schema(&SchemaDescriptor::new(intervals_as_bytes(root)?), None)
}

pub(super) fn has_key(metadata: &ParquetMetaData, key: &str) -> bool {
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

fn in_microseconds(field: &FieldRef) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::Timestamp(TimeUnit::Nanosecond, zone) => {
            DataType::Timestamp(TimeUnit::Microsecond, zone.clone())
        }
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(in_microseconds).collect()),
        DataType::List(item) => DataType::List(in_microseconds(item)),
        DataType::Map(entries, is_sorted) => DataType::Map(in_microseconds(entries), *is_sorted),
        other => other.clone(),
    };
    Arc::new(field.as_ref().clone().with_data_type(data_type))
}

/// Whether some timestamp in microseconds is too far from 1970 to be counted in nanoseconds.
pub(super) fn has_distant_time(array: &ArrayRef) -> bool {
    if let Some(times) = array.as_primitive_opt::<TimestampMicrosecondType>() {
        return times
            .iter()
            .flatten()
            .any(|time| time.checked_mul(1000).is_none());
    }
    let data = array.to_data();
    let mut children = data.child_data().iter();
    children.any(|child| has_distant_time(&make_array(child.clone())))
}
