//! One puzzle to a line, among words: ids, ratings, comments and perhaps a solution.

use std::borrow::Cow;
use std::ops::Range;

use super::cells::{
    self, GRID_LIKE, count_blanks, is_cell, is_full_grid, is_mostly_cells, is_rounded, is_separator,
};
use super::columns::{self, ENOUGH_ROWS, Tally, is_puzzle_name, is_solution_name};
use super::head::{self, Head, Opening};
use super::skip::{is_filler, is_label};
use super::{Detected, Dialect, Entry, Field, Guess, Hints, NoRow, Row, Rows};
use crate::error::{ENTRY_LIMIT, Trouble};
use crate::simd::Stops;
use crate::text::{self, INVISIBLE, line_at, past_line_end, strip, trim};

/// A grid-like word this long is half a puzzle, and never an id.
const LONGEST_ID: usize = 40;
/// Words beyond this many are comment.
const WORD_LIMIT: usize = 256;

/// Which words of a line are its puzzle and its solution.
#[derive(Debug, Default)]
pub(crate) struct Lines {
    puzzle: usize,
    solution: Solution,
    /// Whether the puzzles are full grids. If not, a full grid out of place is a solution.
    full: bool,
    /// Whether lines hold other puzzles too, so that none can stand in for a missing one.
    crowded: bool,
    header: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Solution {
    #[default]
    None,
    /// This word, whatever it holds.
    Word(usize),
    /// Any other long grid.
    Anywhere,
}

pub(super) fn detect(sample: &[u8], hints: &Hints) -> Result<Detected, Trouble> {
    let head = Head::read(sample, 8, |at| {
        let (line, next) = line_at(sample, at);
        let name = &sample[cells::unwrap(sample, line.clone())];
        let is_header = is_puzzle_name(name)
            || is_solution_name(name)
            || hints.puzzle.as_ref().is_some_and(|c| c.is_named(name));
        let opening = match head::opening(&sample[line.clone()]) {
            Opening::Title if is_header => Opening::Header,
            Opening::Title
                if words(sample, line)
                    .take(2)
                    .any(|word| is_stump(&sample[word])) =>
            {
                Opening::Entry
            }
            opening => opening,
        };
        (opening, next)
    });
    let header = head
        .header()
        .map(|header| header[cells::unwrap(header, 0..header.len())].to_vec());
    let mut tallies = vec![header.as_deref().map_or_else(Tally::default, Tally::named)];
    for line in text::lines(&sample[head.text.len()..]).filter(|line| !is_filler(line)) {
        for (index, word) in words(line, before_comment(line, 0..line.len())).enumerate() {
            tallies.resize_with(tallies.len().max(index + 1), Tally::default);
            tallies[index].add(&line[word]);
        }
        if tallies.iter().any(|tally| tally.sparse >= ENOUGH_ROWS) {
            break;
        }
    }
    // A one-word header says nothing of where the puzzle stands among several words.
    if tallies[0].grids() == 0 && hints.puzzle.is_none() {
        tallies[0].name = None;
    }
    let mut lines = Lines {
        header,
        ..Lines::default()
    };
    let (mut words, mut doubt) = (String::new(), None);
    let choice = columns::choose(&tallies, hints)?;
    let is_spaced = |line: &[u8]| {
        spaced(line, 0..line.len()).is_some_and(|entry| entry.puzzle.cells.len() > 64)
    };
    // Full grids after many words may be the solutions of puzzles whose cells are those words.
    if choice
        .as_ref()
        .is_some_and(|choice| choice.puzzle >= 9 && !tallies[choice.puzzle].has_blanks())
        && hints.puzzle.is_none()
        && text::lines(&sample[head.text.len()..]).any(is_spaced)
    {
        lines.solution = Solution::Anywhere;
    } else if let Some(choice) = choice {
        let puzzles = &tallies[choice.puzzle];
        // Grids in two places on different lines are one column that moves, not two.
        let lines_seen = tallies[0].values;
        let beside = |other: &Tally| {
            other.grids() + puzzles.grids() > lines_seen || 2 * other.grids() > lines_seen
        };
        let others = tallies
            .iter()
            .enumerate()
            .filter(|&(i, _)| i != choice.puzzle && Some(i) != choice.solution);
        lines.puzzle = choice.puzzle;
        lines.full = puzzles.full > 0 && !puzzles.has_blanks();
        lines.crowded = hints.puzzle.is_some()
            || others
                .clone()
                .any(|(_, tally)| tally.has_blanks() && beside(tally));
        lines.solution = match choice.solution {
            Some(word)
                if hints.solution.is_some() || 2 * tallies[word].grids() > tallies[word].values =>
            {
                Solution::Word(word)
            }
            Some(_) => Solution::Anywhere,
            None => Solution::None,
        };
        doubt = choice
            .doubt
            .filter(|_| lines.crowded || lines.full && choice.puzzle > 0);
        doubt = doubt.or(columns::mixture(puzzles.sparse.into(), puzzles.full.into()));
        words = if choice.solution.is_some() || choice.puzzle > 0 {
            choice.words
        } else {
            words
        };
    }
    Ok(Detected::rows(Dialect::Lines(lines), head, words, doubt))
}

/// Whether a word is the start of a puzzle: cells with blanks in a row, as no id or version has.
fn is_stump(word: &[u8]) -> bool {
    word.len() > 4
        && word.iter().all(|&byte| is_cell(byte))
        && word.windows(2).any(|pair| pair == b"..")
}

/// Whether a word is enough of a grid to be a solution, sound or damaged.
fn is_long_grid(word: &[u8]) -> bool {
    word.len() > 64 && is_mostly_cells(word)
}

fn words(text: &[u8], line: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let words = cells::tokens(text, line, is_separator).take(WORD_LIMIT);
    // A no-break space, as web pages have, is only looked for where a puzzle would end.
    words.map(|word| match cells::unwrap(text, word) {
        word if word.len() > 83 && text[word.start + 81..].starts_with("\u{a0}".as_bytes()) => {
            word.start..word.start + 81
        }
        word => word,
    })
}

/// The line up to a `#` that follows a grid. An earlier one may be part of an id, as in `Puzzle #7`.
fn before_comment(text: &[u8], line: Range<usize>) -> Range<usize> {
    let is_comment =
        |&at: &usize| at > LONGEST_ID || at > 0 && text[line.start + at..].starts_with(b"# ");
    let end = memchr::memchr_iter(b'#', &text[line.clone()]).find(is_comment);
    line.start..end.map_or(line.end, |end| line.start + end)
}

impl Lines {
    /// For one-line puzzles among grids.
    pub(super) fn loose() -> Self {
        Self {
            solution: Solution::Anywhere,
            ..Self::default()
        }
    }

