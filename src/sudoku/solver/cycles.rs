//! Finds clues that are needed, from the solution alone.
//!
//! Take two lines of one band or stack, or the cells of two digits. They fall into cycles: least sets
//! of cells within which the two can trade places and leave a valid board. If a cycle holds just one
//! clue, that trade is a second solution as soon as the clue is gone, so the clue is needed.
//!
//! A line or a digit is here a *strand* of nine cells. Two strands side by side make nine pairs of
//! cells, one for each byte of a block, and a byte shuffle leads from each pair to the next in its cycle.

use crate::simd::{Block, Bytes, Kernel, Task, unroll};
use crate::sudoku::grid::{Cells, Grid};

/// A mark for each cell of two strands. All have two bits, so the union of several is none of them.
const MARKS: [Block; 2] = [
    [3, 5, 6, 9, 10, 12, 17, 18, 20, 0, 0, 0, 0, 0, 0, 0],
    [24, 33, 34, 36, 40, 48, 65, 66, 68, 0, 0, 0, 0, 0, 0, 0],
];

/// The clues of a proper puzzle that are alone in some cycle of its solution.
pub(crate) fn lone_clues(kernel: Kernel, puzzle: &Grid, solution: &Grid) -> Cells {
    kernel.run(LoneClues { puzzle, solution })
}

/// A one-to-one labelling of a strand's cells. Cells of two strands that have the same label are in
/// the same cycle.
#[derive(Clone, Copy, Default)]
struct Labels {
    by_place: Block,
    places: Block,
}

impl Labels {
    #[inline(always)]
    fn set(&mut self, place: usize, label: usize) {
        self.by_place[place] = label as u8;
        self.places[label] = place as u8;
    }

    /// For each place, the place in `other` that has the same label.
    #[inline(always)]
    fn steps_to<V: Bytes>(&self, other: &Self) -> V {
        V::table(other.places).look_up(V::table(self.by_place))
    }
}

/// A row or a column, labelled by its digits; or a digit from row to row, labelled by its columns.
#[derive(Clone, Copy)]
struct Strand {
    labels: Labels,
    /// 255 at each clue.
    clues: Block,
    /// Becomes zero at a clue that is alone in a cycle.
    company: Block,
}

impl Strand {
    const NEW: Self = Self {
        labels: Labels {
            by_place: [0; 16],
            places: [0; 16],
        },
        clues: [0; 16],
        company: [u8::MAX; 16],
    };

    #[inline(always)]
    fn marks<V: Bytes>(&self, side: usize) -> V {
        V::table(self.clues) & V::table(MARKS[side])
    }

    /// `in_cycle` has, for each place, the marks of all the clues in its cycle.
    #[inline(always)]
    fn note<V: Bytes>(&mut self, side: usize, in_cycle: V) {
        let others = in_cycle ^ V::table(MARKS[side]);
        self.company = V::table(self.company).min_bytes(others).first_block();
    }
}

#[inline(always)]
fn compare_lines<V: Bytes>(lines: &mut [Strand; 9], first: usize, second: usize) {
    let mut steps: V = lines[first].labels.steps_to(&lines[second].labels);
    let mut in_cycle = lines[first].marks::<V>(0) | lines[second].marks(1);
    // The steps double in length, so four of them go round any cycle.
    for _ in 0..4 {
        in_cycle = in_cycle | in_cycle.look_up(steps);
        steps = steps.look_up(steps);
    }
    lines[first].note(0, in_cycle);
    lines[second].note(1, in_cycle);
}

/// Two digits are linked through boxes as well as columns, so their cycles branch.
#[inline(always)]
fn compare_digits<V: Bytes>(
    digits: &mut [Strand; 9],
    boxes: &[Labels; 9],
    first: usize,
    second: usize,
) {
    let by_column: V = digits[first].labels.steps_to(&digits[second].labels);
    let by_box: V = boxes[first].steps_to(&boxes[second]);
    let mut in_cycle = digits[first].marks::<V>(0) | digits[second].marks(1);
    // Each step takes in at least one more of the nine rows, until there is none to take.
    unroll!(_step in 0..8 {
        in_cycle = in_cycle | in_cycle.look_up(by_column) | in_cycle.look_up(by_box);
    });
    digits[first].note(0, in_cycle);
    digits[second].note(1, in_cycle);
}

struct LoneClues<'a> {
    puzzle: &'a Grid,
    solution: &'a Grid,
}

