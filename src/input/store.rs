//! Input that must be read out of order: zip and Parquet keep their index at the end.

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;

/// A file that any number of threads can read at their own positions.
#[derive(Clone)]
#[cfg_attr(not(any(feature = "archives", feature = "parquet")), expect(dead_code))]
pub(crate) struct Store {
    pub(crate) file: Arc<File>,
    pub(crate) length: u64,
}

impl Store {
    /// Uses `file` if there is one. Otherwise copies `reader` to a temporary file without a name.
    pub(super) fn new(file: Option<&File>, reader: &mut dyn Read) -> io::Result<Self> {
        let file = match file {
            Some(file) => file.try_clone()?,
            None => {
                let explain = |error: io::Error| {
                    io::Error::other(format!("cannot make a temporary copy: {error}"))
                };
                let mut spool =
                    io::BufWriter::with_capacity(1 << 18, tempfile::tempfile().map_err(explain)?);
                io::copy(reader, &mut spool)?;
                spool
                    .into_inner()
                    .map_err(|error| explain(error.into_error()))?
            }
        };
        Ok(Self {
            length: file.metadata()?.len(),
            file: Arc::new(file),
        })
    }

    #[cfg(feature = "parquet")]
    pub(crate) fn reader_at(&self, position: u64) -> impl Read + Send + use<> {
        struct At(Arc<File>, u64);
        impl Read for At {
            fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
                #[cfg(unix)]
                let count = std::os::unix::fs::FileExt::read_at(&*self.0, buffer, self.1)?;
                #[cfg(windows)]
                let count = std::os::windows::fs::FileExt::seek_read(&*self.0, buffer, self.1)?;
                self.1 += count as u64;
                Ok(count)
            }
        }
        At(self.file.clone(), position)
    }
}
