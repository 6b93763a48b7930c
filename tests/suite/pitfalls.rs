//! Files in which a puzzle could pass unread, and the spellings of particular programs.

use crate::scratch::*;

/// Nine lines, with `gap` between the cells.
fn grid(puzzle: &str, gap: &str, cell: impl Fn(char) -> String) -> String {
    let row = |row: usize| {
        puzzle[9 * row..][..9]
            .chars()
            .map(&cell)
            .collect::<Vec<_>>()
            .join(gap)
            + "\n"
    };
    (0..9).map(row).collect()
}

fn check(text: impl AsRef<[u8]>) -> Ran {
    Scratch::new().pipe("check", text)
}

#[test]
fn a_solution_never_stands_in_for_a_puzzle_that_cannot_be_read() {
    let spaced = BAD
        .chars()
        .map(|cell| format!("{cell} "))
        .collect::<String>();
    for (text, problem) in [
        (
            format!("input,solution\n{},{SOLVED}\n", BAD.replace('.', "·")),
            "bad_character",
        ),
        (
            format!("{{\"prompt\": \"Solve this: {BAD}\", \"answer\": \"{SOLVED}\"}}\n"),
            "wrong_length",
        ),
        (
            format!(
                "{{\"chat\": [{{\"text\": \"{} {BAD}\"}}], \"answer\": \"{SOLVED}\"}}\n",
                "Please. ".repeat(20)
            ),
            "not_a_puzzle",
        ),
        (format!("{spaced}{SOLVED}\n"), "repeated_digit"),
    ] {
        assert_eq!(
            check(&text).exits(1).rows("entry problem"),
            [format!("1 {problem}")],
            "{text}"
        );
    }
    check(format!("id,solution\n1,{SOLVED}\n"))
        .exits(0)
        .says("may be the solutions of lost puzzles");
}

#[test]
fn a_puzzle_with_unknown_blanks_is_no_title_or_label() {
    let plain = grid(GOOD, " ", String::from);
    for mark in ["·", "o"] {
        let odd = plain.replace('.', mark);
        let ran = check(format!("{odd}\n{plain}\n{odd}")).prints("write blanks as");
        assert_eq!(
            ran.rows("line problem"),
            ["1 bad_character", "21 bad_character"]
        );
        assert_eq!(
            check(format!("{}\n{GOOD}\n", GOOD.replace('.', mark))).rows("line"),
            ["1"]
        );
    }
}

#[test]
fn a_broken_puzzle_beside_an_entry_is_trouble() {
    let list = format!("{GOOD} ED=1.2\n").repeat(300);
    check(format!(
        "{list}{GOOD} ED=1.2{BAD} ED=3.4\n{list}{GOOD} {BAD}\n"
    ))
    .exits(2)
    .says("line 301: ");
}

#[test]
fn a_puzzle_in_a_comment_or_a_note_gets_one_warning() {
    let list = format!("{GOOD} ED=1.2\n").repeat(300);
    for (text, line) in [
        (format!("{list}#301 {BAD}\n"), 301),
        (format!("# a list\n#1 {BAD}\n{list}"), 2),
        (
            format!("puzzle,note\n{GOOD},\"a\n{BAD},b\n{GOOD},12\"\n"),
            2,
        ),
    ] {
        let ran = check(text).exits(0).says(&format!("line {line}: a board"));
        assert_eq!(ran.err.matches("warning").count(), 1);
    }
    check(format!("#1 {GOOD}\n"))
        .exits(2)
        .says("every puzzle in it is in a comment");
    check(format!("{GOOD} # {SOLVED} {}\n", ".".repeat(81)))
        .exits(0)
        .says("1 board outside");
}

#[test]
fn two_rows_on_one_line_are_invalid() {
    let row = format!("{GOOD},{SOLVED},1.5");
    let text = format!("puzzle,solution,rating\n{row}\n{row}{row}\n{row}\n");
    assert_eq!(check(text).prints("run together").rows("line"), ["3"]);
}

