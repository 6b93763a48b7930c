//! The closing summary, in words.

use console::style;
use sudoku_sieve::{FileSummary, Summary};

use super::terminal::{self, brief, count, counted, harmless};
use crate::cli::options::BoardOptions;
use crate::cli::run_options::RunOptions;

/// More files than this are counted by their layout instead of being listed.
const MOST_FILES: usize = 4;
const MOST_TITLES: usize = 4;
/// A shorter run's speed says more about starting up than about checking.
const SECONDS_WORTH_TIMING: f64 = 0.01;

/// A check in [`Summary::checks`], and how the summary calls it.
struct CheckName {
    key: &'static str,
    words: &'static str,
    /// A stronger check, after which this one goes without saying.
    implied_by: Option<&'static str>,
}

const CHECK_NAMES: &[CheckName] = &[
    check("rules", "rules", None),
    check("solutions", "solutions", None),
    check("clue_count", "clue counts", None),
    check("symmetry", "symmetry", None),
    check("solvable", "solvability", Some("unique")),
    check("unique", "uniqueness", None),
    check("minimal", "minimality", None),
    check("rating", "ratings", None),
    check("overlap", "overlap", None),
    check("shared_solutions", "shared solutions", None),
    check("duplicates", "exact duplicates", Some("equivalents")),
    check("equivalents", "equivalent duplicates", None),
    check("same_solutions", "repeated solutions", None),
];

const fn check(
    key: &'static str,
    words: &'static str,
    implied_by: Option<&'static str>,
) -> CheckName {
    CheckName {
        key,
        words,
        implied_by,
    }
}

/// What a command calls the entries that pass, and the others.
#[derive(Clone, Copy)]
pub struct Verdicts {
    passed: &'static str,
    failed: &'static str,
}

pub const VALID_OR_INVALID: Verdicts = Verdicts {
    passed: "valid",
    failed: "invalid",
};

pub const KEPT_OR_DROPPED: Verdicts = Verdicts {
    passed: "kept",
    failed: "dropped",
};

/// Prints the lines to standard error, wrapped to fit.
pub fn print(lines: &[String]) {
    let width = terminal::stderr_width();
    for line in lines {
        // A line break would spoil a command that is to be pasted.
        if line.contains("sudoku-sieve ") {
            terminal::say(line);
        } else {
            terminal::say(&terminal::wrap(line, width));
        }
    }
}

/// What was read, what was found, and what was checked. The lines are styled for standard error.
pub fn describe(totals: &Summary, verdicts: Verdicts, settings: &RunOptions) -> Vec<String> {
    let mut lines = files(&totals.files);
    lines.extend(titles(&totals.files));
    lines.extend(references(&totals.against));
    lines.push(counts(totals, verdicts));
    lines.extend(problems(totals));
    lines.extend(worst_files(&totals.files));
    lines.extend(other_sizes(totals));
    lines.extend(other_boxes(totals));
    lines.extend(solutions_and_extras(totals));
    lines.push(checks(totals));
    lines.extend(exact_overlaps_only(totals, &settings.boards));
    lines.extend(incompleteness(totals));
    lines
}

/// How each file was understood.
fn files(files: &[FileSummary]) -> Vec<String> {
    if files.len() <= MOST_FILES {
        return files
            .iter()
            .map(|file| format!("{}: {}", harmless(&file.path), layout(file)))
            .collect();
    }
    let mut layouts: Vec<String> = files.iter().map(layout).collect();
    layouts.sort();
    let mut lines = Vec::new();
    for alike in layouts.chunk_by(|a, b| a == b) {
        let files = counted(alike.len() as u64, "file", "files");
        lines.push(format!("{files}: {}", alike[0]));
    }
    lines
}

/// Where most of the invalid entries are, among several files.
fn worst_files(files: &[FileSummary]) -> Option<String> {
    const MOST_NAMED: usize = 3;
    let mut worst = Vec::from_iter(files.iter().filter(|file| file.invalid > 0));
    worst.sort_by_key(|file| std::cmp::Reverse(file.invalid));
    let named = worst.iter().take(MOST_NAMED);
    let named = Vec::from_iter(
        named.map(|file| format!("{} in {}", count(file.invalid), harmless(&file.path))),
    );
    (files.len() > 1 && !named.is_empty()).then(|| format!("  most of them: {}", named.join(", ")))
}

/// As [`files`], for the inputs of `--against`, with their sizes, which no other line gives.
fn references(against: &[FileSummary]) -> Vec<String> {
    if against.is_empty() {
        return Vec::new();
    }
    let entries = against.iter().map(|file| file.entries).sum();
    let mut lines = vec![format!(
        "against {} in",
        counted(entries, "entry", "entries")
    )];
    for line in files(against) {
        lines.push(format!("  {line}"));
    }
    lines
}

fn layout(file: &FileSummary) -> String {
    if file.layout.is_empty() {
        file.format.to_string()
    } else {
        format!("{} ({})", file.format, harmless(&file.layout))
    }
}

