//! Decides what becomes of each member of an archive, whatever the archive's format.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::Path;

use super::zip_member::ZipMember;
use crate::error::ReadError;
use crate::input::name::{DELTA_LOG, UNCOMMITTED, delta_table, display, is_bookkeeping, is_hidden};
use crate::input::unopened::{Location, Unopened};
use crate::input::unpack::Context;
use crate::input::{Ending, Name, Visitor, Walk};

/// A member other than a folder.
pub(super) enum ArchiveMember<'r> {
    /// One that must be read in its turn.
    File(&'r mut dyn Read),
    OfZip(ZipMember),
    /// Another name for the earlier member with this path.
    HardLink(String),
    /// Its target, which starts from the link's own folder.
    SymbolicLink(String),
    /// A device or a pipe.
    Special,
    Unreadable(ReadError),
}

/// The visit of one archive.
pub(super) struct ArchiveMembers<'m, 'w, V> {
    walk: &'m mut Walk<'w, V>,
    archive: &'m Name,
    /// The one member or folder that the user named.
    wanted: Option<&'m str>,
    has_found_wanted: bool,
    /// The paths of the members that have been read, since links to those lose nothing.
    read: HashSet<String>,
    /// Each with the path of its target, which may be yet to come.
    symbolic_links: Vec<(Name, String)>,
    /// Those of the members that count their own progress.
    pub(super) stored_bytes: u64,
    /// A member that is left to a worker keeps its archive open, and one job may have many small ones.
    pub(super) is_small: bool,
}

impl<'a, 'm, 'w, V: Visitor<'a>> ArchiveMembers<'m, 'w, V> {
    pub(super) fn new(
        walk: &'m mut Walk<'w, V>,
        archive: &'m Name,
        context: Context<'m, 'a>,
    ) -> Result<Self, ReadError> {
        if context.is_in_archive {
            let message = "an archive inside an archive; unpack the outer one first";
            return Err(ReadError::Unsupported(message.into()));
        }
        Ok(Self {
            walk,
            archive,
            wanted: context.member,
            has_found_wanted: false,
            read: HashSet::new(),
            symbolic_links: Vec::new(),
            stored_bytes: 0,
            is_small: false,
        })
    }

    pub(super) fn has_stopped(&self) -> bool {
        self.walk.visitor.has_stopped()
    }

    /// Reads the member, passes it over or reports it.
    pub(super) fn visit(&mut self, stored_path: &str, member: ArchiveMember<'_>) -> Ending {
        let path = shown_path(stored_path);
        let Some(name) = self.select(&path) else {
            return Ending::Intact;
        };
        match member {
            ArchiveMember::File(reader) => {
                self.read.insert(path);
                return self.file(&name, reader);
            }
            ArchiveMember::OfZip(member) => {
                self.read.insert(path);
                self.stored_bytes += member.stored_bytes;
                let location = Location::Member(Box::new(member));
                if self.is_small {
                    self.walk.open(Unopened { name, location });
                } else {
                    self.walk.offer(name, location);
                }
            }
            ArchiveMember::HardLink(target) => self.link(&name, &shown_path(&target)),
            ArchiveMember::SymbolicLink(target) if name.promises_entries() => {
                self.symbolic_links.push((name, resolve(&path, &target)));
            }
            ArchiveMember::SymbolicLink(_) => self.walk.pass_over(&name, "it is a link"),
            ArchiveMember::Special => self.walk.pass_over(&name, "it is not a regular file"),
            ArchiveMember::Unreadable(error) => self.walk.report(&name, error),
        }
        Ending::Intact
    }

    /// Settles what had to wait for the last member.
    pub(super) fn finish(mut self) -> Result<Ending, ReadError> {
        for (name, target) in std::mem::take(&mut self.symbolic_links) {
            self.link(&name, &target);
        }
        if self.wanted.is_some() && !self.has_found_wanted {
            let message = format!("{} has no such member", self.archive.path);
            return Err(io::Error::new(io::ErrorKind::NotFound, message).into());
        }
        Ok(Ending::Intact)
    }

    /// The member's name, unless it is left out or hidden.
    fn select(&mut self, path: &str) -> Option<Name> {
        let within = match self.wanted {
            Some(wanted) => Path::new(path).strip_prefix(wanted).ok()?,
            None => Path::new(path),
        };
        let shown = format!("{}/{path}", self.archive.path);
        if self.wanted == Some(path) {
            self.has_found_wanted = true;
            return Some(Name::new(&shown, true));
        }
        if self
            .walk
            .options
            .excludes(Path::new(&shown), Path::new(path))
        {
            return None;
        }
        self.has_found_wanted = true;
        let leaf = within.file_name().unwrap_or_default();
        let is_in = |folder: &str| within.iter().any(|name| name == folder);
        if is_bookkeeping(leaf.as_encoded_bytes()) || is_in(UNCOMMITTED) {
            return None;
        }
        let name = self.archive.child(&shown, within);
        if is_in(DELTA_LOG) {
            self.walk.report(&name, delta_table());
            return None;
        }
        if is_hidden_member(within) {
            self.walk.pass_over(&name, "it is hidden");
            return None;
        }
        if name.is_prose_or_code() {
            self.walk.report(&name, ReadError::ProseOrCode);
            return None;
        }
        Some(name)
    }

    fn file(&mut self, name: &Name, reader: &mut dyn Read) -> Ending {
        let error = match self.walk.unpack_member(name, reader) {
            Ok(ending) => return ending,
            Err(error) => error,
        };
        let ending = if error.ends_stream() {
            Ending::Broken
        } else {
            Ending::Intact
        };
        self.walk.report(name, error);
        ending
    }

    fn link(&mut self, name: &Name, target: &str) {
        if self.read.contains(target) {
            let reason = format!("it is a link to {target}, which was read");
            self.walk.pass_over(name, &reason);
        } else {
            let message =
                format!("it is a link to {target}, which was not read; unpack the archive first");
            self.walk
                .report(name, ReadError::Unsupported(message.into()));
        }
    }
}

/// Whether the member or a folder above it is hidden. macOS adds `__MACOSX` to the zips it makes.
pub(super) fn is_hidden_member(path: &Path) -> bool {
    path.iter()
        .any(|part| is_hidden(part.as_encoded_bytes()) || part == "__MACOSX")
}

fn shown_path(stored_path: &str) -> String {
    display(stored_path.trim_start_matches("./"))
}

/// The path in the archive to which the symbolic link at `link` leads.
fn resolve(link: &str, target: &str) -> String {
    if target.starts_with('/') {
        return display(target);
    }
    let mut parts: Vec<&str> = link.split('/').collect();
    parts.pop();
    for part in target.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&folder| folder != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    display(parts.join("/"))
}
