//! Gathers the cells of a sheet, and writes them as comma-separated text.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Write};
use std::ops::Range;

use calamine::{Data, ExcelDateTime};

use super::refusals::broken;
use crate::error::{DOCUMENT_LIMIT, ReadError};
use crate::format::columns::CellType;
use crate::format::records::parts::{SheetCells, SheetText};

/// The most cells from A1 to the last row and column that have a value. Each costs a comma.
const MOST_CELLS: u64 = 100_000_000;

/// A spreadsheet keeps 15 digits, so a number from here up has lost some.
const LEAST_ROUNDED: f64 = 1e15;

const MILLISECONDS_IN_DAY: f64 = 86_400_000.0;

/// The serial numbers of the days up to the year 9999.
const DATES: Range<f64> = 0.0..2_958_466.0;

/// Every row gets a writer of its own, so its buffer is small.
const ROW_BUFFER_BYTES: usize = 256;

struct SheetCell {
    row: u32,
    column: u32,
    /// Where its value lies in the sheet's text.
    text: Range<u32>,
    /// `None` for text.
    cell_type: Option<CellType>,
}

/// The cells that have a value.
#[derive(Default)]
pub(super) struct Sheet {
    cells: Vec<SheetCell>,
    text: Vec<u8>,
    height: u64,
    width: u64,
}

impl Sheet {
    /// The position is a row and a column, from 0.
    pub(super) fn add(&mut self, position: (u32, u32), value: &Data) -> Result<(), ReadError> {
        let (row, column) = position;
        let start = self.text.len();
        write_value(value, &mut self.text)?;
        if self.text.len() == start {
            return Ok(());
        }
        self.height = self.height.max(u64::from(row) + 1);
        self.width = self.width.max(u64::from(column) + 1);
        let spanned = self.height.saturating_mul(self.width);
        if spanned > MOST_CELLS {
            return Err(ReadError::Limit(format!(
                "the sheet spans {} rows and {} columns, more than the limit of 100 million cells",
                self.height, self.width
            )));
        }
        if self.text.len() + spanned as usize > DOCUMENT_LIMIT {
            return Err(too_large());
        }
        self.cells.push(SheetCell {
            row,
            column,
            text: start as u32..self.text.len() as u32,
            cell_type: cell_type(value),
        });
        Ok(())
    }

    /// A line for each row from the first, with a field for each column from the first.
    pub(super) fn into_csv(mut self) -> Result<SheetText, ReadError> {
        self.cells
            .sort_unstable_by_key(|cell| (cell.row, cell.column));
        let mut out = Vec::with_capacity(self.text.len() + (self.height * self.width) as usize);
        let mut broken_rows = HashMap::new();
        let mut next_row = 0;
        for cells in self.cells.chunk_by(|a, b| a.row == b.row) {
            if cells.windows(2).any(|two| two[0].column == two[1].column) {
                return Err(broken("a cell has two values").at(u64::from(cells[0].row) + 1));
            }
            for _ in next_row..cells[0].row {
                out.extend(std::iter::repeat_n(b',', self.width as usize - 1));
                out.push(b'\n');
            }
            next_row = cells[0].row + 1;
            self.write_row(cells, on_one_line, &mut out)?;
            if cells.iter().any(|cell| has_line_break(self.text_of(cell))) {
                let whole = broken_rows.entry(next_row.into()).or_default();
                self.write_row(cells, |text| text.into(), whole)?;
            }
            // Quotes add to the length that was foreseen.
            if out.len() > DOCUMENT_LIMIT {
                return Err(too_large());
            }
        }
        Ok(SheetText {
            csv: out,
            cells: SheetCells {
                broken_rows,
                types: self.types(),
            },
        })
    }

    /// See [`SheetCells::types`]. The cells must be in order.
    fn types(&self) -> Vec<(Option<CellType>, u64)> {
        let mut types = vec![(None, 0); self.width as usize];
        let mut last_rows = vec![0; types.len()];
        for cell in &self.cells {
            let column = cell.column as usize;
            if types[column].0 != cell.cell_type {
                types[column] = (cell.cell_type, last_rows[column]);
            }
            last_rows[column] = u64::from(cell.row) + 1;
        }
        types
    }

