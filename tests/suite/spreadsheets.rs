//! Tables and grids as spreadsheets and pandas save them.

use crate::scratch::{GOOD, Scratch, proper};

fn fields(cells: &str, blank: &str) -> String {
    let cells: Vec<String> = cells.chars().map(String::from).collect();
    cells.join(",").replace('.', blank) + "\n"
}

fn grid(puzzle: &str, blank: &str) -> String {
    (0..9)
        .map(|row| fields(&puzzle[9 * row..][..9], blank))
        .collect()
}

#[test]
fn empty_rows_between_grids_are_gaps_and_those_within_them_are_rows() {
    let mut puzzles = proper()[..10].to_vec();
    puzzles[3].replace_range(..9, ".........");
    puzzles[6].replace_range(36..45, ".........");
    for (blank, gaps) in [("0", 1), ("0", 2), ("", 0), ("", 1), ("", 2)] {
        let grids: Vec<String> = puzzles.iter().map(|puzzle| grid(puzzle, blank)).collect();
        let text = grids.join(&",,,,,,,,\n".repeat(gaps));
        let ran = Scratch::with("a.csv", text).run("clean a.csv --to lines");
        assert_eq!(
            ran.exits(0).out,
            puzzles.join("\n") + "\n",
            "{blank:?} {gaps}"
        );
    }
}

#[test]
fn numbered_names_of_cells_are_a_header() {
    let names: Vec<String> = (0..81).map(|cell| format!("c{cell}")).collect();
    let text = names.join(",") + "\n" + &fields(&proper()[0], "0");
    let ran = Scratch::with("a.csv", &text).run("clean a.csv");
    assert_eq!(ran.exits(0).says("1 kept, 0 dropped").out, text);
}

#[test]
fn a_row_with_only_its_first_cell_is_no_title() {
    let puzzle = format!("{}6........{}", &GOOD[..9], &GOOD[18..]);
    let ran = Scratch::with("a.csv", grid(&puzzle, "")).run("clean a.csv --to lines");
    assert_eq!(ran.exits(0).out, puzzle + "\n");
}

#[test]
fn a_word_in_a_cell_is_named_as_unreadable() {
    let text = fields(GOOD, "0").repeat(2) + &fields(GOOD, "0").replacen('7', "n/a", 1);
    let ran = Scratch::with("a.csv", text).run("check a.csv");
    ran.exits(1).prints("an unreadable value");
}
