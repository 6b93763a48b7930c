//! Sorts boards into those with no solution, one, and several.
//!
//! [`singles`] settles the easy boards in bulk. Of the two searches, the engine is the faster on a
//! proper puzzle, and [`hasty`] on a board with many solutions. So the engine starts, and hands over
//! if most boards turn out to be ambiguous. That must not show in the results: the two solutions of an
//! ambiguous board are always those of the hasty search, unless it gives that board up.

use super::board::Searching;
use super::engine::{Searches, Start, search};
use super::{hasty, singles};
use crate::simd::Kernel;
use crate::sudoku::grid::Grid;

/// The engine hands over once its ambiguous boards outnumber the others by this many.
const AMBIGUOUS_LEAD: usize = 8;

/// Calls `take` with the index of each board that has no solution and, if `unique`, with that of each
/// board that has several and with two of them. The boards come in no particular order.
pub(crate) fn find_improper(
    kernel: Kernel,
    grids: &[Grid],
    unique: bool,
    mut take: impl FnMut(usize, Option<[Grid; 2]>),
) {
    let results = Findings {
        solutions: None,
        take: &mut take,
    };
    examine(kernel, grids, unique, results);
}

/// As [`find_improper`], and also writes each board's first solution to its place in `solutions`, or
/// an empty grid if it has none.
pub(crate) fn solve_each(
    kernel: Kernel,
    grids: &[Grid],
    unique: bool,
    solutions: &mut [Grid],
    mut take: impl FnMut(usize, Option<[Grid; 2]>),
) {
    let results = Findings {
        solutions: Some(&mut solutions[..grids.len()]),
        take: &mut take,
    };
    examine(kernel, grids, unique, results);
}

fn examine(kernel: Kernel, grids: &[Grid], unique: bool, mut results: Findings<'_>) {
    let unsolved = singles::solve(kernel, grids, results.solutions.as_deref_mut());
    let goal = if unique { Goal::Verdict } else { Goal::One };
    let handed_over = search_carefully(kernel, grids, &unsolved, goal, &mut results);
    let given_up = hasty::search(kernel, grids, &handed_over, &mut |index, found| {
        results.give(index, found);
    });
    search_carefully(kernel, grids, &given_up, Goal::Two, &mut results);
}

/// Where the results go.
struct Findings<'a> {
    solutions: Option<&'a mut [Grid]>,
    take: &'a mut dyn FnMut(usize, Option<[Grid; 2]>),
}

impl Findings<'_> {
    /// Takes all the solutions that a board's search found.
    fn give(&mut self, index: usize, found: &[Grid]) {
        if let Some(solutions) = &mut self.solutions {
            solutions[index] = *found.first().unwrap_or(&Grid::EMPTY);
        }
        match *found {
            [] => (self.take)(index, None),
            [_] => {}
            [first, second, ..] => (self.take)(index, Some([first, second])),
        }
    }
}

/// What the engine is to find for each board.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    /// One solution.
    One,
    /// Two solutions.
    Two,
    /// Whether there are two. If so, the board is handed over.
    Verdict,
}

/// Runs the engine on the boards in `indices`, and returns those that it hands over.
fn search_carefully(
    kernel: Kernel,
    grids: &[Grid],
    indices: &[usize],
    goal: Goal,
    results: &mut Findings<'_>,
) -> Vec<usize> {
    if indices.is_empty() {
        return Vec::new();
    }
    let mut careful = Careful {
        grids,
        waiting: indices.iter(),
        goal,
        results,
        firsts: Vec::new(),
        ambiguous: Vec::new(),
        others: 0,
    };
    search(kernel, &mut careful);
    careful.ambiguous.extend(careful.waiting);
    careful.ambiguous
}

