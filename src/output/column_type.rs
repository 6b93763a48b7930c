//! The type of an output's column: the narrowest that holds all of its values.

use std::str::FromStr;

use crate::format::json;
use crate::format::value::Value;

/// Other programs read no deeper tables. What is deeper is written as JSON in a string.
const DEEPEST: usize = 20;
/// An object with more keys is a map, and no record.
const MOST_MEMBERS: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum ColumnType {
    /// It has shown no value.
    #[default]
    Null,
    Boolean,
    /// They fit 64 bits: with a sign, unless some are huge.
    Integer {
        has_negative: bool,
        has_huge: bool,
    },
    Float,
    Bytes,
    List(Box<ColumnType>),
    Record(Vec<(Vec<u8>, ColumnType)>),
    /// It holds any value, by its spelling.
    Text,
}

impl ColumnType {
    pub(crate) const INTEGER: Self = Self::Integer {
        has_negative: false,
        has_huge: false,
    };

    /// Makes it hold one more value.
    pub(crate) fn widen(&mut self, value: Value<'_>) {
        self.widen_at(0, value);
    }

    fn widen_at(&mut self, depth: usize, value: Value<'_>) {
        if *self == Self::Null {
            *self = Self::narrowest_like(value);
        }
        match (&mut *self, value) {
            (_, Value::Missing | Value::Null) | (Self::Text, _) => {}
            (Self::Boolean, Value::Boolean(_)) | (Self::Bytes, Value::Bytes(_)) => {}
            (Self::Float, Value::Number(_)) => {}
            (Self::Integer { .. }, Value::Number(number)) => self.widen_integer(number),
            (Self::List(items), Value::Nested(list @ [b'[', ..])) if depth < DEEPEST => {
                json::each_member(list, |_, item| items.widen_at(depth + 1, item));
            }
            (Self::Record(members), Value::Nested(object @ [b'{', ..])) if depth < DEEPEST => {
                json::each_member(object, |key, member| {
                    let position = members.iter().position(|(own, _)| own == key);
                    if position.is_none() && members.len() <= MOST_MEMBERS {
                        members.push((key.to_vec(), Self::Null));
                    }
                    let position = position.unwrap_or(members.len() - 1);
                    members[position].1.widen_at(depth + 1, member);
                });
                if members.len() > MOST_MEMBERS {
                    *self = Self::Text;
                }
            }
            _ => *self = Self::Text,
        }
    }

    fn narrowest_like(value: Value<'_>) -> Self {
        match value {
            Value::Missing | Value::Null => Self::Null,
            Value::Boolean(_) => Self::Boolean,
            Value::Number(_) => Self::INTEGER,
            Value::Word(_) | Value::Text(_) => Self::Text,
            Value::Bytes(_) => Self::Bytes,
            Value::Nested([b'[', ..]) => Self::List(Box::default()),
            Value::Nested(_) => Self::Record(Vec::new()),
        }
    }

    fn widen_integer(&mut self, number: &[u8]) {
        let Self::Integer {
            has_negative,
            has_huge,
        } = self
        else {
            return;
        };
        if !is_integer(number) {
            *self = Self::Float;
            return;
        }
        let is_huge = parse::<i64>(number).is_none();
        *has_negative |= number.starts_with(b"-");
        *has_huge |= is_huge;
        if *has_negative && *has_huge || is_huge && parse::<u64>(number).is_none() {
            *self = Self::Text;
        }
    }
}

/// Whether a [`Value::Number`] has neither a point nor an exponent.
fn is_integer(number: &[u8]) -> bool {
    let digits = number.strip_prefix(b"-").unwrap_or(number);
    digits.iter().all(u8::is_ascii_digit)
}

/// Whether text is a whole number that a float would round.
pub(crate) fn is_too_long_for_float(text: &[u8]) -> bool {
    const ALWAYS_EXACT: usize = 15;
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    let zeros = digits.iter().take_while(|&&digit| digit == b'0').count();
    let digits = &digits[zeros..];
    digits.len() > ALWAYS_EXACT
        && is_integer(digits)
        && parse::<f64>(digits).is_some_and(|float| format!("{float:.0}").as_bytes() != digits)
}

pub(crate) fn parse<N: FromStr>(text: &[u8]) -> Option<N> {
    str::from_utf8(text).ok()?.parse().ok()
}
