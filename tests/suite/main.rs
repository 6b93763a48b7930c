//! Tests of the real binary and of the public library.

#![allow(unreachable_pub)]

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
#[cfg(feature = "parquet")]
mod parquet;
mod pitfalls;
mod scratch;
mod solver;
mod views;
