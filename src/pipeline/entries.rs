//! What the checks know of the entries of one batch.

use std::borrow::Cow;
use std::ops::Range;

use super::fault::Fault;
use super::originals::Originals;
use crate::board::{Board, Shape};
use crate::error::ReadError;
use crate::format::extra::ExtraBoards;
use crate::place::PlaceRef;
use crate::problem::Problem;
use crate::sudoku::grid::Grid;
use crate::sudoku::rating::Rating;

/// A range of a batch's text, which is far shorter than 4 GiB.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span(u32, u32);

impl From<Range<usize>> for Span {
    #[inline]
    fn from(range: Range<usize>) -> Self {
        Self(range.start as u32, range.end as u32)
    }
}

impl Span {
    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == self.1
    }
}

/// What is known of an entry's solution.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Known {
    #[default]
    Nothing,
    /// One was given, and is wrong or was not checked.
    Unverified,
    /// One was given, and is right.
    Verified,
    /// A search found it, and no other.
    Only,
    /// A search found it, and there may be others.
    First,
}

/// An entry that a batch lists.
#[derive(Debug, Default)]
pub(crate) struct Listed {
    /// The entries and lines of the batch that come before it.
    pub(crate) index: u64,
    pub(crate) line: u64,
    /// All of it, with its line end.
    pub(crate) row: Span,
    pub(crate) puzzle: Span,
    /// Empty if its text has none.
    pub(crate) solution: Span,
    pub(crate) known: Known,
    /// Whether its puzzle is known to have exactly one solution.
    pub(crate) is_proper: bool,
    /// Whether its puzzle is no longer what its text says, as after a repair.
    pub(crate) is_changed: bool,
    pub(crate) fault: Option<Fault>,
}

impl Listed {
    #[inline]
    pub(crate) fn is_valid(&self) -> bool {
        self.fault.is_none()
    }

    #[inline]
    pub(crate) fn is_malformed(&self) -> bool {
        matches!(self.fault, Some(Fault::Malformed(_)))
    }
}

/// A 9x9 board is always a grid, which the kernels take.
#[derive(Clone, Debug)]
pub(crate) enum AnyBoard<'b> {
    Grid(Cow<'b, Grid>),
    Board(Cow<'b, Board>),
}

impl From<Grid> for AnyBoard<'_> {
    fn from(grid: Grid) -> Self {
        Self::Grid(Cow::Owned(grid))
    }
}

impl From<Board> for AnyBoard<'_> {
    fn from(board: Board) -> Self {
        match board.to_grid() {
            Some(grid) => grid.into(),
            None => Self::Board(Cow::Owned(board)),
        }
    }
}

impl AnyBoard<'_> {
    #[inline]
    pub(crate) fn values(&self) -> &[u8] {
        match self {
            Self::Grid(grid) => grid.digits(),
            Self::Board(board) => board.values(),
        }
    }

    #[inline]
    pub(crate) fn shape(&self) -> Shape {
        match self {
            Self::Grid(_) => Shape::NINE,
            Self::Board(board) => board.shape(),
        }
    }

    #[inline]
    pub(crate) fn clues(&self) -> usize {
        match self {
            Self::Grid(grid) => grid.clues(),
            Self::Board(board) => board.clues(),
        }
    }

    /// Quicker than counting, since a puzzle has a blank among its first cells.
    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        memchr::memchr(0, self.values()).is_none()
    }

    pub(crate) fn solves(&self, puzzle: &AnyBoard<'_>) -> bool {
        match (self, puzzle) {
            (Self::Grid(solution), AnyBoard::Grid(puzzle)) => solution.solves(puzzle),
            (Self::Board(solution), AnyBoard::Board(puzzle)) => solution.solves(puzzle),
            _ => false,
        }
    }

    /// Appends one character for each cell.
    #[inline]
    pub(crate) fn write_text(&self, blank: u8, out: &mut Vec<u8>) {
        match self {
            Self::Grid(grid) => out.extend_from_slice(&grid.to_text(blank)),
            Self::Board(board) => board.write_text(blank, out),
        }
    }

    pub(crate) fn to_board(&self) -> Board {
        match self {
            Self::Grid(grid) => Board::from(**grid),
            Self::Board(board) => Board::clone(board),
        }
    }

    pub(crate) fn to_grid(&self) -> Option<Grid> {
        match self {
            Self::Grid(grid) => Some(**grid),
            Self::Board(_) => None,
        }
    }
}

