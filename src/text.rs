//! Lines and characters in raw bytes, and safe ways to print them.

use std::borrow::Cow;
use std::ops::Range;

pub(crate) const BOM: &[u8] = b"\xef\xbb\xbf";

/// The position after the line end at `at`: LF, CRLF or CR.
#[inline(always)]
pub(crate) fn past_line_end(text: &[u8], at: usize) -> usize {
    match text.get(at) {
        None => text.len(),
        Some(b'\r') if text.get(at + 1) == Some(&b'\n') => at + 2,
        Some(_) => at + 1,
    }
}

/// The line that starts at `at`, without its end, and where the next one starts.
#[inline]
pub(crate) fn line_at(text: &[u8], at: usize) -> (Range<usize>, usize) {
    let end = memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length);
    (at..end, past_line_end(text, end))
}

pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (line, next) = (at < text.len()).then(|| line_at(text, at))?;
        at = next;
        Some(&text[line])
    })
}

pub(crate) fn count_line_ends(text: &[u8]) -> u64 {
    let lone_returns =
        memchr::memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', text).count() + lone_returns.count()) as u64
}

/// The length of the whole lines in `text`. A final CR is not counted on, as LF may follow it.
pub(crate) fn whole_lines(text: &[u8]) -> usize {
    memchr::memrchr2(b'\n', b'\r', text.strip_suffix(b"\r").unwrap_or(text))
        .map_or(0, |end| end + 1)
}

/// Shrinks `range` past any of `marks` at either end.
pub(crate) fn strip(text: &[u8], mut range: Range<usize>, marks: &[&[u8]]) -> Range<usize> {
    let plain = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'.';
    while !text[range.clone()].first().is_none_or(plain)
        && let Some(mark) = marks
            .iter()
            .find(|mark| text[range.clone()].starts_with(mark))
    {
        range.start += mark.len();
    }
    while !text[range.clone()].last().is_none_or(plain)
        && let Some(mark) = marks
            .iter()
            .find(|mark| text[range.clone()].ends_with(mark))
    {
        range.end -= mark.len();
    }
    range
}

/// What cannot be seen: white space, a stray BOM, no-break and zero-width spaces, and DOS's end of file.
pub(crate) const INVISIBLE: &[&[u8]] = &[
    b" ",
    b"\t",
    b"\r",
    b"\n",
    b"\x0c",
    b"\x1a",
    BOM,
    b"\xc2\xa0",
    b"\xe2\x80\x8b",
];

pub(crate) fn trim(text: &[u8]) -> &[u8] {
    &text[strip(text, 0..text.len(), INVISIBLE)]
}

/// The pieces of `text` before, between and after `holes`, which are in order.
pub(crate) fn around<'t>(text: &'t [u8], holes: &[Range<usize>]) -> impl Iterator<Item = &'t [u8]> {
    let starts = std::iter::once(0).chain(holes.iter().map(|hole| hole.end));
    let ends = holes.iter().map(|hole| hole.start).chain([text.len()]);
    starts
        .zip(ends)
        .map(|(start, end)| text.get(start..end).unwrap_or_default())
}

/// The characters of `text`, with U+FFFD for each byte that is not UTF-8.
pub(crate) fn characters(text: &[u8]) -> impl Iterator<Item = char> {
    text.utf8_chunks().flat_map(|chunk| {
        chunk
            .valid()
            .chars()
            .chain(chunk.invalid().iter().map(|_| '\u{fffd}'))
    })
}

pub(crate) fn count_characters(text: &[u8]) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        characters(text).count()
    }
}

/// At most `limit` bytes of UTF-8 that cannot steer a terminal: white space becomes a space, and
/// other control characters U+FFFD.
pub(crate) fn printable(text: &[u8], limit: usize) -> Cow<'_, str> {
    let start = &text[..text.len().min(limit)];
    // Without an early exit, the compiler tests a vector of bytes at a time.
    let is_plain = start
        .iter()
        .fold(true, |all, byte| all & (b' '..=b'~').contains(byte));
    if let (true, Ok(plain)) = (is_plain, str::from_utf8(start)) {
        return Cow::Borrowed(plain);
    }
    let mut out = String::new();
    for character in characters(&text[..text.len().min(limit.saturating_add(3))]) {
        let shown = match character {
            '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
            _ if character.is_control() => '\u{fffd}',
            _ => character,
        };
        if out.len() + shown.len_utf8() > limit {
            break;
        }
        out.push(shown);
    }
    Cow::Owned(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_line_end_counts_once() {
        let text = b"a\nb\r\nc\r\rd";
        assert_eq!(
            lines(text).collect::<Vec<_>>(),
            [&b"a"[..], b"b", b"c", b"", b"d"]
        );
        assert_eq!(count_line_ends(text), 4);
        assert_eq!(whole_lines(b"a\nb\r"), 2);
    }

    #[test]
    fn printable_text_has_no_controls_and_ends_on_a_character() {
        assert_eq!(
            printable(b"a\x1b[2J\tcaf\xe9", 99),
            "a\u{fffd}[2J caf\u{fffd}"
        );
        assert_eq!(printable("ééé".as_bytes(), 5), "éé");
    }
}
