//! The generator's options, at every shape.

use super::Generator;
use crate::board::testing::shapes;
use crate::board::{Board, BoardSolutions, Shape, Solver};
use crate::error::Error;
use crate::simd::Kernel;

fn text(generator: &Generator, count: u64) -> String {
    let mut text = Vec::new();
    generator.write(count, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn read(shape: Shape, text: &str) -> Option<Board> {
    let board: Board = text.parse().ok()?;
    Board::from_values(shape, board.values().to_vec())
}

/// The puzzle and the solution of a line, if it has no fault.
fn valid_pair(shape: Shape, line: &str) -> Option<(Board, Board)> {
    let (puzzle, solution) = line.split_once(',')?;
    let puzzle = read(shape, puzzle)?;
    let solution = read(shape, solution)?;
    solution.solves(&puzzle).then_some((puzzle, solution))
}

fn usage_error(generator: Generator) -> String {
    match generator.write(1, Vec::new()) {
        Err(Error::Usage(message)) => message,
        other => panic!("{other:?}"),
    }
}

#[test]
fn exactly_the_share_asked_for_has_a_fault() {
    for shape in shapes() {
        let generator = Generator::new(1)
            .unique(false)
            .board(shape)
            .solutions(true)
            .invalid(0.75);
        let text = text(&generator, 16);
        let valid: Vec<_> = text
            .lines()
            .filter_map(|line| valid_pair(shape, line))
            .collect();
        assert_eq!(text.lines().count(), 17);
        assert_eq!(valid.len(), 4, "{shape:?}");
        for (puzzle, _) in valid {
            assert_eq!(puzzle.clues(), generator.usual_clues());
        }
    }
}

#[test]
fn unique_puzzles_are_minimal_unless_clues_are_set() {
    for shape in shapes().into_iter().filter(|shape| shape.side() <= 12) {
        let generator = Generator::new(2).board(shape).solutions(true);
        for line in text(&generator, 3).lines().skip(1) {
            let (puzzle, solution) = valid_pair(shape, line).unwrap();
            let spare = Solver::default().first_spare_clue(Kernel::best(), &puzzle, &solution);
            assert_eq!(spare, Ok(None));
            assert_eq!(puzzle.solve(), Ok(BoardSolutions::Unique(solution)));
        }
    }
}

#[test]
fn unique_puzzles_have_the_clues_asked_for() {
    for shape in shapes() {
        let clues = shape.cells() / 2;
        let generator = Generator::new(3).board(shape).clues(clues);
        let puzzle = read(shape, &text(&generator, 1)).unwrap();
        assert_eq!(puzzle.clues(), clues);
        assert!(matches!(puzzle.solve(), Ok(BoardSolutions::Unique(_))));
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let shape = Shape::usual(6).unwrap();
    let generator = Generator::new(4).board(shape).invalid(0.1);
    assert_eq!(
        text(&generator.clone().threads(1), 700),
        text(&generator.threads(3), 700)
    );
}

#[test]
fn a_usage_error_says_what_would_work() {
    let largest = Generator::new(5).board(Shape::usual(25).unwrap());
    let too_few = usage_error(largest.clone().clues(289));
    assert!(
        too_few.contains("`Generator::clues(290)` or more")
            && too_few.contains("`Generator::unique(false)`")
    );
    assert!(usage_error(largest.clues(626)).contains("625 cells"));
}
