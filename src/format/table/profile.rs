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
pub(super) enum Likeness {
    None,
    FullGrids,
    DamagedPuzzles,
    NearlyFullGrids,
    Puzzles,
}

/// A slot's claim to be the solutions, from the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Claim {
    /// Grids, of which none is whole.
    DamagedGrids,
    /// The name, but prose or nothing.
    Name,
    RoundedNumbers,
    FullGrids,
    NameAndBoards,
}

/// How many of a slot's values are of each kind.
#[derive(Default)]
pub(super) struct Profile {
    pub(super) slot: Slot,
    /// Those that are neither empty nor ratings.
    values: usize,
    ratings: usize,
    sparse: usize,
    nearly_full: usize,
    pub(super) full: usize,
    rounded: usize,
    /// What is left of a board, and boards of another size. Some have blanks.
    remnants: usize,
    remnants_with_blanks: usize,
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
                    Fill::NearlyFull => self.nearly_full += 1,
                    Fill::Full => self.full += 1,
                }
            }
            Class::Rounded => self.rounded += 1,
            _ if classifier.shows_board(class, cells) => {
                self.remnants += 1;
                let has_blanks = !class.is_full() && cells.iter().any(|cell| b".0".contains(cell));
                self.remnants_with_blanks += usize::from(has_blanks);
            }
            Class::Mask => {}
            _ => {
                let digits = count_bytes(cells, |byte| byte.is_ascii_digit());
                self.prompts += usize::from(cells.len() >= 81 && digits >= FEWEST_CLUES);
            }
        }
    }

    pub(super) fn boards(&self) -> usize {
        self.sparse + self.nearly_full + self.full + self.rounded + self.remnants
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

    pub(super) fn likeness(&self) -> Likeness {
        if self.sparse > 0 && self.sparse >= self.full {
            Likeness::Puzzles
        } else if self.sparse + self.nearly_full > self.full {
            Likeness::NearlyFullGrids
        } else if self.full == 0 && self.rounded + self.remnants_with_blanks > 0 {
            Likeness::DamagedPuzzles
        } else if self.boards() > 0 {
            Likeness::FullGrids
        } else {
            Likeness::None
        }
    }

    /// Whether most of its values are boards. A few long numbers among others are not.
    pub(super) fn is_mostly_boards(&self) -> bool {
        2 * self.boards() >= self.values
    }

    pub(super) fn claim_to_solve(&self, puzzles: &Self) -> Option<Claim> {
        if self.has_solution_name() && self.boards() > 0 {
            return Some(Claim::NameAndBoards);
        }
        if self.has_solution_name() {
            // `solutions` may be how many each puzzle has.
            let is_counts = self.ratings > 0 && self.values == 0;
            return (!is_counts).then_some(Claim::Name);
        }
        if self.has_note_name() || !self.holds_grids_for(puzzles) || !self.is_mostly_boards() {
            return None;
        }
        // Two unnamed columns of full grids are no puzzles with their solutions.
        if puzzles.likeness() == Likeness::FullGrids && !puzzles.has_puzzle_name() {
            None
        } else if self.whole > 0 {
            Some(Claim::FullGrids)
        } else if self.rounded > 0 {
            Some(Claim::RoundedNumbers)
        } else {
            Some(Claim::DamagedGrids)
        }
    }

    /// Whether its boards are mostly full, or nearly so beside sparse puzzles.
    fn holds_grids_for(&self, puzzles: &Self) -> bool {
        if self.nearly_full > self.sparse && puzzles.sparse > 0 {
            return true;
        }
        self.full + self.rounded + self.remnants > self.sparse + self.remnants_with_blanks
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
