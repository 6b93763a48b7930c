//! Turns a block of 9x9 boards into lines of digits, which the rule kernel reads fastest.
//!
//! It says only whether every cell was in range. If not, the plain path reads the block again and
//! says which was not. The inner loops have no exits, so that they become vector code.

use std::ops::BitOrAssign;

use half::f16;

use super::element::{Element, ElementKind};
use crate::format::Symbols;
use crate::format::cells::FEWEST_MARKS;
use crate::simd::{Bytes, Kernel, Task, prefetch};

const CELLS: usize = 81;
type DigitLine = [u8; CELLS + 1];

/// So few boards stay in the first-level cache between two passes over them.
const GROUP: usize = 16;

const CACHE_LINE: usize = 64;
/// The processor's own prefetching stops at the end of each page.
const PREFETCH_DISTANCE: usize = 4096;

const MINUS_ONE: u8 = u8::MAX;

/// Fills a line for each row. False if the lines are of no use, because a cell is out of range.
pub(super) fn fill(
    element: Element,
    symbols: Symbols,
    rows: &[u8],
    lines: &mut [DigitLine],
) -> bool {
    let job = Narrowing {
        numbering: Numbering {
            symbols,
            is_signed: element.kind != ElementKind::Unsigned,
        },
        is_big_endian: element.is_big_endian,
        rows,
        lines,
    };
    match (element.kind, element.size) {
        (ElementKind::Bytes | ElementKind::Unicode, _) => false,
        (ElementKind::Float, 2) => job.narrow(|bytes| float(f16::from_le_bytes(bytes).into())),
        (ElementKind::Float, 4) => job.narrow(|bytes| float(f32::from_le_bytes(bytes))),
        (ElementKind::Float, _) => job.narrow(|bytes| double(f64::from_le_bytes(bytes))),
        (_, 1) => job.bytes(),
        (_, 2) => job.narrow(|bytes| short_integer(i16::from_le_bytes(bytes))),
        (_, 4) => job.narrow(|bytes| integer(i32::from_le_bytes(bytes))),
        (_, _) if !element.is_big_endian => Kernel::best().run(LongIntegers(job)),
        (_, _) => job.narrow(|bytes| long_integer(i64::from_le_bytes(bytes))),
    }
}

/// NumPy's usual type is worth compiling for wider vectors.
struct LongIntegers<'j>(Narrowing<'j>);

impl Task for LongIntegers<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<V: Bytes>(self) -> bool {
        let job = Narrowing {
            is_big_endian: false,
            ..self.0
        };
        job.narrow(|bytes| long_integer(i64::from_le_bytes(bytes)))
    }
}

/// An element's lowest byte, and bits that are all 0 only if that byte is the whole of it.
type Narrowed<Excess> = (u8, Excess);

/// One more than a number from -1 to 14 has none of these bits. An unsigned number may so come out
/// as -1, which is why [`Numbering`] knows the sign.
const HIGH_BITS: i8 = !0xf;

#[inline(always)]
fn short_integer(value: i16) -> Narrowed<i16> {
    (value as u8, value.wrapping_add(1) & i16::from(HIGH_BITS))
}

#[inline(always)]
fn integer(value: i32) -> Narrowed<i32> {
    (value as u8, value.wrapping_add(1) & i32::from(HIGH_BITS))
}

#[inline(always)]
fn long_integer(value: i64) -> Narrowed<i64> {
    (value as u8, value.wrapping_add(1) & i64::from(HIGH_BITS))
}

/// A cast would be made one lane at a time. Adding a large number instead rounds the value, and
/// leaves it in the sum's lowest bits.
#[inline(always)]
fn float(value: f32) -> Narrowed<i32> {
    const LARGE: f32 = (3 << 22) as f32;
    let sum = value + LARGE;
    let (byte, excess) = integer(sum.to_bits().wrapping_sub(LARGE.to_bits()).cast_signed());
    (byte, excess | i32::from(sum - LARGE != value))
}

#[inline(always)]
fn double(value: f64) -> Narrowed<i32> {
    let single = value as f32;
    let (byte, excess) = float(single);
    (byte, excess | i32::from(f64::from(single) != value))
}

#[derive(Clone, Copy)]
struct Numbering {
    symbols: Symbols,
    is_signed: bool,
}

struct Narrowing<'j> {
    numbering: Numbering,
    is_big_endian: bool,
    rows: &'j [u8],
    lines: &'j mut [DigitLine],
}

