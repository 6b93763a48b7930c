//! Parquet in and out.

use std::sync::Arc;

use ::parquet::data_type::{ByteArray, ByteArrayType};
use ::parquet::file::reader::{FileReader, SerializedFileReader};
use ::parquet::file::writer::SerializedFileWriter;
use ::parquet::schema::parser::parse_message_type;
use sudoku_sieve::{Cleaning, Input, Sieve};

use crate::scratch::*;

/// A file of three string columns, in row groups of 700.
fn table(rows: &[[String; 3]]) -> Vec<u8> {
    let columns =
        ["id", "question", "answer"].map(|name| format!("required binary {name} (STRING);"));
    let schema =
        Arc::new(parse_message_type(&format!("message m {{ {} }}", columns.concat())).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    for rows in rows.chunks(700) {
        let mut group = file.next_row_group().unwrap();
        for index in 0..3 {
            let values: Vec<ByteArray> =
                rows.iter().map(|row| row[index].as_str().into()).collect();
            let mut column = group.next_column().unwrap().unwrap();
            column
                .typed::<ByteArrayType>()
                .write_batch(&values, None, None)
                .unwrap();
            column.close().unwrap();
        }
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}

/// The schema, and each row in words.
fn read(bytes: Vec<u8>) -> (::parquet::schema::types::Type, Vec<String>) {
    let file = SerializedFileReader::new(bytes::Bytes::from(bytes)).unwrap();
    let rows = file
        .get_row_iter(None)
        .unwrap()
        .map(|row| row.unwrap().to_string())
        .collect();
    (file.metadata().file_metadata().schema().clone(), rows)
}

#[test]
fn exactly_the_damaged_rows_are_reported_and_dropped_across_row_groups() {
    let is_damaged = |n: usize| n.is_multiple_of(97) || (700..1400).contains(&n);
    let row = |(n, (puzzle, solution)): (usize, (String, String))| {
        let damaged = [&puzzle[1..], BAD, "4.30E+78", "", GOOD][n % 5];
        [
            n.to_string(),
            if is_damaged(n) {
                damaged.into()
            } else {
                puzzle.clone()
            },
            solution,
        ]
    };
    let rows: Vec<_> = pairs(3000).into_iter().enumerate().map(row).collect();
    let scratch = Scratch::with("a.parquet", table(&rows));
    let expected: Vec<String> = (0..3000)
        .filter(|&n| is_damaged(n))
        .map(|n| (n + 1).to_string())
        .collect();
    assert_eq!(
        scratch.run("a.parquet -j3").exits(1).rows("entry"),
        expected
    );

    scratch
        .run("clean a.parquet -o kept.parquet --rejects dropped.parquet")
        .exits(0);
    for (name, damaged) in [("kept.parquet", false), ("dropped.parquet", true)] {
        let wanted: Vec<_> = (0..3000)
            .filter(|&n| is_damaged(n) == damaged)
            .map(|n| rows[n].clone())
            .collect();
        assert!(
            read(std::fs::read(scratch.path(name)).unwrap()) == read(table(&wanted)),
            "{name}"
        );
    }
}

#[test]
fn cleaning_keeps_the_schema_and_every_column() {
    for name in ["formats/strings.parquet", "formats/lists.parquet"] {
        let ((schema, mut rows), mut kept) = (read(sample(name)), Vec::new());
        Sieve::new()
            .clean(
                [Input::slice(name, &sample(name))],
                Cleaning::new(&mut kept),
            )
            .unwrap();
        rows.remove(1);
        assert_eq!(read(kept), (schema, rows));
    }
}

#[test]
fn a_cut_file_is_trouble_and_a_corrupt_one_never_panics_or_loses_a_row() {
    let sieve = Sieve::new().threads(1);
    for whole in [
        sample("formats/strings.parquet"),
        sample("formats/lists.parquet"),
    ] {
        for at in 0..whole.len() {
            assert!(
                !findings(&sieve, Input::slice("cut", &whole[..at]))
                    .1
                    .complete,
                "cut to {at}"
            );
            let mut flipped = whole.clone();
            flipped[at] ^= 1 << (at % 8);
            let (_, summary) = findings(&sieve, Input::slice("flipped", &flipped));
            assert!(!summary.complete || summary.entries == 3, "flipped at {at}");
            let cleaned = sieve.clean(
                [Input::slice("flipped", &flipped)],
                Cleaning::new(&mut Vec::new()),
            );
            assert!(
                cleaned
                    .ok()
                    .is_none_or(|totals| !totals.complete || totals.entries == 3),
                "flipped at {at}"
            );
        }
    }
}
