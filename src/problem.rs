//! The kinds of fault that an entry can have.

use std::fmt;

/// What is wrong with an entry. If several apply, the first in this list is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Problem {
    /// Other text, or nothing, stands where a puzzle should.
    NotAPuzzle,
    /// A program took the puzzle for a number and rounded it.
    NumberDamage,
    /// It has too few or too many cells.
    WrongLength,
    /// One of its characters is neither a digit nor a blank.
    BadCharacter,
    /// A digit stands twice in a row, column or box.
    RepeatedDigit,
    /// Its solution is malformed, incomplete, breaks a rule or contradicts a clue; or it has none,
    /// and one is required.
    BadSolution,
    /// It has too few or too many clues.
    ClueCount,
    /// Its pattern of clues lacks the symmetry that is required.
    Symmetry,
    /// It cannot be completed.
    NoSolution,
    /// It can be completed in more than one way.
    MultipleSolutions,
    /// It has a clue that it does not need.
    NotMinimal,
    /// Its rating, level or technique is not among those allowed.
    Rating,
    /// It also occurs in the collection that it is checked against.
    Overlap,
    /// An earlier valid entry has the same cells.
    Duplicate,
    /// An earlier valid entry is the same puzzle in disguise.
    Equivalent,
    /// An earlier valid entry has the same solution, perhaps in disguise.
    SameSolution,
}

impl Problem {
    /// In the order in which they are reported.
    pub(crate) const ALL: [Self; 16] = [
        Self::NotAPuzzle,
        Self::NumberDamage,
        Self::WrongLength,
        Self::BadCharacter,
        Self::RepeatedDigit,
        Self::BadSolution,
        Self::ClueCount,
        Self::Symmetry,
        Self::NoSolution,
        Self::MultipleSolutions,
        Self::NotMinimal,
        Self::Rating,
        Self::Overlap,
        Self::Duplicate,
        Self::Equivalent,
        Self::SameSolution,
    ];

    /// Its name in reports and summaries, such as `repeated_digit`.
    pub fn code(self) -> &'static str {
        match self {
            Self::NotAPuzzle => "not_a_puzzle",
            Self::NumberDamage => "number_damage",
            Self::WrongLength => "wrong_length",
            Self::BadCharacter => "bad_character",
            Self::RepeatedDigit => "repeated_digit",
            Self::BadSolution => "bad_solution",
            Self::ClueCount => "clue_count",
            Self::NoSolution => "no_solution",
            Self::MultipleSolutions => "multiple_solutions",
            Self::NotMinimal => "not_minimal",
            Self::Overlap => "overlap",
            Self::Duplicate => "duplicate",
            Self::Equivalent => "equivalent",
            Self::SameSolution => "same_solution",
            Self::Rating => "rating",
            Self::Symmetry => "symmetry",
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}

impl serde::Serialize for Problem {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.code())
    }
}
