//! What the first rows of a table show of one slot.

use super::row::TableRow;
use super::slots::Slot;
use crate::format::Field;
use crate::format::classify::{Class, Classifier, Fill, is_rating, keeps_most_clues};
use crate::format::extra::BoardSearch;
use crate::format::names::{is_note_name, is_puzzle_name, is_solution_name};
use crate::text::count_bytes;

/// How much of a value is looked at. A list may be most of a document.
const LONGEST_VALUE: usize = 1 << 14;
/// Two slots are compared in this many rows.
const COMPARED_ROWS: usize = 8;

/// What a slot mostly holds, from the least to the most likely to be the puzzles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Holds {
    NoBoards,
    FullGrids,
    /// A grid with a few blanks, or `4.30E+78`, could be a puzzle or a solution.
    UnclearBoards,
    Puzzles,
}

/// How many of a slot's values are of each kind.
#[derive(Default)]
pub(super) struct Profile {
    pub(super) slot: Slot,
    /// Those that are neither empty nor ratings.
    values: usize,
    ratings: usize,
    /// These two include what is left of a board, and boards of another size.
    sparse: usize,
    pub(super) full: usize,
    /// Boards that are nearly full, or rounded.
    unclear: usize,
    /// The boards with the right number of cells.
    pub(super) whole: usize,
    /// Text with room and digits enough for a puzzle, as a prompt has.
    pub(super) prompts: usize,
    /// Whether some value has a board among other things.
    hides_board: bool,
    /// The cells in the first rows.
    first: Vec<Vec<u8>>,
}

impl Profile {
    pub(super) fn of<'t>(slot: Slot, rows: &[impl TableRow<'t>], search: &BoardSearch) -> Self {
        let mut profile = Self {
            slot,
            ..Self::default()
        };
        for row in rows {
            let field = profile
                .slot
                .read(row)
                .unwrap_or(Field::new(0..0, Vec::new()));
            let cells = &field.cells[..field.cells.len().min(LONGEST_VALUE)];
            let class = match field.is_absent() {
                true => Class::Text,
                false => search.classifier.classify(cells),
            };
            profile.add(class, cells, search.classifier);
            profile.hides_board =
                profile.hides_board || profile.boards() == 0 && !search.find(cells).is_empty();
            if profile.first.len() < COMPARED_ROWS {
                profile.first.push(cells.to_vec());
            }
        }
        profile
    }

    fn add(&mut self, class: Class, cells: &[u8], classifier: Classifier) {
        const FEWEST_CLUES: usize = 17;
        if !class.is_board() && is_rating(cells) {
            self.ratings += 1;
            return;
        }
        self.values += usize::from(!cells.is_empty());
        match class {
            Class::Board { fill, whole } if classifier.shows_board(class, cells) => {
                self.whole += usize::from(whole);
                match fill {
                    Fill::Sparse => self.sparse += 1,
                    Fill::NearlyFull => self.unclear += 1,
                    Fill::Full => self.full += 1,
                }
            }
            Class::Rounded => self.unclear += 1,
            _ if classifier.shows_board(class, cells) => {
                match !class.is_full() && cells.iter().any(|cell| b".0".contains(cell)) {
                    true => self.sparse += 1,
                    false => self.full += 1,
                }
            }
            Class::Mask => {}
            _ => {
                let digits = count_bytes(cells, |byte| byte.is_ascii_digit());
                self.prompts += usize::from(cells.len() >= 81 && digits >= FEWEST_CLUES);
            }
        }
    }

    pub(super) fn boards(&self) -> usize {
        self.sparse + self.full + self.unclear
    }

    pub(super) fn shows_board(&self) -> bool {
        self.boards() > 0 || self.hides_board
    }

    pub(super) fn has_puzzle_name(&self) -> bool {
        is_puzzle_name(&self.slot.name)
    }

    pub(super) fn has_solution_name(&self) -> bool {
        is_solution_name(&self.slot.name)
    }

    pub(super) fn has_note_name(&self) -> bool {
        is_note_name(&self.slot.name)
    }

    pub(super) fn holds(&self) -> Holds {
        if self.boards() == 0 {
            Holds::NoBoards
        } else if self.sparse >= self.full.max(1) {
            Holds::Puzzles
        } else if self.sparse + self.unclear > self.full {
            Holds::UnclearBoards
        } else {
            Holds::FullGrids
        }
    }

    /// Whether most of its values are boards. A few long numbers among others are not.
    pub(super) fn is_mostly_boards(&self) -> bool {
        2 * self.boards() >= self.values
    }

    /// `solutions` may be how many each puzzle has.
    pub(super) fn is_counts(&self) -> bool {
        self.ratings > 0 && self.values == 0
    }

    /// Whether its content alone makes it the solutions of those puzzles.
    pub(super) fn may_solve(&self, puzzles: &Self) -> bool {
        // Two unnamed columns of full grids are no puzzles with their solutions.
        let need_solving = puzzles.holds() != Holds::FullGrids || puzzles.has_puzzle_name();
        let has_grids = self.full + self.unclear > self.sparse && self.is_mostly_boards();
        need_solving && has_grids && !self.has_note_name()
    }

    /// Whether most of its first boards keep the clues of the puzzles beside them.
    pub(super) fn agrees_with(&self, puzzles: &Self) -> bool {
        let pairs = puzzles.first.iter().zip(&self.first);
        2 * pairs
            .filter(|(puzzle, grid)| keeps_most_clues(puzzle, grid))
            .count()
            > self.first.len()
    }

    /// Whether each of its first boards is that of one of some other slots, in whatever spelling.
    pub(super) fn respells(&self, others: &[&Self], search: &BoardSearch) -> bool {
        self.first.iter().enumerate().all(|(row, own)| {
            let mut others = others.iter();
            others.any(|other| search.is_same_board(own, &other.first[row]))
        })
    }
}
