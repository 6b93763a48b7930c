//! `stats`: its figures and its charts.

use sudoku_sieve::Generator;

use crate::scratch::*;

#[test]
fn stats_counts_clues_positions_digits_and_symmetry() {
    let scratch = Scratch::with(
        "a.txt",
        [GOOD, BAD, &format!("{:.<81}", ".12"), "junk"].join("\n"),
    );
    let stats: serde_json::Value =
        serde_json::from_str(&scratch.run("stats a.txt --json").exits(0).out).unwrap();
    let figure = |path: &str| {
        stats
            .pointer(path)
            .and_then(|value| value.as_u64())
            .unwrap()
    };
    assert_eq!(
        ["/entries", "/invalid", "/boards", "/symmetric"].map(figure),
        [4, 2, 3, 2]
    );
    assert_eq!(
        [
            "/clue_counts/30",
            "/clue_counts/2",
            "/clue_positions/0/1",
            "/digits/7"
        ]
        .map(figure),
        [2, 1, 3, 11]
    );
    scratch
        .run("stats a.txt")
        .prints("1 repeated_digit")
        .prints("2 of 3 (66.7%)");
}

#[test]
fn an_even_spread_of_clues_gets_one_shade() {
    let scratch = Scratch::with("even.txt", generated(Generator::new(1).unique(false), 5000));
    scratch.write("uneven.txt", format!("{GOOD}\n").repeat(5000));
    let even = scratch.run("stats even.txt").exits(0).out;
    // The legend has one of each.
    assert_eq!(even.matches("░░").count(), 1);
    assert_eq!(even.matches("▓▓").count(), 1);
    let uneven = scratch.run("stats uneven.txt").exits(0).out;
    assert_eq!(uneven.matches("100 ██").count(), 30);
}

#[test]
fn stats_draws_each_size_and_the_ratings() {
    let scratch = Scratch::with("mixed.txt", format!("{GOOD}\n{SIX}\n"));
    scratch
        .run("stats mixed.txt --board any")
        .exits(0)
        .prints("6x6 boards: 1")
        .prints("9x9 boards: 1");
    scratch.write("a.txt", GOOD);
    scratch
        .run("stats a.txt --rate")
        .exits(0)
        .prints("Puzzles by level")
        .prints("easy  1 100.0%")
        .prints("Puzzles by rating");
}
