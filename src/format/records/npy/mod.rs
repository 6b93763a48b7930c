//! NumPy's arrays: one in an `.npy` file, or several in an `.npz` archive.

mod archive;
mod array;
mod detect;
mod element;
mod form;
mod header;
mod lines;
mod pairs;
mod section;
#[cfg(test)]
mod tests;

pub(crate) use archive::open_archive;
pub(crate) use element::Number;
pub(crate) use form::Form;
pub(crate) use header::{MAGIC, tuple};
pub(crate) use section::NpyRows;

use std::sync::Arc;

use array::Array;
use header::Header;
use section::{Sections, Source};

use super::Table;
use crate::error::ReadError;
use crate::format::numbering::{FileSymbols, FirstBoards};
use crate::format::{Format, Layout, ReadFor, ReadOptions, Role};
use crate::input::{Mapping, Store};

/// Opens an `.npy` file.
pub(crate) fn open(store: Store, options: &ReadOptions) -> Result<Table, ReadError> {
    let header = Header::read(&mut store.reader_at(0), store.length)?;
    let array = detect::detect(store, header.length, &header, options)?;
    if let (Some(column), ReadFor::Puzzles) = (&options.solution, options.read_for) {
        return Err(ReadError::Settings(format!(
            "--solution-column {column} is not there, since an array has no columns; \
             name a second array with --solution-file"
        )));
    }
    let mapping = if array.is_fortran {
        None
    } else {
        array.store.map()
    };
    table(array, None, mapping, options)
}

/// The table of an `.npy` file. An archive's differ in a few fields.
fn table(
    puzzles: Array,
    solutions: Option<Array>,
    mapping: Option<Arc<Mapping>>,
    options: &ReadOptions,
) -> Result<Table, ReadError> {
    let first_boards = FirstBoards {
        puzzles: detect::sample(&puzzles)?,
        solutions: solutions.as_ref().map_or(Ok(Vec::new()), detect::sample)?,
    };
    let layout = Layout {
        has_solutions: solutions.is_some(),
        ..Layout::default()
    };
    let symbols = FileSymbols::detect(&first_boards, options, &mut Layout::default());
    let source = Source::new(puzzles, solutions, symbols.of(Role::Puzzle, 9), options);
    Ok(Table {
        format: Format::Npy,
        layout,
        is_rewritable: true,
        first_boards,
        mapping: mapping.clone(),
        sections: Box::new(Sections::new(source, mapping)),
    })
}
