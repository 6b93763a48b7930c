//! The names of files, and what a name says about its file.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use percent_encoding::percent_decode;

use crate::error::ReadError;
use crate::text::printable;

const COMPRESSED_EXTENSIONS: &[&str] = &[
    "gz", "zst", "zstd", "bz2", "xz", "lz4", "lzma", "lz", "lzo", "br", "sz", "z",
];

/// Extensions of puzzle files, tables, arrays, workbooks and archives.
const DATA_EXTENSIONS: [&[&str]; 5] = [
    &["sdk", "sdm", "ss"],
    &[
        "csv", "tsv", "jsonl", "ndjson", "parquet", "arrow", "feather", "orc", "avro", "sqlite",
    ],
    &[
        "npy",
        "npz",
        "h5",
        "hdf5",
        "safetensors",
        "tfrecord",
        "tfrecords",
        "pkl",
        "pickle",
    ],
    &["xlsx", "xlsm", "xlsb", "xls", "ods"],
    &[
        "zip", "tar", "tgz", "tbz", "tbz2", "txz", "tzst", "7z", "rar",
    ],
];

/// Extensions of prose and source code, whose examples are no data.
const PROSE_AND_CODE: [&[&str]; 5] = [
    &["md", "markdown", "rst", "tex", "ipynb"],
    &["py", "r", "jl", "m", "rb", "php", "pl", "lua", "sh", "bat"],
    &["js", "mjs", "jsx", "ts", "tsx", "vue", "css", "dart"],
    &["c", "h", "cc", "cpp", "hpp", "cs", "go", "rs", "swift"],
    &["java", "kt", "scala", "clj", "hs", "ml", "lisp"],
];

/// A file as the user knows it.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub(crate) path: Arc<str>,
    /// Whether the user named it, or it was found in a directory or an archive.
    pub(crate) explicit: bool,
    partitions: Arc<[(String, String)]>,
    /// Whether the file has proved to be compressed, which is all that a final `.gz` promises.
    is_decompressed: bool,
}

impl Name {
    pub(crate) fn new(path: &str, explicit: bool) -> Self {
        Self {
            path: path.into(),
            explicit,
            partitions: Arc::default(),
            is_decompressed: false,
        }
    }

    /// The name of a file that was found in this directory or archive, at `within`.
    pub(super) fn child(&self, path: &str, within: &Path) -> Self {
        let mut partitions = self.partitions.to_vec();
        if within.as_os_str().as_encoded_bytes().contains(&b'=')
            && let Some(folders) = within.parent()
        {
            partitions.extend(folders.iter().filter_map(partition));
        }
        let mut child = Self::new(path, false);
        if !partitions.is_empty() {
            child.partitions = partitions.into();
        }
        child
    }

    /// The name of what this file decompresses to.
    pub(super) fn decompressed(&self) -> Self {
        Self {
            is_decompressed: true,
            ..self.clone()
        }
    }

    /// The `key=value` folders between the named input and the file, outermost first.
    pub(crate) fn partitions(&self) -> &[(String, String)] {
        &self.partitions
    }

    /// Whether the name ends in this extension, compressed or not.
    pub(crate) fn has_extension(&self, wanted: &str) -> bool {
        self.inner_extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
    }

    /// Whether it is a README, a script or the like, which is read only if the user names it.
    pub(super) fn is_prose_or_code(&self) -> bool {
        let is_readme = |leaf| is_among(leaf, &["readme", "readme.txt"]);
        self.path
            .rsplit(std::path::is_separator)
            .next()
            .is_some_and(is_readme)
            || self.inner_extension().is_some_and(|extension| {
                PROSE_AND_CODE.iter().any(|list| is_among(extension, list))
            })
    }

    /// Whether it is an error for this file to hold no entries.
    pub(crate) fn promises_entries(&self) -> bool {
        if self.explicit {
            return true;
        }
        let claims_compression = self
            .extensions()
            .next()
            .is_some_and(is_compressed_extension);
        if claims_compression && !self.is_decompressed {
            return true;
        }
        self.inner_extension().is_some_and(is_data_extension)
    }

