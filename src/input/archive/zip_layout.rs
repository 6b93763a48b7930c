//! Checks that a zip archive is all that its file holds.
//!
//! An archive is found from its end, so of two that are joined the zip crate reads one and says
//! nothing of the other.

use std::io::{self, BufReader, Read};

use super::zip_member::Archive;
use crate::error::ReadError;
use crate::input::{Store, StoreReader};

const DIRECTORY_RECORD: [u8; 4] = *b"PK\x01\x02";
const SIGNATURE_RECORD: [u8; 4] = *b"PK\x05\x05";
const ZIP64_END_RECORD: [u8; 4] = *b"PK\x06\x06";
const ZIP64_LOCATOR: [u8; 4] = *b"PK\x06\x07";
const END_RECORD: [u8; 4] = *b"PK\x05\x06";

/// The fixed part of each record after its four magic bytes, up to the lengths of its other parts.
const DIRECTORY_FIELDS: i64 = 24;
const END_FIELDS: i64 = 16;
/// What follows the lengths in the fixed part of a directory record.
const DIRECTORY_LATER_FIELDS: i64 = 12;
const ZIP64_LOCATOR_FIELDS: i64 = 16;

/// An archive that was allowed to be split has a mark before its first member.
const SPLIT_MARK_SIZE: u64 = 4;

type Reader = BufReader<StoreReader>;

/// Returns the number of records in the central directory.
pub(super) fn check(store: &Store, archive: &Archive) -> Result<usize, ReadError> {
    let mut reader = BufReader::new(store.reader_at(archive.central_directory_start()));
    let listed = match skip_directory(&mut reader) {
        Ok(listed) => listed,
        Err(error) if error.raw_os_error().is_some() => return Err(error.into()),
        Err(_) => {
            let message = "the zip archive is broken or cut short: its directory has no end";
            return Err(ReadError::Corrupt(message.into()));
        }
    };
    // The file starts as a zip does, so what comes before the first member is no mere stub. If the
    // crate has dropped members, the first may be among them, and the caller reports that.
    let starts_late = listed == archive.len() && first_position(archive) > SPLIT_MARK_SIZE;
    if starts_late || !is_padding(reader)? {
        let message = "the zip archive is joined to another, or to other data; \
            give each as a file of its own";
        return Err(ReadError::Corrupt(message.into()));
    }
    Ok(listed)
}

/// Where the archive's first member starts, or else its directory.
fn first_position(archive: &Archive) -> u64 {
    (0..archive.len())
        .filter_map(|index| archive.by_index_data(index).ok())
        .map(|entry| entry.header_start())
        .fold(archive.central_directory_start(), u64::min)
}

/// Moves past the central directory and the records that end it, and counts the members.
fn skip_directory(reader: &mut Reader) -> io::Result<usize> {
    let mut listed = 0;
    loop {
        match read_array(reader)? {
            DIRECTORY_RECORD => {
                reader.seek_relative(DIRECTORY_FIELDS)?;
                let name = read_length(reader)?;
                let extra = read_length(reader)?;
                let comment = read_length(reader)?;
                reader.seek_relative(DIRECTORY_LATER_FIELDS + name + extra + comment)?;
                listed += 1;
            }
            SIGNATURE_RECORD => {
                let length = read_length(reader)?;
                reader.seek_relative(length)?;
            }
            ZIP64_END_RECORD => {
                let length = u64::from_le_bytes(read_array(reader)?);
                io::copy(&mut reader.take(length), &mut io::sink())?;
            }
            ZIP64_LOCATOR => reader.seek_relative(ZIP64_LOCATOR_FIELDS)?,
            END_RECORD => {
                reader.seek_relative(END_FIELDS)?;
                let comment = read_length(reader)?;
                reader.seek_relative(comment)?;
                return Ok(listed);
            }
            _ => return Err(io::ErrorKind::InvalidData.into()),
        }
    }
}

fn read_array<const N: usize>(reader: &mut Reader) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn read_length(reader: &mut Reader) -> io::Result<i64> {
    Ok(u16::from_le_bytes(read_array(reader)?).into())
}

/// Whether only zeros and white space are left, as tar programs and web servers may add.
fn is_padding(rest: Reader) -> io::Result<bool> {
    for byte in rest.bytes() {
        let byte = byte?;
        if byte != 0 && !byte.is_ascii_whitespace() {
            return Ok(false);
        }
    }
    Ok(true)
}
