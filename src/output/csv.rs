//! The fields of the report that hold users' text.

use crate::text::{count_bytes, is_plain, printable};

/// Quotes fields with the csv crate. Numbers, boards and our own plain words need no quoting, and
/// are appended directly, which is several times as fast.
#[derive(Default)]
pub(super) struct Quoter {
    writer: Option<csv::Writer<Vec<u8>>>,
}

impl Quoter {
    /// Appends `text` on one line, as a field that a spreadsheet takes for no formula.
    pub(super) fn field(&mut self, text: &[u8], out: &mut Vec<u8>) {
        let is_formula = starts_as_formula(text);
        if !is_formula && !has_comma_or_quote(text) && is_plain(text) {
            return out.extend_from_slice(text);
        }
        let mut text = printable(text, usize::MAX);
        if is_formula {
            text.insert(0, '\'');
        }
        self.write(text.as_bytes(), has_comma_or_quote(text.as_bytes()), out);
    }

    fn write(&mut self, text: &[u8], needs_quotes: bool, out: &mut Vec<u8>) {
        if !needs_quotes {
            return out.extend_from_slice(text);
        }
        let writer = self.writer.get_or_insert_with(|| {
            csv::WriterBuilder::new()
                .quote_style(csv::QuoteStyle::Always)
                .buffer_capacity(512)
                .from_writer(Vec::new())
        });
        let start = writer.get_ref().len();
        // Writing one field to a vector cannot fail.
        let _ = writer.write_record([text]);
        let _ = writer.flush();
        let record = &writer.get_ref()[start..];
        out.extend_from_slice(record.strip_suffix(b"\n").unwrap_or(record));
    }
}

#[inline]
fn starts_as_formula(text: &[u8]) -> bool {
    let first = text.trim_ascii_start().first();
    matches!(first, Some(b'=' | b'+' | b'-' | b'@'))
}

#[inline]
fn has_comma_or_quote(text: &[u8]) -> bool {
    count_bytes(text, |byte| (byte == b',') | (byte == b'"')) > 0
}

#[inline]
pub(super) fn push_number(value: u64, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}
