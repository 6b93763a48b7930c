//! Decides which Arrow types the columns of a Parquet file are decoded as.
//!
//! They are the parquet crate's choices, except where those would change a value.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::TimestampMicrosecondType;
use arrow_array::{ArrayRef, make_array};
use arrow_cast::base64::{BASE64_STANDARD, Engine};
use arrow_ipc::convert::try_schema_from_ipc_buffer;
use arrow_schema::{DataType, Field, Schema, SchemaRef, TimeUnit};
use parquet::arrow::{
    ARROW_SCHEMA_META_KEY, FieldLevels, ProjectionMask, encode_arrow_schema,
    parquet_to_arrow_field_levels, parquet_to_arrow_schema,
};
use parquet::basic::{ConvertedType, Type as PhysicalType};
use parquet::errors::Result;
use parquet::file::metadata::{KeyValue, ParquetMetaData};
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use crate::format::columns::Kind;
use crate::format::nested::map_leaves;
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
        let pairs = file.key_value_metadata();
        let pairs = pairs.map(|pairs| pairs.iter().map(without_seconds).collect());
        let schema = parquet_to_arrow_schema(&stored, pairs.as_ref())?;
        let schema = mark_intervals(schema, file.schema_descr());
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
            let finer = TimeUnit::Nanosecond;
            fields[root] = with_unit(&fields[root], finer, TimeUnit::Microsecond).into();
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
    let schema = parquet_to_arrow_schema(&SchemaDescriptor::new(intervals_as_bytes(root)?), None)?;
    Ok(mark_intervals(schema, &SchemaDescriptor::new(root.clone())))
}

/// Parquet has no seconds, so pyarrow stores milliseconds and leaves seconds in its hint at the Arrow
/// types. The crate would ignore that hint, and with it the time zone.
fn without_seconds(pair: &KeyValue) -> KeyValue {
    let hint = pair
        .value
        .as_ref()
        .filter(|_| pair.key == ARROW_SCHEMA_META_KEY);
    let bytes = hint.and_then(|hint| BASE64_STANDARD.decode(hint).ok());
    let Some(hint) = bytes.and_then(|bytes| try_schema_from_ipc_buffer(&bytes).ok()) else {
        return pair.clone();
    };
    let fields = hint.fields().iter();
    let fields = fields.map(|field| with_unit(field, TimeUnit::Second, TimeUnit::Millisecond));
    let hint = Schema::new(Vec::from_iter(fields)).with_metadata(hint.metadata().clone());
    KeyValue::new(pair.key.clone(), encode_arrow_schema(&hint))
}

fn mark_intervals(schema: Schema, declared: &SchemaDescriptor) -> Schema {
    let mut leaves = declared.columns().iter();
    let mut mark = |mut leaf: Field| {
        if leaves.next().map(|leaf| leaf.converted_type()) == Some(ConvertedType::INTERVAL) {
            Kind::Interval.mark(&mut leaf);
        }
        leaf
    };
    let fields = schema
        .fields()
        .iter()
        .map(|field| map_leaves(field, &mut mark));
    Schema::new(Vec::from_iter(fields)).with_metadata(schema.metadata().clone())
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

/// The column with another unit for its timestamps of one unit.
fn with_unit(field: &Field, from: TimeUnit, to: TimeUnit) -> Field {
    map_leaves(field, &mut |leaf| match leaf.data_type().clone() {
        DataType::Timestamp(unit, zone) if unit == from => {
            leaf.with_data_type(DataType::Timestamp(to, zone))
        }
        _ => leaf,
    })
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
