//! The results as a table for people.

use console::style;

use super::results::{BenchInput, LIMIT, Results, Timing};
use crate::cli::view::terminal::{bar, brief, harmless, wrap};

const WIDEST_TABLE: usize = 100;
/// A narrower terminal gets only the main columns.
const WIDTH_FOR_ALL_COLUMNS: usize = 72;
const FOOTNOTE: &str = "Figures are medians. The spread is the range of the middle half of the \
                        runs. CPU is the share of the time for which the threads ran. A figure \
                        with ! is not to be trusted.";
const OF_BASELINE: &str = "A ratio with ~ is within the noise of the two runs.";

/// The text of one line, column by column.
struct RowCells<'a> {
    kernel: &'a str,
    source: &'a str,
    threads: &'a str,
    rate: &'a str,
    spread: &'a str,
    cpu: &'a str,
    speedup: &'a str,
    efficiency: &'a str,
    share: &'a str,
    /// Empty without a baseline.
    ratio: &'a str,
}

const HEADER: RowCells<'_> = RowCells {
    kernel: "kernel",
    source: "source",
    threads: "-j",
    rate: "entries/s",
    spread: "spread",
    cpu: "CPU",
    speedup: "speed-up",
    efficiency: "effic.",
    share: "of limit",
    ratio: "",
};

impl RowCells<'_> {
    fn line(&self, width: usize) -> String {
        let start = format!(
            "{:<9} {:<6} {:>3} {:>9}",
            self.kernel, self.source, self.threads, self.rate
        );
        let ratio = match self.ratio {
            "" => String::new(),
            ratio => format!(" {ratio:>8}"),
        };
        if width < WIDTH_FOR_ALL_COLUMNS + ratio.len() {
            return format!("{start} {:>8}{ratio}", self.speedup);
        }
        format!(
            "{start} {:>6} {:>6} {:>8} {:>6} {:>8}{ratio}",
            self.spread, self.cpu, self.speedup, self.efficiency, self.share
        )
    }
}

pub fn draw(results: &Results, width: Option<usize>) -> String {
    let machine = &results.machine;
    let opening = format!(
        "{}: {} cores, {} threads, {} kernel",
        machine.cpu, machine.physical_cores, machine.logical_cores, machine.kernel
    );
    let mut lines = vec![wrap(&opening, width)];

    let table_width = width.unwrap_or(WIDEST_TABLE).min(WIDEST_TABLE);
    let has_baseline = results.rows.iter().any(|row| row.ratio.is_some());
    let ratio = if has_baseline { "baseline" } else { "" };
    let header = RowCells { ratio, ..HEADER }.line(table_width);
    let room_for_bars = table_width.saturating_sub(header.len() + 1);
    for rows in results
        .rows
        .chunk_by(|a, b| title(results, a) == title(results, b))
    {
        let title = wrap(&title(results, &rows[0]), width);
        lines.push(format!("\n{}", style(title).bold()));
        lines.push(style(&header).dim().to_string());
        let rates = rows.iter().map(|row| row.entries_per_second);
        let fastest = rates.fold(0.0, f64::max);
        for row in rows {
            let bar = bar(row.entries_per_second / fastest, room_for_bars);
            let line = format!(
                "{} {}",
                figures(row, has_baseline, table_width),
                style(bar).cyan()
            );
            lines.push(line.trim_end().to_owned());
        }
    }
    lines.push(format!("\n{}", wrap(FOOTNOTE, Some(table_width))));
    if has_baseline {
        lines.push(wrap(OF_BASELINE, Some(table_width)));
    }
    lines.join("\n")
}

fn title(results: &Results, row: &Timing) -> String {
    let workload = row.workload;
    if workload == LIMIT {
        return "Counting lines (the limit)".into();
    }
    if row.kernel != results.machine.kernel {
        return format!("--require {workload}, by slower methods");
    }
    let puzzles = harmless(&results.input.puzzles_of(workload));
    format!("--require {workload}, on {puzzles}")
}

fn figures(row: &Timing, has_baseline: bool, width: usize) -> String {
    let speedup = row.speedup.map(|speedup| format!("{speedup:.2}x"));
    let share = row.share_of_limit.map(percent).unwrap_or_default();
    let cells = RowCells {
        kernel: &row.kernel,
        source: match row.source {
            BenchInput::Memory => "memory",
            BenchInput::Mapped => "mapped",
        },
        threads: &row.threads.to_string(),
        rate: &marked_if(row.disturbed, brief(row.entries_per_second)),
        spread: &marked_if(row.is_unsteady(), percent(row.spread)),
        cpu: &marked_if(
            row.lacks_cores(),
            row.cpu_share.map(percent).unwrap_or_default(),
        ),
        ratio: &match (row.ratio, row.within_noise) {
            (Some(ratio), Some(true)) => format!("~{ratio:.2}x"),
            (Some(ratio), _) => format!("{ratio:.2}x"),
            (None, _) => "-".repeat(has_baseline.into()),
        },
        speedup: &speedup.unwrap_or_default(),
        efficiency: &row.efficiency.map(percent).unwrap_or_default(),
        share: &marked_if(row.passes_the_limit(), share),
    };
    cells.line(width)
}

fn marked_if(is_doubtful: bool, figure: String) -> String {
    if is_doubtful {
        format!("!{figure}")
    } else {
        figure
    }
}

/// At least two digits: `4.2%`, `42%`.
fn percent(share: f64) -> String {
    let percentage = 100.0 * share;
    if percentage < 10.0 {
        format!("{percentage:.1}%")
    } else {
        format!("{percentage:.0}%")
    }
}
