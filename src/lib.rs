//! Validates and cleans Sudoku datasets of any size.
//!
//! - [`Grid`] is one 9x9 board: parse it, list its conflicts, solve it, rate it, list its steps, or take its minlex form.
//! - [`Board`] is one board of any size from 4x4 to 25x25.
//! - [`Sieve`] checks, cleans, splits and describes files, streams and slices, on all cores.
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
//! (gzip, zstd, bzip2, xz), `archives` (zip, tar), `parquet`, `arrow`, `npy`, `workbook`, and `plot`
//! for the command's chart.

// A build without some formats has no use for the parts that only they need.
#![cfg_attr(
    not(all(
        feature = "archives",
        feature = "arrow",
        feature = "npy",
        feature = "parquet"
    )),
    allow(dead_code, unused_imports, unused_variables)
)]

mod board;
mod error;
mod format;
mod generator;
mod input;
mod output;
mod pipeline;
mod place;
mod pool;
mod problem;
mod random;
mod sieve;
mod simd;
mod sudoku;
mod summary;
mod table;
mod text;
mod warning;

pub use board::pattern::PatternSymmetry;
pub use board::{Board, BoardSolutions, ParseBoardError, SearchTooLong, Shape};
pub use error::{Error, InputError, InputErrorKind};
pub use format::{BoardSize, Column, Format, Symbols};
pub use generator::Generator;
pub use input::Input;
pub use output::changes::Blank;
pub use output::clean::Cleaning;
#[cfg(feature = "compression")]
pub use output::compress::Compressor;
pub use output::entry::{Entry, Finding};
pub use output::entry_columns::Columns;
pub use output::find::Position;
pub use output::stats::{Grade, GroupStats, ShapeStats, Stats};
pub use output::target::Target;
pub use pipeline::settings::{Level, Match};
pub use place::Place;
pub use problem::Problem;
pub use sieve::{EntryReader, Sieve};
pub use simd::Kernel;
pub use sudoku::grid::{Cell, Conflict, Grid, ParseGridError, Unit};
pub use sudoku::rating::{Change, Difficulty, Rating, RatingTooLong, Step, rate_all};
pub use sudoku::solver::{Solutions, count_all, solve_all};
pub use summary::{FileSummary, Summary};
pub use warning::{Warning, WarningKind};
