//! `show`: draws one entry and its faults.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::Args;
use console::{Term, style};
use sudoku_sieve::{Entry, Finding, Grid, Input, Position, Problem};

use super::destination::Destination;
use super::options::{self, Settings};
use super::process::Outcome;
use super::terminal;

pub const HELP: &str = "\
Cells at fault are drawn in [brackets].

Examples:
  sudoku-sieve show sudoku.csv --line 7
  sudoku-sieve show train.parquet --entry 42 --require unique
  sudoku-sieve show 83..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79

Exit codes:
  0  the entry is valid
  1  it is invalid
  2  trouble, or there is no such entry";

#[derive(Args)]
pub struct Show {
    /// A puzzle's 81 cells, or an input that holds it
    #[arg(value_name = "PUZZLE|INPUT")]
    source: PathBuf,
    /// The line on which the entry starts, as in the report
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    line: Option<u64>,
    /// The entry's position in its file [default: 1]
    #[arg(long, value_name = "N", conflicts_with = "line", value_parser = clap::value_parser!(u64).range(1..))]
    entry: Option<u64>,
    #[command(flatten)]
    settings: Settings,
}

impl Show {
    pub fn run(self) -> anyhow::Result<Outcome> {
        self.settings.messages.set_colors();
        let typed = self
            .source
            .to_str()
            .filter(|text| is_puzzle(text) && !self.source.exists());
        let position = self
            .line
            .map_or(Position::Entry(self.entry.unwrap_or(1)), Position::Line);
        if self.source.is_dir() {
            bail!(
                "{} is a directory; name one file in it",
                self.source.display()
            );
        }
        let input = typed.map_or_else(
            || options::input(&self.source),
            |text| Input::slice("the puzzle", text.as_bytes()),
        );
        let entry = self
            .settings
            .sieve(&[])?
            .find(input, position)?
            .with_context(|| match self.line {
                Some(line) => format!(
                    "{}: no entry starts on line {line}; give the report's line, or --entry",
                    self.source.display()
                ),
                None => format!(
                    "{}: there is no entry {}",
                    self.source.display(),
                    self.entry.unwrap_or(1)
                ),
            })?;
        let mut lines = Vec::from_iter(
            typed
                .is_none()
                .then(|| style(&entry.place).bold().to_string()),
        );
        lines.extend(draw(
            &entry,
            &self.settings.as_flags(),
            terminal::width(&Term::stdout()),
        ));
        Destination::save(None::<&Path>, (lines.join("\n") + "\n").as_bytes())?;
        Ok(if entry.finding.is_some() {
            Outcome::Invalid
        } else {
            Outcome::Done
        })
    }
}

/// Whether an argument that names no file was meant as a puzzle, however damaged.
fn is_puzzle(text: &str) -> bool {
    let cells = text
        .chars()
        .filter(|c| c.is_ascii_digit() || "._-*?xX".contains(*c))
        .count();
    cells >= 16
        && 2 * cells
            > text
                .chars()
                .filter(|c| !c.is_whitespace() && !",[]\"|".contains(*c))
                .count()
}

fn characters(grid: &Grid) -> Vec<char> {
    grid.to_string().chars().collect()
}

fn draw(entry: &Entry, flags: &str, width: Option<usize>) -> Vec<String> {
    let Some(finding) = &entry.finding else {
        let mut lines = entry.grid.map_or_else(Vec::new, |grid| {
            board("", &characters(&grid), &[], entry.grid.as_ref())
        });
        let clues = entry.grid.map_or(0, |grid| grid.clues());
        let unchecked = if flags.contains("--require unique") || flags.contains("--require minimal")
        {
            ""
        } else {
            "; uniqueness not checked (--require unique)"
        };
        lines.push(terminal::wrap(
            &format!(
                "{}: {clues} clues{unchecked}",
                style("valid").green().bold()
            ),
            width,
        ));
        return lines;
    };
    let mut lines = side_by_side(boards(entry, finding), width);
    if entry.grid.is_none() {
        lines.push(format!("found: {}", finding.puzzle));
    }
    lines.push(style(finding.problem).red().bold().to_string());
    lines.extend(
        finding
            .detail
            .split("; ")
            .map(|part| terminal::wrap(&format!("  {part}"), width)),
    );
    lines.extend(
        finding
            .original
            .as_ref()
            .map(|original| format!("  see {original}")),
    );
    lines
}

