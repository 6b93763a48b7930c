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
mod boards;
mod check;
mod clean;
#[cfg(feature = "archives")]
mod containers;
#[cfg(all(feature = "arrow", feature = "parquet"))]
mod conversions;
mod copies;
mod damage;
mod extra_boards;
mod fast_paths;
#[cfg(target_os = "linux")]
mod faults;
mod fine_print;
mod formats;
mod full_ratings;
mod generating;
mod grading;
mod hostile;
mod invariants;
mod keeping;
mod library;
#[cfg(all(feature = "arrow", feature = "parquet"))]
mod logical_types;
#[cfg(all(unix, feature = "archives", feature = "parquet", feature = "plot"))]
mod manual;
mod margins;
#[cfg(all(feature = "arrow", feature = "parquet"))]
mod merging;
mod pairs;
mod pitfalls;
mod planting;
#[cfg(all(feature = "arrow", feature = "npy", feature = "parquet"))]
mod progress;
mod reading;
mod roles;
mod round_trip;
#[cfg(all(feature = "arrow", feature = "parquet", feature = "workbook"))]
mod sameness;
mod sampling;
mod scratch;
mod selecting;
mod solver;
mod spell;
mod spellings;
mod split;
mod spreadsheets;
mod trust;
mod views;
#[cfg(feature = "workbook")]
mod workbooks;
