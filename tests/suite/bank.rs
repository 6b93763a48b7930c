//! A finished dataset: solutions, ratings, chosen columns and matching by solution.

use fastrand::Rng;
use serde_json::{Value, json};
use sudoku_sieve::Grid;

use crate::scratch::*;

/// The rating's three columns for [`GOOD`], which hidden singles in boxes solve.
const GOOD_RATING: &str = "1.2,easy,hidden_single_in_box";

/// A valid puzzle with many solutions.
fn ambiguous() -> String {
    format!("{:.<81}", "123")
}

/// `None` beyond the scale.
fn rating_of(puzzle: &str) -> Option<f64> {
    puzzle.parse::<Grid>().unwrap().rate().unwrap().value()
}

fn with_proper_puzzles(count: usize) -> Scratch {
    Scratch::with("a.txt", lines(&proper()[..count]))
}

#[test]
fn solve_turns_a_list_into_a_table_of_proper_puzzles() {
    let scratch = Scratch::with("a.txt", lines([&ambiguous(), GOOD, BAD]));
    let ran = scratch.run("clean a.txt --solve").exits(0);
    assert_eq!(ran.out, format!("puzzle,solution,note\n{GOOD},{SOLVED},\n"));
}

#[test]
fn solve_keeps_an_ambiguous_puzzle_if_solvable_is_enough() {
    let scratch = Scratch::with("a.txt", lines([&ambiguous(), GOOD]));
    scratch
        .run("clean a.txt --solve --require solvable -o b.csv")
        .exits(0);
    scratch.summarise("check b.csv").exits(0);
    assert_eq!(scratch.counts("valid with_solution"), [2, 2]);
}

#[test]
fn solve_fills_a_tables_column_or_adds_one_at_the_end() {
    for (table, solved) in [
        (
            format!("answer;puzzle;by\n;{GOOD};Ann\n{SOLVED};{GOOD};Bo\n"),
            format!("answer;puzzle;by\n{SOLVED};{GOOD};Ann\n{SOLVED};{GOOD};Bo\n"),
        ),
        (
            format!("puzzle,by\r\n{GOOD},\"A, B\"\r\n"),
            format!("puzzle,by,solution\r\n{GOOD},\"A, B\",{SOLVED}\r\n"),
        ),
    ] {
        let ran = Scratch::new().pipe("clean --solve", table).exits(0);
        assert_eq!(ran.out, solved);
    }
}

#[test]
fn solve_and_rate_add_keys_to_json_lines() {
    let text = lines([
        json!({"id": 7, "puzzle": GOOD}).to_string(),
        json!({"id": 7, "puzzle": GOOD, "solution": null}).to_string(),
    ]);
    let ran = Scratch::new().pipe("clean --solve --rate", text).exits(0);
    let expected = json!({
        "id": 7,
        "puzzle": GOOD,
        "solution": SOLVED,
        "se_rating": 1.2,
        "se_level": "easy",
        "technique": "hidden_single_in_box",
    });
    assert_eq!(ran.out.lines().count(), 2);
    for line in ran.out.lines() {
        assert_eq!(serde_json::from_str::<Value>(line).unwrap(), expected);
    }
}

#[test]
fn the_ratings_columns_come_last() {
    let scratch = Scratch::with("a.txt", GOOD);
    scratch.write("a.csv", format!("puzzle,by\n{GOOD},Ann\n"));
    let names = "se_rating,se_level,technique";
    assert_eq!(
        scratch.run("clean a.txt --rate").out,
        format!("puzzle,solution,note,{names}\n{GOOD},,,{GOOD_RATING}\n")
    );
    assert_eq!(
        scratch.run("clean a.csv --solve --rate").out,
        format!("puzzle,by,solution,{names}\n{GOOD},Ann,{SOLVED},{GOOD_RATING}\n")
    );
}

#[test]
fn solving_and_rating_twice_changes_nothing() {
    for (name, _, _) in format_samples() {
        let scratch = Scratch::with("in", sample(&format!("formats/{name}")));
        for flags in ["--solve", "--rate", "--solve --rate"] {
            scratch
                .run(&format!("clean in {flags} -o once"))
                .exits(0)
                .says("2 kept");
            scratch
                .run(&format!("clean once {flags} -o twice"))
                .exits(0);
            let once = std::fs::read(scratch.path("once")).unwrap();
            let twice = std::fs::read(scratch.path("twice")).unwrap();
            assert!(once == twice, "{name} {flags}");
        }
    }
}