    fn text_of(&self, cell: &SheetCell) -> &[u8] {
        &self.text[cell.text.start as usize..cell.text.end as usize]
    }

    fn write_row(
        &self,
        cells: &[SheetCell],
        spell: fn(&[u8]) -> Cow<'_, [u8]>,
        out: &mut Vec<u8>,
    ) -> io::Result<()> {
        let mut cells = cells.iter().peekable();
        let fields = (0..self.width as u32).map(|column| {
            match cells.next_if(|cell| cell.column == column) {
                Some(cell) => spell(self.text_of(cell)),
                None => Cow::default(),
            }
        });
        let mut writer = csv::WriterBuilder::new()
            .buffer_capacity(ROW_BUFFER_BYTES)
            .from_writer(out);
        writer.write_record(fields)?;
        writer.flush()
    }
}

fn too_large() -> ReadError {
    ReadError::Limit("the sheet's text is larger than the limit of 1 GiB".into())
}

fn cell_type(value: &Data) -> Option<CellType> {
    match value {
        Data::Int(_) | Data::Float(_) => Some(CellType::Number),
        Data::Bool(_) => Some(CellType::Truth),
        Data::DateTime(moment) if !DATES.contains(&moment.as_f64()) => Some(CellType::Number),
        Data::DateTime(moment) if moment.is_duration() => Some(CellType::Duration),
        Data::DateTime(moment) if moment.as_f64() < 1.0 => Some(CellType::TimeOfDay),
        Data::DateTime(_) | Data::DateTimeIso(_) => Some(CellType::Moment),
        _ => None,
    }
}

fn write_value(value: &Data, out: &mut Vec<u8>) -> io::Result<()> {
    match value {
        Data::Empty => Ok(()),
        Data::Int(number) => write_number(*number as f64, out),
        Data::Float(number) => write_number(*number, out),
        Data::Bool(true) => out.write_all(b"TRUE"),
        Data::Bool(false) => out.write_all(b"FALSE"),
        Data::DateTime(moment) => write_moment(moment, out),
        Data::Error(error) => write!(out, "{error}"),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
            out.write_all(text.as_bytes())
        }
    }
}

fn has_line_break(text: &[u8]) -> bool {
    memchr::memchr2(b'\n', b'\r', text).is_some()
}

fn on_one_line(text: &[u8]) -> Cow<'_, [u8]> {
    if !has_line_break(text) {
        return text.into();
    }
    let line = String::from_utf8_lossy(text).replace("\r\n", " ");
    line.replace(['\r', '\n'], " ").into_bytes().into()
}

/// Written in full, a rounded board would look like a valid one with many blanks.
fn write_number(number: f64, out: &mut Vec<u8>) -> io::Result<()> {
    if number.abs() >= LEAST_ROUNDED {
        let text = format!("{number:E}").replace('E', "E+");
        return out.write_all(text.as_bytes());
    }
    // Likewise, a tiny number would be a long row of zeros.
    if number != 0.0 && number.abs() < LEAST_ROUNDED.recip() {
        return write!(out, "{number:E}");
    }
    write!(out, "{number}")
}

fn write_moment(moment: &ExcelDateTime, out: &mut Vec<u8>) -> io::Result<()> {
    let days = moment.as_f64();
    if !DATES.contains(&days) {
        return write_number(days, out);
    }
    let fraction = if moment.is_duration() || days < 1.0 {
        let milliseconds = (days * MILLISECONDS_IN_DAY).round() as u64;
        let (minutes, seconds) = (milliseconds / 60_000, milliseconds / 1000 % 60);
        write!(out, "{}:{:02}:{seconds:02}", minutes / 60, minutes % 60)?;
        milliseconds % 1000
    } else {
        let (year, month, day, hour, minute, second, milliseconds) = moment.to_ymd_hms_milli();
        write!(out, "{year:04}-{month:02}-{day:02}")?;
        if days.fract() != 0.0 {
            write!(out, " {hour:02}:{minute:02}:{second:02}")?;
        }
        milliseconds.into()
    };
    if fraction > 0 {
        write!(out, ".{fraction:03}")?;
    }
    Ok(())
}
