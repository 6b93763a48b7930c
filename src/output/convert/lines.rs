//! Writes puzzles one to a line: bare, or as the games of an OpenSudoku file.

use crate::format::value::Value;
use crate::output::losses::Losses;
use crate::output::part::{TablePart, TextFormat};

pub(super) const LINES: TextFormat = TextFormat {
    head: |_| Vec::new(),
    rows: lines,
    separator: b"",
    tail: b"",
};

/// The app asks for the name of the folder that it puts the games in.
pub(super) const OPENSUDOKU: TextFormat = TextFormat {
    head: |_| {
        b"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<opensudoku>\n  <name>sudoku-sieve</name>\n"
            .to_vec()
    },
    rows: games,
    separator: b"",
    tail: b"</opensudoku>\n",
};

/// A second column follows the first where it has a value.
fn lines(part: &TablePart, out: &mut Vec<u8>, _: &mut Losses) {
    let mut firsts = part.columns[0].values.iter();
    let mut seconds = part.columns.get(1).map(|column| column.values.iter());
    for _ in 0..part.rows {
        match firsts.read() {
            Value::Text(found) => {
                let bytes = found.trim_ascii_end().iter();
                out.extend(bytes.map(|&byte| if b"\n\r".contains(&byte) { b' ' } else { byte }));
            }
            board => out.extend_from_slice(board.text()),
        }
        if let Some(Value::Word(solution)) = seconds.as_mut().map(|seconds| seconds.read()) {
            out.push(b',');
            out.extend_from_slice(solution);
        }
        out.push(b'\n');
    }
}

fn games(part: &TablePart, out: &mut Vec<u8>, _: &mut Losses) {
    for puzzle in part.columns[0].values.iter() {
        out.extend_from_slice(b"  <game data=\"");
        let cells = puzzle.text().iter();
        out.extend(cells.map(|&cell| if cell == b'.' { b'0' } else { cell }));
        out.extend_from_slice(b"\"/>\n");
    }
}
