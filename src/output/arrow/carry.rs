//! Carries a column of one table into a new one, in its own Arrow type.
//!
//! On the way it is a stream of Arrow, which can wait in a file like any other bytes.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{ArrowError, DataType, Field, IntervalUnit, Schema, TimeUnit};

use super::arrays;
use crate::format::own::Original;
use crate::format::records::arrow::TypedArray;
use crate::format::records::arrow::leaves::item_of;
use crate::output::losses::{Loss, Lost};
use crate::output::part::PartColumn;
use crate::output::target::Target;

/// Gives `column` some rows of `original`, unless their spelled values say as much.
pub(crate) fn pack(
    original: &Original,
    rows: &[u32],
    target: Target,
    column: &mut PartColumn,
    lost: &mut Lost,
) {
    let Some(TypedArray { field, array }) = original.downcast_ref() else {
        return;
    };
    let data_type = field.data_type();
    if data_type.is_string() || data_type.is_null() {
        return;
    }
    if matches!(data_type, DataType::Dictionary(..)) {
        lost.insert(Loss::Categories);
        return;
    }
    let field = field.as_ref().clone().with_name("").with_nullable(true);
    let stream = can_hold(target, data_type).then(|| stream_of(&field, array, rows));
    match stream {
        Some(Ok(stream)) => {
            column.arrow = stream;
            column.arrow_type = format!("{data_type} {:?}", field.extension_type_name());
        }
        _ => _ = lost.insert(Loss::Type),
    }
}

/// Whether other programs would read the type back. Batches of their own dictionaries cannot be
/// joined, and Parquet has no seconds.
fn can_hold(target: Target, data_type: &DataType) -> bool {
    match data_type {
        DataType::Dictionary(..) | DataType::RunEndEncoded(..) | DataType::Union(..) => false,
        DataType::Timestamp(TimeUnit::Second, _)
        | DataType::Time32(TimeUnit::Second)
        | DataType::Date64
        | DataType::Interval(IntervalUnit::MonthDayNano)
        | DataType::ListView(_)
        | DataType::LargeListView(_)
            if target == Target::Parquet =>
        {
            false
        }
        DataType::Struct(fields) => {
            let mut types = fields.iter().map(|field| field.data_type());
            !fields.is_empty() && types.all(|inner| can_hold(target, inner))
        }
        DataType::Map(entries, _) => can_hold(target, entries.data_type()),
        _ => item_of(data_type).is_none_or(|item| can_hold(target, item.data_type())),
    }
}

fn stream_of(field: &Field, array: &ArrayRef, rows: &[u32]) -> Result<Vec<u8>, ArrowError> {
    let taken = arrays::rows_of(array, rows)?;
    let schema = Arc::new(Schema::new([Arc::new(field.clone())]));
    let mut writer = StreamWriter::try_new(Vec::new(), &schema)?;
    writer.write(&RecordBatch::try_new(
        schema,
        vec![arrays::compact(&taken)?],
    )?)?;
    writer.into_inner()
}

/// The inverse of [`pack`].
pub(super) fn unpack(stream: &[u8]) -> Result<(Field, ArrayRef), ArrowError> {
    let batch = StreamReader::try_new(stream, None)?.next();
    let batch = batch.ok_or_else(|| arrays::refusal("a column was cut short".into()))??;
    Ok((batch.schema().field(0).clone(), batch.column(0).clone()))
}
