//! Turns whatever a damaged file does to the decoding crates into a [`ReadError`].

use std::fmt::Display;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::ReadError;
use crate::format::Format;
use crate::input::Store;

/// Compressed data may always expand to this size.
const ALWAYS_PLAUSIBLE: u64 = 64 << 20;
/// Beyond that, it may expand by this factor.
const HIGHEST_RATIO: u64 = 4096;

fn title(format: Format) -> &'static str {
    match format {
        Format::Parquet => "Parquet",
        _ => "Arrow",
    }
}

pub(super) fn corrupt(format: Format, why: impl Display) -> ReadError {
    let title = title(format);
    ReadError::Corrupt(format!("the {title} file is broken or cut short: {why}"))
}

/// For a file that may well be intact.
pub(super) fn unsupported(format: Format, what: impl Display) -> ReadError {
    ReadError::Unsupported(
        format!(
            "the {} file has {what}, which is not supported",
            title(format)
        )
        .into(),
    )
}

/// Runs code of the arrow or parquet crates, which can panic on a corrupt file.
pub(super) fn guarded<T>(
    format: Format,
    work: impl FnOnce() -> Result<T, ReadError>,
) -> Result<T, ReadError> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(corrupt(format, "its data contradicts itself")))
}

/// Refuses `stored` bytes that claim to decompress to too many. The crates allocate what is claimed
/// before they look at the data.
pub(super) fn check_expansion(claimed: u64, stored: u64) -> Result<(), ReadError> {
    if claimed <= ALWAYS_PLAUSIBLE.max(stored.saturating_mul(HIGHEST_RATIO)) {
        return Ok(());
    }
    let limit =
        "a page or buffer unpacks to more than the limit of 64 MiB, and of 4,096 times its size";
    Err(ReadError::Limit(limit.into()))
}

/// Reads part of a file, and allocates nothing unless the file has that much.
pub(super) fn read_bytes(
    format: Format,
    store: &Store,
    start: u64,
    length: u64,
) -> Result<Vec<u8>, ReadError> {
    if start.saturating_add(length) > store.length {
        return Err(corrupt(format, "it claims more data than it has"));
    }
    let length = usize::try_from(length).map_err(|error| corrupt(format, error))?;
    let mut bytes = vec![0; length];
    match store.reader_at(start).read_exact(&mut bytes) {
        Ok(()) => Ok(bytes),
        Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => Err(ReadError::Shrank),
        Err(error) => Err(error.into()),
    }
}
