//! Which board is a puzzle, which a solution, and what becomes of the others.

use serde_json::json;

use crate::scratch::*;
use crate::spell;

/// Checks a file, and gives its entries, invalid entries, solutions and extra boards.
#[track_caller]
fn tally(name: &str, text: &str) -> Vec<u64> {
    let scratch = Scratch::with(name, text);
    let ran = scratch.summarise(&format!("check {name}"));
    assert_ne!(ran.code, Some(2), "{text}\n{}", ran.err);
    scratch.counts("entries invalid with_solution unchecked")
}

/// A valid full grid that does not solve [`GOOD`].
fn other_grid() -> String {
    solution_of(&proper()[0])
}

#[test]
fn extra_boards_are_counted_and_each_file_warns_of_its_first() {
    let scratch = Scratch::new();
    scratch.write(
        "a.txt",
        format!("{GOOD}\n{GOOD} {}\n# {GOOD}\n", proper()[0]),
    );
    scratch.write("b.txt", format!("{GOOD}\n{GOOD}\n# {GOOD}\n"));
    scratch
        .summarise("check a.txt b.txt")
        .exits(0)
        .says("a.txt: line 2: ")
        .says("b.txt: line 3: ");
    assert_eq!(scratch.counts("entries unchecked"), [4, 3]);
    assert_eq!(scratch.summary()["warnings"].as_array().unwrap().len(), 2);
}

#[test]
fn a_loose_board_that_breaks_a_rule_is_trouble_with_its_line() {
    let text = format!("{GOOD} {}\n{GOOD}\n{GOOD} {BAD}\n{GOOD}\n", proper()[0]);
    let scratch = Scratch::with("a.txt", text);
    scratch.summarise("check a.txt").exits(2);
    let summary = scratch.summary();
    let error = summary["errors"][0].as_str().unwrap();
    assert!(error.starts_with("a.txt: line 3: "), "{error}");
    assert_eq!(summary["complete"], false);
    assert_eq!(scratch.counts("valid unchecked"), [4, 2]);

    scratch.run("clean a.txt -o out.txt").exits(2);
    assert!(!scratch.path("out.txt").exists());
}

#[test]
fn a_flag_that_names_the_puzzles_excuses_the_other_named_columns() {
    let scratch = Scratch::with("a.csv", format!("first,second\n{GOOD},{BAD}\n"));
    scratch.run("check a.csv").exits(2).says("--puzzle-column");
    scratch
        .summarise("check a.csv --puzzle-column first")
        .exits(0)
        .says("second");
    assert_eq!(scratch.counts("entries unchecked"), [1, 1]);
}

#[test]
fn a_mask_beside_a_puzzle_is_no_board() {
    let mask = GOOD.replace(|cell| cell != '.', "1").replace('.', "0");
    let table = format!("puzzle,mask\n{GOOD},{mask}\n");
    assert_eq!(tally("a.csv", &table), [1, 0, 0, 0]);
    assert_eq!(tally("a.txt", &format!("{GOOD} {mask}\n")), [1, 0, 0, 0]);
}

#[test]
fn strict_makes_every_warning_trouble() {
    let scratch = Scratch::with("valid.txt", GOOD);
    scratch.write("extra.txt", format!("{GOOD}\n# {GOOD}\n"));
    scratch.write("count.txt", format!("3\n{GOOD}\n"));
    scratch.write("folder/a.txt", GOOD);
    scratch.write("folder/README.md", "Some puzzles.\n");
    scratch.run("check valid.txt --strict").exits(0);
    for input in ["extra.txt", "count.txt", "folder"] {
        scratch.summarise(&format!("check {input}")).exits(0);
        let warnings = scratch.summary()["warnings"].clone();
        assert_eq!(warnings.as_array().unwrap().len(), 1, "{input}");
        scratch
            .summarise(&format!("check {input} --strict"))
            .exits(2);
        assert_eq!(scratch.summary()["errors"], warnings);
        assert_eq!(scratch.summary()["complete"], false);
    }
}

