//! Each format's fast path finds what its plain reader does, wherever the work is cut.

use std::ops::ControlFlow;

use fastrand::Rng;
use sudoku_sieve::{Cleaning, Input, Sieve, Target};

use crate::scratch::{Scratch, findings, pairs};
use crate::spell::{broken, nested};

/// All that a check, a visit and a conversion make of a text.
fn outcome(sieve: &Sieve, text: &[u8]) -> Vec<String> {
    let input = || Input::slice("input", text);
    let (found, summary) = findings(sieve, input());
    let mut said: Vec<String> = found.iter().map(|finding| format!("{finding:?}")).collect();
    let counts = [
        summary.entries,
        summary.with_solution,
        summary.skipped_lines,
        summary.unchecked,
    ];
    said.push(format!(
        "{counts:?} {:?} {:?}",
        summary.warnings, summary.errors
    ));
    let visited = sieve.visit([input()], |entry| {
        said.push(format!(
            "{:?} {:?} {:?}",
            entry.place, entry.grid, entry.solution
        ));
        ControlFlow::Continue(())
    });
    visited.unwrap();
    let (mut kept, mut rejects) = (Vec::new(), Vec::new());
    let cleaning = Cleaning::new(&mut kept)
        .rejects(&mut rejects)
        .to(Target::Csv);
    sieve.clean([input()], cleaning).unwrap();
    for output in [kept, rejects] {
        said.extend(String::from_utf8_lossy(&output).lines().map(String::from));
    }
    said
}

fn assert_same(found: &[String], expected: &[String], case: &str) {
    let difference = found.iter().zip(expected).find(|(one, other)| one != other);
    assert_eq!(difference, None, "{case}");
    assert_eq!(found.len(), expected.len(), "{case}");
}

/// Some are invalid, and some look like the seam between two others.
fn items(count: u64, rng: &mut Rng) -> Vec<String> {
    let pairs = pairs(count).into_iter().enumerate();
    let items = pairs.map(|(n, (puzzle, solution))| {
        let (board, solution) = (nested(&puzzle), format!("\"{solution}\""));
        let [id, board, solution] = match rng.u8(..if n < 20 { 1 } else { 60 }) {
            1 => [n.to_string(), nested(&broken(&puzzle)), solution],
            2 => ["[{\"a\": 1}, {\"id\": \"]\\\"\"}]".into(), board, solution],
            3 => ["NaN".into(), board, "null".into()],
            4 => [format!("\"{}\"", puzzle.replace('1', ".")), board, solution],
            5 => [
                n.to_string(),
                board.replacen(", ", "", 1).replace("[0", "[1"),
                "\"5E+80\"".into(),
            ],
            _ => [n.to_string(), board, solution],
        };
        format!("{{\"id\": {id}, \"puzzle\": {board}, \"solution\": {solution}}}")
    });
    items.collect()
}

/// Within an object, a list is part of a document. One thread reads that from start to end.
#[test]
fn a_long_json_list_is_read_as_it_is_in_a_document() {
    let mut rng = Rng::with_seed(22);
    for [open, between, close] in [
        ["[", ", ", "]"],
        ["[\r\n ", ",\r\n\r\n ", ",\r\n// end\r\n]\r\n"],
    ] {
        let list = format!("{open}{}{close}", items(600, &mut rng).join(between));
        let document = format!("{{\"puzzles\": {}}}", list.trim_end());
        let expected = outcome(&Sieve::new().threads(1), document.as_bytes());
        for chunk_bytes in [97, 5000, 1 << 20] {
            let found = outcome(
                &Sieve::new().threads(2).chunk_bytes(chunk_bytes),
                list.as_bytes(),
            );
            assert_same(&found, &expected, &format!("{between:?} {chunk_bytes}"));
        }
    }
}

#[test]
fn a_long_json_list_that_is_broken_or_cut_short_is_trouble_at_its_entry() {
    let items = items(400, &mut Rng::with_seed(23)).join(", ");
    for (end, cause) in [
        ("", "entry 400: the JSON is cut short"),
        (", ", "entry 400: the JSON is cut short"),
        (", {\"id\": 1", "entry 401: the JSON is cut short"),
        (
            ", {\"id\" 1}]",
            "entry 401: broken JSON at the entry's own line 1, column 7",
        ),
        (" {}]", "entry 400: broken JSON: no `,` or `]` follows"),
        ("] and more", "entry 400: broken JSON: other text follows"),
    ] {
        let scratch = Scratch::with("a.json", format!("[{items}{end}"));
        scratch.run("check a.json").exits(2).says(cause);
        scratch.run("check a.json --no-mmap").exits(2).says(cause);
    }
    let scratch = Scratch::with("a.json", format!("[{items}]\n[{items}]\n"));
    scratch.summarise("check a.json");
    assert_eq!(scratch.counts("entries"), [800]);
}

