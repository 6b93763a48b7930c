//! Sudoku itself, with no input or output.

pub(crate) mod canonical;
pub(crate) mod conflicts;
pub(crate) mod counts;
pub(crate) mod dig;
pub(crate) mod disguises;
pub(crate) mod generate;
pub(crate) mod grid;
pub(crate) mod minlex;
pub(crate) mod rating;
pub(crate) mod rules;
pub(crate) mod solution_form;
pub(crate) mod solver;
pub(crate) mod symmetry;
#[cfg(test)]
pub(crate) mod testing;
