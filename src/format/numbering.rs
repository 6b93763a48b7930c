//! Tells a file's symbols. Each of its first boards votes, so a few odd ones change nothing.

use super::cells::number_of;
use super::sizes::{SIDES, side_of};
use super::{Fields, Layout, ReadFor, ReadOptions, Role, Symbols};
use crate::text::{characters, count_characters};

/// The rows of a file that show its columns and its symbols.
pub(crate) const SAMPLE_ROWS: usize = 200;

/// The cells of a file's first boards.
#[derive(Default)]
pub(crate) struct FirstBoards {
    pub(crate) puzzles: Vec<Vec<u8>>,
    pub(crate) solutions: Vec<Vec<u8>>,
}

impl<'t> FromIterator<Fields<'t>> for FirstBoards {
    fn from_iter<I: IntoIterator<Item = Fields<'t>>>(entries: I) -> Self {
        let mut boards = Self::default();
        for fields in entries.into_iter().take(SAMPLE_ROWS) {
            boards.puzzles.push(fields.puzzle.cells.into_owned());
            boards
                .solutions
                .extend(fields.solution.map(|field| field.cells.into_owned()));
        }
        boards
    }
}

/// The symbols of one file, for each size and each [`Role`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct FileSymbols([[Symbols; 2]; SIDES.len()]);

impl FileSymbols {
    pub(crate) fn of(self, role: Role, side: usize) -> Symbols {
        let size = SIDES.iter().position(|&other| other == side);
        size.map_or(Symbols::Digits, |size| self.0[size][role as usize])
    }

    /// Also says in `layout` what it chose.
    pub(crate) fn detect(boards: &FirstBoards, options: &ReadOptions, layout: &mut Layout) -> Self {
        let mut found = Self::default();
        for (size, side) in SIDES.into_iter().enumerate() {
            if !options.sizes.size.allows(side) {
                continue;
            }
            let counts = count_all(&boards.puzzles, side);
            let of_puzzles = options.symbols.or_else(|| elect(&counts, options));
            let of_solutions = options
                .symbols
                .or_else(|| elect(&count_all(&boards.solutions, side), options));
            // Boards that show nothing are numbered as their partners are.
            let mut puzzles = of_puzzles.or(of_solutions).unwrap_or_default();
            let has_no_marks = counts.iter().all(|board| board.marks == 0);
            // Zeros beside no other blank are the blanks, if the solutions count from 1.
            if of_solutions == Some(Symbols::Digits)
                && puzzles == Symbols::ZeroBased
                && has_no_marks
            {
                puzzles = Symbols::Digits;
            }
            let solutions = of_solutions.unwrap_or(puzzles);
            found.0[size] = [puzzles, solutions];
            if counts.is_empty() {
                continue;
            }
            if puzzles != Symbols::Digits || side != 9 {
                layout.describe(&puzzles.description(side));
            }
            if solutions != puzzles {
                layout.describe(&format!("solutions in {}", solutions.description(side)));
            }
            // Full grids of 0 to 8 are also puzzles of 1 to 9 in which every 9 is blank.
            let counts_from_zero = matches!(puzzles, Symbols::ZeroBased | Symbols::Hex);
            let is_open = options.symbols.is_none()
                && options.read_for != ReadFor::Solutions
                && of_solutions.is_none();
            if counts_from_zero && has_no_marks && is_open {
                let symbols = if puzzles == Symbols::Hex {
                    "Hex"
                } else {
                    "ZeroBased"
                };
                layout.tie = Some(format!(
                    "0 may be either a symbol or a blank; choose with `Sieve::symbols({symbols})` or `Sieve::symbols(Digits)`"
                ));
            }
        }
        found
    }
}

fn count_all(boards: &[Vec<u8>], side: usize) -> Vec<SymbolCounts> {
    let of_size = boards
        .iter()
        .filter(|cells| side_of(count_characters(cells)) == Some(side));
    of_size.map(|cells| SymbolCounts::of(cells, side)).collect()
}

/// The symbols with the most votes. Digits win a tie.
fn elect(boards: &[SymbolCounts], options: &ReadOptions) -> Option<Symbols> {
    let mut votes: Vec<Symbols> = boards
        .iter()
        .filter_map(|board| board.vote(options))
        .collect();
    votes.sort_by_key(|&symbols| symbols == Symbols::Digits);
    let count = |symbols: &Symbols| votes.iter().filter(|&other| other == symbols).count();
    let mut candidates = votes.clone();
    candidates.dedup();
    candidates.into_iter().max_by_key(count)
}

/// How often each symbol occurs in one board.
struct SymbolCounts {
    side: usize,
    /// By the number written, with A as 10.
    written: [usize; 36],
    letters: usize,
    /// The cells that are null, a dot or -1.
    marks: usize,
}

impl SymbolCounts {
    fn of(cells: &[u8], side: usize) -> Self {
        let mut counts = Self {
            side,
            written: [0; 36],
            letters: 0,
            marks: 0,
        };
        for cell in characters(cells) {
            let written = number_of(cell).or(cell.to_digit(36).map(i64::from));
            if let Some(number @ 0..36) = written {
                counts.written[number as usize] += 1;
            }
            counts.letters += usize::from(cell.is_ascii_alphabetic());
            counts.marks += usize::from(matches!(cell, '.' | '-'));
        }
        counts
    }

    /// `None` if the board reads as well in one way as in another.
    fn vote(&self, options: &ReadOptions) -> Option<Symbols> {
        const LETTERS_PER_DIGIT: usize = 10;
        let side = self.side;
        let zeros = self.written[0];
        let highest = self.written[side];
        let digits: usize = self.written[1..10].iter().sum();
        // `A.C..PB…`
        if !options.sizes.is_classic() && self.letters > LETTERS_PER_DIGIT * digits {
            // A few letters that are symbols of the usual set too, such as two Gs, show nothing.
            let has_higher = self.written[side + 1..].iter().any(|&count| count > 0);
            return (has_higher || self.letters >= side).then_some(Symbols::Letters);
        }
        // `6 4 1 1 8 1 10 …`, where a model may have put 0 or -1, its padding, in any cell.
        if side == 9 && self.letters == 0 {
            let is_padded = zeros + self.marks > 0;
            match (self.written[10], self.written[1] >= 2 * side) {
                (2.., _) | (1, true) => return Some(Symbols::Tokens),
                (0, true) => return None,
                (1, false) if is_padded => return None,
                _ => {}
            }
        }
        // Padding, or a sparse puzzle that lacks both 0 and 9.
        if zeros == side * side || zeros + highest == 0 {
            return None;
        }
        // `4 null 0 8 …`, or a full grid with a 0 in each row.
        let has_zero_symbol = match self.marks {
            0 => zeros == side,
            _ => zeros <= 2 * side,
        };
        Some(match side {
            9 if has_zero_symbol && highest == 0 => Symbols::ZeroBased,
            10.. if has_zero_symbol && zeros > highest && highest <= 1 => Symbols::Hex,
            _ => Symbols::Digits,
        })
    }
}
