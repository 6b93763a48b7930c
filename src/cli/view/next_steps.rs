//! The commands that `check` suggests, ready to paste, when it has found something.

use std::path::Path;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command};
use sudoku_sieve::{FileSummary, Format, Place, Summary};

use super::terminal::shell_word;
use crate::cli::dataset::Dataset;
use crate::cli::options::{BoardOptions, Checks, Reading, standard_stream};
use crate::cli::selection::Selection;

/// More inputs than this are not spelled out.
const MOST_INPUTS: usize = 3;

/// A `show` and a `clean` that read and judge as this run did.
pub fn suggest(dataset: &Dataset, given: &ArgMatches, totals: &Summary) -> Vec<String> {
    let inputs = dataset.paths();
    // Standard input cannot be read again.
    if inputs.contains(&standard_stream()) {
        return Vec::new();
    }
    let Some((file, place)) = first_invalid(totals) else {
        return Vec::new();
    };
    let flags = [
        flags_of::<Checks>(given),
        flags_of::<Selection>(given),
        flags_of::<BoardOptions>(given),
        flags_of::<Reading>(given),
    ]
    .concat();

    let path = path_word(&file.path);
    // Many entries of a document can share one line.
    let is_document = matches!(file.format, Format::Json | Format::Xml);
    let position = match place.line().filter(|_| !is_document) {
        Some(line) => format!("--line {line}"),
        None => format!("--entry {}", place.entry()),
    };
    let inputs = spell_inputs(&inputs);
    let output = output_flags(file, totals, &dataset.settings.checks);
    let mut lines = vec![format!(
        "see the first:  sudoku-sieve show {path} {position}{flags}"
    )];
    if totals.valid > 0 {
        lines.push(format!(
            "keep the rest:  sudoku-sieve clean {inputs}{flags} {output}"
        ));
    }
    lines
}

fn first_invalid(totals: &Summary) -> Option<(&FileSummary, &Place)> {
    for file in &totals.files {
        if let Some(place) = &file.first_invalid {
            return Some((file, place));
        }
    }
    None
}

fn spell_inputs(inputs: &[&Path]) -> String {
    if inputs.len() > MOST_INPUTS {
        return "INPUT...".into();
    }
    let words: Vec<String> = inputs
        .iter()
        .map(|path| path_word(&path.to_string_lossy()))
        .collect();
    words.join(" ")
}

/// A name that starts with a hyphen would be taken for a flag.
fn path_word(path: &str) -> String {
    match path.starts_with('-') {
        true => shell_word(&format!("./{path}")),
        false => shell_word(path),
    }
}

/// An output whose name fits what `clean` would write.
fn output_flags(file: &FileSummary, totals: &Summary, checks: &Checks) -> &'static str {
    let all_alike = totals
        .files
        .iter()
        .all(|other| other.format == file.format && other.layout == file.layout);
    // The arrays of an `.npz` are converted, as documents and workbooks are.
    let is_npz = file.path.to_lowercase().contains(".npz");
    match file.format {
        _ if !all_alike || checks.solution_file.is_some() => "-o clean.csv",
        Format::Jsonl => "-o clean.jsonl",
        Format::Json => "-o clean.json",
        Format::Parquet => "-o clean.parquet",
        Format::Arrow => "-o clean.arrow",
        Format::Npy if !is_npz => "-o clean.npy",
        Format::Lines => "-o clean.txt",
        Format::Grids if totals.with_solution == 0 => "-o clean.txt",
        _ => "-o clean.csv",
    }
}

/// The flags of one group that were given, each after a space.
fn flags_of<Group: Args>(given: &ArgMatches) -> String {
    let mut text = String::new();
    for flag in Group::augment_args(Command::new("")).get_arguments() {
        let (id, name) = (flag.get_id().as_str(), flag.get_long().unwrap_or_default());
        if given.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        if !flag.get_action().takes_values() {
            text += &format!(" --{name}");
            continue;
        }
        for value in given.get_raw(id).into_iter().flatten() {
            text += &match &*value.to_string_lossy() {
                "\t" => format!(" --{name} tab"),
                // On its own, it would be taken for a flag.
                value if value.starts_with('-') => format!(" --{name}={}", shell_word(value)),
                value => format!(" --{name} {}", shell_word(value)),
            };
        }
    }
    text
}
