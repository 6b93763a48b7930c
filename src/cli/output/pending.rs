//! A file that gets its name only once it is complete.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::cli::process::remove_if_killed;

const RANDOM_CHARACTERS: usize = 12;

pub struct Pending {
    target: PathBuf,
    /// `None` while the file has no name at all, in which case even SIGKILL leaves nothing behind.
    temporary: Option<TempPath>,
}

impl Pending {
    /// Makes the file that is to become `target`. `old` describes the one that is there now.
    pub fn create(target: PathBuf, old: Option<&Metadata>) -> io::Result<(File, Self)> {
        if old.is_some() {
            // The system lets a read-only file be replaced, but its owner would not expect that.
            File::options().write(true).open(&target)?;
        }
        let mut temporary = None;
        let file = match unnamed::create(folder_of(&target)) {
            Some(file) => file,
            None => {
                let (file, name) = make_beside(&target, |name| File::create_new(name))?;
                temporary = Some(name);
                file
            }
        };
        if let Some(old) = old {
            copy_owner(old, &file);
            file.set_permissions(old.permissions())?;
        }
        Ok((file, Self { target, temporary }))
    }

    pub fn temporary_path(&self) -> Option<&Path> {
        self.temporary.as_deref()
    }

    /// Gives the file its name, in one step that replaces any old file.
    pub fn publish(self, file: &File) -> io::Result<()> {
        if let Some(temporary) = self.temporary {
            return Ok(temporary.persist(&self.target)?);
        }
        if unnamed::link(file, &self.target).is_ok() {
            return Ok(());
        }
        // A link cannot replace a file, but renaming a link can.
        let ((), temporary) = make_beside(&self.target, |name| unnamed::link(file, name))?;
        Ok(temporary.persist(&self.target)?)
    }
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
        .make_in(folder_of(target), |name| {
            remove_if_killed(name);
            make(name)
        })?;
    Ok(made.into_parts())
}

#[cfg(unix)]
fn copy_owner(old: &Metadata, file: &File) {
    use std::os::unix::fs::{MetadataExt, fchown};
    // Only root may give a file away, and the output is good without it.
    let _ = fchown(file, Some(old.uid()), Some(old.gid()));
}

#[cfg(not(unix))]
fn copy_owner(_: &Metadata, _: &File) {}

/// Files without a name, which only Linux has.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::ffi::CString;
    use std::fs::{self, File};
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::Path;

    /// `None` if the file system has no such files, or if this one could never be given a name.
    pub fn create(folder: &Path) -> Option<File> {
        let file = File::options()
            .write(true)
            .custom_flags(libc::O_TMPFILE)
            .open(folder)
            .ok()?;
        let can_be_linked = fs::symlink_metadata(descriptor_path(&file)).is_ok();
        can_be_linked.then_some(file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        let from = CString::new(descriptor_path(file))?;
        let to = CString::new(name.as_os_str().as_bytes())?;
        // SAFETY: both paths are C strings that outlive the call.
        let status = unsafe {
            libc::linkat(
                libc::AT_FDCWD,
                from.as_ptr(),
                libc::AT_FDCWD,
                to.as_ptr(),
                libc::AT_SYMLINK_FOLLOW,
            )
        };
        if status != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(())
    }

    fn descriptor_path(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
