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
use super::board::{Marks, Outcome};
use super::links::Links;
use super::loops::Loops;
use super::scale::{Rung, Technique, Technique::*};
use super::sets::{Sets, Sizes};
use super::singles::{Opening, Singles};
use super::wings::Wings;
use crate::simd::Kernel;
use crate::sudoku::grid::Grid;

/// The limits to try: the first that is still in doubt goes next. The order changes only the speed.
const LIMITS: [Technique; 17] = [
    HiddenSingleInLine,
    XyzWing,
    NakedSingle,
    DirectPointing,
    DirectHiddenPair,
    HiddenTriple,
    Claiming,
    Pointing,
    DirectHiddenTriple,
    HiddenPair,
    NakedPair,
    XWing,
    NakedTriple,
    Swordfish,
    TurbotFish,
    Skyscraper,
    GroupedTurbotFish,
];

/// The hardest rung of each proper puzzle.
pub(super) fn hardest_rungs(kernel: Kernel, puzzles: &[Grid], solutions: &[Grid]) -> Vec<Rung> {
    let mut ladder = Ladder {
        kernel,
        solutions,
        hardest: puzzles.iter().map(opening_rung).collect(),
    };
    let unsolved = kernel.run(Opening(puzzles));
    ladder.bisect(unsolved, HiddenSingleInBox..Beyond);
    ladder.hardest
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
    Sets(Sizes),
    Loops,
}

struct Ladder<'a> {
    kernel: Kernel,
    solutions: &'a [Grid],
    hardest: Vec<Rung>,
}

impl Ladder<'_> {
    /// Rates puzzles that are stuck at the limit `doubt.start`, and that `doubt.end` solves.
    fn bisect(&mut self, mut puzzles: Vec<Marks>, doubt: Range<Technique>) {
        if puzzles.is_empty() {
            return;
        }
        let next = LIMITS
            .into_iter()
            .find(|&limit| doubt.start < limit && limit < doubt.end);
        let Some(limit) = next else {
            return match doubt.end {
                Beyond => self.climb_from_loops(puzzles),
                GroupedTurbotFish => self.climb_to_xy_wings(puzzles),
                technique => self.raise(&puzzles, technique),
            };
        };
        let stuck = self.exhaust(puzzles.clone(), limit);
        let mut is_stuck = vec![false; self.hardest.len()];
        for puzzle in &stuck {
            is_stuck[puzzle.index] = true;
        }
        puzzles.retain(|puzzle| !is_stuck[puzzle.index]);
        self.bisect(puzzles, doubt.start..limit);
        self.bisect(stuck, limit..doubt.end);
    }

    /// Rates puzzles that need grouped links or XY-wings, and nothing harder.
    fn climb_to_xy_wings(&mut self, mut puzzles: Vec<Marks>) {
        self.raise(&puzzles, XyWing);
        while !puzzles.is_empty() {
            let mut grouped = Vec::new();
            self.sift(Pass::Links(GroupedTurbotFish), &mut puzzles, &mut grouped);
            self.raise(&grouped, GroupedTurbotFish);
            let mut advanced = Vec::new();
            self.sift(Pass::Wings(XyWing), &mut puzzles, &mut advanced);
            puzzles = self.exhaust(advanced, TurbotFish);
        }
    }

    /// Rates puzzles that are stuck below unique rectangles.
    fn climb_from_loops(&mut self, mut puzzles: Vec<Marks>) {
        while !puzzles.is_empty() {
            let mut advanced = Vec::new();
            self.sift(Pass::Loops, &mut puzzles, &mut advanced);
            for puzzle in puzzles.iter().filter(|puzzle| !puzzle.has_larger_set) {
                self.hardest[puzzle.index] = Beyond.into();
            }
            puzzles.retain(|puzzle| puzzle.has_larger_set);
            for quad in [NakedQuad, Jellyfish, HiddenQuad] {
                let known = advanced.len();
                self.sift(Pass::Sets(Sizes::of_quad(quad)), &mut puzzles, &mut advanced);
                self.raise(&advanced[known..], quad);
            }
            self.raise(&puzzles, Beyond);
            puzzles = self.exhaust(advanced, XyzWing);
        }
    }

    /// Uses the rungs up to `limit` for as long as they make progress. Returns the unsolved puzzles.
    fn exhaust(&mut self, mut puzzles: Vec<Marks>, limit: Technique) -> Vec<Marks> {
        let costly = [
            (Skyscraper, Pass::Links(limit)),
            (XyWing, Pass::Wings(limit)),
            (DirectHiddenPair, Pass::Sets(Sizes::up_to(limit))),
        ];
        let mut stuck = Vec::new();
        let mut waiting = Vec::new();
        let mut advanced = Vec::new();
        while !puzzles.is_empty() {
            while !puzzles.is_empty() {
                self.sift(Pass::Singles(limit), &mut puzzles, &mut advanced);
                waiting.append(&mut puzzles);
                std::mem::swap(&mut puzzles, &mut advanced);
            }
            for (lowest, pass) in costly {
                if limit >= lowest {
                    self.sift(pass, &mut waiting, &mut puzzles);
                }
            }
            stuck.append(&mut waiting);
        }
        stuck
    }

    /// Runs a pass. It keeps the stuck puzzles, moves those that advanced, and drops the solved ones.
    fn sift(&mut self, pass: Pass, puzzles: &mut Vec<Marks>, advanced: &mut Vec<Marks>) {
        if puzzles.is_empty() {
            return;
        }
        match pass {
            Pass::Singles(limit) => self.kernel.run(Singles { puzzles, limit }),
            Pass::Links(limit) => self.kernel.run(Links { puzzles, limit }),
            Pass::Wings(limit) => self.kernel.run(Wings { puzzles, limit }),
            Pass::Sets(sizes) => self.kernel.run(Sets {
                puzzles,
                solutions: self.solutions,
                sizes,
            }),
            Pass::Loops => self.kernel.run(Loops {
                puzzles,
                hardest: &mut self.hardest,
            }),
        }
        puzzles.retain(|puzzle| {
            if puzzle.outcome == Outcome::Advanced {
                advanced.push(*puzzle);
            }
            puzzle.outcome == Outcome::Stuck
        });
    }

    fn raise(&mut self, puzzles: &[Marks], technique: Technique) {
        for puzzle in puzzles {
            let hardest = &mut self.hardest[puzzle.index];
            *hardest = Rung::from(technique).max(*hardest);
        }
    }
}
