//! The header of an `.npy` file, held against the file's length.

use std::io::{self, Read};

use serde::Deserialize;

use super::element::{CHARACTER, Element, ElementKind};
use crate::error::{ENTRY_LIMIT, ReadError};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy itself refuses a longer header.
const LONGEST_HEADER: usize = 10_000;

#[derive(Clone, Debug)]
pub(super) struct Header {
    pub(super) element: Element,
    /// Such as `b1` or `M8[ns]`, which say more than the element does.
    pub(super) type_name: String,
    /// No axis is 0, and the file has exactly the data that they call for.
    pub(super) shape: Vec<u64>,
    /// Whether the first axis changes fastest.
    pub(super) is_fortran: bool,
    /// The bytes before the data.
    pub(super) length: u64,
}

/// A header's dictionary.
#[derive(Deserialize)]
struct Description {
    /// A type such as `<i8`, or a list of fields.
    descr: serde_json::Value,
    fortran_order: bool,
    shape: Vec<u64>,
}

impl Header {
    /// Leaves `reader` at the data. Its file has `file_length` bytes.
    pub(super) fn read(reader: &mut dyn Read, file_length: u64) -> Result<Self, ReadError> {
        let mut bytes = Vec::new();
        let Description {
            descr,
            fortran_order,
            shape,
        } = parse(read_text(reader, &mut bytes)?)?;
        let type_name = descr.as_str().ok_or_else(records)?;
        let (letter, size) = letter_and_size(type_name)?;
        let length = bytes.len() as u64;
        check_length(&shape, size, file_length.saturating_sub(length))?;
        if size == 0 || shape.contains(&0) {
            return Err(ReadError::OtherData("the array is empty".into()));
        }
        Ok(Self {
            element: element_of(type_name, letter, size)?,
            type_name: type_name[1..].to_owned(),
            shape,
            is_fortran: fortran_order,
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

/// Adds everything before the data to `bytes`: the magic, a version, a length and a Python
/// dictionary. Returns the last.
fn read_text<'b>(reader: &mut dyn Read, bytes: &'b mut Vec<u8>) -> Result<&'b [u8], ReadError> {
    read_more(reader, MAGIC.len() + 2, bytes)?;
    if !bytes.starts_with(MAGIC) {
        return Err(ReadError::Corrupt("not a NumPy array".into()));
    }
    let width = if bytes[MAGIC.len()] == 1 { 2 } else { 4 };
    let mut length = [0; 4];
    length[..width].copy_from_slice(read_more(reader, width, bytes)?);
    let length = u32::from_le_bytes(length) as usize;
    if length > LONGEST_HEADER {
        return Err(ReadError::Limit(
            "the array's header is longer than the limit of 10,000 bytes".into(),
        ));
    }
    read_more(reader, length, bytes)
}

/// Adds `count` bytes to `bytes`, and returns them.
fn read_more<'b>(
    reader: &mut dyn Read,
    count: usize,
    bytes: &'b mut Vec<u8>,
) -> Result<&'b [u8], ReadError> {
    let start = bytes.len();
    bytes.resize(start + count, 0);
    match reader.read_exact(&mut bytes[start..]) {
        Ok(()) => Ok(&bytes[start..]),
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(ReadError::Corrupt(
            "the array is cut short in its header".into(),
        )),
        Err(error) => Err(error.into()),
    }
}

/// Respells the dictionary as JSON. Python 2 wrote some lengths as `81L`.
fn parse(text: &[u8]) -> Result<Description, ReadError> {
    const SPELLINGS: [[&str; 2]; 9] = [
        [" ", ""],
        ["'", "\""],
        ["L", ""],
        ["(", "["],
        [")", "]"],
        [",]", "]"],
        [",}", "}"],
        ["True", "true"],
        ["False", "false"],
    ];
    let mut text = String::from_utf8_lossy(text).into_owned();
    for [python, json] in SPELLINGS {
        text = text.replace(python, json);
    }
    serde_json::from_str(&text).map_err(|_| broken())
}

fn broken() -> ReadError {
    ReadError::Corrupt("the array's header is broken".into())
}

/// The kind of a type such as `<i8`, `|S81` or `<M8[ns]`, and the bytes of one element.
fn letter_and_size(type_name: &str) -> Result<(u8, usize), ReadError> {
    let &[b'<' | b'>' | b'|', letter @ (b'A'..=b'Z' | b'a'..=b'z'), ..] = type_name.as_bytes()
    else {
        return Err(broken());
    };
    if letter == b'O' {
        return Err(ReadError::Unsupported(
            "this is an object array, which is a pickle and is never loaded; \
             save the boards as numbers or as strings"
                .into(),
        ));
    }
    let digits = type_name[2..].split('[').next().unwrap_or_default();
    let count: usize = digits.parse().map_err(|_| broken())?;
    let size = count.saturating_mul(if letter == b'U' { CHARACTER } else { 1 });
    Ok((letter, size))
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

fn element_of(type_name: &str, letter: u8, size: usize) -> Result<Element, ReadError> {
    let kind = match (letter, size) {
        // Times and durations are counts of their units.
        (b'i', 1 | 2 | 4 | 8) | (b'M' | b'm', 8) => ElementKind::Signed,
        // Booleans are a mask, or one-hot boards.
        (b'u', 1 | 2 | 4 | 8) | (b'b', 1) => ElementKind::Unsigned,
        // A wider float is laid out as its machine pleased, and the header does not say how.
        (b'f', 2 | 4 | 8) => ElementKind::Float,
        (b'S' | b'a', _) => ElementKind::Bytes,
        (b'U', _) => ElementKind::Unicode,
        // Complex numbers.
        (b'c', _) => {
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
        is_big_endian: has_order && type_name.starts_with('>'),
    })
}
