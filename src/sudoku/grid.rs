//! A board, and the plain statement of the rules that every kernel is tested against.

use std::fmt;
use std::str::FromStr;

use crate::simd::ones;

/// A 9x9 board. It may break the rules: ask [`Grid::is_valid`].
///
/// ```
/// use sudoku_sieve::Grid;
///
/// let text = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
/// assert!(text.parse::<Grid>()?.is_valid());
///
/// let broken: Grid = text.replacen('5', "8", 1).parse()?;
/// let conflicts: Vec<String> = broken.conflicts().iter().map(|c| c.to_string()).collect();
/// assert_eq!(conflicts, ["8 twice in column 1", "8 twice in box 1"]);
/// # Ok::<(), sudoku_sieve::ParseGridError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Grid(pub(crate) [u8; 81]);

/// Why text is not a [`Grid`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseGridError {
    /// The text has this many characters.
    #[error("{0} cells, not 81")]
    Length(usize),
    /// This cell holds this character.
    #[error("{1:?} in {0} is neither a digit nor a blank")]
    Character(Cell, char),
}

impl Grid {
    pub(crate) const EMPTY: Self = Self([0; 81]);

    /// Reads nine rows of characters, with `.` or `0` for a blank.
    ///
    /// ```
    /// let mut rows = [['.'; 9]; 9];
    /// rows[0][0] = '7';
    /// rows[0][8] = '7';
    /// assert!(!sudoku_sieve::Grid::from_rows(&rows)?.is_valid());
    /// # Ok::<(), sudoku_sieve::ParseGridError>(())
    /// ```
    pub fn from_rows(rows: &[[char; 9]; 9]) -> Result<Self, ParseGridError> {
        rows.iter().flatten().collect::<String>().parse()
    }

    /// Takes the cells in reading order, with 0 for a blank. `None` if one is above 9.
    ///
    /// ```
    /// use sudoku_sieve::Grid;
    ///
    /// assert_eq!(Grid::from_digits([0; 81]).map(|grid| grid.clues()), Some(0));
    /// assert_eq!(Grid::from_digits([10; 81]), None);
    /// ```
    pub fn from_digits(digits: [u8; 81]) -> Option<Self> {
        digits
            .iter()
            .all(|&digit| digit <= 9)
            .then_some(Self(digits))
    }

    /// Converts characters that are known to be digits or `.`. Any other still gives a cell from 0 to 9.
    #[inline(always)]
    pub(crate) fn from_checked(text: &[u8; 81]) -> Self {
        let mut cells = [0; 81];
        for i in 0..81 {
            cells[i] = text[i].saturating_sub(b'0').min(9);
        }
        Self(cells)
    }

    /// The cells in reading order, with 0 for a blank.
    pub fn digits(&self) -> &[u8; 81] {
        &self.0
    }

    /// The number of filled cells.
    pub fn clues(&self) -> usize {
        usize::from(self.0.iter().map(|&digit| u8::from(digit != 0)).sum::<u8>())
    }

    /// The filled cells.
    #[inline]
    pub(crate) fn clue_cells(&self) -> Cells {
        Cells::nonzero(&self.0)
    }

    /// The cells of several grids, end to end.
    pub(crate) fn as_bytes(grids: &[Self]) -> &[u8] {
        // SAFETY: a grid is transparently 81 bytes.
        unsafe { std::slice::from_raw_parts(grids.as_ptr().cast(), size_of_val(grids)) }
    }

    /// Whether no digit stands twice in a row, column or box. A valid board need not be solvable.
    pub fn is_valid(&self) -> bool {
        self.repeats() == [0; 16]
    }

    /// Every repeated digit: rows first, then columns, then boxes.
    pub fn conflicts(&self) -> Vec<Conflict> {
        let mut conflicts = Vec::new();
        self.each_conflict(|conflict| conflicts.push(conflict));
        conflicts
    }

    #[inline]
    pub(crate) fn each_conflict(&self, mut visit: impl FnMut(Conflict)) {
        let repeats = self.repeats();
        let digits: u16 = (1..10)
            .map(|digit| u16::from(repeats[digit] != 0) << digit)
            .sum();
        for unit in ones(repeats.iter().fold(0, |any, units| any | units)) {
            for digit in ones(digits)
                .filter(|&digit| repeats[digit] >> unit & 1 == 1)
                .map(|digit| digit as u8)
            {
                let holds = |k: usize| u16::from(self.0[usize::from(UNITS[unit][k])] == digit) << k;
                visit(Conflict {
                    digit,
                    unit: unit as u8,
                    places: (0..9).map(holds).sum(),
                });
            }
        }
    }

