//! Cuts a stream into chunks of whole lines.

use std::io::{self, Read};
use std::sync::{Arc, Weak};

use super::bytes::{Backing, Buffer, Chunk, Spares};
use crate::error::{DOCUMENT_LIMIT, ENTRY_LIMIT, ReadError};
use crate::text::{count_line_ends, whole_lines};

/// The buffer grows by at most this much while the end of a line is sought.
const GROWTH: usize = 1 << 20;

pub(crate) struct Stream<'r> {
    reader: &'r mut dyn Read,
    /// The first `filled` bytes have been read and not yet handed on.
    buffer: Vec<u8>,
    filled: usize,
    spares: Arc<Spares>,
    /// How reading ended. An error waits here until the lines before it have been handed on.
    end: Option<io::Result<()>>,
    is_finished: bool,
}

impl<'r> Stream<'r> {
    pub(crate) fn new(reader: &'r mut dyn Read) -> Self {
        Self {
            reader,
            buffer: Vec::new(),
            filled: 0,
            spares: Arc::default(),
            end: None,
            is_finished: false,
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
        match &mut self.end {
            Some(end) => std::mem::replace(end, Ok(())),
            None => Ok(()),
        }
    }

    pub(crate) fn skip(&mut self, length: usize) {
        self.buffer.copy_within(length..self.filled, 0);
        self.filled -= length;
    }

    /// About `size` bytes of whole lines. `last_cut` says where a text that goes on may be cut.
    pub(crate) fn next_chunk<'a>(
        &mut self,
        size: usize,
        last_cut: &dyn Fn(&[u8]) -> usize,
    ) -> Result<Option<Chunk<'a>>, ReadError> {
        if self.is_finished {
            self.take_error()?;
            return Ok(None);
        }
        let length = self.fill_to_cut(size, last_cut)?;
        self.is_finished = self.end.is_some();
        let spare = self.spares.lock().ok().and_then(|mut spares| spares.pop());
        let data = std::mem::replace(&mut self.buffer, spare.unwrap_or_default());
        let rest = &data[length..self.filled];
        self.filled = rest.len();
        self.buffer.resize(self.buffer.len().max(rest.len()), 0);
        self.buffer[..rest.len()].copy_from_slice(rest);
        // A buffer that has grown for one long line is not kept.
        let home = match data.len() <= 2 * size {
            true => Arc::downgrade(&self.spares),
            false => Weak::new(),
        };
        let bytes = Backing::Owned(Arc::new(Buffer { data, home }));
        Ok(Some(Chunk::new(bytes, 0..length, self.is_finished)))
    }

    /// Reads until the buffer can be cut, and returns where.
    fn fill_to_cut(
        &mut self,
        size: usize,
        last_cut: &dyn Fn(&[u8]) -> usize,
    ) -> Result<usize, ReadError> {
        let mut wanted = size.max(self.filled + 1);
        loop {
            self.fill(wanted);
            let text = &self.buffer[..self.filled];
            let is_over_limit = self.filled > ENTRY_LIMIT + 1;
            let length = match self.end {
                Some(Ok(())) => return Ok(self.filled),
                Some(Err(_)) => return Ok(whole_lines(text)),
                None if is_over_limit => whole_lines(text),
                None => last_cut(text),
            };
            if length > 0 {
                return Ok(length);
            }
            if is_over_limit {
                return Err(ReadError::EntryTooLong);
            }
            wanted = (wanted + wanted.min(GROWTH)).min(ENTRY_LIMIT + 2);
        }
    }

    /// Everything that is left, or a little more than a document may have.
    pub(crate) fn take_document(&mut self) -> Result<Vec<u8>, ReadError> {
        while self.end.is_none() && self.filled <= DOCUMENT_LIMIT {
            self.fill(self.filled + (self.filled / 8).max(GROWTH));
        }
        self.buffer.truncate(self.filled);
        if let Err(error) = self.take_error() {
            return Err(ReadError::from(error).at(count_line_ends(&self.buffer) + 1));
        }
        self.filled = 0;
        Ok(std::mem::take(&mut self.buffer))
    }
}
