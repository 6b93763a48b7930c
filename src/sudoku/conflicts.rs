//! Puts the repeated digits of many grids into the report's words.
//!
//! The repeats and the cells at fault are found with one grid in each lane. What is left for each grid
//! is to copy names and phrases from tables. Every copy has a fixed size and may run past its text,
//! where the next one overwrites it.

use super::canonical::load_digit_bits;
use super::grid::{Grid, UNITS};
use crate::simd::{Bytes, Kernel, MAX_LANES, Task, ones, unroll};

/// Calls `take` for each grid in turn, with its index and the report's `cells` and `detail` columns,
/// joined by a comma: `r1c1 r3c3,8 twice in box 1`. Every grid must break the rules.
pub(crate) fn describe_repeats(kernel: Kernel, grids: &[Grid], mut take: impl FnMut(usize, &[u8])) {
    let mut texts = Texts {
        bytes: Vec::new(),
        bounds: [0; MAX_LANES + 1],
    };
    let mut repeats = Repeats::default();
    // Reading a text straight after writing it would stall, so several are written first.
    for (number, grids) in grids.chunks(MAX_LANES).enumerate() {
        kernel.run(Describe {
            grids,
            repeats: &mut repeats,
            texts: &mut texts,
        });
        for index in 0..grids.len() {
            let text = &texts.bytes[texts.bounds[index]..texts.bounds[index + 1]];
            take(number * MAX_LANES + index, text);
        }
    }
}

/// The descriptions of up to [`MAX_LANES`] grids, end to end.
struct Texts {
    bytes: Vec<u8>,
    /// Where each starts, and the last ends.
    bounds: [usize; MAX_LANES + 1],
}

/// Enough for any description and the copies that overrun it: a unit repeats at most four digits.
const ROOM: usize = 81 * NAME_LENGTH + (27 * 4 + 1) * PHRASE_SIZE;

struct Describe<'a> {
    grids: &'a [Grid],
    repeats: &'a mut Repeats,
    texts: &'a mut Texts,
}

impl Task for Describe<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Bytes>(self) {
        let Texts { bytes, bounds } = self.texts;
        let mut end = 0;
        for (number, grids) in self.grids.chunks(V::LANES).enumerate() {
            self.repeats.find::<V>(grids);
            for (lane, grid) in grids.iter().enumerate() {
                if bytes.len() < end + ROOM {
                    bytes.resize(end + 2 * ROOM, 0);
                }
                end += self
                    .repeats
                    .describe(lane, grid, &mut bytes[end..end + ROOM]);
                bounds[number * V::LANES + lane + 1] = end;
            }
        }
    }
}

/// The digits in three cells, with digit `d` as bit `d - 1`.
#[derive(Clone, Copy)]
struct TriadDigits<V> {
    present: V,
    repeated: V,
    /// The sum of the cells' bits.
    sum: V,
}

impl<V: Bytes> TriadDigits<V> {
    #[inline(always)]
    fn of_cells(a: V, b: V, c: V) -> Self {
        Self {
            present: a | b | c,
            repeated: a.majority(b, c),
            sum: a + b + c,
        }
    }
}

/// Where the columns and the boxes start among the [`UNITS`].
const FIRST_COLUMN: usize = 9;
const FIRST_BOX: usize = 18;

type PerLane = [u16; MAX_LANES];

/// What is wrong with each grid of a vector.
#[derive(Default)]
#[repr(align(64))]
struct Repeats {
    /// The digits that each unit repeats.
    digits: [PerLane; 27],
    /// The sum of the bits of each unit's surplus copies. If it repeats only one digit, this is that
    /// digit's bit times the number of copies after the first.
    surplus: [PerLane; 27],
    /// The units that repeat a digit, sixteen to a word.
    units: [PerLane; 2],
    /// The cells at fault, sixteen to a word.
    cells: [PerLane; 6],
}

impl Repeats {
    /// Takes as many grids as a vector has lanes, or fewer.
    #[inline(always)]
    fn find<V: Bytes>(&mut self, grids: &[Grid]) {
        let mut cells = load_digit_bits::<V>(grids);
        let zero = V::splat(0);
        let mut digits = [zero; 27];
        for band in 0..3 {
            let mut thirds = [[TriadDigits::of_cells(zero, zero, zero); 3]; 3];
            unroll!(k in 0..3 {
                let row = 3 * band + k;
                unroll!(stack in 0..3 {
                    let three = &cells[9 * row + 3 * stack..];
                    thirds[k][stack] = TriadDigits::of_cells(three[0], three[1], three[2]);
                });
                digits[row] = self.record(row, thirds[k]);
            });
            unroll!(stack in 0..3 {
                let unit = FIRST_BOX + 3 * band + stack;
                let square = [thirds[0][stack], thirds[1][stack], thirds[2][stack]];
                digits[unit] = self.record(unit, square);
            });
        }
        for top in 0..9 {
            let thirds = [
                TriadDigits::of_cells(cells[top], cells[top + 9], cells[top + 18]),
                TriadDigits::of_cells(cells[top + 27], cells[top + 36], cells[top + 45]),
                TriadDigits::of_cells(cells[top + 54], cells[top + 63], cells[top + 72]),
            ];
            digits[FIRST_COLUMN + top] = self.record(FIRST_COLUMN + top, thirds);
        }
        for row in 0..9 {
            unroll!(column in 0..9 {
                let square = FIRST_BOX + row / 3 * 3 + column / 3;
                let repeated = digits[row] | digits[square] | digits[FIRST_COLUMN + column];
                cells[9 * row + column] = cells[9 * row + column] & repeated;
            });
        }
        store_nonzero(&digits, &mut self.units);
        store_nonzero(&cells, &mut self.cells);
    }

