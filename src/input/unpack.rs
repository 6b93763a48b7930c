//! Takes one file out of its containers, and hands it to the visitor in the cheapest form.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::codec::Codec;
use super::mapping::WORTH_MAPPING;
use super::signature::Signature;
use super::{Backing, Binary, Content, Ending, Mapping, Name, SMALL, Store, Visitor, Walk, ole};
use crate::error::ReadError;

/// Compression within compression is allowed this deep, which stops a file that unpacks to itself.
const LAYER_LIMIT: u8 = 4;
/// How much of an unwanted stream is read between looks at whether the run has stopped.
const DRAIN_STEP: u64 = 1 << 20;

const SDX: &str = "this is a SudoCue .sdx file of pencilmarks, which is not read; save it as .sdk";

/// An open file that can be mapped, or read out of order.
pub(super) struct RegularFile<'f> {
    pub(super) file: &'f File,
    /// Its size when it was opened.
    pub(super) length: u64,
    /// The walk's progress at the file's first byte.
    pub(super) progress_before: u64,
    /// Whether the visitor has a mapping of it, and so watches its size.
    pub(super) is_mapped: Cell<bool>,
    /// The bytes that are in the members of a zip file.
    pub(super) in_members: Cell<u64>,
}

/// Where a stream of bytes lies.
#[derive(Clone, Copy, Default)]
pub(super) struct Context<'c, 'a> {
    /// The file that holds exactly these bytes.
    pub(super) file: Option<&'c RegularFile<'c>>,
    /// The slice that holds exactly these bytes.
    pub(super) slice: Option<&'a [u8]>,
    /// The one member or folder that is wanted of this archive.
    pub(super) member: Option<&'c str>,
    #[cfg(feature = "archives")]
    pub(super) is_in_archive: bool,
    /// How many times the bytes have been decompressed.
    pub(super) layers: u8,
}

impl<'c, 'a> Context<'c, 'a> {
    pub(super) fn of_slice(slice: &'a [u8]) -> Self {
        Self {
            slice: Some(slice),
            ..Self::default()
        }
    }

    pub(super) fn of_file(file: Option<&'c RegularFile<'c>>, member: Option<&'c str>) -> Self {
        Self {
            file,
            member,
            ..Self::default()
        }
    }
}

