//! The cheap rungs, which do most of the work: singles, with locked candidates between sweeps.
//!
//! A sweep takes one unit after another, and each sees what the earlier ones placed. Placing a digit
//! only notes it for the cell's three units; other cells lose it when they are next read.

use super::board::{
    ALL_DIGITS, Counter, DigitSets, Marks, PassEffect, if_lone, if_zero, load, load_grids,
    nonzero_lanes, store,
};
use super::locked;
use super::scale::Technique;
use crate::simd::{Bytes, Lanes, MAX_LANES, Task, ones, unroll};
use crate::sudoku::grid::Grid;

const ROWS: usize = 0;
const COLUMNS: usize = 1;
const BOXES: usize = 2;

/// A unit, by its band or stack and its place in that.
type UnitPlace = (usize, usize);

/// The row, the column and the box of a unit's `k`th cell.
#[inline(always)]
fn units_of<const KIND: usize>((major, minor): UnitPlace, k: usize) -> [usize; 3] {
    let unit = 3 * major + minor;
    match KIND {
        ROWS => [unit, k, 3 * major + k / 3],
        COLUMNS => [k, unit, k / 3 * 3 + major],
        _ => [3 * major + k / 3, 3 * minor + k % 3, unit],
    }
}

/// Puzzles that are being filled in.
struct Filling<V> {
    /// Candidates, which may still include digits that are in `placed`.
    cells: DigitSets<V>,
    /// The digits placed in each row, column and box since the puzzles were loaded.
    placed: [[V; 9]; 3],
    /// Not zero in the lanes that have made progress since it was cleared.
    progress: V,
}

impl<V: Lanes> Filling<V> {
    #[inline(always)]
    fn new() -> Self {
        Self {
            cells: [V::splat(0); 81],
            placed: [[V::splat(0); 9]; 3],
            progress: V::splat(0),
        }
    }

    /// Turns `cells` from clues into candidates.
    #[inline(always)]
    fn place_clues(&mut self) {
        self.placed = [[V::splat(0); 9]; 3];
        for band in 0..3 {
            for stack in 0..3 {
                let mut clues = [V::splat(0); 9];
                unroll!(k in 0..9 {
                    let [row, column, _] = units_of::<BOXES>((band, stack), k);
                    clues[k] = self.cells[9 * row + column];
                });
                self.write::<BOXES>((band, stack), [V::splat(ALL_DIGITS); 9], clues);
            }
        }
        self.progress = V::splat(0);
    }

    /// Notes digits for the row, column or box of a unit's `k`th cell, as `kind` says.
    #[inline(always)]
    fn note<const KIND: usize>(&mut self, kind: usize, unit: UnitPlace, k: usize, digits: V) {
        let placed = &mut self.placed[kind][units_of::<KIND>(unit, k)[kind]];
        *placed = *placed | digits;
    }

    /// A unit's candidates, up to date.
    #[inline(always)]
    fn read<const KIND: usize>(&self, unit: UnitPlace) -> [V; 9] {
        let mut cells = [V::splat(0); 9];
        unroll!(k in 0..9 {
            let [row, column, block] = units_of::<KIND>(unit, k);
            let [rows, columns, boxes] = &self.placed;
            let taken = if KIND == COLUMNS {
                (boxes[block] | columns[column]) | rows[row]
            } else {
                (boxes[block] | rows[row]) | columns[column]
            };
            cells[k] = self.cells[9 * row + column].without(taken);
        });
        cells
    }

    /// Writes a unit back, placing the digits that were `found` for its cells.
    #[inline(always)]
    fn write<const KIND: usize>(&mut self, unit: UnitPlace, cells: [V; 9], found: [V; 9]) {
        unroll!(k in 0..9 {
            let [row, column, _] = units_of::<KIND>(unit, k);
            self.cells[9 * row + column] = cells[k] & if_zero(found[k]);
        });
        // Each unit is written once, since every write to it would wait for the one before.
        let mut all = V::splat(0);
        unroll!(third in 0..3 {
            let segment = found[3 * third] | found[3 * third + 1] | found[3 * third + 2];
            self.note::<KIND>(if KIND == BOXES { ROWS } else { BOXES }, unit, 3 * third, segment);
            all = all | segment;
        });
        self.note::<KIND>(KIND, unit, 0, all);
        if KIND == BOXES {
            unroll!(k in 0..3 { self.note::<KIND>(COLUMNS, unit, k, found[k] | found[k + 3] | found[k + 6]) });
        } else {
            unroll!(k in 0..9 { self.note::<KIND>(if KIND == ROWS { COLUMNS } else { ROWS }, unit, k, found[k]) });
        }
        self.progress = self.progress | all;
    }

