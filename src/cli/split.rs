//! `split`: shares the valid entries among several files.

use clap::Args;

use super::filter::{Filter, Kept, SplitPart};
use super::process::Outcome;

pub const HELP: &str = "\
Entries whose solutions are equivalent always go to the same part, so the parts cannot leak.
An entry's part depends only on it, the weights and the seed, so it stays there as the data grows.

Examples:
  sudoku-sieve split sudoku.csv --into train.csv=8 --into test.csv=2
  sudoku-sieve split scrape/ --solve --to jsonl --into a.jsonl=1 --into b.jsonl=1 --seed 7

Exit codes:
  0  done, whether or not entries were dropped
  2  trouble; no part is written";

#[derive(Args)]
pub struct Split {
    /// Write a share of the entries to FILE, in proportion to WEIGHT; give one for each part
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
