//! Single values of any Arrow type, as text and as JSON.

use std::fmt::{Display, LowerExp};
use std::io::Write;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    ArrowTemporalType, Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type,
    DurationMicrosecondType, DurationMillisecondType, DurationNanosecondType, DurationSecondType,
    Float16Type, Float32Type, Float64Type,
};
use arrow_array::{
    Array, PrimitiveArray, downcast_dictionary_array, downcast_integer_array,
    downcast_primitive_array, downcast_run_array, downcast_temporal_array,
};
use arrow_buffer::ArrowNativeType;
use arrow_schema::{DataType, TimeUnit};

use super::leaves::LeafKind;
use crate::format::value::{Value, float_text, text_of_bytes};

/// A number from this size up is written with an exponent, as a spreadsheet rounds a board.
/// So is a tiny one, which would be a long row of zeros.
const SMALLEST_WITH_EXPONENT: f64 = 1e15;

/// The array and the position that hold a value, behind any encoding. `None` for a null.
#[inline]
pub(super) fn resolve(array: &dyn Array, row: usize) -> Option<(&dyn Array, usize)> {
    match array.data_type() {
        DataType::Null => None,
        DataType::Dictionary(..) | DataType::RunEndEncoded(..) | DataType::Union(..) => {
            resolve_encoded(array, row)
        }
        _ => array.is_valid(row).then_some((array, row)),
    }
}

fn resolve_encoded(array: &dyn Array, row: usize) -> Option<(&dyn Array, usize)> {
    if let Some(union) = array.as_union_opt() {
        return resolve(union.child(union.type_id(row)), union.value_offset(row));
    }
    downcast_dictionary_array!(
        array => resolve(array.values(), array.key(row)?),
        _ => downcast_run_array!(
            array => resolve(array.values(), array.get_physical_index(row)),
            _ => None,
        ),
    )
}

/// The bytes of a string or binary value. `None` for a null, and for other types.
#[inline]
pub(crate) fn bytes_at(array: &dyn Array, row: usize) -> Option<&[u8]> {
    let (array, row) = resolve(array, row)?;
    Some(match array.data_type() {
        DataType::Utf8 => array.as_string::<i32>().value(row).as_bytes(),
        DataType::LargeUtf8 => array.as_string::<i64>().value(row).as_bytes(),
        DataType::Utf8View => array.as_string_view().value(row).as_bytes(),
        DataType::Binary => array.as_binary::<i32>().value(row),
        DataType::LargeBinary => array.as_binary::<i64>().value(row),
        DataType::BinaryView => array.as_binary_view().value(row),
        DataType::FixedSizeBinary(_) => array.as_fixed_size_binary().value(row),
        _ => return None,
    })
}

/// The array that holds a list's items, and where they are in it. `None` for a null, and for other
/// types.
pub(crate) fn items_at(array: &dyn Array, row: usize) -> Option<(&dyn Array, Range<usize>)> {
    let (array, row) = resolve(array, row)?;
    Some(match array.data_type() {
        DataType::List(_) => {
            let list = array.as_list::<i32>();
            (list.values(), between(list.value_offsets(), row))
        }
        DataType::LargeList(_) => {
            let list = array.as_list::<i64>();
            (list.values(), between(list.value_offsets(), row))
        }
        DataType::ListView(_) => {
            let list = array.as_list_view::<i32>();
            let items = span(list.value_offset(row), list.value_size(row));
            (list.values(), items)
        }
        DataType::LargeListView(_) => {
            let list = array.as_list_view::<i64>();
            let items = span(list.value_offset(row), list.value_size(row));
            (list.values(), items)
        }
        DataType::FixedSizeList(_, length) => {
            let start = row * length.as_usize();
            let items = start..start + length.as_usize();
            (array.as_fixed_size_list().values(), items)
        }
        DataType::Map(..) => {
            let map = array.as_map();
            (map.entries(), between(map.value_offsets(), row))
        }
        _ => return None,
    })
}

fn between<O: ArrowNativeType>(offsets: &[O], row: usize) -> Range<usize> {
    offsets[row].as_usize()..offsets[row + 1].as_usize()
}

fn span<O: ArrowNativeType>(start: O, length: O) -> Range<usize> {
    start.as_usize()..start.as_usize() + length.as_usize()
}

/// A value as text. `None` for a null.
pub(crate) fn text_at(array: &dyn Array, row: usize) -> Option<Vec<u8>> {
    resolve(array, row)?;
    let mut text = Vec::new();
    push_text(array, row, &mut text);
    Some(text)
}

/// Adds a value as a CSV file would have it. A null adds nothing.
pub(super) fn push_text(array: &dyn Array, row: usize, out: &mut Vec<u8>) {
    let Some((array, row)) = resolve(array, row) else {
        return;
    };
    if let Some(bytes) = bytes_at(array, row) {
        return out.extend_from_slice(&text_of_bytes(bytes));
    }
    match array.data_type() {
        DataType::Boolean => push(array.as_boolean().value(row), out),
        DataType::Float16 => {
            push_float(array.as_primitive::<Float16Type>().value(row).to_f32(), out)
        }
        DataType::Float32 => push_float(array.as_primitive::<Float32Type>().value(row), out),
        DataType::Float64 => push_float(array.as_primitive::<Float64Type>().value(row), out),
        DataType::Decimal32(..) => push(
            array.as_primitive::<Decimal32Type>().value_as_string(row),
            out,
        ),
        DataType::Decimal64(..) => push(
            array.as_primitive::<Decimal64Type>().value_as_string(row),
            out,
        ),
        DataType::Decimal128(..) => push(
            array.as_primitive::<Decimal128Type>().value_as_string(row),
            out,
        ),
        DataType::Decimal256(..) => push(
            array.as_primitive::<Decimal256Type>().value_as_string(row),
            out,
        ),
        data_type if data_type.is_nested() => push_json(array, row, out),
        _ => downcast_integer_array!(
            array => out.extend_from_slice(itoa::Buffer::new().format(array.value(row)).as_bytes()),
            _ => push(time_or_count(array, row), out),
        ),
    }
}

