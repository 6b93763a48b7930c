//! Visits the members of zip and tar archives, in stored order.

mod document;
mod members;
mod tar;
mod zip;
mod zip_layout;
mod zip_member;

use std::io::Read;
use std::path::Path;

use self::members::ArchiveMembers;
use self::zip::Zip;
pub(super) use self::zip_member::ZipMember;
use super::unpack::Context;
use super::{Ending, Name, Visitor, Walk};
use crate::error::ReadError;

/// The members of a smaller zip file are not worth sharing out.
const SMALL_ARCHIVE: u64 = 256 << 10;

impl<'a, V: Visitor<'a>> Walk<'_, V> {
    pub(super) fn zip(
        &mut self,
        name: &Name,
        all: &mut dyn Read,
        context: Context<'_, 'a>,
    ) -> Result<Ending, ReadError> {
        let store = self.store(all, context)?;
        let mut zip = Zip::open(&store)?;
        // A name that is no member's may be that of a sheet or an array.
        let is_member = |wanted| {
            zip.paths()
                .iter()
                .any(|path| Path::new(path).starts_with(wanted))
        };
        if !context.member.is_some_and(is_member)
            && let Some(format) = document::identify(&mut zip)?
        {
            zip.check_count()?;
            return Ok(self.binary(name, format, store, context));
        }
        if let Some(regular) = context.file {
            self.progress.set(regular.progress_before);
        }
        let mut members = ArchiveMembers::new(self, name, context)?;
        members.is_small = store.length < SMALL_ARCHIVE;
        for index in 0..zip.paths().len() {
            if members.has_stopped() {
                break;
            }
            zip.visit(index, &mut members, context.file.is_some());
        }
        if let Some(regular) = context.file {
            regular.in_members.set(members.stored_bytes);
        }
        zip.check_count()?;
        members.finish()
    }

    fn unpack_member(&mut self, name: &Name, reader: &mut dyn Read) -> Result<Ending, ReadError> {
        let context = Context {
            is_in_archive: true,
            ..Context::default()
        };
        self.unpack_and_verify(name, reader, context)
    }

    pub(super) fn tar(
        &mut self,
        name: &Name,
        all: &mut dyn Read,
        context: Context<'_, 'a>,
    ) -> Result<Ending, ReadError> {
        let mut members = ArchiveMembers::new(self, name, context)?;
        tar::visit_all(all, &mut members)?;
        members.finish()
    }
}
