//! One gzip member, whose blocks are deflated side by side. Some readers stop after one member.

use std::io::{self, Write};

use flate2::Crc;
use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Strategy, compress_bound};

use super::{BLOCK_BYTES, Codec};
use crate::pool::Errands;

/// Deflate, with no name, no time and an unknown system.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255];
/// How far back deflate can refer.
const WINDOW_BYTES: usize = 32 << 10;
const SAMPLE_BYTES: usize = 16 << 10;
/// Tables compress little better at gzip's usual level 6, and far more slowly.
const LEVEL: i32 = 3;
/// Longer blocks make up for the bytes that the seams cost.
const HIGHEST_MEMORY_LEVEL: i32 = 9;

pub(super) struct GzipBlocks {
    blocks: Errands<io::Result<(Vec<u8>, Crc)>>,
    /// The one that is being filled.
    block: Vec<u8>,
    /// The end of the block before. `None` before the first.
    window: Option<Vec<u8>>,
    crc: Crc,
}

impl GzipBlocks {
    pub(super) fn new(threads: usize) -> Self {
        Self {
            blocks: Errands::new(threads),
            block: Vec::new(),
            window: None,
            crc: Crc::new(),
        }
    }

    fn end_block(&mut self, is_last: bool, out: &mut dyn Write) -> io::Result<()> {
        let block = std::mem::replace(&mut self.block, Vec::with_capacity(BLOCK_BYTES));
        if self.window.is_none() {
            out.write_all(&HEADER)?;
        }
        let window = self.window.replace(end_of(&block, WINDOW_BYTES).to_vec());
        self.blocks.push(move || {
            let mut crc = Crc::new();
            crc.update(&block);
            let window = window.unwrap_or_default();
            let strategy = best_strategy(&block)?;
            Ok((deflate(&window, &block, strategy, is_last)?, crc))
        });
        let next = if is_last {
            Errands::pop
        } else {
            Errands::pop_ready
        };
        while let Some(result) = next(&mut self.blocks) {
            let (bytes, crc) = result?;
            out.write_all(&bytes)?;
            self.crc.combine(&crc);
        }
        Ok(())
    }
}

impl Codec for GzipBlocks {
    fn write(&mut self, bytes: &[u8], out: &mut dyn Write) -> io::Result<usize> {
        if self.block.len() == BLOCK_BYTES {
            self.end_block(false, out)?;
        }
        let taken = bytes.len().min(BLOCK_BYTES - self.block.len());
        self.block.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.end_block(true, out)?;
        out.write_all(&self.crc.sum().to_le_bytes())?;
        out.write_all(&self.crc.amount().to_le_bytes())
    }
}

fn end_of(bytes: &[u8], length: usize) -> &[u8] {
    &bytes[bytes.len().saturating_sub(length)..]
}

fn best_strategy(block: &[u8]) -> io::Result<Strategy> {
    let sample = end_of(block, SAMPLE_BYTES);
    let window = end_of(&block[..block.len() - sample.len()], WINDOW_BYTES);
    let size = |strategy| deflate(window, sample, strategy, true).map(|bytes| bytes.len());
    Ok(
        match size(Strategy::HuffmanOnly)? < size(Strategy::Default)? {
            true => Strategy::HuffmanOnly,
            false => Strategy::Default,
        },
    )
}

/// Deflates the text that follows `window`. It ends on a byte, so that more can follow.
fn deflate(window: &[u8], text: &[u8], strategy: Strategy, is_last: bool) -> io::Result<Vec<u8>> {
    /// For the empty block that ends on a byte.
    const SPARE_BYTES: usize = 16;
    let failed = |error: zlib_rs::DeflateError| io::Error::other(error.as_str());
    let mut deflater = Deflate::new_with_config(DeflateConfig {
        level: LEVEL,
        // The sign leaves out zlib's own header.
        window_bits: -(WINDOW_BYTES.ilog2() as i32),
        strategy,
        mem_level: HIGHEST_MEMORY_LEVEL,
        ..DeflateConfig::default()
    });
    if strategy == Strategy::Default && !window.is_empty() {
        deflater.set_dictionary(window).map_err(failed)?;
    }
    let flush = match is_last {
        true => DeflateFlush::Finish,
        false => DeflateFlush::SyncFlush,
    };
    let mut bytes = vec![0; compress_bound(text.len()) + SPARE_BYTES];
    deflater.compress(text, &mut bytes, flush).map_err(failed)?;
    let length = deflater.total_out() as usize;
    assert!(length < bytes.len(), "deflate keeps within its bound");
    bytes.truncate(length);
    Ok(bytes)
}
