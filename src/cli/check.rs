//! `check`: reports the invalid entries.

use std::path::{Path, PathBuf};

use clap::Args;
use sudoku_sieve::Summary;

use super::dataset::Dataset;
use super::process::Outcome;
use super::progress::Beside;
use super::summary;
use super::terminal::shell_word;

pub const HELP: &str = "\
Examples:
  sudoku-sieve check sudoku.csv -o report.csv
  sudoku-sieve check sudoku.zip --require unique --duplicates equivalent
  sudoku-sieve check test.csv --against train.csv
  sudoku-sieve generate -n 1000 --invalid 0.01 | sudoku-sieve check

Exit codes:
  0  everything was read and is valid
  1  something is invalid
  2  trouble: bad usage, a failed write, or an unreadable or empty input";

#[derive(Args)]
pub struct Check {
    /// Write the report here; `.gz` or `.zst` compresses it [default: standard output]
    #[arg(short, long, value_name = "REPORT")]
    output: Option<PathBuf>,
    /// Stop after reporting the first invalid entry
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    pub dataset: Dataset,
}

impl Check {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let (run, mut report, []) = self.dataset.start(self.output.as_deref(), [])?;
        let writer = Beside::new(&mut report, self.output.as_deref(), run.bar.as_ref());
        let totals = run
            .sieve
            .clone()
            .fail_fast(self.fail_fast)
            .report(run.inputs(), writer)?;
        run.finish(&totals, [report])?;
        if !self.dataset.settings.messages.quiet && !totals.files.is_empty() {
            let lines = [
                summary::files(&totals),
                summary::totals(&totals, "valid", "invalid"),
                summary::scope(&totals),
                self.next_steps(&totals),
            ];
            summary::print(&lines.concat());
        }
        Ok(match totals.invalid {
            _ if !totals.errors.is_empty() => Outcome::Trouble,
            0 => Outcome::Done,
            _ => Outcome::Invalid,
        })
    }

    /// Commands to paste, with the checks and reading flags of this run.
    fn next_steps(&self, totals: &Summary) -> Vec<String> {
        let (inputs, flags) = (self.dataset.paths(), self.dataset.settings.as_flags());
        let Some((file, place)) = totals
            .files
            .iter()
            .find_map(|file| Some((file, file.first_invalid.as_ref()?)))
        else {
            return Vec::new();
        };
        if inputs.contains(&Path::new("-")) {
            return Vec::new();
        }
        let position = place
            .line()
            .map_or(format!("--entry {}", place.entry()), |line| {
                format!("--line {line}")
            });
        let named = if inputs.len() > 3 {
            "INPUT...".into()
        } else {
            inputs
                .iter()
                .map(|path| shell_word(&path.to_string_lossy()))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let alike = totals
            .files
            .iter()
            .all(|other| (other.format, &other.layout) == (file.format, &file.layout));
        let output = match file.format.to_string().as_str() {
            _ if !alike => "--to csv -o clean.csv".into(),
            kind @ ("csv" | "jsonl" | "parquet") => format!("-o clean.{kind}"),
            _ => "-o clean.txt".into(),
        };
        vec![
            format!(
                "see the first:  sudoku-sieve show {} {position}{flags}",
                shell_word(&file.path)
            ),
            format!("keep the rest:  sudoku-sieve clean {named}{flags} {output}"),
        ]
    }
}
