//! `generate`: makes a dataset.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::Args;
use indicatif::ProgressBar;
use sudoku_sieve::{Cleaning, Generator, Summary};

use super::dataset::print_warnings;
use super::options::{BoardOptions, Messages, Speed, standard_stream};
use super::output::{Contents, Destination, Outputs};
use super::process::Outcome;
use super::selection::Selection;
use super::view::progress::{self, AboveBar};
use super::view::{summary, terminal};
use super::writing::Writing;
use super::{choices, rate};

pub const HELP: &str = "\
Examples:
  sudoku-sieve generate -n 500 --level hard --symmetry half-turn -o hard.sdm
  sudoku-sieve generate -n 20 --min-rating 8 --against hard.sdm --rate
  sudoku-sieve generate -n 1000 --solutions --seed 7 -o proper.csv

Exit codes: 0 done, 2 error.";

const ONLY_WITH_ONE_SOLUTION: [&str; 7] = [
    "unique",
    "level",
    "technique",
    "min_rating",
    "max_rating",
    "solve",
    "rate",
];

/// Faults are planted last, so these would describe the entries without them.
const NOT_WITH_FAULTS: [&str; 14] = [
    "level",
    "technique",
    "min_rating",
    "max_rating",
    "min_clues",
    "max_clues",
    "duplicates",
    "against",
    "columns",
    "solve",
    "rate",
    "tokens",
    "minlex",
    "solution_output",
];

#[derive(Args)]
#[command(mut_arg("board", |arg| arg.value_parser(choices::one_size())))]
#[command(mut_arg("minlex", |arg| arg.conflicts_with("symmetry")))]
pub struct Generate {
    /// How many puzzles to write
    #[arg(short = 'n', long, value_name = "N")]
    count: u64,
    /// Write them here; the name chooses the format
    ///
    /// Such names are .csv, .json, .parquet, .npy, .sdm and .opensudoku, and .gz or .zst compresses.
    /// The default is standard output.
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Make puzzles with exactly one solution, which is the default
    #[arg(long)]
    unique: bool,
    /// Make puzzles quickly, most with several solutions, as for timing a checker
    #[arg(long, conflicts_with_all = ONLY_WITH_ONE_SOLUTION)]
    no_unique: bool,
    /// Clues in each puzzle
    ///
    /// By default no clue can be spared. On 9x9, puzzles with one solution need at least 21.
    #[arg(long, value_name = "N")]
    clues: Option<usize>,
    /// Write a `puzzle,solution` table
    #[arg(long)]
    solutions: bool,
    /// Write the solutions here, in step, as lines or an array
    #[arg(long, value_name = "FILE")]
    solution_output: Option<PathBuf>,
    /// Make the same puzzles again [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Plant one fault in this share of the entries, from 0 to 1
    #[arg(long, value_name = "RATE", conflicts_with_all = NOT_WITH_FAULTS)]
    invalid: Option<f64>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    boards: BoardOptions,
    #[command(flatten)]
    speed: Speed,
    #[command(flatten)]
    messages: Messages,
}

impl Generate {
    pub fn run(&self) -> anyhow::Result<Outcome> {
        self.messages.set_colors();
        let seed = self.seed.unwrap_or_else(random_seed);
        let generator = self.generator(seed)?;
        let bar = progress::counting_bar(&self.messages, self.count, "{human_pos} found,");
        let totals = self.write(&generator, &bar);
        bar.finish_and_clear();
        let totals = totals?;
        print_warnings(&totals.warnings);
        if !self.messages.quiet {
            let entries = terminal::counted(self.count, "entry", "entries");
            let remark = match self.invalid {
                // Without separators, so that a script can compare it with a report's length.
                Some(_) => format!(
                    "; {} with a planted fault",
                    generator.faults_among(self.count)
                ),
                None => share_that_passed(&totals),
            };
            terminal::say(&format!("{entries} made from seed {seed}{remark}"));
            summary::exact_overlaps_only(&totals, &self.boards).inspect(|line| terminal::say(line));
        }
        Ok(Outcome::Done)
    }

    fn path(&self) -> &Path {
        self.output.as_deref().unwrap_or(standard_stream())
    }

    fn generator(&self, seed: u64) -> anyhow::Result<Generator> {
        let mut generator = Generator::new(seed)
            .unique(!self.no_unique)
            .solutions(self.solutions)
            .invalid(self.invalid.unwrap_or(0.0));
        if let Some(shape) = self.boards.shape()? {
            generator = generator.board(shape);
        }
        if let Some(clues) = self.clues {
            generator = generator.clues(clues);
        }
        Ok(generator)
    }

    fn write(&self, generator: &Generator, bar: &ProgressBar) -> anyhow::Result<Summary> {
        let mut outputs = Outputs::new(self.selection.references().collect(), self.speed.threads());
        let mut output = outputs.open(self.path(), Contents::Entries)?;
        let mut solutions =
            outputs.open_optional(self.solution_output.as_deref(), Contents::Entries)?;
        let mut sieve = self
            .speed
            .apply(self.boards.apply(rate::sieve_for(self.writing.rate))?);
        for path in outputs.paths_to_pass_over() {
            sieve = sieve.exclude_file(path);
        }
        let moved_bar = bar.clone();
        let sieve = self.selection.apply(sieve, &self.boards)?;
        let sieve = sieve.on_progress(move |totals| moved_bar.set_position(totals.valid));

        let mut writer = AboveBar::new(&mut output, bar);
        let mut cleaning = self
            .writing
            .apply(Cleaning::new(&mut writer).named([self.path()]));
        let mut of_solutions = solutions.as_mut().map(|file| AboveBar::new(file, bar));
        if let Some((file, path)) = of_solutions.as_mut().zip(self.solution_output.as_ref()) {
            cleaning = cleaning.solution_output(file).solutions_named(path);
        }
        let totals = sieve.generate(generator, self.count, cleaning)?;
        if let Some(error) = totals.errors.first() {
            bail!("{error}");
        }
        Destination::commit_all([output].into_iter().chain(solutions).collect())?;
        Ok(totals)
    }
}

/// It tells how long a larger order would take.
fn share_that_passed(totals: &Summary) -> String {
    if totals.invalid == 0 {
        return String::new();
    }
    let (valid, entries) = (
        terminal::count(totals.valid),
        terminal::count(totals.entries),
    );
    format!("; {valid} of {entries} tries passed the checks")
}

/// A seed of 32 bits, which is short enough to type again.
fn random_seed() -> u64 {
    RandomState::new().hash_one(0) >> 32
}
