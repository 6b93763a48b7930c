//! Joins short comment lines, which may be the rows of a grid.

use super::strays::{Standing, Stray, StraySearch, Strays};
use crate::error::ENTRY_LIMIT;

/// The short comment lines since the last line of another kind.
#[derive(Default)]
pub(super) struct CommentBlock {
    text: Vec<u8>,
    /// The lines before it.
    position: u64,
}

impl CommentBlock {
    /// Takes every line in turn. One with room for a whole board is left for the caller to search.
    pub(super) fn add(
        &mut self,
        line: &[u8],
        place: &Stray,
        search: &StraySearch,
        strays: &mut Strays,
    ) {
        let belongs = place.standing == Standing::Comment && line.len() < search.shortest();
        if !belongs || self.text.len() > ENTRY_LIMIT {
            self.end(search, strays);
        }
        if belongs {
            if self.text.is_empty() {
                self.position = place.position;
            }
            self.text.extend_from_slice(line);
            self.text.push(b'\n');
        }
    }

    /// Counts the boards in the lines so far.
    pub(super) fn end(&mut self, search: &StraySearch, strays: &mut Strays) {
        let stray = Stray {
            position: self.position,
            standing: Standing::Comment,
        };
        search.count(&self.text, &stray, strays);
        self.text.clear();
    }
}
