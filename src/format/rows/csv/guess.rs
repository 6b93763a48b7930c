//! The fast path through a table's rows.

use crate::error::ENTRY_LIMIT;
use crate::format::rows::reader::Guess;
use crate::format::table::Roles;
use crate::simd::Stops;
use crate::text::past_line_end;

#[derive(Debug)]
pub(super) struct Guesser {
    delimiter: u8,
    puzzle: usize,
    /// The puzzles' column again, if there are no solutions.
    solution: usize,
}

impl Guesser {
    /// `None` if the table has groups of columns.
    pub(super) fn new(delimiter: u8, roles: &Roles) -> Option<Self> {
        let solutions = roles.solution.as_ref().unwrap_or(&roles.puzzle);
        (!roles.has_groups()).then(|| Self {
            delimiter,
            puzzle: roles.puzzle.columns[0],
            solution: solutions.columns[0],
        })
    }

    #[inline(always)]
    pub(super) fn guess(&self, text: &[u8], start: usize, cells: usize) -> Option<Guess> {
        let Self {
            puzzle, solution, ..
        } = *self;
        // The plain parser decides on comments, and on whatever may be hidden before one.
        if !matches!(*text.get(start)?, b'"' | b','..=b'.' | b'0'..=b'~') {
            return None;
        }
        let mut at = self.skip_fields(text, start, puzzle.min(solution))?;
        let first = skip_board(text, &mut at, cells)?;
        let mut second = first;
        if puzzle != solution {
            at = self.past_delimiter(text, at)?;
            at = self.skip_fields(text, at, puzzle.abs_diff(solution) - 1)?;
            second = skip_board(text, &mut at, cells)?;
        }
        Some(Guess {
            puzzle: if puzzle < solution { first } else { second },
            solution: if puzzle < solution { second } else { first },
            next: self.next_row(text, start, at)?,
        })
    }

    /// Where the row ends that began at `start` and has a field end at `at`.
    #[inline(always)]
    fn next_row(&self, text: &[u8], start: usize, mut at: usize) -> Option<usize> {
        loop {
            match *text.get(at)? {
                _ if at - start > ENTRY_LIMIT => return None,
                b'\n' => return Some(at + 1),
                b'\r' => return Some(past_line_end(text, at)),
                byte if byte != self.delimiter => return None,
                // Only a quote can change where the row ends, so unquoted fields are passed together.
                _ => at = Stops([b'"'; 2]).find(text, at + 1),
            }
            if text.get(at) == Some(&b'"') && text[at - 1] == self.delimiter {
                at = skip_field(text, at, self.delimiter)?;
            }
        }
    }

    #[inline(always)]
    fn past_delimiter(&self, text: &[u8], at: usize) -> Option<usize> {
        (*text.get(at)? == self.delimiter).then_some(at + 1)
    }

    /// Where the field that is `count` fields after the one at `at` starts.
    #[inline(always)]
    fn skip_fields(&self, text: &[u8], mut at: usize, count: usize) -> Option<usize> {
        for _ in 0..count {
            at = self.past_delimiter(text, skip_field(text, at, self.delimiter)?)?;
        }
        Some(at)
    }
}

/// Moves `at` past a field of `cells` cells, and returns where they start.
#[inline(always)]
fn skip_board(text: &[u8], at: &mut usize, cells: usize) -> Option<usize> {
    let mut start = *at;
    let first = *text.get(start)?;
    if first <= b'"' {
        start += usize::from(first == b' ');
        if *text.get(start)? == b'"' {
            *at = start + cells + 2;
            return (*text.get(*at - 1)? == b'"').then_some(start + 1);
        }
    }
    *at = start + cells;
    Some(start)
}

/// Where the field that starts at `at` ends, if it is on one line and plainly quoted or unquoted.
#[inline(always)]
pub(super) fn skip_field(text: &[u8], mut at: usize, delimiter: u8) -> Option<usize> {
    if *text.get(at)? != b'"' {
        return Some(Stops([delimiter, b'"']).find(text, at));
    }
    while *text.get(at)? == b'"' {
        at = Stops([b'"'; 2]).find(text, at + 1);
        if *text.get(at)? != b'"' {
            return None;
        }
        at += 1;
    }
    Some(at)
}
