//! OpenSudoku XML: an entry for each `<game data="...">`.

use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::cells::is_grid_like;
use super::json_value::as_utf8;
use super::parcel::LineCounter;
use super::{Field, Packer};
use crate::error::{DEPTH_LIMIT, Trouble};
use crate::text::{BOM, count_line_ends};

/// Whether the document has a `game` element, as far as can be told without parsing it.
pub(crate) fn has_games(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"<game").is_some()
        || memchr::memmem::find(bytes, b"<opensudoku").is_some()
}

pub(crate) fn read(bytes: &[u8], packer: &mut Packer<'_>) -> Result<(), Trouble> {
    let text = as_utf8(bytes.strip_prefix(BOM).unwrap_or(bytes));
    let line_at =
        |position: u64| count_line_ends(&text.as_bytes()[..text.len().min(position as usize)]) + 1;
    let (mut reader, mut lines, mut depth) = (
        Reader::from_str(&text),
        LineCounter::new(text.as_bytes()),
        0,
    );
    loop {
        let start = reader.buffer_position();
        let broken = |error: &dyn std::error::Error, at: u64| {
            Trouble::Other(format!("broken XML: {error}")).at(line_at(at))
        };
        let event = reader
            .read_event()
            .map_err(|error| broken(&error, reader.error_position()))?;
        let place = start as usize..reader.buffer_position() as usize;
        match &event {
            Event::Start(_) if depth == DEPTH_LIMIT => {
                return Err(Trouble::TooDeep.at(line_at(start)));
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if depth > 0 => {
                return Err(Trouble::Other("the XML is cut short".into()).at(line_at(start)));
            }
            Event::Eof => break,
            // A game that has lost its opening bracket would otherwise pass as text.
            Event::Text(_)
                if ["data=\"", "data='"]
                    .iter()
                    .any(|start| text[place.clone()].contains(start)) =>
            {
                return Err(Trouble::Other(
                    "broken XML: a game's data stands outside its tag".into(),
                )
                .at(line_at(place.end as u64)));
            }
            _ => {}
        }
        if let Event::Start(tag) | Event::Empty(tag) = &event
            && (tag.local_name().into_inner() == "game"
                || tag.try_get_attribute("data").is_ok_and(|data| {
                    data.is_some_and(|d| d.value.len() > 40 && is_grid_like(d.value.as_bytes()))
                }))
        {
            let (data, note) = attributes(tag).map_err(|error| broken(&error, start))?;
            let whole = |data: &String| -> Range<usize> { 0..data.len() };
            let field = match &data {
                Some(data) => Field::within(data.as_bytes(), whole(data)),
                None => Field::absent(
                    text.as_bytes(),
                    place.clone(),
                    "the game has no data attribute",
                ),
            };
            lines.pack(place, field.into(), note.as_bytes(), packer)?;
        }
    }
    lines.finish(packer);
    Ok(())
}

/// A game's cells, and its other attributes.
fn attributes(tag: &BytesStart<'_>) -> quick_xml::Result<(Option<String>, String)> {
    let (mut data, mut others) = (None, Vec::new());
    for attribute in tag.attributes() {
        let attribute = attribute?;
        let value = attribute
            .normalized_value(XmlVersion::Implicit1_0)
            .unwrap_or_else(|_| attribute.value.clone());
        match attribute.key.0 {
            "data" => data = Some(saved_game(&value).unwrap_or_else(|| value.into_owned())),
            key => others.push(format!("{key}={value}")),
        }
    }
    Ok((data, others.join(" ")))
}

/// The clues of an exported game: `version: 1`, then a digit, notes and an editable flag for each cell.
fn saved_game(data: &str) -> Option<String> {
    let cells = data
        .strip_prefix("version:")?
        .trim_start()
        .strip_prefix(|c: char| c.is_ascii_digit())?;
    let values: Vec<&str> = cells.trim().split('|').take(243).collect();
    Some(
        values
            .as_chunks()
            .0
            .iter()
            .map(|&[digit, _, editable]| if editable == "1" { "0" } else { digit })
            .collect(),
    )
}
