//! Objects and lists as the rows of a table.

use std::borrow::Cow;
use std::ops::Range;

use super::syntax::{Member, Node};
use crate::format::Value;
use crate::format::names::{PATH_SEPARATOR, is_same_name};
use crate::format::table::{TableRow, Written};
use crate::text::characters;

/// The members of inner objects are a record's columns too, down to this depth.
const DEEPEST_LEAF: usize = 3;
/// The most columns of a record.
pub(crate) const MOST_LEAVES: usize = 4096;
/// Each inner member gets a copy of its path, which must not multiply a large input.
const LONGEST_PATH: usize = 256;
/// A longer key has room for a board.
const LONGEST_NAME: usize = 64;

/// One column of a record.
#[derive(Clone)]
pub(crate) struct JsonLeaf<'j> {
    /// Its key, or keys joined by [`PATH_SEPARATOR`]. It is empty for an item of a list.
    pub(crate) path: Cow<'j, [u8]>,
    pub(crate) node: Node<'j>,
}

impl<'j> From<Member<'j>> for JsonLeaf<'j> {
    fn from(member: Member<'j>) -> Self {
        Self {
            path: member.name(),
            node: member.node,
        }
    }
}

/// The columns of an object or a list, unless it has too many.
pub(crate) fn leaves(record: Node<'_>) -> Option<Vec<JsonLeaf<'_>>> {
    let members = record.members().take(MOST_LEAVES + 1);
    let mut leaves = flatten(members.clone().map(JsonLeaf::from));
    leaves.extend(members.filter_map(key_leaf));
    (leaves.len() <= MOST_LEAVES).then_some(leaves)
}

/// A key that has room for a board is a value of its row too, as in a map from puzzles to solutions.
pub(crate) fn key_leaf(member: Member<'_>) -> Option<JsonLeaf<'_>> {
    let node = member.key.filter(|key| key.at().len() > LONGEST_NAME)?;
    Some(JsonLeaf {
        path: b"(key)".into(),
        node,
    })
}

/// Replaces each small object by its members.
pub(crate) fn flatten<'j>(values: impl Iterator<Item = JsonLeaf<'j>>) -> Vec<JsonLeaf<'j>> {
    let mut leaves = Vec::new();
    for leaf in values {
        add_leaves(leaf, 0, &mut leaves);
    }
    leaves
}

fn add_leaves<'j>(leaf: JsonLeaf<'j>, depth: usize, leaves: &mut Vec<JsonLeaf<'j>>) {
    let room = (MOST_LEAVES / 2).saturating_sub(leaves.len());
    let members = leaf.node.members();
    let is_opened = leaf.node.is_object()
        && depth < DEEPEST_LEAF
        && (1..=LONGEST_PATH).contains(&leaf.path.len())
        && (1..=room).contains(&members.clone().take(room + 1).count())
        && members.clone().all(|member| key_leaf(member).is_none());
    if !is_opened {
        return leaves.push(leaf);
    }
    for member in members {
        let path = [&leaf.path[..], &member.name()]
            .join(&PATH_SEPARATOR)
            .into();
        add_leaves(
            JsonLeaf {
                path,
                node: member.node,
            },
            depth + 1,
            leaves,
        );
    }
}

/// A record whose leaves stand in the columns of its table.
pub(crate) struct JsonRow<'j> {
    pub(crate) leaves: Vec<Option<JsonLeaf<'j>>>,
    pub(crate) is_positional: bool,
}

impl<'j> JsonRow<'j> {
    pub(crate) fn node(&self, column: usize) -> Option<Node<'j>> {
        Some(self.leaves.get(column)?.as_ref()?.node)
    }
}

impl<'j> TableRow<'j> for JsonRow<'j> {
    fn width(&self) -> usize {
        self.leaves.len()
    }

    fn value(&self, column: usize) -> Option<Written<'j>> {
        self.node(column).map(Node::written)
    }

    fn name(&self, column: usize) -> Option<&[u8]> {
        Some(&self.leaves.get(column)?.as_ref()?.path)
    }

    fn is_positional(&self) -> bool {
        self.is_positional
    }
}

/// A record's values in the columns with these names. An item of a list is known by its number.
pub(crate) fn values<'j>(record: Node<'j>, row: &JsonRow<'j>, names: &[String]) -> Vec<Value> {
    // An inner object is no leaf, but can be asked for as a whole.
    let members: Vec<JsonLeaf<'j>> = record.members().map(JsonLeaf::from).collect();
    let find = |name: &String| {
        let mut all = row.leaves.iter().flatten().chain(&members);
        match name.parse::<usize>() {
            Ok(number) if record.is_list() && row.name(0) == Some(&[]) => {
                row.node(number.checked_sub(1)?)
            }
            _ => all
                .find(|leaf| is_same_name(name, &leaf.path))
                .map(|leaf| leaf.node),
        }
    };
    names
        .iter()
        .map(|name| find(name).map_or(Value::Missing, value_of))
        .collect()
}

fn value_of(node: Node<'_>) -> Value {
    if node.is_null() {
        Value::Null
    } else if node.is_string() {
        Value::Text(node.content().into_owned())
    } else {
        // Only white space between values can hold a line end.
        let text: String = characters(&strict_json(node))
            .filter(|c| !"\n\r".contains(*c))
            .collect();
        Value::Json(text.into_bytes())
    }
}

/// A value's text, with JSON in place of Python's words.
fn strict_json(node: Node<'_>) -> Cow<'_, [u8]> {
    match node.text() {
        b"NaN" => b"null".into(),
        b"Infinity" => b"1e999".into(),
        b"-Infinity" => b"-1e999".into(),
        text if node.is_container() && memchr::memchr2(b'N', b'I', text).is_some() => {
            rebuild(node, |node| strict_json(node)).into()
        }
        text => text.into(),
    }
}

/// A record less the values that hold its boards, or nothing if that is all it has.
pub(crate) fn note<'j>(node: Node<'j>, boards: &[Range<usize>]) -> Cow<'j, [u8]> {
    let at = node.at();
    let Some(board) = boards
        .iter()
        .find(|board| board.start < at.end && at.start < board.end)
    else {
        return node.text().into();
    };
    if !node.is_container() || board.start <= at.start && at.end <= board.end {
        return Cow::default();
    }
    let rest = rebuild(node, |node| note(node, boards));
    if rest.len() == "{}".len() {
        Cow::default()
    } else {
        rest.into()
    }
}

/// A list or an object with new text for each member. One whose text is empty is left out.
fn rebuild<'j>(node: Node<'j>, text_of: impl Fn(Node<'j>) -> Cow<'j, [u8]>) -> Vec<u8> {
    let mut members = Vec::new();
    for member in node.members() {
        let text = text_of(member.node);
        match member.key {
            _ if text.is_empty() => {}
            Some(key) => members.push([key.text(), &text].join(&b": "[..])),
            None => members.push(text.into_owned()),
        }
    }
    let (open, close) = if node.is_object() {
        (b"{", b"}")
    } else {
        (b"[", b"]")
    };
    [&open[..], &members.join(&b", "[..]), close].concat()
}