/// A board for each listed entry, or for none. Which places hold one is told by the entries.
#[derive(Debug, Default)]
struct BoardColumn {
    /// The kernels take these side by side.
    grids: Vec<Grid>,
    /// Those of other sizes, which hide the grids in their places.
    boards: Vec<Option<Board>>,
}

impl BoardColumn {
    #[inline]
    fn get(&self, index: usize) -> Option<AnyBoard<'_>> {
        match self.boards.get(index) {
            Some(Some(board)) => Some(AnyBoard::Board(Cow::Borrowed(board))),
            _ => Some(AnyBoard::Grid(Cow::Borrowed(self.grids.get(index)?))),
        }
    }

    fn set(&mut self, index: usize, board: AnyBoard<'_>) {
        match board {
            AnyBoard::Grid(grid) => {
                self.grids
                    .resize(self.grids.len().max(index + 1), Grid::EMPTY);
                self.grids[index] = *grid;
                if let Some(other) = self.boards.get_mut(index) {
                    *other = None;
                }
            }
            AnyBoard::Board(board) => {
                self.boards.resize(self.boards.len().max(index + 1), None);
                self.boards[index] = Some(board.into_owned());
            }
        }
    }

    fn truncate(&mut self, length: usize) {
        self.grids.truncate(length);
        self.boards.truncate(length);
    }

    /// The grids at these indices, which are in order.
    fn grids_at(&self, indices: &[u32]) -> Cow<'_, [Grid]> {
        if indices
            .last()
            .is_none_or(|&last| last as usize + 1 == indices.len())
        {
            return Cow::Borrowed(&self.grids[..indices.len()]);
        }
        indices
            .iter()
            .map(|&index| self.grids[index as usize])
            .collect()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Entries {
    /// All of them, listed or not.
    pub(crate) count: u64,
    pub(crate) with_solution: u64,
    /// The valid ones that are full grids without solutions.
    pub(crate) full_grids: u64,
    /// Those that are harder than the ceiling of the ratings, and within any bounds.
    pub(crate) beyond: u64,
    pub(crate) lines: u64,
    pub(crate) skipped_lines: u64,
    pub(crate) extras: ExtraBoards,
    /// What fails the file, once the rest of it has been read.
    pub(super) late_error: Option<ReadError>,
    listed: Vec<Listed>,
    puzzles: BoardColumn,
    solutions: BoardColumn,
    ratings: Vec<Option<Rating>>,
    /// In a split, the part of each listed entry.
    pub(crate) parts: Vec<usize>,
    /// Two solutions of each 9x9 puzzle that has several.
    pub(crate) two_grids: Vec<[Grid; 2]>,
    pub(crate) originals: Originals,
    /// In a run that grades: the faults of solutions while their puzzles are checked, and then the
    /// entries whose puzzles have passed.
    set_aside: Vec<(usize, Fault)>,
    pub(crate) valid_puzzles: Vec<u32>,
}

/// For the output.
impl Entries {
    #[inline]
    pub(crate) fn listed(&self) -> &[Listed] {
        &self.listed
    }

