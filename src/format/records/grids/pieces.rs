//! Shares a file of grids out among the workers.
//!
//! The plain reader must see its lines in order. But between two records that fit the template it
//! knows nothing that matters, so there another reader can take over. The reading thread reads only
//! the edges of each chunk, and the part between them is a section.

use std::sync::Arc;

use memchr::memmem;

use super::file::GridFile;
use super::reader::GridReader;
use super::template::{GridTemplate, line_starts};
use crate::error::ReadError;
use crate::format::records::packed::Records;
use crate::format::records::section::Section;
use crate::format::template::Fit;
use crate::input::Chunk;
use crate::simd::Kernel;
use crate::text::count_line_ends;

/// The records that are gathered at one time.
const GROUP: usize = 64;

/// Some consecutive entries, read or still to be read.
pub(crate) enum GridPart<'a> {
    Read(Box<Records>),
    Unread(Box<dyn Section + 'a>),
}

pub(crate) struct GridCutter {
    /// Without one, all is read in order. It finds no notes.
    template: Option<Arc<GridTemplate>>,
    reader: GridReader,
    kernel: Kernel,
    /// The most lines that are read into one part.
    part_lines: usize,
}

impl GridCutter {
    pub(crate) fn new(file: &GridFile<'_>, kernel: Kernel, part_lines: usize) -> Self {
        Self {
            template: GridTemplate::of(file)
                .filter(|_| !file.reader.keeps_notes())
                .map(Arc::new),
            reader: file.reader.clone(),
            kernel,
            part_lines,
        }
    }

    /// The number of the next line, from 1.
    pub(crate) fn line(&self) -> u64 {
        self.reader.line()
    }

    /// Takes whole lines.
    pub(crate) fn cut<'a>(
        &mut self,
        mut chunk: Chunk<'a>,
        take: &mut dyn FnMut(GridPart<'a>),
    ) -> Result<(), ReadError> {
        let template = self.template.clone();
        let inner = template.and_then(|own| Some((own.inner_part(chunk.text())?, own)));
        let Some((inner, template)) = inner.filter(|_| !may_have_sections(chunk.text())) else {
            return self.read(chunk.text(), take);
        };
        let after = chunk.split_off(inner.end);
        let middle = chunk.split_off(inner.start);
        self.read(chunk.text(), take)?;
        if self.reader.has_sections() {
            self.read(middle.text(), take)?;
        } else {
            take(GridPart::Read(self.finish().into()));
            let lines_before = self.reader.line() - 1;
            self.reader = self
                .reader
                .restarted(lines_before + count_line_ends(middle.text()));
            take(GridPart::Unread(Box::new(GridPiece {
                template,
                reader: self.reader.restarted(lines_before),
                kernel: self.kernel,
                text: middle,
                at: 0,
                plain_end: 0,
            })));
        }
        self.read(after.text(), take)
    }

    fn read<'a>(
        &mut self,
        mut text: &[u8],
        take: &mut dyn FnMut(GridPart<'a>),
    ) -> Result<(), ReadError> {
        while !text.is_empty() {
            let length = line_starts(text, 0)
                .nth(self.part_lines)
                .unwrap_or(text.len());
            let mut records = Records::default();
            let result = self.reader.read(&text[..length], &mut records);
            take(GridPart::Read(records.into()));
            result?;
            text = &text[length..];
        }
        Ok(())
    }

    /// The entries that were waiting to see what follows them.
    pub(crate) fn finish(&mut self) -> Records {
        let mut records = Records::default();
        self.reader.finish(&mut records);
        records
    }
}

/// `[Puzzle]` changes how all later lines are read.
fn may_have_sections(text: &[u8]) -> bool {
    memchr::memchr(b']', text).is_some()
        && [b"e]", b"E]"]
            .iter()
            .any(|end| memmem::find(text, *end).is_some())
}

/// Text from one cut to another.
struct GridPiece<'a> {
    template: Arc<GridTemplate>,
    /// It has got as far as `at`.
    reader: GridReader,
    kernel: Kernel,
    text: Chunk<'a>,
    at: usize,
    /// The cut up to which the plain reader is to read.
    plain_end: usize,
}

impl GridPiece<'_> {
    /// A record counts only once the next fits too, since other lines could belong to it.
    fn gather(&mut self, limit: usize, records: &mut Records) {
        let (grids, text) = (&*self.template, self.text.text());
        let mut fits = [Fit::default(); GROUP + 1];
        let mut cells = [[[0; _]; 2]; GROUP + 1];
        let mut line = self.reader.line() - 1;
        let mut is_stuck = false;
        while records.len() < limit && !is_stuck {
            let wanted = GROUP.min(limit - records.len()) + 1;
            let count =
                grids
                    .template
                    .gather(self.kernel, text, self.at, &mut fits[..wanted], &mut cells);
            let entries = cells[..count]
                .iter()
                .take_while(|cells| grids.is_entry(cells));
            let count = entries.count();
            for (fit, [puzzle, solution]) in fits.iter().zip(&cells).take(count.saturating_sub(1)) {
                let solution = &solution[..if grids.template.has_solutions() {
                    81
                } else {
                    0
                }];
                records.push_cells(line + grids.first_row, &puzzle[..81], solution, &[]);
                records.skipped_lines += grids.skipped_lines;
                line += grids.lines;
                self.at = fit.end;
            }
            is_stuck = count < wanted;
        }
        self.reader = self.reader.restarted(line);
        if is_stuck {
            let next_cut = line_starts(text, self.at).find_map(|at| grids.cut_after(text, at));
            self.plain_end = next_cut.unwrap_or(text.len());
        }
    }

    /// No line makes more than one entry.
    fn read_plainly(&mut self, lines: usize, records: &mut Records) -> Result<(), ReadError> {
        let text = &self.text.text()[..self.plain_end];
        let end = line_starts(text, self.at).nth(lines).unwrap_or(text.len());
        self.reader.read(&text[self.at..end], records)?;
        self.at = end;
        if end == self.plain_end {
            self.reader.finish(records);
        }
        Ok(())
    }
}

impl Section for GridPiece<'_> {
    fn stored_bytes(&self) -> u64 {
        (self.text.len() - self.at) as u64
    }

    fn is_finished(&self) -> bool {
        self.at == self.text.len()
    }

    fn read(&mut self, limit: usize, records: &mut Records) -> Result<(), ReadError> {
        while records.len() < limit && !self.is_finished() {
            if self.at < self.plain_end {
                self.read_plainly(limit - records.len(), records)?;
            } else {
                self.gather(limit, records);
            }
        }
        Ok(())
    }
}
