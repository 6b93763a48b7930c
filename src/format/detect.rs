//! Tells a file's format from the start of its text. The first rule that fits decides:
//!
//! 1. Known non-data: an empty file, a Git LFS pointer, binary data, an HTML page.
//! 2. XML, by its first tag.
//! 3. JSON Lines, if lines are whole values with one board each; else JSON, if it starts as JSON.
//! 4. Grids, if there are five rows of nine cells, unless they are in the quoted fields of a table.
//! 5. A table, if a delimiter sets a known header or most grids apart.
//! 6. Lines.

use std::borrow::Cow;

use super::cells::{hides_puzzle, is_mostly_cells, is_separator, tokens};
use super::head::{Head, Part, holds_grid};
use super::json::{holds_board, values};
use super::json_value::{Value, as_utf8, mend, too_deep};
use super::skip::is_filler;
use super::{Detected, Format, Hints, Layout, csv, grids, jsonl, lines};
use crate::error::Trouble;
use crate::input::Name;
use crate::text::{self, BOM, trim, whole_lines};

/// The sample sizes to try. The larger is for a file with a long preamble or long lines.
pub(crate) const SAMPLES: [usize; 2] = [64 << 10, 1 << 20];

/// Whether the first sample is too little to go by.
pub(crate) fn needs_more(start: &[u8]) -> bool {
    text::lines(&start[..whole_lines(start)])
        .filter(|line| !is_filler(line) && holds_grid(line))
        .nth(4)
        .is_none()
}

/// `whole` says that `start` is the entire file.
pub(crate) fn detect(
    start: &[u8],
    whole: bool,
    name: &Name,
    hints: &Hints,
) -> Result<Detected, Trouble> {
    let sample = if whole {
        start
    } else {
        &start[..whole_lines(start)]
    };
    let content = trim(start);
    if let Some(trouble) = non_data(content, whole, name) {
        return Err(trouble);
    }
    let format = match hints.format {
        Some(format) => Some(format),
        None if hints.delimiter.is_some() => Some(Format::Csv),
        None if is_xml(content) => Some(Format::Xml),
        None => json_kind(start, sample, whole, name).or_else(|| {
            (grids::is_likely(sample) && !csv::has_quoted_grids(sample)).then_some(Format::Grids)
        }),
    };
    let detected = match format {
        Some(Format::Parquet) => return Err(Trouble::Other("this is not a Parquet file".into())),
        Some(Format::Xml) => return Ok(Detected::plain(Layout::Xml, Head::default())),
        Some(Format::Json) => return Ok(Detected::plain(Layout::Json, Head::default())),
        Some(Format::Grids) => Detected::plain(Layout::Grids, grids::head(sample)),
        Some(Format::Jsonl) => jsonl::detect(sample, hints)?,
        Some(Format::Lines) => lines::detect(sample, hints)?,
        _ => csv::detect(sample, hints)?.map_or_else(|| lines::detect(sample, hints), Ok)?,
    };

    let body = &sample[detected.head.text.len()..];
    let has_titles = detected.head.parts.iter().any(|part| part.0 == Part::Title);
    let is_empty = match &detected.layout {
        Layout::Rows(dialect) => text::lines(body).all(|line| {
            is_filler(line)
                && dialect
                    .rows()
                    .parse(line, 0, true)
                    .is_ok_and(|row| row.entry.is_none())
        }),
        _ => false,
    };
    if is_empty && whole && !has_titles && hides_puzzle(sample) {
        return Err(Trouble::Other(
            "no entries: every puzzle in it is in a comment".into(),
        ));
    }
    if is_empty && (whole || has_titles) {
        return Err(Trouble::NoEntries(match (whole, has_titles) {
            (false, _) => "there is only text in the first MiB",
            (true, true) => "there is only text",
            (true, false) => "there is only a header, a count or comments",
        }));
    }
    // Prose has lines of digits too. A file that was merely found must show something like a grid.
    let is_prose = || {
        format.is_none()
            && has_titles
            && detected.head.header().is_none()
            && !text::lines(body).any(holds_grid)
    };
    if !name.promises_entries() && is_prose() {
        return Err(Trouble::NoEntries("there is only text"));
    }
    Ok(detected)
}

fn starts_with_any(content: &[u8], prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| {
        content
            .get(..prefix.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
    })
}

