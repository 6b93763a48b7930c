//! Lists the members of a tar archive.

use std::io::{self, Read};

use tar::{Archive, Entry};

use super::members::{ArchiveMember, ArchiveMembers};
use crate::error::ReadError;
use crate::input::signature::{TAR_BLOCK, has_tar_checksum};
use crate::input::{Ending, Visitor};

/// An archive ends with this many zeros, or more.
const END_MARK: usize = 2 * TAR_BLOCK;
/// Where a header has its type.
const TYPE_AT: usize = 156;
/// The types that GNU tar gives to a label, and to a folder in an incremental archive.
const LABEL_TYPE: u8 = b'V';
const LISTED_FOLDER_TYPE: u8 = b'D';

pub(super) fn visit_all<'a>(
    reader: &mut dyn Read,
    members: &mut ArchiveMembers<'_, '_, impl Visitor<'a>>,
) -> Result<(), ReadError> {
    let mut first = [0; TAR_BLOCK];
    reader.read_exact(&mut first).map_err(broken)?;
    // A label has no size, for which the tar crate would refuse it.
    let is_label = first[TYPE_AT] == LABEL_TYPE && has_tar_checksum(&first);
    let start: &[u8] = if is_label { &[] } else { &first };
    let mut archive = Archive::new(TrailingZeros {
        reader: start.chain(reader),
        count: 0,
    });
    // Reading on past the end mark finds joined archives, and reaches the compressor's checksum.
    archive.set_ignore_zeros(true);
    for entry in archive.entries().map_err(broken)? {
        let mut entry = entry.map_err(broken)?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let Some(member) = member(&mut entry) else {
            continue;
        };
        // Getting past an endless member would mean unpacking all of it.
        if members.visit(&path, member) == Ending::Broken {
            return Err(ReadError::Corrupt(format!("not read beyond {path}")));
        }
        if members.has_stopped() {
            return Ok(());
        }
    }
    // The tar crate takes a cut between members for the end.
    if archive.into_inner().count < END_MARK {
        let message = "the tar archive is cut short: it has no end mark";
        return Err(ReadError::Corrupt(message.into()));
    }
    Ok(())
}

/// `None` for a folder, and for an entry that only describes the archive.
fn member<'r>(entry: &'r mut Entry<'_, impl Read>) -> Option<ArchiveMember<'r>> {
    let kind = entry.header().entry_type();
    // The oldest archives mark a folder only by its name.
    let is_folder = kind.is_dir()
        || kind.as_byte() == LISTED_FOLDER_TYPE
        || (entry.size() == 0 && entry.path_bytes().ends_with(b"/"));
    if is_folder || kind.is_pax_global_extensions() {
        return None;
    }
    let is_file = kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse();
    // In the pax format a hard link may carry the data again.
    let member = if is_file || (kind.is_hard_link() && entry.size() > 0) {
        ArchiveMember::File(entry)
    } else if kind.is_hard_link() {
        ArchiveMember::HardLink(link_target(entry))
    } else if kind.is_symlink() {
        ArchiveMember::SymbolicLink(link_target(entry))
    } else if entry.size() == 0 {
        ArchiveMember::Special
    } else {
        let message = "this kind of tar member is not read; unpack the archive first";
        ArchiveMember::Unreadable(ReadError::Unsupported(message.into()))
    };
    Some(member)
}

fn link_target(entry: &Entry<'_, impl Read>) -> String {
    String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned()
}

fn broken(error: io::Error) -> ReadError {
    ReadError::Corrupt(format!("the tar archive is broken or cut short: {error}"))
}

/// Counts the zero bytes at the end of what has been read.
struct TrailingZeros<R> {
    reader: R,
    count: usize,
}

impl<R: Read> Read for TrailingZeros<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        self.count = match buffer[..length].iter().rposition(|&byte| byte != 0) {
            Some(last) => length - last - 1,
            None => self.count.saturating_add(length),
        };
        Ok(length)
    }
}
