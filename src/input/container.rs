//! Recognises what wraps a file's text, and undoes compression.

use std::io::Read;

use crate::error::Trouble;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Container {
    None,
    Utf16,
    Compressed(Codec),
    Zip,
    Tar,
    Parquet,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Codec {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
}

impl Container {
    pub(super) fn of(start: &[u8]) -> Self {
        match start {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Self::Utf16,
            [0x1f, 0x8b, ..] => Self::Compressed(Codec::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Self::Compressed(Codec::Zstd)
            }
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Self::Compressed(Codec::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Compressed(Codec::Xz),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            _ if matches!(start.get(257..263), Some(b"ustar\0" | b"ustar "))
                && start[..257].contains(&0) =>
            {
                Self::Tar
            }
            [b'P', b'A', b'R', b'1', ..] => Self::Parquet,
            _ => Self::None,
        }
    }
}

impl Codec {
    fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
            Self::Bzip2 => "bzip2",
            Self::Xz => "xz",
        }
    }

    /// A reader of every member of the stream: the plain decoders stop silently after the first.
    #[cfg(feature = "compression")]
    pub(super) fn decode<'r>(
        self,
        packed: &'r mut dyn Read,
    ) -> Result<Box<dyn Read + 'r>, Trouble> {
        let packed = std::io::BufReader::with_capacity(128 << 10, packed);
        let decoder: Box<dyn Read> = match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(packed)),
            Self::Xz => Box::new(liblzma::bufread::XzDecoder::new_multi_decoder(packed)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(packed)?;
                // `zstd --long` writes windows that the decoder refuses by default.
                decoder.window_log_max(if usize::BITS < 64 { 30 } else { 31 })?;
                Box::new(decoder)
            }
        };
        Ok(Box::new(Explained(decoder, self.name())))
    }

    #[cfg(not(feature = "compression"))]
    pub(super) fn decode<'r>(self, _: &'r mut dyn Read) -> Result<Box<dyn Read + 'r>, Trouble> {
        Err(Trouble::NeedsFeature(self.name(), "compression"))
    }
}

/// A decoder whose errors say what kind of data is broken.
#[cfg(feature = "compression")]
pub(super) struct Explained<R>(pub(super) R, pub(super) &'static str);

#[cfg(feature = "compression")]
impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        use std::io::{Error, ErrorKind};
        self.0.read(buffer).map_err(|error| match error.kind() {
            _ if error.raw_os_error().is_some() => error,
            ErrorKind::Interrupted => error,
            ErrorKind::UnexpectedEof => Error::other(format!(
                "the {} data is cut short; download it again",
                self.1
            )),
            _ => Error::other(format!("broken {} data: {error}", self.1)),
        })
    }
}
