//! `clean`: writes the valid entries.

use std::path::PathBuf;

use clap::Args;
use sudoku_sieve::{Blank, Cleaning, Format, Target};

use super::dataset::Dataset;
use super::options::one_of;
use super::packing::{inner_extension, promised};
use super::process::Outcome;
use super::progress::Beside;
use super::{summary, terminal};

pub const HELP: &str = "\
Valid entries keep their bytes and their order. Of several copies, the first stays.

Examples:
  sudoku-sieve clean sudoku.csv -o clean.csv --report dropped.csv
  sudoku-sieve clean scrape/ --duplicates equivalent --to csv -o all.csv.zst
  sudoku-sieve clean train.parquet --against test.parquet -o clean.parquet
  sudoku-sieve clean resaved.csv --repair -o mended.csv

Exit codes:
  0  done, whether or not entries were dropped
  2  trouble; an existing output is left as it was";

const TARGETS: &[(&str, &str, Target)] = &[
    ("lines", "Bare lines of 81 characters", Target::Lines),
    ("csv", "puzzle,solution,note,file,line", Target::Csv),
];
const BLANKS: &[(&str, &str, Blank)] = &[(".", "", Blank::Dot), ("0", "", Blank::Zero)];

#[derive(Args)]
pub struct Clean {
    /// Write the valid entries here; `.gz` or `.zst` compresses them [default: standard output]
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// Write the CSV report of what was dropped
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write the dropped entries, as found
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// Convert to one layout, which unlike inputs need
    #[arg(long, value_name = "LAYOUT", value_parser = one_of(TARGETS))]
    to: Option<Target>,
    /// Rewrite the blank mark
    #[arg(long, value_name = "MARK", value_parser = one_of(BLANKS))]
    blank: Option<Blank>,
    /// Write each puzzle as its least equivalent, and move its solution alike
    #[arg(long)]
    minlex: bool,
    /// Put back lost leading zeros, where the entry's solution agrees
    #[arg(long, conflicts_with = "ignore_solutions")]
    repair: bool,
    #[command(flatten)]
    pub dataset: Dataset,
}

impl Clean {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let others = [self.rejects.as_deref(), self.report.as_deref()];
        let (run, mut output, [mut rejects, mut report]) =
            self.dataset.start(self.output.as_deref(), others)?;
        let mut writer = Beside::new(&mut output, self.output.as_deref(), run.bar.as_ref());
        let mut cleaning = Cleaning::new(&mut writer)
            .minlex(self.minlex)
            .repair(self.repair);
        cleaning = self.to.into_iter().fold(cleaning, Cleaning::to);
        cleaning = self.blank.into_iter().fold(cleaning, Cleaning::blank);
        cleaning = [&self.rejects, &self.output]
            .into_iter()
            .flatten()
            .filter_map(|path| promised(path))
            .fold(cleaning, Cleaning::only);
        cleaning = rejects
            .iter_mut()
            .fold(cleaning, |cleaning, file| cleaning.rejects(file));
        cleaning = report
            .iter_mut()
            .fold(cleaning, |cleaning, file| cleaning.report(file));
        let totals = run.sieve.clean(run.inputs(), cleaning)?;

        let data = [Some(output), rejects]
            .into_iter()
            .flatten()
            .filter(|_| totals.complete);
        run.finish(&totals, data.chain(report))?;
        if !self.dataset.settings.messages.quiet && !totals.files.is_empty() {
            summary::print(
                &[
                    summary::files(&totals),
                    summary::totals(&totals, "kept", "dropped"),
                    summary::scope(&totals),
                ]
                .concat(),
            );
        }
        if let (Some(path), Some(file)) = (&self.output, totals.files.first()) {
            let own = Some(file.format).filter(|_| self.to.is_none());
            match (&*inner_extension(path), own) {
                ("csv" | "tsv" | "txt", Some(Format::Parquet)) => terminal::warning(&format!(
                    "{} holds Parquet; --to csv or --to lines converts",
                    path.display()
                )),
                ("json", Some(Format::Jsonl)) => {}
                ("json" | "xml", _) => terminal::warning(&format!(
                    "{} holds lines or CSV; clean writes no JSON or XML documents",
                    path.display()
                )),
                _ => {}
            }
        }
        if let Some(path) = self
            .output
            .filter(|path| !totals.complete && path.metadata().map_or(true, |old| old.is_file()))
        {
            terminal::error(&format!(
                "{} was not written, since an input failed",
                path.display()
            ));
        }
        Ok(if totals.complete {
            Outcome::Done
        } else {
            Outcome::Trouble
        })
    }
}
