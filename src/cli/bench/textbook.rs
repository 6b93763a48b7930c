//! The methods that the kernels are measured against. Each takes bare lines of 81 characters.

use std::collections::HashSet;

use rayon::prelude::*;

const CELLS: usize = 81;
/// Nine rows, nine columns and nine boxes.
const UNITS: usize = 27;
const CHUNK_BYTES: usize = 2 << 20;

/// The limit: counts the line ends, on the current rayon pool.
pub fn count_lines(text: &[u8]) -> u64 {
    text.par_chunks(CHUNK_BYTES)
        .map(|chunk| memchr::memchr_iter(b'\n', chunk).count() as u64)
        .sum()
}

/// Counts the lines that are malformed, or that `is_valid` refuses.
pub fn count_invalid(text: &[u8], is_valid: fn(&[u8]) -> bool) -> u64 {
    let mut invalid = 0;
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text) {
        let line = &text[start..end];
        if !is_well_formed(line) || !is_valid(line) {
            invalid += 1;
        }
        start = end + 1;
    }
    invalid
}

fn is_well_formed(line: &[u8]) -> bool {
    line.len() == CELLS && line.iter().all(|&c| c == b'.' || c.is_ascii_digit())
}

/// The row, column and box of a cell, as numbers below [`UNITS`].
fn units_of(cell: usize) -> [usize; 3] {
    let row = cell / 9;
    let column = cell % 9;
    [row, 9 + column, 18 + row / 3 * 3 + column / 3]
}

/// The digit that a character of a well-formed line stands for, unless it is a blank.
fn clue(character: u8) -> Option<u8> {
    (character > b'0').then(|| character - b'0')
}

/// Keeps a hash set for each unit.
pub fn is_valid_by_hash_sets(line: &[u8]) -> bool {
    let mut seen: [HashSet<u8>; UNITS] = Default::default();
    for (cell, &character) in line.iter().enumerate() {
        let Some(digit) = clue(character) else {
            continue;
        };
        for unit in units_of(cell) {
            if !seen[unit].insert(digit) {
                return false;
            }
        }
    }
    true
}

/// Keeps a bitmask for each unit.
pub fn is_valid_by_bitmasks(line: &[u8]) -> bool {
    let mut seen = [0u16; UNITS];
    for (cell, &character) in line.iter().enumerate() {
        let Some(digit) = clue(character) else {
            continue;
        };
        let bit = 1 << digit;
        for unit in units_of(cell) {
            if seen[unit] & bit != 0 {
                return false;
            }
            seen[unit] |= bit;
        }
    }
    true
}
