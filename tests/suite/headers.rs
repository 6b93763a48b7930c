//! Titles, headers and ids, and how they are told from entries.

use crate::scratch::*;
use crate::spell::{apart, numbers, rows};

#[test]
fn numbers_that_count_up_before_the_cells_are_ids() {
    let table = lines((1..=3).map(|id| format!("{id},{}", numbers(GOOD, ","))));
    Scratch::with("a", table)
        .run("check a")
        .exits(0)
        .says("3 valid");
}

#[test]
fn clues_that_count_up_before_a_final_delimiter_are_no_ids() {
    let boards = ["1", ".", "2"].map(|first| format!("{first}{}", &GOOD[1..]));
    let empty_blanks = boards
        .iter()
        .map(|board| apart(board, ",").replace('.', ""));
    let zero_blanks = boards[1..].iter().map(|board| numbers(board, ","));
    for (cells, expected) in [
        (lines(empty_blanks), &boards[..]),
        (lines(zero_blanks), &boards[1..]),
    ] {
        let scratch = Scratch::with("a", cells.replace('\n', ",\n"));
        assert_eq!(scratch.run("clean a --to lines").out, lines(expected));
    }
}

#[test]
fn a_tag_or_a_null_among_grids_is_no_label() {
    let grid = lines([rows(GOOD, "")]);
    let text = format!("{grid}\n<br>\n\n{grid}\nnull\n\n{grid}");
    assert_eq!(problems_in(text), ["11 not_a_puzzle", "23 not_a_puzzle"]);
}

#[test]
fn a_title_with_commas_is_no_header() {
    let text = format!(
        "Made in May, by Ann, for you\n{}",
        format!("7,{GOOD}\n").repeat(3)
    );
    Scratch::with("a", text)
        .run("check a")
        .exits(0)
        .says("skipped the title");
}

#[test]
fn a_header_may_name_only_one_of_its_columns() {
    let scratch = Scratch::with("a", format!(",puzzle\n7,{GOOD}\n8,{GOOD}\n"));
    scratch
        .run("check a")
        .exits(0)
        .says("puzzles in \"puzzle\"");
}

#[test]
fn rows_whose_ids_start_with_a_hash_are_no_comments() {
    assert_eq!(
        check_piped(format!("id,puzzle\n#0,{GOOD}\n#1,{BAD}\n"))
            .says("2 entries")
            .rows("line"),
        ["3"]
    );
}