    /// Places the hidden singles of a unit and, if `naked`, the naked ones.
    #[inline(always)]
    fn place_singles<const KIND: usize>(&mut self, unit: UnitPlace, naked: bool) {
        let cells = self.read::<KIND>(unit);
        let mut found = hidden_singles(cells);
        if naked {
            unroll!(k in 0..9 { found[k] = found[k] | (cells[k] & if_lone(cells[k])) });
        }
        self.write::<KIND>(unit, cells, found);
    }

    /// [`Self::place_singles`] for all nine units of a kind.
    #[inline(always)]
    fn sweep<const KIND: usize>(&mut self, naked: bool) {
        for step in 0..3 {
            unroll!(major in 0..3 {
                // Units that share no band or stack wait less for each other.
                let minor = if KIND == BOXES { (major + step) % 3 } else { step };
                self.place_singles::<KIND>((major, minor), naked);
            });
        }
    }

    /// Fills the units that lack only one digit.
    #[inline(always)]
    fn fill_last_cells<const KIND: usize>(&mut self) {
        for major in 0..3 {
            for minor in 0..3 {
                let cells = self.read::<KIND>((major, minor));
                let missing = self.placed[KIND][3 * major + minor] ^ V::splat(ALL_DIGITS);
                let mut found = cells;
                unroll!(k in 0..9 { found[k] = cells[k] & if_lone(missing) });
                self.write::<KIND>((major, minor), cells, found);
            }
        }
    }

    /// Places the hidden singles that pointing along rows, or along columns, leaves in boxes.
    #[inline(always)]
    fn point_directly<const TURNED: bool>(&mut self) {
        self.refresh();
        for chute in 0..3 {
            let doomed = locked::doomed::<V, TURNED>(&self.cells, chute, false);
            for third in 0..3 {
                let unit = if TURNED {
                    (third, chute)
                } else {
                    (chute, third)
                };
                let cells = self.read::<BOXES>(unit);
                let mut left = cells;
                unroll!(k in 0..9 {
                    let line = if TURNED { k % 3 } else { k / 3 };
                    left[k] = cells[k].without(doomed[line][third]);
                });
                self.write::<BOXES>(unit, cells, hidden_singles(left));
            }
        }
    }

    /// Brings all candidates up to date, and returns their union.
    #[inline(always)]
    fn refresh(&mut self) -> V {
        let mut left = V::splat(0);
        for band in 0..3 {
            for line in 0..3 {
                let cells = self.read::<ROWS>((band, line));
                unroll!(k in 0..9 {
                    self.cells[27 * band + 9 * line + k] = cells[k];
                    left = left | cells[k];
                });
            }
        }
        left
    }

    /// The lanes with an empty cell. It needs the clues to be in `placed`.
    #[inline(always)]
    fn unfinished(&self) -> u32 {
        let mut everywhere = V::splat(ALL_DIGITS);
        unroll!(block in 0..9 { everywhere = everywhere & self.placed[BOXES][block] });
        nonzero_lanes(everywhere ^ V::splat(ALL_DIGITS))
    }

    /// The lanes that have made progress since the last call.
    #[inline(always)]
    fn take_progress(&mut self) -> u32 {
        nonzero_lanes(std::mem::replace(&mut self.progress, V::splat(0)))
    }

