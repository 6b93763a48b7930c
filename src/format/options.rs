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
    pub(crate) wanted: Wanted,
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
    /// The whole row of a table or array, which is to be written back.
    #[allow(dead_code, reason = "only optional formats have such rows")]
    pub(crate) whole_rows: bool,
    /// To know before a document's first entry whether any has a solution.
    pub(crate) solutions_in_advance: bool,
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
