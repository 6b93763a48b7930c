//! Measures an ods file before it is parsed.
//!
//! A few bytes can say that a row or a cell is repeated a million times. The parser makes every
//! copy, and silently drops whatever lies past its last row or column.

use std::io::BufRead;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::refusals::{MOST_HELD_CELLS, broken, too_many_held_cells};
use crate::error::{DOCUMENT_LIMIT, ReadError};

/// The parser's last row and column.
const MOST_ROWS: u64 = 1 << 20;
const MOST_COLUMNS: u64 = 1 << 14;

/// The parser holds the text of every sheet, and then copies that of one.
const MOST_TEXT: u64 = DOCUMENT_LIMIT as u64 / 4;

/// Takes the text of `content.xml`.
pub(super) fn check_size(content: impl BufRead) -> Result<(), ReadError> {
    let mut reader = Reader::from_reader(content);
    reader.config_mut().expand_empty_elements = true;
    let mut size = Size::default();
    let mut buffer = Vec::new();
    loop {
        match reader.read_event_into(&mut buffer).map_err(broken)? {
            Event::Start(tag) => size.enter(&tag)?,
            Event::End(tag) => size.leave(tag.name().as_ref())?,
            Event::Text(text) => size.add_text(text.len() as u64),
            Event::GeneralRef(name) => size.add_text(name.len() as u64),
            Event::Eof => return Ok(()),
            _ => {}
        }
        buffer.clear();
    }
}

/// A row or a column, with its repeats.
#[derive(Default)]
struct Stretch {
    /// The rows or columns up to and including it.
    end: u64,
    repeats: u64,
}

impl Stretch {
    fn advance(&mut self, repeats: u64) {
        self.repeats = repeats;
        self.end = self.end.saturating_add(repeats);
    }
}

#[derive(Default)]
struct Size {
    /// The cells that the earlier sheets span.
    earlier_cells: u64,
    /// The bytes in all the cells so far.
    text: u64,
    /// How far the values of this sheet reach.
    height: u64,
    width: u64,
    row: Stretch,
    column: Stretch,
    /// The bytes in the open cell, if there is one.
    cell_text: Option<u64>,
    has_value: bool,
}

impl Size {
    fn enter(&mut self, tag: &BytesStart<'_>) -> Result<(), ReadError> {
        if self.cell_text.is_some() {
            if tag.name().as_ref() == "text:s" {
                self.add_text(count(tag, "text:c")?);
            } else {
                self.add_text(1);
            }
            return match tag.name().as_ref() {
                "table:table" => Err(broken("a cell holds a table")),
                _ => Ok(()),
            };
        }
        match tag.name().as_ref() {
            "table:table" if !has_attribute(tag, "table:name") => {
                return Err(broken("a sheet has no name"));
            }
            "table:table-row" => {
                self.row.advance(count(tag, "table:number-rows-repeated")?);
                self.column = Stretch::default();
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let repeats = count(tag, "table:number-columns-repeated")?;
                self.column.advance(repeats);
                self.enter_cell(tag)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn enter_cell(&mut self, tag: &BytesStart<'_>) -> Result<(), ReadError> {
        self.cell_text = Some(0);
        self.has_value = false;
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(broken)?;
            let key = attribute.key.as_ref();
            if key.starts_with("office:") || key == "table:formula" {
                self.has_value = true;
                self.add_text(attribute.value.len() as u64);
            }
        }
        Ok(())
    }

    fn add_text(&mut self, length: u64) {
        if let Some(text) = &mut self.cell_text {
            *text = text.saturating_add(length);
        }
    }

    fn leave(&mut self, name: &str) -> Result<(), ReadError> {
        match name {
            "table:table" => {
                *self = Self {
                    earlier_cells: self.cells(),
                    text: self.text,
                    ..Self::default()
                };
            }
            "table:table-cell" | "table:covered-table-cell" => {
                if let Some(text) = self.cell_text.take().filter(|_| self.has_value) {
                    self.add_value(text)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn add_value(&mut self, text: u64) -> Result<(), ReadError> {
        self.height = self.row.end;
        self.width = self.width.max(self.column.end);
        if self.height > MOST_ROWS || self.width > MOST_COLUMNS {
            return Err(ReadError::Limit(
                "a sheet passes the limit of 1,048,576 rows or of 16,384 columns".into(),
            ));
        }
        if self.cells() > MOST_HELD_CELLS as u64 {
            return Err(too_many_held_cells());
        }
        let copies = self.row.repeats * self.column.repeats;
        self.text = self.text.saturating_add(text.saturating_mul(copies));
        if self.text > MOST_TEXT {
            return Err(ReadError::Limit(
                "the cells hold more than the limit of 256 MiB; save them as xlsx or CSV".into(),
            ));
        }
        Ok(())
    }

    fn cells(&self) -> u64 {
        self.earlier_cells + self.height * self.width
    }
}

fn has_attribute(tag: &BytesStart<'_>, name: &str) -> bool {
    matches!(tag.try_get_attribute(name), Ok(Some(_)))
}

/// A number of repeats, which is 1 unless it is given.
fn count(tag: &BytesStart<'_>, name: &str) -> Result<u64, ReadError> {
    let Some(attribute) = tag.try_get_attribute(name).map_err(broken)? else {
        return Ok(1);
    };
    match attribute.value.parse() {
        Ok(count @ 1..) => Ok(count),
        _ => Err(broken(format_args!("{name} is not a count"))),
    }
}
