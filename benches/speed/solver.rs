//! Uniqueness and minimality on one thread, beside the `sudoku` crate.
//!
//! `PUZZLES=FILE` adds a file of any format. Targets, as multiples of the crate's speed: 6 on easy
//! puzzles, 3 on minimal ones, 2 on ambiguous ones, and 6 for minimality.

use divan::Bencher;
use sudoku_sieve::{Cleaning, Generator, Input, Level, Sieve, Target};

use crate::{count_valid, for_the_crate, generate, one_thread, time};

fn sets() -> Vec<String> {
    ["easy", "minimal", "ambiguous"]
        .map(String::from)
        .into_iter()
        .chain(std::env::var("PUZZLES"))
        .collect()
}

/// A set as bare lines.
fn puzzles(set: &str) -> String {
    let generator = match set {
        "easy" => Generator::new(1).clues(36),
        "minimal" => Generator::new(1),
        "ambiguous" => Generator::new(1).unique(false).clues(26),
        path => {
            let mut lines = Vec::new();
            let summary = Sieve::new().clean(
                [Input::path(path)],
                Cleaning::new(&mut lines).to(Target::Lines),
            );
            assert_eq!(summary.expect("a vector takes everything").errors, []);
            return String::from_utf8(lines).expect("ASCII");
        }
    };
    generate(generator, 40_000)
}

fn unique_by_the_crate(text: &str) -> u64 {
    for_the_crate(text)
        .filter(|board| board.is_uniquely_solvable())
        .count() as u64
}

fn count_at(level: Level, text: &str) -> u64 {
    count_valid(
        &one_thread().require(level),
        Input::slice("puzzles", text.as_bytes()),
    )
}

#[divan::bench(args = sets())]
fn unique_sieve(bencher: Bencher<'_, '_>, set: &str) {
    let text = puzzles(set);
    time(
        bencher,
        text.lines().count() as u64,
        unique_by_the_crate(&text),
        || count_at(Level::Unique, &text),
    );
}

#[divan::bench(args = sets())]
fn unique_sudoku_crate(bencher: Bencher<'_, '_>, set: &str) {
    let text = puzzles(set);
    time(
        bencher,
        text.lines().count() as u64,
        count_at(Level::Unique, &text),
        || unique_by_the_crate(&text),
    );
}

const MINIMAL: u64 = 3000;

#[divan::bench]
fn minimal_sieve(bencher: Bencher<'_, '_>) {
    let text = generate(Generator::new(1), MINIMAL);
    time(bencher, MINIMAL, MINIMAL, || {
        count_at(Level::Minimal, &text)
    });
}

#[divan::bench]
fn minimal_sudoku_crate(bencher: Bencher<'_, '_>) {
    let text = generate(Generator::new(1), MINIMAL);
    let needs_every_clue = |board: &sudoku::Sudoku| {
        (0..81).all(|cell| {
            let mut cells = board.to_bytes();
            std::mem::take(&mut cells[cell]) == 0
                || !sudoku::Sudoku::from_bytes(cells)
                    .unwrap()
                    .is_uniquely_solvable()
        })
    };
    time(bencher, MINIMAL, MINIMAL, || {
        for_the_crate(&text).filter(needs_every_clue).count() as u64
    });
}
