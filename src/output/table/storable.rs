//! Gives a column the nearest type that Parquet or an Arrow file has, and that other programs read.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, FixedSizeBinaryArray, IntervalMonthDayNanoArray};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, TimeUnit};

use crate::format::arrays::{Texts, bytes_at, cast_exactly, resolve};
use crate::format::columns::{Kind, TableColumn};
use crate::format::nested::{Values, has_leaf, map_values};
use crate::format::values::{
    INTERVAL_BYTES, bytes_of_interval, interval_at, interval_of_bytes, push_text,
};
use crate::output::target::Target;

/// Whether the type that a column is stored in depends on all its values.
pub(super) fn depends_on_all_rows(column: &TableColumn, target: Target) -> bool {
    has_leaf(&column.field, &|leaf| match leaf.data_type() {
        DataType::Dictionary(..) => true,
        DataType::Interval(_) => target == Target::Parquet,
        _ => Kind::of(leaf) == Kind::Json,
    })
}

pub(super) fn make_storable(column: &mut TableColumn, target: Target) -> Result<(), ArrowError> {
    if !matches!(target, Target::Parquet | Target::Arrow) {
        return Ok(());
    }
    let stored = with_intervals_of(target, column).ok();
    let Some((stored, data_type)) = stored.and_then(|stored| {
        let data_type = storable(stored.0.data_type(), target)?;
        Some((stored, data_type))
    }) else {
        *column = as_text(column);
        return Ok(());
    };
    (column.field, column.array) = stored;
    if data_type != *column.array.data_type() {
        column.array = cast_exactly(&column.array, &data_type)?;
        column.field.set_data_type(data_type);
    }
    Ok(())
}

/// `None` if only text can hold its values.
fn storable(data_type: &DataType, target: Target) -> Option<DataType> {
    use DataType::*;

    let inner = |field: &FieldRef| {
        let data_type = storable(field.data_type(), target)?;
        Some(Arc::new(field.as_ref().clone().with_data_type(data_type)))
    };
    let is_parquet = target == Target::Parquet;
    Some(match data_type {
        RunEndEncoded(_, values) => storable(values.data_type(), target)?,
        List(item) | ListView(item) => List(inner(item)?),
        LargeList(item) | LargeListView(item) => LargeList(inner(item)?),
        FixedSizeList(item, length) => FixedSizeList(inner(item)?, *length),
        Map(entries, is_sorted) => Map(inner(entries)?, *is_sorted),
        Struct(fields) if is_parquet && fields.is_empty() => return None,
        Struct(fields) => Struct(fields.iter().map(inner).collect::<Option<_>>()?),
        Union(..) if is_parquet => return None,
        Timestamp(TimeUnit::Second, zone) if is_parquet => {
            Timestamp(TimeUnit::Millisecond, zone.clone())
        }
        Time32(TimeUnit::Second) if is_parquet => Time32(TimeUnit::Millisecond),
        Date64 if is_parquet => Date32,
        other => other.clone(),
    })
}

/// Parquet and Arrow each store intervals in their own way.
fn with_intervals_of(target: Target, column: &TableColumn) -> Result<Values, ArrowError> {
    let is_foreign = |leaf: &Field| match target {
        Target::Parquet => matches!(leaf.data_type(), DataType::Interval(_)),
        _ => Kind::of(leaf) == Kind::Interval,
    };
    let values = (column.field.clone(), column.array.clone());
    if !has_leaf(&column.field, &is_foreign) {
        return Ok(values);
    }
    map_values(values, &mut |(leaf, array)| {
        if !is_foreign(&leaf) {
            return Ok((leaf, array));
        }
        let (array, kind) = match target {
            Target::Parquet => (parquet_intervals(&array)?, Kind::Interval),
            _ => (arrow_intervals(&array), Kind::Typed),
        };
        let mut field = Field::new(leaf.name(), array.data_type().clone(), leaf.is_nullable());
        kind.mark(&mut field);
        Ok((field, array))
    })
}

fn arrow_intervals(array: &ArrayRef) -> ArrayRef {
    let intervals = (0..array.len()).map(|row| bytes_at(array, row).map(interval_of_bytes));
    Arc::new(IntervalMonthDayNanoArray::from_iter(intervals))
}

fn parquet_intervals(array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    let values = (0..array.len()).map(|row| match array.is_valid(row) {
        true => bytes_of_interval(interval_at(array, row)).map(Some),
        false => Some(None),
    });
    let Some(values) = values.collect::<Option<Vec<_>>>() else {
        let cause = "an interval is negative or finer than a millisecond";
        return Err(ArrowError::CastError(cause.into()));
    };
    let bytes =
        FixedSizeBinaryArray::try_from_sparse_iter_with_size(values.into_iter(), INTERVAL_BYTES)?;
    Ok(Arc::new(bytes))
}

fn as_text(column: &TableColumn) -> TableColumn {
    let mut texts = Texts::with_capacity(column.array.len(), 0);
    for row in 0..column.array.len() {
        match resolve(&column.array, row) {
            Some(_) => texts.push_with(|out| push_text(column.kind(), &column.array, row, out)),
            None => texts.push_null(),
        }
    }
    TableColumn::new(column.name(), texts.finish())
}
