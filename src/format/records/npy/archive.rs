//! An `.npz` file: a zip archive of arrays.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::sync::Arc;

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::array::Array;
use super::columns::NamedColumn;
use super::detect::detect;
use super::header::Header;
use crate::error::ReadError;
use crate::format::ReadOptions;
use crate::input::Store;

/// One array of the archive.
pub(super) struct NamedArray {
    pub(super) name: String,
    /// Its boards, or why it has none.
    pub(super) boards: Result<Array, ReadError>,
    /// All of it, unless it is broken.
    pub(super) column: Option<NamedColumn>,
}

pub(super) fn read_members(
    store: Store,
    options: &ReadOptions,
) -> Result<Vec<NamedArray>, ReadError> {
    let mut unpacker = Unpacker {
        archive: ZipArchive::new(BufReader::new(store.reader_at(0))).map_err(broken)?,
        store,
        spool: None,
    };
    let mut members = Vec::new();
    for index in 0..unpacker.archive.len() {
        let file = unpacker.archive.by_index_raw(index).map_err(broken)?;
        let path = String::from_utf8_lossy(file.name_raw()).into_owned();
        drop(file);
        if !path.ends_with('/') {
            let name = path.strip_suffix(".npy").unwrap_or(&path).to_owned();
            let mut column = None;
            let boards = unpacker.array(index).and_then(|(store, start, header)| {
                column = Some(NamedColumn::new(&name, store.clone(), start, &header));
                detect(store, start, &header, options)
            });
            members.push(NamedArray {
                name,
                boards,
                column,
            });
        }
    }
    Ok(members)
}

struct Unpacker<R> {
    archive: ZipArchive<R>,
    store: Store,
    /// A temporary file with the data of every compressed array, end to end.
    spool: Option<Arc<File>>,
}

impl<R: Read + Seek> Unpacker<R> {
    /// The file that has an array, where its data begins there, and its header. A stored array is used
    /// where it lies, once it has been read through for its checksum.
    fn array(&mut self, index: usize) -> Result<(Store, u64, Header), ReadError> {
        let mut file = self.archive.by_index(index).map_err(broken)?;
        let size = file.size();
        let header = Header::read(&mut file, size)?;
        let data_length = size - header.length;
        if let (CompressionMethod::Stored, Some(start)) = (file.compression(), file.data_start()) {
            copy_all(&mut file, data_length, &mut io::sink())?;
            let store = Store::unmapped(self.store.file.clone(), self.store.length);
            return Ok((store, start + header.length, header));
        }
        let spool = match &mut self.spool {
            Some(spool) => spool,
            none => none.insert(Arc::new(tempfile::tempfile().map_err(no_copy)?)),
        };
        let start = spool.seek(io::SeekFrom::End(0))?;
        copy_all(&mut file, data_length, spool)?;
        let store = Store::unmapped(spool.clone(), start + data_length);
        Ok((store, start, header))
    }
}

/// Copies the rest of a member, which must be `length` bytes. Its checksum is tested at its end.
fn copy_all(member: &mut dyn Read, length: u64, out: &mut dyn Write) -> Result<(), ReadError> {
    const BUFFER_BYTES: usize = 256 << 10;
    let limited = member.take(length.saturating_add(1));
    if io::copy(&mut BufReader::with_capacity(BUFFER_BYTES, limited), out)? != length {
        return Err(ReadError::Corrupt(
            "the array is not as long as its archive says".into(),
        ));
    }
    Ok(())
}

fn no_copy(error: io::Error) -> io::Error {
    io::Error::other(format!("cannot make a temporary copy: {error}"))
}

fn broken(error: ZipError) -> ReadError {
    ReadError::Corrupt(format!("cannot be read as an .npz archive: {error}"))
}
