//! Keeps a run from writing over what it reads, and from writing twice to one place.

use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::bail;
use walkdir::WalkDir;

use super::compression;
use super::destination::{Destination, display_name, is_same_file, resolve};
use crate::cli::options::standard_stream;

/// How every report begins.
const REPORT_START: &str = "file,line,entry,problem,cells,detail,puzzle,";
/// Keys that stand near the start of every summary.
const SUMMARY_KEYS: [&str; 3] = ["\"version\":", "\"checks\":", "\"complete\":"];
const BYTES_TO_RECOGNISE: u64 = 1024;

/// What an output is to hold, which decides what it may replace in an input directory.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    /// It may replace any file there, so that a command can be run again.
    Entries,
    /// A report or a summary. It may replace only an earlier one.
    Report,
}

/// Opens the outputs of one run.
pub struct Outputs<'p> {
    inputs: Vec<&'p Path>,
    opened: Vec<Identity>,
    /// Every name under which an output could turn up in an input directory.
    names: Vec<PathBuf>,
    warnings: Vec<String>,
}

impl<'p> Outputs<'p> {
    /// `inputs` are all the paths that the run reads.
    pub fn new(inputs: Vec<&'p Path>) -> Self {
        Self {
            inputs,
            opened: Vec::new(),
            // The shell may have redirected standard output into an input directory.
            names: vec!["/dev/stdout".into()],
            warnings: Vec::new(),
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
            if let Some(target) = &output.target {
                self.guard_directories(path, target, contents)?;
            }
        }
        let destination = Destination::open(path)?;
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

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings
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

    /// Refuses or warns if `target`, an existing file, is in an input directory.
    fn guard_directories(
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
        self.warnings.push(format!(
            "{name}: not read, because it is an output of this run"
        ));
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

/// Whether replacing the file would lose nothing but an earlier run's findings.
fn is_report_or_empty(path: &Path) -> bool {
    if fs::metadata(path).is_ok_and(|metadata| metadata.len() == 0) {
        return true;
    }
    let Ok(start) = read_start(path) else {
        return false;
    };
    let is_summary = start.starts_with('{') && SUMMARY_KEYS.iter().all(|key| start.contains(key));
    is_summary || start.starts_with(REPORT_START)
}

fn read_start(path: &Path) -> io::Result<String> {
    let mut start = Vec::new();
    compression::decoder_for_name(path)?
        .take(BYTES_TO_RECOGNISE)
        .read_to_end(&mut start)?;
    Ok(String::from_utf8_lossy(&start).into_owned())
}
