//! `show`: draws one entry, with its solution or its faults.

use std::path::PathBuf;

use anyhow::bail;
use clap::{Args, value_parser};
use console::style;
use sudoku_sieve::{Entry, Input, Position, Rating, Sieve};

use super::hint;
use super::options;
use super::output::Destination;
use super::process::Outcome;
use super::rate;
use super::run_options::RunOptions;
use super::view::{entry, progress};

pub const HELP: &str = "\
Examples:
  sudoku-sieve show data/faults.csv --line 3
  sudoku-sieve show data/puzzles.txt --entry 42 --steps
  sudoku-sieve show --board 4x4 .2343.1223.1412.

Exit codes: 0 it is valid, 1 it is invalid, 2 error.";

#[derive(Args)]
pub struct Show {
    /// A puzzle's cells, or an input that holds it
    #[arg(value_name = "PUZZLE|INPUT")]
    source: PathBuf,
    /// The entry's line, as in the report
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    line: Option<u64>,
    /// The entry's position in its file [default: 1]
    #[arg(long, value_name = "N", conflicts_with = "line")]
    #[arg(value_parser = value_parser!(u64).range(1..))]
    entry: Option<u64>,
    /// Rate it: up to 5.4, or X, or in full
    ///
    /// This implies --require unique.
    #[arg(long, value_name = "full|X", require_equals = true, value_parser = rate::parse_ceiling)]
    rate: Option<Option<f64>>,
    /// List the steps of its solution
    ///
    /// Each has its rating. This implies --rate=full.
    #[arg(long)]
    steps: bool,
    #[command(flatten)]
    settings: RunOptions,
}

impl Show {
    pub fn run(&self) -> anyhow::Result<Outcome> {
        self.settings.messages.set_colors();
        if self.source.is_dir() {
            let directory = self.source.display();
            bail!("{directory} is a directory; name one file in it");
        }
        // Solving a large board can take a minute.
        let spinner = progress::spinner(&self.settings.messages);
        let rate = if self.steps {
            Some(Some(Rating::HIGHEST))
        } else {
            self.rate
        };
        let sieve = self.settings.apply(rate::sieve_for(rate))?;

        let mut lines = Vec::new();
        let found = match self.typed_puzzle()? {
            Some(text) => self.find(&sieve, Input::slice("the puzzle", text.as_bytes()))?,
            None => {
                let found = self.find(&sieve, options::input(&self.source))?;
                lines.push(style(&found.place).bold().to_string());
                found
            }
        };
        lines.extend(entry::draw(&found, self.settings.boards.shape()?));
        if let Some(grid) = found.grid.filter(|_| self.steps && found.rating.is_some()) {
            lines.push(String::new());
            lines.extend(grid.steps()?.iter().flatten().map(ToString::to_string));
        }
        spinner.finish_and_clear();
        Destination::print(&(lines.join("\n") + "\n"))?;

        if found.finding.is_some() {
            Ok(Outcome::Invalid)
        } else {
            Ok(Outcome::Done)
        }
    }

    /// The argument, if it names no file and was meant as a puzzle.
    fn typed_puzzle(&self) -> anyhow::Result<Option<&str>> {
        let reader = self.settings.boards.apply(Sieve::new())?;
        let text = self.source.to_str().filter(|_| !self.source.exists());
        Ok(text.filter(|text| hint::is_typed_puzzle(reader, text)))
    }

    fn find(&self, sieve: &Sieve, input: Input<'_>) -> anyhow::Result<Entry> {
        let number = self.entry.unwrap_or(1);
        let position = self.line.map_or(Position::Entry(number), Position::Line);
        if let Some(entry) = sieve.find(input, position)? {
            return Ok(entry);
        }
        let source = self.source.display();
        if let Some(line) = self.line {
            bail!("{source}: no entry starts on line {line}; give the report's line, or --entry");
        }
        bail!("{source}: there is no entry {number}")
    }
}
