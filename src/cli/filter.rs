//! What `clean` and `split` share: all but where the kept entries go.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use sudoku_sieve::{Cleaning, Summary};

use super::dataset::{Dataset, OpenRun};
use super::output::{Contents, Destination, Outputs};
use super::process::Outcome;
use super::rate;
use super::view::progress::AboveBar;
use super::view::summary;
use super::view::terminal::{self, counted, harmless, percent};
use super::writing::Writing;

#[derive(Args)]
pub struct Filter {
    /// Write a CSV report of the dropped entries
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write the dropped entries, as they were found
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// Put back lost leading zeros, where the entry's solution agrees
    #[arg(long, conflicts_with = "ignore_solutions")]
    repair: bool,
    /// Follow each entry with K random disguises
    ///
    /// Its digits are relabelled and its lines rearranged. The solution moves with it, and other
    /// columns are repeated.
    #[arg(long, value_name = "K")]
    augment: Option<u32>,
    /// Another number makes other random choices
    #[arg(long, value_name = "N", default_value = "0")]
    pub seed: u64,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    pub dataset: Dataset,
}

/// Where the valid entries go.
pub enum Kept<'a> {
    Together {
        path: &'a Path,
        /// For the entries of `--solution-file`.
        solutions: Option<&'a Path>,
        sample: Option<usize>,
        per: Option<&'a str>,
    },
    Split {
        parts: &'a [SplitPart],
        seed: u64,
    },
}

/// One output of a split.
#[derive(Clone)]
pub struct SplitPart {
    pub path: PathBuf,
    pub weight: f64,
}

/// The open outputs of a run.
struct Files {
    /// One for each of [`Kept::paths`].
    kept: Vec<Destination>,
    solutions: Option<Destination>,
    rejects: Option<Destination>,
    report: Option<Destination>,
}

impl Filter {
    pub fn run(&self, kept: &Kept<'_>) -> anyhow::Result<Outcome> {
        let mut outputs = self.dataset.prepare()?;
        let mut files = self.open(kept, &mut outputs)?;
        let run = self
            .dataset
            .start(outputs, rate::sieve_for(self.writing.rate))?;

        let mut totals = self.write(&run, kept, &mut files)?;
        run.stop(&mut totals);

        let mut finished = Vec::from_iter(files.report);
        let mut unwritten = Vec::new();
        let entries = files.kept.into_iter().chain(files.solutions);
        for file in entries.chain(files.rejects) {
            if totals.complete {
                finished.push(file);
            } else if file.is_pending() {
                unwritten.push(file.name().to_owned());
            }
        }
        run.finish(&totals, finished)?;
        self.print_summary(kept, &totals);
        for name in unwritten {
            terminal::error(&format!(
                "{name} was not written, because of the trouble above"
            ));
        }
        if totals.complete {
            Ok(Outcome::Done)
        } else {
            Ok(Outcome::Trouble)
        }
    }

    fn open(&self, kept: &Kept<'_>, outputs: &mut Outputs<'_>) -> anyhow::Result<Files> {
        let mut kept_files = Vec::new();
        for path in kept.paths() {
            kept_files.push(outputs.open(path, Contents::Entries)?);
        }
        Ok(Files {
            kept: kept_files,
            solutions: outputs.open_optional(kept.solutions(), Contents::Entries)?,
            rejects: outputs.open_optional(self.rejects.as_deref(), Contents::Entries)?,
            report: outputs.open_optional(self.report.as_deref(), Contents::Report)?,
        })
    }

    fn write(
        &self,
        run: &OpenRun<'_>,
        kept: &Kept<'_>,
        files: &mut Files,
    ) -> anyhow::Result<Summary> {
        let mut writers: Vec<AboveBar<'_>> = files
            .kept
            .iter_mut()
            .map(|file| AboveBar::new(file, &run.bar))
            .collect();
        let cleaning = kept.cleaning(&mut writers).named(kept.paths());
        let mut cleaning = self
            .writing
            .apply(cleaning)
            .repair(self.repair)
            .augment(self.augment.unwrap_or(0))
            .seed(self.seed);
        let above_bar = |file| AboveBar::new(file, &run.bar);
        let mut solutions = files.solutions.as_mut().map(above_bar);
        let mut rejects = files.rejects.as_mut().map(above_bar);
        if let Some((file, path)) = solutions.as_mut().zip(kept.solutions()) {
            cleaning = cleaning.solution_output(file).solutions_named(path);
        }
        if let Some((file, path)) = rejects.as_mut().zip(self.rejects.as_ref()) {
            cleaning = cleaning.rejects(file).rejects_named(path);
        }
        if let Some(file) = &mut files.report {
            cleaning = cleaning.report(file);
        }
        Ok(run.sieve.clean(run.inputs(), cleaning)?)
    }

    fn print_summary(&self, kept: &Kept<'_>, totals: &Summary) {
        let verdicts = match kept {
            Kept::Together {
                sample: Some(_), ..
            } => summary::VALID_OR_INVALID,
            _ => summary::KEPT_OR_DROPPED,
        };
        let mut lines = summary::describe(totals, verdicts, &self.dataset.settings);
        lines.extend(rate::hint(self.writing.rate, totals));
        if let (Kept::Together { .. }, Some(entries)) = (kept, totals.output_entries)
            && totals.complete
        {
            lines.push(format!("wrote {}", counted(entries, "entry", "entries")));
        }
        if let Kept::Split { parts, .. } = kept
            && totals.complete
        {
            for (part, &entries) in parts.iter().zip(&totals.parts) {
                lines.push(format!(
                    "wrote {} ({}) to {}",
                    counted(entries, "entry", "entries"),
                    percent(entries, totals.parts.iter().sum()),
                    harmless(&part.path.to_string_lossy())
                ));
            }
        }
        self.dataset.print_summary(totals, &lines);
    }
}

impl Kept<'_> {
    fn paths(&self) -> Vec<&Path> {
        match self {
            Self::Together { path, .. } => vec![path],
            Self::Split { parts, .. } => parts.iter().map(|part| part.path.as_path()).collect(),
        }
    }

    fn solutions(&self) -> Option<&Path> {
        match self {
            Self::Together { solutions, .. } => *solutions,
            Self::Split { .. } => None,
        }
    }

    /// `writers` has one writer for each of the paths.
    fn cleaning<'w>(&self, writers: &'w mut [AboveBar<'_>]) -> Cleaning<'w> {
        match *self {
            Self::Together { sample, per, .. } => {
                let mut cleaning = Cleaning::new(&mut writers[0]);
                if let Some(size) = sample {
                    cleaning = cleaning.sample(size);
                }
                if let Some(column) = per {
                    cleaning = cleaning.per(column);
                }
                cleaning
            }
            Self::Split { parts, seed } => {
                let mut weighted: Vec<(&mut (dyn Write + Send), f64)> = Vec::new();
                for (writer, part) in writers.iter_mut().zip(parts) {
                    weighted.push((writer, part.weight));
                }
                Cleaning::split(weighted, seed)
            }
        }
    }
}
