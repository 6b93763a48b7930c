//! The methods that the kernels are measured against. Each takes bare lines of 81 characters.

use std::collections::HashSet;

use rayon::prelude::*;

/// The limit: counts the line ends, on the current rayon pool.
pub fn count_lines(text: &[u8]) -> u64 {
    text.par_chunks(2 << 20)
        .map(|chunk| memchr::memchr_iter(b'\n', chunk).count() as u64)
        .sum()
}

/// Counts the lines that `is_valid` refuses.
pub fn count_invalid(text: &[u8], is_valid: fn(&[u8]) -> bool) -> u64 {
    let mut start = 0;
    let is_sound = |line: &[u8]| {
        line.len() == 81 && line.iter().all(|&c| c == b'.' || c.is_ascii_digit()) && is_valid(line)
    };
    memchr::memchr_iter(b'\n', text)
        .filter(|&end| !is_sound(&text[std::mem::replace(&mut start, end + 1)..end]))
        .count() as u64
}

/// Each clue, with its row, column and box numbered from 0 to 26.
fn clues(cells: &[u8]) -> impl Iterator<Item = (u8, [usize; 3])> {
    let units = |i: usize| [i / 9, 9 + i % 9, 18 + i / 27 * 3 + i % 9 / 3];
    cells
        .iter()
        .enumerate()
        .filter(|(_, cell)| **cell > b'0')
        .map(move |(i, cell)| (cell - b'0', units(i)))
}

/// A hash set for each unit.
pub fn by_hash_sets(cells: &[u8]) -> bool {
    let mut seen: [HashSet<u8>; 27] = Default::default();
    clues(cells).all(|(digit, units)| units.iter().all(|&unit| seen[unit].insert(digit)))
}

/// A bitmask for each unit, stopping at the first repeat.
pub fn by_bitmasks(cells: &[u8]) -> bool {
    let mut seen = [0u16; 27];
    clues(cells).all(|(digit, units)| {
        let is_new = units.iter().all(|&unit| seen[unit] & 1 << digit == 0);
        units.iter().for_each(|&unit| seen[unit] |= 1 << digit);
        is_new
    })
}