#[test]
fn require_solutions_makes_a_missing_one_a_bad_solution() {
    let table = format!("puzzle,solution\n{GOOD},{SOLVED}\n{GOOD},\n");
    let scratch = Scratch::with("a.csv", table);
    scratch.write("bare.txt", GOOD);
    scratch.run("check a.csv bare.txt").exits(0);
    let ran = scratch.run("check a.csv bare.txt --require-solutions");
    assert_eq!(
        ran.exits(1).rows("file line problem"),
        ["a.csv 3 bad_solution", "bare.txt 1 bad_solution"]
    );
}

#[test]
fn a_model_is_graded_on_any_correct_completion() {
    let open = ".".repeat(80) + "9";
    let mut grids = pairs(100).into_iter().map(|pair| pair.1);
    let other = grids.find(|grid| grid.ends_with('9')).unwrap();
    let table = lines([
        "puzzle,solution,prediction".to_owned(),
        format!("{GOOD},{SOLVED},{SOLVED}"),
        format!("{open},{SOLVED},{other}"),
        format!("{GOOD},{SOLVED},{other}"),
        format!("{GOOD},{SOLVED},"),
        format!("{GOOD},{SOLVED},I give up"),
    ]);
    let scratch = Scratch::with("a.csv", table);
    scratch.run("check a.csv").exits(0).says("prediction");
    let ran = scratch.run("check a.csv --solution-column prediction --require-solutions");
    assert_eq!(
        ran.exits(1).rows("entry problem"),
        ["3 bad_solution", "4 bad_solution", "5 bad_solution"]
    );
}

#[test]
fn the_summary_lists_the_solution_check_only_if_it_ran() {
    let scratch = Scratch::with("empty.csv", format!("puzzle,solution\n{GOOD},\n"));
    scratch.write("one.csv", format!("puzzle,solution\n{GOOD},{SOLVED}\n"));
    scratch.summarise("check empty.csv").exits(0);
    assert_eq!(scratch.summary()["checks"], json!(["rules"]));
    assert_eq!(scratch.counts("with_solution"), [0]);
    scratch.summarise("check empty.csv one.csv").exits(0);
    assert_eq!(scratch.summary()["checks"], json!(["rules", "solutions"]));
    assert_eq!(scratch.counts("with_solution"), [1]);
    scratch.summarise("check one.csv --ignore-solutions");
    assert_eq!(scratch.summary()["checks"], json!(["rules"]));
}

#[test]
fn a_solution_that_first_appears_late_is_checked() {
    let wrong = other_grid();
    for (bare, paired) in [
        (GOOD.to_owned(), format!("{GOOD},SOLUTION")),
        (
            json!({"puzzle": GOOD}).to_string(),
            json!({"puzzle": GOOD, "target": "SOLUTION"}).to_string(),
        ),
    ] {
        let mut rows = vec![bare; 3000];
        rows.push(paired.replace("SOLUTION", SOLVED));
        rows.push(paired.replace("SOLUTION", &wrong));
        assert_eq!(tally("a", &lines(rows)), [3002, 1, 2, 0], "{paired}");
    }
}

#[test]
fn a_rating_in_a_solutions_place_is_no_solution() {
    let text = format!("{GOOD},{SOLVED}\n").repeat(5) + &format!("{GOOD},2.5\n");
    assert_eq!(tally("a.txt", &text), [6, 0, 5, 0]);
}

#[test]
fn spaced_boards_after_their_names_are_a_puzzle_and_its_solution() {
    let puzzle = spell::numbers(BAD, " ");
    let solution = spell::numbers(SOLVED, " ");
    let text = format!("puzzle: {puzzle} solution: {solution}\n");
    assert_eq!(tally("a.txt", &text), [1, 1, 1, 0]);
}

