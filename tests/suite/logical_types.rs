//! Zones, categories, intervals and periods keep their meaning, wherever they stand in a column.

use std::sync::Arc;

use arrow_array::types::{Int8Type, Int64Type, IntervalMonthDayNano};
use arrow_array::{
    Array, ArrayRef, DictionaryArray, IntervalMonthDayNanoArray, RecordBatch, StructArray,
    TimestampMillisecondArray, TimestampSecondArray,
};
use arrow_schema::{Field, Schema};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowWriter, encode_arrow_schema};
use parquet::file::metadata::KeyValue;
use serde_json::{Value, json};

use crate::arrow_files::Encoding::{self, Parquet};
use crate::arrow_files::{lists, numbers, strings, table};
use crate::scratch::{GOOD, Scratch};

const ARROW: Encoding = Encoding::File(None);

fn beside_puzzles(values: ArrayRef) -> RecordBatch {
    table([("puzzle", strings(vec![GOOD; values.len()])), ("x", values)])
}

/// Takes a table from Arrow through Parquet, twice, and back.
fn through_parquet(input: &RecordBatch) -> (Scratch, RecordBatch) {
    let scratch = Scratch::with("a.arrow", ARROW.write(input));
    for step in [
        "a.arrow -o b.parquet",
        "b.parquet -o c.parquet",
        "c.parquet -o d.arrow",
    ] {
        scratch.run(&format!("clean {step}")).exits(0);
    }
    let output = ARROW.read(&scratch, "d.arrow");
    (scratch, output)
}

#[test]
fn seconds_that_pyarrow_stored_as_milliseconds_keep_their_zone() {
    let seconds = TimestampSecondArray::from(vec![7]).with_timezone("+09:00");
    let milliseconds = TimestampMillisecondArray::from(vec![7000]).with_timezone("+09:00");
    let hint = encode_arrow_schema(&beside_puzzles(Arc::new(seconds)).schema());
    let stored = beside_puzzles(Arc::new(milliseconds));
    let options = ArrowWriterOptions::new().with_skip_arrow_metadata(true);
    let mut writer =
        ArrowWriter::try_new_with_options(Vec::new(), stored.schema(), options).unwrap();
    writer.append_key_value_metadata(KeyValue::new(ARROW_SCHEMA_META_KEY.into(), hint));
    writer.write(&stored).unwrap();
    let scratch = Scratch::with("a.parquet", writer.into_inner().unwrap());
    scratch.run("clean a.parquet -o b.parquet").exits(0);
    assert_eq!(&Parquet.read(&scratch, "b.parquet")["x"], &stored["x"]);
}

#[test]
fn categories_within_lists_stay_categories() {
    let tags = (0..6000).map(|item| ["x-wing", "naked pair", "swordfish"][item / 2000]);
    let input = beside_puzzles(lists(
        Arc::new(DictionaryArray::<Int8Type>::from_iter(tags)),
        2,
    ));
    let (_, output) = through_parquet(&input);
    assert_eq!(&output["x"], &input["x"]);
}

#[test]
fn an_interval_within_a_struct_is_an_interval_in_every_format() {
    let taken: ArrayRef = Arc::new(IntervalMonthDayNanoArray::from(vec![
        IntervalMonthDayNano::new(14, 3, 500_000_000),
    ]));
    let input = beside_puzzles(Arc::new(
        StructArray::try_from(vec![("taken", taken)]).unwrap(),
    ));
    let (scratch, output) = through_parquet(&input);
    assert_eq!(&output["x"], &input["x"]);
    scratch
        .run("clean c.parquet --to jsonl")
        .prints(r#""x": {"taken":"P14M3DT0.5S"}"#);
}

#[test]
fn a_period_of_pandas_is_spelled_as_a_date_in_text() {
    for (length, count, text) in [
        ("Y-DEC", 54, "2024"),
        ("Q-DEC", 217, "2024Q2"),
        ("M", 650, "2024-03"),
        ("W-SUN", 2828, "2024-03-04"),
        ("D", 19786, "2024-03-04"),
        ("h", 25, "1970-01-02T01:00:00"),
    ] {
        let input = beside_puzzles(numbers::<Int64Type>([count]));
        let mut fields =
            Vec::from_iter(input.schema().fields().iter().map(|own| Field::clone(own)));
        let metadata = fields[1].metadata_mut();
        metadata.insert("ARROW:extension:name", "pandas.period");
        metadata.insert(
            "ARROW:extension:metadata",
            json!({"freq": length}).to_string(),
        );
        let input = RecordBatch::try_new(Schema::new(fields).into(), input.columns().to_vec());
        let scratch = Scratch::with("a.arrow", ARROW.write(&input.unwrap()));
        assert_eq!(scratch.run("clean a.arrow --to csv").rows("x"), [text]);
    }
}

#[test]
fn a_merge_still_tells_pandas_of_a_nullable_integer() {
    let column =
        json!({"name": "x", "field_name": "x", "pandas_type": "int64", "numpy_type": "Int64"});
    let description = json!({"index_columns": [], "columns": [column]}).to_string();
    let input = beside_puzzles(numbers::<Int64Type>([3]));
    let mut schema = Schema::clone(&input.schema());
    schema.metadata.insert("pandas", description);
    let scratch = Scratch::with(
        "a.arrow",
        ARROW.write(&input.with_schema(schema.into()).unwrap()),
    );
    scratch.write("b.txt", GOOD);
    scratch.run("clean a.arrow b.txt -o c.arrow").exits(0);
    let schema = ARROW.read(&scratch, "c.arrow").schema();
    let written: Value = serde_json::from_str(schema.metadata().get("pandas").unwrap()).unwrap();
    assert_eq!(written["columns"], json!([column]));
}
