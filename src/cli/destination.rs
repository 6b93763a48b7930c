//! Outputs that appear whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::packing::Packing;
use super::process::remove_if_killed;

/// Standard output, a device or pipe, or a file that is to replace its path.
pub struct Destination {
    name: String,
    writer: Packing<BufWriter<File>>,
    pending: Option<Pending>,
}

/// A file that is not yet under its name.
struct Pending {
    target: PathBuf,
    /// `None` while it has no name at all, in which case even SIGKILL leaves nothing behind.
    temporary: Option<tempfile::TempPath>,
}

impl Destination {
    /// `None` and `-` are standard output.
    pub fn open(path: Option<&Path>) -> anyhow::Result<Self> {
        let path = path.filter(|path| *path != Path::new("-"));
        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        let (file, pending) = path
            .map_or_else(|| Ok((standard_output()?, None)), create)
            .with_context(|| format!("cannot write {name}"))?;
        Ok(Self {
            name,
            writer: Packing::new(path, BufWriter::with_capacity(64 << 10, file))?,
            pending,
        })
    }

    /// The name that the file has while it is being written, if it has one.
    pub fn temporary_path(&self) -> Option<&Path> {
        self.pending.as_ref()?.temporary.as_deref()
    }

    /// Makes all the outputs complete, and only then gives any of them its name.
    pub fn commit_all(outputs: impl IntoIterator<Item = Self>) -> anyhow::Result<()> {
        let complete = |Self {
                            name,
                            writer,
                            pending,
                        }| {
            let finish = || {
                let file = writer
                    .finish()?
                    .into_inner()
                    .map_err(io::IntoInnerError::into_error)?;
                pending
                    .as_ref()
                    .map_or(Ok(()), |_| file.sync_data())
                    .map(|()| file)
            };
            anyhow::Ok((
                finish().with_context(|| format!("cannot write {name}"))?,
                pending,
                name,
            ))
        };
        for (file, pending, name) in outputs
            .into_iter()
            .map(complete)
            .collect::<Result<Vec<_>, _>>()?
        {
            pending
                .map_or(Ok(()), |pending| pending.publish(&file))
                .with_context(|| format!("cannot write {name}"))?;
        }
        Ok(())
    }

    /// Writes a whole small output.
    pub fn save(path: Option<&Path>, bytes: &[u8]) -> anyhow::Result<()> {
        let mut output = Self::open(path)?;
        output.write_all(bytes)?;
        Self::commit_all([output])
    }

    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.name))
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| self.named(error))
    }

    /// Nobody can be reading a pending file, so it is flushed only at the end.
    fn flush(&mut self) -> io::Result<()> {
        if self.pending.is_some() {
            Ok(())
        } else {
            self.writer.flush().map_err(|error| self.named(error))
        }
    }
}

/// Standard output without Rust's line buffer.
fn standard_output() -> io::Result<File> {
    #[cfg(unix)]
    return Ok(std::os::fd::AsFd::as_fd(&io::stdout())
        .try_clone_to_owned()?
        .into());
    #[cfg(windows)]
    return Ok(std::os::windows::io::AsHandle::as_handle(&io::stdout())
        .try_clone_to_owned()?
        .into());
}

/// The path that writing to `path` would write, following links even to a file that is not there yet.
/// `None` if it leads to an open descriptor, as `/dev/stdout` does.
pub fn resolve(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        let folder = path
            .parent()
            .filter(|folder| *folder != Path::new(""))
            .unwrap_or(Path::new("."))
            .canonicalize()?;
        if folder == Path::new("/dev/fd") || folder.starts_with("/proc") {
            return Ok(None);
        }
        match fs::read_link(&path) {
            Ok(link) => path = folder.join(link),
            Err(_) => {
                return Ok(Some(
                    folder.join(path.file_name().ok_or(ErrorKind::IsADirectory)?),
                ));
            }
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn create(path: &Path) -> io::Result<(File, Option<Pending>)> {
    let old = fs::metadata(path).ok();
    if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(ErrorKind::IsADirectory.into());
    }
    let Some(target) = resolve(path)?.filter(|_| old.as_ref().is_none_or(Metadata::is_file)) else {
        let own = standard_output().ok().filter(|own| {
            own.metadata()
                .ok()
                .zip(old)
                .is_some_and(|(a, b)| is_same_file(&a, &b))
        });
        return Ok((
            own.map_or_else(|| File::options().append(true).open(path), Ok)?,
            None,
        ));
    };
    if old.is_some() {
        // Replacing a file needs no right to write it, but should.
        File::options().write(true).open(&target)?;
    }
    let (file, temporary) = match unnamed::create(folder_of(&target)) {
        Some(file) => (file, None),
        None => {
            beside(&target, |name| File::create_new(name)).map(|(file, name)| (file, Some(name)))?
        }
    };
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let _ = std::os::unix::fs::fchown(&file, Some(old.uid()), Some(old.gid()));
        }
        file.set_permissions(old.permissions())?;
    }
    Ok((file, Some(Pending { target, temporary })))
}

fn folder_of(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

/// Makes something under a fresh hidden name in the target's folder, and so on its file system.
fn beside<T>(
    target: &Path,
    make: impl Fn(&Path) -> io::Result<T>,
) -> io::Result<(T, tempfile::TempPath)> {
    let guarded = |name: &Path| {
        remove_if_killed(name);
        make(name)
    };
    Ok(tempfile::Builder::new()
        .prefix(".sudoku-sieve-")
        .rand_bytes(12)
        .make_in(folder_of(target), guarded)?
        .into_parts())
}

impl Pending {
    fn publish(self, file: &File) -> io::Result<()> {
        let temporary = match self.temporary {
            Some(temporary) => temporary,
            None if unnamed::link(file, &self.target).is_ok() => return Ok(()),
            // A link cannot replace a file, so it takes two steps.
            None => beside(&self.target, |name| unnamed::link(file, name))?.1,
        };
        Ok(temporary.persist(&self.target)?)
    }
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::ffi::CString;
    use std::os::fd::AsRawFd;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::OpenOptionsExt;

    use super::*;

    fn handle(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }

    pub(super) fn create(folder: &Path) -> Option<File> {
        let file = File::options()
            .write(true)
            .custom_flags(libc::O_TMPFILE)
            .open(folder)
            .ok()?;
        fs::symlink_metadata(handle(&file)).is_ok().then_some(file)
    }

    pub(super) fn link(file: &File, name: &Path) -> io::Result<()> {
        let (from, to) = (
            CString::new(handle(file))?,
            CString::new(name.as_os_str().as_bytes())?,
        );
        // SAFETY: both are C strings that outlive the call.
        let result = unsafe {
            libc::linkat(
                libc::AT_FDCWD,
                from.as_ptr(),
                libc::AT_FDCWD,
                to.as_ptr(),
                libc::AT_SYMLINK_FOLLOW,
            )
        };
        if result == 0 {
            Ok(())
        } else {
            Err(io::Error::last_os_error())
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::*;

    pub(super) fn create(_: &Path) -> Option<File> {
        None
    }

    pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }
}

#[cfg(unix)]
pub fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

#[cfg(not(unix))]
pub fn is_same_file(_: &Metadata, _: &Metadata) -> bool {
    false
}
