//! Finds each puzzle's hardest rung without climbing one step at a time.
//!
//! Up to XYZ-wings, progress never spoils a deduction: what a rung finds now, it or a lower rung also
//! finds later. So the rungs up to any limit end at the same candidates in whatever order they are
//! used, and the rating is the lowest limit that solves the puzzle. That is found by bisection, in
//! which many puzzles try the same limit and so can share a vector.
//!
//! Two places do depend on order, and there the steps are taken as the definition has them: grouped
//! links are tried before the cheaper XY-wing, and a unique loop vanishes when it loses a candidate.

use std::ops::Range;

use super::bitboards::UNIT_CELLS;
use super::board::{Marks, PADDED_CELLS, PassEffect};
use super::links::Links;
use super::loops::Loops;
use super::scale::{Rung, Technique, Technique::*};
use super::sets::{SetSizes, Sets};
use super::singles::{Opening, Singles};
use super::wings::Wings;
use crate::simd::{Kernel, MAX_LANES};
use crate::sudoku::grid::Grid;

/// Every limit, in the order tried. The order changes only the speed: this one takes little work both on
/// minimal puzzles and on an even mix of ratings.
const LIMITS: [Technique; 17] = [
    HiddenSingleInLine,
    HiddenPair,
    XyzWing,
    Claiming,
    HiddenTriple,
    NakedSingle,
    DirectHiddenTriple,
    DirectPointing,
    DirectHiddenPair,
    Pointing,
    NakedPair,
    XWing,
    NakedTriple,
    Swordfish,
    TurbotFish,
    Skyscraper,
    GroupedTurbotFish,
];

/// A lone puzzle shares no vector, so it tries the commonest limits from the lowest, each going on from the last.
const FIRST_LIMITS_ALONE: [Technique; 5] = [
    HiddenSingleInLine,
    DirectPointing,
    DirectHiddenPair,
    DirectHiddenTriple,
    Pointing,
];

/// The hardest rung of each proper puzzle, up to the hidden quad.
pub(super) fn hardest_rungs(kernel: Kernel, puzzles: &[Grid], solutions: &[Grid]) -> Vec<Rung> {
    let mut ladder = Ladder::open(kernel, puzzles, solutions);
    if ladder.puzzles.is_empty() {
        return ladder.hardest;
    }
    let mut doubts = vec![HiddenSingleInBox..Beyond; ladder.puzzles.len()];
    let first = FIRST_LIMITS_ALONE
        .into_iter()
        .filter(|_| puzzles.len() == 1);
    for limit in first.chain(LIMITS) {
        ladder.narrow(&mut doubts, limit);
    }
    ladder.settle(&doubts);
    ladder.hardest
}

/// Uses all the rungs up to the hidden quad. Wherever they are stuck, `step` gets a puzzle's index and
/// its candidates. It removes some and says true, or else gives the puzzle up.
pub(super) fn solve_with(
    kernel: Kernel,
    puzzles: &[Grid],
    solutions: &[Grid],
    step: &mut dyn FnMut(usize, &mut [u16; 81]) -> bool,
) {
    let mut ladder = Ladder::open(kernel, puzzles, solutions);
    let mut picked: Vec<usize> = (0..ladder.puzzles.len()).collect();
    while !picked.is_empty() {
        let unsolved = ladder.exhaust(picked, XyzWing);
        picked = ladder.climb_from_loops(unsolved);
        picked.retain(|&slot| {
            let Marks { cells, index, .. } = &mut ladder.puzzles[slot];
            step(
                *index,
                cells.first_chunk_mut().expect("81 cells and padding"),
            )
        });
    }
}

/// The hardest rung of a puzzle, if the [`Opening`] solves it.
fn opening_rung(puzzle: &Grid) -> Rung {
    /// Each last cell completes one of the 27 units.
    const FEWEST_CLUES: usize = 81 - 27;
    if puzzle.clues() < FEWEST_CLUES {
        return HiddenSingleInBox.into();
    }
    let mut empty = !puzzle.clue_cells().0 & ((1 << 81) - 1);
    while empty != 0 {
        let before = empty;
        for unit in UNIT_CELLS {
            if (empty & unit).is_power_of_two() {
                empty &= !unit;
            }
        }
        if empty == before {
            return HiddenSingleInBox.into();
        }
    }
    LastCell.into()
}

/// One trip through some puzzles.
#[derive(Clone, Copy)]
enum Pass {
    Singles(Technique),
    Links(Technique),
    Wings(Technique),
    Sets(SetSizes),
    Loops,
}

