//! The rule check on one thread, by the share of invalid lines.
//!
//! Targets: at most 1.5 times the newline count's time, or 50 times when every line is invalid; 20
//! times the speed of early-exit bitmasks, and 250 times that of hash sets.

use divan::Bencher;
use sudoku_sieve::{Generator, Input, Kernel};

use crate::{count_newlines, count_valid, generate, one_thread, textbook, time};

const SHARES: [f64; 4] = [0.0, 0.001, 0.1, 1.0];
const TILE: u64 = 100_000;
/// Enough tiles to leave the CPU's caches. The slow methods get one.
const TILES: u64 = 30;

fn measure(bencher: Bencher<'_, '_>, share: f64, tiles: u64, valid_lines: impl Fn(&[u8]) -> u64) {
    let text =
        generate(Generator::new(1).unique(false).invalid(share), TILE).repeat(tiles as usize);
    let valid = TILE - (share * TILE as f64).round() as u64;
    time(bencher, TILE * tiles, valid * tiles, || {
        valid_lines(text.as_bytes())
    });
}

#[divan::bench]
fn newline_count(bencher: Bencher<'_, '_>) {
    measure(bencher, 0.0, TILES, count_newlines);
}

#[divan::bench(args = SHARES)]
fn hash_sets(bencher: Bencher<'_, '_>, share: f64) {
    measure(bencher, share, 1, |text| {
        TILE - textbook::count_invalid(text, textbook::is_valid_by_hash_sets)
    });
}

#[divan::bench(args = SHARES)]
fn early_exit_bitmasks(bencher: Bencher<'_, '_>, share: f64) {
    measure(bencher, share, 1, |text| {
        TILE - textbook::count_invalid(text, textbook::is_valid_by_bitmasks)
    });
}

#[divan::bench(args = Kernel::available().flat_map(|kernel| SHARES.map(|share| (kernel, share))))]
fn sieve(bencher: Bencher<'_, '_>, (kernel, share): (Kernel, f64)) {
    measure(bencher, share, TILES, |text| {
        count_valid(&one_thread().kernel(kernel), Input::slice("lines", text))
    });
}
