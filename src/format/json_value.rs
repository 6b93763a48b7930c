//! What JSON and JSON Lines share: boards, and the keys that hold them.
//!
//! serde_json checks all syntax. Values stay raw slices of the text, so their places are known.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::cells::{self, GRID_LIKE, Spelling, is_grid_like, is_large_board, push_cell};
use super::columns::{self, Choice, PATH_SEPARATOR, Tally, is_puzzle_name, is_solution_name};
use super::skip::is_comment;
use super::{Entry, Field, Flaw, Hints};
use crate::error::{DEPTH_LIMIT, ENTRY_LIMIT, Trouble};
use crate::problem::Problem;
use crate::text::{self, trim};

/// The text of one valid JSON value.
#[derive(Clone, Copy)]
pub(super) struct Value<'t>(pub(super) &'t str);

/// A key, or keys joined by [`PATH_SEPARATOR`], with its value.
pub(super) type Member<'t> = (Cow<'t, str>, Value<'t>);

/// Makes text fit for serde_json without moving anything: bytes that are not UTF-8 become `?`.
pub(super) fn as_utf8(text: &[u8]) -> Cow<'_, str> {
    str::from_utf8(text).map_or_else(
        |_| {
            text.utf8_chunks()
                .flat_map(|chunk| {
                    chunk
                        .valid()
                        .chars()
                        .chain(chunk.invalid().iter().map(|_| '?'))
                })
                .collect()
        },
        Cow::Borrowed,
    )
}

/// Makes JSON of what people save as JSON, if it has any of these: curly quotes, Python's `NaN` and
/// `Infinity`, and lines that any format skips. Spaces fill the gaps, so that nothing moves.
pub(super) fn mend(text: &str) -> Option<String> {
    const WORDS: [(&str, &str); 2] = [("NaN", "0.0"), ("Infinity", "1e300   ")];
    let (mut mended, mut inside, mut escaped) = (String::with_capacity(text.len()), false, false);
    for line in text.split_inclusive(['\n', '\r']) {
        let content = line.trim_end_matches(['\n', '\r']);
        let skipped = if !inside && is_comment(trim(content.as_bytes())) {
            content.len()
        } else {
            0
        };
        mended.extend(std::iter::repeat_n(' ', skipped));
        let mut rest = &line[skipped..];
        while let Some(character) = rest.chars().next() {
            let is_quote = matches!(character, '"' | '“' | '”') && !escaped;
            (inside, escaped) = (inside ^ is_quote, character == '\\' && !escaped);
            let piece = match WORDS
                .iter()
                .find(|(word, _)| !inside && rest.starts_with(word))
            {
                Some((_, number)) => number,
                None if is_quote && character != '"' => {
                    if inside {
                        "  \""
                    } else {
                        "\"  "
                    }
                }
                None => &rest[..character.len_utf8()],
            };
            mended += piece;
            rest = &rest[piece.len()..];
        }
    }
    (mended != text).then_some(mended)
}

/// Where nesting first passes the limit.
pub(super) fn too_deep(text: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (0usize, 0);
    while at < text.len() {
        match text[at] {
            b'[' | b'{' if depth == DEPTH_LIMIT => return Some(at),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b'"' => at = closing_quote(text, at),
            _ => {}
        }
        at += 1;
    }
    None
}

fn closing_quote(text: &[u8], mut at: usize) -> usize {
    while let Some(length) = text
        .get(at + 1..)
        .and_then(|rest| memchr::memchr2(b'"', b'\\', rest))
    {
        at += 1 + length;
        if text[at] == b'"' {
            return at;
        }
        at += 1;
    }
    text.len()
}

impl<'t> Value<'t> {
    pub(super) fn parse(text: &'t str) -> serde_json::Result<Self> {
        serde_json::from_str::<&RawValue>(text).map(|raw| Self(raw.get()))
    }

    /// Its place in the text that it was parsed from.
    pub(super) fn place(self, text: &str) -> Range<usize> {
        let start = self.0.as_ptr() as usize - text.as_ptr() as usize;
        start..start + self.0.len()
    }

    pub(super) fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    /// Whether it is an object, or an array that is not itself a board.
    pub(super) fn is_container(self) -> bool {
        self.is_object() || self.0.starts_with('[') && self.array_cells().is_none()
    }

