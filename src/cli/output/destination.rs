//! One output, whatever kind of thing its path names.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use same_file::{Handle, is_same_file};

use super::compression::Encoder;
use super::pending::{Pending, Published};
use super::write_behind::WrittenBehind;
use crate::cli::options::standard_stream;

const BUFFER_BYTES: usize = 64 << 10;
/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

/// Standard output, a device or pipe, or a file that is to replace its path.
pub struct Destination {
    name: String,
    writer: Encoder<BufWriter<Box<dyn Write + Send>>>,
    /// `None` if it is written directly.
    pending: Option<Pending>,
    is_terminal: bool,
}

impl Destination {
    /// `-` is standard output. `threads` may compress it, where zero means one for each core.
    pub fn open(path: &Path, threads: usize) -> anyhow::Result<Self> {
        let name = display_name(path);
        let opened = Opened::at(path).with_context(|| cannot_write(&name))?;
        let buffered = BufWriter::with_capacity(BUFFER_BYTES, opened.writer);
        Ok(Self {
            name,
            writer: Encoder::for_name(path, buffered, threads)?,
            pending: opened.pending,
            is_terminal: opened.is_terminal,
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

    /// Makes all the outputs complete, and only then gives them their names. If one cannot get its
    /// name, the old files are put back.
    pub fn commit_all(outputs: Vec<Self>) -> anyhow::Result<()> {
        let mut files = Vec::new();
        for output in outputs {
            let name = output.name.clone();
            let pending = output.complete().with_context(|| cannot_write(&name))?;
            files.extend(pending.map(|pending| (name, pending)));
        }
        let mut published = Vec::new();
        let result = publish_all(files, &mut published);
        if result.is_err() {
            published.into_iter().rev().for_each(Published::undo);
        }
        result
    }

    fn complete(self) -> io::Result<Option<Pending>> {
        self.writer.finish()?.flush()?;
        if let Some(pending) = &self.pending {
            pending.sync()?;
        }
        Ok(self.pending)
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

fn publish_all(
    files: Vec<(String, Pending)>,
    published: &mut Vec<Published>,
) -> anyhow::Result<()> {
    let has_several = files.len() > 1;
    for (name, pending) in files {
        // `a.txt` and `A.TXT` may be one name, which shows only once the first of them exists.
        let mut earlier = published.iter().map(|file| &file.target);
        if earlier.any(|earlier| is_same_file(earlier, &pending.target).unwrap_or(false)) {
            bail!("two outputs would both go to {name}; name another file for one of them");
        }
        let file = pending.publish(has_several);
        published.push(file.with_context(|| cannot_write(&name))?);
    }
    Ok(())
}

/// What a path has been opened as.
struct Opened {
    writer: Box<dyn Write + Send>,
    pending: Option<Pending>,
    is_terminal: bool,
}

impl Opened {
    fn at(path: &Path) -> io::Result<Self> {
        if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(ErrorKind::IsADirectory.into());
        }
        if path == standard_stream() {
            return Self::standard_output();
        }
        let old = fs::metadata(path).ok();
        if let Some(target) = resolve(path)?
            && old.as_ref().is_none_or(Metadata::is_file)
        {
            let pending = Pending::create(target)?;
            return Ok(Self {
                writer: Box::new(WrittenBehind::new(pending.file.try_clone()?)),
                pending: Some(pending),
                is_terminal: false,
            });
        }
        // Standard output is not opened again under another name, since that would lose its position.
        if path == Path::new("/dev/stdout") {
            return Self::standard_output();
        }
        let file = File::options().append(true).open(path)?;
        let handle = Handle::from_file(file.try_clone()?);
        if handle.is_ok_and(|handle| Handle::stdout().is_ok_and(|stdout| stdout == handle)) {
            return Self::standard_output();
        }
        Ok(Self::direct(file))
    }

    fn direct(writer: impl Write + IsTerminal + Send + 'static) -> Self {
        Self {
            is_terminal: writer.is_terminal(),
            writer: Box::new(writer),
            pending: None,
        }
    }

    /// A descriptor of its own has no line buffer.
    #[cfg(unix)]
    fn standard_output() -> io::Result<Self> {
        use std::os::fd::AsFd;
        let descriptor = io::stdout().as_fd().try_clone_to_owned()?;
        Ok(Self::direct(File::from(descriptor)))
    }

    /// The standard library converts text for a Windows console.
    #[cfg(not(unix))]
    fn standard_output() -> io::Result<Self> {
        Ok(Self::direct(io::stdout()))
    }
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