    pub(super) fn signature(&self) -> String {
        let header = self
            .header
            .as_deref()
            .map(|header| format!(" under {:?}", text::printable(header, 200).to_lowercase()));
        format!("lines{}", header.unwrap_or_default())
    }

    /// The entry on a line that is known to hold one.
    pub(super) fn entry<'t>(&self, text: &'t [u8], line: Range<usize>) -> Entry<'t> {
        let line = strip(text, line, INVISIBLE);
        // A cell that became a separator splits the puzzle, but leaves its length.
        if line.len() == 81
            && self.puzzle == 0
            && self.solution == Solution::None
            && is_mostly_cells(&text[line.clone()])
        {
            return Field::within(text, line).into();
        }
        let body = before_comment(text, line.clone());
        let words: Vec<Range<usize>> = words(text, body.clone()).collect();
        let Some(index) = self.find_puzzle(text, &words) else {
            return self.irregular(text, line, body, &words);
        };
        let is_long_grid = |word: &&Range<usize>| is_long_grid(&text[(*word).clone()]);
        let anywhere = || {
            words
                .iter()
                .filter(|word| **word != words[index])
                .find(is_long_grid)
        };
        let solution = match self.solution {
            Solution::None => None,
            Solution::Word(word) if index == self.puzzle => words
                .get(word)
                .filter(is_long_grid)
                .or_else(|| anywhere().filter(|_| !self.crowded))
                .or(words.get(word)),
            _ => anywhere().filter(|word| count_blanks(&text[(*word).clone()]) < 9),
        };
        if solution.is_none()
            && matches!(self.solution, Solution::Word(_))
            && !self.full
            && is_full_grid(&text[words[index].clone()])
        {
            return Field::absent(text, line, "a solution without its puzzle").into();
        }
        let field = |word: &Range<usize>| Field::within(text, word.clone());
        Entry {
            puzzle: field(&words[index]),
            solution: solution.map(field),
        }
    }

    /// The word that is the puzzle, sound or damaged: the one in its usual place, or else the first
    /// that is too much like a grid to be an id.
    fn find_puzzle(&self, text: &[u8], words: &[Range<usize>]) -> Option<usize> {
        let word = |index: usize| words.get(index).map_or(&[][..], |word| &text[word.clone()]);
        let is_damaged_or_whole = |index: usize| {
            let word = word(index);
            word.len() > LONGEST_ID && is_mostly_cells(word) && (self.full || !is_full_grid(word))
        };
        let usual = word(self.puzzle);
        let elsewhere = || {
            (0..words.len())
                .find(|&index| is_damaged_or_whole(index))
                .filter(|_| !self.crowded)
        };
        if usual.len() > LONGEST_ID && is_mostly_cells(usual) {
            return elsewhere()
                .filter(|&index| index < self.puzzle && is_full_grid(usual))
                .or(Some(self.puzzle));
        }
        if is_rounded(usual) || is_stump(usual) && usual.len() >= GRID_LIKE {
            return Some(self.puzzle);
        }
        let lone_full_grid = || {
            !matches!(self.solution, Solution::Word(_)) && words.len() == 1 && is_full_grid(word(0))
        };
        elsewhere().or_else(|| lone_full_grid().then_some(0))
    }

    /// A line without a word that can be the puzzle: cells set apart, or damage.
    fn irregular<'t>(
        &self,
        text: &'t [u8],
        line: Range<usize>,
        body: Range<usize>,
        words: &[Range<usize>],
    ) -> Entry<'t> {
        if cells::join_floats(&text[body.clone()]).is_some_and(|cells| cells.len() > 64) {
            return Field::within(text, body).into();
        }
        if let Some(mut entry) = spaced(text, body) {
            let is_solution = |word: &&Range<usize>| {
                self.solution != Solution::None && is_long_grid(&text[(*word).clone()])
            };
            entry.solution = entry.solution.or_else(|| {
                words
                    .iter()
                    .find(is_solution)
                    .map(|word| Field::within(text, word.clone()))
            });
            return entry;
        }
        let whole = &text[line.clone()];
        let word = words
            .get(self.puzzle)
            .filter(|word| is_mostly_cells(&text[(*word).clone()]));
        match word {
            _ if is_rounded(whole) => Field::within(text, line).into(),
            Some(word) if !is_full_grid(&text[word.clone()]) => {
                Field::within(text, word.clone()).into()
            }
            _ if words.len() == 1 && !is_full_grid(&text[words[0].clone()]) => {
                Field::within(text, line).into()
            }
            _ => Field::absent(text, line, "no puzzle on this line").into(),
        }
    }
}

