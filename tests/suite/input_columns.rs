//! What an input's own columns become, and the files that trainers and apps load.

use crate::scratch::{BAD, GOOD, SOLVED, Scratch, disguise, lines, proper};

#[test]
fn a_star_stands_for_the_columns_that_are_not_named() {
    let scratch = Scratch::with(
        "a.csv",
        format!("id,quiz,answer,by\n7,{GOOD},{SOLVED},Ann\n"),
    );
    scratch.write(
        "b.jsonl",
        format!("{{\"puzzle\": \"{GOOD}\", \"stars\": 3}}\n"),
    );
    assert_eq!(
        scratch.run("clean a.csv b.jsonl --columns by,*,puzzle").out,
        format!("by,id,stars,puzzle\nAnn,7,,{GOOD}\n,,3,{GOOD}\n")
    );
}

#[test]
fn a_text_column_takes_a_declared_type_or_is_trouble_with_its_line() {
    let scratch = Scratch::with(
        "a.csv",
        format!("puzzle,id,r\n{GOOD},7,-1e-05\n{GOOD},,2\n"),
    );
    assert_eq!(
        scratch
            .run("clean a.csv --columns id:int,r:float --to jsonl")
            .out,
        "{\"id\": 7, \"r\": -0.00001}\n{\"id\": null, \"r\": 2.0}\n"
    );
    let ran = scratch.run("clean a.csv --columns r:int -o b.jsonl");
    ran.exits(2).says("a.csv").says("line 2");
    assert_eq!(scratch.names(), ["a.csv"]);
}

#[test]
fn a_whole_number_is_not_rounded_to_a_declared_float() {
    let rows = format!("puzzle,id\n{GOOD},09007199254740992\n{GOOD},-9007199254740993\n");
    Scratch::with("a.csv", rows)
        .run("clean a.csv --columns id:float -o b.jsonl")
        .exits(2)
        .says("line 3")
        .says("a float would round");
}

#[test]
fn a_bank_keeps_its_sources_when_it_is_merged_again() {
    let puzzles = proper();
    let scratch = Scratch::with("may.txt", format!("\n{} hard\n", puzzles[0]));
    scratch.write("april.csv", format!("puzzle\n{BAD}\n"));
    scratch.write("june.txt", &puzzles[1]);
    scratch.run("clean may.txt april.csv -o bank.csv").exits(0);
    let merged = scratch.run("clean bank.csv june.txt --to csv").exits(0);
    assert_eq!(
        merged.rows("note file line"),
        ["hard may.txt 2", " june.txt 1"]
    );
}

#[test]
fn minlex_is_the_same_for_a_puzzle_in_any_disguise() {
    let disguised = disguise(GOOD, &mut fastrand::Rng::with_seed(1));
    let scratch = Scratch::with("a.txt", lines([GOOD, &disguised]));
    let least = scratch.pipe("clean --minlex", lines([GOOD])).out;
    let ran = scratch.run("clean a.txt --columns entry,minlex");
    assert_eq!(ran.out, format!("entry,minlex\n1,{least}2,{least}"));
}

#[test]
fn the_symmetry_of_the_clues_is_a_column() {
    let ran = Scratch::new().pipe("clean --columns symmetry", lines([GOOD, &proper()[0]]));
    assert_eq!(ran.rows("symmetry"), ["half-turn", "none"]);
}

#[test]
fn a_name_chooses_the_format_unless_the_output_has_it_anyway() {
    let record = format!("{{\"puzzle\":\"{GOOD}\"}}\n");
    let scratch = Scratch::with("a.txt", GOOD);
    scratch.write("a.jsonl", &record);
    scratch.run("clean a.txt -o b.sdm").exits(0);
    assert_eq!(scratch.read("b.sdm").trim_end(), GOOD.replace('.', "0"));
    scratch.run("clean a.txt -o b.json").exits(0);
    assert_eq!(scratch.json("b.json")[0]["puzzle"], GOOD);
    scratch.run("clean a.jsonl -o c.json").exits(0);
    assert_eq!(scratch.json("c.json")[0]["puzzle"], GOOD);
    scratch.write("lines.json", record.repeat(2));
    scratch.run("clean lines.json -o d.json").exits(0);
    assert_eq!(scratch.read("d.json"), record.repeat(2));
    scratch.run("clean a.txt -o b.opensudoku").exits(0);
    let game = format!("<game data=\"{}\"/>", GOOD.replace('.', "0"));
    assert!(scratch.read("b.opensudoku").contains(&game));
}

