//! Decides whether an existing file may be replaced without losing puzzles.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

use sudoku_sieve::{Board, BoardSize, Entry, Input, InputErrorKind, Sieve, Summary};

use super::{compression, names};

/// How every report, chart and summary begins.
const OWN_STARTS: [&str; 3] = [
    "file,line,entry,problem,cells,detail,puzzle,",
    "<svg ",
    "{\n  \"version\": ",
];
/// Keys that stand near the start of every summary.
const SUMMARY_KEYS: [&str; 2] = ["\n  \"checks\":", "\n  \"complete\":"];
const BYTES_TO_RECOGNISE: u64 = 1024;

/// This many of a file's entries show where it came from.
const FIRST_ENTRIES: usize = 100;
/// A table without rows is no larger.
const LARGEST_EMPTY_TABLE: u64 = 4096;

/// Whether replacing the file would lose nothing but an earlier run's findings.
pub(super) fn is_report_or_empty(path: &Path) -> bool {
    if fs::metadata(path).is_ok_and(|metadata| metadata.len() == 0) {
        return true;
    }
    let Ok(start) = read_start(path) else {
        return false;
    };
    let has_summary_keys = SUMMARY_KEYS.iter().all(|key| start.contains(key));
    OWN_STARTS.iter().any(|own| start.starts_with(own))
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
    let mut errors = summary.input_errors.iter();
    summary.entries == 0 && errors.all(|error| error.kind == InputErrorKind::NoEntries)
}

/// Compares a file with the inputs of a run that would replace it.
pub struct Ancestry<'a> {
    /// Reads the inputs as the run will, and passes over its outputs.
    pub reader: Sieve,
    pub inputs: Vec<&'a Path>,
}

impl Ancestry<'_> {
    /// Whether most of the file's first puzzles are among the inputs' entries, disguised or not.
    pub(super) fn could_be_result(&self, path: &Path) -> bool {
        let entries = self.first_entries(path);
        if entries.is_empty() {
            return is_empty_result(path);
        }
        let mut lacking: HashMap<String, usize> = HashMap::new();
        for entry in &entries {
            *lacking.entry(key_of(entry)).or_default() += 1;
        }
        // No disguise changes the number of clues, which is far quicker to find than a key.
        let clue_counts: HashSet<_> = entries.iter().map(clues_of).collect();
        let mut found = 0;
        let inputs = self.inputs.iter().map(Input::path);
        // An input that cannot be read lends no entries.
        let _ = self.reader.visit(inputs, |entry| {
            if clue_counts.contains(&clues_of(&entry)) {
                found += lacking.remove(&key_of(&entry)).unwrap_or(0);
            }
            match 2 * found > entries.len() {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        2 * found > entries.len()
    }

    /// Whether most of the file's first boards solve the puzzles in the same rows of another.
    pub(super) fn could_be_solutions(&self, path: &Path, puzzles: &Path) -> bool {
        let solutions = self.first_entries(path);
        if solutions.is_empty() {
            return is_empty_result(path);
        }
        let pairs = solutions.iter().zip(self.first_entries(puzzles));
        let solved = pairs.filter(
            |(solution, puzzle)| match (&solution.board, &puzzle.board) {
                (Some(solution), Some(puzzle)) => solution.solves(puzzle),
                _ => false,
            },
        );
        2 * solved.count() > solutions.len()
    }

    /// A result in the inputs' format needs their flags, and a converted one must not have them.
    fn first_entries(&self, path: &Path) -> Vec<Entry> {
        let plain = Sieve::new().board(BoardSize::Any);
        let readings = [&plain, &self.reader].map(|reader| {
            let mut entries = Vec::new();
            let _ = reader.visit([Input::path(path)], |entry| {
                entries.push(entry);
                match entries.len() {
                    FIRST_ENTRIES => ControlFlow::Break(()),
                    _ => ControlFlow::Continue(()),
                }
            });
            entries
        });
        let boards = |entries: &Vec<Entry>| entries.iter().filter_map(clues_of).count();
        let best = readings
            .into_iter()
            .max_by_key(|own| (boards(own), own.len()));
        best.unwrap_or_default()
    }
}

/// A run that keeps nothing leaves an empty file, or a table without rows.
fn is_empty_result(path: &Path) -> bool {
    let size = fs::metadata(path).map_or(u64::MAX, |metadata| metadata.len());
    let is_empty = read_start(path).is_ok_and(|start| start.is_empty());
    is_empty || names::is_table(path) && size <= LARGEST_EMPTY_TABLE && !may_hold_entries(path)
}

fn clues_of(entry: &Entry) -> Option<usize> {
    entry.board.as_ref().map(Board::clues)
}

/// The same for all disguises of a sound puzzle. A dropped one is never disguised.
fn key_of(entry: &Entry) -> String {
    if let Some(least) = entry.grid.and_then(|grid| grid.minlex()) {
        return least.to_string();
    }
    match (&entry.board, &entry.finding) {
        (Some(board), _) => board.to_string(),
        (None, Some(finding)) => finding.puzzle.clone(),
        (None, None) => String::new(),
    }
}