    /// Notes what a unit repeats, from the tallies of its thirds, and returns those digits.
    #[inline(always)]
    fn record<V: Bytes>(&mut self, unit: usize, [a, b, c]: [TriadDigits<V>; 3]) -> V {
        let shared = a.present.majority(b.present, c.present);
        let repeated = a.repeated | b.repeated | c.repeated | shared;
        let present = a.present | b.present | c.present;
        store(repeated, &mut self.digits[unit]);
        store(a.sum + b.sum + c.sum - present, &mut self.surplus[unit]);
        repeated
    }

    /// Writes one grid's description at the start of `out`, and returns its length.
    #[inline(always)]
    fn describe(&self, lane: usize, grid: &Grid, out: &mut [u8]) -> usize {
        let units = join_words(&self.units, lane);
        if units == 0 {
            return 0;
        }
        let early_cells = join_words(&self.cells[..4], lane);
        let late_cells = join_words(&self.cells[4..], lane);
        let mut end = write_names::<EARLY_NAMES>(early_cells, 0, out, 0);
        end = write_names::<LATE_NAMES>(late_cells, 64, out, end);
        out[end - 1] = b',';
        for unit in ones(units) {
            let digits = self.digits[unit][lane];
            if digits.is_power_of_two() {
                let bit = digits.trailing_zeros();
                let times = usize::from(self.surplus[unit][lane] >> bit) + 1;
                end = write_phrase(bit as u8 + 1, times, unit, out, end);
            } else {
                end = write_several_phrases(grid, digits, unit, out, end);
            }
        }
        end - SEPARATOR.len()
    }
}

#[inline(always)]
fn store<V: Bytes>(vector: V, lanes: &mut PerLane) {
    lanes[..V::LANES].copy_from_slice(&vector.to_array()[..V::LANES]);
}

/// Stores one bit for each of `vectors`, set in the lanes where it is not zero.
#[inline(always)]
fn store_nonzero<V: Bytes>(vectors: &[V], words: &mut [PerLane]) {
    for (word, sixteen) in words.iter_mut().zip(vectors.chunks(16)) {
        let mut bits = V::splat(0);
        for &vector in sixteen.iter().rev() {
            bits = bits + bits + vector.min(V::splat(1));
        }
        store(bits, word);
    }
}

#[inline(always)]
fn join_words(words: &[PerLane], lane: usize) -> u64 {
    let mut joined = 0;
    for (number, word) in words.iter().enumerate() {
        joined |= u64::from(word[lane]) << (16 * number);
    }
    joined
}

/// A cell's name and the space after it.
const NAME_LENGTH: usize = 5;
const NAME_SIZE: usize = 8;

/// How many names are usually enough for the first 64 cells, and for the other 17.
const EARLY_NAMES: usize = 6;
const LATE_NAMES: usize = 2;

/// The names go on past the last cell, to where the search of an empty word ends.
static NAMES: [[u8; NAME_SIZE]; 129] = {
    let mut names = [*b"r1c1    "; _];
    let mut cell = 0;
    while cell < 81 {
        names[cell][1] += cell as u8 / 9;
        names[cell][3] += cell as u8 % 9;
        cell += 1;
    }
    names
};

/// Writes at `start` the names of `cells`, which count from cell `first`, and returns their end.
///
/// Their number is hard to predict, so they go `GROUP` at a time, whether or not so many are left.
#[inline(always)]
fn write_names<const GROUP: usize>(
    mut cells: u64,
    first: usize,
    out: &mut [u8],
    start: usize,
) -> usize {
    let end = start + NAME_LENGTH * cells.count_ones() as usize;
    let mut at = start;
    loop {
        let group = &mut out[at..at + GROUP * NAME_LENGTH + NAME_SIZE];
        for k in 0..GROUP {
            let name = &NAMES[first + cells.trailing_zeros() as usize];
            group[k * NAME_LENGTH..][..NAME_SIZE].copy_from_slice(name);
            cells &= cells.wrapping_sub(1);
        }
        if cells == 0 {
            return end;
        }
        at += GROUP * NAME_LENGTH;
    }
}

const SEPARATOR: &str = "; ";
const PHRASE_SIZE: usize = 32;

/// Words such as `0 twice in box 1; `, then padding, and their length in the last byte.
type Phrase = [u8; PHRASE_SIZE];

