//! Finds the head of a list of lines, and the usual places of its boards.

use super::Lines;
use super::words::words;
use crate::error::ReadError;
use crate::format::cells::is_separator;
use crate::format::cells::{self, is_cell};
use crate::format::classify::{Class, Classifier, Fill};
use crate::format::columns::{self, Profile, SAMPLE_ROWS};
use crate::format::head::{Head, HeadRow};
use crate::format::names::{is_puzzle_name, is_solution_name};
use crate::format::pairs::Pairing;
use crate::format::rows::{RowContent, RowFile, Rows};
use crate::format::skip::is_filler;
use crate::format::{Layout, ReadFor, ReadOptions};
use crate::text::{self, line_at};

pub(crate) fn detect(sample: &[u8], options: &ReadOptions) -> Result<RowFile, ReadError> {
    let head = Head::read(sample, |at| {
        let (line, next) = line_at(sample, at);
        (judge(&sample[line], options), next)
    });
    let body = &sample[head.text.len()..];
    let mut lines = Lines::new(options.classifier());
    if let Some(header) = head.header() {
        lines.header = Some(header[cells::unwrap(header, 0..header.len())].to_vec());
    }
    let mut layout = choose_words(&mut lines, body, options)?;
    if lines.solution.is_none() && options.read_for != ReadFor::Solutions {
        choose_pairing(&mut lines, body, &mut layout);
    }
    Ok(RowFile {
        rows: Box::new(lines),
        head,
        layout,
    })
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

/// What a sample shows of the words in each place.
struct Survey {
    profiles: Vec<Profile>,
    lines: usize,
    /// The lines with more than one puzzle.
    crowded: usize,
}

fn survey(body: &[u8], classifier: Classifier) -> Survey {
    let mut survey = Survey {
        profiles: vec![Profile::default()],
        lines: 0,
        crowded: 0,
    };
    for line in text::lines(body).filter(|line| !is_filler(line)) {
        let mut puzzles = 0;
        for (index, word) in words(line, classifier).iter().enumerate() {
            if index == survey.profiles.len() {
                survey.profiles.push(Profile::default());
            }
            survey.profiles[index].add(classifier, &word.field.cells);
            puzzles += usize::from(matches!(
                word.class,
                Class::Board {
                    fill: Fill::Sparse,
                    ..
                }
            ));
        }
        survey.lines += 1;
        survey.crowded += usize::from(puzzles > 1);
        if columns::is_enough(&survey.profiles) {
            break;
        }
    }
    survey
}

fn choose_words(
    lines: &mut Lines,
    body: &[u8],
    options: &ReadOptions,
) -> Result<Layout, ReadError> {
    let mut survey = survey(body, lines.classifier);
    // A header of one word says nothing of where the puzzle stands among several.
    if survey.profiles[0].boards() > 0 || options.puzzle.is_some() {
        survey.profiles[0].name = lines.header.clone();
    }
    let Some(choice) = columns::choose(&survey.profiles, options)? else {
        return Ok(Layout::default());
    };
    let puzzles = &survey.profiles[choice.puzzle];
    lines.puzzle = choice.puzzle;
    lines.puzzles_are_full = puzzles.full > 0 && !puzzles.has_blanks();
    lines.is_crowded = options.puzzle.is_some() && options.read_for != ReadFor::Reference
        || 2 * survey.crowded > survey.lines;
    lines.solution_is_told = options.solution.is_some() && choice.solution.is_some();
    // A full grid that stands on only a few lines has no usual place, and is found line by line.
    lines.solution = choice.solution.filter(|&word| {
        lines.solution_is_told || 2 * survey.profiles[word].boards() > survey.lines
    });
    let mut layout = choice.layout;
    if choice.puzzle == 0 && choice.solution.is_none() {
        layout.description.clear();
    }
    let may_be_solutions = lines.puzzles_are_full && choice.puzzle > 0;
    if !lines.is_crowded && !may_be_solutions {
        layout.ambiguity = None;
    }
    Ok(layout)
}

fn choose_pairing(lines: &mut Lines, body: &[u8], layout: &mut Layout) {
    lines.pairing = Some(Pairing::by_labels(lines.classifier));
    let mut boards = Vec::new();
    let mut is_labelled = false;
    let mut at = 0;
    while at < body.len()
        && boards.len() < 2 * SAMPLE_ROWS
        && let Ok(row) = lines.parse(body, at, true)
    {
        match row.content {
            RowContent::Entry(fields) if fields.solution.is_none() => {
                boards.push(fields.puzzle.cells.into_owned());
            }
            RowContent::Solution { fields, .. } => {
                boards.extend(fields.solution.map(|field| field.cells.into_owned()));
                is_labelled = true;
            }
            _ => {}
        }
        at = row.next;
    }
    // A solver's remarks between the boards are invalid entries, but break no pattern.
    boards.retain(|cells| lines.classifier.classify(cells).may_be_board());
    // A label puts its grid in the second place, which is no column of solutions.
    if is_labelled && lines.puzzle == 0 {
        layout.description.clear();
    }
    let pairing = Pairing::detect(lines.classifier, &boards);
    pairing.describe(&boards, is_labelled, layout);
    lines.pairing = Some(pairing);
}
