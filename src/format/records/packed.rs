//! Entries that a reader has copied out of their file.

use std::borrow::Cow;
use std::ops::Range;

use crate::error::ReadError;
use crate::format::columns::TableColumn;
use crate::format::extra::ExtraBoards;
use crate::format::{Defect, Field, Fields};

/// Some entries of a file, packed.
#[derive(Default)]
pub(crate) struct Records {
    /// The entries' puzzles, solutions and notes.
    text: Vec<u8>,
    entries: Vec<Packed>,
    /// Whether the cells have been turned into digits, whatever symbols the file has.
    pub(crate) are_digits: bool,
    /// The input's own, if they are wanted.
    pub(crate) columns: Vec<TableColumn>,
    pub(crate) skipped_lines: u64,
    pub(crate) extras: ExtraBoards,
    /// What fails the file, once the rest of it has been read.
    pub(crate) late_error: Option<ReadError>,
    /// The rows of an array that they were made from, if those are wanted.
    pub(crate) array_rows: Vec<u8>,
}

/// Where one entry lies in the text of its [`Records`].
pub(crate) struct Packed {
    /// The lines before it in the file.
    pub(crate) line: u64,
    pub(crate) puzzle: Range<usize>,
    /// Empty if none was given. The note runs from its end to `end`.
    pub(crate) solution: Range<usize>,
    pub(crate) end: usize,
    /// Of the puzzle and of the solution.
    defects: Option<Box<[Option<Defect>; 2]>>,
}

impl Packed {
    pub(crate) fn has_defect(&self) -> bool {
        self.defects.is_some()
    }
}

/// For readers.
impl Records {
    /// Adds an entry that has `line` lines before it.
    pub(crate) fn push(&mut self, line: u64, fields: Fields<'_>, note: &[u8]) {
        let solution = fields.solution.as_ref().map(|field| &*field.cells);
        self.push_cells(
            line,
            &fields.puzzle.cells,
            solution.unwrap_or_default(),
            note,
        );
        let defects = [
            fields.puzzle.defect,
            fields.solution.and_then(|field| field.defect),
        ];
        if let Some(entry) = self.entries.last_mut()
            && defects.iter().any(Option::is_some)
        {
            entry.defects = Some(Box::new(defects));
        }
    }

    /// The same for boards without defects. The solution is empty if there is none.
    #[inline(always)]
    pub(crate) fn push_cells(&mut self, line: u64, puzzle: &[u8], solution: &[u8], note: &[u8]) {
        let entry = Packed {
            line,
            puzzle: self.append(puzzle),
            solution: self.append(solution),
            end: self.append(note).end,
            defects: None,
        };
        self.entries.push(entry);
    }

    /// Adds 9x9 boards that lie end to end, with a solution for each or for none.
    pub(crate) fn push_grids(&mut self, puzzles: &[u8], solutions: &[u8]) {
        let puzzles = self.append(puzzles);
        let solutions = self.append(solutions);
        let solution_length = if solutions.is_empty() { 0 } else { 81 };
        self.entries.extend((0..puzzles.len() / 81).map(|index| {
            let puzzle = puzzles.start + 81 * index;
            let solution = solutions.start + solution_length * index;
            Packed {
                line: 0,
                puzzle: puzzle..puzzle + 81,
                solution: solution..solution + solution_length,
                end: solution + solution_length,
                defects: None,
            }
        }));
    }

    #[inline(always)]
    fn append(&mut self, bytes: &[u8]) -> Range<usize> {
        let start = self.text.len();
        self.text.extend_from_slice(bytes);
        start..self.text.len()
    }

    /// Empties it, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.entries.clear();
        self.columns.clear();
        self.are_digits = false;
        self.skipped_lines = 0;
        self.extras = ExtraBoards::default();
        self.array_rows.clear();
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }
}

/// For the checks and the output.
impl Records {
    pub(crate) fn text(&self) -> &[u8] {
        &self.text
    }

    pub(crate) fn entries(&self) -> &[Packed] {
        &self.entries
    }

    pub(crate) fn note(&self, packed: &Packed) -> &[u8] {
        &self.text[packed.solution.end..packed.end]
    }

    pub(crate) fn all_fields(&self) -> impl Iterator<Item = Fields<'_>> {
        self.entries.iter().map(|packed| self.fields(packed))
    }

    pub(crate) fn fields(&self, packed: &Packed) -> Fields<'_> {
        let [puzzle_defect, solution_defect] = match &packed.defects {
            Some(defects) => (**defects).clone(),
            None => [None, None],
        };
        let has_solution = !packed.solution.is_empty() || solution_defect.is_some();
        Fields {
            puzzle: self.field(packed.puzzle.clone(), puzzle_defect),
            solution: has_solution.then(|| self.field(packed.solution.clone(), solution_defect)),
        }
    }

    fn field(&self, at: Range<usize>, defect: Option<Defect>) -> Field<'_> {
        Field {
            cells: Cow::Borrowed(&self.text[at.clone()]),
            at,
            defect,
        }
    }
}
