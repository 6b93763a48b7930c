//! Tells a file's symbols from its first boards.

use super::cells::number_of;
use super::sizes::{SIDES, side_of};
use super::{Layout, ReadOptions, Symbols};
use crate::text::{characters, count_characters};

/// Among tokens, neither the nines nor the tens are more than this many times the others.
const TOKEN_RATIO: usize = 3;
/// One thing is negligible beside another that is this many times as frequent.
const NEGLIGIBLE: usize = 10;

/// The symbols of each size of board in one file.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FileSymbols([Symbols; SIDES.len()]);

impl FileSymbols {
    pub(crate) fn of_side(self, side: usize) -> Symbols {
        let index = SIDES.iter().position(|&own| own == side);
        index.map_or(Symbols::Digits, |index| self.0[index])
    }

    /// Tells the symbols from the cells of some boards, and says so in `layout`. Without any, the
    /// reader hands on plain digits.
    pub(crate) fn detect(sample: &[Vec<u8>], options: &ReadOptions, layout: &mut Layout) -> Self {
        // At 9x9 only tokens are detected, and those have tens, which are not ASCII.
        let is_usual = options.symbols.is_none()
            && options.sizes.is_classic()
            && sample.iter().all(|cells| cells.is_ascii());
        if sample.is_empty() || is_usual {
            return Self::default();
        }
        let mut found = Self([options.symbols.unwrap_or_default(); SIDES.len()]);
        for (index, side) in SIDES.into_iter().enumerate() {
            if !options.sizes.size.allows(side) {
                continue;
            }
            let mut counts = SymbolCounts::new(side);
            for board in sample {
                counts.add(board);
            }
            if counts.boards == 0 {
                continue;
            }
            let symbols = options.symbols.unwrap_or_else(|| counts.symbols(options));
            found.0[index] = symbols;
            if symbols == Symbols::Digits && counts.has_numbers {
                layout.describe(if side > 9 { "numbers set apart" } else { "" });
            } else if symbols != Symbols::Digits || side != 9 {
                layout.describe(&symbols.description(side));
            }
            if options.symbols.is_none() && counts.is_ambiguous() {
                layout.ambiguity = Some(format!(
                    "reading {}, but 0 may be either a symbol or a blank; \
                     choose with --symbols hex or --symbols digits",
                    symbols.description(side)
                ));
            }
        }
        found
    }
}

/// How often each symbol occurs in the boards of one size.
pub(crate) struct SymbolCounts {
    side: usize,
    boards: usize,
    /// By the number written, with A as 10.
    written: [usize; 36],
    dots: usize,
    letters: usize,
    /// The zeros in boards that have dots too, and so need no zero for a blank.
    zeros_beside_dots: usize,
    has_numbers: bool,
}

impl SymbolCounts {
    pub(crate) fn new(side: usize) -> Self {
        Self {
            side,
            boards: 0,
            written: [0; 36],
            dots: 0,
            letters: 0,
            zeros_beside_dots: 0,
            has_numbers: false,
        }
    }

    /// Counts a board, unless it is of another size.
    pub(crate) fn add(&mut self, cells: &[u8]) {
        if side_of(count_characters(cells)) != Some(self.side) {
            return;
        }
        self.boards += 1;
        let zeros_before = self.written[0];
        for character in characters(cells) {
            let letter = character.to_digit(36).map(i64::from);
            let written = number_of(character).or(letter);
            let index = written.and_then(|written| usize::try_from(written).ok());
            if let Some(count) = index.and_then(|index| self.written.get_mut(index)) {
                *count += 1;
                self.has_numbers |= !character.is_ascii();
            }
            self.dots += usize::from(character == '.');
            self.letters += usize::from(character.is_ascii_alphabetic());
        }
        if cells.contains(&b'.') {
            self.zeros_beside_dots += self.written[0] - zeros_before;
        }
    }

    /// Numbers up to 10, with no 0 and about as many tens as nines.
    pub(crate) fn are_tokens(&self) -> bool {
        let nines = self.written[self.side];
        let tens = self.written[self.side + 1];
        let higher: usize = self.written[self.side + 2..].iter().sum();
        self.side == 9
            && self.letters == 0
            && tens > 1
            && NEGLIGIBLE * (self.written[0] + self.dots + higher) <= tens
            && nines <= TOKEN_RATIO * tens
            && tens <= TOKEN_RATIO * nines.max(1)
    }

    fn symbols(&self, options: &ReadOptions) -> Symbols {
        let digits: usize = self.written[1..10].iter().sum();
        if self.are_tokens() {
            Symbols::Tokens
        } else if options.sizes.is_classic() {
            Symbols::Digits
        } else if NEGLIGIBLE * digits < self.letters && !self.has_numbers {
            Symbols::Letters
        } else if self.side > 9 && self.zeros_as_symbols() > self.written[self.side] {
            Symbols::Hex
        } else {
            Symbols::Digits
        }
    }

    /// The zeros that are better read as symbols: beside dots, or one to a row in full boards.
    fn zeros_as_symbols(&self) -> usize {
        if self.dots == 0 && self.written[0] == self.side * self.boards {
            return self.written[0];
        }
        self.zeros_beside_dots
    }

    /// Whether there are signs both that 0 is a symbol and that it is a blank.
    fn is_ambiguous(&self) -> bool {
        let zeros = self.zeros_as_symbols();
        let highest = self.written[self.side];
        let has_both = NEGLIGIBLE * zeros.min(highest) > zeros.max(highest);
        self.side > 9 && zeros > 0 && (has_both || self.dots == 0 && highest == 0)
    }
}
