//! Scores the solutions that entries come with, as a model's answers.

use std::ops::AddAssign;

use serde::Serialize;

use crate::board::Solver;
use crate::error::Error;
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::Listed;
use crate::pipeline::fault::Fault;
use crate::simd::Kernel;
use crate::sudoku::solver;

/// A wrong answer is compared with the nearest of its puzzle's first so many solutions.
const MOST_SOLUTIONS: u64 = 1000;

/// The score of some answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Grade {
    /// One for each puzzle that passes the checks, whatever its answer, and for each entry that
    /// cannot be read.
    pub answers: u64,
    /// Those that complete their puzzle, in any correct way.
    pub right: u64,
    /// Those that are missing, are no board of the puzzle's size, or are in an unreadable entry.
    pub malformed: u64,
    /// The blank cells of the puzzles.
    pub blanks: u64,
    /// Those that were filled in correctly.
    pub blanks_right: u64,
}

impl AddAssign for Grade {
    fn add_assign(&mut self, more: Self) {
        self.answers += more.answers;
        self.right += more.right;
        self.malformed += more.malformed;
        self.blanks += more.blanks;
        self.blanks_right += more.blanks_right;
    }
}

/// A grade for each listed entry. It is empty if the puzzle is readable, but fails a check.
pub(super) fn grade_each(kernel: Kernel, batch: &Batch<'_>) -> Result<Vec<Grade>, Error> {
    let entries = &batch.entries;
    let mut grades = vec![Grade::default(); entries.listed().len()];
    for index in entries.indices(Listed::is_malformed) {
        grades[index as usize].answers = 1;
        grades[index as usize].malformed = 1;
    }
    let mut board_solver = Solver::default();
    // The 9x9 puzzles with wrong answers, which are solved together.
    let mut grids = Vec::new();
    let mut wrong = Vec::new();
    for index in entries.valid_puzzles.iter().map(|&index| index as usize) {
        let entry = &entries.listed()[index];
        let Some(puzzle) = entries.puzzle(index) else {
            continue;
        };
        let grade = &mut grades[index];
        grade.answers = 1;
        grade.blanks = (puzzle.shape().cells() - puzzle.clues()) as u64;
        match (&entry.fault, puzzle.to_grid()) {
            (None, _) => {
                grade.right = 1;
                grade.blanks_right = grade.blanks;
            }
            (Some(Fault::WrongSolution(answer)), Some(grid))
                if answer.shape() == puzzle.shape() =>
            {
                grids.push(grid);
                wrong.push((index, answer));
            }
            (Some(Fault::WrongSolution(answer)), None) if answer.shape() == puzzle.shape() => {
                let solved = board_solver.each_solution(
                    kernel,
                    &puzzle.to_board(),
                    MOST_SOLUTIONS,
                    |solution| grade.compare(puzzle.values(), answer.values(), solution.values()),
                );
                solved.map_err(|too_long| {
                    Error::Input(format!("{}: {too_long}", batch.place(entry)))
                })?;
            }
            (Some(_), _) => grade.malformed = 1,
        }
    }
    solver::enumerate(kernel, &grids, MOST_SOLUTIONS, |number, _, solution| {
        let (index, answer) = wrong[number];
        grades[index].compare(grids[number].digits(), answer.values(), solution.digits());
    });
    Ok(grades)
}

impl Grade {
    /// Credits one answer with the blanks in which it agrees with a solution, if no other gave more.
    fn compare(&mut self, puzzle: &[u8], answer: &[u8], solution: &[u8]) {
        let cells = puzzle.iter().zip(answer).zip(solution);
        let right = cells.filter(|&((&clue, given), value)| clue == 0 && given == value);
        self.blanks_right = self.blanks_right.max(right.count() as u64);
    }
}
