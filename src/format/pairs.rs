//! Tells whether a file's solutions follow their puzzles, as lines or grids of their own.

use super::Layout;
use super::classify::{Classifier, Fill};
use crate::text::characters;

/// The counts of puzzles and full grids are about equal if they differ by one part in this many.
const ABOUT_EQUAL: usize = 4;

/// What a sample shows of the order of a file's boards.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pairing {
    classifier: Classifier,
    /// Whether a full grid after a puzzle is its solution even without a label.
    pub(super) alternates: bool,
    /// Whether some puzzles are nearly full. If none is, such a board is a damaged solution.
    has_nearly_full_puzzles: bool,
}

impl Pairing {
    pub(super) fn by_labels(classifier: Classifier) -> Self {
        Self {
            classifier,
            alternates: false,
            has_nearly_full_puzzles: false,
        }
    }

    /// Takes the cells of the first boards that have no solution beside them.
    pub(super) fn detect(classifier: Classifier, boards: &[Vec<u8>]) -> Self {
        let fills: Vec<_> = boards
            .iter()
            .map(|b| classifier.classify(b).fill())
            .collect();
        let mut pairing = Self::by_labels(classifier);
        let mut agreeing = 0;
        for index in 1..boards.len() {
            let before = fills[index - 1];
            let is_pair = fills[index] == Some(Fill::Full) && before != Some(Fill::Full);
            if is_pair && mostly_agrees(&boards[index - 1], &boards[index]) {
                agreeing += 1;
                pairing.has_nearly_full_puzzles |= before == Some(Fill::NearlyFull);
            }
        }
        let full = boards.iter().filter(|b| pairing.may_be_solution(b)).count();
        pairing.alternates = is_about_half(full, boards.len()) && 2 * agreeing >= full;
        pairing
    }

    /// Whether a board is full enough to be a solution, sound or damaged.
    pub(super) fn may_be_solution(self, cells: &[u8]) -> bool {
        match self.classifier.classify(cells).fill() {
            Some(Fill::Full) => true,
            Some(Fill::NearlyFull) => !self.has_nearly_full_puzzles,
            _ => false,
        }
    }

    /// Says how the boards are paired, or warns of full grids that look like solutions and are not
    /// taken for them. `labelled` says that a label has made a pair.
    pub(super) fn describe(self, boards: &[Vec<u8>], labelled: bool, layout: &mut Layout) {
        let full = boards.iter().filter(|b| self.may_be_solution(b)).count();
        if self.alternates || labelled {
            layout.describe("solutions after their puzzles");
            layout.has_solutions = true;
        } else if is_about_half(full, boards.len()) {
            layout.ambiguity = Some(
                "about half of its entries are full grids; they are checked as puzzles, \
                 not as solutions, since they do not solve the puzzles before them"
                    .into(),
            );
        }
    }
}

fn is_about_half(full: usize, all: usize) -> bool {
    full > 0 && ABOUT_EQUAL * full.abs_diff(all - full) <= full
}

/// Whether a full grid keeps most of a puzzle's clues. An unrelated one keeps about one in nine.
fn mostly_agrees(puzzle: &[u8], solution: &[u8]) -> bool {
    let mut clues = 0;
    let mut kept = 0;
    for (clue, digit) in characters(puzzle).zip(characters(solution)) {
        if !".0_-*?xX".contains(clue) {
            clues += 1;
            kept += usize::from(clue == digit);
        }
    }
    2 * kept > clues
}
