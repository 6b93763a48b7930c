//! Cuts an array into blocks of rows, and reads each block into entries.

use std::ops::Range;
use std::sync::Arc;

use super::array::Array;
use super::form::Form;
use super::lines;
use crate::error::ReadError;
use crate::format::records::{Records, Section};
use crate::format::{Fields, ReadOptions, Symbols};
use crate::input::{Mapping, Window};

/// Mapped pages are released this many bytes at a time, since each release interrupts every core.
const WINDOW_BYTES: usize = 8 << 20;

/// Linux maps this many bytes for each page fault.
const FAULT_BYTES: usize = 64 << 10;

/// Rows of an array, as they are to be written back.
pub(crate) struct NpyRows {
    pub(crate) form: Form,
    /// Whether their array is one board, with no axis that counts boards.
    pub(crate) is_lone: bool,
    bytes: Vec<u8>,
}

impl NpyRows {
    pub(crate) fn row(&self, index: usize) -> &[u8] {
        let size = self.form.row_bytes();
        &self.bytes[index * size..][..size]
    }
}

/// What the sections of one table share.
pub(super) struct Source {
    puzzles: Array,
    /// As many as the puzzles.
    solutions: Option<Array>,
    /// The symbols of the puzzles, if they can be handed on as lines of digits.
    line_symbols: Option<Symbols>,
    keeps_rows: bool,
}

impl Source {
    pub(super) fn new(
        puzzles: Array,
        solutions: Option<Array>,
        symbols: Symbols,
        options: &ReadOptions,
    ) -> Self {
        let makes_lines =
            puzzles.form.width() == 81 && solutions.is_none() && options.sizes.size.allows(9);
        Self {
            line_symbols: makes_lines.then_some(symbols),
            keeps_rows: options.wanted.whole_rows,
            puzzles,
            solutions,
        }
    }
}

pub(super) struct Sections {
    source: Arc<Source>,
    next_row: u64,
    /// The puzzles' file.
    mapping: Option<Arc<Mapping>>,
    /// The latest window, and where it ends.
    window: Option<(Arc<Window>, usize)>,
}

impl Sections {
    pub(super) fn new(source: Source, mapping: Option<Arc<Mapping>>) -> Self {
        Self {
            source: Arc::new(source),
            next_row: 0,
            mapping,
            window: None,
        }
    }

    /// Shares in every window that the rows touch, so that the last reader of each releases it.
    fn claim(&mut self, rows: &Range<u64>) -> Option<Bytes> {
        let mapping = self.mapping.as_ref()?;
        let extent = self.source.puzzles.extent(rows);
        let range = extent.start as usize..extent.end as usize;
        let file_length = self.source.puzzles.store.length as usize;
        let mut windows = Vec::new();
        for index in range.start / WINDOW_BYTES..range.end.div_ceil(WINDOW_BYTES) {
            let start = index * WINDOW_BYTES;
            let end = file_length.min(start + WINDOW_BYTES);
            let window = match self.window.take() {
                Some((window, its_end)) if its_end == end => window,
                _ => Arc::new(Window::new(mapping.clone(), start..end)),
            };
            windows.push(window.clone());
            self.window = Some((window, end));
        }
        Some(Bytes::Mapped { windows, range })
    }
}

impl Iterator for Sections {
    type Item = Result<Box<dyn Section>, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let puzzles = &self.source.puzzles;
        let mut count = puzzles.rows_in_block().min(puzzles.rows - self.next_row);
        if let Some(solutions) = &self.source.solutions {
            count = count.min(solutions.rows_in_block());
        }
        if count == 0 {
            return None;
        }
        let rows = self.next_row..self.next_row + count;
        self.next_row = rows.end;
        Some(Ok(Box::new(Block {
            source: self.source.clone(),
            puzzles: self.claim(&rows).unwrap_or(Bytes::Copied(Vec::new())),
            solutions: Vec::new(),
            rows,
            done: 0,
        })))
    }
}

enum Bytes {
    /// There is at least one window, and the whole file can be read through any.
    Mapped {
        windows: Vec<Arc<Window>>,
        range: Range<usize>,
    },
    Copied(Vec<u8>),
}

impl Bytes {
    fn as_slice(&self) -> &[u8] {
        match self {
            Self::Mapped { windows, range } => &windows[0].all()[range.clone()],
            Self::Copied(bytes) => bytes,
        }
    }
}

/// Consecutive rows. Nothing is fetched until a worker asks for the first.
struct Block {
    source: Arc<Source>,
    rows: Range<u64>,
    /// How many of them have been read.
    done: usize,
    puzzles: Bytes,
    solutions: Vec<u8>,
}

impl Block {
    fn len(&self) -> usize {
        (self.rows.end - self.rows.start) as usize
    }

    fn fetch(&mut self) -> Result<(), ReadError> {
        if let Bytes::Copied(bytes) = &mut self.puzzles {
            *bytes = self.source.puzzles.load(self.rows.clone())?;
        } else {
            // A prefetch of a page that is not yet mapped does nothing.
            for &byte in self.puzzles.as_slice().iter().step_by(FAULT_BYTES) {
                std::hint::black_box(byte);
            }
        }
        if let Some(solutions) = &self.source.solutions {
            self.solutions = solutions.load(self.rows.clone())?;
        }
        Ok(())
    }

    fn push_entries(&self, rows: Range<usize>, records: &mut Records) {
        let form = &self.source.puzzles.form;
        let mut puzzle_cells = Vec::new();
        let mut solution_cells = Vec::new();
        for index in rows {
            let row = part(self.puzzles.as_slice(), form, index..index + 1);
            let mut fields = Fields::from(form.field(row, &mut puzzle_cells));
            if let Some(Array { form, .. }) = &self.source.solutions {
                let row = part(&self.solutions, form, index..index + 1);
                let solution = form.field(row, &mut solution_cells);
                // Only a string can say that there is none.
                fields.solution = if form.element.is_text() {
                    solution.into_solution()
                } else {
                    Some(solution)
                };
            }
            records.push(0, fields, &[]);
        }
    }
}

fn part<'b>(bytes: &'b [u8], form: &Form, rows: Range<usize>) -> &'b [u8] {
    let size = form.row_bytes();
    &bytes[rows.start * size..rows.end * size]
}

impl Section for Block {
    fn stored_bytes(&self) -> u64 {
        let arrays = std::iter::once(&self.source.puzzles).chain(&self.source.solutions);
        let row_bytes: usize = arrays.map(|array| array.form.row_bytes()).sum();
        (self.len() * row_bytes) as u64
    }

    fn is_finished(&self) -> bool {
        self.done == self.len()
    }

    fn read(&mut self, limit: usize, records: &mut Records) -> Result<(), ReadError> {
        if self.done == 0 {
            self.fetch()?;
        }
        let rows = self.done..self.len().min(self.done.saturating_add(limit));
        self.done = rows.end;
        let array = &self.source.puzzles;
        let bytes = part(self.puzzles.as_slice(), &array.form, rows.clone());
        let made_lines = self.source.line_symbols.is_some_and(|symbols| {
            lines::fill(
                array.form.element,
                symbols,
                bytes,
                records.bare_lines(rows.len()),
            )
        });
        if !made_lines {
            records.clear();
            self.push_entries(rows, records);
        }
        if self.source.keeps_rows {
            records.origin = Some(Box::new(NpyRows {
                form: array.form.clone(),
                is_lone: array.is_lone,
                bytes: bytes.to_vec(),
            }));
        }
        Ok(())
    }
}
