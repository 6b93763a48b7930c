//! What can go wrong: with a whole run, or with one input.

use std::borrow::Cow;
use std::{fmt, io};

use crate::text::printable;

/// Why a run ended early. A bad input is not among these: it goes to
/// [`Summary::errors`](crate::Summary::errors), and the run goes on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The settings cannot work, alone or with these inputs.
    #[error("{0}")]
    Usage(String),
    /// A writer failed. The error is the writer's own.
    #[error(transparent)]
    Write(#[from] io::Error),
    /// An input failed in a way that makes every result doubtful.
    #[error("{0}")]
    Input(String),
    /// Making puzzles was given up. The message says how many were found.
    #[error("{0}")]
    TooRare(String),
    /// There is no room for another distinct puzzle.
    #[error("out of memory: finding copies takes about 64 bytes for each distinct puzzle")]
    OutOfMemory,
}

/// The longest entry or line.
pub(crate) const ENTRY_LIMIT: usize = 16 << 20;
/// The largest document or sheet, which is read whole.
pub(crate) const DOCUMENT_LIMIT: usize = 1 << 30;
/// The deepest nesting in a document.
pub(crate) const DEPTH_LIMIT: usize = 128;
/// The longest message. Parsers quote their input, which can be of any length.
pub(crate) const MESSAGE_LIMIT: usize = 8192;

/// An input that could not be read, or not all of it. It displays as `file: line 7: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputError {
    /// The file, as in the report.
    pub file: String,
    /// The line, from 1, if it is known.
    pub line: Option<u64>,
    /// The kind of cause.
    pub kind: InputErrorKind,
    /// The cause, in words that may change between releases.
    pub cause: String,
}

/// The kinds of [`InputError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InputErrorKind {
    /// The system or a decompressor could not deliver the bytes.
    Io,
    /// The file shrank while it was being read.
    Shrank,
    /// It holds no puzzles.
    NoEntries,
    /// It is of a format that is not read, or not by this build.
    Unsupported,
    /// It is broken or cut short.
    Corrupt,
    /// It passes one of the documented limits.
    Limit,
    /// It does not fit the settings, or it can be read in two ways and a setting must choose.
    Settings,
    /// It has a board that is part of no entry, and that cannot be left unchecked.
    Stray,
    /// It has a warning, and the run is strict.
    Strict,
}

impl InputError {
    pub(crate) fn new(file: &str, error: &ReadError) -> Self {
        let (line, cause) = match error {
            ReadError::At { line, cause } => (Some(*line), &**cause),
            _ => (None, error),
        };
        Self {
            file: file.to_owned(),
            line,
            kind: cause.kind(),
            cause: printable(cause.to_string().as_bytes(), MESSAGE_LIMIT),
        }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_message(f, &self.file, self.line, &self.cause)
    }
}

impl std::error::Error for InputError {}

/// Writes `file: line 7: text`, less the parts that are missing.
pub(crate) fn write_message(
    f: &mut fmt::Formatter<'_>,
    file: &str,
    line: Option<u64>,
    text: &str,
) -> fmt::Result {
    if !file.is_empty() {
        write!(f, "{file}: ")?;
    }
    if let Some(line) = line {
        write!(f, "line {line}: ")?;
    }
    f.write_str(text)
}

/// Why a reader cannot go on with a file. With the file's name it becomes an [`InputError`].
#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("{}", without_error_number(.0))]
    Io(#[from] io::Error),
    #[error("the file shrank or failed while it was being read")]
    Shrank,
    /// Only a warning for a file that was found in a folder, unless its name promises entries.
    #[error("no entries: {0}")]
    NoEntries(&'static str),
    /// An intact table or array that is empty or of something else. Only a warning for a file that
    /// was found in a folder, whatever its name.
    #[error("no entries: {0}")]
    OtherData(Cow<'static, str>),
    /// One warning lists all such files of an input.
    #[error("prose and source code are read only if they are named")]
    ProseOrCode,
    /// Says what the file is, and how to convert it.
    #[error("{0}")]
    Unsupported(Cow<'static, str>),
    #[error("{0}")]
    Corrupt(String),
    /// Names the flag that does not fit the file, or the one that would settle it.
    #[error("{0}")]
    Settings(String),
    /// Says where a board is that no entry took.
    #[error("{0}")]
    ExtraBoard(String),
    #[error("the line or entry is longer than the limit of 16 MiB")]
    EntryTooLong,
    #[error("the document is larger than the limit of 1 GiB; JSON Lines has no such limit")]
    DocumentTooLarge,
    #[error("nested deeper than the limit of 128 levels")]
    TooDeep,
    /// Names any other limit.
    #[error("{0}")]
    Limit(String),
    #[error("line {line}: {cause}")]
    At { line: u64, cause: Box<ReadError> },
    #[error("entry {entry}: {cause}")]
    AtEntry { entry: u64, cause: Box<ReadError> },
}

impl ReadError {
    /// For a format whose Cargo feature is off.
    #[allow(dead_code, reason = "a build with every feature has no use for it")]
    pub(crate) fn needs_feature(what: &str, feature: &str) -> Self {
        let text = format!("this build cannot read {what}; that needs `--features {feature}`");
        Self::Unsupported(text.into())
    }

    /// Adds the line, from 1, unless the place is known already.
    pub(crate) fn at(self, line: u64) -> Self {
        match self {
            Self::At { .. } | Self::AtEntry { .. } => self,
            _ => Self::At {
                line,
                cause: Box::new(self),
            },
        }
    }

    /// Adds the entry, from 1, for a file without lines.
    pub(crate) fn at_entry(self, entry: u64) -> Self {
        Self::AtEntry {
            entry,
            cause: Box::new(self),
        }
    }

    /// Whether it leaves a stream broken, or in the middle of something too large to pass.
    pub(crate) fn ends_stream(&self) -> bool {
        match self {
            Self::At { cause, .. } | Self::AtEntry { cause, .. } => cause.ends_stream(),
            _ => matches!(
                self,
                Self::Io(_) | Self::EntryTooLong | Self::DocumentTooLarge
            ),
        }
    }

    fn kind(&self) -> InputErrorKind {
        match self {
            Self::Io(_) => InputErrorKind::Io,
            Self::Shrank => InputErrorKind::Shrank,
            Self::ProseOrCode | Self::NoEntries(_) | Self::OtherData(_) => {
                InputErrorKind::NoEntries
            }
            Self::Unsupported(_) => InputErrorKind::Unsupported,
            Self::Corrupt(_) => InputErrorKind::Corrupt,
            Self::Settings(_) => InputErrorKind::Settings,
            Self::ExtraBoard(_) => InputErrorKind::Stray,
            Self::EntryTooLong | Self::DocumentTooLarge | Self::TooDeep | Self::Limit(_) => {
                InputErrorKind::Limit
            }
            Self::At { cause, .. } | Self::AtEntry { cause, .. } => cause.kind(),
        }
    }
}

/// An I/O error without its `(os error 2)`.
fn without_error_number(error: &io::Error) -> String {
    let text = error.to_string();
    match text.split_once(" (os error") {
        Some((words, _)) => words.to_owned(),
        None => text,
    }
}
