//! Tells an earlier report, which a new one may replace, from a file of entries.

use std::fs;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

use sudoku_sieve::{BoardSize, Input, InputErrorKind, Sieve, Summary};

use super::compression;

/// How every report, chart and summary begins.
const OWN_STARTS: [&str; 3] = [
    "file,line,entry,problem,cells,detail,puzzle,",
    "<svg ",
    "{\n  \"version\": ",
];
/// Keys that stand near the start of every summary.
const SUMMARY_KEYS: [&str; 2] = ["\n  \"checks\":", "\n  \"complete\":"];
const BYTES_TO_RECOGNISE: u64 = 1024;

/// Whether replacing the file would lose nothing but an earlier run's findings.
pub(super) fn is_report_or_empty(path: &Path) -> bool {
    if fs::metadata(path).is_ok_and(|metadata| metadata.len() == 0) {
        return true;
    }
    let Ok(start) = read_start(path) else {
        return false;
    };
    let has_summary_keys = SUMMARY_KEYS.iter().all(|key| start.contains(key));
    OWN_STARTS.iter().any(|ours| start.starts_with(ours))
        && (has_summary_keys || !start.starts_with('{'))
}

fn read_start(path: &Path) -> io::Result<String> {
    let mut start = Vec::new();
    compression::decoder_for_name(path)?
        .take(BYTES_TO_RECOGNISE)
        .read_to_end(&mut start)?;
    Ok(String::from_utf8_lossy(&start).into_owned())
}

/// A file that cannot be read to its end may hold some.
pub(super) fn may_hold_entries(path: &Path) -> bool {
    let reader = Sieve::new().board(BoardSize::Any).threads(1);
    let summary = reader.visit([Input::path(path)], |_| ControlFlow::Break(()));
    !summary.is_ok_and(|summary| has_no_entries(&summary))
}

fn has_no_entries(summary: &Summary) -> bool {
    let mut errors = summary.errors.iter();
    summary.entries == 0 && errors.all(|error| error.kind == InputErrorKind::NoEntries)
}
