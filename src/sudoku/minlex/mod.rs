//! The least equivalent of a board, read row by row with blank < 1 < ... < 9.
//!
//! The form is built a row at a time, keeping only the arrangements that tie for the least rows so
//! far. Columns that are blank so far stay unordered until a clue tells them apart, and of several
//! empty rows only one is tried. A full board has nothing to leave unordered, and starts from [`full`].
//!
//! All ties have the same rows so far. So which columns are free, where new digits fall and what
//! labels they get is worked out once for each row, and a tie itself takes only a few shuffles.

mod full;
mod row;
mod tie;

use std::cell::RefCell;

use row::{Freedom, NEW, NIBBLES, SLOTS};
use tie::Tie;

use super::grid::Grid;
use super::symmetry::{Order, RowsAndColumns, Symmetry, order};
use crate::simd::{Bytes, Kernel, Task, ones};

impl Grid {
    /// The least equivalent board, read row by row with blank < 1 < ... < 9, or `None` if this one
    /// breaks the rules. Two boards have the same form exactly when relabelling digits, transposing,
    /// and reordering bands, stacks and the lines within them can turn one into the other.
    ///
    /// ```
    /// let grid: sudoku_sieve::Grid = format!("{:.<81}", "7").parse()?;
    /// assert_eq!(grid.minlex().unwrap().to_string(), format!("{:.>81}", "1"));
    /// # Ok::<(), sudoku_sieve::ParseGridError>(())
    /// ```
    pub fn minlex(&self) -> Option<Self> {
        self.is_valid().then(|| least(Kernel::best(), self).0)
    }
}

/// The least form of a valid board, and a symmetry that gives it.
pub(crate) fn least(kernel: Kernel, grid: &Grid) -> (Grid, Symmetry) {
    with_ties(kernel, grid, |form, ties| (form, ties[0].symmetry()))
}

/// The least form of a valid puzzle, and the least image of its solution among the symmetries that
/// give that form.
pub(crate) fn least_pair(kernel: Kernel, puzzle: &Grid, solution: &Grid) -> (Grid, Grid) {
    if *puzzle == Grid::EMPTY {
        return (*puzzle, least(kernel, solution).0);
    }
    with_ties(kernel, puzzle, |form, ties| {
        let rows = moves_of_empty_lines(|row| (0..9).all(|k| form.0[row * 9 + k] == 0));
        let columns = moves_of_empty_lines(|column| (0..9).all(|k| form.0[k * 9 + column] == 0));
        let mut best = Grid([9; 81]);
        for tie in ties {
            let (own, last) = (tie.symmetry(), tie.last_label());
            for (rows, columns) in rows
                .iter()
                .flat_map(|r| columns.iter().map(move |c| (r, c)))
            {
                let moved = Symmetry {
                    rows: rows.map(|row| own.rows[usize::from(row)]),
                    columns: columns.map(|column| own.columns[usize::from(column)]),
                    ..own
                };
                // Digits that the puzzle lacks are labelled as the solution's first row meets them.
                let (image, mut labels) = (moved.apply(solution), Symmetry::IDENTITY.labels);
                for (label, &digit) in
                    (last + 1..).zip(image.0[..9].iter().filter(|&&digit| digit > last))
                {
                    labels[usize::from(digit)] = label;
                }
                best = best.min(Grid(image.0.map(|digit| labels[usize::from(digit & 15)])));
            }
        }
        (form, best)
    })
}

/// The orders that move only empty lines, onto empty lines.
fn moves_of_empty_lines(is_empty: impl Fn(usize) -> bool) -> Vec<Order> {
    let empty: [bool; 9] = std::array::from_fn(is_empty);
    // In a least form, the empty lines of a band come first.
    if !(empty[1] || empty[4] || empty[7]) {
        return vec![Symmetry::IDENTITY.rows];
    }
    let allowed = |order: &Order| {
        (0..9).all(|i| usize::from(order[i]) == i || empty[i] && empty[usize::from(order[i])])
    };
    (0..1296).map(order).filter(allowed).collect()
}

