//! Recognises the formats that are zip archives inside: workbooks, NumPy's `.npz` and others.

use std::path::Path;

use super::members::is_hidden_member;
use super::zip::Zip;
use crate::error::ReadError;
use crate::input::Binary;
use crate::input::signature::PYTORCH;

const OPEN_DOCUMENT: &str = "application/vnd.oasis.opendocument.";
const IWORK: &str = "this is an Apple Numbers, Pages or Keynote document, which is not read; \
    export its tables as CSV or xlsx";

/// The format of the whole, or `None` for a plain archive. A document that is not read is an error.
pub(super) fn identify(zip: &mut Zip) -> Result<Option<Binary>, ReadError> {
    if let Some(index) = zip.paths().iter().position(|path| path == "mimetype") {
        // If this member is broken, that is reported when it is visited.
        let media_type = zip.short_text(index).unwrap_or_default();
        return by_media_type(&media_type);
    }
    let paths = zip.paths();
    if has_member(paths, "[Content_Types].xml") {
        return office_document(paths);
    }
    if has_member(paths, "Index/Document.iwa") {
        return Err(ReadError::Unsupported(IWORK.into()));
    }
    if is_pytorch(paths) {
        return Err(ReadError::Unsupported(PYTORCH.into()));
    }
    Ok(is_npz(paths).then_some(Binary::Npz))
}

fn by_media_type(media_type: &str) -> Result<Option<Binary>, ReadError> {
    match media_type.strip_prefix(OPEN_DOCUMENT) {
        Some(kind) if kind.starts_with("spreadsheet") => Ok(Some(Binary::Workbook)),
        Some(_) => Err(ReadError::NoEntries(
            "this is an OpenDocument file other than a workbook",
        )),
        None if media_type.starts_with("application/epub") => {
            Err(ReadError::NoEntries("this is an EPUB book"))
        }
        None => Ok(None),
    }
}

/// Software packages use the container of Microsoft Office too, and may hold data files.
fn office_document(paths: &[String]) -> Result<Option<Binary>, ReadError> {
    if has_folder(paths, "xl/") {
        Ok(Some(Binary::Workbook))
    } else if has_folder(paths, "word/") {
        Err(ReadError::NoEntries("this is a Word document"))
    } else if has_folder(paths, "ppt/") {
        Err(ReadError::NoEntries("this is a PowerPoint presentation"))
    } else if paths.len() == 1 {
        Err(ReadError::NoEntries(
            "this is an office document without a workbook",
        ))
    } else {
        Ok(None)
    }
}

/// `torch.save` writes one folder, with a pickle and a version number in it.
fn is_pytorch(paths: &[String]) -> bool {
    let Some(folder) = paths.iter().find_map(|path| path.strip_suffix("/data.pkl")) else {
        return false;
    };
    has_member(paths, &format!("{folder}/version"))
        || has_member(paths, &format!("{folder}/.data/version"))
}

fn is_npz(paths: &[String]) -> bool {
    let mut files = paths.iter().filter(|path| !path.ends_with('/')).peekable();
    files.peek().is_some()
        && files.all(|path| path.ends_with(".npy") && !is_hidden_member(Path::new(path)))
}

fn has_member(paths: &[String], wanted: &str) -> bool {
    paths.iter().any(|path| path == wanted)
}

fn has_folder(paths: &[String], folder: &str) -> bool {
    paths.iter().any(|path| path.starts_with(folder))
}
