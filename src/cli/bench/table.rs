//! The results as a table for people.

use console::style;

use super::results::{BenchInput, LIMIT, Results, Timing};
use crate::cli::view::terminal::{bar, brief, harmless, wrap};

const WIDEST_TABLE: usize = 100;
/// A narrower terminal gets only the main columns.
const WIDTH_FOR_ALL_COLUMNS: usize = 72;
const FOOTNOTE: &str = "Figures are medians. The spread is the range of the middle half of the \
                        runs. A figure with ! is not to be trusted.";

/// The text of one line, column by column.
struct RowCells<'a> {
    kernel: &'a str,
    source: &'a str,
    threads: &'a str,
    rate: &'a str,
    spread: &'a str,
    gigabytes: &'a str,
    speedup: &'a str,
    efficiency: &'a str,
    share: &'a str,
}

const HEADER: RowCells<'_> = RowCells {
    kernel: "kernel",
    source: "source",
    threads: "-j",
    rate: "entries/s",
    spread: "spread",
    gigabytes: "GB/s",
    speedup: "speed-up",
    efficiency: "effic.",
    share: "of limit",
};

impl RowCells<'_> {
    fn line(&self, width: usize) -> String {
        let start = format!(
            "{:<9} {:<6} {:>3} {:>9}",
            self.kernel, self.source, self.threads, self.rate
        );
        if width < WIDTH_FOR_ALL_COLUMNS {
            return format!("{start} {:>8}", self.speedup);
        }
        format!(
            "{start} {:>6} {:>6} {:>8} {:>6} {:>8}",
            self.spread, self.gigabytes, self.speedup, self.efficiency, self.share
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
    let header = HEADER.line(table_width);
    let room_for_bars = table_width.saturating_sub(header.len() + 1);
    for rows in results.rows.chunk_by(|a, b| a.workload == b.workload) {
        let title = wrap(&title(results, rows[0].workload), width);
        lines.push(format!("\n{}", style(title).bold()));
        lines.push(style(&header).dim().to_string());
        let rates = rows.iter().map(|row| row.entries_per_second);
        let fastest = rates.fold(0.0, f64::max);
        for row in rows {
            let bar = bar(row.entries_per_second / fastest, room_for_bars);
            let line = format!("{} {}", figures(row, table_width), style(bar).cyan());
            lines.push(line.trim_end().to_owned());
        }
    }
    lines.push(format!("\n{}", wrap(FOOTNOTE, Some(table_width))));
    lines.join("\n")
}

fn title(results: &Results, workload: &str) -> String {
    if workload == LIMIT {
        return "Counting lines (the limit)".into();
    }
    let puzzles = harmless(&results.input.puzzles_of(workload));
    format!("--require {workload}, on {puzzles}")
}

fn figures(row: &Timing, width: usize) -> String {
    let speedup = row.speedup.map(|speedup| format!("{speedup:.2}x"));
    let share = row.share_of_limit.map(percent).unwrap_or_default();
    let cells = RowCells {
        kernel: &row.kernel,
        source: match row.source {
            BenchInput::Memory => "memory",
            BenchInput::Mapped => "mapped",
        },
        threads: &row.threads.to_string(),
        rate: &brief(row.entries_per_second),
        spread: &marked_if(row.is_unsteady(), percent(row.spread)),
        gigabytes: &format!("{:.2}", row.gigabytes_per_second),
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
