//! The changes that turn a board of any shape into an equivalent one.

use fastrand::Rng;

use super::{Board, Shape};
use crate::random::shuffled;

pub(crate) struct Disguise {
    shape: Shape,
    /// For each cell, the one that moves there.
    sources: Vec<usize>,
    /// The new value for each old one. A blank stays blank.
    labels: Vec<u8>,
}

impl Disguise {
    pub(crate) fn random(shape: Shape, rng: &mut Rng) -> Self {
        let side = shape.side();
        let mut labels = vec![0];
        labels.extend(shuffled(side, rng).iter().map(|&label| label as u8 + 1));
        let rows = shuffled_lines(shape.box_columns(), shape.box_rows(), rng);
        let columns = shuffled_lines(shape.box_rows(), shape.box_columns(), rng);
        // Oblong boxes would come to stand the other way.
        let is_transposed = shape.box_rows() == shape.box_columns() && rng.bool();
        let (down, across) = if is_transposed { (1, side) } else { (side, 1) };
        let mut sources = Vec::with_capacity(shape.cells());
        for row in rows {
            sources.extend(columns.iter().map(|column| row * down + column * across));
        }
        Self {
            shape,
            sources,
            labels,
        }
    }

    /// A board of another shape stays as it is.
    pub(crate) fn apply(&self, board: &Board) -> Board {
        if board.shape != self.shape {
            return board.clone();
        }
        let moved = self.sources.iter().map(|&source| board.values[source]);
        Board {
            shape: self.shape,
            values: moved.map(|value| self.labels[usize::from(value)]).collect(),
        }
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
