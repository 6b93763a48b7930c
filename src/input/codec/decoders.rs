//! The decompressors, each set to read all of its input or to say why it cannot.

use std::io::{self, BufRead, ErrorKind, Read};

use bzip2::bufread::BzDecoder;
use flate2::bufread::GzDecoder;
use liblzma::bufread::XzDecoder;

/// How much a decoder is given at a time. Inflating copies its window after each helping, so small
/// ones are slow.
pub(in crate::input) const BUFFER_SIZE: usize = 128 << 10;

/// `zstd --long` writes windows of up to this power of two, which the decoder refuses by default.
const ZSTD_WINDOW_LOG: u32 = if usize::BITS < 64 { 30 } else { 31 };

pub(in crate::input) type Decoder<'r> = Box<dyn Read + 'r>;

pub(super) fn gzip<'r>(packed: impl BufRead + 'r) -> Decoder<'r> {
    Box::new(Joined::new(packed, GzDecoder::new, GzDecoder::into_inner))
}

pub(super) fn bzip2<'r>(packed: impl BufRead + 'r) -> Decoder<'r> {
    Box::new(Joined::new(packed, BzDecoder::new, BzDecoder::into_inner))
}

pub(super) fn xz<'r>(packed: impl BufRead + 'r) -> Decoder<'r> {
    Box::new(XzDecoder::new_multi_decoder(packed))
}

pub(super) fn zstd<'r>(packed: impl BufRead + 'r) -> io::Result<Decoder<'r>> {
    let mut decoder = zstd::Decoder::with_buffer(packed)?;
    decoder.window_log_max(ZSTD_WINDOW_LOG)?;
    Ok(Box::new(decoder))
}

/// Reads compressed streams that are joined end to end. Zeros may follow the last, as some versions
/// of tar pad their output. The crates' own readers of joined streams refuse that.
struct Joined<D, R> {
    /// `None` after the last stream.
    decoder: Option<D>,
    open: fn(R) -> D,
    close: fn(D) -> R,
}

impl<D, R> Joined<D, R> {
    fn new(packed: R, open: fn(R) -> D, close: fn(D) -> R) -> Self {
        Self {
            decoder: Some(open(packed)),
            open,
            close,
        }
    }
}

impl<D: Read, R: BufRead> Read for Joined<D, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let count = decoder.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            if let Some(mut rest) = self.decoder.take().map(self.close)
                && has_another_stream(&mut rest)?
            {
                self.decoder = Some((self.open)(rest));
            }
        }
        Ok(0)
    }
}

/// Looks at what follows a stream, and consumes it if it is padding.
fn has_another_stream(rest: &mut impl BufRead) -> io::Result<bool> {
    let mut is_padded = false;
    loop {
        let bytes = match rest.fill_buf() {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            result => result?,
        };
        if bytes.is_empty() {
            return Ok(false);
        }
        let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
        match zeros {
            // The zeros may then be a hole where other streams were.
            0 if is_padded => return Err(io::Error::other("more data follows its padding")),
            0 => return Ok(true),
            _ => is_padded = true,
        }
        rest.consume(zeros);
    }
}

/// A decoder whose errors say what kind of data is broken. Once it has failed it always fails,
/// where a bare decoder might go on to report a clean end.
pub(in crate::input) struct Explained<R> {
    decoder: R,
    format: &'static str,
    failure: Option<String>,
}

impl<R> Explained<R> {
    pub(in crate::input) fn new(decoder: R, format: &'static str) -> Self {
        Self {
            decoder,
            format,
            failure: None,
        }
    }

    fn explain(&self, error: &io::Error) -> String {
        if error.raw_os_error().is_some() {
            error.to_string()
        } else if error.kind() == ErrorKind::UnexpectedEof {
            format!("the {} data is cut short; download it again", self.format)
        } else {
            format!("broken {} data: {error}", self.format)
        }
    }
}

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(failure) = &self.failure {
            return Err(io::Error::other(failure.clone()));
        }
        match self.decoder.read(buffer) {
            Err(error) if error.kind() != ErrorKind::Interrupted => {
                let failure = self.explain(&error);
                self.failure = Some(failure.clone());
                Err(io::Error::other(failure))
            }
            result => result,
        }
    }
}
