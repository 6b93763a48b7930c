//! `stats`: describes a dataset.

use std::io::Write;

use clap::Args;
use console::style;
use sudoku_sieve::{Shape, ShapeStats, Summary};

use super::dataset::Dataset;
use super::options::standard_stream;
use super::output::Contents;
use super::process::Outcome;
use super::rate;
use super::run_options::RunOptions;
use super::view::charts::{Bin, HeatMap, histogram};
use super::view::terminal::{self, count, percent};
use super::view::{groups, summary};

pub const HELP: &str = "\
Examples:
  sudoku-sieve stats data/puzzles.txt --rate
  sudoku-sieve stats data/faults.csv --require unique --json
  sudoku-sieve stats data/answers.csv --solution-column prediction --grade

Exit codes: 0 done, even if entries are invalid, 2 error.";

/// The width to draw in when the output is no terminal.
const DEFAULT_WIDTH: usize = 80;
/// More clue counts than this would not fit on a screen, and are grouped.
const MOST_CLUE_BINS: usize = 24;
const GROUPED_CLUE_BINS: usize = 20;

#[derive(Args)]
pub struct StatsCommand {
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// Count ratings: up to 5.4, or X, or in full
    ///
    /// This implies --require unique, except with --grade.
    #[arg(long, value_name = "full|X", require_equals = true, value_parser = rate::parse_ceiling)]
    rate: Option<Option<f64>>,
    /// Score the solutions as a model's answers
    ///
    /// This implies --require-solutions. Among several columns, name theirs with --solution-column.
    #[arg(long, conflicts_with = "ignore_solutions")]
    grade: bool,
    /// Count for each value of this column
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    #[command(flatten)]
    pub dataset: Dataset,
}

impl StatsCommand {
    pub fn run(&self) -> anyhow::Result<Outcome> {
        let mut outputs = self.dataset.prepare()?;
        let mut output = outputs.open(standard_stream(), Contents::Report)?;
        let mut sieve = rate::sieve_for(self.rate).grade(self.grade);
        if let Some(column) = &self.by {
            sieve = sieve.group_by(column);
        }
        let run = self.dataset.start(outputs, sieve)?;
        let mut stats = run.sieve.stats(run.inputs())?;
        run.stop(&mut stats.summary);

        if self.json {
            writeln!(output, "{}", serde_json::to_string_pretty(&stats)?)?;
        } else if !stats.summary.files.is_empty() {
            writeln!(output, "{}", self.draw(&stats))?;
            if let Some(hint) = rate::hint(self.rate, &stats.summary) {
                writeln!(
                    output,
                    "\n{}",
                    terminal::wrap(&hint, terminal::stdout_width())
                )?;
            }
        }
        output.flush()?;
        run.finish(&stats.summary, vec![output])?;
        if stats.summary.complete {
            Ok(Outcome::Done)
        } else {
            Ok(Outcome::Trouble)
        }
    }

    fn draw(&self, stats: &sudoku_sieve::Stats) -> String {
        let mut page = Page {
            lines: Vec::new(),
            width: terminal::stdout_width(),
        };
        page.add_summary(&stats.summary, &self.dataset.settings);
        // The charts would push what was asked for off the screen.
        if !self.grade && self.by.is_none() {
            page.add_charts(stats);
        }
        if let Some(grade) = stats.grade {
            page.add_heading("Answers");
            page.lines.extend(groups::score(grade));
            if stats.summary.with_solution == 0 {
                page.lines
                    .push("  none was found; name their column with --solution-column".into());
            }
        }
        if let Some(column) = &self.by {
            page.lines.push(String::new());
            page.lines.extend(groups::table(column, &stats.groups));
        }
        page.lines.join("\n")
    }
}

/// The description, as it is put together.
struct Page {
    lines: Vec<String>,
    width: Option<usize>,
}