#[test]
fn a_solution_after_its_puzzle_is_no_entry_of_its_own() {
    let grids = format!(
        "{}Solution:\n{}",
        grid(GOOD, "", String::from),
        grid(SOLVED, "", String::from)
    );
    for text in [format!("{GOOD}\n{SOLVED}\n"), grids] {
        check(text)
            .exits(0)
            .says("1 entry: 1 valid")
            .says("1 entry came with a solution");
    }
}

#[test]
fn zeros_in_a_list_do_not_hide_it_in_a_directory() {
    for start in [format!("\0{}", &GOOD[1..]), "\0".repeat(4096)] {
        let scratch = Scratch::with("in/a.txt", format!("{start}\n{GOOD}\n{GOOD}\n"));
        assert_eq!(
            scratch
                .run("check in")
                .exits(1)
                .says("3 entries")
                .rows("line"),
            ["1"]
        );
    }
}

#[test]
fn rows_whose_ids_start_with_a_hash_are_no_comments() {
    assert_eq!(
        check(format!("id,puzzle\n#0,{GOOD}\n#1,{BAD}\n"))
            .says("2 entries")
            .rows("line"),
        ["3"]
    );
}

#[test]
fn no_collection_in_a_document_is_lost() {
    let stump = &GOOD.replace('.', "0")[..60];
    for (text, invalid) in [
        (
            format!(r#"{{"easy": ["{GOOD}"], "hard": ["{stump}"], "tags": ["daily"]}}"#),
            &["2"],
        ),
        (
            format!(r#"<opensudoku><game data="{GOOD}"/><gam data="{stump}"/></opensudoku>"#),
            &["2"],
        ),
    ] {
        assert_eq!(
            Scratch::with("a.json", &text)
                .run("check a.json")
                .exits(1)
                .rows("entry"),
            invalid,
            "{text}"
        );
    }
    check(format!(
        "<opensudoku><game data='{GOOD}'/>game data='{BAD}'/></opensudoku>"
    ))
    .exits(2)
    .says("repeats a digit");
}

#[test]
fn what_python_and_markdown_write_reads_as_the_plain_puzzle_does() {
    let digit = |cell: char| cell.to_digit(10).unwrap_or(0);
    let printed = |point: &str| {
        let rows = grid(GOOD, " ", |cell| format!("{}{point}", digit(cell)));
        format!("[[{}]]", rows.trim_end().replace('\n', "]\n ["))
    };
    let saved = grid(GOOD, " ", |cell| {
        format!("{}.000000000000000000e+00", digit(cell))
    });
    let table = grid(GOOD, " | ", |cell| cell.to_string().replace('.', " "));
    let table: String = table.lines().map(|row| format!("| {row} |\n")).collect();
    for text in [
        printed("."),
        format!(",puzzle\n0,\"{}\"\n", printed("")),
        saved.replace('\n', " ").trim_end().into(),
        saved.replace(['\n', ' '], ",").trim_end_matches(',').into(),
        saved,
        format!(
            "0,1,2,3,4,5,6,7,8\n{}",
            grid(GOOD, ",", |cell| digit(cell).to_string())
        ),
        format!(
            "| A | B | C | D | E | F | G | H | I |\n{}|\n{table}",
            "|---".repeat(9)
        ),
        format!("{{\"puzzle\": \"{GOOD}\", \"rating\": NaN, \"cost\": -Infinity}}\n"),
        format!("```json\n// a list\n[\n  {{\"puzzle\": \"{GOOD}\", \"rating\": NaN}}\n]\n```\n"),
        format!("```\n{GOOD}\n```\n"),
    ] {
        let ran = Scratch::new().pipe("clean --to lines", &text).exits(0);
        assert!(
            ran.out == format!("{GOOD}\n") && ran.err.contains("1 entry: 1 kept"),
            "{text}\n{}",
            ran.err
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_long_key_over_many_members_takes_little_memory() {
    let members: Vec<String> = (0..30_000).map(|n| format!("\"{n}\": 0")).collect();
    let line = format!(
        "{{\"puzzle\": \"{GOOD}\", \"{}\": {{{}}}}}\n",
        "k".repeat(30_000),
        members.join(",")
    );
    Scratch::with("a.jsonl", line)
        .shell("ulimit -v 400000; sudoku-sieve check -j1 a.jsonl")
        .exits(0);
}
