//! Adds a solution and a rating to a row of a table or of JSON Lines. A field that is there already
//! is filled, and the others go at the end.

use super::changes::Changes;
use super::respell::respell_part;
use crate::format::json;
use crate::format::names::is_same_name;
use crate::format::rows::Syntax;
use crate::format::rows::csv::Csv;
use crate::format::rows::jsonl::{JsonLines, parse_row};
use crate::output::columns::{Computed, RATING, free_solution_name, keeps_own_rating};
use crate::output::convert::json::{write_string, write_value};
use crate::output::losses::Lost;
use crate::output::spelling::Spelling;
use crate::pipeline::entries::AnyBoard;
use crate::sudoku::rating::Rating;

/// What one row gains.
pub(super) struct Added<'a> {
    pub(super) changes: &'a Changes,
    pub(super) spelling: Spelling,
    pub(super) solution: Option<&'a AnyBoard<'a>>,
    /// Whether the row lacks that solution so far.
    pub(super) has_new_solution: bool,
    pub(super) rating: Option<Rating>,
}

pub(super) fn extend_row(row: &[u8], syntax: &Syntax, added: &Added<'_>, out: &mut Vec<u8>) {
    match syntax {
        Syntax::Csv(csv) => extend_csv_row(row, csv, added, out),
        Syntax::Jsonl(lines) => extend_object(row, lines, added, out),
        Syntax::Lines(_) | Syntax::JsonList(_) => out.extend_from_slice(row),
    }
}

/// A header with the names of the columns that it lacks.
pub(super) fn extend_header(header: &[u8], csv: &Csv, changes: &Changes) -> Vec<u8> {
    let mut names = Vec::new();
    if changes.adds_solutions && csv.roles.solution.is_none() {
        names.push(free_solution_name(|name| csv.column_named(name).is_some()));
    }
    for name in RATING.map(Computed::name) {
        if changes.adds_ratings && csv.column_named(name).is_none() {
            names.push(name.into());
        }
    }
    let end = csv.split(header).map_or(header.len(), |row| row.end);
    let mut extended = header[..end].to_vec();
    for name in names {
        extended.push(csv.delimiter);
        extended.extend_from_slice(name.as_bytes());
    }
    extended.extend_from_slice(&header[end..]);
    extended
}

/// The new fields of a row, each with the column that it fills, or `None` to be added.
fn new_csv_fields(
    csv: &Csv,
    added: &Added<'_>,
    keeps_rating: bool,
) -> Vec<(Option<usize>, Vec<u8>)> {
    let mut fields = Vec::new();
    let slot = csv.roles.solution.as_ref();
    let is_wanted = added.changes.adds_solutions && (added.has_new_solution || slot.is_none());
    if let Some(solution) = added.solution.filter(|_| is_wanted) {
        let columns = slot.map_or(vec![None], |slot| {
            slot.columns.iter().copied().map(Some).collect()
        });
        let values = solution.values();
        for (&column, values) in columns
            .iter()
            .zip(values.chunks(values.len().div_ceil(columns.len())))
        {
            fields.push((column, added.spelling.text(values)));
        }
    }
    for column in RATING.into_iter().filter(|_| added.changes.adds_ratings) {
        let place = csv.column_named(column.name());
        if place.is_none() || !keeps_rating {
            fields.push((place, column.of_rating(added.rating).text().to_vec()));
        }
    }
    fields
}

/// A short row is padded to the header's width. Fields beyond that width move behind the new ones.
fn extend_csv_row(row: &[u8], csv: &Csv, added: &Added<'_>, out: &mut Vec<u8>) {
    let Some(split) = csv.split(row) else {
        return out.extend_from_slice(row);
    };
    let own_rating = csv
        .column_named(Computed::Rating.name())
        .and_then(|column| split.fields.get(column));
    let keeps_rating =
        own_rating.is_some_and(|at| keeps_own_rating(added.rating, unquoted(&row[at.clone()])));
    let new_fields = new_csv_fields(csv, added, keeps_rating);
    let filled = new_fields
        .iter()
        .filter_map(|(column, _)| Some((*column)? + 1));
    let width = filled
        .chain(csv.header.as_ref().map(Vec::len))
        .max()
        .unwrap_or(0);
    for column in 0..width {
        if column > 0 {
            out.push(csv.delimiter);
        }
        match new_fields.iter().find(|(own, _)| *own == Some(column)) {
            Some((_, text)) => out.extend_from_slice(text),
            None => {
                out.extend_from_slice(split.fields.get(column).map_or(&[], |at| &row[at.clone()]))
            }
        }
    }
    for (_, text) in new_fields.iter().filter(|(column, _)| column.is_none()) {
        out.push(csv.delimiter);
        out.extend_from_slice(text);
    }
    let last = split.fields.get(width.saturating_sub(1));
    out.extend_from_slice(&row[last.map_or(split.end, |field| field.end)..]);
}