/// A tie's index, a row to follow it with, and that row's key before sorting.
#[derive(Clone, Copy, Default)]
struct Candidate(u32, u8, u64);

#[derive(Default)]
struct MinlexSearch {
    ties: Vec<Tie>,
    next: Vec<Tie>,
    winners: Vec<Candidate>,
    exchanges: Vec<u16>,
}

/// Calls `take` with the least form and every arrangement that gives it, up to moves of empty lines.
fn with_ties<T>(kernel: Kernel, grid: &Grid, take: impl FnOnce(Grid, &[Tie]) -> T) -> T {
    thread_local!(static SEARCH: RefCell<MinlexSearch> = RefCell::default());
    SEARCH.with_borrow_mut(|search| take(kernel.run(Minlex(search, grid)), &search.ties))
}

struct Minlex<'a>(&'a mut MinlexSearch, &'a Grid);

impl Task for Minlex<'_> {
    type Output = Grid;

    #[inline(always)]
    fn run<V: Bytes>(self) -> Grid {
        let Self(search, grid) = self;
        let lines = &RowsAndColumns::of::<V>(grid);
        search.ties.clear();
        let (first, mut freedom, mut last_label) = if grid.clues() == 81 {
            full::open::<V>(lines, &mut search.ties);
            (2, Freedom([0; 3]), 9)
        } else {
            search.ties.extend([Tie::start(0), Tie::start(1)]);
            (0, Freedom([3; 3]), 0)
        };
        let empty = lines.empty::<V>();
        for depth in first..9 {
            let (least, count) = match freedom.is_none() {
                true => search.find_least::<V, false>(lines, empty, depth, freedom),
                false => search.find_least::<V, true>(lines, empty, depth, freedom),
            };
            search.extend::<V>(lines, count, least, freedom, &mut last_label);
            freedom = freedom.after(least);
        }
        search.ties[0].symmetry().image::<V>(lines)
    }
}

impl MinlexSearch {
    /// The least row that any tie can have next, and the number of `winners` that have it.
    #[inline(always)]
    fn find_least<V: Bytes, const FREE: bool>(
        &mut self,
        lines: &RowsAndColumns,
        empty: [u16; 2],
        depth: usize,
        freedom: Freedom,
    ) -> (u64, usize) {
        let (mut least, mut count) = (u64::MAX, 0);
        self.winners.resize(
            self.winners.len().max(9 * self.ties.len() + 1),
            Candidate::default(),
        );
        let winners = &mut self.winners[..];
        for (index, tie) in self.ties.iter().enumerate() {
            let side = usize::from(tie.side & 1);
            for row in ones(tie.next_rows(depth, empty[side])) {
                let key = tie.columns.key::<V>(&lines.0[side][row], &tie.labels);
                let sorted = if FREE { freedom.sort(key).0 } else { key };
                count = std::hint::select_unpredictable(sorted < least, 0, count);
                winners[count] = Candidate(index as u32, row as u8, key);
                count += usize::from(sorted <= least);
                least = least.min(sorted);
            }
        }
        (least, count)
    }

