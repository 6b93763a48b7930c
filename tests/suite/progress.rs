//! The bytes that move the progress bar keep step with the entries.

use std::io::{Cursor, Write};
use std::sync::{Arc, Mutex};

use sudoku_sieve::{Cleaning, Generator, Input, Sieve, Target};

const TARGETS: [Target; 7] = [
    Target::Lines,
    Target::Csv,
    Target::Json,
    Target::OpenSudoku,
    Target::Npy,
    Target::Arrow,
    Target::Parquet,
];

fn puzzles(count: u64) -> Vec<u8> {
    let mut text = Vec::new();
    let generator = Generator::new(1).clues(40);
    generator.write(count, &mut text).unwrap();
    text
}

fn converted(text: &[u8], target: Target) -> Vec<u8> {
    let mut bytes = Vec::new();
    let cleaning = Cleaning::new(&mut bytes).to(target);
    Sieve::new()
        .clean([Input::slice("puzzles", text)], cleaning)
        .unwrap();
    bytes
}

fn zipped(text: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    archive.start_file("puzzles.txt", options).unwrap();
    archive.write_all(text).unwrap();
    archive.finish().unwrap().into_inner()
}

/// Rates a file, which is slow work that goes in small jobs.
fn assert_keeps_step(name: &str, bytes: &[u8], count: u64) {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let steps = Arc::new(Mutex::new(Vec::new()));
    let seen = steps.clone();
    let summary = Sieve::new()
        .threads(1)
        .max_rating(11.9)
        .on_progress(move |totals| seen.lock().unwrap().push((totals.entries, totals.bytes)))
        .report([Input::path(&file)], std::io::sink())
        .unwrap();
    let length = bytes.len() as u64;
    assert_eq!((summary.valid, summary.bytes), (count, length), "{name}");

    let steps = steps.lock().unwrap();
    assert!(steps.len() > 5, "{name}: {steps:?}");
    for &(entries, reached) in steps.iter() {
        let lead = reached as f64 / length as f64 - entries as f64 / count as f64;
        assert!(lead.abs() < 0.25, "{name}: {steps:?} of {length}");
    }
}

#[test]
fn progress_keeps_step_in_a_small_file_of_any_format() {
    let text = puzzles(100);
    for target in TARGETS {
        assert_keeps_step(&format!("{target:?}"), &converted(&text, target), 100);
    }
    assert_keeps_step("zip", &zipped(&text), 100);
}

#[test]
fn progress_keeps_step_in_a_large_file_of_any_format() {
    let text = puzzles(10_000);
    for target in TARGETS {
        assert_keeps_step(&format!("{target:?}"), &converted(&text, target), 10_000);
    }
    assert_keeps_step("zip", &zipped(&text), 10_000);
}
