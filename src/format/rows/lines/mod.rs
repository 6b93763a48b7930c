//! One puzzle to a line, among words: ids, ratings, comments and perhaps a solution.

mod detect;
mod following;
mod words;

use std::ops::Range;

pub(crate) use detect::detect;
use words::{Word, comment_start, words};

use super::{Guess, Row, RowContent, RowError, Rows, Syntax};
use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::cells::is_separator;
use crate::format::cells::{self, is_cell};
use crate::format::classify::{Class, Classifier, Fill, LONGEST_ID, is_mostly_cells};
use crate::format::names::is_same_name;
use crate::format::pairs::Pairing;
use crate::format::skip::{is_filler, is_label, is_placeholder, says_solution};
use crate::format::strays::Standing;
use crate::format::{Field, Fields, Value};
use crate::simd::Stops;
use crate::text::{self, INVISIBLE, line_at, past_line_end, strip, trim};

/// Which words of a line are its puzzle and its solution.
#[derive(Debug)]
pub(crate) struct Lines {
    classifier: Classifier,
    /// The usual places, counted in words.
    puzzle: usize,
    solution: Option<usize>,
    /// Whether a flag gave the solution's place, so that no other word can be the solution.
    solution_is_told: bool,
    /// Whether the puzzles are full grids. If not, a full grid out of place is a solution.
    puzzles_are_full: bool,
    /// Whether lines hold other puzzles too, so that none can stand in for a missing one.
    is_crowded: bool,
    /// `None` if no line can be the solution of the one before.
    pairing: Option<Pairing>,
    header: Option<Vec<u8>>,
}

impl Lines {
    /// For lines of which nothing is known.
    pub(crate) fn new(classifier: Classifier) -> Self {
        Self {
            classifier,
            puzzle: 0,
            solution: None,
            solution_is_told: false,
            puzzles_are_full: false,
            is_crowded: false,
            pairing: None,
            header: None,
        }
    }

