//! Compresses an output whose name ends in `.gz` or `.zst`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::bail;

use super::names;

/// A writer that compresses if its file's name asks for it.
pub enum Encoder<W: Write> {
    Plain(W),
    #[cfg(feature = "compression")]
    Compressed(Box<blocks::Compressor<W>>),
}

impl<W: Write> Encoder<W> {
    pub fn for_name(name: &Path, writer: W) -> anyhow::Result<Self> {
        match names::extension(name).as_str() {
            #[cfg(feature = "compression")]
            "gz" => Ok(Self::Compressed(blocks::Compressor::gzip(writer).into())),
            #[cfg(feature = "compression")]
            "zst" => Ok(Self::Compressed(blocks::Compressor::zstd(writer)?.into())),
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
            // Flushing would make the bytes depend on timing.
            #[cfg(feature = "compression")]
            Self::Compressed(_) => Ok(()),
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

#[cfg(feature = "compression")]
mod blocks {
    use std::io::{self, Write};

    use flate2::write::GzEncoder;

    const BLOCK_BYTES: usize = 128 << 10;
    /// Digits compress little better at gzip's usual level 6, and far more slowly.
    const GZIP_LEVEL: u32 = 3;

    /// A codec's bytes can depend on how its input is cut, so this gives it blocks of one size.
    pub struct Compressor<W: Write> {
        block: Vec<u8>,
        codec: OutputCodec<W>,
    }

    enum OutputCodec<W: Write> {
        Gzip(Box<GzEncoder<W>>),
        Zstd(zstd::Encoder<'static, W>),
    }

    impl<W: Write> Compressor<W> {
        pub fn gzip(writer: W) -> Self {
            let encoder = GzEncoder::new(writer, flate2::Compression::new(GZIP_LEVEL));
            Self {
                block: Vec::new(),
                codec: OutputCodec::Gzip(Box::new(encoder)),
            }
        }

        pub fn zstd(writer: W) -> io::Result<Self> {
            let mut encoder = zstd::Encoder::new(writer, zstd::DEFAULT_COMPRESSION_LEVEL)?;
            encoder.include_checksum(true)?;
            Ok(Self {
                block: Vec::new(),
                codec: OutputCodec::Zstd(encoder),
            })
        }

        pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            if self.block.len() == BLOCK_BYTES {
                self.compress_block()?;
            }
            let taken = bytes.len().min(BLOCK_BYTES - self.block.len());
            self.block.extend_from_slice(&bytes[..taken]);
            Ok(taken)
        }

        pub fn finish(mut self) -> io::Result<W> {
            self.compress_block()?;
            match self.codec {
                OutputCodec::Gzip(encoder) => encoder.finish(),
                OutputCodec::Zstd(encoder) => encoder.finish(),
            }
        }

        fn compress_block(&mut self) -> io::Result<()> {
            match &mut self.codec {
                OutputCodec::Gzip(encoder) => encoder.write_all(&self.block)?,
                OutputCodec::Zstd(encoder) => encoder.write_all(&self.block)?,
            }
            self.block.clear();
            Ok(())
        }
    }
}
