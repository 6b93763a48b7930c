//! `show`: boards, solutions and faults, as they are drawn.

use crate::scratch::*;

#[test]
fn show_marks_the_cells_at_fault_with_or_without_colour() {
    let scratch = Scratch::with("a.txt", format!("# list\n{GOOD}\n{BAD}\n"));
    for arguments in [BAD, "a.txt --line 3", "a.txt --entry 2"] {
        let ran = scratch
            .run(&format!("show {arguments}"))
            .exits(1)
            .prints("8 twice in box 1");
        assert_eq!(
            (ran.out.matches("[8]").count(), ran.out.contains('\x1b')),
            (3, false)
        );
    }
    scratch
        .run("show a.txt --line 3 --color always")
        .prints("\x1b[31m");
    scratch
        .run("show a.txt --line 2")
        .exits(0)
        .prints("valid: 30 clues");
    scratch
        .run("show a.txt --line 1")
        .exits(2)
        .says("no entry starts on line 1");
}

#[test]
fn show_draws_the_solutions_that_prove_a_fault() {
    let scratch = Scratch::with(
        "a.csv",
        format!("{GOOD},{}\n", SOLVED.replacen('4', "6", 1)),
    );
    assert_eq!(
        scratch
            .run("show a.csv")
            .exits(1)
            .prints("its solution")
            .out
            .matches('┌')
            .count(),
        2
    );
    let ran = scratch
        .run(&format!("show {} --require unique", ".".repeat(81)))
        .exits(1);
    assert_eq!(ran.out.matches('┌').count(), 3);
}

#[test]
fn show_draws_a_proper_puzzles_solution_and_rating() {
    let scratch = Scratch::new();
    scratch
        .run(&format!("show {GOOD} --rate"))
        .exits(0)
        .prints("│ 5 3 4 │ 6 7 8 │ 9 1 2 │")
        .prints("one solution")
        .prints("(easy); hardest technique: ");
    let ambiguous = scratch.run(&format!("show {:.<81}", "123")).exits(0);
    let drawn = ambiguous.prints("more than 1,000 solutions").out;
    assert_eq!(drawn.matches('┌').count(), 1);
}

#[test]
fn show_draws_other_boards_with_their_boxes() {
    let scratch = Scratch::with("a.txt", SIX);
    scratch
        .run("show a.txt --board 6x6")
        .exits(0)
        .prints("│ . 2 3 │ 4 5 6 │  │ 1 2 3 │ 4 5 6 │");
    scratch
        .run("show a.txt --box 3x2")
        .exits(1)
        .prints("┌─────┬─────┬─────┐");
    let unexpected = scratch.run("show a.txt").exits(1).prints("--board");
    assert!(!unexpected.out.contains('┌'));
}
