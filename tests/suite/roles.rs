//! The rules that give a table's columns their roles, one by one.

use sudoku_sieve::{Generator, Shape};

use crate::scratch::*;
use crate::spell::{broken, nested, numbers};

fn cell_names(prefix: &str) -> String {
    let names: Vec<String> = (0..81).map(|cell| format!("{prefix}{cell}")).collect();
    names.join(",")
}

#[test]
fn a_group_is_a_board_wherever_it_stands() {
    let row = |puzzle: &str| format!("{SOLVED},easy,{},7", numbers(puzzle, ","));
    let header = format!("solution,level,{},rank", cell_names("p"));
    let scratch = Scratch::with("a.csv", lines([header, row(GOOD), row(BAD)]));
    let ran = scratch.run("check a.csv").exits(1);
    assert_eq!(ran.rows("entry problem"), ["2 repeated_digit"]);
    scratch.run("clean a.csv --to lines").prints(GOOD);
}

#[test]
fn a_row_that_has_lost_a_value_has_no_whole_group() {
    let row = format!("{},1.5", numbers(GOOD, ","));
    let text = lines([
        &format!("{},rating", cell_names("c")),
        &row,
        &row[2..],
        &row,
    ]);
    let ran = Scratch::with("a.csv", text).run("check a.csv").exits(1);
    assert_eq!(
        ran.rows("entry detail"),
        ["2 the row has 81 values, not 82"]
    );
}