    /// The puzzle of a listed entry, unless it is malformed.
    #[inline]
    pub(crate) fn puzzle(&self, index: usize) -> Option<AnyBoard<'_>> {
        self.puzzles
            .get(index)
            .filter(|_| !self.listed[index].is_malformed())
    }

    /// Its solution, if it has one and the plan keeps solutions.
    #[inline]
    pub(crate) fn solution(&self, index: usize) -> Option<AnyBoard<'_>> {
        self.solutions
            .get(index)
            .filter(|_| self.listed[index].known != Known::Nothing)
    }

    pub(crate) fn rating(&self, index: usize) -> Option<Rating> {
        *self.ratings.get(index)?
    }

    /// The indices of the listed entries that pass a test.
    #[inline]
    pub(crate) fn indices(&self, is_wanted: impl Fn(&Listed) -> bool) -> Vec<u32> {
        let mut indices = Vec::with_capacity(self.listed.len());
        for (index, entry) in (0..).zip(&self.listed) {
            if is_wanted(entry) {
                indices.push(index);
            }
        }
        indices
    }

    /// The indices of those that pass a test and are 9x9. The test must refuse malformed entries.
    #[inline]
    pub(crate) fn grid_indices(&self, is_wanted: impl Fn(&Listed) -> bool) -> Vec<u32> {
        let mut indices = self.indices(is_wanted);
        if !self.puzzles.boards.is_empty() {
            indices
                .retain(|&index| !matches!(self.puzzles.boards.get(index as usize), Some(Some(_))));
        }
        indices
    }

    /// The entries whose puzzles are of other sizes, by their indices.
    pub(crate) fn other_sizes(&self) -> impl Iterator<Item = (usize, &Board)> {
        let places = self.puzzles.boards.iter().enumerate();
        places.filter_map(|(index, board)| Some((index, board.as_ref()?)))
    }

    /// The puzzles of some 9x9 entries.
    pub(crate) fn puzzle_grids(&self, indices: &[u32]) -> Cow<'_, [Grid]> {
        self.puzzles.grids_at(indices)
    }

    /// The same for solutions, which those entries must have.
    pub(crate) fn solution_grids(&self, indices: &[u32]) -> Cow<'_, [Grid]> {
        self.solutions.grids_at(indices)
    }
}

/// For the checks.
impl Entries {
    pub(super) fn listed_mut(&mut self) -> &mut [Listed] {
        &mut self.listed
    }

    pub(super) fn reserve_grids(&mut self, count: usize) {
        self.listed.reserve(count);
        self.puzzles.grids.reserve(count);
    }

    pub(super) fn push(
        &mut self,
        entry: Listed,
        puzzle: Option<AnyBoard<'_>>,
        solution: Option<AnyBoard<'_>>,
    ) {
        let index = self.listed.len();
        self.listed.push(entry);
        if let Some(puzzle) = puzzle {
            self.puzzles.set(index, puzzle);
        }
        if let Some(solution) = solution {
            self.solutions.set(index, solution);
        }
    }

    /// Lists several 9x9 entries. Each column is extended in one go, which lets the compiler write
    /// it in place.
    #[inline(always)]
    pub(super) fn extend(
        &mut self,
        entries: impl Iterator<Item = Listed>,
        puzzles: impl Iterator<Item = Grid>,
        solutions: Option<impl Iterator<Item = Grid>>,
    ) {
        let first = self.listed.len();
        self.listed.extend(entries);
        self.puzzles.grids.resize(first, Grid::EMPTY);
        self.puzzles.grids.extend(puzzles);
        if let Some(solutions) = solutions {
            self.solutions.grids.resize(first, Grid::EMPTY);
            self.solutions.grids.extend(solutions);
        }
    }

    pub(super) fn set_puzzle(&mut self, index: usize, puzzle: AnyBoard<'_>) {
        self.puzzles.set(index, puzzle);
        self.listed[index].is_changed = true;
    }

    pub(super) fn set_solution(&mut self, index: usize, solution: AnyBoard<'_>, known: Known) {
        self.solutions.set(index, solution);
        self.listed[index].known = known;
    }

