//! `generate`: makes a dataset.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use indicatif::ProgressBar;
use sudoku_sieve::Generator;

use super::destination::Destination;
use super::options::{Messages, thread_count};
use super::packing::promised;
use super::process::Outcome;
use super::progress::{self, Beside};
use super::terminal;

pub const HELP: &str = "\
Examples:
  sudoku-sieve generate -n 10000000 -o big.txt
  sudoku-sieve generate -n 1000 --unique --solutions --seed 7 -o proper.csv
  sudoku-sieve generate -n 1000 --invalid 0.01 | sudoku-sieve check

Exit codes:
  0  done
  2  trouble";

#[derive(Args)]
pub struct Generate {
    /// How many entries to make
    #[arg(short = 'n', long)]
    count: u64,
    /// Write them here; `.gz` or `.zst` compresses them [default: standard output]
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// Makes the same bytes again, at any thread count [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Clues in each puzzle [default: 30, or minimal puzzles with --unique]
    #[arg(long, value_name = "N")]
    clues: Option<usize>,
    /// Make puzzles with exactly one solution; --clues is then at least 21
    #[arg(long)]
    unique: bool,
    /// Write a `puzzle,solution` table
    #[arg(long)]
    solutions: bool,
    /// Plant one fault in this share of the entries, from 0 to 1
    #[arg(long, value_name = "RATE")]
    invalid: Option<f64>,
    /// The number of workers [default: all cores]
    #[arg(short = 'j', long, value_name = "N", value_parser = thread_count)]
    threads: Option<usize>,
    #[command(flatten)]
    messages: Messages,
}

impl Generate {
    pub fn run(self) -> anyhow::Result<Outcome> {
        self.messages.set_colors();
        if let Some(format) = self.output.as_deref().and_then(promised) {
            anyhow::bail!(
                "the output is named as {format}, but generate writes lines, or CSV with --solutions"
            );
        }
        let seed = self.seed.unwrap_or_else(|| {
            std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0) >> 32
        });
        let mut generator = Generator::new(seed)
            .unique(self.unique)
            .solutions(self.solutions);
        generator = self.clues.into_iter().fold(generator, Generator::clues);
        generator = self.invalid.into_iter().fold(generator, Generator::invalid);
        generator = self.threads.into_iter().fold(generator, Generator::threads);

        let mut output = Destination::open(self.output.as_deref())?;
        let bar = progress::bar(&self.messages, || Some(self.count), "{human_pos} made,");
        let planted = generator.write(
            self.count,
            Counting(
                Beside::new(&mut output, self.output.as_deref(), bar.as_ref()),
                bar,
            ),
        )?;
        Destination::commit_all([output])?;
        if !self.messages.quiet {
            // Without separators, so that a script can compare it with a report's length.
            let planted = self
                .invalid
                .map(|_| format!("; {planted} with a planted fault"))
                .unwrap_or_default();
            terminal::say(&format!(
                "{} made from seed {seed}{planted}",
                terminal::counted(self.count, "entry", "entries")
            ));
        }
        Ok(Outcome::Done)
    }
}

/// Moves a bar by the lines written.
struct Counting<W>(W, Option<ProgressBar>);

impl<W: Write> Write for Counting<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1
            .as_ref()
            .inspect(|bar| bar.inc(memchr::memchr_iter(b'\n', &bytes[..written]).count() as u64));
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
