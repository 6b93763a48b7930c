//! Random boards of any shape.

use fastrand::Rng;

use super::disguise::Disguise;
use super::{Board, BoardSolutions, Shape, Solver};
use crate::random::shuffled;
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
                return Disguise::random(self.shape, rng).apply(&full);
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
