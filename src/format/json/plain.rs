//! Passes plainly written values, for the fast paths. Anything else is left to the full parser.

use std::sync::Arc;

use super::syntax::Node;
use crate::format::names::is_solution_name;
use crate::format::template::Gap;
use crate::simd::Stops;

pub(crate) struct Cursor<'t> {
    pub(crate) text: &'t [u8],
    pub(crate) at: usize,
}

impl<'t> Cursor<'t> {
    /// Passes `byte` if it comes next.
    #[inline(always)]
    pub(crate) fn take(&mut self, byte: u8) -> Option<()> {
        if self.text.get(self.at) != Some(&byte) {
            return None;
        }
        self.at += 1;
        Some(())
    }

    /// Passes `byte` and any one space after it.
    #[inline(always)]
    pub(crate) fn expect(&mut self, byte: u8) -> Option<()> {
        self.take(byte)?;
        self.take(b' ');
        Some(())
    }

    /// Passes a string without escapes, and returns its text.
    #[inline(always)]
    pub(crate) fn key(&mut self) -> Option<&'t [u8]> {
        self.take(b'"')?;
        let start = self.at;
        self.at = Stops(*b"\"\\").find(self.text, start);
        self.take(b'"')?;
        Some(&self.text[start..self.at - 1])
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
    pub(crate) fn scalar(&mut self) -> Option<()> {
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
