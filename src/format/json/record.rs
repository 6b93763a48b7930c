//! Objects and lists as the rows of a table.

use std::borrow::Cow;

use super::syntax::{Member, Node};
use crate::format::names::PATH_SEPARATOR;
use crate::format::table::{TableRow, Written};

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
    /// The member of the record that it is inside, if it is not one itself.
    pub(super) outer: Option<Node<'j>>,
}

impl<'j> JsonLeaf<'j> {
    pub(crate) fn new(path: Cow<'j, [u8]>, node: Node<'j>) -> Self {
        let outer = None;
        Self { path, node, outer }
    }
}

impl<'j> From<Member<'j>> for JsonLeaf<'j> {
    fn from(member: Member<'j>) -> Self {
        Self::new(member.name(), member.node)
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
    Some(JsonLeaf::new(b"(key)".into(), node))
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
                outer: leaf.outer.or(Some(leaf.node)),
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
