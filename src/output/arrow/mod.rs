//! Writes the rows of Parquet or Arrow IPC back in their own format.
//!
//! The rows that one output takes from a decoded batch are gathered in a [`Selection`]. They are
//! then [`edit`]ed, fitted to the output's schema, and handed to the format's [`TableEncoder`]. As the
//! batches depend only on the input, so do the bytes.

mod arrays;
mod boards;
#[cfg(feature = "arrow")]
mod categories;
mod edit;
#[cfg(feature = "arrow")]
mod ipc_encoder;
mod metadata;
mod output;
#[cfg(feature = "parquet")]
mod parquet_columns;
#[cfg(feature = "parquet")]
mod parquet_encoder;

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::ArrowError;

#[cfg(feature = "parquet")]
pub(crate) use parquet_columns::ParquetColumns;

use super::table::{TableOptions, TableRows, TableWriter};
use crate::board::Board;
use crate::error::{Error, MESSAGE_LIMIT};
use crate::format::Format;
use crate::format::numbering::FileSymbols;
use crate::format::records::arrow::{Adoption, ArrowRows, ArrowTable};
use crate::sudoku::rating::Rating;
use crate::text::printable;
use crate::warning::Warning;
use output::Output;

/// The writer of Parquet or of Arrow.
pub(crate) fn writer(format: Format, options: TableOptions) -> Box<dyn TableWriter> {
    Box::new(ArrowTableWriter {
        format,
        options,
        output: None,
        selection: None,
    })
}

/// Turns record batches into the bytes of one format. It writes to memory, so that a failed write
/// is never taken for a fault in the data.
trait TableEncoder: Send {
    fn write(&mut self, batch: &RecordBatch) -> Result<(), ArrowError>;

    fn finish(&mut self) -> Result<(), ArrowError>;

    /// The bytes that are ready.
    fn take_bytes(&mut self) -> Vec<u8>;
}

/// Some rows of one decoded batch.
struct Selection {
    file: String,
    symbols: FileSymbols,
    source: Arc<ArrowTable>,
    batch: Arc<RecordBatch>,
    /// The rows of the file before the batch.
    rows_before: u64,
    rows: Vec<EditedRow>,
}

struct EditedRow {
    /// Its index in the batch.
    index: usize,
    puzzle: Option<Board>,
    solution: Option<Board>,
    rating: Option<Rating>,
    adoption: Option<Adoption>,
}

impl Selection {
    fn empty(rows: &TableRows<'_>, origin: &ArrowRows) -> Self {
        Self {
            file: rows.file.to_owned(),
            symbols: rows.symbols,
            source: origin.source.clone(),
            batch: origin.batch.clone(),
            rows_before: origin.rows_before,
            rows: Vec::new(),
        }
    }

    fn extend(&mut self, rows: &TableRows<'_>, origin: &ArrowRows) {
        for row in rows.rows {
            let index = origin.offset + row.index;
            let adoptions = &origin.adoptions;
            let adoption = adoptions.binary_search_by_key(&index, |adoption| adoption.row);
            self.rows.push(EditedRow {
                index,
                puzzle: row.puzzle.clone(),
                solution: row.solution.clone(),
                rating: row.rating,
                adoption: adoption.ok().map(|position| adoptions[position].clone()),
            });
        }
    }
}

struct ArrowTableWriter {
    format: Format,
    options: TableOptions,
    /// The first input starts it.
    output: Option<Output>,
    selection: Option<Selection>,
}

impl ArrowTableWriter {
    /// Starts the output with an input's schema, or checks that the schema fits it.
    fn begin_input(&mut self, empty: &Selection) -> Result<(), Error> {
        if empty.source.format != self.format {
            return Err(not_of_format(&empty.file, self.format));
        }
        match &mut self.output {
            Some(output) => output.write(empty),
            None => {
                self.output = Some(Output::start(empty, self.options)?);
                Ok(())
            }
        }
    }

    fn flush(&mut self, out: &mut dyn Write) -> Result<(), Error> {
        if let Some(output) = &mut self.output
            && let Some(selection) = self.selection.take()
            && !selection.rows.is_empty()
        {
            guarded(&selection.file, || output.write(&selection))?;
            out.write_all(&output.take_bytes())?;
        }
        Ok(())
    }
}

impl TableWriter for ArrowTableWriter {
    fn write(&mut self, rows: &TableRows<'_>, out: &mut dyn Write) -> Result<(), Error> {
        let Some(origin) = rows.origin.downcast_ref::<ArrowRows>() else {
            return Err(not_of_format(rows.file, self.format));
        };
        let current = self.selection.as_ref();
        let is_same_input = current.is_some_and(|own| Arc::ptr_eq(&own.source, &origin.source));
        let is_same_batch = current.is_some_and(|own| Arc::ptr_eq(&own.batch, &origin.batch));
        if !is_same_batch {
            self.flush(out)?;
        }
        let mut selection = match self.selection.take() {
            Some(selection) => selection,
            None => Selection::empty(rows, origin),
        };
        if !is_same_input {
            guarded(rows.file, || self.begin_input(&selection))?;
        }
        selection.extend(rows, origin);
        self.selection = Some(selection);
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> Result<Vec<Warning>, Error> {
        self.flush(out)?;
        let Some(mut output) = self.output.take() else {
            return Ok(Vec::new());
        };
        let warnings = guarded("the output", || output.finish())?;
        out.write_all(&output.take_bytes())?;
        Ok(warnings)
    }
}

fn usage(text: &str) -> Error {
    Error::Usage(printable(text.as_bytes(), MESSAGE_LIMIT))
}

fn not_of_format(file: &str, format: Format) -> Error {
    usage(&format!(
        "the output is {format}, but {file} is not; merge them with --to lines or --to csv"
    ))
}

fn cannot_write(file: &str, error: ArrowError) -> Error {
    let why = match error {
        ArrowError::ExternalError(why) => why.to_string(),
        _ => error.to_string(),
    };
    usage(&format!(
        "{file} cannot be written in its own format: {why}; use --to lines or --to csv"
    ))
}

/// Runs code of the arrow or parquet crates, which panic on some rare types.
fn guarded<T>(file: &str, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let why = arrays::refusal("it has a type that is not supported".into());
        Err(cannot_write(file, why))
    })
}
