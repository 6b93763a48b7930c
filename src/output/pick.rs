//! The rows of an output: entries as they are, and their random disguises.

use fastrand::Rng;

use crate::board::disguise::Disguise;
use crate::pipeline::entries::AnyBoard;
use crate::simd::Kernel;
use crate::sudoku::symmetry::Symmetry;

/// One row to write.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pick {
    /// That of a listed entry.
    pub(crate) index: u32,
    /// Which of its disguises, from 1. The entry itself has 0.
    pub(crate) disguise: u32,
}

impl Pick {
    /// Each of these entries, followed by so many disguises.
    pub(crate) fn each(
        indices: impl IntoIterator<Item = u32>,
        disguises: u32,
    ) -> impl Iterator<Item = Self> {
        let of_one = move |index| (0..=disguises).map(move |disguise| Self { index, disguise });
        indices.into_iter().flat_map(of_one)
    }

    pub(crate) fn plain(indices: &[u32]) -> Vec<Self> {
        let picks = indices.iter().map(|&index| Self { index, disguise: 0 });
        picks.collect()
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.index as usize
    }

    #[inline]
    pub(crate) fn is_disguise(self) -> bool {
        self.disguise > 0
    }
}

/// The boards of a kept entry, as they are to be written.
pub(crate) struct NewBoards<'b> {
    pub(crate) puzzle: AnyBoard<'b>,
    pub(crate) solution: Option<AnyBoard<'b>>,
}

impl NewBoards<'_> {
    /// Gives both one random disguise.
    #[inline]
    pub(crate) fn disguise(&mut self, kernel: Kernel, rng: &mut Rng) {
        let other_shape = matches!(self.puzzle, AnyBoard::Board(_)).then(|| self.puzzle.shape());
        let boards = [Some(&mut self.puzzle), self.solution.as_mut()];
        if let Some(shape) = other_shape {
            let disguise = Disguise::random(shape, rng);
            for board in boards.into_iter().flatten() {
                *board = disguise.apply(&board.to_board()).into();
            }
            return;
        }
        let symmetry = Symmetry::random(rng);
        for board in boards.into_iter().flatten() {
            if let AnyBoard::Grid(grid) = board {
                *board = symmetry.apply_on(kernel, grid).into();
            }
        }
    }
}
