//! Reads one text file, whatever its format.

use std::sync::Arc;

use super::Producer;
use super::text::{Cutting, Text};
use crate::error::ReadError;
use crate::format::detect::{self, Detected, ReadDocument};
use crate::format::extra::{BoardSearch, ExtraBoards};
use crate::format::numbering::{FirstBoards, SAMPLE_ROWS};
use crate::format::records::grids::{GridFile, lone_grid};
use crate::format::records::{Packer, Records, SheetCells};
use crate::format::rows::{RowContent, RowFile, RowTemplate, Rows, Syntax, contents};
use crate::format::sample::{LARGE_SAMPLE, SMALL_SAMPLE, Sample};
use crate::format::{Format, Layout, ReadOptions};
use crate::input::{Ending, Name};
use crate::pipeline::batch::{Batch, Source};
use crate::pipeline::file::FileInfo;
use crate::pipeline::job::Event;
use crate::pipeline::needs::Reach;
use crate::pipeline::plan::Plan;
use crate::text::{self, count_line_ends, next_line, whole_lines};
use crate::warning::{Warning, WarningKind};

pub(super) struct FileReader<'r, 'p, 'a> {
    pub(super) plan: &'r Plan,
    pub(super) options: &'r ReadOptions,
    pub(super) name: &'r Name,
    pub(super) producer: &'r mut Producer<'p, 'a>,
    /// The format that the text was converted from, if it was.
    pub(super) converted_from: Option<Format>,
    pub(super) sheet: SheetCells,
    /// The file, once its `Open` has been sent.
    pub(super) file: Option<Arc<FileInfo>>,
}

impl<'r, 'p, 'a> FileReader<'r, 'p, 'a> {
    pub(super) fn new(name: &'r Name, producer: &'r mut Producer<'p, 'a>) -> Self {
        Self {
            plan: producer.plan,
            options: &producer.plan.read,
            name,
            producer,
            converted_from: None,
            sheet: SheetCells::default(),
            file: None,
        }
    }

    pub(super) fn open(&mut self, mut file: FileInfo) -> Arc<FileInfo> {
        if let Some(format) = self.converted_from {
            file.format = format;
            if let Some(Syntax::Csv(csv)) = file.rows.as_deref_mut() {
                csv.is_sheet = true;
            }
            file.sheet = std::mem::take(&mut self.sheet);
        }
        let file = Arc::new(file);
        self.producer.send(Event::Open(file.clone()));
        self.file = Some(file.clone());
        file
    }

    /// Sends a batch, and says whether more are wanted.
    pub(super) fn send(&mut self, file: &Arc<FileInfo>, source: Source<'a>, bytes: u64) -> bool {
        if self.plan.reach != Reach::Entries {
            return false;
        }
        self.producer.send_batch(Batch::new(file, source), bytes);
        !file.is_abandoned() && !self.producer.has_stopped
    }

    /// Sends the file's last event, with any error.
    pub(super) fn close(&mut self, result: Result<(), ReadError>) -> Ending {
        let is_broken = result.as_ref().is_err_and(ReadError::ends_stream);
        match (self.file.take(), result) {
            (Some(file), result) => self.producer.send(Event::Close(file, result.err())),
            (None, Err(error)) => self.producer.send(Event::Unread(self.name.clone(), error)),
            (None, Ok(())) => {}
        }
        if is_broken {
            Ending::Broken
        } else {
            Ending::Intact
        }
    }

    pub(super) fn read_text(&mut self, text: Text<'a, '_>) -> Ending {
        if let Text::Whole(bytes) = &text {
            self.producer.gauge.hold(bytes.len() as u64);
        }
        let result = self.detect_and_read(text);
        self.close(result)
    }

    /// Takes all of a small file.
    pub(super) fn read_small_text(&mut self, bytes: Vec<u8>) {
        let ReadOptions {
            format,
            delimiter,
            sizes,
            ..
        } = self.options;
        let is_untold = format.is_none() && delimiter.is_none() && sizes.is_classic();
        let Some(records) = lone_grid(&bytes).filter(|_| is_untold) else {
            self.read_text(Text::Whole(bytes.into()));
            return;
        };
        let boards = records.all_fields().collect();
        let file = FileInfo::new(
            self.name,
            Format::Grids,
            Layout::default(),
            &boards,
            &self.plan.read,
        );
        let file = self.open(file);
        self.send(&file, Source::Records(records.into()), 0);
        self.close(Ok(()));
    }

