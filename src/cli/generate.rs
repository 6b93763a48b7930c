//! `generate`: makes a dataset.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::bail;
use clap::Args;
use indicatif::ProgressBar;
use sudoku_sieve::{Generator, Shape};

use super::choices;
use super::options::{BoardOptions, Messages, standard_stream};
use super::output::{Destination, names};
use super::process::Outcome;
use super::view::progress::{self, AboveBar};
use super::view::terminal;

pub const HELP: &str = "\
Examples:
  sudoku-sieve generate -n 10000000 -o big.txt
  sudoku-sieve generate -n 1000 --unique --solutions --seed 7 -o proper.csv
  sudoku-sieve generate -n 1000 --unique --board 6x6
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
    /// Clues in each puzzle [default: 30 on 9x9, or minimal puzzles with --unique]
    #[arg(long, value_name = "N")]
    clues: Option<usize>,
    /// Make puzzles with exactly one solution; on 9x9, --clues is then at least 21
    #[arg(long)]
    unique: bool,
    /// Write a `puzzle,solution` table
    #[arg(long)]
    solutions: bool,
    /// Plant one fault in this share of the entries, from 0 to 1
    #[arg(long, value_name = "RATE")]
    invalid: Option<f64>,
    /// The number of workers [default: all cores]
    #[arg(short = 'j', long, value_name = "N", value_parser = choices::parse_threads)]
    threads: Option<usize>,
    #[command(flatten)]
    boards: BoardOptions,
    #[command(flatten)]
    messages: Messages,
}

impl Generate {
    pub fn run(&self) -> anyhow::Result<Outcome> {
        self.messages.set_colors();
        let path = self.output.as_deref().unwrap_or(standard_stream());
        if let Some(format) = names::required_format(path) {
            bail!(
                "the output is named as {format}, but generate writes lines, \
                 or CSV with --solutions"
            );
        }
        let Some(shape) = self.boards.shape()? else {
            bail!("generate makes boards of one size; give one, such as --board 6x6");
        };
        let seed = self.seed.unwrap_or_else(random_seed);
        let generator = self.generator(seed, shape);

        let mut output = Destination::open(path)?;
        let bar = progress::counting_bar(&self.messages, self.count, "{human_pos} made,");
        let writer = CountingWriter {
            writer: AboveBar::new(&mut output, &bar),
            bar: &bar,
        };
        let planted = generator.write(self.count, writer)?;
        bar.finish_and_clear();
        output.commit()?;

        if !self.messages.quiet {
            self.print_summary(seed, planted);
        }
        Ok(Outcome::Done)
    }

    fn generator(&self, seed: u64, shape: Shape) -> Generator {
        let mut generator = Generator::new(seed)
            .board(shape)
            .unique(self.unique)
            .solutions(self.solutions);
        if let Some(clues) = self.clues {
            generator = generator.clues(clues);
        }
        if let Some(share) = self.invalid {
            generator = generator.invalid(share);
        }
        if let Some(threads) = self.threads {
            generator = generator.threads(threads);
        }
        generator
    }

    fn print_summary(&self, seed: u64, planted: u64) {
        let entries = terminal::counted(self.count, "entry", "entries");
        let mut line = format!("{entries} made from seed {seed}");
        if self.invalid.is_some() {
            // Without separators, so that a script can compare it with a report's length.
            line += &format!("; {planted} with a planted fault");
        }
        terminal::say(&line);
    }
}

/// A seed of 32 bits, which is short enough to type again.
fn random_seed() -> u64 {
    RandomState::new().hash_one(0) >> 32
}

/// A writer that moves a bar by the lines written.
struct CountingWriter<'b, W> {
    writer: W,
    bar: &'b ProgressBar,
}

impl<W: Write> Write for CountingWriter<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.writer.write(bytes)?;
        if !self.bar.is_hidden() {
            let lines = memchr::memchr_iter(b'\n', &bytes[..written]).count();
            self.bar.inc(lines as u64);
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
