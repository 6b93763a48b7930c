//! What `check`, `clean` and `stats` do alike before and after their run.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::Args;
use indicatif::ProgressBar;
use sudoku_sieve::{Input, Sieve, Summary};

use super::clashes::refuse_clashes;
use super::destination::Destination;
use super::options::{self, Settings};
use super::{progress, terminal};

/// The inputs and settings of a run.
#[derive(Args)]
pub struct Dataset {
    /// Files, directories, `archive.zip/member`, or `-` [default: standard input]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Also write the summary as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    #[command(flatten)]
    pub settings: Settings,
}

pub struct Run<'d> {
    dataset: &'d Dataset,
    pub sieve: Sieve,
    pub bar: Option<ProgressBar>,
    summary: Option<Destination>,
}

impl Dataset {
    /// Whether it would wait for puzzles to be typed, which is never what a newcomer meant.
    pub fn is_missing(&self) -> bool {
        self.inputs.is_empty() && std::io::stdin().is_terminal()
    }

    pub fn paths(&self) -> Vec<&Path> {
        if self.inputs.is_empty() {
            vec![Path::new("-")]
        } else {
            self.inputs.iter().map(PathBuf::as_path).collect()
        }
    }

    /// Opens the outputs, of which the first is standard output unless it is given.
    pub fn start<const N: usize>(
        &self,
        main: Option<&Path>,
        others: [Option<&Path>; N],
    ) -> anyhow::Result<(Run<'_>, Destination, [Option<Destination>; N])> {
        self.settings.messages.set_colors();
        let inputs = self.paths();
        let all_inputs: Vec<&Path> = inputs
            .iter()
            .copied()
            .chain(self.settings.checks.against.iter().map(PathBuf::as_path))
            .collect();
        if all_inputs
            .iter()
            .filter(|path| **path == Path::new("-"))
            .count()
            > 1
        {
            bail!("standard input can be read only once");
        }
        let named = others
            .into_iter()
            .chain([self.summary.as_deref()])
            .flatten();
        let mut outputs: Vec<&Path> = std::iter::once(main.unwrap_or(Path::new("-")))
            .chain(named)
            .collect();
        refuse_clashes(&all_inputs, &outputs)?;

        let open = |path: Option<&Path>| path.map(|path| Destination::open(Some(path))).transpose();
        let (main, summary, mut opened) = (
            Destination::open(main)?,
            open(self.summary.as_deref())?,
            [const { None }; N],
        );
        for (slot, path) in opened.iter_mut().zip(others) {
            *slot = open(path)?;
        }
        // Standard output may have been redirected into a directory that is being read.
        outputs.push(Path::new("/dev/stdout"));
        outputs.extend(
            opened
                .iter()
                .chain([&summary])
                .flatten()
                .chain([&main])
                .filter_map(Destination::temporary_path),
        );
        let mut sieve = self.settings.sieve(&outputs)?;
        let bar = progress::bar(
            &self.settings.messages,
            || progress::total_bytes(&inputs),
            "{bytes},",
        );
        if let Some(bar) = &bar {
            sieve = sieve.on_progress(progress::watcher(bar.clone()));
        }
        Ok((
            Run {
                dataset: self,
                sieve,
                bar,
                summary,
            },
            main,
            opened,
        ))
    }
}

impl Run<'_> {
    pub fn inputs(&self) -> impl Iterator<Item = Input<'static>> {
        self.dataset.paths().into_iter().map(options::input)
    }

    /// Prints the warnings and errors, and puts the outputs and the JSON summary in place.
    pub fn finish(
        mut self,
        summary: &Summary,
        outputs: impl IntoIterator<Item = Destination>,
    ) -> anyhow::Result<()> {
        const MOST_WARNINGS: usize = 50;
        self.bar.inspect(|bar| bar.finish_and_clear());
        summary
            .warnings
            .iter()
            .take(MOST_WARNINGS)
            .for_each(|warning| terminal::warning(warning));
        if let Some(more @ 1..) = summary.warnings.len().checked_sub(MOST_WARNINGS) {
            terminal::warning(&format!(
                "and {} more; --summary FILE lists them all",
                terminal::count(more as u64)
            ));
        }
        summary
            .errors
            .iter()
            .for_each(|error| terminal::error(error));
        if let Some(file) = &mut self.summary {
            file.write_all((serde_json::to_string_pretty(summary)? + "\n").as_bytes())?;
        }
        Destination::commit_all(outputs.into_iter().chain(self.summary))
    }
}
