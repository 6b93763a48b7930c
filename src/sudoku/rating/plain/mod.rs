//! The rungs up to the hidden quad, one at a time and without the solution. They give the steps of
//! a solution, and are the twin of the fast ladder.

mod loops;

use super::scale::{Rung, Technique, Technique::*};
use crate::simd::ones;
use crate::sudoku::grid::{Grid, UNITS};

const ROWS: std::ops::Range<usize> = 0..9;
const COLUMNS: std::ops::Range<usize> = 9..18;
const LINES: std::ops::Range<usize> = 0..18;
const BOXES: std::ops::Range<usize> = 18..27;
const ALL_DIGITS: u16 = 0x1ff;

/// Climbs the ladder from the bottom after every step.
#[cfg(test)]
pub(super) fn hardest_rung(puzzle: &Grid) -> Rung {
    let mut board = PlainBoard::of(puzzle);
    let mut hardest = Rung::from(LastCell);
    while !board.is_full() {
        let Some((rung, steps)) = board.lowest_rung() else {
            return Beyond.into();
        };
        hardest = hardest.max(rung);
        steps.into_iter().for_each(|step| board.apply(step));
    }
    hardest
}

/// A deduction about a cell. Here and below, digits are bits.
#[derive(Clone, Copy)]
pub(super) enum Deduction {
    Place(usize, u16),
    Remove(usize, u16),
}

/// Finds all the steps of one rung.
type Finder = fn(&PlainBoard) -> Vec<Deduction>;

/// The candidates of each cell. A filled cell has none.
pub(super) struct PlainBoard(pub(super) [u16; 81]);

fn cells_of(unit: usize) -> [usize; 9] {
    UNITS[unit].map(usize::from)
}

/// The cell's row, column and box, as bits.
fn units_of(cell: usize) -> u32 {
    1 << (cell / 9) | 1 << (9 + cell % 9) | 1 << (18 + cell / 27 * 3 + cell % 9 / 3)
}

/// The units that hold all of `cells`, as bits.
fn shared_units(cells: &[usize]) -> u32 {
    cells
        .iter()
        .fold(u32::MAX, |units, &cell| units & units_of(cell))
}

fn is_in(cell: usize, unit: usize) -> bool {
    units_of(cell) >> unit & 1 == 1
}

fn sees(a: usize, b: usize) -> bool {
    a != b && units_of(a) & units_of(b) != 0
}

/// The cells that see all of `cells`.
fn seeing(cells: &[usize]) -> impl Iterator<Item = usize> {
    (0..81).filter(|&other| cells.iter().all(|&cell| sees(cell, other)))
}

/// The ways to choose `size` of the bits in `set`.
fn subsets(set: u16, size: usize) -> impl Iterator<Item = u16> {
    (0..=set).filter(move |subset| subset & !set == 0 && count(*subset) == size)
}

fn each_digit(digits: u16) -> impl Iterator<Item = u16> {
    ones(digits).map(|digit| 1 << digit)
}

fn count(bits: u16) -> usize {
    bits.count_ones() as usize
}

impl PlainBoard {
    pub(super) fn of(puzzle: &Grid) -> Self {
        let mut board = Self([ALL_DIGITS; 81]);
        for (cell, &digit) in puzzle.0.iter().enumerate() {
            if digit != 0 {
                board.place(cell, 1 << (digit - 1));
            }
        }
        board
    }

    pub(super) fn is_full(&self) -> bool {
        self.0 == [0; 81]
    }

    pub(super) fn apply(&mut self, deduction: Deduction) {
        match deduction {
            Deduction::Place(cell, digit) => self.place(cell, digit),
            Deduction::Remove(cell, digits) => self.0[cell] &= !digits,
        }
    }

    fn place(&mut self, cell: usize, digit: u16) {
        self.0[cell] = 0;
        for peer in seeing(&[cell]) {
            self.0[peer] &= !digit;
        }
    }

    /// The cells of a unit that have any of `digits`.
    fn places(&self, unit: usize, digits: u16) -> Vec<usize> {
        let cells = cells_of(unit).into_iter();
        cells.filter(|&cell| self.0[cell] & digits != 0).collect()
    }

    fn union(&self, cells: &[usize]) -> u16 {
        cells.iter().fold(0, |digits, &cell| digits | self.0[cell])
    }

