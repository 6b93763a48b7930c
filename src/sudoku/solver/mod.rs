//! The questions that take a search: which solutions, how many, and which clue is spare.

mod board;
mod engine;
mod rescue;
mod sweep;

pub(crate) use board::Flow;
pub(crate) use engine::{Searches, Start, search};

use super::grid::{Cell, Grid};
use crate::simd::Kernel;

/// What a search for two solutions found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solutions {
    /// The board has no solution.
    None,
    /// The board's only solution.
    Unique(Grid),
    /// Two of the board's solutions. Which two may change between releases.
    Multiple(Grid, Grid),
}

impl Grid {
    /// Solves the board. For many boards, [`solve_all`] is many times as fast.
    ///
    /// ```
    /// use sudoku_sieve::{Grid, Solutions};
    ///
    /// let grid: Grid = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79".parse()?;
    /// let Solutions::Unique(solution) = grid.solve() else { panic!("a proper puzzle") };
    /// assert!(solution.to_string().starts_with("534678912"));
    /// # Ok::<(), sudoku_sieve::ParseGridError>(())
    /// ```
    pub fn solve(&self) -> Solutions {
        solve_all(&[*self])[0]
    }

    /// Counts the board's solutions, stopping at `limit`.
    ///
    /// ```
    /// let empty: sudoku_sieve::Grid = ".".repeat(81).parse()?;
    /// assert_eq!(empty.count_solutions(1000), 1000);
    /// # Ok::<(), sudoku_sieve::ParseGridError>(())
    /// ```
    pub fn count_solutions(&self, limit: u64) -> u64 {
        count_all(&[*self], limit)[0]
    }
}

/// [`Grid::solve`] for each board, on the calling thread, with one board in each vector lane.
pub fn solve_all(grids: &[Grid]) -> Vec<Solutions> {
    let mut all = vec![Solutions::None; grids.len()];
    enumerate(Kernel::best(), grids, 2, |index, _, &solution| {
        all[index] = match all[index] {
            Solutions::Unique(first) => Solutions::Multiple(first, solution),
            _ => Solutions::Unique(solution),
        };
    });
    all
}

/// [`Grid::count_solutions`] for each board, on the calling thread, with one board in each vector lane.
pub fn count_all(grids: &[Grid], limit: u64) -> Vec<u64> {
    let mut counts = vec![0; grids.len()];
    if limit > 0 {
        enumerate(Kernel::best(), grids, limit, |index, count, _| {
            counts[index] = count
        });
    }
    counts
}

type Queue<'a> = std::iter::Enumerate<std::slice::Iter<'a, Grid>>;

/// Calls `take` with the board's index, the count so far and the solution, for up to `limit`
/// solutions of each board.
pub(crate) fn enumerate(
    kernel: Kernel,
    grids: &[Grid],
    limit: u64,
    take: impl FnMut(usize, u64, &Grid),
) {
    struct Each<'a, F> {
        grids: Queue<'a>,
        limit: u64,
        take: F,
    }
    impl<F: FnMut(usize, u64, &Grid)> Searches for Each<'_, F> {
        fn start(&mut self) -> Option<Start<'_>> {
            self.grids.next().map(|(ticket, grid)| Start {
                ticket,
                grid,
                denied: None,
            })
        }

        fn solution(&mut self, index: usize, count: u64, solution: &Grid) -> Flow {
            (self.take)(index, count, solution);
            if count < self.limit {
                Flow::Continue(())
            } else {
                Flow::Break(())
            }
        }

        fn finish(&mut self, _: usize, _: u64) {}

        fn wants_every_solution(&self) -> bool {
            true
        }
    }
    search(
        kernel,
        &mut Each {
            grids: grids.iter().enumerate(),
            limit,
            take,
        },
    );
}

