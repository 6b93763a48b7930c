//! Adds a solution and a rating to a row of a table or of JSON Lines. A field that is there already
//! is filled, and the others go at the end.

use std::borrow::Cow;

use super::respell::respell_part;
use crate::format::columns::free_name;
use crate::format::json::{self, JsonLeaf};
use crate::format::names::{PATH_SEPARATOR, dotted, is_same_name};
use crate::format::rows::Syntax;
use crate::format::rows::csv::Csv;
use crate::format::rows::jsonl::{JsonLines, parse_row};
use crate::output::added::{self, RATING_NAMES, free_solution_name};
use crate::output::changes::Changes;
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

impl Added<'_> {
    fn rating(&self) -> Option<Rating> {
        self.rating.filter(|_| self.changes.adds_ratings)
    }
}

/// Says whether the row has a rating of its own that differs from the new one.
pub(super) fn extend_row(
    row: &[u8],
    syntax: &Syntax,
    added: &Added<'_>,
    out: &mut Vec<u8>,
) -> bool {
    let extended = match syntax {
        Syntax::Csv(csv) => extend_csv_row(row, csv, added, out),
        Syntax::Jsonl(lines) => extend_object(row, lines, added, out),
        Syntax::Lines(_) | Syntax::JsonList(_) => None,
    };
    if extended.is_none() {
        out.extend_from_slice(row);
    }
    extended == Some(true)
}

/// The columns of a rating, if the table has all three.
fn rating_columns(csv: &Csv) -> Option<[usize; 3]> {
    let [value, level, technique] = RATING_NAMES.map(|name| csv.column_named(name));
    Some([value?, level?, technique?])
}