    fn detect_and_read(&mut self, mut text: Text<'a, '_>) -> Result<(), ReadError> {
        let options = self.options;
        let is_too_small = text.sample(SMALL_SAMPLE).is_too_small(options.classifier());
        let sample = text
            .sample(if is_too_small {
                LARGE_SAMPLE
            } else {
                SMALL_SAMPLE
            })
            .shortened(options.classifier());
        // Detection trusts text that it has looked at once, and a mapped file can change.
        let start = sample.start.to_vec();
        let sample = Sample {
            start: &start,
            is_whole: sample.is_whole,
        };
        if !self.name.explicit && detect::is_report(sample.start) {
            let text = "passed over: it is a sudoku-sieve report";
            let warning = Warning::new(&self.name.path, WarningKind::PassedOver, text);
            self.producer.send(Event::Warning(warning));
            return Ok(());
        }
        match detect::detect(sample, self.name, options) {
            Ok(Detected::Rows(file)) => self.read_rows(text, file, sample),
            Ok(Detected::Grids(side)) => self.read_grids(text, side, sample),
            Ok(Detected::Document(format, read)) => self.read_document(text, format, read),
            Err(error) => {
                text.failure()?;
                if matches!(error, ReadError::NoEntries(_) | ReadError::OtherData(_)) {
                    self.refuse_hidden_boards(text, sample)?;
                }
                Err(error)
            }
        }
    }

    /// A file without entries must not show a board. One that would be passed over is searched to its end.
    fn refuse_hidden_boards(
        &self,
        text: Text<'a, '_>,
        sample: Sample<'_>,
    ) -> Result<(), ReadError> {
        let search = BoardSearch::new(&self.plan.read);
        if self.name.explicit || sample.is_whole {
            return refuse_boards_in(sample.start, 0, &search);
        }
        let cutting = Cutting {
            plan: self.plan,
            skip: 0,
            row_bytes: LARGE_SAMPLE,
            last_cut: &|text| match whole_lines(text) {
                0 => text.len(),
                length => length,
            },
        };
        let mut lines = 0;
        text.each_chunk(&cutting, |mut chunk| {
            chunk.align(next_line);
            refuse_boards_in(chunk.text(), lines, &search)?;
            lines += count_line_ends(chunk.text());
            Ok(!self.producer.has_stopped)
        })
    }

    fn read_rows(
        &mut self,
        text: Text<'a, '_>,
        detected: RowFile,
        sample: Sample<'_>,
    ) -> Result<(), ReadError> {
        let format = detected.rows.format();
        let is_list = format == Format::Json;
        let start = if is_list {
            sample.start
        } else {
            sample.whole_lines()
        };
        let first_rows = &start[detected.head.text.len()..];
        let boards = first_boards_of_rows(&**detected.rows, first_rows);
        let row_bytes = match is_list.then(|| detected.rows.parse(first_rows, 0, true)) {
            Some(Ok(row)) => row.next,
            _ => row_bytes(sample, self.plan),
        };
        let mut file = FileInfo::new(self.name, format, detected.layout, &boards, &self.plan.read);
        file.head = detected.head;
        file.template = RowTemplate::of(&**detected.rows, first_rows);
        file.rows = Some(detected.rows);
        if memchr::memmem::find(sample.start, b"\r\n").is_some() {
            file.line_end = b"\r\n";
        }
        file.mapping = text.mapping();
        let file = self.open(file);
        if self.plan.reach != Reach::Entries {
            return Ok(());
        }
        let cutting = Cutting {
            plan: self.plan,
            skip: file.head.text.len(),
            row_bytes,
            last_cut: &|text| file.rows.as_ref().map_or(0, |rows| rows.last_cut(text)),
        };
        text.each_chunk(&cutting, |chunk| {
            let bytes = chunk.len() as u64;
            Ok(self.send(&file, Source::Chunk(chunk), bytes))
        })
    }

    fn read_grids(
        &mut self,
        mut text: Text<'a, '_>,
        side: usize,
        sample: Sample<'_>,
    ) -> Result<(), ReadError> {
        let plan = self.plan;
        let detected = GridFile::detect(sample.whole_lines(), side, &plan.read);
        let body = detected.body;
        // A small file has been read already.
        let is_read = sample.is_whole
            && detected.head.text.len() + body.len() == sample.start.len()
            && detected.first.len() <= plan.entries_per_job();
        let mut reader = detected.reader;
        let first = detected.first;
        if is_read && first.len() == 0 {
            refuse_extras(&first.extras)?;
            return Err(ReadError::NoEntries("nothing in it is a puzzle"));
        }
        let boards = first.all_fields().collect();
        let mut file = FileInfo::new(
            self.name,
            Format::Grids,
            detected.layout,
            &boards,
            &plan.read,
        );
        file.head = detected.head;
        file.mapping = text.mapping();
        let file = self.open(file);
        if is_read {
            let bytes = sample.start.len() as u64;
            self.send(&file, Source::Records(first.into()), bytes);
            return text.failure();
        }
        let cutting = Cutting {
            plan,
            skip: file.head.text.len(),
            row_bytes: body.len() / first.len().max(1),
            last_cut: &whole_lines,
        };
        let result = text.each_chunk(&cutting, |mut chunk| {
            let mut bytes = chunk.len() as u64;
            chunk.align(next_line);
            let mut records = Records::default();
            for line in text::lines(chunk.text()) {
                reader.read_line(line, &mut records)?;
                if records.len() >= plan.entries_per_job() {
                    let full = Source::Records(std::mem::take(&mut records).into());
                    self.send(&file, full, std::mem::take(&mut bytes));
                }
            }
            Ok(self.send(&file, Source::Records(records.into()), bytes))
        });
        let mut records = Records::default();
        reader.finish(&mut records);
        self.send(&file, Source::Records(records.into()), 0);
        result.map_err(|error| error.at(reader.line()))
    }

