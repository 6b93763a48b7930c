//! Dates and times that their input does not store as such: pandas' periods, and the cells of a sheet.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int64Type, TimestampMillisecondType};
use arrow_array::{
    ArrayRef, Date32Array, DurationMillisecondArray, StringArray, Time32MillisecondArray,
    TimestampMillisecondArray, TimestampSecondArray,
};
use arrow_cast::parse::Parser;

use crate::format::arrays::Texts;
use crate::format::columns::{CellType, TableColumn};
use crate::format::json;
use crate::format::metadata::period_length;
use crate::output::target::Target;

/// Gives a column the nearest form that a format has for what its values mean.
pub(super) fn restore(column: &mut TableColumn, target: Target) {
    let restored = match (CellType::of(&column.field), column.array.as_string_opt()) {
        (Some(_), _) if target == Target::Csv => None,
        (Some(CellType::Number | CellType::Truth), Some(texts)) => {
            Some(TableColumn::of_json(column.name(), as_json(texts)))
        }
        (Some(cells), Some(texts)) if target.has_types() => {
            times(cells, texts).map(|times| TableColumn::new(column.name(), times))
        }
        _ if target.has_types() => None,
        _ => periods(column).map(|periods| TableColumn::new(column.name(), periods)),
    };
    if let Some(restored) = restored {
        (column.field, column.array) = (restored.field, restored.array);
    }
}

fn as_json(texts: &StringArray) -> Texts {
    let mut values = Texts::with_capacity(texts.iter().len(), 0);
    for text in texts {
        match text.unwrap_or_default() {
            "" => values.push(b"null"),
            "TRUE" => values.push(b"true"),
            "FALSE" => values.push(b"false"),
            text if json::is_one_value(text.as_bytes()) => values.push(text.as_bytes()),
            // A flag has rewritten the cell.
            text => values.push_with(|out| json::push_string(text.as_bytes(), out)),
        }
    }
    values
}

/// `None` if some text is not of that type.
fn times(cells: CellType, texts: &StringArray) -> Option<ArrayRef> {
    let parse = match cells {
        CellType::Moment => TimestampMillisecondType::parse,
        _ => milliseconds,
    };
    let counts = texts.iter().map(|text| match text.unwrap_or_default() {
        "" => Some(None),
        text => parse(text).map(Some),
    });
    let counts = counts.collect::<Option<Vec<_>>>()?;
    Some(match cells {
        CellType::Moment => Arc::new(TimestampMillisecondArray::from(counts)),
        CellType::Duration => Arc::new(DurationMillisecondArray::from(counts)),
        _ => {
            let counts = counts.into_iter().map(|count| Some(count? as i32));
            Arc::new(Time32MillisecondArray::from_iter(counts))
        }
    })
}

/// Of `26:03:07.25`.
fn milliseconds(text: &str) -> Option<i64> {
    let mut parts = text.split(':').map(str::parse::<f64>);
    let seconds = parts.try_fold(0.0, |sum, part| Some(60.0 * sum + part.ok()?))?;
    Some((1000.0 * seconds).round() as i64)
}

/// pandas counts periods from 1970. A year, quarter or month gets its name, and a shorter one its start.
fn periods(column: &TableColumn) -> Option<ArrayRef> {
    const WEEKDAYS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];
    let length = period_length(&column.field)?;
    let counts = column.array.as_primitive_opt::<Int64Type>()?;
    let named = |name: &dyn Fn(i64, i64) -> String, in_year: i64| -> ArrayRef {
        let name = |count: i64| {
            name(
                count.div_euclid(in_year).saturating_add(1970),
                count.rem_euclid(in_year) + 1,
            )
        };
        Arc::new(StringArray::from_iter(
            counts.iter().map(|count| count.map(name)),
        ))
    };
    let days = |day: &dyn Fn(i64) -> i64| -> ArrayRef {
        let days: Date32Array = counts.unary(|count| day(count) as i32);
        Arc::new(days)
    };
    let seconds = |each: i64| -> ArrayRef {
        let seconds: TimestampSecondArray = counts.unary(|count| count.saturating_mul(each));
        Arc::new(seconds)
    };
    let (unit, end) = length.split_once('-').unwrap_or((&length, ""));
    Some(match unit {
        "Y" | "A" => named(&|year, _| year.to_string(), 1),
        "Q" => named(&|year, quarter| format!("{year}Q{quarter}"), 4),
        "M" => named(&|year, month| format!("{year}-{month:02}"), 12),
        "W" => {
            // Of the weeks that end on a Sunday, number 0 starts on 22 December 1969.
            let first = WEEKDAYS.iter().position(|day| *day == end)? as i64 - 10;
            days(&|week| week.saturating_mul(7).saturating_add(first))
        }
        "D" => days(&|day| day),
        "h" | "H" => seconds(3600),
        "min" | "T" => seconds(60),
        "s" | "S" => seconds(1),
        _ => return None,
    })
}
