//! Keeps a run from writing over what it reads, and from writing twice to one place.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::bail;
use same_file::Handle;
use walkdir::{DirEntry, WalkDir};

use super::destination::{Destination, display_name, resolve};
use super::reports::{is_report_or_empty, may_hold_entries};
use crate::cli::options::standard_stream;

/// What an output is to hold, which decides what it may replace.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    /// They never replace a file in an input directory.
    Entries,
    /// A report or a summary. It never replaces entries, and in an input directory only its like.
    Report,
}

/// Opens the outputs of one run.
pub struct Outputs<'p> {
    inputs: Vec<&'p Path>,
    opened: Vec<Identity>,
    /// Every name under which an output could turn up in an input directory.
    names: Vec<PathBuf>,
    /// Those that may compress an output.
    threads: usize,
}

impl<'p> Outputs<'p> {
    /// `inputs` are all the paths that the run reads.
    pub fn new(inputs: Vec<&'p Path>, threads: usize) -> Self {
        Self {
            inputs,
            opened: Vec::new(),
            // The shell may have redirected standard output into an input directory.
            names: vec!["/dev/stdout".into()],
            threads,
        }
    }

    pub fn open(&mut self, path: &Path, contents: Contents) -> anyhow::Result<Destination> {
        let output = Identity::of(path, Handle::stdout);
        if self.opened.iter().any(|other| other.clashes_with(&output)) {
            let name = display_name(path);
            bail!("two outputs would both go to {name}; name another file for one of them");
        }
        self.refuse_named_input(path, &output)?;
        if let Some(target) = output.target.as_ref().filter(|target| target.exists()) {
            self.guard_old_file(path, target, contents)?;
        }
        let destination = Destination::open(path, self.threads)?;
        self.opened.push(output);
        self.names.push(path.to_owned());
        if let Some(temporary) = destination.temporary_path() {
            self.names.push(temporary.to_owned());
        }
        Ok(destination)
    }

    pub fn open_optional(
        &mut self,
        path: Option<&Path>,
        contents: Contents,
    ) -> anyhow::Result<Option<Destination>> {
        path.map(|path| self.open(path, contents)).transpose()
    }

    /// The files that the run must not read if it meets them in a directory.
    pub fn paths_to_pass_over(&self) -> &[PathBuf] {
        &self.names
    }

    fn refuse_named_input(&self, path: &Path, output: &Identity) -> anyhow::Result<()> {
        if output.file.is_none() {
            return Ok(());
        }
        for input in &self.inputs {
            let input = Identity::of(file_that_holds(input), Handle::stdin);
            if output.is_same_file(&input) {
                let name = display_name(path);
                bail!("{name} is also an input; write to another file");
            }
        }
        Ok(())
    }

    /// Refuses to replace `target`, an existing file, if puzzles could be lost with it.
    fn guard_old_file(&self, path: &Path, target: &Path, contents: Contents) -> anyhow::Result<()> {
        let name = path.display();
        if contents == Contents::Report && is_report_or_empty(path) {
            return Ok(());
        }
        let mut directories = self.inputs.iter().filter(|input| input.is_dir());
        if let Some(directory) = directories.find(|directory| holds(directory, target)) {
            let directory = directory.display();
            bail!(
                "{name} is in the input directory {directory}, and is never replaced; remove it first, or write elsewhere"
            );
        }
        if contents == Contents::Report && may_hold_entries(path) {
            bail!(
                "{name} holds entries, which a report or summary never replaces; write to another \
                 file, or use `clean` to write entries"
            );
        }
        Ok(())
    }
}

/// What is known of a path that tells whether another leads to the same place. Devices and pipes
/// have neither a file nor a target: any number of outputs may go to `/dev/null`.
struct Identity {
    is_standard_stream: bool,
    /// The regular file that is there now.
    file: Option<Handle>,
    /// The path without links.
    target: Option<PathBuf>,
}

impl Identity {
    /// `-` is taken for `stream`.
    fn of(path: &Path, stream: fn() -> io::Result<Handle>) -> Self {
        let mut identity = Self {
            is_standard_stream: path == standard_stream(),
            file: None,
            target: None,
        };
        if identity.is_standard_stream {
            let is_file = |handle: &Handle| {
                handle
                    .as_file()
                    .metadata()
                    .is_ok_and(|found| found.is_file())
            };
            identity.file = stream().ok().filter(is_file);
        } else if fs::metadata(path).map_or(true, |metadata| metadata.is_file()) {
            identity.file = Handle::from_path(path).ok();
            identity.target = resolve(path).ok().flatten();
        }
        identity
    }

    /// Whether two outputs would spoil each other.
    fn clashes_with(&self, other: &Self) -> bool {
        (self.is_standard_stream && other.is_standard_stream) || self.is_same_file(other)
    }

    fn is_same_file(&self, other: &Self) -> bool {
        self.file.is_some() && self.file == other.file
            || self.target.is_some() && self.target == other.target
    }
}

/// The archive, for `archive.zip/member`. Otherwise the input itself.
fn file_that_holds(input: &Path) -> &Path {
    if input == standard_stream() {
        return input;
    }
    let file = input.ancestors().find(|path| path.is_file());
    file.unwrap_or(input)
}

/// Whether a path in `directory` leads to `target`, which has no links in it.
fn holds(directory: &Path, target: &Path) -> bool {
    if directory
        .canonicalize()
        .is_ok_and(|directory| target.starts_with(directory))
    {
        return true;
    }
    // A run follows links, so a file elsewhere can belong to the directory too.
    let entries = WalkDir::new(directory).follow_links(true).into_iter();
    let mut links = entries.flatten().filter(DirEntry::path_is_symlink);
    links.any(|link| {
        link.path()
            .canonicalize()
            .is_ok_and(|path| target.starts_with(path))
    })
}