#[test]
fn an_object_of_cells_is_a_group() {
    let record = |board: &str| {
        let cells = board.replace('.', "0");
        let cells = cells
            .chars()
            .enumerate()
            .map(|(at, cell)| format!(r#""r{}c{}": {cell}"#, at / 9 + 1, at % 9 + 1));
        format!(
            r#"{{"puzzle": {{{}}}}}"#,
            cells.collect::<Vec<_>>().join(", ")
        )
    };
    let ran = Scratch::with("a.jsonl", lines([GOOD, BAD].map(record))).run("check a.jsonl");
    assert_eq!(ran.rows("entry problem"), ["2 repeated_digit"]);
}

#[test]
fn solutions_that_begin_late_are_checked() {
    let rows = pairs(300)
        .into_iter()
        .enumerate()
        .map(|(row, (puzzle, solution))| match row {
            ..240 => format!("{puzzle},"),
            299 => format!("{puzzle},{SOLVED}"),
            _ => format!("{puzzle},{solution}"),
        });
    let ran = Scratch::with("a.csv", "x,y\n".to_owned() + &lines(rows)).run("check a.csv");
    assert_eq!(ran.rows("entry problem"), ["300 bad_solution"]);
}

#[test]
fn numbers_are_no_boards() {
    let rows = (1..30).map(|n| {
        format!(
            "{GOOD},{:e},{}",
            9.1e18 / f64::from(n),
            1.0 / f64::from(n + 2)
        )
    });
    let scratch = Scratch::with("run/a.csv", "x,seed,loss\n".to_owned() + &lines(rows));
    let steps =
        (3..30).map(|step| format!(r#"{{"step": {step}, "loss": {}}}"#, 1.0 / f64::from(step)));
    scratch.write("run/log.jsonl", lines(steps));
    scratch
        .summarise("check run")
        .exits(0)
        .says("log.jsonl: passed over");
    assert_eq!(scratch.counts("entries with_solution"), [29, 0]);
}

#[test]
fn what_is_left_of_a_row_is_searched_as_a_whole() {
    let keys = numbers(BAD, " ");
    let keys = keys
        .split(' ')
        .zip('\u{100}'..)
        .map(|(cell, key)| format!(r#""{key}": {cell}"#));
    let last = format!(
        r#"{{"a": "{GOOD}", {}}}"#,
        keys.collect::<Vec<_>>().join(", ")
    );
    let text = format!("{{\"a\": \"{GOOD}\"}}\n").repeat(500) + &last;
    Scratch::with("a.jsonl", text)
        .run("check a.jsonl")
        .exits(2)
        .says("501");
}

#[test]
fn a_second_spelling_is_no_extra_board() {
    let record = |text: &str| {
        format!(
            r#"{{"puzzle": {}, "solution": "{SOLVED}", "text": "{text}"}}"#,
            nested(GOOD)
        )
    };
    let scratch = Scratch::with("a.jsonl", lines([GOOD, SOLVED].map(record)));
    scratch.summarise("check a.jsonl --strict").exits(0);
    assert_eq!(scratch.counts("unchecked"), [0]);
    scratch.write("a.jsonl", lines([GOOD, BAD].map(record)));
    scratch.run("check a.jsonl --strict").exits(2);
}

#[test]
fn a_chosen_column_of_solutions_passes_over_the_others() {
    let row = format!("{GOOD},{},{SOLVED}", broken(SOLVED));
    let scratch = Scratch::with("a.csv", lines(["puzzle,first,second", &row]));
    scratch
        .summarise("check a.csv --strict --solution-column second")
        .exits(0);
    assert_eq!(scratch.counts("unchecked with_solution"), [1, 1]);
}

#[test]
fn a_fifth_of_full_grids_gets_one_warning_for_the_run() {
    let scratch = Scratch::with("set/b.txt", lines([SOLVED]));
    for (puzzles, warnings) in [(4, 1), (5, 0)] {
        scratch.write("set/a.txt", lines(vec![GOOD; puzzles]));
        let ran = scratch.run("check set").exits(0);
        assert_eq!(ran.err.matches("--solution-file").count(), warnings);
    }
    scratch.write(
        "set/a.txt",
        lines(["puzzle,solution", &format!("{GOOD},{SOLVED}")]),
    );
    scratch.run("check set --strict").exits(0);
}

#[test]
fn digits_from_zero_are_read_and_converted() {
    let board = |board: &str| -> Vec<Option<u32>> {
        board
            .chars()
            .map(|cell| Some(cell.to_digit(10)? - 1))
            .collect()
    };
    let repeat = format!("11{}", &GOOD[2..]);
    let scratch = Scratch::with(
        "a.json",
        serde_json::to_string(&[GOOD, &repeat].map(board)).unwrap(),
    );
    assert_eq!(
        scratch.run("check a.json").rows("entry problem"),
        ["2 repeated_digit"]
    );
    assert_eq!(scratch.run("clean a.json --blank .").out, lines([GOOD]));
}

#[test]
fn a_saved_dataset_is_read_without_its_caches() {
    let scratch = Scratch::with("set/data.txt", lines([GOOD]));
    scratch.write("set/state.json", format!(r#"{{"puzzle": "{BAD}"}}"#));
    scratch.run("check set").exits(1);
    for name in ["dataset_info.json", "dataset_dict.json", "cache-1f2e.arrow"] {
        scratch.write(format!("set/{name}"), "{}");
    }
    scratch.summarise("check set --strict").exits(0);
    assert_eq!(scratch.counts("entries"), [1]);
}

#[test]
fn large_boards_with_few_clues_or_few_blanks_are_in_digits() {
    let full = generated(
        Generator::new(1)
            .unique(false)
            .board(Shape::new(4, 4).unwrap())
            .clues(256),
        1,
    );
    let cells = full.trim().chars().enumerate();
    let one_blank_to_a_row: String = cells
        .map(|(at, cell)| if at % 17 == 0 { '0' } else { cell })
        .collect();
    let one_clue = format!("{:.<256}", "G");
    let text = lines([&one_blank_to_a_row, &one_clue, &one_clue]);
    let ran = Scratch::with("a.txt", text).run("clean a.txt --board 16x16 --to lines --strict");
    assert_eq!(
        ran.exits(0).out,
        lines([
            one_blank_to_a_row.replace('0', "."),
            one_clue.clone(),
            one_clue
        ])
    );
}

#[test]
fn every_board_in_a_column_of_predictions_is_counted() {
    let wrong = broken(SOLVED);
    let rows = [SOLVED, &wrong, SOLVED].map(|guess| format!("{GOOD},{SOLVED},{guess}"));
    let text = format!("puzzle,solution,prediction\n{}", lines(rows));
    let scratch = Scratch::with("a.csv", text);
    let ran = scratch.summarise("check a.csv").exits(2);
    ran.says("line 3: a board in the column \"prediction\" repeats")
        .says("--solution-column");
    assert_eq!(scratch.counts("unchecked"), [3]);
}

#[test]
fn boards_that_begin_late_still_give_the_roles() {
    let values = |board: &str| -> Vec<String> {
        let late = (0..255).map(|row| (row >= 250).then_some(board));
        late.map(|value| serde_json::json!(value).to_string())
            .collect()
    };
    let (puzzles, solutions) = (values(GOOD), values(SOLVED));
    let records = puzzles.iter().zip(&solutions);
    let records: Vec<_> = records
        .map(|(p, s)| format!(r#"{{"x": {p}, "y": {s}}}"#))
        .collect();
    let (puzzles, solutions) = (puzzles.join(","), solutions.join(","));
    for text in [
        lines(&records),
        format!("[{}]", records.join(",")),
        format!(r#"{{"x": [{puzzles}], "y": [{solutions}]}}"#),
    ] {
        let scratch = Scratch::with("a.json", text);
        scratch.summarise("check a.json").exits(1);
        assert_eq!(scratch.counts("valid invalid with_solution"), [5, 250, 5]);
    }
}

#[test]
fn a_ruined_first_row_is_not_the_header() {
    let scratch = Scratch::with("a.csv", format!("id,x\n1,oops\n2,{GOOD}\n3,{GOOD}\n"));
    let ran = scratch.run("check a.csv").exits(1).says("puzzles in \"x\"");
    assert_eq!(ran.rows("line problem"), ["2 not_a_puzzle"]);
}

#[test]
fn a_board_beside_the_puzzle_is_found_in_its_url_in_bands_and_in_a_second_attribute() {
    let wrong = broken(SOLVED);
    let rows: Vec<&str> = (0..9).map(|row| &wrong[9 * row..][..9]).collect();
    let bands: Vec<String> = rows.chunks(3).map(|band| band.join(" ")).collect();
    for text in [
        format!("id,puzzle\n1,https://example.org/?p={GOOD}&s={wrong}\n"),
        format!("puzzle,top,middle,bottom\n{GOOD},{}\n", bands.join(",")),
        format!(r#"<opensudoku><game cells_data="{GOOD}" data="{BAD}"/></opensudoku>"#),
    ] {
        let scratch = Scratch::with("a", &text);
        scratch.summarise("check a --strict").exits(2);
        assert_eq!(scratch.counts("valid unchecked"), [1, 1], "{text}");
    }
}

#[test]
fn a_board_is_found_in_what_is_left_of_nine_lines() {
    let wrong = broken(SOLVED);
    let rows = |spell: &dyn Fn(usize, &str, &str) -> String| {
        lines((0..9).map(|row| spell(row + 1, &GOOD[9 * row..][..9], &wrong[9 * row..][..9])))
    };
    let grid = rows(&|_, puzzle, _| puzzle.into());
    let labelled = rows(&|row, _, other| format!("Row {row}: {}", numbers(other, " ")));
    for text in [
        rows(&|_, puzzle, other| format!("{puzzle} # {other}")),
        format!("{grid}\n{labelled}"),
    ] {
        let scratch = Scratch::with("a.txt", &text);
        scratch.summarise("check a.txt --strict").exits(2);
        assert_eq!(scratch.counts("valid unchecked"), [1, 1], "{text}");
    }
}

#[test]
fn long_lists_of_unequal_lengths_get_their_warning() {
    let lists = serde_json::json!({"puzzles": vec![GOOD; 9000], "solutions": vec![SOLVED; 8000]});
    let scratch = Scratch::with("a.json", lists.to_string());
    let ran = scratch.run("check a.json").exits(0);
    ran.says("9000 puzzles but 8000 solutions");
}

#[test]
fn the_symbols_of_a_document_do_not_depend_on_the_checks() {
    let sixteen = Generator::new(1)
        .unique(false)
        .board(Shape::new(4, 4).unwrap());
    let full = generated(sixteen.clues(256), 24);
    let mut boards: Vec<String> = full.lines().map(String::from).collect();
    for board in &mut boards[..4] {
        *board = board.replace('G', "0");
    }
    let scratch = Scratch::with("a.json", serde_json::json!(boards).to_string());
    scratch
        .run("check a.json --board 16x16 --require unique")
        .exits(0);
}

#[test]
fn a_record_with_too_many_keys_is_refused_by_the_limit() {
    let keys: String = (0..5000).map(|key| format!(r#", "k{key}": "a""#)).collect();
    let records = ["", "", &keys].map(|more| format!(r#"{{"puzzle": "{GOOD}"{more}}}"#));
    let ran = Scratch::with("a.jsonl", lines(records)).run("check a.jsonl");
    ran.exits(2).says("line 3").says("4,096 columns");
}

#[test]
fn boards_in_a_note_do_not_displace_full_grids_with_a_puzzles_name() {
    let text = format!("puzzle,solution,note\n{SOLVED},,\n{SOLVED},,{GOOD}\n{SOLVED},,\n");
    let ran = Scratch::with("a.csv", text).run("check a.csv");
    ran.exits(0)
        .says(r#"puzzles in "puzzle""#)
        .says(r#"a board in the column "note""#);

    // Under another name, the full grids are the solutions of puzzles that were lost.
    let text = format!("grid,task\n{SOLVED},\n{SOLVED},{GOOD}\n{SOLVED},\n");
    let ran = Scratch::with("a.csv", text).run("check a.csv");
    assert_eq!(ran.exits(1).rows("line"), ["2", "4"]);

    let text = format!("grid,task,answer\n{SOLVED},{BAD},{SOLVED}\n");
    let ran = Scratch::with("a.csv", text).run("check a.csv");
    ran.exits(1).says(r#"puzzles in "task""#);

    let text = format!("grid,task,note\n{SOLVED},{BAD},{GOOD}\n");
    let ran = Scratch::with("a.csv", text).run("check a.csv");
    ran.exits(1).says(r#"puzzles in "task""#);
}

#[test]
fn a_full_grid_with_an_extra_board_is_still_the_puzzle_after_converting() {
    let scratch = Scratch::with("a.txt", format!("{SOLVED} # {BAD}\n"));
    scratch.run("clean a.txt -o a.csv --to csv").exits(0);
    let ran = scratch.run("check a.csv");
    ran.exits(0)
        .says(r#"puzzles in "puzzle""#)
        .says(r#"a board in the column "note""#);
}

#[test]
fn a_long_word_beside_a_full_grid_is_no_puzzle() {
    let remarked = format!("{} {SOLVED}", "remark".repeat(8));
    Scratch::with("a", lines([SOLVED, SOLVED, SOLVED, &remarked]))
        .run("check a")
        .exits(0);
}

#[test]
fn a_column_without_boards_is_not_the_puzzles_for_lack_of_another() {
    let scratch = Scratch::with("a", format!("name,b\nAnn,{SOLVED}\nBo,{SOLVED}\n"));
    scratch.run("check a --solution-column b").exits(2);
}

#[test]
fn full_grids_that_start_their_lines_are_in_no_doubt() {
    Scratch::with("a", format!("{SOLVED} 3.4\n").repeat(3))
        .run("check a --strict")
        .exits(0);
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
            check_piped(&text).exits(1).rows("entry problem"),
            [format!("1 {problem}")],
            "{text}"
        );
    }
    check_piped(format!("id,solution\n1,{SOLVED}\n"))
        .exits(0)
        .says("may be the solutions of lost puzzles");
}
