//! OpenSudoku XML: an entry for each `<game>`.

use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::Packer;
use super::packer::LineCounter;
use crate::error::{DEPTH_LIMIT, ReadError};
use crate::format::classify::LONGEST_ID;
use crate::format::strays::{Standing, Stray, StraySearch, Strays};
use crate::format::value::Value;
use crate::format::{Field, Fields, ReadOptions};
use crate::text::count_line_ends;

/// The attributes that hold a game's cells, in order of preference.
const CELL_ATTRIBUTES: [&str; 3] = ["original_values", "cells_data", "data"];

pub(crate) fn read(
    bytes: Vec<u8>,
    options: &ReadOptions,
    packer: &mut Packer<'_>,
) -> Result<(), ReadError> {
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    let mut document = Document {
        text: text.as_bytes(),
        options,
        search: StraySearch::new(options),
        strays: Strays::default(),
        lines: LineCounter::new(text.as_bytes()),
        unused_from: 0,
    };
    let result = document.read_events(Reader::from_str(text), packer);
    // Other programs' XML need not be well formed, but must not hide a board.
    let is_opensudoku = text.contains("<game") || text.contains("<opensudoku");
    if is_opensudoku {
        result?;
    }
    document.pass_unused(text.len()..text.len());
    document.lines.finish(document.strays, packer);
    Ok(())
}

struct Document<'d> {
    text: &'d [u8],
    options: &'d ReadOptions,
    search: StraySearch,
    /// Their positions are bytes until the end.
    strays: Strays,
    lines: LineCounter<'d>,
    /// Where the text starts that is not yet accounted for.
    unused_from: usize,
}

impl Document<'_> {
    fn read_events(
        &mut self,
        mut reader: Reader<&[u8]>,
        packer: &mut Packer<'_>,
    ) -> Result<(), ReadError> {
        let mut depth = 0;
        while !packer.has_stopped() {
            let start = reader.buffer_position() as usize;
            let event = reader.read_event();
            let event =
                event.map_err(|error| self.broken(&error, reader.error_position() as usize))?;
            let at = start..reader.buffer_position() as usize;
            match &event {
                Event::Start(_) if depth == DEPTH_LIMIT => {
                    return Err(ReadError::TooDeep.at(self.line_at(start)));
                }
                Event::Start(_) => depth += 1,
                Event::End(_) => depth = depth.saturating_sub(1),
                Event::Eof if depth > 0 => {
                    let error = ReadError::Corrupt("the XML is cut short".into());
                    return Err(error.at(self.line_at(start)));
                }
                Event::Eof => break,
                Event::Comment(_) => self.comment(at.clone()),
                // A game that has lost its opening bracket would otherwise pass as text.
                Event::Text(_) if has_data_attribute(&self.text[at.clone()]) => {
                    return Err(self.broken(&"a game's data stands outside its tag", at.end));
                }
                _ => {}
            }
            if let Event::Start(tag) | Event::Empty(tag) = &event {
                let attributes = attributes(tag).map_err(|error| self.broken(&error, start))?;
                if tag.local_name().into_inner() == "game" || self.has_board(&attributes) {
                    // The tag's name is no part of the game.
                    let name_end = start + "<".len() + tag.name().into_inner().len();
                    self.pass_unused(name_end..at.end);
                    self.game(attributes, at, packer)?;
                }
            }
        }
        Ok(())
    }

    fn line_at(&self, position: usize) -> u64 {
        count_line_ends(&self.text[..position.min(self.text.len())]) + 1
    }

    fn broken(&self, cause: &dyn std::fmt::Display, position: usize) -> ReadError {
        ReadError::Corrupt(format!("broken XML: {cause}")).at(self.line_at(position))
    }

    /// Searches the text before `used` for strays, and moves past both.
    fn pass_unused(&mut self, used: Range<usize>) {
        let unused = self.unused_from..used.start;
        self.search.count_loose(self.text, unused, &mut self.strays);
        self.unused_from = used.end;
    }

    fn comment(&mut self, at: Range<usize>) {
        self.pass_unused(at.clone());
        let stray = Stray {
            position: at.start as u64,
            standing: Standing::Comment,
        };
        self.search.count(&self.text[at], &stray, &mut self.strays);
    }

    /// Whether a tag with another name is a game all the same.
    fn has_board(&self, attributes: &[(String, String)]) -> bool {
        let classifier = self.options.classifier();
        attributes.iter().any(|(key, value)| {
            let class = classifier.classify(value.as_bytes());
            key == "data" && value.len() > LONGEST_ID && class.may_be_board()
        })
    }

    fn game(
        &mut self,
        mut attributes: Vec<(String, String)>,
        at: Range<usize>,
        packer: &mut Packer<'_>,
    ) -> Result<(), ReadError> {
        let line = self.lines.enter(at.clone(), packer)?;
        let cells = cells_of(&attributes);
        let spellings: Vec<_> = attributes
            .extract_if(.., |(key, _)| CELL_ATTRIBUTES.contains(&key.as_str()))
            .collect();
        let mut fields = Fields::from(match &cells {
            Some(cells) => Field::within(cells.as_bytes(), 0..cells.len()),
            None => Field::absent(self.text, at.clone(), "the game has no data attribute"),
        });
        for (key, value) in spellings.iter().filter(|_| spellings.len() > 1) {
            let clues = saved_clues(value).unwrap_or_else(|| value.clone());
            for board in self.search.find(clues.as_bytes()) {
                let stray = Stray {
                    position: at.start as u64,
                    standing: Standing::Column(key.clone()),
                };
                self.search
                    .count_beside(&board, stray, &fields, &mut self.strays);
            }
        }
        let mut note = Vec::new();
        let mut solution_key = None;
        for (key, value) in &attributes {
            let in_name = Stray {
                position: at.start as u64,
                standing: Standing::Loose,
            };
            self.search
                .count(key.as_bytes(), &in_name, &mut self.strays);
            let had_solution = fields.solution.is_some();
            for sighting in self.search.find(value.as_bytes()) {
                let stray = Stray {
                    position: at.start as u64,
                    standing: Standing::Column(key.clone()),
                };
                self.search
                    .account(sighting, stray, &mut fields, &mut self.strays);
            }
            if had_solution != fields.solution.is_some() {
                solution_key = Some(key);
            } else if !self.options.wanted.is_substitute(key.as_bytes()) {
                note.push(format!("{key}={value}"));
            }
        }
        packer.push(line, fields, note.join(" ").as_bytes());
        let mut own = packer.own_row(&self.options.wanted);
        for (key, value) in &attributes {
            if let Some(taken) = own.offer(0, key.as_bytes(), || Some(key) != solution_key) {
                taken.values.push(Value::Text(value.as_bytes()));
            }
        }
        Ok(())
    }
}

