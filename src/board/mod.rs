//! Boards whose size is known only at run time, from 4x4 to 25x25, with no input or output.
//!
//! This module stands beside [`crate::sudoku`], whose kernels owe their speed to a fixed size.

pub(crate) mod disguise;
pub(crate) mod generate;
pub(crate) mod orbits;
pub(crate) mod pattern;
mod rules;
mod shape;
mod sixteen;
mod solver;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod text;

pub use shape::Shape;
pub(crate) use solver::Solver;
pub use solver::{BoardSolutions, SearchTooLong};
pub use text::ParseBoardError;

use crate::sudoku::grid::Grid;

/// A board of any [`Shape`]. It may break the rules: ask [`Board::is_valid`].
///
/// As text it has one character to a cell: `1` to `9`, then `A` to `P`, and `.` for a blank.
///
/// ```
/// use sudoku_sieve::{Board, BoardSolutions};
///
/// let puzzle: Board = ".234 3.12 23.1 412.".parse()?;
/// assert_eq!(puzzle.shape().to_string(), "4x4");
///
/// let solution: Board = "1234 3412 2341 4123".parse()?;
/// assert_eq!(puzzle.solve()?, BoardSolutions::Unique(solution));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Board {
    shape: Shape,
    /// One for each cell, and none above the side.
    values: Box<[u8]>,
}

impl Board {
    /// Takes the cells in reading order, with 0 for a blank.
    ///
    /// `None` if there are too few or too many for the shape, or if one is above its side.
    pub fn from_values(shape: Shape, values: Vec<u8>) -> Option<Self> {
        let highest = values.iter().copied().max()?;
        if values.len() != shape.cells() || usize::from(highest) > shape.side() {
            return None;
        }
        Some(Self {
            shape,
            values: values.into(),
        })
    }

    fn empty(shape: Shape) -> Self {
        Self {
            shape,
            values: vec![0; shape.cells()].into(),
        }
    }

    /// The size of the board and of its boxes.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The cells in reading order, with 0 for a blank.
    pub fn values(&self) -> &[u8] {
        &self.values
    }

    /// The number of filled cells.
    pub fn clues(&self) -> usize {
        // A narrow sum lets the compiler add more cells at once.
        let clues: u16 = self.values.iter().map(|&value| u16::from(value != 0)).sum();
        usize::from(clues)
    }

    /// The same board as a [`Grid`], if it is 9x9.
    pub fn to_grid(&self) -> Option<Grid> {
        Grid::from_digits(self.values().try_into().ok()?)
    }

    /// The cells, packed. Two keys are equal exactly when the sizes and the cells are: each size
    /// has a length of its own.
    pub(crate) fn key(&self) -> Box<[u8]> {
        let width = self.shape.side().ilog2() as usize + 1;
        let length = (self.values.len() * width).div_ceil(8);
        let mut key = Vec::with_capacity(length);
        // Eight cells of `width` bits fill `width` bytes.
        for eight in self.values.chunks(8) {
            let mut packed = 0u64;
            for &value in eight.iter().rev() {
                packed = packed << width | u64::from(value);
            }
            let bytes = (eight.len() * width).div_ceil(8);
            key.extend_from_slice(&packed.to_le_bytes()[..bytes]);
        }
        key.into()
    }
}

impl From<Grid> for Board {
    fn from(grid: Grid) -> Self {
        Self {
            shape: Shape::NINE,
            values: grid.digits().as_slice().into(),
        }
    }
}
