//! Text that workers share, and the chunks that it is cut into.

use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, Weak};

use super::mapping::{Mapping, Window};
use crate::error::ENTRY_LIMIT;

#[derive(Clone)]
pub(crate) enum Backing<'a> {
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

impl From<Vec<u8>> for Backing<'_> {
    fn from(data: Vec<u8>) -> Self {
        Self::Owned(Arc::new(Buffer {
            data,
            home: Weak::new(),
        }))
    }
}

impl Deref for Backing<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Borrowed(bytes) => bytes,
            Self::Mapped(window) => window.all(),
            Self::Owned(buffer) => &buffer.data,
        }
    }
}

impl<'a> Backing<'a> {
    pub(crate) fn mapped(mapping: Arc<Mapping>) -> Self {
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
        mut self,
        start: usize,
        span: usize,
        size: impl Fn(usize) -> usize,
    ) -> impl Iterator<Item = Chunk<'a>> {
        let length = self.len();
        let mut at = start;
        // The end of the pages that the current window will release.
        let mut claimed = if self.mapping().is_some() { 0 } else { length };
        std::iter::from_fn(move || {
            if at >= length {
                return None;
            }
            if let Some(mapping) = self.mapping().filter(|_| at >= claimed).cloned() {
                let range = claimed..length.min((at / span + 1) * span);
                claimed = range.end;
                self = Self::Mapped(Arc::new(Window { mapping, range }));
            }
            let step = size(length - at);
            // Cutting at round positions keeps two workers out of the same huge page.
            let end = if step.is_power_of_two() {
                (at / step + 1) * step
            } else {
                at + step
            };
            let range = at..end.min(claimed);
            let edges = if at == start {
                Edges::LooseEnd
            } else {
                Edges::Loose
            };
            at = range.end;
            Some(Chunk {
                bytes: self.clone(),
                range,
                edges,
                is_last: at == length,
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
    bytes: Backing<'a>,
    range: Range<usize>,
    edges: Edges,
    /// Whether the file ends with this chunk.
    pub(crate) is_last: bool,
}

impl<'a> Chunk<'a> {
    pub(crate) fn new(bytes: Backing<'a>, range: Range<usize>, is_last: bool) -> Self {
        Self {
            bytes,
            range,
            edges: Edges::Exact,
            is_last,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.range.len()
    }

    pub(crate) fn text(&self) -> &[u8] {
        &self.bytes[self.range.clone()]
    }

    /// Moves each loose edge to the first cut that `cut_within` finds in a range from it.
    /// Neighbours do the same at the edge they share. A line without an end in reach is taken only
    /// far enough to be refused.
    pub(crate) fn align(&mut self, cut_within: impl Fn(&[u8], Range<usize>) -> Option<usize>) {
        let text = &*self.bytes;
        let Range { start, end } = self.range;
        let start = match std::mem::replace(&mut self.edges, Edges::Exact) {
            Edges::Exact => return,
            Edges::LooseEnd => Some(start),
            Edges::Loose => cut_within(text, start..end),
        };
        let Some(start) = start else {
            self.range = end..end;
            return;
        };
        let reach = text.len().min(end + ENTRY_LIMIT + 1);
        let end = cut_within(text, end..reach).unwrap_or(reach);
        self.range = start..end.max(start);
        if let Backing::Mapped(window) = &self.bytes {
            window.load(self.range.clone());
        }
    }

    /// Keeps the first `length` bytes and returns the rest.
    pub(crate) fn split_off(&mut self, length: usize) -> Self {
        let rest = self.range.start + length..self.range.end;
        let rest = Self::new(self.bytes.clone(), rest, std::mem::take(&mut self.is_last));
        self.range.end = rest.range.start;
        // An empty chunk lets go of the bytes, so that the rest can grow in place.
        if length == 0 {
            *self = Self::new(Backing::Borrowed(&[]), 0..0, false);
        }
        rest
    }

    /// This chunk followed by `next`, grown in place if nothing else shares it.
    pub(crate) fn join(mut self, next: &Self) -> Self {
        let mut data = self.take_unshared().unwrap_or_else(|| self.text().to_vec());
        data.truncate(self.range.len());
        data.extend_from_slice(next.text());
        let length = data.len();
        Self::new(data.into(), 0..length, next.is_last)
    }

    fn take_unshared(&mut self) -> Option<Vec<u8>> {
        match &mut self.bytes {
            Backing::Owned(buffer) if self.range.start == 0 => {
                Some(std::mem::take(&mut Arc::get_mut(buffer)?.data))
            }
            _ => None,
        }
    }
}