    /// An object's members, or an array's items without names.
    pub(super) fn members(self) -> Vec<Member<'t>> {
        struct Members;
        #[derive(serde::Deserialize)]
        struct Key<'t>(#[serde(borrow)] Cow<'t, str>);
        impl<'t> Visitor<'t> for Members {
            type Value = Vec<Member<'t>>;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'t>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut members = Vec::new();
                while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
                    let name = serde_json::from_str(key.get())
                        .map_or(Cow::Borrowed(key.get()), |Key(name)| name);
                    members.push((name, Value(value.get())));
                }
                Ok(members)
            }
        }
        if self.is_object() {
            return serde_json::Deserializer::from_str(self.0)
                .deserialize_map(Members)
                .unwrap_or_default();
        }
        let items: Vec<&RawValue> = serde_json::from_str(self.0).unwrap_or_default();
        items
            .into_iter()
            .map(|item| (Cow::Borrowed(""), Self(item.get())))
            .collect()
    }

    /// The columns that it has as a row of a table: members of inner objects count too.
    pub(super) fn columns(self) -> Vec<Member<'t>> {
        fn add<'t>(value: Value<'t>, prefix: &str, depth: usize, out: &mut Vec<Member<'t>>) {
            for (index, (key, inner)) in value.members().into_iter().enumerate() {
                let key = if value.is_object() {
                    key
                } else {
                    (index + 1).to_string().into()
                };
                let path = if depth == 0 {
                    key
                } else {
                    format!("{prefix}{}{key}", char::from(PATH_SEPARATOR)).into()
                };
                // Each inner member gets a copy of the path, which must not multiply a large input.
                if inner.is_object()
                    && depth < 3
                    && out.len() < 4096
                    && path.len().saturating_mul(inner.0.len()) < 1 << 26
                {
                    add(inner, &path, depth + 1, out)
                } else {
                    out.push((path, inner))
                }
            }
        }
        let mut columns = Vec::new();
        add(self, "", 0, &mut columns);
        columns
    }

    /// The cells of an array and the lengths of its rows, or `None` if it holds more than one board
    /// can: an object, a third level, a whole grid in a string, or a very long row.
    fn array_cells(self) -> Option<(Vec<u8>, Vec<usize>)> {
        let text = self.0.as_bytes();
        let (mut cells, mut rows, mut depth, mut at) = (Vec::with_capacity(81), Vec::new(), 0, 0);
        while at < text.len() {
            let (start, first) = (at, text[at]);
            at += 1;
            match first {
                b'{' => return None,
                b'[' if depth == 2 => return None,
                b'[' => {
                    depth += 1;
                    rows.extend((depth == 2).then_some(0));
                }
                b']' => depth -= 1,
                b',' | b' ' | b'\t' | b'\n' | b'\r' => {}
                _ => {
                    let length = |rest: &[u8]| {
                        rest.iter()
                            .take_while(|byte| !b",] \t\n\r".contains(byte))
                            .count()
                    };
                    at = if first == b'"' {
                        closing_quote(text, start) + 1
                    } else {
                        at + length(&text[at..])
                    };
                    let value = trim(if first == b'"' {
                        &text[start + 1..at - 1]
                    } else {
                        &text[start..at]
                    });
                    if value.len() > 30 && is_grid_like(value)
                        || cells::is_rounded(value) && text.len() < 81
                        || at > ENTRY_LIMIT
                    {
                        return None;
                    }
                    if depth == 1
                        && first == b'"'
                        && value.len() > 6
                        && cells::is_mostly_cells(value)
                    {
                        let row: Vec<u8> = value
                            .iter()
                            .copied()
                            .filter(|&byte| !cells::is_spacer(byte))
                            .collect();
                        rows.push(row.len());
                        cells.extend(row);
                        continue;
                    }
                    push_cell(value, &mut cells);
                    if let (2, Some(row)) = (depth, rows.last_mut()) {
                        *row += 1;
                        (*row <= 30).then_some(())?;
                    }
                }
            }
        }
        Some((cells, rows))
    }

    /// The value as a puzzle or solution. Its place is relative to `text`.
    pub(super) fn field(self, text: &str) -> Field<'t> {
        let (at, bytes) = (self.place(text), self.0.as_bytes());
        let moved = |field: Field<'t>| Field {
            at: at.start + field.at.start..at.start + field.at.end,
            ..field
        };
        match bytes[0] {
            b'"' if !bytes.contains(&b'\\') => moved(Field::within(bytes, 1..bytes.len() - 1)),
            b'"' => {
                let unescaped: String = serde_json::from_str(self.0).unwrap_or_default();
                let cells = Cow::Owned(
                    Field::within(unescaped.as_bytes(), 0..unescaped.len())
                        .cells
                        .into_owned(),
                );
                Field {
                    at: at.start + 1..at.end - 1,
                    cells,
                    flaw: None,
                }
            }
            b'[' | b'{' => match self.array_cells() {
                None => moved(Field::absent(
                    bytes,
                    0..bytes.len(),
                    "a list or object that is not one board",
                )),
                Some((cells, rows)) => {
                    let odd = rows
                        .iter()
                        .position(|&length| length != 9)
                        .filter(|_| text::count_characters(&cells) == 81);
                    let flaw = odd.map(|row| {
                        Flaw(
                            Problem::WrongLength,
                            format!("row {} has {} cells, not 9", row + 1, rows[row]).into(),
                        )
                    });
                    Field {
                        at,
                        cells: Cow::Owned(cells),
                        flaw,
                    }
                }
            },
            b'n' => Field {
                at,
                cells: Cow::Borrowed(&[]),
                flaw: None,
            },
            _ => Field {
                at,
                cells: Cow::Borrowed(bytes),
                flaw: None,
            },
        }
    }

    /// The cells to judge it by: none for a container, or for a list of other numbers.
    pub(super) fn evidence(self) -> Cow<'t, [u8]> {
        match self.field(self.0) {
            Field {
                flaw: Some(Flaw(Problem::NotAPuzzle, _)),
                ..
            } => Cow::Borrowed(&[]),
            field => field.cells,
        }
    }

    /// Whether it is a board beyond doubt. Timestamps and long numbers are mostly digits too.
    pub(super) fn is_board(self) -> bool {
        let cells = self.evidence();
        let blanks_in_a_row =
            cells.len() >= GRID_LIKE && cells.windows(2).any(|pair| pair == b"..");
        let long = cells.len() > 64 || self.0.starts_with("[[") && cells.len() >= GRID_LIKE;
        is_large_board(&cells)
            || is_grid_like(&cells) && (long || blanks_in_a_row || cells::is_rounded(&cells))
    }
}

