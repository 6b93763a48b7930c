//! An `.npy` file. Its header gives the number of rows, so they wait in a temporary file.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek, Write};

use crate::format::records::npy::{MAGIC, tuple};

const VERSION: [u8; 2] = [1, 0];

/// The data begins at a multiple of this, so that it can be mapped and used in place.
const ALIGNMENT: usize = 64;

const BUFFER_BYTES: usize = 256 << 10;

/// The type of unsigned bytes, as a header spells it.
pub(super) const BYTES: &str = "|u1";

pub(super) struct ArrayFile {
    pub(super) data: BufWriter<File>,
    pub(super) rows: u64,
}

impl ArrayFile {
    pub(super) fn new() -> io::Result<Self> {
        let file = tempfile::tempfile()
            .map_err(|error| io::Error::other(format!("cannot make a temporary file: {error}")))?;
        Ok(Self {
            data: BufWriter::with_capacity(BUFFER_BYTES, file),
            rows: 0,
        })
    }

    pub(super) fn finish(
        &mut self,
        descriptor: &str,
        shape: &[u64],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        out.write_all(&header(descriptor, shape))?;
        self.data.rewind()?;
        let mut data = BufReader::with_capacity(BUFFER_BYTES, self.data.get_ref());
        io::copy(&mut data, out)?;
        Ok(())
    }
}

pub(super) fn header(descriptor: &str, shape: &[u64]) -> Vec<u8> {
    const PREFIX: usize = MAGIC.len() + VERSION.len() + size_of::<u16>();
    let dictionary = format!(
        "{{'descr': '{descriptor}', 'fortran_order': False, 'shape': {}, }}",
        tuple(shape)
    );
    let length = (PREFIX + dictionary.len() + 1).next_multiple_of(ALIGNMENT);
    let rest = ((length - PREFIX) as u16).to_le_bytes();
    let mut bytes = [MAGIC, &VERSION, &rest, dictionary.as_bytes()].concat();
    bytes.resize(length - 1, b' ');
    bytes.push(b'\n');
    bytes
}
