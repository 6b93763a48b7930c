//! Naked and hidden sets of every size at once, found with the help of the solution.
//!
//! In a unit, let a cell lead to each cell whose true digit it has as a candidate. The cells that one
//! cell reaches form a naked set, and the cells that reach it form a hidden set. Some set removes a
//! candidate exactly when there is no way back along that step. So one transitive closure replaces
//! the search through all subsets, and the sizes of those two sets say which rung it takes.

use super::board::{
    Counter, DigitSets, Marks, if_zero, load, load_grids, nonzero_lanes, remove_and_store,
};
use super::fish::{self, LARGEST_SET};
use super::scale::Technique;
use crate::simd::{Bytes, Lanes, MAX_LANES, Task, ones, unroll};
use crate::sudoku::grid::{Grid, UNITS};

/// The largest pattern of each kind that may be used, or 0 for none.
#[derive(Clone, Copy, Default)]
pub(super) struct SetSizes {
    direct: usize,
    naked: usize,
    hidden: usize,
    fish: usize,
}

impl SetSizes {
    /// Those of `limit` and all lower rungs.
    pub(super) fn up_to(limit: Technique) -> Self {
        use Technique::*;
        Self {
            direct: largest(limit, &[DirectHiddenPair, DirectHiddenTriple]),
            naked: largest(limit, &[NakedPair, NakedTriple]),
            hidden: largest(limit, &[HiddenPair, HiddenTriple]),
            fish: largest(limit, &[XWing, Swordfish]),
        }
    }

    /// Those of one of the three rungs for patterns of four.
    pub(super) fn of_quad(technique: Technique) -> Self {
        let mut sizes = Self::default();
        match technique {
            Technique::NakedQuad => sizes.naked = LARGEST_SET,
            Technique::HiddenQuad => sizes.hidden = LARGEST_SET,
            _ => sizes.fish = LARGEST_SET,
        }
        sizes
    }
}

/// The size that `limit` allows, given the rungs for a pair and a triple.
fn largest(limit: Technique, rungs: &[Technique; 2]) -> usize {
    if limit >= rungs[1] {
        3
    } else if limit >= rungs[0] {
        2
    } else {
        0
    }
}

/// Applies all the sets and fish of the given sizes, once.
pub(super) struct Sets<'a> {
    pub(super) puzzles: &'a mut [Marks],
    pub(super) picked: &'a [usize],
    pub(super) solutions: &'a [Grid],
    pub(super) sizes: SetSizes,
}

impl Task for Sets<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Bytes>(self) {
        if let ([slot], 0) = (self.picked, self.sizes.fish) {
            let puzzle = &mut self.puzzles[*slot];
            let (doomed, removable) =
                search_alone::<V>(puzzle, &self.solutions[puzzle.index], self.sizes);
            puzzle.has_larger_set = removable != 0;
            return puzzle.remove(&doomed);
        }
        let mut board = [V::splat(0); 81];
        let mut solution = [V::splat(0); 81];
        let mut indices = [0; MAX_LANES];
        let sizes = self.sizes;
        for picked in self.picked.chunks(V::LANES) {
            load(self.puzzles, picked, &mut board);
            for (lane, &slot) in picked.iter().enumerate() {
                indices[lane] = self.puzzles[slot].index;
            }
            load_grids(self.solutions, &indices[..picked.len()], &mut solution);
            let mut doomed = [V::splat(0); 81];
            let mut removable = V::splat(0);
            if let [slot] = *picked {
                let puzzle = &self.puzzles[slot];
                let (lost, digits) =
                    search_alone::<V>(puzzle, &self.solutions[puzzle.index], sizes);
                for cell in 0..81 {
                    doomed[cell] = V::splat(lost[cell]);
                }
                removable = V::splat(digits);
            } else if sizes.direct + sizes.naked + sizes.hidden > 0 {
                for unit in &UNITS {
                    removable =
                        removable | search_unit(&board, &solution, unit, sizes, &mut doomed);
                }
            }
            if sizes.fish > 0 {
                removable = removable | fish::search(&board, &solution, sizes.fish, &mut doomed);
            }
            remove_and_store(&mut board, &doomed, self.puzzles, picked);
            let removable = nonzero_lanes(removable);
            for (lane, &slot) in picked.iter().enumerate() {
                self.puzzles[slot].has_larger_set = removable >> lane & 1 == 1;
            }
        }
    }
}

