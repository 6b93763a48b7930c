//! Validates and cleans Sudoku datasets of any size.
//!
//! - [`Grid`] is one board: parse it, list its conflicts, solve it, or take its minlex form.
//! - [`Sieve`] checks, cleans and describes files, streams and slices, on all cores.
//! - [`Generator`] makes datasets.
//!
//! ```
//! use sudoku_sieve::{Input, Sieve};
//!
//! let summary = Sieve::new().check([Input::path("data/faults.csv")], |finding| {
//!     println!("{}: {}", finding.place, finding.detail);
//! })?;
//! assert!(summary.complete && summary.invalid > 0);
//! # Ok::<(), sudoku_sieve::Error>(())
//! ```
//!
//! The library never prints or exits. Its Cargo features, all on by default, are `compression`
//! (gzip, zstd, bzip2, xz), `archives` (zip, tar), `parquet`, and `plot` for the command's chart.

mod board;
mod error;
mod format;
mod generator;
mod input;
mod output;
mod pipeline;
mod place;
mod problem;
mod sieve;
mod simd;
mod sudoku;
mod summary;
mod text;

pub use board::{Board, BoardSolutions, ParseBoardError, SearchTooLong, Shape};
pub use error::Error;
pub use format::{Column, Format};
pub use generator::Generator;
pub use input::Input;
pub use output::clean::{Blank, Cleaning, Target};
pub use output::entry::{Entry, Finding};
pub use output::stats::Stats;
pub use pipeline::plan::{Level, Match};
pub use place::Place;
pub use problem::Problem;
pub use sieve::{Position, Sieve};
pub use simd::Kernel;
pub use sudoku::grid::{Cell, Conflict, Grid, ParseGridError, Unit};
pub use sudoku::rating::{Difficulty, Rating, rate_all};
pub use sudoku::solver::{Solutions, count_all, solve_all};
pub use summary::{FileSummary, Summary};
