//! Shapes, and plain statements of the rules and the search, for the tests.

use super::{Board, Shape};

/// Every shape that there is.
pub(crate) fn shapes() -> Vec<Shape> {
    let mut shapes = Vec::new();
    for box_rows in 0..=25 {
        shapes.extend((0..=25).filter_map(|box_columns| Shape::new(box_rows, box_columns)));
    }
    shapes
}

/// Whether two cells share a row, whether a column, and whether a box.
pub(super) fn shared_units(shape: Shape, first: usize, second: usize) -> [bool; 3] {
    let rows = [first, second].map(|cell| cell / shape.side());
    let columns = [first, second].map(|cell| cell % shape.side());
    let same_band = rows[0] / shape.box_rows() == rows[1] / shape.box_rows();
    let same_stack = columns[0] / shape.box_columns() == columns[1] / shape.box_columns();
    [
        rows[0] == rows[1],
        columns[0] == columns[1],
        same_band && same_stack,
    ]
}

/// Up to `limit` solutions, by plain backtracking.
pub(super) fn backtrack(board: &Board, limit: usize) -> Vec<Board> {
    let mut found = Vec::new();
    if board.is_valid_plainly() {
        complete(&mut board.clone(), limit, &mut found);
    }
    found
}

fn complete(board: &mut Board, limit: usize, found: &mut Vec<Board>) {
    let Some((cell, free)) = tightest_blank(board) else {
        found.push(board.clone());
        return;
    };
    for value in 1..=board.shape.side() as u8 {
        if free >> value & 1 == 1 && found.len() < limit {
            board.values[cell] = value;
            complete(board, limit, found);
        }
    }
    board.values[cell] = 0;
}

/// A blank cell with the fewest free values, and the set of those.
fn tightest_blank(board: &Board) -> Option<(usize, u32)> {
    let shape = board.shape;
    let mut taken = vec![0u32; shape.units()];
    for cell in 0..shape.cells() {
        for unit in shape.units_of(cell) {
            taken[unit] |= 1 << board.values[cell];
        }
    }
    let mut blanks = Vec::new();
    for cell in (0..shape.cells()).filter(|&cell| board.values[cell] == 0) {
        let [row, column, block] = shape.units_of(cell).map(|unit| taken[unit]);
        blanks.push((cell, shape.all_values() & !(row | column | block)));
    }
    blanks.into_iter().min_by_key(|(_, free)| free.count_ones())
}
