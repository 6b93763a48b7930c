//! Small rules of the readers, each with the input that it is for.

use crate::scratch::{GOOD, SOLVED, Scratch, lines};
use crate::spell::{apart, numbers, rows};

fn problems(text: String) -> Vec<String> {
    Scratch::with("a", text).run("check a").rows("line problem")
}

#[test]
fn a_long_word_beside_a_full_grid_is_no_puzzle() {
    let remarked = format!("{} {SOLVED}", "remark".repeat(8));
    Scratch::with("a", lines([SOLVED, SOLVED, SOLVED, &remarked]))
        .run("check a")
        .exits(0);
}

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
fn json_with_only_damaged_boards_has_invalid_entries() {
    let list = format!("[\"{}\",\n\"{}\"]", &GOOD[1..], &GOOD[2..]);
    assert_eq!(problems(list), ["1 wrong_length", "2 wrong_length"]);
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
        problems(lines(["1", "2", "3", "-"].map(record))),
        ["4 not_a_puzzle"]
    );
}

#[test]
fn a_tag_or_a_null_among_grids_is_no_label() {
    let grid = lines([rows(GOOD, "")]);
    let text = format!("{grid}\n<br>\n\n{grid}\nnull\n\n{grid}");
    assert_eq!(problems(text), ["11 not_a_puzzle", "23 not_a_puzzle"]);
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
fn an_empty_field_is_empty_text() {
    let scratch = Scratch::with("a", format!("puzzle,tag\n{GOOD},\n"));
    assert_eq!(
        scratch.run("clean a --columns tag --to jsonl").out,
        "{\"tag\": \"\"}\n"
    );
}

#[test]
fn a_column_without_boards_is_not_the_puzzles_for_lack_of_another() {
    let scratch = Scratch::with("a", format!("name,b\nAnn,{SOLVED}\nBo,{SOLVED}\n"));
    scratch.run("check a --solution-column b").exits(2);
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
fn full_grids_that_start_their_lines_are_in_no_doubt() {
    Scratch::with("a", format!("{SOLVED} 3.4\n").repeat(3))
        .run("check a --strict")
        .exits(0);
}

#[cfg(all(feature = "arrow", feature = "parquet"))]
#[test]
fn an_uncompressed_arrow_column_may_have_81_bytes_a_value() {
    use crate::arrow_files::{Encoding, table};

    let boards = [GOOD, crate::scratch::BAD].map(str::as_bytes);
    let column = arrow_array::FixedSizeBinaryArray::try_from_iter(boards.into_iter()).unwrap();
    let file = Encoding::Stream.write(&table([("puzzle", std::sync::Arc::new(column) as _)]));
    let ran = Scratch::with("a", file).run("check a");
    assert_eq!(ran.rows("entry problem"), ["2 repeated_digit"]);
}
