//! The data that `bench` runs on, with its right answers.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use sudoku_sieve::{Cleaning, Generator, Input, Kernel, Level, Sieve, Target};
use tempfile::TempPath;

use super::results::InputSummary;
use crate::cli::process::remove_if_killed;

/// The bytes of a bare 9x9 puzzle and its line end.
const LINE_BYTES: usize = 82;
/// The distinct puzzles in the generated data.
const GENERATED_PUZZLES: usize = 100_000;
/// The distinct puzzles that a slow method runs on.
const SAMPLE_PUZZLES: usize = 4096;
/// A smaller input is repeated up to this size.
const SMALLEST_INPUT: usize = 64 << 20;
const SHARE_WITH_A_FAULT: f64 = 0.001;
const SEED: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer {
    pub entries: u64,
    pub invalid: u64,
}

impl Answer {
    pub fn all_valid(entries: u64) -> Self {
        Self {
            entries,
            invalid: 0,
        }
    }
}

/// Runs the real pipeline, report and all.
pub fn check(sieve: &Sieve, input: Input<'_>) -> anyhow::Result<Answer> {
    let totals = sieve.report([input], io::sink())?;
    if let Some(error) = totals.errors.first() {
        bail!("{error}");
    }
    Ok(Answer {
        entries: totals.entries,
        invalid: totals.invalid,
    })
}

/// All the data of one benchmark.
pub struct Supply {
    /// A sieve that can read `whole`.
    pub reader: Sieve,
    /// The user's file, or the generated data.
    pub whole: Data,
    /// The most bytes to generate.
    pub size: usize,
    /// What is known of the input.
    pub input: InputSummary,
    path: Option<PathBuf>,
    samples: BTreeMap<Level, BenchData>,
}

impl Supply {
    pub fn new(reader: Sieve, input: Option<&Path>, size: usize) -> anyhow::Result<Self> {
        let whole = match input {
            Some(path) => Data::load(&reader, path)?,
            None => BenchData::generate(GENERATED_PUZZLES, size, Level::Rules)?.repeat_to(size)?,
        };
        let mut input = InputSummary {
            as_lines: false,
            path: input.map(|path| path.display().to_string()),
            bytes: whole.bytes.len(),
            entries: whole.answer.entries,
        };
        Ok(Self {
            path: input.path.is_some().then(|| whole.path.clone()),
            whole: whole.repeated(&reader, size.min(SMALLEST_INPUT), &mut input)?,
            input,
            reader,
            size,
            samples: BTreeMap::new(),
        })
    }

    /// A few puzzles for a slow method, with their answer at this level.
    pub fn sample(&mut self, level: Level) -> anyhow::Result<&BenchData> {
        if !self.samples.contains_key(&level) {
            let sample = match &self.path {
                Some(path) => BenchData::take(&self.reader, path, level)?,
                None => BenchData::generate(SAMPLE_PUZZLES, self.size, level)?,
            };
            self.samples.insert(level, sample);
        }
        Ok(&self.samples[&level])
    }
}

/// The same bytes in memory and in a file.
pub struct Data {
    pub bytes: Vec<u8>,
    pub path: PathBuf,
    pub lines: u64,
    pub answer: Answer,
    /// Removes the file in the end, if it is not the user's.
    temporary: Option<TempPath>,
}

impl Data {
    /// A user's file. The scalar kernel gives the answer.
    fn load(reader: &Sieve, path: &Path) -> anyhow::Result<Self> {
        if path.exists() && !path.is_file() {
            bail!("{}: bench needs one regular file", path.display());
        }
        let bytes = std::fs::read(path).with_context(|| path.display().to_string())?;
        let scalar = reader.clone().kernel(Kernel::Scalar);
        Ok(Self {
            answer: check(&scalar, Input::path(path))?,
            lines: memchr::memchr_iter(b'\n', &bytes).count() as u64,
            bytes,
            path: path.into(),
            temporary: None,
        })
    }

    /// A user's file, with its rows repeated up to `size`, so that starting a run is not what is
    /// timed. A few puzzles in a format that cannot be repeated become lines, as `input` then says.
    fn repeated(
        self,
        reader: &Sieve,
        size: usize,
        input: &mut InputSummary,
    ) -> anyhow::Result<Self> {
        if self.temporary.is_some() || 2 * self.bytes.len() > size {
            return Ok(self);
        }
        let mut text = self.bytes.clone();
        if !text.ends_with(b"\n") {
            text.push(b'\n');
        }
        let own = BenchData {
            text,
            answer: self.answer,
        };
        let twice = own.repeat_to(2 * own.text.len())?;
        if check(reader, Input::path(&twice.path)).ok() == Some(twice.answer) {
            return own.repeat_to(size);
        }
        if self.answer.entries >= GENERATED_PUZZLES as u64 {
            return Ok(self);
        }
        input.as_lines = true;
        BenchData::take(reader, &self.path, Level::Rules)?.repeat_to(size)
    }
}

/// Bare lines, to be repeated up to any size.
pub struct BenchData {
    pub text: Vec<u8>,
    answer: Answer,
}

impl BenchData {
    /// Puzzles that pass `level`, but for the faults that are planted and give the answer.
    fn generate(most_puzzles: usize, most_bytes: usize, level: Level) -> anyhow::Result<Self> {
        let entries = (most_bytes / LINE_BYTES).clamp(1, most_puzzles) as u64;
        let mut text = Vec::new();
        let invalid = Generator::new(SEED)
            .unique(level > Level::Rules)
            .invalid(SHARE_WITH_A_FAULT)
            .write(entries, &mut text)?;
        let answer = Answer { entries, invalid };
        Ok(Self { text, answer })
    }

    /// Valid puzzles drawn from all of a user's file. The scalar kernel gives the answer.
    fn take(reader: &Sieve, path: &Path, level: Level) -> anyhow::Result<Self> {
        let mut text = Vec::new();
        let cleaning = Cleaning::new(&mut text)
            .to(Target::Lines)
            .sample(SAMPLE_PUZZLES)
            .seed(SEED);
        reader.clean([Input::path(path)], cleaning)?;
        let scalar = Sieve::new().kernel(Kernel::Scalar).require(level);
        let answer = check(&scalar, Input::slice("sample", &text))
            .context("the input has no valid puzzle to measure")?;
        Ok(Self { text, answer })
    }

    /// As many copies as make about `size` bytes.
    pub fn repeat_to(&self, size: usize) -> anyhow::Result<Data> {
        let copies = (size / self.text.len()).max(1);
        let bytes = self.text.repeat(copies);
        let temporary = write_temporary_file(&bytes)
            .context("cannot write a temporary file; set TMPDIR, or lower --size")?;
        let answer = Answer {
            entries: self.answer.entries * copies as u64,
            invalid: self.answer.invalid * copies as u64,
        };
        Ok(Data {
            lines: memchr::memchr_iter(b'\n', &bytes).count() as u64,
            bytes,
            path: temporary.to_path_buf(),
            answer,
            temporary: Some(temporary),
        })
    }
}

fn write_temporary_file(bytes: &[u8]) -> io::Result<TempPath> {
    let mut file = tempfile::NamedTempFile::with_prefix("sudoku-sieve-bench-")?;
    remove_if_killed(file.path());
    file.write_all(bytes)?;
    // Syncing now keeps the disk from working during the measurements.
    file.as_file().sync_data()?;
    Ok(file.into_temp_path())
}