#[cfg(feature = "npy")]
#[test]
fn arrays_of_puzzles_and_solutions_come_from_any_input() {
    let scratch = Scratch::with("a.csv", format!("puzzle,solution\n{GOOD},{SOLVED}\n"));
    let cells = |board: &str, least: u8| -> Vec<u8> {
        let digits = board.chars().map(|cell| cell.to_digit(10).unwrap_or(0));
        digits.map(|digit| digit as u8 + least).collect()
    };
    for (flag, least) in [("", 0), ("--tokens", 1)] {
        let command = format!("clean a.csv {flag} -o x.npy --solution-output y.npy -q");
        assert_eq!(scratch.run(&command).exits(0).err, "");
        for (name, board) in [("x.npy", GOOD), ("y.npy", SOLVED)] {
            let bytes = std::fs::read(scratch.path(name)).unwrap();
            assert!(String::from_utf8_lossy(&bytes).contains("'shape': (1, 81"));
            assert!(bytes.ends_with(&cells(board, least)), "{name} {flag}");
        }
    }
    let alone = scratch.run("clean a.csv -o z.npy");
    alone.exits(0).says("--solution-output");
}

#[test]
fn a_bank_in_an_input_folder_is_never_replaced() {
    let puzzles = proper();
    let bank = lines(&puzzles[..50]);
    let scratch = Scratch::with("m/bank.txt", &bank);
    scratch.write("m/preview.txt", lines(&puzzles[..49]));
    scratch
        .run("clean m -o m/bank.txt")
        .exits(2)
        .says("bank.txt");
    assert_eq!(scratch.read("m/bank.txt"), bank);
}

#[test]
fn a_report_or_a_summary_never_replaces_entries() {
    let bank = format!("puzzle\n{GOOD}\n");
    let scratch = Scratch::with("bank.csv", &bank);
    scratch.write("p.txt", GOOD);
    for command in [
        "p.txt -o bank.csv",
        "check p.txt --summary bank.csv",
        "clean p.txt --report bank.csv",
    ] {
        scratch.run(command).exits(2).says("bank.csv");
        assert_eq!(scratch.read("bank.csv"), bank);
    }
}

#[test]
fn json_output_has_no_control_that_a_terminal_would_obey() {
    let input = format!("{{\"puzzle\": \"{GOOD}\", \"by\": \"\u{9b}31m\"}}\n");
    let ran = Scratch::new().pipe("clean --columns by --to jsonl", input);
    assert_eq!(ran.out, "{\"by\": \"\\u009b31m\"}\n");
}

#[test]
fn a_message_has_no_bidirectional_override() {
    let ran = Scratch::new().run("check a\u{202e}txt.exe").exits(2);
    assert!(ran.err.contains("txt.exe") && !ran.err.contains('\u{202e}'));
}

#[cfg(unix)]
#[test]
fn a_suggested_command_can_be_pasted_for_a_name_that_looks_like_a_flag() {
    let scratch = Scratch::with("-x.txt", lines([GOOD, crate::scratch::BAD]));
    let advice = scratch.run("check -o report.csv -- -x.txt").exits(1).err;
    let mut lines = advice.lines();
    let command = lines.find_map(|line| line.strip_prefix("see the first:"));
    scratch.shell(command.unwrap()).prints("repeated_digit");
}

#[test]
fn an_own_column_wins_over_a_computed_one() {
    let scratch = Scratch::with("a.csv", format!("puzzle,clues\n{GOOD},many\n"));
    let ran = scratch.run("clean a.csv --strict --columns puzzle,clues,*");
    assert_eq!(ran.exits(0).rows("clues"), ["many"]);
}

#[test]
fn added_solutions_get_a_name_that_no_column_has() {
    let scratch = Scratch::with(
        "a.csv",
        format!("puzzle,solution,solved_grid\n{GOOD},1,no\n"),
    );
    let expected = format!("puzzle,solution,solved_grid,solved_grid_2\n{GOOD},1,no,{SOLVED}\n");
    assert_eq!(scratch.run("clean a.csv --solve").out, expected);
}

