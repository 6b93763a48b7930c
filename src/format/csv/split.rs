//! Splits one row into fields.

use std::ops::Range;

use crate::error::ENTRY_LIMIT;
use crate::format::NoRow;
use crate::format::cells::unwrap;
use crate::text::{BOM, line_at, past_line_end};

/// Fields beyond this many are counted but not kept, which bounds the memory of a line of commas.
const FIELD_LIMIT: usize = 4096;

pub(super) struct Split {
    /// With their quotes. There is at least one.
    pub(super) fields: Vec<Range<usize>>,
    pub(super) count: usize,
    /// Where its last line ends, and where the next row starts.
    pub(super) end: usize,
    pub(super) next: usize,
    /// The row opens a quote that is never properly closed, and has been ended with that line.
    pub(super) unclosed: bool,
}

impl Split {
    /// A quoted field may span lines only if its closing quote ends the field. Otherwise that quote
    /// more likely opens a field of a later row, and the rows between would be lost.
    pub(super) fn new(text: &[u8], start: usize, delimiter: u8, last: bool) -> Result<Self, NoRow> {
        let reach = &text[..text.len().min(start + ENTRY_LIMIT + 1)];
        let skip_spaces = |at: usize| {
            at + text[at..]
                .iter()
                .take_while(|&&byte| byte == b' ' && delimiter != b' ')
                .count()
        };
        let mut row = Self {
            fields: Vec::new(),
            count: 0,
            end: 0,
            next: 0,
            unclosed: false,
        };
        let mut at = start
            + if text[start..].starts_with(BOM) {
                BOM.len()
            } else {
                0
            };
        loop {
            let (field, open) = (at, skip_spaces(at));
            if text.get(open) == Some(&b'"') {
                let close = closing_quote(reach, open);
                let ends_field = |close: usize| {
                    text.get(skip_spaces(close))
                        .is_none_or(|&b| b == delimiter || b == b'\n' || b == b'\r')
                };
                let on_one_line =
                    |close: usize| memchr::memchr2(b'\n', b'\r', &text[open..close]).is_none();
                match close {
                    None if !last && text.len() <= start + ENTRY_LIMIT => {
                        return Err(NoRow::Unfinished);
                    }
                    Some(close) if ends_field(close) || on_one_line(close) => at = close,
                    _ => (at, row.unclosed) = (line_at(text, open).0.end, true),
                }
            }
            at = memchr::memchr3(delimiter, b'\n', b'\r', &text[at..])
                .map_or(text.len(), |length| at + length);
            if at - start > ENTRY_LIMIT {
                return Err(NoRow::TooLong);
            }
            row.count += 1;
            if row.count <= FIELD_LIMIT {
                row.fields.push(field..at);
            }
            if text.get(at) != Some(&delimiter) {
                return Ok(Self {
                    end: at,
                    next: past_line_end(text, at),
                    ..row
                });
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
    let mut doubled = false;
    let is_kept = |byte: &u8| {
        doubled = *byte == b'"' && !doubled;
        *byte != b'"' || doubled
    };
    inner.iter().copied().filter(is_kept).collect()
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
            let Ok(row) = Split::new(&text, 0, b',', false) else {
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