/// The keys that hold the puzzle and the solution in a file's objects.
#[derive(Clone, Debug, Default)]
pub(super) struct Keys {
    pub(super) puzzle: String,
    pub(super) solution: Option<String>,
}

/// What a sample of objects shows of each key.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) tallies: Vec<Tally>,
    /// Whether a key with a puzzle's name holds a collection of its own.
    pub(super) nested: bool,
}

impl Survey {
    pub(super) fn add(&mut self, members: &[Member<'_>]) {
        for (key, value) in members.iter().take(256) {
            let known = self
                .tallies
                .iter()
                .position(|tally| tally.name.as_deref() == Some(key.as_bytes()));
            if known.is_none() && self.tallies.len() < 1024 {
                self.tallies.push(Tally::named(key.as_bytes()));
            }
            let index = known.unwrap_or(self.tallies.len() - 1);
            match value.evidence() {
                cells if cells.is_empty() => self.tallies[index].add_other(value.0.as_bytes()),
                cells => self.tallies[index].add(&cells),
            }
            self.nested |= self.tallies[index].is_named_puzzle() && value.is_container();
        }
    }

    pub(super) fn choose(&self, hints: &Hints) -> Result<Option<(Keys, Choice)>, Trouble> {
        let name = |index: usize| {
            String::from_utf8_lossy(self.tallies[index].name.as_deref().unwrap_or_default())
                .into_owned()
        };
        let is_plausible = |choice: &Choice| {
            let tally = &self.tallies[choice.puzzle];
            hints.puzzle.is_some()
                || tally.is_named_puzzle()
                || tally.grids() + tally.dotted + tally.veiled > 0
        };
        let choice = columns::choose(&self.tallies, hints)?.filter(is_plausible);
        Ok(choice.map(|choice| {
            (
                Keys {
                    puzzle: name(choice.puzzle),
                    solution: choice.solution.map(name),
                },
                choice,
            )
        }))
    }
}

impl Keys {
    /// The puzzle and solution of one row. A row that lacks the usual key may have another known one.
    pub(super) fn pick<'t>(&self, row: Value<'t>) -> (Option<Value<'t>>, Option<Value<'t>>) {
        if !row.is_container() {
            return (Some(row), None);
        }
        let columns = row.columns();
        // Of two equal keys the last counts, as in most JSON readers.
        let find = |test: &dyn Fn(&str) -> bool| columns.iter().rev().find(|(key, _)| test(key));
        let puzzle =
            find(&|key| key == self.puzzle).or_else(|| find(&|key| is_puzzle_name(key.as_bytes())));
        let is_other = |key: &str| puzzle.is_none_or(|puzzle| puzzle.0 != key);
        let solution = find(&|key| Some(key) == self.solution.as_deref() && is_other(key))
            .or_else(|| find(&|key| is_solution_name(key.as_bytes()) && is_other(key)));
        (
            puzzle.map(|member| member.1),
            solution.map(|member| member.1),
        )
    }
}

