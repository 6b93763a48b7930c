//! Validates and cleans Sudoku datasets.
mod simd;
mod sudoku;
pub use simd::Kernel;
pub use sudoku::grid::{Cell, Conflict, Grid, ParseGridError, Unit};
pub use sudoku::solver::{Solutions, count_all, solve_all};
