//! JSON Lines: one entry to a line.

use std::borrow::Cow;

use super::columns::{ENOUGH_ROWS, is_solution_name};
use super::head::{self, Head, Opening};
use super::json_value::{self, Keys, Survey, Value, as_utf8, mend, too_deep};
use super::skip::is_filler;
use super::{Detected, Dialect, Entry, Field, Guess, Hints, NoRow, Row, Rows};
use crate::error::{DEPTH_LIMIT, ENTRY_LIMIT, Trouble};
use crate::simd::Stops;
use crate::text::{self, INVISIBLE, line_at, past_line_end, strip, trim};

#[derive(Debug)]
pub(crate) struct JsonLines {
    keys: Keys,
}

pub(super) fn detect(sample: &[u8], hints: &Hints) -> Result<Detected, Trouble> {
    let head = Head::read(sample, 8, |at| {
        let (line, next) = line_at(sample, at);
        let is_json = matches!(trim(&sample[line.clone()]).first(), Some(b'{' | b'['));
        (
            if is_json {
                Opening::Entry
            } else {
                head::opening(&sample[line])
            },
            next,
        )
    });
    let mut survey = Survey::default();
    for line in text::lines(&sample[head.text.len()..]).filter(|line| too_deep(line).is_none()) {
        let json = as_utf8(trim(line));
        let mended = Value::parse(&json).is_err().then(|| mend(&json)).flatten();
        if let Some(row) = Value::parse(mended.as_deref().unwrap_or(&json))
            .ok()
            .filter(|row| row.is_container())
        {
            survey.add(&row.columns());
        }
        if survey
            .tallies
            .iter()
            .any(|tally| tally.sparse >= ENOUGH_ROWS)
        {
            break;
        }
    }
    let (keys, words, doubt) = survey
        .choose(hints)?
        .map_or_else(Default::default, |(keys, choice)| {
            (keys, choice.words, choice.doubt)
        });
    Ok(Detected::rows(
        Dialect::Jsonl(JsonLines { keys }),
        head,
        words,
        doubt,
    ))
}

impl JsonLines {
    pub(super) fn signature(&self) -> String {
        match &*self.keys.puzzle {
            key if key.is_empty() || super::columns::is_puzzle_name(key.as_bytes()) => {
                "jsonl".into()
            }
            key => format!("jsonl with the key {key:?}"),
        }
    }

    /// The entry on a line, with places relative to it.
    fn entry<'j>(&self, json: &'j str) -> serde_json::Result<Entry<'j>> {
        let row = Value::parse(json)?;
        let (puzzle, solution) = self.keys.pick(row);
        Ok(json_value::entry(json, row, puzzle, solution))
    }
}

impl Rows for JsonLines {
    fn has_solutions(&self) -> bool {
        self.keys.solution.is_some()
    }

    fn parse<'t>(&self, text: &'t [u8], at: usize, _: bool) -> Result<Row<'t>, NoRow> {
        let (line, next) = line_at(text, at);
        if line.len() > ENTRY_LIMIT {
            return Err(NoRow::TooLong);
        }
        let line = strip(text, line, INVISIBLE);
        let content = &text[line.clone()];
        if is_filler(content) {
            return Ok(Row {
                next,
                lines: 1,
                entry: None,
            });
        }
        if memchr::memchr2_iter(b'[', b'{', content)
            .nth(DEPTH_LIMIT)
            .is_some()
            && too_deep(content).is_some()
        {
            return Err(NoRow::TooDeep);
        }
        let placed = |entry: Entry<'_>| {
            let place = |field: Field<'_>| Field {
                at: line.start + field.at.start..line.start + field.at.end,
                cells: Cow::Owned(field.cells.into_owned()),
                flaw: field.flaw,
            };
            Entry {
                puzzle: place(entry.puzzle),
                solution: entry.solution.map(place),
            }
        };
        // A copy, since a mapped file can change after its text has been checked.
        let copy = content.to_vec();
        let json = as_utf8(&copy);
        let entry = self.entry(&json).map(placed).unwrap_or_else(|error| {
            let second_try = mend(&json).and_then(|json| self.entry(&json).map(placed).ok());
            let cause = if error.is_eof() {
                "the JSON is cut short"
            } else {
                "broken JSON"
            };
            second_try.unwrap_or_else(|| {
                Field::absent(
                    text,
                    line.clone(),
                    format!("{cause} at column {}", error.column()),
                )
                .into()
            })
        });
        Ok(Row {
            next,
            lines: 1,
            entry: Some(entry),
        })
    }

    /// Knows flat objects whose strings have no escapes, and leaves the rest to serde_json.
    #[inline(always)]
    fn guess(&self, text: &[u8], start: usize) -> Option<Guess> {
        let mut cursor = Cursor { text, at: start };
        let (mut puzzle, mut solution) = (None, None);
        cursor.expect(b'{')?;
        loop {
            let key = cursor.string()?;
            cursor.expect(b':')?;
            if key == self.keys.puzzle.as_bytes() {
                puzzle.replace(cursor.grid()?).is_none().then_some(())?;
            } else if self
                .keys
                .solution
                .as_ref()
                .is_some_and(|name| key == name.as_bytes())
            {
                solution.replace(cursor.grid()?).is_none().then_some(())?;
            } else if is_solution_name(key) {
                return None;
            } else {
                cursor.scalar()?;
            }
            if cursor.expect(b',').is_none() {
                break;
            }
        }
        cursor.expect(b'}')?;
        let solution = if self.has_solutions() { solution? } else { 0 };
        let ended =
            matches!(text.get(cursor.at), Some(b'\n' | b'\r')) && cursor.at - start <= ENTRY_LIMIT;
        ended.then_some(Guess {
            puzzle: puzzle?,
            solution,
            next: past_line_end(text, cursor.at),
        })
    }
}

struct Cursor<'t> {
    text: &'t [u8],
    at: usize,
}

impl<'t> Cursor<'t> {
    #[inline(always)]
    fn take(&mut self, byte: u8) -> Option<()> {
        (self.text.get(self.at) == Some(&byte)).then(|| self.at += 1)
    }

    /// Passes `byte` and a space after it.
    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Option<()> {
        self.take(byte)?;
        self.take(b' ').or(Some(()))
    }

    #[inline(always)]
    fn string(&mut self) -> Option<&'t [u8]> {
        self.take(b'"')?;
        let start = self.at;
        self.at = Stops(*b"\"\\").find(self.text, start);
        self.take(b'"')?;
        Some(&self.text[start..self.at - 1])
    }

    #[inline(always)]
    fn grid(&mut self) -> Option<usize> {
        self.take(b'"')?;
        self.at += 81;
        self.take(b'"').map(|()| self.at - 82)
    }

    #[inline(always)]
    fn digits(&mut self) -> Option<()> {
        let count = self.text[self.at..]
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        self.at += count;
        (count > 0).then_some(())
    }

    #[inline(always)]
    fn scalar(&mut self) -> Option<()> {
        match *self.text.get(self.at)? {
            b'"' => self.string().map(drop),
            b'-' | b'0'..=b'9' => {
                let _ = self.take(b'-');
                self.take(b'0').or_else(|| self.digits())?;
                self.take(b'.').map_or(Some(()), |()| self.digits())
            }
            _ => {
                let word = [&b"null"[..], b"true", b"false"]
                    .into_iter()
                    .find(|word| self.text[self.at..].starts_with(word))?;
                self.at += word.len();
                Some(())
            }
        }
    }
}
