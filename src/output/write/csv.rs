//! Writes a table as CSV. Each column is spelled by itself, and most text is taken as it stands.

use std::io::Write;

use arrow_array::{Array, ArrayRef, BinaryArray, RecordBatch, downcast_integer_array};
use memchr::memchr2;

use super::{Piece, Writer};
use crate::error::Error;
use crate::format::arrays::{Texts, plain_strings};
use crate::format::columns::Kind;
use crate::format::rows::csv::could_be_formula;
use crate::format::values::push_text;

pub(super) struct CsvWriter {
    delimiter: u8,
    has_header: bool,
}

impl CsvWriter {
    pub(super) fn new(delimiter: u8) -> Self {
        let has_header = false;
        Self {
            delimiter,
            has_header,
        }
    }
}

impl Writer for CsvWriter {
    fn write(&mut self, piece: Piece, out: &mut dyn Write) -> Result<(), Error> {
        if !std::mem::replace(&mut self.has_header, true) {
            let mut header = Vec::new();
            for field in piece.table.schema_ref().fields() {
                push_field(field.name().as_bytes(), self.delimiter, &mut header);
                header.push(self.delimiter);
            }
            end_row(0, &mut header);
            out.write_all(&header)?;
        }
        out.write_all(&piece.bytes)?;
        Ok(())
    }
}

pub(super) fn rows(table: &RecordBatch, delimiter: u8) -> Vec<u8> {
    let columns = table.schema_ref().fields().iter().zip(table.columns());
    let columns =
        Vec::from_iter(columns.map(|(field, array)| fields(Kind::of(field), array, delimiter)));
    let sizes = columns
        .iter()
        .map(|fields| all_text(fields).len() + fields.len());
    let mut out = Vec::with_capacity(sizes.sum());
    for row in 0..table.num_rows() {
        let start = out.len();
        for fields in &columns {
            out.extend_from_slice(fields.value(row));
            out.push(delimiter);
        }
        end_row(start, &mut out);
    }
    out
}

/// Puts a line end in place of the last delimiter of the row at `start`.
#[inline]
fn end_row(start: usize, out: &mut Vec<u8>) {
    out.pop();
    // Readers skip an empty line.
    if out.len() == start {
        out.extend_from_slice(b"\"\"");
    }
    out.push(b'\n');
}

/// The bytes of all the values, end to end.
pub(super) fn all_text(texts: &BinaryArray) -> &[u8] {
    let offsets = texts.offsets();
    &texts.value_data()[offsets[0] as usize..offsets[texts.len()] as usize]
}

/// The text of each value. That of a null is empty.
pub(crate) fn texts(kind: Kind, array: &ArrayRef) -> BinaryArray {
    if let Some(strings) =
        plain_strings(array).filter(|strings| kind != Kind::Json && strings.null_count() == 0)
    {
        return strings;
    }
    let mut texts = Texts::with_capacity(array.len(), 0);
    downcast_integer_array!(
        array => for number in array {
            let mut digits = itoa::Buffer::new();
            texts.push(number.map_or("", |number| digits.format(number)).as_bytes());
        },
        _ => for row in 0..array.len() {
            texts.push_with(|out| push_text(kind, array.as_ref(), row, out));
        }
    );
    texts.into_bytes()
}

fn fields(kind: Kind, array: &ArrayRef, delimiter: u8) -> BinaryArray {
    let texts = texts(kind, array);
    let is_plain = |text: &[u8]| !could_be_formula(text) && text.trim_ascii() == text;
    if array.data_type().is_numeric()
        || !has_syntax(all_text(&texts), delimiter) && texts.iter().flatten().all(is_plain)
    {
        return texts;
    }
    let mut fields = Texts::with_capacity(texts.len(), all_text(&texts).len() + 2 * texts.len());
    for text in texts.iter().flatten() {
        fields.push_with(|out| push_field(text, delimiter, out));
    }
    fields.into_bytes()
}

#[inline]
fn has_syntax(text: &[u8], delimiter: u8) -> bool {
    memchr2(delimiter, b'"', text).is_some() || memchr2(b'\n', b'\r', text).is_some()
}

/// Text that a spreadsheet would run gets a `'`, which reading takes off again. A number needs none.
fn push_field(text: &[u8], delimiter: u8, out: &mut Vec<u8>) {
    let is_number =
        || str::from_utf8(text.trim_ascii()).is_ok_and(|text| text.parse::<f64>().is_ok());
    let needs_quotes = has_syntax(text, delimiter) || text.trim_ascii() != text;
    let quote: &[u8] = if needs_quotes { b"\"" } else { b"" };
    out.extend_from_slice(quote);
    if could_be_formula(text) && !is_number() {
        out.push(b'\'');
    }
    for part in text.split_inclusive(|&byte| byte == b'"') {
        out.extend_from_slice(part);
        if part.ends_with(b"\"") {
            out.push(b'"');
        }
    }
    out.extend_from_slice(quote);
}
