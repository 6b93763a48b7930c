//! Tells an xls workbook from the other files that share its container, OLE.

use std::io::{self, BufReader, Read};

use super::Store;
use crate::error::ReadError;

/// The size of an entry in the container's directory. Entries start at multiples of it, so they can
/// be found without following the chains of sectors.
const ENTRY_SIZE: usize = 128;
/// An entry starts with its name in UTF-16. Its size in bytes, with a final zero, is here.
const NAME_SIZE_AT: usize = 64;
const TYPE_AT: usize = 66;
const STREAM_TYPE: u8 = 2;

/// Succeeds if the file has a workbook, and otherwise says what it is.
pub(super) fn expect_workbook(store: &Store) -> Result<(), ReadError> {
    let mut reader = BufReader::new(store.reader_at(0));
    let mut entry = [0; ENTRY_SIZE];
    let mut description = "this is an office document without a workbook, or it is cut short";
    loop {
        match reader.read_exact(&mut entry) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                return Err(ReadError::NoEntries(description));
            }
            result => result?,
        }
        match stream_name(&entry).as_deref() {
            Some("workbook" | "book") => return Ok(()),
            Some("encryptedpackage") => {
                let message = "this workbook or office document is encrypted; \
                    save it without a password";
                return Err(ReadError::Unsupported(message.into()));
            }
            Some("worddocument") => description = "this is a Word document",
            Some("powerpoint document") => description = "this is a PowerPoint presentation",
            _ => {}
        }
    }
}

/// The stream's name in lower case, if these bytes are the entry of a stream.
fn stream_name(entry: &[u8; ENTRY_SIZE]) -> Option<String> {
    if entry[TYPE_AT] != STREAM_TYPE {
        return None;
    }
    let name = entry.get(..usize::from(entry[NAME_SIZE_AT]))?;
    let (pairs, _) = name.strip_suffix(&[0, 0])?.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(u16::from_le_bytes).collect();
    Some(String::from_utf16(&units).ok()?.to_ascii_lowercase())
}
