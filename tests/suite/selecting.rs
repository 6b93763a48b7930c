//! `--level`, `--technique` and `--symmetry`.

use sudoku_sieve::{Error, Input, Problem, Sieve};

use crate::scratch::{GOOD, Scratch, lines, proper, with_extra_clue};

#[test]
fn levels_and_techniques_keep_what_the_columns_say() {
    let scratch = Scratch::with("a.txt", lines(&proper()[..200]));
    let rated = scratch.run("clean a.txt --rate=full").exits(0);
    for (flags, column, wanted) in [
        ("--level easy,diabolical", "se_level", "easy diabolical"),
        ("--level hard --rate=2", "se_level", "hard"),
        (
            "--technique pointing --technique xy_wing",
            "technique",
            "pointing xy_wing",
        ),
        ("--technique xy_wing --rate=2", "technique", "xy_wing"),
        ("--technique forcing_chain", "technique", "forcing_chain"),
    ] {
        let rows = rated.rows(&format!("puzzle {column}"));
        let rows = rows
            .iter()
            .filter(|row| wanted.split(' ').any(|own| own == &row[82..]));
        let expected: Vec<&str> = rows.map(|row| &row[..81]).collect();
        assert!(!expected.is_empty(), "{flags}");
        let kept = scratch.summarise(&format!("clean a.txt --columns puzzle {flags}"));
        assert_eq!(kept.exits(0).rows("puzzle"), expected, "{flags}");
        assert_eq!(
            scratch.summary()["problems"]["rating"],
            200 - expected.len()
        );
    }
}

#[test]
fn a_lack_of_symmetry_is_reported_after_the_clue_count_and_before_the_search() {
    let lopsided = with_extra_clue(GOOD);
    let sparse = format!("{:.<81}", "12");
    let scratch = Scratch::with("a.txt", lines([GOOD, &lopsided, &sparse]));
    let problems = |flags: &str| {
        scratch
            .run(&format!("check a.txt {flags}"))
            .rows("line problem")
    };
    assert_eq!(
        problems("--symmetry half-turn --require unique"),
        ["2 symmetry", "3 symmetry"]
    );
    assert_eq!(
        problems("--symmetry any --min-clues 3"),
        ["2 symmetry", "3 clue_count"]
    );
    assert_eq!(problems("--symmetry mirror").len(), 3);
    assert!(Problem::ClueCount < Problem::Symmetry && Problem::Symmetry < Problem::NoSolution);
    scratch
        .run("check a.txt --symmetry any")
        .says("clean a.txt --symmetry any");

    scratch.write("four.txt", "1..2............\n1.2.............\n");
    let ran = scratch.run("check four.txt --board 4x4 --symmetry mirror");
    assert_eq!(ran.rows("line"), ["2"]);
}

#[test]
fn an_unknown_technique_is_refused_with_the_known_ones() {
    let sieve = Sieve::new().techniques(["x_wings"]);
    let result = sieve.check([Input::slice("a", GOOD.as_bytes())], |_| {});
    assert!(matches!(result, Err(Error::Usage(text)) if text.contains(" x_wing,")));
}

#[test]
fn a_quick_rating_does_not_erase_a_full_one() {
    let scratch = Scratch::with("a.txt", lines(&proper()[..30]));
    let mut formats = vec!["csv", "jsonl"];
    formats.extend(cfg!(feature = "parquet").then_some("parquet"));
    let columns = "--columns se_rating,se_level,technique";
    let full = scratch
        .run(&format!("clean a.txt --rate=full {columns}"))
        .prints("forcing_chain");
    for format in formats {
        scratch
            .run(&format!("clean a.txt --rate=full --to {format} -o b"))
            .exits(0);
        scratch.run("clean b --rate -o c").exits(0);
        assert_eq!(
            scratch.run(&format!("clean c {columns}")).out,
            full.out,
            "{format}"
        );
    }
}
