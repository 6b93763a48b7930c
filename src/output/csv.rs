//! CSV fields that hold users' text.

use super::column_type::parse;
use super::losses::{Loss, Lost};
use crate::text::{characters, count_bytes, is_plain, printable};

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

    /// Appends `text` with its line breaks, tabs and outer spaces. Only what would be obeyed by a
    /// terminal or a spreadsheet is changed.
    pub(super) fn exact_field(&mut self, text: &[u8], out: &mut Vec<u8>, lost: &mut Lost) {
        let is_formula = starts_as_formula(text) && parse::<f64>(text.trim_ascii()).is_none();
        let needs_quotes = has_comma_or_quote(text)
            || text.trim_ascii() != text
            || memchr::memchr2(b'\n', b'\r', text).is_some();
        if !is_formula && is_plain(text) {
            return self.write(text, needs_quotes, out);
        }
        let mut harmless = String::from(if is_formula { "'" } else { "" });
        lost.extend(is_formula.then_some(Loss::Formula));
        lost.extend(str::from_utf8(text).is_err().then_some(Loss::NotUtf8));
        for character in characters(text) {
            let is_control = character.is_control() && !"\t\n\r".contains(character);
            lost.extend(is_control.then_some(Loss::Controls));
            harmless.push(if is_control { '\u{fffd}' } else { character });
        }
        self.write(harmless.as_bytes(), needs_quotes, out);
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