/// The engine's searches. A ticket is a board's index.
struct Careful<'a, 'r> {
    grids: &'a [Grid],
    waiting: std::slice::Iter<'a, usize>,
    goal: Goal,
    results: &'a mut Findings<'r>,
    /// The first solutions of the searches that are looking for a second.
    firsts: Vec<(usize, Grid)>,
    /// The boards found to have several solutions, if they are to be handed over.
    ambiguous: Vec<usize>,
    /// How many boards were found to have none or one.
    others: usize,
}

impl Careful<'_, '_> {
    fn remove_first(&mut self, index: usize) -> Option<Grid> {
        let at = self.firsts.iter().position(|first| first.0 == index)?;
        Some(self.firsts.swap_remove(at).1)
    }
}

impl Searches for Careful<'_, '_> {
    fn start(&mut self) -> Option<Start<'_>> {
        if self.ambiguous.len() >= self.others + AMBIGUOUS_LEAD {
            return None;
        }
        let &index = self.waiting.next()?;
        Some(Start {
            ticket: index,
            grid: &self.grids[index],
            denied: None,
        })
    }

    fn solution(&mut self, index: usize, count: u64, &solution: &Grid) -> Searching {
        if self.goal == Goal::One {
            self.results.give(index, &[solution]);
        } else if count == 1 {
            self.firsts.push((index, solution));
            return Searching::Continue(());
        } else if let Some(first) = self.remove_first(index) {
            if self.goal == Goal::Two {
                self.results.give(index, &[first, solution]);
            } else {
                self.ambiguous.push(index);
            }
        }
        Searching::Break(())
    }

    fn finish(&mut self, index: usize, count: u64) {
        if count == 0 {
            self.results.give(index, &[]);
        } else if let Some(only) = self.remove_first(index) {
            self.results.give(index, &[only]);
        }
        self.others += usize::from(count < 2);
    }

    fn wants_every_solution(&self) -> bool {
        self.results.solutions.is_some()
    }

    fn is_exhaustive(&self) -> bool {
        self.goal == Goal::Verdict
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sudoku::solver::tests::random_boards;
    use crate::sudoku::testing::count_plainly;

    /// What is said of each board, as a list of solutions.
    fn solutions(kernel: Kernel, grids: &[Grid], unique: bool) -> Vec<Vec<Grid>> {
        let mut firsts = grids.to_vec();
        let mut improper = Vec::new();
        solve_each(kernel, grids, unique, &mut firsts, |index, two| {
            improper.push((index, two));
        });
        let mut without_solutions = Vec::new();
        find_improper(kernel, grids, unique, |index, two| {
            without_solutions.push((index, two));
        });
        assert_eq!(improper, without_solutions);

        let mut all: Vec<Vec<Grid>> = firsts.iter().map(|&first| vec![first]).collect();
        for (index, two) in improper {
            assert_eq!(all[index], [two.map_or(Grid::EMPTY, |two| two[0])]);
            all[index] = two.into_iter().flatten().collect();
        }
        all
    }

    #[test]
    fn verdicts_agree_with_backtracking() {
        let grids = random_boards(410);
        for (unique, limit) in [(false, 1), (true, 2)] {
            for (grid, found) in grids.iter().zip(solutions(Kernel::best(), &grids, unique)) {
                assert_eq!(found.len(), count_plainly(grid, limit), "{grid}");
                assert!(found.iter().all(|solution| solution.solves(grid)));
                assert!(found.len() < 2 || found[0] != found[1]);
            }
        }
    }

    #[test]
    fn solutions_depend_on_neither_the_back_end_nor_the_other_boards() {
        let mut grids = random_boards(410);
        // Rising clues send nearly all boards to the hasty search, and falling ones to the singles.
        grids.sort_by_key(Grid::clues);
        for unique in [false, true] {
            let mut expected = Vec::new();
            for &grid in &grids {
                expected.extend(solutions(Kernel::best(), &[grid], unique));
            }
            for kernel in Kernel::available() {
                for _ in 0..2 {
                    assert_eq!(solutions(kernel, &grids, unique), expected, "{kernel}");
                    grids.reverse();
                    expected.reverse();
                }
            }
        }
    }
}
