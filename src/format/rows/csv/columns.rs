//! The fields of rows as the columns of a table.

use super::split::unquote;
use super::table::Csv;
use crate::format::columns::{BoardPart, Kind, TableColumn, TextColumns};
use crate::text::trim;

pub(super) fn of_rows(csv: &Csv, rows: &[&[u8]]) -> Vec<TableColumn> {
    let mut columns = TextColumns::default();
    let names = &csv.roles.names;
    // A delimiter may end each line. What follows it is a column only where it has a value.
    let is_declared = |place: usize| {
        !names[place].is_empty() || csv.roles.used_columns().any(|used| used == place)
    };
    let declared = (0..names.len())
        .rfind(|&place| is_declared(place))
        .map_or(0, |last| last + 1);
    let first = rows.first().and_then(|row| csv.split(row));
    for (place, name) in names[..declared].iter().enumerate() {
        columns.declare(
            without_mark(csv, name),
            place,
            Kind::Typed,
            BoardPart::in_column(&csv.roles, place),
        );
        let field = first.as_ref().and_then(|first| first.fields.get(place));
        columns.reserve(place, rows.len(), field.map_or(0, |field| field.len() + 2));
    }
    for row in rows {
        each_value(csv, row, |place, value| {
            let value = without_mark(csv, value);
            if place < declared {
                columns.at(place).push(value);
            } else if !value.is_empty() {
                columns.late(place).push(value);
            }
        });
        columns.end_row();
    }
    columns.finish()
}

/// Hands over each field of a row with its place, and without its quotes.
#[inline]
fn each_value(csv: &Csv, row: &[u8], mut take: impl FnMut(usize, &[u8])) {
    let line = row.strip_suffix(b"\n").unwrap_or(row);
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    // Only a quote or a byte order mark makes a row more than its delimiters show.
    if memchr::memchr2(b'"', 0xef, line).is_none() && !csv.is_padded {
        let mut start = 0;
        let ends = memchr::memchr_iter(csv.delimiter, line).chain([line.len()]);
        for (place, end) in ends.enumerate() {
            take(place, &line[start..end]);
            start = end + 1;
        }
        return;
    }
    let fields = csv.split(row).map(|row| row.fields).unwrap_or_default();
    for (place, field) in fields.into_iter().map(|field| &row[field]).enumerate() {
        match trim(field) {
            quoted @ [b'"', .., b'"'] => take(place, &unquote(quoted)),
            trimmed if csv.is_padded => take(place, trimmed),
            _ => take(place, field),
        }
    }
}

/// Whether a spreadsheet would run this text, once any `'` before it were gone.
#[inline]
pub(crate) fn could_be_formula(text: &[u8]) -> bool {
    let first = text
        .iter()
        .find(|&&byte| byte != b'\'' && !byte.is_ascii_whitespace());
    matches!(first, Some(b'=' | b'+' | b'-' | b'@'))
}

/// Takes off the `'` that keeps a spreadsheet from running text.
#[inline]
fn without_mark<'t>(csv: &Csv, text: &'t [u8]) -> &'t [u8] {
    match text {
        [b'\'', rest @ ..] if !csv.is_sheet && could_be_formula(rest) => rest,
        _ => text,
    }
}