#[test]
fn a_name_yields_to_content() {
    for (header, row, with_solution) in [
        ("question,input", format!("Solve this.,{GOOD}"), 0),
        ("puzzle,answer,final", format!("{GOOD},Easy.,{SOLVED}"), 1),
        ("grid,masked", format!("{SOLVED},{GOOD}"), 1),
        ("puzzle,solutions", format!("{GOOD},1"), 0),
    ] {
        let scratch = Scratch::with("a.csv", lines([header, &row, &row, &row]));
        let ran = scratch.summarise("clean a.csv --to lines").exits(0);
        assert_eq!(ran.out, lines([GOOD; 3]), "{header}");
        let counts = scratch.counts("with_solution unchecked");
        assert_eq!(counts, [3 * with_solution, 0], "{header}");
    }
}

#[test]
fn a_json_key_yields_to_content_too() {
    let record = json!({"question": "Solve this.", "input": GOOD, "answer": "Done.", "to": SOLVED});
    let text = format!("{record}\n").repeat(3);
    assert_eq!(tally("a.jsonl", &text), [3, 0, 3, 0]);
}

#[test]
fn json_lists_and_maps_hold_entries_under_any_key() {
    for document in [
        json!({"puzzles": [GOOD], "bonus": [GOOD, BAD]}),
        json!({"monday": GOOD, "tuesday": GOOD, "wednesday": BAD}),
        json!({"a": {"x": {"grid": GOOD}, "y": {"grid": GOOD}}, "b": [{"grid": BAD}]}),
        json!([GOOD, null, GOOD]),
        json!([GOOD, &GOOD[1..], GOOD]),
    ] {
        let counts = tally("a.json", &document.to_string());
        assert_eq!(counts, [3, 1, 0, 0], "{document}");
    }
}

#[test]
fn two_json_lists_of_one_length_are_pairs() {
    let document = json!({"x": [GOOD, GOOD, GOOD], "y": [SOLVED, other_grid(), SOLVED]});
    let scratch = Scratch::with("a.json", document.to_string());
    let ran = scratch.summarise("check a.json").exits(1);
    assert_eq!(ran.rows("entry problem"), ["2 bad_solution"]);
    assert_eq!(scratch.counts("entries with_solution"), [3, 3]);

    let unequal = json!({"x": [GOOD, GOOD, GOOD], "y": [SOLVED, SOLVED]});
    assert_eq!(tally("a.json", &unequal.to_string()), [5, 0, 0, 0]);
}

#[test]
fn the_columns_orient_of_pandas_is_joined_by_index_label() {
    let puzzle = &proper()[0];
    let solution = solution_of(puzzle);
    let document = format!(
        r#"{{"puzzle": {{"3": "{GOOD}", "7": "{puzzle}", "8": null}},
            "solution": {{"7": "{solution}", "8": "{SOLVED}", "3": "{SOLVED}"}}}}"#
    );
    let scratch = Scratch::with("a.json", document);
    let ran = scratch.run("check a.json").exits(1);
    assert_eq!(ran.rows("entry problem"), ["3 not_a_puzzle"]);
    assert_eq!(
        scratch.run("clean a.json").rows("puzzle solution"),
        [format!("{GOOD} {SOLVED}"), format!("{puzzle} {solution}")]
    );
}

#[test]
fn the_split_orient_of_pandas_is_a_table() {
    let document = json!({
        "columns": ["level", "puzzle", "solution"],
        "index": [0, 1, 2],
        "data": [["easy", GOOD, SOLVED], ["hard", GOOD, other_grid()], ["easy", null, SOLVED]],
    });
    let scratch = Scratch::with("a.json", document.to_string());
    assert_eq!(
        scratch.run("check a.json").exits(1).rows("entry problem"),
        ["2 bad_solution", "3 not_a_puzzle"]
    );
    let ran = scratch.run("clean a.json --columns puzzle,level").exits(0);
    assert_eq!(ran.out, format!("puzzle,level\n{GOOD},easy\n"));
}

