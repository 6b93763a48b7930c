//! Parquet and Arrow IPC, in and out.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Float16Type, Float64Type, Int8Type, Int32Type, Int64Type, UInt8Type, UInt32Type,
};
use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, Decimal128Array, DictionaryArray, FixedSizeBinaryArray,
    Int8Array, RecordBatch, StringArray, StringViewArray, StructArray,
};
use arrow_schema::{Field, Schema};
use arrow_select::filter::filter_record_batch;
use serde_json::json;
use sudoku_sieve::{Cleaning, Input, Sieve};

use crate::arrow_files::Encoding::Parquet;
use crate::arrow_files::*;
use crate::scratch::*;

const MIXED: [&str; 3] = [GOOD, BAD, GOOD];
const FILE: Encoding = Encoding::File(None);

fn parquet_with<const N: usize>(columns: [(&str, ArrayRef); N]) -> Scratch {
    Scratch::with("a.parquet", Parquet.write(&table(columns)))
}

/// Cleans `a.parquet`, and reads the result.
fn cleaned(scratch: &Scratch, flags: &str) -> RecordBatch {
    scratch
        .run(&format!("clean a.parquet -o b.parquet {flags}"))
        .exits(0);
    Parquet.read(scratch, "b.parquet")
}

/// Makes a column of boards.
type Form = fn(&[&str]) -> ArrayRef;

const FORMS: [Form; 9] = [
    |boards| strings(boards),
    |boards| Arc::new(StringViewArray::from_iter_values(boards)),
    |boards| Arc::new(BinaryArray::from_iter_values(boards)),
    |boards| {
        Arc::new(
            boards
                .iter()
                .copied()
                .collect::<DictionaryArray<Int8Type>>(),
        )
    },
    |boards| lists(numbers::<Float16Type>(digits(boards)), 81),
    |boards| {
        lists(
            numbers::<UInt8Type>(digits(boards).iter().map(|digit| digit + 1)),
            81,
        )
    },
    |boards| lists(strings(boards.iter().flat_map(|board| rows_of(board))), 9),
    |boards| Arc::new(StructArray::try_from(vec![("grid", grids(boards))]).unwrap()),
    grids,
];

fn rows_of(board: &str) -> impl Iterator<Item = &str> {
    (0..9).map(|row| &board[9 * row..9 * row + 9])
}

#[test]
fn exactly_the_damaged_rows_are_reported_and_dropped_across_groups() {
    let mut puzzles = Vec::new();
    let mut solutions = Vec::new();
    let mut is_damaged = Vec::new();
    for (row, (puzzle, solution)) in pairs(3000).into_iter().enumerate() {
        let damage = [
            Some(&puzzle[1..]),
            Some(BAD),
            Some("4.30E+78"),
            None,
            Some(GOOD),
        ][row % 5];
        is_damaged.push(row.is_multiple_of(97) || row / GROUP_ROWS == 1);
        puzzles.push(if is_damaged[row] {
            damage.map(String::from)
        } else {
            Some(puzzle)
        });
        solutions.push(solution);
    }
    let whole = table([
        ("id", numbers::<Int64Type>(0..3000)),
        ("question", Arc::new(StringArray::from(puzzles))),
        ("answer", strings(solutions)),
    ]);
    let entries = (1..=3000).filter(|entry| is_damaged[entry - 1]);
    let entries: Vec<String> = entries.map(|entry: usize| entry.to_string()).collect();
    for encoding in ENCODINGS {
        let scratch = Scratch::with("a", encoding.write(&whole));
        assert_eq!(scratch.run("a -j3").exits(1).rows("entry"), entries);
        scratch
            .run("clean a -j3 -o kept --rejects dropped")
            .exits(0);
        for (name, wanted) in [("kept", false), ("dropped", true)] {
            let mask: BooleanArray = is_damaged.iter().map(|&own| Some(own == wanted)).collect();
            let expected = filter_record_batch(&whole, &mask).unwrap();
            assert!(
                encoding.read(&scratch, name) == expected,
                "{encoding:?} {name}"
            );
        }
        scratch.run("clean a -j1 -o again").exits(0);
        let [kept, again] =
            ["kept", "again"].map(|name| std::fs::read(scratch.path(name)).unwrap());
        assert!(kept == again, "{encoding:?} depends on the threads");
    }
}