fn non_data(content: &[u8], whole: bool, name: &Name) -> Option<Trouble> {
    let has_puzzle = |text: &[u8]| {
        let is_gap = |byte: u8| is_separator(byte) || byte == b'\n' || byte == b'\r';
        tokens(text, 0..text.len(), is_gap)
            .any(|word| word.len() == 81 && is_mostly_cells(&text[word]))
    };
    // A crash can leave zeros in a list, which is then damaged and not binary.
    let is_list = |at: usize| {
        has_puzzle(&content[..at])
            || text::lines(content).any(|line| !line.contains(&0) && has_puzzle(line))
            || grids::is_likely(content)
    };
    let is_binary = memchr::memchr(0, content).is_some_and(|at| !is_list(at));
    let opening = &content[..content.len().min(512)];
    let is_html = starts_with_any(content, &["<!doctype html", "<html", "<head", "<body"])
        || content.starts_with(b"<") && memchr::memmem::find(opening, b"<html").is_some();
    Some(if content.is_empty() && whole {
        Trouble::NoEntries("the file is empty")
    } else if content.starts_with(b"version https://git-lfs") {
        Trouble::LfsPointer
    } else if content.starts_with(b"\xd0\xcf\x11\xe0") {
        Trouble::NoEntries("this is a workbook or office document; save the sheet as CSV")
    } else if is_binary
        && opening.len() > 8
        && [0, 1]
            .iter()
            .any(|&odd| opening.iter().skip(odd).step_by(2).all(|&byte| byte == 0))
        && opening.iter().any(|&byte| byte != 0)
    {
        Trouble::Other("this looks like UTF-16 without a byte order mark; save it as UTF-8".into())
    } else if is_binary || starts_with_any(content, &["%PDF-"]) {
        Trouble::NoEntries("this is binary data")
    } else if is_html && !has_puzzle(content) {
        Trouble::NoEntries("this is an HTML page, perhaps saved in place of a download")
    } else if !name.explicit && content.starts_with(b"file,line,entry,problem,cells,detail,puzzle,")
    {
        Trouble::PassedOver("it is a sudoku-sieve report")
    } else {
        return None;
    })
}

fn is_xml(content: &[u8]) -> bool {
    starts_with_any(content, &["<?xml", "<opensudoku", "<game "])
        || content.starts_with(b"<") && memchr::memmem::find(content, b"<game ").is_some()
}

/// How many entries a line of JSON holds: none, one, or (as 2) several.
fn entries_in(value: Value<'_>) -> usize {
    if !value.is_container() {
        return usize::from(value.is_board());
    }
    let columns = value.columns();
    let named = columns
        .iter()
        .find(|(key, _)| super::columns::is_puzzle_name(key.as_bytes()));
    let boards = columns.iter().filter(|(_, value)| value.is_board()).count();
    match named {
        Some((_, value)) => 1 + usize::from(value.is_container()),
        None if columns
            .iter()
            .any(|(_, value)| value.is_container() && holds_board(*value)) =>
        {
            2
        }
        None if boards > 2 => 2,
        None => boards.min(1),
    }
}

fn json_kind(start: &[u8], sample: &[u8], whole: bool, name: &Name) -> Option<Format> {
    memchr::memchr2(b'{', b'[', start)?;
    let text = as_utf8(start.strip_prefix(BOM).unwrap_or(start));
    let is_broken = values(&text)
        .take(400)
        .any(|value| value.is_err_and(|error| !error.is_eof()));
    let text = is_broken
        .then(|| mend(&text))
        .flatten()
        .map_or(text, Cow::Owned);
    let text = text.trim_start();
    let first = values(text).next()?;
    let opens = text.starts_with(['{', '[']);
    if opens
        && first
            .as_ref()
            .is_ok_and(|value| value.0.contains(['\n', '\r']))
    {
        return Some(Format::Json);
    }

    // Lines that are whole values with one entry or with several, and other lines that hold a grid.
    let (mut single, mut several, mut other, mut count) = (0, 0, 0, 0);
    for line in text::lines(sample)
        .map(trim)
        .filter(|line| !is_filler(line))
        .take(400)
    {
        let json = as_utf8(line);
        let json = (is_broken && json.starts_with(['{', '[']))
            .then(|| mend(&json))
            .flatten()
            .map_or(json, Cow::Owned);
        let value = (json.starts_with(['{', '[']) && too_deep(line).is_none())
            .then(|| Value::parse(&json).ok())
            .flatten();
        match value.map(entries_in) {
            Some(1) => single += 1,
            Some(2) => several += 1,
            None if line.ends_with(b",") || !json.starts_with(['{', '[']) && holds_grid(line) => {
                other += 1
            }
            _ => {}
        }
        count += 1;
    }
    let is_one_document = count == 1
        && whole
        && (name.has_extension("json")
            || !name.has_extension("jsonl") && !text.starts_with("{\"")
            || several > 0
            || first.as_ref().is_ok_and(|value| {
                value.columns().iter().filter(|(_, v)| v.is_board()).count() > 1
                    && !value.0.to_lowercase().contains("solution")
            }));
    let starts_list = text::lines(text.as_bytes())
        .next()
        .is_some_and(|line| trim(line) == b"[");
    if single > other.max(several) && !is_one_document && !starts_list {
        return Some(Format::Jsonl);
    }
    let next = text.chars().skip(1).find(|c| !c.is_whitespace());
    let is_json = match &first {
        _ if !opens => false,
        // `[5, 3, 0, ...]` is a row of a grid, and `[1]` an id.
        Ok(value) => {
            value.is_object()
                || value.is_container()
                || value.is_board()
                || count == 1 && value.0.len() == text.trim_end().len()
        }
        Err(error) if error.is_eof() => true,
        Err(_) if text.starts_with('{') => next == Some('"'),
        // Lists as Python, NumPy and C write them are not JSON, but their rows can be read.
        Err(_) => {
            matches!(next, Some('{' | '"' | '['))
                && (text.contains('{')
                    || !grids::is_likely(sample)
                        && !text::lines(sample)
                            .any(|line| super::cells::join_groups(line).is_some()))
        }
    };
    is_json.then_some(Format::Json)
}