/// The longest run of single cells, threes or rows. A run of 162 cells is a puzzle and its solution.
fn spaced(text: &[u8], line: Range<usize>) -> Option<Entry<'_>> {
    let groups: Vec<Range<usize>> =
        cells::tokens(text, line, |byte| cells::is_spacer(byte) || byte == b':')
            .map(|group| cells::unwrap(text, group))
            .take(4 * WORD_LIMIT)
            .collect();
    let is_group = |group: &Range<usize>| matches!(group.len(), 1 | 3 | 9);
    let runs = groups
        .chunk_by(|a, b| a.len() == b.len())
        .filter(|run| is_group(&run[0]));
    let run = runs.max_by_key(|run| run.len() * run[0].len())?;
    let field = |run: &[Range<usize>]| Field {
        at: run[0].start..run[run.len() - 1].end,
        cells: Cow::Owned(
            run.iter()
                .flat_map(|group| &text[group.clone()])
                .copied()
                .collect(),
        ),
        flaw: None,
    };
    let (puzzle, solution) = run.split_at(if run.len() * run[0].len() == 162 {
        run.len() / 2
    } else {
        run.len()
    });
    let entry = Entry {
        puzzle: field(puzzle),
        solution: (!solution.is_empty()).then(|| field(solution)),
    };
    (entry.puzzle.cells.len() >= GRID_LIKE && is_mostly_cells(&entry.puzzle.cells)).then_some(entry)
}

