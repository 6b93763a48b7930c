//! Boards of other sizes on one thread.
//!
//! Targets: the rules at 16x16 in 20 times the newline count's time; uniqueness of 4x4 pairs at the
//! speed of `solver`'s minimal 9x9 puzzles or better.

use divan::Bencher;
use sudoku_sieve::{BoardSize, Generator, Input, Level, Shape, Sieve};

use crate::{count_newlines, count_valid, generate, one_thread, time};

const TILE: u64 = 10_000;
const LINES: u64 = 50 * TILE;

fn shape(side: usize) -> Shape {
    Shape::usual(side).expect("a known size")
}

fn sieve(side: usize) -> Sieve {
    one_thread().board(BoardSize::Fixed(shape(side)))
}

fn sixteens() -> String {
    generate(Generator::new(1).unique(false).board(shape(16)), TILE).repeat((LINES / TILE) as usize)
}

#[divan::bench]
fn rules_16x16_newline_count(bencher: Bencher<'_, '_>) {
    let text = sixteens();
    time(bencher, LINES, LINES, || count_newlines(text.as_bytes()));
}

#[divan::bench]
fn rules_16x16_sieve(bencher: Bencher<'_, '_>) {
    let text = sixteens();
    time(bencher, LINES, LINES, || {
        count_valid(&sieve(16), Input::slice("boards", text.as_bytes()))
    });
}

/// Minimal puzzles with their solutions: the side, and how many.
#[divan::bench(args = [(4, 1_000_000), (6, 20_000), (12, 200), (16, 10)])]
fn unique_sieve(bencher: Bencher<'_, '_>, (side, count): (usize, u64)) {
    let proper = Generator::new(1).board(shape(side));
    let text = generate(proper.solutions(true), count);
    time(bencher, count, count, || {
        let input = Input::slice("pairs", text.as_bytes());
        count_valid(&sieve(side).require(Level::Unique), input)
    });
}