#[test]
fn the_level_follows_from_the_rating_and_stats_counts_the_same() {
    let scratch = with_proper_puzzles(300);
    let ran = scratch.run("clean a.txt --rate").exits(0);
    let levels = ran.rows("se_level");
    let techniques = ran.rows("technique");
    for (index, rating) in ran.rows("se_rating").iter().enumerate() {
        let expected = match rating.parse::<f64>() {
            Ok(..1.5) => "easy",
            Ok(..2.5) => "medium",
            Ok(..5.0) => "hard",
            _ => "diabolical",
        };
        assert_eq!(levels[index], expected, "{rating}");
        assert_eq!(rating.is_empty(), techniques[index] == "beyond");
        assert!(rating.is_empty() || rating.len() == 3, "{rating}");
    }
    let stats = scratch.run("stats a.txt --rate --json").exits(0).out;
    let stats: Value = serde_json::from_str(&stats).unwrap();
    for level in ["easy", "medium", "hard", "diabolical"] {
        let count = levels.iter().filter(|&own| own == level).count();
        assert!(count > 0, "{level}");
        assert_eq!(stats["levels"][level], count);
    }
}

#[test]
fn a_disguise_keeps_the_rating() {
    let scratch = with_proper_puzzles(300);
    let mut rng = Rng::with_seed(12);
    let puzzles = proper().into_iter().take(300);
    scratch.write("b.txt", lines(puzzles.map(|own| disguise(&own, &mut rng))));
    let plain = scratch.run("clean a.txt --rate").rows("se_rating");
    assert_eq!(plain.len(), 300);
    assert_eq!(scratch.run("clean b.txt --rate").rows("se_rating"), plain);
}

#[test]
fn rating_bounds_are_inclusive_and_beyond_is_above_them_all() {
    let scratch = with_proper_puzzles(300);
    for (flags, allowed) in [
        ("--max-rating 1.5", 0.0..=1.5),
        ("--min-rating 2 --max-rating 2.6", 2.0..=2.6),
        ("--max-rating 5.4", 0.0..=5.4),
        ("--min-rating 5.4", 5.4..=f64::MAX),
    ] {
        let mut expected = proper()[..300].to_vec();
        expected.retain(|puzzle| allowed.contains(&rating_of(puzzle).unwrap_or(f64::MAX)));
        assert!((1..300).contains(&expected.len()), "{flags}");
        let ran = scratch.summarise(&format!("clean a.txt {flags}")).exits(0);
        assert_eq!(ran.out, lines(&expected), "{flags}");
        let problems = &scratch.summary()["problems"];
        assert_eq!(problems, &json!({"rating": 300 - expected.len()}));
    }
}

#[test]
fn a_rating_bound_requires_one_solution_and_ranks_after_minimality() {
    let scratch = Scratch::with("a.txt", lines([&ambiguous(), GOOD]));
    assert_eq!(
        scratch.run("check a.txt --min-rating 3").rows("problem"),
        ["multiple_solutions", "rating"]
    );
    let ran = scratch.run("check a.txt --min-rating 3 --require minimal");
    assert_eq!(ran.rows("problem"), ["multiple_solutions", "not_minimal"]);
}

#[test]
fn bad_bounds_and_column_names_leave_no_output() {
    let scratch = Scratch::with("a.txt", GOOD);
    for (flags, words) in [
        ("--max-rating 12", "11.9"),
        ("--rate=hard", "give `full`, or a rating"),
        ("--min-rating NaN", "rating"),
        ("--min-rating 3 --max-rating 2", "at least 3 and at most 2"),
        ("--columns puzzle,author", "author"),
        ("--columns puzzle,puzzle", "twice"),
        ("--columns puzzle --to lines", "--columns"),
    ] {
        scratch
            .run(&format!("clean a.txt -o out {flags}"))
            .exits(2)
            .says(words);
        assert_eq!(scratch.names(), ["a.txt"], "{flags}");
    }
}