impl Pass {
    /// The hardest rung below unique rectangles that a pass of this kind may use.
    fn hardest(self) -> Technique {
        match self {
            Self::Singles(_) => Claiming,
            Self::Sets(_) => HiddenTriple,
            Self::Links(_) => GroupedTurbotFish,
            Self::Wings(_) | Self::Loops => XyzWing,
        }
    }
}

/// The passes that cover the rungs up to `limit`, from the cheapest.
fn passes_up_to(limit: Technique) -> Vec<Pass> {
    let mut passes = vec![Pass::Singles(limit)];
    if limit >= Skyscraper {
        passes.push(Pass::Links(limit));
    }
    if limit >= DirectHiddenPair {
        passes.push(Pass::Sets(SetSizes::up_to(limit)));
    }
    if limit >= XyWing {
        passes.push(Pass::Wings(limit));
    }
    passes
}

/// Takes whole vectors of puzzles from the first queue that has any, or else all of the first that
/// is not empty. Returns that queue's position with them.
fn next_turn(queues: &mut [Vec<usize>]) -> Option<(usize, Vec<usize>)> {
    if let Some(turn) = queues.iter().position(|queue| queue.len() >= MAX_LANES) {
        let spare = queues[turn].len() % MAX_LANES;
        return Some((turn, queues[turn].split_off(spare)));
    }
    let turn = queues.iter().position(|queue| !queue.is_empty())?;
    Some((turn, std::mem::take(&mut queues[turn])))
}

struct Ladder<'a> {
    kernel: Kernel,
    solutions: &'a [Grid],
    /// The puzzles that the opening left. The methods pick some of them by their slots here.
    puzzles: Vec<Marks>,
    /// Their candidates before a limit was tried.
    saved: Vec<[u16; PADDED_CELLS]>,
    /// Whether the puzzles of the next pass of singles have none to begin with.
    singles_are_stuck: bool,
    /// For the whole batch.
    hardest: Vec<Rung>,
}

impl<'a> Ladder<'a> {
    fn open(kernel: Kernel, puzzles: &[Grid], solutions: &'a [Grid]) -> Self {
        Self {
            kernel,
            solutions,
            puzzles: kernel.run(Opening(puzzles)),
            saved: Vec::new(),
            singles_are_stuck: false,
            hardest: puzzles.iter().map(opening_rung).collect(),
        }
    }

    /// Tries `limit` on the puzzles for which it is in doubt. Each is stuck at the limit that starts
    /// its range, and is solved by the one that ends it.
    fn narrow(&mut self, doubts: &mut [Range<Technique>], limit: Technique) {
        let picked: Vec<usize> = (0..doubts.len())
            .filter(|&slot| doubts[slot].start < limit && limit < doubts[slot].end)
            .collect();
        if picked.is_empty() {
            return;
        }
        self.saved.clear();
        for &slot in &picked {
            self.saved.push(self.puzzles[slot].cells);
            self.puzzles[slot].hardest_used = Pass::Singles(limit).hardest();
        }
        // That limit adds nothing to the singles, which are then stuck already.
        let skips_singles = limit == DirectHiddenPair
            && picked
                .iter()
                .all(|&slot| doubts[slot].start == DirectPointing);
        let hardest_single = if limit >= NakedSingle {
            NakedSingle
        } else {
            HiddenSingleInLine
        };
        self.singles_are_stuck = !skips_singles
            && picked
                .iter()
                .all(|&slot| doubts[slot].start >= hardest_single);
        self.exhaust_from(usize::from(skips_singles), picked.clone(), limit);
        for (&slot, cells) in picked.iter().zip(&self.saved) {
            let puzzle = &mut self.puzzles[slot];
            if puzzle.outcome == PassEffect::Solved {
                puzzle.cells = *cells;
                doubts[slot].end = puzzle.hardest_used.min(limit);
            } else {
                doubts[slot].start = limit;
            }
        }
    }

    /// Rates each puzzle, once no limit is in doubt.
    fn settle(&mut self, doubts: &[Range<Technique>]) {
        let mut at_xy_wings = Vec::new();
        let mut at_loops = Vec::new();
        for (slot, doubt) in doubts.iter().enumerate() {
            match doubt.end {
                GroupedTurbotFish => at_xy_wings.push(slot),
                Beyond => at_loops.push(slot),
                technique => self.raise(&[slot], technique),
            }
        }
        self.climb_to_xy_wings(at_xy_wings);
        let stuck = self.climb_from_loops(at_loops);
        self.raise(&stuck, Beyond);
    }