#[test]
fn a_lone_record_is_json_lines_unless_its_name_says_json() {
    let record = json!({"anything": GOOD}).to_string();
    for (name, format) in [("a.txt", "jsonl"), ("a.jsonl", "jsonl"), ("a.json", "json")] {
        let scratch = Scratch::with(name, &record);
        scratch.summarise(&format!("check {name}")).exits(0);
        assert_eq!(scratch.summary()["files"][0]["format"], format, "{name}");
    }
}

#[test]
fn a_board_in_unknown_characters_is_an_invalid_entry_even_in_a_titles_place() {
    let full_width: String = spell::numbers(GOOD, "")
        .bytes()
        .map(|digit| char::from_u32(u32::from('０') + u32::from(digit - b'0')).unwrap())
        .collect();
    for odd in [
        GOOD.replace('.', " "),
        GOOD.replace('.', "o"),
        GOOD.replace('.', "·"),
        full_width,
    ] {
        let ran = Scratch::new().pipe("check", lines([&odd, GOOD, GOOD, &odd]));
        assert_eq!(ran.exits(1).rows("line"), ["1", "4"], "{odd}");
    }
}

#[test]
fn a_title_may_have_digits() {
    let scratch = Scratch::with("a.txt", lines(["1280x720:24 PNG", GOOD]));
    scratch.summarise("check a.txt --strict").exits(0);
    let titles = &scratch.summary()["files"][0]["titles"];
    assert_eq!(titles, &json!(["1280x720:24 PNG"]));
}

#[test]
fn a_file_that_should_hold_boards_is_not_passed_over() {
    for (name, content) in [
        ("b.gz", "not compressed".to_owned()),
        ("b.zip", "no archive".to_owned()),
        ("b.npy", "no array".to_owned()),
        ("b.xlsx", "no workbook".to_owned()),
        ("b.html", format!("<!DOCTYPE html>\n<p>{GOOD}</p>\n")),
    ] {
        let scratch = Scratch::with("folder/a.txt", &proper()[0]);
        scratch.write(format!("folder/{name}"), content);
        scratch.write("test.txt", GOOD);
        scratch.run("check folder").exits(2).says(name);
        scratch
            .run("check test.txt --against folder")
            .exits(2)
            .says(name);
    }
}

#[test]
fn a_numbered_column_applies_to_the_other_collection_where_it_holds_boards() {
    let first = &proper()[0];
    let scratch = Scratch::with("test.csv", format!("a,{GOOD}\nb,{first}\n"));
    scratch.write("two.csv", format!("{},{GOOD}\n", proper()[1]));
    scratch.write("one.csv", format!("{first},easy\n"));
    let ran =
        scratch.summarise("check test.csv --puzzle-column 2 --against two.csv --against one.csv");
    assert_eq!(
        ran.exits(1).rows("line problem match_file"),
        ["1 overlap two.csv", "2 overlap one.csv"]
    );
    let against = &scratch.summary()["against"];
    assert_eq!(against[0]["path"], "two.csv");
    assert_eq!(against[1]["entries"], 1);
}

#[test]
fn minlex_moves_a_solution_that_is_not_checked() {
    let scratch = Scratch::with("a.csv", format!("puzzle,solution\n{GOOD},{SOLVED}\n"));
    let ran = scratch.run("clean a.csv --minlex --ignore-solutions");
    let puzzle = &ran.rows("puzzle")[0];
    assert_ne!(puzzle, GOOD);
    assert_eq!(ran.exits(0).rows("solution"), [solution_of(puzzle)]);
}

#[test]
fn a_map_of_puzzles_inside_a_record_has_extra_boards() {
    let record = json!({"puzzle": GOOD, "variants": {"easy": GOOD, "hard": BAD}});
    let ran = Scratch::with("a.json", record.to_string()).run("check a.json");
    ran.exits(2).says("repeats a digit");
}

