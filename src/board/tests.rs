//! The rules, text and keys of boards.

use std::collections::HashSet;

use fastrand::Rng;

use super::generate::{Maker, plant_repeat, sample, spoil};
use super::testing::{shapes, shared_units};
use super::{Board, ParseBoardError, Shape};
use crate::simd::Kernel;
use crate::sudoku::grid::Grid;

fn full_board(shape: Shape, rng: &mut Rng) -> Board {
    Maker::new(Kernel::best(), shape).solution(rng)
}

fn conflicts(board: &Board) -> (String, Vec<usize>) {
    let mut words = Vec::new();
    let cells = board.describe_conflicts(&mut words);
    (String::from_utf8(words).unwrap(), cells)
}

#[test]
fn there_are_fourteen_shapes_and_smaller_ones_sort_first() {
    let mut shapes = shapes();
    shapes.sort();
    let sides: Vec<usize> = shapes.iter().map(|shape| shape.side()).collect();
    assert_eq!(sides, [4, 6, 6, 8, 8, 9, 12, 12, 12, 12, 16, 16, 16, 25]);
    assert_eq!(Shape::usual(9), Some(Shape::NINE));
    assert_eq!(Shape::new(usize::MAX, 2), None);
    assert_eq!(Shape::usual(16).unwrap().cell_name(155), "r10c12");
}

#[test]
fn two_equal_values_conflict_exactly_when_they_share_a_unit() {
    for shape in shapes() {
        let mut board = Board::empty(shape);
        for second in 0..shape.cells() {
            for first in 0..second {
                let value = ((first + second) % shape.side() + 1) as u8;
                board.values[first] = value;
                board.values[second] = value;
                let shared = shared_units(shape, first, second).contains(&true);
                assert_eq!(board.is_valid(), !shared, "{board:?}");
                if shared && shape.side() <= 12 {
                    assert_eq!(conflicts(&board).1, [first, second]);
                }
                board.values[first] = 0;
                board.values[second] = 0;
            }
        }
    }
}

#[test]
fn every_kernel_agrees_with_the_plain_rules() {
    let mut rng = Rng::with_seed(1);
    let shape = Shape::usual(16).unwrap();
    let solution = full_board(shape, &mut rng);
    for _ in 0..3000 {
        let mut board = sample(&solution, rng.usize(..=shape.cells()), &mut rng);
        board.values[rng.usize(..shape.cells())] = rng.u8(..=16);
        for kernel in Kernel::available() {
            assert_eq!(board.is_valid_on(kernel), board.is_valid_plainly());
        }
    }
}

#[test]
fn conflicts_at_nine_are_those_of_a_grid() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..1000 {
        let mut grid = Grid::EMPTY;
        let highest = rng.u8(1..=9);
        for _ in 0..rng.usize(..12).pow(2) {
            grid.0[rng.usize(..81)] = rng.u8(1..=highest);
        }
        let mut words = Vec::new();
        let mut cells = Vec::new();
        for conflict in grid.conflicts() {
            words.push(conflict.to_string());
            cells.extend(conflict.cells().map(|cell| cell.index()));
        }
        cells.sort_unstable();
        cells.dedup();
        let board = Board::from(grid);
        assert_eq!(conflicts(&board), (words.join("; "), cells));
        assert_eq!(board.is_valid(), grid.is_valid());
        assert_eq!(board.clues(), grid.clues());
        assert_eq!(board.to_grid(), Some(grid));
    }
}

#[test]
fn conflicts_name_letters_and_high_counts() {
    let board: Board = format!("{:.<256}", "GG").parse().unwrap();
    assert_eq!(conflicts(&board).0, "G twice in row 1; G twice in box 1");
    let board: Board = format!("{:.>625}", "P".repeat(25)).parse().unwrap();
    assert!(
        conflicts(&board)
            .0
            .starts_with("P 25 times in row 25; P five times in box 21; ")
    );
}

#[test]
fn a_solution_is_full_and_valid_and_keeps_the_clues() {
    let mut rng = Rng::with_seed(3);
    for shape in shapes() {
        let solution = full_board(shape, &mut rng);
        let mut puzzle = sample(&solution, shape.cells() - 1, &mut rng);
        assert!(solution.solves(&puzzle));
        assert!(!puzzle.solves(&puzzle));
        assert!(!full_board(shape, &mut rng).solves(&puzzle));
        assert_eq!(solution.solves(&Grid::EMPTY.into()), shape == Shape::NINE);

        let mut spoilt = solution.clone();
        spoil(&mut spoilt, 0);
        assert!(!spoilt.solves(&Board::empty(shape)));
        plant_repeat(&mut puzzle, &solution, &mut rng);
        assert!(!puzzle.is_valid());
    }
}

#[test]
fn every_kernel_reads_text_through_any_table() {
    let mut rng = Rng::with_seed(4);
    for shape in shapes() {
        for _ in 0..200 {
            let mut table = [0; 256].map(|_| rng.u8(..=shape.side() as u8));
            let mut text: Vec<u8> = (0..shape.cells()).map(|_| rng.u8(32..128)).collect();
            let odd_byte = rng.u8(..);
            text[rng.usize(..shape.cells())] = odd_byte;
            table[usize::from(odd_byte)] = rng.u8(..) >> rng.u8(..8);
            let values = text.iter().map(|&byte| table[usize::from(byte)]).collect();
            let expected = Board::from_values(shape, values);
            for kernel in Kernel::available() {
                assert_eq!(Board::from_text(kernel, shape, &text, &table), expected);
            }
            assert_eq!(
                Board::from_text(Kernel::best(), shape, &text[1..], &table),
                None
            );
        }
    }
}

#[test]
fn text_is_read_back_in_either_case() {
    let mut rng = Rng::with_seed(5);
    for shape in (0..=25).filter_map(Shape::usual) {
        let board = sample(&full_board(shape, &mut rng), shape.cells() - 3, &mut rng);
        let text = board.to_string();
        assert_eq!(text.parse(), Ok(board.clone()));
        assert_eq!(text.to_lowercase().replace('.', " 0\n").parse(), Ok(board));
    }
}

#[test]
fn parse_errors_count_characters_and_name_the_cell() {
    assert_eq!("é1".parse::<Board>(), Err(ParseBoardError::Length(2)));
    assert_eq!(
        ".".repeat(17).parse::<Board>(),
        Err(ParseBoardError::Length(17))
    );
    let error = format!("{:.<16}", ".5").parse::<Board>().unwrap_err();
    assert_eq!(
        error.to_string(),
        "'5' in r1c2 is neither a blank nor a value of a 4x4 board"
    );
}

#[test]
fn keys_are_equal_exactly_when_size_and_cells_are() {
    let mut keys = HashSet::new();
    for shape in (0..=25).filter_map(Shape::usual) {
        assert!(keys.insert(Board::empty(shape).key()));
        for cell in 0..shape.cells() {
            let mut board = Board::empty(shape);
            for value in 1..=shape.side() as u8 {
                board.values[cell] = value;
                assert!(keys.insert(board.key()), "{board:?}");
            }
        }
    }
    assert!(keys.contains(&Board::empty(Shape::new(3, 2).unwrap()).key()));
}
