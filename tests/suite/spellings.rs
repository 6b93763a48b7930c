//! The ways in which particular programs write a 9x9 puzzle as text.

use crate::scratch::*;
use crate::spell;

/// The puzzles in a text that has no fault and deserves no warning.
#[track_caller]
fn puzzles_in(name: &str, text: &str) -> String {
    let ran = Scratch::with(name, text).run(&format!("clean {name} --to lines --strict"));
    assert!(ran.err.contains(" 0 dropped"), "{text}\n{}", ran.err);
    ran.exits(0).out
}

/// Each value is one too high, so 1 is the blank.
fn tokens(board: &str) -> Vec<u32> {
    let cells = board.chars();
    cells
        .map(|cell| cell.to_digit(10).unwrap_or(0) + 1)
        .collect()
}

fn joined(numbers: &[u32], gap: &str) -> String {
    let numbers: Vec<String> = numbers.iter().map(u32::to_string).collect();
    numbers.join(gap)
}

#[test]
fn tokens_are_read_one_lower_and_the_summary_says_so() {
    let puzzle = tokens(GOOD);
    let solution = tokens(SOLVED);
    for row in [
        joined(&puzzle, " "),
        joined(&puzzle, ","),
        format!("{{\"inputs\": {puzzle:?}, \"labels\": {solution:?}}}"),
    ] {
        let text = lines([&row; 3]);
        assert_eq!(puzzles_in("a", &text), lines([GOOD; 3]));
        Scratch::new().pipe("check", text).says("1 is the blank");
    }
}

#[test]
fn a_fault_among_tokens_is_reported_in_digits() {
    let text = lines([GOOD, BAD].map(|board| joined(&tokens(board), " ")));
    assert_eq!(
        Scratch::new().pipe("check", text).rows("line cells puzzle"),
        [format!("2 r1c1 r3c3 r4c1 {BAD}")]
    );
}

#[test]
fn one_ten_is_a_bad_character_and_no_sign_of_tokens() {
    let valid = spell::numbers(GOOD, " ");
    let text = lines([&valid, &valid.replacen('3', "10", 1), &valid]);
    let ran = Scratch::new().pipe("check", text).exits(1);
    assert_eq!(ran.rows("line problem cells"), ["2 bad_character r1c2"]);
    assert!(ran.rows("detail")[0].contains("10"), "{}", ran.out);
}

#[test]
fn minus_one_is_a_blank_where_it_stands_for_all_of_them() {
    for text in [
        spell::numbers(GOOD, " "),
        spell::numbers(GOOD, ","),
        spell::rows(&GOOD.replace('.', "0"), " "),
        format!("{{\"puzzle\": {}}}", spell::nested(GOOD)),
    ] {
        assert_eq!(puzzles_in("a", &text.replace('0', "-1")), lines([GOOD]));
    }
    let beside_zeros = spell::numbers(GOOD, " ").replacen('0', "-1", 20);
    let too_few = spell::numbers(SOLVED, " ").replacen('1', "-1", 8);
    for text in [beside_zeros, too_few] {
        let ran = Scratch::new().pipe("check", &text);
        assert_eq!(ran.rows("problem"), ["bad_character"], "{text}");
    }
}

#[test]
fn a_puzzle_may_follow_the_equals_sign_of_a_link() {
    let zeros = GOOD.replace('.', "0");
    let text = lines([
        format!("https://example.org/sudoku.htm?bd={zeros}"),
        format!("https://example.org/?level=3&p={GOOD}&hints=1"),
    ]);
    assert_eq!(puzzles_in("a.txt", &text), lines([GOOD; 2]));
    let ran = Scratch::new().pipe("check", format!("https://example.org/?p={BAD}\n"));
    assert_eq!(
        ran.rows("problem puzzle"),
        [format!("repeated_digit {BAD}")]
    );
}

#[test]
fn hodoku_marks_a_placed_digit_with_a_plus() {
    let marked = GOOD.replace('7', "+7");
    let text = lines([marked.clone(), format!(":0000:x:{marked}:::")]);
    assert_eq!(puzzles_in("a.txt", &text), lines([GOOD; 2]));
    let ran = Scratch::new().pipe("check", BAD.replacen('8', "+8", 1));
    assert_eq!(ran.rows("problem cells"), ["repeated_digit r1c1 r3c3 r4c1"]);
}