    /// For each digit, the [`UNITS`] that hold it more than once, as bits.
    #[inline]
    fn repeats(&self) -> [u32; 16] {
        const UNITS_OF: [u32; 81] = {
            let (mut units, mut i) = ([0; 81], 0);
            while i < 27 * 9 {
                units[UNITS[i / 9][i % 9] as usize] |= 1 << (i / 9);
                i += 1;
            }
            units
        };
        let (mut seen, mut repeats) = ([0; 16], [0; 16]);
        self.clue_cells().each(|cell| {
            let digit = usize::from(self.0[cell.index()] & 15);
            repeats[digit] |= seen[digit] & UNITS_OF[cell.index()];
            seen[digit] |= UNITS_OF[cell.index()];
        });
        repeats
    }

    /// Whether this is a full, valid board that keeps every clue of `puzzle`.
    pub fn solves(&self, puzzle: &Self) -> bool {
        self.clues() == 81 && self.is_valid() && puzzle.contradicted_by(self).is_empty()
    }

    /// The clues for which `other` has another digit.
    pub(crate) fn contradicted_by(&self, other: &Self) -> Cells {
        Cells::matching(|i| self.0[i] != 0 && other.0[i] != 0 && self.0[i] != other.0[i])
    }

    #[inline]
    pub(crate) fn to_text(self, blank: u8) -> [u8; 81] {
        let mut text = [0; 81];
        for i in 0..81 {
            text[i] = if self.0[i] == 0 {
                blank
            } else {
                b'0' + self.0[i]
            };
        }
        text
    }
}

impl FromStr for Grid {
    type Err = ParseGridError;

    /// Reads 81 characters, with `.` or `0` for a blank. White space is ignored.
    #[inline]
    fn from_str(text: &str) -> Result<Self, ParseGridError> {
        let is_cell = |byte: u8| byte.is_ascii_digit() | (byte == b'.');
        match <&[u8; 81]>::try_from(text.as_bytes()) {
            Ok(cells) if cells.iter().fold(true, |all, &byte| all & is_cell(byte)) => {
                Ok(Self::from_checked(cells))
            }
            _ => Self::from_characters(text),
        }
    }
}

impl Grid {
    fn from_characters(text: &str) -> Result<Self, ParseGridError> {
        let characters = || text.chars().filter(|c| !c.is_whitespace());
        let length = characters().count();
        if length != 81 {
            return Err(ParseGridError::Length(length));
        }
        let mut grid = Self::EMPTY;
        for (i, character) in characters().enumerate() {
            grid.0[i] = match character {
                '.' => 0,
                '0'..='9' => character as u8 - b'0',
                _ => return Err(ParseGridError::Character(Cell::in_grid(i as u8), character)),
            };
        }
        Ok(grid)
    }
}

/// Writes 81 characters, with `.` for a blank.
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(&self.to_text(b'.')))
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid({self})")
    }
}

/// The cells of the nine rows, the nine columns and the nine boxes.
pub(crate) const UNITS: [[u8; 9]; 27] = {
    let mut units = [[0; 9]; 27];
    let mut cell = 0;
    while cell < 81 {
        let (row, column) = (cell / 9, cell % 9);
        units[row][column] = cell as u8;
        units[9 + column][row] = cell as u8;
        units[18 + row / 3 * 3 + column / 3][row % 3 * 3 + column % 3] = cell as u8;
        cell += 1;
    }
    units
};

/// A cell's row, column and box, as indices of [`UNITS`].
#[inline(always)]
pub(crate) fn units_of(cell: usize) -> [usize; 3] {
    [cell / 9, 9 + cell % 9, 18 + cell / 27 * 3 + cell % 9 / 3]
}

/// A place on a board of any size, displayed as `r1c1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    index: u16,
    side: u8,
}

impl Cell {
    pub(crate) const fn new(index: usize, side: usize) -> Self {
        Self {
            index: index as u16,
            side: side as u8,
        }
    }

    pub(crate) const fn in_grid(index: u8) -> Self {
        Self::new(index as usize, 9)
    }

    /// The position in reading order, from 0.
    pub fn index(self) -> usize {
        usize::from(self.index)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = u16::from(self.side);
        f.pad(&format!(
            "r{}c{}",
            self.index / side + 1,
            self.index % side + 1
        ))
    }
}

/// A set of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cells(pub(crate) u128);

impl Cells {
    #[inline]
    pub(crate) fn matching(test: impl Fn(usize) -> bool) -> Self {
        Self::nonzero(&std::array::from_fn(|i| u8::from(test(i))))
    }

