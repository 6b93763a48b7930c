//! A record to make a template of.

use std::ops::Range;
use std::sync::Arc;

use crate::format::cells::is_cell;
use crate::format::{Field, Fields, Role};

const CELLS: usize = 81;

/// The plain reader. It must refuse a text that has anything but one entry.
pub(crate) type ReadRecord<'r> = dyn Fn(&[u8]) -> Option<Fields<'static>> + 'r;

/// Takes a text and the start of a gap, and gives the gap's end. `None` if it holds something odd.
pub(crate) type PassGap = Arc<dyn Fn(&[u8], usize) -> Option<usize> + Send + Sync>;

/// A part of a record, outside its boards, that may differ from one record to the next.
pub(crate) struct Gap {
    pub(crate) at: Range<usize>,
    pub(crate) pass: PassGap,
}

pub(crate) struct Example<'t> {
    pub(super) text: &'t [u8],
    /// Its puzzle, and any solution.
    pub(super) boards: Vec<ExampleBoard>,
    /// In order.
    pub(super) gaps: Vec<Gap>,
}

pub(super) struct ExampleBoard {
    pub(super) at: Range<usize>,
    /// Where each cell is.
    pub(super) cells: Vec<usize>,
}

impl ExampleBoard {
    /// A board whose cells are all the digits and dots in `parts`. Each may be a float such as `5.0`.
    fn find(text: &[u8], at: Range<usize>, parts: &[Range<usize>]) -> Option<Self> {
        let places = parts.iter().cloned().flatten();
        let mut cells: Vec<usize> = places.filter(|&place| is_cell(text[place])).collect();
        if cells.len() == "5.0".len() * CELLS {
            cells = cells.into_iter().step_by("5.0".len()).collect();
        }
        (cells.len() == CELLS).then_some(Self { at, cells })
    }

    fn has_cell_in(&self, range: &Range<usize>) -> bool {
        self.cells.iter().any(|place| range.contains(place))
    }
}

impl<'t> Example<'t> {
    /// The gaps that lie within a board are its cells, and are left out.
    fn new(text: &'t [u8], boards: Vec<ExampleBoard>, mut gaps: Vec<Gap>) -> Self {
        gaps.retain(|gap| !boards.iter().any(|board| board.has_cell_in(&gap.at)));
        Self { text, boards, gaps }
    }

    /// `parts` gives the places of a board's cells or rows, if it has a column for each.
    pub(crate) fn of_row(
        text: &'t [u8],
        fields: &Fields<'_>,
        parts: impl Fn(Role) -> Vec<Range<usize>>,
        gaps: Vec<Gap>,
    ) -> Option<Self> {
        let board = |field: &Field<'_>, role| {
            let mut parts = parts(role);
            if parts.is_empty() {
                parts.push(field.at.clone());
            }
            ExampleBoard::find(text, field.at.clone(), &parts)
        };
        let mut boards = vec![board(&fields.puzzle, Role::Puzzle)?];
        if let Some(solution) = &fields.solution {
            boards.push(board(solution, Role::Solution)?);
        }
        Some(Self::new(text, boards, gaps))
    }

    /// Whether the plain reader finds any cells that are put in the cells' places. Each place is
    /// tried with a clue and with `blank`.
    pub(super) fn takes(&self, blank: u8, read: &ReadRecord<'_>) -> bool {
        let solution: [u8; CELLS] = std::array::from_fn(|cell| {
            let (row, column) = (cell / 9, cell % 9);
            b'1' + ((3 * row + row / 3 + column) % 9) as u8
        });
        (0..2).all(|first_blank| {
            let mut puzzle = solution;
            for cell in (first_blank..CELLS).step_by(2) {
                puzzle[cell] = blank;
            }
            let boards = &[puzzle, solution][..self.boards.len()];
            let mut text = self.text.to_vec();
            for (board, cells) in self.boards.iter().zip(boards) {
                for (&place, &cell) in board.cells.iter().zip(cells) {
                    text[place] = cell;
                }
            }
            read(&text).is_some_and(|fields| {
                let found = std::iter::once(&fields.puzzle).chain(&fields.solution);
                found.clone().all(|field| field.defect.is_none())
                    && found.map(|field| &*field.cells).eq(boards)
            })
        })
    }
}
