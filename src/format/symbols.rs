//! Which character stands for which value.

use super::cells::number_of;

/// The symbols in a file's cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Symbols {
    /// 1 to 9 and then letters from A, or numbers. `.` and `0` are blanks.
    #[default]
    Digits,
    /// Letters from A. `.` and `0` are blanks.
    Letters,
    /// 0 to 9 and then letters from A, with `.` for a blank.
    Hex,
    /// Numbers that are one too high: 1 is the blank, and 10 is the digit 9.
    Tokens,
    /// Numbers that are one too low: 0 to 8, with null or -1 for a blank.
    ZeroBased,
}

impl Symbols {
    /// Whether 0 is a symbol, and so cannot be the blank.
    pub(crate) fn counts_from_zero(self) -> bool {
        matches!(self, Self::Hex | Self::ZeroBased)
    }

    /// The value of a cell, with 0 for a blank. It may be too high for the board.
    pub(crate) fn value_of(self, character: char) -> Option<u8> {
        if character == '.' || character == '-' && self.counts_from_zero() {
            return Some(0);
        }
        let letter = character.to_digit(36).map(i64::from);
        let written = u8::try_from(number_of(character).or(letter)?).ok()?;
        match self {
            Self::Digits => Some(written),
            Self::Letters if written == 0 => Some(0),
            Self::Letters => character.is_ascii_alphabetic().then(|| written - 9),
            Self::Hex | Self::ZeroBased => written.checked_add(1),
            Self::Tokens => written.checked_sub(1),
        }
    }

    /// The number that stands for a value, or `None` for a blank that is written as a mark.
    pub(crate) fn number_for(self, value: u8) -> Option<u8> {
        match self {
            Self::Tokens => Some(value + 1),
            _ if value == 0 => None,
            Self::Digits => Some(value),
            Self::Letters => Some(value + 9),
            Self::Hex | Self::ZeroBased => Some(value - 1),
        }
    }

    pub(super) fn description(self, side: usize) -> String {
        let last = |number: usize| char::from_digit(number as u32, 36).unwrap_or('?');
        let last = |number: usize| last(number).to_ascii_uppercase();
        match self {
            Self::Digits => format!("symbols 1 to {}", last(side)),
            Self::Letters => format!("letters A to {}", last(side + 9)),
            Self::Hex | Self::ZeroBased => format!("symbols 0 to {}", last(side - 1)),
            Self::Tokens => format!("tokens: 1 is the blank, {} is the digit {side}", side + 1),
        }
    }
}
