//! Temporary files in which the workers put bytes aside.
//!
//! The system lets one thread at a time write to a file, so there are as many as write at once.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use crate::input::Store;
use crate::pool::lock;

/// This many bytes need no file.
const IN_MEMORY: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Shelf {
    /// The files that nobody is writing to, with their lengths.
    free: Mutex<Vec<(Arc<File>, u64)>>,
    bytes: AtomicUsize,
}

pub(super) enum Shelved {
    InMemory(Vec<u8>),
    /// From this position to the store's end.
    InFile(Store, u64),
}

impl Shelf {
    pub(super) fn put(&self, bytes: Vec<u8>) -> io::Result<Shelved> {
        if self.bytes.fetch_add(bytes.len(), Ordering::Relaxed) + bytes.len() <= IN_MEMORY {
            return Ok(Shelved::InMemory(bytes));
        }
        let free = lock(&self.free).pop();
        let (file, start) = match free {
            Some(free) => free,
            None => (Arc::new(tempfile::tempfile()?), 0),
        };
        (&*file).write_all(&bytes)?;
        let end = start + bytes.len() as u64;
        lock(&self.free).push((file.clone(), end));
        Ok(Shelved::InFile(Store::unmapped(file, end), start))
    }

    /// Each file then goes with its last bytes, and so on a worker.
    pub(crate) fn close(&self) {
        lock(&self.free).clear();
    }
}

impl Shelved {
    pub(super) fn read(&self) -> io::Result<Vec<u8>> {
        match self {
            Self::InMemory(bytes) => Ok(bytes.clone()),
            Self::InFile(store, start) => {
                let mut bytes = vec![0; (store.length - start) as usize];
                store.reader_at(*start).read_exact(&mut bytes)?;
                Ok(bytes)
            }
        }
    }
}
