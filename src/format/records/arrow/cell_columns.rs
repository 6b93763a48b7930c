//! Finds the boards that have a column for each cell.

use std::ops::Range;

use super::boards::push_cells;
use super::leaves::{Kind, Leaf, LeafArrays, Slot};
use crate::format::cells::{UNREADABLE, number_of};
use crate::format::classify::Classifier;
use crate::format::names::{is_puzzle_name, is_solution_name};
use crate::format::sizes::{SIDES, side_of};
use crate::text::characters;

/// What may stand for a cell: the blank -1, up to the last token of the largest board.
const CELL_NUMBERS: Range<i64> = -1..27;

/// The slots of cells that the first `rows` rows show.
pub(super) fn find(
    leaves: &[Leaf],
    arrays: &LeafArrays,
    rows: usize,
    classifier: Classifier,
) -> Vec<Slot> {
    let plain = (0..leaves.len()).filter(|&leaf| leaves[leaf].kind.is_plain());
    let plain: Vec<usize> = plain.collect();
    if plain.len() < SIDES[0].pow(2) {
        return Vec::new();
    }
    let finder = Finder {
        leaves,
        classifier,
        has_cells: (0..leaves.len())
            .map(|leaf| holds_cells(&leaves[leaf], arrays, leaf, rows))
            .collect(),
    };
    let mut boards = finder.by_name(&plain);
    if boards.is_empty() {
        boards = finder.by_position(&plain);
    }
    let slots = boards.into_iter().map(|columns| Slot {
        name: name_of(&leaves[columns[0]]),
        leaves: columns,
    });
    slots.collect()
}

/// Whether most of a column's values are single cells. pandas gives a column of blanks no type.
fn holds_cells(leaf: &Leaf, arrays: &LeafArrays, index: usize, rows: usize) -> bool {
    if !matches!(leaf.kind, Kind::Number | Kind::Text) && !leaf.field.data_type().is_null() {
        return false;
    }
    if is_puzzle_name(&leaf.name) || is_solution_name(&leaf.name) {
        return false;
    }
    let mut cells = Vec::new();
    push_cells(arrays.get(index), 0..rows, &mut cells);
    2 * characters(&cells).filter(|&cell| is_cell(cell)).count() > rows
}

fn is_cell(character: char) -> bool {
    match number_of(character) {
        Some(number) => CELL_NUMBERS.contains(&number),
        None => character != UNREADABLE,
    }
}

/// A name without its digits: `r1c1` and `r9c9` have the same.
fn stem(leaf: &Leaf) -> Vec<u8> {
    let mut stem = leaf.name.clone();
    stem.retain(|byte| !byte.is_ascii_digit());
    stem
}

fn is_numbered(leaf: &Leaf) -> bool {
    leaf.name.iter().any(u8::is_ascii_digit)
}

/// The name of a slot's first column, or `puzzle` for one such as `puzzle_0`.
fn name_of(first: &Leaf) -> Vec<u8> {
    let mut name = stem(first);
    name.retain(|&byte| byte != b'_');
    if is_puzzle_name(&name) || is_solution_name(&name) {
        return name;
    }
    first.name.clone()
}

struct Finder<'a> {
    leaves: &'a [Leaf],
    classifier: Classifier,
    /// For each leaf.
    has_cells: Vec<bool>,
}

impl Finder<'_> {
    /// Boards whose columns differ in name only by their numbers.
    fn by_name(&self, plain: &[usize]) -> Vec<Vec<usize>> {
        let mut named: Vec<(Vec<u8>, usize)> = Vec::new();
        for &leaf in plain {
            if is_numbered(&self.leaves[leaf]) {
                named.push((stem(&self.leaves[leaf]), leaf));
            }
        }
        named.sort();
        let mut boards = Vec::new();
        for family in named.chunk_by(|a, b| a.0 == b.0) {
            let columns: Vec<usize> = family.iter().map(|&(_, leaf)| leaf).collect();
            let with_cells = columns.iter().filter(|&&leaf| self.has_cells[leaf]).count();
            // A family of 16 may as well be one row of `A1` to `P16`.
            let is_row = columns.len() == self.classifier.usual_side();
            if 2 * with_cells > columns.len() && !is_row {
                boards.extend(self.cut(&columns));
            }
        }
        boards
    }

    /// Boards in neighbouring columns of cells, less the ids and ratings at either end.
    fn by_position(&self, plain: &[usize]) -> Vec<Vec<usize>> {
        let mut boards = Vec::new();
        for run in plain.split(|&leaf| !self.has_cells[leaf]) {
            let mut numbered = run.to_vec();
            numbered.retain(|&leaf| is_numbered(&self.leaves[leaf]));
            let is_mostly_numbered = 2 * numbered.len() > run.len();
            let is_board = side_of(run.len()).is_some();
            boards.extend(self.cut(if is_mostly_numbered && !is_board {
                &numbered
            } else {
                run
            }));
        }
        boards
    }

    /// Cuts columns into boards. Those of no known number are one damaged board, if they are many.
    fn cut(&self, columns: &[usize]) -> Vec<Vec<usize>> {
        let count = columns.len();
        let usual = self.classifier.usual_side().pow(2);
        let cells = if count.is_multiple_of(usual) {
            usual
        } else if count.is_multiple_of(2) && side_of(count / 2).is_some() {
            count / 2
        } else if side_of(count).is_some() || count >= self.classifier.shortest_board() {
            count
        } else {
            return Vec::new();
        };
        columns.chunks(cells).map(<[usize]>::to_vec).collect()
    }
}