#[test]
fn only_the_puzzle_section_of_an_sdk_file_is_an_entry() {
    let saved = |puzzle: &str, state: &str| {
        let puzzle = spell::rows(puzzle, "");
        let state = spell::rows(state, "");
        format!("#AAnn\n[Puzzle]\n{puzzle}\n[State]\n{state}\n")
    };
    let scratch = Scratch::with("a.sdk", saved(GOOD, BAD));
    let ran = scratch.summarise("clean a.sdk --to lines").exits(0);
    assert_eq!(ran.out, lines([GOOD]));
    assert_eq!(scratch.counts("entries unchecked"), [1, 1]);

    scratch.write("b.sdk", saved(BAD, GOOD));
    let ran = scratch.run("check b.sdk").exits(1);
    assert_eq!(ran.rows("line problem"), ["3 repeated_digit"]);
}

#[test]
fn every_version_of_opensudoku_gives_the_clues_and_not_the_players_digits() {
    // What stands between a cell's value and its mark of whether it can be edited.
    let notes = ["-", "1,2,|", "6", "6|0", "6|0|0"];
    for (version, note) in (1..).zip(notes) {
        let mut cells = String::new();
        for (clue, digit) in GOOD.chars().zip(SOLVED.chars()) {
            let is_editable = u8::from(clue == '.');
            cells += &format!("{digit}|{note}|{is_editable}|");
        }
        let attribute = if version == 5 { "cells_data" } else { "data" };
        let game = format!("<game {attribute}=\"version: {version}&#10;{cells}\"/>");
        let text = format!("<opensudoku>\n{game}\n</opensudoku>\n");
        assert_eq!(puzzles_in("a.opensudoku", &text), lines([GOOD]));
    }
}

#[test]
fn the_source_code_around_a_list_is_skipped() {
    let strings = format!("    \"{GOOD}\",\n").repeat(2);
    let braced = spell::nested(GOOD).replace('[', "{").replace(']', "}");
    let rows = braced[1..braced.len() - 1].replace("}, ", "},\n");
    for text in [
        format!("PUZZLES = [\n{strings}]\n"),
        format!("export const puzzles = [\n{strings}];\n"),
        format!("const PUZZLES: [&str; 2] = [\n{strings}];\n"),
        format!("int a[9][9] = {{\n{rows}\n}};\nint b[9][9] = {{\n{rows}\n}};\n"),
    ] {
        assert_eq!(puzzles_in("a.txt", &text), lines([GOOD; 2]));
    }
}

#[test]
fn a_format_that_is_not_read_is_named() {
    let pencilmarks = "1 2 u3 45 6 7 8 9 12\n".repeat(9);
    let files: [(&str, &[u8], &str); 5] = [
        ("a", b"SQLite format 3\0\x10\0\x01\x01", "sqlite3 -csv"),
        ("a", b"\x80\x04\x95\x05\0\0\0\0\0\0\0]\x94.", "pickle"),
        ("a", b"7z\xbc\xaf\x27\x1c\0\x04", "7z"),
        ("a", b"\x04\x22\x4d\x18\x64\x40\xa7\0\0\0\0", "lz4 -dc"),
        ("a.sdx", pencilmarks.as_bytes(), "pencilmarks"),
    ];
    for (name, content, words) in files {
        Scratch::with(name, content)
            .run(&format!("check {name}"))
            .exits(2)
            .says(words);
    }
}

#[test]
fn a_grid_of_pencilmarks_is_named_and_not_read() {
    let text = "12 3 456 7 89 1 23 4 5678\n".repeat(9);
    let ran = Scratch::with("a.txt", text).run("check a.txt");
    ran.exits(2).says("pencilmarks");
}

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

#[test]
fn a_puzzle_with_unknown_blanks_is_no_title_or_label() {
    let plain = grid(GOOD, " ", String::from);
    for mark in ["·", "o"] {
        let odd = plain.replace('.', mark);
        let ran = check_piped(format!("{odd}\n{plain}\n{odd}")).prints("write blanks as");
        assert_eq!(
            ran.rows("line problem"),
            ["1 bad_character", "21 bad_character"]
        );
        assert_eq!(
            check_piped(format!("{}\n{GOOD}\n", GOOD.replace('.', mark))).rows("line"),
            ["1"]
        );
    }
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