/// Calls `take` with the index of each board that has no solution and, if `unique`, with that of each
/// board that has several and with its first two.
pub(crate) fn find_improper(
    kernel: Kernel,
    grids: &[Grid],
    unique: bool,
    take: impl FnMut(usize, Option<[Grid; 2]>),
) {
    struct Doubts<'a, F> {
        grids: Queue<'a>,
        unique: bool,
        /// The first solutions of the searches that are running.
        firsts: Vec<(usize, Grid)>,
        take: F,
    }
    impl<F: FnMut(usize, Option<[Grid; 2]>)> Searches for Doubts<'_, F> {
        fn start(&mut self) -> Option<Start<'_>> {
            self.grids.next().map(|(ticket, grid)| Start {
                ticket,
                grid,
                denied: None,
            })
        }

        fn solution(&mut self, index: usize, _: u64, solution: &Grid) -> Flow {
            match self.firsts.iter().find(|first| first.0 == index) {
                Some(&(_, first)) => (self.take)(index, Some([first, *solution])),
                None if self.unique => {
                    self.firsts.push((index, *solution));
                    return Flow::Continue(());
                }
                None => {}
            }
            Flow::Break(())
        }

        fn finish(&mut self, index: usize, count: u64) {
            if count == 0 {
                (self.take)(index, None);
            } else if let Some(at) = self.firsts.iter().position(|first| first.0 == index) {
                self.firsts.swap_remove(at);
            }
        }
    }
    search(
        kernel,
        &mut Doubts {
            grids: grids.iter().enumerate(),
            unique,
            firsts: Vec::new(),
            take,
        },
    );
}

/// As [`find_improper`], and also writes each board's first solution to its place in `solutions`.
pub(crate) fn solve_each(
    kernel: Kernel,
    grids: &[Grid],
    unique: bool,
    solutions: &mut [Grid],
    mut take: impl FnMut(usize, Option<[Grid; 2]>),
) {
    let mut solved = vec![false; grids.len()];
    let limit = if unique { 2 } else { 1 };
    enumerate(kernel, grids, limit, |index, count, solution| {
        if count == 1 {
            solutions[index] = *solution;
            solved[index] = true;
        } else {
            take(index, Some([solutions[index], *solution]));
        }
    });
    for index in 0..grids.len() {
        if !solved[index] {
            take(index, None);
        }
    }
}

