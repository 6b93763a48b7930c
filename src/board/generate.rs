//! Random boards of any shape.

use fastrand::Rng;

use super::disguise::Disguise;
use super::orbits::Orbit;
use super::{Board, BoardSolutions, SearchTooLong, Shape, Solver};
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

    /// A proper puzzle, from which the orbits are removed in this order if they are spare.
    ///
    /// With `clues`, it has that many, and is `None` if removing ends above that. Without, it is
    /// `None` if the solver gave up on one of its clues.
    pub(crate) fn dig(
        &mut self,
        solution: &Board,
        order: &[Orbit],
        clues: Option<usize>,
    ) -> Option<Board> {
        self.solver
            .set_step_limit(clues.map_or(PATIENCE_STEPS, |_| DIGGING_STEPS));
        let mut puzzle = solution.clone();
        let mut left = self.shape.cells();
        for &orbit in order {
            if left < clues.unwrap_or(0) + orbit.len() {
                continue;
            }
            match self.without(orbit, &puzzle, solution) {
                Ok(Some(fewer)) => {
                    puzzle = fewer;
                    left -= orbit.len();
                }
                Err(_) if clues.is_none() => return None,
                _ => {}
            }
        }
        clues.is_none_or(|clues| left == clues).then_some(puzzle)
    }

    /// The puzzle less an orbit, if that is still proper.
    fn without(
        &mut self,
        orbit: Orbit,
        puzzle: &Board,
        solution: &Board,
    ) -> Result<Option<Board>, SearchTooLong> {
        let mut fewer = puzzle.clone();
        for cell in orbit.cells() {
            if !self.solver.is_spare(self.kernel, &fewer, cell, solution)? {
                return Ok(None);
            }
            fewer.values[cell] = 0;
        }
        Ok(Some(fewer))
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
#[cfg(test)]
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
