//! Keeps a run from writing over what it reads, and from writing twice to one place.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use anyhow::bail;
use walkdir::WalkDir;

use super::destination::{Destination, display_name, is_same_file, resolve};
use super::replacing::{Ancestry, is_report_or_empty, may_hold_entries};
use crate::cli::options::{is_stream, standard_stream};

/// What an output is to hold, which decides what it may replace.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    /// In an input directory, only an earlier result, so that a command can be run again.
    Entries,
    /// The solutions of the first output's entries. Likewise.
    Solutions,
    /// A report or a summary. It never replaces entries, and in an input directory only its like.
    Report,
}

/// Opens the outputs of one run.
pub struct Outputs<'p> {
    inputs: Vec<&'p Path>,
    opened: Vec<Identity>,
    /// Every name under which an output could turn up in an input directory.
    names: Vec<PathBuf>,
    /// The files in input directories that entries are to replace.
    replaced: Vec<(PathBuf, Contents)>,
    /// The file that the first output of entries replaces, if there is one.
    puzzles: Option<PathBuf>,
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
            replaced: Vec::new(),
            puzzles: None,
            threads,
        }
    }

    pub fn open(&mut self, path: &Path, contents: Contents) -> anyhow::Result<Destination> {
        let output = Identity::of(path, "/dev/stdout");
        if self.opened.iter().any(|other| other.clashes_with(&output)) {
            let name = display_name(path);
            bail!("two outputs would both go to {name}; name another file for one of them");
        }
        if output.metadata.as_ref().is_some_and(Metadata::is_file) {
            self.refuse_named_input(path, &output)?;
            if contents == Contents::Entries {
                self.puzzles.get_or_insert_with(|| path.to_owned());
            }
            if let Some(target) = &output.target {
                self.guard_old_file(path, target, contents)?;
            }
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

    /// Refuses to replace a file in an input directory that is no earlier result of these inputs.
    /// Gives a warning for each that is.
    pub fn check_replaced(&self, ancestry: &Ancestry<'_>) -> anyhow::Result<Vec<String>> {
        let mut warnings = Vec::new();
        for (path, contents) in &self.replaced {
            let name = path.display();
            if ancestry.inputs.iter().any(|input| is_stream(input)) {
                bail!(
                    "{name} is in an input directory, and a pipe cannot show that it is an earlier \
                     result; write to another file, or remove it first"
                );
            }
            let is_result = match contents {
                Contents::Solutions => self.puzzles.as_ref().is_some_and(|puzzles| {
                    ancestry.could_be_result(puzzles) && ancestry.could_be_solutions(path, puzzles)
                }),
                _ => ancestry.could_be_result(path),
            };
            if !is_result {
                bail!(
                    "{name} is in an input directory, and would be lost, since it is no earlier \
                     result of these inputs; write to another file"
                );
            }
            warnings.push(format!(
                "{name}: not read, because it is an output of this run"
            ));
        }
        Ok(warnings)
    }

    fn refuse_named_input(&self, path: &Path, output: &Identity) -> anyhow::Result<()> {
        for input in &self.inputs {
            let input = Identity::of(file_that_holds(input), "/dev/stdin");
            if output.is_same_file(&input) {
                let name = display_name(path);
                bail!("{name} is also an input; write to another file");
            }
        }
        Ok(())
    }

    /// Refuses to replace `target`, an existing file, or leaves it to [`Self::check_replaced`].
    fn guard_old_file(
        &mut self,
        path: &Path,
        target: &Path,
        contents: Contents,
    ) -> anyhow::Result<()> {
        if contents == Contents::Report && is_report_or_empty(path) {
            return Ok(());
        }
        let mut directories = self.inputs.iter().filter(|input| input.is_dir());
        let Some(found) = directories.find_map(|directory| find_in(directory, target)) else {
            if contents == Contents::Report && may_hold_entries(path) {
                bail!(
                    "{} holds entries, which a report or summary never replaces; write to another \
                 file, or use `clean` to write entries",
                    path.display()
                );
            }
            return Ok(());
        };
        let name = path.display();
        if contents == Contents::Report {
            bail!(
                "{name} is in an input directory, and is no earlier report or summary; \
                 write to another file"
            );
        }
        // Outputs are passed over by name, so a link with another name would be read.
        if found.file_name() != target.file_name() {
            let link = found.display();
            bail!("{name} is also an input, as {link}; write to another file");
        }
        self.replaced.push((path.to_owned(), contents));
        Ok(())
    }
}

/// What is known of a path that tells whether another leads to the same place.
struct Identity {
    is_standard_stream: bool,
    /// `None` if nothing is there yet.
    metadata: Option<Metadata>,
    /// The path without links. `None` for a stream.
    target: Option<PathBuf>,
}

impl Identity {
    /// `-` is taken for the device `stream`.
    fn of(path: &Path, stream: &str) -> Self {
        if path == standard_stream() {
            return Self {
                is_standard_stream: true,
                metadata: fs::metadata(stream).ok(),
                target: None,
            };
        }
        Self {
            is_standard_stream: false,
            metadata: fs::metadata(path).ok(),
            target: resolve(path).ok().flatten(),
        }
    }

    /// Whether two outputs would spoil each other.
    fn clashes_with(&self, other: &Self) -> bool {
        (self.is_standard_stream && other.is_standard_stream) || self.is_same_file(other)
    }

    /// Devices and pipes do not count: any number of outputs may go to `/dev/null`.
    fn is_same_file(&self, other: &Self) -> bool {
        match (&self.metadata, &other.metadata) {
            (Some(own), _) if !own.is_file() => false,
            (Some(own), Some(other)) if is_same_file(own, other) => true,
            _ => self.target.is_some() && self.target == other.target,
        }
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

/// A path in `directory` that leads to `target`, which has no links in it.
fn find_in(directory: &Path, target: &Path) -> Option<PathBuf> {
    if target.starts_with(directory.canonicalize().ok()?) {
        return Some(target.to_owned());
    }
    // A run follows links, so a file elsewhere can belong to the directory too.
    let entries = WalkDir::new(directory).follow_links(true).into_iter();
    for entry in entries.flatten() {
        let may_match = entry.path_is_symlink() || Some(entry.file_name()) == target.file_name();
        if may_match && entry.path().canonicalize().is_ok_and(|path| path == target) {
            return Some(entry.into_path());
        }
    }
    None
}
