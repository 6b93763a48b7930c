//! Finds the files under each input, in order.

use std::cell::Cell;
use std::cmp::Ordering;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use globset::GlobSet;
use walkdir::{DirEntry, WalkDir};

use super::name::{DELTA_LOG, UNCOMMITTED, delta_table, display, is_bookkeeping, is_hidden};
use super::unopened::{Location, Unopened};
use super::unpack::{Context, RegularFile};
use super::{Input, Name, Origin, SMALL, Visitor};
use crate::error::ReadError;
use crate::warning::{Warning, WarningKind};

#[derive(Clone, Debug, Default)]
pub(crate) struct WalkOptions {
    pub(crate) exclude: GlobSet,
    /// Files to leave out of directories, as canonical paths.
    pub(crate) outputs: Vec<PathBuf>,
    pub(crate) no_mmap: bool,
    /// That of text without a byte order mark, if it is not UTF-8.
    pub(crate) encoding: Option<&'static Encoding>,
    /// Whether only the start of each file matters, so that no checksum is worth reading on for.
    pub(crate) skims: bool,
}

impl WalkOptions {
    /// A pattern may match the path as shown, the path within the input, or any folder or name
    /// along the latter.
    pub(crate) fn excludes(&self, shown: &Path, within: &Path) -> bool {
        let globs = &self.exclude;
        if globs.is_empty() {
            return false;
        }
        globs.is_match(shown)
            || within.ancestors().any(|folder| globs.is_match(folder))
            || within.iter().any(|name| globs.is_match(name))
    }

    fn is_output(&self, path: &Path) -> bool {
        // Comparing names first spares most files the system calls.
        let leaf = path.file_name().unwrap_or_default();
        self.outputs.iter().any(|output| {
            output.ends_with(leaf) && path.canonicalize().is_ok_and(|path| path == *output)
        })
    }
}

pub(crate) struct Walk<'w, V> {
    pub(crate) options: &'w WalkOptions,
    pub(crate) visitor: &'w mut V,
    /// Counts the bytes read from the inputs, as stored. A file that the visitor gets whole, mapped or
    /// as a store, is counted before the visit.
    pub(crate) progress: &'w Cell<u64>,
}

