//! A random table, with or without a planted fault, has one verdict in every format: the right one.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, ListArray, StringArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field;
use fastrand::Rng;
use serde_json::{Value, json};
use sudoku_sieve::{Input, Problem, Sieve};

use crate::arrow_files::{Encoding, table};
use crate::scratch::{findings, pairs};
use crate::spell::broken;
use crate::workbooks;

/// A name, and a value for each row.
type Column = (String, Vec<Value>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Spelling {
    Dots,
    Zeros,
    Spaced,
    List,
    Nested,
    Rows,
    CellColumns,
    RowColumns,
}

const SPELLINGS: [Spelling; 8] = [
    Spelling::Dots,
    Spelling::Zeros,
    Spelling::Spaced,
    Spelling::List,
    Spelling::Nested,
    Spelling::Rows,
    Spelling::CellColumns,
    Spelling::RowColumns,
];

impl Spelling {
    /// One value for each of its columns.
    fn values(self, board: &str) -> Vec<Value> {
        let digits: Vec<u32> = board
            .chars()
            .map(|cell| cell.to_digit(10).unwrap_or(0))
            .collect();
        let rows: Vec<&str> = (0..board.len())
            .step_by(9)
            .map(|start| &board[start..start + 9])
            .collect();
        match self {
            Self::Dots => vec![json!(board)],
            Self::Zeros => vec![json!(board.replace('.', "0"))],
            Self::Spaced => vec![json!(crate::spell::numbers(board, " "))],
            Self::List => vec![json!(digits)],
            Self::Nested => vec![json!(digits.chunks(9).collect::<Vec<_>>())],
            Self::Rows => vec![json!(rows)],
            Self::CellColumns => digits.into_iter().map(Value::from).collect(),
            Self::RowColumns => rows.into_iter().map(Value::from).collect(),
        }
    }

    /// A missing board is a null in each column.
    fn columns(self, name: &str, boards: &[Option<String>]) -> Vec<Column> {
        let width = self.values(&".".repeat(81)).len();
        let spelled = |board: &Option<String>| {
            board
                .as_ref()
                .map_or(vec![Value::Null; width], |board| self.values(board))
        };
        let rows: Vec<Vec<Value>> = boards.iter().map(spelled).collect();
        let column = |index: usize| {
            let name = if width == 1 {
                name.to_owned()
            } else {
                format!("{name}_{index}")
            };
            (name, rows.iter().map(|row| row[index].clone()).collect())
        };
        (0..width).map(column).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    None,
    Repeat,
    NullPuzzle,
    NullSolution,
    OtherSolution,
    RepeatInSolution,
    CutSolution,
}

const FAULTS: [Fault; 7] = [
    Fault::None,
    Fault::Repeat,
    Fault::NullPuzzle,
    Fault::NullSolution,
    Fault::OtherSolution,
    Fault::RepeatInSolution,
    Fault::CutSolution,
];

struct Sample {
    columns: Vec<Column>,
    rows: usize,
    /// The entry that is invalid, and why.
    expected: Vec<(u64, Problem)>,
    description: String,
}

impl Sample {
    fn new(fault: Fault, pairs: &[(String, String)], rng: &mut Rng) -> Self {
        let rows = rng.usize(4..12);
        let chosen = &pairs[rng.usize(..pairs.len() - rows)..];
        let mut puzzles: Vec<_> = chosen[..rows]
            .iter()
            .map(|pair| Some(pair.0.clone()))
            .collect();
        let mut solutions: Vec<_> = chosen[..rows]
            .iter()
            .map(|pair| Some(pair.1.clone()))
            .collect();
        let mut spellings = [(); 2].map(|()| rng.choice(SPELLINGS).unwrap());
        let row = rng.usize(..rows);
        let problem = match fault {
            Fault::None | Fault::NullSolution => None,
            Fault::Repeat => Some(Problem::RepeatedDigit),
            Fault::NullPuzzle => Some(Problem::NotAPuzzle),
            _ => Some(Problem::BadSolution),
        };
        match fault {
            Fault::None => {}
            Fault::Repeat => puzzles[row] = Some(broken(&chosen[row].0)),
            Fault::NullPuzzle => puzzles[row] = None,
            Fault::NullSolution => solutions[row] = None,
            Fault::OtherSolution => solutions[row] = Some(chosen[rows].1.clone()),
            Fault::RepeatInSolution => solutions[row] = Some(broken(&chosen[row].1)),
            Fault::CutSolution => {
                solutions[row] = Some(chosen[row].1[..9 * rng.usize(2..9)].into());
                spellings[1] = SPELLINGS[rng.usize(..6)];
            }
        }
        let names = rng
            .choice([["puzzle", "solution"], ["x", "y"], ["quizzes", "target"]])
            .unwrap();
        let mut other = |name: &str, value: fn(usize, &mut Rng) -> Value| {
            vec![(
                name.to_owned(),
                (0..rows).map(|row| value(row, rng)).collect(),
            )]
        };
        let mut groups = vec![
            other("id", |row, _| json!(row + 100)),
            other("level", |_, rng| {
                json!(rng.choice(["easy", "very hard, really"]))
            }),
            other("seed", |_, rng| json!(rng.i64(1 << 60..))),
            other("clues", |_, rng| json!(rng.u8(17..40))),
        ];
        rng.shuffle(&mut groups);
        groups.truncate(rng.usize(..=4));
        groups.push(spellings[0].columns(names[0], &puzzles));
        groups.push(spellings[1].columns(names[1], &solutions));
        rng.shuffle(&mut groups);
        let order: Vec<&String> = groups.iter().map(|group| &group[0].0).collect();
        Self {
            description: format!("{fault:?} in row {row} of {rows}, {spellings:?}, {order:?}"),
            columns: groups.concat(),
            rows,
            expected: Vec::from_iter(problem.map(|problem| (row as u64 + 1, problem))),
        }
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.columns.iter().map(|column| &column.0)
    }

    fn row(&self, row: usize) -> impl Iterator<Item = &Value> {
        self.columns.iter().map(move |column| &column.1[row])
    }

    /// The header and then each row, as text.
    fn cells(&self) -> Vec<Vec<String>> {
        let text = |value: &Value| match value {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            _ => value.to_string().replace('"', "'").replace(',', ", "),
        };
        let rows = (0..self.rows).map(|row| self.row(row).map(text).collect());
        std::iter::once(self.names().cloned().collect())
            .chain(rows)
            .collect()
    }

    fn delimited(&self, delimiter: u8) -> Vec<u8> {
        let mut writer = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .from_writer(Vec::new());
        self.cells()
            .iter()
            .for_each(|row| writer.write_record(row).unwrap());
        writer.into_inner().unwrap()
    }

    fn workbook(&self) -> Vec<u8> {
        let mut cells = String::new();
        for (row, values) in (1..).zip(self.cells()) {
            for (column, value) in (0u8..).zip(values) {
                let letters = [b'@' + column / 26, b'A' + column % 26].map(char::from);
                let place = format!("{}{}{row}", letters[0], letters[1]).replace('@', "");
                cells += &workbooks::text(&place, &value);
            }
        }
        workbooks::xlsx(&[("Sheet1", cells)])
    }

    fn arrow(&self, encoding: Encoding) -> Vec<u8> {
        encoding.write(&table(
            self.columns
                .iter()
                .map(|(name, values)| (name, array(values))),
        ))
    }

    /// Its name and its content in each format.
    fn files(&self) -> Vec<(&'static str, Vec<u8>)> {
        let records: Vec<String> = (0..self.rows)
            .map(|row| object(self.names().zip(self.row(row))))
            .collect();
        let in_list = format!("[{}]", records.join(","));
        let by_label = |values: &Vec<Value>| object(values.iter().enumerate());
        let data: Vec<Vec<&Value>> = (0..self.rows).map(|row| self.row(row).collect()).collect();
        let split = json!({"columns": Vec::from_iter(self.names()), "data": data});
        vec![
            ("a.csv", self.delimited(b',')),
            ("a.tsv", self.delimited(b'\t')),
            ("a.jsonl", records.join("\n").into()),
            (
                "table.json",
                object([("schema", "{}"), ("data", &in_list)]).into(),
            ),
            ("records.json", in_list.into()),
            ("index.json", object(records.iter().enumerate()).into()),
            (
                "columns.json",
                object(
                    self.columns
                        .iter()
                        .map(|(name, values)| (name, by_label(values))),
                )
                .into(),
            ),
            ("split.json", split.to_string().into()),
            ("a.parquet", self.arrow(Encoding::Parquet)),
            ("a.arrow", self.arrow(Encoding::Stream)),
            ("a.xlsx", self.workbook()),
        ]
    }
}

/// Keeps the order of its members, as `serde_json` does not.
fn object(members: impl IntoIterator<Item = (impl ToString, impl ToString)>) -> String {
    let members = members
        .into_iter()
        .map(|(key, value)| format!("{:?}:{}", key.to_string(), value.to_string()));
    format!("{{{}}}", members.collect::<Vec<_>>().join(","))
}

fn array(values: &[Value]) -> ArrayRef {
    match values.iter().find(|value| !value.is_null()) {
        Some(Value::Number(_)) => Arc::new(Int64Array::from_iter(values.iter().map(Value::as_i64))),
        Some(Value::Array(_)) => {
            let lists = values.iter().map(Value::as_array);
            let items = array(
                &lists
                    .clone()
                    .flatten()
                    .flatten()
                    .cloned()
                    .collect::<Vec<_>>(),
            );
            let offsets =
                OffsetBuffer::from_lengths(lists.clone().map(|list| list.map_or(0, Vec::len)));
            let item = Field::new_list_field(items.data_type().clone(), true);
            Arc::new(ListArray::new(
                item.into(),
                offsets,
                items,
                Some(lists.map(|list| list.is_some()).collect()),
            ))
        }
        _ => Arc::new(StringArray::from_iter(values.iter().map(Value::as_str))),
    }
}

#[test]
fn a_table_has_one_verdict_in_every_format() {
    let (pairs, mut rng) = (pairs(60), Rng::with_seed(17));
    let sieve = Sieve::new().threads(1);
    let mut failures = Vec::new();
    for fault in FAULTS.repeat(30) {
        let sample = Sample::new(fault, &pairs, &mut rng);
        let with_solution = sample.rows - usize::from(fault == Fault::NullSolution);
        for (name, content) in sample.files() {
            let (found, summary) = findings(&sieve, Input::slice(name, &content));
            let found: Vec<_> = found
                .iter()
                .map(|finding| (finding.place.entry(), finding.problem))
                .collect();
            let counts = [summary.entries, summary.with_solution, summary.unchecked];
            let remarks = (summary.errors, summary.warnings);
            if found != sample.expected
                || counts != [sample.rows as u64, with_solution as u64, 0]
                || remarks != (vec![], vec![])
            {
                failures.push(format!(
                    "{name}, {}: {found:?} {counts:?} {remarks:?}",
                    sample.description
                ));
            }
        }
    }
    assert!(
        failures.is_empty(),
        "{} files:\n{}",
        failures.len(),
        failures.join("\n")
    );
}
