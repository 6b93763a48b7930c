//! Entries whose cells are checked in one call of the rule kernel.

use std::ops::Range;

use crate::format::Rows;
use crate::simd::Kernel;
use crate::sudoku::rules::{Boards, Frame, GROUP, Offsets, Places, Suspects};

/// The most bytes besides its grids that a row may have and still be compared instead of guessed.
const FRAME_LIMIT: usize = 3;

pub(super) struct Group {
    /// The place in the text that the offsets count from.
    base: usize,
    puzzles: Offsets,
    solutions: Offsets,
    /// Where each row starts, and where the last ends.
    starts: [u32; GROUP + 1],
    pub(super) count: usize,
    pub(super) has_solutions: bool,
    /// Whether a row has room for one more grid.
    pub(super) has_long_rows: bool,
    /// If the rows are alike but for their cells, the other bytes of each: a delimiter and a line end.
    /// Later rows with those bytes in those places have the same offsets.
    frame: Vec<(usize, u8)>,
}

impl Group {
    pub(super) fn new(has_solutions: bool) -> Self {
        let (puzzles, solutions, starts) = ([0; GROUP], [0; GROUP], [0; GROUP + 1]);
        Self {
            base: 0,
            puzzles,
            solutions,
            starts,
            count: 0,
            has_solutions,
            has_long_rows: false,
            frame: Vec::new(),
        }
    }

    /// Places one entry of a text that is not in rows.
    pub(super) fn place(&mut self, member: usize, puzzle: usize, solution: usize) {
        (self.puzzles[member], self.solutions[member], self.count) =
            (puzzle as u32, solution as u32, member + 1);
    }

    /// Where a row starts. The one after the last counts too.
    pub(super) fn start(&self, member: usize) -> usize {
        self.base + self.starts[member] as usize
    }

    pub(super) fn puzzle(&self, member: usize) -> Range<usize> {
        let start = self.base + self.puzzles[member] as usize;
        start..start + 81
    }

    pub(super) fn solution(&self, member: usize) -> Range<usize> {
        let start = self.base + self.solutions[member] as usize;
        start..start + 81
    }

    /// Takes the rows from `at` on, for as long as their cells can be guessed. A frame guesses them all.
    #[inline(always)]
    pub(super) fn guess(&mut self, rows: &impl Rows, text: &[u8], at: usize) {
        let text = &text[at..];
        self.base = at;
        if !self.frame.is_empty() && text.len() >= self.starts[GROUP] as usize {
            return;
        }
        let (mut count, mut next, mut longest) = (0, 0, 0);
        while count < GROUP
            && let Some(guess) = rows.guess(text, next)
        {
            (self.puzzles[count], self.solutions[count]) =
                (guess.puzzle as u32, guess.solution as u32);
            self.starts[count] = next as u32;
            (count, next, longest) = (count + 1, guess.next, longest.max(guess.next - next));
        }
        (self.count, self.starts[count]) = (count, next as u32);
        self.has_long_rows = longest > 81 + (81 << u8::from(self.has_solutions));
        self.frame.clear();
        if count < GROUP {
            self.puzzles[count..].fill(0);
            self.solutions[count..].fill(0);
        } else if next <= GROUP * ((81 << u8::from(self.has_solutions)) + FRAME_LIMIT) {
            self.find_frame(text);
        }
    }

    fn find_frame(&mut self, text: &[u8]) {
        let length = self.starts[1];
        let grids = [
            self.puzzles,
            if self.has_solutions {
                self.solutions
            } else {
                self.puzzles
            },
        ];
        let is_even = |offsets: &[u32]| offsets.windows(2).all(|pair| pair[1] - pair[0] == length);
        // Whether a CR ends a line depends on the byte after it.
        if is_even(&self.starts)
            && grids.iter().all(|grids| is_even(grids))
            && text[length as usize - 1] == b'\n'
        {
            let is_cell = |at: u32| {
                grids
                    .iter()
                    .any(|grids| (grids[0]..grids[0] + 81).contains(&at))
            };
            self.frame.extend(
                (0..length)
                    .filter(|&at| !is_cell(at))
                    .map(|at| (at as usize, text[at as usize])),
            );
        }
    }

    /// With `pass`, the group moves on for as long as it has a frame and no suspect.
    #[inline(always)]
    pub(super) fn check(&mut self, kernel: Kernel, text: &[u8], pass: bool) -> Suspects {
        let (places, bytes) = match self.has_solutions {
            true => (
                Places::Pairs(&self.puzzles, &self.solutions),
                &self.frame[..],
            ),
            false if self.frame == [(81, b'\n')] => (Places::Lines, &[][..]),
            false => (Places::Puzzles(&self.puzzles), &self.frame[..]),
        };
        let (text, end) = (&text[self.base..], self.starts[self.count] as usize);
        let passes = if pass && !self.frame.is_empty() {
            text.len() / end - 1
        } else {
            0
        };
        let frame = Frame {
            length: end / GROUP,
            bytes,
            passes,
        };
        // The next group is about to be guessed, which reads it. So fetch the one after that.
        let length = end.min(32 << 10);
        let ahead = end + length..end + 2 * length;
        let suspects = Boards {
            text,
            places,
            frame,
            count: self.count,
            ahead,
        }
        .check(kernel);
        self.base += suspects.passed * end;
        if suspects.garbled != 0 {
            self.frame.clear();
        }
        suspects
    }
}
