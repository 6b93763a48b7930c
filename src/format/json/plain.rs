//! Passes plainly written values, for a template. Anything else is left to the full parser.

use std::sync::Arc;

use super::syntax::Node;
use crate::format::names::is_solution_name;
use crate::format::template::Gap;
use crate::simd::Stops;

struct Cursor<'t> {
    text: &'t [u8],
    at: usize,
}

impl Cursor<'_> {
    /// Passes `byte` if it comes next.
    #[inline(always)]
    fn take(&mut self, byte: u8) -> Option<()> {
        if self.text.get(self.at) != Some(&byte) {
            return None;
        }
        self.at += 1;
        Some(())
    }

    /// Knows only the escapes that can hide no cell and no line end.
    #[inline(always)]
    fn string(&mut self) -> Option<()> {
        loop {
            self.at = Stops(*b"\"\\").find(self.text, self.at + 1);
            if self.take(b'\\').is_none() {
                return self.take(b'"');
            }
            matches!(self.text.get(self.at)?, b'"' | b'\\' | b'/').then_some(())?;
        }
    }

    #[inline(always)]
    fn digits(&mut self) -> Option<()> {
        let rest = self.text[self.at..].iter();
        let count = rest.take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        (count > 0).then_some(())
    }

    /// Passes a value that is no list or object.
    #[inline(always)]
    fn scalar(&mut self) -> Option<()> {
        match *self.text.get(self.at)? {
            b'"' => self.string()?,
            b'-' | b'0'..=b'9' => {
                self.take(b'-');
                if self.take(b'0').is_none() {
                    self.digits()?;
                }
                if self.take(b'.').is_some() {
                    self.digits()?;
                }
            }
            _ => {
                let mut words = ["null", "true", "false"].into_iter();
                let word = words.find(|word| self.text[self.at..].starts_with(word.as_bytes()))?;
                self.at += word.len();
            }
        }
        Some(())
    }
}

/// The values in a record that a template may pass. A solution's key is left
/// out: even what is left of a solution must be seen.
pub(crate) fn gaps(record: Node<'_>) -> Vec<Gap> {
    let mut found = Vec::new();
    for member in record.members() {
        if member.node.is_container() {
            found.extend(gaps(member.node));
        } else if !is_solution_name(&member.name()) {
            found.push(Gap {
                at: member.node.at(),
                pass: Arc::new(|text, at| {
                    let mut cursor = Cursor { text, at };
                    cursor.scalar().map(|()| cursor.at)
                }),
            });
        }
    }
    found
}
