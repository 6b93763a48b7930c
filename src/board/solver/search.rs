//! A depth-first search that fills in singles, and guesses in a cell with the fewest candidates.
//!
//! Its only state is the set of values in each unit, so it costs almost nothing to start or to undo.

use std::ops::ControlFlow;

use super::{Board, BoardSolutions, Question};
use crate::board::Shape;
use crate::board::shape::MAX_UNITS;
use crate::simd::ones;

/// A set of values for each unit. The length is a power of two so that a mask can bound an index.
type ByUnit = [u32; MAX_UNITS.next_power_of_two()];

const NO_VALUES: ByUnit = [0; _];

/// A cell that was blank at the start.
#[derive(Clone, Copy)]
struct OpenCell {
    cell: u16,
    units: [u8; 3],
    /// The values that the question allows here.
    allowed: u32,
    /// While the cell is open, its candidates when they were last worked out. Then, its value.
    candidates: u32,
}

impl OpenCell {
    fn units(&self) -> [usize; 3] {
        self.units.map(|unit| usize::from(unit) % NO_VALUES.len())
    }

    /// The values that any of the cell's units has in `sets`.
    fn union(&self, sets: &ByUnit) -> u32 {
        let [row, column, block] = self.units();
        sets[row] | sets[column] | sets[block]
    }
}

/// What a pass over the open cells came to.
#[derive(PartialEq, Eq)]
enum Sweep {
    Progress,
    Stuck,
    Contradiction,
}

/// Why the search ended before it had tried everything.
enum Stop {
    Enough,
    TooManyDeadEnds,
}

pub(super) struct Search {
    /// The clues of the board.
    start: Board,
    /// Every cell of that shape, as a blank.
    layout: Vec<OpenCell>,
    /// First the cells that are still open, and then the filled ones, latest first.
    blanks: Vec<OpenCell>,
    open: usize,
    /// The values that stand in each unit.
    placed: ByUnit,
    found: BoardSolutions,
    enough: usize,
    dead_ends_left: u32,
    steps: u64,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            start: Board::empty(Shape::NINE),
            layout: Vec::new(),
            blanks: Vec::new(),
            open: 0,
            placed: NO_VALUES,
            found: BoardSolutions::None,
            enough: 0,
            dead_ends_left: 0,
            steps: 0,
        }
    }
}

impl Search {
    /// `None` if the search met `dead_ends` dead ends. If that is zero, it makes no guess.
    pub(super) fn answer(
        &mut self,
        question: Question<'_>,
        dead_ends: u32,
    ) -> Option<BoardSolutions> {
        self.found = BoardSolutions::None;
        self.enough = question.enough;
        self.dead_ends_left = dead_ends;
        if !self.load(question) || !self.fill_singles() {
            return Some(BoardSolutions::None);
        }
        if dead_ends == 0 && self.open > 0 {
            return None;
        }
        match self.guess() {
            ControlFlow::Break(Stop::TooManyDeadEnds) => None,
            _ => Some(std::mem::replace(&mut self.found, BoardSolutions::None)),
        }
    }

    /// The work that the last question took.
    pub(super) fn steps(&self) -> u64 {
        self.steps
    }

    /// The last question's board with its singles filled in, and the candidates of each blank.
    pub(super) fn after_singles(&self) -> (Board, Vec<u32>) {
        let mut candidates = vec![0; self.start.values.len()];
        for blank in &self.blanks[..self.open] {
            candidates[usize::from(blank.cell)] = blank.allowed & !blank.union(&self.placed);
        }
        (self.board(), candidates)
    }

    /// The board as it stands.
    fn board(&self) -> Board {
        let mut board = self.start.clone();
        for blank in &self.blanks[self.open..] {
            board.values[usize::from(blank.cell)] = blank.candidates.trailing_zeros() as u8;
        }
        board
    }

    /// Takes in the clues, and says whether they keep the rules.
    fn load(&mut self, question: Question<'_>) -> bool {
        let board = question.board;
        if self.layout.is_empty() || self.start.shape != board.shape {
            self.lay_out(board.shape);
        }
        self.start.values.copy_from_slice(&board.values);
        self.steps = board.values.len() as u64;
        self.placed = NO_VALUES;
        self.blanks.clone_from(&self.layout);
        let mut repeats = 0;
        let mut open = 0;
        // Blanks and clues alternate at random, so both take the same path.
        for (blank, &clue) in self.layout.iter().zip(&board.values) {
            let value = (1 << clue) & blank.allowed;
            repeats |= value & blank.union(&self.placed);
            for unit in blank.units() {
                self.placed[unit] |= value;
            }
            self.blanks[open] = *blank;
            open += usize::from(clue == 0);
        }
        self.blanks.truncate(open);
        self.open = open;
        if let Some((cell, other)) = question.differs {
            let index = self
                .blanks
                .partition_point(|blank| usize::from(blank.cell) < cell);
            self.blanks[index].allowed &= !(1 << other.values[cell]);
        }
        repeats == 0
    }

