//! A random table goes through any two conversions. Every name and value comes back.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int32Type, Int64Type,
    UInt64Type,
};
use arrow_array::{
    Array, ArrayRef, BinaryArray, BooleanArray, Decimal128Array, DictionaryArray, PrimitiveArray,
    RecordBatch, StringArray, StructArray,
};
use arrow_schema::{DataType, Field};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::arrow_files::{Encoding, ragged_lists, strings, table};
use crate::scratch::{Scratch, proper};

const FORMATS: [&str; 6] = ["csv", "tsv", "jsonl", "json", "parquet", "feather"];

const PROSE: [&str; 9] = [
    "plain",
    " outer spaces ",
    "two\nlines",
    "a\ttab",
    "cr\r\nlf",
    "\"quoted\", with a comma",
    "back\\slash",
    "数独 é",
    "007",
];
const RISKY: [&str; 6] = ["=1+1", "-x", "@home", "bell\u{7}", "\u{9b}31m", "plain"];

/// One value in five is null.
fn some<T>(rows: usize, rng: &mut Rng, mut value: impl FnMut(&mut Rng) -> T) -> Vec<Option<T>> {
    let values = (0..rows).map(|_| (rng.u8(..5) > 0).then(|| value(rng)));
    values.collect()
}

fn one_of<T: Copy>(rows: usize, rng: &mut Rng, choices: &[T]) -> Vec<Option<T>> {
    some(rows, rng, |rng| choices[rng.usize(..choices.len())])
}

fn primitive<T: arrow_array::ArrowPrimitiveType>(values: Vec<Option<T::Native>>) -> ArrayRef {
    Arc::new(PrimitiveArray::<T>::from_iter(values))
}

fn random_table(rows: usize, rng: &mut Rng) -> RecordBatch {
    let text = |values: Vec<Option<&str>>| -> ArrayRef { Arc::new(StringArray::from(values)) };
    let fraction = |rng: &mut Rng| (rng.f64() - 0.5) * 10f64.powi(rng.i32(-9..9));
    let extremes = [f64::INFINITY, f64::NEG_INFINITY, f64::NAN, -1e-5, 0.0];
    let blobs: [&[u8]; 3] = [b"text", b"\xff\x00", b"\x01"];
    let prices = Decimal128Array::from(some(rows, rng, |rng| rng.i128(-99_999..99_999)));
    let levels = one_of(rows, rng, &["easy", "hard"]);
    let lengths: Vec<usize> = (0..rows).map(|_| rng.usize(..4)).collect();
    let items = primitive::<Int64Type>(some(lengths.iter().sum(), rng, |rng| rng.i64(-9..999)));
    let members = [
        ("by", text(one_of(rows, rng, &PROSE))),
        (
            "at",
            primitive::<Int64Type>(some(rows, rng, |rng| rng.i64(..))),
        ),
    ];
    let members = members.map(|(name, array)| {
        let field = Field::new(name, array.data_type().clone(), true);
        (Arc::new(field), array)
    });
    let mut columns: Vec<(&str, ArrayRef)> = vec![
        ("puzzle", strings(proper().iter().cycle().take(rows))),
        (
            "truth",
            Arc::new(BooleanArray::from(some(rows, rng, Rng::bool))),
        ),
        (
            "small",
            primitive::<Int8Type>(some(rows, rng, |rng| rng.i8(..))),
        ),
        (
            "long",
            primitive::<Int64Type>(some(rows, rng, |rng| rng.i64(..))),
        ),
        (
            "huge",
            primitive::<UInt64Type>(some(rows, rng, |rng| rng.u64(..))),
        ),
        (
            "fraction",
            primitive::<Float64Type>(some(rows, rng, fraction)),
        ),
        (
            "single",
            primitive::<Float32Type>(one_of(rows, rng, &[0.1, -2.0, 3e10])),
        ),
        (
            "extreme",
            primitive::<Float64Type>(one_of(rows, rng, &extremes)),
        ),
        ("prose", text(one_of(rows, rng, &PROSE))),
        ("risky", text(one_of(rows, rng, &RISKY))),
        (
            "blob",
            Arc::new(BinaryArray::from(one_of(rows, rng, &blobs))),
        ),
        (
            "day",
            primitive::<Date32Type>(some(rows, rng, |rng| rng.i32(0..31))),
        ),
        (
            "price",
            Arc::new(prices.with_precision_and_scale(9, 2).unwrap()),
        ),
        (
            "level",
            Arc::new(DictionaryArray::<Int32Type>::from_iter(levels)),
        ),
        ("scores", ragged_lists(items, lengths)),
        ("source", Arc::new(StructArray::from(members.to_vec()))),
    ];
    rng.shuffle(&mut columns);
    table(columns)
}

