//! Why a table cannot be written, in words for the user.

use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_schema::ArrowError;

use super::arrays;
use crate::error::{Error, MESSAGE_LIMIT};
use crate::format::Format;
use crate::text::printable;

pub(super) fn usage(text: &str) -> Error {
    Error::Usage(printable(text.as_bytes(), MESSAGE_LIMIT))
}

pub(super) fn not_of_format(file: &str, format: Format) -> Error {
    Error::unlike_inputs(&format!("the output is {format}, but {file} is not"))
}

pub(super) fn cannot_write(file: &str, error: ArrowError) -> Error {
    let why = match error {
        ArrowError::ExternalError(why) => why.to_string(),
        _ => error.to_string(),
    };
    usage(&format!(
        "{file} cannot be written in its own format: {why}; use --to lines or --to csv"
    ))
}

/// Runs code of the arrow or parquet crates, which panic on some rare types.
pub(super) fn guarded<T>(file: &str, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let why = arrays::refusal("it has a type that is not supported".into());
        Err(cannot_write(file, why))
    })
}
