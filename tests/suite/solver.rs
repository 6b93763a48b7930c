//! `--require`, the clue bounds and `generate --unique`. The engine's own tests are beside it.

use sudoku_sieve::{Generator, Input, Kernel, Level, Sieve};

use crate::scratch::*;

#[test]
fn each_level_includes_those_before_it() {
    let unsolvable = format!("{:.<81}", "12345678.........9");
    let scratch = Scratch::with(
        "a.txt",
        [BAD, &unsolvable, &".".repeat(81), GOOD, &proper()[0]].join("\n"),
    );
    let problems = [
        "repeated_digit",
        "no_solution",
        "multiple_solutions",
        "not_minimal",
    ];
    for (index, level) in ["rules", "solvable", "unique", "minimal"]
        .into_iter()
        .enumerate()
    {
        assert_eq!(
            scratch
                .run(&format!("a.txt --require {level}"))
                .exits(1)
                .rows("problem"),
            problems[..=index]
        );
    }
}

#[test]
fn an_ambiguous_puzzle_is_reported_with_the_cells_where_two_solutions_differ() {
    let mut cells = SOLVED.as_bytes().to_vec();
    [32, 35, 41, 44]
        .into_iter()
        .for_each(|cell| cells[cell] = b'.');
    assert_eq!(
        Scratch::new().pipe("--require unique", cells).rows("cells"),
        ["r4c6 r4c9 r5c6 r5c9"]
    );
}

#[test]
fn clue_bounds_are_inclusive() {
    for (bounds, code) in [
        ("--min-clues 30 --max-clues 30", 0),
        ("--min-clues 31", 1),
        ("--max-clues 29", 1),
    ] {
        Scratch::new().pipe(bounds, GOOD).exits(code);
    }
}

#[test]
fn the_report_is_the_same_with_any_kernel_and_thread_count() {
    let text = generated(
        Generator::new(5).unique(false).clues(38).invalid(0.05),
        5000,
    ) + &proper().join("\n");
    let scratch = Scratch::with("a.txt", text);
    let expected = scratch
        .run("a.txt --require minimal -j1 --kernel scalar")
        .prints("multiple")
        .prints("not_minimal");
    for kernel in Kernel::available() {
        assert!(
            scratch
                .run(&format!("a.txt --require minimal -j3 --kernel {kernel}"))
                .out
                == expected.out,
            "{kernel}"
        );
    }
}

#[test]
fn generate_makes_proper_puzzles_or_says_why_not() {
    let scratch = Scratch::new();
    let made = |options: &str| scratch.run(&format!("generate -n 300 --seed 1 --unique {options}"));
    scratch
        .pipe("--require minimal", made("--solutions").out)
        .exits(0)
        .says("300 valid");
    scratch
        .pipe(
            "--require unique --min-clues 24 --max-clues 24",
            made("--clues 24").out,
        )
        .exits(0)
        .says("300 valid");
    made("--clues 16")
        .exits(2)
        .says("no unique puzzle has 16 clues");
    made("--clues 18").exits(2).says("too rare");
}

#[test]
fn the_rows_of_the_report_say_what_the_findings_say() {
    let puzzles = |clues| {
        generated(
            Generator::new(3).unique(false).clues(clues).invalid(0.2),
            150,
        )
    };
    let text = puzzles(12) + &puzzles(26) + &puzzles(45);
    let sieve = Sieve::new().require(Level::Unique);
    let (found, _) = findings(&sieve, Input::slice("a.txt", text.as_bytes()));
    let mut expected = Vec::new();
    for finding in &found {
        let cells: Vec<String> = finding.cells.iter().map(ToString::to_string).collect();
        expected.push(format!("{} {}", cells.join(" "), finding.detail));
    }
    assert!(expected.len() > 300);
    let ran = Scratch::with("a.txt", text).run("a.txt --require unique");
    assert_eq!(ran.exits(1).rows("cells detail"), expected);
}
