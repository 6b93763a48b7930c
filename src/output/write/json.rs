//! Writes a table as JSON Lines, or as one JSON list.

use std::io::Write;

use arrow_array::{Array, ArrayRef, BinaryArray, RecordBatch};
use arrow_schema::Field;

use super::csv::{all_text, texts};
use super::{Piece, Writer};
use crate::error::Error;
use crate::format::arrays::{Texts, plain_strings};
use crate::format::columns::{Kind, is_sparse};
use crate::format::json;
use crate::format::values::push_json;
use crate::text::{characters, count_bytes, steers_terminal};

#[derive(Default)]
pub(super) struct ListWriter {
    has_rows: bool,
}

impl Writer for ListWriter {
    /// Each object comes after a comma, in whose place the first gets the list's bracket.
    fn write(&mut self, mut piece: Piece, out: &mut dyn Write) -> Result<(), Error> {
        if let (Some(comma), false) = (piece.bytes.first_mut(), self.has_rows) {
            *comma = b'[';
            self.has_rows = true;
        }
        out.write_all(&piece.bytes)?;
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> Result<(), Error> {
        Ok(out.write_all(if self.has_rows { b"\n]\n" } else { b"[\n]\n" })?)
    }
}

/// What one column adds to each object.
struct Members {
    /// `, "key": `, and the opening quote of a string that is taken as it stands.
    before: Vec<u8>,
    /// A null is a row without the key.
    values: BinaryArray,
    is_quoted: bool,
}

impl Members {
    fn of(field: &Field, array: &ArrayRef) -> Self {
        let kind = Kind::of(field);
        let mut key = Vec::new();
        json::push_string(field.name().as_bytes(), &mut key);
        let mut before = b", ".to_vec();
        push_harmless(&key, &mut before);
        before.extend_from_slice(b": ");
        let plain = plain_strings(array).filter(|strings| {
            let writes_nulls = strings.null_count() > 0 && !is_sparse(field);
            kind == Kind::Typed && !writes_nulls && json::needs_no_escapes(all_text(strings))
        });
        let is_quoted = plain.is_some();
        before.extend(is_quoted.then_some(b'"'));
        let values = plain.unwrap_or_else(|| spelled(kind, array, is_sparse(field)));
        Self {
            before,
            values,
            is_quoted,
        }
    }
}

fn spelled(kind: Kind, array: &ArrayRef, is_sparse: bool) -> BinaryArray {
    if array.data_type().is_integer() && array.null_count() == 0 {
        return texts(kind, array);
    }
    let mut values = Texts::with_capacity(array.len(), 0);
    let mut value = Vec::new();
    for row in 0..array.len() {
        if is_sparse && array.is_null(row) {
            values.push_null();
            continue;
        }
        value.clear();
        push_json(kind, array, row, &mut value);
        values.push_with(|out| push_harmless(&value, out));
    }
    values.into_bytes()
}

/// Adds a value with its infinities as strings, and escapes what JSON allows in a string but a terminal would obey.
fn push_harmless(value: &[u8], out: &mut Vec<u8>) {
    if count_bytes(value, |byte| (byte == b'I') | (byte > b'~')) == 0 {
        return out.extend_from_slice(value);
    }
    let mut finite = Vec::new();
    json::push_finite(value, &mut finite);
    for character in characters(&finite) {
        // A tab is between values.
        match steers_terminal(character) && character != '\t' {
            true => out.extend(format!("\\u{:04x}", u32::from(character)).bytes()),
            false => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
}

pub(super) fn objects(table: &RecordBatch, before: &[u8], after: &[u8]) -> Vec<u8> {
    let columns = table.schema_ref().fields().iter().zip(table.columns());
    let columns = Vec::from_iter(columns.map(|(field, array)| Members::of(field, array)));
    let rows = table.num_rows();
    let sizes = columns
        .iter()
        .map(|members| all_text(&members.values).len() + rows * (members.before.len() + 1));
    let mut out = Vec::with_capacity(sizes.sum::<usize>() + 4 * rows);
    for row in 0..rows {
        out.extend_from_slice(before);
        out.push(b'{');
        let mut skipped = ", ".len();
        for members in columns
            .iter()
            .filter(|members| members.values.is_valid(row))
        {
            out.extend_from_slice(&members.before[std::mem::take(&mut skipped)..]);
            out.extend_from_slice(members.values.value(row));
            if members.is_quoted {
                out.push(b'"');
            }
        }
        out.push(b'}');
        out.extend_from_slice(after);
    }
    out
}
