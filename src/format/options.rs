//! What a reader is told, and what it says of its file.

use super::classify::Classifier;
use super::formats::Format;
use super::names::Column;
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
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wanted {
    /// Its values in the input's own columns, or its label.
    pub(crate) columns: bool,
    /// The bytes of its row of an array, which is to be written back.
    pub(crate) array_rows: bool,
}

/// How a file was understood.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// The delimiter and the columns that were chosen, for the summary.
    pub(crate) description: String,
    /// Why the choice may be wrong, and the flag that settles it.
    pub(crate) ambiguity: Option<String>,
    /// Two readings that fit equally well, and the flag that settles it. The file is not read.
    pub(crate) tie: Option<String>,
    /// The columns of a binary table, each with its type in words that only need to be compared.
    pub(crate) columns: Vec<(String, String)>,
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
