//! JSON Lines: one entry to a line.

use std::ops::Range;

use super::reader::{Guess, Row, RowContent, RowError, Rows};
use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::Layout;
use crate::format::classify::Classifier;
use crate::format::columns::{self};
use crate::format::head::{Head, HeadRow};
use crate::format::json::{self, Json, JsonBoard, Keys, Node, Survey, Telling};
use crate::format::names::{dotted, is_puzzle_name, is_solution_name};
use crate::format::skip::is_filler;
use crate::format::strays::Standing;
use crate::format::strays::{Stray, StraySearch, Strays};
use crate::format::{Field, Fields, ReadOptions, Value};
use crate::simd::Stops;
use crate::text::{self, INVISIBLE, line_at, past_line_end, printable, strip, trim};

#[derive(Debug)]
pub(crate) struct JsonLines {
    pub(crate) classifier: Classifier,
    pub(crate) keys: Keys,
    search: StraySearch,
    /// Whether its lines are objects, to which members can be added.
    pub(crate) has_objects: bool,
}

pub(crate) fn detect(
    sample: &[u8],
    options: &ReadOptions,
) -> Result<(JsonLines, Head, Layout), ReadError> {
    let classifier = options.classifier();
    let head = Head::read(sample, |at| {
        let (line, next) = line_at(sample, at);
        match starts_as_json(&sample[line.clone()]) {
            true => (HeadRow::Entry, next),
            false => (HeadRow::of(&sample[line], classifier), next),
        }
    });
    let mut survey = Survey::default();
    let mut has_objects = false;
    for json in text::lines(&sample[head.text.len()..]).filter_map(parse_row) {
        if let Some(root) = json.root().filter(|&root| is_record(root, classifier)) {
            survey.add(&json::leaves(root), classifier);
            has_objects |= root.is_object();
        }
        if columns::is_enough(&survey.profiles) {
            break;
        }
    }
    let (keys, layout) = survey.choose(options)?.unwrap_or_default();
    let rows = JsonLines {
        classifier,
        keys,
        search: StraySearch::new(options),
        has_objects,
    };
    Ok((rows, head, layout))
}

pub(crate) fn starts_as_json(line: &[u8]) -> bool {
    matches!(trim(line).first(), Some(b'{' | b'['))
}

/// A row as JSON, with every byte in its place. It is copied, since a mapped file can change.
pub(crate) fn parse_row(row: &[u8]) -> Option<Json> {
    Json::parse(visible(row)).ok()
}

/// The row with spaces for whatever cannot be seen at its ends.
fn visible(row: &[u8]) -> Vec<u8> {
    let content = strip(row, 0..row.len(), INVISIBLE);
    let mut copy = vec![b' '; content.start];
    copy.extend_from_slice(&row[content]);
    copy
}

fn is_record(root: Node<'_>, classifier: Classifier) -> bool {
    root.is_object() || JsonBoard::of(root, classifier).is_container
}

impl JsonLines {
    fn standing(&self, row: &[u8], at: usize) -> Standing {
        let json = parse_row(row).filter(|_| self.keys.telling == Telling::ByName);
        let root = json
            .as_ref()
            .and_then(Json::root)
            .filter(|root| root.is_object());
        let leaves = root.map(json::leaves).unwrap_or_default();
        match leaves.iter().find(|leaf| leaf.node.at().contains(&at)) {
            Some(leaf) => Standing::Column(printable(dotted(&leaf.path).as_bytes(), 60)),
            None => Standing::Loose,
        }
    }

    fn fields<'j>(&self, root: Node<'j>) -> Fields<'j> {
        if !is_record(root, self.classifier) {
            return JsonBoard::of(root, self.classifier).field.into();
        }
        let leaves = json::leaves(root);
        let (puzzle, solution) = self.keys.pick(&leaves, self.classifier);
        let puzzle = puzzle.map(|leaf| leaf.node);
        json::fields(
            root,
            puzzle,
            solution.map(|leaf| leaf.node),
            self.classifier,
        )
    }
}

impl Rows for JsonLines {
    fn signature(&self) -> String {
        let key = &self.keys.puzzle;
        if key.is_empty() || is_puzzle_name(key) {
            return "jsonl".into();
        }
        format!("jsonl with the key {:?}", dotted(key))
    }

