//! The library beside its rivals, from memory. Every run checks its answer.
//!
//! `cargo bench --bench speed -- solver` runs one module. Each module states its targets.

mod bank;
mod boards;
mod cleaning;
mod containers;
mod formats;
mod making;
mod rules;
mod solver;
#[allow(unreachable_pub)]
#[path = "../../src/cli/bench/textbook.rs"]
mod textbook;
mod writing;

use std::collections::HashSet;

use divan::Bencher;
use divan::counter::ItemsCount;
use sudoku_sieve::{Generator, Grid, Input, Sieve};

fn main() {
    divan::Divan::default()
        .sample_count(10)
        .sample_size(1)
        .config_with_args()
        .main();
}

fn generate(generator: Generator, count: u64) -> String {
    let mut text = Vec::new();
    generator
        .write(count, &mut text)
        .expect("settings that work");
    String::from_utf8(text).expect("ASCII")
}

/// Full grids, of which none is a disguise of another. Among many random ones, a few are.
fn full_grids(count: u64) -> String {
    let mut forms = HashSet::new();
    let is_new = |line: &&str| forms.insert(line.parse::<Grid>().expect("81 cells").minlex());
    let random = generate(Generator::new(1).unique(false).clues(81), 2 * count);
    let distinct = random.lines().filter(is_new).take(count as usize);
    distinct.flat_map(|line| [line, "\n"]).collect()
}

/// Times `work`, which handles `entries` entries and must give `answer`.
fn time(bencher: Bencher<'_, '_>, entries: u64, answer: u64, mut work: impl FnMut() -> u64) {
    bencher
        .counter(ItemsCount::new(entries))
        .bench_local(|| assert_eq!(work(), answer));
}

/// Writes the report, and returns the number of valid entries.
fn count_valid(sieve: &Sieve, input: Input<'_>) -> u64 {
    let summary = sieve
        .report([input], std::io::sink())
        .expect("a sink takes everything");
    assert!(summary.complete, "{:?}", summary.errors);
    summary.valid
}

fn one_thread() -> Sieve {
    Sieve::new().threads(1)
}

/// The limit on one thread.
fn count_newlines(text: &[u8]) -> u64 {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .expect("one thread");
    pool.install(|| textbook::count_lines(text))
}

/// Bare lines as the `sudoku` crate's boards.
fn for_the_crate(text: &str) -> impl Iterator<Item = sudoku::Sudoku> {
    text.lines()
        .map(|line| sudoku::Sudoku::from_str_line(line).expect("81 cells"))
}
