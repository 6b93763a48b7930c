//! One converted output, from its head to its tail.
//!
//! A header needs the names of all columns, and a binary table their types too. Until no later row
//! can change those, the rows wait in a temporary file.

use std::io::{BufReader, BufWriter, Seek, Write};

use tempfile::SpooledTempFile;

use super::schema::GrowingSchema;
use super::writers::OutFormat;
use crate::error::Error;
use crate::output::columns::OutColumns;
use crate::output::losses::Losses;
use crate::output::part::{BinaryWriter, TablePart, TextFormat};
use crate::warning::Warning;

/// Rows that wait move to a temporary file at this size.
const WAITING_IN_MEMORY: usize = 1 << 20;

/// A part, with all the work done that a worker can do.
pub(crate) struct Prepared {
    rows: PreparedRows,
    losses: Losses,
}

enum PreparedRows {
    Spelled(Vec<u8>),
    Typed(TablePart),
}

impl Prepared {
    /// `losses` are those of making the part.
    pub(crate) fn new(
        part: TablePart,
        mut losses: Losses,
        format: OutFormat,
        columns: &OutColumns,
    ) -> Self {
        let rows = match format.text().filter(|_| columns.others_at.is_none()) {
            Some(text) => PreparedRows::Spelled(spell(text, &part, &mut losses)),
            None => PreparedRows::Typed(part),
        };
        Self { rows, losses }
    }
}

fn spell(format: &TextFormat, part: &TablePart, losses: &mut Losses) -> Vec<u8> {
    let sizes = part.columns.iter().map(|own| own.values.as_bytes().len());
    let mut text = Vec::with_capacity(sizes.sum());
    (format.rows)(part, &mut text, losses);
    text
}

pub(crate) struct Conversion {
    format: OutFormat,
    schema: GrowingSchema,
    progress: Progress,
    losses: Losses,
}

enum Progress {
    Waiting {
        file: BufWriter<SpooledTempFile>,
        parts: usize,
    },
    Text {
        format: &'static TextFormat,
        has_rows: bool,
    },
    Binary(Box<dyn BinaryWriter>),
}

impl Conversion {
    pub(crate) fn start(
        format: OutFormat,
        columns: &OutColumns,
        out: &mut dyn Write,
    ) -> Result<Self, Error> {
        format.check()?;
        let mut conversion = Self {
            format,
            schema: GrowingSchema::new(columns, format.target.has_types()),
            progress: Progress::Waiting {
                file: BufWriter::new(SpooledTempFile::new(WAITING_IN_MEMORY)),
                parts: 0,
            },
            losses: Losses::default(),
        };
        if conversion.schema.is_settled() {
            conversion.stop_waiting(out)?;
        }
        Ok(conversion)
    }

    pub(crate) fn write(&mut self, prepared: Prepared, out: &mut dyn Write) -> Result<(), Error> {
        self.losses.append(prepared.losses);
        let part = match prepared.rows {
            PreparedRows::Spelled(text) => return self.write_text(&text, out),
            PreparedRows::Typed(part) => part,
        };
        let Progress::Waiting { file, parts } = &mut self.progress else {
            return self.write_part(part, out);
        };
        self.schema.learn(&part)?;
        part.save(file)?;
        *parts += 1;
        if self.schema.is_settled() {
            self.stop_waiting(out)?;
        }
        Ok(())
    }

    /// Ends the file, and tells of the values that it could not hold.
    pub(crate) fn finish(&mut self, out: &mut dyn Write) -> Result<Vec<Warning>, Error> {
        if matches!(self.progress, Progress::Waiting { .. }) {
            self.stop_waiting(out)?;
        }
        match &mut self.progress {
            Progress::Text { format, .. } => out.write_all(format.tail)?,
            Progress::Binary(writer) => self.losses.append(writer.finish(out)?),
            Progress::Waiting { .. } => {}
        }
        Ok(self.losses.warnings())
    }

    /// Starts the file with the columns as they are now, and writes the rows that have waited.
    fn stop_waiting(&mut self, out: &mut dyn Write) -> Result<(), Error> {
        let columns = self.schema.typed_columns();
        if columns.is_empty() {
            let cause = "--columns: the inputs have no other columns for * to stand for";
            return Err(Error::Usage(cause.into()));
        }
        let started = match self.format.text() {
            Some(format) => {
                let names: Vec<&str> = columns.iter().map(|column| &*column.name).collect();
                out.write_all(&(format.head)(&names))?;
                let has_rows = false;
                Progress::Text { format, has_rows }
            }
            None => Progress::Binary(self.format.binary(columns)?),
        };
        if let Progress::Waiting { file, parts } = std::mem::replace(&mut self.progress, started) {
            let mut file = BufReader::new(file.into_inner().map_err(std::io::Error::from)?);
            file.rewind()?;
            for _ in 0..parts {
                self.write_part(TablePart::load(&mut file)?, out)?;
            }
        }
        Ok(())
    }

    fn write_part(&mut self, mut part: TablePart, out: &mut dyn Write) -> Result<(), Error> {
        self.schema.complete(&mut part);
        match &mut self.progress {
            Progress::Text { format, .. } => {
                let text = spell(format, &part, &mut self.losses);
                self.write_text(&text, out)
            }
            Progress::Binary(writer) => writer.write(&part, out),
            Progress::Waiting { .. } => unreachable!("a part is written after the head"),
        }
    }

    fn write_text(&mut self, mut text: &[u8], out: &mut dyn Write) -> Result<(), Error> {
        if let Progress::Text { format, has_rows } = &mut self.progress
            && !text.is_empty()
            && !std::mem::replace(has_rows, true)
        {
            text = &text[format.separator.len()..];
        }
        Ok(out.write_all(text)?)
    }
}