impl Task for LoneClues<'_> {
    type Output = Cells;

    #[inline(always)]
    fn run<V: Bytes>(self) -> Cells {
        let mut rows = [Strand::NEW; 9];
        let mut columns = [Strand::NEW; 9];
        let mut digits = [Strand::NEW; 9];
        let mut boxes = [Labels::default(); 9];
        for row in 0..9 {
            unroll!(column in 0..9 {
                let digit = usize::from(self.solution.0[9 * row + column] - 1);
                rows[row].labels.set(column, digit);
                columns[column].labels.set(row, digit);
                digits[digit].labels.set(row, column);
                boxes[digit].set(row, row / 3 * 3 + column / 3);
            });
        }
        let clues = self.puzzle.clue_cells();
        clues.each(|cell| {
            let (row, column, digit) = locate(self.solution, cell.index());
            rows[row].clues[column] = u8::MAX;
            columns[column].clues[row] = u8::MAX;
            digits[digit].clues[row] = u8::MAX;
        });

        for first in 0..9 {
            let next_in_band = first / 3 * 3 + (first + 1) % 3;
            compare_lines::<V>(&mut rows, first, next_in_band);
            compare_lines::<V>(&mut columns, first, next_in_band);
            unroll!(gap in 0..4 {
                compare_digits::<V>(&mut digits, &boxes, first, (first + gap + 1) % 9);
            });
        }

        let mut lone = Cells::default();
        clues.each(|cell| {
            let (row, column, digit) = locate(self.solution, cell.index());
            let in_lines = rows[row].company[column].min(columns[column].company[row]);
            let company = in_lines.min(digits[digit].company[row]);
            lone.0 |= u128::from(company == 0) << cell.index();
        });
        lone
    }
}

/// A cell's row, column and digit, each from zero.
#[inline(always)]
fn locate(solution: &Grid, cell: usize) -> (usize, usize, usize) {
    (cell / 9, cell % 9, usize::from(solution.0[cell] - 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sudoku::grid::UNITS;
    use crate::sudoku::testing::{keep_clues, solution};

    /// The least trade that changes `cell`, where `traded` gives the new digit of any cell that joins it.
    /// A cell must join if its digit has been given to another cell of one of its units.
    fn trade(solution: &Grid, cell: usize, traded: impl Fn(usize) -> u8) -> Grid {
        let mut grid = *solution;
        let mut joining = vec![cell];
        while let Some(cell) = joining.pop() {
            grid.0[cell] = traded(cell);
            for unit in [cell / 9, 9 + cell % 9, 18 + cell / 27 * 3 + cell % 9 / 3] {
                let peers = UNITS[unit].map(usize::from).into_iter();
                joining.extend(peers.filter(|&peer| {
                    grid.0[peer] == grid.0[cell] && grid.0[peer] == solution.0[peer]
                }));
            }
        }
        grid
    }

    /// The other of `a` and `b`.
    fn opposite(value: usize, a: usize, b: usize) -> usize {
        a + b - value
    }

    fn trades(solution: &Grid, cell: usize) -> Vec<Grid> {
        let (row, column, digit) = locate(solution, cell);
        let mut trades = Vec::new();
        for other in 0..9 {
            if other != digit {
                trades.push(trade(solution, cell, |at| {
                    opposite(locate(solution, at).2, digit, other) as u8 + 1
                }));
            }
            if other != row && other / 3 == row / 3 {
                trades.push(trade(solution, cell, |at| {
                    solution.0[9 * opposite(at / 9, row, other) + at % 9]
                }));
            }
            if other != column && other / 3 == column / 3 {
                trades.push(trade(solution, cell, |at| {
                    solution.0[at / 9 * 9 + opposite(at % 9, column, other)]
                }));
            }
        }
        trades
    }

    fn lone_clues_plainly(puzzle: &Grid, solution: &Grid) -> Cells {
        let mut lone = Cells::default();
        for cell in (0..81).filter(|&cell| puzzle.0[cell] != 0) {
            for traded in trades(solution, cell) {
                assert!(traded.is_valid());
                if puzzle.contradicted_by(&traded).0.count_ones() == 1 {
                    lone.0 |= 1 << cell;
                }
            }
        }
        lone
    }

    #[test]
    fn every_back_end_finds_the_clues_that_a_trade_changes_alone() {
        let mut rng = fastrand::Rng::with_seed(6);
        for round in 0..200 {
            let solution = solution(&mut rng);
            let puzzle = keep_clues(&solution, 17 + round % 25, &mut rng);
            let expected = lone_clues_plainly(&puzzle, &solution);
            for kernel in Kernel::available() {
                assert_eq!(lone_clues(kernel, &puzzle, &solution), expected, "{kernel}");
            }
        }
    }
}
