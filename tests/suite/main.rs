//! Tests of the real binary and of the public library.

#![allow(unreachable_pub)]

mod advice;
#[cfg(feature = "npy")]
mod arrays;
#[cfg(all(feature = "arrow", feature = "parquet"))]
mod arrow;
#[cfg(all(feature = "arrow", feature = "parquet"))]
mod arrow_files;
mod augmenting;
mod bank;
mod bench;
mod boards;
mod check;
mod clean;
#[cfg(feature = "archives")]
mod containers;
#[cfg(all(feature = "arrow", feature = "parquet"))]
mod conversions;
mod copies;
mod damage;
#[cfg(all(feature = "arrow", feature = "parquet", feature = "workbook"))]
mod every_format;
mod extra_boards;
mod fast_paths;
mod formats;
mod full_ratings;
mod generating;
mod grading;
mod grid_labels;
mod headers;
mod input_columns;
mod invariants;
mod json;
mod library;
#[cfg(all(feature = "arrow", feature = "parquet"))]
mod logical_types;
#[cfg(all(unix, feature = "archives", feature = "parquet", feature = "plot"))]
mod manual;
#[cfg(all(feature = "arrow", feature = "parquet"))]
mod merging;
mod output_files;
mod pairs;
mod planting;
#[cfg(all(feature = "arrow", feature = "npy", feature = "parquet"))]
mod progress;
mod random_input;
mod reading;
mod roles;
mod round_trip;
mod sampling;
mod scratch;
mod selecting;
mod show;
mod solver;
mod spell;
mod spellings;
mod split;
mod spreadsheets;
mod stats;
#[cfg(target_os = "linux")]
mod system_failures;
mod terminal;
mod unnoticed_boards;
#[cfg(feature = "workbook")]
mod workbooks;
