//! Writes a line for each board, with its note as a comment.

use std::io::Write;

use arrow_array::{Array, RecordBatch};

use super::csv::{all_text, texts};
use super::{Piece, Writer};
use crate::error::Error;
use crate::format::columns::Kind;

/// For any format that is its rows and nothing else.
pub(super) struct LineWriter;

impl Writer for LineWriter {
    fn write(&mut self, piece: Piece, out: &mut dyn Write) -> Result<(), Error> {
        out.write_all(&piece.bytes)?;
        Ok(())
    }
}

/// The table has the boards, and perhaps their notes.
pub(super) fn rows(table: &RecordBatch, zeros: bool) -> Vec<u8> {
    let mut columns = table
        .columns()
        .iter()
        .map(|array| texts(Kind::RawText, array));
    let (Some(boards), notes) = (columns.next(), columns.next()) else {
        return Vec::new();
    };
    // A dropped entry is as it was found, and may have had several lines.
    let has_line_ends = memchr::memchr2(b'\n', b'\r', all_text(&boards)).is_some();
    let mut out = Vec::with_capacity(all_text(&boards).len() + boards.len());
    for row in 0..boards.len() {
        match boards.value(row) {
            board if has_line_ends => push_on_one_line(board, &mut out),
            board if zeros => out.extend(
                board
                    .iter()
                    .map(|&cell| if cell == b'.' { b'0' } else { cell }),
            ),
            board => out.extend_from_slice(board),
        }
        if let Some(note) = notes
            .as_ref()
            .map(|notes| notes.value(row))
            .filter(|note| !note.is_empty())
        {
            out.extend_from_slice(b" # ");
            push_on_one_line(note, &mut out);
        }
        out.push(b'\n');
    }
    out
}

fn push_on_one_line(text: &[u8], out: &mut Vec<u8>) {
    out.extend(
        text.iter()
            .map(|&byte| if b"\n\r".contains(&byte) { b' ' } else { byte }),
    );
}
