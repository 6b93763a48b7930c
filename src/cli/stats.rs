//! `stats`: describes a dataset.

use std::io::Write;

use clap::Args;
use console::{Term, style};

use super::dataset::Dataset;
use super::process::Outcome;
use super::summary;
use super::terminal::{self, bar, count};

pub const HELP: &str = "\
Examples:
  sudoku-sieve stats sudoku.csv
  sudoku-sieve stats sudoku.zip --require unique --json

Exit codes:
  0  done, whether or not entries are invalid
  2  trouble";

#[derive(Args)]
pub struct Stats {
    /// Print JSON: the summary's keys, and the figures
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pub dataset: Dataset,
}

impl Stats {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let (run, mut output, []) = self.dataset.start(None, [])?;
        let stats = run.sieve.stats(run.inputs())?;
        run.bar.as_ref().inspect(|bar| bar.finish_and_clear());
        if self.json {
            writeln!(output, "{}", serde_json::to_string_pretty(&stats)?)?;
        } else if !stats.summary.files.is_empty() {
            writeln!(output, "{}", draw(&stats, terminal::width(&Term::stdout())))?;
        }
        output.flush()?;
        run.finish(&stats.summary, [output])?;
        Ok(if stats.summary.complete {
            Outcome::Done
        } else {
            Outcome::Trouble
        })
    }
}

fn draw(stats: &sudoku_sieve::Stats, width: Option<usize>) -> String {
    let totals = &stats.summary;
    let opening = [
        summary::files(totals),
        summary::totals(totals, "valid", "invalid"),
        summary::scope(totals),
    ]
    .concat();
    // Those lines are styled for standard error, which may be a terminal when this is not.
    let plain = |line: &String| {
        if console::colors_enabled() {
            line.clone()
        } else {
            console::strip_ansi_codes(line).into_owned()
        }
    };
    let mut lines: Vec<String> = opening
        .iter()
        .map(|line| terminal::wrap(&plain(line), width))
        .collect();
    if stats.boards == 0 {
        return lines.join("\n");
    }
    let heading = |text: String| format!("\n{}", style(terminal::wrap(&text, width)).bold());
    let clues: u64 = stats.digits.iter().sum();
    let width = width.unwrap_or(80).min(80);

    lines.push(heading(format!(
        "Clues per board (mean {:.1})",
        clues as f64 / stats.boards as f64
    )));
    lines.extend(histogram(
        &clue_bins(&stats.clue_counts),
        stats.boards,
        width,
    ));
    lines.push(heading("Boards with a clue in each cell (%)".into()));
    lines.extend(heat_map(stats, width));
    lines.push(heading("Clues by digit".into()));
    lines.extend(histogram(
        &(1..)
            .zip(stats.digits)
            .map(|(digit, clues): (u8, _)| (digit.to_string(), clues))
            .collect::<Vec<_>>(),
        clues,
        width,
    ));
    lines.push(heading("Symmetric clue patterns".into()));
    lines.push(format!(
        "  {} of {} ({})",
        count(stats.symmetric),
        count(stats.boards),
        percent(stats.symmetric, stats.boards)
    ));
    lines.join("\n")
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// One bin for each clue count that occurs, or wider bins if that would not fit a screen.
fn clue_bins(counts: &[u64]) -> Vec<(String, u64)> {
    let used: Vec<usize> = (0..counts.len())
        .filter(|&clues| counts[clues] > 0)
        .collect();
    if let [first, .., last] = used[..]
        && used.len() > 24
    {
        let size = (last - first + 1).div_ceil(20);
        let bin = |(index, bin): (usize, &[u64])| {
            (
                format!(
                    "{}-{}",
                    first + index * size,
                    first + index * size + bin.len() - 1
                ),
                bin.iter().sum(),
            )
        };
        return counts[first..=last]
            .chunks(size)
            .enumerate()
            .map(bin)
            .collect();
    }
    used.iter()
        .map(|&clues| (clues.to_string(), counts[clues]))
        .collect()
}

fn histogram(bins: &[(String, u64)], total: u64, width: usize) -> Vec<String> {
    let tallest = bins.iter().map(|bin| bin.1).max().unwrap_or(0).max(1);
    let (label, figure) = (
        bins.iter().map(|bin| bin.0.len()).max().unwrap_or(0),
        count(tallest).len(),
    );
    let room = width.saturating_sub(label + figure + 14);
    let row = |(name, value): &(String, u64)| {
        let bar = style(bar(*value as f64 / tallest as f64, room)).cyan();
        format!(
            "  {name:>label$}  {:>figure$} {:>6}  {bar}",
            count(*value),
            percent(*value, total)
        )
        .trim_end()
        .to_owned()
    };
    bins.iter().map(row).collect()
}

/// Each cell's figure beside a shade, scaled from the emptiest cell to the fullest.
fn heat_map(stats: &sudoku_sieve::Stats, width: usize) -> Vec<String> {
    let share = |boards: u64| 100.0 * boards as f64 / stats.boards as f64;
    let all = || {
        stats
            .clue_positions
            .iter()
            .flatten()
            .map(|&boards| share(boards))
    };
    let (least, most) = (all().fold(100.0, f64::min), all().fold(0.0, f64::max));
    // A spread under ten points is mostly noise, and is not blown up to the whole scale.
    let spread = (most - least).max(10.0);
    let cell = |&boards: &u64| {
        let shade = ["░", "▒", "▓", "█"]
            [((share(boards) - (least + most - spread) / 2.0) / spread * 3.99) as usize];
        if width < 60 {
            format!("{:3.0}", share(boards))
        } else {
            format!("{:3.0} {}", share(boards), style(shade.repeat(2)).cyan())
        }
    };
    let mut lines = Vec::new();
    for (index, row) in stats.clue_positions.iter().enumerate() {
        lines.extend((index == 3 || index == 6).then(String::new));
        lines.push(format!(
            " {}",
            row.chunks(3)
                .map(|stack| stack.iter().map(cell).collect::<String>())
                .collect::<Vec<_>>()
                .join("  ")
        ));
    }
    lines
}
