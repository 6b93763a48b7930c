//! One zstd frame, which the library compresses on threads of its own.

use std::io::{self, Write};

use zstd::stream::raw::CParameter;
use zstd::{DEFAULT_COMPRESSION_LEVEL, Encoder};

use super::{BLOCK_BYTES, Codec};

/// One ordered stage cannot feed more threads than this.
const MOST_THREADS: usize = 16;

const SAMPLE_BYTES: usize = 256 << 10;

/// With a tiny table of long matches, hardly any is found, and the digits get Huffman codes alone.
const FOR_DIGITS: &[CParameter] = &[
    CParameter::CompressionLevel(1),
    CParameter::MinMatch(7),
    CParameter::HashLog(6),
    CParameter::JobSize(BLOCK_BYTES as u32),
    CParameter::OverlapSizeLog(1),
];

/// Each job sees the whole window before it, so that it finds what one thread would.
const FOR_TEXT: &[CParameter] = &[
    CParameter::CompressionLevel(DEFAULT_COMPRESSION_LEVEL),
    CParameter::JobSize(4 * BLOCK_BYTES as u32),
    CParameter::OverlapSizeLog(8),
];

pub(super) struct ZstdFrame {
    threads: usize,
    /// The first bytes, which choose the parameters.
    sample: Vec<u8>,
    encoder: Option<Encoder<'static, Vec<u8>>>,
}

impl ZstdFrame {
    pub(super) fn new(threads: usize) -> Self {
        Self {
            threads: threads.min(MOST_THREADS),
            sample: Vec::new(),
            encoder: None,
        }
    }

    fn start(&self) -> io::Result<Encoder<'static, Vec<u8>>> {
        let sample = &self.sample;
        let size = |parameters| -> io::Result<usize> {
            let mut encoder = encoder(parameters)?;
            encoder.write_all(sample)?;
            Ok(encoder.finish()?.len())
        };
        // Text that shrinks further than digits can has repeats, which each job must see.
        let as_text = size(FOR_TEXT)?;
        let has_digits = size(FOR_DIGITS)? < as_text && 8 * as_text > sample.len();
        let mut encoder = encoder(if has_digits { FOR_DIGITS } else { FOR_TEXT })?;
        encoder.include_checksum(true)?;
        // One thread gives the same bytes as many, and none does not.
        encoder.multithread(self.threads as u32)?;
        encoder.write_all(sample)?;
        Ok(encoder)
    }
}

fn encoder(parameters: &[CParameter]) -> io::Result<Encoder<'static, Vec<u8>>> {
    let mut encoder = Encoder::new(Vec::new(), DEFAULT_COMPRESSION_LEVEL)?;
    for &parameter in parameters {
        encoder.set_parameter(parameter)?;
    }
    Ok(encoder)
}

impl Codec for ZstdFrame {
    fn write(&mut self, bytes: &[u8], out: &mut dyn Write) -> io::Result<usize> {
        if self.encoder.is_none() && self.sample.len() == SAMPLE_BYTES {
            self.encoder = Some(self.start()?);
        }
        let Some(encoder) = &mut self.encoder else {
            let taken = bytes.len().min(SAMPLE_BYTES - self.sample.len());
            self.sample.extend_from_slice(&bytes[..taken]);
            return Ok(taken);
        };
        let taken = encoder.write(bytes)?;
        out.write_all(encoder.get_ref())?;
        encoder.get_mut().clear();
        Ok(taken)
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let mut encoder = self.encoder.take().map_or_else(|| self.start(), Ok)?;
        // Otherwise it is a matter of timing whether a full last job is marked as the last.
        encoder.flush()?;
        out.write_all(&encoder.finish()?)
    }
}