fn has_data_attribute(text: &[u8]) -> bool {
    let mut starts = memchr::memmem::find_iter(text, b"data=");
    starts.any(|at| matches!(text.get(at + b"data=".len()), Some(b'"' | b'\'')))
}

fn attributes(tag: &BytesStart<'_>) -> quick_xml::Result<Vec<(String, String)>> {
    let mut attributes = Vec::new();
    for attribute in tag.attributes() {
        let attribute = attribute?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0);
        let value = value.unwrap_or_else(|_| attribute.value.clone());
        attributes.push((attribute.key.0.to_owned(), value.into_owned()));
    }
    Ok(attributes)
}

fn cells_of(attributes: &[(String, String)]) -> Option<String> {
    let (_, data) = CELL_ATTRIBUTES.iter().find_map(|name| {
        let mut all = attributes.iter();
        all.find(|(key, value)| key == name && (!value.is_empty() || key == "data"))
    })?;
    Some(saved_clues(data).unwrap_or_else(|| data.clone()))
}

/// The clues of a saved game. After `version: N`, each cell has its value first, then its notes, and
/// last whether it can be edited. Version 2 leaves an empty field after each note.
fn saved_clues(data: &str) -> Option<String> {
    let rest = data.strip_prefix("version:")?.trim_start();
    let version = rest.chars().next()?.to_digit(10)?;
    let fields_per_cell = version.max(3) as usize;
    let fields = rest[1..]
        .trim()
        .split('|')
        .filter(|field| !field.is_empty());
    let fields: Vec<&str> = fields.take(81 * fields_per_cell).collect();
    let mut clues = String::new();
    for cell in fields.chunks_exact(fields_per_cell) {
        let is_editable = cell[fields_per_cell - 1] == "1";
        clues.push_str(if is_editable { "0" } else { cell[0] });
    }
    Some(clues)
}
