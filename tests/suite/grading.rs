//! `stats --grade` and `--by`.

use serde_json::{Value, json};

use crate::scratch::{BAD, GOOD, SOLVED, Scratch, lines, proper, solution_of};

fn stats(scratch: &Scratch, flags: &str) -> Value {
    let ran = scratch.run(&format!("stats a.csv --json {flags}")).exits(0);
    serde_json::from_str(&ran.out).unwrap()
}

fn grade([answers, right, malformed, blanks, blanks_right]: [u64; 5]) -> Value {
    json!({"answers": answers, "right": right, "malformed": malformed, "blanks": blanks, "blanks_right": blanks_right})
}

#[test]
fn each_kind_of_answer_gets_its_score() {
    // Four blanks, whose digits can be swapped in pairs.
    let mut loose = SOLVED.as_bytes().to_vec();
    let mut swapped = loose.clone();
    for (one, other) in [(32, 35), (41, 44)] {
        swapped.swap(one, other);
        (loose[one], loose[other]) = (b'.', b'.');
    }
    let [loose, swapped] = [loose, swapped].map(|cells| String::from_utf8(cells).unwrap());
    let nearly =
        |solution: &str, cell: usize| format!("{}9{}", &solution[..cell], &solution[cell + 1..]);
    let cases = [
        (GOOD, SOLVED.into(), [1, 1, 0, 51, 51]),
        (GOOD, nearly(SOLVED, 2), [1, 0, 0, 51, 50]),
        (GOOD, nearly(SOLVED, 0), [1, 0, 0, 51, 51]),
        (GOOD, GOOD.into(), [1, 0, 0, 51, 0]),
        (GOOD, String::new(), [1, 0, 1, 51, 0]),
        (GOOD, SOLVED[1..].into(), [1, 0, 1, 51, 0]),
        (&loose, swapped.clone(), [1, 1, 0, 4, 4]),
        (&loose, nearly(&swapped, 32), [1, 0, 0, 4, 3]),
        (&loose, nearly(SOLVED, 32), [1, 0, 0, 4, 3]),
        (BAD, SOLVED.into(), [0; 5]),
    ];
    let rows = cases
        .iter()
        .enumerate()
        .map(|(id, (puzzle, answer, _))| format!("{id},{puzzle},{answer}"));
    let scratch = Scratch::with("a.csv", format!("id,puzzle,guess\n{}", lines(rows)));
    let found = stats(&scratch, "--solution-column guess --grade --by id");
    for (id, (.., expected)) in cases.into_iter().enumerate() {
        assert_eq!(
            found["groups"][id.to_string()]["grade"],
            grade(expected),
            "{id}"
        );
    }
    assert_eq!(found["grade"], grade([9, 2, 2, 318, 162]));
    assert_eq!(found["problems"]["bad_solution"], 7);
    // An ambiguous puzzle fails whatever its answer, and so is not graded.
    let proper_only = stats(&scratch, "--solution-column guess --grade --require unique");
    assert_eq!(proper_only["grade"]["answers"], 6);
    assert_eq!(proper_only["problems"]["bad_solution"], 7);
}

#[test]
fn puzzles_with_wrong_answers_are_rated_too() {
    let puzzles = &proper()[..60];
    let rows = puzzles
        .iter()
        .enumerate()
        .map(|(number, puzzle)| match number % 2 {
            0 => format!("{puzzle},{}", solution_of(puzzle)),
            _ => format!("{puzzle},{SOLVED}"),
        });
    let scratch = Scratch::with("a.csv", format!("puzzle,solution\n{}", lines(rows)));
    let levels = stats(&scratch, "--rate --ignore-solutions")["levels"].take();
    let found = stats(&scratch, "--rate --grade --by se_level");
    for (level, group) in found["groups"].as_object().unwrap() {
        assert_eq!(group["grade"]["answers"], levels[level], "{level}");
    }
    assert_eq!(found["grade"]["right"], 30);
    let page = scratch
        .run("stats a.csv --rate --grade --by se_level")
        .exits(0)
        .prints("30 of 60 (50.0%)");
    let place = |level| page.out.find(&format!("\n  {level} ")).unwrap();
    assert!(place("medium") < place("hard") && place("hard") < place("diabolical"));
}

#[test]
fn other_sizes_are_graded_by_their_nearest_solution() {
    let scratch = Scratch::with(
        "a.csv",
        "puzzle,solution\n1234............,1234341221434322\n",
    );
    assert_eq!(
        stats(&scratch, "--board 4x4 --grade")["grade"],
        grade([1, 0, 0, 12, 11])
    );
}

