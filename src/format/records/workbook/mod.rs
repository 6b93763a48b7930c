//! Workbooks: xlsx, xlsb, xls and ods. Each sheet becomes the CSV that it would be saved as.

mod ods;
mod package;
mod sheet;

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{BufReader, Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{Ods, Reader, SheetType, Sheets, Xls, XlsError, XlsOptions, Xlsb, Xlsx};

use package::Kind;
use sheet::Sheet;

use crate::error::ReadError;
use crate::input::Store;

/// The first bytes of an xls file, and of any workbook that has a password.
const COMPOUND_FILE: [u8; 4] = [0xd0, 0xcf, 0x11, 0xe0];

/// The most cells of an xls or ods file, which is held whole, with its empty cells.
const MOST_HELD_CELLS: usize = 8_000_000;

/// Takes a sheet's name and its text, and says whether to go on.
type Take<'t> = dyn FnMut(&str, Result<Vec<u8>, ReadError>) -> bool + 't;

/// Hands on every sheet that is not empty, hidden or not. Line n of its text is row n.
pub(crate) fn each_sheet(store: Store, take: &mut Take<'_>) -> Result<(), ReadError> {
    let mut book = guarded(|| open(&store))?;
    for name in sheet_names(&book)? {
        let text = guarded(|| read_sheet(&mut book, &name)?.into_csv());
        let is_empty = text.as_ref().is_ok_and(Vec::is_empty);
        if !is_empty && !take(&name, text) {
            break;
        }
    }
    Ok(())
}

/// The parsers panic on some broken files.
fn guarded<T>(work: impl FnOnce() -> Result<T, ReadError>) -> Result<T, ReadError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(broken("it is corrupt")))
}

fn broken(cause: impl Display) -> ReadError {
    ReadError::Corrupt(format!("cannot be read as a workbook: {cause}"))
}

fn too_many_held_cells() -> ReadError {
    ReadError::Limit(
        "the sheets span more than the limit of 8 million cells; save them as xlsx or CSV".into(),
    )
}

fn open(store: &Store) -> Result<Sheets<impl Read + Seek + use<>>, ReadError> {
    let mut start = [0; COMPOUND_FILE.len()];
    store.reader_at(0).read_exact(&mut start).map_err(broken)?;
    let reader = BufReader::new(store.reader_at(0));
    if start == COMPOUND_FILE {
        return open_xls(reader).map(Sheets::Xls);
    }
    match package::inspect(BufReader::new(store.reader_at(0)))? {
        Kind::Xlsx => Xlsx::new(reader).map(Sheets::Xlsx).map_err(broken),
        Kind::Xlsb => Xlsb::new(reader).map(Sheets::Xlsb).map_err(broken),
        Kind::Ods => Ods::new(reader).map(Sheets::Ods).map_err(broken),
    }
}

fn open_xls<R: Read + Seek>(reader: R) -> Result<Xls<R>, ReadError> {
    let mut options = XlsOptions::default();
    options.max_cells = MOST_HELD_CELLS;
    Xls::new_with_options(reader, options).map_err(|error| match error {
        XlsError::CellLimitExceeded { .. } => too_many_held_cells(),
        XlsError::Cfb(_) => broken(format_args!("{error}; it may have a password")),
        _ => broken(error),
    })
}

/// The sheets that have cells. They are fetched by name, so a second of one name would be lost.
fn sheet_names<R: Read + Seek>(book: &Sheets<R>) -> Result<Vec<String>, ReadError> {
    let mut seen = HashSet::new();
    let mut names = Vec::new();
    for sheet in book.sheets_metadata() {
        if !seen.insert(&sheet.name) {
            return Err(broken(format_args!(
                "two sheets are named {:?}",
                sheet.name
            )));
        }
        if matches!(sheet.typ, SheetType::WorkSheet | SheetType::MacroSheet) {
            names.push(sheet.name.clone());
        }
    }
    if seen.is_empty() {
        return Err(broken("it has no sheets"));
    }
    Ok(names)
}

/// Takes the cells one by one where the format allows it, so that empty ones cost nothing.
fn read_sheet<R: Read + Seek>(book: &mut Sheets<R>, name: &str) -> Result<Sheet, ReadError> {
    let mut sheet = Sheet::default();
    match book {
        Sheets::Xlsx(book) => {
            let mut cells = book.worksheet_cells_reader(name).map_err(broken)?;
            while let Some(cell) = cells.next_cell().map_err(broken)? {
                sheet.add(cell.get_position(), &cell.get_value().clone().into())?;
            }
        }
        Sheets::Xlsb(book) => {
            let mut cells = book.worksheet_cells_reader(name).map_err(broken)?;
            while let Some(cell) = cells.next_cell().map_err(broken)? {
                sheet.add(cell.get_position(), &cell.get_value().clone().into())?;
            }
        }
        Sheets::Xls(_) | Sheets::Ods(_) => {
            let range = book.worksheet_range(name).map_err(broken)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                sheet.add((top + row as u32, left + column as u32), value)?;
            }
        }
    }
    Ok(sheet)
}