    fn parse<'t>(&self, text: &'t [u8], at: usize, _: bool) -> Result<Row<'t>, RowError> {
        let (line, next) = line_at(text, at);
        if line.len() > ENTRY_LIMIT {
            return Err(RowError::Failed(ReadError::EntryTooLong));
        }
        let row = &text[line.clone()];
        if !starts_as_json(row) && is_filler(row) {
            return Ok(Row::skipped(next));
        }
        let (json, error) =
            Json::parse_start(visible(row)).map_err(|_| RowError::Failed(ReadError::TooDeep))?;
        let content = strip(text, line, INVISIBLE);
        let mut fields = match (error, json.root()) {
            (Some(error), _) => {
                Field::absent(text, content, json::syntax_error(&error).to_string()).into()
            }
            (None, None) => Field::absent(text, content, "broken JSON: not one value").into(),
            (None, Some(root)) => {
                let fields = self.fields(root);
                Fields {
                    puzzle: fields.puzzle.into_owned().moved(at),
                    solution: fields.solution.map(|field| field.into_owned().moved(at)),
                }
            }
        };
        let mut strays = Strays::default();
        let stray_at = |start: usize| Stray {
            position: 0,
            standing: self.standing(row, start - at),
        };
        self.search
            .account_line(text, at..next, stray_at, &mut fields, &mut strays);
        Ok(Row {
            strays,
            next,
            lines: 1,
            content: RowContent::Entry(fields),
        })
    }

    /// Knows flat objects whose strings have no escapes, and leaves the rest to the plain parser.
    #[inline(always)]
    fn guess(&self, text: &[u8], start: usize, cells: usize) -> Option<Guess> {
        let mut cursor = Cursor { text, at: start };
        let mut puzzle = None;
        let mut solution = None;
        cursor.expect(b'{')?;
        loop {
            let key = cursor.string()?;
            cursor.expect(b':')?;
            let is_puzzle = key == self.keys.puzzle;
            if is_puzzle || Some(key) == self.keys.solution.as_deref() {
                let board = if is_puzzle {
                    &mut puzzle
                } else {
                    &mut solution
                };
                if board.replace(cursor.board(cells)?).is_some() {
                    return None;
                }
            } else {
                let start = cursor.at;
                cursor.scalar()?;
                // What is left of a solution is too short for the search for strays.
                if cursor.at - start > SHORTEST_ROUNDED && is_solution_name(key) {
                    return None;
                }
            }
            if cursor.expect(b',').is_none() {
                break;
            }
        }
        cursor.expect(b'}')?;
        if !matches!(text.get(cursor.at), Some(b'\n' | b'\r')) || cursor.at - start > ENTRY_LIMIT {
            return None;
        }
        Some(Guess {
            puzzle: puzzle?,
            solution: if self.guesses_solutions() {
                solution?
            } else {
                0
            },
            next: past_line_end(text, cursor.at),
        })
    }

    fn guesses_solutions(&self) -> bool {
        self.keys.solution.is_some()
    }

    fn note(&self, row: &[u8], boards: &[Range<usize>]) -> Vec<u8> {
        let json = parse_row(row);
        match json.as_ref().and_then(Json::root) {
            Some(root) => json::note(root, boards, self.classifier),
            None => Vec::new(),
        }
    }

    fn values(&self, row: &[u8], names: &[String]) -> Vec<Value> {
        let json = parse_row(row);
        match json.as_ref().and_then(Json::root) {
            Some(root) => json::values(root, &json::leaves(root), names),
            None => vec![Value::Missing; names.len()],
        }
    }
}

/// The length of `"5E+80"`, less one.
const SHORTEST_ROUNDED: usize = 6;

struct Cursor<'t> {
    text: &'t [u8],
    at: usize,
}

impl<'t> Cursor<'t> {
    /// Passes `byte` if it comes next.
    #[inline(always)]
    fn take(&mut self, byte: u8) -> Option<()> {
        if self.text.get(self.at) != Some(&byte) {
            return None;
        }
        self.at += 1;
        Some(())
    }

    /// Passes `byte` and any one space after it.
    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Option<()> {
        self.take(byte)?;
        self.take(b' ');
        Some(())
    }

    #[inline(always)]
    fn string(&mut self) -> Option<&'t [u8]> {
        self.take(b'"')?;
        let start = self.at;
        self.at = Stops(*b"\"\\").find(self.text, start);
        self.take(b'"')?;
        Some(&self.text[start..self.at - 1])
    }

    /// Passes a string of `cells` bytes, and returns where they start.
    #[inline(always)]
    fn board(&mut self, cells: usize) -> Option<usize> {
        self.take(b'"')?;
        let start = self.at;
        self.at += cells;
        self.take(b'"')?;
        Some(start)
    }

    #[inline(always)]
    fn digits(&mut self) -> Option<()> {
        let rest = self.text[self.at..].iter();
        let count = rest.take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        (count > 0).then_some(())
    }

    #[inline(always)]
    fn scalar(&mut self) -> Option<()> {
        match *self.text.get(self.at)? {
            b'"' => {
                self.string()?;
            }
            b'-' | b'0'..=b'9' => {
                self.take(b'-');
                if self.take(b'0').is_none() {
                    self.digits()?;
                }
                if self.take(b'.').is_some() {
                    self.digits()?;
                }
            }
            _ => {
                let mut words = ["null", "true", "false"].into_iter();
                let word = words.find(|word| self.text[self.at..].starts_with(word.as_bytes()))?;
                self.at += word.len();
            }
        }
        Some(())
    }
}
