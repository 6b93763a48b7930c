//! The outputs of a cleaning.

use std::io::{self, Seek, Write};

use tempfile::SpooledTempFile;

use super::cleaning::Writer;
use crate::error::Error;
use crate::output::splice::Spliced;
use crate::output::table::{Share, Waiting};
use crate::output::target::Target;
use crate::output::write::{self, OutFormat, Piece, guarded};
use crate::pipeline::batch::Batch;
use crate::text::BOM;

/// Output that is held back moves to a temporary file at this size.
const HELD_IN_MEMORY: usize = 1 << 20;

/// What one batch adds to one output.
pub(crate) enum Addition {
    Spliced(Spliced),
    Piece(Piece),
    /// Rows whose columns may still change.
    Share(Share),
}

/// The outputs of one route, which get the same columns: the parts of a split, or just one.
pub(super) struct Outlets<'w> {
    format: OutFormat,
    outlets: Vec<Outlet<'w>>,
    waiting: Option<Waiting>,
    threads: usize,
}

impl<'w> Outlets<'w> {
    pub(super) fn new(format: OutFormat, outlets: Vec<Outlet<'w>>, threads: usize) -> Self {
        Self {
            format,
            outlets,
            waiting: None,
            threads,
        }
    }

    pub(super) fn target(&self) -> Target {
        self.format.target
    }

    pub(super) fn each(&mut self) -> impl Iterator<Item = &mut Outlet<'w>> {
        self.outlets.iter_mut()
    }

    pub(super) fn write(
        &mut self,
        part: usize,
        batch: &Batch<'_>,
        addition: Addition,
    ) -> Result<(), Error> {
        let outlet = &mut self.outlets[part];
        match addition {
            Addition::Spliced(Spliced::Spans(spans)) => spans
                .into_iter()
                .try_for_each(|span| outlet.write_text(&batch.text()[span]))?,
            Addition::Spliced(Spliced::Text(text)) => outlet.write_text(&text)?,
            Addition::Piece(piece) => return outlet.write_piece(piece, &self.format, self.threads),
            Addition::Share(share) => {
                let waiting = self
                    .waiting
                    .get_or_insert_with(|| Waiting::new(self.format.target));
                waiting.add(part, share, &batch.file.name.path)?;
            }
        }
        Ok(())
    }

    /// `is_complete` says that every input has been read to its end.
    pub(super) fn finish(&mut self, is_complete: bool) -> Result<(), Error> {
        if let Some(waiting) = self.waiting.take() {
            if is_complete {
                waiting.refuse_missing()?;
            }
            self.format = waiting.format(&self.format);
            let (format, threads) = (&self.format, self.threads);
            let outlets = &mut self.outlets;
            waiting.replay(format, outlets.len(), threads, |part, piece| {
                outlets[part].write_piece(piece, format, threads)
            })?;
        }
        self.each().try_for_each(Outlet::finish)
    }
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
    /// Of its file, less the ending.
    name: String,
    /// It is made for the first piece.
    table: Option<Box<dyn write::Writer>>,
    is_mid_line: bool,
    /// Whether the next bytes are the first of another file, and so must start a line.
    starts_file: bool,
    line_end: &'static [u8],
}

impl<'w> Outlet<'w> {
    pub(super) fn new(writer: Writer<'w>, name: &str) -> Self {
        let held = Some(SpooledTempFile::new(HELD_IN_MEMORY));
        Self {
            gate: Gate { writer, held },
            name: name.into(),
            table: None,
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

    pub(super) fn start_file(&mut self, head: &[u8]) -> io::Result<()> {
        self.starts_file = true;
        self.write_text(head)
    }

    fn write_piece(
        &mut self,
        piece: Piece,
        format: &OutFormat,
        threads: usize,
    ) -> Result<(), Error> {
        let table = match &mut self.table {
            Some(table) => table,
            None => self.table.insert(format.writer(&self.name, threads)?),
        };
        guarded(|| table.write(piece, &mut self.gate))
    }

    /// Keeps the rows of different files on different lines.
    fn write_text(&mut self, text: &[u8]) -> io::Result<()> {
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

    fn finish(&mut self) -> Result<(), Error> {
        if let Some(table) = &mut self.table {
            guarded(|| table.finish(&mut self.gate))?;
        }
        Ok(self.flush()?)
    }
}
