//! Writes the valid entries, and the dropped ones.

use std::io::{self, Write};

pub use super::convert::{Blank, Target};
use super::convert::{CSV_HEADER, Changes};
use super::report;
use crate::error::Error;
use crate::format::Format;
use crate::pipeline::plan::{Listing, Plan};
use crate::pipeline::{Event, FileInfo, Part, Rendered, Shape};
use crate::simd::Kernel;

pub(super) type Writer<'w> = &'w mut (dyn Write + Send);

/// Where [`Sieve::clean`](crate::Sieve::clean) writes, and what it changes on the way.
///
/// By default it changes nothing: lines, tables and JSON Lines keep their bytes, and Parquet its
/// schema. Grids, JSON and XML become lines, or a table if they hold solutions.
#[must_use]
pub struct Cleaning<'w> {
    kept: Stream<'w>,
    rejects: Option<Stream<'w>>,
    report: Option<Writer<'w>>,
    changes: Changes,
    repair: bool,
    expected: Option<Format>,
    /// The first file's name and layout, which the others must share.
    first: Option<(String, String)>,
    #[cfg(feature = "parquet")]
    parquet: Option<super::parquet::Filter>,
}

impl std::fmt::Debug for Cleaning<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cleaning")
            .field("changes", &self.changes)
            .field("repair", &self.repair)
            .finish_non_exhaustive()
    }
}

impl<'w> Cleaning<'w> {
    /// Writes the valid entries to `output`.
    pub fn new(output: &'w mut (dyn Write + Send)) -> Self {
        Self {
            kept: Stream::new(output),
            rejects: None,
            report: None,
            changes: Changes::default(),
            repair: false,
            expected: None,
            first: None,
            #[cfg(feature = "parquet")]
            parquet: None,
        }
    }

    /// Also writes the dropped entries, as they were found.
    pub fn rejects(self, rejects: &'w mut (dyn Write + Send)) -> Self {
        Self {
            rejects: Some(Stream::new(rejects)),
            ..self
        }
    }

    /// Also writes the CSV report of what was dropped.
    pub fn report(self, report: &'w mut (dyn Write + Send)) -> Self {
        Self {
            report: Some(report),
            ..self
        }
    }

    /// Converts every input to one layout. Inputs of different layouts need this.
    pub fn to(mut self, target: Target) -> Self {
        self.changes.target = Some(target);
        self
    }

    /// Rewrites the blank cells.
    pub fn blank(mut self, blank: Blank) -> Self {
        self.changes.blank = Some(blank);
        self
    }

    /// Writes each puzzle's [`Grid::minlex`](crate::Grid::minlex) form, and moves its solution alike.
    pub fn minlex(mut self, minlex: bool) -> Self {
        self.changes.minlex = minlex.then(Kernel::best);
        self
    }

    /// Puts back lost leading zeros, where the padded puzzle agrees with the entry's solution.
    pub fn repair(self, repair: bool) -> Self {
        Self { repair, ..self }
    }

    /// Fails with [`Error::Usage`] rather than write any other format, as when the output's name promises one.
    pub fn only(self, format: Format) -> Self {
        Self {
            expected: Some(format),
            ..self
        }
    }

    pub(crate) fn adjust(&mut self, plan: &mut Plan) {
        self.changes.minlex = self.changes.minlex.and(Some(plan.kernel));
        let Changes { target, minlex, .. } = self.changes;
        plan.listing = if target.is_some() || self.changes.rewrites_cells() {
            Listing::All
        } else {
            Listing::Converted
        };
        plan.extras = target != Some(Target::Lines);
        plan.notes = target == Some(Target::Csv);
        (plan.repair, plan.slow_output, plan.fail_fast) = (self.repair, minlex.is_some(), false);
    }

    pub(crate) fn renderer(&self) -> impl Fn(&Part<'_>) -> Rendered + Sync + use<> {
        let (changes, rejects, reports) =
            (self.changes, self.rejects.is_some(), self.report.is_some());
        move |part| Rendered {
            report: if reports {
                report::render(part)
            } else {
                Vec::new()
            },
            ..changes.render(part, rejects)
        }
    }

    pub(crate) fn start(&mut self) -> io::Result<()> {
        self.report
            .as_mut()
            .map_or(Ok(()), |report| report.write_all(report::HEADER))
    }

    pub(crate) fn take(&mut self, event: &Event<'_, '_>) -> Result<(), Error> {
        match event {
            Event::Open(file) => self.open(file),
            Event::Part(part) => self.part(part),
            Event::Pause(_) => Ok(self.kept.writer.flush()?),
        }
    }

