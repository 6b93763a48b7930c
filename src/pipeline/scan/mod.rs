//! The first stage: finds the entries of a batch, and checks their rules and solutions.
//!
//! A reader guesses where each entry's cells are, and the kernel checks a group of guesses at once.
//! A guess that the kernel accepts is proven. Everything else goes to the reader's plain parser.

mod group;
mod judge;
mod records;
mod rows;
#[cfg(test)]
mod tests;

use rows::RowText;

use super::batch::{Batch, Source};
use super::entries::Entries;
use super::file::FileInfo;
use super::job::{Event, Job, Queue};
use super::needs::Listing;
use super::plan::{BATCH_LIMIT, Plan};
use crate::error::ReadError;
use crate::format::decode::Decoder;
use crate::format::extra::BoardSearch;
use crate::format::records::{ROWS_IN_CACHE, Records, Section};
use crate::format::rows::RowError;
use crate::sudoku::rules::{Boards, Frame, GROUP, Places};

/// Returns the end of the job as a job of its own, if the job lists too many entries. A section is
/// decoded to its end instead, since no other worker could take over sooner.
pub(super) fn scan_job<'a>(
    plan: &Plan,
    job: &mut Job<'a>,
    ahead: &dyn Queue<'a>,
) -> Option<Job<'a>> {
    loop {
        let (index, rest) = scan_until_full(plan, job)?;
        let is_section = matches!(rest.source, Source::Section(_));
        let rest = job.split_after(index, rest);
        if !is_section {
            return Some(rest);
        }
        if !ahead.push(std::mem::replace(job, rest)) {
            job.events.clear();
        }
    }
}

/// The index of the first batch that cannot be listed whole, and what is left of it.
fn scan_until_full<'a>(plan: &Plan, job: &mut Job<'a>) -> Option<(usize, Batch<'a>)> {
    let mut listed = 0;
    for (index, event) in job.events.iter_mut().enumerate() {
        let Event::Batch(batch) = event else {
            continue;
        };
        if !batch.is_scanned
            && let Some(rest) = scan(plan, batch, BATCH_LIMIT.saturating_sub(listed))
        {
            return Some((index, rest));
        }
        listed += batch.entries.listed().len();
    }
    None
}

/// Scans a batch until about `room` entries are listed, and returns what is left of it.
pub(super) fn scan<'a>(plan: &Plan, batch: &mut Batch<'a>, room: usize) -> Option<Batch<'a>> {
    let file = batch.file.clone();
    let lists_all = plan.listing == Listing::All;
    let mut scanner = Scanner::new(plan, file.decoder, lists_all, room.max(GROUP));
    let mut rest = None;
    match (&mut batch.source, file.rows.as_deref()) {
        (Source::Chunk(chunk), Some(rows)) => {
            chunk.align(|text, range| rows.cut_within(text, range));
            let (end, error) = scanner.scan_rows(RowText {
                rows: &**rows,
                template: file.template.as_ref(),
                bytes: chunk.text(),
                is_last: chunk.is_last,
            });
            let unscanned = (end < chunk.len()).then(|| chunk.split_off(end));
            match error {
                None => rest = unscanned.map(Source::Chunk),
                Some(RowError::Unfinished) => batch.unfinished = unscanned,
                Some(RowError::Failed(error)) => {
                    batch.unfinished = unscanned;
                    batch.error = Some(error);
                }
            }
        }
        (Source::Chunk(_), None) => unreachable!("only files of rows are cut into chunks"),
        (Source::Records(records), _) => scanner.scan_records(records, 0),
        (Source::Section(section), _) => {
            let mut records = Records::default();
            batch.error = scanner
                .scan_section(&mut **section, &file, &mut records)
                .err();
            let has_more = batch.error.is_none() && !section.is_finished();
            let section = std::mem::replace(&mut batch.source, Source::Records(records.into()));
            rest = has_more.then_some(section);
        }
    }
    batch.is_scanned = true;
    batch.entries = scanner.entries;
    rest.map(|source| Batch::new(&file, source))
}

struct Scanner<'p> {
    plan: &'p Plan,
    decoder: Decoder,
    search: BoardSearch,
    /// Whether valid entries are listed too.
    lists_all: bool,
    /// About how many entries may be listed.
    room: usize,
    entries: Entries,
}

impl<'p> Scanner<'p> {
    fn new(plan: &'p Plan, decoder: Decoder, lists_all: bool, room: usize) -> Self {
        Self {
            plan,
            decoder,
            search: BoardSearch::new(&plan.read),
            lists_all,
            room,
            entries: Entries::default(),
        }
    }

    fn has_room(&self) -> bool {
        self.entries.listed().len() < self.room
    }

    /// Counts the rows of an array of bytes for as long as all are valid, without copying them.
    /// Returns how many are to be read before it is tried again.
    fn skip_valid_numbers(&mut self, section: &mut dyn Section) -> Option<usize> {
        const GROUP_BYTES: usize = 81 * GROUP;
        if self.lists_all {
            return None;
        }
        let (text, characters) = section.numbered_cells()?;
        // The kernel stops in the last group, which is so left for the reader.
        let passes = (text.len() / GROUP_BYTES).checked_sub(1)?;
        let boards = Boards {
            text,
            places: Places::Numbers(&characters),
            frame: Frame {
                length: 81,
                bytes: &[],
                passes,
            },
            count: GROUP,
            ahead: 2 * GROUP_BYTES..3 * GROUP_BYTES,
        };
        let passed = boards.check(self.plan.kernel).passed;
        section.pass(GROUP * passed);
        self.entries.count += (GROUP * passed) as u64;
        Some(if passed > 0 { GROUP } else { ROWS_IN_CACHE / 4 })
    }

    /// Unless every entry is listed, a whole section is one job, and runs beside the others.
    fn scan_section(
        &mut self,
        section: &mut dyn Section,
        file: &FileInfo,
        records: &mut Records,
    ) -> Result<(), ReadError> {
        let limit = match self.lists_all {
            true => self.plan.entries_per_job(),
            false => ROWS_IN_CACHE,
        };
        while !section.is_finished() && self.has_room() {
            let limit = self.skip_valid_numbers(section).unwrap_or(limit);
            records.clear();
            if let Err(error) = section.read(limit, records) {
                records.clear();
                return Err(error);
            }
            // Lines are counted from the start of the file, and entries from that of the records.
            let offset = if file.format.has_lines() {
                0
            } else {
                self.entries.count
            };
            self.scan_records(records, offset);
            if self.lists_all {
                break;
            }
        }
        Ok(())
    }
}
