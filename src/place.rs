//! Where an entry is.

use std::sync::Arc;

/// An entry's file, line and position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub(crate) file: Arc<str>,
    pub(crate) line: Option<u64>,
    pub(crate) entry: u64,
}

/// A place that borrows its file's name. Workers that all counted references to one name would fight
/// over a cache line.
#[derive(Clone, Copy)]
pub(crate) struct PlaceRef<'f> {
    pub(crate) file: &'f Arc<str>,
    pub(crate) line: Option<u64>,
    pub(crate) entry: u64,
}

impl PlaceRef<'_> {
    pub(crate) fn to_place(self) -> Place {
        Place {
            file: self.file.clone(),
            line: self.line,
            entry: self.entry,
        }
    }
}

impl Place {
    pub(crate) fn as_ref(&self) -> PlaceRef<'_> {
        PlaceRef {
            file: &self.file,
            line: self.line,
            entry: self.entry,
        }
    }

    /// The input's path or name, or `archive.zip/member`, with control characters replaced.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line on which the entry starts, from 1. Tables and arrays in binary files have none.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// The entry's position in its file, from 1.
    pub fn entry(&self) -> u64 {
        self.entry
    }
}

/// Writes `a.txt line 7`, or `a.parquet entry 7`.
impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            Some(line) => write!(f, "{} line {line}", self.file),
            None => write!(f, "{} entry {}", self.file, self.entry),
        }
    }
}
