//! Runs the binary in a directory of its own, and holds the boards that many tests use.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use fastrand::Rng;
use sudoku_sieve::{Finding, Generator, Grid, Input, Sieve, Solutions, Summary};

pub const BINARY: &str = env!("CARGO_BIN_EXE_sudoku-sieve");

pub const GOOD: &str =
    "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
pub const BAD: &str =
    "83..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
pub const SOLVED: &str =
    "534678912672195348198342567859761423426853791713924856961537284287419635345286179";
/// A 6x6 puzzle with one blank in each row, and so with one solution.
pub const SIX: &str = ".234564.612323.561561.343456.261234.";

/// A file under `data/`.
pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("data")
            .join(name),
    )
    .unwrap()
}

/// The files of `data/formats` that this build reads, each with its format and the line of its
/// invalid entry.
pub fn format_samples() -> Vec<(&'static str, &'static str, &'static str)> {
    let mut samples = vec![
        ("rated.txt", "lines", "4"),
        ("spaced.txt", "lines", "2"),
        ("table.csv", "csv", "4"),
        ("cells.csv", "csv", "2"),
        ("grids.txt", "grids", "15"),
        ("nested.json", "json", "3"),
        ("rows.jsonl", "jsonl", "2"),
        ("games.opensudoku", "xml", "5"),
    ];
    if cfg!(feature = "parquet") {
        samples.push(("strings.parquet", "parquet", ""));
        samples.push(("lists.parquet", "parquet", ""));
    }
    if cfg!(feature = "arrow") {
        samples.push(("table.arrow", "arrow", ""));
    }
    if cfg!(feature = "npy") {
        samples.push(("boards.npy", "npy", ""));
    }
    if cfg!(feature = "workbook") {
        samples.push(("book.xlsx", "workbook", "3"));
    }
    samples
}

/// The proper, minimal puzzles of `data/puzzles.txt`. No two are equivalent.
pub fn proper() -> Vec<String> {
    String::from_utf8(sample("puzzles.txt"))
        .unwrap()
        .lines()
        .map(String::from)
        .collect()
}

pub fn generated(generator: Generator, count: u64) -> String {
    let mut text = Vec::new();
    generator.write(count, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// Puzzles with their solutions.
pub fn pairs(count: u64) -> Vec<(String, String)> {
    let table = generated(Generator::new(1).unique(false).solutions(true), count);
    table
        .lines()
        .skip(1)
        .map(|row| (row[..81].into(), row[82..].into()))
        .collect()
}

/// The same puzzle under a random symmetry.
pub fn disguise(puzzle: &str, rng: &mut Rng) -> String {
    let mut order = || {
        let mut bands = [[0, 1, 2], [3, 4, 5], [6, 7, 8]];
        rng.shuffle(&mut bands);
        bands.iter_mut().for_each(|band| rng.shuffle(band));
        bands.concat()
    };
    let (rows, columns, mut labels) = (order(), order(), *b"123456789");
    rng.shuffle(&mut labels);
    let (down, across) = if rng.bool() { (9, 1) } else { (1, 9) };
    let cell = |i: usize| match puzzle.as_bytes()[rows[i / 9] * down + columns[i % 9] * across] {
        b'.' => '.',
        digit => char::from(labels[usize::from(digit - b'1')]),
    };
    (0..81).map(cell).collect()
}

/// The only solution of a proper puzzle.
pub fn solution_of(puzzle: &str) -> String {
    match puzzle.parse::<Grid>().unwrap().solve() {
        Solutions::Unique(solution) => solution.to_string(),
        _ => panic!("{puzzle} is not proper"),
    }
}

/// Another proper puzzle with the same solution: one more clue, in the first blank.
pub fn with_extra_clue(puzzle: &str) -> String {
    let blank = puzzle.find('.').unwrap();
    puzzle.replacen('.', &solution_of(puzzle)[blank..=blank], 1)
}

/// A text with each of `items` on a line.
pub fn lines(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut text = String::new();
    for item in items {
        text.push_str(item.as_ref());
        text.push('\n');
    }
    text
}

pub fn findings(sieve: &Sieve, input: Input<'_>) -> (Vec<Finding>, Summary) {
    let mut findings = Vec::new();
    let summary = sieve
        .check([input], |finding| findings.push(finding))
        .unwrap();
    (findings, summary)
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let scratch = Self::new();
        scratch.write(name, content);
        scratch
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The names at the top, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<String> = entries
            .map(|entry| entry.unwrap().file_name().to_string_lossy().into())
            .collect();
        names.sort();
        names
    }

    fn prepare(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env_remove("COLUMNS")
            .env_remove("NO_COLOR");
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Spaces separate the arguments.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.prepare(BINARY);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs with `--summary`, for [`Self::summary`] and [`Self::counts`].
    pub fn summarise(&self, arguments: &str) -> Ran {
        self.run(&format!("{arguments} --summary summary.json"))
    }

    pub fn summary(&self) -> serde_json::Value {
        self.json("summary.json")
    }

    /// The numbers under these keys of the summary. Spaces separate the keys.
    pub fn counts(&self, keys: &str) -> Vec<u64> {
        let summary = self.summary();
        keys.split(' ')
            .map(|key| summary[key].as_u64().unwrap())
            .collect()
    }

    /// Runs with `input` on a pipe, which the binary may close early.
    pub fn pipe(&self, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
        let (mut child, input) = (
            self.command(arguments)
                .stdin(Stdio::piped())
                .spawn()
                .unwrap(),
            input.as_ref(),
        );
        let mut pipe = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || pipe.write_all(input));
            child.wait_with_output().unwrap().into()
        })
    }

    /// Runs a script in which `sudoku-sieve` is the binary.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Ran {
        let folder = Path::new(BINARY).parent().unwrap().display();
        let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
        self.prepare("sh")
            .args(["-c", script])
            .env("PATH", path)
            .output()
            .unwrap()
            .into()
    }
}

#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
        Self {
            code: output.status.code(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.err);
        self
    }

    /// Standard error must hold `words`.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.err.contains(words),
            "{words:?} is not in: {}",
            self.err
        );
        self
    }

    /// Standard output must hold `words`.
    #[track_caller]
    pub fn prints(self, words: &str) -> Self {
        assert!(
            self.out.contains(words),
            "{words:?} is not in: {}",
            self.out
        );
        self
    }

    /// The named columns of each row of the CSV on standard output, joined by spaces.
    pub fn rows(&self, columns: &str) -> Vec<String> {
        let mut reader = csv::Reader::from_reader(self.out.as_bytes());
        let header = reader.headers().unwrap().clone();
        let position = |name| header.iter().position(|column| column == name).unwrap();
        let positions: Vec<usize> = columns.split(' ').map(position).collect();
        let pick = |row: csv::StringRecord| {
            positions
                .iter()
                .map(|&at| &row[at])
                .collect::<Vec<_>>()
                .join(" ")
        };
        reader.records().map(|row| pick(row.unwrap())).collect()
    }
}

/// The line and the problem of each invalid entry in a file.
pub fn problems_in(text: String) -> Vec<String> {
    Scratch::with("a", text).run("check a").rows("line problem")
}

pub fn check_piped(text: impl AsRef<[u8]>) -> Ran {
    Scratch::new().pipe("check", text)
}
