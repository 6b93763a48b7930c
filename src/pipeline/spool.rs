//! Carries something for each entry from one run to the next, outside memory.
//!
//! A file of solutions is read first, and its boards wait here for their puzzles. To filter that file
//! alike, what was kept of the puzzles then waits here for a second reading of it.

use std::io::{self, BufReader, Read, Seek, Write};

use tempfile::SpooledTempFile;

use super::entries::{AnyBoard, Entries, Known};
use super::fault::Fault;
use super::plan::Plan;
use crate::board::Board;
use crate::format::Sizes;
use crate::format::decode::Malformed;
use crate::problem::Problem;

/// A spool moves to a temporary file at this size.
const IN_MEMORY: usize = 4 << 20;

/// What a spool's items mean to the run that reads it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Each is its entry's solution.
    Solutions,
    /// Each is what its entry is to become. An entry without a board is dropped.
    Replacements,
}

/// An item is a kind, two bytes of length, and that many bytes: a board's values, or words.
const BOARD: u8 = 0;
const NO_BOARD: u8 = 1;
const ITEM_HEADER: usize = 3;

/// Appends an item: a board, or why there is none.
pub(crate) fn push_item(item: Result<&AnyBoard<'_>, &str>, out: &mut Vec<u8>) {
    let (kind, bytes) = match item {
        Ok(board) => (BOARD, board.values()),
        Err(why) => (NO_BOARD, why.as_bytes()),
    };
    let length = u16::try_from(bytes.len()).unwrap_or(u16::MAX);
    out.push(kind);
    out.extend_from_slice(&length.to_le_bytes());
    out.extend_from_slice(&bytes[..length.into()]);
}

/// Appends this many items without a board.
pub(crate) fn push_gap(count: u64, out: &mut Vec<u8>) {
    (0..count).for_each(|_| push_item(Err(""), out));
}

pub(crate) struct SpoolWriter(SpooledTempFile);

impl SpoolWriter {
    pub(crate) fn new() -> Self {
        Self(SpooledTempFile::new(IN_MEMORY))
    }

    pub(crate) fn write(&mut self, items: &[u8]) -> io::Result<()> {
        self.0.write_all(items)
    }

    pub(crate) fn into_reader(mut self, purpose: Purpose) -> io::Result<SpoolReader> {
        self.0.rewind()?;
        Ok(SpoolReader {
            file: BufReader::new(self.0),
            purpose,
        })
    }
}

pub(crate) struct SpoolReader {
    file: BufReader<SpooledTempFile>,
    pub(super) purpose: Purpose,
}

impl SpoolReader {
    /// The next `count` items, or as many as are left.
    pub(super) fn take(&mut self, count: u64) -> io::Result<Vec<u8>> {
        let mut items = Vec::new();
        for _ in 0..count {
            let mut header = [0; ITEM_HEADER];
            match self.file.read_exact(&mut header) {
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => break,
                result => result?,
            }
            items.extend_from_slice(&header);
            let start = items.len();
            items.resize(
                start + usize::from(u16::from_le_bytes([header[1], header[2]])),
                0,
            );
            self.file.read_exact(&mut items[start..])?;
        }
        Ok(items)
    }
}

fn items(
    mut bytes: &[u8],
    sizes: Sizes,
) -> impl Iterator<Item = Result<AnyBoard<'static>, String>> {
    std::iter::from_fn(move || {
        let (&[kind, low, high], rest) = bytes.split_first_chunk::<ITEM_HEADER>()?;
        let (content, rest) = rest.split_at(u16::from_le_bytes([low, high]).into());
        bytes = rest;
        if kind == NO_BOARD {
            return Some(Err(String::from_utf8_lossy(content).into_owned()));
        }
        let board = Board::from_values(sizes.nearest(content.len()), content.to_vec())?;
        Some(Ok(board.into()))
    })
}

/// Gives the entries of a batch, which are all listed, their items.
pub(super) fn apply(purpose: Purpose, spooled: &[u8], plan: &Plan, entries: &mut Entries) {
    let count = entries.listed().len();
    for (index, item) in items(spooled, plan.read.sizes).take(count).enumerate() {
        match (purpose, item) {
            (Purpose::Solutions, item) => give_solution(index, item, entries),
            (Purpose::Replacements, Err(_)) => entries.blame(index, Fault::PuzzleDropped),
            (Purpose::Replacements, Ok(board)) => {
                if entries
                    .puzzle(index)
                    .is_none_or(|old| old.values() != board.values())
                {
                    entries.set_puzzle(index, board);
                }
            }
        }
    }
}

fn give_solution(index: usize, item: Result<AnyBoard<'_>, String>, entries: &mut Entries) {
    let entry = &entries.listed()[index];
    let had_solution = !entry.solution.is_empty();
    let puzzle = entries.puzzle(index).filter(|_| entry.is_valid());
    let fault = match (&puzzle, &item) {
        (None, _) => None,
        (Some(puzzle), Ok(solution)) if solution.solves(puzzle) => None,
        (Some(_), Ok(solution)) => Some(Fault::WrongSolution(Box::new(solution.to_board()))),
        (Some(puzzle), Err(detail)) => Some(Fault::MalformedSolution(Box::new(Malformed {
            problem: Problem::BadSolution,
            cells: Vec::new(),
            shape: puzzle.shape(),
            detail: detail.clone(),
            found: Vec::new(),
            other_side: None,
        }))),
    };
    let known = if puzzle.is_some() && fault.is_none() {
        Known::Verified
    } else {
        Known::Unverified
    };
    entries.with_solution += u64::from(!had_solution);
    if let Ok(solution) = item {
        entries.set_solution(index, solution, known);
    }
    if let Some(fault) = fault {
        entries.blame(index, fault);
    }
}
