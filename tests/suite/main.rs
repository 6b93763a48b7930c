//! Tests of the real binary and of the public library.

#![allow(unreachable_pub)]

#[cfg(feature = "npy")]
mod arrays;
#[cfg(all(feature = "arrow", feature = "parquet"))]
mod arrow;
#[cfg(all(feature = "arrow", feature = "parquet"))]
mod arrow_files;
mod check;
mod clean;
#[cfg(feature = "archives")]
mod containers;
mod copies;
mod damage;
#[cfg(target_os = "linux")]
mod faults;
mod formats;
mod hostile;
mod invariants;
#[cfg(all(unix, feature = "archives", feature = "parquet", feature = "plot"))]
mod manual;
mod pitfalls;
mod planting;
mod scratch;
mod solver;
mod spell;
mod trust;
mod views;
#[cfg(feature = "workbook")]
mod workbooks;
