//! `bench`: measures the real pipeline on this machine.

mod baseline;
mod case;
mod data;
mod machine;
#[cfg(feature = "plot")]
mod plot;
mod results;
mod table;
mod textbook;

use std::io::Write;
use std::path::PathBuf;

use anyhow::bail;
use clap::Args;
use sudoku_sieve::{Level, Sieve};

use super::choices::{self, LEVELS, one_of};
use super::options::{Messages, Reading, standard_stream};
use super::output::{Contents, Outputs, names};
use super::process::Outcome;
use super::view::{progress, terminal};
use baseline::Baseline;
use data::Supply;
use machine::Machine;
use results::Results;

pub const HELP: &str = "\
Every run's answer is verified. Close other programs first.

Examples:
  sudoku-sieve bench -j 1,8,64 --plot scaling.svg
  sudoku-sieve bench --json > first.json
  sudoku-sieve bench --baseline first.json

Exit codes: 0 done, 2 error or wrong answer.";

const SMALLEST_DEFAULT_BYTES: usize = 256 << 20;
/// The data is this many times the size of the cache, so that it comes from memory.
const TIMES_THE_CACHE: usize = 4;

#[derive(Args)]
pub struct Bench {
    /// A file to measure, which must fit in memory [default: generated puzzles]
    input: Option<PathBuf>,
    /// The thread counts [default: 1, 2, 4, ... all cores]
    ///
    /// One is always measured, as the baseline.
    #[arg(short = 'j', long, value_name = "N,...", value_delimiter = ',')]
    #[arg(value_parser = choices::parse_threads)]
    threads: Vec<usize>,
    /// Measure this level alone [default: rules and unique]
    #[arg(long, value_name = "LEVEL", value_parser = one_of(LEVELS))]
    require: Option<Level>,
    /// The size of the generated data, such as 500M or 2GiB [default: 256 MiB, or 4 times the
    /// CPU's cache]
    #[arg(long, value_parser = parse_size, conflicts_with = "input")]
    size: Option<usize>,
    /// About how long to measure, in all
    #[arg(long, value_name = "S", default_value = "16", value_parser = parse_seconds)]
    seconds: f64,
    /// Draw the scaling curves
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Compare with the --json of an earlier run
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    messages: Messages,
}

impl Bench {
    pub fn run(&self) -> anyhow::Result<Outcome> {
        self.messages.set_colors();
        if self.plot.is_some() && !cfg!(feature = "plot") {
            bail!("this build cannot plot; install it with `--features plot`");
        }
        let mut outputs = Outputs::new(
            Vec::from_iter(
                self.input
                    .iter()
                    .chain(&self.baseline)
                    .map(PathBuf::as_path),
            ),
            1,
        );
        let mut output = outputs.open(standard_stream(), Contents::Report)?;
        let chart = outputs.open_optional(self.plot.as_deref(), Contents::Report)?;
        if let Some(warning) = self.plot.as_deref().and_then(names::warn_unless_svg) {
            terminal::warning(&warning);
        }

        let baseline = self.baseline.as_deref().map(Baseline::read).transpose()?;
        let mut results = self.measure(Machine::detect())?;
        if let Some(baseline) = baseline {
            baseline.compare(&mut results);
        }
        if let Some(chart) = chart {
            #[cfg(feature = "plot")]
            let chart = plot::write(&results, chart)?;
            chart.commit()?;
        }
        if self.json {
            writeln!(output, "{}", serde_json::to_string_pretty(&results)?)?;
        } else {
            let table = table::draw(&results, terminal::stdout_width());
            writeln!(output, "{table}")?;
        }
        output.commit()?;
        for warning in &results.warnings {
            terminal::warning(warning);
        }
        Ok(Outcome::Done)
    }

    fn measure(&self, machine: Machine) -> anyhow::Result<Results> {
        let levels = match self.require {
            Some(level) => vec![level],
            None => vec![Level::Rules, Level::Unique],
        };
        let cases = case::list(&levels, &self.thread_counts(machine.logical_cores));
        let seconds_each = self.seconds / cases.len() as f64;
        let bar = progress::counting_bar(&self.messages, cases.len() as u64, "{pos}/{len}");
        bar.set_message("preparing data,");

        let reader = self.reading.apply(Sieve::new())?;
        let size = self.size.unwrap_or_else(|| default_size(&machine));
        let mut supply = Supply::new(reader, self.input.as_deref(), size)?;
        let mut rows = Vec::new();
        for case in &cases {
            bar.set_message(format!("{case},"));
            rows.push(case.measure(&mut supply, seconds_each)?);
            bar.inc(1);
        }
        Ok(Results::new(machine, supply.input, rows))
    }

    /// In rising order, from 1.
    fn thread_counts(&self, cores: usize) -> Vec<usize> {
        let mut counts = self.threads.clone();
        if counts.is_empty() {
            counts.extend((1..=cores).filter(|count| count.is_power_of_two()));
            counts.push(cores);
        }
        counts.push(1);
        counts.sort_unstable();
        counts.dedup();
        counts
    }
}

fn default_size(machine: &Machine) -> usize {
    let cache_bytes = machine.cache_bytes.unwrap_or(0);
    SMALLEST_DEFAULT_BYTES.max(TIMES_THE_CACHE * cache_bytes)
}

fn parse_size(text: &str) -> Result<usize, &'static str> {
    const ADVICE: &str = "give a size of at least 1K, such as 500M or 2GiB";
    const SENSIBLE_BYTES: std::ops::Range<f64> = 1e3..1e13;

    let unit_start = text.find(char::is_alphabetic).unwrap_or(text.len());
    let (number, unit) = text.split_at(unit_start);
    let unit_bytes = match unit.to_lowercase().as_str() {
        "" | "b" => 1,
        "k" | "kib" => 1 << 10,
        "m" | "mib" => 1 << 20,
        "g" | "gib" => 1 << 30,
        "kb" => 1_000,
        "mb" => 1_000_000,
        "gb" => 1_000_000_000,
        _ => return Err(ADVICE),
    };
    let number: f64 = number.trim().parse().map_err(|_| ADVICE)?;
    let bytes = number * f64::from(unit_bytes);
    if !SENSIBLE_BYTES.contains(&bytes) {
        return Err(ADVICE);
    }
    Ok(bytes as usize)
}

fn parse_seconds(text: &str) -> Result<f64, &'static str> {
    const SENSIBLE_SECONDS: std::ops::Range<f64> = 1e-6..1e6;
    match text.parse() {
        Ok(seconds) if SENSIBLE_SECONDS.contains(&seconds) => Ok(seconds),
        _ => Err("give a positive number of seconds"),
    }
}
