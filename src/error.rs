//! What can go wrong: with a whole run, or with one input.

use std::io;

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
    /// There is no room for another distinct puzzle.
    #[error("out of memory: finding copies takes about 64 bytes for each distinct puzzle")]
    OutOfMemory,
}

/// The longest entry or line.
pub(crate) const ENTRY_LIMIT: usize = 16 << 20;
/// The largest JSON or XML document.
pub(crate) const DOCUMENT_LIMIT: usize = 1 << 30;
/// The deepest nesting in one.
pub(crate) const DEPTH_LIMIT: usize = 128;

/// Why an input could not be read, or not to its end.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Trouble {
    #[error("{}", plainly(.0))]
    Io(#[from] io::Error),
    #[error("the file shrank or failed while it was being read")]
    Shrank,
    #[error("no entries: {0}")]
    NoEntries(&'static str),
    #[error(
        "no entries: this is a Git LFS pointer, not the data; fetch the data with `git lfs pull`"
    )]
    LfsPointer,
    /// Only a warning, about a file in a directory or an archive.
    #[error("{0}")]
    PassedOver(&'static str),
    #[error("the line or entry is longer than the limit of 16 MiB")]
    EntryTooLong,
    #[error("the document is larger than the limit of 1 GiB; JSON Lines has no such limit")]
    DocumentTooLarge,
    #[error("nested deeper than the limit of 128 levels")]
    TooDeep,
    #[error("this build cannot read {0}; install it with `--features {1}`")]
    #[cfg_attr(all(feature = "archives", feature = "parquet"), expect(dead_code))]
    NeedsFeature(&'static str, &'static str),
    #[error("{0}")]
    Other(String),
    #[error("line {0}: {1}")]
    At(u64, Box<Trouble>),
    /// Trouble that has been reported already, and has left a stream unusable.
    #[error("abandoned")]
    Abandoned,
    /// No trouble of the input's own: the run has ended.
    #[error("stopped")]
    Stopped,
}

impl Trouble {
    /// Whether it leaves a stream broken, or in the middle of something too large to pass.
    pub(crate) fn ends_stream(&self) -> bool {
        match self {
            Self::At(_, trouble) => trouble.ends_stream(),
            _ => matches!(
                self,
                Self::Io(_) | Self::EntryTooLong | Self::DocumentTooLarge | Self::Abandoned
            ),
        }
    }

    pub(crate) fn at(self, line: u64) -> Self {
        match self {
            Self::At(..) | Self::Stopped => self,
            _ => Self::At(line, Box::new(self)),
        }
    }
}

/// An I/O error without its `(os error 2)`.
fn plainly(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}
