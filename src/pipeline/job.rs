//! What moves through the pipeline.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use super::batch::{Batch, Record};
use super::table::Keys;
use crate::error::Trouble;
use crate::format::{Dialect, Format, Head, Parcel};
use crate::input::{Chunk, Mapping, Name};
use crate::place::Place;

/// Part of a large file, or many small ones.
#[derive(Default)]
pub(super) struct Job<'a> {
    pub(super) pieces: Vec<Piece<'a>>,
    /// The bytes of input read by its end.
    pub(super) progress: u64,
}

impl<'a> Job<'a> {
    pub(super) fn parts(&mut self) -> impl Iterator<Item = &mut Part<'a>> {
        self.pieces.iter_mut().filter_map(|piece| {
            if let Piece::Part(part) = piece {
                Some(&mut **part)
            } else {
                None
            }
        })
    }

    /// Moves the pieces after `index` to a new job, behind `rest`.
    pub(super) fn split_after(&mut self, index: usize, rest: Part<'a>) -> Self {
        let pieces = std::iter::once(rest.into())
            .chain(self.pieces.drain(index + 1..))
            .collect();
        Self {
            pieces,
            progress: self.progress,
        }
    }
}

/// A file is an `Open`, its parts and a `Close`, or else one `Unread`.
pub(super) enum Piece<'a> {
    /// A whole file, which a worker turns into the other pieces.
    Small(Name, Vec<u8>),
    Open(Arc<FileInfo>),
    Part(Box<Part<'a>>),
    Close(Arc<FileInfo>, Option<Trouble>),
    Unread(Name, Trouble),
    EndOfInput(Name),
}

impl<'a> From<Part<'a>> for Piece<'a> {
    fn from(part: Part<'a>) -> Self {
        Self::Part(Box::new(part))
    }
}

pub(crate) struct FileInfo {
    pub(crate) name: Name,
    pub(crate) shape: Shape,
    pub(crate) head: Head,
    pub(crate) has_solutions: bool,
    pub(super) words: String,
    pub(super) doubt: Option<String>,
    /// One that only reading all of it raises.
    pub(super) afterthought: OnceLock<Option<String>>,
    pub(super) mapping: Option<Arc<Mapping>>,
    /// Set when nothing more of the file will be used, so that its reader can stop.
    pub(super) abandoned: AtomicBool,
}

pub(crate) enum Shape {
    Rows(Dialect),
    /// Grids, JSON or XML.
    Parsed(Format),
    #[cfg(feature = "parquet")]
    Parquet(Arc<crate::format::parquet::Table>),
}

impl Shape {
    pub(crate) fn format(&self) -> Format {
        match self {
            Self::Rows(dialect) => dialect.format(),
            Self::Parsed(format) => *format,
            #[cfg(feature = "parquet")]
            Self::Parquet(_) => Format::Parquet,
        }
    }
}

pub(super) enum Source<'a> {
    Chunk(Chunk<'a>),
    Parcel(Parcel),
    #[cfg(feature = "parquet")]
    RowGroup(crate::format::parquet::RowGroup),
}

/// A run of a file's entries.
pub(crate) struct Part<'a> {
    pub(crate) file: Arc<FileInfo>,
    pub(super) source: Source<'a>,
    pub(super) scanned: bool,
    pub(crate) batch: Batch,
    /// The lines and entries of the file that come before it, once it has been sequenced.
    pub(super) lines_before: u64,
    pub(crate) entries_before: u64,
    /// The text from a row that could not be read: its quoted field runs on into the next part, or
    /// there is `trouble`.
    pub(super) unfinished: Option<Chunk<'a>>,
    /// Why the file cannot be read beyond this part's entries.
    pub(super) trouble: Option<Trouble>,
    pub(super) keys: Keys,
    pub(crate) rendered: Rendered,
}

/// Output made in parallel, to be written in order.
#[derive(Default)]
pub(crate) struct Rendered {
    pub(crate) report: Vec<u8>,
    pub(crate) kept: Vec<u8>,
    pub(crate) rejects: Vec<u8>,
}

impl<'a> Part<'a> {
    pub(super) fn new(file: &Arc<FileInfo>, source: Source<'a>) -> Self {
        Self {
            file: file.clone(),
            source,
            scanned: false,
            batch: Batch::default(),
            lines_before: 0,
            entries_before: 0,
            unfinished: None,
            trouble: None,
            keys: Keys::default(),
            rendered: Rendered::default(),
        }
    }

    /// What the spans of its records refer to. A Parquet part keeps it only if all entries are listed.
    pub(crate) fn text(&self) -> &[u8] {
        match &self.source {
            Source::Chunk(chunk) => chunk.text(),
            Source::Parcel(parcel) => &parcel.text,
            #[cfg(feature = "parquet")]
            Source::RowGroup(_) => &[],
        }
    }

    #[inline]
    pub(crate) fn line(&self, record: &Record) -> Option<u64> {
        (self.file.shape.format() != Format::Parquet).then_some(self.lines_before + record.line + 1)
    }

    #[inline]
    pub(crate) fn entry(&self, record: &Record) -> u64 {
        self.entries_before + record.index + 1
    }

    pub(crate) fn place(&self, record: &Record) -> Place {
        Place {
            file: self.file.name.path.clone(),
            line: self.line(record),
            entry: self.entry(record),
        }
    }
}
