//! What an output's name says of its format.

use std::path::Path;

use crate::error::Error;
use crate::output::target::Target;

/// The endings of formats that people ask for, and that are never written.
const UNWRITTEN: &str = "7z avro bmp db doc docx duckdb gif h5 hdf5 htm html jpeg jpg mat npz ods \
    orc pdf pickle pkl png pt pth rar rds safetensors sdk sqlite ss svg tar tfrecord tgz toml \
    webp xls xlsb xlsx yaml yml";

const COMPRESSED: [&str; 5] = ["gz", "zst", "bz2", "xz", "zip"];

/// The default is that of an output without a name.
#[derive(Clone, Debug, Default)]
pub(super) struct FileName {
    pub(super) shown: String,
    pub(super) stem: String,
    /// In lower case, and under that of any compression: `csv` for `a.CSV.gz`.
    pub(super) ending: String,
}

impl FileName {
    pub(super) fn of(path: &Path) -> Self {
        let ending = |path: &Path| {
            path.extension()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase()
        };
        let inner = match COMPRESSED.contains(&&*ending(path)) {
            true => path.with_extension(""),
            false => path.into(),
        };
        let stem = inner
            .file_stem()
            .filter(|&stem| stem != "-")
            .unwrap_or_default();
        Self {
            shown: path.display().to_string(),
            stem: stem.to_string_lossy().into(),
            ending: ending(&inner),
        }
    }

    /// The format that the output is to have, if `--to` or the name says. A name must not lie.
    pub(super) fn target(&self, to: Option<Target>) -> Result<Option<Target>, Error> {
        let (ending, named) = (&*self.ending, Target::for_extension(&self.ending));
        let cause = match (to, named) {
            _ if UNWRITTEN.split(' ').any(|unwritten| unwritten == ending) => {
                format!(
                    "no .{ending} file is ever written; name it .csv, .jsonl or .parquet, for example"
                )
            }
            (Some(Target::Jsonl), Some(Target::Json)) | (Some(Target::OpenSudoku), None) => {
                return Ok(to);
            }
            _ if ending == "xml" => {
                "the only XML that is written is that of `Cleaning::to(OpenSudoku)`".into()
            }
            (Some(to), _) if named.is_some_and(|named| named != to) || !self.suits(to) => {
                format!(
                    "it would hold {}, despite its name; rename it, or leave out `Cleaning::to`",
                    to.format()
                )
            }
            _ => return Ok(to.or(named)),
        };
        Err(Error::Usage(format!("{}: {cause}", self.shown)))
    }

    /// That of a table with this name.
    pub(super) fn delimiter(&self) -> u8 {
        if self.ending == "tsv" { b'\t' } else { b',' }
    }

    /// A `.txt` file may have any text.
    pub(super) fn suits(&self, target: Target) -> bool {
        self.ending != "txt" || !target.format().is_binary()
    }
}
