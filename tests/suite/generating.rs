//! `generate` with checks, and what its seed promises.

use std::collections::HashSet;

use sudoku_sieve::{Generator, Grid, Solutions};

use crate::scratch::{Ran, Scratch, generated};

fn made(scratch: &Scratch, count: u64, flags: &str) -> Ran {
    scratch
        .run(&format!("generate -n {count} --seed 1 {flags}"))
        .exits(0)
}

#[test]
fn puzzles_are_proper_unless_that_is_declined() {
    let scratch = Scratch::new();
    for flags in ["", "--clues 30", "--solutions"] {
        let puzzles = made(&scratch, 100, flags).out;
        scratch.pipe("check --require unique", puzzles).exits(0);
    }
    let largest = made(&scratch, 1, "--board 25x25").out;
    let checks = "check --board 25x25 --require unique --min-clues 350 --max-clues 350";
    scratch.pipe(checks, largest).exits(0);
    let quick = made(&scratch, 100, "--no-unique").out;
    let ambiguous = scratch
        .pipe("check --require unique", quick)
        .rows("problem");
    assert!(ambiguous.len() > 80);
}

#[test]
fn what_is_written_passes_the_same_checks() {
    let scratch = Scratch::new();
    for flags in [
        "--level hard --symmetry half-turn",
        "--technique naked_pair --max-clues 25",
        "--min-rating 7",
        "--symmetry quarter-turn",
        "--symmetry mirror --board 6x6",
        "--symmetry any --board 4x4 --duplicates exact",
    ] {
        let puzzles = made(&scratch, 30, flags).out;
        assert_eq!(puzzles.lines().count(), 30);
        scratch.pipe(&format!("check {flags}"), puzzles).exits(0);
    }
}

#[test]
fn a_symmetric_puzzle_is_proper_and_has_no_pair_of_clues_to_spare() {
    let is_proper = |grid: Grid| matches!(grid.solve(), Solutions::Unique(_));
    let scratch = Scratch::new();
    for line in made(&scratch, 20, "--unique --symmetry half-turn")
        .out
        .lines()
    {
        let grid: Grid = line.parse().unwrap();
        assert!(is_proper(grid));
        for cell in (0..=40).filter(|&cell| grid.digits()[cell] != 0) {
            let mut fewer = *grid.digits();
            (fewer[cell], fewer[80 - cell]) = (0, 0);
            assert!(!is_proper(Grid::from_digits(fewer).unwrap()), "{line}");
        }
    }
    let exact = made(
        &scratch,
        20,
        "--unique --symmetry any --clues 30 --board 8x8",
    )
    .out;
    let checks = "--require unique --symmetry any --min-clues 30 --max-clues 30";
    scratch
        .pipe(&format!("check --board 8x8 {checks}"), exact)
        .exits(0);
    scratch
        .run("generate -n 1 --symmetry quarter-turn --clues 30")
        .exits(2)
        .says("--clues 32");
}

#[test]
fn fewer_are_the_start_of_more_on_any_threads() {
    let scratch = Scratch::new();
    for flags in [
        "",
        "--unique --clues 24",
        "--level medium",
        "--invalid 0.1",
        "--board 6x6 --unique",
    ] {
        let more = made(&scratch, 700, &format!("{flags} -j 3")).out;
        assert!(
            more.starts_with(&made(&scratch, 33, &format!("{flags} -j 1")).out),
            "{flags}"
        );
    }
    assert_eq!(made(&scratch, 0, "--solutions").out, "puzzle,solution\n");
}

#[test]
fn other_settings_share_no_solution_but_other_outputs_have_the_same_puzzles() {
    let scratch = Scratch::new();
    let mut solutions = HashSet::new();
    for flags in [
        "--no-unique",
        "--no-unique --clues 36",
        "",
        "--clues 30",
        "--clues 36",
        "--min-rating 1",
        "--symmetry any",
    ] {
        for solution in made(&scratch, 50, &format!("--solutions {flags}")).rows("solution") {
            assert!(solutions.insert(solution), "{flags}");
        }
    }
    let puzzles = generated(Generator::new(1), 20);
    assert_eq!(made(&scratch, 20, "--unique").out, puzzles);
    let rated = made(&scratch, 20, "--rate --solve");
    assert!(
        rated
            .out
            .starts_with("puzzle,solution,se_rating,se_level,technique\n")
    );
    assert!(rated.rows("puzzle").iter().eq(puzzles.lines()));
}

#[test]
fn running_out_says_how_many_were_found_and_writes_nothing() {
    let scratch = Scratch::new();
    let four = "--board 4x4 --clues 16 --duplicates exact";
    scratch
        .run(&format!("generate -n 300 {four} -o a.txt"))
        .exits(2)
        .says("only 288 of the 300");
    assert!(scratch.names().is_empty());

    scratch.write("old.txt", made(&scratch, 200, four).out);
    let rest = made(&scratch, 88, &format!("{four} --against old.txt")).says("only exact copies");
    scratch
        .pipe("check - old.txt --board 4x4 --duplicates exact", rest.out)
        .exits(0);
    scratch
        .run(&format!(
            "generate -n 1 {four} --against old.txt -o old.txt"
        ))
        .exits(2)
        .says("also an input");
}

#[cfg(feature = "npy")]
#[test]
fn arrays_get_their_solutions_in_step_or_a_warning() {
    let scratch = Scratch::new();
    made(&scratch, 10, "--tokens -o x.npy --solution-output y.npy");
    scratch
        .run("check x.npy --solution-file y.npy --strict")
        .exits(0)
        .says("10 valid");
    made(&scratch, 10, "--solutions -o x.npy").says("the solutions are left out");
    assert!(!made(&scratch, 10, "-o x.npy").err.contains("warning"));
}

#[test]
fn bounds_steer_the_clues_and_an_impossible_order_is_refused_at_once() {
    let scratch = Scratch::new();
    for flags in [
        "--min-clues 35",
        "--max-clues 25",
        "--min-clues 33 --level easy",
    ] {
        scratch
            .pipe(&format!("check {flags}"), made(&scratch, 5, flags).out)
            .exits(0);
    }
    for (flags, cause) in [
        ("--clues 25 --min-clues 30", "cannot pass"),
        ("--unique --max-clues 18", "at least 21"),
        ("--level easy --min-rating 8", "no puzzle of that level"),
        ("--symmetry any --minlex", "cannot be used with"),
    ] {
        scratch
            .run(&format!("generate -n 1 {flags}"))
            .exits(2)
            .says(cause);
    }
    let levels =
        ["easy,hard", "hard,easy"].map(|list| made(&scratch, 5, &format!("--level {list}")).out);
    assert_eq!(levels[0], levels[1]);
}
