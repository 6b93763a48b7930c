//! Cleaning, copies and canonical forms on one thread.
//!
//! Targets: plain cleaning in twice the newline count's time, and exact copies at 8 times the speed of
//! `sort -u`. As multiples of the `sudoku` crate's canonical form: equivalent copies 100, or 30 when
//! half are disguises; minlex 22, or 4 on full grids.

use std::collections::HashSet;
use std::process::Command;

use divan::Bencher;
use sudoku_sieve::{Cleaning, Generator, Input, Match, Sieve};

use crate::{count_newlines, for_the_crate, full_grids, generate, one_thread, time};

const MANY: u64 = 2_000_000;
const FEW: u64 = 40_000;

fn kept(sieve: Sieve, text: &str, minlex: bool) -> u64 {
    let input = Input::slice("puzzles", text.as_bytes());
    sieve
        .clean([input], Cleaning::new(&mut std::io::sink()).minlex(minlex))
        .expect("a sink")
        .valid
}

#[divan::bench]
fn plain_newline_count(bencher: Bencher<'_, '_>) {
    let text = generate(Generator::new(1).unique(false), MANY);
    time(bencher, MANY, MANY, || count_newlines(text.as_bytes()));
}

#[divan::bench]
fn plain_sieve(bencher: Bencher<'_, '_>) {
    let text = generate(Generator::new(1).unique(false).invalid(0.001), MANY);
    time(bencher, MANY, MANY - MANY / 1000, || {
        kept(one_thread(), &text, false)
    });
}

#[divan::bench]
fn exact_sieve(bencher: Bencher<'_, '_>) {
    let text = generate(Generator::new(1).unique(false), MANY);
    time(bencher, MANY, MANY, || {
        kept(one_thread().duplicates(Match::Exact), &text, false)
    });
}

#[divan::bench(sample_count = 3)]
fn exact_sort(bencher: Bencher<'_, '_>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, generate(Generator::new(1).unique(false), MANY)).unwrap();
    time(bencher, MANY, MANY, || {
        let sorted = Command::new("sort")
            .args(["-u", "--parallel=1"])
            .arg(file.path())
            .env("LC_ALL", "C")
            .output();
        sorted.expect("sort is installed").stdout.len() as u64 / 82
    });
}

/// `count` entries, and how many classes they fall into.
fn set(name: &str, count: u64) -> (String, u64) {
    let proper = |count| generate(Generator::new(1), count);
    let disguised = |text: &str| -> String {
        for_the_crate(text)
            .map(|board| format!("{}\n", &*board.shuffled().to_str_line()))
            .collect()
    };
    match name {
        "distinct" => (proper(count), count),
        "half_disguises" => (
            proper(count / 2) + &disguised(&proper(count / 2)),
            count / 2,
        ),
        "one_puzzle" => (disguised(&proper(1).repeat(count as usize)), 1),
        _ => (full_grids(count), count),
    }
}

const SETS: [&str; 4] = ["distinct", "half_disguises", "one_puzzle", "full_grids"];

#[divan::bench(args = SETS)]
fn equivalent_sieve(bencher: Bencher<'_, '_>, name: &str) {
    let (text, classes) = set(name, FEW);
    time(bencher, FEW, classes, || {
        kept(one_thread().duplicates(Match::Equivalent), &text, false)
    });
}

#[divan::bench(args = SETS)]
fn minlex_sieve(bencher: Bencher<'_, '_>, name: &str) {
    let (text, classes) = set(name, FEW);
    let mut forms = Vec::new();
    let input = Input::slice(name, text.as_bytes());
    one_thread()
        .clean([input], Cleaning::new(&mut forms).minlex(true))
        .expect("a vector");
    assert_eq!(
        forms.chunks(82).collect::<HashSet<_>>().len() as u64,
        classes
    );
    time(bencher, FEW, FEW, || kept(one_thread(), &text, true));
}

#[divan::bench(args = SETS)]
fn canonical_sudoku_crate(bencher: Bencher<'_, '_>, name: &str) {
    let (text, classes) = set(name, 1000);
    let forms =
        || for_the_crate(&text).filter_map(|board| Some(board.canonicalized()?.0.to_bytes()));
    time(bencher, 1000, classes, || {
        forms().collect::<HashSet<_>>().len() as u64
    });
}