    pub(crate) fn finish(&mut self) -> Result<(), Error> {
        #[cfg(feature = "parquet")]
        if let Some(filter) = self.parquet.take() {
            filter.finish(
                self.kept.writer,
                self.rejects.as_mut().map(|rejects| &mut *rejects.writer),
            )?;
        }
        let writers = [
            Some(&mut self.kept.writer),
            self.rejects.as_mut().map(|rejects| &mut rejects.writer),
            self.report.as_mut(),
        ];
        Ok(writers
            .into_iter()
            .flatten()
            .try_for_each(|writer| writer.flush())?)
    }

    fn open(&mut self, file: &FileInfo) -> Result<(), Error> {
        let (path, format) = (&file.name.path, self.changes.format_for(file));
        if let Some(expected) = self.expected.filter(|&expected| expected != format) {
            return Err(Error::Usage(format!(
                "the output is named as {expected}, but {path} would be written as {format}"
            )));
        }
        let layout = match &file.shape {
            _ if self.changes.target.is_some() => String::new(),
            Shape::Rows(dialect) => dialect.signature(),
            Shape::Parsed(format) => {
                format!(
                    "{format}{}",
                    if file.has_solutions {
                        " with solutions"
                    } else {
                        ""
                    }
                )
            }
            #[cfg(feature = "parquet")]
            Shape::Parquet(table) => super::parquet::signature(table),
        };
        let is_first = self.first.is_none();
        let (first_path, first_layout) = self
            .first
            .get_or_insert_with(|| (path.to_string(), layout.clone()));
        if *first_layout != layout {
            let advice = "merge them with --to lines or --to csv";
            return Err(Error::Usage(format!(
                "{first_path} is {first_layout}, but {path} is {layout}; {advice}"
            )));
        }
        match (self.changes.target_for(file), &file.shape) {
            (Some(Target::Csv), _) if is_first => {
                [Some(&mut self.kept), self.rejects.as_mut()]
                    .into_iter()
                    .flatten()
                    .try_for_each(|stream| stream.write(CSV_HEADER))?;
            }
            (None, Shape::Rows(_)) => {
                self.kept.new_file();
                file.head
                    .kept(is_first)
                    .try_for_each(|line| self.kept.write(line))?;
                if let Some(rejects) = &mut self.rejects {
                    rejects.new_file();
                    rejects.write(file.head.header().filter(|_| is_first).unwrap_or_default())?;
                }
            }
            #[cfg(feature = "parquet")]
            (None, Shape::Parquet(table)) => match &mut self.parquet {
                Some(filter) => filter.next_file(file, table),
                None => {
                    self.parquet = Some(super::parquet::Filter::new(
                        file,
                        table,
                        self.rejects.is_some(),
                    )?)
                }
            },
            _ => {}
        }
        Ok(())
    }

    fn part(&mut self, part: &Part<'_>) -> Result<(), Error> {
        let (rendered, text) = (&part.rendered, part.text());
        if let Some(report) = &mut self.report {
            report.write_all(&rendered.report)?;
        }
        #[cfg(feature = "parquet")]
        if let Some(filter) = &mut self.parquet {
            return filter.part(
                part,
                self.changes,
                self.kept.writer,
                self.rejects.as_mut().map(|rejects| &mut *rejects.writer),
            );
        }
        let converted = self.changes.target_for(&part.file).is_some();
        let dropped = || {
            part.batch
                .records
                .iter()
                .filter(|record| record.fault.is_some())
                .map(|record| record.raw.range())
        };
        if converted || self.changes.needs_rewrite(part) {
            self.kept.write(&rendered.kept)?;
        } else {
            crate::text::around(text, &dropped().collect::<Vec<_>>())
                .try_for_each(|kept| self.kept.write(kept))?;
        }
        match &mut self.rejects {
            Some(rejects) if converted => rejects.write(&rendered.rejects)?,
            Some(rejects) => dropped().try_for_each(|raw| rejects.write(&text[raw]))?,
            None => {}
        }
        Ok(())
    }
}

/// An output that keeps the rows of different files on different lines.
struct Stream<'w> {
    writer: Writer<'w>,
    mid_line: bool,
    /// Whether the next bytes are the first of another file.
    new_file: bool,
    line_end: &'static [u8],
}

impl<'w> Stream<'w> {
    fn new(writer: Writer<'w>) -> Self {
        Self {
            writer,
            mid_line: false,
            new_file: false,
            line_end: b"\n",
        }
    }

    fn new_file(&mut self) {
        self.new_file = true;
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let Some(last) = bytes.last().filter(|_| bytes != crate::text::BOM) else {
            return self.writer.write_all(bytes);
        };
        if std::mem::take(&mut self.new_file) && self.mid_line {
            self.writer.write_all(self.line_end)?;
        }
        self.mid_line = !matches!(last, b'\n' | b'\r');
        if let Some(end) = memchr::memrchr2(b'\n', b'\r', bytes) {
            self.line_end = [&b"\r\n"[..], b"\r"]
                .into_iter()
                .find(|kind| bytes[..=end].ends_with(kind))
                .unwrap_or(b"\n");
        }
        self.writer.write_all(bytes)
    }
}
