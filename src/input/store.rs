//! Input that must be read out of order, such as zip and Parquet, whose index is at the end.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom};
use std::sync::{Arc, OnceLock};

use super::Mapping;

const COPY_BUFFER_SIZE: usize = 256 << 10;

/// A file that any number of threads can read at their own positions.
#[derive(Clone)]
pub(crate) struct Store {
    pub(crate) file: Arc<File>,
    /// The file's size when it was opened.
    pub(crate) length: u64,
    may_map: bool,
    /// Made when it is first asked for, and shared by all clones.
    mapping: Arc<OnceLock<Option<Arc<Mapping>>>>,
}

impl Store {
    pub(super) fn new(file: File, length: u64, may_map: bool) -> Self {
        Self {
            file: Arc::new(file),
            length,
            may_map,
            mapping: Arc::default(),
        }
    }

    /// The first `length` bytes of a file that other stores share.
    pub(crate) fn unmapped(file: Arc<File>, length: u64) -> Self {
        Self {
            file,
            length,
            may_map: false,
            mapping: Arc::default(),
        }
    }

    /// Copies `reader` to a temporary file without a name.
    pub(super) fn copy_of(reader: &mut dyn Read, may_map: bool) -> io::Result<Self> {
        let file = tempfile::tempfile().map_err(cannot_copy)?;
        let mut writer = BufWriter::with_capacity(COPY_BUFFER_SIZE, file);
        let length = io::copy(reader, &mut writer)?;
        let file = writer
            .into_inner()
            .map_err(|error| cannot_copy(error.into_error()))?;
        Ok(Self::new(file, length, may_map))
    }

    pub(crate) fn reader_at(&self, position: u64) -> StoreReader {
        StoreReader {
            file: self.file.clone(),
            length: self.length,
            position,
        }
    }

    /// All `length` bytes, unless mapping is turned off, is not worth it or fails. From then on it
    /// is the caller who must check that the file's size stays the same.
    pub(crate) fn map(&self) -> Option<Arc<Mapping>> {
        if !self.may_map {
            return None;
        }
        self.mapping
            .get_or_init(|| Mapping::new(&self.file, self.length))
            .clone()
    }

    pub(super) fn is_mapped(&self) -> bool {
        self.mapping.get().is_some_and(Option::is_some)
    }
}

fn cannot_copy(error: io::Error) -> io::Error {
    io::Error::other(format!("cannot make a temporary copy: {error}"))
}

/// Reads a [`Store`] from a position of its own, without a buffer.
#[derive(Clone, Debug)]
pub(crate) struct StoreReader {
    file: Arc<File>,
    length: u64,
    position: u64,
}

impl Read for StoreReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A corrupt index can ask for a position that the system would refuse.
        if self.position >= self.length {
            return Ok(0);
        }
        let wanted = (self.length - self.position).min(buffer.len() as u64);
        let buffer = &mut buffer[..wanted as usize];
        #[cfg(unix)]
        let count = std::os::unix::fs::FileExt::read_at(&*self.file, buffer, self.position)?;
        #[cfg(windows)]
        let count = std::os::windows::fs::FileExt::seek_read(&*self.file, buffer, self.position)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for StoreReader {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        let Some(position) = position else {
            let message = "a position lies outside the file";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        };
        self.position = position;
        Ok(position)
    }
}
