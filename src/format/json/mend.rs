//! Makes JSON of what people save as JSON.

use crate::format::skip::is_comment;
use crate::text::{line_at, trim};

/// What Python writes for numbers that JSON lacks, and a stand-in of the same length.
const WORDS: [(&[u8], &[u8]); 2] = [(b"NaN", b"0.0"), (b"Infinity", b"1e300   ")];

const CURLY_QUOTES: [&[u8]; 2] = ["“".as_bytes(), "”".as_bytes()];

/// Replaces curly quotes, `NaN`, `Infinity`, lines of comment and commas after a last item, and says
/// whether there were any. Spaces fill the gaps, so that nothing moves. `comment` is shown each comment and its position.
pub(super) fn mend(text: &mut [u8], comment: &mut dyn FnMut(usize, &[u8])) -> bool {
    let mut mender = Mender::default();
    let mut at = 0;
    while at < text.len() {
        let (line, next) = line_at(text, at);
        if !mender.is_in_string && is_comment(trim(&text[line.clone()])) {
            comment(at, &text[line.clone()]);
            text[line].fill(b' ');
            mender.has_changed = true;
        } else {
            mender.mend_line(&mut text[line]);
        }
        at = next;
    }
    remove_last_commas(text) || mender.has_changed
}

/// Leaves a text without strings alone: bare lists of numbers with such commas are read as grids.
fn remove_last_commas(text: &mut [u8]) -> bool {
    let mut has_changed = false;
    let mut has_strings = false;
    let mut is_in_string = false;
    let mut at = 0;
    while at < text.len() {
        match text[at] {
            b'\\' => at += 1,
            b'"' => {
                is_in_string = !is_in_string;
                has_strings = true;
            }
            b',' if has_strings && !is_in_string => {
                if matches!(text[at + 1..].trim_ascii_start(), [b']' | b'}', ..]) {
                    text[at] = b' ';
                    has_changed = true;
                }
            }
            _ => {}
        }
        at += 1;
    }
    has_changed
}

#[derive(Default)]
struct Mender {
    is_in_string: bool,
    has_changed: bool,
}

impl Mender {
    fn mend_line(&mut self, line: &mut [u8]) {
        let mut at = 0;
        while at < line.len() {
            let rest = &mut line[at..];
            at += match self.replacement(rest) {
                Some(new) => {
                    rest[..new.len()].copy_from_slice(new);
                    self.is_in_string ^= new.contains(&b'"');
                    self.has_changed = true;
                    new.len()
                }
                None if rest[0] == b'\\' => 2,
                None => {
                    self.is_in_string ^= rest[0] == b'"';
                    1
                }
            };
        }
    }

    fn replacement(&self, rest: &[u8]) -> Option<&'static [u8]> {
        if CURLY_QUOTES.iter().any(|quote| rest.starts_with(quote)) {
            return Some(if self.is_in_string { b"\"  " } else { b"  \"" });
        }
        let (_, number) = WORDS.iter().find(|(word, _)| rest.starts_with(word))?;
        (!self.is_in_string).then_some(number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mended(text: &str) -> String {
        let mut text = text.as_bytes().to_vec();
        mend(&mut text, &mut |_, _| {});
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