    /// The fields of a line that is known to hold an entry.
    pub(crate) fn fields<'t>(&self, text: &'t [u8], line: Range<usize>) -> Fields<'t> {
        let line = strip(text, line, INVISIBLE);
        let fields = self.fields_on(&text[line.clone()]);
        Fields {
            puzzle: fields.puzzle.moved(line.start),
            solution: fields.solution.map(|field| field.moved(line.start)),
        }
    }

    fn fields_on<'t>(&self, line: &'t [u8]) -> Fields<'t> {
        let whole = 0..line.len();
        // A cell that became a separator splits the puzzle, but leaves its length.
        let is_alone = self.puzzle == 0 && self.solution.is_none();
        let cells = self.classifier.usual_side().pow(2);
        if is_alone && line.len() == cells && is_mostly_cells(line) {
            return Field::within(line, whole).into();
        }
        let words = words(line, self.classifier);
        let Some(puzzle) = self.find_puzzle(line, &words) else {
            return self.damaged(line, &words).into();
        };
        let solution = self.find_solution(&words, puzzle);
        let is_lone_solution = solution.is_none()
            && self.solution.is_some()
            && !self.puzzles_are_full
            && words[puzzle].class.is_full();
        if is_lone_solution {
            return Field::absent(line, whole, "a solution without its puzzle").into();
        }
        Fields {
            puzzle: words[puzzle].field.clone(),
            solution: solution.and_then(|word| word.field.clone().into_solution()),
        }
    }

    /// The word that is the puzzle, sound or damaged: the one in its usual place, or else the first
    /// that is too much like a board to be an id. A full grid yields to a board with blanks.
    fn find_puzzle(&self, line: &[u8], words: &[Word<'_>]) -> Option<usize> {
        let usual = words.get(self.puzzle).filter(|word| word.may_be_puzzle());
        if usual.is_some_and(|word| !word.class.is_full()) || self.is_crowded {
            return usual.map(|_| self.puzzle);
        }
        let with_blanks = words
            .iter()
            .position(|word| word.is_no_id() && !word.class.is_full());
        let full = words.iter().position(|word| word.class.is_full());
        // One that is labelled as a solution goes on to be paired with the puzzle before it.
        let is_labelled =
            full.is_some_and(|word| says_solution(&line[..words[word].field.at.start]));
        let takes_full_grid = self.puzzles_are_full || words.len() == 1 || is_labelled;
        with_blanks
            .or(usual.map(|_| self.puzzle))
            .or(full.filter(|_| takes_full_grid))
    }

    /// The word in the solution's usual place if it is a board, or else any other full grid, or else
    /// what is left of a solution in the usual place.
    fn find_solution<'w, 't>(&self, words: &'w [Word<'t>], puzzle: usize) -> Option<&'w Word<'t>> {
        let place = self.solution.filter(|_| puzzle == self.puzzle);
        let usual = place.and_then(|place| words.get(place));
        if self.solution_is_told || usual.is_some_and(|word| word.class.is_board()) {
            return usual;
        }
        for (index, word) in words.iter().enumerate() {
            let is_full = matches!(
                word.class,
                Class::Board {
                    fill: Fill::Full,
                    ..
                }
            );
            if is_full && index != puzzle {
                return Some(word);
            }
        }
        usual.filter(|word| {
            let cells = &word.field.cells;
            word.class.may_be_board() || is_placeholder(cells) || cells.iter().all(|&b| is_cell(b))
        })
    }

    /// What to report of a line without a word that can be the puzzle.
    fn damaged<'t>(&self, line: &'t [u8], words: &[Word<'t>]) -> Field<'t> {
        let whole = Field::within(line, 0..line.len());
        let usual = words.get(self.puzzle).filter(|word| !word.class.is_full());
        let usual = usual.filter(|word| is_mostly_cells(&word.field.cells));
        let is_one_word = matches!(words, [word] if !word.class.is_full());
        if self.classifier.classify(line) == Class::Rounded || is_one_word {
            return whole;
        }
        match usual {
            Some(word) => word.field.clone(),
            None => Field::absent(line, whole.at, "no puzzle on this line"),
        }
    }

    fn is_skipped(&self, line: &[u8]) -> bool {
        let name = &line[cells::unwrap(line, 0..line.len())];
        let header = self.header.as_deref();
        // Where puzzles follow a label on their line, a label alone has lost its puzzle.
        is_filler(line)
            || self.puzzle == 0 && is_label(trim(line))
            || header.is_some_and(|header| header.eq_ignore_ascii_case(name))
    }

    #[inline]
    fn guess_among_words(&self, text: &[u8], start: usize, cells: usize) -> Option<Guess> {
        const FURTHEST_WORD: usize = 1024;
        let solution_word = self.solution.unwrap_or(self.puzzle);
        let mut puzzle = 0;
        let mut solution = 0;
        let mut at = start;
        for word in 0..=self.puzzle.max(solution_word) {
            // Any `#` may start a comment, which the plain parser decides.
            while is_separator(*text.get(at)?) && text[at] != b'#' && at - start < FURTHEST_WORD {
                at += 1;
            }
            if word == self.puzzle {
                puzzle = at;
            }
            if word == solution_word {
                solution = at;
            }
            if word == self.puzzle || word == solution_word {
                at += cells;
            } else {
                at = past_id(text, at)?;
            }
            let after = *text.get(at)?;
            if !is_separator(after) && !matches!(after, b'\n' | b'\r') {
                return None;
            }
        }
        Some(Guess {
            puzzle,
            solution,
            next: next_line(text, at)?,
        })
    }
}

/// The end of the plain word at `start`, unless it labels a solution.
#[inline(always)]
fn past_id(text: &[u8], start: usize) -> Option<usize> {
    let bytes = text[start..].iter().take(LONGEST_ID);
    let length = bytes
        .take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-'))
        .count();
    let id = &text[start..start + length];
    let is_label = id.iter().any(|byte| byte | 0x20 == b's') && says_solution(id);
    (!is_label).then_some(start + length)
}

