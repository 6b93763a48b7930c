//! Each way of solving, against plain backtracking and against the 9x9 solver.

use fastrand::Rng;

use super::{Board, BoardSolutions, SearchTooLong, Solver};
use crate::board::Shape;
use crate::board::generate::{Maker, sample};
use crate::board::orbits::Orbits;
use crate::board::testing::{backtrack, shapes};
use crate::simd::Kernel;
use crate::sudoku::solver::Solutions;

/// A solver that only searches, one that only learns, and the usual one.
fn solvers() -> [Solver; 3] {
    [u32::MAX, 0, super::DEAD_END_LIMIT].map(|dead_end_limit| Solver {
        dead_end_limit,
        ..Solver::default()
    })
}

/// Checks that a solver finds `count` solutions, where two stands for more too.
fn check(solver: &mut Solver, board: &Board, count: usize) {
    let found = solver.solve(Kernel::best(), board, true).unwrap();
    assert_eq!(found.count(), count, "{board:?}");
    match found {
        BoardSolutions::None => {}
        BoardSolutions::Unique(solution) => assert!(solution.solves(board)),
        BoardSolutions::Multiple(first, second) => {
            assert!(first != second && first.solves(board) && second.solves(board));
        }
    }
    match solver.solve(Kernel::best(), board, false).unwrap() {
        BoardSolutions::Unique(solution) => assert!(solution.solves(board)),
        other => assert!(other == BoardSolutions::None && count == 0),
    }
}

/// The board with a clue added that keeps the rules but is not in `solution`, if there is one.
fn with_wrong_clue(board: &Board, solution: &Board, rng: &mut Rng) -> Board {
    for _ in 0..1000 {
        let cell = rng.usize(..board.shape.cells());
        let mut changed = board.clone();
        changed.values[cell] = rng.u8(1..=board.shape.side() as u8);
        let is_wrong = changed.values[cell] != solution.values[cell];
        if board.values[cell] == 0 && is_wrong && changed.is_valid() {
            return changed;
        }
    }
    board.clone()
}

fn without_clue(board: &Board, cell: usize) -> Board {
    let mut rest = board.clone();
    rest.values[cell] = 0;
    rest
}

/// A proper puzzle and its solution. Large ones keep enough clues for plain backtracking.
fn proper_puzzle(shape: Shape, rng: &mut Rng) -> (Board, Board) {
    let mut maker = Maker::new(Kernel::best(), shape);
    let solution = maker.solution(rng);
    let clues = match shape.side() {
        ..=9 => None,
        12 => Some(68),
        16 => Some(140),
        _ => Some(400),
    };
    (dig(&mut maker, &solution, clues, rng).unwrap(), solution)
}

fn dig(maker: &mut Maker, solution: &Board, clues: Option<usize>, rng: &mut Rng) -> Option<Board> {
    let cells = Orbits::new(None, solution.shape().side());
    maker.dig(solution, &cells.shuffled(rng), clues)
}

#[test]
fn every_way_agrees_with_backtracking_at_every_shape() {
    let mut rng = Rng::with_seed(1);
    let mut solvers = solvers();
    for shape in shapes() {
        let mut counts_seen = [false; 3];
        for _ in 0..(4000 / shape.cells()).min(60) {
            let (puzzle, solution) = proper_puzzle(shape, &mut rng);
            let wrong = with_wrong_clue(&puzzle, &solution, &mut rng);
            let loose = sample(&solution, puzzle.clues(), &mut rng);
            let mut broken = puzzle.clone();
            broken.values[..2].fill(1);
            for board in [puzzle, wrong, loose, broken] {
                let count = backtrack(&board, 2).len();
                counts_seen[count] = true;
                for solver in &mut solvers {
                    check(solver, &board, count);
                }
            }
        }
        assert_eq!(counts_seen, [true; 3], "{shape:?}");
    }
}

/// These are beyond plain backtracking, and are the ones that make the learner work.
#[test]
fn learning_agrees_with_searching_on_sparse_boards() {
    let mut rng = Rng::with_seed(2);
    let [mut searcher, mut learner, _] = solvers();
    for (side, clues) in [(12, 50), (16, 98)] {
        let mut maker = Maker::new(Kernel::best(), Shape::usual(side).unwrap());
        for _ in 0..4 {
            let solution = maker.solution(&mut rng);
            let Some(puzzle) = dig(&mut maker, &solution, Some(clues), &mut rng) else {
                continue;
            };
            let mut boards = vec![with_wrong_clue(&puzzle, &solution, &mut rng)];
            boards.extend((0..side).map(|cell| without_clue(&puzzle, cell)));
            boards.dedup();
            for board in boards {
                let found = searcher.solve(Kernel::best(), &board, true).unwrap();
                check(&mut learner, &board, found.count());
            }
        }
    }
}

