//! `split`: shares the valid entries among several files.

use clap::Args;

use super::filter::{Filter, Kept, SplitPart};
use super::process::Outcome;

pub const HELP: &str = "\
Puzzles with the same solution, in any disguise, go to the same part.

Examples:
  sudoku-sieve split data/puzzles.txt --into train.csv=8 --into test.csv=2
  sudoku-sieve split train.csv --into fit.csv=9 --into tune.csv=1 --seed 1

Exit codes: 0 done, even if entries were dropped, 2 error.";

#[derive(Args)]
pub struct Split {
    /// A part and its share; give one for each
    #[arg(long, value_name = "FILE=WEIGHT", required = true, value_parser = parse_part)]
    into: Vec<SplitPart>,
    #[command(flatten)]
    pub filter: Filter,
}

impl Split {
    pub fn run(&self) -> anyhow::Result<Outcome> {
        self.filter.run(&Kept::Split {
            parts: &self.into,
            seed: self.filter.seed,
        })
    }
}

/// The weight follows the last `=`, since a path may have others: `level=hard/a.csv=2`.
fn parse_part(text: &str) -> Result<SplitPart, &'static str> {
    if let Some((path, weight)) = text.rsplit_once('=')
        && !path.is_empty()
        && let Ok(weight) = weight.parse()
    {
        let path = path.into();
        return Ok(SplitPart { path, weight });
    }
    Err("give a file and its weight, such as train.csv=8")
}
