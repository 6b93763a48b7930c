//! Refuses an ods file that calamine would not read whole.
//!
//! A few bytes can say that a row or a cell is repeated a million times. calamine makes every copy,
//! and silently drops whatever lies past its last row or column.

use std::io::BufRead;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::refusals::{MOST_HELD_CELLS, broken, too_many_held_cells};
use crate::error::{DOCUMENT_LIMIT, ReadError};

/// calamine's last row and column.
const MOST_ROWS: u64 = 1 << 20;
const MOST_COLUMNS: u64 = 1 << 14;

/// calamine holds the text of every sheet, and then copies that of one.
const MOST_TEXT: u64 = DOCUMENT_LIMIT as u64 / 4;

/// Takes the text of `content.xml`.
pub(super) fn check_size(content: impl BufRead) -> Result<(), ReadError> {
    let mut reader = Reader::from_reader(content);
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut cell_buffer) = (Vec::new(), Vec::new());
    // The rows and columns so far, and how far the sheet's values reach.
    let (mut rows, mut columns, mut height, mut width) = (0, 0, 0, 0);
    let (mut row_copies, mut earlier_cells, mut bytes) = (1, 0, 0);
    loop {
        buffer.clear();
        let tag = match reader.read_event_into(&mut buffer).map_err(broken)? {
            Event::Start(tag) => tag,
            Event::Eof => return Ok(()),
            _ => continue,
        };
        match tag.name().as_ref() {
            "table:table" => {
                // calamine would pass over it.
                attribute(&tag, "table:name").ok_or_else(|| broken("a sheet has no name"))?;
                earlier_cells += height * width;
                (rows, height, width) = (0, 0, 0);
            }
            "table:table-row" => {
                row_copies = copies(&tag, "table:number-rows-repeated")?;
                (rows, columns) = (rows + row_copies, 0);
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let cell_copies = copies(&tag, "table:number-columns-repeated")?;
                columns += cell_copies;
                let inside = reader.read_to_end_into(tag.name(), &mut cell_buffer);
                let inside = inside.map_err(broken)?;
                if tag.contains("office:") || tag.contains("table:formula") {
                    (height, width) = (rows, width.max(columns));
                    if height > MOST_ROWS || width > MOST_COLUMNS {
                        return Err(too_large("1,048,576 rows or of 16,384 columns"));
                    }
                    let values = tag.attributes().flatten().map(|it| it.value.len() as u64);
                    let text = inside.end - inside.start + values.max().unwrap_or(0);
                    bytes += text * row_copies * cell_copies;
                }
            }
            _ => {}
        }
        if earlier_cells + height * width > MOST_HELD_CELLS as u64 {
            return Err(too_many_held_cells());
        }
        if bytes > MOST_TEXT {
            return Err(too_large("256 MiB of text; save it as xlsx or CSV"));
        }
    }
}

fn too_large(limit: &str) -> ReadError {
    ReadError::Limit(format!("a sheet passes the limit of {limit}"))
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.value.into_owned())
}

/// How often a row or a cell stands, which is once unless it is given.
fn copies(tag: &BytesStart<'_>, name: &str) -> Result<u64, ReadError> {
    match attribute(tag, name).map_or(Ok(1), |count| count.parse::<u32>()) {
        Ok(count @ 1..) => Ok(count.into()),
        _ => Err(broken(format_args!("{name} is not a count"))),
    }
}
