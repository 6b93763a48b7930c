//! Spells single values of any Arrow type, as text and as JSON.

use std::fmt::Display;
use std::io::Write;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    ArrowTemporalType, Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type, Float16Type,
    Float32Type, Float64Type, IntervalDayTimeType, IntervalMonthDayNano, IntervalMonthDayNanoType,
    IntervalYearMonthType,
};
use arrow_array::{Array, PrimitiveArray, downcast_integer_array, downcast_temporal_array};
use arrow_schema::{DataType, IntervalUnit, TimeUnit};

use super::arrays::{bytes_at, item_of, items_at, resolve};
use super::columns::Kind;
use super::json;

/// The months, days and milliseconds of one of Parquet's intervals.
pub(crate) const INTERVAL_BYTES: i32 = 12;
const NANOSECONDS_IN_MILLISECOND: i64 = 1_000_000;

/// A value as text. It is empty for a null.
pub(crate) fn text_at(kind: Kind, array: &dyn Array, row: usize) -> Vec<u8> {
    let mut text = Vec::new();
    push_text(kind, array, row, &mut text);
    text
}

/// Adds a value as a CSV file would have it, without quotes. A null or a NaN adds nothing.
#[inline]
pub(crate) fn push_text(kind: Kind, array: &dyn Array, row: usize, out: &mut Vec<u8>) {
    let Some((array, row)) = resolve(array, row) else {
        return;
    };
    match (kind, bytes_at(array, row)) {
        (Kind::Json, Some(text)) => out.extend_from_slice(&json::content(text)),
        (Kind::Uuid, Some(bytes)) => push_uuid(bytes, out),
        (Kind::Interval, Some(bytes)) => push_interval(interval_of_bytes(bytes), out),
        (Kind::Typed, Some(bytes)) if !array.data_type().is_string() => push_bytes(bytes, out),
        (_, Some(text)) => out.extend_from_slice(text),
        (_, None) if array.data_type().is_nested() => push_json(kind, array, row, out),
        (_, None) => push_scalar(array, row, out),
    }
}

/// Adds a value as JSON on one line. A map is a list of its entries, and an infinity is Python's `Infinity`.
pub(crate) fn push_json(kind: Kind, array: &dyn Array, row: usize, out: &mut Vec<u8>) {
    let Some((array, row)) = resolve(array, row) else {
        return out.extend_from_slice(b"null");
    };
    let data_type = array.data_type();
    if let Some((items, range)) = items_at(array, row) {
        let kind = item_of(data_type).map_or(Kind::Typed, |item| Kind::of(item));
        out.push(b'[');
        for item in range.clone() {
            if item > range.start {
                out.push(b',');
            }
            push_json(kind, items, item, out);
        }
        out.push(b']');
    } else if let Some(record) = array.as_struct_opt() {
        out.push(b'{');
        for (position, field) in record.fields().iter().enumerate() {
            if position > 0 {
                out.push(b',');
            }
            json::push_string(field.name().as_bytes(), out);
            out.push(b':');
            push_json(Kind::of(field), record.column(position), row, out);
        }
        out.push(b'}');
    } else if data_type.is_numeric() || *data_type == DataType::Boolean {
        push_bare(array, row, out);
    } else {
        match (kind, bytes_at(array, row)) {
            (Kind::Json, Some(text)) => out.extend_from_slice(text),
            (Kind::DeclaredJson, Some(text)) if json::is_one_value(text) => {
                json::push_on_one_line(text, out)
            }
            (_, Some(text)) if data_type.is_string() => json::push_string(text, out),
            _ => json::push_string(&text_at(kind, array, row), out),
        }
    }
}

fn push_bare(array: &dyn Array, row: usize, out: &mut Vec<u8>) {
    let start = out.len();
    push_scalar(array, row, out);
    if out.len() == start {
        out.extend_from_slice(b"null");
    }
}

fn push_scalar(array: &dyn Array, row: usize, out: &mut Vec<u8>) {
    use DataType::*;

    match array.data_type() {
        Boolean => push(array.as_boolean().value(row), out),
        Float16 => push_float(array.as_primitive::<Float16Type>().value(row).to_f32(), out),
        Float32 => push_float(array.as_primitive::<Float32Type>().value(row), out),
        Float64 => push_float(array.as_primitive::<Float64Type>().value(row), out),
        Decimal32(..) => push(
            array.as_primitive::<Decimal32Type>().value_as_string(row),
            out,
        ),
        Decimal64(..) => push(
            array.as_primitive::<Decimal64Type>().value_as_string(row),
            out,
        ),
        Decimal128(..) => push(
            array.as_primitive::<Decimal128Type>().value_as_string(row),
            out,
        ),
        Decimal256(..) => push(
            array.as_primitive::<Decimal256Type>().value_as_string(row),
            out,
        ),
        Interval(_) => push_interval(interval_at(array, row), out),
        Duration(unit) => push_duration(array.to_data().buffer::<i64>(0)[row], *unit, out),
        _ => downcast_integer_array!(
            array => out.extend_from_slice(itoa::Buffer::new().format(array.value(row)).as_bytes()),
            _ => downcast_temporal_array!(
                array => push_time(array, row, out),
                _ => {}
            ),
        ),
    }
}

