//! Single values of any Arrow type, as text and as JSON.

use std::fmt::{Display, LowerExp};
use std::io::Write;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    ArrowTemporalType, Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type, Float16Type,
    Float32Type, Float64Type,
};
use arrow_array::{
    Array, PrimitiveArray, downcast_dictionary_array, downcast_integer_array,
    downcast_primitive_array, downcast_run_array, downcast_temporal_array,
};
use arrow_buffer::ArrowNativeType;
use arrow_schema::DataType;

use super::leaves::LeafKind;
use crate::format::Value;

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
        return push_bytes(bytes, out);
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

/// Bytes that are no text, such as a UUID's, are written in hexadecimal.
fn push_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    if str::from_utf8(bytes).is_ok() {
        return out.extend_from_slice(bytes);
    }
    for byte in bytes {
        push(format_args!("{byte:02x}"), out);
    }
}

fn push_float<F: Copy + Display + LowerExp + Into<f64>>(value: F, out: &mut Vec<u8>) {
    let size = value.into().abs();
    if size == 0.0 || (SMALLEST_WITH_EXPONENT.recip()..SMALLEST_WITH_EXPONENT).contains(&size) {
        push(value, out);
    } else {
        push(format_args!("{value:e}"), out);
    }
}

/// A date or a time in ISO 8601. A duration, or a date beyond the calendar, is its count of units.
fn time_or_count(array: &dyn Array, row: usize) -> String {
    let time = downcast_temporal_array!(array => iso_time(array, row), _ => None);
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
        match value_at(array, row) {
            Value::Json(json) => out.extend_from_slice(&json),
            Value::Text(text) => push_json_string(&text, out),
            Value::Null | Value::Missing => out.extend_from_slice(b"null"),
        }
    }
}

fn push_json_string(text: &[u8], out: &mut Vec<u8>) {
    serde_json::to_writer(out, &String::from_utf8_lossy(text)).expect("memory can be written to");
}

pub(super) fn value_at(array: &dyn Array, row: usize) -> Value {
    let Some((array, row)) = resolve(array, row) else {
        return Value::Null;
    };
    let mut text = Vec::new();
    push_text(array, row, &mut text);
    match LeafKind::of(array.data_type()) {
        // JSON has no NaN and no infinity.
        LeafKind::Number if !text.last().is_some_and(u8::is_ascii_digit) => Value::Null,
        LeafKind::Scalar if *array.data_type() == DataType::Boolean => Value::Json(text),
        LeafKind::Text | LeafKind::Scalar => Value::Text(text),
        _ => Value::Json(text),
    }
}