    fn read_document(
        &mut self,
        text: Text<'a, '_>,
        format: Format,
        read: ReadDocument,
    ) -> Result<(), ReadError> {
        let plan = self.plan;
        if plan.reach == Reach::Format && self.name.explicit {
            let boards = FirstBoards::default();
            self.open(FileInfo::new(
                self.name,
                format,
                Layout::default(),
                &boards,
                &plan.read,
            ));
            return Ok(());
        }
        let document = text.into_document()?;
        self.producer.gauge.hold(document.len() as u64);
        self.pack(format, |packer| read(document, &plan.read, packer))
    }

    /// Runs a reader of records. They wait until there are enough to show the file's symbols.
    fn pack(
        &mut self,
        format: Format,
        read: impl FnOnce(&mut Packer<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let capacity = self.plan.entries_per_job();
        let mut waiting = Vec::new();
        let mut deliver = |records: Records, layout: &Layout, bytes: u64| {
            waiting.push((records, bytes));
            let entries: usize = waiting.iter().map(|(records, _)| records.len()).sum();
            let must_wait = self.file.is_none() && entries < SAMPLE_ROWS;
            must_wait || self.send_records(format, &mut waiting, layout)
        };
        let mut packer = Packer::new(capacity, &mut deliver);
        let result = read(&mut packer);
        if packer.entries() > 0 {
            packer.flush();
            let layout = std::mem::take(&mut packer.layout);
            self.send_records(format, &mut waiting, &layout);
            self.warn_if_late(layout);
            return result;
        }
        result?;
        refuse_extras(packer.extras())?;
        Err(ReadError::NoEntries(match format {
            Format::Xml => "this XML holds no puzzles",
            _ => "this JSON holds no puzzles",
        }))
    }

    /// Opens the file with the first records. Says whether more are wanted.
    fn send_records(
        &mut self,
        format: Format,
        waiting: &mut Vec<(Records, u64)>,
        layout: &Layout,
    ) -> bool {
        let file = self.file.clone().unwrap_or_else(|| {
            let entries = waiting.iter().flat_map(|(records, _)| records.all_fields());
            let boards = entries.collect();
            let file = FileInfo::new(self.name, format, layout.clone(), &boards, &self.plan.read);
            self.open(file)
        });
        waiting
            .drain(..)
            .all(|(records, bytes)| self.send(&file, Source::Records(records.into()), bytes))
    }

    /// Tells of a doubt that arose after the file was opened.
    fn warn_if_late(&mut self, layout: Layout) {
        let told = self
            .file
            .as_ref()
            .and_then(|file| file.layout.ambiguity.as_ref());
        if let Some(doubt) = layout.ambiguity.filter(|doubt| told != Some(doubt)) {
            let warning = Warning::new(&self.name.path, WarningKind::Ambiguous, &doubt);
            self.producer.send(Event::Warning(warning));
        }
    }
}

/// About how long the rows are.
fn row_bytes(sample: Sample<'_>, plan: &Plan) -> usize {
    let lines = count_line_ends(sample.start) as usize + 1;
    let shortest = plan.read.sizes.nearest(0).cells() + 1;
    (sample.start.len() / lines).max(shortest)
}

fn first_boards_of_rows(rows: &dyn Rows, text: &[u8]) -> FirstBoards {
    let entries = contents(rows, text).filter_map(|content| match content {
        RowContent::Entry(fields) | RowContent::Solution { fields, .. } => Some(fields),
        RowContent::Skipped => None,
    });
    entries.collect()
}

/// Searches text that has `lines_before` lines before it, in a file without entries.
fn refuse_boards_in(text: &[u8], lines_before: u64, search: &BoardSearch) -> Result<(), ReadError> {
    let mut extras = ExtraBoards::default();
    search.count_loose(text, 0..text.len(), &mut extras);
    if let Some(extra) = &mut extras.first {
        extra.position = lines_before + count_line_ends(&text[..extra.position as usize]);
    }
    refuse_extras(&extras)
}

fn refuse_extras(extras: &ExtraBoards) -> Result<(), ReadError> {
    let Some(extra) = &extras.first else {
        return Ok(());
    };
    let cause = "no entries, but there is a board here: every puzzle in it is in a comment, \
                 or in text that is not read; move it, or leave the file out with `Sieve::exclude`";
    Err(ReadError::ExtraBoard(cause.into()).at(extra.position + 1))
}
