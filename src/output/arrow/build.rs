//! Builds an array of a [`ColumnType`] from typed values.

use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, Float64Array, Int64Array, ListArray, StructArray,
    UInt64Array,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::Field;

use crate::format::json;
use crate::format::value::{Value, Values, text_of_bytes};
use crate::output::column_type::{ColumnType, is_too_long_for_float, parse};
use crate::output::losses::{Loss, Lost};

/// Its type depends on `column_type` alone.
pub(super) fn array(values: &Values, column_type: &ColumnType, lost: &mut Lost) -> ArrayRef {
    match column_type {
        ColumnType::Boolean => {
            let truths = values.iter().map(|value| match value {
                Value::Boolean(truth) => Some(truth),
                _ => None,
            });
            Arc::new(BooleanArray::from_iter(truths))
        }
        ColumnType::Integer { has_huge: true, .. } => {
            Arc::new(UInt64Array::from(numbers(values, lost)))
        }
        ColumnType::Integer { .. } => Arc::new(Int64Array::from(numbers(values, lost))),
        ColumnType::Float => {
            if values.iter().any(|own| is_too_long_for_float(own.text())) {
                lost.insert(Loss::Rounded);
            }
            Arc::new(Float64Array::from(numbers(values, lost)))
        }
        ColumnType::Bytes => {
            let bytes = values
                .iter()
                .map(|own| (!own.is_null()).then(|| own.text()));
            Arc::new(BinaryArray::from_iter(bytes))
        }
        ColumnType::List(item_type) => lists(values, item_type, lost),
        // Parquet has no struct without fields.
        ColumnType::Record(members) if !members.is_empty() => records(values, members, lost),
        ColumnType::Record(_) | ColumnType::Null | ColumnType::Text => texts(values, lost),
    }
}

fn numbers<N: std::str::FromStr>(values: &Values, lost: &mut Lost) -> Vec<Option<N>> {
    let numbers = values.iter().map(|value| {
        let number = parse(value.text());
        if number.is_none() && !value.is_null() {
            lost.insert(Loss::Misfit);
        }
        number
    });
    numbers.collect()
}

fn texts(values: &Values, lost: &mut Lost) -> ArrayRef {
    let mut texts = StringBuilder::with_capacity(values.len(), values.as_bytes().len());
    for value in values.iter() {
        let text = match value {
            Value::Missing | Value::Null => {
                texts.append_null();
                continue;
            }
            Value::Word(text) | Value::Text(text) => text.into(),
            _ => {
                lost.insert(Loss::Spelled);
                text_of_bytes(value.text())
            }
        };
        match str::from_utf8(&text) {
            Ok(text) => texts.append_value(text),
            Err(_) => {
                lost.insert(Loss::NotUtf8);
                texts.append_value(String::from_utf8_lossy(&text));
            }
        }
    }
    Arc::new(texts.finish())
}

fn nulls_of(values: &Values) -> Option<NullBuffer> {
    Some(values.iter().map(|value| !value.is_null()).collect())
}

fn lists(values: &Values, item_type: &ColumnType, lost: &mut Lost) -> ArrayRef {
    let mut items = Values::default();
    let mut lengths = Vec::new();
    for list in values.iter() {
        let before = items.len();
        json::each_member(list.text(), |_, item| items.push(item));
        lengths.push(items.len() - before);
    }
    let items = array(&items, item_type, lost);
    let field = Field::new_list_field(items.data_type().clone(), true);
    let offsets = OffsetBuffer::from_lengths(lengths);
    Arc::new(ListArray::new(
        field.into(),
        offsets,
        items,
        nulls_of(values),
    ))
}

fn records(values: &Values, members: &[(Vec<u8>, ColumnType)], lost: &mut Lost) -> ArrayRef {
    let mut columns = vec![Values::default(); members.len()];
    for (row, record) in values.iter().enumerate() {
        json::each_member(record.text(), |key, value| {
            let position = members.iter().position(|(own, _)| own == key);
            if let Some(column) = position.map(|position| &mut columns[position]) {
                column.pad_to(row);
                // Of two equal keys, the first stays.
                if column.len() == row {
                    column.push(value);
                } else {
                    lost.insert(Loss::Repeated);
                }
            }
        });
    }
    let mut fields = Vec::new();
    let mut arrays = Vec::new();
    for ((key, member_type), mut column) in members.iter().zip(columns) {
        column.pad_to(values.len());
        let child = array(&column, member_type, lost);
        let name = String::from_utf8_lossy(key);
        fields.push(Field::new(name, child.data_type().clone(), true));
        arrays.push(child);
    }
    Arc::new(StructArray::new(fields.into(), arrays, nulls_of(values)))
}
