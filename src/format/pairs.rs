//! Pairs a puzzle with a solution that follows it, as a line or a grid of its own.

use super::classify::{Classifier, Fill, keeps_most_clues};
use super::{Fields, Layout};

/// The counts of puzzles and full grids are about equal if they differ by one part in this many.
const ABOUT_EQUAL: usize = 4;

/// What a sample shows of the order of a file's boards.
#[derive(Clone, Copy, Debug, PartialEq)]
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

    /// Takes a file's first entries as [`Self::by_labels`] pairs them, and says in `layout` what it
    /// found. `has_labels` says that a label has made a pair.
    pub(super) fn detect(
        classifier: Classifier,
        entries: &[Fields<'_>],
        has_labels: bool,
        layout: &mut Layout,
    ) -> Self {
        // A solver's remarks between the boards are invalid entries, but break no pattern.
        let unpaired = entries.iter().filter(|fields| fields.solution.is_none());
        let boards: Vec<_> = unpaired
            .filter(|fields| classifier.classify(&fields.puzzle.cells).may_be_board())
            .collect();
        let mut pairing = Self::by_labels(classifier);
        let mut agreeing = 0;
        for pair in boards.windows(2) {
            let [puzzle, grid] = [0, 1].map(|index| &pair[index].puzzle.cells);
            let fill = classifier.classify(puzzle).fill();
            if fill != Some(Fill::Full)
                && classifier.classify(grid).is_full()
                && keeps_most_clues(puzzle, grid)
            {
                agreeing += 1;
                pairing.has_nearly_full_puzzles |= fill == Some(Fill::NearlyFull);
            }
        }
        let full = boards
            .iter()
            .filter(|board| pairing.may_be_solution(board))
            .count();
        let is_about_half = full > 0 && ABOUT_EQUAL * full.abs_diff(boards.len() - full) <= full;
        pairing.alternates = is_about_half && 2 * agreeing >= full;
        if pairing.alternates || has_labels {
            layout.describe("solutions after their puzzles");
        }
        pairing
    }

    /// Whether an entry is a lone board that is full enough to be a solution, intact or damaged.
    pub(super) fn may_be_solution(self, entry: &Fields<'_>) -> bool {
        let is_full_enough = match self.classifier.classify(&entry.puzzle.cells).fill() {
            Some(Fill::Full) => true,
            Some(Fill::NearlyFull) => !self.has_nearly_full_puzzles,
            _ => false,
        };
        is_full_enough && entry.solution.is_none() && !entry.puzzle.is_absent()
    }

    /// Whether `next` is the solution of the entry before it. `is_labelled` says that its label
    /// calls it one.
    pub(super) fn joins(self, entry: &Fields<'_>, next: &Fields<'_>, is_labelled: bool) -> bool {
        let lacks_solution = entry.solution.is_none() && !self.may_be_solution(entry);
        (is_labelled || self.alternates) && lacks_solution && self.may_be_solution(next)
    }
}
