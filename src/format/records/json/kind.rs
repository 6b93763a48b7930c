//! Tells a record from a collection.

use crate::format::ReadOptions;
use crate::format::classify::{Class, Fill};
use crate::format::json::{self, JsonBoard, Leaf, Member, Node};
use crate::format::names::{is_puzzle_name, is_solution_name};

/// A collection's contents are told from this many members, and from this many levels down.
const PROBED_MEMBERS: usize = 16;
const PROBED_LEVELS: usize = 3;

/// What a value is to the search for entries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Board,
    /// An object with one puzzle, and perhaps full grids.
    Record,
    /// An object with a puzzle's key, but no board. It is an entry only among entries.
    EmptyRecord,
    /// Any other list or object, which may hold entries.
    Collection,
    Other,
}

#[derive(Clone, Copy)]
pub(crate) struct Kinds<'o>(pub(crate) &'o ReadOptions);

impl Kinds<'_> {
    pub(crate) fn board<'j>(self, node: Node<'j>) -> JsonBoard<'j> {
        JsonBoard::of(node, self.0.classifier())
    }

    pub(super) fn is_puzzle_key(self, key: &[u8]) -> bool {
        match &self.0.puzzle {
            Some(column) if self.0.read_for != crate::format::ReadFor::Reference => {
                column.is_named(key)
            }
            Some(column) => column.is_named(key) || is_puzzle_name(key),
            None => is_puzzle_name(key),
        }
    }

    pub(super) fn is_solution_key(self, key: &[u8]) -> bool {
        match &self.0.solution {
            Some(column) => column.is_named(key),
            None => is_solution_name(key),
        }
    }

    pub(crate) fn of(self, node: Node<'_>) -> Kind {
        if node.is_object() {
            return self.of_object(node);
        }
        let board = self.board(node);
        if board.is_container {
            Kind::Collection
        } else if board.is_board() {
            Kind::Board
        } else {
            Kind::Other
        }
    }

    fn of_object(self, object: Node<'_>) -> Kind {
        let mut named = object.members().filter(|m| self.is_puzzle_key(&m.name()));
        let has_own_puzzle = named.clone().any(|m| !self.board(m.node).is_container);
        if !has_own_puzzle && named.any(|member| self.is_map_of_boards(member.node)) {
            return Kind::Collection;
        }
        let count = self.count_boards(object);
        if has_own_puzzle {
            let has_board = count.puzzles + count.full + count.other_sizes > 0;
            return if has_board {
                Kind::Record
            } else {
                Kind::EmptyRecord
            };
        }
        let is_one_entry = match count.puzzles {
            0 if count.full == 0 => matches!(count.other_sizes, 1 | 2),
            // Without a puzzle, full grids beside a list of boards are no record.
            0 => count.full == 1 && !count.has_collection,
            1 => true,
            _ => false,
        };
        if is_one_entry && count.named_puzzles <= 1 && !self.has_numbered_boards(object) {
            Kind::Record
        } else {
            Kind::Collection
        }
    }

    fn count_boards(self, object: Node<'_>) -> BoardCount {
        let mut count = BoardCount::default();
        for leaf in json::leaves(object) {
            let board = self.board(leaf.node);
            count.named_puzzles += usize::from(self.is_puzzle_key(&leaf.path));
            if board.is_container {
                count.has_collection |= self.contents(leaf.node, 1).is_some();
            } else if matches!(board.class, Class::OtherSize { .. }) {
                count.other_sizes += 1;
            } else if board.class.is_full() || board.is_no_id() && self.is_solution_key(&leaf.path)
            {
                count.full += 1;
            } else if board.is_no_id() {
                count.puzzles += 1;
            }
        }
        count
    }

    /// Whether every member is a puzzle or a null, as in a column that pandas wrote.
    fn is_map_of_boards(self, node: Node<'_>) -> bool {
        let mut members = node.members().take(PROBED_MEMBERS);
        let has_several = members.clone().nth(1).is_some();
        let is_puzzle = |member: Member<'_>| {
            let board = self.board(member.node);
            let is_gap = member.node.is_null() && !self.is_solution_key(&member.name());
            is_gap || board.is_no_id() && !board.class.is_full()
        };
        node.is_list() || has_several && members.all(is_puzzle)
    }

    /// Whether a board's key differs from another member's only in its digits, as `p1` from `p2`.
    fn has_numbered_boards(self, object: Node<'_>) -> bool {
        const MOST_COMPARED: usize = 256;
        let members = object.members().take(MOST_COMPARED);
        for board in members.clone().filter(|m| self.board(m.node).is_board()) {
            let own = stem(&board.name());
            if members.clone().filter(|m| stem(&m.name()) == own).count() > 1 {
                return true;
            }
        }
        false
    }

    /// Whether a column of a record is a collection of entries. Solutions are none.
    pub(crate) fn holds_entries(self, leaf: &Leaf<'_>) -> bool {
        self.board(leaf.node).is_container
            && !self.is_solution_key(&leaf.path)
            && self.contents(leaf.node, 1).is_some()
    }

    /// What the first boards in a collection mostly are, if it has any near its start.
    pub(super) fn contents(self, node: Node<'_>, level: usize) -> Option<Fill> {
        let mut full = 0;
        let mut others = 0;
        let mut inner = None;
        for member in node.members().take(PROBED_MEMBERS) {
            let board = self.board(member.node);
            if board.is_container {
                inner = inner.or(Some(member.node));
            } else if board.class.is_full() {
                full += 1;
            } else if board.is_board() {
                others += 1;
            }
        }
        if full + others > 0 {
            return Some(if full > others {
                Fill::Full
            } else {
                Fill::Sparse
            });
        }
        self.contents(inner.filter(|_| level < PROBED_LEVELS)?, level + 1)
    }
}

#[derive(Default)]
struct BoardCount {
    /// Boards with blanks, sound or damaged.
    puzzles: usize,
    full: usize,
    other_sizes: usize,
    /// Values of any kind under a puzzle's key.
    named_puzzles: usize,
    has_collection: bool,
}

/// A key without its digits.
pub(super) fn stem(key: &[u8]) -> Vec<u8> {
    key.iter()
        .copied()
        .filter(|b| !b.is_ascii_digit())
        .collect()
}
