//! What the commands that read a whole dataset do alike, before and after their run.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::Args;
use indicatif::ProgressBar;
use sudoku_sieve::{Input, Sieve, Summary, Warning};

use super::flags::name_flags_in;
use super::hint;
use super::options::{self, standard_stream};
use super::output::{Contents, Destination, Outputs};
use super::run_options::RunOptions;
use super::view::{progress, summary, terminal};

/// More warnings than this would push the errors and the summary off the screen.
const MOST_WARNINGS: usize = 50;

/// The inputs and settings of a run.
#[derive(Args)]
pub struct Dataset {
    /// Files, folders or archives [default: standard input]
    #[arg(value_name = "INPUT", help_heading = None::<&str>)]
    inputs: Vec<PathBuf>,
    /// Also write the summary as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    #[command(flatten)]
    pub settings: RunOptions,
}

/// A run whose outputs are open and whose sieve is ready.
pub struct OpenRun<'d> {
    dataset: &'d Dataset,
    pub sieve: Sieve,
    pub bar: ProgressBar,
    summary_file: Option<Destination>,
}

impl Dataset {
    /// Whether a run would wait for puzzles to be typed, which is never what a newcomer meant.
    pub fn is_missing(&self) -> bool {
        self.inputs.is_empty() && std::io::stdin().is_terminal()
    }

    /// The inputs, of which there is at least one.
    pub fn paths(&self) -> Vec<&Path> {
        if self.inputs.is_empty() {
            return vec![standard_stream()];
        }
        self.inputs.iter().map(PathBuf::as_path).collect()
    }

    /// The first step of a run: gives the means to open its outputs without harming its inputs.
    pub fn prepare(&self) -> anyhow::Result<Outputs<'_>> {
        self.settings.messages.set_colors();
        let mut inputs = self.paths();
        inputs.extend(self.settings.other_inputs());
        let from_standard_input = inputs.iter().filter(|path| **path == standard_stream());
        if from_standard_input.count() > 1 {
            bail!("standard input can be read only once");
        }
        Ok(Outputs::new(inputs, self.settings.threads()))
    }

    /// The second step: adds the shared settings to the command's own, which are in `sieve`.
    pub fn start(&self, mut outputs: Outputs<'_>, mut sieve: Sieve) -> anyhow::Result<OpenRun<'_>> {
        let summary_file = outputs.open_optional(self.summary.as_deref(), Contents::Report)?;
        for path in outputs.paths_to_pass_over() {
            sieve = sieve.exclude_file(path);
        }
        let bar = progress::reading_bar(&self.settings.messages, &self.paths());
        sieve = self.settings.apply(sieve)?;
        if !bar.is_hidden() {
            sieve = sieve.on_progress(progress::watcher(bar.clone()));
        }
        Ok(OpenRun {
            dataset: self,
            sieve,
            bar,
            summary_file,
        })
    }

    /// Prints the closing summary, unless it is unwanted or nothing could be read.
    pub fn print_summary(&self, totals: &Summary, lines: &[String]) {
        if !self.settings.messages.quiet && !totals.files.is_empty() {
            summary::print(lines);
        }
    }
}

impl OpenRun<'_> {
    pub fn inputs(&self) -> impl Iterator<Item = Input<'static>> {
        self.dataset.paths().into_iter().map(options::input)
    }

    /// Clears the progress bar, and has the messages name flags.
    pub fn stop(&self, totals: &mut Summary) {
        self.bar.finish_and_clear();
        name_flags_in(totals);
    }

    /// Prints the warnings and errors, and puts the outputs and the JSON summary in place.
    pub fn finish(self, totals: &Summary, mut outputs: Vec<Destination>) -> anyhow::Result<()> {
        print_warnings(&totals.warnings);
        for error in &totals.errors {
            terminal::error(&error.to_string());
        }
        if let Some(hint) = hint::for_mistaken_input(&self.dataset.paths()) {
            terminal::hint(&hint);
        }
        if let Some(mut file) = self.summary_file {
            writeln!(file, "{}", serde_json::to_string_pretty(totals)?)?;
            outputs.push(file);
        }
        Destination::commit_all(outputs)
    }
}

pub fn print_warnings(warnings: &[Warning]) {
    for warning in warnings.iter().take(MOST_WARNINGS) {
        terminal::warning(&warning.to_string());
    }
    if warnings.len() > MOST_WARNINGS {
        let more = terminal::count((warnings.len() - MOST_WARNINGS) as u64);
        terminal::warning(&format!("and {more} more; --summary FILE lists them all"));
    }
}
