//! The data that `bench` runs on, with its right answers.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use sudoku_sieve::{Cleaning, Generator, Input, Kernel, Level, Sieve, Target};

use crate::cli::process::remove_if_killed;

/// The entries, and the invalid ones among them.
pub type Answer = (u64, u64);

/// The same bytes in memory and in a file.
pub struct Data {
    pub bytes: Vec<u8>,
    pub path: PathBuf,
    pub answer: Answer,
    _temporary: Option<tempfile::TempPath>,
}

/// Bare lines to be repeated up to any size.
pub struct Tile {
    pub text: Vec<u8>,
    pub answer: Answer,
}

pub fn check(sieve: &Sieve, input: Input<'_>) -> anyhow::Result<Answer> {
    let summary = sieve.report([input], std::io::sink())?;
    match summary.errors.first() {
        Some(error) => bail!("{error}"),
        None => Ok((summary.entries, summary.invalid)),
    }
}

impl Tile {
    /// Its answer is known from the faults that were planted: one entry in a thousand.
    pub fn generate(count: u64, unique: bool) -> anyhow::Result<Self> {
        let mut text = Vec::new();
        let planted = Generator::new(1)
            .unique(unique)
            .invalid(0.001)
            .write(count, &mut text)?;
        Ok(Self {
            text,
            answer: (count, planted),
        })
    }

    /// The first valid puzzles of a user's file. The scalar kernel gives the answer.
    pub fn sample(sieve: &Sieve, data: &Data, count: usize, level: Level) -> anyhow::Result<Self> {
        let mut text = vec![0; 82 * count];
        let mut room = &mut text[..];
        // The run ends with a write error as soon as the sample is full.
        match sieve.clean(
            [Input::path(&data.path)],
            Cleaning::new(&mut room).to(Target::Lines),
        ) {
            Ok(_) | Err(sudoku_sieve::Error::Write(_)) => {}
            Err(error) => return Err(error.into()),
        }
        let unused = room.len();
        text.truncate(82 * count - unused);
        let scalar = Sieve::new().kernel(Kernel::Scalar).require(level);
        let answer = check(&scalar, Input::slice("sample", &text))
            .context("the input has no valid puzzle to measure")?;
        Ok(Self { text, answer })
    }

    /// As many copies as make about `size` bytes.
    pub fn repeat(&self, size: usize) -> anyhow::Result<Data> {
        let copies = (size / self.text.len()).max(1);
        let bytes = self.text.repeat(copies);
        let mut file = tempfile::Builder::new()
            .prefix("sudoku-sieve-bench-")
            .tempfile()
            .context("cannot make a temporary file")?;
        remove_if_killed(file.path());
        // Syncing now keeps the disk from working during the measurements.
        file.write_all(&bytes)
            .and_then(|()| file.as_file().sync_data())
            .context("cannot write a temporary file; set TMPDIR, or lower --size")?;
        let answer = (self.answer.0 * copies as u64, self.answer.1 * copies as u64);
        Ok(Data {
            bytes,
            path: file.path().into(),
            answer,
            _temporary: Some(file.into_temp_path()),
        })
    }
}

impl Data {
    /// A user's file. The scalar kernel gives the answer.
    pub fn load(sieve: &Sieve, path: &Path) -> anyhow::Result<Self> {
        if path.exists() && !path.is_file() {
            bail!("{}: bench needs one regular file", path.display());
        }
        let bytes = std::fs::read(path).with_context(|| path.display().to_string())?;
        let answer = check(&sieve.clone().kernel(Kernel::Scalar), Input::path(path))?;
        Ok(Self {
            bytes,
            path: path.into(),
            answer,
            _temporary: None,
        })
    }
}
