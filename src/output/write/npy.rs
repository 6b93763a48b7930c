//! An `.npy` file. Its header gives the number of rows, so they wait in a temporary file.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek, Write};

use arrow_array::RecordBatch;

use super::csv::{all_text, texts};
use super::{Piece, Writer};
use crate::board::Shape;
use crate::error::Error;
use crate::format::columns::Kind;
use crate::format::records::Stored;
use crate::format::records::npy::{MAGIC, StoredArray, tuple};

const VERSION: [u8; 2] = [1, 0];

/// The data begins at a multiple of this, so that it can be mapped and used in place.
const ALIGNMENT: usize = 64;

const BUFFER_BYTES: usize = 256 << 10;

/// The type of unsigned bytes, as a header spells it.
const BYTES: &str = "|u1";

/// A byte for each cell of the boards in the table's one column.
pub(super) fn numbers(table: &RecordBatch, tokens: bool) -> Vec<u8> {
    // A board has a dot or 0 for a blank, then 1 to 9, then letters from A.
    let value_of = |cell: u8| {
        if cell >= b'A' {
            cell - b'A' + 10
        } else {
            cell.saturating_sub(b'0')
        }
    };
    let boards = texts(Kind::Typed, table.column(0));
    all_text(&boards)
        .iter()
        .map(|&cell| u8::from(tokens) + value_of(cell))
        .collect()
}

pub(super) struct ArrayWriter {
    data: BufWriter<File>,
    rows: u64,
    /// The input's array, if the pieces have its rows and no table.
    own: Option<StoredArray>,
    /// Otherwise, those of each board.
    cells: Option<usize>,
}

impl ArrayWriter {
    pub(super) fn new(like: &Stored, shape: Option<Shape>) -> io::Result<Self> {
        let file = tempfile::tempfile()
            .map_err(|error| io::Error::other(format!("cannot make a temporary file: {error}")))?;
        Ok(Self {
            data: BufWriter::with_capacity(BUFFER_BYTES, file),
            rows: 0,
            own: if let Stored::Array(array) = like {
                Some(array.clone())
            } else {
                None
            },
            cells: shape.map(Shape::cells),
        })
    }
}

impl Writer for ArrayWriter {
    fn write(&mut self, piece: Piece, _: &mut dyn Write) -> Result<(), Error> {
        for boards in piece.table.columns() {
            let boards = texts(Kind::Typed, boards);
            if boards
                .offsets()
                .lengths()
                .any(|cells| *self.cells.get_or_insert(cells) != cells)
            {
                return Err(Error::Usage(
                    "an array has boards of one size; choose it with `Sieve::board`".into(),
                ));
            }
        }
        self.rows += piece.table.num_rows() as u64;
        self.data.write_all(&piece.bytes)?;
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> Result<(), Error> {
        out.write_all(&match &self.own {
            Some(StoredArray {
                form,
                is_lone: true,
                ..
            }) if self.rows == 1 => header(&form.element.descriptor(), &form.shape),
            Some(StoredArray { form, .. }) => header(
                &form.element.descriptor(),
                &[&[self.rows], &form.shape[..]].concat(),
            ),
            None => header(
                BYTES,
                &[self.rows, self.cells.unwrap_or(Shape::NINE.cells()) as u64],
            ),
        })?;
        self.data.rewind()?;
        io::copy(
            &mut BufReader::with_capacity(BUFFER_BYTES, self.data.get_ref()),
            out,
        )?;
        Ok(())
    }
}

fn header(descriptor: &str, shape: &[u64]) -> Vec<u8> {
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
