//! Compresses output on several threads.
//!
//! A search for repeats in random digits wastes both time and space. So each codec tries a sample
//! with and without that search, and goes on in the way that gave fewer bytes.

mod gzip;
mod zstd;

use std::io::{self, Write};

use self::gzip::GzipBlocks;
use self::zstd::ZstdBlocks;
use crate::pool::thread_count;

/// A codec's bytes can depend on how its input is cut, so it gets blocks of one size.
const BLOCK_BYTES: usize = 1 << 20;

/// A writer of one gzip or zstd stream, tuned for boards.
///
/// Its bytes depend only on the bytes that it is given, and not on the number of threads. For that
/// reason, flushing it does nothing.
///
/// ```
/// use sudoku_sieve::{Compressor, Generator};
///
/// let mut compressor = Compressor::gzip(Vec::new(), 0);
/// Generator::new(1).write(1000, &mut compressor)?;
/// assert!(compressor.finish()?.len() < 41_000);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Compressor<W: Write> {
    writer: W,
    block: Vec<u8>,
    codec: Box<dyn BlockCodec>,
}

trait BlockCodec: Send {
    /// Takes a block, and writes whatever is ready. After the last block, that is everything.
    fn write(&mut self, block: Vec<u8>, is_last: bool, out: &mut dyn Write) -> io::Result<()>;
}

impl<W: Write> Compressor<W> {
    /// Writes gzip to `writer`. Zero threads means one for each core.
    pub fn gzip(writer: W, threads: usize) -> Self {
        Self::new(writer, Box::new(GzipBlocks::new(thread_count(threads))))
    }

    /// Writes zstd to `writer`. Zero threads means one for each core.
    pub fn zstd(writer: W, threads: usize) -> Self {
        Self::new(writer, Box::new(ZstdBlocks::new(thread_count(threads))))
    }

    fn new(writer: W, codec: Box<dyn BlockCodec>) -> Self {
        Self {
            writer,
            block: Vec::new(),
            codec,
        }
    }

    /// Ends the stream, and gives back the writer under it. Without this the stream is incomplete.
    pub fn finish(mut self) -> io::Result<W> {
        self.codec.write(self.block, true, &mut self.writer)?;
        Ok(self.writer)
    }
}

impl<W: Write> Write for Compressor<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.block.len() == BLOCK_BYTES {
            let block = std::mem::replace(&mut self.block, Vec::with_capacity(BLOCK_BYTES));
            self.codec.write(block, false, &mut self.writer)?;
        }
        let taken = bytes.len().min(BLOCK_BYTES - self.block.len());
        self.block.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    type Start = fn(Vec<u8>, usize) -> Compressor<Vec<u8>>;

    fn packed(start: Start, text: &[u8], threads: usize, step: usize) -> Vec<u8> {
        let mut compressor = start(Vec::new(), threads);
        for part in text.chunks(step) {
            compressor.write_all(part).unwrap();
        }
        compressor.finish().unwrap()
    }

    /// Digits, and text that repeats, at the sizes where a block ends.
    fn texts() -> Vec<Vec<u8>> {
        let mut rng = fastrand::Rng::with_seed(5);
        let digits: Vec<u8> = (0..3 * BLOCK_BYTES).map(|_| rng.u8(b'0'..=b'9')).collect();
        let repeats = digits[..5000].repeat(250);
        vec![
            Vec::new(),
            digits[..BLOCK_BYTES + 1].to_vec(),
            repeats,
            digits,
        ]
    }

    #[test]
    fn gzip_is_one_member_that_is_no_larger_than_at_level_3() {
        for text in texts() {
            let ours = packed(Compressor::gzip, &text, 1, 1000);
            assert_eq!(ours, packed(Compressor::gzip, &text, 3, 700_001));
            let mut unpacked = Vec::new();
            let mut decoder = flate2::read::GzDecoder::new(&ours[..]);
            decoder.read_to_end(&mut unpacked).unwrap();
            assert!(unpacked == text);
            let mut usual = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(3));
            usual.write_all(&text).unwrap();
            assert!(ours.len() <= usual.finish().unwrap().len() + 100);
        }
    }

    #[test]
    fn zstd_is_one_frame_that_is_no_larger_than_at_level_3() {
        for text in texts() {
            let ours = packed(Compressor::zstd, &text, 1, 1000);
            assert_eq!(ours, packed(Compressor::zstd, &text, 3, 700_001));
            let mut unpacked = Vec::new();
            let mut decoder = ::zstd::Decoder::new(&ours[..]).unwrap().single_frame();
            decoder.read_to_end(&mut unpacked).unwrap();
            assert!(unpacked == text);
            let usual = ::zstd::encode_all(&text[..], 3).unwrap().len();
            assert!(ours.len() <= usual + 100, "{} > {usual}", ours.len());
        }
    }
}
