//! What an output's name asks for: a final `.gz` or `.zst` compresses it.

use std::io::{self, Write};
use std::path::Path;

use anyhow::bail;
use sudoku_sieve::Format;

pub enum Packing<W: Write> {
    Plain(W),
    /// A compressor's bytes can depend on how its input is cut, so it gets blocks of one size.
    #[cfg(feature = "compression")]
    Packed(Vec<u8>, Encoder<W>),
}

#[cfg(feature = "compression")]
pub enum Encoder<W: Write> {
    Gzip(Box<flate2::write::GzEncoder<W>>),
    Zstd(zstd::Encoder<'static, W>),
}

#[cfg(feature = "compression")]
const BLOCK: usize = 128 << 10;

#[cfg(feature = "compression")]
impl<W: Write> Encoder<W> {
    fn write_all(&mut self, block: &[u8]) -> io::Result<()> {
        match self {
            Self::Gzip(encoder) => encoder.write_all(block),
            Self::Zstd(encoder) => encoder.write_all(block),
        }
    }
}

/// The extension in lower case.
fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// The extension under any of compression: `csv` for `a.csv.gz`.
pub fn inner_extension(path: &Path) -> String {
    match (extension(path), path.file_stem()) {
        (outer, Some(stem)) if outer == "gz" || outer == "zst" => extension(Path::new(stem)),
        (outer, _) => outer,
    }
}

/// The format that a name such as `a.jsonl.gz` promises.
pub fn promised(path: &Path) -> Option<Format> {
    match &*inner_extension(path) {
        "parquet" => Some(Format::Parquet),
        "jsonl" => Some(Format::Jsonl),
        _ => None,
    }
}

impl<W: Write> Packing<W> {
    pub fn new(name: Option<&Path>, writer: W) -> anyhow::Result<Self> {
        Ok(match &*name.map(extension).unwrap_or_default() {
            // Digits compress little better at gzip's usual level 6, and far more slowly.
            #[cfg(feature = "compression")]
            "gz" => Self::Packed(
                Vec::new(),
                Encoder::Gzip(Box::new(flate2::write::GzEncoder::new(
                    writer,
                    flate2::Compression::new(3),
                ))),
            ),
            #[cfg(feature = "compression")]
            "zst" => {
                let mut encoder = zstd::Encoder::new(writer, 0)?;
                encoder.include_checksum(true)?;
                Self::Packed(Vec::new(), Encoder::Zstd(encoder))
            }
            #[cfg(not(feature = "compression"))]
            "gz" | "zst" => {
                bail!("this build cannot compress; install it with `--features compression`")
            }
            kind @ ("bz2" | "xz" | "zip") => {
                bail!("cannot write .{kind} files; name the output .gz or .zst to compress it")
            }
            _ => Self::Plain(writer),
        })
    }

    pub fn finish(self) -> io::Result<W> {
        match self {
            Self::Plain(writer) => Ok(writer),
            #[cfg(feature = "compression")]
            Self::Packed(block, mut encoder) => {
                encoder.write_all(&block).and_then(|()| match encoder {
                    Encoder::Gzip(encoder) => encoder.finish(),
                    Encoder::Zstd(encoder) => encoder.finish(),
                })
            }
        }
    }
}

impl<W: Write> Write for Packing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(writer) => writer.write(bytes),
            #[cfg(feature = "compression")]
            Self::Packed(block, encoder) => {
                if block.len() == BLOCK {
                    encoder.write_all(block)?;
                    block.clear();
                }
                block.write(&bytes[..bytes.len().min(BLOCK - block.len())])
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Plain(writer) => writer.flush(),
            #[cfg(feature = "compression")]
            Self::Packed(..) => Ok(()),
        }
    }
}
