//! From what the user names to plain bytes: directories, archives, compression, encodings and mapping.

mod archive;
mod bytes;
mod container;
mod mapping;
mod store;
mod stream;
mod walk;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use bytes::{Bytes, Chunk};
pub(crate) use mapping::Mapping;
pub(crate) use store::Store;
pub(crate) use stream::Stream;
pub(crate) use walk::{Walk, WalkOptions};

use crate::error::Trouble;

/// Something to read puzzles from. Its format, compression and encoding are found from its content.
pub struct Input<'a> {
    name: String,
    origin: Origin<'a>,
}

enum Origin<'a> {
    Path(PathBuf),
    Slice(&'a [u8]),
    Reader(Box<dyn Read + 'a>),
    File(File),
}

impl<'a> Input<'a> {
    /// A file, a directory, or `archive.zip/member`.
    pub fn path(path: impl AsRef<Path>) -> Self {
        Self {
            name: display(path.as_ref()),
            origin: Origin::Path(path.as_ref().to_owned()),
        }
    }

    /// Bytes in memory, which findings call `name`.
    pub fn slice(name: &str, bytes: &'a [u8]) -> Self {
        Self {
            name: display(name),
            origin: Origin::Slice(bytes),
        }
    }

    /// A stream, which findings call `name`. It is read on the calling thread.
    pub fn reader(name: &str, reader: impl Read + 'a) -> Self {
        Self {
            name: display(name),
            origin: Origin::Reader(Box::new(reader)),
        }
    }

    /// Standard input, which findings call `<stdin>`.
    pub fn stdin() -> Self {
        // As a file it can be mapped if it was redirected from one, and it skips a buffer otherwise.
        #[cfg(unix)]
        if let Ok(handle) = std::os::fd::AsFd::as_fd(&std::io::stdin()).try_clone_to_owned() {
            return Self {
                name: "<stdin>".into(),
                origin: Origin::File(handle.into()),
            };
        }
        Self::reader("<stdin>", std::io::stdin())
    }
}

impl std::fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Input({:?})", self.name)
    }
}

fn display(name: impl AsRef<std::ffi::OsStr>) -> String {
    crate::text::printable(name.as_ref().as_encoded_bytes(), usize::MAX).into_owned()
}

/// A file as the user knows it.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub(crate) path: Arc<str>,
    /// Whether the user named it, or it was found in a directory or an archive.
    pub(crate) explicit: bool,
}

impl Name {
    /// Whether the name ends in this extension, compressed or not.
    pub(crate) fn has_extension(&self, wanted: &str) -> bool {
        let packed = |extension: &&str| ["gz", "zst", "bz2", "xz"].contains(extension);
        let extension = self.path.rsplit('.').find(|extension| !packed(extension));
        self.path.contains('.')
            && extension.is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
    }

    /// Whether it is trouble for this file to hold no entries.
    pub(crate) fn promises_entries(&self) -> bool {
        self.explicit
            || ["csv", "tsv", "jsonl", "parquet", "sdk", "sdm", "ss"]
                .iter()
                .any(|e| self.has_extension(e))
    }
}

/// One file, out of its containers.
pub(crate) enum Content<'a, 'r> {
    /// All of a file of at most [`SMALL`] bytes.
    Small(Vec<u8>),
    Whole(Bytes<'a>),
    Stream(&'r mut dyn Read),
    Parquet(Store),
}

/// Files up to this size are handed to the workers whole, many at a time.
pub(crate) const SMALL: usize = 16 << 10;

/// What a [`Walk`] tells of the files it finds, in order.
pub(crate) trait Visitor<'a> {
    /// Reads one file. Trouble that this returns is passed back to [`Visitor::trouble`].
    fn file(&mut self, name: &Name, content: Content<'a, '_>) -> Result<(), Trouble>;
    /// Fails only with [`Trouble::Stopped`].
    fn trouble(&mut self, name: &Name, trouble: Trouble) -> Result<(), Trouble>;
    /// Everything under a name that the user gave has been visited.
    fn end_of_input(&mut self, name: &Name) -> Result<(), Trouble>;
}
