//! The first ordered stage: numbers lines and entries, and mends the seams between chunks.

use std::sync::atomic::Ordering;

use super::batch::Batch;
use super::job::{Job, Part, Piece, Shape, Source};
use super::plan::{BATCH_LIMIT, Plan};
use super::scan::scan;
use crate::error::Trouble;
use crate::format::Parcel;
use crate::input::Chunk;

/// How far the current file has got.
#[derive(Default)]
pub(super) struct Sequencer<'a> {
    lines: u64,
    entries: u64,
    /// The start of a row that the next chunk goes on with.
    carry: Option<Chunk<'a>>,
    failed: bool,
}

impl<'a> Sequencer<'a> {
    pub(super) fn job(&mut self, plan: &Plan, job: &mut Job<'a>) -> Option<Job<'a>> {
        for index in 0..job.pieces.len() {
            match &mut job.pieces[index] {
                Piece::Open(file) => {
                    // Parcels carry their own line numbers.
                    let lines = if matches!(file.shape, Shape::Rows(_)) {
                        file.head.lines()
                    } else {
                        0
                    };
                    *self = Self {
                        lines,
                        ..Self::default()
                    };
                }
                Piece::Part(part) => {
                    if let Some(rest) = self.part(plan, part) {
                        return Some(job.split_after(index, rest));
                    }
                }
                Piece::Close(file, trouble) if matches!(file.shape, Shape::Rows(_)) => {
                    *trouble = trouble.take().map(|trouble| trouble.at(self.lines + 1));
                }
                _ => {}
            }
        }
        None
    }

    fn part(&mut self, plan: &Plan, part: &mut Part<'a>) -> Option<Part<'a>> {
        if self.failed {
            (part.batch, part.source, part.trouble) =
                (Batch::default(), Source::Parcel(Parcel::default()), None);
            return None;
        }
        let mut rest = None;
        // The chunk was scanned as if it began outside quotes, and it did not.
        if let (Some(carry), Source::Chunk(chunk)) = (self.carry.take(), &part.source) {
            let whole = [Some(chunk), part.unfinished.as_ref()]
                .into_iter()
                .flatten()
                .fold(carry, Chunk::join);
            *part = Part::new(&part.file, Source::Chunk(whole));
            rest = scan(plan, part, BATCH_LIMIT);
        }
        (part.lines_before, part.entries_before) = (self.lines, self.entries);
        self.lines += part.batch.lines;
        self.entries += part.batch.entries;
        self.carry = part.unfinished.take();
        if let Some(trouble) = part.trouble.take() {
            let has_lines = matches!(part.source, Source::Chunk(_));
            let after =
                |trouble| Trouble::Other(format!("after entry {}: {trouble}", self.entries));
            part.trouble = Some(if has_lines {
                trouble.at(self.lines + 1)
            } else {
                after(trouble)
            });
            part.file.abandoned.store(true, Ordering::Relaxed);
            (self.failed, self.carry) = (true, None);
        }
        rest
    }
}
