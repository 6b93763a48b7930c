//! Lists the members of a zip archive.

use std::cell::Cell;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use zip::ZipArchive;
use zip::result::{ZipError, ZipResult};

use super::members::{ArchiveMember, ArchiveMembers};
use super::zip_layout;
use crate::error::ReadError;
use crate::input::codec::decoders::Explained;
use crate::input::{Name, Store, StoreReader, Visitor, Walk};

/// The most that is read of a member that holds only a path or a media type.
const SHORT_TEXT_LIMIT: u64 = 4096;

pub(super) type Archive = ZipArchive<Buffered>;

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
        let archive =
            ZipArchive::new(Buffered(BufReader::new(store.reader_at(0)))).map_err(|error| {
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
    pub(super) fn visit<'a>(
        &mut self,
        index: usize,
        members: &mut ArchiveMembers<'_, '_, impl Visitor<'a>>,
        counts_progress: bool,
    ) {
        let member = self.member(index, counts_progress);
        if let Some(member) =
            member.unwrap_or_else(|error| Some(ArchiveMember::Unreadable(cannot_unpack(error))))
        {
            members.visit(&self.paths[index], member);
        }
    }

    /// `None` for a folder.
    fn member(
        &mut self,
        index: usize,
        counts_progress: bool,
    ) -> ZipResult<Option<ArchiveMember<'static>>> {
        let entry = self.archive.by_index_data(index)?;
        if entry.is_dir() && entry.size() == 0 {
            return Ok(None);
        }
        if entry.is_symlink() {
            return Ok(Some(ArchiveMember::SymbolicLink(self.short_text(index)?)));
        }
        Ok(Some(ArchiveMember::OfZip(ZipMember {
            stored_bytes: entry.compressed_size(),
            counts_progress,
            archive: self.archive.clone(),
            index,
        })))
    }
}

fn cannot_unpack(error: ZipError) -> ReadError {
    let message = format!("cannot unpack it: {error}");
    match error {
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            ReadError::Unsupported(message.into())
        }
        _ => ReadError::Corrupt(message),
    }
}

/// A member that any thread can read.
pub(in crate::input) struct ZipMember {
    archive: Archive,
    index: usize,
    pub(in crate::input) stored_bytes: u64,
    /// An archive that came from a stream has been counted already.
    counts_progress: bool,
}

impl ZipMember {
    pub(in crate::input) fn read<'a>(
        mut self,
        walk: &mut Walk<'_, impl Visitor<'a>>,
        name: &Name,
    ) -> Result<(), ReadError> {
        let member = self.archive.by_index(self.index).map_err(cannot_unpack)?;
        let before = walk.progress.get();
        let counted = if self.counts_progress {
            self.stored_bytes
        } else {
            0
        };
        let mut reader = Tracked {
            position: before as f64,
            stored_per_byte: counted as f64 / member.size().max(1) as f64,
            progress: walk.progress,
            reader: Explained::new(member, "zip"),
        };
        let result = walk.unpack_member(name, &mut reader);
        walk.progress.set(before + counted);
        result.map(drop)
    }
}

/// Reckons a position in the archive from the bytes that have been unpacked.
struct Tracked<'t, R> {
    reader: R,
    position: f64,
    stored_per_byte: f64,
    progress: &'t Cell<u64>,
}

impl<R: Read> Read for Tracked<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.position += count as f64 * self.stored_per_byte;
        self.progress.set(self.position as u64);
        Ok(count)
    }
}

/// A reader whose clones have positions and buffers of their own.
pub(super) struct Buffered(BufReader<StoreReader>);

impl Clone for Buffered {
    fn clone(&self) -> Self {
        Self(BufReader::new(self.0.get_ref().clone()))
    }
}

impl Read for Buffered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Buffered {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.0.seek(target)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.0.stream_position()
    }
}
