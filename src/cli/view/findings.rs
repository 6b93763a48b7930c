//! The table of findings that `check` shows in a terminal.

use console::{style, truncate_str};
use sudoku_sieve::{Finding, Place};

use super::terminal::{self, count, harmless};

const DEFAULT_WIDTH: usize = 100;
const GAP: &str = "  ";
/// With less room than this beside the problem, the detail goes under it.
const NARROWEST_DETAIL: usize = 30;
/// `show` has the rest of a longer detail.
const MOST_DETAIL_LINES: usize = 3;

/// The widths of the table and its columns.
struct Widths {
    whole: usize,
    position: usize,
    problem: usize,
}

/// The first findings of a run that found `total`, under the names of their files.
pub fn table(findings: &[Finding], total: u64, width: Option<usize>) -> Vec<String> {
    let widths = Widths::to_fit(findings, width.unwrap_or(DEFAULT_WIDTH));
    let mut lines = Vec::new();
    for of_one_file in findings.chunk_by(|a, b| a.place.file() == b.place.file()) {
        let file = harmless(of_one_file[0].place.file());
        lines.push(style(file).bold().to_string());
        for finding in of_one_file {
            lines.extend(row(finding, &widths));
        }
    }
    if total > findings.len() as u64 {
        let note = format!(
            "The first {} of {} are shown; -o report.csv or a pipe gets them all.",
            findings.len(),
            count(total)
        );
        lines.push(terminal::wrap(&note, width));
    }
    if !lines.is_empty() {
        // Sets the table apart from the summary.
        lines.push(String::new());
    }
    lines
}

impl Widths {
    fn to_fit(findings: &[Finding], whole: usize) -> Self {
        let mut widths = Self {
            whole,
            position: 0,
            problem: 0,
        };
        for finding in findings {
            widths.position = widths.position.max(position(&finding.place).len());
            widths.problem = widths.problem.max(finding.problem.code().len());
        }
        widths
    }
}

fn position(place: &Place) -> String {
    match place.line() {
        Some(line) => format!("line {line}"),
        None => format!("entry {}", place.entry()),
    }
}

fn row(finding: &Finding, widths: &Widths) -> Vec<String> {
    let position = format!("{:1$}", position(&finding.place), widths.position);
    let problem = format!("{:1$}", finding.problem.code(), widths.problem);
    let start = format!("{GAP}{position}{GAP}{}{GAP}", style(problem).red());
    let start_width = console::measure_text_width(&start);

    let mut lines = Vec::new();
    let mut margin = start;
    let mut indent = start_width;
    if widths.whole < start_width + NARROWEST_DETAIL {
        lines.push(margin);
        indent = 2 * GAP.len();
        margin = " ".repeat(indent);
    }
    for text in detail_lines(finding, widths.whole.saturating_sub(indent)) {
        lines.push(format!("{margin}{text}"));
        margin = " ".repeat(indent);
    }
    lines
}

/// At least one line.
fn detail_lines(finding: &Finding, width: usize) -> Vec<String> {
    let mut detail = finding.detail.clone();
    if let Some(original) = &finding.original {
        detail += &format!("; see {original}");
    }
    let mut lines = terminal::fill(&harmless(&detail), width);
    let last_start = lines.len().saturating_sub(1).min(MOST_DETAIL_LINES - 1);
    let rest = lines.split_off(last_start).join(" ");
    lines.push(truncate_str(&rest, width.max(1), "…").into_owned());
    lines
}
