//! A file that has been found, and that any thread can read.

use std::path::PathBuf;

use super::Name;

pub(crate) struct Unopened {
    pub(crate) name: Name,
    pub(super) location: Location,
}

pub(super) enum Location {
    /// That of a regular file.
    Path(PathBuf),
    #[cfg(feature = "archives")]
    Member(Box<super::archive::ZipMember>),
}

impl Unopened {
    /// Its stored bytes, as far as they can be told.
    pub(crate) fn length(&self) -> u64 {
        match &self.location {
            Location::Path(path) => path.metadata().map_or(0, |metadata| metadata.len()),
            #[cfg(feature = "archives")]
            Location::Member(member) => member.stored_bytes,
        }
    }
}
