//! The values of an array, from bytes and back, in any width and byte order.

use std::borrow::Cow;

use half::f16;

/// The bytes of one character in a NumPy string.
pub(super) const CHARACTER: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ElementKind {
    Signed,
    Unsigned,
    Float,
    /// Bytes, padded with zeros.
    Bytes,
    /// UTF-32, padded with zeros.
    Unicode,
}

/// What a numeric element holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    Whole(i64),
    /// NaN, which is how a float says that a cell is empty.
    Missing,
    /// A fraction or an infinity.
    Other,
}

/// The type of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Element {
    pub(super) kind: ElementKind,
    /// In bytes. It is never 0, and at most 8 for a number.
    pub(crate) size: usize,
    pub(super) is_big_endian: bool,
}

impl Element {
    pub(crate) fn is_text(self) -> bool {
        matches!(self.kind, ElementKind::Bytes | ElementKind::Unicode)
    }

    /// The type as a header spells it, such as `<i8`.
    pub(crate) fn descriptor(self) -> String {
        let order = if self.size == 1 || self.kind == ElementKind::Bytes {
            '|'
        } else if self.is_big_endian {
            '>'
        } else {
            '<'
        };
        match self.kind {
            ElementKind::Signed => format!("{order}i{}", self.size),
            ElementKind::Unsigned => format!("{order}u{}", self.size),
            ElementKind::Float => format!("{order}f{}", self.size),
            ElementKind::Bytes => format!("{order}S{}", self.size),
            ElementKind::Unicode => format!("{order}U{}", self.size / CHARACTER),
        }
    }

    /// Reads consecutive numbers.
    pub(crate) fn numbers(self, bytes: &[u8]) -> impl Iterator<Item = Number> {
        let elements = bytes.chunks_exact(self.size);
        elements.map(move |element| self.number(element))
    }

    #[inline]
    fn number(self, bytes: &[u8]) -> Number {
        let bits = self.bits(bytes);
        let unused = 64 - 8 * self.size;
        match (self.kind, self.size) {
            (ElementKind::Signed, _) => Number::Whole((bits << unused).cast_signed() >> unused),
            (ElementKind::Float, 2) => from_float(f16::from_bits(bits as u16).into()),
            (ElementKind::Float, 4) => from_float(f32::from_bits(bits as u32).into()),
            (ElementKind::Float, _) => from_float(f64::from_bits(bits)),
            _ => Number::Whole(bits.try_into().unwrap_or(i64::MAX)),
        }
    }

    pub(crate) fn push_number(self, number: u8, out: &mut Vec<u8>) {
        let bits = match (self.kind, self.size) {
            (ElementKind::Float, 2) => f16::from(number).to_bits().into(),
            (ElementKind::Float, 4) => f32::from(number).to_bits().into(),
            (ElementKind::Float, _) => f64::from(number).to_bits(),
            _ => number.into(),
        };
        self.push_bits(bits, self.size, out);
    }

    /// Reads a string, without its padding.
    pub(super) fn text(self, bytes: &[u8]) -> Cow<'_, [u8]> {
        let last = bytes.iter().rposition(|&byte| byte != 0);
        let length = last.map_or(0, |last| last + 1);
        if self.kind == ElementKind::Bytes {
            return Cow::Borrowed(&bytes[..length]);
        }
        let count = length.div_ceil(CHARACTER);
        let mut text = String::with_capacity(count);
        for code in &bytes.as_chunks::<CHARACTER>().0[..count] {
            let character = char::from_u32(self.bits(code) as u32);
            text.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
        }
        Cow::Owned(text.into_bytes())
    }

    /// Adds an ASCII string and its padding. False if it is too long for the type.
    #[must_use]
    pub(crate) fn push_text(self, text: &[u8], out: &mut Vec<u8>) -> bool {
        let width = match self.kind {
            ElementKind::Unicode => CHARACTER,
            _ => 1,
        };
        if text.len() * width > self.size {
            return false;
        }
        let end = out.len() + self.size;
        for &byte in text {
            self.push_bits(byte.into(), width, out);
        }
        out.resize(end, 0);
        true
    }

    #[inline]
    fn bits(self, bytes: &[u8]) -> u64 {
        if self.is_big_endian {
            bytes.iter().fold(0, shift_in)
        } else {
            bytes.iter().rfold(0, shift_in)
        }
    }

    fn push_bits(self, bits: u64, width: usize, out: &mut Vec<u8>) {
        if self.is_big_endian {
            out.extend_from_slice(&bits.to_be_bytes()[8 - width..]);
        } else {
            out.extend_from_slice(&bits.to_le_bytes()[..width]);
        }
    }
}

#[inline]
fn shift_in(bits: u64, byte: &u8) -> u64 {
    bits << 8 | u64::from(*byte)
}

#[inline]
fn from_float(value: f64) -> Number {
    let whole = value as i64;
    if whole as f64 == value {
        Number::Whole(whole)
    } else if value.is_nan() {
        Number::Missing
    } else {
        Number::Other
    }
}
