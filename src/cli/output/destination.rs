//! One output, whatever kind of thing its path names.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::compression::Encoder;
use super::pending::Pending;
use super::write_behind::WrittenBehind;
use crate::cli::options::standard_stream;

const BUFFER_BYTES: usize = 64 << 10;
/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

/// Standard output, a device or pipe, or a file that is to replace its path.
pub struct Destination {
    name: String,
    writer: Encoder<BufWriter<WrittenBehind>>,
    /// `None` if it is written directly.
    pending: Option<Pending>,
    is_terminal: bool,
}

/// An output that has all its bytes, and lacks only its name.
struct Complete {
    name: String,
    file: File,
    pending: Option<Pending>,
}

impl Destination {
    /// `-` is standard output. `threads` may compress it, where zero means one for each core.
    pub fn open(path: &Path, threads: usize) -> anyhow::Result<Self> {
        let name = display_name(path);
        let (file, pending) = create(path).with_context(|| cannot_write(&name))?;
        let is_terminal = file.is_terminal();
        let file = WrittenBehind::new(file, pending.is_some());
        let writer =
            Encoder::for_name(path, BufWriter::with_capacity(BUFFER_BYTES, file), threads)?;
        Ok(Self {
            name,
            writer,
            pending,
            is_terminal,
        })
    }

    /// Writes a command's whole result to standard output.
    pub fn print(text: &str) -> anyhow::Result<()> {
        let mut output = Self::open(standard_stream(), 1)?;
        output.write_all(text.as_bytes())?;
        output.commit()
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Whether nothing appears unless it is committed.
    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    /// The name that the file has while it is being written, if it has one.
    pub(super) fn temporary_path(&self) -> Option<&Path> {
        self.pending.as_ref()?.temporary_path()
    }

    pub fn commit(self) -> anyhow::Result<()> {
        Self::commit_all(vec![self])
    }

    /// Makes all the outputs complete, and only then gives any of them its name.
    pub fn commit_all(outputs: Vec<Self>) -> anyhow::Result<()> {
        let mut completed = Vec::new();
        for output in outputs {
            let context = cannot_write(&output.name);
            completed.push(output.complete().context(context)?);
        }
        for output in completed {
            if let Some(pending) = output.pending {
                let published = pending.publish(&output.file);
                published.with_context(|| cannot_write(&output.name))?;
            }
        }
        Ok(())
    }

    fn complete(self) -> io::Result<Complete> {
        let file = self.writer.finish()?.into_inner()?.file;
        if self.pending.is_some() {
            file.sync_data()?;
        }
        Ok(Complete {
            name: self.name,
            file,
            pending: self.pending,
        })
    }

    fn with_name(&self, error: &io::Error) -> io::Error {
        let message = format!("{}: {error}", cannot_write(&self.name));
        io::Error::new(error.kind(), message)
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.writer.write(bytes);
        written.map_err(|error| self.with_name(&error))
    }

    fn flush(&mut self) -> io::Result<()> {
        // Nobody can be reading a pending file, so it is flushed only at the end.
        if self.is_pending() {
            return Ok(());
        }
        self.writer.flush().map_err(|error| self.with_name(&error))
    }
}

/// What messages call the output at this path.
pub(super) fn display_name(path: &Path) -> String {
    if path == standard_stream() {
        "standard output".into()
    } else {
        path.display().to_string()
    }
}

fn cannot_write(name: &str) -> String {
    format!("cannot write {name}")
}

fn create(path: &Path) -> io::Result<(File, Option<Pending>)> {
    if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(ErrorKind::IsADirectory.into());
    }
    if path == standard_stream() {
        return Ok((standard_output()?, None));
    }
    let old = fs::metadata(path).ok();
    if let Some(target) = resolve(path)?
        && old.as_ref().is_none_or(Metadata::is_file)
    {
        let (file, pending) = Pending::create(target, old.as_ref())?;
        return Ok((file, Some(pending)));
    }
    Ok((open_directly(path, old.as_ref())?, None))
}

/// Opens a device, a pipe or a descriptor. Standard output is not opened again under another name,
/// since that would lose its position.
fn open_directly(path: &Path, metadata: Option<&Metadata>) -> io::Result<File> {
    if let Some(metadata) = metadata
        && let Ok(stdout) = standard_output()
        && let Ok(stdout_metadata) = stdout.metadata()
        && is_same_file(metadata, &stdout_metadata)
    {
        return Ok(stdout);
    }
    File::options().append(true).open(path)
}

/// Standard output without Rust's line buffer.
#[cfg(unix)]
fn standard_output() -> io::Result<File> {
    use std::os::fd::AsFd;
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}

#[cfg(windows)]
fn standard_output() -> io::Result<File> {
    use std::os::windows::io::AsHandle;
    Ok(io::stdout().as_handle().try_clone_to_owned()?.into())
}

/// The path that writing to `path` would write, following links even to a file that is not there
/// yet. `None` if it leads to an open descriptor, as `/dev/stdout` does.
pub(super) fn resolve(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let folder = match path.parent() {
            Some(parent) if parent != Path::new("") => parent.canonicalize()?,
            _ => Path::new(".").canonicalize()?,
        };
        if folder == Path::new("/dev/fd") || folder.starts_with("/proc") {
            return Ok(None);
        }
        let Ok(link) = fs::read_link(&path) else {
            let name = path.file_name().ok_or(ErrorKind::IsADirectory)?;
            return Ok(Some(folder.join(name)));
        };
        path = folder.join(link);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

#[cfg(unix)]
pub(super) fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    a.dev() == b.dev() && a.ino() == b.ino()
}

#[cfg(not(unix))]
pub(super) fn is_same_file(_: &Metadata, _: &Metadata) -> bool {
    false
}