impl<'a, V: Visitor<'a>> Walk<'_, V> {
    /// An error that this returns has not been reported yet.
    pub(super) fn unpack(
        &mut self,
        name: &Name,
        reader: &mut dyn Read,
        context: Context<'_, 'a>,
    ) -> Result<Ending, ReadError> {
        let start = read_start(reader, context.file.map(|file| file.length))?;
        let mut all = start.as_slice().chain(&mut *reader);
        match Signature::of(&start) {
            Signature::Compressed(codec) => self.compressed(name, codec, &mut all, context),
            #[cfg(feature = "archives")]
            Signature::Zip => self.zip(name, &mut all, context),
            #[cfg(feature = "archives")]
            Signature::Tar => self.tar(name, &mut all, context),
            #[cfg(not(feature = "archives"))]
            Signature::Zip | Signature::Tar => {
                Err(ReadError::needs_feature("zip and tar archives", "archives"))
            }
            Signature::Unsupported(message) => Err(ReadError::Unsupported(message.into())),
            Signature::Ole => {
                let store = self.store(&mut all, context)?;
                ole::expect_workbook(&store)?;
                Ok(self.binary(name, Binary::Workbook, store, context))
            }
            _ if context.member.is_some() => {
                let message = format!("{} is not an archive", name.path);
                Err(io::Error::new(io::ErrorKind::NotFound, message).into())
            }
            Signature::Binary(format) => {
                let store = self.store(&mut all, context)?;
                Ok(self.binary(name, format, store, context))
            }
            _ if name.has_extension("sdx") => Err(ReadError::Unsupported(SDX.into())),
            Signature::None if self.options.encoding.is_none() => {
                Ok(self.text(name, start, reader, context))
            }
            Signature::None | Signature::Utf16 => {
                let mut decoder = DecodeReaderBytesBuilder::new();
                decoder
                    .encoding(self.options.encoding)
                    .bom_override(true)
                    .strip_bom(true);
                Ok(self
                    .visitor
                    .file(name, Content::Stream(&mut decoder.build(all))))
            }
        }
    }

    fn compressed(
        &mut self,
        name: &Name,
        codec: Codec,
        packed: &mut dyn Read,
        context: Context<'_, 'a>,
    ) -> Result<Ending, ReadError> {
        if context.layers == LAYER_LIMIT {
            let message = "compressed more than four times over";
            return Err(ReadError::Limit(message.into()));
        }
        let name = name.decompressed();
        let mut decoder = codec.decode(packed)?;
        let inner = Context {
            file: None,
            slice: None,
            layers: context.layers + 1,
            ..context
        };
        if name.explicit {
            return self.unpack(&name, &mut decoder, inner);
        }
        // The caller has the name as it was before, which promises more.
        match self.unpack_and_verify(&name, &mut decoder, inner) {
            Err(error @ ReadError::NoEntries(_)) => {
                self.report(&name, error);
                Ok(Ending::Intact)
            }
            result => result,
        }
    }

    /// As [`Self::unpack`], but then reads whatever is left. Damage can make a file look like no
    /// data at all, which would be passed over, and only the checksum at its end tells.
    pub(super) fn unpack_and_verify(
        &mut self,
        name: &Name,
        reader: &mut dyn Read,
        context: Context<'_, 'a>,
    ) -> Result<Ending, ReadError> {
        let result = self.unpack(name, reader, context);
        if matches!(result, Ok(Ending::Intact) | Err(ReadError::NoEntries(_))) {
            while !self.visitor.has_stopped() && !self.options.skims {
                if io::copy(&mut reader.take(DRAIN_STEP), &mut io::sink())? < DRAIN_STEP {
                    break;
                }
            }
        }
        result
    }

    /// Hands on a file of which `start` has been read, and `rest` has not.
    fn text(
        &mut self,
        name: &Name,
        start: Vec<u8>,
        rest: &mut dyn Read,
        context: Context<'_, 'a>,
    ) -> Ending {
        if start.len() <= SMALL {
            return self.visitor.file(name, Content::Small(start));
        }
        if let Some(regular) = context.file.filter(|file| file.length < WORTH_MAPPING) {
            return match read_whole(start, regular) {
                Ok(whole) => {
                    self.progress.set(regular.progress_before + regular.length);
                    self.visitor.file(name, Content::Whole(whole.into()))
                }
                Err(error) => {
                    self.report(name, error);
                    Ending::Broken
                }
            };
        }
        let Some(whole) = self.borrow_or_map(context) else {
            let mut all = start.as_slice().chain(rest);
            return self.visitor.file(name, Content::Stream(&mut all));
        };
        let unread = whole.len().saturating_sub(start.len());
        self.progress.set(self.progress.get() + unread as u64);
        self.visitor.file(name, Content::Whole(whole))
    }

    fn borrow_or_map(&self, context: Context<'_, 'a>) -> Option<Backing<'a>> {
        if let Some(slice) = context.slice {
            return Some(Backing::Borrowed(slice));
        }
        if self.options.no_mmap {
            return None;
        }
        let regular = context.file?;
        let mapping = Mapping::new(regular.file, regular.length)?;
        regular.is_mapped.set(true);
        Some(Backing::mapped(mapping))
    }

    /// The file that holds these bytes, or else a copy of them.
    pub(super) fn store(&self, all: &mut dyn Read, context: Context<'_, 'a>) -> io::Result<Store> {
        let may_map = !self.options.no_mmap;
        match context.file {
            Some(regular) => Ok(Store::new(
                regular.file.try_clone()?,
                regular.length,
                may_map,
            )),
            None => Store::copy_of(all, may_map),
        }
    }

    pub(super) fn binary(
        &mut self,
        name: &Name,
        format: Binary,
        store: Store,
        context: Context<'_, 'a>,
    ) -> Ending {
        if let Some(regular) = context.file {
            self.progress.set(regular.progress_before + regular.length);
        }
        self.visitor
            .file(name, Content::Binary(format, store.clone(), context.member));
        if let Some(regular) = context.file {
            regular.is_mapped.set(store.is_mapped());
        }
        // The visitor had a store, so it cannot have harmed the stream that the store came from.
        Ending::Intact
    }
}

/// Reads on after `start`, as far as the file went when it was opened.
fn read_whole(mut start: Vec<u8>, regular: &RegularFile<'_>) -> Result<Vec<u8>, ReadError> {
    let left = regular.length.saturating_sub(start.len() as u64);
    start.reserve_exact(left as usize);
    if (regular.file.take(left).read_to_end(&mut start)? as u64) < left {
        return Err(ReadError::Shrank);
    }
    Ok(start)
}

/// Reads one byte more than a small file has. `length` is that of a regular file.
fn read_start(reader: &mut dyn Read, length: Option<u64>) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    if let Some(length) = length.filter(|&length| length <= SMALL as u64) {
        start.resize(length as usize + 1, 0);
        let count = reader.read(&mut start)?;
        start.truncate(count);
        // Its size and a short read agree, so no second read need find its end.
        if count as u64 == length {
            return Ok(start);
        }
    }
    let wanted = SMALL + 1 - start.len();
    start.reserve_exact(wanted);
    reader.take(wanted as u64).read_to_end(&mut start)?;
    Ok(start)
}
