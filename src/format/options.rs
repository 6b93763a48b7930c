//! What a reader is told, and what it says of its file.

use super::classify::Classifier;
use super::formats::Format;
use super::names::{Column, is_same_name};
use super::sizes::Sizes;
use super::symbols::Symbols;

/// What the user has said about reading, and what the output wants of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReadOptions {
    pub(crate) format: Option<Format>,
    pub(crate) delimiter: Option<u8>,
    pub(crate) puzzle: Option<Column>,
    pub(crate) solution: Option<Column>,
    pub(crate) sizes: Sizes,
    pub(crate) symbols: Option<Symbols>,
    pub(crate) read_for: ReadFor,
    /// Whether the file has answers to be graded, and no flag says where. They are never guessed.
    pub(crate) seeks_answers: bool,
    pub(crate) wanted: Wanted,
    /// Those that may decode one file at a time.
    #[cfg_attr(not(feature = "parquet"), allow(dead_code))]
    pub(crate) threads: usize,
}

impl ReadOptions {
    pub(crate) fn classifier(&self) -> Classifier {
        Classifier::new(self.sizes.size)
    }
}

/// Why a file is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ReadFor {
    #[default]
    Puzzles,
    /// It is to be matched against. The columns that were asked for apply only where they fit.
    Reference,
    /// Its entries are the solutions of another file's.
    Solutions,
}

/// What the output needs of each entry besides its boards. A reader skips the work otherwise.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wanted {
    /// Its label, or the rest of its record.
    pub(crate) notes: bool,
    /// Its values in these columns of the input's own.
    pub(crate) columns: Vec<String>,
    /// And in these, which take the place of the output's columns of the same names.
    pub(crate) substitutes: Vec<&'static str>,
    /// And in all others that hold neither of its boards.
    pub(crate) other_columns: bool,
    /// The whole row of a table or array, which is to be written back.
    #[allow(dead_code, reason = "only optional formats have such rows")]
    pub(crate) whole_rows: bool,
    /// To know before a document's first entry whether any has a solution.
    pub(crate) solutions_in_advance: bool,
}

impl Wanted {
    /// `is_other` says that the column holds no board of the entries.
    pub(crate) fn takes(&self, name: &[u8], is_other: bool) -> bool {
        if self.columns.iter().any(|own| is_same_name(own, name)) {
            return true;
        }
        is_other && (self.other_columns || self.is_substitute(name))
    }

    /// Such a column is no part of the note.
    #[inline]
    pub(crate) fn is_substitute(&self, name: &[u8]) -> bool {
        let mut substitutes = self.substitutes.iter();
        substitutes.any(|own| own.as_bytes().eq_ignore_ascii_case(name))
    }

    /// Whether it is worth offering the values of a table whose survey saw these columns.
    pub(crate) fn needs_values(&self, names: &[Vec<u8>]) -> bool {
        self.other_columns
            || !self.columns.is_empty()
            || names.iter().any(|name| self.is_substitute(name))
    }
}

/// How a file was understood.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// The delimiter and the columns that were chosen, for the summary.
    pub(crate) description: String,
    /// Why the choice may be wrong, and the flag that settles it.
    pub(crate) ambiguity: Option<String>,
    /// Whether its entries are expected to have solutions.
    pub(crate) has_solutions: bool,
}

impl Layout {
    /// A file has one warning of an ambiguity, for its first.
    pub(crate) fn warn(&mut self, ambiguity: String) {
        self.ambiguity.get_or_insert(ambiguity);
    }

    pub(crate) fn describe(&mut self, more: &str) {
        if !self.description.is_empty() && !more.is_empty() {
            self.description.push_str(", ");
        }
        self.description.push_str(more);
    }
}
