//! Lines as rows: the plain parser, and the fast path that guesses where the boards are.

use std::ops::Range;

use super::reader::Lines;
use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::Role;
use crate::format::cells::is_separator;
use crate::format::classify::LONGEST_ID;
use crate::format::columns::{BoardPart, Kind, TableColumn, TextColumns};
use crate::format::rows::reader::{Guess, Row, RowContent, RowError, Rows};
use crate::format::skip::says_solution;
use crate::format::template::Gap;
use crate::simd::Stops;
use crate::text::{self, line_at, past_line_end, trim};

impl Lines {
    #[inline]
    fn guess_among_words(&self, text: &[u8], start: usize, cells: usize) -> Option<Guess> {
        const FURTHEST_WORD: usize = 1024;
        let solution_word = self.solution.unwrap_or(self.puzzle);
        let mut puzzle = 0;
        let mut solution = 0;
        let mut at = start;
        for word in 0..=self.puzzle.max(solution_word) {
            // Any `#` may start a comment, which the plain parser decides.
            while is_separator(*text.get(at)?) && text[at] != b'#' && at - start < FURTHEST_WORD {
                at += 1;
            }
            if word == self.puzzle {
                puzzle = at;
            }
            if word == solution_word {
                solution = at;
            }
            if word == self.puzzle || word == solution_word {
                at += cells;
            } else {
                at = past_id(text, at)?;
            }
            let after = *text.get(at)?;
            if !is_separator(after) && !matches!(after, b'\n' | b'\r') {
                return None;
            }
        }
        Some(Guess {
            puzzle,
            solution,
            next: next_line(text, at)?,
        })
    }
}

/// The end of the plain word at `start`, unless it labels a solution.
#[inline(always)]
fn past_id(text: &[u8], start: usize) -> Option<usize> {
    let bytes = text[start..].iter().take(LONGEST_ID);
    let length = bytes
        .take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-'))
        .count();
    let id = &text[start..start + length];
    let is_label = id.iter().any(|byte| byte | 0x20 == b's') && says_solution(id);
    (!is_label).then_some(start + length)
}

/// Where the line that has reached `at` ends. `None` for a last line without an end, or a very long one.
#[inline(always)]
fn next_line(text: &[u8], mut at: usize) -> Option<usize> {
    let start = at;
    loop {
        at = Stops([b'\n'; 2]).find(text, at);
        match *text.get(at)? {
            _ if at - start > ENTRY_LIMIT / 2 => return None,
            b'\n' | b'\r' => return Some(past_line_end(text, at)),
            _ => at += 1,
        }
    }
}

impl Rows for Lines {
    fn signature(&self) -> String {
        let mut words = String::from("lines");
        if let Some(header) = &self.header {
            words += &format!(" under {:?}", text::printable(header, 200).to_lowercase());
        }
        if self.pairing.is_some_and(|pairing| pairing.alternates) {
            words += " with solutions after their puzzles";
        }
        words
    }

    fn parse<'t>(&self, text: &'t [u8], at: usize, _: bool) -> Result<Row<'t>, RowError> {
        let (line, next) = line_at(text, at);
        if line.len() > ENTRY_LIMIT {
            return Err(RowError::Failed(ReadError::EntryTooLong));
        }
        let mut row = Row::skipped(next);
        if self.is_skipped(&text[line.clone()]) {
            row = self.solution_under_label(text, line, next).unwrap_or(row);
        } else {
            let fields = self.fields(text, line);
            let solution = self.pair(text, at, &fields, false);
            row.content = solution.unwrap_or(RowContent::Entry(fields));
        }
        if let RowContent::Entry(fields) | RowContent::Solution { fields, .. } = &mut row.content {
            self.account(text, at..row.next, 0, fields, &mut row.extras);
        }
        Ok(row)
    }

    #[inline(always)]
    fn guess(&self, text: &[u8], start: usize, cells: usize) -> Option<Guess> {
        if self.pairing.is_some_and(|pairing| pairing.alternates) {
            return None;
        }
        if self.puzzle > 0 || self.solution.is_some() {
            return self.guess_among_words(text, start, cells);
        }
        let end = start + cells;
        let next = match *text.get(end)? {
            b'\n' | b'\r' => past_line_end(text, end),
            byte if is_separator(byte) => next_line(text, end + 1)?,
            _ => return self.guess_among_words(text, start, cells),
        };
        Some(Guess {
            puzzle: start,
            solution: 0,
            next,
        })
    }

    /// A word can change what the others are, so all but the cells must be alike.
    fn gaps(&self, _: &[u8]) -> Option<Vec<Gap>> {
        let alternates = self.pairing.is_some_and(|pairing| pairing.alternates);
        (!alternates).then(Vec::new)
    }

    fn has_full_puzzles(&self) -> bool {
        self.puzzles_are_full
    }

    fn guesses_solutions(&self) -> bool {
        self.solution.is_some()
    }

    fn note(&self, row: &[u8], boards: &[Range<usize>]) -> Vec<u8> {
        let mut pieces = Vec::new();
        for (index, mut piece) in text::around(row.trim_ascii_end(), boards).enumerate() {
            // The separators beside a board go with it.
            while index > 0 && piece.first().is_some_and(|&byte| is_separator(byte)) {
                piece = &piece[1..];
            }
            while index < boards.len() && piece.last().is_some_and(|&byte| is_separator(byte)) {
                piece = &piece[..piece.len() - 1];
            }
            if !matches!(trim(piece), b"" | b"\"" | b"'") {
                pieces.push(trim(piece));
            }
        }
        pieces.join(&b' ')
    }

    fn names(&self) -> &[Vec<u8>] {
        self.header.as_slice()
    }

    /// Only a header of one word names a column: that of the puzzles.
    fn columns(&self, rows: &[&[u8]]) -> Vec<TableColumn> {
        let mut columns = TextColumns::default();
        let Some(name) = &self.header else {
            return Vec::new();
        };
        let position = columns.declare(name, 0, Kind::Typed, Some(BoardPart::whole(Role::Puzzle)));
        for row in rows {
            let puzzle = self.fields(row, line_at(row, 0).0).puzzle;
            columns.at(position).push(&row[puzzle.at]);
            columns.end_row();
        }
        columns.finish()
    }

    fn next_cut(&self, text: &[u8], at: usize) -> usize {
        self.cut_after_solution(text, at)
    }

    fn last_cut(&self, text: &[u8]) -> usize {
        self.cut_before_last_puzzle(&text[..text::whole_lines(text)])
    }
}
