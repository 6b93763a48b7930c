//! Tells a board from a collection of boards.

use super::syntax::Node;
use crate::format::classify::{Class, Classifier};

/// A collection is told from this many members, and from this many levels down.
const PROBED_MEMBERS: usize = 16;
const PROBED_LEVELS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shapes(pub(crate) Classifier);

impl Shapes {
    /// The class of a value that is one board, or what is left of one.
    fn class(self, node: Node<'_>) -> Option<Class> {
        if node.is_object() {
            return None;
        }
        let field = node.written().field();
        let class = self.0.classify(&field.cells);
        // Records whose values are rows or cells must not run together as one damaged board.
        let has_records = node.members().take(1).any(|item| item.node.is_object());
        if has_records && !matches!(class, Class::Board { whole: true, .. }) {
            return None;
        }
        let is_cut_grid =
            class == Class::Fragment && node.members().any(|item| item.node.is_list());
        // The rows of a 16x16 board are as long as 4x4 boards, but are not all such boards.
        let is_small_boards = || {
            node.is_list()
                && node.members().nth(1).is_some()
                && node.members().all(|item| self.is_checked_board(item.node))
        };
        let is_board =
            !field.is_absent() && (self.0.shows_board(class, &field.cells) || is_cut_grid);
        (is_board && !is_small_boards()).then_some(class)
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
