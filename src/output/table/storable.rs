//! Gives a column the nearest type that Parquet or an Arrow file has, and that other programs read.

use std::sync::Arc;

use arrow_array::{Array, FixedSizeBinaryArray, IntervalMonthDayNanoArray};
use arrow_schema::{ArrowError, DataType, FieldRef, TimeUnit};

use crate::format::arrays::{Texts, bytes_at, cast_exactly, plain_type, resolve};
use crate::format::columns::{Kind, TableColumn};
use crate::format::values::{
    INTERVAL_BYTES, bytes_of_interval, interval_at, interval_of_bytes, push_text,
};
use crate::output::target::Target;

/// Whether the type that a column is stored in depends on all its values.
pub(super) fn depends_on_all_rows(column: &TableColumn, target: Target) -> bool {
    match column.array.data_type() {
        DataType::Dictionary(..) => true,
        DataType::Interval(_) => target == Target::Parquet,
        _ => column.kind() == Kind::Json,
    }
}

pub(super) fn make_storable(column: &mut TableColumn, target: Target) -> Result<(), ArrowError> {
    let (array, data_type) = (&column.array, column.array.data_type());
    match (target, column.kind(), data_type) {
        (Target::Arrow, Kind::Interval, _) => {
            let intervals = (0..array.len()).map(|row| bytes_at(array, row).map(interval_of_bytes));
            *column = TableColumn::new(
                column.name(),
                Arc::new(IntervalMonthDayNanoArray::from_iter(intervals)),
            );
        }
        (Target::Parquet, _, DataType::Interval(_)) => *column = parquet_intervals(column)?,
        (Target::Parquet | Target::Arrow, _, DataType::Dictionary(..)) => {}
        (Target::Parquet | Target::Arrow, ..) => match storable(data_type, target) {
            Some(stored) if stored == *data_type => {}
            Some(stored) => {
                column.array = cast_exactly(array, &stored)?;
                column.field.set_data_type(stored);
            }
            None => *column = as_text(column),
        },
        _ => {}
    }
    Ok(())
}

/// `None` if only text can hold its values. Categories are kept only at the top of a table.
fn storable(data_type: &DataType, target: Target) -> Option<DataType> {
    use DataType::*;

    let inner = |field: &FieldRef| {
        let data_type = storable(field.data_type(), target)?;
        Some(Arc::new(field.as_ref().clone().with_data_type(data_type)))
    };
    let is_parquet = target == Target::Parquet;
    Some(match plain_type(data_type) {
        List(item) | ListView(item) => List(inner(item)?),
        LargeList(item) | LargeListView(item) => LargeList(inner(item)?),
        FixedSizeList(item, length) => FixedSizeList(inner(item)?, *length),
        Map(entries, is_sorted) => Map(inner(entries)?, *is_sorted),
        Struct(fields) if is_parquet && fields.is_empty() => return None,
        Struct(fields) => Struct(fields.iter().map(inner).collect::<Option<_>>()?),
        Union(..) | Interval(_) if is_parquet => return None,
        Timestamp(TimeUnit::Second, zone) if is_parquet => {
            Timestamp(TimeUnit::Millisecond, zone.clone())
        }
        Time32(TimeUnit::Second) if is_parquet => Time32(TimeUnit::Millisecond),
        Date64 if is_parquet => Date32,
        other => other.clone(),
    })
}

/// Text, if some interval is negative or finer than a millisecond.
fn parquet_intervals(column: &TableColumn) -> Result<TableColumn, ArrowError> {
    let array = &column.array;
    let values = (0..array.len()).map(|row| match array.is_valid(row) {
        true => bytes_of_interval(interval_at(array, row)).map(Some),
        false => Some(None),
    });
    let Some(values) = values.collect::<Option<Vec<_>>>() else {
        return Ok(as_text(column));
    };
    let bytes =
        FixedSizeBinaryArray::try_from_sparse_iter_with_size(values.into_iter(), INTERVAL_BYTES)?;
    let mut stored = TableColumn::new(column.name(), Arc::new(bytes));
    Kind::Interval.mark(&mut stored.field);
    Ok(stored)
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
