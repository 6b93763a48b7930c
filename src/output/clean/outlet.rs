//! One output of a cleaning.

use std::io::{self, Seek, Write};
use std::ops::Range;

use tempfile::SpooledTempFile;

use super::changes::{Changes, Holding};
use super::cleaning::Writer;
use crate::error::Error;
use crate::format::Format;
use crate::output::convert::{Conversion, Prepared};
use crate::output::table::{KeptRow, TableOptions, TableRows, TableWriter};
use crate::output::target::Target;
use crate::pipeline::batch::Batch;
use crate::text::BOM;
use crate::warning::Warning;

/// Output that is held back moves to a temporary file at this size.
const HELD_IN_MEMORY: usize = 1 << 20;

/// What one batch adds to one output.
pub(crate) enum Addition {
    /// Parts of the batch's own text.
    Spans(Vec<Range<usize>>),
    Text(Vec<u8>),
    /// Rows of the batch's own binary table.
    Rows(Vec<KeptRow>),
    Converted(Prepared),
}

/// The state of a format that has a start and an end.
enum Framing {
    None,
    Table(Box<dyn TableWriter>),
    Converted(Box<Conversion>),
}

/// A writer whose bytes can be held back until it is known that the run will succeed.
struct Gate<'w> {
    writer: Writer<'w>,
    held: Option<SpooledTempFile>,
}

impl Write for Gate<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.held {
            Some(held) => held.write(bytes),
            None => self.writer.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

pub(super) struct Outlet<'w> {
    gate: Gate<'w>,
    framing: Framing,
    is_mid_line: bool,
    /// Whether the next bytes are the first of another file, and so must start a line.
    starts_file: bool,
    line_end: &'static [u8],
}

impl<'w> Outlet<'w> {
    pub(super) fn new(writer: Writer<'w>) -> Self {
        let held = Some(SpooledTempFile::new(HELD_IN_MEMORY));
        Self {
            gate: Gate { writer, held },
            framing: Framing::None,
            is_mid_line: false,
            starts_file: false,
            line_end: b"\n",
        }
    }

    /// Writes what was held back, and holds no more.
    pub(super) fn release(&mut self) -> io::Result<()> {
        if let Some(mut held) = self.gate.held.take() {
            held.rewind()?;
            io::copy(&mut held, &mut self.gate.writer)?;
        }
        Ok(())
    }

    /// Starts an output that is converted to `target`, or else keeps the first input's `format`.
    pub(super) fn start(
        &mut self,
        target: Option<Target>,
        format: Format,
        changes: &Changes,
        holding: Holding,
    ) -> Result<(), Error> {
        if let Some(target) = target {
            let (format, columns) = changes.conversion(target, holding);
            let conversion = Conversion::start(format, &columns, &mut self.gate)?;
            self.framing = Framing::Converted(Box::new(conversion));
            return Ok(());
        }
        let options = TableOptions {
            solutions: holding == Holding::Kept && changes.adds_solutions,
            ratings: holding == Holding::Kept && changes.adds_ratings,
            threads: changes.threads,
        };
        self.framing = writer_for(format, options).map_or(Framing::None, Framing::Table);
        Ok(())
    }

    pub(super) fn start_file(&mut self) {
        self.starts_file = true;
    }

    pub(super) fn write(&mut self, batch: &Batch<'_>, content: Addition) -> Result<(), Error> {
        match (content, &mut self.framing) {
            (Addition::Spans(spans), _) => {
                for span in spans {
                    self.write_text(&batch.text()[span])?;
                }
            }
            (Addition::Text(text), _) => self.write_text(&text)?,
            (Addition::Rows(rows), Framing::Table(writer)) => {
                if let Some(origin) = batch.origin() {
                    let rows = TableRows {
                        file: &batch.file.name.path,
                        symbols: batch.file.decoder.symbols,
                        origin,
                        rows: &rows,
                    };
                    writer.write(&rows, &mut self.gate)?;
                }
            }
            (Addition::Converted(rows), Framing::Converted(conversion)) => {
                conversion.write(rows, &mut self.gate)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Keeps the rows of different files on different lines.
    pub(super) fn write_text(&mut self, text: &[u8]) -> io::Result<()> {
        let Some(last) = text.last().filter(|_| text != BOM) else {
            return self.gate.write_all(text);
        };
        if std::mem::take(&mut self.starts_file) && self.is_mid_line {
            self.gate.write_all(self.line_end)?;
        }
        self.is_mid_line = !matches!(last, b'\n' | b'\r');
        if let Some(end) = memchr::memrchr2(b'\n', b'\r', text) {
            self.line_end = match &text[..=end] {
                [.., b'\r', b'\n'] => b"\r\n",
                [.., b'\r'] => b"\r",
                _ => b"\n",
            };
        }
        self.gate.write_all(text)
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        self.gate.flush()
    }

    pub(super) fn finish(&mut self) -> Result<Vec<Warning>, Error> {
        let warnings = match &mut self.framing {
            Framing::None => Vec::new(),
            Framing::Table(writer) => writer.finish(&mut self.gate)?,
            Framing::Converted(conversion) => conversion.finish(&mut self.gate)?,
        };
        self.flush()?;
        Ok(warnings)
    }
}

/// The writer of a format whose reader keeps its rows.
#[allow(unused_variables, reason = "a build may have no such format")]
fn writer_for(format: Format, options: TableOptions) -> Option<Box<dyn TableWriter>> {
    match format {
        #[cfg(any(feature = "arrow", feature = "parquet"))]
        Format::Arrow | Format::Parquet => Some(crate::output::arrow::writer(format, options)),
        #[cfg(feature = "npy")]
        Format::Npy => Some(crate::output::npy::writer()),
        _ => None,
    }
}
