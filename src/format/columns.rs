//! Chooses the puzzle and solution among a file's columns, keys or words.

use std::fmt;

use super::Hints;
use super::cells::{count_blanks, is_grid_like, is_large_board, is_rounded};
use crate::error::Trouble;
use crate::text::printable;

const PUZZLE_NAMES: [&str; 8] = [
    "puzzle",
    "puzzles",
    "quizzes",
    "question",
    "sudoku",
    "grid",
    "board",
    "initial_board",
];
const SOLUTION_NAMES: [&str; 3] = ["solution", "solutions", "answer"];

/// Detection looks no further than this many rows with a sound puzzle.
pub(super) const ENOUGH_ROWS: u32 = 200;

pub(super) fn is_puzzle_name(name: &[u8]) -> bool {
    PUZZLE_NAMES
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}

#[inline]
pub(super) fn is_solution_name(name: &[u8]) -> bool {
    SOLUTION_NAMES
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}

/// A column of a table, or a key of a JSON object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Column {
    /// Its name, in any letter case.
    Name(String),
    /// Its position, from 1.
    Number(usize),
}

impl Column {
    pub(super) fn is_named(&self, name: &[u8]) -> bool {
        matches!(self, Self::Name(own) if own.to_lowercase() == String::from_utf8_lossy(name).to_lowercase())
    }
}

/// Digits make a position, and anything else a name.
impl From<&str> for Column {
    fn from(text: &str) -> Self {
        text.parse()
            .map_or_else(|_| Self::Name(text.trim().into()), Self::Number)
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(f, "{name:?}"),
            Self::Number(number) => write!(f, "{number}"),
        }
    }
}

/// What a sample shows of one column.
#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    pub(super) name: Option<Vec<u8>>,
    pub(super) values: u32,
    /// Grids, whole or nearly, with more than eight blanks; with one to eight; and with none.
    pub(super) sparse: u32,
    dense: u32,
    pub(super) full: u32,
    /// Rounded numbers.
    rounded: u32,
    /// Shorter grids, and those of them that cannot be a long number.
    pub(super) short: u32,
    pub(super) dotted: u32,
    /// Values that are no grid, but have room and digits enough to hold a puzzle, as a prompt does.
    pub(super) veiled: u32,
}