#[test]
fn small_files_that_are_read_ahead_keep_their_order_among_the_others() {
    let scratch = Scratch::new();
    let mut expected = Vec::new();
    for (number, (puzzle, _)) in pairs(400).iter().enumerate() {
        let name = format!("d/{}/{number:03}.txt", number / 150);
        let copies = if number % 70 == 0 { 300 } else { 1 };
        let text = format!("{puzzle}\n").repeat(copies - 1) + &broken(puzzle);
        scratch.write(&name, text);
        expected.push(format!("{name} {copies}"));
    }
    scratch.write("d/1/.hidden", "");
    for threads in [1, 3] {
        let ran = scratch
            .run(&format!("check d -j {threads}"))
            .says("it is hidden");
        assert_eq!(ran.rows("file entry"), expected);
    }
}

#[cfg(all(feature = "arrow", feature = "parquet"))]
mod tables {
    use std::sync::Arc;

    use arrow_array::types::Int8Type;
    use arrow_array::{ArrayRef, LargeStringArray, StringArray, StringViewArray};
    use parquet::arrow::ArrowWriter;
    use parquet::file::properties::WriterProperties;

    use super::*;
    use crate::arrow_files::{ENCODINGS, grids, lists, numbers, strings, table};

    /// A spare column of lists keeps every row on the plain path.
    #[test]
    fn plain_blocks_of_a_table_are_read_as_their_rows_are() {
        let mut rng = Rng::with_seed(24);
        let (puzzles, solutions): (Vec<_>, Vec<_>) = pairs(1500).into_iter().unzip();
        let mut odd = |boards: &[String]| -> Vec<Option<String>> {
            let each = boards.iter().map(|board| match rng.u16(..600) {
                0 => None,
                1 => Some(board[1..].into()),
                2 => Some(format!("\"{}\"", &board[2..])),
                3 => Some(broken(board)),
                4 => Some("0".repeat(81)),
                5 => Some(format!("1.{}", "5".repeat(79))),
                _ => Some(board.clone()),
            });
            each.collect()
        };
        let whole: Vec<&str> = puzzles.iter().map(String::as_str).collect();
        let columns: [ArrayRef; 4] = [
            Arc::new(StringArray::from(odd(&puzzles))),
            Arc::new(LargeStringArray::from(odd(&puzzles))),
            Arc::new(StringViewArray::from(odd(&puzzles))),
            grids(&whole),
        ];
        let solutions: ArrayRef = Arc::new(StringArray::from(odd(&solutions)));
        let notes =
            strings((0..1500).map(|row| if row % 400 == 399 { whole[0] } else { "a note" }));
        let spare = lists(numbers::<Int8Type>(vec![0; 1500]), 1);
        for (puzzles, encoding) in columns.into_iter().zip(ENCODINGS) {
            let fast = [
                ("puzzle", puzzles),
                ("solution", solutions.clone()),
                ("by", notes.clone()),
            ];
            let plain = fast.clone().into_iter().chain([("spare", spare.clone())]);
            let [found, expected] = [table(fast.clone()), table(plain)].map(|table| {
                let (found, summary) =
                    findings(&Sieve::new(), Input::slice("t", &encoding.write(&table)));
                (
                    found,
                    summary.entries,
                    summary.with_solution,
                    summary.warnings,
                )
            });
            assert_eq!(format!("{found:?}"), format!("{expected:?}"));
            assert!(found.0.len() > 5 && found.1 == 1500);
        }
    }

    /// The pages of the two columns end at different rows.
    #[test]
    fn a_large_row_group_is_shared_out_and_written_back_whole() {
        let pairs = pairs(1000);
        let row = |n: usize| match n % 30_011 {
            0 => broken(&pairs[n % 1000].0),
            _ => pairs[n % 1000].0.clone(),
        };
        let ids = (0..150_000).map(|n| format!("{n}{}", "-a".repeat(15)));
        let rows = table([
            ("id", strings(ids)),
            ("puzzle", strings((0..150_000).map(row))),
        ]);
        let properties = WriterProperties::builder().set_dictionary_enabled(false);
        let mut writer =
            ArrowWriter::try_new(Vec::new(), rows.schema(), Some(properties.build())).unwrap();
        writer.write(&rows).unwrap();
        let scratch = Scratch::with("a.parquet", writer.into_inner().unwrap());
        let report = scratch.run("check a.parquet").exits(1);
        assert_eq!(
            report.rows("entry"),
            ["1", "30012", "60023", "90034", "120045"]
        );
        let [one, three] = [1, 3].map(|threads| {
            scratch.run(&format!("clean a.parquet -j {threads} -o b.parquet"));
            std::fs::read(scratch.path("b.parquet")).unwrap()
        });
        assert!(one == three);
        let kept = (0..150_000).filter(|n| n % 30_011 > 0);
        let expected = kept.map(|n| format!("{n}{},{}\n", "-a".repeat(15), row(n)));
        let expected = "id,puzzle\n".to_owned() + &expected.collect::<String>();
        assert!(scratch.run("clean b.parquet --columns id,puzzle").out == expected);
    }
}