#[test]
fn boards_of_every_type_are_checked_and_rewritten_in_that_type() {
    let lines = Scratch::with("a.csv", format!("puzzle,solution\n{GOOD},{SOLVED}\n"));
    let moved = lines.run("clean a.csv --minlex --blank 0").exits(0);
    let puzzle = &moved.rows("puzzle")[0];
    let solution = &moved.rows("solution")[0];
    for (number, form) in FORMS.into_iter().enumerate() {
        let input = table([("a", form(&MIXED)), ("b", form(&[SOLVED; 3]))]);
        // The old categories would not fit the new boards.
        let is_categories = matches!(
            input["a"].data_type(),
            arrow_schema::DataType::Dictionary(..)
        );
        let new = |board: &str| {
            if is_categories {
                strings([board; 2])
            } else {
                form(&[board; 2])
            }
        };
        let expected = table([("a", new(puzzle)), ("b", new(solution))]);
        for encoding in [Parquet, FILE] {
            let scratch = Scratch::with("a", encoding.write(&input));
            let report = scratch.run("a").exits(1).rows("entry problem");
            assert_eq!(report, ["2 repeated_digit"], "form {number}");
            scratch.run("clean a --minlex --blank 0 -o b").exits(0);
            assert_eq!(encoding.read(&scratch, "b"), expected, "form {number}");
        }
    }
}

#[test]
fn a_board_may_have_a_column_for_each_cell() {
    let mut columns = vec![("id".to_owned(), numbers::<Int8Type>(0..3))];
    for (cell, &digit) in digits(&[GOOD, SOLVED]).iter().enumerate() {
        let wrong = if cell == 161 { 1 } else { digit };
        columns.push((
            format!("c{cell}"),
            numbers::<Int8Type>([digit, wrong, digit]),
        ));
    }
    let scratch = Scratch::with("a.parquet", Parquet.write(&table(columns)));
    assert_eq!(
        scratch.run("a.parquet").exits(1).rows("entry problem"),
        ["2 bad_solution"]
    );
    assert_eq!(cleaned(&scratch, "--minlex").num_columns(), 163);
    scratch.run("b.parquet --require-solutions").exits(0);
}

#[test]
fn rows_of_eight_and_ten_cells_are_a_wrong_length() {
    let lengths = [8, 10, 9, 9, 9, 9, 9, 9, 9];
    let of_numbers = ragged_lists(numbers::<Int8Type>(digits(&[GOOD])), lengths);
    let of_text = strings(
        [&GOOD[..8], &GOOD[8..18]]
            .into_iter()
            .chain(rows_of(GOOD).skip(2)),
    );
    for rows in [of_numbers, of_text] {
        let scratch = parquet_with([("puzzle", lists(rows, 9))]);
        assert_eq!(
            scratch.run("a.parquet").exits(1).rows("problem"),
            ["wrong_length"]
        );
    }
}

#[test]
fn an_empty_data_page_does_not_end_its_column() {
    // pyarrow wrote these 20 rows with `data_page_size=100, write_batch_size=10`.
    let scratch = Scratch::with("a.parquet", include_bytes!("empty_page.parquet"));
    scratch.run("a.parquet --summary s.json").exits(0);
    assert_eq!(scratch.json("s.json")["entries"], 20);
}

#[test]
fn a_footer_may_leave_the_total_of_rows_at_zero() {
    let mut file = Parquet.write(&table([("puzzle", strings([GOOD, BAD, GOOD]))]));
    // In Thrift's compact form: the next field, a 64-bit 3, and then the list of row groups.
    let total = memchr::memmem::rfind(&file, b"\x16\x06\x19\x1c\x19").unwrap();
    file[total + 1] = 0;
    Scratch::with("a", file)
        .run("a")
        .exits(1)
        .says("3 entries: 2 valid");
}