/// The phrases by unit, and then by how many times the digit stands there, from two to nine.
static PHRASES: [[Phrase; 8]; 27] = {
    let mut phrases = [[[0; PHRASE_SIZE]; 8]; 27];
    let mut index = 0;
    while index < 27 * 8 {
        phrases[index / 8][index % 8] = phrase(index / 8, index % 8 + 2);
        index += 1;
    }
    phrases
};

/// How often a value stands in a unit, from twice on. Higher counts are written in figures.
pub(crate) const TIMES: [&str; 8] = [
    "twice",
    "three times",
    "four times",
    "five times",
    "six times",
    "seven times",
    "eight times",
    "nine times",
];

const fn phrase(unit: usize, times: usize) -> Phrase {
    const KINDS: [&str; 3] = [" in row ", " in column ", " in box "];
    const NUMBERS: [&str; 9] = ["1", "2", "3", "4", "5", "6", "7", "8", "9"];
    let pieces = [
        "0 ",
        TIMES[times - 2],
        KINDS[unit / 9],
        NUMBERS[unit % 9],
        SEPARATOR,
    ];
    let mut phrase = [0; PHRASE_SIZE];
    let mut length = 0;
    let mut index = 0;
    while index < pieces.len() {
        let piece = pieces[index].as_bytes();
        let (_, free) = phrase.split_at_mut(length);
        let (place, _) = free.split_at_mut(piece.len());
        place.copy_from_slice(piece);
        length += piece.len();
        index += 1;
    }
    phrase[PHRASE_SIZE - 1] = length as u8;
    phrase
}

/// Writes a phrase at `start`, and returns its end.
#[inline(always)]
fn write_phrase(digit: u8, times: usize, unit: usize, out: &mut [u8], start: usize) -> usize {
    let phrase = &PHRASES[unit][times - 2];
    let place = &mut out[start..start + PHRASE_SIZE];
    place.copy_from_slice(phrase);
    place[0] = b'0' + digit;
    start + usize::from(phrase[PHRASE_SIZE - 1])
}

/// For a unit that repeats several digits, whose copies have to be counted.
#[inline(never)]
fn write_several_phrases(
    grid: &Grid,
    digits: u16,
    unit: usize,
    out: &mut [u8],
    start: usize,
) -> usize {
    // Four bits for each digit.
    let mut counts = 0_u64;
    for cell in UNITS[unit] {
        counts += 1 << (4 * grid.0[usize::from(cell)]);
    }
    let mut end = start;
    for bit in ones(digits) {
        let digit = bit as u8 + 1;
        let times = (counts >> (4 * digit)) as usize % 16;
        end = write_phrase(digit, times, unit, out, end);
    }
    end
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use fastrand::Rng;

    use super::*;
    use crate::sudoku::testing::{GOOD, board};

    fn describe_plainly(grid: &Grid) -> String {
        let conflicts = grid.conflicts();
        let cells: BTreeSet<_> = conflicts.iter().flat_map(|c| c.cells()).collect();
        let names: Vec<_> = cells.iter().map(ToString::to_string).collect();
        let phrases: Vec<_> = conflicts.iter().map(ToString::to_string).collect();
        format!("{},{}", names.join(" "), phrases.join("; "))
    }

    fn describe(kernel: Kernel, grids: &[Grid]) -> Vec<String> {
        let mut texts = Vec::new();
        describe_repeats(kernel, grids, |index, text| {
            assert_eq!(index, texts.len());
            texts.push(String::from_utf8(text.to_vec()).unwrap());
        });
        texts
    }

    /// Boards with a few slips, and noise made of one to nine different digits.
    fn broken_grids(rng: &mut Rng) -> Vec<Grid> {
        let mut grids = Vec::new();
        for round in 0..600 {
            let mut slipped = board(round % 82, rng);
            for _ in 0..=round % 5 {
                slipped.0[rng.usize(..81)] = rng.u8(1..=9);
            }
            let highest = rng.u8(1..=9);
            let lowest = rng.u8(..=highest);
            let noise = Grid(std::array::from_fn(|_| rng.u8(lowest..=highest)));
            grids.extend([slipped, noise]);
        }
        grids.retain(|grid| !grid.is_valid());
        grids
    }

    #[test]
    fn names_the_cells_and_then_each_conflict() {
        let grid: Grid = GOOD.replacen('5', "8", 1).parse().unwrap();
        assert_eq!(
            describe(Kernel::best(), &[grid]),
            ["r1c1 r3c3 r4c1,8 twice in column 1; 8 twice in box 1"]
        );
    }

    #[test]
    fn agrees_with_the_plain_conflicts_on_every_kernel() {
        let grids = broken_grids(&mut Rng::with_seed(31));
        let expected: Vec<_> = grids.iter().map(describe_plainly).collect();
        for kernel in Kernel::available() {
            for count in [0, 1, 17, 33, grids.len()] {
                assert_eq!(
                    describe(kernel, &grids[..count]),
                    expected[..count],
                    "{kernel}"
                );
            }
        }
    }
}
