//! The fast path through JSON Lines.

use crate::error::ENTRY_LIMIT;
use crate::format::names::is_solution_name;
use crate::format::rows::reader::Guess;
use crate::format::table::Roles;
use crate::simd::Stops;
use crate::text::past_line_end;

/// The keys of the boards.
#[derive(Debug)]
pub(super) struct KeyGuesser {
    puzzle: Vec<u8>,
    solution: Option<Vec<u8>>,
}

impl KeyGuesser {
    /// `None` if the records have groups of keys.
    pub(super) fn new(roles: &Roles) -> Option<Self> {
        (!roles.has_groups()).then(|| Self {
            puzzle: roles.puzzle.name.clone(),
            solution: roles.solution.as_ref().map(|slot| slot.name.clone()),
        })
    }

    /// Knows flat objects whose strings have no escapes, and leaves the rest to the plain parser.
    #[inline(always)]
    pub(super) fn guess(&self, text: &[u8], start: usize, cells: usize) -> Option<Guess> {
        let mut cursor = Cursor { text, at: start };
        let mut puzzle = None;
        let mut solution = None;
        cursor.expect(b'{')?;
        loop {
            let key = cursor.string()?;
            cursor.expect(b':')?;
            let is_puzzle = key == self.puzzle;
            if is_puzzle || Some(key) == self.solution.as_deref() {
                let board = if is_puzzle {
                    &mut puzzle
                } else {
                    &mut solution
                };
                if board.replace(cursor.board(cells)?).is_some() {
                    return None;
                }
            } else {
                let start = cursor.at;
                cursor.scalar()?;
                // What is left of a solution is too short for the search for strays.
                if cursor.at - start > SHORTEST_ROUNDED && is_solution_name(key) {
                    return None;
                }
            }
            if cursor.expect(b',').is_none() {
                break;
            }
        }
        cursor.expect(b'}')?;
        if !matches!(text.get(cursor.at), Some(b'\n' | b'\r')) || cursor.at - start > ENTRY_LIMIT {
            return None;
        }
        Some(Guess {
            puzzle: puzzle?,
            solution: if self.solution.is_some() {
                solution?
            } else {
                0
            },
            next: past_line_end(text, cursor.at),
        })
    }
}

/// The length of `"5E+80"`, less one.
const SHORTEST_ROUNDED: usize = 6;

struct Cursor<'t> {
    text: &'t [u8],
    at: usize,
}

impl<'t> Cursor<'t> {
    /// Passes `byte` if it comes next.
    #[inline(always)]
    fn take(&mut self, byte: u8) -> Option<()> {
        if self.text.get(self.at) != Some(&byte) {
            return None;
        }
        self.at += 1;
        Some(())
    }

    /// Passes `byte` and any one space after it.
    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Option<()> {
        self.take(byte)?;
        self.take(b' ');
        Some(())
    }

    #[inline(always)]
    fn string(&mut self) -> Option<&'t [u8]> {
        self.take(b'"')?;
        let start = self.at;
        self.at = Stops(*b"\"\\").find(self.text, start);
        self.take(b'"')?;
        Some(&self.text[start..self.at - 1])
    }

    /// Passes a string of `cells` bytes, and returns where they start.
    #[inline(always)]
    fn board(&mut self, cells: usize) -> Option<usize> {
        self.take(b'"')?;
        let start = self.at;
        self.at += cells;
        self.take(b'"')?;
        Some(start)
    }

    #[inline(always)]
    fn digits(&mut self) -> Option<()> {
        let rest = self.text[self.at..].iter();
        let count = rest.take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        (count > 0).then_some(())
    }

    #[inline(always)]
    fn scalar(&mut self) -> Option<()> {
        match *self.text.get(self.at)? {
            b'"' => {
                self.string()?;
            }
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
