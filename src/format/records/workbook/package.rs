//! The zip archive around an xlsx, xlsb or ods workbook.

use std::io::{self, BufReader, Read, Seek};

use zip::ZipArchive;

use super::ods;
use super::refusals::broken;
use crate::error::{DOCUMENT_LIMIT, ReadError};

const ODS_CONTENT: &str = "content.xml";
const XLSB_INDEX: &[u8] = b"workbook.bin";

pub(super) enum Package {
    Xlsx,
    Xlsb,
    Ods,
}

/// Tells the kind of workbook, and refuses one that is damaged or too large.
///
/// The parsers stop before the end of a part, which is where its checksum is tested. So every part
/// is read through here first.
pub(super) fn inspect(reader: impl Read + Seek) -> Result<Package, ReadError> {
    let mut archive = ZipArchive::new(reader).map_err(broken)?;
    let mut kind = Package::Xlsx;
    let mut room = DOCUMENT_LIMIT as u64;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(broken)?;
        if part.name_raw().ends_with(XLSB_INDEX) {
            kind = Package::Xlsb;
        }
        let size = part.size();
        room = room.checked_sub(size).ok_or_else(too_large)?;
        let found = io::copy(&mut part.by_ref().take(size + 1), &mut io::sink());
        if found.map_err(broken)? != size {
            return Err(broken("a part is not as long as the archive says"));
        }
    }
    if let Ok(content) = archive.by_name(ODS_CONTENT) {
        ods::check_size(BufReader::new(content))?;
        kind = Package::Ods;
    }
    Ok(kind)
}

fn too_large() -> ReadError {
    ReadError::Limit(
        "unpacked, the workbook is larger than the limit of 1 GiB; save its sheets as CSV".into(),
    )
}
