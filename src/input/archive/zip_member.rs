//! Reads one member of a zip archive, on any thread.

use std::cell::Cell;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use zip::result::{ZipError, ZipResult};
use zip::{CompressionMethod, ZipArchive};

use crate::error::ReadError;
use crate::input::codec::decoders::{BUFFER_SIZE, Decoder, Explained};
use crate::input::{Name, Store, StoreReader, Visitor, Walk};

pub(super) type Archive = ZipArchive<Buffered>;

pub(super) fn open_archive(store: &Store) -> Result<Archive, ReadError> {
    ZipArchive::new(Buffered(BufReader::new(store.reader_at(0)))).map_err(|error| {
        ReadError::Corrupt(format!("the zip archive is broken or cut short: {error}"))
    })
}

pub(super) fn cannot_unpack(error: ZipError) -> ReadError {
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
    pub(super) fn new(archive: &Archive, index: usize, counts_progress: bool) -> ZipResult<Self> {
        Ok(Self {
            archive: archive.clone(),
            index,
            stored_bytes: archive.by_index_data(index)?.compressed_size(),
            counts_progress,
        })
    }

    pub(in crate::input) fn read<'a>(
        mut self,
        walk: &mut Walk<'_, impl Visitor<'a>>,
        name: &Name,
    ) -> Result<(), ReadError> {
        let (member, size) = unpacked(&mut self.archive, self.index).map_err(cannot_unpack)?;
        let before = walk.progress.get();
        let counted = if self.counts_progress {
            self.stored_bytes
        } else {
            0
        };
        let mut reader = Tracked {
            position: before as f64,
            stored_per_byte: counted as f64 / size.max(1) as f64,
            progress: walk.progress,
            reader: Explained::new(member, "zip"),
        };
        let result = walk.unpack_member(name, &mut reader);
        walk.progress.set(before + counted);
        result.map(drop)
    }
}

/// A member's bytes, and how many it is said to have.
fn unpacked(archive: &mut Archive, index: usize) -> ZipResult<(Decoder<'_>, u64)> {
    let member = archive.by_index_data(index)?;
    let (size, checksum) = (member.size(), member.crc32());
    if member.compression() != CompressionMethod::Deflated || member.encrypted() {
        return Ok((Box::new(archive.by_index(index)?), size));
    }
    // The crate would inflate 8 KiB at a time, which takes about a tenth longer.
    let buffer_size = member.compressed_size().min(BUFFER_SIZE as u64) as usize;
    let packed = BufReader::with_capacity(buffer_size, archive.by_index_raw(index)?);
    let reader = CrcReader::new(DeflateDecoder::new(packed));
    Ok((Box::new(Verified { reader, checksum }), size))
}

/// Fails at its end unless what was read has this checksum.
struct Verified<R> {
    reader: CrcReader<R>,
    checksum: u32,
}

impl<R: Read> Read for Verified<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        if count == 0 && !buffer.is_empty() && self.reader.crc().sum() != self.checksum {
            return Err(io::Error::other("its checksum does not match"));
        }
        Ok(count)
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
