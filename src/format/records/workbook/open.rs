//! Opens a workbook, and goes through its sheets.

use std::collections::HashSet;
use std::io::{BufReader, Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{Ods, Reader, SheetType, Sheets, Xls, XlsError, XlsOptions, Xlsb, Xlsx};

use super::package::{self, Package};
use super::refusals::{MOST_HELD_CELLS, broken, too_many_held_cells};
use super::sheet::Sheet;
use crate::error::ReadError;
use crate::format::records::parts::FileParts;
use crate::input::Store;

/// The first bytes of an xls file, and of any workbook that has a password.
const COMPOUND_FILE: [u8; 4] = [0xd0, 0xcf, 0x11, 0xe0];

/// Hands on every sheet that is not empty, hidden or not. Line n of its text is row n.
pub(crate) fn open(store: Store, parts: &mut dyn FileParts) -> Result<(), ReadError> {
    let mut book = guarded(|| open_book(&store))?;
    for name in sheet_names(&book)? {
        let text = guarded(|| read_sheet(&mut book, &name)?.into_csv());
        let is_empty = text.as_ref().is_ok_and(|text| text.csv.is_empty());
        if !is_empty && !parts.sheet(&name, text) {
            break;
        }
    }
    Ok(())
}

/// The parsers panic on some broken files.
fn guarded<T>(work: impl FnOnce() -> Result<T, ReadError>) -> Result<T, ReadError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(broken("it is corrupt")))
}

fn open_book(store: &Store) -> Result<Sheets<impl Read + Seek + use<>>, ReadError> {
    let mut start = [0; COMPOUND_FILE.len()];
    store.reader_at(0).read_exact(&mut start).map_err(broken)?;
    let reader = BufReader::new(store.reader_at(0));
    if start == COMPOUND_FILE {
        return open_xls(reader).map(Sheets::Xls);
    }
    match package::inspect(BufReader::new(store.reader_at(0)))? {
        Package::Xlsx => Xlsx::new(reader).map(Sheets::Xlsx).map_err(broken),
        Package::Xlsb => Xlsb::new(reader).map(Sheets::Xlsb).map_err(broken),
        Package::Ods => Ods::new(reader).map(Sheets::Ods).map_err(broken),
    }
}

fn open_xls<R: Read + Seek>(reader: R) -> Result<Xls<R>, ReadError> {
    let mut options = XlsOptions::default();
    options.max_cells = MOST_HELD_CELLS;
    Xls::new_with_options(reader, options).map_err(|error| match error {
        XlsError::CellLimitExceeded { .. } => too_many_held_cells(),
        XlsError::Password => {
            ReadError::Unsupported("the workbook has a password, which is not supported".into())
        }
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
