//! Makes JSON of what people save as JSON. Spaces fill the gaps, so that nothing moves.

use crate::format::skip::is_comment;
use crate::text::{line_at, trim};

/// What Python writes for numbers that JSON lacks.
const WORDS: [&[u8]; 2] = [b"NaN", b"Infinity"];
const CURLY_QUOTES: [&[u8]; 2] = ["“".as_bytes(), "”".as_bytes()];

/// What was taken out of a text, each with its position.
#[derive(Default)]
pub(super) struct Removed {
    pub(super) comments: Vec<(usize, Vec<u8>)>,
    /// Ones stand in for these, until the syntax has been checked.
    pub(super) words: Vec<(usize, &'static [u8])>,
}

/// Replaces curly quotes, `NaN`, `Infinity`, lines of comment and a comma after a last item.
pub(super) fn mend(text: &mut [u8]) -> Removed {
    let mut removed = Removed::default();
    let mut is_in_string = false;
    let mut is_curly = false;
    // Bare lists of numbers keep their last commas, and are read as grids.
    let mut has_strings = false;
    let mut last_comma = None;
    let mut at = 0;
    while at < text.len() {
        if !is_in_string && (at == 0 || matches!(text[at - 1], b'\n' | b'\r')) {
            let (line, _) = line_at(text, at);
            if is_comment(trim(&text[line.clone()])) {
                removed.comments.push((at, text[line.clone()].to_vec()));
                text[line].fill(b' ');
            }
        }
        // Within straight quotes, a curly one is part of the text.
        let is_curly_quote = CURLY_QUOTES
            .iter()
            .any(|quote| text[at..].starts_with(quote));
        if !is_in_string {
            is_curly = is_curly_quote;
        }
        if is_curly && is_curly_quote {
            // The spaces go outside the string.
            if is_in_string {
                text[at..at + 3].copy_from_slice(b"\"  ");
            } else {
                text[at..at + 3].copy_from_slice(b"  \"");
                at += 2;
            }
        }
        if !is_in_string
            && let Some(word) = WORDS.into_iter().find(|word| text[at..].starts_with(word))
        {
            removed.words.push((at, word));
            text[at..at + word.len()].fill(b'1');
        }
        match text[at] {
            b'\\' => at += 1,
            b'"' => {
                is_in_string = !is_in_string;
                has_strings = true;
                last_comma = None;
            }
            byte if is_in_string || byte.is_ascii_whitespace() => {}
            b',' if has_strings => last_comma = Some(at),
            byte => {
                if let Some(comma) = last_comma.take().filter(|_| matches!(byte, b']' | b'}')) {
                    text[comma] = b' ';
                }
            }
        }
        at += 1;
    }
    removed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mended(text: &str) -> String {
        let mut text = text.as_bytes().to_vec();
        mend(&mut text);
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn a_comma_after_the_last_item_goes_unless_it_is_in_a_string_or_among_bare_numbers() {
        assert_eq!(mended("{\"a\": [1,\n],}"), "{\"a\": [1 \n] }");
        for kept in [r#"["\",]", 1]"#, "[[5, 3,],]"] {
            assert_eq!(mended(kept), kept);
        }
    }
}
