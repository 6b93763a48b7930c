//! Decompresses one member of a zip archive.
//!
//! The zip crate inflates from a fixed buffer of 8 KiB, which is slow, and for LZMA and xz it would
//! bring a second library. So it hands those members over as they are stored.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use liblzma::bufread::XzDecoder;
use liblzma::stream::Stream;
use zip::CompressionMethod;
use zip::result::{ZipError, ZipResult};

use super::zip::Archive;
use crate::input::codec::decoders::{self, BUFFER_SIZE, Decoder, Explained};

/// An LZMA member starts with a version and a length, two bytes each, and then its properties.
const LZMA_PROPERTIES_AT: usize = 4;
const LZMA_HEADER_SIZE: usize = 9;

/// A reader of the member's content, which fails at its end if the checksum is wrong.
pub(super) fn open(archive: &mut Archive, index: usize) -> ZipResult<impl Read> {
    Ok(Explained::new(decoder(archive, index)?, "zip"))
}

/// Whether the member may well be sound, but is encrypted or packed in a way that is not read.
pub(super) fn is_unsupported(error: &ZipError) -> bool {
    matches!(
        error,
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_)
    )
}

fn decoder(archive: &mut Archive, index: usize) -> ZipResult<Decoder<'_>> {
    let entry = archive.by_index_data(index)?;
    if entry.encrypted() {
        return Err(ZipError::UnsupportedArchive("it needs a password"));
    }
    let size = entry.size();
    let checksum = entry.crc32();
    let decoder: Decoder<'_> = match entry.compression() {
        CompressionMethod::DEFLATE if size > 0 => {
            Box::new(DeflateDecoder::new(stored_bytes(archive, index)?))
        }
        CompressionMethod::LZMA => lzma(stored_bytes(archive, index)?, size)?,
        CompressionMethod::XZ => decoders::xz(stored_bytes(archive, index)?),
        CompressionMethod::ZSTD => decoders::zstd(stored_bytes(archive, index)?)?,
        _ => return Ok(Box::new(archive.by_index(index)?)),
    };
    Ok(Box::new(Verified {
        reader: CrcReader::new(decoder),
        checksum,
        size,
        count: 0,
    }))
}

fn stored_bytes(archive: &mut Archive, index: usize) -> ZipResult<impl BufRead> {
    let member = archive.by_index_raw(index)?;
    // A whole buffer would cost a small member more than its decoding does.
    let capacity = member.compressed_size().min(BUFFER_SIZE as u64);
    Ok(BufReader::with_capacity(capacity as usize, member))
}

/// Gives the member the header of an `.lzma` file: the same properties, and then the size.
fn lzma<'r>(mut packed: impl BufRead + 'r, size: u64) -> io::Result<Decoder<'r>> {
    let mut zip_header = [0; LZMA_HEADER_SIZE];
    packed.read_exact(&mut zip_header)?;
    let header = [&zip_header[LZMA_PROPERTIES_AT..], &size.to_le_bytes()].concat();
    let file = Cursor::new(header).chain(packed);
    let stream = Stream::new_lzma_decoder(u64::MAX)?;
    Ok(Box::new(XzDecoder::new_stream(file, stream)))
}

/// Holds a member to the size and the checksum that the archive lists for it.
struct Verified<R> {
    reader: CrcReader<R>,
    checksum: u32,
    size: u64,
    count: u64,
}

impl<R: Read> Read for Verified<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        self.count += length as u64;
        if self.count > self.size {
            return Err(io::Error::other("it is larger than its listed size"));
        }
        let has_ended = length == 0 && !buffer.is_empty();
        if has_ended && self.reader.crc().sum() != self.checksum {
            return Err(io::Error::other("the checksum is wrong"));
        }
        Ok(length)
    }
}
