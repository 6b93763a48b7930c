//! Makes JSON of what people save as JSON.

use crate::format::skip::is_comment;
use crate::text::{line_at, trim};

/// What Python writes for numbers that JSON lacks, and a stand-in of the same length.
const WORDS: [(&[u8], &[u8]); 2] = [(b"NaN", b"0.0"), (b"Infinity", b"1e300   ")];

const CURLY_QUOTES: [&[u8]; 2] = ["“".as_bytes(), "”".as_bytes()];

/// Replaces curly quotes, `NaN`, `Infinity` and lines of comment, and says whether there were any.
/// Spaces fill the gaps, so that nothing moves. `comment` is shown each comment and its position.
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
    mender.has_changed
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
