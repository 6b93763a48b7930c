//! `clean`: writes the valid entries.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::bail;
use clap::Args;

use super::filter::{Filter, Kept};
use super::hint;
use super::options::standard_stream;
use super::process::Outcome;
use super::view::terminal;

pub const HELP: &str = "\
Examples:
  sudoku-sieve clean data/faults.csv -o clean.csv --report dropped.csv
  sudoku-sieve clean data/formats --duplicates equivalent -o all.csv
  sudoku-sieve clean data/puzzles.txt --rate --sample 9 --per se_level -o a.json
  sudoku-sieve clean clean.csv --solve --tokens -o x.npy --solution-output y.npy

Exit codes: 0 done, even if entries were dropped, 2 error.";

#[derive(Args)]
pub struct Clean {
    /// Write them here; the name chooses the format
    ///
    /// Such names are .csv, .json, .parquet, .npy, .sdm and .opensudoku, and .gz or .zst compresses. The
    /// default is standard output.
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the solutions here, in step with the puzzles
    #[arg(long, value_name = "FILE")]
    solution_output: Option<PathBuf>,
    /// Keep N entries at random, in their order
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Sample for each value of this column
    #[arg(long, value_name = "COLUMN", requires = "sample")]
    per: Option<String>,
    #[command(flatten)]
    pub filter: Filter,
}

impl Clean {
    pub fn run(&self) -> anyhow::Result<Outcome> {
        let hint = hint::for_missing_output_flag(&self.filter.dataset.paths())
            .filter(|_| self.output.is_none());
        // The other inputs would flood the screen.
        if let Some(hint) = hint.as_ref().filter(|_| std::io::stdout().is_terminal()) {
            bail!("the last input does not exist; {hint}");
        }
        let outcome = self.filter.run(&Kept::Together {
            path: self.output.as_deref().unwrap_or(standard_stream()),
            solutions: self.solution_output.as_deref(),
            sample: self.sample,
            per: self.per.as_deref(),
        });
        hint.inspect(|hint| terminal::hint(hint));
        outcome
    }
}
