//! The questions that take a search: which solutions, how many, and which clue is spare.

mod board;
mod cycles;
mod engine;
mod hasty;
mod improper;
mod lone;
mod minimal;
mod pairs;
mod rescue;
mod singles;
mod slices;
mod stacks;
mod sweep;

pub(crate) use board::Searching;
pub(crate) use cycles::lone_clues;
pub(crate) use engine::{Searches, Start, search};
pub(crate) use improper::{find_improper, solve_each};
pub(crate) use minimal::first_spare_clues;

use lone::Swept;

use super::grid::Grid;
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

impl Solutions {
    fn of_improper(two: Option<[Grid; 2]>) -> Self {
        two.map_or(Self::None, |[first, second]| Self::Multiple(first, second))
    }
}

impl Grid {
    /// Solves the board. For many boards, [`solve_all`] is several times as fast.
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
        let open = match lone::sweep(Kernel::best(), self) {
            Swept::Unsolvable => return Solutions::None,
            Swept::Solved(solution) => return Solutions::Unique(solution),
            Swept::Open(open) => open,
        };
        let mut first = [Self::EMPTY];
        let mut improper = None;
        solve_each(Kernel::best(), &[open], true, &mut first, |_, two| {
            improper = Some(two)
        });
        improper.map_or(Solutions::Unique(first[0]), Solutions::of_improper)
    }

    /// Counts the board's solutions, stopping at `limit`.
    ///
    /// ```
    /// let empty: sudoku_sieve::Grid = ".".repeat(81).parse()?;
    /// assert_eq!(empty.count_solutions(1000), 1000);
    /// # Ok::<(), sudoku_sieve::ParseGridError>(())
    /// ```
    pub fn count_solutions(&self, limit: u64) -> u64 {
        let mut count = [0];
        match lone::sweep(Kernel::best(), self) {
            Swept::Unsolvable => {}
            Swept::Solved(_) => count[0] = limit.min(1),
            Swept::Open(open) => count_each(Kernel::best(), &[open], limit, &mut count),
        }
        count[0]
    }
}

/// [`Grid::solve`] for each board, on the calling thread, with many boards in each vector.
pub fn solve_all(grids: &[Grid]) -> Vec<Solutions> {
    let mut firsts = vec![Grid::EMPTY; grids.len()];
    let mut improper = Vec::new();
    solve_each(Kernel::best(), grids, true, &mut firsts, |index, two| {
        improper.push((index, two));
    });
    let mut all: Vec<Solutions> = firsts.into_iter().map(Solutions::Unique).collect();
    for (index, two) in improper {
        all[index] = Solutions::of_improper(two);
    }
    all
}

/// [`Grid::count_solutions`] for each board, on the calling thread, with one board in each vector lane.
pub fn count_all(grids: &[Grid], limit: u64) -> Vec<u64> {
    let mut counts = vec![0; grids.len()];
    count_each(Kernel::best(), grids, limit, &mut counts);
    counts
}

fn count_each(kernel: Kernel, grids: &[Grid], limit: u64, counts: &mut [u64]) {
    if limit > 0 {
        let grids = grids.iter().enumerate();
        search(
            kernel,
            &mut Counting {
                grids,
                limit,
                counts,
            },
        );
    }
}

struct Counting<'a> {
    grids: Queue<'a>,
    limit: u64,
    counts: &'a mut [u64],
}

impl Searches for Counting<'_> {
    fn start(&mut self) -> Option<Start<'_>> {
        next_in(&mut self.grids)
    }

    fn solution(&mut self, _: usize, count: u64, _: &Grid) -> Searching {
        until(self.limit, count)
    }

    fn finish(&mut self, index: usize, count: u64) {
        self.counts[index] = count;
    }

    fn is_exhaustive(&self) -> bool {
        true
    }
}

fn next_in<'g>(grids: &mut Queue<'g>) -> Option<Start<'g>> {
    grids.next().map(|(ticket, grid)| Start {
        ticket,
        grid,
        denied: None,
    })
}

fn until(limit: u64, count: u64) -> Searching {
    match count < limit {
        true => Searching::Continue(()),
        false => Searching::Break(()),
    }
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
            next_in(&mut self.grids)
        }

        fn solution(&mut self, index: usize, count: u64, solution: &Grid) -> Searching {
            (self.take)(index, count, solution);
            until(self.limit, count)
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
    pub(super) fn random_boards(count: usize) -> Vec<Grid> {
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
            for size in 0..=66 {
                assert_eq!(
                    solutions(kernel, &grids[size * 9..][..size], 5),
                    expected[size * 9..][..size]
                );
            }
        }
    }

    #[test]
    fn lanes_that_share_a_search_count_each_solution_once() {
        let grids = random_boards(410);
        let expected = Vec::from_iter(grids.iter().map(|grid| count_plainly(grid, 40) as u64));
        for kernel in Kernel::available() {
            for size in [1, 3, 50] {
                let mut counts = vec![0; grids.len()];
                for (grids, counts) in grids.chunks(size).zip(counts.chunks_mut(size)) {
                    count_each(kernel, grids, 40, counts);
                }
                assert_eq!(counts, expected, "{kernel}, {size} at a time");
            }
        }
    }

    #[test]
    fn a_lone_board_agrees_with_backtracking() {
        for grid in random_boards(1640) {
            let count = count_plainly(&grid, 2);
            assert_eq!(grid.count_solutions(2), count as u64, "{grid}");
            match grid.solve() {
                Solutions::None => assert_eq!(count, 0, "{grid}"),
                Solutions::Unique(only) => assert!(count == 1 && only.solves(&grid), "{grid}"),
                Solutions::Multiple(one, other) => {
                    assert!(one != other && one.solves(&grid) && other.solves(&grid))
                }
            }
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
            for solved in solve_all(&grids) {
                assert_eq!(matches!(solved, Solutions::Multiple(..)), count == 2);
                assert_eq!(solved == Solutions::None, count == 0);
            }
        }
    }
}