impl Narrowing<'_> {
    fn bytes(self) -> bool {
        let groups = self.rows.chunks(GROUP * CELLS);
        for (group, lines) in groups.zip(self.lines.chunks_mut(GROUP)) {
            prefetch_after(group);
            if !write_lines(self.numbering, group.as_chunks().0, lines) {
                return false;
            }
        }
        true
    }

    /// Brings wider elements down to bytes first. `to_byte` takes them lowest byte first.
    #[inline(always)]
    fn narrow<const SIZE: usize, Excess: Default + PartialEq + BitOrAssign>(
        self,
        to_byte: impl Fn([u8; SIZE]) -> Narrowed<Excess>,
    ) -> bool {
        let mut boards = [[0; CELLS]; GROUP];
        let groups = self.rows.chunks(GROUP * CELLS * SIZE);
        for (group, lines) in groups.zip(self.lines.chunks_mut(GROUP)) {
            prefetch_after(group);
            let boards = &mut boards[..lines.len()];
            let elements = group.as_chunks::<SIZE>().0.iter().copied();
            let cells = boards.as_flattened_mut();
            let is_exact = if self.is_big_endian {
                store_bytes(elements.map(reversed).map(&to_byte), cells)
            } else {
                store_bytes(elements.map(&to_byte), cells)
            };
            if !is_exact || !write_lines(self.numbering, boards, lines) {
                return false;
            }
        }
        true
    }
}

/// False if any byte is not the whole of its element.
#[inline(always)]
fn store_bytes<Excess: Default + PartialEq + BitOrAssign>(
    elements: impl Iterator<Item = Narrowed<Excess>>,
    cells: &mut [u8],
) -> bool {
    let mut any_excess = Excess::default();
    for (cell, (byte, excess)) in cells.iter_mut().zip(elements) {
        *cell = byte;
        any_excess |= excess;
    }
    any_excess == Excess::default()
}

#[inline(always)]
fn reversed<const SIZE: usize>(mut bytes: [u8; SIZE]) -> [u8; SIZE] {
    bytes.reverse();
    bytes
}

#[inline(always)]
fn prefetch_after(group: &[u8]) {
    let start = group
        .as_ptr()
        .wrapping_add(group.len().max(PREFETCH_DISTANCE));
    for offset in (0..group.len()).step_by(CACHE_LINE) {
        prefetch(start.wrapping_add(offset));
    }
}

fn write_lines(numbering: Numbering, boards: &[[u8; CELLS]], lines: &mut [DigitLine]) -> bool {
    match numbering.symbols {
        Symbols::Digits if write_shifted::<0>(boards, lines) => true,
        Symbols::Digits if numbering.is_signed => write_minus_ones(boards, lines),
        Symbols::Tokens => write_shifted::<1>(boards, lines),
        Symbols::ZeroBased if numbering.is_signed => write_shifted::<MINUS_ONE>(boards, lines),
        _ => false,
    }
}

/// For cells that run from `BLANK` to nine more. It is not inlined, so that the compiler knows
/// that the slices do not overlap.
#[inline(never)]
fn write_shifted<const BLANK: u8>(boards: &[[u8; CELLS]], lines: &mut [DigitLine]) -> bool {
    for (board, line) in boards.iter().zip(lines) {
        for cell in 0..CELLS {
            line[cell] = board[cell].wrapping_add(b'0'.wrapping_sub(BLANK));
        }
        line[CELLS] = b'\n';
    }
    let mut highest = 0;
    for cell in boards.as_flattened() {
        highest = highest.max(cell.wrapping_sub(BLANK));
    }
    highest <= 9
}

/// `-1` is a blank only in a board that has it often, and has no 0.
#[inline(never)]
fn write_minus_ones(boards: &[[u8; CELLS]], lines: &mut [DigitLine]) -> bool {
    let mut are_cells = true;
    for (board, line) in boards.iter().zip(lines) {
        let mut blanks = 0;
        let mut clues = 0;
        for (digit, &cell) in line.iter_mut().zip(board) {
            let is_clue = cell.wrapping_sub(1) < 9;
            blanks += u8::from(cell == MINUS_ONE);
            clues += u8::from(is_clue);
            *digit = b'0' + if is_clue { cell } else { 0 };
        }
        line[CELLS] = b'\n';
        are_cells &= usize::from(blanks + clues) == CELLS;
        are_cells &= (blanks == 0) | (usize::from(blanks) >= FEWEST_MARKS);
    }
    are_cells
}
