//! Writes puzzles as a pack of games for the OpenSudoku app.

use std::io::{self, Seek, Write};

use arrow_array::RecordBatch;
use quick_xml::escape::partial_escape;
use tempfile::SpooledTempFile;

use super::csv::texts;
use super::{Piece, Writer};
use crate::error::Error;
use crate::format::columns::Kind;
use crate::text::printable;

/// What a pack may say of itself. The table has a column for each, after that of the puzzles.
pub(crate) const PACK_COLUMNS: [&str; 8] = [
    "name",
    "author",
    "description",
    "comment",
    "created",
    "source",
    "level",
    "sourceURL",
];

/// The games move to a temporary file at this size.
const IN_MEMORY: usize = 1 << 20;

pub(super) fn games(table: &RecordBatch) -> Vec<u8> {
    let mut out = Vec::new();
    for puzzle in texts(Kind::Typed, table.column(0)).iter().flatten() {
        out.extend_from_slice(b"  <game data=\"");
        out.extend(
            puzzle
                .iter()
                .map(|&cell| if cell == b'.' { b'0' } else { cell }),
        );
        out.extend_from_slice(b"\"/>\n");
    }
    out
}

/// The games wait, since a value belongs to the pack only if every row has the same.
pub(super) struct PackWriter {
    file_name: String,
    /// For each of the [`PACK_COLUMNS`], once there is a row. It is empty if the rows differ.
    shared: [Option<Vec<u8>>; PACK_COLUMNS.len()],
    games: SpooledTempFile,
}

impl PackWriter {
    pub(super) fn new(file_name: &str) -> Self {
        Self {
            file_name: file_name.into(),
            shared: Default::default(),
            games: SpooledTempFile::new(IN_MEMORY),
        }
    }
}

impl Writer for PackWriter {
    fn write(&mut self, piece: Piece, _: &mut dyn Write) -> Result<(), Error> {
        let columns = piece
            .table
            .schema_ref()
            .fields()
            .iter()
            .zip(piece.table.columns());
        for (shared, (field, array)) in self.shared.iter_mut().zip(columns.skip(1)) {
            for value in texts(Kind::of(field), array).iter().flatten() {
                let first = shared.get_or_insert_with(|| value.to_vec());
                if first != value {
                    first.clear();
                }
            }
        }
        self.games.write_all(&piece.bytes)?;
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> Result<(), Error> {
        out.write_all(b"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<opensudoku>\n")?;
        for (name, shared) in PACK_COLUMNS.iter().zip(&self.shared) {
            // The app asks for the name of the folder that it puts the games in.
            let value = match shared.as_deref().unwrap_or_default() {
                b"" if *name == "name" => self.file_name.as_bytes(),
                b"" => continue,
                value => value,
            };
            let lines = value
                .split(|&byte| byte == b'\n')
                .map(|line| printable(line, usize::MAX));
            writeln!(
                out,
                "  <{name}>{}</{name}>",
                partial_escape(Vec::from_iter(lines).join("\n"))
            )?;
        }
        self.games.rewind()?;
        io::copy(&mut self.games, out)?;
        Ok(out.write_all(b"</opensudoku>\n")?)
    }
}
