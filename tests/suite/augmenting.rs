//! `--augment`.

use std::collections::HashSet;

use crate::scratch::{GOOD, SOLVED, Scratch, format_samples, lines, pairs, proper, sample};
use crate::spell::list;

#[test]
fn disguises_follow_their_original_in_every_format() {
    let scratch = Scratch::new();
    for (name, ..) in format_samples() {
        scratch.write(name, sample(&format!("formats/{name}")));
        let read = |flags: &str| {
            scratch
                .run(&format!("clean {name} {flags} -o kept"))
                .exits(0);
            scratch.run("check kept").exits(0);
            let table = scratch.run("clean kept --columns puzzle,minlex").exits(0);
            (table.rows("puzzle"), table.rows("minlex"))
        };
        let (originals, classes) = read("");
        let (puzzles, keys) = read("--augment 4");
        assert!(puzzles.iter().step_by(5).eq(&originals), "{name}");
        assert!(
            keys.iter().eq(classes.iter().flat_map(|key| [key; 5])),
            "{name}"
        );
        assert_eq!(
            HashSet::<&String>::from_iter(&puzzles).len(),
            puzzles.len(),
            "{name}"
        );
    }
}

#[test]
fn a_disguise_keeps_the_blanks_the_line_ends_and_the_other_columns() {
    for blank in [".", "0", "_"] {
        let puzzle = GOOD.replace('.', blank);
        let text = format!("id,puzzle,solution\r\n\"a,b\",{puzzle},{SOLVED}");
        let scratch = Scratch::with("a.csv", &text);
        // Unchecked solutions move too.
        let ran = scratch
            .run("clean a.csv --augment 3 --ignore-solutions")
            .exits(0);
        assert!(ran.out.starts_with(&text) && ran.out.matches("\r\n").count() == 5);
        assert_eq!(ran.rows("id"), ["a,b"; 4]);
        assert!(
            ran.rows("puzzle")
                .iter()
                .all(|own| own.matches(blank).count() == 51)
        );
        scratch
            .pipe("check --require-solutions --duplicates exact", ran.out)
            .exits(0);
    }
}

#[test]
fn rows_that_are_repeated_have_the_boards_of_converted_ones() {
    let scratch = Scratch::new();
    let spellings: [fn(&str, &str) -> String; 5] = [
        |puzzle, solution| format!("{},{solution}", puzzle.replace('.', "0")),
        |puzzle, solution| format!("{solution} x {puzzle}"),
        |_, solution| solution.to_owned(),
        |puzzle, solution| {
            format!(
                "{{\"puzzle\": \"{puzzle}\", \"solution\": {}}}",
                list(solution)
            )
        },
        |puzzle, _| format!("{{\"puzzle\": \"{puzzle}\"}}"),
    ];
    for spell in spellings {
        scratch.write(
            "a",
            lines(
                pairs(20)
                    .iter()
                    .map(|(puzzle, solution)| spell(puzzle, solution)),
            ),
        );
        let columns = "--columns puzzle,solution";
        for flags in ["", "--minlex", "--solve --require solvable --kernel scalar"] {
            let kept = scratch
                .run(&format!("clean a --augment 30 {flags}"))
                .exits(0)
                .out;
            let plain = scratch
                .run(&format!("clean a --augment 30 {flags} {columns} --blank ."))
                .out;
            assert_eq!(
                scratch.pipe(&format!("clean {columns}"), kept).out,
                plain,
                "{flags}"
            );
        }
    }
}

#[test]
fn more_disguises_than_are_held_at_once_are_the_same_ones() {
    let scratch = Scratch::with("a.txt", lines(&proper()[..2]));
    let few = scratch.run("clean a.txt --augment 9").out;
    let many = scratch
        .summarise("clean a.txt --augment 19999 -j 3")
        .exits(0)
        .out;
    let starts = many
        .lines()
        .take(10)
        .chain(many.lines().skip(20_000).take(10));
    assert!(starts.eq(few.lines()));
    assert_eq!(scratch.counts("output_entries"), [40_000]);
    assert_eq!(HashSet::<&str>::from_iter(many.lines()).len(), 40_000);
}

#[test]
fn boards_of_other_sizes_keep_their_boxes() {
    let scratch = Scratch::new();
    for board in ["--board 4x4", "--board 6x6", "--box 4x2", "--board 16x16"] {
        scratch
            .run(&format!(
                "generate -n 3 --seed 1 --solutions {board} -o a.csv"
            ))
            .exits(0);
        scratch
            .run(&format!("clean a.csv --augment 20 {board} -o b.csv"))
            .exits(0);
        scratch.summarise(&format!("check b.csv {board}")).exits(0);
        assert_eq!(scratch.counts("valid with_solution"), [63, 63]);
    }
}

#[test]
fn a_split_keeps_disguises_in_their_originals_part() {
    let scratch = Scratch::with("a.txt", lines(&proper()[..40]));
    scratch.run("split a.txt --into x=1 --into y=1").exits(0);
    let ran = scratch
        .run("split a.txt --augment 99 --into x2=1 --into y2=1")
        .exits(0);
    assert!(!ran.err.contains("warning"), "{}", ran.err);
    for (plain, augmented) in [("x", "x2"), ("y", "y2")] {
        let originals = scratch.run(&format!("clean {augmented} --duplicates equivalent"));
        assert_eq!(originals.out, scratch.read(plain));
    }
}

#[test]
fn a_board_that_would_not_move_is_an_error() {
    let scratch = Scratch::with(
        "a.csv",
        format!("puzzle,solution,guess\n{GOOD},{SOLVED},{SOLVED}\n"),
    );
    let mut names = vec!["a.csv", "a.jsonl"];
    names.extend(cfg!(feature = "parquet").then_some("a.parquet"));
    for name in &names[1..] {
        scratch
            .run(&format!(
                "clean a.csv --columns puzzle,solution,guess -o {name}"
            ))
            .exits(0);
    }
    for name in names {
        let augment = |flags| scratch.run(&format!("clean {name} --augment 1 -o out {flags}"));
        augment("").exits(2).says("the column \"guess\"");
        augment("--columns puzzle,solution").exits(0);
    }
}

#[test]
fn a_mask_or_a_second_spelling_that_would_not_move_is_an_error() {
    let mask = GOOD.replace(|cell| cell != '.', "1").replace('.', "0");
    for extra in [mask, GOOD.replace('.', "0")] {
        let scratch = Scratch::with("a.csv", format!("puzzle,extra\n{GOOD},{extra}\n"));
        for flags in [
            "--augment 1",
            "--minlex",
            "--minlex --to jsonl",
            "--minlex --columns puzzle,extra",
        ] {
            let ran = scratch.run(&format!("clean a.csv {flags}")).exits(2);
            assert_eq!(ran.says("the column \"extra\"").out, "");
        }
    }
}

#[test]
fn boards_move_under_their_own_names() {
    let scratch = Scratch::with("a.csv", format!("question,answer\n{GOOD},{SOLVED}\n"));
    let moved = scratch.run("clean a.csv --augment 2").exits(0).out;
    let named = scratch.run("clean a.csv --augment 2 --columns question,answer");
    assert_eq!(named.exits(0).out, moved);
    assert_eq!(moved.matches(GOOD).count(), 1);
}
