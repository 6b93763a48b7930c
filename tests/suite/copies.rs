//! `--duplicates` and `--against`.

use std::collections::HashMap;

use fastrand::Rng;
use sudoku_sieve::{Input, Kernel, Match, Problem, Sieve};

use crate::scratch::*;

#[test]
fn each_copy_names_the_first_at_any_thread_count() {
    let (mut rng, mut pool) = (Rng::with_seed(3), proper());
    pool.extend([SOLVED.into(), ".".repeat(81), format!("{:.<81}", "1")]);
    let entry = |_| {
        let class = rng.usize(..pool.len());
        (
            class,
            if rng.bool() {
                pool[class].clone()
            } else {
                disguise(&pool[class], &mut rng)
            },
        )
    };
    let entries: Vec<(usize, String)> = (0..12_000).map(entry).collect();
    let text: String = entries
        .iter()
        .map(|(_, puzzle)| format!("{puzzle}\n"))
        .collect();
    for matching in [Match::Exact, Match::Equivalent] {
        let (mut first, mut expected) = (HashMap::new(), Vec::new());
        for (line, (class, puzzle)) in (1..).zip(&entries) {
            let key = if matching == Match::Exact {
                puzzle
            } else {
                &pool[*class]
            };
            let (original, cells) = *first.entry(key).or_insert((line, puzzle));
            let problem = if cells == puzzle {
                Problem::Duplicate
            } else {
                Problem::Equivalent
            };
            expected.extend((original != line).then_some((line, problem, original)));
        }
        for (threads, kernel) in [
            (1, Kernel::Scalar),
            (2, Kernel::best()),
            (9, Kernel::best()),
        ] {
            let sieve = Sieve::new()
                .duplicates(matching)
                .threads(threads)
                .kernel(kernel)
                .chunk_bytes(20_000);
            let found = findings(&sieve, Input::reader("list", text.as_bytes())).0;
            let found = found
                .into_iter()
                .map(|f| (f.place.entry(), f.problem, f.original.unwrap().entry()));
            assert!(
                found.eq(expected.iter().copied()),
                "{matching:?} on {threads} threads"
            );
        }
    }
}

#[test]
fn copies_are_found_across_formats_and_only_among_valid_entries() {
    let scratch = Scratch::with(
        "a.csv",
        format!(
            "puzzle,solution\n{GOOD},{}\n{GOOD},{SOLVED}\n",
            &SOLVED[1..]
        ),
    );
    scratch.write("b.json", format!("[\"{}\"]", GOOD.replace('.', "0")));
    let ran = scratch.run("a.csv b.json --duplicates exact").exits(1);
    let columns = "file problem match_file match_line match_entry";
    assert_eq!(
        ran.rows(columns),
        ["a.csv bad_solution   ", "b.json duplicate a.csv 3 2"]
    );
}

#[test]
fn a_leak_names_its_first_place_in_the_other_collection() {
    let (other, hidden) = (&proper()[0], disguise(GOOD, &mut Rng::with_seed(4)));
    let scratch = Scratch::with("train.txt", format!("{BAD}\n{GOOD}\n{GOOD}\n"));
    scratch.write("test.txt", format!("{other}\n{hidden}\n{GOOD}\n"));
    let ran = scratch.run("test.txt --against train.txt").exits(1);
    assert_eq!(
        ran.rows("line problem match_file match_line"),
        ["2 overlap train.txt 2", "3 overlap train.txt 2"]
    );
    assert_eq!(
        scratch
            .run("test.txt --against train.txt --against-match exact")
            .rows("line"),
        ["3"]
    );
    assert_eq!(
        scratch.run("clean test.txt --against train.txt").out,
        format!("{other}\n")
    );
}

#[test]
fn a_malformed_puzzle_in_the_other_collection_is_trouble() {
    let scratch = Scratch::with("train.txt", format!("{GOOD}\n{}\n", &GOOD[1..]));
    scratch
        .pipe("--against train.txt", SOLVED)
        .exits(2)
        .says("train.txt line 2");
    scratch
        .pipe("--against gone.txt", SOLVED)
        .exits(2)
        .says("gone.txt");
}
