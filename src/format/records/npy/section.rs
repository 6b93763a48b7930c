//! Cuts an array into blocks of rows, and reads each block into entries.

use std::ops::Range;
use std::sync::Arc;

use super::array::Array;
use super::columns::NamedColumn;
use super::digits;
use super::form::Form;
use crate::error::ReadError;
use crate::format::numbering::{FileSymbols, SAMPLE_ROWS};
use crate::format::records::packed::Records;
use crate::format::records::section::Section;
use crate::format::{Fields, ReadOptions, Role, Symbols};
use crate::input::{Mapping, Window};
use crate::simd::Block;

/// Mapped pages are released this many bytes at a time, since each release interrupts every core.
const WINDOW_BYTES: usize = 8 << 20;

/// What it takes to write the rows of an array back.
#[derive(Clone)]
pub(crate) struct StoredArray {
    pub(crate) form: Form,
    /// Whether the array is one board, with no axis that counts boards.
    pub(crate) is_lone: bool,
    /// Which board of a row is the puzzle.
    pub(crate) puzzle: usize,
}

/// One board of each row of an array.
#[derive(Clone)]
pub(super) struct ArrayColumn {
    pub(super) array: Array,
    pub(super) board: usize,
}

impl ArrayColumn {
    pub(super) fn first_boards(&self) -> Result<Vec<Vec<u8>>, ReadError> {
        let form = &self.array.form;
        let bytes = self.array.load_first(SAMPLE_ROWS)?;
        let rows = bytes.chunks_exact(form.row_bytes());
        Ok(rows
            .map(|row| {
                form.field(row, self.board, &mut Vec::new())
                    .cells
                    .into_owned()
            })
            .collect())
    }

    /// The first boards that can show the symbols. Padding has one number in every cell.
    pub(super) fn first_unpadded(&self) -> Result<Vec<Vec<u8>>, ReadError> {
        let form = &self.array.form;
        let mut boards = Vec::new();
        self.array.any_row(|row| {
            let elements = row[form.place_of(self.board)].chunks_exact(form.element.size);
            if form.element.is_text()
                || !elements
                    .clone()
                    .all(|element| Some(element) == elements.clone().next())
            {
                boards.push(
                    form.field(row, self.board, &mut Vec::new())
                        .cells
                        .into_owned(),
                );
            }
            boards.len() == SAMPLE_ROWS
        })?;
        Ok(boards)
    }
}

/// What the sections of one table share.
struct Shared {
    puzzles: Array,
    puzzle_board: usize,
    /// As many as the puzzles.
    solutions: Option<ArrayColumn>,
    /// The symbols of the puzzles and of the solutions, if 9x9 boards are checked.
    symbols: Option<[Symbols; 2]>,
    keeps_rows: bool,
    /// The named arrays, if columns are wanted.
    columns: Vec<NamedColumn>,
}

pub(super) struct Sections {
    source: Arc<Shared>,
    next_row: u64,
    /// The puzzles' file.
    pub(super) mapping: Option<Arc<Mapping>>,
    /// The latest window, and where it ends.
    window: Option<(Arc<Window>, usize)>,
}

impl Sections {
    pub(super) fn new(
        puzzles: ArrayColumn,
        solutions: Option<ArrayColumn>,
        columns: Vec<NamedColumn>,
        symbols: FileSymbols,
        options: &ReadOptions,
    ) -> Self {
        let ArrayColumn { array, board } = puzzles;
        let symbols = [Role::Puzzle, Role::Solution].map(|role| symbols.of(role, 9));
        Self {
            mapping: (!array.is_fortran).then(|| array.store.map()).flatten(),
            source: Arc::new(Shared {
                puzzles: array,
                puzzle_board: board,
                solutions,
                symbols: options.sizes.size.allows(9).then_some(symbols),
                keeps_rows: options.wanted.array_rows,
                columns: if options.wanted.columns {
                    columns
                } else {
                    Vec::new()
                },
            }),
            next_row: 0,
            window: None,
        }
    }

    /// Shares in every window that the rows touch, so that the last reader of each releases it.
    fn claim(&mut self, rows: &Range<u64>) -> Option<BlockBytes> {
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
        Some(BlockBytes::Mapped { windows, range })
    }
}

impl Iterator for Sections {
    type Item = Result<Box<dyn Section>, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let puzzles = &self.source.puzzles;
        let mut count = puzzles.rows_in_block().min(puzzles.rows - self.next_row);
        if let Some(solutions) = &self.source.solutions {
            count = count.min(solutions.array.rows_in_block());
        }
        for column in &self.source.columns {
            count = count.min(column.array.rows_in_block());
        }
        if count == 0 {
            return None;
        }
        let rows = self.next_row..self.next_row + count;
        self.next_row = rows.end;
        Some(Ok(Box::new(RowBlock {
            source: self.source.clone(),
            puzzles: self.claim(&rows).unwrap_or(BlockBytes::Copied(Vec::new())),
            solutions: Vec::new(),
            rows,
            done: 0,
            is_fetched: false,
        })))
    }
}

