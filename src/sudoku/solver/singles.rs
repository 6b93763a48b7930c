//! Solves easy boards in bulk, with one board in each *bit* of a vector.
//!
//! The only rule is the naked single: a cell that has one digit left takes it. That needs no
//! candidates, only the digits that each unit has, and it is all that the largest datasets ask for. A
//! board that it fills has no other solution. Any other board is left for the search, so how hard
//! this module tries changes the speed and never a result.

use super::slices::{self, Slices, bit_count, clear_bits};
use crate::simd::{Bytes, Kernel, Task, unroll};
use crate::sudoku::grid::Grid;

/// Boards with fewer clues than this, on average, seldom fall to naked singles.
const FEWEST_CLUES: usize = 29;

/// How many boards of a batch have their clues counted.
const SAMPLE: usize = 16;

/// Another pass is made while at least one board in this many is still making progress.
const PASS_WORTH: usize = 24;

/// Returns the indices of the boards that it did not solve, whose places in `solutions` mean nothing.
pub(super) fn solve(kernel: Kernel, grids: &[Grid], solutions: Option<&mut [Grid]>) -> Vec<usize> {
    let clues: usize = grids.iter().take(SAMPLE).map(Grid::clues).sum();
    if clues < SAMPLE * FEWEST_CLUES {
        return (0..grids.len()).collect();
    }
    kernel.run(SlicedSingles { grids, solutions })
}

struct SlicedSingles<'a> {
    grids: &'a [Grid],
    solutions: Option<&'a mut [Grid]>,
}

impl Task for SlicedSingles<'_> {
    type Output = Vec<usize>;

    #[inline(always)]
    fn run<V: Bytes>(mut self) -> Vec<usize> {
        let width = slices::width::<V>();
        let mut boards = SlicedBoards::<V>::new();
        let mut unsolved = Vec::new();
        let mut done = 0;
        for grids in self.grids.chunks(width) {
            let too_few = grids.len() < width / 4;
            let mostly_failing = unsolved.len() > done / 2;
            if too_few || mostly_failing {
                break;
            }
            boards.load(grids);
            boards.fill(self.solutions.is_some());
            if let Some(solutions) = &mut self.solutions {
                boards.digits.store(&mut solutions[done..][..grids.len()]);
            }
            for board in clear_bits(boards.solved()) {
                if board < grids.len() {
                    unsolved.push(done + board);
                }
            }
            done += grids.len();
        }
        unsolved.extend(done..self.grids.len());
        unsolved
    }
}

/// A cell, and its row, column and box as indices of [`SlicedBoards::units`].
#[derive(Clone, Copy)]
struct Visit {
    cell: usize,
    units: [usize; 3],
}

/// Every cell, in an order in which neighbours share no unit, so that the CPU can overlap them.
const VISITS: [Visit; 81] = {
    let mut visits = [Visit {
        cell: 0,
        units: [0; 3],
    }; 81];
    let mut i = 0;
    while i < 81 {
        let row = i % 9;
        let column = (row % 3 * 3 + row / 3 + i / 9) % 9;
        visits[i] = Visit {
            cell: 9 * row + column,
            units: [row, 9 + column, 18 + row / 3 * 3 + column / 3],
        };
        i += 1;
    }
    visits
};

/// Each vector is a set of boards.
struct SlicedBoards<V> {
    digits: Slices<V>,
    /// The boards in which a cell is blank.
    blank: [V; 81],
    /// The boards in which a unit has a digit.
    units: [[V; 9]; 27],
}

impl<V: Bytes> SlicedBoards<V> {
    #[inline(always)]
    fn new() -> Self {
        Self {
            digits: Slices::new(),
            blank: [V::splat(0); 81],
            units: [[V::splat(0); 9]; 27],
        }
    }

    #[inline(always)]
    fn load(&mut self, grids: &[Grid]) {
        self.digits.load(grids);
        self.units = [[V::splat(0); 9]; 27];
        for visit in &VISITS {
            let (blank, clues) = self.digits.get(visit.cell);
            self.blank[visit.cell] = blank;
            self.place(visit, &clues);
        }
    }

    #[inline(always)]
    fn place(&mut self, visit: &Visit, digits: &[V; 9]) {
        unroll!(k in 0..3 {
            let unit = &mut self.units[visit.units[k]];
            unroll!(digit in 0..9 { unit[digit] = unit[digit] | digits[digit] });
        });
    }