impl Page {
    fn add_summary(&mut self, totals: &Summary, settings: &RunOptions) {
        for mut line in summary::describe(totals, summary::VALID_OR_INVALID, settings) {
            // It is styled for standard error, which may be a terminal when this is not.
            if !console::colors_enabled() {
                line = console::strip_ansi_codes(&line).into_owned();
            }
            self.lines.push(terminal::wrap(&line, self.width));
        }
    }

    fn add_charts(&mut self, stats: &sudoku_sieve::Stats) {
        for size in stats.shapes.iter().filter(|size| size.boards > 0) {
            if size.shape != Shape::NINE || stats.shapes.len() > 1 {
                self.add_heading(&format!("{} boards: {}", size.shape, count(size.boards)));
            }
            self.add_boards(size);
        }
        if !stats.ratings.is_empty() {
            self.add_difficulty(stats);
        }
    }

    fn add_boards(&mut self, stats: &ShapeStats) {
        let clues: u64 = stats.digits.iter().sum();
        let mean = clues as f64 / stats.boards as f64;
        self.add_heading(&format!("Clues per board (mean {mean:.1})"));
        self.add_histogram(&clue_bins(&stats.clue_counts));

        self.add_heading("Boards with a clue in each cell (%)");
        let heat_map = HeatMap {
            counts: &stats.clue_positions,
            boards: stats.boards,
            shape: stats.shape,
        };
        self.lines.extend(heat_map.draw(self.chart_width()));

        self.add_heading("Clues by digit");
        self.add_histogram(&digit_bins(&stats.digits));

        self.add_heading("Symmetric clue patterns");
        self.lines.push(format!(
            "  {} of {} ({})",
            count(stats.symmetric),
            count(stats.boards),
            percent(stats.symmetric, stats.boards)
        ));
    }

    fn add_difficulty(&mut self, stats: &sudoku_sieve::Stats) {
        let mut levels = Vec::new();
        for (level, &count) in &stats.levels {
            let label = level.name().to_owned();
            levels.push(Bin { label, count });
        }
        self.add_heading("Puzzles by level");
        self.add_histogram(&levels);

        let mut ratings = Vec::new();
        for (rating, &count) in &stats.ratings {
            let label = rating.to_string();
            ratings.push(Bin { label, count });
        }
        self.add_heading("Puzzles by rating (Sukaku Explainer's scale)");
        self.add_histogram(&ratings);
    }

    fn add_heading(&mut self, text: &str) {
        let heading = style(terminal::wrap(text, self.width)).bold();
        self.lines.push(format!("\n{heading}"));
    }

    fn add_histogram(&mut self, bins: &[Bin]) {
        self.lines.extend(histogram(bins, self.chart_width()));
    }

    fn chart_width(&self) -> usize {
        self.width.unwrap_or(DEFAULT_WIDTH)
    }
}

/// One bin for each clue count that occurs, or wider bins if those would be too many.
fn clue_bins(boards_by_clues: &[u64]) -> Vec<Bin> {
    let occurring: Vec<usize> = (0..boards_by_clues.len())
        .filter(|&clues| boards_by_clues[clues] > 0)
        .collect();
    let mut bins = Vec::new();
    if occurring.len() <= MOST_CLUE_BINS {
        for clues in occurring {
            bins.push(Bin {
                label: clues.to_string(),
                count: boards_by_clues[clues],
            });
        }
        return bins;
    }
    let fewest = occurring[0];
    let most = occurring[occurring.len() - 1];
    let bin_size = (most - fewest + 1).div_ceil(GROUPED_CLUE_BINS);
    for first in (fewest..=most).step_by(bin_size) {
        let last = most.min(first + bin_size - 1);
        bins.push(Bin {
            label: format!("{first}-{last}"),
            count: boards_by_clues[first..=last].iter().sum(),
        });
    }
    bins
}

fn digit_bins(clues_by_digit: &[u64]) -> Vec<Bin> {
    let mut bins = Vec::new();
    for (index, &count) in clues_by_digit.iter().enumerate() {
        let label = (index + 1).to_string();
        bins.push(Bin { label, count });
    }
    bins
}
