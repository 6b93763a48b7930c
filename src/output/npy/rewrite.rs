//! Writes rows of NumPy arrays as one array of the same type, trailing shape and numbering.

use std::io::{self, Write};

use super::file::{ArrayFile, BYTES, header};
use crate::board::Board;
use crate::error::Error;
use crate::format::numbering::FileSymbols;
use crate::format::records::npy::{Form, NpyRows, Number};
use crate::format::{Role, Symbols};
use crate::output::spelling::{BlankMark, Spelling};
use crate::output::table::{TableRows, TableWriter};
use crate::warning::Warning;

pub(crate) fn writer() -> Box<dyn TableWriter> {
    Box::new(NpyWriter { array: None })
}

struct NpyWriter {
    array: Option<SpooledArray>,
}

struct SpooledArray {
    /// The input that set the form.
    first_file: String,
    form: Form,
    symbols: FileSymbols,
    /// Which board of a row is the puzzle.
    puzzle: usize,
    /// Whether every input was one board, with no axis that counts boards.
    is_lone: bool,
    file: ArrayFile,
}

impl TableWriter for NpyWriter {
    fn write(&mut self, rows: &TableRows<'_>, _: &mut dyn Write) -> Result<(), Error> {
        let Some(origin) = rows.origin.downcast_ref::<NpyRows>() else {
            return Err(Error::unlike_inputs(&format!(
                "the output is an array, but {} is not",
                rows.file
            )));
        };
        let array = match &mut self.array {
            Some(array) => array,
            none => none.insert(SpooledArray::new(rows, origin)?),
        };
        array.admit(rows, origin)?;
        let mut new_board = Vec::new();
        for row in rows.rows {
            let old_row = origin.row(row.index);
            for board in 0..origin.form.boards {
                let old = &old_row[origin.form.place_of(board)];
                let (role, new) = match board == origin.puzzle {
                    true => (Role::Puzzle, &row.puzzle),
                    false => (Role::Solution, &row.solution),
                };
                new_board.clear();
                match new {
                    None => new_board.extend_from_slice(old),
                    Some(new) if origin.form.element.is_text() => {
                        push_string(new, rows, &origin.form, row.blank, &mut new_board)?
                    }
                    Some(new) => push_numbers(
                        new,
                        rows.symbols.of(role, new.shape().side()),
                        &origin.form,
                        old,
                        &mut new_board,
                    ),
                }
                array.file.data.write_all(&new_board)?;
            }
            array.file.rows += 1;
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> Result<Vec<Warning>, Error> {
        let Some(mut array) = self.array.take() else {
            out.write_all(&header(BYTES, &[0, 81]))?;
            return Ok(Vec::new());
        };
        let mut shape = array.form.shape;
        if !array.is_lone || array.file.rows != 1 {
            shape.insert(0, array.file.rows);
        }
        array
            .file
            .finish(&array.form.element.descriptor(), &shape, out)?;
        Ok(Vec::new())
    }
}

impl SpooledArray {
    fn new(rows: &TableRows<'_>, origin: &NpyRows) -> io::Result<Self> {
        Ok(Self {
            first_file: rows.file.to_owned(),
            form: origin.form.clone(),
            symbols: rows.symbols,
            puzzle: origin.puzzle,
            is_lone: true,
            file: ArrayFile::new()?,
        })
    }

    /// Fails if the rows would mean something else, or nothing, after those that came before.
    fn admit(&mut self, rows: &TableRows<'_>, origin: &NpyRows) -> Result<(), Error> {
        let symbols = rows.symbols;
        if origin.form != self.form || symbols != self.symbols || origin.puzzle != self.puzzle {
            return Err(Error::unlike_inputs(&format!(
                "{} is {}, but {} is {}",
                self.first_file,
                describe(&self.form, self.symbols),
                rows.file,
                describe(&origin.form, symbols)
            )));
        }
        self.is_lone &= origin.is_lone;
        Ok(())
    }
}

fn describe(form: &Form, symbols: FileSymbols) -> String {
    match symbols.unusual() {
        Some(symbols) => format!("{form} in {}", format!("{symbols:?}").to_lowercase()),
        None => form.to_string(),
    }
}

/// The blanks are those of `old_row`, which holds the same puzzle in another arrangement.
fn push_numbers(puzzle: &Board, symbols: Symbols, form: &Form, old_row: &[u8], out: &mut Vec<u8>) {
    let element = form.element;
    let mut numbers = element.numbers(old_row);
    let mark = numbers.position(|number| matches!(number, Number::Whole(-1) | Number::Missing));
    for &value in puzzle.values() {
        match (symbols.number_for(value), mark) {
            (Some(number), _) => element.push_number(number, out),
            (None, Some(at)) => out.extend(&old_row[at * element.size..][..element.size]),
            (None, None) => element.push_number(0, out),
        }
    }
}

fn push_string(
    puzzle: &Board,
    rows: &TableRows<'_>,
    form: &Form,
    blank: BlankMark,
    out: &mut Vec<u8>,
) -> Result<(), Error> {
    let symbols = rows.symbols.of(Role::Puzzle, puzzle.shape().side());
    let text = Spelling::new(symbols, blank).text(puzzle.values());
    if form.element.push_text(&text, out) {
        return Ok(());
    }
    Err(Error::Usage(format!(
        "a new puzzle is too long for the strings of {}; write them with --to lines or --to csv",
        rows.file
    )))
}
