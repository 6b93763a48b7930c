//! The account of a document whose entries are found by position: which lines they are on, and what
//! text they leave for the [net](crate::format::extra).

use std::ops::Range;

use super::packer::Packer;
use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::ReadOptions;
use crate::format::extra::{BoardSearch, Context, ExtraBoards};
use crate::text::count_line_ends;

pub(super) struct Document<'t> {
    pub(super) text: &'t [u8],
    pub(super) search: BoardSearch,
    /// Their positions are bytes until the end.
    pub(super) extras: ExtraBoards,
    /// A document is shorter than 4 GiB.
    consumed: Vec<Range<u32>>,
    /// Where the last entry starts, and the lines before that.
    at: usize,
    lines_before: u64,
    /// The first line after those of the entries so far.
    covered: u64,
}

impl<'t> Document<'t> {
    pub(super) fn new(text: &'t [u8], options: &ReadOptions) -> Self {
        Self {
            text,
            search: BoardSearch::new(options),
            extras: ExtraBoards::default(),
            consumed: Vec::new(),
            at: 0,
            lines_before: 0,
            covered: 0,
        }
    }

    /// Returns the lines before an entry, which starts no earlier than the last one.
    pub(super) fn enter(
        &mut self,
        entry: Range<usize>,
        packer: &mut Packer<'_>,
    ) -> Result<u64, ReadError> {
        if entry.start > self.at {
            self.lines_before += count_line_ends(&self.text[self.at..entry.start]);
            packer.bytes += (entry.start - self.at) as u64;
            self.at = entry.start;
        }
        let line = self.lines_before;
        if entry.len() > ENTRY_LIMIT {
            return Err(ReadError::EntryTooLong.at(line + 1));
        }
        packer.skip(line.saturating_sub(self.covered));
        self.covered = self
            .covered
            .max(line + count_line_ends(&self.text[entry]) + 1);
        Ok(line)
    }

    /// Says that every board in some text has been accounted for.
    pub(super) fn consume(&mut self, range: Range<usize>) {
        // The items of a list share one range, or tiny ones would take more memory than their text.
        if let Some(last) = self.consumed.last_mut()
            && let Some(gap) = self.text.get(last.end as usize..range.start)
            && matches!(gap.trim_ascii(), b",")
        {
            last.end = range.end as u32;
        } else {
            self.consumed.push(range.start as u32..range.end as u32);
        }
    }

    pub(super) fn count_comment(&mut self, start: usize, comment: &[u8]) {
        let place = Context::Comment.at(start as u64);
        self.search.count(comment, &place, &mut self.extras);
    }

    /// Searches all the text that has not been consumed, and counts the last lines.
    pub(super) fn finish(mut self, packer: &mut Packer<'_>) {
        if packer.has_stopped() {
            return;
        }
        self.consumed.sort_unstable_by_key(|range| range.start);
        let end = self.text.len() as u32;
        let mut at = 0;
        for range in self.consumed.iter().chain([&(end..end)]) {
            let unused = at as usize..range.start.max(at) as usize;
            self.search.count_loose(self.text, unused, &mut self.extras);
            at = at.max(range.end);
        }
        let is_unended = !matches!(self.text.last(), None | Some(b'\n' | b'\r'));
        let lines = self.lines_before + count_line_ends(&self.text[self.at..]);
        packer.skip((lines + u64::from(is_unended)).saturating_sub(self.covered));
        let ExtraBoards {
            first,
            first_broken,
            ..
        } = &mut self.extras;
        for extra in first.iter_mut().chain(first_broken) {
            extra.position = count_line_ends(&self.text[..extra.position as usize]);
        }
        *packer.extras() = self.extras;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_in_a_list_share_a_range_that_covers_no_other_item() {
        let mut document = Document::new(b"[1, 2,3, 4, 5]", &ReadOptions::default());
        for item in [1..2, 4..5, 6..7, 12..13] {
            document.consume(item);
        }
        assert_eq!(document.consumed, [1..7, 12..13]);
    }
}