fn boards(entry: &Entry, finding: &Finding) -> Vec<Vec<String>> {
    let faulty: Vec<usize> = finding.cells.iter().map(|cell| cell.index()).collect();
    let Some(grid) = &entry.grid else {
        let cells: Vec<char> = finding
            .puzzle
            .chars()
            .map(|c| if c.is_ascii_graphic() { c } else { '?' })
            .collect();
        let drawable = finding.problem == Problem::BadCharacter
            || finding.problem == Problem::WrongLength && cells.len() < 81;
        return Vec::from_iter(drawable.then(|| board("", &cells, &faulty, None)));
    };
    let marked = match finding.problem {
        // Of a wrong solution's cells, only a contradicted clue is at fault in the puzzle too.
        Problem::BadSolution => {
            let contradicted = |&i: &usize| {
                finding
                    .solutions
                    .iter()
                    .any(|given| grid.digits()[i] != 0 && given.digits()[i] != grid.digits()[i])
            };
            faulty.iter().copied().filter(contradicted).collect()
        }
        _ => faulty.clone(),
    };
    let titles: &[&str] = if finding.solutions.len() > 1 {
        &["one solution", "another"]
    } else {
        &["its solution"]
    };
    let puzzle = board(
        if finding.solutions.is_empty() {
            ""
        } else {
            "puzzle"
        },
        &characters(grid),
        &marked,
        Some(grid),
    );
    let solutions = finding
        .solutions
        .iter()
        .zip(titles)
        .map(|(solution, title)| board(title, &characters(solution), &faulty, Some(grid)));
    std::iter::once(puzzle).chain(solutions).collect()
}

const BOARD_WIDTH: usize = 25;

/// A mark takes the spaces on either side of its cell, so neighbours share one pair of brackets.
fn board(title: &str, cells: &[char], marked: &[usize], clues: Option<&Grid>) -> Vec<String> {
    let rule = |left: &str, middle: &str, right: &str| {
        style(format!(
            "{left}{0}{middle}{0}{middle}{0}{right}",
            "─".repeat(7)
        ))
        .dim()
        .to_string()
    };
    let segment = |first: usize| {
        let is_marked = |k: usize| k < 3 && marked.contains(&(first + k));
        let gap = |k: usize| match (k > 0 && is_marked(k - 1), is_marked(k)) {
            (false, true) => style("[").red().to_string(),
            (true, false) => style("]").red().to_string(),
            _ => " ".into(),
        };
        let cell = |k: usize| match style(cells.get(first + k).copied().unwrap_or(' ')) {
            cell if is_marked(k) => cell.red().bold(),
            cell if clues.is_some_and(|grid| grid.digits()[first + k] != 0) => cell.bold(),
            cell => cell,
        };
        format!(
            "{}{}{}{}{}{}{}",
            gap(0),
            cell(0),
            gap(1),
            cell(1),
            gap(2),
            cell(2),
            gap(3)
        )
    };
    let mut lines = Vec::from_iter((!title.is_empty()).then(|| title.to_owned()));
    for row in 0..9 {
        match row {
            0 => lines.push(rule("┌", "┬", "┐")),
            3 | 6 => lines.push(rule("├", "┼", "┤")),
            _ => {}
        }
        lines.push(format!(
            "{0}{1}{0}{2}{0}{3}{0}",
            style("│").dim(),
            segment(9 * row),
            segment(9 * row + 3),
            segment(9 * row + 6)
        ));
    }
    lines.push(rule("└", "┴", "┘"));
    lines
}

fn side_by_side(boards: Vec<Vec<String>>, width: Option<usize>) -> Vec<String> {
    let across = width
        .map_or(3, |width| (width + 2) / (BOARD_WIDTH + 2))
        .max(1);
    let padded = |line: &String| {
        console::pad_str(line, BOARD_WIDTH + 2, console::Alignment::Left, None).into_owned()
    };
    let band = |boards: &[Vec<String>]| -> Vec<String> {
        (0..boards[0].len())
            .map(|row| {
                boards
                    .iter()
                    .map(|board| padded(&board[row]))
                    .collect::<String>()
                    .trim_end()
                    .to_owned()
            })
            .collect()
    };
    boards.chunks(across).flat_map(band).collect()
}