/// Where the line that has reached `at` ends. `None` for a last line without an end, or a very long one.
#[inline(always)]
fn next_line(text: &[u8], mut at: usize) -> Option<usize> {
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
    fn syntax(&self) -> Syntax<'_> {
        Syntax::Lines
    }

    fn signature(&self) -> String {
        let mut words = String::from("lines");
        if let Some(header) = &self.header {
            words += &format!(" under {:?}", text::printable(header, 200).to_lowercase());
        }
        if self.pairing.is_some_and(|pairing| pairing.alternates) {
            words += " with solutions after their puzzles";
        }
        words
    }

    fn parse<'t>(&self, text: &'t [u8], at: usize, _: bool) -> Result<Row<'t>, RowError> {
        let (line, next) = line_at(text, at);
        if line.len() > ENTRY_LIMIT {
            return Err(RowError::Failed(ReadError::EntryTooLong));
        }
        if self.is_skipped(&text[line.clone()]) {
            let solution = self.solution_under_label(text, line, next);
            return Ok(solution.unwrap_or(Row::skipped(next)));
        }
        let fields = self.fields(text, line);
        let content = match self.solution_of_last_entry(text, at, &fields) {
            Some(solution) => solution,
            None => RowContent::Entry(fields),
        };
        Ok(Row {
            next,
            lines: 1,
            content,
        })
    }

    #[inline(always)]
    fn guess(&self, text: &[u8], start: usize, cells: usize) -> Option<Guess> {
        if self.pairing.is_some_and(|pairing| pairing.alternates) {
            return None;
        }
        if self.puzzle > 0 || self.solution.is_some() {
            return self.guess_among_words(text, start, cells);
        }
        let end = start + cells;
        let next = match *text.get(end)? {
            b'\n' => end + 1,
            b'\r' => past_line_end(text, end),
            byte if is_separator(byte) => next_line(text, end + 1)?,
            _ => return self.guess_among_words(text, start, cells),
        };
        Some(Guess {
            puzzle: start,
            solution: 0,
            next,
        })
    }

    fn has_full_puzzles(&self) -> bool {
        self.puzzles_are_full
    }

    fn guesses_solutions(&self) -> bool {
        self.solution.is_some()
    }

    fn standing(&self, row: &[u8], at: usize) -> Standing {
        match at > comment_start(row) {
            true => Standing::Comment,
            false => Standing::Loose,
        }
    }

    fn note(&self, row: &[u8], boards: &[Range<usize>]) -> Vec<u8> {
        let mut pieces = Vec::new();
        for (index, mut piece) in text::around(row.trim_ascii_end(), boards).enumerate() {
            // The separators beside a board go with it.
            while index > 0 && piece.first().is_some_and(|&byte| is_separator(byte)) {
                piece = &piece[1..];
            }
            while index < boards.len() && piece.last().is_some_and(|&byte| is_separator(byte)) {
                piece = &piece[..piece.len() - 1];
            }
            if !matches!(trim(piece), b"" | b"\"" | b"'") {
                pieces.push(trim(piece));
            }
        }
        pieces.join(&b' ')
    }

    fn values(&self, row: &[u8], names: &[String]) -> Vec<Value> {
        let mut values = Vec::new();
        for name in names {
            let header = self.header.as_deref();
            values.push(match header.is_some_and(|own| is_same_name(name, own)) {
                true => Value::Text(trim(row).to_vec()),
                false => Value::Missing,
            });
        }
        values
    }

    fn next_cut(&self, text: &[u8], at: usize) -> usize {
        self.cut_after_solution(text, at)
    }

    fn last_cut(&self, text: &[u8]) -> usize {
        self.cut_before_last_puzzle(&text[..text::whole_lines(text)])
    }
}