#[test]
fn empty_boards_have_many_solutions() {
    let [_, mut learner, mut usual] = solvers();
    for shape in shapes() {
        check(&mut learner, &Board::empty(shape), 2);
        check(&mut usual, &Board::empty(shape), 2);
    }
}

#[test]
fn each_of_the_288_full_4x4_boards_is_its_own_solution() {
    let full = backtrack(&Board::empty(Shape::usual(4).unwrap()), usize::MAX);
    assert_eq!(full.len(), 288);
    let mut rng = Rng::with_seed(3);
    let mut solver = Solver::default();
    for board in &full {
        assert_eq!(board.solve(), Ok(BoardSolutions::Unique(board.clone())));
        for clues in 0..16 {
            let puzzle = sample(board, clues, &mut rng);
            let count = full.iter().filter(|other| other.solves(&puzzle)).count();
            check(&mut solver, &puzzle, count.min(2));
        }
    }
}

#[test]
fn at_nine_every_way_agrees_with_a_grid() {
    let mut rng = Rng::with_seed(4);
    let mut solvers = solvers();
    for _ in 0..100 {
        let (puzzle, solution) = proper_puzzle(Shape::NINE, &mut rng);
        let loose = without_clue(&puzzle, rng.usize(..81));
        let doubtful = with_wrong_clue(&loose, &solution, &mut rng);
        for board in [puzzle, loose, doubtful] {
            let count = match board.to_grid().unwrap().solve() {
                Solutions::None => 0,
                Solutions::Unique(_) => 1,
                Solutions::Multiple(..) => 2,
            };
            for solver in &mut solvers {
                check(solver, &board, count);
            }
        }
    }
}

#[test]
fn the_first_spare_clue_is_that_of_backtracking() {
    let mut rng = Rng::with_seed(5);
    let mut solvers = solvers();
    for shape in shapes().into_iter().filter(|shape| shape.side() <= 9) {
        for extra_clues in [0, 0, 1, 1, 2, 5] {
            let (mut puzzle, solution) = proper_puzzle(shape, &mut rng);
            for _ in 0..extra_clues {
                let cell = rng.usize(..shape.cells());
                puzzle.values[cell] = solution.values[cell];
            }
            let expected = (0..shape.cells())
                .filter(|&cell| puzzle.values[cell] != 0)
                .find(|&cell| backtrack(&without_clue(&puzzle, cell), 2).len() == 1);
            assert!(extra_clues > 0 || expected.is_none());
            for solver in &mut solvers {
                let spare = solver.first_spare_clue(Kernel::best(), &puzzle, &solution);
                assert_eq!(spare, Ok(expected), "{puzzle:?}");
            }
        }
    }
}

#[test]
fn results_depend_on_neither_the_kernel_nor_earlier_boards() {
    let mut rng = Rng::with_seed(6);
    let mut used = solvers();
    for shape in shapes().into_iter().rev() {
        let solution = Maker::new(Kernel::best(), shape).solution(&mut rng);
        let board = sample(&solution, shape.cells() * 3 / 8, &mut rng);
        for (used, fresh) in used.iter_mut().zip(&mut solvers()).skip(1) {
            let expected = fresh.solve(Kernel::Scalar, &board, true);
            for kernel in Kernel::available() {
                assert_eq!(used.solve(kernel, &board, true), expected);
            }
        }
    }
}

#[test]
fn a_search_beyond_the_limit_gives_no_verdict() {
    let mut rng = Rng::with_seed(7);
    let mut maker = Maker::new(Kernel::best(), Shape::usual(12).unwrap());
    let solution = maker.solution(&mut rng);
    let puzzle = dig(&mut maker, &solution, None, &mut rng).unwrap();
    for mut solver in solvers() {
        // From the first step to the last, the solver gives up or is right.
        let mut limit = 100;
        loop {
            solver.set_step_limit(limit);
            match solver.solve(Kernel::best(), &puzzle, true) {
                Err(error) => assert_eq!(error, SearchTooLong { limit }),
                Ok(found) => break assert_eq!(found, BoardSolutions::Unique(solution.clone())),
            }
            limit += limit / 4;
        }
        assert!(limit > 100);
        // The clues share one limit.
        let error = solver.first_spare_clue(Kernel::best(), &puzzle, &solution);
        let message = error.unwrap_err().to_string();
        assert!(message.contains(&format!("limit of {limit} steps")));
    }
}
