//! Lists the members of a zip archive.

use std::io::Read;

use zip::result::ZipResult;

use super::members::{ArchiveMember, ArchiveMembers};
use super::zip_layout;
use super::zip_member::{Archive, ZipMember, cannot_unpack, open_archive};
use crate::error::ReadError;
use crate::input::{Store, Visitor};

/// The most that is read of a member that holds only a path or a media type.
const SHORT_TEXT_LIMIT: u64 = 4096;

pub(super) struct Zip {
    archive: Archive,
    /// The members' paths, with `/` between folders.
    paths: Vec<String>,
    /// The number of records in the central directory.
    listed: usize,
}

impl Zip {
    /// Fails unless the store holds one archive and nothing else.
    pub(super) fn open(store: &Store) -> Result<Self, ReadError> {
        let archive = open_archive(store)?;
        let listed = zip_layout::check(store, &archive)?;
        let mut paths = Vec::new();
        for (name, raw_name) in archive.file_names().zip(archive.file_names_raw()) {
            let name = name.unwrap_or_else(|_| String::from_utf8_lossy(raw_name));
            paths.push(name.replace('\\', "/"));
        }
        Ok(Self {
            archive,
            paths,
            listed,
        })
    }

    pub(super) fn paths(&self) -> &[String] {
        &self.paths
    }

    /// The zip crate keeps one member for each name, and believes the count at the archive's end.
    pub(super) fn check_count(&self) -> Result<(), ReadError> {
        if self.paths.len() == self.listed {
            return Ok(());
        }
        Err(ReadError::Corrupt(format!(
            "only {} of {} members could be read: the archive repeats a name, or is broken",
            self.paths.len(),
            self.listed
        )))
    }

    /// The start of a member, as text.
    pub(super) fn short_text(&mut self, index: usize) -> ZipResult<String> {
        let mut text = Vec::new();
        let reader = self.archive.by_index(index)?;
        reader.take(SHORT_TEXT_LIMIT).read_to_end(&mut text)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    /// Members do not depend on each other, so one that is broken does not end the archive.
    pub(super) fn visit<'a>(
        &mut self,
        index: usize,
        members: &mut ArchiveMembers<'_, '_, impl Visitor<'a>>,
        counts_progress: bool,
    ) {
        let member = self.member(index, counts_progress);
        if let Some(member) =
            member.unwrap_or_else(|error| Some(ArchiveMember::Unreadable(cannot_unpack(error))))
        {
            members.visit(&self.paths[index], member);
        }
    }

    /// `None` for a folder.
    fn member(
        &mut self,
        index: usize,
        counts_progress: bool,
    ) -> ZipResult<Option<ArchiveMember<'static>>> {
        let entry = self.archive.by_index_data(index)?;
        if entry.is_dir() && entry.size() == 0 {
            return Ok(None);
        }
        if entry.is_symlink() {
            return Ok(Some(ArchiveMember::SymbolicLink(self.short_text(index)?)));
        }
        let member = ZipMember::new(&self.archive, index, counts_progress)?;
        Ok(Some(ArchiveMember::OfZip(member)))
    }
}
