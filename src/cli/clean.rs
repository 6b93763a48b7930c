//! `clean`: writes the valid entries.

use std::path::PathBuf;

use clap::Args;

use super::filter::{Filter, Kept};
use super::options::standard_stream;
use super::process::Outcome;

pub const HELP: &str = "\
Valid entries keep their bytes and their order. Of several copies, the first stays.

Examples:
  sudoku-sieve clean sudoku.csv -o clean.csv --report dropped.csv
  sudoku-sieve clean scrape/ --duplicates equivalent --to csv -o all.csv.zst
  sudoku-sieve clean puzzles.txt --solve --rate -o bank.json
  sudoku-sieve clean train.csv --tokens -o x.npy --solution-output y.npy
  sudoku-sieve clean train.parquet --against test.parquet -o clean.parquet
  sudoku-sieve clean x.npy --solution-file y.npy -o x2.npy --solution-output y2.npy
  sudoku-sieve clean resaved.csv --repair -o mended.csv

Exit codes:
  0  done, whether or not entries were dropped
  2  trouble; an existing output is left as it was";

#[derive(Args)]
pub struct Clean {
    /// Write the valid entries here; a name such as `.parquet` or `.npy` chooses the format, and
    /// `.gz` or `.zst` compresses [default: standard output]
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// Write the solutions here, in step: those of --solution-file, or any with --to npy or lines
    #[arg(long, value_name = "FILE")]
    solution_output: Option<PathBuf>,
    /// Keep N of the valid entries, at random and in their order
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Take that many for each value of a column, such as se_level
    #[arg(long, value_name = "COLUMN", requires = "sample")]
    per: Option<String>,
    #[command(flatten)]
    pub filter: Filter,
}

impl Clean {
    pub fn run(&self) -> anyhow::Result<Outcome> {
        self.filter.run(&Kept::Together {
            path: self.output.as_deref().unwrap_or(standard_stream()),
            solutions: self.solution_output.as_deref(),
            sample: self.sample,
            per: self.per.as_deref(),
        })
    }
}
