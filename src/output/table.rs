//! CSV fields that hold users' text.

use crate::text::printable;

/// Quotes fields with the csv crate. Numbers, grids and our own plain words need no quoting, and are
/// appended directly, which is several times as fast.
#[derive(Default)]
pub(super) struct Quoter {
    writer: Option<csv::Writer<Vec<u8>>>,
}

impl Quoter {
    /// Appends at most `limit` bytes of `text`, as a field that a spreadsheet takes for no formula.
    pub(super) fn field(&mut self, text: &[u8], limit: usize, out: &mut Vec<u8>) {
        let is_formula = matches!(
            text.trim_ascii_start().first(),
            Some(b'=' | b'+' | b'-' | b'@')
        );
        let mut text = printable(text, limit);
        if is_formula {
            text.to_mut().insert(0, '\'');
        }
        if !text.contains([',', '"']) {
            return out.extend_from_slice(text.as_bytes());
        }
        let writer = self.writer.get_or_insert_with(|| {
            csv::WriterBuilder::new()
                .buffer_capacity(512)
                .from_writer(Vec::new())
        });
        let start = writer.get_ref().len();
        // Writing one field to a vector cannot fail.
        let _ = (writer.write_record([text.as_bytes()]), writer.flush());
        out.extend_from_slice(writer.get_ref()[start..].trim_ascii_end());
    }
}

#[inline]
pub(super) fn number(value: Option<u64>, out: &mut Vec<u8>) {
    if let Some(value) = value {
        out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
    }
}
