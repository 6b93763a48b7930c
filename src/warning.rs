//! What a run tells of without failing.

use std::fmt;

use crate::error::{MESSAGE_LIMIT, write_message};
use crate::text::printable;

/// Something that may make a result mean less than it seems to. It displays as
/// `file: line 7: text`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// The file, as in the report. It is empty for a warning about the whole run.
    pub file: String,
    /// The line, from 1, if it is about one.
    pub line: Option<u64>,
    /// What it is about.
    pub kind: WarningKind,
    /// The matter, in words that may change between releases.
    pub text: String,
}

/// The kinds of [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// A file in a directory or an archive was not read.
    PassedOver,
    /// The file could be read in another way.
    Ambiguous,
    /// The file has a board that is part of no entry.
    Stray,
    /// The file's count line disagrees with its entries.
    Count,
    /// The file's size changed during the run.
    Changed,
    /// The output is not quite what was asked for.
    Output,
    /// Fewer threads ran than were asked for.
    Threads,
}

impl Warning {
    pub(crate) fn new(file: &str, kind: WarningKind, text: &str) -> Self {
        Self {
            file: file.to_owned(),
            line: None,
            kind,
            text: printable(text.as_bytes(), MESSAGE_LIMIT),
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_message(f, &self.file, self.line, &self.text)
    }
}
