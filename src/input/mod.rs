//! From what the user names to plain bytes: directories, archives, compression and mapping.

#[cfg(feature = "archives")]
mod archive;
#[cfg(unix)]
mod bus_error;
mod bytes;
mod codec;
mod kept;
mod mapping;
mod name;
mod ole;
mod signature;
mod store;
mod stream;
#[cfg(test)]
mod tests;
mod twice;
mod unopened;
mod unpack;
mod visitor;
mod walk;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

pub(crate) use bytes::{Backing, Chunk};
pub(crate) use kept::KeptInput;
pub(crate) use mapping::Mapping;
#[cfg(feature = "npy")]
pub(crate) use mapping::Window;
pub(crate) use name::Name;
pub(crate) use store::Store;
pub(crate) use store::StoreReader;
pub(crate) use stream::Stream;
pub(crate) use unopened::Unopened;
pub(crate) use visitor::{Binary, Content, Ending, SMALL, Visitor};
pub(crate) use walk::{Walk, WalkOptions};

use name::display;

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
        // As a file it can be mapped if it was redirected from one, and else it skips a buffer.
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
