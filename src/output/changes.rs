//! What a cleaning changes, resolved once for the whole run.

use fastrand::Rng;

use super::faults::Faults;
use super::pick::{NewBoards, Pick};
use super::spelling::{BlankMark, Spelling};
use crate::format::Role;
use crate::format::cells::MARKS;
use crate::format::extra::BoardSearch;
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::{Known, Listed};
use crate::pipeline::settings::Settings;
use crate::random::mix;
use crate::simd::Kernel;
use crate::sudoku::minlex;

/// How to write a blank cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blank {
    /// `.`
    Dot,
    /// `0`
    Zero,
}

#[derive(Clone)]
pub(crate) struct Changes {
    pub(crate) kernel: Kernel,
    /// For the boards that would stay as they are while their puzzles move.
    pub(crate) search: BoardSearch,
    pub(crate) blank: Option<Blank>,
    pub(crate) minlex: bool,
    /// Those that follow each kept entry.
    pub(crate) disguises: u32,
    pub(crate) disguise_seed: u64,
    pub(crate) repairs: bool,
    /// Whether the solutions that a search finds are written.
    pub(crate) solves: bool,
    /// Whether each kept row is to have its solution: one that was found, or one from a file of solutions.
    pub(crate) adds_solutions: bool,
    /// Whether that is another than any that the row has itself, which must then stay as it is.
    pub(crate) sets_own_solutions_aside: bool,
    pub(crate) adds_ratings: bool,
    pub(crate) checks_solutions: bool,
    pub(crate) faults: Option<Faults>,
}

impl Changes {
    /// Those that change nothing.
    pub(crate) fn none(settings: &Settings) -> Self {
        Self {
            kernel: settings.kernel,
            search: BoardSearch::new(&settings.read),
            blank: None,
            minlex: false,
            disguises: 0,
            disguise_seed: 0,
            repairs: false,
            solves: false,
            adds_solutions: false,
            sets_own_solutions_aside: false,
            adds_ratings: false,
            checks_solutions: settings.checks_solutions,
            faults: None,
        }
    }

    pub(crate) fn moves_boards(&self) -> bool {
        self.minlex || self.disguises > 0
    }

    pub(crate) fn rewrites_cells(&self) -> bool {
        self.blank.is_some() || self.minlex
    }

    pub(crate) fn adds_columns(&self) -> bool {
        self.adds_solutions || self.adds_ratings
    }

    /// The blank of a rewritten puzzle, which is `usual` unless the user or the minlex form has another.
    pub(crate) fn blank_or(&self, usual: u8) -> u8 {
        match self.blank {
            Some(Blank::Dot) => b'.',
            Some(Blank::Zero) => b'0',
            None if self.minlex => b'.',
            None => usual,
        }
    }

    /// The blank of a puzzle that is rewritten in place. A disguise has its original's, and a
    /// repaired one had zeros.
    pub(crate) fn blank_in_place(&self, batch: &Batch<'_>, index: usize) -> BlankMark {
        let own = (self.disguises > 0).then(|| blank_as_found(batch, index));
        BlankMark {
            character: self.blank_or(own.flatten().unwrap_or(b'0')),
            is_chosen: self.blank.is_some(),
        }
    }

    /// How to write one of an entry's boards in its file's own manner.
    pub(crate) fn spelling(&self, batch: &Batch<'_>, index: usize, role: Role) -> Spelling {
        let side = batch
            .entries
            .puzzle(index)
            .map_or(0, |puzzle| puzzle.shape().side());
        Spelling::new(
            batch.file.decoder.symbols.of(role, side),
            self.blank_in_place(batch, index),
        )
    }

    /// Whether a kept entry's puzzle is to be written anew.
    pub(crate) fn rewrites(&self, entry: &Listed, pick: Pick) -> bool {
        self.rewrites_cells() || entry.is_changed || pick.is_disguise()
    }

    /// Whether a kept entry's solution is new, or must be written anew.
    pub(crate) fn writes_solution(&self, entry: &Listed, pick: Pick) -> bool {
        let is_there = entry.known == Known::Verified && !entry.solution.is_empty();
        self.minlex || pick.is_disguise() || self.adds_solutions && !is_there
    }

    /// A solution that a search found for another purpose is not written.
    #[inline]
    pub(crate) fn boards<'b>(&self, batch: &'b Batch<'_>, pick: Pick) -> Option<NewBoards<'b>> {
        let entry = &batch.entries.listed()[pick.index()];
        let was_given = matches!(entry.known, Known::Verified | Known::Unverified)
            || (self.checks_solutions || self.moves_boards()) && !entry.solution.is_empty();
        let solution = batch.entries.solution(pick.index());
        let mut boards = NewBoards {
            puzzle: batch.entries.puzzle(pick.index())?,
            solution: solution.filter(|_| was_given || self.solves),
        };
        if self.minlex {
            self.take_least_form(&mut boards, entry.known);
        }
        if pick.is_disguise() {
            boards.disguise(self.kernel, &mut self.disguise_rng(batch, pick));
        }
        Some(boards)
    }

    /// It depends on the entry's place in the run and not on its board, so a file of solutions gets
    /// the disguises of its puzzles.
    #[inline]
    pub(crate) fn disguise_rng(&self, batch: &Batch<'_>, pick: Pick) -> Rng {
        let ordinal = batch.ordinal(&batch.entries.listed()[pick.index()]);
        Rng::with_seed(mix(
            mix(self.disguise_seed ^ ordinal) ^ u64::from(pick.disguise)
        ))
    }

    fn take_least_form(&self, boards: &mut NewBoards<'_>, known: Known) {
        let Some(puzzle) = boards.puzzle.to_grid() else {
            return;
        };
        let Some(solution) = boards.solution.take().and_then(|board| board.to_grid()) else {
            boards.puzzle = minlex::least(self.kernel, &puzzle).0.into();
            return;
        };
        // A solution that was not checked may be wrong, and is then moved as it is.
        let (least, moved) = if known == Known::Unverified && !solution.solves(&puzzle) {
            let (least, symmetry) = minlex::least(self.kernel, &puzzle);
            (least, symmetry.apply(&solution))
        } else {
            minlex::least_pair(self.kernel, &puzzle, &solution)
        };
        boards.puzzle = least.into();
        boards.solution = Some(moved.into());
    }
}

/// The mark that an entry's text has once for each of its blanks, if there is one.
fn blank_as_found(batch: &Batch<'_>, index: usize) -> Option<u8> {
    let puzzle = batch.entries.puzzle(index)?;
    let blanks = puzzle.shape().cells() - puzzle.clues();
    let text = &batch.text()[batch.entries.listed()[index].puzzle.range()];
    let mut marks = b".".iter().chain(MARKS).copied();
    marks.find(|&mark| memchr::memchr_iter(mark, text).count() == blanks)
}
