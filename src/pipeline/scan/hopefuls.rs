//! Lists the few valid entries of a chunk that could be in a sample.
//!
//! That depends on their places in the run, which are not known before the chunk has been scanned. So
//! the scan only marks where each entry starts, and the hopeful ones are parsed afterwards.

use super::Scanner;
use super::rows::RowText;
use crate::pipeline::batch::{Batch, Source};
use crate::pipeline::plan::Plan;

pub(super) fn can_be_listed_later(plan: &Plan, batch: &Batch<'_>) -> bool {
    let Some(rows) = batch
        .file
        .rows
        .as_deref()
        .filter(|_| plan.lottery.is_some())
    else {
        return false;
    };
    // Any entry may have a column that no other has, and the output must hear of it.
    let needs_all = plan.read.wanted.needs_values(rows.names());
    batch.has_whole_rows() && batch.file.decoder.suits_kernel() && !needs_all
}

pub(in crate::pipeline) fn list_hopefuls(plan: &Plan, batch: &mut Batch<'_>) {
    let Some(starts) = batch.entries.starts.take() else {
        return;
    };
    let (Some(lottery), Source::Chunk(chunk), Some(rows)) =
        (&plan.lottery, &batch.source, batch.file.rows.as_deref())
    else {
        return;
    };
    let text = RowText {
        rows: &**rows,
        template: None,
        bytes: chunk.text(),
        is_last: true,
    };
    let invalid = batch.entries.listed();
    let is_valid = |index| {
        invalid
            .binary_search_by_key(&index, |entry| entry.index)
            .is_err()
    };
    let mut scanner = Scanner::new(plan, batch.file.decoder, true, usize::MAX);
    for index in lottery.hopefuls(batch.run_entries_before, batch.entries.count, is_valid) {
        let start = starts[index as usize];
        let end = starts
            .get(index as usize + 1)
            .map_or(text.bytes.len(), |next| next.at as usize);
        scanner.entries.count = index;
        scanner.entries.lines = start.line.into();
        // Its solution may be on a later line. The scan has been through these rows without an error.
        let mut at = start.at as usize;
        while at < end && scanner.parse_row(text, &mut at).is_ok() {}
    }
    batch.entries.list_more(scanner.entries);
}
