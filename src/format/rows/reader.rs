//! What a reader of rows does.

use std::ops::Range;

use crate::error::ReadError;
use crate::format::columns::TableColumn;
use crate::format::extra::ExtraBoards;
use crate::format::template::Gap;
use crate::format::{Fields, Role};
use crate::sudoku::rules::{GROUP, Offsets};
use crate::text::{next_line, whole_lines};

/// One line, or several if a quoted field holds line ends.
pub(crate) struct Row<'t> {
    /// Where the next row starts.
    pub(crate) next: usize,
    pub(crate) lines: u64,
    /// Those of an entry's lines that have no part of it.
    pub(crate) skipped_lines: u64,
    pub(crate) content: RowContent<'t>,
    /// Those beside its entry, with the position 0.
    pub(crate) extras: ExtraBoards,
}

pub(crate) enum RowContent<'t> {
    Skipped,
    Entry(Fields<'t>),
    /// The solution of the entry that starts at `start`, with all of that entry's fields.
    Solution {
        start: usize,
        fields: Fields<'t>,
    },
}

impl Row<'_> {
    pub(super) fn skipped(next: usize) -> Self {
        Self {
            next,
            lines: 1,
            skipped_lines: 0,
            content: RowContent::Skipped,
            extras: ExtraBoards::default(),
        }
    }
}

/// Why there is no [`Row`].
pub(crate) enum RowError {
    /// A quoted field runs on past the text.
    Unfinished,
    Failed(ReadError),
}

/// Where a line's boards must be, if there are boards there at all.
#[derive(Clone, Copy)]
pub(crate) struct Guess {
    pub(crate) puzzle: usize,
    /// Meaningless unless the format guesses solutions.
    pub(crate) solution: usize,
    pub(crate) next: usize,
}

/// The guesses for some rows in a row.
pub(crate) struct Guesses {
    pub(crate) puzzles: Offsets,
    pub(crate) solutions: Offsets,
    /// Where each row starts, and where the last ends.
    pub(crate) starts: [u32; GROUP + 1],
    pub(crate) count: usize,
    pub(crate) longest_row: usize,
}

impl Default for Guesses {
    fn default() -> Self {
        Self {
            puzzles: [0; GROUP],
            solutions: [0; GROUP],
            starts: [0; GROUP + 1],
            count: 0,
            longest_row: 0,
        }
    }
}

/// A reader of rows.
pub(crate) trait Rows: Send + Sync {
    /// Equal for files whose rows can follow one header.
    fn signature(&self) -> String;

    /// The plain parser. `is_last` says that the file ends with `text`.
    fn parse<'t>(&self, text: &'t [u8], at: usize, is_last: bool) -> Result<Row<'t>, RowError>;

    /// The fast path. It jumps over the `cells` bytes of each board without reading them. If they
    /// all prove to be cells, and the rest of the row has no board, [`Rows::parse`] would have found
    /// the same entry, on one line.
    fn guess(&self, _text: &[u8], _at: usize, _cells: usize) -> Option<Guess> {
        None
    }

    /// Whether every guess has a solution.
    fn guesses_solutions(&self) -> bool;

    /// The values in a row that may differ from row to row without changing how it is read. `None`
    /// if no template can stand for the row.
    fn gaps(&self, row: &[u8]) -> Option<Vec<Gap>>;

    /// Whether the puzzles are full grids, which among pairs would be solutions without puzzles.
    fn has_full_puzzles(&self) -> bool {
        false
    }

    /// Where each cell or row of a board stands in `row`, if it has a column for each.
    fn parts(&self, _row: &[u8], _role: Role) -> Vec<Range<usize>> {
        Vec::new()
    }

    /// The text of `row` that is in no column, besides its `boards`, which are in order.
    fn note(&self, _row: &[u8], _boards: &[Range<usize>]) -> Vec<u8> {
        Vec::new()
    }

    /// The columns that its first rows have.
    fn names(&self) -> &[Vec<u8>];

    /// The columns of some rows, each of which is an entry.
    fn columns(&self, rows: &[&[u8]]) -> Vec<TableColumn>;

    /// The first line start from `at` on at which no entry is cut in two, quotes aside.
    fn next_cut(&self, _text: &[u8], at: usize) -> usize {
        at
    }

    /// The first such place after a line end in `range`.
    fn cut_within(&self, text: &[u8], range: Range<usize>) -> Option<usize> {
        next_line(text, range).map(|at| self.next_cut(text, at))
    }

    /// The last such place in `text`, whatever follows it. It may be 0.
    fn last_cut(&self, text: &[u8]) -> usize {
        whole_lines(text)
    }

    /// Guesses rows from the start of `text` for as long as that works. This is compiled for each
    /// format, so that [`Rows::guess`] is inlined.
    fn guess_group(&self, text: &[u8], cells: usize, guesses: &mut Guesses) {
        let mut count = 0;
        let mut next = 0;
        let mut longest = 0;
        while count < GROUP
            && let Some(guess) = self.guess(text, next, cells)
        {
            guesses.puzzles[count] = guess.puzzle as u32;
            guesses.solutions[count] = guess.solution as u32;
            guesses.starts[count] = next as u32;
            longest = longest.max(guess.next - next);
            next = guess.next;
            count += 1;
        }
        guesses.starts[count] = next as u32;
        guesses.count = count;
        guesses.longest_row = longest;
    }
}

/// What the rows of a sample hold, up to the first that cannot be read.
pub(crate) fn contents<'t>(
    rows: &dyn Rows,
    sample: &'t [u8],
) -> impl Iterator<Item = RowContent<'t>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let row = (at < sample.len())
            .then(|| rows.parse(sample, at, true))?
            .ok()?;
        at = row.next;
        Some(row.content)
    })
}
