//! Tests of the real binary and of the public library.

#![allow(unreachable_pub)]

#[cfg(feature = "npy")]
mod arrays;
#[cfg(all(feature = "arrow", feature = "parquet"))]
mod arrow;
#[cfg(all(feature = "arrow", feature = "parquet"))]
mod arrow_files;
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
#[cfg(target_os = "linux")]
mod fast_paths;
mod faults;
mod formats;
mod full_ratings;
mod hostile;
mod invariants;
mod keeping;
mod library;
#[cfg(all(unix, feature = "archives", feature = "parquet", feature = "plot"))]
mod manual;
mod margins;
mod pairs;
mod pitfalls;
mod planting;
mod roles;
mod round_trip;
#[cfg(all(feature = "arrow", feature = "parquet", feature = "workbook"))]
mod sameness;
mod scratch;
mod solver;
mod spell;
mod spellings;
mod split;
mod spreadsheets;
mod strays;
mod trust;
mod views;
#[cfg(feature = "workbook")]
mod workbooks;
