//! Reads a JSON value as a board.

use std::borrow::Cow;

use super::syntax::Node;
use crate::format::cells::{self, push_value};
use crate::format::classify::{Class, Classifier, is_mostly_cells};
use crate::format::columns::is_stump;
use crate::format::sizes::MOST_CELLS;
use crate::format::{Defect, Field};
use crate::text::{count_characters, trim};

/// The longest row of a board, with room for damage.
const LONGEST_ROW: usize = 30;
/// The longest list that may be one board: pencilmarks fit, and so are named in the report.
const LONGEST_LIST: usize = 2 * MOST_CELLS;

/// A list that holds no more than one board can.
pub(crate) struct BoardList {
    cells: Vec<u8>,
    /// The number of cells in each row. A flat list has no rows.
    pub(crate) rows: Vec<usize>,
}

impl BoardList {
    /// `None` if the list has an object, a third level, a whole board in a string, or a long row.
    pub(crate) fn of(list: Node<'_>, classifier: Classifier) -> Option<Self> {
        let mut board = Self {
            cells: Vec::new(),
            rows: Vec::new(),
        };
        for (index, item) in list.members().enumerate() {
            if index == LONGEST_LIST {
                return None;
            } else if item.node.is_list() {
                board.add_list_row(item.node)?;
            } else {
                board.add_item(item.node, classifier)?;
            }
        }
        Some(board)
    }

    fn add_list_row(&mut self, row: Node<'_>) -> Option<()> {
        let mut length = 0;
        for item in row.members() {
            length += 1;
            let is_container = item.node.is_list() || item.node.is_object();
            if is_container || length > LONGEST_ROW || item.node.at().len() > LONGEST_ROW / 2 {
                return None;
            }
            push_value(trim(&item.node.content()), &mut self.cells);
        }
        self.rows.push(length);
        Some(())
    }

    /// An item is one cell, or a row in a string.
    fn add_item(&mut self, item: Node<'_>, classifier: Classifier) -> Option<()> {
        const SHORTEST_ROW: usize = 4;
        if item.is_object() {
            return None;
        }
        let content = item.content();
        let value = trim(&content);
        let is_cell = value.len() < SHORTEST_ROW || !item.is_string();
        if is_cell {
            push_value(value, &mut self.cells);
            return Some(());
        }
        let mut row = Vec::new();
        let pieces: Vec<_> = cells::pieces(value).take(LONGEST_LIST).collect();
        for piece in &pieces {
            match pieces.len() < SHORTEST_ROW {
                true => row.extend_from_slice(&value[piece.clone()]),
                false => push_value(&value[piece.clone()], &mut row),
            }
        }
        let length = count_characters(&row);
        let class = classifier.classify(&row);
        let is_board = matches!(class, Class::Rounded | Class::Board { whole: true, .. });
        if is_board || length > LONGEST_ROW && class.may_be_board() {
            return None;
        }
        if is_mostly_cells(&row) || length > 9 && classifier.fits(&row, length) {
            self.rows.push(length);
            self.cells.extend(row);
        } else {
            push_value(value, &mut self.cells);
        }
        Some(())
    }
}

/// A value, read as a puzzle or a solution.
pub(crate) struct JsonBoard<'j> {
    pub(crate) field: Field<'j>,
    pub(crate) class: Class,
    /// Whether the value is an object, or a list of more than one board.
    pub(crate) is_container: bool,
    is_nested: bool,
}

impl<'j> JsonBoard<'j> {
    pub(crate) fn of(node: Node<'j>, classifier: Classifier) -> Self {
        let list = node.is_list().then(|| BoardList::of(node, classifier));
        let is_nested = matches!(&list, Some(Some(list)) if !list.rows.is_empty());
        let field = match list {
            Some(Some(list)) => Some(Field {
                at: node.at(),
                defect: Defect::of_rows(&list.rows),
                cells: Cow::Owned(list.cells),
            }),
            Some(None) => None,
            None if node.is_object() => None,
            None => Some(scalar_field(node)),
        };
        let Some(field) = field else {
            let why = "a list or object that is not one board";
            return Self {
                field: Field::absent(node.text(), 0..node.at().len(), why).moved(node.at().start),
                class: Class::Text,
                is_container: true,
                is_nested,
            };
        };
        Self {
            class: classifier.classify(&field.cells),
            field,
            is_container: false,
            is_nested,
        }
    }

    /// Whether it is a board beyond doubt, wherever it stands. Timestamps and long lists of small
    /// numbers are mostly digits too.
    pub(crate) fn is_board(&self) -> bool {
        const LONGEST_DAMAGED: usize = 97;
        let cells = &self.field.cells;
        match self.class {
            Class::Text | Class::Mask => false,
            Class::Rounded | Class::OtherSize { .. } | Class::Board { whole: true, .. } => true,
            Class::Board { .. } => {
                self.is_nested || is_stump(cells) || count_characters(cells) <= LONGEST_DAMAGED
            }
            Class::Fragment => self.is_nested || cells.windows(2).any(|pair| pair == b".."),
        }
    }

    /// Whether it is a board, or too much of one to be an id.
    pub(crate) fn is_no_id(&self) -> bool {
        let is_long = self.field.cells.len() > crate::format::classify::LONGEST_ID;
        let is_hash = self.field.cells.iter().any(u8::is_ascii_lowercase);
        self.is_board() || self.class == Class::Fragment && is_long && !is_hash
    }
}

fn scalar_field(node: Node<'_>) -> Field<'_> {
    let at = node.at();
    if node.is_null() {
        return Field::new(at, Vec::new());
    }
    if !node.is_string() {
        return Field::new(at, node.text());
    }
    match node.content() {
        Cow::Borrowed(content) => Field::within(content, 0..content.len()).moved(at.start + 1),
        Cow::Owned(content) => Field {
            at: at.start + 1..at.end - 1,
            ..Field::within(&content, 0..content.len()).into_owned()
        },
    }
}