/// The entry that `row` is. Places are relative to `text`.
pub(super) fn entry<'t>(
    text: &str,
    row: Value<'t>,
    puzzle: Option<Value<'t>>,
    solution: Option<Value<'t>>,
) -> Entry<'t> {
    let missing = || Field {
        at: row.place(text),
        ..Field::absent(
            row.0.as_bytes(),
            0..row.0.len(),
            "the puzzle's key is missing",
        )
    };
    let solution = solution
        .map(|value| value.field(text))
        .filter(|field| !field.cells.is_empty());
    Entry {
        puzzle: puzzle.map_or_else(missing, |value| value.field(text)),
        solution,
    }
}

/// Writes new cells in place of an array, in its shape, or in place of a number, as a string.
pub(super) fn respell(old: &[u8], new: Spelling, out: &mut Vec<u8>) {
    let text = new.grid.to_text(new.blank);
    let rows = str::from_utf8(old)
        .ok()
        .filter(|old| old.starts_with('['))
        .and_then(|old| Value(old).array_cells());
    let Some((_, rows)) = rows else {
        return out.extend([&b"\""[..], &text, b"\""].concat());
    };
    let nested = old[1..].contains(&b'[');
    let quoted = old.iter().filter(|&&byte| byte == b'"').count() == 162;
    let cell = |&cell: &u8| match cell {
        _ if quoted || cell == b'.' && new.insist => format!("\"{}\"", char::from(cell)),
        b'.' => "0".into(),
        _ => char::from(cell).to_string(),
    };
    let separator = if old.windows(2).any(|pair| pair == b", ") {
        ", "
    } else {
        ","
    };
    let list = |items: Vec<String>| format!("[{}]", items.join(separator));
    let row = |row: &[u8]| {
        if nested {
            list(row.iter().map(cell).collect())
        } else {
            format!("\"{}\"", String::from_utf8_lossy(row))
        }
    };
    out.extend(
        list(if rows.is_empty() {
            text.iter().map(cell).collect()
        } else {
            text.chunks(9).map(row).collect()
        })
        .bytes(),
    );
}

/// An object without the members that hold the given places, or nothing if that is all it has.
pub(super) fn note(row: &[u8], fields: &[Range<usize>]) -> Vec<u8> {
    fn without(value: Value<'_>, text: &str, fields: &[Range<usize>]) -> Option<String> {
        let place = value.place(text);
        if !fields.iter().any(|field| place.contains(&field.start)) {
            return Some(value.0.into());
        }
        let kept = |(key, inner): Member<'_>| {
            let inner = without(inner, text, fields)?;
            Some(if value.is_object() {
                format!("{}: {inner}", serde_json::Value::from(&*key))
            } else {
                inner
            })
        };
        let members: Vec<String> = value
            .is_container()
            .then(|| value.members())?
            .into_iter()
            .filter_map(kept)
            .collect();
        let (open, close) = if value.is_object() {
            ('{', '}')
        } else {
            ('[', ']')
        };
        (!members.is_empty()).then(|| format!("{open}{}{close}", members.join(", ")))
    }
    let text = as_utf8(row);
    let value = Value::parse(text.trim_start_matches('\u{feff}')).ok();
    value
        .and_then(|value| without(value, &text, fields))
        .unwrap_or_default()
        .into_bytes()
}