fn push(value: impl Display, out: &mut Vec<u8>) {
    write!(out, "{value}").expect("memory can be written to");
}

fn push_float<F: Copy + Display + LowerExp + Into<f64>>(value: F, out: &mut Vec<u8>) {
    let size = value.into().abs();
    if size == 0.0 || (SMALLEST_WITH_EXPONENT.recip()..SMALLEST_WITH_EXPONENT).contains(&size) {
        push(value, out);
    } else {
        push(format_args!("{value:e}"), out);
    }
}

/// A date, a time or a duration in ISO 8601. One beyond the calendar is its count of units.
fn time_or_count(array: &dyn Array, row: usize) -> String {
    let time = downcast_temporal_array!(
        array => iso_time(array, row),
        DataType::Duration(TimeUnit::Second) => iso_duration::<DurationSecondType>(array, row),
        DataType::Duration(TimeUnit::Millisecond) => iso_duration::<DurationMillisecondType>(array, row),
        DataType::Duration(TimeUnit::Microsecond) => iso_duration::<DurationMicrosecondType>(array, row),
        DataType::Duration(TimeUnit::Nanosecond) => iso_duration::<DurationNanosecondType>(array, row),
        _ => None,
    );
    time.unwrap_or_else(|| {
        downcast_primitive_array!(
            array => format!("{:?}", array.value(row)),
            _ => String::new(),
        )
    })
}

fn iso_time<T: ArrowTemporalType>(array: &PrimitiveArray<T>, row: usize) -> Option<String>
where
    i64: From<T::Native>,
{
    Some(match array.data_type() {
        DataType::Date32 | DataType::Date64 => array.value_as_date(row)?.to_string(),
        DataType::Timestamp(_, None) => format!("{:?}", array.value_as_datetime(row)?),
        DataType::Timestamp(_, Some(_)) => format!("{:?}Z", array.value_as_datetime(row)?),
        _ => array.value_as_time(row)?.to_string(),
    })
}

fn iso_duration<T: ArrowTemporalType<Native = i64>>(
    array: &dyn Array,
    row: usize,
) -> Option<String> {
    Some(
        array
            .as_primitive::<T>()
            .value_as_duration(row)?
            .to_string(),
    )
}

/// Adds a value as JSON on one line. A map is a list of its entries.
pub(super) fn push_json(array: &dyn Array, row: usize, out: &mut Vec<u8>) {
    let Some((array, row)) = resolve(array, row) else {
        return out.extend_from_slice(b"null");
    };
    if let Some((items, range)) = items_at(array, row) {
        out.push(b'[');
        for item in range.clone() {
            if item > range.start {
                out.push(b',');
            }
            push_json(items, item, out);
        }
        out.push(b']');
    } else if let Some(record) = array.as_struct_opt() {
        out.push(b'{');
        for (position, field) in record.fields().iter().enumerate() {
            if position > 0 {
                out.push(b',');
            }
            push_json_string(field.name().as_bytes(), out);
            out.push(b':');
            push_json(record.column(position), row, out);
        }
        out.push(b'}');
    } else {
        with_value(array, row, &mut |value| match value {
            Value::Null => out.extend_from_slice(b"null"),
            Value::Text(text) => push_json_string(text, out),
            Value::Bytes(bytes) => push_json_string(&text_of_bytes(bytes), out),
            _ => out.extend_from_slice(value.text()),
        });
    }
}

fn push_json_string(text: &[u8], out: &mut Vec<u8>) {
    serde_json::to_writer(out, &String::from_utf8_lossy(text)).expect("memory can be written to");
}

/// Hands over a value with its type. A date or a time is text.
pub(super) fn with_value(array: &dyn Array, row: usize, take: &mut dyn FnMut(Value<'_>)) {
    let Some((array, row)) = resolve(array, row) else {
        return take(Value::Null);
    };
    let data_type = array.data_type();
    match bytes_at(array, row) {
        Some(text) if data_type.is_string() => return take(Value::Text(text)),
        Some(bytes) => return take(Value::Bytes(bytes)),
        None => {}
    }
    let mut take_float = |text: Option<String>| match text {
        Some(text) => take(Value::Number(text.as_bytes())),
        None => take(Value::Null),
    };
    match data_type {
        DataType::Float16 => {
            take_float(float_text(
                array.as_primitive::<Float16Type>().value(row).to_f32(),
            ));
        }
        DataType::Float32 => take_float(float_text(array.as_primitive::<Float32Type>().value(row))),
        DataType::Float64 => take_float(float_text(array.as_primitive::<Float64Type>().value(row))),
        DataType::Boolean => take(Value::Boolean(array.as_boolean().value(row))),
        _ => {
            let mut text = Vec::new();
            push_text(array, row, &mut text);
            take(match LeafKind::of(data_type) {
                LeafKind::Number => Value::Number(&text),
                LeafKind::Scalar => Value::Text(&text),
                _ => Value::Nested(&text),
            });
        }
    }
}
