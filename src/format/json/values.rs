//! What a record has besides its boards: as typed values, or as a note.

use std::borrow::Cow;
use std::ops::Range;

use super::record::JsonRow;
use super::syntax::{Json, Node};
use crate::format::Wanted;
use crate::format::names::{dotted, first_part};
use crate::format::own::OwnRow;
use crate::format::table::Roles;
use crate::format::value::Value;

/// An inner object is offered as a whole, and then member by member.
pub(crate) fn offer_values(row: &JsonRow<'_>, roles: &Roles, own: &mut OwnRow<'_>) {
    let mut offered_objects = Vec::new();
    for (column, leaf) in row.leaves.iter().enumerate() {
        let Some(leaf) = leaf else { continue };
        let mut offer = |name: &[u8], node: Node<'_>| {
            let is_other = || match name {
                [] => !roles.is_used(column),
                _ => roles.is_other(name),
            };
            if let Some(taken) = own.offer(column, name, is_other) {
                with_value(node, |value| taken.values.push(value));
            }
        };
        if let Some(outer) = leaf.outer
            && !offered_objects.contains(&outer.at())
        {
            offered_objects.push(outer.at());
            offer(first_part(&leaf.path), outer);
        }
        offer(&leaf.path, leaf.node);
    }
}

/// Hands over the key and the value of each member of a [`Value::Nested`]. Items have no keys.
pub(crate) fn each_member(nested: &[u8], mut take: impl FnMut(&[u8], Value<'_>)) {
    let json = Json::parse(nested.to_vec()).ok();
    let root = json.as_ref().and_then(Json::root);
    for member in root.into_iter().flat_map(Node::members) {
        with_value(member.node, |value| take(&member.name(), value));
    }
}

fn with_value(node: Node<'_>, take: impl FnOnce(Value<'_>)) {
    match node.text() {
        _ if node.is_null() => take(Value::Null),
        b"true" => take(Value::Boolean(true)),
        b"false" => take(Value::Boolean(false)),
        _ if node.is_string() => take(Value::Text(&node.content())),
        _ if node.is_container() => {
            // Only white space between values can hold a line end.
            let mut text = without_nan(node).into_owned();
            text.retain(|byte| !b"\n\r".contains(byte));
            take(Value::Nested(&text));
        }
        number => take(Value::Number(number)),
    }
}

fn without_nan(node: Node<'_>) -> Cow<'_, [u8]> {
    match node.text() {
        b"NaN" => b"null".into(),
        text if node.is_container() && text.contains(&b'N') => rebuild(node, without_nan).into(),
        text => text.into(),
    }
}

/// A record less its boards and the members that the output has columns for.
pub(crate) fn note<'j>(
    record: Node<'j>,
    mut boards: Vec<Range<usize>>,
    wanted: &Wanted,
) -> Cow<'j, [u8]> {
    let members = record.members();
    let substitutes = members.filter(|member| wanted.is_substitute(&member.name()));
    boards.extend(substitutes.map(|member| member.node.at()));
    without(record, &boards)
}

/// The same for a row of a table in columns, whose values make no record in the text.
pub(crate) fn note_of_columns(
    row: &JsonRow<'_>,
    boards: &[Range<usize>],
    wanted: &Wanted,
) -> Vec<u8> {
    let mut members = Vec::new();
    for leaf in row.leaves.iter().flatten() {
        let text = without(leaf.node, boards);
        if !text.is_empty() && !wanted.is_substitute(&leaf.path) {
            let key = serde_json::Value::from(dotted(&leaf.path)).to_string();
            members.push([key.as_bytes(), &text].join(&b": "[..]));
        }
    }
    if members.is_empty() {
        return Vec::new();
    }
    [&b"{"[..], &members.join(&b", "[..]), b"}"].concat()
}

/// A value less those within it that hold boards, or nothing if that is all it has.
fn without<'j>(node: Node<'j>, boards: &[Range<usize>]) -> Cow<'j, [u8]> {
    let at = node.at();
    let Some(board) = boards
        .iter()
        .find(|board| board.start < at.end && at.start < board.end)
    else {
        return node.text().into();
    };
    if !node.is_container() || board.start <= at.start {
        return Cow::default();
    }
    let rest = rebuild(node, |node| without(node, boards));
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
