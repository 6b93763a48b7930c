//! Unique rectangles and loops, one puzzle at a time.
//!
//! A loop is a set of cells that all have the same two candidates, in two colours, such that each unit
//! has one cell of each colour or none. If the cells held only those digits, swapping them would give
//! a second solution. So some cell holds an extra digit; the cells that have one are the roof. At least
//! two cells, the floor, must have none.

use super::bitboards::{
    Bitboards, CELL_UNITS, CellSet, PEERS, Removals, UNIT_CELLS, each, outer_digits,
};
use super::board::{Marks, PassEffect};
use super::scale::{Rung, Technique};
use crate::simd::{Bytes, Task, ones};

const SMALLEST_FLOOR: usize = 2;

/// Applies the lowest rung of loops that makes progress, and raises the puzzle's `hardest` to it.
pub(super) struct Loops<'a> {
    pub(super) puzzles: &'a mut [Marks],
    pub(super) picked: &'a [usize],
    pub(super) hardest: &'a mut [Rung],
}

impl Task for Loops<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Bytes>(self) {
        for &slot in self.picked {
            let puzzle = &mut self.puzzles[slot];
            let mut search = LoopSearch {
                cells: &puzzle.cells,
                boards: Bitboards::of::<V>(puzzle),
                pair: 0,
                lowest: (Technique::Beyond.into(), Type::Four),
                removals: Removals::default(),
            };
            search.all_loops();
            let (lowest, _) = search.lowest;
            let removals = search.removals;
            let advanced = removals.apply(puzzle);
            if advanced {
                self.hardest[puzzle.index] = lowest.max(self.hardest[puzzle.index]);
            }
            puzzle.outcome = PassEffect::advanced_if(advanced);
        }
    }
}

/// The types of deduction, as solvers number them. At one rung, only the lowest type is applied: it may
/// spoil the others, as it does in Sudoku Explainer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Type {
    /// The only roof cell holds an extra digit.
    One,
    /// One of the roof cells holds the only extra digit.
    Two,
    /// Two roof cells act as one, in a set with other cells of their unit.
    Three,
    /// Two roof cells are a unit's only places for one digit of the pair, so neither holds the other.
    Four,
}

/// A loop, or the start of one.
#[derive(Clone, Copy, Default)]
struct Path {
    length: usize,
    /// For each colour, the units that have a cell of it.
    units: [u32; 2],
    /// For each colour, the cells that could still take it.
    free: [CellSet; 2],
    roof: CellSet,
    roof_size: usize,
    /// The roof's extra digits.
    extras: u16,
}

impl Path {
    /// Whether each unit with a cell of only one colour has room for one of the other.
    #[inline(always)]
    fn can_close(&self) -> bool {
        let mut possible = true;
        for unit in ones(self.units[0] ^ self.units[1]) {
            let colour = (self.units[0] >> unit & 1) as usize;
            possible &= self.free[colour] & UNIT_CELLS[unit] != 0;
        }
        possible
    }
}

struct LoopSearch<'a> {
    cells: &'a [u16],
    boards: Bitboards,
    /// The two digits of the loops being sought.
    pair: u16,
    /// The lowest rung and type that have made progress, and all that they remove.
    lowest: (Rung, Type),
    removals: Removals,
}

