//! Entries of the formats that are parsed in order, packed for a worker to check.

use std::borrow::Cow;
use std::ops::Range;

use super::cells::is_full_grid;
use super::columns::mixture;
use super::{Entry, Field, Flaw};
use crate::error::Trouble;

#[derive(Default)]
pub(crate) struct Parcel {
    /// Each entry's puzzle, solution and note, end to end.
    pub(crate) text: Vec<u8>,
    pub(crate) entries: Vec<Packed>,
    /// Lines that belong to no entry.
    pub(crate) skipped: u64,
}

pub(crate) struct Packed {
    /// The lines before it in the file.
    pub(crate) line: u64,
    pub(crate) puzzle: Range<usize>,
    /// Empty if none was given. The note runs from its end to `end`.
    pub(crate) solution: Range<usize>,
    pub(crate) end: usize,
    /// Of the puzzle and of the solution.
    pub(crate) flaws: Option<Box<[Option<Flaw>; 2]>>,
}

impl Parcel {
    pub(crate) fn push(&mut self, line: u64, entry: Entry<'_>, note: &[u8]) {
        let mut append = |bytes: &[u8]| {
            self.text.extend_from_slice(bytes);
            self.text.len() - bytes.len()..self.text.len()
        };
        let puzzle = append(&entry.puzzle.cells);
        let solution = append(entry.solution.as_ref().map_or(&[], |field| &field.cells));
        let end = append(note).end;
        let flaws = [
            entry.puzzle.flaw,
            entry.solution.and_then(|field| field.flaw),
        ];
        let flaws = flaws.iter().any(Option::is_some).then(|| Box::new(flaws));
        self.entries.push(Packed {
            line,
            puzzle,
            solution,
            end,
            flaws,
        });
    }

    pub(crate) fn entry(&self, packed: &Packed) -> Entry<'_> {
        let field = |at: &Range<usize>, index: usize| Field {
            at: at.clone(),
            cells: Cow::Borrowed(&self.text[at.clone()]),
            flaw: packed.flaws.as_ref().and_then(|flaws| flaws[index].clone()),
        };
        let solution = Some(field(&packed.solution, 1))
            .filter(|field| !field.cells.is_empty() || field.flaw.is_some());
        Entry {
            puzzle: field(&packed.puzzle, 0),
            solution,
        }
    }
}

/// Fills parcels and sends each when it is full.
pub(crate) struct Packer<'p> {
    parcel: Parcel,
    capacity: usize,
    /// Bytes of input to count as read with the next parcel.
    bytes: u64,
    /// The entries so far that have blanks, and those that have none.
    kinds: [u64; 2],
    send: &'p mut dyn FnMut(Parcel, u64) -> Result<(), Trouble>,
}

impl<'p> Packer<'p> {
    pub(crate) fn new(
        capacity: usize,
        send: &'p mut dyn FnMut(Parcel, u64) -> Result<(), Trouble>,
    ) -> Self {
        Self {
            parcel: Parcel::default(),
            capacity,
            bytes: 0,
            kinds: [0; 2],
            send,
        }
    }

    pub(super) fn push(&mut self, line: u64, entry: Entry<'_>, note: &[u8]) -> Result<(), Trouble> {
        self.kinds[usize::from(is_full_grid(&entry.puzzle.cells))] += 1;
        self.parcel.push(line, entry, note);
        let full = self.parcel.entries.len() >= self.capacity || self.parcel.text.len() > 1 << 20;
        if full { self.flush() } else { Ok(()) }
    }

    pub(crate) fn doubt(&self) -> Option<String> {
        mixture(self.kinds[0], self.kinds[1])
    }

    pub(crate) fn count_bytes(&mut self, bytes: u64) {
        self.bytes += bytes;
    }

    pub(super) fn skip(&mut self, lines: u64) {
        self.parcel.skipped += lines;
    }

    pub(crate) fn flush(&mut self) -> Result<(), Trouble> {
        (self.send)(
            std::mem::take(&mut self.parcel),
            std::mem::take(&mut self.bytes),
        )
    }
}

/// Numbers the lines of a document whose entries are found by position, and counts those without one.
pub(super) struct LineCounter<'t> {
    text: &'t [u8],
    at: usize,
    line: u64,
    /// The first line after those of the entries so far.
    covered: u64,
}

impl<'t> LineCounter<'t> {
    pub(super) fn new(text: &'t [u8]) -> Self {
        Self {
            text,
            at: 0,
            line: 0,
            covered: 0,
        }
    }

    /// The lines before `at`, which is at or after the last position asked for.
    pub(super) fn lines_before(&mut self, at: usize) -> u64 {
        let at = at.clamp(self.at, self.text.len());
        self.line +=
            crate::text::count_line_ends(&self.text[std::mem::replace(&mut self.at, at)..at]);
        self.line
    }

    /// Packs the entry that stands at `place`.
    pub(super) fn pack(
        &mut self,
        place: Range<usize>,
        entry: Entry<'_>,
        note: &[u8],
        packer: &mut Packer<'_>,
    ) -> Result<(), Trouble> {
        let line = self.lines_before(place.start);
        if place.len() > crate::error::ENTRY_LIMIT {
            return Err(Trouble::EntryTooLong.at(line + 1));
        }
        packer.skip(line.saturating_sub(self.covered));
        self.covered = self.lines_before(place.end) + 1;
        packer.push(line, entry, note)
    }

    pub(super) fn finish(mut self, packer: &mut Packer<'_>) {
        let unended = !matches!(self.text.last(), None | Some(b'\n' | b'\r'));
        packer.skip(
            (self.lines_before(self.text.len()) + u64::from(unended)).saturating_sub(self.covered),
        );
    }
}
