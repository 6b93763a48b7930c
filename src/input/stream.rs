//! Cuts a stream into chunks of whole lines.

use std::io::{self, Read};
use std::sync::Arc;

use super::bytes::{Buffer, Bytes, Chunk, Spares};
use crate::error::{DOCUMENT_LIMIT, ENTRY_LIMIT, Trouble};
use crate::text::{count_line_ends, whole_lines};

pub(crate) struct Stream<'r> {
    reader: &'r mut dyn Read,
    /// The first `filled` bytes have been read and not yet handed on.
    buffer: Vec<u8>,
    filled: usize,
    spares: Arc<Spares>,
    /// How reading ended. An error waits here until the lines before it have been handed on.
    end: Option<io::Result<()>>,
    finished: bool,
}

impl<'r> Stream<'r> {
    pub(crate) fn new(reader: &'r mut dyn Read) -> Self {
        Self {
            reader,
            buffer: Vec::new(),
            filled: 0,
            spares: Arc::default(),
            end: None,
            finished: false,
        }
    }

    fn fill(&mut self, wanted: usize) {
        if self.end.is_none() && self.buffer.len() < wanted {
            self.buffer.reserve_exact(wanted - self.buffer.len());
            self.buffer.resize(wanted, 0);
        }
        while self.end.is_none() && self.filled < wanted {
            match self.reader.read(&mut self.buffer[self.filled..wanted]) {
                Ok(0) => self.end = Some(Ok(())),
                Ok(count) => self.filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.end = Some(Err(error)),
            }
        }
    }

    /// The next `length` bytes, or all that are left.
    pub(crate) fn peek(&mut self, length: usize) -> &[u8] {
        self.fill(length);
        &self.buffer[..self.filled.min(length)]
    }

    /// The error that ended reading, if one has.
    pub(crate) fn take_error(&mut self) -> io::Result<()> {
        self.end
            .as_mut()
            .map_or(Ok(()), |end| std::mem::replace(end, Ok(())))
    }

    pub(crate) fn skip(&mut self, length: usize) {
        self.buffer.copy_within(length..self.filled, 0);
        self.filled -= length;
    }

    /// About `size` bytes of whole lines.
    pub(crate) fn next_chunk<'a>(&mut self, size: usize) -> Result<Option<Chunk<'a>>, Trouble> {
        if self.finished {
            return Ok(self.take_error().map(|()| None)?);
        }
        let mut wanted = size.max(self.filled + 1);
        let length = loop {
            self.fill(wanted);
            let whole = whole_lines(&self.buffer[..self.filled]);
            self.finished = self.end.is_some();
            match self.end {
                Some(Err(_)) => break whole,
                Some(Ok(())) => break self.filled,
                None if whole > 0 => break whole,
                None if self.filled > ENTRY_LIMIT + 1 => return Err(Trouble::EntryTooLong),
                None => wanted = (wanted + wanted.min(1 << 20)).min(ENTRY_LIMIT + 2),
            }
        };
        let spare = self
            .spares
            .lock()
            .ok()
            .and_then(|mut spares| spares.pop())
            .unwrap_or_default();
        let data = std::mem::replace(&mut self.buffer, spare);
        let rest = &data[length..self.filled];
        self.filled = rest.len();
        self.buffer.resize(self.buffer.len().max(rest.len()), 0);
        self.buffer[..rest.len()].copy_from_slice(rest);
        let home = if data.len() <= 2 * size {
            Arc::downgrade(&self.spares)
        } else {
            Default::default()
        };
        Ok(Some(Chunk::new(
            Bytes::Owned(Arc::new(Buffer { data, home })),
            0..length,
            self.finished,
        )))
    }

    /// Everything that is left, for the formats that are read whole.
    pub(crate) fn take_document(&mut self) -> Result<Vec<u8>, Trouble> {
        while self.end.is_none() && self.filled <= DOCUMENT_LIMIT {
            self.fill(self.filled + (self.filled / 8).max(1 << 20));
        }
        self.buffer.truncate(self.filled);
        self.take_error()
            .map_err(|error| Trouble::from(error).at(count_line_ends(&self.buffer) + 1))?;
        self.filled = 0;
        Ok(std::mem::take(&mut self.buffer))
    }
}
