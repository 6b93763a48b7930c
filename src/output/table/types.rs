//! The narrowest type that holds some JSON values exactly, and arrays of that type.
//!
//! A column whose batches have different types goes the same way, once its values are spelled as JSON.

use std::str::FromStr;
use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, ListArray, StructArray, UInt64Array,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::Field;

use crate::format::arrays::Texts;
use crate::format::json;

/// Other programs read no deeper tables. What is deeper is written as JSON in a string.
const DEEPEST: usize = 20;
/// An object with more keys is a map, and no record.
const MOST_MEMBERS: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum ValueType {
    /// It has shown no value.
    #[default]
    Null,
    Boolean,
    /// With the types that can hold them all.
    Numbers {
        int: bool,
        unsigned: bool,
        float: bool,
    },
    List(Box<ValueType>),
    Record(Vec<(Vec<u8>, ValueType)>),
    /// It holds any value, by its spelling.
    Text,
}

impl ValueType {
    pub(super) fn of(value: &[u8]) -> Self {
        Self::at_depth(value, 0)
    }

    fn at_depth(value: &[u8], depth: usize) -> Self {
        match value.first() {
            None | Some(b'n') => Self::Null,
            Some(b't' | b'f') => Self::Boolean,
            Some(b'"') => Self::Text,
            Some(b'[' | b'{') if depth == DEEPEST => Self::Text,
            Some(b'[') => {
                let mut items = Self::Null;
                json::members(value)
                    .for_each(|(_, item)| items.widen(Self::at_depth(item, depth + 1)));
                Self::List(items.into())
            }
            Some(b'{') => {
                let mut members: Vec<(Vec<u8>, Self)> = Vec::new();
                for (key, member) in json::members(value) {
                    // A struct cannot have one name twice.
                    if members.len() == MOST_MEMBERS
                        || members.iter().any(|(earlier, _)| **earlier == *key)
                    {
                        return Self::Text;
                    }
                    members.push((key.into_owned(), Self::at_depth(member, depth + 1)));
                }
                Self::Record(members)
            }
            Some(_) => Self::Numbers {
                int: parse::<i64>(value).is_some(),
                unsigned: parse::<u64>(value).is_some(),
                float: !would_round(value),
            },
        }
    }

    /// Makes it hold the values of another type too.
    pub(super) fn widen(&mut self, other: Self) {
        match (&mut *self, other) {
            (_, Self::Null) | (Self::Boolean, Self::Boolean) => {}
            (Self::Null, other) => *self = other,
            (
                Self::Numbers {
                    int,
                    unsigned,
                    float,
                },
                Self::Numbers {
                    int: i,
                    unsigned: u,
                    float: f,
                },
            ) => {
                (*int, *unsigned, *float) = (*int && i, *unsigned && u, *float && f);
            }
            (Self::List(items), Self::List(others)) => items.widen(*others),
            (Self::Record(members), Self::Record(others)) => {
                for (key, other) in others {
                    match members.iter_mut().find(|(known, _)| *known == key) {
                        Some((_, member)) => member.widen(other),
                        None => members.push((key, other)),
                    }
                }
                if members.len() > MOST_MEMBERS {
                    *self = Self::Text;
                }
            }
            _ => *self = Self::Text,
        }
    }

    /// An array of values that it holds. `None` is a null.
    pub(super) fn array(&self, values: &[Option<&[u8]>]) -> ArrayRef {
        match self {
            Self::Boolean => Arc::new(BooleanArray::from(parsed(values))),
            Self::Numbers { int: true, .. } => Arc::new(Int64Array::from(parsed(values))),
            Self::Numbers { unsigned: true, .. } => Arc::new(UInt64Array::from(parsed(values))),
            Self::Numbers { float: true, .. } => Arc::new(Float64Array::from(parsed(values))),
            Self::List(items) => lists(items, values),
            // Parquet has no struct without fields.
            Self::Record(members) if !members.is_empty() => records(members, values),
            _ => {
                let mut texts = Texts::with_capacity(values.len(), 0);
                for value in values {
                    match value {
                        Some(value) => texts.push(&json::content(value)),
                        None => texts.push_null(),
                    }
                }
                texts.finish()
            }
        }
    }
}

pub(super) fn unless_null(value: &[u8]) -> Option<&[u8]> {
    (value != b"null").then_some(value)
}

fn parse<N: FromStr>(text: &[u8]) -> Option<N> {
    str::from_utf8(text).ok()?.parse().ok()
}

fn parsed<N: FromStr>(values: &[Option<&[u8]>]) -> Vec<Option<N>> {
    values.iter().map(|value| parse((*value)?)).collect()
}

fn nulls_of(values: &[Option<&[u8]>]) -> Option<NullBuffer> {
    Some(values.iter().map(Option::is_some).collect())
}

fn lists(item_type: &ValueType, values: &[Option<&[u8]>]) -> ArrayRef {
    let mut items = Vec::new();
    let lengths = values.iter().map(|list| {
        let before = items.len();
        items.extend(json::members(list.unwrap_or_default()).map(|(_, item)| unless_null(item)));
        items.len() - before
    });
    let offsets = OffsetBuffer::from_lengths(Vec::from_iter(lengths));
    let items = item_type.array(&items);
    let field = Field::new_list_field(items.data_type().clone(), true);
    Arc::new(ListArray::new(
        field.into(),
        offsets,
        items,
        nulls_of(values),
    ))
}

fn records(members: &[(Vec<u8>, ValueType)], values: &[Option<&[u8]>]) -> ArrayRef {
    let mut columns = vec![vec![None; values.len()]; members.len()];
    for (row, record) in values.iter().enumerate() {
        for (key, value) in json::members(record.unwrap_or_default()) {
            if let Some(position) = members.iter().position(|(known, _)| **known == *key) {
                columns[position][row] = unless_null(value);
            }
        }
    }
    let mut fields = Vec::new();
    let mut arrays = Vec::new();
    for ((key, member_type), column) in members.iter().zip(columns) {
        let array = member_type.array(&column);
        fields.push(Field::new(
            String::from_utf8_lossy(key),
            array.data_type().clone(),
            true,
        ));
        arrays.push(array);
    }
    Arc::new(StructArray::new(fields.into(), arrays, nulls_of(values)))
}

/// Whether a number has digits that a float would lose, or is beyond all floats. Programs write floats
/// with up to 17 digits, of which the last need not be exact.
pub(super) fn would_round(number: &[u8]) -> bool {
    const ALWAYS_EXACT: usize = 15;
    const FLOAT_DIGITS: usize = 17;
    let has_exponent = memchr::memchr2(b'e', b'E', number);
    if number.len() <= ALWAYS_EXACT && has_exponent.is_none() {
        return false;
    }
    let mantissa = number[..has_exponent.unwrap_or(number.len())].iter();
    let digits: String = mantissa
        .filter(|byte| byte.is_ascii_digit())
        .map(|&digit| char::from(digit))
        .collect();
    let significant = digits.trim_matches('0').len();
    let float = parse::<f64>(number).unwrap_or(f64::NAN).abs();
    if has_exponent.is_none() && !number.contains(&b'.') {
        return format!("{float:.0}") != digits.trim_start_matches('0') && significant > 0;
    }
    significant > FLOAT_DIGITS || !float.is_finite() || float == 0.0 && significant > 0
}