#[test]
fn a_large_row_group_of_lists_is_shared_out_without_losing_a_row() {
    use parquet::file::properties::WriterProperties;
    let boards = Vec::from_iter((0..12_000).map(|row| if row % 997 == 0 { BAD } else { GOOD }));
    let flat = lists(numbers::<UInt8Type>(digits(&boards)), 81);
    let table = table([
        ("puzzle", flat),
        ("again", grids(&boards)),
        ("id", numbers::<UInt8Type>((0..12_000).map(|row| row % 251))),
    ]);
    let properties = WriterProperties::builder()
        .set_write_batch_size(700)
        .set_data_page_size_limit(20_000)
        .build();
    let mut writer =
        parquet::arrow::ArrowWriter::try_new(Vec::new(), table.schema(), Some(properties)).unwrap();
    writer.write(&table).unwrap();
    let scratch = Scratch::with("a.parquet", writer.into_inner().unwrap());
    let expected = (0..12_000)
        .filter(|row| row % 997 != 0)
        .map(|row| format!("{} {}", row + 1, row % 251));
    let ran = scratch
        .run("clean a.parquet -j 3 --columns entry,id,again")
        .exits(0);
    assert_eq!(ran.rows("entry id"), Vec::from_iter(expected));
}

#[test]
fn an_empty_part_is_passed_over_and_folders_become_columns() {
    let part = table([("puzzle", strings(MIXED))]);
    let scratch = Scratch::with("d/level=a/0.parquet", Parquet.write(&part.slice(0, 0)));
    scratch.write("d/level=a/1.parquet", Parquet.write(&part));
    scratch.write("d/level=b/0.parquet", Parquet.write(&part.slice(0, 2)));
    scratch.write("d/_metadata", Parquet.write(&part.slice(0, 0)));
    scratch.write("d/_SUCCESS", "");
    scratch.run("clean d -o b.parquet").exits(0).says("no rows");
    assert_eq!(
        texts(&Parquet.read(&scratch, "b.parquet"), "level"),
        ["a", "a", "b"]
    );
    let converted = scratch.run("clean d --columns puzzle,level").exits(0);
    assert_eq!(converted.rows("level"), ["a", "a", "b"]);
}

