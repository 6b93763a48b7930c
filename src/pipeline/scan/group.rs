//! Rows whose cells are checked in one call of the rule kernel.

use std::ops::Range;

use crate::error::ENTRY_LIMIT;
use crate::format::Role;
use crate::format::rows::{Guesses, RowTemplate, Rows};
use crate::format::template::{Fit, Gathered, Template};
use crate::simd::{Kernel, offsets};
use crate::sudoku::grid::Grid;
use crate::sudoku::rules::{Boards, Frame, GROUP, Offsets, Places, Suspects};

/// The most bytes besides its grids that a row may have and still be compared instead of guessed.
const FRAME_LIMIT: usize = 3;
/// The most text that is fetched ahead of one group.
const FETCH_LIMIT: usize = 32 << 10;

/// Where each member's puzzle is among gathered cells, and then its solution.
const GATHERED_PUZZLES: Offsets = offsets(size_of::<[Gathered; 2]>());
const GATHERED_SOLUTIONS: Offsets = {
    let mut places = GATHERED_PUZZLES;
    let mut member = 0;
    while member < GROUP {
        places[member] += size_of::<Gathered>() as u32;
        member += 1;
    }
    places
};

pub(super) struct Group {
    /// The place in the text that the guesses count from.
    base: usize,
    guesses: Guesses,
    pub(super) has_solutions: bool,
    /// If the rows are alike but for their cells, the other bytes of each: a delimiter and a line
    /// end. Later rows with those bytes in those places have the same offsets.
    frame: Vec<(usize, u8)>,
    /// Without this, the members' cells are read in the text.
    gathered: Option<Box<Gathering>>,
    /// The line ends in each row.
    pub(super) row_lines: u64,
}

/// What a template has found of each member.
struct Gathering {
    fits: [Fit; GROUP],
    cells: [[Gathered; 2]; GROUP],
    most_spare_bytes: usize,
}

impl Group {
    pub(super) fn new(has_solutions: bool) -> Self {
        Self {
            base: 0,
            guesses: Guesses::default(),
            has_solutions,
            frame: Vec::new(),
            gathered: None,
            row_lines: 1,
        }
    }

    pub(super) fn of_template(RowTemplate { template, lines }: &RowTemplate) -> Self {
        Self {
            gathered: Some(Box::new(Gathering {
                fits: [Fit::default(); GROUP],
                cells: [[[0; _]; 2]; GROUP],
                most_spare_bytes: 0,
            })),
            row_lines: *lines,
            ..Self::new(template.has_solutions())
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

    #[inline(always)]
    pub(super) fn puzzle(&self, member: usize) -> Range<usize> {
        self.place_of(member, Role::Puzzle, &self.guesses.puzzles)
    }

    /// Empty, at the puzzle's end, if the rows have none.
    #[inline(always)]
    pub(super) fn solution(&self, member: usize) -> Range<usize> {
        if !self.has_solutions {
            let end = self.puzzle(member).end;
            return end..end;
        }
        self.place_of(member, Role::Solution, &self.guesses.solutions)
    }

    #[inline(always)]
    fn place_of(&self, member: usize, role: Role, guessed: &Offsets) -> Range<usize> {
        let [start, end] = match &self.gathered {
            Some(gathered) => gathered.fits[member].edges.as_chunks().0[role as usize],
            None => [0, 81].map(|offset| guessed[member] as usize + offset),
        };
        self.base + start..self.base + end
    }

    /// A board whose cells the kernel has seen to be cells.
    #[inline(always)]
    pub(super) fn grid(&self, text: &[u8], member: usize, role: Role) -> Grid {
        let cells = match (&self.gathered, role) {
            (Some(gathered), _) => &gathered.cells[member][role as usize][..],
            (None, Role::Puzzle) => &text[self.puzzle(member)],
            (None, Role::Solution) => &text[self.solution(member)],
        };
        Grid::from_checked(cells.first_chunk().unwrap_or(&[0; 81]))
    }

    /// The most bytes that a row has besides its grids.
    pub(super) fn most_spare_bytes(&self) -> usize {
        let cells = if self.has_solutions { 2 * 81 } else { 81 };
        match &self.gathered {
            Some(gathered) => gathered.most_spare_bytes,
            None => self.guesses.longest_row.saturating_sub(cells),
        }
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

    /// Takes the rows from `at` on, for as long as they fit a template.
    pub(super) fn gather(&mut self, template: &Template, kernel: Kernel, text: &[u8], at: usize) {
        let Some(Gathering {
            fits,
            cells,
            most_spare_bytes,
        }) = self.gathered.as_deref_mut()
        else {
            return;
        };
        let text = &text[at..text.len().min(at + ENTRY_LIMIT)];
        let guesses = &mut self.guesses;
        self.base = at;
        guesses.count = template.gather(kernel, text, 0, fits, cells);
        *most_spare_bytes = 0;
        for (member, Fit { edges, end }) in fits[..guesses.count].iter().enumerate() {
            guesses.starts[member + 1] = *end as u32;
            let boards = edges[1] - edges[0] + edges[3] - edges[2];
            // In `p0,s0,p1,s1,…` the boards overlap, and nothing is known of the rest.
            let spare = (end - guesses.starts[member] as usize).checked_sub(boards);
            *most_spare_bytes = spare.unwrap_or(usize::MAX).max(*most_spare_bytes);
        }
    }

    fn check_gathered(&self, kernel: Kernel, cells: &[[Gathered; 2]]) -> Suspects {
        let boards = Boards {
            text: cells.as_flattened().as_flattened(),
            places: match self.has_solutions {
                true => Places::Pairs(&GATHERED_PUZZLES, &GATHERED_SOLUTIONS),
                false => Places::Puzzles(&GATHERED_PUZZLES),
            },
            frame: Frame::default(),
            count: self.count(),
            ahead: 0..0,
        };
        boards.check(kernel)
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
        if let Some(gathered) = &self.gathered {
            return self.check_gathered(kernel, &gathered.cells);
        }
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
