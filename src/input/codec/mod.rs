//! Undoes compression.

use std::io::Read;

use crate::error::ReadError;

#[cfg(feature = "compression")]
pub(super) mod decoders;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Codec {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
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

    /// A reader of everything that `packed` holds, even if it is several streams joined.
    #[cfg(feature = "compression")]
    pub(super) fn decode<'r>(self, packed: &'r mut dyn Read) -> Result<impl Read + 'r, ReadError> {
        let packed = std::io::BufReader::with_capacity(decoders::BUFFER_SIZE, packed);
        let decoder = match self {
            Self::Gzip => decoders::gzip(packed),
            Self::Zstd => decoders::zstd(packed)?,
            Self::Bzip2 => decoders::bzip2(packed),
            Self::Xz => decoders::xz(packed),
        };
        Ok(decoders::Explained::new(decoder, self.name()))
    }

    #[cfg(not(feature = "compression"))]
    pub(super) fn decode(self, _: &mut dyn Read) -> Result<std::io::Empty, ReadError> {
        Err(ReadError::needs_feature(self.name(), "compression"))
    }
}