    /// Keeps the solutions that a search found for some 9x9 entries, where none was verified.
    pub(super) fn set_found_grids(&mut self, indices: &[u32], found: Vec<Grid>, known: Known) {
        if self.solutions.grids.is_empty() && indices.len() == self.listed.len() {
            self.solutions.grids = found;
            self.listed.iter_mut().for_each(|entry| entry.known = known);
            return;
        }
        for (&index, solution) in indices.iter().zip(found) {
            if self.listed[index as usize].known != Known::Verified {
                self.set_solution(index as usize, solution.into(), known);
            }
        }
    }

    pub(super) fn set_ratings(&mut self, indices: &[u32], ratings: Vec<Rating>) {
        self.ratings.resize(self.listed.len(), None);
        for (&index, rating) in indices.iter().zip(ratings) {
            self.ratings[index as usize] = Some(rating);
        }
    }

    pub(super) fn blame(&mut self, index: usize, fault: Fault) {
        self.listed[index].fault = Some(fault);
    }

    #[inline]
    pub(super) fn blame_copy(&mut self, index: usize, problem: Problem, original: PlaceRef<'_>) {
        let number = self.originals.add(original);
        self.blame(index, Fault::Copy(problem, number));
    }

    /// Lets the later checks see the puzzles whose solutions are at fault.
    pub(super) fn set_aside_bad_solutions(&mut self) {
        for (index, entry) in self.listed.iter_mut().enumerate() {
            let fault = entry
                .fault
                .take_if(|fault| fault.problem() == Some(Problem::BadSolution));
            self.set_aside.extend(fault.map(|fault| (index, fault)));
        }
    }

    /// Puts those faults back, since they are reported before any later one.
    pub(super) fn blame_bad_solutions(&mut self) {
        self.valid_puzzles = self.indices(Listed::is_valid);
        for (index, fault) in std::mem::take(&mut self.set_aside) {
            if !matches!(self.listed[index].fault, Some(Fault::Undecided(_))) {
                self.blame(index, fault);
            }
        }
    }

    /// What is known of some entries, for the new `listed` that stand for them.
    pub(super) fn excerpt(&self, indices: &[u32], listed: Vec<Listed>) -> Self {
        let mut excerpt = Self::default();
        for (&index, entry) in indices.iter().zip(listed) {
            let index = index as usize;
            excerpt.push(entry, self.puzzle(index), self.solution(index));
            excerpt.ratings.push(self.rating(index));
        }
        excerpt
    }

    fn truncate(&mut self, length: usize) {
        self.listed.truncate(length);
        self.puzzles.truncate(length);
        self.solutions.truncate(length);
    }

    /// Takes back the last entry, which had no solution, and the `lines` from its start on.
    pub(super) fn take_back_last(&mut self, lines: u64) {
        self.count = self.count.saturating_sub(1);
        self.lines = self.lines.saturating_sub(lines);
        self.skipped_lines = self.skipped_lines.saturating_sub(lines.saturating_sub(1));
        if self
            .listed
            .last()
            .is_some_and(|entry| entry.index == self.count)
        {
            self.truncate(self.listed.len() - 1);
        }
    }

    /// Forgets everything after the first invalid entry.
    pub(super) fn end_at_first_fault(&mut self) {
        let Some(first) = self.listed.iter().position(|entry| !entry.is_valid()) else {
            return;
        };
        let Listed { index, line, .. } = self.listed[first];
        self.count = index + 1;
        self.with_solution = self.with_solution.min(self.count);
        self.skipped_lines = self.skipped_lines.min(line.saturating_sub(index));
        self.extras
            .first_broken
            .take_if(|extra| extra.position > line.max(index));
        if self
            .extras
            .first
            .take_if(|extra| extra.position > line.max(index))
            .is_some()
        {
            self.extras.count = 0;
        }
        self.truncate(first + 1);
    }
}