/// Where the line that has reached `at` ends. `None` for a last line without an end, or a very long one.
#[inline(always)]
pub(super) fn next_line(text: &[u8], mut at: usize) -> Option<usize> {
    let start = at;
    loop {
        at = Stops([b'\n'; 2]).find(text, at);
        match *text.get(at)? {
            _ if at - start > ENTRY_LIMIT / 2 => return None,
            b'\n' | b'\r' => return Some(past_line_end(text, at)),
            _ => at += 1,
        }
    }
}

impl Rows for Lines {
    fn has_solutions(&self) -> bool {
        self.solution != Solution::None
    }

    fn parse<'t>(&self, text: &'t [u8], at: usize, _: bool) -> Result<Row<'t>, NoRow> {
        let (line, next) = line_at(text, at);
        if line.len() > ENTRY_LIMIT {
            return Err(NoRow::TooLong);
        }
        let content = trim(&text[line.clone()]);
        let is_header = |header: &Vec<u8>| {
            header.eq_ignore_ascii_case(&text[cells::unwrap(text, line.clone())])
        };
        // Where puzzles follow a label on their line, a label alone has lost its puzzle.
        let skipped = is_filler(content)
            || self.puzzle == 0 && is_label(content)
            || self.header.as_ref().is_some_and(is_header);
        Ok(Row {
            next,
            lines: 1,
            entry: (!skipped).then(|| self.entry(text, line)),
        })
    }

    #[inline(always)]
    fn guess(&self, text: &[u8], start: usize) -> Option<Guess> {
        if self.puzzle == 0 && self.solution == Solution::None {
            let next = match *text.get(start + 81)? {
                b'\n' => start + 82,
                b'\r' => past_line_end(text, start + 81),
                byte if is_separator(byte) => next_line(text, start + 82)?,
                _ => return self.guess_among_words(text, start),
            };
            return Some(Guess {
                puzzle: start,
                solution: 0,
                next,
            });
        }
        self.guess_among_words(text, start)
    }
}

impl Lines {
    #[inline]
    fn guess_among_words(&self, text: &[u8], start: usize) -> Option<Guess> {
        let solution = match self.solution {
            Solution::None => self.puzzle,
            Solution::Word(word) => word,
            Solution::Anywhere => return None,
        };
        let (mut guess, mut at) = (
            Guess {
                puzzle: 0,
                solution: 0,
                next: 0,
            },
            start,
        );
        for word in 0..=self.puzzle.max(solution) {
            // Any `#` may start a comment, which the plain parser decides.
            while is_separator(*text.get(at)?) && text[at] != b'#' && at - start < 1024 {
                at += 1;
            }
            if word == self.puzzle || word == solution {
                guess.puzzle = if word == self.puzzle {
                    at
                } else {
                    guess.puzzle
                };
                guess.solution = if word == solution { at } else { guess.solution };
                at += 81;
            } else {
                let is_id =
                    |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-');
                at += text[at..].iter().take(LONGEST_ID).take_while(is_id).count();
            }
            let after = *text.get(at)?;
            if !is_separator(after) && !matches!(after, b'\n' | b'\r') {
                return None;
            }
        }
        Some(Guess {
            next: next_line(text, at)?,
            ..guess
        })
    }
}

/// The line less its grids and the separators around them.
pub(super) fn note(row: &[u8], fields: &[Range<usize>]) -> Vec<u8> {
    let rest = text::around(trim_end(row), fields)
        .enumerate()
        .map(|(index, piece)| {
            let start = piece
                .iter()
                .take_while(|&&byte| index > 0 && is_separator(byte))
                .count();
            let end = piece[start..]
                .iter()
                .rev()
                .take_while(|&&byte| index < fields.len() && is_separator(byte))
                .count();
            trim(&piece[start..piece.len() - end])
        });
    rest.filter(|piece| !matches!(*piece, [] | b"\"" | b"'"))
        .collect::<Vec<_>>()
        .join(&b' ')
}

fn trim_end(row: &[u8]) -> &[u8] {
    &row[..line_at(row, 0).0.end]
}
