//! Files as real programs and people write them, and the ties that only a flag can settle.

use serde_json::json;

use crate::scratch::{BAD, GOOD, SOLVED, Scratch, lines, pairs};
use crate::spell::{broken, rows};

#[test]
fn a_solution_in_nine_words_is_judged_however_wrong_it_is() {
    let guess = rows(&GOOD.replace('.', "7"), "").replace('\n', " ");
    let ran = Scratch::with("a.txt", format!("{GOOD} {guess}\n").repeat(5)).run("check a.txt");
    assert_eq!(ran.exits(1).rows("problem"), ["bad_solution"; 5]);
}

#[test]
fn nine_zeros_and_no_nine_need_the_flag_unless_the_solutions_say() {
    let puzzle = SOLVED.replace('9', "0");
    let scratch = Scratch::with("a.txt", lines([&puzzle]));
    scratch
        .run("check a.txt")
        .exits(2)
        .says("--symbols zero-based or --symbols digits");
    assert_eq!(
        scratch.run("clean a.txt --to lines --symbols digits").out,
        lines([SOLVED.replace('9', ".")])
    );
    scratch.write("b.csv", format!("puzzle,solution\n{puzzle},{SOLVED}\n"));
    scratch.run("check b.csv --strict").exits(0);
}

#[test]
fn a_header_that_is_a_field_short_names_the_last_columns() {
    let scratch = Scratch::with("r.csv", format!("puzzle,by\n0,{GOOD},Ann\n"));
    assert_eq!(
        scratch.run("clean r.csv --solve").out,
        format!("puzzle,by,solution\n0,{GOOD},Ann,{SOLVED}\n")
    );
    assert_eq!(
        scratch.run("clean r.csv --columns column_1,by").out,
        "column_1,by\n0,Ann\n"
    );
    scratch.write("ended.csv", format!("id,puzzle\n7,{GOOD},\n"));
    assert_eq!(scratch.run("clean ended.csv --columns id").out, "id\n7\n");
}

#[test]
fn a_later_header_with_other_names_is_an_error() {
    let text = format!("puzzle,rating,by\n{GOOD},3,Ann\npuzzle,by,rating\n{GOOD},Bob,4\n");
    Scratch::with("a.csv", text)
        .run("clean a.csv")
        .exits(2)
        .says("a.csv: line 3: this header");
}

#[test]
fn a_table_of_more_than_4096_columns_is_refused() {
    let text = format!("puzzle{}\n{GOOD}{}\n", ",f".repeat(5000), ",x".repeat(5000));
    Scratch::with("a.csv", text)
        .run("check a.csv")
        .exits(2)
        .says("4,096 columns");
}

#[test]
fn repeated_elements_of_xml_are_the_rows_of_a_table() {
    let pairs = [
        (GOOD, SOLVED.to_owned()),
        (BAD, SOLVED.to_owned()),
        (GOOD, broken(SOLVED)),
    ];
    for row in [
        "<item><id>7</id><start>P</start><end>S</end></item>",
        "<row id='7' puzzle='P' solution='S'/>",
        "<puzzle id='7' solution='S'>P</puzzle>",
    ] {
        let body = lines(
            pairs
                .iter()
                .map(|(puzzle, solution)| row.replace('P', puzzle).replace('S', solution)),
        );
        let scratch = Scratch::with(
            "a.xml",
            format!("<?xml version='1.0'?>\n<data><by>Ann</by>\n{body}</data>"),
        );
        assert_eq!(
            scratch.run("check a.xml").rows("line problem"),
            ["4 repeated_digit", "5 bad_solution"],
            "{row}"
        );
        assert_eq!(scratch.run("clean a.xml").rows("id by"), ["7 Ann"], "{row}");
    }
}

#[test]
fn a_percent_sign_starts_a_comment_and_a_puzzle_may_end_a_path() {
    let text = format!(
        "% Medium\nhttps://example.org/play/{GOOD}\n% Hard\nhttps://example.org/play/{BAD}\n"
    );
    assert_eq!(
        Scratch::with("a.txt", text)
            .run("check a.txt")
            .rows("line problem"),
        ["4 repeated_digit"]
    );
}

