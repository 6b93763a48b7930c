//! Puzzles whose blanks are not as wide as their clues: `5,3,,,7` or `[5, 3, null, …]`.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::format::Field;

const CELLS: usize = 81;

/// How each cell of a puzzle may be spelled, with the punctuation after it.
#[derive(Clone)]
pub(super) struct UnevenCells {
    /// From the first cell to the last, in the example.
    pub(super) at: Range<usize>,
    /// The cell that a blank is read as.
    pub(super) blank: u8,
    /// For each cell, as a blank and as a clue. A clue's digit is its first byte, and is 0 here.
    spellings: Vec<[Spelling; 2]>,
}

/// A few bytes, the first lowest.
#[derive(Clone, Copy)]
struct Spelling {
    bytes: u64,
    mask: u64,
    length: usize,
}

impl Spelling {
    fn new(text: &[u8], is_clue: bool) -> Option<Self> {
        let mut words = [[0; 8]; 2];
        words[0].get_mut(..text.len())?.copy_from_slice(text);
        words[1][..text.len()].fill(u8::MAX);
        let [bytes, mask] =
            words.map(|word| u64::from_le_bytes(word) & !(0xff * u64::from(is_clue)));
        let length = text.len();
        Some(Self {
            bytes,
            mask,
            length,
        })
    }
}

impl UnevenCells {
    /// `parts` are the places of its cells, if it has a column for each. `None` if they are even.
    pub(super) fn find(text: &[u8], puzzle: &Field<'_>, parts: &[Range<usize>]) -> Option<Self> {
        let places = if parts.is_empty() {
            items_in(text, puzzle.at.clone())
        } else {
            parts.to_vec()
        };
        let is_in_order = places.is_sorted_by(|one, next| one.end < next.start);
        if places.len() != CELLS || puzzle.cells.len() != CELLS || !is_in_order {
            return None;
        }
        let first_blank = puzzle.cells.iter().position(|cell| b".0".contains(cell))?;
        let first_clue = puzzle.cells.iter().position(|cell| is_clue(*cell))?;
        let [blank, clue] = [first_blank, first_clue].map(|cell| &text[places[cell].clone()]);
        let ends = places[1..]
            .iter()
            .map(|next| next.start)
            .chain([places[CELLS - 1].end]);
        let spellings = places.iter().zip(ends).map(|(place, end)| {
            let spelling = |cell: &[u8], is_clue| {
                Spelling::new(&[cell, &text[place.end..end]].concat(), is_clue)
            };
            Some([spelling(blank, false)?, spelling(clue, true)?])
        });
        Some(Self {
            at: places[0].start..places[CELLS - 1].end,
            blank: puzzle.cells[first_blank],
            spellings: spellings
                .collect::<Option<_>>()
                .filter(|_| blank.len() != clue.len())?,
        })
    }

    pub(super) fn spell(&self, cells: &[u8; CELLS]) -> Vec<u8> {
        let mut text = Vec::new();
        for (&cell, spellings) in cells.iter().zip(&self.spellings) {
            let spelling = spellings[usize::from(is_clue(cell))];
            let digit = if is_clue(cell) { cell.into() } else { 0 };
            text.extend_from_slice(&(spelling.bytes | digit).to_le_bytes()[..spelling.length]);
        }
        text
    }

    /// Reads the cells at `at`, and returns their end. A board without a clue may be a null.
    #[inline]
    pub(super) fn read(&self, text: &[u8], mut at: usize, cells: &mut [u8]) -> Option<usize> {
        let mut errors = 0;
        let mut has_clue = false;
        for (cell, [blank, clue]) in cells.iter_mut().zip(&self.spellings) {
            let word = u64::from_le_bytes(*text.get(at..)?.first_chunk()?);
            let is_clue = is_clue(word as u8);
            // Blanks come at random, so a branch would often be mispredicted.
            errors |= select_unpredictable(
                is_clue,
                (word ^ clue.bytes) & clue.mask,
                (word ^ blank.bytes) & blank.mask,
            );
            *cell = select_unpredictable(is_clue, word as u8, self.blank);
            at += select_unpredictable(is_clue, clue.length, blank.length);
            has_clue |= is_clue;
        }
        (errors == 0 && has_clue).then_some(at)
    }
}

#[inline(always)]
fn is_clue(byte: u8) -> bool {
    (b'1'..=b'9').contains(&byte)
}

/// The items of a list, however it is nested.
fn items_in(text: &[u8], list: Range<usize>) -> Vec<Range<usize>> {
    let mut items = Vec::new();
    let mut at = list.start;
    for item in text[list].split(|byte| b"[], ".contains(byte)) {
        if !item.is_empty() {
            items.push(at..at + item.len());
        }
        at += item.len() + 1;
    }
    items
}