/// For each proper puzzle, given its solution, the first clue without which it is still proper.
pub(crate) fn first_spare_clues(
    kernel: Kernel,
    grids: &[Grid],
    solutions: &[Grid],
) -> Vec<Option<Cell>> {
    assert_eq!(grids.len(), solutions.len());
    /// Tries every puzzle's first clue, then every second one, so that a spare clue is usually
    /// known before the puzzle's next turn.
    struct Trials<'a> {
        grids: &'a [Grid],
        /// Puzzles, and the cell from which to look for their next clue.
        queue: std::collections::VecDeque<(usize, usize)>,
        spare: Vec<Option<Cell>>,
    }
    impl Searches for Trials<'_> {
        fn start(&mut self) -> Option<Start<'_>> {
            loop {
                let (index, from) = self.queue.pop_front()?;
                let grid = &self.grids[index];
                if let (None, Some(cell)) = (
                    self.spare[index],
                    (from..81).find(|&cell| grid.0[cell] != 0),
                ) {
                    self.queue.push_back((index, cell + 1));
                    return Some(Start {
                        ticket: index * 81 + cell,
                        grid,
                        denied: Some(cell),
                    });
                }
            }
        }

        fn solution(&mut self, _: usize, _: u64, _: &Grid) -> Flow {
            Flow::Break(())
        }

        fn finish(&mut self, ticket: usize, count: u64) {
            let (spare, cell) = (&mut self.spare[ticket / 81], Cell((ticket % 81) as u8));
            if count == 0 {
                *spare = Some(spare.map_or(cell, |other| other.min(cell)));
            }
        }
    }
    let queue = (0..grids.len()).map(|index| (index, 0)).collect();
    let mut trials = Trials {
        grids,
        queue,
        spare: vec![None; grids.len()],
    };
    search(kernel, &mut trials);
    trials.spare
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sudoku::symmetry::Symmetry;
    use crate::sudoku::testing::{board, count_plainly};

    fn solutions(kernel: Kernel, grids: &[Grid], limit: u64) -> Vec<Vec<Grid>> {
        let mut all = vec![Vec::new(); grids.len()];
        enumerate(kernel, grids, limit, |index, _, &solution| {
            all[index].push(solution)
        });
        all
    }

    /// Boards of 0 to 81 clues. A changed cell leaves some without a solution and some invalid.
    fn random_boards(count: usize) -> Vec<Grid> {
        let mut rng = fastrand::Rng::with_seed(3);
        let make = |n: usize| {
            let mut grid = board(n % 82, &mut rng);
            if n % 82 > 25 && rng.bool() {
                grid.0[rng.usize(..81)] = rng.u8(1..10);
            }
            grid
        };
        (0..count).map(make).collect()
    }

    #[test]
    fn every_back_end_agrees_with_backtracking_and_finds_the_same_solutions() {
        let grids = random_boards(1640);
        let expected = solutions(Kernel::Scalar, &grids, 5);
        for (grid, found) in grids.iter().zip(&expected) {
            assert_eq!(found.len(), count_plainly(grid, 5), "{grid}");
            assert!(
                found
                    .iter()
                    .enumerate()
                    .all(|(i, s)| s.solves(grid) && !found[..i].contains(s))
            );
        }
        assert!(
            [0, 1, 5]
                .iter()
                .all(|&n| expected.iter().filter(|found| found.len() == n).count() > 100)
        );
        for kernel in Kernel::available() {
            assert_eq!(solutions(kernel, &grids, 5), expected, "{kernel}");
            for unique in [false, true] {
                let mut found = vec![None; grids.len()];
                find_improper(kernel, &grids, unique, |index, two| {
                    found[index] = Some(two)
                });
                let improper = |all: &Vec<Grid>| match all[..] {
                    [] => Some(None),
                    [first, second, ..] if unique => Some(Some([first, second])),
                    _ => None,
                };
                assert_eq!(
                    found,
                    expected.iter().map(improper).collect::<Vec<_>>(),
                    "{kernel}"
                );
            }
            for size in 0..=66 {
                assert_eq!(
                    solutions(kernel, &grids[size * 9..][..size], 5),
                    expected[size * 9..][..size]
                );
            }
        }
    }

    #[test]
    fn the_first_spare_clue_is_the_one_that_backtracking_finds() {
        let mut grids: Vec<Grid> = random_boards(400)
            .into_iter()
            .filter(|g| count_plainly(g, 2) == 1)
            .collect();
        let spare = |grid: &Grid| {
            (0..81).find(|&cell| {
                let mut fewer = *grid;
                std::mem::take(&mut fewer.0[cell]) != 0 && count_plainly(&fewer, 2) == 1
            })
        };
        for mut grid in grids.clone().into_iter().take(3) {
            while let Some(cell) = spare(&grid) {
                grid.0[cell] = 0;
                grids.push(grid);
            }
        }
        let expected: Vec<_> = grids
            .iter()
            .map(|grid| spare(grid).map(|cell| Cell(cell as u8)))
            .collect();
        assert!(expected.contains(&None));
        for kernel in Kernel::available() {
            let mut solved = grids.clone();
            solve_each(kernel, &grids, true, &mut solved, |_, _| panic!("improper"));
            let spare = first_spare_clues(kernel, &grids, &solved);
            assert_eq!(spare, expected, "{kernel}");
        }
    }

    /// Peter Norvig's two boards that defeat a fewest-candidates search.
    #[test]
    fn sparse_traps_get_the_same_verdict_on_every_back_end() {
        let mut rng = fastrand::Rng::with_seed(4);
        for (text, count) in [
            (
                ".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4.........",
                0,
            ),
            (
                ".....6....59.....82....8....45........3........6..3.54...325..6..................",
                2,
            ),
        ] {
            let grid: Grid = text.parse().unwrap();
            let grids: Vec<Grid> = (0..40)
                .map(|_| Symmetry::random(&mut rng).apply(&grid))
                .collect();
            let expected = solutions(Kernel::Scalar, &grids, 2);
            assert!(expected.iter().all(|found| found.len() == count));
            assert!(Kernel::available().all(|kernel| solutions(kernel, &grids, 2) == expected));
        }
    }
}
