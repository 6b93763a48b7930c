//! Reads a long JSON list as JSON Lines are read, with commas in place of line ends.
//!
//! A row is an item and all that follows it, up to the next item. The text is cut where it looks
//! like the seam between the first two items. If that is really inside an item, the row before the
//! cut is unfinished, and the pipeline joins the two sides again.

use std::ops::Range;
use std::sync::Arc;

use memchr::memmem;

use super::detect::reader_of;
use super::reader::{JsonLines, parse_row};
use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::columns::TableColumn;
use crate::format::extra::{BoardSearch, Context, ExtraBoard};
use crate::format::head::Head;
use crate::format::json::{self, Json, JsonTable, Member, Shapes};
use crate::format::numbering::SAMPLE_ROWS;
use crate::format::rows::reader::{Row, RowContent, RowError, Rows};
use crate::format::skip::is_comment;
use crate::format::template::Gap;
use crate::format::{Layout, ReadOptions, Role};
use crate::text::{BOM, count_line_ends, line_at, trim};

/// The sample must show this many items.
const FEWEST_ITEMS: usize = 16;
/// How far a seam is sought.
const SEAM_REACH: usize = 256 << 10;

#[derive(Debug)]
pub(crate) struct JsonList {
    items: JsonLines,
    search: BoardSearch,
    /// The last byte of an item, what follows it, and the start of the next item.
    seam: Vec<u8>,
    /// Where that item starts in the seam.
    seam_cut: usize,
}

/// Where the first items are, if the text starts as a list of many that goes on beyond it.
fn first_items(sample: &[u8]) -> Option<Vec<Range<usize>>> {
    let opening = past_space(
        sample,
        if sample.starts_with(BOM) {
            BOM.len()
        } else {
            0
        },
    );
    let mut at = (sample.get(opening)? == &b'[').then(|| past_space(sample, opening + 1))?;
    let mut places = Vec::new();
    while let Some(end) = json::value_end(sample, at) {
        places.push(at..end);
        at = past_space(sample, end);
        if sample.get(at).is_some_and(|&byte| byte != b',') {
            return None;
        }
        at = past_space(sample, at + 1);
    }
    places.truncate(SAMPLE_ROWS);
    (places.len() >= FEWEST_ITEMS).then_some(places)
}

pub(crate) fn starts_long_list(sample: &[u8]) -> bool {
    first_items(sample).is_some()
}

/// `None` unless the text starts a long list, whose first items are one entry each.
pub(crate) fn detect_list(
    sample: &[u8],
    options: &ReadOptions,
) -> Option<(JsonList, Head, Layout)> {
    let places = first_items(sample)?;
    let values = places.iter().map(|at| parse_row(&sample[at.clone()]));
    let values: Vec<Json> = values.collect::<Option<_>>()?;
    if !are_entries(&values, options) {
        return None;
    }
    let items = reader_of(&values, options).ok()?;
    let (last_byte, second) = (places[0].end - 1, places[1].start);
    let first_key = values[1]
        .root()?
        .members()
        .next()
        .and_then(|first| first.key);
    let seam_end = second + first_key.map_or(1, |key| key.at().end);
    let mut layout = items.table.roles.layout.clone();
    if !items.has_objects && !items.has_lists {
        layout = Layout::default();
    }
    let list = JsonList {
        items,
        search: BoardSearch::new(options),
        seam: sample[last_byte..seam_end].to_vec(),
        seam_cut: second - last_byte,
    };
    Some((list, Head::of_text(&sample[..places[0].start]), layout))
}

/// Whether they are mostly boards or records. Each item of such a list is one entry.
fn are_entries(values: &[Json], options: &ReadOptions) -> bool {
    let nodes = values.iter().filter_map(Json::root);
    let items = nodes.map(|node| Member { key: None, node });
    matches!(JsonTable::of_members(items.clone(), options), Ok(Some(_)))
        || Shapes(options.classifier()).are_mostly_boards(items)
}

fn past_space(text: &[u8], at: usize) -> usize {
    text.len() - text.get(at..).unwrap_or_default().trim_ascii_start().len()
}

fn broken(why: &str) -> RowError {
    RowError::Failed(ReadError::Corrupt(why.into()))
}

impl JsonList {
    /// Passes white space and lines of comment. `row` starts at `start`.
    fn past_filler(&self, text: &[u8], mut at: usize, start: usize, row: &mut Row<'_>) -> usize {
        loop {
            at = past_space(text, at);
            if !matches!(text.get(at), Some(b'#' | b'/')) {
                return at;
            }
            let (line, next) = line_at(text, at);
            if !is_comment(trim(&text[line.clone()])) {
                return at;
            }
            let extra = ExtraBoard {
                position: count_line_ends(&text[start..at]),
                context: Context::Comment,
            };
            self.search.count(&text[line], &extra, &mut row.extras);
            at = next;
        }
    }

