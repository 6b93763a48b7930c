//! Writes a table as CSV.

use crate::format::value::{INFINITY, Value, text_of_bytes};
use crate::output::csv::Quoter;
use crate::output::losses::{Loss, Losses, Lost};
use crate::output::part::{TablePart, TextFormat};

pub(super) const CSV: TextFormat = TextFormat {
    head,
    rows,
    separator: b"",
    tail: b"",
};

fn head(names: &[&str]) -> Vec<u8> {
    let mut quoter = Quoter::default();
    let mut header = Vec::new();
    for name in names {
        quoter.field(name.as_bytes(), &mut header);
        header.push(b',');
    }
    header.pop();
    header.push(b'\n');
    header
}

fn rows(part: &TablePart, out: &mut Vec<u8>, losses: &mut Losses) {
    let mut quoter = Quoter::default();
    let columns = part.columns.iter();
    let mut columns: Vec<_> = columns
        .map(|column| (column, column.values.iter(), Lost::new()))
        .collect();
    for _ in 0..part.rows {
        let start = out.len();
        for (column, values, lost) in &mut columns {
            match values.read() {
                Value::Text(remark) if !column.is_own => quoter.field(remark, out),
                value => write_value(value, &mut quoter, out, lost),
            }
            out.push(b',');
        }
        out.truncate(start.max(out.len().saturating_sub(1)));
        // Readers skip an empty line.
        if out.len() == start {
            out.extend_from_slice(b"\"\"");
        }
        out.push(b'\n');
    }
    for (column, _, lost) in columns {
        losses.add(&column.name, lost);
    }
}

#[inline(always)]
fn write_value(value: Value<'_>, quoter: &mut Quoter, out: &mut Vec<u8>, lost: &mut Lost) {
    match value {
        Value::Text(text) | Value::Nested(text) => quoter.exact_field(text, out, lost),
        Value::Bytes(bytes) => {
            let text = text_of_bytes(bytes);
            lost.extend((*text != *bytes).then_some(Loss::Hexadecimal));
            quoter.exact_field(&text, out, lost);
        }
        Value::Number(number) if number.ends_with(INFINITY) => {
            out.extend_from_slice(&number[..number.len() - INFINITY.len()]);
            out.extend_from_slice(b"inf");
        }
        _ => out.extend_from_slice(value.text()),
    }
}
