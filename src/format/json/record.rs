//! Objects and lists as the rows of a table, and the keys that hold their boards.

use std::borrow::Cow;
use std::ops::Range;

use super::board::JsonBoard;
use super::syntax::Node;
use crate::error::ReadError;
use crate::format::classify::Classifier;
use crate::format::columns::{self, Profile};
use crate::format::names::{PATH_SEPARATOR, is_puzzle_name, is_same_name, is_solution_name};
use crate::format::{Field, Fields, Layout, ReadOptions, Value};
use crate::text::characters;

/// The members of inner objects are a record's columns too, down to this depth.
const DEEPEST_LEAF: usize = 3;
/// Inner objects are opened until a record has this many columns.
const MOST_LEAVES: usize = 4096;
/// Each inner member gets a copy of its path, which must not multiply a large input.
const LONGEST_PATH: usize = 256;
/// A survey tells this many keys apart.
const MOST_PROFILES: usize = 1024;

/// One column of a record.
#[derive(Clone)]
pub(crate) struct Leaf<'j> {
    /// Its key, or keys joined by [`PATH_SEPARATOR`]. In a list, its position from 1.
    pub(crate) path: Cow<'j, [u8]>,
    pub(crate) node: Node<'j>,
}

/// The first columns of a record. Anything beyond them is left to the search for strays.
pub(crate) fn leaves(record: Node<'_>) -> Vec<Leaf<'_>> {
    let mut leaves = Vec::new();
    add_leaves(record, &[], 0, &mut leaves);
    leaves
}

fn add_leaves<'j>(parent: Node<'j>, prefix: &[u8], depth: usize, leaves: &mut Vec<Leaf<'j>>) {
    for (index, member) in parent.members().take(MOST_LEAVES).enumerate() {
        let mut path = match member.key {
            Some(key) => key.content(),
            None => Cow::Owned((index + 1).to_string().into_bytes()),
        };
        if depth > 0 {
            path = Cow::Owned([prefix, &path].join(&PATH_SEPARATOR));
        }
        let node = member.node;
        if depth > 0 && leaves.len() >= MOST_LEAVES {
            return;
        } else if node.is_object() && depth < DEEPEST_LEAF && path.len() <= LONGEST_PATH {
            add_leaves(node, &path, depth + 1, leaves);
        } else {
            leaves.push(Leaf { path, node });
        }
    }
}

/// How the puzzle's key was told.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Telling {
    #[default]
    ByContent,
    ByName,
}

/// The keys that hold the puzzle and the solution in some records.
#[derive(Clone, Debug, Default)]
pub(crate) struct Keys {
    pub(crate) puzzle: Vec<u8>,
    pub(crate) solution: Option<Vec<u8>>,
    pub(crate) telling: Telling,
    /// Whether a record without the usual solution key may have another known one.
    takes_other_solutions: bool,
}

/// What a sample of records shows of each key.
#[derive(Default)]
pub(crate) struct Survey {
    pub(crate) profiles: Vec<Profile>,
}

