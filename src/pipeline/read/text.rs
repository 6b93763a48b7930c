//! A text that is mapped, in memory, or still to come from a stream.

use std::sync::Arc;

use crate::error::{DOCUMENT_LIMIT, ReadError};
use crate::format::sample::Sample;
use crate::input::{Backing, Chunk, Mapping, Stream};
use crate::pipeline::plan::Plan;
use crate::text::count_line_ends;

/// Mapped pages are released at least this many bytes at a time.
const LEAST_RELEASE: usize = 8 << 20;

pub(super) enum Text<'a, 'r> {
    Whole(Backing<'a>),
    Stream(Stream<'r>),
}

/// How to cut a text into chunks.
pub(super) struct Cutting<'c> {
    pub(super) plan: &'c Plan,
    /// The bytes to leave out at the start.
    pub(super) skip: usize,
    /// About how long a row is.
    pub(super) row_bytes: usize,
    /// Where a stream's text may be cut, if more is to follow it.
    pub(super) last_cut: &'c dyn Fn(&[u8]) -> usize,
}

impl<'a> Text<'a, '_> {
    pub(super) fn mapping(&self) -> Option<Arc<Mapping>> {
        match self {
            Self::Whole(bytes) => bytes.mapping().cloned(),
            Self::Stream(_) => None,
        }
    }

    /// Up to `length` bytes from the start.
    pub(super) fn sample(&mut self, length: usize) -> Sample<'_> {
        let start = match self {
            Self::Whole(bytes) => bytes,
            Self::Stream(stream) => stream.peek(length + 1),
        };
        Sample {
            start: &start[..start.len().min(length)],
            is_whole: start.len() <= length,
        }
    }

    /// The failure of reading, if there was one. It is the true cause of whatever seems wrong with the text.
    pub(super) fn failure(&mut self) -> Result<(), ReadError> {
        match self {
            Self::Stream(stream) => Ok(stream.take_error()?),
            Self::Whole(bytes) if bytes.mapping().is_some_and(|m| m.has_shrunk()) => {
                Err(ReadError::Shrank)
            }
            Self::Whole(_) => Ok(()),
        }
    }

    /// Gives `take` each chunk, for as long as `take` says true.
    pub(super) fn each_chunk(
        self,
        cutting: &Cutting<'_>,
        mut take: impl FnMut(Chunk<'a>) -> Result<bool, ReadError>,
    ) -> Result<(), ReadError> {
        let Cutting {
            plan,
            skip,
            row_bytes,
            last_cut,
        } = *cutting;
        match self {
            Self::Whole(bytes) => {
                let release = (plan.threads.next_power_of_two() << 20).max(LEAST_RELEASE);
                for chunk in bytes.cut(skip, release, |left| plan.chunk_size(row_bytes, Some(left)))
                {
                    if !take(chunk)? {
                        break;
                    }
                }
            }
            Self::Stream(mut stream) => {
                stream.skip(skip);
                while let Some(chunk) =
                    stream.next_chunk(plan.chunk_size(row_bytes, None), last_cut)?
                {
                    if !take(chunk)? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// A copy of all of it, which cannot change as a mapped file can.
    pub(super) fn into_document(self) -> Result<Vec<u8>, ReadError> {
        let mapping = self.mapping();
        let mut document = Vec::new();
        match self {
            Self::Stream(mut stream) => document = stream.take_document()?,
            Self::Whole(bytes) => {
                document.reserve_exact(bytes.len().min(DOCUMENT_LIMIT + LEAST_RELEASE));
                for chunk in bytes.cut(0, LEAST_RELEASE, |_| LEAST_RELEASE) {
                    if document.len() <= DOCUMENT_LIMIT {
                        document.extend_from_slice(chunk.text());
                    }
                }
            }
        }
        if document.len() > DOCUMENT_LIMIT {
            let line = count_line_ends(&document[..DOCUMENT_LIMIT]) + 1;
            return Err(ReadError::DocumentTooLarge.at(line));
        }
        if mapping.is_some_and(|mapping| mapping.has_shrunk()) {
            return Err(ReadError::Shrank);
        }
        Ok(document)
    }
}