    /// Takes values up to 15, eight at a time: a sum moves each to one bit, and a product gathers those.
    #[inline]
    fn nonzero(values: &[u8; 81]) -> Self {
        let gather = |eight: &[u8; 8]| {
            let flags =
                (u64::from_le_bytes(*eight) + 0x0f0f_0f0f_0f0f_0f0f) >> 4 & 0x0101_0101_0101_0101;
            u128::from(flags.wrapping_mul(0x0102_0408_1020_4080) >> 56)
        };
        Self(
            values
                .as_chunks()
                .0
                .iter()
                .rev()
                .fold(u128::from(values[80] != 0), |set, eight| {
                    set << 8 | gather(eight)
                }),
        )
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Visits the cells in reading order, a word at a time: finding a bit among 128 is far slower.
    #[inline(always)]
    pub(crate) fn each(self, mut visit: impl FnMut(Cell)) {
        for (first, word) in [(0, self.0 as u64), (64, (self.0 >> 64) as u64)] {
            ones(word).for_each(|bit| visit(Cell::in_grid(first + bit as u8)));
        }
    }
}

/// A row, column or box, numbered from 1 in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unit {
    /// A row, counted from the top.
    Row(u8),
    /// A column, counted from the left.
    Column(u8),
    /// A 3x3 box.
    Box(u8),
}

/// A digit that stands more than once in one unit, displayed as `8 twice in box 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Conflict {
    digit: u8,
    unit: u8,
    places: u16,
}

impl Conflict {
    /// The repeated digit.
    pub fn digit(self) -> u8 {
        self.digit
    }

    /// The unit that repeats it.
    pub fn unit(self) -> Unit {
        [Unit::Row, Unit::Column, Unit::Box][usize::from(self.unit / 9)](self.unit % 9 + 1)
    }

    /// The cells of the unit that hold it, in reading order.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        ones(self.places).map(move |k| Cell::in_grid(UNITS[usize::from(self.unit)][k]))
    }

    /// Appends the words. A report can have millions, so this avoids the formatting machinery.
    #[inline]
    pub(crate) fn describe(self, out: &mut Vec<u8>) {
        let (digit, number) = (b'0' + self.digit, b'1' + self.unit % 9);
        out.push(digit);
        match self.places.count_ones() as usize {
            ..=2 => out.extend_from_slice(b" twice"),
            times => {
                let word = ["three", "four", "five", "six", "seven", "eight", "nine"][times - 3];
                [" ", word, " times"]
                    .iter()
                    .for_each(|piece| out.extend_from_slice(piece.as_bytes()));
            }
        }
        match self.unit / 9 {
            0 => out.extend_from_slice(b" in row "),
            1 => out.extend_from_slice(b" in column "),
            _ => out.extend_from_slice(b" in box "),
        }
        out.push(number);
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words = Vec::new();
        self.describe(&mut words);
        f.pad(&String::from_utf8_lossy(&words))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_equal_digits_conflict_exactly_when_they_share_a_unit() {
        for (a, b) in (0..81).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let mut grid = Grid::EMPTY;
            (grid.0[a], grid.0[b]) = (4, 4);
            let shared = [
                a / 9 == b / 9,
                a % 9 == b % 9,
                (a / 27, a % 9 / 3) == (b / 27, b % 9 / 3),
            ];
            assert_eq!(
                grid.conflicts().len(),
                shared.iter().filter(|&&s| s).count()
            );
            assert_eq!(grid.is_valid(), !shared.contains(&true));
            assert!(
                grid.conflicts()
                    .iter()
                    .all(|c| c.cells().map(Cell::index).eq([b, a]))
            );
        }
    }

    #[test]
    fn a_conflict_names_its_digit_unit_and_count() {
        let conflict = format!("{:.<81}", "...........7..7..7")
            .parse::<Grid>()
            .unwrap()
            .conflicts()[0];
        assert_eq!((conflict.digit(), conflict.unit()), (7, Unit::Row(2)));
        assert_eq!(conflict.to_string(), "7 three times in row 2");
    }

    #[test]
    fn any_byte_in_any_cell_is_parsed_as_by_its_characters() {
        for (cell, byte) in (0..81).flat_map(|cell| (0..128).map(move |byte| (cell, byte))) {
            let mut text = ".1234567890".repeat(8)[..81].to_owned();
            text.replace_range(cell..=cell, &char::from(byte).to_string());
            assert_eq!(text.parse(), Grid::from_characters(&text));
        }
    }

    #[test]
    fn parse_errors_count_characters_and_name_the_cell() {
        assert_eq!("é1".parse::<Grid>(), Err(ParseGridError::Length(2)));
        assert_eq!(
            format!("{:.<81}", ".é").parse::<Grid>(),
            Err(ParseGridError::Character(Cell::in_grid(1), 'é'))
        );
    }
}
