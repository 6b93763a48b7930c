//! Lines and characters in raw bytes, and safe ways to print them.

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

/// The start of the first line that begins after a line end in `range`.
pub(crate) fn next_line(text: &[u8], range: Range<usize>) -> Option<usize> {
    let length = memchr::memchr2(b'\n', b'\r', &text[range.clone()])?;
    Some(past_line_end(text, range.start + length))
}

/// The line that ends where the one at `at` starts, without its end.
pub(crate) fn line_before(text: &[u8], at: usize) -> Option<Range<usize>> {
    let before = &text[..at];
    let end = at.checked_sub(if before.ends_with(b"\r\n") { 2 } else { 1 })?;
    let start = memchr::memrchr2(b'\n', b'\r', &text[..end]).map_or(0, |last| last + 1);
    Some(start..end)
}

pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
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
pub(crate) fn strip(text: &[u8], range: Range<usize>, marks: &[&[u8]]) -> Range<usize> {
    let mut rest = &text[range.clone()];
    while rest.first().is_some_and(may_be_mark)
        && let Some(shorter) = marks.iter().find_map(|mark| rest.strip_prefix(*mark))
    {
        rest = shorter;
    }
    let start = range.end - rest.len();
    while rest.last().is_some_and(may_be_mark)
        && let Some(shorter) = marks.iter().find_map(|mark| rest.strip_suffix(*mark))
    {
        rest = shorter;
    }
    start..start + rest.len()
}

/// A quick test that the ends of most fields fail.
fn may_be_mark(byte: &u8) -> bool {
    !byte.is_ascii_alphanumeric() && *byte != b'.'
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
///
/// A mapped file can change at any time, so its bytes are never viewed as a `str`, which must stay
/// valid. Each character is copied before it is decoded.
pub(crate) fn characters(mut text: &[u8]) -> impl Iterator<Item = char> + Clone {
    std::iter::from_fn(move || {
        let first = *text.first()?;
        let character = match first.is_ascii() {
            true => Some(char::from(first)),
            false => first_character(text),
        };
        text = &text[character.map_or(1, char::len_utf8)..];
        Some(character.unwrap_or(char::REPLACEMENT_CHARACTER))
    })
}

fn first_character(text: &[u8]) -> Option<char> {
    let mut copy = [0; 4];
    let length = text.len().min(copy.len());
    copy[..length].copy_from_slice(&text[..length]);
    copy[..length].utf8_chunks().next()?.valid().chars().next()
}

/// How many bytes pass a test.
#[inline(always)]
pub(crate) fn count_bytes(text: &[u8], test: impl Fn(u8) -> bool) -> usize {
    /// Whole vectors, and few enough to count in a byte. Wider counts are not vectorised well.
    const BLOCK: usize = 224;
    let count = |block: &[u8]| {
        let passes = block.iter().map(|&byte| u8::from(test(byte)));
        usize::from(passes.fold(0, u8::wrapping_add))
    };
    text.chunks(BLOCK).map(count).sum()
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
pub(crate) fn printable(text: &[u8], limit: usize) -> String {
    if let Ok(start) = String::from_utf8(text[..text.len().min(limit)].to_vec())
        && is_plain(start.as_bytes())
    {
        return start;
    }
    let mut out = String::new();
    for character in characters(&text[..text.len().min(limit.saturating_add(3))]) {
        let shown = match character {
            '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
            _ if steers_terminal(character) => '\u{fffd}',
            _ => character,
        };
        if out.len() + shown.len_utf8() > limit {
            break;
        }
        out.push(shown);
    }
    out
}

/// Whether it is a control character, or turns the text after it round.
pub(crate) fn steers_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether text is printable ASCII.
#[inline]
pub(crate) fn is_plain(text: &[u8]) -> bool {
    count_bytes(text, |byte| (b' '..=b'~').contains(&byte)) == text.len()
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

    #[test]
    fn bytes_are_counted_as_one_by_one() {
        let mut rng = fastrand::Rng::with_seed(9);
        for length in 0..1000 {
            let text = Vec::from_iter((0..length).map(|_| rng.u8(..)));
            for highest in [rng.u8(..), u8::MAX] {
                let plain = text.iter().filter(|&&byte| byte <= highest).count();
                assert_eq!(count_bytes(&text, |byte| byte <= highest), plain);
            }
        }
    }
}
