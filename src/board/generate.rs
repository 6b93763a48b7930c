//! Random boards of any shape.

use fastrand::Rng;

use super::{Board, BoardSolutions, Shape, Solver};
use crate::simd::Kernel;

/// The steps after which a board is dropped for another. A few take far longer than most.
const PATIENCE_STEPS: u64 = 20_000_000;

/// The steps after which a clue is kept without proof that it is needed, when a count of clues is
/// the aim. Another clue will be cheaper to remove.
const DIGGING_STEPS: u64 = 2_000_000;

/// Makes full boards, and puzzles from them.
pub(crate) struct Maker {
    kernel: Kernel,
    shape: Shape,
    solver: Solver,
}

impl Maker {
    pub(crate) fn new(kernel: Kernel, shape: Shape) -> Self {
        Self {
            kernel,
            shape,
            solver: Solver::default(),
        }
    }

    /// A full board, solved from random boxes of its own.
    pub(crate) fn solution(&mut self, rng: &mut Rng) -> Board {
        self.solver.set_step_limit(PATIENCE_STEPS);
        loop {
            // On a small board, not every start can be completed.
            let start = random_diagonal(self.shape, rng);
            if let Ok(BoardSolutions::Unique(full)) = self.solver.solve(self.kernel, &start, false)
            {
                // The solver tries low values first; a random symmetry spreads that bias evenly.
                return disguise(&full, rng);
            }
        }
    }

    /// A proper puzzle with this many clues, or `None` if removing them at random ends above that.
    pub(crate) fn dig_to(
        &mut self,
        solution: &Board,
        clues: usize,
        rng: &mut Rng,
    ) -> Option<Board> {
        self.solver.set_step_limit(DIGGING_STEPS);
        let mut puzzle = solution.clone();
        let mut left = self.shape.cells();
        for cell in shuffled(self.shape.cells(), rng) {
            if left == clues {
                break;
            }
            if self.solver.is_spare(self.kernel, &puzzle, cell, solution) == Ok(true) {
                puzzle.values[cell] = 0;
                left -= 1;
            }
        }
        (left == clues).then_some(puzzle)
    }

    /// A minimal puzzle, or `None` if the solver gave up on one of its clues.
    pub(crate) fn dig_fully(&mut self, solution: &Board, rng: &mut Rng) -> Option<Board> {
        self.solver.set_step_limit(PATIENCE_STEPS);
        let mut puzzle = solution.clone();
        for cell in shuffled(self.shape.cells(), rng) {
            let spare = self.solver.is_spare(self.kernel, &puzzle, cell, solution);
            if spare.ok()? {
                puzzle.values[cell] = 0;
            }
        }
        Some(puzzle)
    }
}

/// The numbers below `count`, in random order.
fn shuffled(count: usize, rng: &mut Rng) -> Vec<usize> {
    let mut numbers: Vec<usize> = (0..count).collect();
    for index in 1..count {
        // Drawing a `usize` would make the order depend on the machine.
        numbers.swap(index, rng.u32(..=index as u32) as usize);
    }
    numbers
}

/// A board with random values in the boxes of a diagonal, which share no line.
fn random_diagonal(shape: Shape, rng: &mut Rng) -> Board {
    let mut board = Board::empty(shape);
    for step in 0..shape.box_rows().min(shape.box_columns()) {
        let corner = step * (shape.box_rows() * shape.side() + shape.box_columns());
        let [_, _, unit] = shape.units_of(corner);
        for (cell, value) in shape.cells_of(unit).zip(shuffled(shape.side(), rng)) {
            board.values[cell] = value as u8 + 1;
        }
    }
    board
}

/// A full board with its values relabelled and its lines rearranged.
fn disguise(full: &Board, rng: &mut Rng) -> Board {
    let shape = full.shape;
    let labels = shuffled(shape.side(), rng);
    let rows = shuffled_lines(shape.box_columns(), shape.box_rows(), rng);
    let columns = shuffled_lines(shape.box_rows(), shape.box_columns(), rng);
    let mut values = Vec::with_capacity(shape.cells());
    for row in rows {
        for column in &columns {
            let value = full.values[row * shape.side() + column];
            values.push(labels[usize::from(value) - 1] as u8 + 1);
        }
    }
    Board {
        shape,
        values: values.into(),
    }
}

/// A random order of rows or columns that keeps each band or stack together.
fn shuffled_lines(chutes: usize, lines_in_each: usize, rng: &mut Rng) -> Vec<usize> {
    let mut lines = Vec::with_capacity(chutes * lines_in_each);
    for chute in shuffled(chutes, rng) {
        for line in shuffled(lines_in_each, rng) {
            lines.push(chute * lines_in_each + line);
        }
    }
    lines
}

/// `clues` random cells of a full board.
pub(crate) fn sample(solution: &Board, clues: usize, rng: &mut Rng) -> Board {
    let mut puzzle = Board::empty(solution.shape);
    for &cell in &shuffled(solution.shape.cells(), rng)[..clues] {
        puzzle.values[cell] = solution.values[cell];
    }
    puzzle
}

/// Makes a puzzle break the rules, by writing a value twice in one unit.
pub(crate) fn plant_repeat(puzzle: &mut Board, solution: &Board, rng: &mut Rng) {
    let shape = puzzle.shape;
    let unit = rng.u32(..shape.units() as u32) as usize;
    let cells: Vec<usize> = shape.cells_of(unit).collect();
    let mut order = shuffled(cells.len(), rng);
    // Using clues where the unit has them keeps the clue count.
    order.sort_by_key(|&place| puzzle.values[cells[place]] == 0);
    let value = solution.values[cells[order[0]]];
    for &place in &order[..2] {
        puzzle.values[cells[place]] = value;
    }
}

/// Makes a full board break the rules, by giving a cell the next value.
pub(crate) fn spoil(solution: &mut Board, cell: usize) {
    solution.values[cell] = solution.values[cell] % solution.shape.side() as u8 + 1;
}
