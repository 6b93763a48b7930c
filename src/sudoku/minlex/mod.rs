//! The least equivalent of a board, read row by row with blank < 1 < ... < 9.
//!
//! The form is built a row at a time, keeping only the arrangements that tie for the least rows so
//! far. Columns that are blank so far stay unordered until a clue tells them apart, and of several
//! empty rows only one is tried. A full board has nothing to leave unordered and would start with
//! 23,328 ties, so its first two rows are arranged together.

use std::cell::RefCell;

use super::grid::Grid;
use super::symmetry::{Order, Symmetry, TRIPLES, order};
use crate::simd::ones;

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
        self.is_valid().then(|| least(self).apply(self))
    }
}

/// A symmetry that takes a valid board to its least form.
pub(crate) fn least(grid: &Grid) -> Symmetry {
    with_ties(grid, |ties| ties[0].symmetry())
}

/// The least form of a valid puzzle, and the least image of its solution among the symmetries that
/// give that form.
pub(crate) fn least_pair(puzzle: &Grid, solution: &Grid) -> (Grid, Grid) {
    if *puzzle == Grid::EMPTY {
        return (*puzzle, least(solution).apply(solution));
    }
    with_ties(puzzle, |ties| {
        let form = ties[0].symmetry().apply(puzzle);
        let rows = moves_of_empty_lines(|row| (0..9).all(|k| form.0[row * 9 + k] == 0));
        let columns = moves_of_empty_lines(|column| (0..9).all(|k| form.0[k * 9 + column] == 0));
        let mut best = Grid([9; 81]);
        for tie in ties {
            for (rows, columns) in rows.iter().flat_map(|r| columns.iter().map(move |c| (r, c))) {
                let mut moved = Partial {
                    rows: rows.map(|row| tie.rows[usize::from(row)]),
                    columns: columns.map(|column| tie.columns[usize::from(column)]),
                    ..*tie
                };
                // Digits that the puzzle lacks are labelled as the solution's first row meets them.
                moved.label(&line_of(solution, tie.transposed, usize::from(moved.rows[0])));
                best = best.min(moved.symmetry().apply(solution));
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

/// Nine digits, and padding that spares bounds checks.
type Line = [u8; 16];

fn line_of(grid: &Grid, transposed: bool, index: usize) -> Line {
    let mut line = [0; 16];
    for k in 0..9 {
        line[k] = grid.0[if transposed { k * 9 + index } else { index * 9 + k }];
    }
    line
}

/// The label of a digit that has not appeared yet. It sorts after every real label.
const NEW: u8 = 15;

/// An arrangement of the first rows.
#[derive(Clone, Copy)]
struct Partial {
    labels: [u8; 16],
    rows: Order,
    columns: Order,
    used_rows: u16,
    last_label: u8,
    transposed: bool,
}

impl Partial {
    fn start(transposed: bool) -> Self {
        let mut labels = [NEW; 16];
        labels[0] = 0;
        Self {
            labels,
            rows: [0; 9],
            columns: Symmetry::IDENTITY.columns,
            used_rows: 0,
            last_label: 0,
            transposed,
        }
    }

    /// The labels that `line` shows under the present column order.
    #[inline(always)]
    fn read(&self, line: &Line) -> [u8; 9] {
        self.columns.map(|column| self.labels[usize::from(line[usize::from(column & 15)] & 15)])
    }

    #[inline(always)]
    fn label(&mut self, line: &Line) {
        for column in self.columns {
            let label = &mut self.labels[usize::from(line[usize::from(column & 15)] & 15)];
            let new = *label == NEW;
            self.last_label += u8::from(new);
            *label = if new { self.last_label } else { *label };
        }
    }

    fn symmetry(mut self) -> Symmetry {
        for label in self.labels[1..10].iter_mut().filter(|label| **label == NEW) {
            self.last_label += 1;
            *label = self.last_label;
        }
        Symmetry { transposed: self.transposed, rows: self.rows, columns: self.columns, labels: self.labels }
    }
}

/// What is still unordered. Blanks sort first, so these always lead; and all ties share the rows
/// so far, so they share this too.
#[derive(Clone, Copy)]
struct Freedom {
    /// For each stack, the number of its columns that are blank so far.
    columns: [u8; 3],
}

impl Freedom {
    #[inline(always)]
    fn stacks(self) -> u8 {
        self.columns.iter().map(|&free| u8::from(free == 3)).sum()
    }

    /// The least row that these labels can make, four bits to a cell.
    #[inline(always)]
    fn least_row(self, labels: [u8; 9]) -> u64 {
        let [a, b, c] = sort_first(self.stacks(), self.least_stacks(labels));
        u64::from(a) << 24 | u64::from(b) << 12 | u64::from(c)
    }

    #[inline(always)]
    fn least_stacks(self, labels: [u8; 9]) -> [u32; 3] {
        std::array::from_fn(|s| {
            let [a, b, c] = sort_first(self.columns[s], [0, 1, 2].map(|k| u32::from(labels[3 * s + k])));
            a << 8 | b << 4 | c
        })
    }

    fn after(self, row: u64) -> Self {
        let blanks = |s: usize| ((row >> (24 - 12 * s) << 52).leading_zeros() / 4) as u8;
        Self { columns: std::array::from_fn(|s| self.columns[s].min(blanks(s))) }
    }
}

#[inline(always)]
fn sort_first(count: u8, [a, b, c]: [u32; 3]) -> [u32; 3] {
    let (low, high) = (a.min(b), a.max(b));
    match count {
        3 => [low.min(c), high.min(low.max(c)), high.max(c)],
        2 => [low, high, c],
        _ => [a, b, c],
    }
}

/// The [`TRIPLES`], as bits, that sort the first `free` keys and leave the rest. Equal keys go
/// either way round, unless they are blank and so stay unordered.
#[inline(always)]
fn sorting_triples(free: u8, [a, b, c]: [u32; 3]) -> u8 {
    let (ab, bc, ac) = (a <= b, b <= c, a <= c);
    let (ba, cb, ca) = ((b <= a) & (a != 0), (c <= b) & (b != 0), (c <= a) & (a != 0));
    let bit = |n: u8, allowed: bool| u8::from(allowed) << n;
    match free {
        3 => {
            bit(0, ab & bc)
                | bit(1, ac & cb)
                | bit(2, ba & ac)
                | bit(3, bc & ca)
                | bit(4, ca & ab)
                | bit(5, cb & ba)
        }
        2 => bit(0, ab) | bit(2, ba),
        _ => 1,
    }
}

#[derive(Default)]
struct Search {
    ties: Vec<Partial>,
    next: Vec<Partial>,
    /// A tie's index and a row to follow it with.
    winners: Vec<(u32, u8)>,
}

/// Calls `take` with every arrangement that gives the least form, up to moves of empty lines.
fn with_ties<T>(grid: &Grid, take: impl FnOnce(&[Partial]) -> T) -> T {
    thread_local!(static SEARCH: RefCell<Search> = RefCell::default());
    let sides = [false, true].map(|transposed| std::array::from_fn(|i| line_of(grid, transposed, i)));
    SEARCH.with_borrow_mut(|search| {
        search.ties.clear();
        let (first, mut freedom) = if grid.clues() == 81 {
            search.open_full(&sides);
            (2, Freedom { columns: [0; 3] })
        } else {
            search.ties.extend([Partial::start(false), Partial::start(true)]);
            (0, Freedom { columns: [3; 3] })
        };
        let empty = sides.each_ref().map(|side| (0..9).map(|i| u16::from(side[i] == [0; 16]) << i).sum());
        for depth in first..9 {
            freedom = freedom.after(search.add_row(&sides, empty, depth, freedom));
        }
        take(&search.ties)
    })
}

/// The rows that may follow the first `depth`. Of empty rows in a band, and of empty bands, only the first.
#[inline(always)]
fn next_rows(tie: &Partial, depth: usize, empty: u16) -> u16 {
    const BAND_STARTS: u16 = 0b001_001_001;
    let unused = 0x1ff & !tie.used_rows;
    let idle = empty & unused;
    let later_in_band = (idle << 1 & (BAND_STARTS * 6)) | (idle << 2 & (BAND_STARTS * 4));
    let rows = unused & !(idle & later_in_band);
    if depth.is_multiple_of(3) {
        let idle_bands = idle & idle >> 1 & idle >> 2 & BAND_STARTS;
        rows & !(idle_bands & idle_bands.wrapping_sub(1))
    } else {
        rows & 7 << (tie.rows[depth - 1] / 3 * 3)
    }
}

impl Search {
    /// Extends the ties by the least row that any of them can have, and returns that row.
    #[inline(always)]
    fn add_row(&mut self, sides: &[[Line; 9]; 2], empty: [u16; 2], depth: usize, freedom: Freedom) -> u64 {
        let (mut least, mut count) = (u64::MAX, 0);
        self.winners.resize(self.winners.len().max(9 * self.ties.len() + 1), (0, 0));
        for (index, tie) in self.ties.iter().enumerate() {
            let side = usize::from(tie.transposed);
            for row in ones(next_rows(tie, depth, empty[side])) {
                let key = freedom.least_row(tie.read(&sides[side][row]));
                count = if key < least { 0 } else { count };
                self.winners[count] = (index as u32, row as u8);
                count += usize::from(key <= least);
                least = least.min(key);
            }
        }
        let settled = least == 0 || freedom.columns.iter().all(|&free| free < 2);
        self.next.clear();
        for &(index, row) in &self.winners[..count] {
            let mut tie = self.ties[index as usize];
            let line = &sides[usize::from(tie.transposed)][usize::from(row)];
            tie.rows[depth] = row;
            tie.used_rows |= 1 << row;
            if settled {
                tie.label(line);
                self.next.push(tie);
            } else {
                branch(&tie, line, freedom, &mut self.next);
            }
        }
        std::mem::swap(&mut self.ties, &mut self.next);
        least
    }

    /// Finds the ties for the first two rows of a full board.
    ///
    /// The first row reads 123456789 whatever the order, so a cell of the second row shows the
    /// position of the column in which the first row has the same digit. Ordering the first stack
    /// therefore decides the stack after it and most of the other columns.
    fn open_full(&mut self, sides: &[[Line; 9]; 2]) {
        let mut least = u64::MAX;
        for (side, first) in (0..2).flat_map(|side| (0..9).map(move |first| (side, first))) {
            let mut column_of = [0; 16];
            (0..9).for_each(|column| column_of[usize::from(sides[side][first][column] & 15)] = column as u8);
            for second in [1, 2].map(|step| first / 3 * 3 + (first + step) % 3) {
                let above = sides[side][second].map(|digit| column_of[usize::from(digit & 15)]);
                each_opening(&above, |columns| {
                    let mut position = [0; 16];
                    (0..9).for_each(|k| position[usize::from(columns[k] & 15)] = k as u64);
                    let key = columns
                        .iter()
                        .fold(0, |key, &c| key << 4 | position[usize::from(above[usize::from(c & 15)] & 15)]);
                    if key < least {
                        least = key;
                        self.ties.clear();
                    }
                    if key == least {
                        let mut tie = Partial {
                            columns,
                            used_rows: 1 << first | 1 << second,
                            ..Partial::start(side == 1)
                        };
                        (tie.rows[0], tie.rows[1]) = (first as u8, second as u8);
                        tie.label(&sides[side][first]);
                        self.ties.push(tie);
                    }
                });
            }
        }
    }
}

/// Visits every column order under which the second row starts 456 or 457, and is least in its
/// middle if it starts 456. `above[c]` is the first row's column for the second row's digit in `c`.
#[inline(always)]
fn each_opening(above: &Line, mut visit: impl FnMut(Order)) {
    let up = |column: u8| above[usize::from(column & 15)];
    // The columns of a stack add up to nine times its number plus three.
    let third = |a: u8, b: u8| a / 3 * 9 + 3 - a - b;
    for start in [0, 3, 6] {
        for [a, b, c] in TRIPLES.map(|triple| triple.map(|k| start + k)) {
            let (d, e, g) = (up(a), up(b), up(c));
            if d / 3 != e / 3 {
                continue;
            }
            let f = third(d, e);
            if g == f {
                visit([a, b, c, d, e, f, up(d), up(e), up(f)]);
            } else {
                let h = g / 3 * 3 + (g + 1) % 3;
                visit([a, b, c, d, e, f, g, h, third(g, h)]);
                visit([a, b, c, d, e, f, g, third(g, h), h]);
            }
        }
    }
}

/// Adds every column order under which `line` reads least.
#[inline(always)]
fn branch(tie: &Partial, line: &Line, freedom: Freedom, out: &mut Vec<Partial>) {
    let labels = tie.read(line);
    let within: [u8; 3] = std::array::from_fn(|s| {
        sorting_triples(freedom.columns[s], [0, 1, 2].map(|k| u32::from(labels[3 * s + k])))
    });
    let arranged =
        |stack: u8, triple: usize| TRIPLES[triple].map(|k| tie.columns[usize::from(3 * stack + k)]);
    for stacks in ones(sorting_triples(freedom.stacks(), freedom.least_stacks(labels))) {
        let [x, y, z] = TRIPLES[stacks];
        for [a, b, c] in ones(within[usize::from(x)]).map(|triple| arranged(x, triple)) {
            for [d, e, f] in ones(within[usize::from(y)]).map(|triple| arranged(y, triple)) {
                for [g, h, i] in ones(within[usize::from(z)]).map(|triple| arranged(z, triple)) {
                    let mut child = Partial { columns: [a, b, c, d, e, f, g, h, i], ..*tie };
                    child.label(line);
                    out.push(child);
                }
            }
        }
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
            for (rows, columns) in orders.iter().flat_map(|r| orders.iter().map(move |c| (r, c))) {
                let (mut labels, mut last, mut less) = ([0; 10], 0, false);
                for i in 0..162 {
                    let source = if i < 81 { puzzle } else { solution };
                    let digit =
                        usize::from(source.0[usize::from(rows[i / 9 % 9] * down + columns[i % 9] * across)]);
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
        (Grid(best[..81].try_into().unwrap()), Grid(best[81..].try_into().unwrap()))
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
                assert_eq!(least_pair(&puzzle, &full), expected, "{puzzle}");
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
            assert_eq!(Symmetry::random(&mut rng).apply(&grid).minlex(), grid.minlex(), "{grid}");
        }
    }
}
