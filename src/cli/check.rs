//! `check`: reports the invalid entries.

use std::io::Write;
use std::path::PathBuf;

use clap::{ArgMatches, Args};
use sudoku_sieve::{Sieve, Summary};

use super::dataset::{Dataset, OpenRun};
use super::options::standard_stream;
use super::output::{Contents, Destination};
use super::process::Outcome;
use super::view::progress::AboveBar;
use super::view::{findings, next_steps, summary, terminal};

pub const HELP: &str = "\
Examples:
  sudoku-sieve check data/faults.csv -o report.csv
  sudoku-sieve check data/formats --require unique --duplicates equivalent
  sudoku-sieve check data/faults.csv --against data/puzzles.txt
  sudoku-sieve generate -n 1000 --invalid 0.01 | sudoku-sieve check

Exit codes: 0 all is valid, 1 something is invalid, 2 error.";

const FINDINGS_IN_A_TERMINAL: usize = 20;

#[derive(Args)]
pub struct Check {
    /// Write the report here
    ///
    /// .gz or .zst compresses it. The default is standard output, where a terminal gets a table of the
    /// first 20 findings, unless this is `-`.
    #[arg(short, long, value_name = "REPORT")]
    output: Option<PathBuf>,
    /// Stop after reporting the first invalid entry
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    pub dataset: Dataset,
}

impl Check {
    pub fn run(&self, given: &ArgMatches) -> anyhow::Result<Outcome> {
        let mut outputs = self.dataset.prepare()?;
        let path = self.output.as_deref().unwrap_or(standard_stream());
        let mut report = outputs.open(path, Contents::Report)?;
        let sieve = Sieve::new().fail_fast(self.fail_fast);
        let run = self.dataset.start(outputs, sieve)?;

        let mut totals = if self.output.is_none() && report.is_terminal() {
            write_table(&run, &mut report)?
        } else {
            let writer = AboveBar::new(&mut report, &run.bar);
            run.sieve.report(run.inputs(), writer)?
        };
        run.stop(&mut totals);
        run.finish(&totals, vec![report])?;

        let mut lines =
            summary::describe(&totals, summary::VALID_OR_INVALID, &self.dataset.settings);
        lines.extend(next_steps::suggest(&self.dataset, given, &totals));
        self.dataset.print_summary(&totals, &lines);

        if !totals.errors.is_empty() {
            Ok(Outcome::Trouble)
        } else if totals.invalid > 0 {
            Ok(Outcome::Invalid)
        } else {
            Ok(Outcome::Done)
        }
    }
}

/// Checks everything, and writes the first findings for a person to read.
fn write_table(run: &OpenRun<'_>, screen: &mut Destination) -> anyhow::Result<Summary> {
    let mut first = Vec::new();
    let totals = run.sieve.check(run.inputs(), |finding| {
        if first.len() < FINDINGS_IN_A_TERMINAL {
            first.push(finding);
        }
    })?;
    run.bar.finish_and_clear();
    for line in findings::table(&first, totals.invalid, terminal::stdout_width()) {
        writeln!(screen, "{line}")?;
    }
    screen.flush()?;
    Ok(totals)
}
