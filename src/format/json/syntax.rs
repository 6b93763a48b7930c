//! JSON as places in its text.
//!
//! serde_json checks the syntax. One more pass notes where each list and object ends, in four bytes
//! each. With that, a value is passed without reading it, so no depth makes any text be read again.
//! With serde_json's `RawValue` alone, a document takes about twice as long.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::IgnoredAny;

use super::mend::mend;
use crate::error::{DEPTH_LIMIT, ReadError};
use crate::format::table::Written;
use crate::text::{BOM, count_line_ends, trim};

/// Valid JSON: one value, or several in a row. It is shorter than 4 GiB.
pub(crate) struct Json {
    text: Vec<u8>,
    /// The end of each list and object, in the order of their starts.
    ends: Vec<u32>,
    /// The lines of comment that were blanked out, with their positions.
    pub(crate) comments: Vec<(usize, Vec<u8>)>,
}

/// One value.
#[derive(Clone, Copy)]
pub(crate) struct Node<'j> {
    json: &'j Json,
    start: usize,
    end: usize,
    /// The number of lists and objects that start before it.
    containers_before: usize,
}

/// A member of an object, or an item of a list.
#[derive(Clone, Copy)]
pub(crate) struct Member<'j> {
    /// `None` in a list.
    pub(crate) key: Option<Node<'j>>,
    pub(crate) node: Node<'j>,
}

impl Json {
    pub(crate) fn parse(text: Vec<u8>) -> Result<Self, ReadError> {
        match Self::parse_start(text)? {
            (json, None) => Ok(json),
            (_, Some(error)) => Err(syntax_error(&error).at(error.line() as u64)),
        }
    }

    /// As [`Self::parse`], but hands back the text with the error. It can then only be looked at.
    pub(crate) fn parse_start(
        mut text: Vec<u8>,
    ) -> Result<(Self, Option<serde_json::Error>), ReadError> {
        if text.starts_with(BOM) {
            text[..BOM.len()].fill(b' ');
        }
        let mut error = first_error(&text);
        let mut comments = Vec::new();
        if error.is_some() {
            let removed = mend(&mut text);
            error = first_error(&text);
            comments = removed.comments;
            for (at, word) in removed.words {
                text[at..at + word.len()].copy_from_slice(word);
            }
        }
        let ends = container_ends(&text)?;
        Ok((
            Self {
                text,
                ends,
                comments,
            },
            error,
        ))
    }

    pub(crate) fn text(&self) -> &[u8] {
        &self.text
    }

    /// The values at the top, as the items of a list.
    pub(crate) fn roots(&self) -> Members<'_> {
        Members {
            json: self,
            at: 0,
            end: self.text.len(),
            containers_before: 0,
            has_keys: false,
        }
    }

    /// The value at the top, if there is just one.
    pub(crate) fn root(&self) -> Option<Node<'_>> {
        let mut roots = self.roots();
        let first = roots.next()?;
        roots.next().is_none().then_some(first.node)
    }
}

pub(crate) fn starts_as_json(text: &[u8]) -> bool {
    matches!(trim(text).first(), Some(b'{' | b'['))
}

fn first_error(text: &[u8]) -> Option<serde_json::Error> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    values.find_map(Result::err)
}

pub(crate) fn syntax_error(error: &serde_json::Error) -> ReadError {
    error_at(error, &format!("column {}", error.column()))
}

/// For an item of a list, which was parsed by itself.
pub(crate) fn error_in_item(error: &serde_json::Error) -> ReadError {
    let (line, column) = (error.line(), error.column());
    error_at(
        error,
        &format!("the entry's own line {line}, column {column}"),
    )
}

fn error_at(error: &serde_json::Error, place: &str) -> ReadError {
    let words = error.to_string();
    let words = words.split(" at line ").next().unwrap_or_default();
    let cause = match error.is_eof() {
        true => "the JSON is cut short",
        false => "broken JSON",
    };
    ReadError::Corrupt(format!("{cause} at {place}: {words}"))
}

fn container_ends(text: &[u8]) -> Result<Vec<u32>, ReadError> {
    let mut ends = Vec::new();
    let mut open = Vec::new();
    let mut at = 0;
    while at < text.len() {
        match text[at] {
            b'[' | b'{' if open.len() == DEPTH_LIMIT => {
                return Err(ReadError::TooDeep.at(count_line_ends(&text[..at]) + 1));
            }
            b'[' | b'{' => {
                open.push(ends.len());
                ends.push(text.len() as u32);
            }
            b']' | b'}' => {
                if let Some(container) = open.pop() {
                    ends[container] = at as u32 + 1;
                }
            }
            b'"' => at = string_end(text, at) - 1,
            _ => {}
        }
        at += 1;
    }
    Ok(ends)
}

/// Where the value at `start` ends, if its brackets and quotes are intact. `None` if the text does
/// not go on after it.
pub(crate) fn value_end(text: &[u8], start: usize) -> Option<usize> {
    let mut depth = 0_usize;
    let mut at = start;
    loop {
        let byte = *text.get(at)?;
        at = match byte {
            b'"' => string_end(text, at),
            _ => at + 1,
        };
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 && !(is_in_word(&byte) && is_in_word(text.get(at)?)) {
            return (at < text.len()).then_some(at);
        }
    }
}

/// Whether a byte can be part of a number, or of a word such as `null`.
fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+-.".contains(byte)
}

/// The position after the string that starts at `start`.
pub(super) fn string_end(text: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while let Some(length) = text
        .get(at..)
        .and_then(|rest| memchr::memchr2(b'"', b'\\', rest))
    {
        at += length + 1;
        if text[at - 1] == b'"' {
            return at;
        }
        at += 1;
    }
    text.len()
}

