//! What can be made in reasonable time, for each size of board.

use super::Generator;
use crate::board::Shape;
use crate::sudoku::generate::FEWEST_UNIQUE_CLUES;

/// No 9x9 puzzle with fewer clues has a unique solution.
const FEWEST_PROPER_CLUES: usize = 17;

/// The largest side for which minimal puzzles can be made in reasonable time.
const LARGEST_MINIMAL_SIDE: usize = 16;

impl Generator {
    /// Says what is wrong with the settings.
    pub(super) fn validate(&self) -> Result<(), String> {
        if let Some(clues) = self.clues {
            self.validate_clues(clues)?;
        }
        let share = self.invalid;
        if !(0.0..=1.0).contains(&share) {
            return Err(format!(
                "the invalid share must be from 0 to 1, not {share}"
            ));
        }
        Ok(())
    }

    fn validate_clues(&self, clues: usize) -> Result<(), String> {
        let shape = self.shape;
        let cells = shape.cells();
        let fewest = self.fewest_unique_clues();
        if clues > cells {
            return Err(format!(
                "a board has {cells} cells, so it cannot have {clues} clues"
            ));
        }
        if !self.unique || clues >= fewest {
            return Ok(());
        }
        let cause = if shape != Shape::NINE {
            format!(
                "unique {shape} puzzles with {clues} clues cannot be found at random; ask for `Generator::clues({fewest})` or more"
            )
        } else if clues < FEWEST_PROPER_CLUES {
            format!("no unique puzzle has {clues} clues; ask for at least {fewest} clues")
        } else {
            format!(
                "unique puzzles with {clues} clues are too rare to find at random; ask for at least {fewest} clues"
            )
        };
        Err(format!(
            "{cause}, or for puzzles with several solutions, `Generator::unique(false)`"
        ))
    }

    /// Whether clues are removed for as long as that is possible, unless a count is set.
    pub(super) fn makes_minimal(&self) -> bool {
        self.unique && self.shape.side() <= LARGEST_MINIMAL_SIDE
    }

    /// The clues of a puzzle that is not minimal, unless a count is set. That is about three
    /// cells in eight. Larger boards get more, or they would be very hard to solve.
    pub(super) fn usual_clues(&self) -> usize {
        match self.shape.side() {
            4 => 6,
            6 => 14,
            8 => 24,
            9 => 30,
            12 => 56,
            16 => 110,
            _ => 350,
        }
    }

    /// Keeps the clue count within what the checks allow.
    pub(crate) fn fit_clues(&mut self, fewest: usize, most: usize) -> Result<(), String> {
        match self.clues {
            Some(clues) if !(fewest..=most).contains(&clues) => {
                return Err(format!(
                    "puzzles of {clues} clues cannot pass `Sieve::clues`"
                ));
            }
            None if !self.makes_minimal() => {
                self.clues = Some(self.usual_clues().max(fewest).min(most))
                    .filter(|&clues| clues != self.usual_clues())
            }
            // Minimal puzzles seldom have as many as the usual clues.
            None if fewest >= self.usual_clues() => self.clues = Some(fewest),
            None => self.validate_clues(most.min(self.shape.cells()))?,
            Some(_) => {}
        }
        Ok(())
    }

    /// The fewest clues that removing them at random reaches in reasonable time.
    fn fewest_unique_clues(&self) -> usize {
        let has_thin_boxes = self.shape.box_rows().min(self.shape.box_columns()) == 2;
        match self.shape.side() {
            4 => 4,
            6 => 9,
            8 => 17,
            9 => FEWEST_UNIQUE_CLUES.into(),
            12 if has_thin_boxes => 48,
            12 => 45,
            16 if has_thin_boxes => 100,
            16 => 92,
            _ => 290,
        }
    }

    /// The tries in a job: few enough that output keeps coming. The bytes depend on this number.
    pub(super) fn tries_per_job(&self) -> usize {
        let (unique, solvable) = match self.shape.side() {
            ..=8 => (512, 2048),
            9 => (1024, 2048),
            12 => (8, 512),
            16 => (1, 64),
            _ => (1, 4),
        };
        if self.unique { unique } else { solvable }
    }

    /// The tries in a row that may find nothing.
    pub(super) fn patience(&self) -> u64 {
        match self.shape.side() {
            ..=8 => 100_000,
            9 => 1_000_000,
            12 | 16 => 1000,
            _ => 100,
        }
    }
}
