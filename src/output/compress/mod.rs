//! Compresses output on several threads.
//!
//! A search for repeats in random digits wastes both time and space. So each codec tries a sample
//! with and without that search, and goes on in the way that gave fewer bytes.

mod gzip;
mod zstd;

use std::io::{self, Write};

use self::gzip::GzipBlocks;
use self::zstd::ZstdFrame;
use crate::pool::thread_count;

/// The bytes that one thread compresses at a time.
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
    codec: Box<dyn Codec>,
}

trait Codec: Send {
    /// Takes some of `bytes`, says how many, and writes whatever is ready.
    fn write(&mut self, bytes: &[u8], out: &mut dyn Write) -> io::Result<usize>;

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()>;
}

impl<W: Write> Compressor<W> {
    /// Writes gzip to `writer`. Zero threads means one for each core.
    pub fn gzip(writer: W, threads: usize) -> Self {
        let codec = Box::new(GzipBlocks::new(thread_count(threads)));
        Self { writer, codec }
    }

    /// Writes zstd to `writer`. Zero threads means one for each core.
    pub fn zstd(writer: W, threads: usize) -> Self {
        let codec = Box::new(ZstdFrame::new(thread_count(threads)));
        Self { writer, codec }
    }

    /// Ends the stream, and gives back the writer under it. Without this the stream is incomplete.
    pub fn finish(mut self) -> io::Result<W> {
        self.codec.finish(&mut self.writer)?;
        Ok(self.writer)
    }
}

impl<W: Write> Write for Compressor<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.codec.write(bytes, &mut self.writer)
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
