//! Turns each file into pieces, and bundles the pieces into jobs.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::job::{FileInfo, Job, Part, Piece, Shape, Source};
use super::plan::Plan;
use super::pool::Feed;
use crate::error::{DOCUMENT_LIMIT, Trouble};
use crate::format::detect::{SAMPLES, detect, needs_more};
use crate::format::{Detected, Format, Head, Layout, Packer, grids, json, xml};
use crate::input::{Bytes, Chunk, Content, Mapping, Name, Stream, Visitor};
use crate::text::count_line_ends;

/// Takes a piece and the bytes of input that it stands for, if those have not been counted yet.
type Send<'s, 'a> = dyn FnMut(Piece<'a>, u64) -> Result<(), Trouble> + 's;

/// Runs on the calling thread, and feeds the pool.
pub(super) struct Producer<'p, 'a> {
    plan: &'p Plan,
    feed: &'p Feed<'p, Job<'a>>,
    progress: &'p Cell<u64>,
    job: Job<'a>,
    small_bytes: usize,
}

impl<'p, 'a> Producer<'p, 'a> {
    pub(super) fn new(
        plan: &'p Plan,
        feed: &'p Feed<'p, Job<'a>>,
        progress: &'p Cell<u64>,
    ) -> Self {
        Self {
            plan,
            feed,
            progress,
            job: Job::default(),
            small_bytes: 0,
        }
    }

    fn send(&mut self, piece: Piece<'a>, bytes: u64) -> Result<(), Trouble> {
        self.progress.set(self.progress.get() + bytes);
        let weight = match &piece {
            Piece::Part(part) => 1 + part.text().len() / (3 << 20),
            Piece::Small(_, bytes) => {
                self.small_bytes += bytes.len();
                usize::from(self.small_bytes >= 32 << 10)
            }
            _ => usize::from(self.job.pieces.len() >= 256),
        };
        self.job.pieces.push(piece);
        if weight > 0 {
            self.flush(weight)
        } else {
            Ok(())
        }
    }

    pub(super) fn flush(&mut self, weight: usize) -> Result<(), Trouble> {
        let job = Job {
            progress: self.progress.get(),
            ..std::mem::take(&mut self.job)
        };
        self.small_bytes = 0;
        self.feed
            .push(job, weight)
            .then_some(())
            .ok_or(Trouble::Stopped)
    }
}

impl<'a> Visitor<'a> for Producer<'_, 'a> {
    fn file(&mut self, name: &Name, content: Content<'a, '_>) -> Result<(), Trouble> {
        let plan = self.plan;
        let mut reading = Reading {
            plan,
            name,
            send: &mut |piece, bytes| self.send(piece, bytes),
        };
        match content {
            Content::Small(bytes) => (reading.send)(Piece::Small(name.clone(), bytes), 0),
            Content::Whole(bytes) => reading.text(Text::Whole(bytes)),
            Content::Stream(reader) => reading.text(Text::Stream(Stream::new(reader))),
            Content::Parquet(store) => reading.parquet(store),
        }
    }

    fn trouble(&mut self, name: &Name, trouble: Trouble) -> Result<(), Trouble> {
        self.send(Piece::Unread(name.clone(), trouble), 0)
    }

    fn end_of_input(&mut self, name: &Name) -> Result<(), Trouble> {
        self.send(Piece::EndOfInput(name.clone()), 0)
    }
}

/// Does on a worker what the producer does for a large file.
pub(super) fn open_small<'a>(plan: &Plan, name: Name, bytes: Vec<u8>, pieces: &mut Vec<Piece<'a>>) {
    let mut send = |piece, _| {
        pieces.push(piece);
        Ok(())
    };
    match (Reading {
        plan,
        name: &name,
        send: &mut send,
    })
    .text(Text::Whole(bytes.into()))
    {
        Ok(()) | Err(Trouble::Abandoned) => {}
        Err(trouble) => pieces.push(Piece::Unread(name, trouble)),
    }
}