/// Adds to `doomed` what the unit's sets remove. Returns the digits that sets of any size would.
#[inline(always)]
fn search_unit<V: Lanes>(
    board: &DigitSets<V>,
    solution: &DigitSets<V>,
    unit: &[u8; 9],
    sizes: SetSizes,
    doomed: &mut DigitSets<V>,
) -> V {
    let mut cells = [V::splat(0); 9];
    let mut truth = [V::splat(0); 9];
    unroll!(k in 0..9 {
        cells[k] = board[usize::from(unit[k])];
        truth[k] = solution[usize::from(unit[k])];
    });
    let (lost, removable) = search(cells, &truth, sizes);
    if let Some(lost) = lost {
        unroll!(k in 0..9 { doomed[usize::from(unit[k])] = doomed[usize::from(unit[k])] | lost[k] });
    }
    removable
}

/// The same for all units of a lone puzzle, with a unit in each lane.
#[inline(always)]
fn search_alone<V: Lanes>(puzzle: &Marks, solution: &Grid, sizes: SetSizes) -> ([u16; 81], u16) {
    let mut doomed = [0; 81];
    let mut removable = 0;
    if sizes.direct + sizes.naked + sizes.hidden == 0 {
        return (doomed, removable);
    }
    let true_digits = solution.digits().map(|digit| 1 << digit >> 1);
    for units in UNITS.chunks(V::LANES) {
        let mut candidates = [[0; MAX_LANES]; 9];
        let mut digits = [[0; MAX_LANES]; 9];
        for (lane, unit) in units.iter().enumerate() {
            unroll!(k in 0..9 {
                candidates[k][lane] = puzzle.cells[usize::from(unit[k])];
                digits[k][lane] = true_digits[usize::from(unit[k])];
            });
        }
        let mut cells = [V::splat(0); 9];
        let mut truth = [V::splat(0); 9];
        unroll!(k in 0..9 {
            cells[k] = V::from_array(&candidates[k]);
            truth[k] = V::from_array(&digits[k]);
        });
        let (Some(lost), digits) = search(cells, &truth, sizes) else {
            continue;
        };
        removable = digits
            .to_array()
            .iter()
            .fold(removable, |all, lane| all | lane);
        for k in 0..9 {
            let lost = lost[k] & cells[k];
            let lanes = lost.to_array();
            for lane in ones(nonzero_lanes(lost)) {
                doomed[usize::from(units[lane][k])] |= lanes[lane];
            }
        }
    }
    (doomed, removable)
}

/// What each cell of a unit loses, unless no set removes anything; and the digits that sets of any size would.
#[inline(always)]
fn search<V: Lanes>(cells: [V; 9], truth: &[V; 9], sizes: SetSizes) -> (Option<[V; 9]>, V) {
    let reach = reach(cells, truth);
    let cycles = cycles(&reach, truth);
    let mut removable = V::splat(0);
    unroll!(k in 0..9 { removable = removable | cells[k].without(cycles[k]) });
    if nonzero_lanes(removable) == 0 {
        return (None, removable);
    }

    let mut reached_from = Counter::<V, { LARGEST_SET + 1 }>::new();
    let mut in_naked_set = V::splat(0);
    let mut on_no_cycle = V::splat(0);
    unroll!(k in 0..9 {
        reached_from.add(reach[k]);
        let too_large = reach[k].count_ones().exceeds(V::splat(sizes.naked as u16));
        in_naked_set = in_naked_set | reach[k].without(too_large);
        on_no_cycle = on_no_cycle | (truth[k] & cycles[k].equals(truth[k]));
    });
    // Such a digit has one place outside a hidden set. The next sweep finds it there, alone.
    let left_single = on_no_cycle.without(reached_from.more_than(sizes.direct + 1));
    let in_no_hidden_set = reached_from.more_than(sizes.hidden);
    let mut lost = cells;
    unroll!(k in 0..9 {
        let in_hidden_set = if_zero(truth[k] & in_no_hidden_set);
        lost[k] = (in_naked_set | left_single | in_hidden_set).without(cycles[k]);
    });
    (Some(lost), removable)
}

/// For each cell, the true digits of the cells that it reaches: Warshall's algorithm.
#[inline(always)]
fn reach<V: Lanes>(mut reach: [V; 9], truth: &[V; 9]) -> [V; 9] {
    unroll!(via in 0..9 {
        unroll!(k in 0..9 {
            if k != via {
                reach[k] = reach[k] | reach[via].without(if_zero(reach[k] & truth[via]));
            }
        });
    });
    reach
}

/// For each cell, the true digits of the cells that it both reaches and is reached from.
#[inline(always)]
fn cycles<V: Lanes>(reach: &[V; 9], truth: &[V; 9]) -> [V; 9] {
    let mut cycles = *truth;
    unroll!(a in 0..9 {
        unroll!(b in 0..9 {
            if a < b {
                let mutual = reach[a].equals(reach[b]);
                cycles[a] = cycles[a] | (mutual & truth[b]);
                cycles[b] = cycles[b] | (mutual & truth[a]);
            }
        });
    });
    cycles
}
