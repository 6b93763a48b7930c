//! Tells a text's format from its start. The first rule that fits decides:
//!
//! 1. Known non-data: an empty file, a Git LFS pointer, binary data, an HTML page.
//! 2. XML, by its first tag.
//! 3. JSON Lines, if most lines are whole values with one entry each; else JSON, if it starts so.
//! 4. Grids, if there are enough rows, unless they are in the quoted fields of a table.
//! 5. A table, if a delimiter sets a known header or most boards apart.
//! 6. Lines.

use super::cells::{self, is_cell};
use super::classify::{Class, Classifier};
use super::json::{Json, Node, Shapes, starts_as_json};
use super::pieces;
use super::records::{self, Packer, grids};
use super::rows::{RowContent, RowFile, Syntax, csv, jsonl, lines};
use super::sample::Sample;
use super::skip::is_filler;
use super::{Format, ReadOptions};
use crate::error::ReadError;
use crate::input::Name;
use crate::text::{self, count_bytes, trim};

/// Packs the entries of a whole document.
pub(crate) type ReadDocument = fn(Vec<u8>, &ReadOptions, &mut Packer<'_>) -> Result<(), ReadError>;

/// How a text is to be read.
pub(crate) enum Detected {
    Rows(RowFile),
    /// With the number of cells in their rows.
    Grids(usize),
    Document(Format, ReadDocument),
}

pub(crate) fn detect(
    sample: Sample<'_>,
    name: &Name,
    options: &ReadOptions,
) -> Result<Detected, ReadError> {
    let classifier = options.classifier();
    let content = trim(sample.start);
    let lines = sample.whole_lines();
    refuse_non_data(content, sample.is_whole, classifier)?;
    let told = options.format.or(options.delimiter.map(|_| Format::Csv));
    let format = told
        .or_else(|| is_xml(content).then_some(Format::Xml))
        .or_else(|| json_format(sample, name, options));
    let file = match format {
        Some(Format::Xml) => return Ok(Detected::Document(Format::Xml, records::xml::read)),
        Some(Format::Json) => {
            let list = (!sample.is_whole).then(|| jsonl::detect_list(sample.start, options));
            return Ok(match list.flatten() {
                Some(list) => Detected::Rows(RowFile::new(Syntax::JsonList, list)),
                None => Detected::Document(Format::Json, records::json::read),
            });
        }
        Some(Format::Grids) => {
            let side = grids::side_of_rows(lines, classifier);
            return Ok(Detected::Grids(side.unwrap_or(classifier.usual_side())));
        }
        Some(Format::Jsonl) => RowFile::new(Syntax::Jsonl, jsonl::detect(lines, options)?),
        Some(Format::Lines) => RowFile::new(Syntax::Lines, lines::detect(lines, options)?),
        Some(Format::Csv) | None => {
            if format.is_none()
                && let Some(side) = grids::side_of_rows(lines, classifier)
                && !csv::has_quoted_grids(lines, classifier)
            {
                return Ok(Detected::Grids(side));
            }
            match csv::detect(lines, options)? {
                Some(table) => RowFile::new(Syntax::Csv, table),
                None => RowFile::new(Syntax::Lines, lines::detect(lines, options)?),
            }
        }
        Some(other) => {
            return Err(ReadError::Settings(format!(
                "this file is not in the format {other}"
            )));
        }
    };
    refuse_empty(&file, sample, classifier)?;
    Ok(Detected::Rows(file))
}

/// Prose and tables of other things have lines of digits too. So under a title or a header, some
/// line must show a board.
fn refuse_empty(
    file: &RowFile,
    sample: Sample<'_>,
    classifier: Classifier,
) -> Result<(), ReadError> {
    let lines = sample.whole_lines();
    let mut body = text::lines(&lines[file.head.text.len()..]);
    let is_empty = body.clone().all(|line| {
        let row = file.rows.parse(line, 0, true);
        row.is_ok_and(|row| matches!(row.content, RowContent::Skipped))
    });
    let has_titles = !file.head.titles().is_empty();
    if is_empty && !has_titles {
        let cause = "there is only a header, a count or comments";
        return if sample.is_whole {
            Err(ReadError::NoEntries(cause))
        } else {
            Ok(())
        };
    }
    if !has_titles && file.head.header().is_none() {
        return Ok(());
    }
    // The survey has seen a board in any table.
    let is_list = matches!(*file.rows, Syntax::Lines(_));
    if !is_empty && (!is_list || body.any(|line| classifier.is_shown_on_line(line))) {
        return Ok(());
    }
    Err(if csv::is_table(lines) {
        ReadError::OtherData("no column of the table holds puzzles".into())
    } else if sample.is_whole {
        ReadError::NoEntries("there is only a header or other text")
    } else {
        ReadError::NoEntries("there is only text in the first MiB")
    })
}

fn starts_with_any(content: &[u8], prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| {
        let start = content.get(..prefix.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
    })
}

/// Whether this is one of our own reports.
pub(crate) fn is_report(start: &[u8]) -> bool {
    start.starts_with(b"file,line,entry,problem,cells,detail,puzzle,")
}

fn refuse_non_data(
    content: &[u8],
    is_whole: bool,
    classifier: Classifier,
) -> Result<(), ReadError> {
    const OPENING: usize = 512;
    let opening = &content[..content.len().min(OPENING)];
    let is_html = starts_with_any(content, &["<!doctype html", "<html", "<head", "<body"])
        || content.starts_with(b"<") && memchr::memmem::find(opening, b"<html").is_some();
    // A crash can leave zeros in a list, which is then damaged and not binary.
    let is_binary = content.contains(&0) && !is_list(content, classifier);
    if content.is_empty() && is_whole {
        Err(ReadError::NoEntries("the file is empty"))
    } else if content.starts_with(b"version https://git-lfs") {
        Err(ReadError::Unsupported(
            "no entries: this is a Git LFS pointer, not the data; fetch the data with `git lfs pull`".into(),
        ))
    } else if is_binary && has_zeros_between_letters(opening) {
        Err(ReadError::Unsupported(
            "this looks like UTF-16 without a byte order mark; save it as UTF-8".into(),
        ))
    } else if is_binary || starts_with_any(content, &["%PDF-"]) {
        Err(ReadError::NoEntries("this is binary data"))
    } else if is_html && !is_list(content, classifier) {
        Err(ReadError::NoEntries(
            "this is an HTML page, perhaps saved in place of a download",
        ))
    } else if is_pencilmarks(content) {
        Err(ReadError::Unsupported(
            "this is a grid of pencilmarks, which is not read; export the givens alone".into(),
        ))
    } else {
        Ok(())
    }
}

/// Whether a line of plain text has a whole board as a word, or there are grids.
fn is_list(content: &[u8], classifier: Classifier) -> bool {
    let first = content.split(|&byte| byte == 0).next().unwrap_or_default();
    let later = text::lines(content).filter(|line| !line.contains(&0));
    for line in text::lines(first).chain(later) {
        for word in line.split(|&byte| cells::is_separator(byte)) {
            if matches!(classifier.classify(word), Class::Board { whole: true, .. }) {
                return true;
            }
        }
    }
    grids::side_of_rows(content, classifier).is_some()
}

fn has_zeros_between_letters(opening: &[u8]) -> bool {
    const SHORTEST: usize = 9;
    let zeros_from = |first: usize| opening.iter().skip(first).step_by(2).all(|&byte| byte == 0);
    opening.len() >= SHORTEST && zeros_from(0) != zeros_from(1)
}

/// Whether the text starts with nine rows of nine sets of candidates.
fn is_pencilmarks(content: &[u8]) -> bool {
    const FEWEST_DIGITS: usize = 100;
    if content.len() < FEWEST_DIGITS {
        return false;
    }
    let mut rows = 0;
    let mut digits = 0;
    for line in text::lines(content)
        .filter(|line| !is_filler(line))
        .take(2 * 9)
    {
        let sets: Vec<&[u8]> = pieces::pieces(line)
            .take(10)
            .map(|set| &line[set])
            .collect();
        let is_set =
            |set: &&[u8]| set.is_sorted_by(|a, b| a < b) && matches!(set, [b'1'..=b'9', ..]);
        if sets.len() == 9 && sets.iter().all(is_set) && rows < 9 {
            rows += 1;
            digits += count_bytes(line, is_cell);
        } else if rows < 9 && line.iter().any(u8::is_ascii_digit) {
            return false;
        }
    }
    rows == 9 && digits >= FEWEST_DIGITS
}

fn is_xml(content: &[u8]) -> bool {
    starts_with_any(content, &["<?xml", "<opensudoku", "<game "])
        || content.starts_with(b"<") && memchr::memmem::find(content, b"<game ").is_some()
        || after_start_tag(content).and_then(after_start_tag).is_some()
}

/// Python's ElementTree writes no declaration, and so starts with `<puzzles><puzzle>`.
fn after_start_tag(text: &[u8]) -> Option<&[u8]> {
    let tag = trim(text).strip_prefix(b"<")?;
    let end = memchr::memchr(b'>', tag).filter(|_| tag[0].is_ascii_alphabetic())?;
    Some(&tag[end + 1..])
}

fn json_format(sample: Sample<'_>, name: &Name, options: &ReadOptions) -> Option<Format> {
    memchr::memchr2(b'{', b'[', sample.start)?;
    let has_lines = || jsonl::is_json_lines(sample.whole_lines(), options);
    let Ok((json, error)) = Json::parse_start(sample.start.to_vec()) else {
        // The braces that cut lines leave open add up, and look like deep nesting.
        return has_lines()
            .then_some(Format::Jsonl)
            .or(starts_as_json(sample.start).then_some(Format::Json));
    };
    let text = trim(json.text());
    // Titles may come before JSON Lines, but not before a document.
    if !starts_as_json(text) {
        return has_lines().then_some(Format::Jsonl);
    }
    // An error after the first value leaves that value intact.
    let first = json.roots().next().map(|root| root.node);
    let first = first.filter(|node| error.is_none() || Json::parse(node.text().to_vec()).is_ok());
    let first_line = trim(text::lines(text).next()?);
    let is_document = match first {
        Some(node) if node.text().len() > first_line.len() => true,
        // One record on one line is JSON Lines, unless its name says otherwise.
        Some(node) if sample.is_whole && node.text() == text => {
            !name.has_extension("jsonl") && (name.has_extension("json") || node.is_list())
        }
        _ => first_line == b"[",
    };
    if is_document {
        return Some(Format::Json);
    }
    if has_lines() {
        return Some(Format::Jsonl);
    }
    let is_json = match (first, error) {
        // `{"puzzles": […]}` with more after it.
        (Some(node), error) => is_more_than_a_row(node, error.is_none(), options),
        // The sample ends within the first value.
        (None, Some(error)) if error.is_eof() => true,
        (None, _) => is_broken_json(text, options.classifier()),
    };
    is_json.then_some(Format::Json)
}

/// `[5, 3, 0, …]` is a row of a grid, and `[1]` an id. A board in brackets may start a list of lines.
fn is_more_than_a_row(first: Node<'_>, is_all_json: bool, options: &ReadOptions) -> bool {
    let shapes = Shapes(options.classifier());
    first.is_object() || shapes.is_collection(first) || is_all_json && shapes.is_board(first)
}

/// Lists as Python, NumPy and C write them are not JSON, but their rows can be read.
fn is_broken_json(text: &[u8], classifier: Classifier) -> bool {
    let second = text[1..].trim_ascii_start().first();
    if text[0] == b'{' {
        return second == Some(&b'"');
    }
    let has_rows = grids::side_of_rows(text, classifier).is_some()
        || text::lines(text).any(|line| pieces::join(line).is_some());
    matches!(second, Some(b'{' | b'"' | b'[')) && (text.contains(&b'{') || !has_rows)
}
