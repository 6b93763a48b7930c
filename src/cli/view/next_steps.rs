//! The commands that `check` suggests, ready to paste, when it has found something.

use std::fmt::Display;
use std::path::Path;

use sudoku_sieve::{FileSummary, Format, Level, PatternSymmetry, Place, Summary};

use super::terminal::shell_word;
use crate::cli::choices::{BOARDS, FORMATS, LEVELS, MATCHES, SYMBOLS, box_name, name_of};
use crate::cli::dataset::Dataset;
use crate::cli::options::{BoardOptions, Checks, Reading, standard_stream};
use crate::cli::selection::Selection;

/// More inputs than this are not spelled out.
const MOST_INPUTS: usize = 3;

/// A `show` and a `clean` that read and judge as this run did.
pub fn suggest(dataset: &Dataset, totals: &Summary) -> Vec<String> {
    let inputs = dataset.paths();
    // Standard input cannot be read again.
    if inputs.contains(&standard_stream()) {
        return Vec::new();
    }
    let Some((file, place)) = first_invalid(totals) else {
        return Vec::new();
    };
    let mut flags = Flags::default();
    flags.add_checks(&dataset.settings.checks);
    flags.add_selection(&dataset.settings.selection);
    flags.add_boards(&dataset.settings.boards);
    flags.add_reading(&dataset.settings.reading);
    let flags = flags.text;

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

/// Flags as they would be typed, each after a space.
#[derive(Default)]
struct Flags {
    text: String,
}

impl Flags {
    fn add_checks(&mut self, checks: &Checks) {
        if checks.require != Level::Rules {
            self.add("require", name_of(LEVELS, checks.require));
        }
        self.add_switch("ignore-solutions", checks.ignore_solutions);
        self.add_switch("require-solutions", checks.require_solutions);
        if let Some(path) = &checks.solution_file {
            self.add("solution-file", path.display());
        }
        self.add_switch("strict", checks.strict);
    }

    fn add_selection(&mut self, selection: &Selection) {
        for level in &selection.level {
            self.add("level", level);
        }
        for technique in &selection.technique {
            self.add("technique", technique);
        }
        self.add_optional("min-clues", selection.min_clues);
        self.add_optional("max-clues", selection.max_clues);
        self.add_optional("min-rating", selection.min_rating);
        self.add_optional("max-rating", selection.max_rating);
        self.add_optional("symmetry", selection.symmetry.map(PatternSymmetry::name));
        if let Some(matching) = selection.duplicates {
            self.add("duplicates", name_of(MATCHES, matching));
        }
        for path in &selection.against {
            self.add("against", path.display());
        }
        if let Some(matching) = selection.against_match {
            self.add("against-match", name_of(MATCHES, matching));
        }
    }

    fn add_boards(&mut self, boards: &BoardOptions) {
        if let Some(board) = boards.board {
            self.add("board", name_of(BOARDS, board));
        }
        for &boxes in &boards.boxes {
            self.add("box", box_name(boxes));
        }
    }

    fn add_reading(&mut self, reading: &Reading) {
        if let Some(format) = reading.from {
            self.add("from", name_of(FORMATS, format));
        }
        match reading.delimiter {
            Some(b'\t') => self.add("delimiter", "tab"),
            Some(byte) => self.add("delimiter", char::from(byte)),
            None => {}
        }
        self.add_optional("encoding", reading.encoding.as_ref());
        self.add_optional("puzzle-column", reading.puzzle_column.as_ref());
        self.add_optional("solution-column", reading.solution_column.as_ref());
        if let Some(symbols) = reading.symbols {
            self.add("symbols", name_of(SYMBOLS, symbols));
        }
        for pattern in &reading.exclude {
            self.add("exclude", pattern);
        }
    }

    fn add(&mut self, flag: &str, value: impl Display) {
        let value = value.to_string();
        // On its own, a value that starts with a hyphen would be taken for a flag.
        let separator = if value.starts_with('-') { '=' } else { ' ' };
        self.text += &format!(" --{flag}{separator}{}", shell_word(&value));
    }

    fn add_optional(&mut self, flag: &str, value: Option<impl Display>) {
        if let Some(value) = value {
            self.add(flag, value);
        }
    }

    fn add_switch(&mut self, flag: &str, is_on: bool) {
        if is_on {
            self.text += &format!(" --{flag}");
        }
    }
}
