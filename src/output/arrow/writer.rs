//! Writes the rows of Parquet or Arrow IPC back in their own format.
//!
//! The rows that one output takes from a decoded batch are gathered in a [`Selection`]. They are
//! then edited, fitted to the output's schema, and handed to the format's encoder. As the
//! batches depend only on the input, so do the bytes.

use std::io::Write;
use std::sync::Arc;

use super::errors::{guarded, not_of_format};
use super::output::Output;
use super::selection::Selection;
use crate::error::Error;
use crate::format::Format;
use crate::format::records::arrow::ArrowRows;
use crate::output::table::{TableOptions, TableRows, TableWriter};
use crate::warning::Warning;

/// The writer of Parquet or of Arrow.
pub(crate) fn writer(format: Format, options: TableOptions) -> Box<dyn TableWriter> {
    Box::new(ArrowTableWriter {
        format,
        options,
        output: None,
        selection: None,
    })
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
        for row in rows.rows {
            if selection.is_full() {
                self.selection = Some(selection);
                self.flush(out)?;
                selection = Selection::empty(rows, origin);
            }
            selection.push(row, origin);
        }
        self.selection = Some(selection);
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> Result<Vec<Warning>, Error> {
        self.flush(out)?;
        let Some(mut output) = self.output.take() else {
            return Ok(Vec::new());
        };
        while guarded("the output", || output.write_waiting())? {
            out.write_all(&output.take_bytes())?;
        }
        let warnings = guarded("the output", || output.finish())?;
        out.write_all(&output.take_bytes())?;
        Ok(warnings)
    }
}
