//! The rows of lines, CSV and JSON Lines.

use std::cell::Cell;
use std::ops::Range;

use memchr::memmem;

use super::extend::{Added, extend_row};
use super::respell::{respell_json, respell_part};
use crate::format::Role;
use crate::format::rows::Syntax;
use crate::output::changes::Changes;
use crate::output::pick::Pick;
use crate::output::spelling::Spelling;
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::AnyBoard;
use crate::sudoku::disguises::DisguisedRows;
use crate::text::line_at;

/// What a batch adds to an output.
pub(crate) enum Spliced {
    /// Parts of the batch's own text.
    Spans(Vec<Range<usize>>),
    Text(Vec<u8>),
}

pub(crate) struct Rewriter<'r, 'a> {
    pub(crate) changes: &'r Changes,
    pub(crate) batch: &'r Batch<'a>,
    pub(crate) rows: &'r Syntax,
    /// Counts the rows whose own rating is not the new one.
    pub(crate) other_ratings: &'r Cell<u64>,
}

/// A board in the batch's text, or one of its columns.
struct BoardPlace {
    at: Range<usize>,
    role: Role,
    spelling: Spelling,
    /// Which of how many columns.
    part: Option<(usize, usize)>,
}

impl Rewriter<'_, '_> {
    /// The batch's text less the listed entries that are not among `kept`, which is in order.
    pub(crate) fn keep(&self, kept: &[Pick]) -> Spliced {
        let listed = self.batch.entries.listed();
        let text = self.batch.text();
        let is_rewritten = self.changes.adds_columns()
            || kept
                .iter()
                .any(|&pick| self.changes.rewrites(&listed[pick.index()], pick));
        let mut kept = kept.iter().peekable();
        let mut spans: Vec<Range<usize>> = Vec::new();
        let mut out = Vec::with_capacity(if is_rewritten { text.len() } else { 0 });
        let mut at = 0;
        for (index, entry) in (0..).zip(listed) {
            let pick = kept.next_if(|pick| pick.index == index);
            if pick.is_some() && !is_rewritten {
                continue;
            }
            let row = entry.row.range();
            if is_rewritten {
                self.copy_between(at..row.start, &mut out);
            } else if at < row.start {
                spans.push(at..row.start);
            }
            if let Some(&pick) = pick {
                self.rewrite_row(pick, &self.places(pick.index()), &mut out);
            }
            at = row.end;
        }
        if !is_rewritten {
            spans.push(at..text.len());
            return Spliced::Spans(spans);
        }
        self.copy_between(at..text.len(), &mut out);
        Spliced::Text(out)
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

    /// Just these rows, each on a line of its own.
    pub(crate) fn pick_out(&self, picks: &[Pick]) -> Spliced {
        let listed = self.batch.entries.listed();
        let lengths = picks
            .iter()
            .map(|pick| listed[pick.index()].row.range().len());
        let mut out = Vec::with_capacity(lengths.sum());
        for of_one_entry in picks.chunk_by(|pick, next| pick.index == next.index) {
            let places = self.places(of_one_entry[0].index());
            for (number, &pick) in of_one_entry.iter().enumerate() {
                let start = out.len();
                self.rewrite_row(pick, &places, &mut out);
                if !matches!(out.last(), Some(b'\n' | b'\r')) {
                    out.extend_from_slice(self.batch.file.line_end);
                }
                let rest = &of_one_entry[number + 1..];
                if pick.is_disguise()
                    && number <= 1
                    && self.repeat_row(pick, start, rest, &mut out).is_some()
                {
                    break;
                }
            }
        }
        Spliced::Text(out)
    }

    /// The fast path for the `rest` of an entry's disguises. It takes the row of one, which runs from
    /// `start` to the end of `out`, if that has its boards as plain text.
    fn repeat_row(
        &self,
        model: Pick,
        start: usize,
        rest: &[Pick],
        out: &mut Vec<u8>,
    ) -> Option<()> {
        /// A sparser puzzle could stand in another column by chance.
        const FEWEST_CLUES: usize = 17;
        const FEWEST_ROWS: usize = 4;
        if rest.len() < FEWEST_ROWS {
            return None;
        }
        let disguised = self.changes.boards(self.batch, model)?;
        let original = self.changes.boards(
            self.batch,
            Pick {
                disguise: 0,
                ..model
            },
        )?;
        let blank = self
            .changes
            .blank_in_place(self.batch, model.index())
            .character;
        let row = out[start..].to_vec();
        let pairs = [(original.puzzle, disguised.puzzle)]
            .into_iter()
            .chain(original.solution.zip(disguised.solution));
        let mut boards = Vec::new();
        for (original, disguised) in pairs {
            let text = disguised
                .to_grid()
                .filter(|grid| grid.clues() >= FEWEST_CLUES)?
                .to_text(blank);
            let [place] = Vec::from_iter(memmem::find_iter(&row, &text))
                .try_into()
                .ok()?;
            boards.push((original.to_grid()?, place));
        }
        let rngs = rest
            .iter()
            .map(|&pick| self.changes.disguise_rng(self.batch, pick));
        DisguisedRows {
            row: &row,
            boards: &boards,
            blank,
            rngs,
            out,
        }
        .write(self.changes.kernel);
        Some(())
    }

    /// Where an entry's boards stand in its row, in order.
    fn places(&self, index: usize) -> Vec<BoardPlace> {
        let entry = &self.batch.entries.listed()[index];
        let row = entry.row.range();
        let mut places = Vec::new();
        for (role, span) in [
            (Role::Puzzle, entry.puzzle),
            (Role::Solution, entry.solution),
        ] {
            if span.is_empty() {
                continue;
            }
            let spelling = self.changes.spelling(self.batch, index, role);
            let parts = self.rows.parts(&self.batch.text()[row.clone()], role);
            let count = parts.len();
            if count == 0 {
                places.push(BoardPlace {
                    at: span.range(),
                    role,
                    spelling,
                    part: None,
                });
            }
            places.extend(
                parts
                    .into_iter()
                    .enumerate()
                    .map(|(number, part)| BoardPlace {
                        at: row.start + part.start..row.start + part.end,
                        role,
                        spelling,
                        part: Some((number, count)),
                    }),
            );
        }
        places.sort_by_key(|place| place.at.start);
        places
    }

    fn rewrite_row(&self, pick: Pick, places: &[BoardPlace], out: &mut Vec<u8>) {
        let Some(boards) = self.changes.boards(self.batch, pick) else {
            return;
        };
        let entry = &self.batch.entries.listed()[pick.index()];
        let writes_solution = self.changes.writes_solution(entry, pick);
        let start = out.len();
        let text = self.batch.text();
        let mut rest = entry.row.range();
        for place in places {
            let board = match place.role {
                Role::Puzzle => Some(&boards.puzzle).filter(|_| self.changes.rewrites(entry, pick)),
                Role::Solution => boards.solution.as_ref().filter(|_| writes_solution),
            };
            if let Some(board) = board {
                out.extend_from_slice(&text[rest.start..place.at.start]);
                self.respell(place, board, out);
                rest.start = place.at.end;
            }
        }
        out.extend_from_slice(&text[rest]);
        if !self.changes.adds_columns() {
            return;
        }
        let row = out.split_off(start);
        let added = Added {
            changes: self.changes,
            spelling: self
                .changes
                .spelling(self.batch, pick.index(), Role::Solution),
            solution: boards.solution.as_ref(),
            has_new_solution: writes_solution && entry.solution.is_empty(),
            rating: self.batch.entries.rating(pick.index()),
        };
        let has_other_rating = extend_row(&row, self.rows, &added, out);
        self.other_ratings
            .update(|count| count + u64::from(has_other_rating && !pick.is_disguise()));
    }

    /// Writes a board in place of the old one, or just a part of it in a group of columns.
    #[inline]
    fn respell(&self, place: &BoardPlace, board: &AnyBoard<'_>, out: &mut Vec<u8>) {
        let before = self.batch.text()[..place.at.start].last();
        let old = &self.batch.text()[place.at.clone()];
        let spelling = place.spelling;
        let values = board.values();
        let is_json = matches!(self.rows, Syntax::Jsonl(_));
        match place.part {
            Some((number, count)) => {
                match values.chunks(values.len().div_ceil(count)).nth(number) {
                    Some(part) => {
                        respell_part(old, is_json && before != Some(&b'"'), part, spelling, out)
                    }
                    None => out.extend_from_slice(old),
                }
            }
            None if is_json && is_json_value(old, before) => {
                respell_json(old, board, spelling, out)
            }
            None => spelling.respell(old, before == Some(&b'['), values, out),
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
