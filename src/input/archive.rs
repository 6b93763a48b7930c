//! The members of zip and tar archives, in stored order.

use std::io::Read;

use super::Store;
use crate::error::Trouble;

#[cfg_attr(not(feature = "archives"), expect(dead_code))]
pub(super) enum Archive<'r> {
    Zip(Store),
    Tar(&'r mut dyn Read),
}

/// Takes a member's path, its position in a zip, and its content.
type Take<'t> =
    dyn FnMut(&str, Option<u64>, Result<&mut dyn Read, Trouble>) -> Result<(), Trouble> + 't;

#[cfg(feature = "archives")]
pub(super) use with_support::each_member;

#[cfg(not(feature = "archives"))]
pub(super) fn each_member(_: Archive<'_>, _: &mut Take<'_>) -> Result<(), Trouble> {
    Err(Trouble::NeedsFeature("zip and tar archives", "archives"))
}

impl Archive<'_> {
    /// Excel and OpenDocument files are zip archives too.
    pub(super) fn is_workbook(&self) -> bool {
        #[cfg(feature = "archives")]
        if let Self::Zip(store) = self {
            let is_marker = |name: &[u8]| name == b"[Content_Types].xml" || name == b"mimetype";
            return with_support::open_zip(store)
                .is_ok_and(|zip| zip.file_names_raw().any(is_marker));
        }
        false
    }
}

#[cfg(feature = "archives")]
mod with_support {
    use std::fs::File;
    use std::io::{self, BufReader, Read};

    use super::{Archive, Store, Take, Trouble};
    use crate::input::container::Explained;

    pub(in crate::input) fn each_member(
        archive: Archive<'_>,
        take: &mut Take<'_>,
    ) -> Result<(), Trouble> {
        match archive {
            Archive::Zip(store) => zip_members(&store, take),
            Archive::Tar(reader) => tar_members(reader, take),
        }
    }

    pub(super) fn open_zip(store: &Store) -> Result<zip::ZipArchive<BufReader<&File>>, Trouble> {
        zip::ZipArchive::new(BufReader::new(&*store.file)).map_err(|error| {
            Trouble::Other(format!("the zip archive is broken or cut short: {error}"))
        })
    }

    fn zip_members(store: &Store, take: &mut Take<'_>) -> Result<(), Trouble> {
        let mut zip = open_zip(store)?;
        let paths: Vec<Vec<u8>> = zip.file_names_raw().map(<[u8]>::to_vec).collect();
        for (index, raw_path) in paths.iter().enumerate() {
            let decoded = zip.name_for_index(index).and_then(Result::ok);
            let path = decoded
                .unwrap_or_else(|| String::from_utf8_lossy(raw_path))
                .replace('\\', "/");
            match zip.by_index(index) {
                Ok(member) if member.is_dir() && member.size() == 0 => {}
                Ok(member) if member.is_symlink() => {
                    take(&path, None, Err(Trouble::PassedOver("it is a link")))?
                }
                Ok(member) => take(
                    &path,
                    Some(member.header_start()),
                    Ok(&mut Explained(member, "zip")),
                )?,
                Err(error) => take(
                    &path,
                    None,
                    Err(Trouble::Other(format!("cannot unpack it: {error}"))),
                )?,
            }
        }
        // The zip crate keeps one member per name, and believes the count at the archive's end.
        let listed = count_listed(store, zip.central_directory_start())?;
        if listed != paths.len() {
            let reason = "the archive repeats a name, or is broken";
            return Err(Trouble::Other(format!(
                "only {} of {listed} members could be read: {reason}",
                paths.len()
            )));
        }
        Ok(())
    }

    /// The number of records in the central directory.
    fn count_listed(store: &Store, start: u64) -> io::Result<usize> {
        let (mut reader, mut header, mut count) = (BufReader::new(&*store.file), [0; 46], 0);
        io::Seek::seek(&mut reader, io::SeekFrom::Start(start))?;
        while reader.read_exact(&mut header).is_ok() && header.starts_with(b"PK\x01\x02") {
            // The lengths of the name, the extra field and the comment.
            let length = |at: usize| i64::from(u16::from_le_bytes([header[at], header[at + 1]]));
            reader.seek_relative(length(28) + length(30) + length(32))?;
            count += 1;
        }
        Ok(count)
    }

    /// Counts the zero bytes at the end of what has been read.
    struct TrailingZeros<'r>(&'r mut dyn Read, usize);

    impl Read for TrailingZeros<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let count = self.0.read(buffer)?;
            let zeros = buffer[..count]
                .iter()
                .rev()
                .take_while(|&&byte| byte == 0)
                .count();
            self.1 = if zeros == count {
                self.1.saturating_add(zeros)
            } else {
                zeros
            };
            Ok(count)
        }
    }

    fn tar_members(reader: &mut dyn Read, take: &mut Take<'_>) -> Result<(), Trouble> {
        let broken = |error: io::Error| {
            Trouble::Other(format!("the tar archive is broken or cut short: {error}"))
        };
        let mut tar = tar::Archive::new(TrailingZeros(reader, 0));
        // Reading on past the end mark finds joined archives, and reaches the compressor's checksum.
        tar.set_ignore_zeros(true);
        for member in tar.entries().map_err(broken)? {
            let mut member = member.map_err(broken)?;
            let (path, kind) = (
                String::from_utf8_lossy(&member.path_bytes()).into_owned(),
                member.header().entry_type(),
            );
            if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
                take(&path, None, Ok(&mut member))?;
            } else if !kind.is_dir() && !kind.is_pax_global_extensions() {
                take(
                    &path,
                    None,
                    Err(Trouble::PassedOver("it is a link or a special file")),
                )?;
            }
        }
        // The tar crate takes a cut between members for the end.
        if tar.into_inner().1 < 1024 {
            return Err(Trouble::Other(
                "the tar archive is cut short: it has no end mark".into(),
            ));
        }
        Ok(())
    }
}
