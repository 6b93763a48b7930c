//! Finds the head of a list of lines, and the usual places of its boards.

use super::reader::Lines;
use super::words::{Word, words};
use crate::error::ReadError;
use crate::format::cells::{self, is_cell, is_separator};
use crate::format::classify::{Class, Fill};
use crate::format::extra::BoardSearch;
use crate::format::head::{Head, HeadRow};
use crate::format::names::{is_puzzle_name, is_solution_name};
use crate::format::numbering::SAMPLE_ROWS;
use crate::format::pairs::Pairing;
use crate::format::rows::reader::{RowContent, contents};
use crate::format::skip::is_filler;
use crate::format::table::survey;
use crate::format::{Layout, ReadFor, ReadOptions};
use crate::text::{self, line_at};

pub(crate) fn detect(
    sample: &[u8],
    options: &ReadOptions,
) -> Result<(Lines, Head, Layout), ReadError> {
    let head = Head::read(sample, |at| {
        let (line, next) = line_at(sample, at);
        (judge(&sample[line], options), next)
    });
    let body = &sample[head.text.len()..];
    let mut lines = Lines::new(options);
    if let Some(header) = head.header() {
        lines.header = Some(header[cells::unwrap(header, 0..header.len())].to_vec());
    }
    let mut layout = choose_words(&mut lines, body, options)?;
    if lines.solution.is_none() && options.read_for != ReadFor::Solutions {
        choose_pairing(&mut lines, body, &mut layout);
    }
    Ok((lines, head, layout))
}

fn judge(line: &[u8], options: &ReadOptions) -> HeadRow {
    let kind = HeadRow::of(line, options.classifier());
    if kind != HeadRow::Title {
        return kind;
    }
    let name = &line[cells::unwrap(line, 0..line.len())];
    let is_told = options.puzzle.as_ref().is_some_and(|c| c.is_named(name));
    if is_puzzle_name(name) || is_solution_name(name) || is_told {
        return HeadRow::Header;
    }
    let words = line.split(|&byte| is_separator(byte));
    match words
        .filter(|word| !word.is_empty())
        .take(2)
        .any(starts_puzzle)
    {
        true => HeadRow::Entry,
        false => HeadRow::Title,
    }
}

/// Whether a word is the start of a puzzle: cells with blanks in a row, as no id or version has.
fn starts_puzzle(word: &[u8]) -> bool {
    const SHORTEST: usize = 5;
    word.len() >= SHORTEST
        && word.iter().all(|&byte| is_cell(byte))
        && word.windows(2).any(|pair| pair == b"..")
}

/// Surveys the first lines as a table whose columns are the places of their words.
fn choose_words(
    lines: &mut Lines,
    body: &[u8],
    options: &ReadOptions,
) -> Result<Layout, ReadError> {
    let search = BoardSearch::new(options);
    let entries = text::lines(body).filter(|line| !is_filler(line));
    let rows: Vec<Vec<Word<'_>>> = entries
        .take(SAMPLE_ROWS)
        .map(|line| words(line, &search))
        .collect();
    let count = |test: &dyn Fn(&[Word<'_>]) -> bool| rows.iter().filter(|row| test(row)).count();
    // A header of one word says nothing of where the puzzle stands among several.
    let is_first_named = options.puzzle.is_some() || count(&|row| has_board_at(row, 0)) > 0;
    let names = Vec::from_iter(lines.header.clone().filter(|_| is_first_named));
    let Some(roles) = survey(&names, rows.iter().map(Vec::as_slice), options)? else {
        return Ok(Layout::default());
    };
    lines.puzzle = roles.puzzle.columns[0];
    lines.puzzles_are_full = roles.evidence.has_full_puzzles;
    let is_told = options.puzzle.is_some() && options.read_for != ReadFor::Reference;
    lines.is_crowded = is_told || 2 * count(&has_several_puzzles) > rows.len();
    let solution = roles.solution.map(|slot| slot.columns[0]);
    lines.solution_is_told = options.solution.is_some() && solution.is_some();
    // A full grid that stands on only a few lines has no usual place, and is found line by line.
    lines.solution = solution.filter(|&place| {
        lines.solution_is_told || 2 * count(&|row| has_board_at(row, place)) > rows.len()
    });
    let mut layout = roles.layout;
    if lines.puzzle == 0 && solution.is_none() {
        layout.description.clear();
    }
    // A second puzzle on a few lines is an extra board, and `4832… 3.4` has no lost puzzle before it.
    let may_be_solutions = lines.puzzles_are_full && lines.puzzle > 0;
    layout.tie.take_if(|_| !lines.is_crowded);
    layout.ambiguity.take_if(|_| !may_be_solutions);
    Ok(layout)
}

fn has_board_at(row: &[Word<'_>], place: usize) -> bool {
    row.get(place)
        .is_some_and(|word| matches!(word.class, Class::Board { .. } | Class::Rounded))
}

fn has_several_puzzles(row: &[Word<'_>]) -> bool {
    let puzzles = row.iter().filter(|word| {
        matches!(
            word.class,
            Class::Board {
                fill: Fill::Sparse,
                ..
            }
        )
    });
    puzzles.count() > 1
}

fn choose_pairing(lines: &mut Lines, body: &[u8], layout: &mut Layout) {
    lines.pairing = Some(Pairing::by_labels(lines.classifier));
    let mut entries = Vec::new();
    let mut has_labels = false;
    for row in contents(lines, body).take(2 * SAMPLE_ROWS) {
        match row {
            RowContent::Entry(fields) => entries.push(fields),
            RowContent::Solution { .. } => has_labels = entries.pop().is_some(),
            RowContent::Skipped => {}
        }
    }
    // A label puts its grid in the second place, which is no column of solutions.
    if has_labels && lines.puzzle == 0 {
        layout.description.clear();
    }
    lines.pairing = Some(Pairing::detect(
        lines.classifier,
        &entries,
        has_labels,
        layout,
    ));
}
