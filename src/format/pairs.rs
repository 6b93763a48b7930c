//! Tells whether a file's solutions follow their puzzles, as lines or grids of their own.

use super::classify::{Classifier, Fill};
use super::skip::says_solution;
use super::{Format, Layout, ReadFor, ReadOptions};
use crate::input::Name;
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

/// Warns of solutions that are about to be checked as puzzles, where a wrong one would pass. It
/// takes the first boards of a file in any format.
pub(crate) fn warn_of_unpaired(
    name: &Name,
    format: Format,
    boards: &[Vec<u8>],
    options: &ReadOptions,
    layout: &mut Layout,
) {
    const BOARDS_PER_PAIR: usize = 5;
    if options.read_for != ReadFor::Puzzles || layout.has_solutions || layout.ambiguity.is_some() {
        return;
    }
    let classifier = options.classifier();
    let is_full = |board: &Vec<u8>| classifier.classify(board).is_full();
    let is_pair =
        |two: &&[Vec<u8>]| is_full(&two[1]) && !is_full(&two[0]) && mostly_agrees(&two[0], &two[1]);
    let pairs = boards.windows(2).filter(is_pair).count();
    // An array of labels may count from 0, or leave out the clues, and so look like puzzles.
    let may_be_solutions =
        || format == Format::Npy || !boards.is_empty() && boards.iter().all(is_full);
    if BOARDS_PER_PAIR * pairs > boards.len() {
        layout.ambiguity = Some(
            "its full grids are checked as puzzles, though they seem to solve the entries before them; \
             put each beside its puzzle, or use --solution-file"
                .into(),
        );
    } else if !name.explicit && is_named_as_solutions(&name.path) && may_be_solutions() {
        layout.ambiguity = Some(
            "its name says solutions, but they are checked as puzzles; \
             --solution-file pairs them with their puzzles, and --exclude leaves them out"
                .into(),
        );
    }
}

fn is_named_as_solutions(path: &str) -> bool {
    const WORDS: [&str; 6] = [
        "solutions",
        "answers",
        "label",
        "labels",
        "target",
        "targets",
    ];
    let leaf = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let mut words = leaf.split(|c: char| !c.is_ascii_alphabetic());
    says_solution(leaf.as_bytes())
        || words.any(|word| WORDS.iter().any(|known| word.eq_ignore_ascii_case(known)))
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
