//! Tells an xls workbook from the other files that share its container, OLE.

use std::io::BufReader;

use super::Store;
use crate::error::ReadError;

/// Succeeds if the file may have a workbook, and otherwise says what it is.
pub(super) fn expect_workbook(store: &Store) -> Result<(), ReadError> {
    // The workbook's reader says what is wrong with a broken file.
    let Ok(file) = cfb::CompoundFile::open(BufReader::new(store.reader_at(0))) else {
        return Ok(());
    };
    if file.is_stream("Workbook") || file.is_stream("Book") {
        Ok(())
    } else if file.is_stream("EncryptedPackage") {
        let message = "this workbook or office document is encrypted; save it without a password";
        Err(ReadError::Unsupported(message.into()))
    } else {
        Err(ReadError::NoEntries(
            "this is an office document without a workbook",
        ))
    }
}