impl Survey {
    pub(crate) fn add(&mut self, leaves: &[Leaf<'_>], classifier: Classifier) {
        for leaf in leaves.iter().take(MOST_PROFILES) {
            let mut profiles = self.profiles.iter();
            let index = match profiles.position(|own| own.name.as_deref() == Some(&leaf.path)) {
                Some(index) => index,
                None if self.profiles.len() == MOST_PROFILES => continue,
                None => {
                    self.profiles.push(Profile::named(&leaf.path));
                    self.profiles.len() - 1
                }
            };
            let board = JsonBoard::of(leaf.node, classifier);
            match board.is_container {
                true => self.profiles[index].add_text(first_bytes(leaf.node.text())),
                false => self.profiles[index].add(classifier, &board.field.cells),
            }
        }
    }

    pub(crate) fn choose(
        &self,
        options: &ReadOptions,
    ) -> Result<Option<(Keys, Layout)>, ReadError> {
        let choice = columns::choose(&self.profiles, options)?;
        let Some(choice) = choice.filter(|choice| choice.is_plausible) else {
            return Ok(None);
        };
        let keys = Keys {
            puzzle: self.name(choice.puzzle),
            solution: choice.solution.map(|index| self.name(index)),
            telling: if choice.is_named {
                Telling::ByName
            } else {
                Telling::ByContent
            },
            takes_other_solutions: options.solution.is_none()
                && options.read_for != crate::format::ReadFor::Solutions,
        };
        Ok(Some((keys, choice.layout)))
    }

    fn name(&self, index: usize) -> Vec<u8> {
        self.profiles[index].name.clone().unwrap_or_default()
    }
}

/// Enough of a value to tell a prompt by. Reading all of it at every level would cost depth.
fn first_bytes(text: &[u8]) -> &[u8] {
    &text[..text.len().min(4096)]
}

impl Keys {
    /// The puzzle and solution of one record. One that lacks the usual key may have another known
    /// one. Of two equal keys the last counts, as in most JSON readers.
    pub(crate) fn pick<'l, 'j>(
        &self,
        leaves: &'l [Leaf<'j>],
        classifier: Classifier,
    ) -> (Option<&'l Leaf<'j>>, Option<&'l Leaf<'j>>) {
        let usual = leaves.iter().rfind(|leaf| *leaf.path == self.puzzle);
        let puzzle = usual.or_else(|| leaves.iter().rfind(|leaf| is_puzzle_name(&leaf.path)));
        let others = leaves
            .iter()
            .filter(|leaf| puzzle.is_none_or(|own| own.path != leaf.path));
        let mut solution = others
            .clone()
            .rfind(|leaf| Some(&*leaf.path) == self.solution.as_deref());
        if solution.is_none() && self.takes_other_solutions {
            let mut named = others.filter(|leaf| is_solution_name(&leaf.path));
            solution =
                named.rfind(|leaf| JsonBoard::of(leaf.node, classifier).class.may_be_board());
        }
        (puzzle, solution)
    }
}

/// The fields of a record that stands at `whole`.
pub(crate) fn fields<'j>(
    whole: Node<'j>,
    puzzle: Option<Node<'j>>,
    solution: Option<Node<'j>>,
    classifier: Classifier,
) -> Fields<'j> {
    let puzzle = match puzzle {
        Some(node) => JsonBoard::of(node, classifier).field,
        None => Field::absent(
            whole.text(),
            0..whole.at().len(),
            "the puzzle's key is missing",
        )
        .moved(whole.at().start),
    };
    Fields {
        puzzle,
        solution: solution.and_then(|node| solution_field(node, classifier)),
    }
}

/// A list of solutions stands for its first.
fn solution_field(node: Node<'_>, classifier: Classifier) -> Option<Field<'_>> {
    let mut board = JsonBoard::of(node, classifier);
    if board.is_container && node.is_list() {
        board = JsonBoard::of(node.members().next()?.node, classifier);
    }
    board.field.into_solution()
}

/// A record's values in the columns with these names.
pub(crate) fn values(record: Node<'_>, leaves: &[Leaf<'_>], names: &[String]) -> Vec<Value> {
    let mut values = Vec::new();
    for name in names {
        let leaf = leaves.iter().rfind(|leaf| is_same_name(name, &leaf.path));
        // An inner object is no leaf, but can be asked for as a whole.
        let node = leaf.map(|leaf| leaf.node).or_else(|| {
            let mut members = record.members();
            Some(
                members
                    .find(|member| is_same_name(name, &member.name()))?
                    .node,
            )
        });
        values.push(node.map_or(Value::Missing, value_of));
    }
    values
}

fn value_of(node: Node<'_>) -> Value {
    if node.is_null() {
        Value::Null
    } else if node.is_string() {
        Value::Text(node.content().into_owned())
    } else {
        // Only white space between values can hold a line end.
        let text: String = characters(node.text())
            .filter(|c| !"\n\r".contains(*c))
            .collect();
        Value::Json(text.into_bytes())
    }
}

/// A record less the members that hold its boards, or nothing if that is all it has.
pub(crate) fn note(node: Node<'_>, boards: &[Range<usize>], classifier: Classifier) -> Vec<u8> {
    if !boards.iter().any(|board| node.at().contains(&board.start)) {
        return node.text().to_vec();
    }
    if !JsonBoard::of(node, classifier).is_container {
        return Vec::new();
    }
    let mut members = Vec::new();
    for member in node.members() {
        let rest = note(member.node, boards, classifier);
        match member.key {
            _ if rest.is_empty() => {}
            Some(key) => members.push([key.text(), &rest].join(&b": "[..])),
            None => members.push(rest),
        }
    }
    if members.is_empty() {
        return Vec::new();
    }
    let (open, close) = if node.is_object() {
        (b"{", b"}")
    } else {
        (b"[", b"]")
    };
    [&open[..], &members.join(&b", "[..]), close].concat()
}
