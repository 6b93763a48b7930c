//! Reads the small files of a directory ahead of their turn, on several threads.
//!
//! Opening a file takes longer than checking a grid. Whatever is not a small text file, or cannot be
//! read, is left for the walk to open again in its turn.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::signature::Signature;
use super::unpack::read_start;
use super::{Name, SMALL};
use crate::pool::Relay;

/// The files that one thread reads at a time.
const BATCH: usize = 64;

pub(super) struct FoundFile {
    pub(super) name: Name,
    pub(super) path: PathBuf,
    /// All of it, if it has been read.
    pub(super) text: Option<Vec<u8>>,
}

pub(super) struct SmallFiles {
    batch: Vec<FoundFile>,
    relay: Relay<Vec<FoundFile>>,
}

impl SmallFiles {
    pub(super) fn new(threads: usize) -> Self {
        Self {
            batch: Vec::new(),
            relay: Relay::new(threads),
        }
    }

    /// Takes a regular file, and returns the earlier ones whose turn has come.
    pub(super) fn push(&mut self, name: Name, path: PathBuf) -> Vec<FoundFile> {
        self.batch.push(FoundFile {
            name,
            path,
            text: None,
        });
        if self.batch.len() < BATCH {
            return Vec::new();
        }
        let mut batch = std::mem::take(&mut self.batch);
        let earlier = self.relay.push(move || {
            for file in &mut batch {
                file.text = read_small_text(&file.path);
            }
            batch
        });
        earlier.unwrap_or_default()
    }

    /// All the files that have not been returned.
    pub(super) fn drain(&mut self) -> Vec<FoundFile> {
        let read = std::iter::from_fn(|| self.relay.pop()).flatten();
        read.chain(self.batch.drain(..)).collect()
    }
}

fn read_small_text(path: &Path) -> Option<Vec<u8>> {
    let mut file = File::open(path).ok()?;
    let length = file
        .metadata()
        .ok()
        .filter(|metadata| metadata.is_file())?
        .len();
    let text = (length <= SMALL as u64)
        .then(|| read_start(&mut file, Some(length)))?
        .ok()?;
    let is_whole_text =
        text.len() as u64 == length && matches!(Signature::of(&text), Signature::None);
    is_whole_text.then_some(text)
}