    /// The last extension that is not a compressor's.
    fn inner_extension(&self) -> Option<&str> {
        self.extensions()
            .find(|extension| !is_compressed_extension(extension))
    }

    /// The extensions of the file's own name, from the last to the first.
    fn extensions(&self) -> impl Iterator<Item = &str> {
        let leaf = self.path.rsplit(std::path::is_separator).next();
        leaf.and_then(|leaf| leaf.split_once('.'))
            .into_iter()
            .flat_map(|(_stem, extensions)| extensions.rsplit('.'))
    }
}

fn is_compressed_extension(extension: &str) -> bool {
    is_among(extension, COMPRESSED_EXTENSIONS)
}

fn is_data_extension(extension: &str) -> bool {
    DATA_EXTENSIONS.iter().any(|list| is_among(extension, list))
}

fn is_among(extension: &str, list: &[&str]) -> bool {
    list.iter()
        .any(|known| known.eq_ignore_ascii_case(extension))
}

/// The key and value of a folder that is named as Hive, Spark and pyarrow name a table's parts.
fn partition(folder: &OsStr) -> Option<(String, String)> {
    let folder = folder.as_encoded_bytes();
    let equals = memchr::memchr(b'=', folder).filter(|&at| at > 0)?;
    let key = percent_decode(&folder[..equals]).decode_utf8_lossy();
    let value = percent_decode(&folder[equals + 1..]).decode_utf8_lossy();
    Some((key.into_owned(), value.into_owned()))
}

/// Whether a file or folder of this name is hidden. Office's lock files start with `~$`.
pub(super) fn is_hidden(leaf: &[u8]) -> bool {
    leaf != b".." && leaf != b"." && (leaf.starts_with(b".") || leaf.starts_with(b"~$"))
}

/// Spark's folder of the attempts that were not committed.
pub(super) const UNCOMMITTED: &str = "_temporary";

/// The folder that says which files of a Delta Lake table are still part of it.
pub(super) const DELTA_LOG: &str = "_delta_log";

pub(super) fn delta_table() -> ReadError {
    let text = "this is a Delta Lake table, whose files also hold deleted rows; \
                export it, as with polars.read_delta(…).write_parquet(…)";
    ReadError::Unsupported(text.into())
}

/// Whether this is one of the files that Spark and Hadoop leave beside the parts of a table.
pub(super) fn is_bookkeeping(leaf: &[u8]) -> bool {
    let is_checksum = leaf.starts_with(b".") && leaf.ends_with(b".crc");
    is_checksum || matches!(leaf, b"_SUCCESS" | b"_metadata" | b"_common_metadata")
}

/// A path as it is safe to print.
pub(super) fn display(path: impl AsRef<OsStr>) -> String {
    printable(path.as_ref().as_encoded_bytes(), usize::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_extension_is_found_under_those_of_compressors() {
        for (path, expected) in [
            ("a.csv", true),
            ("d/a.b.CSV.GZ", true),
            ("csv.gz", false),
            ("a.csv/b", false),
            ("a.csv.txt", false),
        ] {
            assert_eq!(
                Name::new(path, true).has_extension("csv"),
                expected,
                "{path}"
            );
        }
    }

    #[test]
    fn a_compressors_extension_promises_only_compression() {
        let readme = Name::new("README.md.gz", false);
        assert!(readme.promises_entries());
        assert!(!readme.decompressed().promises_entries());
        for path in ["a.csv.gz", "a.tar.gz", "a.tgz", "a.npy.zst"] {
            assert!(
                Name::new(path, false).decompressed().promises_entries(),
                "{path}"
            );
        }
        for path in ["README.md", "zip", "a.zip/notes", "Thumbs.db"] {
            assert!(!Name::new(path, false).promises_entries(), "{path}");
        }
    }
}
