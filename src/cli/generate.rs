//! `generate`: makes a dataset.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::Args;
use sudoku_sieve::{Blank, Format, Generator, Shape, Target};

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
    /// Write them here; a name such as `.parquet` or `.npy` chooses the format, and `.gz` or `.zst`
    /// compresses [default: standard output]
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
        let Some(shape) = self.boards.shape()? else {
            bail!("generate makes boards of one size; give one, such as --board 6x6");
        };
        let seed = self.seed.unwrap_or_else(random_seed);
        let mut generator = self.generator(seed, shape);
        if let Some(target) = names::target_of(path) {
            generator = generator.to(target);
        }
        // The apps that read `.sdm` know no other blank.
        if names::target_of(path) == Some(Target::Lines) {
            generator = generator.blank(Blank::Zero);
        }

        let mut output = Destination::open(path, self.threads.unwrap_or(0))?;
        let bar = progress::counting_bar(&self.messages, self.count, "{human_pos} made,");
        let writer = AboveBar::new(&mut output, &bar);
        let planted =
            generator.write_with_progress(self.count, writer, |made| bar.set_position(made))?;
        bar.finish_and_clear();
        output.commit()?;

        if let Some(warning) = self.warning_of_name(path) {
            terminal::warning(&warning);
        }
        if !self.messages.quiet {
            self.print_summary(seed, planted);
        }
        Ok(Outcome::Done)
    }

    fn warning_of_name(&self, path: &Path) -> Option<String> {
        match (names::target_of(path), self.solutions) {
            (None, true) => names::warn_if_misleading(path, Format::Csv),
            (None, false) => names::warn_if_misleading(path, Format::Lines),
            (Some(target), true) if !target.has_columns() => Some(format!(
                "{} holds only the puzzles; write a table, and `clean` it with --solution-output",
                path.display()
            )),
            (Some(_), _) => None,
        }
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
