//! The table of output formats: the writer of each, and the Cargo feature that it needs.

use super::{csv, json, lines};
use crate::board::Shape;
use crate::error::Error;
use crate::output::part::{BinaryWriter, TextFormat, TypedColumn};
use crate::output::target::Target;

/// A format to convert to, with its options.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutFormat {
    pub(crate) target: Target,
    /// Whether an array has tokens.
    #[cfg_attr(not(feature = "npy"), expect(dead_code))]
    pub(crate) tokens: bool,
    /// Of every board, unless they may differ.
    pub(crate) shape: Option<Shape>,
    /// Those that may encode it.
    #[allow(dead_code, reason = "a build may have no table to encode")]
    pub(crate) threads: usize,
}

impl OutFormat {
    /// Says why this build, or these boards, cannot have it.
    pub(crate) fn check(self) -> Result<(), Error> {
        let lacking = match self.target {
            Target::Parquet if !cfg!(feature = "parquet") => "parquet",
            Target::Arrow if !cfg!(feature = "arrow") => "arrow",
            Target::Npy if !cfg!(feature = "npy") => "npy",
            Target::OpenSudoku if self.shape != Some(Shape::NINE) => {
                return Err(Error::Usage("OpenSudoku has only 9x9 boards".into()));
            }
            _ => return Ok(()),
        };
        Err(Error::Usage(format!(
            "this build cannot write {lacking}; install it with `--features {lacking}`"
        )))
    }

    pub(super) fn text(self) -> Option<&'static TextFormat> {
        match self.target {
            Target::Lines => Some(&lines::LINES),
            Target::Csv => Some(&csv::CSV),
            Target::Jsonl => Some(&json::JSON_LINES),
            Target::Json => Some(&json::JSON_LIST),
            Target::OpenSudoku => Some(&lines::OPENSUDOKU),
            Target::Parquet | Target::Arrow | Target::Npy => None,
        }
    }

    /// For a format that is not text, and has passed [`Self::check`].
    #[allow(unused_variables, reason = "a build may have no binary format")]
    pub(super) fn binary(self, columns: Vec<TypedColumn>) -> Result<Box<dyn BinaryWriter>, Error> {
        match self.target {
            #[cfg(any(feature = "arrow", feature = "parquet"))]
            Target::Parquet | Target::Arrow => {
                crate::output::arrow::new_table(self.target, columns, self.threads)
            }
            #[cfg(feature = "npy")]
            Target::Npy => crate::output::npy::new_array(self.tokens, self.shape),
            other => unreachable!("{other:?} has no binary writer"),
        }
    }
}
