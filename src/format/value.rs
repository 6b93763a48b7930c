//! The values of a table's columns, with their types.

use std::borrow::Cow;

/// One value, in any format.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value<'v> {
    /// The entry has no such column.
    Missing,
    /// NaN is null too.
    Null,
    Boolean(bool),
    /// As JSON spells it, or [`INFINITY`] with or without a minus.
    Number(&'v [u8]),
    /// Text of our own making that no format needs to quote, such as a board.
    Word(&'v [u8]),
    /// It need not be UTF-8.
    Text(&'v [u8]),
    Bytes(&'v [u8]),
    /// A list or an object, as JSON on one line. It may have [`INFINITY`] among its numbers.
    Nested(&'v [u8]),
}

/// As Python writes it in JSON.
pub(crate) const INFINITY: &[u8] = b"Infinity";

impl<'v> Value<'v> {
    pub(crate) fn is_null(self) -> bool {
        matches!(self, Self::Missing | Self::Null)
    }

    /// Its spelling, without quotes. A null has none.
    #[inline]
    pub(crate) fn text(self) -> &'v [u8] {
        match self {
            Self::Missing | Self::Null => b"",
            Self::Boolean(true) => b"true",
            Self::Boolean(false) => b"false",
            Self::Number(text)
            | Self::Word(text)
            | Self::Text(text)
            | Self::Bytes(text)
            | Self::Nested(text) => text,
        }
    }
}

/// The first byte of each stored value. From `NUMBER` on, a length and the text follow it.
const MISSING: u8 = 0;
const NULL: u8 = 1;
const FALSE: u8 = 2;
const TRUE: u8 = 3;
const NUMBER: u8 = 4;
const WORD: u8 = 5;
const TEXT: u8 = 6;
const BYTES: u8 = 7;
const NESTED: u8 = 8;

/// Consecutive values of one column, end to end in one buffer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Values {
    bytes: Vec<u8>,
    count: usize,
}

impl Values {
    /// Takes back what [`Self::as_bytes`] gave.
    pub(crate) fn from_bytes(bytes: Vec<u8>, count: usize) -> Self {
        Self { bytes, count }
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    /// Makes room for this many more values of about one length.
    pub(crate) fn reserve(&mut self, count: usize, length: usize) {
        self.bytes.reserve(count * (1 + size_of::<u32>() + length));
    }

    #[inline]
    pub(crate) fn push(&mut self, value: Value<'_>) {
        let tag = match value {
            Value::Missing => MISSING,
            Value::Null => NULL,
            Value::Boolean(false) => FALSE,
            Value::Boolean(true) => TRUE,
            Value::Number(_) => NUMBER,
            Value::Word(_) => WORD,
            Value::Text(_) => TEXT,
            Value::Bytes(_) => BYTES,
            Value::Nested(_) => NESTED,
        };
        if tag >= NUMBER {
            return self.push_spelled(tag, |out| out.extend_from_slice(value.text()));
        }
        self.bytes.push(tag);
        self.count += 1;
    }

    /// Adds the [`Value::Word`] that `spell` appends.
    #[inline]
    pub(crate) fn push_word(&mut self, spell: impl FnOnce(&mut Vec<u8>)) {
        self.push_spelled(WORD, spell);
    }

    #[inline]
    pub(crate) fn push_integer(&mut self, number: impl itoa::Integer) {
        self.push(Value::Number(itoa::Buffer::new().format(number).as_bytes()));
    }

    /// No value is near 4 GiB long, since no document, page or buffer is.
    #[inline]
    fn push_spelled(&mut self, tag: u8, spell: impl FnOnce(&mut Vec<u8>)) {
        self.bytes.extend_from_slice(&[tag, 0, 0, 0, 0]);
        let start = self.bytes.len();
        spell(&mut self.bytes);
        let length = (self.bytes.len() - start) as u32;
        self.bytes[start - size_of::<u32>()..start].copy_from_slice(&length.to_le_bytes());
        self.count += 1;
    }

    /// Adds missing values until there are `count`.
    pub(crate) fn pad_to(&mut self, count: usize) {
        let lacking = count.saturating_sub(self.count);
        self.bytes.resize(self.bytes.len() + lacking, MISSING);
        self.count += lacking;
    }

    pub(crate) fn iter(&self) -> ValueReader<'_> {
        ValueReader(&self.bytes)
    }

    /// The values at some indices, which are in order and may be repeated.
    pub(crate) fn at(&self, indices: &[u32]) -> impl Iterator<Item = Value<'_>> {
        let mut reader = self.iter();
        let mut passed = 0;
        let mut value = Value::Missing;
        indices.iter().map(move |&index| {
            while passed <= index {
                value = reader.read();
                passed += 1;
            }
            value
        })
    }
}

/// Goes through [`Values`] in order.
#[derive(Clone)]
pub(crate) struct ValueReader<'v>(&'v [u8]);

impl<'v> ValueReader<'v> {
    /// After the last value, all are missing.
    #[inline]
    pub(crate) fn read(&mut self) -> Value<'v> {
        self.next().unwrap_or(Value::Missing)
    }

    #[inline]
    fn text(&mut self) -> Option<&'v [u8]> {
        let (length, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        self.0.split_off(..u32::from_le_bytes(*length) as usize)
    }
}

impl<'v> Iterator for ValueReader<'v> {
    type Item = Value<'v>;

    #[inline]
    fn next(&mut self) -> Option<Value<'v>> {
        Some(match *self.0.split_off_first()? {
            MISSING => Value::Missing,
            NULL => Value::Null,
            FALSE => Value::Boolean(false),
            TRUE => Value::Boolean(true),
            NUMBER => Value::Number(self.text()?),
            WORD => Value::Word(self.text()?),
            TEXT => Value::Text(self.text()?),
            BYTES => Value::Bytes(self.text()?),
            _ => Value::Nested(self.text()?),
        })
    }
}

/// A float as a [`Value::Number`] has it, with its point even if it is whole. `None` for NaN.
pub(crate) fn float_text<F: Copy + std::fmt::Debug + Into<f64>>(number: F) -> Option<String> {
    let text = format!("{number:?}").replace("inf", "Infinity");
    (!number.into().is_nan()).then_some(text)
}

/// Bytes that are no text, such as a UUID's, are spelled in hexadecimal.
pub(crate) fn text_of_bytes(bytes: &[u8]) -> Cow<'_, [u8]> {
    if str::from_utf8(bytes).is_ok() {
        return bytes.into();
    }
    let pairs = bytes.iter().map(|byte| format!("{byte:02x}"));
    pairs.collect::<String>().into_bytes().into()
}
