//! The header of an `.npy` file, held against the file's length.

use std::io::{self, Read};
use std::panic::catch_unwind;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};

use super::element::{Element, ElementKind};
use crate::error::{ENTRY_LIMIT, ReadError};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy itself refuses a longer header.
const LONGEST_HEADER: usize = 10_000;

/// The header of a plain array opens a dictionary and a shape. More brackets describe records, and
/// the parser's time doubles with each level of them.
const MOST_BRACKETS: usize = 2;

/// A wider float is laid out as its machine pleased, and the header does not say how.
const WIDEST_FLOAT: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Header {
    pub(super) element: Element,
    /// No axis is 0, and the file has exactly the data that they call for.
    pub(super) shape: Vec<u64>,
    /// Whether the first axis changes fastest.
    pub(super) is_fortran: bool,
    /// The bytes before the data.
    pub(super) length: u64,
}

impl Header {
    /// Leaves `reader` at the data. Its file has `file_length` bytes.
    pub(super) fn read(reader: &mut dyn Read, file_length: u64) -> Result<Self, ReadError> {
        let bytes = read_bytes(reader)?;
        let parsed = parse(&bytes)?;
        let DType::Plain(type_name) = parsed.dtype() else {
            return Err(records());
        };
        if parsed.uses_pickled_array() {
            return Err(ReadError::Unsupported(
                "this is an object array, which is a pickle and is never loaded; \
                 save the boards as numbers or as strings"
                    .into(),
            ));
        }
        let size = type_name.num_bytes().unwrap_or(usize::MAX);
        let length = bytes.len() as u64;
        check_length(parsed.shape(), size, file_length.saturating_sub(length))?;
        if size == 0 || parsed.shape().contains(&0) {
            return Err(ReadError::OtherData("the array is empty".into()));
        }
        Ok(Self {
            element: element_of(&type_name, size)?,
            shape: parsed.shape().to_vec(),
            is_fortran: parsed.order() == Order::Fortran,
            length,
        })
    }
}

/// A shape as Python prints it.
pub(crate) fn tuple(shape: &[u64]) -> String {
    let axes: Vec<String> = shape.iter().map(u64::to_string).collect();
    match axes.as_slice() {
        [only] => format!("({only},)"),
        _ => format!("({})", axes.join(", ")),
    }
}

/// Everything before the data: the magic, a version, a length and a Python dictionary.
fn read_bytes(reader: &mut dyn Read) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::new();
    read_more(reader, MAGIC.len() + 2, &mut bytes)?;
    if !bytes.starts_with(MAGIC) {
        return Err(ReadError::Corrupt("not a NumPy array".into()));
    }
    let width = if bytes[MAGIC.len()] == 1 { 2 } else { 4 };
    let mut length = [0; 4];
    length[..width].copy_from_slice(read_more(reader, width, &mut bytes)?);
    let length = u32::from_le_bytes(length) as usize;
    if length > LONGEST_HEADER {
        return Err(ReadError::Limit(
            "the array's header is longer than the limit of 10,000 bytes".into(),
        ));
    }
    let text = read_more(reader, length, &mut bytes)?;
    if memchr::memchr3_iter(b'(', b'[', b'{', text).count() > MOST_BRACKETS {
        return Err(records());
    }
    // Python 2 wrote some lengths as `81L`.
    for at in 1..text.len() {
        if text[at] == b'L' && text[at - 1].is_ascii_digit() {
            text[at] = b' ';
        }
    }
    Ok(bytes)
}

/// Adds `count` bytes to `bytes`, and returns them.
fn read_more<'b>(
    reader: &mut dyn Read,
    count: usize,
    bytes: &'b mut Vec<u8>,
) -> Result<&'b mut [u8], ReadError> {
    let start = bytes.len();
    bytes.resize(start + count, 0);
    match reader.read_exact(&mut bytes[start..]) {
        Ok(()) => Ok(&mut bytes[start..]),
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(ReadError::Corrupt(
            "the array is cut short in its header".into(),
        )),
        Err(error) => Err(error.into()),
    }
}

/// The parser multiplies the axes unchecked, and its messages take several lines.
fn parse(bytes: &[u8]) -> Result<NpyHeader, ReadError> {
    match catch_unwind(|| NpyHeader::from_reader(bytes)) {
        Ok(Ok(header)) => Ok(header),
        _ => Err(ReadError::Corrupt("the array's header is broken".into())),
    }
}

fn records() -> ReadError {
    ReadError::Unsupported(
        "an array of records is not read; save its boards as an array of their own".into(),
    )
}

fn check_length(shape: &[u64], element_size: usize, found: u64) -> Result<(), ReadError> {
    let mut claimed = element_size as u64;
    for &axis in shape {
        claimed = claimed.saturating_mul(axis);
    }
    if claimed > found {
        return Err(ReadError::Corrupt(format!(
            "the array is cut short: its header claims the shape {}, \
             but only {found} bytes of data follow",
            tuple(shape)
        )));
    }
    if claimed < found {
        return Err(ReadError::Corrupt(format!(
            "{} bytes follow the end of the array; save each array to a file of its own",
            found - claimed
        )));
    }
    Ok(())
}

fn element_of(type_name: &TypeStr, size: usize) -> Result<Element, ReadError> {
    let kind = match type_name.type_char() {
        TypeChar::Int => ElementKind::Signed,
        // Booleans are a mask, or one-hot boards.
        TypeChar::Uint | TypeChar::Bool => ElementKind::Unsigned,
        TypeChar::Float if size <= WIDEST_FLOAT => ElementKind::Float,
        TypeChar::ByteStr => ElementKind::Bytes,
        TypeChar::UnicodeStr => ElementKind::Unicode,
        TypeChar::Complex | TypeChar::DateTime | TypeChar::TimeDelta => {
            let text = format!("an array of type {type_name} holds no boards");
            return Err(ReadError::OtherData(text.into()));
        }
        _ => {
            let text = format!("an array of type {type_name} is not read; convert it with astype");
            return Err(ReadError::Unsupported(text.into()));
        }
    };
    if size > ENTRY_LIMIT {
        return Err(ReadError::EntryTooLong);
    }
    let has_order = size > 1 && kind != ElementKind::Bytes;
    Ok(Element {
        kind,
        size,
        is_big_endian: has_order && type_name.endianness() == Endianness::Big,
    })
}
