//! Ratings above 5.4, their bounds, and the steps behind a rating.

use crate::scratch::{Scratch, lines, proper, solution_of};

/// AI Escargot, by Arto Inkala. Sudoku Explainer rates it 10.5 or 10.6, as it is turned.
const ESCARGOT: &str =
    "1....7.9..3..2...8..96..5....53..9...1..8...26....4...3......1..4......7..7...3..";

fn column(scratch: &Scratch, flags: &str, name: &str) -> Vec<String> {
    let ran = scratch.run(&format!("clean a.txt --columns puzzle,{name} {flags}"));
    ran.exits(0).rows(name)
}

#[test]
fn the_full_scale_gives_values_to_what_is_beyond_and_changes_no_other() {
    let scratch = Scratch::with("a.txt", lines(&proper()[..400]));
    let full = column(&scratch, "--rate=full", "se_rating");
    let value = |text: &String| text.parse::<f64>().unwrap();
    assert_eq!(
        column(&scratch, "--rate=full -j 3 --kernel scalar", "se_rating"),
        full
    );
    for (flag, ceiling) in [("--rate", 5.3), ("--rate=2.6", 2.6), ("--rate=7.1", 7.1)] {
        for (found, full) in column(&scratch, flag, "se_rating").iter().zip(&full) {
            assert_eq!(
                found,
                if value(full) <= ceiling { full } else { "" },
                "{flag}"
            );
        }
    }
    let levels = column(&scratch, "--rate=full", "se_level");
    assert_eq!(column(&scratch, "--rate=2", "se_level"), levels);
    scratch
        .run("clean a.txt --rate")
        .says("rated beyond 5.4; --rate=full gives them values");

    let within = |low, high| {
        full.iter()
            .filter(move |text| (low..=high).contains(&value(text)))
    };
    let kept = column(&scratch, "--min-rating 6.6 --max-rating 7.2", "se_rating");
    assert!(!kept.is_empty() && kept.iter().eq(within(6.6, 7.2)));
    for (flags, low, high) in [
        ("--min-rating 7.1", 7.1, 12.0),
        ("--max-rating 5.6", 0.0, 5.6),
    ] {
        scratch.summarise(&format!("check a.txt {flags}")).exits(1);
        assert_eq!(
            scratch.counts("valid"),
            [within(low, high).count() as u64],
            "{flags}"
        );
    }
}

#[test]
fn a_famous_puzzle_needs_nested_chains() {
    let scratch = Scratch::with("a.txt", ESCARGOT);
    let ran = scratch.run("clean a.txt --rate=full --columns se_rating,technique");
    let rows = ran.rows("se_rating technique");
    assert!(
        ["10.5 nested_chains", "10.6 nested_chains"].contains(&&*rows[0]),
        "{rows:?}"
    );
}

#[test]
fn steps_solve_the_board_as_it_was_given_and_reach_its_rating() {
    let scratch = Scratch::with("a.txt", lines(&proper()[..400]));
    let ran = scratch.run("clean a.txt --min-rating 8.3 --columns puzzle,se_rating");
    let row = ran.rows("puzzle se_rating").remove(0);
    let (puzzle, rating) = row.split_once(' ').unwrap();
    let shown = scratch.run(&format!("show {puzzle} --steps")).exits(0).out;
    let steps: Vec<&str> = shown.rsplit("\n\n").next().unwrap().lines().collect();
    let mut board = puzzle.as_bytes().to_vec();
    for change in steps.iter().flat_map(|step| step.split(' ').skip(2)) {
        if let &[b'r', row, b'c', column, b'=', digit] = change.as_bytes() {
            board[usize::from(9 * (row - b'1') + column - b'1')] = digit;
        }
    }
    assert_eq!(board, solution_of(puzzle).as_bytes());
    assert_eq!(steps.iter().map(|step| &step[..3]).max(), Some(rating));
}