#[test]
fn mending_json_leaves_its_strings_alone() {
    let scratch = Scratch::with(
        "a.json",
        format!(
            "[{{\"puzzle\": \"{GOOD}\", \"title\": \"the “big” one\", “by”: “Ann”, \"time\": NaN}}]"
        ),
    );
    assert_eq!(
        scratch.run("clean a.json").rows("title by"),
        ["the “big” one Ann"]
    );
}

#[test]
fn a_json_list_gets_one_verdict_at_any_length() {
    for length in [5, 5000] {
        let mut items = Vec::from_iter(
            pairs(length)
                .into_iter()
                .map(|(puzzle, _)| json!({"puzzle": puzzle})),
        );
        items.push(json!({"grid": GOOD}));
        items.push(json!({"easy": GOOD, "hard": GOOD}));
        let ran = Scratch::with("a.json", json!(items).to_string()).run("check a.json");
        assert_eq!(ran.exits(1).rows("entry"), [(length + 2).to_string()]);
    }
}

#[test]
fn prose_and_source_code_are_read_only_if_they_are_named() {
    let scratch = Scratch::with("repo/README.md", format!("An example:\n\n{BAD}\n"));
    scratch.write("repo/main.py", format!("EXAMPLE = \"{BAD}\"\n"));
    scratch.write("repo/a.txt", lines([GOOD]));
    scratch.write("repo/b.txt", lines([GOOD, BAD]));
    let ran = scratch
        .run("check repo")
        .says("passed over repo/README.md, repo/main.py: ");
    assert_eq!(ran.says("1 in repo/b.txt").rows("file"), ["repo/b.txt"]);
    scratch.run("check repo/README.md").exits(1);
}

#[test]
fn a_table_of_long_decimals_holds_no_boards() {
    let scratch = Scratch::with("d/a.txt", GOOD);
    let row = "x,1,2857142.857142857,2857142.857142857,283.14285714285717,1.23456789012345e-50\n";
    scratch.write(
        "d/fit.csv",
        format!("name,df,sum,mean,f,p\n{}", row.repeat(4)),
    );
    scratch.run("check d").exits(0).says("fit.csv: passed over");
}

#[test]
fn the_cells_of_a_puzzle_and_its_solution_may_alternate() {
    let names = Vec::from_iter((0..81).map(|cell| format!("p{cell},s{cell}")));
    let row = |puzzle: &str| {
        let cells = puzzle.replace('.', "0");
        let pairs = cells.chars().zip(SOLVED.chars());
        Vec::from_iter(pairs.map(|(clue, digit)| format!("{clue},{digit}"))).join(",") + "\n"
    };
    let text = names.join(",") + "\n" + &row(GOOD).repeat(40) + &row(BAD);
    let ran = Scratch::with("a.csv", text).run("check a.csv").exits(1);
    assert_eq!(ran.rows("entry problem"), ["41 repeated_digit"]);
}

#[test]
fn xml_needs_no_declaration() {
    let rows = format!("<row id=\"1\" cells=\"{GOOD}\" /><row id=\"2\" cells=\"{BAD}\" />");
    let ran = Scratch::with("a", format!("<rows>{rows}</rows>")).run("check a");
    assert_eq!(ran.exits(1).rows("entry problem"), ["2 repeated_digit"]);
}

#[test]
fn the_first_rows_alone_do_not_choose_the_symbols_of_a_long_file() {
    let from_zero = |board: &str| {
        let lower = |cell: u8| char::from(cell - u8::from(cell != b'.'));
        String::from_iter(board.bytes().map(lower))
    };
    let without_zeros = from_zero(GOOD).replace('0', ".");
    let mut rows = vec![from_zero(GOOD); 1000];
    rows[..6].fill(without_zeros.clone());
    rows[250] = format!("00{}", &without_zeros[2..]);
    let ran = Scratch::with("a", lines(&rows)).run("check a").exits(1);
    assert_eq!(ran.rows("line problem"), ["251 repeated_digit"]);
}