    /// Replaces the ties by the winners, under every column order in which their row reads `least`.
    #[inline(always)]
    fn extend<V: Bytes>(
        &mut self,
        lines: &RowsAndColumns,
        count: usize,
        least: u64,
        freedom: Freedom,
        last_label: &mut u8,
    ) {
        let (mut new_slots, mut news) = ([0; 16], 0);
        if *last_label < 9 {
            for k in 0..9 {
                new_slots[news] = SLOTS[k] as u8;
                news += usize::from((least >> (4 * NIBBLES[k])) as u8 & 15 == NEW);
            }
        }
        let settled = least == 0 || freedom.is_none();
        if !settled {
            freedom.exchanges(least, &mut self.exchanges);
        }
        let exchanges = if settled { &[0] } else { &self.exchanges[..] };
        self.next.clear();
        for &Candidate(index, row, key) in &self.winners[..count] {
            let tie = self.ties[index as usize].with_row(row);
            let line = &lines.0[usize::from(tie.side & 1)][usize::from(row)];
            let sorted = if settled {
                tie.columns
            } else {
                tie.columns.moved::<V>(freedom.sort(key).1)
            };
            for &exchange in exchanges {
                let columns = sorted.moved::<V>(exchange.into());
                let digits = V::pick(line, &columns.0);
                let at = self.next.len();
                self.next.push(Tie { columns, ..tie });
                let labels = &mut self.next[at].labels;
                for (label, &slot) in (*last_label + 1..).zip(&new_slots[..news]) {
                    labels[usize::from(digits[usize::from(slot & 15)] & 15)] = label;
                }
            }
        }
        *last_label += news as u8;
        std::mem::swap(&mut self.ties, &mut self.next);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sudoku::testing::{board, keep_clues, solution};

    /// The least of all 3,359,232 arrangements of the puzzle followed by its solution.
    fn by_trying_all(puzzle: &Grid, solution: &Grid) -> (Grid, Grid) {
        let orders: Vec<Order> = (0..1296).map(order).collect();
        let mut best = [u8::MAX; 162];
        for (down, across) in [(9, 1), (1, 9)] {
            for (rows, columns) in orders
                .iter()
                .flat_map(|r| orders.iter().map(move |c| (r, c)))
            {
                let (mut labels, mut last, mut less) = ([0; 10], 0, false);
                for i in 0..162 {
                    let source = if i < 81 { puzzle } else { solution };
                    let digit = usize::from(
                        source.0[usize::from(rows[i / 9 % 9] * down + columns[i % 9] * across)],
                    );
                    if digit != 0 && labels[digit] == 0 {
                        last += 1;
                        labels[digit] = last;
                    }
                    if !less && labels[digit] > best[i] {
                        break;
                    }
                    less |= labels[digit] < best[i];
                    best[i] = labels[digit];
                }
            }
        }
        (
            Grid(best[..81].try_into().unwrap()),
            Grid(best[81..].try_into().unwrap()),
        )
    }

    /// A full board with 648 symmetries of its own.
    fn most_symmetric() -> Grid {
        Grid(std::array::from_fn(|i| {
            let (row, column) = (i / 9, i % 9);
            ((row + column / 3) % 3 * 3 + (row / 3 + column) % 3 + 1) as u8
        }))
    }

    #[test]
    fn agrees_with_trying_every_symmetry() {
        let mut rng = fastrand::Rng::with_seed(5);
        for clues in [0, 1, 2, 4, 7, 11, 17, 24, 36, 60, 79, 80, 81, 81] {
            for full in [solution(&mut rng), most_symmetric()] {
                let puzzle = keep_clues(&full, clues, &mut rng);
                let expected = by_trying_all(&puzzle, &full);
                assert_eq!(puzzle.minlex(), Some(expected.0), "{puzzle}");
                for kernel in Kernel::available() {
                    assert_eq!(
                        least_pair(kernel, &puzzle, &full),
                        expected,
                        "{kernel}: {puzzle}"
                    );
                }
            }
        }
    }

    #[test]
    fn disguises_share_one_form() {
        let mut rng = fastrand::Rng::with_seed(6);
        for round in 0..3000 {
            let mut grid = board((round % 100).min(81), &mut rng);
            if round % 7 == 0 {
                grid.0[..9 * rng.usize(..9)].fill(0);
            }
            for kernel in Kernel::available() {
                let disguise = Symmetry::random(&mut rng).apply(&grid);
                let (form, symmetry) = least(kernel, &disguise);
                assert_eq!(
                    (Some(form), form),
                    (grid.minlex(), symmetry.apply(&disguise)),
                    "{kernel}: {grid}"
                );
            }
        }
    }
}
