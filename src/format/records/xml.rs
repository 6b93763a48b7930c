//! OpenSudoku XML: an entry for each `<game>`.

use std::ops::Range;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::Packer;
use super::packer::LineCounter;
use crate::error::{DEPTH_LIMIT, ReadError};
use crate::format::classify::LONGEST_ID;
use crate::format::columns::{BoardPart, Kind};
use crate::format::strays::{Standing, Stray, StraySearch, Strays};
use crate::format::{Field, Fields, ReadOptions, Role};
use crate::text::count_line_ends;

/// The attributes that hold a game's cells, in order of preference.
const CELL_ATTRIBUTES: [&str; 3] = ["original_values", "cells_data", "data"];

pub(crate) fn read(
    bytes: Vec<u8>,
    options: &ReadOptions,
    packer: &mut Packer<'_>,
) -> Result<(), ReadError> {
    if let Err(error) = str::from_utf8(&bytes)
        && options.wanted.columns
    {
        let cause = "it is not UTF-8; name its encoding, as in --encoding windows-1252".into();
        return Err(
            ReadError::Settings(cause).at(count_line_ends(&bytes[..error.valid_up_to()]) + 1)
        );
    }
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    let mut document = Document {
        text: text.as_bytes(),
        options,
        search: StraySearch::new(options),
        strays: Strays::default(),
        lines: LineCounter::new(text.as_bytes()),
        unused_from: 0,
        surroundings: Vec::new(),
        has_plain_games: true,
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
    /// The attributes and the plain children so far of the open elements, such as a pack's name.
    surroundings: Vec<Surrounding>,
    /// Whether the last game had its puzzle, and nothing else, in `data`.
    has_plain_games: bool,
}

struct Surrounding {
    /// That of the element's children.
    depth: usize,
    name: String,
    value: String,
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
                Event::End(_) => {
                    depth = depth.saturating_sub(1);
                    self.surroundings.retain(|value| value.depth <= depth);
                }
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
                } else if matches!(event, Event::Start(_))
                    && depth > 1
                    && self.options.wanted.columns
                {
                    self.surround(tag, attributes, at.end, depth);
                }
            }
        }
        Ok(())
    }

    /// Takes note of an element that is no game, whose content starts at `start`: `<author>Ann</author>`
    /// for the games beside it, or `<folder name="Easy">` for those within it.
    fn surround(
        &mut self,
        tag: &BytesStart<'_>,
        attributes: Vec<(String, String)>,
        start: usize,
        depth: usize,
    ) {
        let attributes = attributes.into_iter();
        self.surroundings
            .extend(attributes.map(|(name, value)| Surrounding { depth, name, value }));
        if let Some(value) = plain_content(&self.text[start..]) {
            let name = tag.local_name().into_inner().to_owned();
            self.surroundings.push(Surrounding {
                depth: depth - 1,
                name,
                value,
            });
        }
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
        attributes: Vec<(String, String)>,
        at: Range<usize>,
        packer: &mut Packer<'_>,
    ) -> Result<(), ReadError> {
        let line = self.lines.enter(at.clone(), packer)?;
        let cells = cells_of(&attributes);
        let is_spelling = |(key, _): &&(String, String)| CELL_ATTRIBUTES.contains(&key.as_str());
        let (spellings, others): (Vec<_>, Vec<_>) = attributes.iter().partition(is_spelling);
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
        for (key, value) in others {
            let in_name = Stray {
                position: at.start as u64,
                standing: Standing::Loose,
            };
            self.search
                .count(key.as_bytes(), &in_name, &mut self.strays);
            for sighting in self.search.find(value.as_bytes()) {
                let stray = Stray {
                    position: at.start as u64,
                    standing: Standing::Column(key.clone()),
                };
                self.search
                    .account(sighting, stray, &mut fields, &mut self.strays);
            }
        }
        // A saved game spells more than its clues, and is no column of puzzles.
        let is_plain =
            matches!(spellings[..], [(key, data)] if key == "data" && Some(data) == cells.as_ref());
        let changes_kind = self.options.wanted.columns && is_plain != self.has_plain_games;
        if changes_kind && packer.entries() > 0 {
            packer.flush();
        }
        self.has_plain_games = is_plain;
        packer.push(line, fields);
        if self.options.wanted.columns {
            self.push_columns(&attributes, packer);
        }
        Ok(())
    }

    fn push_columns(&self, attributes: &[(String, String)], packer: &mut Packer<'_>) {
        let columns = &mut packer.columns;
        if columns.is_empty() && self.has_plain_games {
            columns.declare(
                b"data",
                0,
                Kind::Typed,
                Some(BoardPart::whole(Role::Puzzle)),
            );
        }
        let own = attributes.iter().map(|(name, value)| (name, value));
        let around = self
            .surroundings
            .iter()
            .map(|around| (&around.name, &around.value));
        for (name, value) in own.chain(around) {
            columns
                .named(name.as_bytes(), 0, Kind::Typed)
                .push(value.as_bytes());
            packer.column_bytes += value.len();
        }
        columns.end_row();
    }
}

/// The text up to the next end tag, unless it is empty or another element comes first.
fn plain_content(xml: &[u8]) -> Option<String> {
    let mut reader = Reader::from_reader(xml);
    reader.config_mut().allow_unmatched_ends = true;
    let mut text = String::new();
    loop {
        match reader.read_event().ok()? {
            Event::Text(part) => text += &part,
            Event::CData(part) => text += &part,
            Event::GeneralRef(name) => {
                let reference = format!("&{};", &*name);
                text += &unescape(&reference).unwrap_or(reference.as_str().into());
            }
            Event::End(_) => return Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
            _ => return None,
        }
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
