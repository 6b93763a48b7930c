//! The names of columns and keys.

use std::fmt;

use crate::text::characters;

const PUZZLE_NAMES: [&str; 8] = [
    "puzzle",
    "puzzles",
    "quizzes",
    "question",
    "sudoku",
    "grid",
    "board",
    "initial_board",
];
const SOLUTION_NAMES: [&str; 4] = ["solution", "solutions", "answer", "answers"];

/// What pandas calls the column of an index that has no name, or the name of another column.
pub(crate) const UNNAMED_INDEX: &str = "__index_level_0__";

/// The column of the text that has no name, such as the rest of a line.
pub(crate) const NOTE: &str = "note";

/// Joins the names of nested columns. No real name holds it; it is shown as a dot.
pub(crate) const PATH_SEPARATOR: u8 = 0;

/// Whether a name, or the last part of one such as `row.puzzle`, is one that puzzles have.
pub(crate) fn is_puzzle_name(name: &[u8]) -> bool {
    is_one_of(name, &PUZZLE_NAMES)
}

pub(crate) fn is_solution_name(name: &[u8]) -> bool {
    is_one_of(name, &SOLUTION_NAMES)
}

pub(crate) fn is_note_name(name: &[u8]) -> bool {
    is_one_of(name, &[NOTE])
}

fn is_one_of(name: &[u8], known: &[&str]) -> bool {
    let name = last_part(name);
    known
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}

pub(crate) fn last_part(name: &[u8]) -> &[u8] {
    let mut parts = name.rsplit(|&byte| byte == PATH_SEPARATOR);
    parts.next().unwrap_or(name)
}

/// `row` of `row.puzzle`.
pub(crate) fn first_part(name: &[u8]) -> &[u8] {
    let mut parts = name.split(|&byte| byte == PATH_SEPARATOR);
    parts.next().unwrap_or(name)
}

/// Whether `name` is `outer`, or a column inside it.
pub(crate) fn is_within(name: &[u8], outer: &[u8]) -> bool {
    matches!(name.strip_prefix(outer), Some([] | [PATH_SEPARATOR, ..]))
}

/// A name without its digits: `r1c1` and `r9c9` have the same.
pub(crate) fn stem(name: &[u8]) -> Vec<u8> {
    name.iter()
        .copied()
        .filter(|byte| !byte.is_ascii_digit())
        .collect()
}

/// A name as users write it.
pub(crate) fn dotted(name: &[u8]) -> String {
    let name: String = characters(name).collect();
    name.replace(char::from(PATH_SEPARATOR), ".")
}

/// Whether a user's `wanted` means the column `name`: all of it, in any letter case.
pub(crate) fn is_same_name(wanted: &str, name: &[u8]) -> bool {
    if wanted.is_ascii() && !wanted.contains('.') {
        return wanted.as_bytes().eq_ignore_ascii_case(name);
    }
    wanted.to_lowercase() == dotted(name).to_lowercase()
}

/// A column of a table, or a key of a JSON object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Column {
    /// Its name, in any letter case.
    Name(String),
    /// Its position, from 1.
    Number(usize),
}

impl Column {
    /// Whether it is this name, or its last part.
    pub(crate) fn is_named(&self, name: &[u8]) -> bool {
        match self {
            Self::Name(own) => is_same_name(own, name) || is_same_name(own, last_part(name)),
            Self::Number(_) => false,
        }
    }
}

/// Digits make a position, and anything else a name.
impl From<&str> for Column {
    fn from(text: &str) -> Self {
        match text.parse() {
            Ok(number) => Self::Number(number),
            Err(_) => Self::Name(text.trim().into()),
        }
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(f, "{name:?}"),
            Self::Number(number) => write!(f, "{number}"),
        }
    }
}