fn push(value: impl Display, out: &mut Vec<u8>) {
    write!(out, "{value}").expect("memory can be written to");
}

/// The shortest digits that give the same float again.
fn push_float<F: Copy + Into<f64> + serde::Serialize>(value: F, out: &mut Vec<u8>) {
    let wide: f64 = value.into();
    if wide.is_finite() {
        serde_json::to_writer(out, &value).expect("memory can be written to");
    } else if wide.is_infinite() {
        out.extend((wide < 0.0).then_some(b'-'));
        out.extend_from_slice(json::INFINITY);
    }
}

/// Bytes that are no text are spelled in hexadecimal.
fn push_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    match str::from_utf8(bytes) {
        Ok(_) => out.extend_from_slice(bytes),
        Err(_) => bytes
            .iter()
            .for_each(|byte| push(format_args!("{byte:02x}"), out)),
    }
}

fn push_uuid(bytes: &[u8], out: &mut Vec<u8>) {
    for (position, byte) in bytes.iter().enumerate() {
        let dash = if [4, 6, 8, 10].contains(&position) {
            "-"
        } else {
            ""
        };
        push(format_args!("{dash}{byte:02x}"), out);
    }
}

/// A date or a time in ISO 8601, and in UTC if it has a zone. One beyond the calendar is its count of units.
fn push_time<T: ArrowTemporalType>(array: &PrimitiveArray<T>, row: usize, out: &mut Vec<u8>)
where
    i64: From<T::Native>,
{
    let text = match array.data_type() {
        DataType::Date32 | DataType::Date64 => {
            array.value_as_date(row).map(|date| date.to_string())
        }
        DataType::Timestamp(_, zone) => array.value_as_datetime(row).map(|time| {
            let zone = if zone.is_some() { "Z" } else { "" };
            format!("{}T{}{zone}", time.date(), time.time())
        }),
        _ => array.value_as_time(row).map(|time| time.to_string()),
    };
    push(
        text.unwrap_or_else(|| i64::from(array.value(row)).to_string()),
        out,
    );
}

/// `PT90.5S`
fn push_duration(count: i64, unit: TimeUnit, out: &mut Vec<u8>) {
    let decimals = match unit {
        TimeUnit::Second => 0,
        TimeUnit::Millisecond => 3,
        TimeUnit::Microsecond => 6,
        TimeUnit::Nanosecond => 9,
    };
    let sign = if count < 0 { "-" } else { "" };
    push(format_args!("{sign}PT{}S", seconds(count, decimals)), out);
}

/// `P14M3DT0.5S`
fn push_interval(interval: IntervalMonthDayNano, out: &mut Vec<u8>) {
    let IntervalMonthDayNano {
        months,
        days,
        nanoseconds,
    } = interval;
    let sign = if nanoseconds < 0 { "-" } else { "" };
    push(
        format_args!("P{months}M{days}DT{sign}{}S", seconds(nanoseconds, 9)),
        out,
    );
}

/// A count of units that have so many decimals, in seconds and without its sign.
fn seconds(count: i64, decimals: u32) -> String {
    let (count, unit) = (count.unsigned_abs(), 10_u64.pow(decimals));
    let text = format!(
        "{}.{:0width$}",
        count / unit,
        count % unit,
        width = decimals as usize
    );
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// The value in an array of any of Arrow's intervals.
pub(crate) fn interval_at(array: &dyn Array, row: usize) -> IntervalMonthDayNano {
    match array.data_type() {
        DataType::Interval(IntervalUnit::YearMonth) => IntervalMonthDayNano::new(
            array.as_primitive::<IntervalYearMonthType>().value(row),
            0,
            0,
        ),
        DataType::Interval(IntervalUnit::DayTime) => {
            let value = array.as_primitive::<IntervalDayTimeType>().value(row);
            IntervalMonthDayNano::new(
                0,
                value.days,
                i64::from(value.milliseconds) * NANOSECONDS_IN_MILLISECOND,
            )
        }
        _ => array.as_primitive::<IntervalMonthDayNanoType>().value(row),
    }
}

/// Parquet stores months, days and milliseconds, each in four bytes without a sign.
pub(crate) fn interval_of_bytes(bytes: &[u8]) -> IntervalMonthDayNano {
    let part = |number: usize| {
        bytes
            .as_chunks()
            .0
            .get(number)
            .map_or(0, |&part| u32::from_le_bytes(part))
    };
    let nanoseconds = i64::from(part(2)) * NANOSECONDS_IN_MILLISECOND;
    IntervalMonthDayNano::new(part(0).cast_signed(), part(1).cast_signed(), nanoseconds)
}

/// The inverse of [`interval_of_bytes`], for an interval that has one.
pub(crate) fn bytes_of_interval(interval: IntervalMonthDayNano) -> Option<Vec<u8>> {
    if interval.nanoseconds % NANOSECONDS_IN_MILLISECOND != 0 {
        return None;
    }
    let milliseconds = interval.nanoseconds / NANOSECONDS_IN_MILLISECOND;
    let mut bytes = Vec::new();
    for part in [interval.months.into(), interval.days.into(), milliseconds] {
        bytes.extend(u32::try_from(part).ok()?.to_le_bytes());
    }
    Some(bytes)
}
