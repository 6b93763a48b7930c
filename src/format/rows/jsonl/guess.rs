//! The fast path through JSON Lines.

use crate::error::ENTRY_LIMIT;
use crate::format::json::Cursor;
use crate::format::names::is_solution_name;
use crate::format::rows::reader::Guess;
use crate::format::table::Roles;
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

    /// Knows plainly written flat objects, and leaves the rest to the plain parser.
    #[inline(always)]
    pub(super) fn guess(&self, text: &[u8], start: usize, cells: usize) -> Option<Guess> {
        let mut cursor = Cursor { text, at: start };
        let mut puzzle = None;
        let mut solution = None;
        cursor.expect(b'{')?;
        loop {
            let key = cursor.key()?;
            cursor.expect(b':')?;
            let is_puzzle = key == self.puzzle;
            if is_puzzle || Some(key) == self.solution.as_deref() {
                let board = if is_puzzle {
                    &mut puzzle
                } else {
                    &mut solution
                };
                if board.replace(pass_board(&mut cursor, cells)?).is_some() {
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

/// Passes a string of `cells` bytes, and returns where they start.
#[inline(always)]
fn pass_board(cursor: &mut Cursor<'_>, cells: usize) -> Option<usize> {
    cursor.take(b'"')?;
    let start = cursor.at;
    cursor.at += cells;
    cursor.take(b'"')?;
    Some(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_is_on_a_row_and_not_on_its_place() {
        let guesser = KeyGuesser {
            puzzle: b"p".into(),
            solution: None,
        };
        let text = format!("{}{{\"p\": \"{:.<81}\"}}\n", "\n".repeat(ENTRY_LIMIT), "");
        let guess = guesser.guess(text.as_bytes(), ENTRY_LIMIT, 81).unwrap();
        assert_eq!(guess.puzzle, ENTRY_LIMIT + 7);
    }
}