impl LoopSearch<'_> {
    #[inline(always)]
    fn all_loops(&mut self) {
        let mut starts = self.boards.twos;
        while let Some(first) = each(starts).next() {
            self.pair = self.cells[first];
            let [a, b] = outer_digits(self.pair);
            let mut pool = self.boards.places[a] & self.boards.places[b];
            let floor = pool & starts;
            starts &= !floor;
            // Each loop is found from the first cell of its floor, which is never the last of these.
            for start in each(floor).take(floor.count_ones() as usize - 1) {
                pool &= !(1 << start);
                if has_partners(start, pool) {
                    self.extend(&Path {
                        length: 1,
                        units: [CELL_UNITS[start], 0],
                        free: [pool & !PEERS[start], pool],
                        ..Path::default()
                    });
                }
            }
        }
    }

    /// Completes `path` in every way.
    fn extend(&mut self, path: &Path) {
        let open = path.units[0] ^ path.units[1];
        if open == 0 {
            return self.deduce(path);
        }
        let unit = open.trailing_zeros() as usize;
        let colour = (path.units[0] >> unit & 1) as usize;
        for cell in each(path.free[colour] & UNIT_CELLS[unit]) {
            let extras = self.cells[cell] & !self.pair;
            let mut longer = *path;
            longer.length += 1;
            longer.units[colour] |= CELL_UNITS[cell];
            longer.roof |= CellSet::from(extras != 0) << cell;
            longer.roof_size += usize::from(extras != 0);
            longer.extras |= extras;
            let usable = self.usable_after(&longer) & !(1 << cell);
            longer.free[0] &= usable;
            longer.free[1] &= usable;
            longer.free[colour] &= !PEERS[cell];
            if longer.can_close() {
                self.extend(&longer);
            }
        }
    }

    /// The cells that keep the roof to two cells, or to one extra digit.
    #[inline(always)]
    fn usable_after(&self, path: &Path) -> CellSet {
        if path.roof_size < 2 {
            CellSet::MAX
        } else if path.extras.is_power_of_two() {
            let places = self.boards.places[path.extras.trailing_zeros() as usize];
            self.boards.twos | (self.boards.threes & places)
        } else {
            self.boards.twos
        }
    }

    fn deduce(&mut self, path: &Path) {
        let rung = Rung::of_loop(path.length);
        if rung > self.lowest.0 || path.length - path.roof_size < SMALLEST_FLOOR {
            return;
        }
        if path.roof_size == 1 {
            return self.remove((rung, Type::One), self.pair, path.roof);
        }
        if path.extras.is_power_of_two() {
            let seeing_all = each(path.roof).fold(CellSet::MAX, |seen, cell| seen & PEERS[cell]);
            self.remove((rung, Type::Two), path.extras, seeing_all);
        }
        if path.roof_size != 2 {
            return;
        }
        let shared = each(path.roof).fold(u32::MAX, |units, cell| units & CELL_UNITS[cell]);
        for unit in ones(shared) {
            let rest = UNIT_CELLS[unit] & !path.roof;
            for digit in ones(self.pair) {
                if self.boards.places[digit] & rest == 0 {
                    self.remove((rung, Type::Four), self.pair & !(1 << digit), path.roof);
                }
            }
            if !path.extras.is_power_of_two() {
                self.sets_with_roof(rung, path, rest);
            }
        }
    }

    /// Tries the sets that the roof forms with some of the `rest` of its unit. A set takes at most half
    /// of the unit's empty cells: a larger one is the complement of a smaller one.
    fn sets_with_roof(&mut self, rung: Rung, path: &Path, rest: CellSet) {
        let missing = each(rest).fold(self.pair | path.extras, |all, cell| all | self.cells[cell]);
        let empty_cells = missing.count_ones() as usize;
        let fewest = path.extras.count_ones() as usize;
        if (rung, Type::Three) > self.lowest || 2 * fewest > empty_cells {
            return;
        }
        for chosen in subsets(missing & !path.extras) {
            let digits = path.extras | chosen;
            let size = digits.count_ones() as usize;
            if 2 * size > empty_cells {
                continue;
            }
            let others = rest & self.places_of(missing & !digits);
            let members = rest & self.places_of(digits) & !others;
            if members.count_ones() as usize == size - 1 {
                self.remove((rung.plus(size - 1), Type::Three), digits, others);
            }
        }
        for chosen in subsets(missing & !path.extras & !self.pair) {
            let digits = self.pair | chosen;
            let size = digits.count_ones() as usize;
            if size < fewest || 2 * size >= empty_cells {
                continue;
            }
            let members = rest & self.places_of(digits);
            if members.count_ones() as usize == size - 1 {
                self.remove(
                    (rung.plus(size - 2), Type::Three),
                    missing & !digits,
                    members,
                );
            }
        }
    }

    /// The cells that have any of `digits`.
    fn places_of(&self, digits: u16) -> CellSet {
        ones(digits).fold(0, |cells, digit| cells | self.boards.places[digit])
    }

    /// Notes that `digits` leave `cells`, unless a lower `kind` of deduction has made progress.
    fn remove(&mut self, kind: (Rung, Type), digits: u16, cells: CellSet) {
        if kind > self.lowest || cells & self.places_of(digits) == 0 {
            return;
        }
        if kind < self.lowest {
            self.lowest = kind;
            self.removals = Removals::default();
        }
        for digit in ones(digits) {
            self.removals.0[digit] |= cells & self.boards.places[digit];
        }
    }
}

/// Whether `pool` has a cell in each of the three units of `cell`.
#[inline(always)]
fn has_partners(cell: usize, pool: CellSet) -> bool {
    let row = pool & UNIT_CELLS[cell / 9];
    let column = pool & UNIT_CELLS[9 + cell % 9];
    let block = pool & UNIT_CELLS[18 + cell / 27 * 3 + cell % 9 / 3];
    row.min(column).min(block) != 0
}

/// Every subset of some digits, the empty one included.
fn subsets(digits: u16) -> impl Iterator<Item = u16> {
    std::iter::successors(Some(digits), move |&subset| {
        Some(subset.checked_sub(1)? & digits)
    })
}