    /// Tries each cheap rung up to `limit` once, and returns what is not zero in the lanes that are unsolved.
    #[inline(always)]
    fn round(&mut self, limit: Technique, is_alone: bool, singles_are_stuck: bool) -> V {
        if !singles_are_stuck {
            // Boxes give the most for the least, and a lone puzzle keeps no other waiting.
            let mut has_advanced = false;
            loop {
                self.sweep::<BOXES>(limit >= Technique::NakedSingle);
                if !is_alone || self.take_progress() == 0 {
                    break;
                }
                has_advanced = true;
            }
            if has_advanced && nonzero_lanes(self.refresh()) == 0 {
                return V::splat(0);
            }
            self.sweep::<ROWS>(false);
            self.sweep::<COLUMNS>(false);
            if is_alone && nonzero_lanes(self.progress) != 0 {
                return V::splat(ALL_DIGITS);
            }
        }
        if (Technique::DirectPointing..Technique::Pointing).contains(&limit) {
            self.point_directly::<false>();
            self.point_directly::<true>();
        }
        let left = self.refresh();
        if limit >= Technique::Pointing {
            let claiming = limit >= Technique::Claiming;
            let in_rows = locked::remove::<V, false>(&mut self.cells, claiming);
            let in_columns = locked::remove::<V, true>(&mut self.cells, claiming);
            self.progress = self.progress | in_rows | in_columns;
        }
        left
    }
}

/// For each cell of a unit, the candidate that no other has.
#[inline(always)]
fn hidden_singles<V: Lanes>(mut cells: [V; 9]) -> [V; 9] {
    let mut places = Counter::<V, 2>::new();
    unroll!(k in 0..9 { places.add(cells[k]) });
    unroll!(k in 0..9 { cells[k] = cells[k].without(places.more_than(1)) });
    cells
}

/// Uses last cells and hidden singles in boxes, and returns the puzzles that they do not solve.
pub(super) struct Opening<'a>(pub(super) &'a [Grid]);

impl Task for Opening<'_> {
    type Output = Vec<Marks>;

    #[inline(always)]
    fn run<V: Bytes>(self) -> Vec<Marks> {
        let mut unsolved = Vec::new();
        let mut filling = Filling::<V>::new();
        let mut lanes = [Marks::FULL; MAX_LANES];
        let in_order: [usize; MAX_LANES] = std::array::from_fn(|lane| lane);
        for (number, grids) in self.0.chunks(V::LANES).enumerate() {
            load_grids(grids, &in_order[..grids.len()], &mut filling.cells);
            filling.place_clues();
            loop {
                filling.sweep::<BOXES>(false);
                let unfinished = filling.unfinished();
                if filling.take_progress() & unfinished != 0 {
                    continue;
                }
                if unfinished == 0 {
                    break;
                }
                filling.fill_last_cells::<ROWS>();
                filling.fill_last_cells::<COLUMNS>();
                if filling.take_progress() == 0 {
                    store(&filling.cells, &mut lanes, &in_order);
                    for lane in ones(unfinished).filter(|&lane| lane < grids.len()) {
                        lanes[lane].index = number * V::LANES + lane;
                        unsolved.push(lanes[lane]);
                    }
                    break;
                }
            }
        }
        unsolved
    }
}

/// Repeats the cheap rungs up to `limit`. It leaves a few puzzles [`PassEffect::Advanced`] and unfinished
/// rather than let them keep the other lanes waiting.
pub(super) struct Singles<'a> {
    pub(super) puzzles: &'a mut [Marks],
    pub(super) picked: &'a [usize],
    pub(super) limit: Technique,
    /// Whether no puzzle has a single to begin with.
    pub(super) are_stuck: bool,
}

impl Task for Singles<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Bytes>(self) {
        let mut filling = Filling::<V>::new();
        for picked in self.picked.chunks(V::LANES) {
            load(self.puzzles, picked, &mut filling.cells);
            filling.placed = [[V::splat(0); 9]; 3];
            let most_stragglers = picked.len() as u32 * 5 / 8;
            let mut unsolved;
            let mut busy;
            let mut are_stuck = self.are_stuck;
            loop {
                unsolved = nonzero_lanes(filling.round(self.limit, picked.len() == 1, are_stuck));
                are_stuck = false;
                busy = filling.take_progress() & unsolved;
                if busy.count_ones() <= most_stragglers {
                    break;
                }
            }
            store(&filling.cells, self.puzzles, picked);
            for (lane, &slot) in picked.iter().enumerate() {
                self.puzzles[slot].outcome = if unsolved >> lane & 1 == 0 {
                    PassEffect::Solved
                } else {
                    PassEffect::advanced_if(busy >> lane & 1 == 1)
                };
            }
        }
    }
}