fn titles(files: &[FileSummary]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut unlisted = 0;
    for file in files {
        for title in &file.titles {
            if lines.len() == MOST_TITLES {
                unlisted += 1;
                continue;
            }
            let mut line = format!("  skipped the title \"{title}\"");
            if files.len() > 1 {
                line += &format!(" in {}", file.path);
            }
            lines.push(harmless(&line));
        }
    }
    if unlisted > 0 {
        let more = counted(unlisted, "more title", "more titles");
        lines.push(format!("  skipped {more}"));
    }
    lines
}

fn counts(totals: &Summary, verdicts: Verdicts) -> String {
    let mut passed = style(format!("{} {}", count(totals.valid), verdicts.passed)).for_stderr();
    if totals.all_valid() {
        passed = passed.green().bold();
    }
    let mut failed = style(format!("{} {}", count(totals.invalid), verdicts.failed)).for_stderr();
    if totals.invalid > 0 {
        failed = failed.red().bold();
    }
    let entries = counted(totals.entries, "entry", "entries");
    let mut line = format!("{entries}: {passed}, {failed}");
    if totals.repaired > 0 {
        line += &format!("; {} repaired", count(totals.repaired));
    }
    if totals.skipped_lines > 0 {
        let skipped = counted(totals.skipped_lines, "line", "lines");
        line += &format!("; {skipped} skipped");
    }
    if totals.seconds >= SECONDS_WORTH_TIMING {
        let rate = brief(totals.entries as f64 / totals.seconds);
        line += &format!(" ({:.2} s, {rate}/s)", totals.seconds);
    }
    line
}

fn problems(totals: &Summary) -> Vec<String> {
    let largest = totals.problems.values().copied().max().unwrap_or(0);
    let width = count(largest).len();
    let mut lines = Vec::new();
    for (problem, &entries) in &totals.problems {
        lines.push(format!("  {:>width$} {problem}", count(entries)));
    }
    lines
}

/// Names the flag that would read the entries that are invalid only for their size.
fn other_sizes(totals: &Summary) -> Option<String> {
    let sizes: Vec<&str> = totals.other_boards.keys().map(String::as_str).collect();
    let entries: u64 = totals.other_boards.values().sum();
    let choice = match sizes.as_slice() {
        [] => return None,
        [size] if totals.valid == 0 => size,
        _ => "any",
    };
    let subject = counted(entries, "entry is", "entries are");
    let sizes = sizes.join(" or ");
    Some(format!(
        "{subject} {sizes}; --board {choice} checks such boards"
    ))
}

/// Names the flags that would pass the entries that are invalid only for their boxes.
fn other_boxes(totals: &Summary) -> Option<String> {
    let entries: u64 = totals.other_boxes.values().sum();
    let flags: Vec<String> = totals
        .other_boxes
        .keys()
        .map(|boxes| format!("--box {boxes}"))
        .collect();
    let subject = counted(entries, "entry", "entries");
    (entries > 0).then(|| format!("{subject} would keep the rules with {}", flags.join(" ")))
}

fn solutions_and_extras(totals: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    if totals.with_solution > 0 {
        let entries = counted(totals.with_solution, "entry", "entries");
        lines.push(format!("{entries} came with a solution"));
    }
    if totals.unchecked > 0 {
        let boards = counted(totals.unchecked, "board", "boards");
        lines.push(format!(
            "{boards} outside the puzzles and solutions went unchecked"
        ));
    }
    lines
}

/// A disguised copy of a board of another size goes unnoticed.
pub fn exact_overlaps_only(totals: &Summary, boards: &BoardOptions) -> Option<String> {
    let text = "--against sought only exact copies of boards that are not 9x9";
    (ran(totals, "overlap") && !boards.are_all_nine()).then(|| text.into())
}

/// What "valid" means for this run.
fn checks(totals: &Summary) -> String {
    let mut names = Vec::new();
    for check in CHECK_NAMES {
        let is_implied = check.implied_by.is_some_and(|key| ran(totals, key));
        if ran(totals, check.key) && !is_implied {
            names.push(check.words);
        }
    }
    let mut line = format!("{} checked", terminal::list(&names));
    if !ran(totals, "unique") {
        line += "; uniqueness not checked (--require unique)";
    }
    line
}

fn ran(totals: &Summary, check: &str) -> bool {
    totals.checks.contains(&check)
}

fn incompleteness(totals: &Summary) -> Option<String> {
    if totals.complete {
        return None;
    }
    let reason = if totals.errors.is_empty() {
        "stopped at the first invalid entry".into()
    } else {
        let errors = counted(totals.errors.len() as u64, "error", "errors");
        format!("{errors}, so these counts may not cover everything")
    };
    let label = style("incomplete:").red().bold().for_stderr();
    Some(format!("{label} {reason}"))
}
