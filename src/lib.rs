//! Validates and cleans Sudoku datasets of any size.
//!
//! | To | Use |
//! |---|---|
//! | Parse, solve, count or rate one puzzle | [`Grid`], or [`Board`] for sizes from 4x4 to 25x25 |
//! | Do that for a slice, several times as fast | [`solve_all`], [`count_all`]; [`rate_all`] up to 5.4, and [`rate_all_up_to`] beyond |
//! | Find disguised copies in a slice | [`find_copies`], or [`canonical_all`] for their keys |
//! | Loop over a file's entries | [`Sieve::entries`] |
//! | Check files, streams and bytes on all cores | [`Sieve::check`], [`Sieve::report`], [`Sieve::stats`] |
//! | Find copies and leaks in them | [`Sieve::duplicates`], [`Sieve::against`] |
//! | Clean, convert, sample or split them | [`Sieve::clean`] |
//! | Make puzzles | [`Generator`], [`Sieve::generate`] |
//!
//! A run goes on past a file that it cannot read, and still returns `Ok`. So always look at
//! [`Summary::complete`]; [`Summary::errors`] says what went wrong, and [`Summary::warnings`] what may have.
//!
//! # Read a dataset
//!
//! ```
//! use sudoku_sieve::{Level, Sieve};
//!
//! let mut entries = Sieve::new().require(Level::Unique).entries("data/formats/table.csv");
//! for entry in &mut entries {
//!     let entry = entry?;
//!     let id = entry.columns.get("id").unwrap_or("?");
//!     if let Some(finding) = entry.finding {
//!         println!("{id} at {}: {}", finding.place, finding.detail);
//!     } else if let Some((puzzle, solution)) = entry.grid.zip(entry.found_solution) {
//!         println!("{id}: {puzzle} {solution}");
//!     }
//! }
//! assert!(entries.summary().is_some_and(|summary| summary.warnings.is_empty()));
//! # Ok::<(), sudoku_sieve::Error>(())
//! ```
//!
//! # Work on puzzles in memory
//!
//! ```
//! use sudoku_sieve::{Grid, Solutions, find_copies, rate_all, solve_all};
//!
//! let text = std::fs::read_to_string("data/puzzles.txt")?;
//! let puzzles: Vec<Grid> = text.lines().map(str::parse).collect::<Result<_, _>>()?;
//!
//! let solved = solve_all(&puzzles);
//! let hardest = rate_all(&puzzles).into_iter().flatten().max();
//! let copies = find_copies(&puzzles).iter().flatten().count();
//! assert!(solved.iter().all(|found| matches!(found, Solutions::Unique(_))));
//! assert!(hardest.is_some() && copies == 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Make puzzles, and add them to a bank
//!
//! ```
//! use sudoku_sieve::{Cleaning, Generator, Input, Match, Sieve, Target};
//!
//! let mut new = Vec::new();
//! Generator::new(7).write(100, &mut new)?;
//!
//! let mut bank = Vec::new();
//! let inputs = [Input::path("data/puzzles.txt"), Input::slice("new", &new)];
//! let cleaning = Cleaning::new(&mut bank).to(Target::Csv).solve(true);
//! let summary = Sieve::new().duplicates(Match::Equivalent).rate(true).clean(inputs, cleaning)?;
//! assert!(summary.complete && summary.valid == 1100);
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
mod copy_table;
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
pub use sudoku::canonical::{canonical_all, find_copies};
pub use sudoku::grid::{Cell, Conflict, Grid, ParseGridError, Unit};
pub use sudoku::rating::{
    Change, Difficulty, Rating, RatingTooLong, Step, rate_all, rate_all_up_to,
};
pub use sudoku::solver::{Solutions, count_all, solve_all};
pub use summary::{FileSummary, Summary};
pub use warning::{Warning, WarningKind};