#[test]
fn a_full_grid_in_a_comment_after_a_puzzle_is_no_solution() {
    let ran = Scratch::with("a.txt", format!("{GOOD} #was {SOLVED}\n")).run("check a.txt");
    ran.exits(0).says("a board in a comment");
}

#[test]
fn a_comments_full_grid_becomes_a_note_and_no_solution() {
    let scratch = Scratch::with("a.txt", format!("{GOOD} #after {}\n", other_grid()));
    scratch
        .run("clean a.txt --to csv -o a.csv")
        .exits(0)
        .says("a board in a comment");
    scratch.summarise("check a.csv").exits(0).says("\"note\"");
    assert_eq!(scratch.counts("with_solution unchecked"), [0, 1]);
}

#[test]
fn a_full_grid_takes_no_other_for_its_solution() {
    let rows = format!(
        "puzzle,minlex\n{GOOD},\n{GOOD},{GOOD}\n{GOOD},{GOOD}\n{SOLVED},{}\n",
        other_grid()
    );
    Scratch::with("a.csv", rows).run("check a.csv").exits(0);
}

#[test]
fn text_after_a_json_line_makes_it_invalid() {
    let line = format!(r#"{{"puzzle": "{GOOD}"}}"#);
    let text = format!("{line}\n{line}\n{line} x\n{line}\n");
    let ran = Scratch::with("a.jsonl", text).run("check a.jsonl");
    assert_eq!(ran.exits(1).rows("line problem"), ["3 not_a_puzzle"]);
}

#[test]
fn a_broken_puzzle_beside_an_entry_is_trouble() {
    let list = format!("{GOOD} ED=1.2\n").repeat(300);
    check_piped(format!(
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
        let ran = check_piped(text)
            .exits(0)
            .says(&format!("line {line}: a board"));
        assert_eq!(ran.err.matches("warning").count(), 1);
    }
    check_piped(format!("#1 {GOOD}\n"))
        .exits(2)
        .says("every puzzle in it is in a comment");
    check_piped(format!("{GOOD} # {SOLVED} {}\n", ".".repeat(81)))
        .exits(0)
        .says("1 board outside");
}

#[test]
fn a_broken_board_in_a_row_that_has_run_into_another_is_an_error() {
    let row = format!("{GOOD},{SOLVED},1.5");
    let text = format!("puzzle,solution,rating\n{row}\n{row}{BAD},{SOLVED},1.5\n{row}\n");
    check_piped(text).exits(2).says("line 3: ");
}

#[test]
fn a_broken_board_with_spaces_for_its_blanks_is_found_wherever_they_stand() {
    let row = format!("{GOOD},{SOLVED}");
    let repeated = SOLVED.replacen(&SOLVED[4..5], &SOLVED[6..7], 1);
    for blanks in [
        &[0, 1, 2][..],
        &[79, 80],
        &[0, 80],
        &[20, 21, 40],
        &[20, 40],
    ] {
        let mut board = repeated.clone();
        for &cell in blanks {
            board.replace_range(cell..=cell, " ");
        }
        for value in [format!("\"{board}\""), board] {
            check_piped(format!("puzzle,solution,x\n{row},hi\n{row},{value}\n"))
                .exits(2)
                .says("line 3: ");
        }
    }
}

#[test]
fn a_value_with_any_sign_for_its_blanks_is_found_on_the_fast_path_too() {
    let rows = format!("{GOOD},hi\n").repeat(300);
    for sign in " _-/:#=!*".chars() {
        let extra = BAD.replace('.', &sign.to_string());
        // A puzzle with other blanks takes its row off the fast path.
        let [fast, plain] = [GOOD.into(), GOOD.replace('.', "_")]
            .map(|puzzle| check_piped(format!("puzzle,x\n{rows}{puzzle},{extra}\n{rows}")).code);
        assert_eq!(fast, plain, "{sign:?}");
        assert!(sign != ' ' || fast == Some(2));
    }
}
