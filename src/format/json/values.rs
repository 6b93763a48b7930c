//! Single values, as their JSON text. All that are given here are valid, or have Python's `NaN` and `Infinity`.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::syntax::{string_end, value_end};
use crate::text::{characters, count_bytes};

pub(crate) const INFINITY: &[u8] = b"Infinity";

/// What a string stands for, nothing for a null, and the text of anything else.
pub(crate) fn content(value: &[u8]) -> Cow<'_, [u8]> {
    match value {
        b"null" => Cow::default(),
        [b'"', inner @ .., b'"'] => {
            let unescaped = inner
                .contains(&b'\\')
                .then(|| serde_json::from_slice::<String>(value).ok());
            unescaped
                .flatten()
                .map_or(inner.into(), |text| text.into_bytes().into())
        }
        _ => value.into(),
    }
}

pub(crate) fn is_one_value(text: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(text).is_ok()
}

/// The keys and the values in an object, or the items of a list, whose keys are empty.
pub(crate) fn members(container: &[u8]) -> impl Iterator<Item = (Cow<'_, [u8]>, &[u8])> {
    let has_keys = container.starts_with(b"{");
    let mut at = if has_keys || container.starts_with(b"[") {
        1
    } else {
        container.len()
    };
    let mut next_value = move || {
        let is_between = |byte: &&u8| byte.is_ascii_whitespace() || b",:".contains(byte);
        let start = at + container.get(at..)?.iter().take_while(is_between).count();
        at = value_end(container, start)?;
        Some(&container[start..at])
    };
    std::iter::from_fn(move || {
        let key = if has_keys {
            content(next_value()?)
        } else {
            Cow::default()
        };
        Some((key, next_value()?))
    })
}

/// Whether text can stand between quotes as it is.
#[inline]
pub(crate) fn needs_no_escapes(text: &[u8]) -> bool {
    count_bytes(text, |byte| {
        !(b' '..=b'~').contains(&byte) | (byte == b'"') | (byte == b'\\')
    }) == 0
}

pub(crate) fn push_string(text: &[u8], out: &mut Vec<u8>) {
    if needs_no_escapes(text) {
        out.push(b'"');
        out.extend_from_slice(text);
        return out.push(b'"');
    }
    let text: String = characters(text).collect();
    serde_json::to_writer(out, &text).expect("memory can be written to");
}

/// Adds a value without its line ends and the indents after them, and with null for NaN.
pub(crate) fn push_on_one_line(value: &[u8], out: &mut Vec<u8>) {
    if value.starts_with(b"\"") || memchr::memchr3(b'\n', b'\r', b'N', value).is_none() {
        return out.extend_from_slice(value);
    }
    outside_strings(value, out, |rest| match rest {
        [b'N', b'a', b'N', ..] => Some((3, b"null")),
        [b'\n' | b'\r', ..] => Some((rest.len() - rest.trim_ascii_start().len(), b"")),
        _ => None,
    });
}

/// Adds a value with its infinities as strings, since JSON has no such numbers.
pub(crate) fn push_finite(value: &[u8], out: &mut Vec<u8>) {
    outside_strings(value, out, |rest| match rest {
        [b'I', ..] => Some((INFINITY.len(), b"\"Infinity\"")),
        [b'-', b'I', ..] => Some((1 + INFINITY.len(), b"\"-Infinity\"")),
        _ => None,
    });
}

/// Copies a value. At each place outside its strings, `replace` may give a length and what is to stand for it.
fn outside_strings(
    mut value: &[u8],
    out: &mut Vec<u8>,
    replace: impl Fn(&[u8]) -> Option<(usize, &'static [u8])>,
) {
    while let Some(&byte) = value.first() {
        let kept = if byte == b'"' {
            string_end(value, 0)
        } else {
            1
        };
        let (length, text) = replace(value).unwrap_or((kept, &value[..kept]));
        out.extend_from_slice(text);
        value = value.get(length..).unwrap_or_default();
    }
}