#[test]
fn a_range_index_of_pandas_becomes_a_column() {
    let range = json!({"kind": "range", "name": "id", "start": 101, "stop": 107, "step": 2});
    let description = json!({"index_columns": [range], "columns": []});
    let mut input = table([("puzzle", strings(MIXED))]);
    input
        .schema_metadata_mut()
        .insert("pandas", description.to_string());
    for encoding in ENCODINGS {
        let scratch = Scratch::with("a", encoding.write(&input));
        scratch.run("clean a -o b").exits(0);
        let output = encoding.read(&scratch, "b");
        assert_eq!(&output["id"], &numbers::<Int64Type>([101, 105]));
        let description = output.schema().metadata().get("pandas").unwrap().clone();
        assert!(
            description.contains(r#""index_columns":["id"]"#),
            "{description}"
        );
    }
}

/// Three rows, whose levels are the last category, the last again, and the first.
fn with_levels(categories: [&str; 2], is_ordered: bool) -> RecordBatch {
    let levels: ArrayRef = Arc::new(DictionaryArray::new(
        Int8Array::from(vec![1, 1, 0]),
        strings(categories),
    ));
    let puzzles = strings(MIXED);
    let schema = Schema::new(vec![
        Field::new("puzzle", puzzles.data_type().clone(), true),
        Field::new("level", levels.data_type().clone(), true).with_dict_is_ordered(is_ordered),
    ]);
    RecordBatch::try_new(Arc::new(schema), vec![puzzles, levels]).unwrap()
}

#[test]
fn an_order_of_categories_is_kept() {
    let scratch = Scratch::with("a.arrow", FILE.write(&with_levels(["easy", "hard"], true)));
    for (name, encoding) in [("b.arrow", FILE), ("b.parquet", Parquet)] {
        scratch
            .run(&format!("clean a.arrow -o {name} --strict"))
            .exits(0);
        let output = encoding.read(&scratch, name);
        assert_eq!(output.schema().field(1).dict_is_ordered(), Some(true));
        assert_eq!(
            output["level"].as_any_dictionary().values(),
            &strings(["easy", "hard"])
        );
    }

    scratch.write("c.arrow", FILE.write(&with_levels(["hard", "easy"], true)));
    scratch
        .run("clean a.arrow c.arrow -o d.arrow")
        .exits(2)
        .says("order");
}

#[test]
fn the_categories_of_several_files_are_joined() {
    let scratch = Scratch::with("a", FILE.write(&with_levels(["x", "y"], false)));
    scratch.write("b", FILE.write(&with_levels(["z", "x"], false)));
    scratch.run("clean a b -o c").exits(0);
    let converted = scratch.run("clean c --columns level").exits(0);
    assert_eq!(converted.rows("level"), ["y", "x", "x", "z"]);
}

#[test]
fn joined_categories_are_one_dictionary_that_never_grows() {
    let scratch = Scratch::with("a", FILE.write(&with_levels(["x", "y"], false)));
    scratch.write("b", FILE.write(&with_levels(["z", "x"], false)));
    scratch.run("clean a b -o c").exits(0);
    let bytes = std::fs::read(scratch.path("c")).unwrap();
    // The footer is followed by its length and the six bytes of `ARROW1`.
    let (rest, tail) = bytes.split_at(bytes.len() - 10);
    let length = u32::from_le_bytes(tail[..4].try_into().unwrap()) as usize;
    let footer = arrow_ipc::root_as_footer(&rest[rest.len() - length..]).unwrap();
    assert_eq!(footer.dictionaries().unwrap().len(), 1);
}

#[test]
fn pandas_is_not_told_that_an_added_name_is_a_number() {
    let names = json!({"name": null, "pandas_type": "int64", "numpy_type": "int64"});
    let description = json!({"index_columns": [], "column_indexes": [names], "columns": [{"name": "0", "field_name": "0"}]});
    let mut input = table([("0", strings([GOOD]))]);
    let metadata = input.schema_metadata_mut();
    metadata.insert("pandas", description.to_string());
    let scratch = Scratch::with("a.parquet", Parquet.write(&input));
    for (flags, are_numbers) in [("", true), ("--solve", false)] {
        let schema = cleaned(&scratch, flags).schema();
        let description = schema.metadata().get("pandas").unwrap();
        assert_eq!(description.contains("int64"), are_numbers, "{description}");
    }
}

#[test]
fn an_int96_time_after_2262_does_not_wrap_round() {
    use parquet::data_type::{ByteArrayType, Int96, Int96Type};
    use parquet::file::writer::SerializedFileWriter;

    const JULIAN_DAY_OF_YEAR_9000: u32 = 5_008_243;
    let schema = "message table { required binary puzzle (STRING); required int96 at; }";
    let schema = parquet::schema::parser::parse_message_type(schema).unwrap();
    let mut file = SerializedFileWriter::new(Vec::new(), schema.into(), Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut puzzles = group.next_column().unwrap().unwrap();
    let values = puzzles.typed::<ByteArrayType>();
    values.write_batch(&[GOOD.into()], None, None).unwrap();
    puzzles.close().unwrap();
    let mut times = group.next_column().unwrap().unwrap();
    let time = Int96::from(vec![0, 0, JULIAN_DAY_OF_YEAR_9000]);
    let values = times.typed::<Int96Type>();
    values.write_batch(&[time], None, None).unwrap();
    times.close().unwrap();
    group.close().unwrap();
    let scratch = Scratch::with("a.parquet", file.into_inner().unwrap());
    scratch
        .run("clean a.parquet --columns at")
        .prints("9000-01-01");
}

#[test]
fn unlike_whole_numbers_are_joined_in_a_type_that_holds_both() {
    let scratch = parquet_with([
        ("puzzle", strings([GOOD])),
        ("n", numbers::<Int32Type>([1])),
    ]);
    let other = table([
        ("puzzle", strings([GOOD])),
        ("n", numbers::<UInt32Type>([1 << 31])),
    ]);
    scratch.write("b.parquet", Parquet.write(&other));
    scratch
        .run("clean a.parquet b.parquet -o c.parquet")
        .exits(0);
    let joined = Parquet.read(&scratch, "c.parquet");
    assert_eq!(&joined["n"], &numbers::<Int64Type>([1, 1 << 31]));
}

#[test]
fn a_json_column_stays_json_and_an_interval_keeps_its_months() {
    let three_months = [3, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0];
    let waits = FixedSizeBinaryArray::try_from_iter([three_months; 2].into_iter()).unwrap();
    let puzzles = [json!(GOOD).to_string(), json!(digits(&[GOOD])).to_string()];
    let input = table([("puzzle", strings(puzzles)), ("wait", Arc::new(waits))]);
    let columns =
        "optional binary puzzle (JSON); optional fixed_len_byte_array(12) wait (INTERVAL);";
    let scratch = Scratch::with("a.parquet", declared_parquet(&input, columns));
    let output = cleaned(&scratch, "--minlex");
    let values = texts(&output, "puzzle")
        .into_iter()
        .map(serde_json::from_str);
    let values: Vec<serde_json::Value> = values.map(Result::unwrap).collect();
    assert!(values[0].is_string() && values[1].is_array(), "{values:?}");
    assert_eq!(output["wait"].data_type().to_string(), "Interval(DayTime)");
    let bytes = std::fs::read(scratch.path("b.parquet")).unwrap();
    assert!(bytes.windows(12).any(|window| window == three_months));
    scratch.run("b.parquet").exits(0);
}

#[test]
fn csv_has_lists_as_json() {
    let tags = lists(strings(["daily", "kids"]), 2);
    let scratch = parquet_with([("puzzle", strings([GOOD])), ("tags", tags)]);
    let converted = scratch.run("clean a.parquet --to csv").exits(0);
    assert_eq!(converted.rows("tags"), [r#"["daily","kids"]"#]);
}

#[test]
fn csv_has_dates_and_decimals_as_they_read() {
    let price = Decimal128Array::from(vec![125]).with_precision_and_scale(5, 2);
    let scratch = parquet_with([
        ("day", numbers::<Date32Type>([19724])),
        ("puzzle", strings([GOOD])),
        ("price", Arc::new(price.unwrap())),
    ]);
    let converted = scratch.run("clean a.parquet --to csv").exits(0);
    assert_eq!(converted.rows("day price"), ["2024-01-02 1.25"]);
}

#[test]
fn boards_in_other_columns_are_accounted_for() {
    let scratch = parquet_with([("puzzle", strings([GOOD])), ("guess", grids(&[BAD]))]);
    scratch
        .run("a.parquet --summary s.json --puzzle-column puzzle")
        .exits(0)
        .says("guess");
    scratch.run("a.parquet").exits(2).says("guess");
    assert_eq!(scratch.json("s.json")["unchecked"], 1);
    let remarks = (0..3000).map(|row| if row == 2999 { BAD } else { "none" });
    let unnamed = parquet_with([("a", strings([GOOD; 3000])), ("b", strings(remarks))]);
    unnamed.run("a.parquet").exits(2);
}

#[test]
fn a_solution_among_words_moves_with_its_puzzle() {
    let remark = format!(
        "After a long while of thinking about it, we found that the answer has to be {SOLVED}, surely."
    );
    let scratch = parquet_with([("puzzle", strings([GOOD])), ("remark", strings([&remark]))]);
    let output = cleaned(&scratch, "--minlex");
    let moved = texts(&output, "remark")[0];
    assert!(moved != remark && moved.ends_with(", surely."), "{moved}");
    scratch.run("b.parquet --require-solutions").exits(0);
}

#[test]
fn solutions_and_ratings_are_added_once() {
    let with_gap = table([
        ("puzzle", strings([GOOD])),
        ("solution", Arc::new(StringArray::new_null(1))),
    ]);
    for input in [with_gap.project(&[0]).unwrap(), with_gap] {
        for encoding in ENCODINGS {
            let scratch = Scratch::with("a", encoding.write(&input));
            scratch.run("clean a --solve --rate -o b").exits(0);
            scratch.run("clean b --solve --rate -o c").exits(0);
            let output = encoding.read(&scratch, "b");
            assert_eq!(output.num_columns(), 5);
            assert_eq!(texts(&output, "solution"), [SOLVED]);
            assert_eq!(texts(&output, "se_level"), ["easy"]);
            assert!(output["se_rating"].as_primitive::<Float64Type>().value(0) < 1.5);
            assert_eq!(encoding.read(&scratch, "c"), output);
        }
    }
}

#[test]
fn text_is_converted_to_parquet_with_numbers_as_numbers() {
    let scratch = Scratch::with("a.txt", GOOD);
    scratch
        .run("clean a.txt --to parquet --columns puzzle,clues -o b.parquet")
        .exits(0);
    let expected = table([
        ("puzzle", strings([GOOD])),
        ("clues", numbers::<Int64Type>([30])),
    ]);
    assert_eq!(Parquet.read(&scratch, "b.parquet"), expected);
}

#[test]
fn the_text_of_a_dropped_row_is_not_written_with_the_views_of_others() {
    let views: ArrayRef = Arc::new(StringViewArray::from_iter_values(MIXED));
    let scratch = Scratch::with("a", FILE.write(&table([("puzzle", views)])));
    scratch.run("clean a -o b").exits(0);
    let bytes = std::fs::read(scratch.path("b")).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains(BAD));
}

#[test]
fn one_large_batch_is_read_in_pieces_without_changing_a_value() {
    const ROWS: usize = 30_000;
    let boards: Vec<&str> = (0..ROWS).map(|row| MIXED[row % 3]).collect();
    let flags: BooleanArray = (0..ROWS)
        .map(|row| (row % 5 > 0).then_some(row % 7 > 3))
        .collect();
    let whole = table([
        ("id", numbers::<Int64Type>(0..ROWS)),
        ("puzzle", grids(&boards)),
        ("flag", Arc::new(flags)),
        ("answer", strings(vec![SOLVED; ROWS])),
    ]);
    let scratch = Scratch::with("a", Encoding::Stream.write_in_batches(&whole, ROWS));
    assert_eq!(scratch.run("a").exits(1).rows("entry").len(), ROWS / 3);
    scratch.run("clean a -o b").exits(0);
    let kept: BooleanArray = boards.iter().map(|&board| Some(board == GOOD)).collect();
    assert!(Encoding::Stream.read(&scratch, "b") == filter_record_batch(&whole, &kept).unwrap());
}

#[test]
fn files_joined_end_to_end_are_trouble() {
    for encoding in ENCODINGS {
        let parts =
            [BAD, GOOD].map(|puzzle| encoding.write(&table([("puzzle", strings([puzzle]))])));
        Scratch::with("a", parts.concat())
            .run("a")
            .exits(2)
            .says("end to end");
    }
}

#[test]
fn a_cut_file_is_trouble_and_a_corrupt_one_never_panics_or_loses_a_row() {
    let sieve = Sieve::new().threads(1);
    for whole in [
        sample("formats/strings.parquet"),
        sample("formats/lists.parquet"),
        sample("formats/table.arrow"),
        Encoding::Stream.write(&with_levels(["easy", "hard"], true)),
    ] {
        // Without its first bytes a file is of no known format, and is read as text.
        for at in 8..whole.len() {
            let (_, summary) = findings(&sieve, Input::slice("cut", &whole[..at]));
            assert!(!summary.complete, "cut to {at}");
            let mut flipped = whole.clone();
            flipped[at] ^= 1 << (at % 8);
            let input = Input::slice("flipped", &flipped);
            if let Ok(summary) = sieve.clean([input], Cleaning::new(&mut Vec::new())) {
                assert!(!summary.complete || summary.entries == 3, "flipped at {at}");
            }
        }
    }
}

#[test]
fn a_stream_of_the_oldest_kind_is_read_and_one_without_its_end_is_named() {
    use arrow_ipc::writer::{IpcWriteOptions, StreamWriter};

    let batch = table([("puzzle", strings([GOOD, BAD]))]);
    let options = IpcWriteOptions::try_new(8, true, arrow_ipc::MetadataVersion::V4).unwrap();
    let mut writer =
        StreamWriter::try_new_with_options(Vec::new(), &batch.schema(), options).unwrap();
    writer.write(&batch).unwrap();
    let scratch = Scratch::with("old.arrow", writer.into_inner().unwrap());
    assert_eq!(scratch.run("check old.arrow").rows("entry"), ["2"]);
    let stream = Encoding::Stream.write(&batch);
    scratch.write("open.arrow", &stream[..stream.len() - 8]);
    scratch
        .run("check open.arrow")
        .exits(2)
        .says("without an end mark");
}

#[test]
fn a_deep_schema_is_refused_by_its_limit() {
    // In Thrift: a list of 5,000 optional groups named `a`, each with one child.
    let group = b"\x35\x02\x18\x01a\x15\x02\x00".repeat(5000);
    let footer = [b"\x15\x02\x19\xfc\x88\x27", &group[..], b"\x00"].concat();
    let length = (footer.len() as u32).to_le_bytes();
    let scratch = Scratch::with(
        "a.parquet",
        [b"PAR1", &footer[..], &length, b"PAR1"].concat(),
    );
    scratch.run("check a.parquet").exits(2).says("limit of 128");
}

#[cfg(all(feature = "arrow", feature = "parquet"))]
#[test]
fn an_uncompressed_arrow_column_may_have_81_bytes_a_value() {
    use crate::arrow_files::{Encoding, table};

    let boards = [GOOD, crate::scratch::BAD].map(str::as_bytes);
    let column = arrow_array::FixedSizeBinaryArray::try_from_iter(boards.into_iter()).unwrap();
    let file = Encoding::Stream.write(&table([("puzzle", std::sync::Arc::new(column) as _)]));
    let ran = Scratch::with("a", file).run("check a");
    assert_eq!(ran.rows("entry problem"), ["2 repeated_digit"]);
}

#[test]
fn a_broken_board_is_found_among_prose_and_many_numbers() {
    use arrow_array::{Float64Array, Int32Array};

    let cells = format!(
        "{:.<81}",
        "55.9.2.9.4.6.9.8.9..........9.........9.........9..........9"
    );
    let digits = Vec::from_iter(cells.bytes().map(|cell| cell.saturating_sub(b'0')));
    let spaced = crate::spell::apart(&cells, " ");
    let sparse = format!("['{}']", spaced.replace(' ', "', '").replace('.', ""));
    let prose = "a long note by hand, from 2019, ".repeat(12);
    let run = |planted: &[u8], has_cell_columns: bool| {
        let (rows, at) = (0..400, 300);
        let texts = rows
            .clone()
            .map(|row| if row == at { planted } else { prose.as_bytes() });
        let mut columns: Vec<(String, ArrayRef)> = vec![
            (
                "puzzle".into(),
                Arc::new(StringArray::from(vec![GOOD; 400])),
            ),
            (
                "text".into(),
                Arc::new(BinaryArray::from_iter_values(texts)),
            ),
        ];
        for (index, &digit) in digits.iter().enumerate() {
            let cell = |row| (row == at && has_cell_columns).then_some(digit);
            let array: ArrayRef = if index % 2 == 0 {
                let values = rows.clone().map(|row| cell(row).map_or(0.125, f64::from));
                Arc::new(Float64Array::from_iter_values(values))
            } else {
                let values = rows.clone().map(|row| cell(row).map_or(4711, i32::from));
                Arc::new(Int32Array::from_iter_values(values))
            };
            columns.push((format!("f{index}"), array));
        }
        let batch = RecordBatch::try_from_iter(columns).unwrap();
        Scratch::with("a", Encoding::Stream.write(&batch)).run("check a --strict")
    };
    run(b"", false).exits(0);
    run(b"", true).exits(2).says("repeats a digit");
    for planted in [
        cells.as_bytes(),
        spaced.as_bytes(),
        sparse.as_bytes(),
        cells.replace('.', " ").as_bytes(),
        &digits,
    ] {
        run(planted, false).exits(2).says("repeats a digit");
    }
}
