//! Solving, rating and matching by solution on one thread, beside the `sudoku` crate.
//!
//! Targets, as multiples of the crate's speed: solving and writing easy puzzles 7, over its uniqueness
//! check; rating 8 on easy puzzles and 3 on minimal ones, and 1 on the whole scale;
//! matching 30, over its canonical form.

use std::collections::HashSet;

use divan::Bencher;
use sudoku::strategy::{Strategy, StrategySolver};
use sudoku_sieve::{Cleaning, Generator, Input, Match, Rating, Sieve};

use crate::{count_newlines, for_the_crate, full_grids, generate, one_thread, time};

const SETS: [&str; 2] = ["easy", "minimal"];
const ENTRIES: u64 = 40_000;
/// The crate's slow methods get fewer.
const FEW: u64 = 2000;

/// The crate's strategies that the rating scale has too.
const STRATEGIES: [Strategy; 11] = [
    Strategy::NakedSingles,
    Strategy::HiddenSingles,
    Strategy::LockedCandidates,
    Strategy::NakedPairs,
    Strategy::XWing,
    Strategy::HiddenPairs,
    Strategy::NakedTriples,
    Strategy::Swordfish,
    Strategy::HiddenTriples,
    Strategy::NakedQuads,
    Strategy::Jellyfish,
];

fn puzzles(set: &str, count: u64) -> String {
    let proper = Generator::new(1);
    match set {
        "easy" => generate(proper.clues(36), count),
        _ => generate(proper, count),
    }
}

/// Writes one column, and returns the number of rows below its header.
fn rows(sieve: Sieve, text: &str, column: &str) -> u64 {
    let mut table = Vec::new();
    let cleaning = Cleaning::new(&mut table)
        .solve(column == "solution")
        .columns([column]);
    let input = Input::slice("puzzles", text.as_bytes());
    sieve.clean([input], cleaning).expect("a vector");
    count_newlines(&table) - 1
}

#[divan::bench(args = SETS)]
fn solve_sieve(bencher: Bencher<'_, '_>, set: &str) {
    let text = puzzles(set, ENTRIES);
    time(bencher, ENTRIES, ENTRIES, || {
        rows(one_thread(), &text, "solution")
    });
}

#[divan::bench(args = SETS)]
fn solve_sudoku_crate(bencher: Bencher<'_, '_>, set: &str) {
    let text = puzzles(set, ENTRIES);
    time(bencher, ENTRIES, ENTRIES, || {
        let solutions = for_the_crate(&text).filter_map(sudoku::Sudoku::solution);
        solutions.count() as u64
    });
}

#[divan::bench(args = SETS)]
fn rate_sieve(bencher: Bencher<'_, '_>, set: &str) {
    let text = puzzles(set, ENTRIES);
    time(bencher, ENTRIES, ENTRIES, || {
        rows(one_thread().rate(true), &text, "se_level")
    });
}

#[divan::bench]
fn rate_in_full_sieve(bencher: Bencher<'_, '_>) {
    let text = puzzles("minimal", FEW);
    let sieve = one_thread().rate_up_to(Rating::HIGHEST);
    time(bencher, FEW, FEW, || {
        rows(sieve.clone(), &text, "se_rating")
    });
}

#[divan::bench(args = SETS)]
fn rate_sudoku_crate(bencher: Bencher<'_, '_>, set: &str) {
    let text = puzzles(set, FEW);
    let makes_progress = |board: &sudoku::Sudoku| {
        let (Ok((reached, _)) | Err((reached, _))) =
            StrategySolver::from_sudoku(*board).solve(&STRATEGIES);
        reached.n_clues() >= board.n_clues()
    };
    time(bencher, FEW, FEW, || {
        for_the_crate(&text).filter(makes_progress).count() as u64
    });
}

#[divan::bench]
fn same_solution_sieve(bencher: Bencher<'_, '_>) {
    let text = full_grids(ENTRIES);
    time(bencher, ENTRIES, ENTRIES, || {
        rows(one_thread().duplicates(Match::Solution), &text, "puzzle")
    });
}

#[divan::bench]
fn same_solution_sudoku_crate(bencher: Bencher<'_, '_>) {
    let text = full_grids(FEW);
    time(bencher, FEW, FEW, || {
        let forms = for_the_crate(&text).filter_map(|board| board.canonicalized());
        let forms: HashSet<_> = forms.map(|(form, _)| form.to_bytes()).collect();
        forms.len() as u64
    });
}
