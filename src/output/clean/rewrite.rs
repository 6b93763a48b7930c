//! Keeps rows in their own layout: copied as they are, or with new boards and columns.

use std::ops::Range;

use super::changes::{Changes, NewBoards};
use super::extend::{Added, extend_row};
use super::outlet::Addition;
use super::respell::{respell_json, respell_part};
use crate::format::Role;
use crate::format::rows::Syntax;
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::{AnyBoard, Listed};
use crate::text::line_at;

pub(super) struct Rewriter<'r, 'a> {
    pub(super) changes: &'r Changes,
    pub(super) batch: &'r Batch<'a>,
    pub(super) rows: &'r Syntax,
}

impl Rewriter<'_, '_> {
    /// The batch's text less the listed entries that are not among `kept`, which is in order.
    pub(super) fn keep(&self, kept: &[u32]) -> Addition {
        let listed = self.batch.entries.listed();
        let text = self.batch.text();
        let is_rewritten = self.changes.adds_columns()
            || kept
                .iter()
                .any(|&index| self.changes.rewrites(&listed[index as usize]));
        let mut kept = kept.iter().peekable();
        let mut spans: Vec<Range<usize>> = Vec::new();
        let mut out = Vec::with_capacity(if is_rewritten { text.len() } else { 0 });
        let mut at = 0;
        for (index, entry) in (0..).zip(listed) {
            let is_kept = kept.next_if_eq(&&index).is_some();
            if is_kept && !is_rewritten {
                continue;
            }
            let row = entry.row.range();
            if is_rewritten {
                self.copy_between(at..row.start, &mut out);
            } else if at < row.start {
                spans.push(at..row.start);
            }
            if is_kept {
                self.rewrite_row(index as usize, entry, &mut out);
            }
            at = row.end;
        }
        if !is_rewritten {
            spans.push(at..text.len());
            return Addition::Spans(spans);
        }
        self.copy_between(at..text.len(), &mut out);
        Addition::Text(out)
    }

    /// Copies what is between two listed entries. A repeated header would lack the new columns.
    fn copy_between(&self, mut range: Range<usize>, out: &mut Vec<u8>) {
        let text = self.batch.text();
        let (true, Syntax::Csv(csv)) = (self.changes.adds_columns(), self.rows) else {
            return out.extend_from_slice(&text[range]);
        };
        while !range.is_empty() {
            let (line, next) = line_at(text, range.start);
            if csv.is_filler(&text[line]) {
                out.extend_from_slice(&text[range.start..next]);
            }
            range.start = next;
        }
    }

    fn rewrite_row(&self, index: usize, entry: &Listed, out: &mut Vec<u8>) {
        let Some(boards) = self.changes.boards(self.batch, index) else {
            return;
        };
        let start = out.len();
        self.respell_row(entry, &boards, out);
        if !self.changes.adds_columns() {
            return;
        }
        let row = out.split_off(start);
        let added = Added {
            changes: self.changes,
            spelling: self
                .changes
                .spelling(&self.batch.file, Role::Solution, &boards.puzzle),
            solution: boards.solution.as_ref(),
            has_new_solution: self.changes.writes_solution(entry) && entry.solution.is_empty(),
            rating: self.batch.entries.rating(index),
        };
        extend_row(&row, self.rows, &added, out);
    }

    /// Writes the row with new boards in the places of the old ones.
    #[inline]
    fn respell_row(&self, entry: &Listed, boards: &NewBoards<'_>, out: &mut Vec<u8>) {
        let text = self.batch.text();
        let puzzle = Some(&boards.puzzle).filter(|_| self.changes.rewrites(entry));
        let has_place = !entry.solution.is_empty() && self.changes.writes_solution(entry);
        let solution = boards.solution.as_ref().filter(|_| has_place);
        let row = entry.row.range();
        let mut edits = Vec::new();
        for (role, place, board) in [
            (Role::Puzzle, entry.puzzle, puzzle),
            (Role::Solution, entry.solution, solution),
        ] {
            let Some(board) = board else { continue };
            let parts = self.rows.parts(&text[row.clone()], role);
            if parts.is_empty() {
                edits.push((place.range(), role, board, None));
                continue;
            }
            let values = board
                .values()
                .chunks(board.values().len().div_ceil(parts.len()));
            for (part, values) in parts.into_iter().zip(values) {
                edits.push((
                    row.start + part.start..row.start + part.end,
                    role,
                    board,
                    Some(values),
                ));
            }
        }
        edits.sort_by_key(|(place, ..)| place.start);
        let mut at = row.start;
        for (place, role, board, part) in edits {
            out.extend_from_slice(&text[at..place.start]);
            at = place.end;
            self.respell(place, role, board, part, out);
        }
        out.extend_from_slice(&text[at..row.end]);
    }

    /// Writes a board in place of the old one, or just `part` of it in a group of columns.
    #[inline]
    fn respell(
        &self,
        place: Range<usize>,
        role: Role,
        board: &AnyBoard<'_>,
        part: Option<&[u8]>,
        out: &mut Vec<u8>,
    ) {
        let before = self.batch.text()[..place.start].last();
        let old = &self.batch.text()[place];
        let spelling = self.changes.spelling(&self.batch.file, role, board);
        match (self.rows, part) {
            (Syntax::Jsonl(_), Some(values)) => {
                respell_part(old, before != Some(&b'"'), values, spelling, out)
            }
            (_, Some(values)) => respell_part(old, false, values, spelling, out),
            (Syntax::Jsonl(_), None) if is_json_value(old, before) => {
                respell_json(old, board, spelling, out);
            }
            _ => spelling.respell(old, before == Some(&b'['), board.values(), out),
        }
    }
}

/// Whether a board in a line of JSON is a whole list or a bare number, and not part of a string.
fn is_json_value(old: &[u8], before: Option<&u8>) -> bool {
    let follows_key = matches!(
        before,
        None | Some(b':' | b' ' | b',' | b'[' | b'\n' | b'\r')
    );
    let is_number = old.first() != Some(&b'0') && old.iter().all(u8::is_ascii_digit);
    follows_key && (old.starts_with(b"[") || is_number)
}
