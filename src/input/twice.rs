//! Reads an input twice, even if it is a pipe.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::rc::Rc;

use tempfile::SpooledTempFile;

use super::walk::enlarge_pipe;
use super::{Input, Origin};

/// A recording moves to a temporary file at this size.
const IN_MEMORY: usize = 2 << 20;

impl<'a> Input<'a> {
    /// The input for a first reading, and a way to get it again once that is over. What the first
    /// takes from a pipe is recorded. With `takes_all`, that is all of it, and at once: the program
    /// behind a later pipe may not start before this one has been emptied.
    pub(crate) fn twice(self, takes_all: bool) -> (Self, impl FnOnce() -> Self) {
        let Self { name, origin } = self;
        let (first, second) = match origin.opened_if_special() {
            Origin::Path(path) => (Origin::Path(path.clone()), Origin::Path(path)),
            Origin::Slice(bytes) => (Origin::Slice(bytes), Origin::Slice(bytes)),
            Origin::File(file) => match duplicate_if_at_start(&file) {
                Some(duplicate) => (Origin::File(duplicate), Origin::File(file)),
                None => {
                    enlarge_pipe(&file);
                    recorded(Box::new(file), takes_all)
                }
            },
            Origin::Reader(reader) => recorded(reader, takes_all),
        };
        let first = Self {
            name: name.clone(),
            origin: first,
        };
        let again = move || {
            if let Origin::File(file) = &second {
                // Duplicates share their position. A file that has just told it can be rewound.
                let _ = (&*file).rewind();
            }
            Self {
                name,
                origin: second,
            }
        };
        (first, again)
    }
}

impl Origin<'_> {
    /// A named pipe gives its bytes to whoever opens it first.
    fn opened_if_special(self) -> Self {
        match &self {
            Self::Path(path)
                if path
                    .metadata()
                    .is_ok_and(|found| !found.is_file() && !found.is_dir()) =>
            {
                File::open(path).map_or(self, Self::File)
            }
            _ => self,
        }
    }
}

fn duplicate_if_at_start(mut file: &File) -> Option<File> {
    let is_at_start = file.metadata().ok()?.is_file() && file.stream_position().ok()? == 0;
    file.try_clone().ok().filter(|_| is_at_start)
}

fn recorded<'a>(source: Box<dyn Read + 'a>, takes_all: bool) -> (Origin<'a>, Origin<'a>) {
    let recording = Rc::new(RefCell::new(Recording {
        source,
        copy: SpooledTempFile::new(IN_MEMORY),
        length: 0,
        failure: None,
    }));
    let playback = |records: bool| Playback {
        recording: recording.clone(),
        position: 0,
        records,
    };
    if takes_all {
        // A failure is part of the recording.
        let _ = io::copy(&mut playback(true), &mut io::sink());
    }
    (
        Origin::Reader(Box::new(playback(true))),
        Origin::Reader(Box::new(playback(false))),
    )
}

struct Recording<'a> {
    source: Box<dyn Read + 'a>,
    copy: SpooledTempFile,
    length: u64,
    /// What came after the bytes of the copy, if not more bytes.
    failure: Option<io::Error>,
}

/// Reads the copy, and then goes on with the source.
struct Playback<'a> {
    recording: Rc<RefCell<Recording<'a>>>,
    position: u64,
    records: bool,
}

impl Recording<'_> {
    fn record(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.copy.seek(SeekFrom::End(0))?;
        self.copy.write_all(&buffer[..length])?;
        self.length += length as u64;
        Ok(length)
    }
}

impl Read for Playback<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let recording = &mut *self.recording.borrow_mut();
        let length = if self.position < recording.length {
            recording.copy.seek(SeekFrom::Start(self.position))?;
            (&mut recording.copy)
                .take(recording.length - self.position)
                .read(buffer)?
        } else if let Some(failure) = &recording.failure {
            return Err(io::Error::new(failure.kind(), failure.to_string()));
        } else if !self.records {
            recording.source.read(buffer)?
        } else {
            match recording.record(buffer) {
                Err(error) if error.kind() != io::ErrorKind::Interrupted => {
                    let kind = error.kind();
                    recording.failure = Some(error);
                    return Err(kind.into());
                }
                result => result?,
            }
        };
        self.position += length as u64;
        Ok(length)
    }
}