    /// Makes passes over the cells while that pays. Only with `record` do the digits keep up.
    #[inline(always)]
    fn fill(&mut self, record: bool) {
        loop {
            let mut changed = V::splat(0);
            let mut unfinished = V::splat(0);
            for visit in &VISITS {
                changed = changed | self.place_single(visit, record);
                unfinished = unfinished | self.blank[visit.cell];
            }
            if bit_count(changed & unfinished) * PASS_WORTH < slices::width::<V>() {
                return;
            }
        }
    }

    /// Fills a cell in the boards that leave it at most one digit, and returns those boards.
    #[inline(always)]
    fn place_single(&mut self, visit: &Visit, record: bool) -> V {
        let [row, column, square] = visit.units;
        let mut taken = [V::splat(0); 9];
        let mut none_left = V::splat(u16::MAX);
        let mut at_most_one_left = V::splat(u16::MAX);
        for digit in 0..9 {
            let in_lines = self.units[row][digit] | self.units[column][digit];
            taken[digit] = in_lines | self.units[square][digit];
            at_most_one_left = (at_most_one_left & taken[digit]) | none_left;
            none_left = none_left & taken[digit];
        }
        let filled = (self.blank[visit.cell] & at_most_one_left).settled();
        self.blank[visit.cell] = self.blank[visit.cell] ^ filled;
        let mut placed = taken;
        unroll!(digit in 0..9 { placed[digit] = filled.without(taken[digit]).settled() });
        self.place(visit, &placed);
        if record {
            self.digits.insert(visit.cell, &placed);
        }
        filled
    }

    /// The boards in which every unit has every digit. No cell has given more than one digit, so
    /// these are full and valid, whatever their clues were.
    #[inline(always)]
    fn solved(&self) -> V {
        let mut solved = V::splat(u16::MAX);
        for &boards in self.units.as_flattened() {
            solved = solved & boards;
        }
        solved
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sudoku::grid::UNITS;
    use crate::sudoku::testing::board;

    /// The solution, if naked singles reach one.
    fn solve_plainly(mut grid: Grid) -> Option<Grid> {
        while let Some((cell, digit)) = (0..81).find_map(|cell| naked_single(&grid, cell)) {
            grid.0[cell] = digit;
        }
        (grid.clues() == 81 && grid.is_valid()).then_some(grid)
    }

    fn naked_single(grid: &Grid, cell: usize) -> Option<(usize, u8)> {
        if grid.0[cell] != 0 {
            return None;
        }
        let mut left: u16 = 0b11_1111_1110;
        for unit in [cell / 9, 9 + cell % 9, 18 + cell / 27 * 3 + cell % 9 / 3] {
            for peer in UNITS[unit] {
                left &= !(1 << grid.0[usize::from(peer)]);
            }
        }
        left.is_power_of_two()
            .then_some((cell, left.trailing_zeros() as u8))
    }

    /// Mostly easy boards, of which one in eight has a changed cell.
    fn dense_boards(count: usize) -> Vec<Grid> {
        let mut rng = fastrand::Rng::with_seed(5);
        let mut grids = Vec::new();
        for _ in 0..count {
            let mut grid = board(rng.usize(40..=81), &mut rng);
            if rng.u8(..8) == 0 {
                grid.0[rng.usize(..81)] = rng.u8(1..10);
            }
            grids.push(grid);
        }
        grids
    }

    #[test]
    fn every_back_end_solves_nearly_all_that_naked_singles_can_and_nothing_else() {
        let grids = dense_boards(1200);
        let expected: Vec<Option<Grid>> = grids.iter().copied().map(solve_plainly).collect();
        for kernel in Kernel::available() {
            for count in [129, 255, 256, 511, 512, 1200] {
                let grids = &grids[..count];
                let mut solutions = vec![Grid::EMPTY; count];
                let unsolved = solve(kernel, grids, Some(&mut solutions));
                assert_eq!(solve(kernel, grids, None), unsolved);
                let mut missed = 0;
                for index in 0..count {
                    if unsolved.contains(&index) {
                        missed += usize::from(expected[index].is_some());
                    } else {
                        assert_eq!(Some(solutions[index]), expected[index], "{kernel}");
                    }
                }
                assert!(missed < count / 10, "{kernel}: {missed} of {count}");
            }
        }
    }
}
