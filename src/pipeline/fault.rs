//! What is wrong with an entry, with what it takes to explain it.

use crate::board::pattern::PatternSymmetry;
use crate::board::{Board, SearchTooLong};
use crate::format::decode::Malformed;
use crate::problem::Problem;
use crate::sudoku::rating::RatingTooLong;

#[derive(Debug)]
pub(crate) enum Fault {
    Malformed(Box<Malformed>),
    Repeat,
    MalformedSolution(Box<Malformed>),
    WrongSolution(Box<Board>),
    MissingSolution,
    /// Of an entry in a file of solutions, which is filtered as its puzzles were.
    PuzzleDropped,
    /// With the bound that it passes.
    TooFewClues(usize),
    TooManyClues(usize),
    LacksSymmetry(PatternSymmetry),
    NoSolution,
    /// With the number by which its batch knows the two solutions.
    TwoGrids(usize),
    TwoBoards(Box<[Board; 2]>),
    /// With the index of its cell.
    SpareClue(usize),
    TooEasy(f64),
    TooHard(f64),
    OtherLevel,
    OtherTechnique,
    /// With the number by which its batch knows the entry that it matches.
    Copy(Problem, usize),
    /// The search ended without a verdict. The entry is neither valid nor invalid.
    Undecided(TooLong),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum TooLong {
    #[error(transparent)]
    Search(#[from] SearchTooLong),
    #[error(transparent)]
    Rating(#[from] RatingTooLong),
}

impl Fault {
    #[inline]
    pub(crate) fn problem(&self) -> Option<Problem> {
        Some(match self {
            Self::Malformed(malformed) => malformed.problem,
            Self::Repeat => Problem::RepeatedDigit,
            Self::MalformedSolution(_)
            | Self::WrongSolution(_)
            | Self::MissingSolution
            | Self::PuzzleDropped => Problem::BadSolution,
            Self::TooFewClues(_) | Self::TooManyClues(_) => Problem::ClueCount,
            Self::LacksSymmetry(_) => Problem::Symmetry,
            Self::NoSolution => Problem::NoSolution,
            Self::TwoGrids(_) | Self::TwoBoards(_) => Problem::MultipleSolutions,
            Self::SpareClue(_) => Problem::NotMinimal,
            Self::TooEasy(_) | Self::TooHard(_) | Self::OtherLevel | Self::OtherTechnique => {
                Problem::Rating
            }
            Self::Copy(problem, _) => *problem,
            Self::Undecided(_) => return None,
        })
    }
}