    /// The steps that take `digits` from those of `cells` that have any.
    fn removals(&self, digits: u16, cells: impl IntoIterator<Item = usize>) -> Vec<Deduction> {
        let holders = cells.into_iter().filter(|&cell| self.0[cell] & digits != 0);
        holders
            .map(|cell| Deduction::Remove(cell, digits))
            .collect()
    }

    pub(super) fn lowest_rung(&self) -> Option<(Rung, Vec<Deduction>)> {
        self.first_of(&[
            (LastCell, Self::last_cells),
            (HiddenSingleInBox, |board| board.hidden_singles(BOXES)),
            (HiddenSingleInLine, |board| board.hidden_singles(LINES)),
            (DirectPointing, Self::direct_pointing),
            (DirectHiddenPair, |board| board.direct_hidden_sets(2)),
            (NakedSingle, Self::naked_singles),
            (DirectHiddenTriple, |board| board.direct_hidden_sets(3)),
            (Pointing, |board| board.locked(BOXES)),
            (Claiming, |board| board.locked(LINES)),
            (NakedPair, |board| board.naked_sets(2)),
            (XWing, |board| board.fish(2)),
            (HiddenPair, |board| board.hidden_sets(2)),
            (NakedTriple, |board| board.naked_sets(3)),
            (Swordfish, |board| board.fish(3)),
            (HiddenTriple, |board| board.hidden_sets(3)),
            (Skyscraper, |board| board.links(Skyscraper)),
            (TurbotFish, |board| board.links(TurbotFish)),
            (GroupedTurbotFish, |board| board.links(GroupedTurbotFish)),
            (XyWing, |board| board.wings(2)),
            (XyzWing, |board| board.wings(3)),
        ])
        .or_else(|| self.lowest_loops())
        .or_else(|| {
            self.first_of(&[
                (NakedQuad, |board| board.naked_sets(4)),
                (Jellyfish, |board| board.fish(4)),
                (HiddenQuad, |board| board.hidden_sets(4)),
            ])
        })
    }

    fn first_of(&self, rungs: &[(Technique, Finder)]) -> Option<(Rung, Vec<Deduction>)> {
        rungs
            .iter()
            .map(|&(technique, find)| (technique.into(), find(self)))
            .find(|(_, steps)| !steps.is_empty())
    }

    fn last_cells(&self) -> Vec<Deduction> {
        let mut steps = Vec::new();
        for unit in 0..27 {
            if let [cell] = self.places(unit, ALL_DIGITS)[..] {
                steps.push(Deduction::Place(cell, self.0[cell]));
            }
        }
        steps
    }

    fn naked_singles(&self) -> Vec<Deduction> {
        let singles = (0..81).filter(|&cell| count(self.0[cell]) == 1);
        singles
            .map(|cell| Deduction::Place(cell, self.0[cell]))
            .collect()
    }

    /// Places each of `digits` that has one place in a unit, apart from the `excluded` cells.
    fn singles_outside(&self, unit: usize, digits: u16, excluded: &[usize]) -> Vec<Deduction> {
        let mut steps = Vec::new();
        for digit in each_digit(digits) {
            let mut places = self.places(unit, digit);
            places.retain(|cell| !excluded.contains(cell));
            if let [cell] = places[..] {
                steps.push(Deduction::Place(cell, digit));
            }
        }
        steps
    }

    fn hidden_singles(&self, units: std::ops::Range<usize>) -> Vec<Deduction> {
        units
            .flat_map(|unit| self.singles_outside(unit, ALL_DIGITS, &[]))
            .collect()
    }

    /// Each digit that one of `units` confines to another unit, with the other's remaining cells.
    fn confined(&self, units: std::ops::Range<usize>) -> Vec<(u16, Vec<usize>)> {
        let mut found = Vec::new();
        for unit in units {
            for digit in each_digit(self.union(&cells_of(unit))) {
                for other in ones(shared_units(&self.places(unit, digit)) & !(1 << unit)) {
                    let mut rest = cells_of(other).to_vec();
                    rest.retain(|&cell| !is_in(cell, unit));
                    found.push((digit, rest));
                }
            }
        }
        found
    }

    fn locked(&self, units: std::ops::Range<usize>) -> Vec<Deduction> {
        let confined = self.confined(units).into_iter();
        confined
            .flat_map(|(digit, rest)| self.removals(digit, rest))
            .collect()
    }

    fn direct_pointing(&self) -> Vec<Deduction> {
        let mut steps = Vec::new();
        for (digit, rest) in self.confined(BOXES) {
            for unit in BOXES {
                steps.extend(self.singles_outside(unit, digit, &rest));
            }
        }
        steps
    }

