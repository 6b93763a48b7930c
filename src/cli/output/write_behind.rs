//! Lets the disk work during a run, so that little is left to wait for at its end.

use std::fs::File;
use std::io::{self, Write};

const STEP_BYTES: usize = 8 << 20;

/// A file that will be synced.
pub(super) struct WrittenBehind {
    file: File,
    /// The bytes since the disk was last set to work.
    waiting: usize,
}

impl WrittenBehind {
    pub(super) fn new(file: File) -> Self {
        Self { file, waiting: 0 }
    }
}

impl Write for WrittenBehind {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.file.write(bytes)?;
        self.waiting += length;
        if self.waiting >= STEP_BYTES {
            self.waiting = 0;
            start_writing(&self.file);
        }
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Any failure shows again when the file is synced.
#[cfg(target_os = "linux")]
fn start_writing(file: &File) {
    use std::os::fd::AsRawFd;

    // SAFETY: the descriptor is open, and the call touches no memory.
    unsafe { libc::sync_file_range(file.as_raw_fd(), 0, 0, libc::SYNC_FILE_RANGE_WRITE) };
}

#[cfg(not(target_os = "linux"))]
fn start_writing(_: &File) {}
