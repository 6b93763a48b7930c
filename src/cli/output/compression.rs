//! Compresses an output whose name ends in `.gz` or `.zst`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::bail;
#[cfg(feature = "compression")]
use sudoku_sieve::Compressor;

use super::names;

/// A writer that compresses if its file's name asks for it.
pub enum Encoder<W: Write> {
    Plain(W),
    #[cfg(feature = "compression")]
    Compressed(Compressor<W>),
}

impl<W: Write> Encoder<W> {
    /// Zero threads means one for each core.
    #[allow(unused_variables, reason = "a build may have no compression")]
    pub fn for_name(name: &Path, writer: W, threads: usize) -> anyhow::Result<Self> {
        match names::extension(name).as_str() {
            #[cfg(feature = "compression")]
            "gz" => Ok(Self::Compressed(Compressor::gzip(writer, threads))),
            #[cfg(feature = "compression")]
            "zst" => Ok(Self::Compressed(Compressor::zstd(writer, threads))),
            #[cfg(not(feature = "compression"))]
            "gz" | "zst" => {
                bail!("this build cannot compress; install it with `--features compression`")
            }
            kind @ ("bz2" | "xz" | "zip") => {
                bail!("cannot write .{kind} files; name the output .gz or .zst to compress it")
            }
            _ => Ok(Self::Plain(writer)),
        }
    }

    /// Ends the stream, and gives back the writer under it.
    pub fn finish(self) -> io::Result<W> {
        match self {
            Self::Plain(writer) => Ok(writer),
            #[cfg(feature = "compression")]
            Self::Compressed(compressor) => compressor.finish(),
        }
    }
}

impl<W: Write> Write for Encoder<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(writer) => writer.write(bytes),
            #[cfg(feature = "compression")]
            Self::Compressed(compressor) => compressor.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Plain(writer) => writer.flush(),
            #[cfg(feature = "compression")]
            Self::Compressed(compressor) => compressor.flush(),
        }
    }
}

/// Reads a file as an [`Encoder`] would have written it under this name.
pub fn decoder_for_name(name: &Path) -> io::Result<Box<dyn Read>> {
    let file = File::open(name)?;
    match names::extension(name).as_str() {
        #[cfg(feature = "compression")]
        "gz" => Ok(Box::new(flate2::read::GzDecoder::new(file))),
        #[cfg(feature = "compression")]
        "zst" => Ok(Box::new(zstd::Decoder::new(file)?)),
        _ => Ok(Box::new(file)),
    }
}