enum Text<'a, 'r> {
    Whole(Bytes<'a>),
    Stream(Stream<'r>),
}

impl<'a> Text<'a, '_> {
    /// Up to `length` bytes from the start, and whether they are all there is.
    fn sample(&mut self, length: usize) -> (&[u8], bool) {
        let start = match self {
            Self::Whole(bytes) => bytes,
            Self::Stream(stream) => stream.peek(length + 1),
        };
        (&start[..start.len().min(length)], start.len() <= length)
    }

    /// Gives `take` the chunks after the head, and the input bytes of each that are not yet counted.
    fn each_chunk(
        self,
        plan: &Plan,
        file: &FileInfo,
        row_bytes: usize,
        mut take: impl FnMut(Chunk<'a>, u64) -> Result<(), Trouble>,
    ) -> Result<(), Trouble> {
        let (start, wanted) = (file.head.text.len(), || {
            !file.abandoned.load(Ordering::Relaxed)
        });
        match self {
            Self::Whole(bytes) => {
                let span = (plan.threads.next_power_of_two() << 20).max(8 << 20);
                let mut chunks = bytes
                    .cut(start, span, |left| plan.chunk_size(row_bytes, Some(left)))
                    .take_while(|_| wanted());
                chunks.try_for_each(|chunk| {
                    let length = chunk.len() as u64;
                    take(chunk, length)
                })
            }
            Self::Stream(mut stream) => {
                stream.skip(start);
                while wanted()
                    && let Some(chunk) = stream.next_chunk(plan.chunk_size(row_bytes, None))?
                {
                    take(chunk, 0)?;
                }
                Ok(())
            }
        }
    }
}

/// The reading of one file. Trouble before its `Open` is returned; trouble after goes in its `Close`.
struct Reading<'r, 'a> {
    plan: &'r Plan,
    name: &'r Name,
    send: &'r mut Send<'r, 'a>,
}

impl<'a> Reading<'_, 'a> {
    fn info(&self, shape: Shape, has_solutions: bool, mapping: Option<Arc<Mapping>>) -> FileInfo {
        let (name, abandoned) = (self.name.clone(), AtomicBool::new(false));
        let has_solutions = has_solutions && self.plan.solutions;
        FileInfo {
            name,
            shape,
            head: Head::default(),
            has_solutions,
            words: String::new(),
            doubt: None,
            afterthought: Default::default(),
            mapping,
            abandoned,
        }
    }

    /// Sends `Open`, whatever `body` sends, and `Close`.
    fn opened(
        &mut self,
        file: FileInfo,
        body: impl FnOnce(&Arc<FileInfo>, &mut Send<'_, 'a>) -> Result<(), Trouble>,
    ) -> Result<(), Trouble> {
        let file = Arc::new(file);
        (self.send)(Piece::Open(file.clone()), 0)?;
        match body(&file, self.send) {
            Err(Trouble::Stopped) => Err(Trouble::Stopped),
            result => {
                let usable = !result.as_ref().is_err_and(Trouble::ends_stream);
                (self.send)(Piece::Close(file, result.err()), 0)?;
                usable.then_some(()).ok_or(Trouble::Abandoned)
            }
        }
    }

    /// As [`Self::opened`], for a format that is parsed here.
    fn packed(
        &mut self,
        file: FileInfo,
        body: impl FnOnce(&FileInfo, &mut Packer<'_>) -> Result<(), Trouble>,
    ) -> Result<(), Trouble> {
        let capacity = self.plan.entries_per_job();
        self.opened(file, |file, send| {
            let mut send =
                |parcel, bytes| send(Part::new(file, Source::Parcel(parcel)).into(), bytes);
            let mut packer = Packer::new(capacity, &mut send);
            let result = body(file, &mut packer);
            file.afterthought.get_or_init(|| packer.doubt());
            packer.flush().and(result)
        })
    }

    fn text(&mut self, mut text: Text<'a, '_>) -> Result<(), Trouble> {
        let (plan, mapping) = (
            self.plan,
            if let Text::Whole(bytes) = &text {
                bytes.mapping().cloned()
            } else {
                None
            },
        );
        let (start, whole) = text.sample(SAMPLES[0]);
        let length = SAMPLES[usize::from(!whole && needs_more(start))];
        let (start, whole) = text.sample(length);
        let row_bytes = (start.len() / (count_line_ends(start) as usize + 1)).max(82);
        // Parsers trust text that they have checked once, so they never get a mapping, which can change.
        let start = if mapping.is_some() {
            Cow::Owned(start.to_vec())
        } else {
            Cow::Borrowed(start)
        };
        let Detected {
            layout,
            head,
            words,
            doubt,
        } = detect(&start, whole, self.name, &plan.hints).map_err(|trouble| match &mut text {
            Text::Stream(stream) => stream.take_error().err().map_or(trouble, Trouble::from),
            Text::Whole(_) if mapping.as_ref().is_some_and(|mapping| mapping.has_shrunk()) => {
                Trouble::Shrank
            }
            Text::Whole(_) => trouble,
        })?;
        match layout {
            Layout::Rows(dialect) => {
                let has_solutions = dialect.rows().has_solutions();
                let file = FileInfo {
                    head,
                    words,
                    doubt,
                    ..self.info(Shape::Rows(dialect), has_solutions, mapping)
                };
                self.opened(file, |file, send| {
                    text.each_chunk(plan, file, row_bytes, |chunk, bytes| {
                        send(Part::new(file, Source::Chunk(chunk)).into(), bytes)
                    })
                })
            }
            Layout::Grids => {
                let has_solutions = grids::has_solutions(text.sample(length).0);
                let file = FileInfo {
                    head,
                    ..self.info(Shape::Parsed(Format::Grids), has_solutions, mapping)
                };
                self.packed(file, |file, packer| {
                    let mut reader = grids::Reader::new(&file.head);
                    let result = text.each_chunk(plan, file, row_bytes, |mut chunk, bytes| {
                        chunk.align();
                        packer.count_bytes(bytes);
                        reader.read(chunk.text(), packer)
                    });
                    let result = result.map_err(|trouble| trouble.at(reader.line()));
                    result.and(reader.finish(packer))
                })
            }
            Layout::Json | Layout::Xml => {
                let (document, uncounted) = match &mut text {
                    Text::Whole(bytes) => (Cow::Borrowed(&**bytes), bytes.len() as u64),
                    Text::Stream(stream) => (Cow::Owned(stream.take_document()?), 0),
                };
                if document.len() > DOCUMENT_LIMIT {
                    return Err(Trouble::DocumentTooLarge
                        .at(count_line_ends(&document[..DOCUMENT_LIMIT]) + 1));
                }
                let document = if mapping.is_some() {
                    Cow::Owned(document.into_owned())
                } else {
                    document
                };
                if mapping.is_some_and(|mapping| mapping.has_shrunk()) {
                    return Err(Trouble::Shrank);
                }
                if matches!(layout, Layout::Xml) {
                    self.xml(&document, uncounted)
                } else {
                    self.json(&document, uncounted)
                }
            }
        }
    }

    fn json(&mut self, text: &[u8], uncounted: u64) -> Result<(), Trouble> {
        let plan = self.plan;
        json::read(text, &plan.hints, |mut document| {
            let (words, doubt) = (std::mem::take(&mut document.words), document.doubt.take());
            let file = FileInfo {
                words,
                doubt,
                ..self.info(Shape::Parsed(Format::Json), document.has_solutions(), None)
            };
            self.packed(file, |_, packer| {
                document
                    .pack(plan.extras, packer)
                    .map(|()| packer.count_bytes(uncounted))
            })
        })
    }

    fn xml(&mut self, text: &[u8], uncounted: u64) -> Result<(), Trouble> {
        if !xml::has_games(text) {
            return Err(Trouble::NoEntries("this XML has no OpenSudoku games"));
        }
        let file = self.info(Shape::Parsed(Format::Xml), false, None);
        self.packed(file, |_, packer| {
            xml::read(text, packer).map(|()| packer.count_bytes(uncounted))
        })
    }

    #[cfg(feature = "parquet")]
    fn parquet(&mut self, store: crate::input::Store) -> Result<(), Trouble> {
        let (table, notes) = (
            crate::format::parquet::Table::open(store, &self.plan.hints)?,
            self.plan.notes,
        );
        let file = self.info(
            Shape::Parquet(table.clone()),
            table.solution.is_some(),
            None,
        );
        self.opened(
            FileInfo {
                words: table.words.clone(),
                doubt: table.doubt.clone(),
                ..file
            },
            |file, send| {
                let mut groups = table
                    .row_groups(notes)
                    .take_while(|_| !file.abandoned.load(Ordering::Relaxed));
                groups.try_for_each(|(group, bytes)| {
                    send(Part::new(file, Source::RowGroup(group)).into(), bytes)
                })
            },
        )
    }

    #[cfg(not(feature = "parquet"))]
    fn parquet(&mut self, _: crate::input::Store) -> Result<(), Trouble> {
        Err(Trouble::NeedsFeature("Parquet", "parquet"))
    }
}
