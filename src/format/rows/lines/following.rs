//! Solutions on lines of their own, after their puzzles.
//!
//! A puzzle's line never looks ahead, so that it can be guessed like any other. The solution's line
//! looks back, and chunks are cut so that it finds its puzzle in the same one.

use std::ops::Range;

use super::reader::Lines;
use crate::error::ENTRY_LIMIT;
use crate::format::Fields;
use crate::format::rows::reader::{Row, RowContent};
use crate::format::skip::says_solution;
use crate::text::{line_at, line_before, trim};

/// The most skipped lines between a puzzle and its solution.
const WIDEST_GAP: usize = 32;

impl Lines {
    /// The last line before `at` that is not skipped, if it is near.
    fn entry_before(&self, text: &[u8], mut at: usize) -> Option<Range<usize>> {
        for _ in 0..=WIDEST_GAP {
            let line = line_before(text, at)?;
            if !self.is_skipped(&text[line.clone()]) {
                return Some(line);
            }
            at = line.start;
        }
        None
    }

    /// Pairs the board on the line at `at` with the puzzle before it, if it is its solution.
    pub(super) fn pair<'t>(
        &self,
        text: &'t [u8],
        at: usize,
        own: &Fields<'t>,
        has_label_above: bool,
    ) -> Option<RowContent<'t>> {
        let pairing = self.pairing?;
        let is_labelled = has_label_above || says_solution(&text[at..own.puzzle.at.start]);
        // Most lines need not look back.
        if !is_labelled && !pairing.alternates || !pairing.may_be_solution(own) {
            return None;
        }
        let line = self.entry_before(text, at)?;
        let mut fields = self.fields(text, line.clone());
        pairing.joins(&fields, own, is_labelled).then(|| {
            fields.solution = Some(own.puzzle.clone());
            RowContent::Solution {
                start: line.start,
                fields,
            }
        })
    }

    /// A skipped line that says "solution" makes one row with the next board. Only empty lines may
    /// come between them.
    pub(super) fn solution_under_label<'t>(
        &self,
        text: &'t [u8],
        label: Range<usize>,
        mut at: usize,
    ) -> Option<Row<'t>> {
        if !says_solution(&text[label]) {
            return None;
        }
        for lines in (2..).take(WIDEST_GAP) {
            let (line, next) = line_at(text, at);
            if trim(&text[line.clone()]).is_empty() {
                at = next;
                continue;
            }
            if line.len() > ENTRY_LIMIT || self.is_skipped(&text[line.clone()]) {
                return None;
            }
            let content = self.pair(text, at, &self.fields(text, line), true)?;
            return Some(Row {
                lines,
                content,
                ..Row::skipped(next)
            });
        }
        None
    }

    fn is_solution_line(&self, text: &[u8], line: Range<usize>) -> bool {
        line.len() <= ENTRY_LIMIT
            && self
                .pairing
                .is_some_and(|pairing| pairing.may_be_solution(&self.fields(text, line)))
    }

    /// Moves a cut past the next entry if that may be the solution of the one before.
    pub(super) fn cut_after_solution(&self, text: &[u8], cut: usize) -> usize {
        let mut at = cut;
        for _ in 0..=WIDEST_GAP {
            let (line, next) = line_at(text, at);
            if self.is_skipped(&text[line.clone()]) {
                at = next;
                continue;
            }
            let is_pair = self.is_solution_line(text, line)
                && self
                    .entry_before(text, at)
                    .is_some_and(|before| !self.is_solution_line(text, before));
            return if is_pair { next } else { cut };
        }
        cut
    }

    /// Takes whole lines, and leaves out a last puzzle whose solution may be still to come.
    pub(super) fn cut_before_last_puzzle(&self, text: &[u8]) -> usize {
        match self.entry_before(text, text.len()) {
            Some(line) if !self.is_solution_line(text, line.clone()) => line.start,
            _ => text.len(),
        }
    }
}
