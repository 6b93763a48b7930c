//! Rows whose cells are checked in one call of the rule kernel.

use std::ops::Range;

use crate::format::rows::{Guesses, Rows};
use crate::simd::Kernel;
use crate::sudoku::rules::{Boards, Frame, GROUP, Places, Suspects};

/// The most bytes besides its grids that a row may have and still be compared instead of guessed.
const FRAME_LIMIT: usize = 3;
/// The most text that is fetched ahead of one group.
const FETCH_LIMIT: usize = 32 << 10;

pub(super) struct Group {
    /// The place in the text that the guesses count from.
    base: usize,
    guesses: Guesses,
    pub(super) has_solutions: bool,
    /// If the rows are alike but for their cells, the other bytes of each: a delimiter and a line
    /// end. Later rows with those bytes in those places have the same offsets.
    frame: Vec<(usize, u8)>,
}

impl Group {
    pub(super) fn new(has_solutions: bool) -> Self {
        Self {
            base: 0,
            guesses: Guesses::default(),
            has_solutions,
            frame: Vec::new(),
        }
    }

    pub(super) fn count(&self) -> usize {
        self.guesses.count
    }

    /// Places one entry of a text that is not in rows.
    pub(super) fn place(&mut self, member: usize, puzzle: usize, solution: usize) {
        self.guesses.puzzles[member] = puzzle as u32;
        self.guesses.solutions[member] = solution as u32;
        self.guesses.count = member + 1;
    }

    /// Where a row starts. The one after the last counts too.
    pub(super) fn start(&self, member: usize) -> usize {
        self.base + self.guesses.starts[member] as usize
    }

    pub(super) fn row(&self, member: usize) -> Range<usize> {
        self.start(member)..self.start(member + 1)
    }

    pub(super) fn puzzle(&self, member: usize) -> Range<usize> {
        let start = self.base + self.guesses.puzzles[member] as usize;
        start..start + 81
    }

    /// Empty, at the puzzle's end, if the rows have none.
    pub(super) fn solution(&self, member: usize) -> Range<usize> {
        if !self.has_solutions {
            let end = self.puzzle(member).end;
            return end..end;
        }
        let start = self.base + self.guesses.solutions[member] as usize;
        start..start + 81
    }

    fn cells_per_row(&self) -> usize {
        if self.has_solutions { 2 * 81 } else { 81 }
    }

    /// The most bytes that a row has besides its grids.
    pub(super) fn most_spare_bytes(&self) -> usize {
        self.guesses
            .longest_row
            .saturating_sub(self.cells_per_row())
    }

    /// Takes the rows from `at` on, for as long as their cells can be guessed. A frame guesses them all.
    #[inline(always)]
    pub(super) fn guess(&mut self, rows: &dyn Rows, text: &[u8], at: usize) {
        let text = &text[at..];
        self.base = at;
        if !self.frame.is_empty() && text.len() >= self.guesses.starts[GROUP] as usize {
            return;
        }
        rows.guess_group(text, 81, &mut self.guesses);
        self.frame.clear();
        let count = self.count();
        if count < GROUP {
            self.guesses.puzzles[count..].fill(0);
            self.guesses.solutions[count..].fill(0);
        } else if self.most_spare_bytes() <= FRAME_LIMIT {
            self.find_frame(text);
        }
    }

    fn find_frame(&mut self, text: &[u8]) {
        let Guesses {
            puzzles,
            solutions,
            starts,
            ..
        } = &self.guesses;
        let length = starts[1];
        let grids = [
            puzzles,
            if self.has_solutions {
                solutions
            } else {
                puzzles
            },
        ];
        let is_even = are_evenly_spaced(starts, length)
            && grids
                .iter()
                .all(|offsets| are_evenly_spaced(*offsets, length));
        // Whether a CR ends a line depends on the byte after it.
        if !is_even || text[length as usize - 1] != b'\n' {
            return;
        }
        for at in 0..length {
            if !grids
                .iter()
                .any(|offsets| (offsets[0]..offsets[0] + 81).contains(&at))
            {
                self.frame.push((at as usize, text[at as usize]));
            }
        }
    }

    /// With `may_pass`, the group moves on for as long as it has a frame and no suspect.
    #[inline(always)]
    pub(super) fn check(&mut self, kernel: Kernel, text: &[u8], may_pass: bool) -> Suspects {
        let Guesses {
            puzzles,
            solutions,
            starts,
            count,
            ..
        } = &self.guesses;
        let (places, bytes) = match self.has_solutions {
            true => (Places::Pairs(puzzles, solutions), &self.frame[..]),
            false if self.frame == [(81, b'\n')] => (Places::Lines, &[][..]),
            false => (Places::Puzzles(puzzles), &self.frame[..]),
        };
        let text = &text[self.base..];
        let end = starts[*count] as usize;
        let mut frame = Frame {
            length: end / GROUP,
            bytes,
            passes: 0,
        };
        if may_pass && !self.frame.is_empty() {
            frame.passes = text.len() / end - 1;
        }
        // The next group is about to be guessed, which reads it. So fetch the one after that.
        let length = end.min(FETCH_LIMIT);
        let boards = Boards {
            text,
            places,
            frame,
            count: *count,
            ahead: end + length..end + 2 * length,
        };
        let suspects = boards.check(kernel);
        self.base += suspects.passed * end;
        if suspects.garbled != 0 {
            self.frame.clear();
        }
        suspects
    }
}

fn are_evenly_spaced(offsets: &[u32], step: u32) -> bool {
    offsets.windows(2).all(|pair| pair[1] - pair[0] == step)
}
