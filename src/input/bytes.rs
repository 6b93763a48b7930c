//! Text that workers share, and the chunks that it is cut into.

use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, Weak};

use super::mapping::{Mapping, Window};
use crate::error::ENTRY_LIMIT;
use crate::text::past_line_end;

#[derive(Clone)]
pub(crate) enum Bytes<'a> {
    Borrowed(&'a [u8]),
    Mapped(Arc<Window>),
    Owned(Arc<Buffer>),
}

/// Buffers that a stream can fill again, which spares it page faults and zeroing.
pub(super) type Spares = Mutex<Vec<Vec<u8>>>;

pub(crate) struct Buffer {
    pub(super) data: Vec<u8>,
    pub(super) home: Weak<Spares>,
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Some(Ok(mut spares)) = self.home.upgrade().as_deref().map(Mutex::lock) {
            spares.push(std::mem::take(&mut self.data));
        }
    }
}

impl From<Vec<u8>> for Bytes<'_> {
    fn from(data: Vec<u8>) -> Self {
        Self::Owned(Arc::new(Buffer {
            data,
            home: Weak::new(),
        }))
    }
}

impl Deref for Bytes<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Borrowed(bytes) => bytes,
            Self::Mapped(window) => window.all(),
            Self::Owned(buffer) => &buffer.data,
        }
    }
}

impl<'a> Bytes<'a> {
    pub(super) fn mapped(mapping: Arc<Mapping>) -> Self {
        Self::Mapped(Arc::new(Window {
            mapping,
            range: 0..0,
        }))
    }

    pub(crate) fn mapping(&self) -> Option<&Arc<Mapping>> {
        match self {
            Self::Mapped(window) => Some(&window.mapping),
            _ => None,
        }
    }

    /// Cuts the text from `start` on into chunks, without reading it: each worker finds its own
    /// chunk's line ends. `size` gives a chunk's size from the bytes that are left. Mapped pages are
    /// released `span` bytes at a time, since each release interrupts every core.
    pub(crate) fn cut(
        self,
        start: usize,
        span: usize,
        size: impl Fn(usize) -> usize,
    ) -> impl Iterator<Item = Chunk<'a>> {
        let (length, mut at, mut claimed, mut bytes) = (self.len(), start, 0, self);
        std::iter::from_fn(move || {
            if at >= length {
                return None;
            }
            if let (true, Some(mapping)) = (at >= claimed, bytes.mapping()) {
                let range = claimed..length.min((at / span + 1) * span);
                claimed = range.end;
                bytes = Self::Mapped(Arc::new(Window {
                    mapping: mapping.clone(),
                    range,
                }));
            }
            let step = size(length - at);
            // Cutting at round positions keeps two workers out of the same huge page.
            let end = if step.is_power_of_two() {
                (at / step + 1) * step
            } else {
                at + step
            };
            let range = at..end.min(if claimed > at { claimed } else { length });
            let edges = if at == start {
                Edges::LooseEnd
            } else {
                Edges::Loose
            };
            at = range.end;
            Some(Chunk {
                bytes: bytes.clone(),
                range,
                edges,
                last: at == length,
            })
        })
    }
}

/// Which ends of a chunk are still to be moved to a line start.
#[derive(Clone, Copy, PartialEq)]
enum Edges {
    Exact,
    LooseEnd,
    Loose,
}

/// Whole lines of a file.
pub(crate) struct Chunk<'a> {
    bytes: Bytes<'a>,
    range: Range<usize>,
    edges: Edges,
    /// Whether the file ends with this chunk.
    pub(crate) last: bool,
}

impl<'a> Chunk<'a> {
    pub(crate) fn new(bytes: Bytes<'a>, range: Range<usize>, last: bool) -> Self {
        Self {
            bytes,
            range,
            edges: Edges::Exact,
            last,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.range.len()
    }

    pub(crate) fn text(&self) -> &[u8] {
        &self.bytes[self.range.clone()]
    }

    /// Moves each loose edge past the next line end. Neighbours do the same at the edge they share.
    /// A line without an end in reach is taken only far enough to be refused.
    pub(crate) fn align(&mut self) {
        let (text, Range { start, end }) = (&*self.bytes, self.range.clone());
        let next_line = |from: usize, to: usize| {
            memchr::memchr2(b'\n', b'\r', &text[from..to]).map(|at| past_line_end(text, from + at))
        };
        let start = match std::mem::replace(&mut self.edges, Edges::Exact) {
            Edges::Exact => return,
            Edges::LooseEnd => Some(start),
            Edges::Loose => next_line(start, end),
        };
        let reach = text.len().min(end + ENTRY_LIMIT + 1);
        self.range = start.map_or(end..end, |start| {
            start..next_line(end, reach).unwrap_or(reach)
        });
        // A prefetch of a page that is not yet mapped does nothing. Linux maps 64 KiB for each fault.
        if self.bytes.mapping().is_some() {
            std::hint::black_box(
                self.text()
                    .iter()
                    .step_by(64 << 10)
                    .fold(0, |any, byte| any | byte),
            );
        }
    }

    /// Keeps the first `length` bytes and returns the rest.
    pub(crate) fn split_off(&mut self, length: usize) -> Self {
        let rest = self.range.start + length..self.range.end;
        self.range.end = rest.start;
        let bytes = if length == 0 {
            std::mem::replace(&mut self.bytes, Bytes::Borrowed(&[]))
        } else {
            self.bytes.clone()
        };
        self.range = if length == 0 {
            0..0
        } else {
            self.range.clone()
        };
        Self::new(bytes, rest, std::mem::take(&mut self.last))
    }

    /// This chunk followed by `next`, grown in place if nothing else shares it.
    pub(crate) fn join(mut self, next: &Self) -> Self {
        let alone = match &mut self.bytes {
            Bytes::Owned(buffer) if self.range.start == 0 => {
                Arc::get_mut(buffer).map(|b| std::mem::take(&mut b.data))
            }
            _ => None,
        };
        let mut data = alone.unwrap_or_else(|| self.text().to_vec());
        data.truncate(self.range.len());
        data.extend_from_slice(next.text());
        let length = data.len();
        Self::new(data.into(), 0..length, next.last)
    }
}
