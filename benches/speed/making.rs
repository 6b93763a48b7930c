//! Generating, augmenting and sampling on one thread, beside the `sudoku` crate and the limit.
//!
//! Targets, as multiples of the speed of the crate's generator, which has no levels: 9 for minimal
//! puzzles, 10 for symmetric ones, 2 for hard ones and 0.5 for ratings from 7. Augmenting: 8, over its
//! shuffle. Sampling: 0.3 of counting lines.

use divan::Bencher;
use sudoku::{Sudoku, Symmetry};
use sudoku_sieve::{Cleaning, Difficulty, Generator, Input, PatternSymmetry};

use crate::{count_newlines, for_the_crate, generate, one_thread, time};

const MADE: u64 = 4000;
/// The crate gets fewer.
const FEW: u64 = 500;
const ORIGINALS: u64 = 200;
const COPIES: u64 = 1000;
const LINES: u64 = 1_000_000;

#[divan::bench(args = ["minimal", "symmetric", "hard", "from 7"], sample_count = 3)]
fn generate_sieve(bencher: Bencher<'_, '_>, kind: &str) {
    let sieve = match kind {
        "symmetric" => one_thread().symmetry(PatternSymmetry::HalfTurn),
        "hard" => one_thread().levels([Difficulty::Hard]),
        "from 7" => one_thread().min_rating(7.0),
        _ => one_thread(),
    };
    time(bencher, MADE, MADE, || {
        let mut text = Vec::new();
        let generator = Generator::new(1);
        sieve
            .generate(&generator, MADE, Cleaning::new(&mut text))
            .expect("common puzzles");
        count_newlines(&text)
    });
}

#[divan::bench(args = ["minimal", "symmetric"], sample_count = 3)]
fn generate_sudoku_crate(bencher: Bencher<'_, '_>, kind: &str) {
    let symmetry = if kind == "symmetric" {
        Symmetry::HalfRotation
    } else {
        Symmetry::None
    };
    time(bencher, FEW, FEW, || {
        let made = (0..FEW).map(|_| Sudoku::generate_with_symmetry(symmetry));
        made.filter(|puzzle| puzzle.n_clues() >= 17).count() as u64
    });
}

#[divan::bench]
fn augment_sieve(bencher: Bencher<'_, '_>) {
    let text = generate(Generator::new(1).unique(false), ORIGINALS);
    let mut out = Vec::new();
    time(bencher, ORIGINALS * COPIES, ORIGINALS * COPIES, || {
        out.clear();
        let cleaning = Cleaning::new(&mut out).augment(COPIES as u32 - 1);
        one_thread()
            .clean([Input::slice("puzzles", text.as_bytes())], cleaning)
            .expect("a vector");
        count_newlines(&out)
    });
}

#[divan::bench]
fn augment_sudoku_crate(bencher: Bencher<'_, '_>) {
    let text = generate(Generator::new(1).unique(false), ORIGINALS);
    let mut out = Vec::new();
    time(bencher, ORIGINALS * COPIES, ORIGINALS * COPIES, || {
        out.clear();
        for puzzle in for_the_crate(&text) {
            for _ in 0..COPIES {
                out.extend_from_slice(puzzle.shuffled().to_str_line().as_bytes());
                out.push(b'\n');
            }
        }
        count_newlines(&out)
    });
}

#[divan::bench]
fn sample_sieve(bencher: Bencher<'_, '_>) {
    let text = generate(Generator::new(1).unique(false), 1000).repeat(LINES as usize / 1000);
    time(bencher, LINES, 1000, || {
        let mut kept = Vec::new();
        let cleaning = Cleaning::new(&mut kept).sample(1000);
        one_thread()
            .clean([Input::slice("puzzles", text.as_bytes())], cleaning)
            .expect("a vector");
        count_newlines(&kept)
    });
}

#[divan::bench]
fn sample_limit(bencher: Bencher<'_, '_>) {
    let text = generate(Generator::new(1).unique(false), 1000).repeat(LINES as usize / 1000);
    time(bencher, LINES, LINES, || count_newlines(text.as_bytes()));
}
