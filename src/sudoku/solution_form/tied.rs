//! The ways to a canonical form for grids whose colours tie.

use std::cell::RefCell;

use foldhash::HashMap;

use crate::simd::Kernel;
use crate::sudoku::grid::{Grid, UNITS};
use crate::sudoku::minlex;
use crate::sudoku::symmetry::{Order, Symmetry};

/// The answers that a thread keeps. They take up to half a mebibyte.
const MOST_REMEMBERED: usize = 3500;

const FIRST_ROW: [u8; 9] = UNITS[0];
const FIRST_COLUMN: [u8; 9] = UNITS[9];
const FIRST_BOX: [u8; 9] = UNITS[18];

/// Completes a symmetry that puts the right cells in the first box. Its labels are ignored.
pub(super) fn from_first_box(grid: &Grid, start: &Symmetry) -> Symmetry {
    let start = Symmetry {
        labels: Symmetry::IDENTITY.labels,
        ..*start
    };
    compose(&start, &tidying(&start.apply(grid)))
}

/// A symmetry that gives the minlex form of a valid full grid. It depends on the grid alone.
///
/// Minlex is slowest on grids with many symmetries of their own, and a dataset made by shuffling one
/// pattern holds nothing else. But tidying leaves only one disguise for each way of choosing and
/// arranging the first box. That makes at most 648, and just 12 for a grid with 54 symmetries. So the
/// answers for the latest tidy grids are remembered.
pub(super) fn to_minlex(kernel: Kernel, grid: &Grid) -> Symmetry {
    thread_local!(static ANSWERS: RefCell<HashMap<Grid, Symmetry>> = RefCell::default());
    let tidying = tidying(grid);
    let tidy = tidying.apply(grid);
    let onward = ANSWERS.with_borrow_mut(|answers| {
        if answers.len() == MOST_REMEMBERED {
            answers.clear();
        }
        *answers
            .entry(tidy)
            .or_insert_with(|| minlex::least(kernel, &tidy).1)
    });
    compose(&tidying, &onward)
}

/// Labels the first box 1 to 9, and sorts the other lines by their first cells.
fn tidying(grid: &Grid) -> Symmetry {
    let mut labels = Symmetry::IDENTITY.labels;
    for (label, cell) in (1..).zip(FIRST_BOX) {
        labels[digit_at(grid, cell)] = label;
    }
    let first_column = FIRST_COLUMN.map(|cell| labels[digit_at(grid, cell)]);
    let first_row = FIRST_ROW.map(|cell| labels[digit_at(grid, cell)]);
    Symmetry {
        transposed: false,
        rows: sort_later_lines(first_column),
        columns: sort_later_lines(first_row),
        labels,
    }
}

fn digit_at(grid: &Grid, cell: u8) -> usize {
    usize::from(grid.0[usize::from(cell)])
}

/// The order that keeps the first band, and sorts the other two and their lines by distinct `keys`.
fn sort_later_lines(keys: [u8; 9]) -> Order {
    let least_of_second = keys[3].min(keys[4]).min(keys[5]);
    let least_of_third = keys[6].min(keys[7]).min(keys[8]);
    let shift = 3 * usize::from(least_of_second > least_of_third);
    let mut order = Symmetry::IDENTITY.rows;
    for (old_start, new_start) in [(3, 3 + shift), (6, 6 - shift)] {
        let band = &keys[old_start..old_start + 3];
        for line in old_start..old_start + 3 {
            let smaller = band.iter().filter(|&&key| key < keys[line]).count();
            order[new_start + smaller] = line as u8;
        }
    }
    order
}

/// The symmetry that does `first` and then `second`.
fn compose(first: &Symmetry, second: &Symmetry) -> Symmetry {
    let mut rows = first.rows;
    let mut columns = first.columns;
    if second.transposed {
        std::mem::swap(&mut rows, &mut columns);
    }
    Symmetry {
        transposed: first.transposed != second.transposed,
        rows: second.rows.map(|row| rows[usize::from(row)]),
        columns: second.columns.map(|column| columns[usize::from(column)]),
        labels: first.labels.map(|label| second.labels[usize::from(label)]),
    }
}