/// JSON has no infinities, so they are text.
fn float(number: f64) -> Value {
    match number.is_infinite() {
        true => json!(number.to_string().replace("inf", "Infinity")),
        false => json!(number),
    }
}

fn value_of(array: &dyn Array, row: usize) -> Value {
    if array.is_null(row) {
        return Value::Null;
    }
    match array.data_type() {
        DataType::Boolean => json!(array.as_boolean().value(row)),
        DataType::Int8 => json!(array.as_primitive::<Int8Type>().value(row)),
        DataType::Int64 => json!(array.as_primitive::<Int64Type>().value(row)),
        DataType::UInt64 => json!(array.as_primitive::<UInt64Type>().value(row)),
        DataType::Float32 => {
            let shortest = array.as_primitive::<Float32Type>().value(row).to_string();
            float(shortest.parse().unwrap())
        }
        DataType::Float64 => float(array.as_primitive::<Float64Type>().value(row)),
        DataType::Decimal128(..) => {
            float(array.as_primitive::<Decimal128Type>().value(row) as f64 / 100.0)
        }
        DataType::Date32 => {
            let day = 1 + array.as_primitive::<Date32Type>().value(row);
            json!(format!("1970-01-{day:02}"))
        }
        DataType::Utf8 => json!(array.as_string::<i32>().value(row)),
        DataType::Binary => match array.as_binary::<i32>().value(row) {
            b"\xff\x00" => json!("ff00"),
            text => json!(str::from_utf8(text).unwrap()),
        },
        DataType::Dictionary(..) => {
            let categories = array.as_any_dictionary();
            value_of(categories.values(), categories.normalized_keys()[row])
        }
        DataType::List(_) => values_of(&array.as_list::<i32>().value(row)).into(),
        DataType::Struct(fields) => {
            let members = fields.iter().zip(array.as_struct().columns());
            let members = members.map(|(field, own)| (field.name().clone(), value_of(own, row)));
            Value::Object(members.collect())
        }
        other => panic!("no column should have become {other}"),
    }
}

fn values_of(array: &ArrayRef) -> Vec<Value> {
    (0..array.len()).map(|row| value_of(array, row)).collect()
}

fn read_binary(scratch: &Scratch, name: &str) -> RecordBatch {
    match name.ends_with("parquet") {
        true => Encoding::Parquet.read(scratch, name),
        false => Encoding::File(None).read(scratch, name),
    }
}

/// The names and the values of a file's columns, by other readers than ours.
fn read_columns(scratch: &Scratch, name: &str) -> Vec<(String, Vec<Value>)> {
    let records: Vec<Value> = match name.rsplit('.').next().unwrap() {
        "csv" => return read_csv(&scratch.read(name), b','),
        "tsv" => return read_csv(&scratch.read(name), b'\t'),
        "jsonl" => scratch
            .read(name)
            .lines()
            .map(|line| line.parse().unwrap())
            .collect(),
        "json" => serde_json::from_str(&scratch.read(name)).unwrap(),
        _ => return columns_of(&read_binary(scratch, name)),
    };
    let mut keys = Vec::from_iter(records[0].as_object().unwrap().keys());
    keys.sort_by_cached_key(|key| scratch.read(name).find(&format!("\"{key}\": ")));
    let values = |key: &str| records.iter().map(|record| record[key].clone()).collect();
    keys.into_iter()
        .map(|key| (key.clone(), values(key)))
        .collect()
}

/// As a spreadsheet shows it, without the marks against formulas.
fn read_csv(text: &str, delimiter: u8) -> Vec<(String, Vec<Value>)> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    let mut columns = Vec::from_iter(
        reader
            .headers()
            .unwrap()
            .iter()
            .map(|name| (name.to_owned(), Vec::new())),
    );
    for row in reader.records() {
        for ((_, values), text) in columns.iter_mut().zip(&row.unwrap()) {
            assert!(!text.starts_with(['=', '@']));
            values.push(json!(text.strip_prefix('\'').unwrap_or(text)));
        }
    }
    columns
}

