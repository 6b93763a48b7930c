//! Finds the files under each input, in order, and takes them out of their containers.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::GlobSet;

use super::archive::{self, Archive};
use super::container::Container;
use super::{Bytes, Content, Input, Mapping, Name, Origin, SMALL, Store, Visitor, display};
use crate::error::Trouble;

/// Below this size, reading a file is faster than mapping it.
const WORTH_MAPPING: u64 = 128 << 10;
/// Compression within compression is allowed this deep, which stops a file that unpacks to itself.
const LAYER_LIMIT: u8 = 4;

#[derive(Clone, Debug, Default)]
pub(crate) struct WalkOptions {
    pub(crate) exclude: GlobSet,
    /// Files to pass over in directories, as canonical paths.
    pub(crate) outputs: Vec<PathBuf>,
    pub(crate) no_mmap: bool,
}

pub(crate) struct Walk<'w, V> {
    pub(crate) options: &'w WalkOptions,
    pub(crate) visitor: &'w mut V,
    /// Counts the bytes read from the inputs, as stored. The visitor counts [`Content::Whole`].
    pub(crate) progress: &'w Cell<u64>,
}

/// Where a stream of bytes lies.
#[derive(Clone, Copy, Default)]
struct Context<'c, 'a> {
    /// The regular file, or the slice, that holds exactly these bytes.
    file: Option<&'c File>,
    slice: Option<&'a [u8]>,
    /// The one member or folder that is wanted of this archive.
    member: Option<&'c str>,
    /// The progress count at which the file starts.
    origin: u64,
    in_archive: bool,
    layers: u8,
}

struct Counted<'c, R>(R, &'c Cell<u64>);

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0
            .read(buffer)
            .inspect(|&count| self.1.set(self.1.get() + count as u64))
    }
}