enum BlockBytes {
    /// There is at least one window, and the whole file can be read through any.
    Mapped {
        windows: Vec<Arc<Window>>,
        range: Range<usize>,
    },
    Copied(Vec<u8>),
}

impl BlockBytes {
    fn as_slice(&self) -> &[u8] {
        match self {
            Self::Mapped { windows, range } => &windows[0].all()[range.clone()],
            Self::Copied(bytes) => bytes,
        }
    }
}

/// Consecutive rows. Nothing is fetched until a worker asks for the first.
struct RowBlock {
    source: Arc<Shared>,
    rows: Range<u64>,
    /// How many of them have been read.
    done: usize,
    is_fetched: bool,
    puzzles: BlockBytes,
    solutions: Vec<u8>,
}

impl RowBlock {
    fn len(&self) -> usize {
        (self.rows.end - self.rows.start) as usize
    }

    fn fetch(&mut self) -> Result<(), ReadError> {
        if self.is_fetched {
            return Ok(());
        }
        match &mut self.puzzles {
            BlockBytes::Copied(bytes) => *bytes = self.source.puzzles.load(self.rows.clone())?,
            BlockBytes::Mapped { windows, range } => windows[0].load(range.clone()),
        }
        if let Some(solutions) = &self.source.solutions {
            self.solutions = solutions.array.load(self.rows.clone())?;
        }
        self.is_fetched = true;
        Ok(())
    }

    /// The fast path for 9x9 boards whose cells are all in range.
    fn push_digits(&self, rows: Range<usize>, records: &mut Records) -> Option<()> {
        let [of_puzzles, of_solutions] = self.source.symbols?;
        let form = &self.source.puzzles.form;
        let bytes = part(self.puzzles.as_slice(), form, rows.clone());
        let puzzles = digits::of(form, self.source.puzzle_board, of_puzzles, bytes)?;
        let mut solutions = Vec::new();
        if let Some(ArrayColumn { array, board }) = &self.source.solutions {
            let bytes = part(&self.solutions, &array.form, rows);
            solutions = digits::of(&array.form, *board, of_solutions, bytes)?;
        }
        records.push_grids(&puzzles, &solutions);
        records.are_digits = true;
        Some(())
    }

    fn push_entries(&self, rows: Range<usize>, records: &mut Records) {
        if self.push_digits(rows.clone(), records).is_some() {
            return;
        }
        let form = &self.source.puzzles.form;
        let mut puzzle_cells = Vec::new();
        let mut solution_cells = Vec::new();
        for index in rows {
            let row = part(self.puzzles.as_slice(), form, index..index + 1);
            let mut fields =
                Fields::from(form.field(row, self.source.puzzle_board, &mut puzzle_cells));
            if let Some(ArrayColumn { array, board }) = &self.source.solutions {
                let form = &array.form;
                let row = part(&self.solutions, form, index..index + 1);
                let solution = form.field(row, *board, &mut solution_cells);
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

impl Section for RowBlock {
    fn stored_bytes(&self) -> u64 {
        let solutions = self
            .source
            .solutions
            .iter()
            .map(|column| &column.array.form);
        // The solutions of an array of pairs are in the puzzles' rows.
        let others = solutions
            .filter(|form| form.boards == 1)
            .map(Form::row_bytes);
        let row_bytes = self.source.puzzles.form.row_bytes() + others.sum::<usize>();
        ((self.len() - self.done) * row_bytes) as u64
    }

    fn is_finished(&self) -> bool {
        self.done == self.len()
    }

    /// A failure to fetch them is left for [`Self::read`] to meet.
    fn numbered_cells(&mut self) -> Option<(&[u8], Block)> {
        let characters: &Block = match self.source.symbols?[0] {
            Symbols::Digits => b"0123456789??????",
            Symbols::Tokens => b"?0123456789?????",
            _ => return None,
        };
        let form = &self.source.puzzles.form;
        if form.element.size != 1 || form.width() != 81 || self.source.solutions.is_some() {
            return None;
        }
        self.fetch().ok()?;
        Some((&self.puzzles.as_slice()[81 * self.done..], *characters))
    }

    fn pass(&mut self, rows: usize) {
        self.done += rows;
    }

    fn read(&mut self, limit: usize, records: &mut Records) -> Result<(), ReadError> {
        self.fetch()?;
        let rows = self.done..self.len().min(self.done.saturating_add(limit));
        self.done = rows.end;
        let array = &self.source.puzzles;
        let bytes = part(self.puzzles.as_slice(), &array.form, rows.clone());
        self.push_entries(rows.clone(), records);
        if self.source.keeps_rows {
            records.array_rows = bytes.to_vec();
        }
        for column in &self.source.columns {
            let first = self.rows.start;
            records
                .columns
                .push(column.read(first + rows.start as u64..first + rows.end as u64)?);
        }
        Ok(())
    }
}