#[test]
fn a_summary_or_solutions_never_replace_entries_that_only_look_like_them() {
    let bank =
        format!("{{\"version\": 1, \"checks\": 2, \"complete\": true, \"puzzle\": \"{GOOD}\"}}\n");
    let scratch = Scratch::with("bank.jsonl", &bank);
    scratch.write("d/a.csv", format!("{GOOD},{SOLVED}\n"));
    scratch.run("check d --summary bank.jsonl").exits(2);
    assert_eq!(scratch.read("bank.jsonl"), bank);
    scratch.write("d/grids.txt", lines([SOLVED]));
    scratch
        .run("clean d --to lines -o out.txt --solution-output d/grids.txt")
        .exits(2);
}

#[test]
fn a_star_warns_of_the_solutions_that_it_does_not_stand_for() {
    let scratch = Scratch::with("a.csv", format!("quiz,answer\n{GOOD},{SOLVED}\n"));
    scratch
        .run("clean a.csv --columns puzzle,*")
        .says("the solutions are left out");
    scratch
        .run("clean a.csv --strict --columns puzzle,answer,*")
        .exits(0);
}

#[test]
fn the_hint_names_an_entry_of_a_document_by_its_number() {
    let scratch = Scratch::with("a.json", format!("[\"{GOOD}\", \"{BAD}\"]"));
    scratch.run("check a.json").says("show a.json --entry 2");
}

#[test]
fn the_other_columns_of_json_are_kept_however_they_are_stored() {
    let documents = [
        format!(
            r#"[{{"id": 7, "puzzle": "{GOOD}", "by": "Ann"}}, {{"id": 8, "puzzle": "{GOOD}", "by": null}}]"#
        ),
        format!(r#"{{"id": [7, 8], "puzzle": ["{GOOD}", "{GOOD}"], "by": ["Ann", null]}}"#),
        format!(
            r#"{{"id": {{"0": 7, "1": 8}}, "puzzle": {{"0": "{GOOD}", "1": "{GOOD}"}}, "by": {{"0": "Ann", "1": null}}}}"#
        ),
    ];
    for document in documents {
        let ran = Scratch::with("a.json", &document).run("clean a.json --to csv");
        assert_eq!(ran.exits(0).rows("id by"), ["7 Ann", "8 "], "{document}");
    }
}

#[test]
fn minlex_refuses_to_leave_a_board_behind() {
    let row = format!(r#"{{"puzzle": "{GOOD}", "prompt": "Solve: {GOOD}"}}"#);
    let scratch = Scratch::with("a.jsonl", lines([&row, &row]));
    let whole = scratch.run("clean a.jsonl --minlex -q").exits(2);
    whole.says("line 1: the column \"prompt\"");
    assert_eq!(scratch.run("clean a.jsonl --minlex --to lines -q").err, "");
}

#[cfg(feature = "npy")]
#[test]
fn an_array_of_tokens_keeps_them_unless_a_flag_asks_for_digits() {
    let scratch = Scratch::with("a.txt", lines(&proper()[..20]));
    scratch.run("clean a.txt --tokens -o t.npy").exits(0);
    let solve = "clean t.npy --solve -q -o x.npy --solution-output y.npy";
    let bytes = |name| std::fs::read(scratch.path(name)).unwrap();
    for (flag, has_tokens) in [("", true), ("--tokens", true), ("--to npy", false)] {
        assert_eq!(scratch.run(&format!("{solve} {flag}")).exits(0).err, "");
        assert_eq!(bytes("x.npy") == bytes("t.npy"), has_tokens, "{flag}");
        assert_eq!(bytes("y.npy")[128..].contains(&10), has_tokens, "{flag}");
    }
}

#[test]
fn an_empty_field_is_empty_text() {
    let scratch = Scratch::with("a", format!("puzzle,tag\n{GOOD},\n"));
    assert_eq!(
        scratch.run("clean a --columns tag --to jsonl").out,
        "{\"tag\": \"\"}\n"
    );
}

#[test]
fn a_nested_key_that_only_a_dropped_row_has_is_a_column_of_nulls() {
    let rows =
        format!("{{\"puzzle\": \"{GOOD}\"}}\n{{\"puzzle\": \"{BAD}\", \"meta\": {{\"by\": 1}}}}\n");
    let scratch = Scratch::with("a.jsonl", rows);
    for flags in ["", "--sample 1"] {
        let ran = scratch.run(&format!(
            "clean a.jsonl --columns meta.by --to jsonl {flags}"
        ));
        assert_eq!(ran.exits(0).out, "{\"meta.by\": null}\n");
    }
    scratch.run("clean a.jsonl --columns meta.typo").exits(2);
}
