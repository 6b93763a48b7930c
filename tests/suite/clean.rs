//! `clean`: what it keeps, drops and converts.

use sudoku_sieve::Grid;

use crate::scratch::*;

#[test]
fn it_keeps_every_byte_but_the_invalid_entries_and_the_count() {
    for (head, good, bad) in [
        (
            "\u{feff}Title\r\n# by Ann\r\n",
            format!("{GOOD} 1.2\r\n\r\n"),
            format!("{BAD} 3.4\r\n"),
        ),
        (
            "note;puzzle\n",
            format!("\"a\nb\";{GOOD}\n"),
            format!("\"c\nd\";{BAD}\n"),
        ),
        (
            "",
            format!("{{\"grid\":  \"{GOOD}\"}}\n"),
            "{\"grid\": \"53\n".into(),
        ),
    ] {
        let scratch = Scratch::with(
            "in",
            format!("{head}{}", format!("{good}{bad}{good}").repeat(3000)),
        );
        scratch
            .run("clean in -o out --rejects rejects --report report")
            .exits(0)
            .says("6,000 kept, 3,000 dropped");
        assert!(scratch.read("out") == format!("{head}{}", good.repeat(6000)));
        assert!(scratch.read("rejects").ends_with(&bad.repeat(3000)));
        assert!(scratch.read("report") == scratch.run("check in").out);
    }
    assert_eq!(
        Scratch::new()
            .pipe("clean", format!("2\n{GOOD}\n{BAD}\n"))
            .out,
        format!("{GOOD}\n")
    );
}

#[test]
fn cleaning_twice_changes_nothing_and_the_output_passes() {
    let names = [
        "rated.txt",
        "spaced.txt",
        "table.csv",
        "cells.csv",
        "grids.txt",
        "nested.json",
        "rows.jsonl",
    ];
    for name in names.into_iter().chain(["games.opensudoku"]) {
        let scratch = Scratch::with("in", sample(&format!("formats/{name}")));
        for options in ["", "--blank 0", "--blank .", "--minlex", "--to lines"] {
            let once = scratch.run(&format!("clean in {options}")).exits(0).out;
            assert_eq!(
                scratch.pipe(&format!("clean {options}"), &once).out,
                once,
                "{name} {options}"
            );
            scratch.pipe("check", once).exits(0).says("2 valid");
        }
    }
}

#[test]
fn like_inputs_share_a_header_and_unlike_ones_need_a_target() {
    let scratch = Scratch::with("a.csv", format!("puzzle,solution\n{GOOD},{SOLVED}"));
    scratch.write(
        "b.txt",
        format!("{} =hard, really\n", GOOD.replace('.', "0")),
    );
    let row = format!("{GOOD},{SOLVED}");
    assert_eq!(
        scratch.run("clean a.csv a.csv").out,
        format!("puzzle,solution\n{row}\n{row}")
    );
    scratch
        .run("clean a.csv b.txt -o out")
        .exits(2)
        .says("--to");
    scratch.run("clean a.csv --to csv -o out.parquet").exits(2);
    assert_eq!(scratch.names(), ["a.csv", "b.txt"]);
    assert_eq!(
        scratch.run("clean a.csv b.txt --to lines").out,
        format!("{GOOD}\n{GOOD}\n")
    );
    assert_eq!(
        scratch.run("clean a.csv b.txt --to csv").out,
        format!(
            "puzzle,solution,note,file,line\n{row},,a.csv,2\n{GOOD},,\"'=hard, really\",b.txt,1\n"
        )
    );
}

#[test]
fn grids_keep_their_labels_as_notes() {
    let ran = Scratch::new().pipe("clean --to csv", sample("formats/grids.txt"));
    assert_eq!(ran.rows("note"), ["Grid 01", "Grid 03"]);
}

#[test]
fn repair_restores_lost_zeros_only_where_the_solution_agrees() {
    let pairs: Vec<_> = pairs(200)
        .into_iter()
        .map(|(puzzle, solution)| (puzzle.replace('.', "0"), solution))
        .collect();
    let table = |cut: fn(&str) -> &str| {
        pairs
            .iter()
            .fold("quizzes,solutions\n".to_owned(), |table, (p, s)| {
                format!("{table}{},{s}\n", cut(p))
            })
    };
    let shortened = pairs.iter().filter(|pair| pair.0.starts_with('0')).count();
    let lost = pairs
        .iter()
        .find(|pair| pair.0.starts_with('0'))
        .unwrap()
        .0
        .trim_start_matches('0');
    let scratch = Scratch::with(
        "a.csv",
        table(|p| p.trim_start_matches('0')) + &format!("{lost},{SOLVED}\n{lost},\n"),
    );
    let ran = scratch
        .run("clean a.csv --repair")
        .exits(0)
        .says(&format!("2 dropped; {shortened} repaired"));
    assert_eq!(ran.out, table(|puzzle| puzzle));
}

#[test]
fn minlex_moves_the_solution_with_the_puzzle() {
    let scratch = Scratch::with("a.csv", format!("id,puzzle,solution\n7,{GOOD},{SOLVED}\n"));
    let ran = scratch.run("clean a.csv --minlex").exits(0);
    assert_eq!(
        ran.rows("id puzzle"),
        [format!(
            "7 {}",
            GOOD.parse::<Grid>().unwrap().minlex().unwrap()
        )]
    );
    scratch
        .pipe("check", ran.out)
        .exits(0)
        .says("solutions checked");
}

#[test]
fn a_failed_input_leaves_the_old_output() {
    let scratch = Scratch::with("a.txt", GOOD);
    scratch.write("out", "old");
    scratch
        .run("clean a.txt gone.txt -o out")
        .exits(2)
        .says("out was not written");
    scratch
        .run("clean a.txt -o ./a.txt")
        .exits(2)
        .says("also an input");
    scratch
        .run("clean a.txt -o x --rejects x")
        .exits(2)
        .says("two outputs");
    assert_eq!(
        (scratch.read("out"), scratch.names().len()),
        ("old".into(), 2)
    );
}

#[test]
fn nothing_is_written_if_no_entry_can_be_read() {
    let scratch = Scratch::with("small.csv", "puzzle\n1234341221434321\n");
    scratch.write("old.csv", "old");
    for command in [
        "clean",
        "clean -o old.csv",
        "split --into old.csv=1 --into new.csv=1",
    ] {
        let ran = scratch.run(&format!("{command} small.csv")).exits(2);
        assert_eq!(ran.says("--board 4x4").out, "");
        assert_eq!(scratch.read("old.csv"), "old");
    }
}
