//! Tells a board from a collection of boards.

use super::syntax::{Member, Node};
use crate::format::classify::{Class, Classifier};
use crate::format::numbering::SAMPLE_ROWS;

/// A collection is told from this many members, and from this many levels down.
const PROBED_MEMBERS: usize = 16;
const PROBED_LEVELS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shapes(pub(crate) Classifier);

impl Shapes {
    /// The class of a value that is one board, or what is left of one.
    fn class(self, node: Node<'_>) -> Option<Class> {
        // `["53..7…"]` is a list of one board.
        if node.is_object() || node.has_one_member() {
            return None;
        }
        let field = node.written().field();
        if field.is_absent() {
            return None;
        }
        let class = self.0.classify(&field.cells);
        let first = node.members().next().map(|item| item.node);
        let is_board = match class {
            // The rows of a 16x16 board are as long as 4x4 boards, but are not all such boards.
            _ if first.is_some() && node.members().all(|item| self.is_checked_board(item.node)) => {
                false
            }
            // `[{"id": 1, "level": 3}, …]` must not run together as one damaged board.
            Class::Board { whole: true, .. } => true,
            _ if first.is_some_and(Node::is_object) => false,
            // `[[5, 3, 0, …], [6, 0, 0, …]]` has lost most of its rows.
            Class::Fragment if first.is_some_and(Node::is_list) => true,
            _ => self.0.shows_board(class, &field.cells),
        };
        is_board.then_some(class)
    }

    pub(crate) fn is_board(self, node: Node<'_>) -> bool {
        self.class(node).is_some()
    }

    /// Whether it has the right number of cells for some size.
    pub(crate) fn is_whole_board(self, node: Node<'_>) -> bool {
        matches!(
            self.class(node),
            Some(Class::Board { whole: true, .. } | Class::OtherSize { .. })
        )
    }

    /// Whether most of the first members are whole boards.
    pub(crate) fn are_mostly_boards<'j>(self, members: impl Iterator<Item = Member<'j>>) -> bool {
        let are_boards = members
            .take(SAMPLE_ROWS)
            .map(|member| self.is_whole_board(member.node));
        are_boards
            .map(|is_board| if is_board { 1 } else { -1 })
            .sum::<i32>()
            > 0
    }

    fn is_checked_board(self, node: Node<'_>) -> bool {
        matches!(self.class(node), Some(Class::Board { .. }))
    }

    /// Whether it is no board itself, and has boards near its start.
    pub(crate) fn is_collection(self, node: Node<'_>) -> bool {
        let mut levels = std::iter::successors(Some(node), |outer| {
            let mut members = outer
                .members()
                .take(PROBED_MEMBERS)
                .map(|member| member.node);
            members.find(|inner| inner.is_container())
        })
        .take(PROBED_LEVELS);
        node.is_container()
            && !self.is_board(node)
            && levels.any(|level| {
                level
                    .members()
                    .take(PROBED_MEMBERS)
                    .any(|member| self.is_board(member.node))
            })
    }
}
