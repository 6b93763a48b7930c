//! Solves a 4x4 board without a search: there are only 288 full ones.

use std::sync::LazyLock;

use super::{Board, BoardSolutions, Question};
use crate::board::Shape;
use crate::simd::ones;

pub(super) const SIDE: usize = 4;
const CELLS: usize = SIDE * SIDE;
const FULL_BOARDS: usize = 288;

/// A set of full boards, with one bit for each.
type Set = [u64; FULL_BOARDS.div_ceil(64)];

struct Catalogue {
    boards: Vec<Board>,
    /// For each cell and value, the boards that agree with it. All agree with a blank.
    agreeing: [[Set; SIDE + 1]; CELLS],
}

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(Catalogue::new);

impl Catalogue {
    fn new() -> Self {
        let shape = Shape::usual(SIDE).expect("4x4 is a shape");
        let mut boards = Vec::with_capacity(FULL_BOARDS);
        complete(&mut Board::empty(shape), 0, &mut boards);
        let mut agreeing = [[Set::default(); SIDE + 1]; CELLS];
        for (index, board) in boards.iter().enumerate() {
            for (cell, &value) in board.values.iter().enumerate() {
                agreeing[cell][0][index / 64] |= 1 << (index % 64);
                agreeing[cell][usize::from(value)][index / 64] |= 1 << (index % 64);
            }
        }
        Self { boards, agreeing }
    }
}

/// Collects every way to fill the cells from `cell` on.
fn complete(board: &mut Board, cell: usize, full: &mut Vec<Board>) {
    if cell == CELLS {
        full.push(board.clone());
        return;
    }
    for value in 1..=SIDE as u8 {
        board.values[cell] = value;
        if board.is_valid_plainly() {
            complete(board, cell + 1, full);
        }
    }
    board.values[cell] = 0;
}

pub(super) fn answer(question: Question<'_>) -> BoardSolutions {
    let catalogue = &*CATALOGUE;
    let mut solutions = catalogue.agreeing[0][0];
    for (by_value, &value) in catalogue.agreeing.iter().zip(&question.board.values) {
        for (word, agreeing) in solutions.iter_mut().zip(by_value[usize::from(value)]) {
            *word &= agreeing;
        }
    }
    if let Some((cell, other)) = question.differs {
        let denied = catalogue.agreeing[cell][usize::from(other.values[cell])];
        for (word, agreeing) in solutions.iter_mut().zip(denied) {
            *word &= !agreeing;
        }
    }
    let mut found = BoardSolutions::None;
    for (position, word) in solutions.into_iter().enumerate() {
        for bit in ones(word) {
            found.add(catalogue.boards[64 * position + bit].clone());
            if found.count() == question.enough {
                return found;
            }
        }
    }
    found
}
