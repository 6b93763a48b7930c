//! Boards and a plain backtracking oracle for the tests.

use fastrand::Rng;

use super::grid::{Grid, UNITS};

pub(crate) const GOOD: &str =
    "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
pub(crate) const SOLVED: &str =
    "534678912672195348198342567859761423426853791713924856961537284287419635345286179";

/// Up to `limit` solutions of a valid board, trying digits in the given order.
pub(crate) fn backtrack(grid: &mut Grid, order: &[u8; 9], limit: usize, found: &mut Vec<Grid>) {
    let taken = UNITS.map(|unit| {
        unit.iter()
            .fold(0u16, |taken, &cell| taken | 1 << grid.0[usize::from(cell)])
    });
    let free =
        |i: usize| !(taken[i / 9] | taken[9 + i % 9] | taken[18 + i / 27 * 3 + i % 9 / 3]) & 0x3fe;
    let Some(cell) = (0..81)
        .filter(|&i| grid.0[i] == 0)
        .min_by_key(|&i| free(i).count_ones())
    else {
        return found.push(*grid);
    };
    for &digit in order {
        if free(cell) >> digit & 1 == 1 && found.len() < limit {
            grid.0[cell] = digit;
            backtrack(grid, order, limit, found);
            grid.0[cell] = 0;
        }
    }
}

pub(crate) fn count_plainly(grid: &Grid, limit: usize) -> usize {
    let mut found = Vec::new();
    if grid.is_valid() {
        backtrack(
            &mut grid.clone(),
            &[1, 2, 3, 4, 5, 6, 7, 8, 9],
            limit,
            &mut found,
        );
    }
    found.len()
}

/// A random full board.
pub(crate) fn solution(rng: &mut Rng) -> Grid {
    let (mut grid, mut digits, mut found) = (Grid::EMPTY, [1, 2, 3, 4, 5, 6, 7, 8, 9], Vec::new());
    for unit in [18, 22, 26] {
        rng.shuffle(&mut digits);
        (0..9).for_each(|k| grid.0[usize::from(UNITS[unit][k])] = digits[k]);
    }
    backtrack(&mut grid, &digits, 1, &mut found);
    found[0]
}

pub(crate) fn keep_clues(full: &Grid, clues: usize, rng: &mut Rng) -> Grid {
    let mut cells: Vec<usize> = (0..81).collect();
    rng.shuffle(&mut cells);
    let mut grid = *full;
    cells[clues..].iter().for_each(|&cell| grid.0[cell] = 0);
    grid
}

/// A random solvable board with this many clues.
pub(crate) fn board(clues: usize, rng: &mut Rng) -> Grid {
    keep_clues(&solution(rng), clues, rng)
}
