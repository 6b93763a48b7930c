//! No value is lost to a clash of names or types, or to where the batches end.

use std::sync::Arc;

use arrow_array::{ArrayRef, BinaryArray, Decimal128Array, LargeBinaryArray};
use serde_json::json;

use crate::arrow_files::Encoding::Parquet;
use crate::arrow_files::{strings, table};
use crate::scratch::{GOOD, SOLVED, Scratch, lines};

#[test]
fn a_name_that_a_file_has_twice_gives_two_columns() {
    let input = table([
        ("puzzle", strings([GOOD])),
        ("a", strings(["x"])),
        ("a", strings(["y"])),
    ]);
    let ran = Scratch::with("a.parquet", Parquet.write(&input)).run("clean a.parquet --to csv");
    assert_eq!(ran.out, format!("puzzle,a,a_2\n{GOOD},x,y\n"));
}

#[test]
fn an_index_that_pandas_stored_is_a_column() {
    let input = table([
        ("puzzle", strings([GOOD])),
        ("__index_level_0__", strings(["nyt-1"])),
    ]);
    let ran = Scratch::with("a.parquet", Parquet.write(&input)).run("clean a.parquet --to csv");
    assert_eq!(ran.rows("__index_level_0__"), ["nyt-1"]);
}

#[test]
fn bytes_and_decimals_of_two_types_are_joined_in_a_wider_one() {
    let price = |value, precision, scale| -> ArrayRef {
        Arc::new(
            Decimal128Array::from(Vec::from_iter(value))
                .with_precision_and_scale(precision, scale)
                .unwrap(),
        )
    };
    let scratch = Scratch::new();
    let files: [(_, ArrayRef, _); 2] = [
        (
            "a.parquet",
            Arc::new(BinaryArray::from_vec(vec![b"\xff"])),
            price(vec![15_i128], 5, 1),
        ),
        (
            "b.parquet",
            Arc::new(LargeBinaryArray::from_vec(vec![b"ff"])),
            price(vec![125], 9, 2),
        ),
    ];
    for (name, bytes, price) in files {
        scratch.write(
            name,
            Parquet.write(&table([
                ("puzzle", strings([GOOD])),
                ("bytes", bytes),
                ("price", price),
            ])),
        );
    }
    scratch
        .run("clean a.parquet b.parquet -o c.parquet")
        .exits(0);
    let joined = Parquet.read(&scratch, "c.parquet");
    let bytes: ArrayRef = Arc::new(LargeBinaryArray::from_vec(vec![b"\xff", b"ff"]));
    assert_eq!(
        (&joined["bytes"], &joined["price"]),
        (&bytes, &price(vec![150, 125], 38, 2))
    );
}

#[test]
fn a_merge_starts_with_the_boards_and_keeps_a_rating_among_the_solutions() {
    let scratch = Scratch::with(
        "a.csv",
        format!("solution,puzzle\n{SOLVED},{GOOD}\n3.4,{GOOD}\n"),
    );
    scratch.write("b.txt", GOOD);
    let ran = scratch.run("clean a.csv b.txt --to csv").exits(0);
    assert!(
        ran.out.starts_with("puzzle,solution,file,line\n"),
        "{}",
        ran.out
    );
    assert_eq!(ran.rows("solution"), [SOLVED, "3.4", ""]);
}

#[test]
fn the_value_of_a_folder_is_kept_unless_its_files_have_it_too() {
    for (level, expected) in [("easy", "puzzle,level\n"), ("7", "puzzle,level,level_2\n")] {
        let input = table([("puzzle", strings([GOOD])), ("level", strings([level]))]);
        let ran =
            Scratch::with("d/level=easy/a.parquet", Parquet.write(&input)).run("clean d --to csv");
        assert!(
            ran.out.starts_with(expected) && ran.out.ends_with("easy\n"),
            "{}",
            ran.out
        );
    }
}

#[test]
fn keys_that_appear_late_give_one_result_on_any_number_of_threads() {
    let mut rows = vec![json!({"puzzle": GOOD}); 12_000];
    for (row, key) in [
        (300, "se_rating"),
        (2500, "se_level"),
        (3900, "technique"),
        (4000, "note"),
        (9000, "se_level"),
    ] {
        rows[row][key] = json!("mine");
    }
    let scratch = Scratch::with("a.jsonl", lines(rows.iter().map(ToString::to_string)));
    for flags in ["--rate --to csv", "--to json", "--columns puzzle,note"] {
        let [one, several] = ["-j1", "-j5 --no-mmap"]
            .map(|speed| scratch.run(&format!("clean a.jsonl {flags} {speed}")).out);
        assert!(one == several && one.contains("mine"), "{flags}");
    }
}

#[test]
fn a_solution_never_gets_a_key_that_its_record_has() {
    let rows = [
        json!({"puzzle": GOOD, "meta": {"solution": SOLVED}}),
        json!({"puzzle": GOOD, "solution": 3}),
    ];
    let ran = Scratch::with("a.jsonl", lines(rows.map(|row| row.to_string())))
        .run("clean a.jsonl --solve");
    let last: serde_json::Value = ran.out.lines().last().unwrap().parse().unwrap();
    assert_eq!(
        (&last["solution"], &last["solution_2"]),
        (&json!(3), &json!(SOLVED))
    );
}