#[test]
fn json_outputs_have_numbers_as_numbers_and_null_beyond_the_scale() {
    let hardest = proper().into_iter().find(|own| rating_of(own).is_none());
    let scratch = Scratch::with("a.txt", lines([GOOD, &hardest.unwrap()]));
    let document = scratch.run("clean a.txt --solve --rate --to json").exits(0);
    let records: Vec<Value> = serde_json::from_str(&document.out).unwrap();
    assert_eq!(records[0]["puzzle"], GOOD);
    assert_eq!(records[0]["solution"], SOLVED);
    assert_eq!(records[0]["se_rating"], 1.2);
    assert_eq!(records[1]["se_rating"], Value::Null);
    assert_eq!(records[1]["technique"], "beyond");

    let rows = scratch.run("clean a.txt --solve --rate --to jsonl").out;
    let rows = rows.lines().map(|row| serde_json::from_str(row).unwrap());
    assert_eq!(rows.collect::<Vec<Value>>(), records);
}

#[test]
fn a_json_output_without_entries_is_an_empty_list() {
    let ran = Scratch::new().pipe("clean --to json", BAD).exits(0);
    assert_eq!(serde_json::from_str::<Value>(&ran.out).unwrap(), json!([]));
}

#[cfg(feature = "parquet")]
#[test]
fn a_parquet_output_holds_the_chosen_columns() {
    let scratch = Scratch::with("a.csv", format!("puzzle,by\n{GOOD},Ann\n"));
    let columns = "--columns puzzle,solution,by,se_rating";
    scratch
        .run(&format!(
            "clean a.csv --solve --rate {columns} --to parquet -o b.parquet"
        ))
        .exits(0);
    assert_eq!(
        scratch.run(&format!("clean b.parquet {columns}")).out,
        format!("puzzle,solution,by,se_rating\n{GOOD},{SOLVED},Ann,1.2\n")
    );
}

#[test]
fn the_inputs_own_columns_survive_a_merge() {
    let scratch = Scratch::with("a.csv", format!("author,puzzle\n\"Ann, B\",{GOOD}\n"));
    let record = json!({"grid": GOOD, "author": "Cy", "votes": 4});
    scratch.write("b.jsonl", record.to_string());
    scratch.write("c.txt", GOOD);
    let ran = scratch.run("clean a.csv b.jsonl c.txt --columns clues,author,votes,file");
    assert_eq!(
        ran.exits(0).out,
        "clues,author,votes,file\n30,\"Ann, B\",,a.csv\n30,Cy,4,b.jsonl\n30,,,c.txt\n"
    );
    let ran = scratch.run("clean b.jsonl --columns votes,clues --to jsonl");
    let written: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!(written, json!({"votes": 4, "clues": 30}));
}

#[test]
fn a_later_puzzle_with_an_equivalent_solution_is_a_copy() {
    let relative = disguise(&with_extra_clue(GOOD), &mut Rng::with_seed(1));
    let scratch = Scratch::with("a.txt", lines([GOOD, &proper()[0], &relative]));
    scratch.run("check a.txt --duplicates equivalent").exits(0);
    let ran = scratch.run("check a.txt --duplicates solution").exits(1);
    assert_eq!(ran.rows("line problem match_line"), ["3 same_solution 1"]);
}

#[test]
fn an_ambiguous_puzzle_matches_by_its_given_solution_or_else_by_its_cells() {
    let given = format!("{:.<81}", &SOLVED[..4]);
    let disguised = disguise(&ambiguous(), &mut Rng::with_seed(1));
    let table = format!(
        "puzzle,solution\n{GOOD},\n{given},{SOLVED}\n{given},\n{},\n{disguised},\n",
        ambiguous()
    );
    let ran = Scratch::new().pipe("check --duplicates solution", table);
    assert_eq!(ran.exits(1).rows("entry match_entry"), ["2 1", "5 4"]);
}

#[test]
fn a_puzzle_made_by_adding_clues_leaks_only_by_solution() {
    let scratch = Scratch::with("train.txt", lines([&proper()[0], GOOD]));
    scratch.write("test.txt", lines([&with_extra_clue(GOOD), &proper()[1]]));
    scratch
        .run("check test.txt --against train.txt --against-match equivalent")
        .exits(0);
    let ran = scratch.run("check test.txt --against train.txt");
    assert_eq!(
        ran.exits(1).rows("line problem match_file match_line"),
        ["1 overlap train.txt 2"]
    );
}
