//! Finds the puzzle and the solution among the words of a line.

use std::ops::Range;

use super::words::{Word, comment_start, words};
use crate::format::cells::{self};
use crate::format::classify::{Class, Classifier, is_mostly_cells};
use crate::format::extra::{BoardSearch, Context, ExtraBoard, ExtraBoards};
use crate::format::pairs::Pairing;
use crate::format::skip::{is_filler, is_label, says_solution};
use crate::format::{Field, Fields, ReadOptions};
use crate::text::{INVISIBLE, strip, trim};

/// Which words of a line are its puzzle and its solution.
#[derive(Debug)]
pub(crate) struct Lines {
    pub(super) classifier: Classifier,
    search: BoardSearch,
    /// The usual places, counted in words.
    pub(super) puzzle: usize,
    pub(super) solution: Option<usize>,
    /// Whether a flag gave the solution's place, so that no other word can be the solution.
    pub(super) solution_is_told: bool,
    /// Whether the puzzles are full grids. If not, a full grid out of place is a solution.
    pub(super) puzzles_are_full: bool,
    /// Whether lines hold other puzzles too, so that none can stand in for a missing one.
    pub(super) is_crowded: bool,
    /// `None` if no line can be the solution of the one before.
    pub(super) pairing: Option<Pairing>,
    pub(super) header: Option<Vec<u8>>,
}

impl Lines {
    /// For lines of which nothing is known.
    pub(crate) fn new(options: &ReadOptions) -> Self {
        Self {
            classifier: options.classifier(),
            search: BoardSearch::new(options),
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
        self.fields_on(&text[line.clone()]).moved(line.start)
    }

    /// Accounts for the boards on a line besides its `fields`. It has `position` lines before it.
    pub(crate) fn account(
        &self,
        text: &[u8],
        line: Range<usize>,
        position: u64,
        fields: &mut Fields<'_>,
        extras: &mut ExtraBoards,
    ) {
        let extra_at = |at: usize| {
            let is_in_comment = at - line.start > comment_start(&text[line.clone()]);
            let context = if is_in_comment {
                Context::Comment
            } else {
                Context::Loose
            };
            ExtraBoard { position, context }
        };
        self.search
            .account_line(text, line.clone(), extra_at, fields, extras);
    }

    fn fields_on<'t>(&self, line: &'t [u8]) -> Fields<'t> {
        let whole = 0..line.len();
        // A cell that became a separator splits the puzzle, but leaves its length.
        let is_alone = self.puzzle == 0 && self.solution.is_none();
        let cells = self.classifier.usual_side().pow(2);
        if is_alone && line.len() == cells && is_mostly_cells(line) {
            return Field::within(line, whole).into();
        }
        let words = words(line, &self.search);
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

    /// The word that is the puzzle, intact or damaged.
    fn find_puzzle(&self, line: &[u8], words: &[Word<'_>]) -> Option<usize> {
        let usual = words.get(self.puzzle).filter(|word| word.may_be_puzzle());
        // `4.3..1… 3.4`. Where every line has other puzzles too, none stands in for this one.
        if usual.is_some_and(|word| !word.class.is_full()) || self.is_crowded {
            return usual.map(|_| self.puzzle);
        }
        // `id7 4.3..1… 4832…`: the board with blanks, wherever it stands.
        if let Some(word) = words
            .iter()
            .position(|word| word.is_no_id() && !word.class.is_full())
        {
            return Some(word);
        }
        // `4832… 3.4` in a list of full grids.
        if usual.is_some() {
            return Some(self.puzzle);
        }
        // `solution: 4832…`, which is then paired with the puzzle before it.
        let full = words.iter().position(|word| word.class.is_full())?;
        let is_labelled = says_solution(&line[..words[full].field.at.start]);
        (is_labelled || self.puzzles_are_full || words.len() == 1).then_some(full)
    }

    /// The word that is the solution, intact or damaged.
    fn find_solution<'w, 't>(&self, words: &'w [Word<'t>], puzzle: usize) -> Option<&'w Word<'t>> {
        let place = self.solution.filter(|_| puzzle == self.puzzle);
        let usual = place.and_then(|place| words.get(place));
        if self.solution_is_told || usual.is_some_and(|word| word.class.is_board()) {
            return usual;
        }
        // `4.3..1… 3.4 4832…`, where most lines have no rating.
        let mut others = (0..words.len())
            .filter(|&index| index != puzzle)
            .map(|index| &words[index]);
        if let Some(word) = others.find(|word| word.is_solution_of(&words[puzzle], &self.search)) {
            return Some(word);
        }
        // `4.3..1… 4832` or `4.3..1… failed`: whatever stands in its place.
        usual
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

    pub(super) fn is_skipped(&self, line: &[u8]) -> bool {
        let name = &line[cells::unwrap(line, 0..line.len())];
        let header = self.header.as_deref();
        // Where puzzles follow a label on their line, a label alone has lost its puzzle.
        is_filler(line)
            || self.puzzle == 0 && is_label(trim(line))
            || header.is_some_and(|header| header.eq_ignore_ascii_case(name))
    }
}
