//! The closing summary, in words.

use std::collections::BTreeMap;

use console::{Term, style};
use sudoku_sieve::Summary;

use super::terminal::{self, brief, count, counted};

/// Prints the lines to standard error, wrapped to fit.
pub fn print(lines: &[String]) {
    let width = terminal::width(&Term::stderr());
    let is_command = |line: &str| line.contains("sudoku-sieve ");
    terminal::say(
        &lines
            .iter()
            .map(|line| terminal::wrap(line, width.filter(|_| !is_command(line))))
            .collect::<Vec<_>>()
            .join("\n"),
    );
}

/// What was read, and how it was understood.
pub fn files(summary: &Summary) -> Vec<String> {
    const MOST: usize = 4;
    let described = |format: String, layout: &str| {
        if layout.is_empty() {
            format
        } else {
            format!("{format} ({layout})")
        }
    };
    let mut lines = Vec::new();
    if summary.files.len() <= MOST {
        lines.extend(summary.files.iter().map(|file| {
            format!(
                "{}: {}",
                file.path,
                described(file.format.to_string(), &file.layout)
            )
        }));
    } else {
        let mut kinds = BTreeMap::new();
        summary.files.iter().for_each(|file| {
            kinds
                .entry((file.format as u8, &file.layout))
                .or_insert((file.format, 0))
                .1 += 1
        });
        let kind =
            |((_, layout), (format, files)): ((u8, &String), (sudoku_sieve::Format, u64))| {
                format!(
                    "{}: {}",
                    counted(files, "file", "files"),
                    described(format.to_string(), layout)
                )
            };
        lines.extend(kinds.into_iter().map(kind));
    }
    let mut titles = summary
        .files
        .iter()
        .flat_map(|file| file.titles.iter().map(move |title| (file, title)));
    for (file, title) in titles.by_ref().take(MOST) {
        let place = if summary.files.len() > 1 {
            format!(" in {}", file.path)
        } else {
            String::new()
        };
        lines.push(format!("  skipped the title \"{title}\"{place}"));
    }
    if let more @ 1.. = titles.count() {
        lines.push(format!(
            "  skipped {}",
            counted(more as u64, "more title", "more titles")
        ));
    }
    lines
}

/// The totals, with these words for the valid and the invalid entries, and the counts by problem.
pub fn totals(summary: &Summary, good: &str, bad: &str) -> Vec<String> {
    let (valid, invalid) = (
        format!("{} {good}", count(summary.valid)),
        format!("{} {bad}", count(summary.invalid)),
    );
    let valid = if summary.all_valid() {
        style(valid).green().bold()
    } else {
        style(valid)
    };
    let invalid = if summary.invalid > 0 {
        style(invalid).red().bold()
    } else {
        style(invalid)
    };
    let mut line = format!(
        "{}: {}, {}",
        counted(summary.entries, "entry", "entries"),
        valid.for_stderr(),
        invalid.for_stderr()
    );
    if summary.repaired > 0 {
        line += &format!("; {} repaired", count(summary.repaired));
    }
    if summary.skipped_lines > 0 {
        line += &format!(
            "; {} skipped",
            counted(summary.skipped_lines, "line", "lines")
        );
    }
    if summary.seconds >= 0.01 {
        line += &format!(
            " ({:.2} s, {}/s)",
            summary.seconds,
            brief(summary.entries as f64 / summary.seconds)
        );
    }
    let widest = count(summary.problems.values().copied().max().unwrap_or(0)).len();
    let problems = summary
        .problems
        .iter()
        .map(|(problem, &entries)| format!("  {:>widest$} {problem}", count(entries)));
    std::iter::once(line).chain(problems).collect()
}

/// What "valid" means for this run, and whether it covers everything.
pub fn scope(summary: &Summary) -> Vec<String> {
    let has = |check: &str| summary.checks.contains(&check);
    let done = [
        ("rules", true),
        ("solutions", has("solutions")),
        ("clue counts", has("clue_count")),
        ("solvability", has("solvable") && !has("unique")),
        ("uniqueness", has("unique")),
        ("minimality", has("minimal")),
        ("overlap", has("overlap")),
        ("exact duplicates", has("duplicates") && !has("equivalents")),
        ("equivalent duplicates", has("equivalents")),
    ];
    let done: Vec<&str> = done
        .into_iter()
        .filter_map(|(name, on)| on.then_some(name))
        .collect();
    let list = match &done[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => done.concat(),
    };
    let mut lines = vec![format!(
        "{list} checked{}",
        if has("unique") {
            ""
        } else {
            "; uniqueness not checked (--require unique)"
        }
    )];
    if !summary.complete {
        let why = match summary.errors.len() as u64 {
            0 => "stopped at the first invalid entry".into(),
            errors => format!(
                "{} could not be read to the end",
                counted(errors, "input", "inputs")
            ),
        };
        lines.push(format!(
            "{} {why}",
            style("incomplete:").red().bold().for_stderr()
        ));
    }
    lines
}
