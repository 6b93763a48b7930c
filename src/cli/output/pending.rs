//! A file that gets its name only once it is complete.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::cli::process::remove_if_killed;

const RANDOM_CHARACTERS: usize = 12;

pub struct Pending {
    pub(super) file: File,
    pub(super) target: PathBuf,
    /// `None` while the file has no name at all, in which case even SIGKILL leaves nothing behind.
    temporary: Option<TempPath>,
}

/// A file that has its name, and the one that had that name before.
pub struct Published {
    pub(super) target: PathBuf,
    old: Option<TempPath>,
}

impl Pending {
    /// Makes the file that is to become `target`.
    pub fn create(target: PathBuf) -> io::Result<Self> {
        // The system lets a read-only file be replaced, but its owner would not expect that.
        let old = match File::options().write(true).open(&target) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            opened => Some(opened?),
        };
        let mut options = File::options();
        options.write(true);
        #[cfg(unix)]
        if old.is_some() {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        let (file, temporary) = match create_unnamed(folder_of(&target), options.clone()) {
            Some(file) => (file, None),
            None => {
                options.create_new(true);
                let (file, name) = make_beside(&target, |name| options.open(name))?;
                remove_if_killed(&name);
                (file, Some(name))
            }
        };
        #[cfg(unix)]
        old.inspect(|old| super::access::copy(old, &file));
        #[cfg(not(unix))]
        drop(old);
        Ok(Self {
            file,
            target,
            temporary,
        })
    }

    pub fn temporary_path(&self) -> Option<&Path> {
        self.temporary.as_deref()
    }

    /// Waits for the disk. Some file systems, such as those of network shares, cannot say when that is.
    pub fn sync(&self) -> io::Result<()> {
        // On macOS the standard library asks for `F_FULLFSYNC`, which shares refuse.
        #[cfg(unix)]
        let synced = rustix::fs::fsync(&self.file).map_err(io::Error::from);
        #[cfg(not(unix))]
        let synced = self.file.sync_data();
        match synced {
            Err(error) if is_unsupported(&error) => Ok(()),
            _ => synced,
        }
    }

    /// Gives the file its name, in one step that replaces any old file. With `may_be_undone`, that
    /// one stays under a hidden name until the result is dropped.
    pub fn publish(self, may_be_undone: bool) -> io::Result<Published> {
        let Self {
            file,
            target,
            temporary,
        } = self;
        let temporary = match temporary {
            Some(temporary) => temporary,
            None if link(&file, &target).is_ok() => return Ok(Published { target, old: None }),
            // A link cannot replace a file, but renaming a link can.
            None => make_beside(&target, |name| link(&file, name))?.1,
        };
        remove_if_killed(&temporary);
        let mut old = None;
        if may_be_undone && target.exists() {
            old = Some(keep_beside(&target)?);
        }
        temporary.persist(&target)?;
        Ok(Published { target, old })
    }
}

impl Published {
    /// Puts back what was there before, as far as the system allows.
    pub fn undo(self) {
        match self.old {
            Some(old) => {
                if let Err(failure) = old.persist(&self.target) {
                    let _ = failure.path.keep();
                }
            }
            None => _ = fs::remove_file(&self.target),
        }
    }
}

fn is_unsupported(error: &io::Error) -> bool {
    #[cfg(unix)]
    if error.raw_os_error() == Some(libc::ENOTSUP) {
        return true;
    }
    matches!(
        error.kind(),
        ErrorKind::Unsupported | ErrorKind::InvalidInput
    )
}

/// A second name for a file, or a copy on a file system without links.
fn keep_beside(target: &Path) -> io::Result<TempPath> {
    let ((), kept) = make_beside(target, |name| match fs::hard_link(target, name) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => fs::copy(target, name).map(drop),
        linked => linked,
    })?;
    Ok(kept)
}

fn folder_of(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

/// Makes something under a fresh hidden name in the target's folder, and so on its file system.
fn make_beside<T>(
    target: &Path,
    make: impl Fn(&Path) -> io::Result<T>,
) -> io::Result<(T, TempPath)> {
    let made = tempfile::Builder::new()
        .prefix(".sudoku-sieve-")
        .rand_bytes(RANDOM_CHARACTERS)
        .make_in(folder_of(target), make)?;
    Ok(made.into_parts())
}

/// A file without a name, which only Linux has. `None` if it could never be given one.
#[cfg(target_os = "linux")]
fn create_unnamed(folder: &Path, mut options: OpenOptions) -> Option<File> {
    use std::os::unix::fs::OpenOptionsExt;

    let file = options.custom_flags(libc::O_TMPFILE).open(folder).ok()?;
    let can_be_linked = fs::symlink_metadata(descriptor_path(&file)).is_ok();
    can_be_linked.then_some(file)
}

#[cfg(target_os = "linux")]
fn link(unnamed: &File, name: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};

    Ok(linkat(
        CWD,
        descriptor_path(unnamed),
        CWD,
        name,
        AtFlags::SYMLINK_FOLLOW,
    )?)
}

#[cfg(target_os = "linux")]
fn descriptor_path(file: &File) -> String {
    format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file))
}

#[cfg(not(target_os = "linux"))]
fn create_unnamed(_: &Path, _: OpenOptions) -> Option<File> {
    None
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}
