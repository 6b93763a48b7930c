//! Finds the messages of Arrow IPC.
//!
//! The crate decodes them. Its readers would do that one after another, and not in the workers.

use std::collections::VecDeque;
use std::fmt::{Debug, Display};

use arrow_buffer::Buffer;
use arrow_ipc::root_as_message;

use crate::error::ReadError;
use crate::format::Format;
use crate::format::records::arrow::guard::{check_expansion, corrupt, read_bytes};
use crate::input::Store;

/// Stands before the length of a message, except in the oldest streams.
const CONTINUATION: u32 = u32::MAX;

pub(super) fn broken(why: impl Display) -> ReadError {
    corrupt(Format::Arrow, why)
}

/// For the error of a header or a footer. arrow-ipc does not export its type.
pub(super) fn unreadable(error: impl Debug) -> ReadError {
    match format!("{error:?}").as_str() {
        "DepthLimitReached" => {
            ReadError::Limit("its columns are nested deeper than the limit of 60 levels".into())
        }
        _ => broken("a header cannot be read"),
    }
}

pub(super) fn read(store: &Store, start: u64, length: u64) -> Result<Vec<u8>, ReadError> {
    read_bytes(Format::Arrow, store, start, length)
}

pub(super) fn unsigned(number: i64) -> Result<u64, ReadError> {
    u64::try_from(number).map_err(|_| broken("a length is negative"))
}

/// The messages that are still to be read.
#[derive(Clone)]
pub(super) enum IpcMessages {
    Listed { store: Store, starts: VecDeque<u64> },
    Stream { store: Store, next: u64 },
}

impl IpcMessages {
    pub(super) fn next(&mut self) -> Result<Option<Message>, ReadError> {
        match self {
            Self::Listed { store, starts } => match starts.pop_front() {
                Some(start) => Message::at(store, start).map(Some),
                None => Ok(None),
            },
            Self::Stream { store, next } => {
                if *next == store.length {
                    let what = "the Arrow stream is cut short, or was written without an end mark, which is not supported; close its writer";
                    return Err(ReadError::Unsupported(what.into()));
                }
                let message = Message::at(store, *next)?;
                *next = message.body_start + message.body_length;
                if !message.header.is_empty() {
                    return Ok(Some(message));
                }
                if *next < store.length {
                    return Err(broken(
                        "data follows its end, as when streams are joined end to end",
                    ));
                }
                Ok(None)
            }
        }
    }
}

/// A message whose body has not been read.
pub(super) struct Message {
    store: Store,
    /// Empty for the mark that ends a stream.
    header: Vec<u8>,
    body_start: u64,
    body_length: u64,
}

impl Message {
    fn at(store: &Store, start: u64) -> Result<Self, ReadError> {
        let mut position = start;
        let mut length = read_word(store, &mut position)?;
        if length == CONTINUATION {
            length = read_word(store, &mut position)?;
        }
        let mut message = Self {
            store: store.clone(),
            header: read(store, position, length.into())?,
            body_start: position + u64::from(length),
            body_length: 0,
        };
        if length > 0 {
            message.body_length = unsigned(message.header()?.bodyLength())?;
        }
        if message.body_length > store.length - message.body_start {
            return Err(broken("it claims more data than it has"));
        }
        Ok(message)
    }

    pub(super) fn header(&self) -> Result<arrow_ipc::Message<'_>, ReadError> {
        root_as_message(&self.header).map_err(unreadable)
    }

    pub(super) fn stored_bytes(&self) -> u64 {
        self.header.len() as u64 + self.body_length
    }

    pub(super) fn part_of_body(&self, start: u64, length: u64) -> Result<Buffer, ReadError> {
        if start.saturating_add(length) > self.body_length {
            return Err(broken("a batch claims more data than it has"));
        }
        read(&self.store, self.body_start + start, length).map(Buffer::from_vec)
    }

    /// Reads the body, whose buffers `batch` describes.
    pub(super) fn body(
        &self,
        batch: Option<arrow_ipc::RecordBatch<'_>>,
    ) -> Result<Buffer, ReadError> {
        let body = read(&self.store, self.body_start, self.body_length)?;
        if let Some(batch) = batch.filter(|batch| batch.compression().is_some()) {
            check_buffers(batch, &body)?;
        }
        Ok(Buffer::from_vec(body))
    }
}

fn read_word(store: &Store, position: &mut u64) -> Result<u32, ReadError> {
    let mut word = [0; 4];
    word.copy_from_slice(&read(store, *position, 4)?);
    *position += 4;
    Ok(u32::from_le_bytes(word))
}

/// Each compressed buffer begins with the size that it expands to, or -1 if it is stored as it is.
fn check_buffers(batch: arrow_ipc::RecordBatch<'_>, body: &[u8]) -> Result<(), ReadError> {
    let mut total: u64 = 0;
    for buffer in batch.buffers().into_iter().flatten() {
        let start = usize::try_from(buffer.offset()).unwrap_or(usize::MAX);
        let prefix = body.get(start..).and_then(<[u8]>::first_chunk);
        let Some(prefix) = prefix.filter(|_| buffer.length() > 0) else {
            continue;
        };
        let claimed = i64::from_le_bytes(*prefix).max(0).unsigned_abs();
        total = total.saturating_add(claimed);
        check_expansion(total, body.len() as u64)?;
    }
    Ok(())
}
