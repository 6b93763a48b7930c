//! Each format on one thread, beside counting its lines.
//!
//! Targets, as multiples of the count's time: `pairs` 1.8, `ragged` and `rated` 2.5, `quoted` 4, `jsonl`
//! and `json` 16, and `cells` and `nested` 10. `grids` and `empty_cells` have no fast path, and no target.

use divan::Bencher;
use sudoku_sieve::{Generator, Input};

use crate::{count_newlines, count_valid, generate, one_thread, time};

const SHAPES: [&str; 10] = [
    "pairs",
    "ragged",
    "rated",
    "quoted",
    "jsonl",
    "json",
    "nested",
    "cells",
    "empty_cells",
    "grids",
];
const TILE: u64 = 50_000;
const ENTRIES: u64 = 30 * TILE;

fn apart(cells: &str, gap: &str) -> String {
    let cells: Vec<String> = cells.chars().map(String::from).collect();
    cells.join(gap)
}

fn nested(board: &str) -> String {
    let board = board.replace('.', "0");
    let rows: Vec<String> = (0..9)
        .map(|row| apart(&board[9 * row..][..9], ", "))
        .collect();
    format!("[[{}]]", rows.join("], ["))
}

fn text(shape: &str) -> String {
    let entry = |(n, pair): (usize, &str)| {
        let (puzzle, solution) = (&pair[..81], &pair[82..]);
        match shape {
            "pairs" => format!("{pair}\n"),
            "ragged" => format!("{n},{pair},{}\n", (n % 1013) as f64 / 8.0),
            "rated" => format!("{puzzle}  ED={}/1.2/1.2 #{n}\n", (n % 119) as f64 / 10.0),
            "quoted" => format!("\"set, {n}\",\"{puzzle}\",\"{solution}\"\n"),
            "jsonl" => {
                format!("{{\"id\": {n}, \"puzzle\": \"{puzzle}\", \"solution\": \"{solution}\"}}\n")
            }
            "json" => format!("{{\"puzzle\":\"{puzzle}\",\"solution\":\"{solution}\"}},\n"),
            "nested" => {
                let [puzzle, solution] = [puzzle, solution].map(nested);
                format!("{{\"id\": {n}, \"puzzle\": {puzzle}, \"solution\": {solution}}}\n")
            }
            "cells" => apart(&puzzle.replace('.', "0"), ",") + "\n",
            "empty_cells" => apart(puzzle, ",").replace('.', "") + "\n",
            _ => (0..9).fold(format!("Grid {n}\n"), |grid, row| {
                grid + &puzzle[9 * row..][..9] + "\n"
            }),
        }
    };
    let table = generate(Generator::new(1).unique(false).solutions(true), TILE);
    let text = table
        .lines()
        .skip(1)
        .enumerate()
        .map(entry)
        .collect::<String>()
        .repeat((ENTRIES / TILE) as usize);
    match shape {
        "json" => format!("[{}]\n", text.trim_end_matches(",\n")),
        _ => text,
    }
}

#[divan::bench(args = SHAPES)]
fn newline_count(bencher: Bencher<'_, '_>, shape: &str) {
    let text = text(shape);
    time(bencher, ENTRIES, text.lines().count() as u64, || {
        count_newlines(text.as_bytes())
    });
}

#[divan::bench(args = SHAPES)]
fn sieve(bencher: Bencher<'_, '_>, shape: &str) {
    let text = text(shape);
    time(bencher, ENTRIES, ENTRIES, || {
        count_valid(&one_thread(), Input::slice(shape, text.as_bytes()))
    });
}
