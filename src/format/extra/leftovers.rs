//! Searches what a reader leaves unused of consecutive lines, which may be the rows of a grid.

use super::{BoardSearch, ExtraBoard, ExtraBoards};
use crate::error::ENTRY_LIMIT;
use crate::format::pieces::{self, Piece};

/// The short leftovers since the last line that had none, or stood in another place.
#[derive(Default)]
pub(crate) struct Leftovers {
    text: Vec<u8>,
    /// The place of the first.
    start: Option<ExtraBoard>,
}

impl Leftovers {
    /// Takes the unused text of every line in turn, even if there is none.
    pub(crate) fn add(
        &mut self,
        unused: &[u8],
        place: ExtraBoard,
        search: &BoardSearch,
        extras: &mut ExtraBoards,
    ) {
        let is_short = (1..search.shortest()).contains(&unused.len());
        let goes_on = |start: &ExtraBoard| start.context == place.context;
        if !is_short || !self.start.as_ref().is_some_and(goes_on) || self.text.len() > ENTRY_LIMIT {
            self.end(search, extras);
        }
        if !is_short {
            return search.count(unused, &place, extras);
        }
        self.start.get_or_insert(place);
        let side = search.classifier.usual_side();
        self.text.extend_from_slice(without_label(unused, side));
        self.text.push(b'\n');
    }

    /// Counts the boards in the lines so far.
    pub(crate) fn end(&mut self, search: &BoardSearch, extras: &mut ExtraBoards) {
        if let Some(start) = self.start.take() {
            search.count(&self.text, &start, extras);
            self.text.clear();
        }
    }
}

/// The row in `Row 1: 5 3 4 …`. Other text stays whole.
fn without_label(text: &[u8], side: usize) -> &[u8] {
    if text.len() <= side {
        return text;
    }
    let pieces: Vec<_> = pieces::pieces(text).collect();
    let kinds = pieces.iter().rev().map(|at| Piece::of(&text[at.clone()]));
    let values = kinds
        .clone()
        .take_while(|&kind| kind == Piece::Value)
        .count();
    let first = match kinds.take(2).collect::<Vec<_>>()[..] {
        // The label's number may be one more.
        _ if values == side || values == side + 1 => pieces.len() - side,
        [Piece::Group(last), before] if last == side && before != Piece::Group(side) => {
            pieces.len() - 1
        }
        _ => return text,
    };
    &text[pieces[first].start..]
}