impl<'a, V: Visitor<'a>> Walk<'_, V> {
    /// Tells the visitor of every file under `input`, unless the visitor stops first.
    pub(crate) fn input(&mut self, input: Input<'a>) {
        if self.visitor.has_stopped() {
            return;
        }
        let name = Name::new(&input.name, true);
        let result = match input.origin {
            Origin::Path(path) => self.path(&name, &path),
            Origin::File(file) => self.inherited_file(&name, file),
            Origin::Slice(slice) => self.stream(&name, slice, Context::of_slice(slice)),
            Origin::Reader(reader) => self.stream(&name, reader, Context::default()),
        };
        if let Err(error) = result {
            self.report(&name, error);
        }
        if !self.visitor.has_stopped() {
            self.visitor.end_of_input(&name);
        }
    }

    pub(super) fn report(&mut self, name: &Name, error: ReadError) {
        if !self.visitor.has_stopped() {
            self.visitor.error(name, error);
        }
    }

    pub(super) fn pass_over(&mut self, name: &Name, reason: &str) {
        let text = format!("passed over: {reason}");
        self.warn(name, WarningKind::PassedOver, &text);
    }

    fn warn(&mut self, name: &Name, kind: WarningKind, text: &str) {
        if !self.visitor.has_stopped() {
            self.visitor.warning(Warning::new(&name.path, kind, text));
        }
    }

    fn path(&mut self, name: &Name, path: &Path) -> Result<(), ReadError> {
        if let Ok(metadata) = path.metadata() {
            if metadata.is_dir() {
                self.directory(name, path);
                return Ok(());
            }
            if metadata.is_file() {
                self.offer(name.clone(), Location::Path(path.into()));
                return Ok(());
            }
        }
        let error = match File::open(path) {
            Ok(file) => return self.file(name, &file, None),
            Err(error) => error,
        };
        let Some((archive, member)) = split_at_archive(path) else {
            return Err(error.into());
        };
        let archive_name = Name::new(&display(archive), true);
        self.file(&archive_name, &File::open(archive)?, Some(&member))
    }

    fn directory(&mut self, root_name: &Name, root: &Path) {
        let mut entries = WalkDir::new(root)
            .follow_links(true)
            .min_depth(1)
            .sort_by(by_name)
            .into_iter();
        while !self.visitor.has_stopped()
            && let Some(entry) = entries.next()
        {
            let path = match &entry {
                Ok(entry) => entry.path(),
                Err(error) => error.path().unwrap_or(root),
            };
            let within = path.strip_prefix(root).unwrap_or(path);
            let leaf = within.file_name().unwrap_or_default().as_encoded_bytes();
            let name = root_name.child(&display(path), within);
            let is_folder = entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir());
            let is_left_out = self.options.excludes(path, within)
                || self.options.is_output(path)
                || (is_folder && leaf == UNCOMMITTED.as_bytes())
                || (!is_folder && (is_bookkeeping(leaf) || is_dataset_bookkeeping(path, leaf)));
            let is_hidden = is_hidden(leaf);
            let is_delta_log = is_folder && leaf == DELTA_LOG.as_bytes();
            if is_folder && (is_left_out || is_hidden || is_delta_log) {
                entries.skip_current_dir();
            }
            match entry {
                _ if is_left_out => {}
                _ if is_delta_log => self.report(&name, delta_table()),
                _ if is_folder && !is_hidden => {}
                _ if !is_hidden && name.is_prose_or_code() => {
                    self.report(&name, ReadError::ProseOrCode)
                }
                Ok(entry) if entry.file_type().is_file() && !is_hidden => {
                    self.offer(name, Location::Path(entry.into_path()));
                }
                entry => self.tell_of_unread(&name, entry.err(), is_hidden),
            }
        }
    }

    pub(super) fn offer(&mut self, name: Name, location: Location) {
        if let Some(file) = self.visitor.defer(Unopened { name, location }) {
            self.open(file);
        }
    }

    /// Tells the visitor of what is in a file that it has deferred.
    pub(crate) fn open(&mut self, Unopened { name, location }: Unopened) {
        let result = match location {
            Location::Path(path) => File::open(path)
                .map_err(ReadError::from)
                .and_then(|file| self.file(&name, &file, None)),
            #[cfg(feature = "archives")]
            Location::Member(member) => member.read(self, &name),
        };
        if let Err(error) = result {
            self.report(&name, error);
        }
    }

    /// Says why something in a directory is not read.
    fn tell_of_unread(&mut self, name: &Name, error: Option<walkdir::Error>, is_hidden: bool) {
        match error.map(walkdir::Error::into_io_error) {
            _ if is_hidden => self.pass_over(name, "it is hidden"),
            None => self.pass_over(name, "it is not a regular file"),
            Some(Some(error)) => self.report(name, error.into()),
            Some(None) => self.pass_over(
                name,
                "it is a symbolic link loop, back to a folder above it",
            ),
        }
    }

    /// Reads a file that was opened by someone else, who may have read its start already.
    fn inherited_file(&mut self, name: &Name, mut file: File) -> Result<(), ReadError> {
        if file.stream_position().is_ok_and(|position| position > 0) {
            self.stream(name, file, Context::default())
        } else {
            self.file(name, &file, None)
        }
    }

    /// Reads a file from its start, or only `member` of it if it is an archive.
    fn file(&mut self, name: &Name, file: &File, member: Option<&str>) -> Result<(), ReadError> {
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            enlarge_pipe(file);
        }
        // Files in /proc claim to be empty, and must simply be read.
        if !metadata.is_file() || metadata.len() == 0 {
            return self.stream(name, file, Context::of_file(None, member));
        }
        let regular = RegularFile {
            file,
            length: metadata.len(),
            progress_before: self.progress.get(),
            is_mapped: Cell::new(false),
            in_members: Cell::new(0),
        };
        let result = self.stream(name, file, Context::of_file(Some(&regular), member));
        // The members of a zip file are counted by whoever reads them.
        let progress_after = match regular.in_members.get() {
            0 => regular.progress_before + regular.length,
            bytes => self.progress.get() + regular.length.saturating_sub(bytes),
        };
        let was_all_read = self.progress.replace(progress_after) == progress_after;
        // A small file is read to its end at once, so the count has confirmed its size.
        let is_confirmed = was_all_read && regular.length <= SMALL as u64;
        if !is_confirmed && !regular.is_mapped.get() {
            self.check_size(name, &regular)?;
        }
        result
    }

    fn check_size(&mut self, name: &Name, regular: &RegularFile<'_>) -> Result<(), ReadError> {
        match regular.file.metadata()?.len().cmp(&regular.length) {
            Ordering::Less => return Err(ReadError::Shrank),
            Ordering::Equal => {}
            Ordering::Greater => {
                let text = "the file's size changed while it was being read; \
                    what was added may not have been checked";
                self.warn(name, WarningKind::Changed, text);
            }
        }
        Ok(())
    }

    fn stream(
        &mut self,
        name: &Name,
        reader: impl Read,
        context: Context<'_, 'a>,
    ) -> Result<(), ReadError> {
        let mut counted = Counted {
            reader,
            count: self.progress,
        };
        // Nothing follows in this stream, so it does not matter how it was left.
        self.unpack(name, &mut counted, context)?;
        Ok(())
    }
}

/// Whether this is a cache or a description in a folder that Hugging Face's `datasets` has saved.
fn is_dataset_bookkeeping(path: &Path, leaf: &[u8]) -> bool {
    let is_beside = |other: &str| path.with_file_name(other).is_file();
    match leaf {
        b"dataset_dict.json" => true,
        // Alone, it could be a game that someone saved.
        b"state.json" => is_beside("dataset_info.json"),
        b"dataset_info.json" => is_beside("state.json"),
        _ => leaf.starts_with(b"cache-") && leaf.ends_with(b".arrow") && is_beside("state.json"),
    }
}

/// Siblings share all but their names, so comparing paths sorts by name without parsing them.
fn by_name(a: &DirEntry, b: &DirEntry) -> Ordering {
    a.path().as_os_str().cmp(b.path().as_os_str())
}

/// Splits `archive.zip/folder/member` after the part that is a file.
fn split_at_archive(path: &Path) -> Option<(&Path, String)> {
    let archive = path.ancestors().skip(1).find(|outer| outer.is_file())?;
    let names: Vec<String> = path
        .strip_prefix(archive)
        .ok()?
        .iter()
        .map(display)
        .collect();
    Some((archive, names.join("/")))
}

/// A larger pipe lets the writer run on while a chunk is checked.
#[cfg(target_os = "linux")]
pub(super) fn enlarge_pipe(file: &File) {
    use std::os::fd::AsRawFd;

    const PIPE_SIZE: libc::c_int = 1 << 20;
    // SAFETY: the descriptor is open, and on anything but a pipe the call only fails.
    unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETPIPE_SZ, PIPE_SIZE) };
}

#[cfg(not(target_os = "linux"))]
pub(super) fn enlarge_pipe(_: &File) {}

/// Adds the bytes that are read to a count.
struct Counted<'c, R> {
    reader: R,
    count: &'c Cell<u64>,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        self.count.set(self.count.get() + length as u64);
        Ok(length)
    }
}