    /// Each set of `size` digits that has as many places in a unit, with the unit and the places.
    fn hidden(&self, size: usize) -> Vec<(usize, u16, Vec<usize>)> {
        let mut found = Vec::new();
        for unit in 0..27 {
            for digits in subsets(self.union(&cells_of(unit)), size) {
                let places = self.places(unit, digits);
                if places.len() == size {
                    found.push((unit, digits, places));
                }
            }
        }
        found
    }

    fn direct_hidden_sets(&self, size: usize) -> Vec<Deduction> {
        let sets = self.hidden(size).into_iter();
        sets.flat_map(|(unit, _, places)| self.singles_outside(unit, ALL_DIGITS, &places))
            .collect()
    }

    fn hidden_sets(&self, size: usize) -> Vec<Deduction> {
        let sets = self.hidden(size).into_iter();
        sets.flat_map(|(_, digits, places)| self.removals(!digits, places))
            .collect()
    }

    fn naked_sets(&self, size: usize) -> Vec<Deduction> {
        let mut steps = Vec::new();
        for unit in 0..27 {
            let empty = self.places(unit, ALL_DIGITS);
            for digits in subsets(self.union(&empty), size) {
                let others = self.places(unit, !digits);
                if empty.len() - others.len() == size {
                    steps.extend(self.removals(digits, others));
                }
            }
        }
        steps
    }

    fn fish(&self, size: usize) -> Vec<Deduction> {
        let mut steps = Vec::new();
        for digit in each_digit(ALL_DIGITS) {
            for first in [ROWS.start, COLUMNS.start] {
                let mut positions = [0u16; 9];
                let mut open = 0;
                for line in 0..9 {
                    for (k, cell) in cells_of(first + line).into_iter().enumerate() {
                        if self.0[cell] & digit != 0 {
                            positions[line] |= 1 << k;
                            open |= 1 << line;
                        }
                    }
                }
                for lines in subsets(open, size) {
                    let cover = ones(lines).fold(0, |cover, line| cover | positions[line]);
                    if count(cover) == size {
                        for line in ones(open & !lines) {
                            let cells = ones(cover).map(|k| cells_of(first + line)[k]);
                            steps.extend(self.removals(digit, cells));
                        }
                    }
                }
            }
        }
        steps
    }

    fn links(&self, technique: Technique) -> Vec<Deduction> {
        let mut steps = Vec::new();
        for cell in 0..81 {
            for digit in each_digit(self.0[cell]) {
                if self.crowds_two_units(cell, digit, technique) {
                    steps.push(Deduction::Remove(cell, digit));
                }
            }
        }
        steps
    }

    /// Whether `digit` in `cell` would confine two units to different cells of a third.
    fn crowds_two_units(&self, cell: usize, digit: u16, technique: Technique) -> bool {
        let mut remains: Vec<(usize, Vec<usize>)> = Vec::new();
        for unit in (0..27).filter(|&unit| !is_in(cell, unit)) {
            let mut places = self.places(unit, digit);
            let is_link = places.len() == 2 || technique == GroupedTurbotFish;
            places.retain(|&place| !sees(cell, place));
            if !is_link || places.is_empty() {
                continue;
            }
            for (other, other_places) in &remains {
                let parallel = LINES.contains(&unit) && unit / 9 == other / 9;
                let apart = places.iter().all(|place| !other_places.contains(place));
                let in_one_unit = shared_units(&places) & shared_units(other_places) != 0;
                if apart && in_one_unit && (parallel || technique != Skyscraper) {
                    return true;
                }
            }
            remains.push((unit, places));
        }
        false
    }

    fn wings(&self, pivot_size: usize) -> Vec<Deduction> {
        let mut steps = Vec::new();
        for pivot in (0..81).filter(|&cell| count(self.0[cell]) == pivot_size) {
            let pincers: Vec<usize> = seeing(&[pivot])
                .filter(|&cell| count(self.0[cell]) == 2)
                .collect();
            for &a in &pincers {
                for &b in &pincers {
                    let z = self.0[a] & self.0[b];
                    if count(z) == 1 && self.0[a] ^ self.0[b] == self.0[pivot] & !z {
                        let mut holders = vec![a, b, pivot];
                        holders.retain(|&cell| self.0[cell] & z != 0);
                        steps.extend(self.removals(z, seeing(&holders)));
                    }
                }
            }
        }
        steps
    }
}
