//! Splits one row into fields.

use std::ops::Range;

use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::cells::unwrap;
use crate::format::rows::reader::RowError;
use crate::format::table::{TableRow, Written};
use crate::text::{BOM, line_at, past_line_end, trim};

/// Fields beyond this many are kept as one with the last, which bounds the memory of a line of commas.
pub(super) const FIELD_LIMIT: usize = 4096;

pub(super) fn too_many_columns() -> ReadError {
    ReadError::Limit("the table has more than the limit of 4,096 columns".into())
}

pub(crate) struct SplitRow {
    /// With their quotes. There is at least one.
    pub(crate) fields: Vec<Range<usize>>,
    pub(crate) count: usize,
    /// Where its last line ends.
    pub(crate) end: usize,
    /// Where the next row starts.
    pub(super) next: usize,
    /// The row opens a quote that is never properly closed, and has been ended with that line.
    pub(super) unclosed: bool,
}

impl SplitRow {
    /// A quoted field may span lines only if its closing quote ends the field. Otherwise that quote
    /// more likely opens a field of a later row, and the rows between would be lost.
    pub(super) fn new(
        text: &[u8],
        start: usize,
        delimiter: u8,
        is_last: bool,
    ) -> Result<Self, RowError> {
        let reach = &text[..text.len().min(start + ENTRY_LIMIT + 1)];
        let may_run_on = !is_last && text.len() <= start + ENTRY_LIMIT;
        let mut row = Self {
            fields: Vec::new(),
            count: 0,
            end: 0,
            next: 0,
            unclosed: false,
        };
        let mut at = start;
        if text[start..].starts_with(BOM) {
            at += BOM.len();
        }
        loop {
            let field = at;
            let open = past_spaces(text, at, delimiter);
            if text.get(open) == Some(&b'"') {
                match closing_quote(reach, open) {
                    None if may_run_on => return Err(RowError::Unfinished),
                    Some(close) if is_closed_well(text, open..close, delimiter) => at = close,
                    _ => {
                        at = line_at(text, open).0.end;
                        row.unclosed = true;
                    }
                }
            }
            let length = memchr::memchr3(delimiter, b'\n', b'\r', &text[at..]);
            at = length.map_or(text.len(), |length| at + length);
            if at - start > ENTRY_LIMIT {
                return Err(RowError::Failed(ReadError::EntryTooLong));
            }
            row.count += 1;
            if row.count <= FIELD_LIMIT {
                row.fields.push(field..at);
            } else {
                row.fields[FIELD_LIMIT - 1].end = at;
            }
            if text.get(at) != Some(&delimiter) {
                row.end = at;
                row.next = past_line_end(text, at);
                return Ok(row);
            }
            at += 1;
        }
    }

    /// The fields without their quotes and spaces.
    pub(super) fn values<'t>(&self, text: &'t [u8]) -> impl Iterator<Item = &'t [u8]> {
        self.fields
            .iter()
            .map(|field| &text[unwrap(text, field.clone())])
    }

    /// The fields as the names of a header, which may start with `#`.
    pub(super) fn names<'t>(&self, text: &'t [u8]) -> impl Iterator<Item = &'t [u8]> {
        self.values(text)
            .map(|name| name.strip_prefix(b"#").map_or(name, trim))
    }
}

/// A row, with the text that it was split from.
pub(super) struct CsvRow<'t> {
    pub(super) text: &'t [u8],
    pub(super) split: SplitRow,
}

impl<'t> TableRow<'t> for CsvRow<'t> {
    fn width(&self) -> usize {
        self.split.fields.len()
    }

    fn value(&self, column: usize) -> Option<Written<'t>> {
        let field = self.split.fields.get(column)?;
        let at = unwrap(self.text, field.clone());
        let text = &self.text[at.clone()];
        let has_escapes = text.contains(&b'"');
        Some(Written {
            unescaped: has_escapes.then(|| unquote(trim(&self.text[field.clone()]))),
            ..Written::new(at.start, text)
        })
    }

    fn is_positional(&self) -> bool {
        true
    }
}

fn past_spaces(text: &[u8], mut at: usize, delimiter: u8) -> usize {
    while delimiter != b' ' && text.get(at) == Some(&b' ') {
        at += 1;
    }
    at
}

/// Whether quoted text is on one line, or is all of its field.
fn is_closed_well(text: &[u8], quoted: Range<usize>, delimiter: u8) -> bool {
    let after = text.get(past_spaces(text, quoted.end, delimiter));
    let ends_field = after.is_none_or(|&byte| byte == delimiter || b"\n\r".contains(&byte));
    ends_field || memchr::memchr2(b'\n', b'\r', &text[quoted]).is_none()
}

/// The position after the quote that closes the one at `open`. A doubled quote closes nothing.
fn closing_quote(text: &[u8], open: usize) -> Option<usize> {
    let mut at = open;
    loop {
        at += memchr::memchr(b'"', text.get(at + 1..)?)? + 2;
        if text.get(at) != Some(&b'"') {
            return Some(at);
        }
    }
}

/// The text that a field stands for.
pub(super) fn unquote(field: &[u8]) -> Vec<u8> {
    let [b'"', inner @ .., b'"'] = field else {
        return field.to_vec();
    };
    let mut text = Vec::with_capacity(inner.len());
    let mut is_second_quote = false;
    for &byte in inner {
        if byte != b'"' || !is_second_quote {
            text.push(byte);
        }
        is_second_quote = byte == b'"' && !is_second_quote;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_back_whatever_the_csv_crate_writes() {
        let mut rng = fastrand::Rng::with_seed(9);
        for _ in 0..3000 {
            let mut field = |_| {
                (0..rng.usize(..6))
                    .map(|_| *rng.choice(b"a\",\n\r;").unwrap())
                    .collect()
            };
            let fields: Vec<Vec<u8>> = (0..3).map(&mut field).collect();
            let mut writer = ::csv::Writer::from_writer(Vec::new());
            writer.write_record(&fields).unwrap();
            let text = writer.into_inner().unwrap();
            let Ok(row) = SplitRow::new(&text, 0, b',', false) else {
                panic!("{text:?}")
            };
            assert_eq!(
                row.fields
                    .iter()
                    .map(|field| unquote(&text[field.clone()]))
                    .collect::<Vec<_>>(),
                fields
            );
            assert_eq!((row.next, row.unclosed), (text.len(), false));
        }
    }
}
