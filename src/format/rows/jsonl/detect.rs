//! Tells JSON Lines from other text, and finds the keys of its boards.

use super::reader::{JsonLines, parse_row};
use crate::error::ReadError;
use crate::format::head::{Head, HeadRow};
use crate::format::json::{self, Json, JsonTable, Member, Shapes, starts_as_json};
use crate::format::numbering::SAMPLE_ROWS;
use crate::format::skip::is_comment;
use crate::format::{Layout, ReadOptions};
use crate::text::{self, line_at, trim};

/// Whether the lines that are whole values with one entry outnumber the others that matter: those
/// with several entries, parts of a larger value, and boards that are not JSON.
pub(crate) fn is_json_lines(sample: &[u8], options: &ReadOptions) -> bool {
    let shapes = Shapes(options.classifier());
    let mut values = Vec::new();
    let mut others = 0;
    for line in text::lines(sample)
        .map(trim)
        .filter(|line| !is_comment(line))
        .take(2 * SAMPLE_ROWS)
    {
        match starts_as_json(line).then(|| parse_row(line)) {
            Some(Some(json)) => values.push(json),
            Some(None) => others += usize::from(line.ends_with(b",")),
            None => others += usize::from(line.ends_with(b",") || shapes.0.is_on_line(line)),
        }
    }
    let rows = values
        .iter()
        .filter_map(Json::root)
        .map(|node| Member { key: None, node });
    // A misspelt key is an error later, and no reason to choose another format.
    let unnamed = ReadOptions {
        puzzle: None,
        solution: None,
        ..options.clone()
    };
    let table = JsonTable::of_members(rows.clone(), options)
        .or_else(|_| JsonTable::of_members(rows.clone(), &unnamed));
    let table = table.ok().flatten();
    let mut entries = 0;
    for member in rows {
        let row = table.as_ref().and_then(|table| table.row_of(member));
        if row.is_some() || shapes.is_board(member.node) {
            entries += 1;
        } else if shapes.is_collection(member.node) {
            others += 1;
        }
    }
    entries > others
}

pub(crate) fn detect(
    sample: &[u8],
    options: &ReadOptions,
) -> Result<(JsonLines, Head, Layout), ReadError> {
    let shapes = Shapes(options.classifier());
    let head = Head::read(sample, |at| {
        let (line, next) = line_at(sample, at);
        match starts_as_json(&sample[line.clone()]) {
            true => (HeadRow::Entry, next),
            false => (HeadRow::of(&sample[line], shapes.0), next),
        }
    });
    let values: Vec<Json> = text::lines(&sample[head.text.len()..])
        .filter_map(parse_row)
        .collect();
    let lines = reader_of(&values, options)?;
    let layout = lines.table.roles.layout.clone();
    Ok((lines, head, layout))
}

/// The reader of a file whose first rows are these.
pub(super) fn reader_of(values: &[Json], options: &ReadOptions) -> Result<JsonLines, ReadError> {
    let shapes = Shapes(options.classifier());
    let roots = values
        .iter()
        .filter_map(Json::root)
        .filter(|root| root.is_container());
    let (boards, records): (Vec<_>, Vec<_>) = roots.partition(|&root| shapes.is_whole_board(root));
    // Among boards, a list that is not whole is a damaged board and no record.
    let records = records
        .iter()
        .filter(|record| record.is_object() || records.len() > boards.len());
    let rows = records.clone().filter_map(|&record| json::leaves(record));
    let table = JsonTable::survey(rows, options)?;
    let table = table.unwrap_or_else(|| JsonTable::of_usual_key(options));
    Ok(JsonLines {
        shapes,
        has_objects: records.clone().any(|record| record.is_object()),
        has_lists: records.clone().any(|record| record.is_list()),
        table,
    })
}