    fn lay_out(&mut self, shape: Shape) {
        self.start = Board::empty(shape);
        self.layout.clear();
        self.layout.extend((0..shape.cells()).map(|cell| OpenCell {
            cell: cell as u16,
            units: shape.units_of(cell).map(|unit| unit as u8),
            allowed: shape.all_values(),
            candidates: 0,
        }));
    }

    /// Tries each candidate of one cell, and leaves the board as it was. No singles may be left.
    fn guess(&mut self) -> ControlFlow<Stop> {
        let open = self.open;
        let Some(index) = self.tightest_cell() else {
            return self.record_solution();
        };
        // In the last place, the cell stays where it is while deeper guesses shuffle the others.
        self.blanks.swap(index, open - 1);
        for value in ones(self.blanks[open - 1].candidates) {
            self.fill(open - 1, 1 << value);
            let flow = if self.fill_singles() {
                self.guess()
            } else {
                self.record_dead_end()
            };
            self.reopen(open);
            flow?;
        }
        ControlFlow::Continue(())
    }

    /// The position of an open cell with the fewest candidates.
    fn tightest_cell(&self) -> Option<usize> {
        let mut tightest = None;
        let mut fewest = u32::MAX;
        for (index, blank) in self.blanks[..self.open].iter().enumerate() {
            let count = blank.candidates.count_ones();
            if count == 2 {
                return Some(index);
            }
            if count < fewest {
                fewest = count;
                tightest = Some(index);
            }
        }
        tightest
    }

    fn record_solution(&mut self) -> ControlFlow<Stop> {
        self.found.add(self.board());
        if self.found.count() == self.enough {
            return ControlFlow::Break(Stop::Enough);
        }
        ControlFlow::Continue(())
    }

    fn record_dead_end(&mut self) -> ControlFlow<Stop> {
        self.dead_ends_left -= 1;
        if self.dead_ends_left == 0 {
            return ControlFlow::Break(Stop::TooManyDeadEnds);
        }
        ControlFlow::Continue(())
    }

    /// Gives an open cell the value in a set of one. The last open cell takes its position.
    fn fill(&mut self, index: usize, value: u32) {
        self.blanks[index].candidates = value;
        for unit in self.blanks[index].units() {
            self.placed[unit] |= value;
        }
        self.open -= 1;
        self.blanks.swap(index, self.open);
    }

    /// Empties the latest cells, until `open` are open.
    fn reopen(&mut self, open: usize) {
        for blank in &self.blanks[self.open..open] {
            for unit in blank.units() {
                self.placed[unit] &= !blank.candidates;
            }
        }
        self.open = open;
    }

    /// Fills in singles until none is left. False at a contradiction.
    fn fill_singles(&mut self) -> bool {
        loop {
            let mut pass = self.fill_naked_singles();
            if pass == Sweep::Stuck && self.open > 0 {
                pass = self.fill_hidden_singles();
            }
            if pass != Sweep::Progress {
                return pass == Sweep::Stuck;
            }
        }
    }

    /// Works out the candidates of each open cell, and fills it if it has only one.
    fn fill_naked_singles(&mut self) -> Sweep {
        self.steps += self.open as u64;
        let mut pass = Sweep::Stuck;
        for index in (0..self.open).rev() {
            let blank = &mut self.blanks[index];
            let candidates = blank.allowed & !blank.union(&self.placed);
            blank.candidates = candidates;
            if candidates & candidates.wrapping_sub(1) == 0 {
                if candidates == 0 {
                    return Sweep::Contradiction;
                }
                self.fill(index, candidates);
                pass = Sweep::Progress;
            }
        }
        pass
    }

    /// Fills each cell that is the only place for a value in one of its units. The candidates must
    /// be up to date.
    fn fill_hidden_singles(&mut self) -> Sweep {
        self.steps += 2 * self.open as u64;
        let Some(lone) = self.lone_values() else {
            return Sweep::Contradiction;
        };
        let mut pass = Sweep::Stuck;
        for index in (0..self.open).rev() {
            let blank = &self.blanks[index];
            let needed = blank.candidates & blank.union(&lone);
            if needed == 0 {
                continue;
            }
            if !needed.is_power_of_two() || needed & blank.union(&self.placed) != 0 {
                return Sweep::Contradiction;
            }
            self.fill(index, needed);
            pass = Sweep::Progress;
        }
        pass
    }

    /// The values that have just one place in each unit. `None` if a value has no place in one.
    fn lone_values(&self) -> Option<ByUnit> {
        let mut once = NO_VALUES;
        let mut twice = NO_VALUES;
        for blank in &self.blanks[..self.open] {
            for unit in blank.units() {
                twice[unit] |= once[unit] & blank.candidates;
                once[unit] |= blank.candidates;
            }
        }
        let shape = self.start.shape;
        let mut everywhere = shape.all_values();
        for unit in 0..shape.units() {
            everywhere &= once[unit] | self.placed[unit];
            once[unit] &= !twice[unit];
        }
        (everywhere == shape.all_values()).then_some(once)
    }
}
