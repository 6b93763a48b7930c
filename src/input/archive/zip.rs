//! Lists the members of a zip archive.

use std::io::{self, BufReader, Read};

use zip::ZipArchive;
use zip::result::{ZipError, ZipResult};

use super::members::{ArchiveMember, ArchiveMembers};
use super::zip_layout;
use crate::error::ReadError;
use crate::input::codec::decoders::Explained;
use crate::input::{Store, StoreReader, Visitor};

/// The most that is read of a member that holds only a path or a media type.
const SHORT_TEXT_LIMIT: u64 = 4096;

pub(super) type Archive = ZipArchive<BufReader<StoreReader>>;

pub(super) struct Zip {
    archive: Archive,
    /// The members' paths, with `/` between folders.
    paths: Vec<String>,
    /// The number of records in the central directory.
    listed: usize,
}

impl Zip {
    /// Fails unless the store holds one archive and nothing else.
    pub(super) fn open(store: &Store) -> Result<Self, ReadError> {
        let archive = ZipArchive::new(BufReader::new(store.reader_at(0))).map_err(|error| {
            ReadError::Corrupt(format!("the zip archive is broken or cut short: {error}"))
        })?;
        let listed = zip_layout::check(store, &archive)?;
        let mut paths = Vec::new();
        for (name, raw_name) in archive.file_names().zip(archive.file_names_raw()) {
            let name = name.unwrap_or_else(|_| String::from_utf8_lossy(raw_name));
            paths.push(name.replace('\\', "/"));
        }
        Ok(Self {
            archive,
            paths,
            listed,
        })
    }

    pub(super) fn paths(&self) -> &[String] {
        &self.paths
    }

    /// The zip crate keeps one member for each name, and believes the count at the archive's end.
    pub(super) fn check_count(&self) -> Result<(), ReadError> {
        if self.paths.len() == self.listed {
            return Ok(());
        }
        Err(ReadError::Corrupt(format!(
            "only {} of {} members could be read: the archive repeats a name, or is broken",
            self.paths.len(),
            self.listed
        )))
    }

    /// The start of a member, as text.
    pub(super) fn short_text(&mut self, index: usize) -> ZipResult<String> {
        let mut text = Vec::new();
        let reader = self.archive.by_index(index)?;
        reader.take(SHORT_TEXT_LIMIT).read_to_end(&mut text)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    /// Members do not depend on each other, so one that is broken does not end the archive.
    /// `reach` is told about how far into the file the reading has come.
    pub(super) fn visit<'a>(
        &mut self,
        index: usize,
        members: &mut ArchiveMembers<'_, '_, impl Visitor<'a>>,
        reach: &dyn Fn(u64),
    ) {
        if let Err(error) = self.try_visit(index, members, reach) {
            let message = format!("cannot unpack it: {error}");
            let error = match error {
                ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
                    ReadError::Unsupported(message.into())
                }
                _ => ReadError::Corrupt(message),
            };
            members.visit(&self.paths[index], ArchiveMember::Unreadable(error));
        }
    }

    fn try_visit<'a>(
        &mut self,
        index: usize,
        members: &mut ArchiveMembers<'_, '_, impl Visitor<'a>>,
        reach: &dyn Fn(u64),
    ) -> ZipResult<()> {
        let entry = self.archive.by_index_data(index)?;
        if entry.is_dir() && entry.size() == 0 {
            return Ok(());
        }
        if entry.is_symlink() {
            let target = self.short_text(index)?;
            members.visit(&self.paths[index], ArchiveMember::SymbolicLink(target));
        } else {
            let mut reader = Tracked {
                position: entry.header_start() as f64,
                stored_per_byte: entry.compressed_size() as f64 / entry.size().max(1) as f64,
                reach,
                reader: Explained::new(self.archive.by_index(index)?, "zip"),
            };
            members.visit(&self.paths[index], ArchiveMember::File(&mut reader));
        }
        Ok(())
    }
}

/// Reckons a position in the archive from the bytes that have been unpacked.
struct Tracked<'t, R> {
    reader: R,
    position: f64,
    stored_per_byte: f64,
    reach: &'t dyn Fn(u64),
}

impl<R: Read> Read for Tracked<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.position += count as f64 * self.stored_per_byte;
        (self.reach)(self.position as u64);
        Ok(count)
    }
}