    /// Rates puzzles that need grouped links or XY-wings, and nothing harder.
    fn climb_to_xy_wings(&mut self, mut picked: Vec<usize>) {
        self.raise(&picked, XyWing);
        while !picked.is_empty() {
            let mut grouped = Vec::new();
            self.sift(Pass::Links(GroupedTurbotFish), &mut picked, &mut grouped);
            self.raise(&grouped, GroupedTurbotFish);
            let mut advanced = Vec::new();
            self.sift(Pass::Wings(XyWing), &mut picked, &mut advanced);
            picked = self.exhaust(advanced, TurbotFish);
        }
    }

    /// Rates puzzles that are stuck below unique rectangles. Returns those that stay stuck.
    fn climb_from_loops(&mut self, mut picked: Vec<usize>) -> Vec<usize> {
        let mut stuck = Vec::new();
        while !picked.is_empty() {
            let mut advanced = Vec::new();
            self.sift(Pass::Loops, &mut picked, &mut advanced);
            stuck.extend(picked.extract_if(.., |slot| !self.puzzles[*slot].has_larger_set));
            for quad in [NakedQuad, Jellyfish, HiddenQuad] {
                let known = advanced.len();
                self.sift(
                    Pass::Sets(SetSizes::of_quad(quad)),
                    &mut picked,
                    &mut advanced,
                );
                self.raise(&advanced[known..], quad);
            }
            stuck.append(&mut picked);
            picked = self.exhaust(advanced, XyzWing);
        }
        stuck
    }

    /// Uses the rungs up to `limit` for as long as they make progress. Returns the unsolved puzzles.
    fn exhaust(&mut self, picked: Vec<usize>, limit: Technique) -> Vec<usize> {
        self.exhaust_from(0, picked, limit)
    }

    fn exhaust_from(
        &mut self,
        first_pass: usize,
        picked: Vec<usize>,
        limit: Technique,
    ) -> Vec<usize> {
        let passes = passes_up_to(limit);
        // A puzzle moves to the next queue when it is stuck, and back to the first when it advances.
        let mut queues = vec![Vec::new(); passes.len()];
        queues[first_pass] = picked;
        let mut stuck = Vec::new();
        while let Some((turn, mut picked)) = next_turn(&mut queues) {
            let known = queues[0].len();
            self.sift(passes[turn], &mut picked, &mut queues[0]);
            let reach = passes[turn].hardest();
            for &slot in &queues[0][known..] {
                let used = &mut self.puzzles[slot].hardest_used;
                *used = reach.max(*used);
            }
            queues
                .get_mut(turn + 1)
                .unwrap_or(&mut stuck)
                .append(&mut picked);
        }
        stuck
    }

    /// Runs a pass. It keeps the stuck puzzles, moves those that advanced, and drops the solved ones.
    fn sift(&mut self, pass: Pass, picked: &mut Vec<usize>, advanced: &mut Vec<usize>) {
        if picked.is_empty() {
            return;
        }
        let puzzles = &mut self.puzzles;
        match pass {
            Pass::Singles(limit) => self.kernel.run(Singles {
                puzzles,
                picked,
                limit,
                are_stuck: std::mem::take(&mut self.singles_are_stuck),
            }),
            Pass::Links(limit) => self.kernel.run(Links {
                puzzles,
                picked,
                limit,
            }),
            Pass::Wings(limit) => self.kernel.run(Wings {
                puzzles,
                picked,
                limit,
            }),
            Pass::Sets(sizes) => self.kernel.run(Sets {
                puzzles,
                picked,
                solutions: self.solutions,
                sizes,
            }),
            Pass::Loops => self.kernel.run(Loops {
                puzzles,
                picked,
                hardest: &mut self.hardest,
            }),
        }
        // Outcomes are unpredictable, so each slot is written to both lists and counted in one.
        let mut moved = advanced.len();
        let mut kept = 0;
        advanced.resize(moved + picked.len(), 0);
        for position in 0..picked.len() {
            let slot = picked[position];
            advanced[moved] = slot;
            picked[kept] = slot;
            moved += usize::from(puzzles[slot].outcome == PassEffect::Advanced);
            kept += usize::from(puzzles[slot].outcome == PassEffect::Stuck);
        }
        advanced.truncate(moved);
        picked.truncate(kept);
    }

    fn raise(&mut self, picked: &[usize], technique: Technique) {
        for &slot in picked {
            let hardest = &mut self.hardest[self.puzzles[slot].index];
            *hardest = Rung::from(technique).max(*hardest);
        }
    }
}
