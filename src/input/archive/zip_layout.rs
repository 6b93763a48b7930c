//! Checks that the zip crate has seen all that a file holds.
//!
//! An archive is found from its end, so of two that are joined the crate reads one and says nothing
//! of the other.

use std::io::{self, BufReader, Read};

use memchr::memmem;

use super::zip_member::Archive;
use crate::error::ReadError;
use crate::input::Store;

const MEMBER_RECORD: &[u8] = b"PK\x01\x02";
const END_RECORD: &[u8] = b"PK\x05\x06";

/// An archive that was allowed to be split has a mark before its first member.
const SPLIT_MARK_SIZE: u64 = 4;

/// Far more than the records that end an archive, with their comment and any padding.
const LONGEST_END: u64 = 16 << 20;

/// Returns the number of records in the central directory.
pub(super) fn check(store: &Store, archive: &Archive) -> Result<usize, ReadError> {
    let (at, listed) = skip_directory(store, archive.central_directory_start())?;
    let mut end = Vec::new();
    store
        .reader_at(at)
        .take(LONGEST_END)
        .read_to_end(&mut end)?;
    let ends_early = store.length.saturating_sub(at) > LONGEST_END || !ends_archive(&end);
    // If the crate has dropped members, the first may be among them, and the caller reports that.
    let starts_late = listed == archive.len() && first_position(archive) > SPLIT_MARK_SIZE;
    if starts_late || ends_early {
        let message = "the zip archive is joined to another, or to other data; \
            give each as a file of its own";
        return Err(ReadError::Corrupt(message.into()));
    }
    Ok(listed)
}

/// Where the archive's first member starts, or else its directory.
/// Returns where the records of the members end, and how many there are.
fn skip_directory(store: &Store, mut at: u64) -> io::Result<(u64, usize)> {
    /// Where a record has the lengths of the name, the extra fields and the comment that follow it.
    const LENGTHS: [usize; 3] = [28, 30, 32];
    let mut reader = BufReader::new(store.reader_at(at));
    let mut record = [0; 46];
    let mut listed = 0;
    while reader.read_exact(&mut record).is_ok() && record.starts_with(MEMBER_RECORD) {
        let rest: u64 = LENGTHS.iter().map(|&at| length(&record[at..])).sum();
        reader.seek_relative(rest.cast_signed())?;
        at += record.len() as u64 + rest;
        listed += 1;
    }
    Ok((at, listed))
}

fn first_position(archive: &Archive) -> u64 {
    (0..archive.len())
        .filter_map(|index| archive.by_index_data(index).ok())
        .map(|entry| entry.header_start())
        .fold(archive.central_directory_start(), u64::min)
}

/// Whether only zeros and white space follow the end record, as tar programs and web servers may add.
fn ends_archive(bytes: &[u8]) -> bool {
    let record = memmem::find(bytes, END_RECORD).and_then(|at| bytes[at..].split_at_checked(22));
    record.is_some_and(|(record, rest)| {
        let mut padding = rest.iter().skip(length(&record[20..]) as usize);
        padding.all(|byte| *byte == 0 || byte.is_ascii_whitespace())
    })
}

fn length(bytes: &[u8]) -> u64 {
    u16::from_le_bytes([bytes[0], bytes[1]]).into()
}