fn columns_of(table: &RecordBatch) -> Vec<(String, Vec<Value>)> {
    let columns = table.schema_ref().fields().iter().zip(table.columns());
    columns
        .map(|(field, array)| (field.name().clone(), values_of(array)))
        .collect()
}

/// serde_json may misread a fraction's last bit, so fractions are compared to 15 digits.
fn is_same(before: &Value, after: &Value) -> bool {
    match (before.as_f64(), after.as_f64()) {
        (Some(left), Some(right)) if before.is_f64() => (left - right).abs() <= left.abs() * 1e-15,
        _ => before == after,
    }
}

/// A value that has become text is known by its spelling.
fn is_spelling_of(before: &Value, after: &Value) -> bool {
    match (before, after.as_str().unwrap_or_default()) {
        (Value::Null, text) => text.is_empty(),
        (Value::String(own), text) => own == text,
        (_, text) => text.parse().is_ok_and(|parsed| is_same(before, &parsed)),
    }
}

fn convert(scratch: &Scratch, from: &str, name: &str) {
    let ran = scratch.run(&format!("clean {from} -q -o {name}"));
    assert_eq!(ran.exits(0).err, "");
}

#[test]
fn every_name_and_value_comes_back_through_any_two_formats() {
    let mut rng = Rng::with_seed(18);
    for first in FORMATS {
        for second in FORMATS {
            let original = random_table(rng.usize(1..120), &mut rng);
            let encoding = [Encoding::Parquet, Encoding::Stream][rng.usize(..2)];
            let scratch = Scratch::with("original", encoding.write(&original));
            let (middle, last) = (format!("middle.{first}"), format!("last.{second}"));
            convert(&scratch, "original", &middle);
            convert(&scratch, &middle, &last);
            let (expected, found) = (columns_of(&original), read_columns(&scratch, &last));
            let case = format!("through {first} and {second}");
            assert_eq!(found.len(), expected.len(), "{case}");
            for ((name, values), (found_name, found)) in expected.iter().zip(&found) {
                assert_eq!((name, values.len()), (found_name, found.len()), "{case}");
                // JSON has infinities as text, and a column of one type then has only text.
                let is_text = first.ends_with("sv") || second.ends_with("sv");
                for (before, after) in values.iter().zip(found) {
                    let is_spelled =
                        (is_text || name == "extreme") && is_spelling_of(before, after);
                    assert!(
                        is_spelled || is_same(before, after),
                        "{name}: {before} became {after} {case}"
                    );
                }
            }
        }
    }
}

#[test]
fn types_are_kept_between_arrow_and_parquet() {
    let original = random_table(1500, &mut Rng::with_seed(1));
    let scratch = Scratch::with("original", Encoding::Stream.write(&original));
    convert(&scratch, "original", "middle.parquet");
    convert(&scratch, "middle.parquet", "last.feather");
    let last = read_binary(&scratch, "last.feather");
    assert_eq!(last.schema_ref().fields(), original.schema_ref().fields());
    assert_eq!(columns_of(&last), columns_of(&original));
}

#[test]
fn a_column_that_first_appears_in_the_last_row_is_kept() {
    let mut rows = Vec::from_iter(
        proper()
            .iter()
            .cycle()
            .take(9000)
            .map(|puzzle| json!({"puzzle": puzzle}).to_string()),
    );
    rows.push(json!({"puzzle": proper()[0], "late": 7}).to_string());
    let scratch = Scratch::new();
    for format in ["csv", "parquet", "feather"] {
        let name = format!("out.{format}");
        scratch
            .pipe(&format!("clean -j 3 -o {name}"), rows.join("\n"))
            .exits(0);
        let (column, values) = read_columns(&scratch, &name).remove(1);
        assert_eq!((&*column, values.len()), ("late", 9001));
        assert!(values[9000] == 7 || values[9000] == "7", "{format}");
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let original = random_table(9000, &mut Rng::with_seed(2));
    let scratch = Scratch::with("original", Encoding::Parquet.write(&original));
    convert(&scratch, "original", "rows.jsonl");
    for from in ["original", "rows.jsonl"] {
        for format in FORMATS {
            let name = format!("out.{format}");
            let [one, several] = [1, 3].map(|threads| {
                convert(&scratch, &format!("{from} -j {threads}"), &name);
                std::fs::read(scratch.path(&name)).unwrap()
            });
            assert!(one == several, "{from} to {format}");
        }
    }
}
