//! Runs the binary in a directory of its own, and holds the boards that many tests use.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use sudoku_sieve::{Finding, Generator, Input, Sieve, Summary};

pub const BINARY: &str = env!("CARGO_BIN_EXE_sudoku-sieve");

pub const GOOD: &str =
    "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
pub const BAD: &str =
    "83..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
pub const SOLVED: &str =
    "534678912672195348198342567859761423426853791713924856961537284287419635345286179";

/// A file under `data/`.
pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("data")
            .join(name),
    )
    .unwrap()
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
    let table = generated(Generator::new(1).solutions(true), count);
    table
        .lines()
        .skip(1)
        .map(|row| (row[..81].into(), row[82..].into()))
        .collect()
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
