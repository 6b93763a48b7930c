//! Writes a table as JSON Lines, or as one JSON list.

use std::io::Write;

use crate::format::value::{INFINITY, Value, text_of_bytes};
use crate::output::losses::{Loss, Losses, Lost};
use crate::output::part::{TablePart, TextFormat};
use crate::text::{characters, count_bytes, is_plain, steers_terminal};

pub(super) const JSON_LINES: TextFormat = TextFormat {
    head: |_| Vec::new(),
    rows: |part, out, losses| objects(part, b"", b"\n", out, losses),
    separator: b"",
    tail: b"",
};

pub(super) const JSON_LIST: TextFormat = TextFormat {
    head: |_| b"[".to_vec(),
    rows: |part, out, losses| objects(part, b",\n", b"", out, losses),
    separator: b",",
    tail: b"\n]\n",
};

fn objects(part: &TablePart, before: &[u8], after: &[u8], out: &mut Vec<u8>, losses: &mut Losses) {
    let mut columns = Vec::new();
    for column in &part.columns {
        let mut key = Vec::from(if columns.is_empty() { "" } else { ", " });
        write_string(column.name.as_bytes(), &mut key);
        key.extend_from_slice(b": ");
        columns.push((key, column.values.iter(), Lost::new()));
    }
    for _ in 0..part.rows {
        out.extend_from_slice(before);
        out.push(b'{');
        for (key, values, lost) in &mut columns {
            out.extend_from_slice(key);
            write_value(values.read(), out, lost);
        }
        out.push(b'}');
        out.extend_from_slice(after);
    }
    for (column, (_, _, lost)) in part.columns.iter().zip(columns) {
        losses.add(&column.name, lost);
    }
}

pub(crate) fn write_value(value: Value<'_>, out: &mut Vec<u8>, lost: &mut Lost) {
    match value {
        Value::Missing | Value::Null => out.extend_from_slice(b"null"),
        Value::Number(number) if number.ends_with(INFINITY) => {
            lost.insert(Loss::Infinity);
            out.extend_from_slice(b"null");
        }
        Value::Boolean(_) | Value::Number(_) => out.extend_from_slice(value.text()),
        Value::Word(word) => write_plain_string(word, out),
        Value::Text(text) => {
            lost.extend(str::from_utf8(text).is_err().then_some(Loss::NotUtf8));
            write_string(text, out);
        }
        Value::Bytes(bytes) => {
            let text = text_of_bytes(bytes);
            lost.extend((*text != *bytes).then_some(Loss::Hexadecimal));
            write_string(&text, out);
        }
        Value::Nested(json) => {
            lost.extend(str::from_utf8(json).is_err().then_some(Loss::NotUtf8));
            write_harmless(&without_infinities(json, lost), out);
        }
    }
}

pub(crate) fn write_string(text: &[u8], out: &mut Vec<u8>) {
    if is_plain(text) && count_bytes(text, |byte| (byte == b'"') | (byte == b'\\')) == 0 {
        return write_plain_string(text, out);
    }
    let string = serde_json::Value::from(characters(text).collect::<String>());
    write_harmless(string.to_string().as_bytes(), out);
}

fn write_plain_string(text: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    out.extend_from_slice(text);
    out.push(b'"');
}

/// Escapes what JSON allows in a string, but a terminal would obey. A tab is between values.
fn write_harmless(json: &[u8], out: &mut Vec<u8>) {
    for character in characters(json) {
        // Writing to a vector cannot fail.
        let _ = match steers_terminal(character) && character != '\t' {
            true => write!(out, "\\u{:04x}", u32::from(character)),
            false => write!(out, "{character}"),
        };
    }
}

fn without_infinities(mut json: &[u8], lost: &mut Lost) -> Vec<u8> {
    let mut finite = Vec::with_capacity(json.len());
    let mut is_in_string = false;
    while let Some(&byte) = json.first() {
        let unsigned = json.strip_prefix(b"-").unwrap_or(json);
        if let Some(rest) = unsigned.strip_prefix(INFINITY).filter(|_| !is_in_string) {
            lost.insert(Loss::Infinity);
            finite.extend_from_slice(b"null");
            json = rest;
            continue;
        }
        is_in_string ^= byte == b'"';
        let (passed, rest) = json.split_at(json.len().min(if byte == b'\\' { 2 } else { 1 }));
        finite.extend_from_slice(passed);
        json = rest;
    }
    finite
}
