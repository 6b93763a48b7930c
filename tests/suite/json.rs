//! JSON and JSON Lines that are damaged, or shaped oddly.

use crate::scratch::*;

#[test]
fn json_with_only_damaged_boards_has_invalid_entries() {
    let list = format!("[\"{}\",\n\"{}\"]", &GOOD[1..], &GOOD[2..]);
    assert_eq!(problems_in(list), ["1 wrong_length", "2 wrong_length"]);
}

#[test]
fn json_objects_may_follow_each_other() {
    let objects = format!("{{\n\"puzzle\": \"{GOOD}\"\n}}\n").repeat(2);
    Scratch::with("a", objects)
        .run("check a")
        .exits(0)
        .says("2 valid");
}

#[test]
fn a_number_without_digits_breaks_a_record() {
    let record = |id| format!("{{\"id\": {id}, \"puzzle\": \"{GOOD}\"}}");
    assert_eq!(
        problems_in(lines(["1", "2", "3", "-"].map(record))),
        ["4 not_a_puzzle"]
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
    check_piped(format!(
        "<opensudoku><game data='{GOOD}'/>game data='{BAD}'/></opensudoku>"
    ))
    .exits(2)
    .says("repeats a digit");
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
