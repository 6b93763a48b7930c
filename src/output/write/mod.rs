//! Writes a table in each format.
//!
//! A worker [encodes](OutFormat::encode) each batch as far as that needs no order. The format's
//! [`Writer`] then takes the pieces in order.

mod csv;
#[cfg(feature = "arrow")]
mod ipc;
mod json;
mod lines;
#[cfg(feature = "npy")]
mod npy;
pub(super) mod opensudoku;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(any(feature = "arrow", feature = "parquet"))]
mod slabs;

use std::fmt::Display;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::{Field, Schema};

pub(super) use csv::texts;

use super::target::Target;
use crate::board::Shape;
use crate::error::{Error, MESSAGE_LIMIT};
use crate::format::columns::TableColumn;
use crate::format::records::Stored;
use crate::text::printable;

/// A format to write, with its options.
#[derive(Clone)]
pub(crate) struct OutFormat {
    pub(crate) target: Target,
    /// Whether CSV gives way to lines if there turn out to be only puzzles and notes.
    pub(crate) may_be_lines: bool,
    pub(crate) delimiter: u8,
    /// Whether lines have 0 for every blank.
    pub(crate) zeros: bool,
    /// Whether Arrow may be a stream, if the input is one.
    pub(crate) may_be_stream: bool,
    /// Whether an array has tokens.
    pub(crate) tokens: bool,
    /// Of every board, unless they may differ.
    pub(crate) shape: Option<Shape>,
    /// The choices of the first input's writer.
    pub(crate) like: Stored,
}

/// Some rows, and their bytes if those need no order.
pub(crate) struct Piece {
    pub(crate) table: RecordBatch,
    pub(crate) bytes: Vec<u8>,
}

/// It gets at least one piece, and all have the same names. They have the same types too, if the format has types.
pub(crate) trait Writer: Send {
    /// Returns slow work that any thread may do, before the writer needs its result.
    fn write(&mut self, piece: Piece, out: &mut dyn Write) -> Result<(), Error>;

    fn finish(&mut self, _out: &mut dyn Write) -> Result<(), Error> {
        Ok(())
    }
}

impl OutFormat {
    /// Says why this build, or these boards, cannot have it.
    pub(crate) fn check(&self) -> Result<(), Error> {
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
            "this build cannot write {lacking}; that needs `--features {lacking}`"
        )))
    }

    pub(crate) fn encode(&self, table: RecordBatch) -> Result<Piece, Error> {
        let bytes = match self.target {
            Target::Csv => csv::rows(&table, self.delimiter),
            Target::Jsonl => json::objects(&table, b"", b"\n"),
            Target::Json => json::objects(&table, b",\n", b""),
            Target::Lines => lines::rows(&table, self.zeros),
            Target::OpenSudoku => opensudoku::games(&table),
            #[cfg(feature = "npy")]
            Target::Npy => npy::numbers(&table, self.tokens),
            _ => Vec::new(),
        };
        Ok(Piece { table, bytes })
    }

    /// For a format that has passed [`Self::check`]. `name` is that of its file, less the ending.
    pub(crate) fn writer(&self, name: &str, threads: usize) -> Result<Box<dyn Writer>, Error> {
        Ok(match self.target {
            Target::Csv => Box::new(csv::CsvWriter::new(self.delimiter)),
            Target::Json => Box::new(json::ListWriter::default()),
            Target::OpenSudoku => Box::new(opensudoku::PackWriter::new(name)),
            #[cfg(feature = "npy")]
            Target::Npy => Box::new(npy::ArrayWriter::new(&self.like, self.shape)?),
            #[cfg(feature = "parquet")]
            Target::Parquet => Box::new(parquet::ParquetWriter::new(self.like.clone(), threads)),
            #[cfg(feature = "arrow")]
            Target::Arrow => Box::new(ipc::IpcWriter::new(self.like.clone(), self.may_be_stream)),
            _ => Box::new(lines::LineWriter),
        })
    }
}

pub(crate) fn record_batch(columns: Vec<TableColumn>, rows: usize) -> Result<RecordBatch, Error> {
    let (fields, arrays): (Vec<Field>, _) = columns
        .into_iter()
        .map(|column| (column.field, column.array))
        .unzip();
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    RecordBatch::try_new_with_options(Arc::new(Schema::new(fields)), arrays, &options)
        .map_err(failed)
}

/// For an error of the arrow or parquet crates. They write to memory, so it is never a failed write.
pub(crate) fn failed(error: impl Display) -> Error {
    let text =
        format!("cannot make the table: {error}; `Cleaning::columns` can leave a column out");
    Error::Usage(printable(text.as_bytes(), MESSAGE_LIMIT))
}

/// Runs code of those crates, which panic on some rare types.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(failed("it has a type that is not supported")))
}