/// A header with the names of the new columns.
pub(crate) fn extend_header(header: &[u8], csv: &Csv, changes: &Changes) -> Vec<u8> {
    let is_taken = |name: &str| csv.column_named(name).is_some();
    let mut names = Vec::new();
    if changes.adds_solutions && csv.roles.solution.is_none() {
        names.push(free_solution_name(is_taken));
    }
    if changes.adds_ratings && rating_columns(csv).is_none() {
        names.extend(RATING_NAMES.map(|name| free_name(name, is_taken)));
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

/// A new field, and the column that it fills, or `None` to be added.
type NewField = (Option<usize>, Vec<u8>);

fn solution_fields(csv: &Csv, added: &Added<'_>) -> Vec<NewField> {
    let slot = csv.roles.solution.as_ref();
    let is_wanted = added.changes.adds_solutions && (added.has_new_solution || slot.is_none());
    let Some(values) = added.solution.filter(|_| is_wanted).map(AnyBoard::values) else {
        return Vec::new();
    };
    let columns = slot.map_or(vec![None], |slot| {
        slot.columns.iter().copied().map(Some).collect()
    });
    let parts = values.chunks(values.len().div_ceil(columns.len()));
    columns
        .into_iter()
        .zip(parts.map(|part| added.spelling.text(part)))
        .collect()
}

/// A short row is padded to the header's width. Fields beyond that width move behind the new ones.
fn extend_csv_row(row: &[u8], csv: &Csv, added: &Added<'_>, out: &mut Vec<u8>) -> Option<bool> {
    let split = csv.split(row)?;
    let field = |column: usize| {
        split
            .fields
            .get(column)
            .map_or(&[][..], |at| &row[at.clone()])
    };
    let mut new_fields = solution_fields(csv, added);
    let mut differs = false;
    if let Some(rating) = added.rating() {
        let texts = added::texts_of(rating).map(String::into_bytes);
        if let Some(columns) = rating_columns(csv) {
            let own = columns.map(|column| unquoted(field(column)));
            differs = added::differs(own[0], rating);
            let fields = columns
                .map(Some)
                .into_iter()
                .zip(texts)
                .zip(added::gives_way(own));
            new_fields.extend(fields.filter_map(|(field, is_new)| is_new.then_some(field)));
        } else {
            new_fields.extend(texts.map(|text| (None, text)));
        }
    }
    let filled = new_fields
        .iter()
        .filter_map(|(column, _)| Some((*column)? + 1));
    let width = filled.chain(csv.header.as_ref().map(Vec::len)).max()?;
    for column in 0..width {
        if column > 0 {
            out.push(csv.delimiter);
        }
        let new = new_fields.iter().find(|(place, _)| *place == Some(column));
        out.extend_from_slice(new.map_or(field(column), |(_, text)| text));
    }
    for (_, text) in new_fields.iter().filter(|(column, _)| column.is_none()) {
        out.push(csv.delimiter);
        out.extend_from_slice(text);
    }
    let last = split.fields.get(width.saturating_sub(1));
    out.extend_from_slice(&row[last.map_or(split.end, |field| field.end)..]);
    Some(differs)
}

fn unquoted(field: &[u8]) -> &[u8] {
    match field.trim_ascii() {
        [b'"', inner @ .., b'"'] => inner,
        bare => bare,
    }
}

/// The members of one object, and those that it is to get: each one's key, and its value as JSON.
struct Members<'m> {
    lines: &'m JsonLines,
    own: Vec<JsonLeaf<'m>>,
    new: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Members<'_> {
    fn own_named(&self, name: &str) -> Option<&JsonLeaf<'_>> {
        self.own.iter().rfind(|leaf| is_same_name(name, &leaf.path))
    }

    /// Whether this object or one of its file's first has such a key.
    fn is_taken(&self, name: &str) -> bool {
        let mut known = self.lines.table.roles.names.iter();
        self.own_named(name).is_some() || known.any(|known| is_same_name(name, known))
    }

    fn add_solution(&mut self, solution: &[u8], spelling: Spelling) {
        let roles = &self.lines.table.roles;
        let keys: Vec<Vec<u8>> = match &roles.solution {
            Some(slot) => slot
                .columns
                .iter()
                .map(|&column| roles.names[column].clone())
                .collect(),
            None => {
                let has_value = |name: &str| {
                    self.own_named(name)
                        .is_some_and(|leaf| !leaf.node.is_null())
                };
                vec![free_solution_name(has_value).into()]
            }
        };
        let parts = solution.chunks(solution.len().div_ceil(keys.len()));
        for (key, values) in keys.into_iter().zip(parts) {
            let mut text = Vec::new();
            respell_part(b"", true, values, spelling, &mut text);
            self.new.push((key, text));
        }
    }

    /// Says whether the object's own rating differs.
    fn add_rating(&mut self, rating: Rating) -> bool {
        let [value, level, technique] = added::texts_of(rating);
        let value = if value.is_empty() {
            "null".into()
        } else {
            value
        };
        let texts =
            [value, format!("\"{level}\""), format!("\"{technique}\"")].map(String::into_bytes);
        if !RATING_NAMES.iter().all(|name| self.is_taken(name)) {
            let keys =
                RATING_NAMES.map(|name| free_name(name, |name| self.is_taken(name)).into_bytes());
            self.new.extend(keys.into_iter().zip(texts));
            return false;
        }
        let own = RATING_NAMES.map(|name| self.own_named(name).filter(|leaf| !leaf.node.is_null()));
        let own = own.map(|leaf| {
            leaf.map_or(Cow::default(), |leaf| leaf.node.content())
                .into_owned()
        });
        let members = RATING_NAMES.map(Vec::from).into_iter().zip(texts);
        let members = members.zip(added::gives_way(own.each_ref().map(Vec::as_slice)));
        self.new
            .extend(members.filter_map(|(member, is_new)| is_new.then_some(member)));
        added::differs(&own[0], rating)
    }
}

fn extend_object(
    row: &[u8],
    lines: &JsonLines,
    added: &Added<'_>,
    out: &mut Vec<u8>,
) -> Option<bool> {
    let json = parse_row(row)?;
    let root = json.root()?;
    let own = json::leaves(root)
        .filter(|_| root.is_object())
        .unwrap_or_default();
    let mut members = Members {
        lines,
        own,
        new: Vec::new(),
    };
    if let Some(solution) = added
        .solution
        .filter(|_| added.changes.adds_solutions && added.has_new_solution)
    {
        members.add_solution(solution.values(), added.spelling);
    }
    let differs = added
        .rating()
        .is_some_and(|rating| members.add_rating(rating));
    let mut edits = Vec::new();
    let mut tail = Vec::new();
    for (key, value) in std::mem::take(&mut members.new) {
        if let Some(leaf) = members.own_named(&dotted(&key)) {
            edits.push((leaf.node.at(), value));
            continue;
        }
        // A nested key that this row lacks is added at the top, under its last part.
        let mut parts = key.rsplit(|&byte| byte == PATH_SEPARATOR);
        let name = String::from_utf8_lossy(parts.next().unwrap_or_default());
        let name = free_name(&name, |name| members.own_named(name).is_some());
        tail.extend_from_slice(b", ");
        json::push_string(name.as_bytes(), &mut tail);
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
    Some(differs)
}