impl<'a, V: Visitor<'a>> Walk<'_, V> {
    /// Fails only with [`Trouble::Stopped`].
    pub(crate) fn input(&mut self, input: Input<'a>) -> Result<(), Trouble> {
        let name = Name {
            path: input.name.into(),
            explicit: true,
        };
        let result = match input.origin {
            Origin::Path(path) => self.path(&name, &path),
            Origin::File(mut file) => {
                let from_start = file.stream_position().is_ok_and(|position| position == 0);
                self.file(&name, &file, from_start, None)
            }
            Origin::Slice(slice) => self.unpack(
                &name,
                &mut Counted(slice, self.progress),
                Context {
                    slice: Some(slice),
                    ..Context::default()
                },
            ),
            Origin::Reader(reader) => self.unpack(
                &name,
                &mut Counted(reader, self.progress),
                Context::default(),
            ),
        };
        self.settle(&name, result)?;
        self.visitor.end_of_input(&name)
    }

    fn settle(&mut self, name: &Name, result: Result<(), Trouble>) -> Result<(), Trouble> {
        match result {
            Ok(()) | Err(Trouble::Stopped) => result,
            Err(Trouble::Abandoned) => Ok(()),
            Err(trouble) => self.visitor.trouble(name, trouble),
        }
    }

    fn path(&mut self, name: &Name, path: &Path) -> Result<(), Trouble> {
        if path.is_dir() {
            return self.directory(path);
        }
        match (
            File::open(path),
            path.ancestors().skip(1).find(|outer| outer.is_file()),
        ) {
            (Ok(file), _) => self.file(name, &file, true, None),
            (Err(error), None) => Err(error.into()),
            (Err(_), Some(outer)) => {
                let member = path
                    .strip_prefix(outer)
                    .unwrap_or(path)
                    .iter()
                    .map(display)
                    .collect::<Vec<_>>()
                    .join("/");
                let archive = Name {
                    path: display(outer).into(),
                    explicit: true,
                };
                self.file(&archive, &File::open(outer)?, true, Some(&member))
            }
        }
    }

    fn directory(&mut self, root: &Path) -> Result<(), Trouble> {
        // Siblings share all but their names, so comparing paths sorts by name without parsing them.
        let by_name = |a: &walkdir::DirEntry, b: &walkdir::DirEntry| {
            a.path().as_os_str().cmp(b.path().as_os_str())
        };
        let mut entries = walkdir::WalkDir::new(root)
            .follow_links(true)
            .min_depth(1)
            .sort_by(by_name)
            .into_iter();
        while let Some(entry) = entries.next() {
            let path = entry
                .as_ref()
                .map_or_else(|error| error.path().unwrap_or(root), |entry| entry.path());
            let name = Name {
                path: display(path).into(),
                explicit: false,
            };
            let leaf = path.file_name().unwrap_or_default();
            let is_output = |output: &PathBuf| {
                output.ends_with(leaf) && path.canonicalize().is_ok_and(|p| p == *output)
            };
            let excluded = self.excludes(path, || path.strip_prefix(root).unwrap_or(path));
            let hidden = path != root && leaf.as_encoded_bytes().starts_with(b".");
            if (excluded || hidden) && entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir())
            {
                entries.skip_current_dir();
            }
            let result = match &entry {
                _ if excluded || self.options.outputs.iter().any(is_output) => Ok(()),
                _ if hidden => Err(Trouble::PassedOver("it is hidden")),
                Ok(entry) if entry.file_type().is_dir() => Ok(()),
                Ok(entry) if !entry.file_type().is_file() => {
                    Err(Trouble::PassedOver("it is not a regular file"))
                }
                Ok(_) => File::open(path)
                    .map_err(Trouble::from)
                    .and_then(|file| self.file(&name, &file, true, None)),
                Err(error) => Err(match error.io_error() {
                    Some(error) => Trouble::Io(io::Error::other(error.to_string())),
                    None => {
                        Trouble::PassedOver("it is a symbolic link loop, back to a folder above it")
                    }
                }),
            };
            self.settle(&name, result)?;
        }
        Ok(())
    }

    /// A pattern may match the path as shown, the path within the input, or any name along the latter.
    fn excludes<'p>(&self, shown: &Path, within: impl FnOnce() -> &'p Path) -> bool {
        let globs = &self.options.exclude;
        !globs.is_empty() && {
            let within = within();
            globs.is_match(shown)
                || within.ancestors().any(|p| globs.is_match(p))
                || within.iter().any(|n| globs.is_match(n))
        }
    }

    fn file(
        &mut self,
        name: &Name,
        file: &File,
        from_start: bool,
        member: Option<&str>,
    ) -> Result<(), Trouble> {
        let (metadata, before) = (file.metadata()?, self.progress.get());
        // Files in /proc claim to be empty, and must simply be read.
        let regular = from_start && metadata.is_file() && metadata.len() > 0;
        #[cfg(target_os = "linux")]
        if !metadata.is_file() {
            // A larger pipe lets the writer run on while a chunk is checked.
            // SAFETY: the descriptor is open, and on anything but a pipe the call only fails.
            unsafe {
                libc::fcntl(
                    std::os::fd::AsRawFd::as_raw_fd(file),
                    libc::F_SETPIPE_SZ,
                    1 << 20,
                )
            };
        }
        let context = Context {
            file: regular.then_some(file),
            member,
            origin: before,
            ..Context::default()
        };
        let result = self.unpack(name, &mut Counted(file, self.progress), context);
        if regular {
            let unread = self.progress.replace(before + metadata.len()) < before + metadata.len();
            if unread && result.is_ok() && file.metadata()?.len() < metadata.len() {
                return Err(Trouble::Shrank);
            }
        }
        result
    }

    fn unpack(
        &mut self,
        name: &Name,
        reader: &mut dyn Read,
        context: Context<'_, 'a>,
    ) -> Result<(), Trouble> {
        let mut start = Vec::with_capacity(SMALL + 1);
        reader.take(SMALL as u64 + 1).read_to_end(&mut start)?;
        let container = Container::of(&start);
        let mut all = start.as_slice().chain(reader);
        let inner = Context {
            file: None,
            slice: None,
            layers: context.layers + 1,
            ..context
        };
        match container {
            _ if context.layers > LAYER_LIMIT => Err(Trouble::Other(
                "compressed more than four times over".into(),
            )),
            Container::Compressed(codec) => self.unpack(name, &mut codec.decode(&mut all)?, inner),
            Container::Zip | Container::Tar => {
                let archive = match container {
                    Container::Zip => Archive::Zip(Store::new(context.file, &mut all)?),
                    _ => Archive::Tar(&mut all),
                };
                self.archive(name, archive, context)
            }
            _ if context.member.is_some() => {
                Err(Trouble::Other(format!("{} is not an archive", name.path)))
            }
            Container::Utf16 => {
                let mut decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
                    .strip_bom(true)
                    .build(all);
                self.visitor.file(name, Content::Stream(&mut decoded))
            }
            Container::Parquet => self
                .visitor
                .file(name, Content::Parquet(Store::new(context.file, &mut all)?)),
            Container::None if start.len() <= SMALL => {
                self.visitor.file(name, Content::Small(start.clone()))
            }
            Container::None => match context
                .slice
                .map(Bytes::Borrowed)
                .or_else(|| self.map(context.file?))
            {
                Some(whole) => {
                    self.progress.set(self.progress.get() - start.len() as u64);
                    self.visitor.file(name, Content::Whole(whole))
                }
                None => self.visitor.file(name, Content::Stream(&mut all)),
            },
        }
    }

    fn map(&self, file: &File) -> Option<Bytes<'a>> {
        let wanted = !self.options.no_mmap && file.metadata().ok()?.len() >= WORTH_MAPPING;
        wanted.then(|| Mapping::new(file))?.map(Bytes::mapped)
    }

    fn archive(
        &mut self,
        name: &Name,
        archive: Archive<'_>,
        context: Context<'_, 'a>,
    ) -> Result<(), Trouble> {
        if archive.is_workbook() {
            return Err(Trouble::NoEntries(
                "this is a workbook or office document; save the sheet as CSV",
            ));
        }
        if context.in_archive {
            return Err(Trouble::Other(
                "an archive inside an archive; unpack the outer one first".into(),
            ));
        }
        let (sequential, origin) = (matches!(archive, Archive::Tar(_)), context.origin);
        let (mut found, inner) = (
            false,
            Context {
                in_archive: true,
                ..Context::default()
            },
        );
        archive::each_member(archive, &mut |path, stored_before, content| {
            let path = display(path.trim_start_matches("./"));
            let wanted = |member: &str| {
                path.strip_prefix(member)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            };
            let explicit = context.member == Some(&path);
            let member = Name {
                path: Arc::from(format!("{}/{path}", name.path)),
                explicit,
            };
            if !context.member.is_none_or(wanted)
                || !explicit && self.excludes(Path::new(&*member.path), || Path::new(&path))
            {
                return Ok(());
            }
            found = true;
            if let (Some(stored), Some(_)) = (stored_before, context.file) {
                self.progress.set(origin + stored);
            }
            if !explicit
                && path
                    .split('/')
                    .any(|part| part.starts_with('.') && part != ".." || part == "__MACOSX")
            {
                return self
                    .visitor
                    .trouble(&member, Trouble::PassedOver("it is hidden"));
            }
            let result = content.and_then(|reader| {
                let result = self.unpack(&member, reader, inner);
                // Damage can make a member look like no data at all. Only its checksum tells.
                if matches!(
                    result,
                    Ok(()) | Err(Trouble::NoEntries(_) | Trouble::PassedOver(_))
                ) {
                    io::copy(reader, &mut io::sink())?;
                }
                result
            });
            // Getting past an endless member of a tar would mean unpacking all of it.
            let hopeless = sequential && result.as_ref().is_err_and(Trouble::ends_stream);
            self.settle(&member, result)?;
            if hopeless {
                Err(Trouble::Other(format!("not read beyond {path}")))
            } else {
                Ok(())
            }
        })?;
        match context.member {
            Some(_) if !found => Err(Trouble::Other(format!("{} has no such member", name.path))),
            _ => Ok(()),
        }
    }
}