impl Tally {
    pub(super) fn named(name: &[u8]) -> Self {
        Self {
            name: Some(name.to_vec()),
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, cells: &[u8]) {
        self.values += u32::from(!cells.is_empty());
        if is_rounded(cells) {
            self.rounded += 1;
        } else if is_grid_like(cells) || is_large_board(cells) {
            match count_blanks(cells) {
                // Hashes are this long too, and mostly digits.
                _ if cells.len() < 65
                    || cells
                        .iter()
                        .filter(|byte| (b'a'..=b'f').contains(byte))
                        .nth(8)
                        .is_some() =>
                {
                    self.short += 1;
                    let dots = cells.iter().filter(|&&byte| byte == b'.').count();
                    self.dotted += u32::from(dots > 2 || cells.starts_with(b"00"));
                }
                0 => self.full += 1,
                1..=8 => self.dense += 1,
                _ => self.sparse += 1,
            }
        } else {
            self.add_other(cells);
        }
    }

    pub(super) fn add_other(&mut self, text: &[u8]) {
        let is_hash = text.iter().all(u8::is_ascii_hexdigit);
        self.veiled += u32::from(
            text.len() >= 81
                && !is_hash
                && text.iter().filter(|b| b.is_ascii_digit()).nth(16).is_some(),
        );
    }

    pub(super) fn grids(&self) -> u32 {
        self.sparse + self.dense + self.full + self.rounded
    }

    pub(super) fn has_blanks(&self) -> bool {
        self.sparse + self.dense > self.full
    }

    /// How much it looks like the puzzle column; 0 for not at all.
    fn likeness(&self) -> u8 {
        let signs = [
            self.sparse > 0 && self.sparse >= self.full,
            self.has_blanks(),
            self.full == 0 && self.rounded + self.dotted > 0,
            self.grids() > 0,
            self.short > 0,
        ];
        signs
            .iter()
            .position(|&sign| sign)
            .map_or(0, |rank| 5 - rank as u8)
    }

    /// The last part of a name such as `row.puzzle`.
    fn leaf(&self) -> &[u8] {
        self.name.as_deref().map_or(&[], |name| {
            name.rsplit(|&byte| byte == PATH_SEPARATOR)
                .next()
                .unwrap_or(name)
        })
    }

    pub(super) fn is_named_puzzle(&self) -> bool {
        is_puzzle_name(self.leaf())
    }
}

/// Joins the keys of nested JSON objects. No real name holds it; it is shown as a dot.
pub(super) const PATH_SEPARATOR: u8 = 0;

fn dotted(name: &[u8]) -> Vec<u8> {
    name.iter()
        .map(|&byte| if byte == PATH_SEPARATOR { b'.' } else { byte })
        .collect()
}

#[derive(Clone, Debug)]
pub(super) struct Choice {
    pub(super) puzzle: usize,
    pub(super) solution: Option<usize>,
    /// The choice in words, for the summary.
    pub(super) words: String,
    /// Why it may be wrong.
    pub(super) doubt: Option<String>,
}

/// A doubt if about every other entry is a full grid, as where each solution follows its puzzle.
pub(super) fn mixture(puzzles: u64, full: u64) -> Option<String> {
    let words =
        "about half of its entries are full grids; they are checked as puzzles, not as solutions";
    (puzzles > 0 && full > 0 && 4 * puzzles.abs_diff(full) <= full).then(|| words.into())
}

/// `None` if no column has a puzzle's name or content.
pub(super) fn choose(tallies: &[Tally], hints: &Hints) -> Result<Option<Choice>, Trouble> {
    let label = |index: usize| match tallies[index]
        .name
        .as_deref()
        .filter(|name| !name.is_empty())
    {
        Some(name) => format!("{:?}", printable(&dotted(name), 60)),
        None => format!("column {}", index + 1),
    };
    let find = |wanted: &Option<Column>, flag: &str| {
        let Some(wanted) = wanted else {
            return Ok(None);
        };
        let is_named = |tally: &Tally| {
            tally
                .name
                .as_deref()
                .is_some_and(|name| wanted.is_named(&dotted(name)))
        };
        let index = match wanted {
            Column::Number(number) => number.checked_sub(1).filter(|&index| index < tallies.len()),
            Column::Name(_) => tallies
                .iter()
                .position(is_named)
                .or_else(|| tallies.iter().position(|t| wanted.is_named(t.leaf()))),
        };
        if index.is_none() && !hints.optional {
            let known: Vec<String> = (0..tallies.len().min(100)).map(label).collect();
            return Err(Trouble::Other(format!(
                "{flag} {wanted} is not there; the file has {}",
                known.join(", ")
            )));
        }
        Ok(index)
    };
    let (told_puzzle, told_solution) = (
        find(&hints.puzzle, "--puzzle-column")?,
        find(&hints.solution, "--solution-column")?,
    );
    // The first of the best, where `max_by_key` alone would give the last.
    let best = |allowed: &dyn Fn(usize) -> bool| {
        (0..tallies.len())
            .rev()
            .filter(|&i| allowed(i) && Some(i) != told_solution)
            .max_by_key(|&i| tallies[i].likeness())
    };
    let named_solution = |i: usize| is_solution_name(tallies[i].leaf());
    let named = told_puzzle.or_else(|| best(&|i| tallies[i].is_named_puzzle()));
    // A sound solution must not stand in for a puzzle that cannot be read.
    let solutions = (0..tallies.len()).filter(|&i| named_solution(i) && tallies[i].likeness() == 2);
    let veiled = solutions
        .map(|i| tallies[i].full)
        .max()
        .and_then(|solutions| {
            (0..tallies.len()).find(|&i| {
                2 * tallies[i].veiled > solutions && !named_solution(i) && Some(i) != told_solution
            })
        });
    let by_content = best(&|i| tallies[i].likeness() > 2 && !named_solution(i))
        .or(veiled)
        .or_else(|| best(&|i| tallies[i].likeness() > 0));
    let Some(puzzle) = named.or(by_content) else {
        return Ok(None);
    };

    let others = || (0..tallies.len()).filter(|&i| i != puzzle);
    let holds_solutions = |&i: &usize| {
        let tally = &tallies[i];
        tally.full + tally.rounded > tally.sparse
            || tally.dense > tally.sparse && tallies[puzzle].sparse > 0
    };
    let solution = told_solution
        .or_else(|| {
            others()
                .filter(|&i| named_solution(i))
                .min_by_key(|&i| tallies[i].grids() == 0)
        })
        .or_else(|| {
            others()
                .filter(holds_solutions)
                .min_by_key(|&i| tallies[i].full + tallies[i].dense == 0)
        });
    if solution == Some(puzzle) {
        return Err(Trouble::Other(format!(
            "{} cannot be both the puzzle and the solution",
            label(puzzle)
        )));
    }

    let rival = others().find(|&i| Some(i) != solution && tallies[i].has_blanks());
    let doubt = match rival {
        _ if told_puzzle.is_some() => None,
        Some(rival) if named.is_none() || tallies[puzzle].grids() == 0 => {
            Some(format!("{} holds puzzles too", label(rival)))
        }
        None if named.is_none() && veiled == Some(puzzle) => Some("it holds no plain grids".into()),
        None if named.is_none() && tallies.len() > 1 && tallies[puzzle].likeness() == 2 => {
            Some("its grids are full, and may be the solutions of lost puzzles".into())
        }
        _ => None,
    };
    let mut words = format!("puzzles in {}", label(puzzle));
    let doubt =
        doubt.map(|doubt| format!("reading the {words}, but {doubt}; choose with --puzzle-column"));
    words.extend(solution.map(|solution| format!(", solutions in {}", label(solution))));
    Ok(Some(Choice {
        puzzle,
        solution,
        words,
        doubt,
    }))
}