#[test]
fn groups_need_a_column_with_few_values() {
    let rows = (0..1001).map(|id| format!("{id},{GOOD},{}", ["", "\x1b[2J"][id % 2]));
    let scratch = Scratch::with("a.csv", format!("id,puzzle,tag\n{}1,{BAD},\n", lines(rows)));
    let empty = json!({"entries": 502, "valid": 501, "invalid": 1});
    assert_eq!(stats(&scratch, "--by tag")["groups"][""], empty);
    assert!(
        !scratch
            .run("stats a.csv --by tag")
            .prints("(none)")
            .out
            .contains('\x1b')
    );
    scratch
        .run("stats a.csv --by id")
        .exits(2)
        .says("more than 1000 values");
    scratch
        .run("stats a.csv --by model")
        .exits(2)
        .says("--by: no input has a column");
}

#[test]
fn a_misspelt_key_is_an_error_in_every_kind_of_json() {
    let record = format!("{{\"puzzle\": \"{GOOD}\", \"guess\": \"{SOLVED}\"}}");
    for text in [
        lines([&record; 2]),
        format!("[{record},\n{record}]"),
        format!("{{\"puzzle\": [\"{GOOD}\"],\n\"guess\": [\"{SOLVED}\"]}}"),
    ] {
        let scratch = Scratch::with("a", text);
        scratch
            .run("stats a --grade --solution-column guess")
            .exits(0)
            .prints("(100.0%)");
        for flags in ["--solution-column guesses", "--puzzle-column quiz"] {
            scratch
                .run(&format!("check a {flags}"))
                .exits(2)
                .says("is not there");
        }
    }
}

#[test]
fn the_answers_are_never_guessed() {
    let named = format!("puzzle,prediction,solution\n{GOOD},I give up,{SOLVED}\n");
    let unnamed = format!("{GOOD},{},{SOLVED}\n", SOLVED.replace('5', "4"));
    for (table, column) in [(named, "prediction"), (unnamed, "2")] {
        let scratch = Scratch::with("a.csv", table);
        scratch
            .run("stats a.csv --grade")
            .exits(2)
            .says("--solution-column");
        let told = stats(&scratch, &format!("--grade --solution-column {column}"));
        assert_eq!([&told["grade"]["answers"], &told["grade"]["right"]], [1, 0]);
    }
}

#[test]
fn a_file_of_answers_is_graded_whatever_solutions_the_input_has() {
    let scratch = Scratch::with(
        "a.csv",
        format!("puzzle,guess\n{GOOD},{}\n", SOLVED.replace('5', "4")),
    );
    scratch.write("b.csv", format!("id,answer\n7,{SOLVED}\n"));
    assert_eq!(
        stats(&scratch, "--grade --solution-file b.csv")["grade"]["right"],
        1
    );
    scratch.write("b.csv", format!("guess,answer\n{SOLVED},{SOLVED}\n"));
    scratch
        .run("stats a.csv --grade --solution-file b.csv")
        .exits(2)
        .says("--solution-column");
}

#[test]
fn no_answer_is_dropped_for_lack_of_a_rating_or_a_readable_puzzle() {
    let ambiguous = format!("{:.<81}", &SOLVED[..27]);
    let rows = [GOOD, &ambiguous, &GOOD[..60]].map(|puzzle| format!("{puzzle},{SOLVED}"));
    let scratch = Scratch::with("a.csv", format!("puzzle,guess\n{}", lines(rows)));
    let expected = grade([3, 2, 1, 105, 105]);
    assert_eq!(stats(&scratch, "--grade")["grade"], expected);
    let by_level = stats(&scratch, "--grade --rate --by se_level");
    assert_eq!(by_level["grade"], expected);
    assert_eq!(by_level["groups"][""]["grade"], grade([2, 1, 1, 54, 54]));
}

#[test]
fn each_group_has_its_ratings() {
    let rows = [(SOLVED, "a"), (GOOD, "a"), (GOOD, "a"), (BAD, "b")];
    let rows = rows.map(|(puzzle, label)| format!("{puzzle},{label}"));
    let scratch = Scratch::with("a.csv", format!("puzzle,label\n{}", lines(rows)));
    let group = &stats(&scratch, "--rate --by label")["groups"]["a"];
    assert_eq!(group["ratings"], json!({"1.0": 1, "1.2": 2}));
    assert_eq!(group["levels"], json!({"easy": 3}));
    let table = scratch
        .run("stats a.csv --rate --by label")
        .prints("lowest  median  highest");
    table.prints("1.0     1.2      1.2");
}

#[cfg(feature = "npy")]
#[test]
fn padding_among_tokens_spoils_only_its_own_rows() {
    let scratch = Scratch::with("a.txt", lines(proper()));
    scratch
        .run("clean a.txt --solve --tokens -o x.npy --solution-output y.npy")
        .exits(0);
    let intact = std::fs::read(scratch.path("y.npy")).unwrap();
    for padded_cells in [5..6, 20..81, 0..81] {
        let mut answers = intact.clone();
        for row in answers[intact.len() - 81_000..].chunks_mut(81).take(700) {
            row[padded_cells.clone()].fill(0);
        }
        scratch.write("y.npy", answers);
        let ran = scratch.run("stats x.npy --solution-file y.npy --grade");
        ran.exits(0).prints("right                 300 of 1,000");
    }
}