fn unquoted(field: &[u8]) -> &[u8] {
    match field {
        [b'"', inner @ .., b'"'] => inner,
        _ => field,
    }
}

/// The new members of an object: each one's key, and its value as JSON.
fn new_members(lines: &JsonLines, added: &Added<'_>) -> Vec<(Vec<u8>, Vec<u8>)> {
    let mut members = Vec::new();
    let roles = &lines.table.roles;
    if let Some(solution) = added
        .solution
        .filter(|_| added.changes.adds_solutions && added.has_new_solution)
    {
        let keys: Vec<Vec<u8>> = match &roles.solution {
            Some(slot) => slot
                .columns
                .iter()
                .map(|&column| roles.names[column].clone())
                .collect(),
            None => vec![Computed::Solution.name().into()],
        };
        let values = solution
            .values()
            .chunks(solution.values().len().div_ceil(keys.len()));
        for (key, values) in keys.into_iter().zip(values) {
            let mut text = Vec::new();
            respell_part(b"", true, values, added.spelling, &mut text);
            members.push((key, text));
        }
    }
    for column in RATING.into_iter().filter(|_| added.changes.adds_ratings) {
        let mut text = Vec::new();
        write_value(column.of_rating(added.rating), &mut text, &mut Lost::new());
        members.push((column.name().into(), text));
    }
    members
}

fn extend_object(row: &[u8], lines: &JsonLines, added: &Added<'_>, out: &mut Vec<u8>) {
    let json = parse_row(row);
    let Some(root) = json.as_ref().and_then(json::Json::root) else {
        return out.extend_from_slice(row);
    };
    let leaves = json::leaves(root)
        .filter(|_| root.is_object())
        .unwrap_or_default();
    let mut edits = Vec::new();
    let mut tail = Vec::new();
    let leaf_named = |name: &str| leaves.iter().rfind(|leaf| is_same_name(name, &leaf.path));
    let own_rating = leaf_named(Computed::Rating.name());
    let keeps_rating =
        own_rating.is_some_and(|leaf| keeps_own_rating(added.rating, &leaf.node.content()));
    for (mut key, value) in new_members(lines, added) {
        if key == Computed::Solution.name().as_bytes() && lines.table.roles.solution.is_none() {
            let is_taken = |name: &str| leaf_named(name).is_some_and(|leaf| !leaf.node.is_null());
            key = free_solution_name(is_taken).into();
        }
        let leaf = leaf_named(&crate::format::names::dotted(&key));
        if let Some(leaf) = leaf {
            let is_rating = RATING.iter().any(|column| column.name().as_bytes() == key);
            if !(is_rating && keeps_rating) {
                edits.push((leaf.node.at(), value));
            }
            continue;
        }
        // A nested key that this row lacks is added at the top, under its last part.
        let mut parts = key.rsplit(|&byte| byte == crate::format::names::PATH_SEPARATOR);
        tail.extend_from_slice(b", ");
        write_string(parts.next().unwrap_or_default(), &mut tail);
        tail.extend_from_slice(b": ");
        tail.extend(value);
    }
    let whole = root.at();
    if root.is_object() {
        edits.push((whole.end - 1..whole.end - 1, tail));
    } else {
        // A bare board among objects becomes one.
        edits.push((whole.start..whole.start, b"{\"puzzle\": ".to_vec()));
        edits.push((whole.end..whole.end, [&tail[..], b"}"].concat()));
    }
    edits.sort_by_key(|(place, _)| place.start);
    let mut at = 0;
    for (place, text) in edits {
        out.extend_from_slice(&row[at..place.start]);
        out.extend(text);
        at = place.end;
    }
    out.extend_from_slice(&row[at..]);
}