/// The members of an object, or the items of a list.
#[derive(Clone)]
pub(crate) struct Members<'j> {
    json: &'j Json,
    at: usize,
    end: usize,
    containers_before: usize,
    has_keys: bool,
}

impl<'j> Members<'j> {
    fn next_node(&mut self) -> Option<Node<'j>> {
        let text = &self.json.text[..self.end];
        while matches!(
            text.get(self.at)?,
            b',' | b':' | b' ' | b'\t' | b'\n' | b'\r'
        ) {
            self.at += 1;
        }
        let start = self.at;
        let containers_before = self.containers_before;
        self.at = match text[start] {
            b'"' => string_end(text, start),
            b'[' | b'{' => self.pass_container()?,
            _ => {
                let rest = text[start + 1..].iter();
                start + 1 + rest.take_while(|byte| is_in_word(byte)).count()
            }
        };
        Some(Node {
            json: self.json,
            start,
            end: self.at,
            containers_before,
        })
    }

    /// Moves the count past the next container and all those inside it, which end before it does.
    fn pass_container(&mut self) -> Option<usize> {
        let (&end, later) = self
            .json
            .ends
            .get(self.containers_before..)?
            .split_first()?;
        let most_inside = later.len().min((end as usize).checked_sub(self.at)? / 2);
        self.containers_before += 1 + later[..most_inside].partition_point(|&inner| inner < end);
        Some(end as usize)
    }
}

impl<'j> Iterator for Members<'j> {
    type Item = Member<'j>;

    fn next(&mut self) -> Option<Member<'j>> {
        let key = match self.has_keys {
            true => Some(self.next_node()?),
            false => None,
        };
        let node = self.next_node()?;
        Some(Member { key, node })
    }
}

impl<'j> Member<'j> {
    /// Empty in a list.
    pub(crate) fn name(&self) -> Cow<'j, [u8]> {
        self.key.map(Node::content).unwrap_or_default()
    }
}

impl<'j> Node<'j> {
    pub(crate) fn at(self) -> Range<usize> {
        self.start..self.end
    }

    pub(crate) fn text(self) -> &'j [u8] {
        &self.json.text[self.at()]
    }

    pub(crate) fn is_object(self) -> bool {
        self.text().starts_with(b"{")
    }

    pub(crate) fn is_list(self) -> bool {
        self.text().starts_with(b"[")
    }

    pub(crate) fn is_string(self) -> bool {
        self.text().starts_with(b"\"")
    }

    pub(crate) fn is_container(self) -> bool {
        self.is_list() || self.is_object()
    }

    /// Python writes `NaN` for a missing number.
    pub(crate) fn is_null(self) -> bool {
        matches!(self.text(), b"null" | b"NaN")
    }

    /// There are none unless it is a list or an object.
    pub(crate) fn members(self) -> Members<'j> {
        Members {
            json: self.json,
            at: if self.is_container() {
                self.start + 1
            } else {
                self.end
            },
            end: self.end - 1,
            containers_before: self.containers_before + 1,
            has_keys: self.is_object(),
        }
    }

    pub(crate) fn has_one_member(self) -> bool {
        self.members().take(2).count() == 1
    }

    /// The value, as a table has it.
    pub(crate) fn written(self) -> Written<'j> {
        match self.text() {
            _ if self.is_null() => Written {
                at: self.at(),
                ..Written::new(0, &[][..])
            },
            [b'"', inner @ .., b'"'] => Written {
                unescaped: inner.contains(&b'\\').then(|| self.content().into_owned()),
                ..Written::new(self.start + 1, inner)
            },
            text => Written::new(self.start, text),
        }
    }

    /// What a string stands for, or the text of anything else.
    pub(crate) fn content(self) -> Cow<'j, [u8]> {
        match self.is_string() {
            true => super::values::content(self.text()),
            false => Cow::Borrowed(self.text()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_value(rng: &mut fastrand::Rng, depth: usize) -> serde_json::Value {
        let count = rng.usize(..4);
        match rng.u8(..if depth == 0 { 3 } else { 7 }) {
            0 => (rng.f64() * 1e20).round().into(),
            1 => (*rng.choice(&["", "]", "\"{", "\\"]).unwrap()).into(),
            2 => serde_json::Value::Null,
            3 | 4 => (0..count).map(|_| random_value(rng, depth - 1)).collect(),
            _ => (0..count)
                .map(|n| (format!("[{n}"), random_value(rng, depth - 1)))
                .collect(),
        }
    }

    fn rebuilt(node: Node<'_>) -> serde_json::Value {
        let name = |member: Member<'_>| String::from_utf8(member.name().into_owned()).unwrap();
        match node.text()[0] {
            b'[' => node.members().map(|item| rebuilt(item.node)).collect(),
            b'{' => node.members().map(|m| (name(m), rebuilt(m.node))).collect(),
            _ => serde_json::from_slice(node.text()).unwrap(),
        }
    }

    #[test]
    fn the_places_give_what_serde_json_reads() {
        let mut rng = fastrand::Rng::with_seed(13);
        for round in 0..2000 {
            let value = random_value(&mut rng, 5);
            let text = if round % 2 == 0 {
                format!("{value}")
            } else {
                format!("{value:#}")
            };
            let expected: serde_json::Value = serde_json::from_str(&text).unwrap();
            let json = Json::parse(text.into_bytes()).unwrap();
            assert_eq!(rebuilt(json.root().unwrap()), expected);
        }
    }
}