    /// Passes all that follows an item: a comma, or the end of the list and any start of another.
    /// A row at the end of a text that goes on is whole only if it ends as a seam does.
    fn past_separator(
        &self,
        text: &[u8],
        item: Range<usize>,
        is_last: bool,
        row: &mut Row<'_>,
    ) -> Result<usize, RowError> {
        let mut at = item.end;
        let mut last_mark = None;
        loop {
            at = self.past_filler(text, at, item.start, row);
            match (last_mark, text.get(at).copied()) {
                (Some(b']'), _) if is_last && trim(&text[at..]).is_empty() => return Ok(text.len()),
                (_, None) if is_last => return Err(broken("the JSON is cut short")),
                (_, None) if text[item.end..] == self.seam[1..self.seam_cut] => return Ok(at),
                (_, None) => return Err(RowError::Unfinished),
                // The text ends within the mark of a comment, or within a character.
                (_, Some(b'/' | 0x1a | 0x80..)) if !is_last && at + BOM.len() >= text.len() => {
                    return Err(RowError::Unfinished);
                }
                (None, Some(mark @ b','))
                | (None | Some(b',' | b'['), Some(mark @ b']'))
                | (Some(b']'), Some(mark @ b'[')) => last_mark = Some(mark),
                (Some(b',' | b'['), _) => return Ok(at),
                (Some(_), _) => return Err(broken("broken JSON: other text follows the list")),
                (None, _) => return Err(broken("broken JSON: no `,` or `]` follows the item")),
            }
            at += 1;
        }
    }

    fn parse_item<'t>(
        &self,
        text: &'t [u8],
        at: usize,
        is_last: bool,
    ) -> Result<Row<'t>, RowError> {
        let end = match json::value_end(text, at) {
            Some(end) if end - at > ENTRY_LIMIT => Err(RowError::Failed(ReadError::EntryTooLong)),
            Some(end) => Ok(end),
            None if is_last => Ok(text.len()),
            None => Err(RowError::Unfinished),
        }?;
        let mut row = Row::skipped(end);
        let fields = self.items.read(text, at..end, &mut row.extras)?;
        let fields = fields.map_err(|error| RowError::Failed(json::error_in_item(&error)))?;
        // A list within the list is an invalid entry, and its boards must not go unseen.
        if fields.puzzle.is_absent() && row.extras.count == 0 {
            let extra = ExtraBoard {
                position: 0,
                context: Context::Loose,
            };
            self.search.count(&text[at..end], &extra, &mut row.extras);
        }
        row.content = RowContent::Entry(fields);
        row.next = self.past_separator(text, at..end, is_last, &mut row)?;
        let between = count_line_ends(&text[end..row.next]);
        row.lines = count_line_ends(&text[at..end]) + between;
        // The item's last line is not skipped, nor is the one on which the next item starts.
        let ends_file_mid_line = row.next == text.len() && is_last && !ends_line(text);
        row.skipped_lines = (between + u64::from(ends_file_mid_line)).saturating_sub(1);
        Ok(row)
    }
}

/// A text that ends in such a byte does not end as a seam does.
fn is_in_item(byte: &u8) -> bool {
    !byte.is_ascii_whitespace() && *byte != b','
}

fn ends_line(text: &[u8]) -> bool {
    matches!(text.last(), Some(b'\n' | b'\r'))
}

/// A row less what follows its item.
fn item_of(row: &[u8]) -> &[u8] {
    &row[..json::value_end(row, 0).unwrap_or(row.len())]
}

impl Rows for JsonList {
    fn signature(&self) -> String {
        "json".into()
    }

    fn parse<'t>(&self, text: &'t [u8], at: usize, is_last: bool) -> Result<Row<'t>, RowError> {
        match self.parse_item(text, at, is_last) {
            Err(RowError::Unfinished) if text.len() - at > ENTRY_LIMIT => {
                Err(RowError::Failed(ReadError::EntryTooLong))
            }
            result => result,
        }
    }

    fn guesses_solutions(&self) -> bool {
        self.items.guesses_solutions()
    }

    fn gaps(&self, row: &[u8]) -> Option<Vec<Gap>> {
        let item = item_of(row);
        let mut gaps = self.items.gaps(item)?;
        // The row ends only where the next item starts.
        gaps.push(Gap {
            at: row.len()..row.len(),
            pass: Arc::new(|text, at| matches!(text.get(at)?, b'{' | b'[' | b'"').then_some(at)),
        });
        (trim(&row[item.len()..]) == b",").then_some(gaps)
    }

    fn parts(&self, row: &[u8], role: Role) -> Vec<Range<usize>> {
        self.items.parts(item_of(row), role)
    }

    fn names(&self) -> &[Vec<u8>] {
        self.items.names()
    }

    fn columns(&self, rows: &[&[u8]]) -> Vec<TableColumn> {
        self.items
            .columns(&Vec::from_iter(rows.iter().map(|row| item_of(row))))
    }

    /// Without a seam, the cut is one that leaves a row unfinished.
    fn cut_within(&self, text: &[u8], range: Range<usize>) -> Option<usize> {
        let rest = &text[range.start..];
        let seam = memmem::find(&rest[..rest.len().min(SEAM_REACH)], &self.seam);
        Some(match seam {
            Some(seam) => range.start + seam + self.seam_cut,
            None => rest
                .iter()
                .position(is_in_item)
                .map_or(text.len(), |at| range.start + at + 1),
        })
    }

    fn last_cut(&self, text: &[u8]) -> usize {
        match memmem::rfind(text, &self.seam) {
            Some(seam) => seam + self.seam_cut,
            None => text.iter().rposition(is_in_item).map_or(0, |at| at + 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chunk_that_ends_at_a_seam_is_finished() {
        let item = format!("{{\"puzzle\": \"{:.<81}\"}},\n", "123");
        let text = format!("[{}", item.repeat(100));
        let (list, ..) = detect_list(text.as_bytes(), &ReadOptions::default()).unwrap();
        let row = list.parse(item.as_bytes(), 0, false);
        assert!(row.is_ok_and(|row| row.next == item.len()));
    }
}
