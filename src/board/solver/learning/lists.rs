//! Many short lists, stored end to end.

use super::literal::{ByLiteral, Literal};

/// A run of items in a longer list.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct ListSpan {
    start: u32,
    length: u32,
}

impl ListSpan {
    /// The one item at `position`.
    pub(super) fn single(position: usize) -> Self {
        Self {
            start: position as u32,
            length: 1,
        }
    }

    /// Appends `items` to `list`, and says where they are.
    pub(super) fn append<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = list.len() as u32;
        list.extend(items);
        let length = list.len() as u32 - start;
        Self { start, length }
    }

    pub(super) fn start(self) -> usize {
        self.start as usize
    }

    pub(super) fn len(self) -> usize {
        self.length as usize
    }

    pub(super) fn of<T>(self, list: &[T]) -> &[T] {
        &list[self.start()..self.start() + self.len()]
    }

    pub(super) fn of_mut<T>(self, list: &mut [T]) -> &mut [T] {
        &mut list[self.start()..self.start() + self.len()]
    }
}

/// A fixed list for each literal. Few are longer than `CHUNK`.
#[derive(Default)]
pub(super) struct Lists<T, const CHUNK: usize> {
    spans: ByLiteral<ListSpan>,
    /// The lists, and a chunk of padding.
    items: Vec<T>,
    /// Room for all the items, and a chunk more.
    gathered: Vec<T>,
}

impl<T: Copy + Default, const CHUNK: usize> Lists<T, CHUNK> {
    /// Sorts items into the lists of their literals.
    pub(super) fn load(&mut self, variables: usize, items: &[(Literal, T)]) {
        self.spans.reset(variables);
        for &(owner, _) in items {
            self.spans[owner].length += 1;
        }
        let mut end = 0;
        for literal in Literal::all(variables) {
            end += self.spans[literal].length;
            self.spans[literal].start = end;
        }
        self.items.resize(items.len() + CHUNK, T::default());
        self.gathered.resize(items.len() + CHUNK, T::default());
        for &(owner, item) in items.iter().rev() {
            self.spans[owner].start -= 1;
            self.items[self.spans[owner].start()] = item;
        }
    }

    /// The lists of some distinct literals, end to end.
    ///
    /// A loop over each list would end at a point that the CPU cannot predict. This copies a whole
    /// chunk whatever the length, and lets the next list overwrite the excess.
    #[inline(always)]
    pub(super) fn gather(&mut self, literals: &[Literal]) -> &[T] {
        let items = self.items.as_slice();
        let gathered = self.gathered.as_mut_slice();
        let mut end = 0;
        for &literal in literals {
            let span = self.spans[literal];
            if span.len() <= CHUNK {
                gathered[end..end + CHUNK]
                    .copy_from_slice(&items[span.start()..span.start() + CHUNK]);
            } else {
                copy_long(span.of(items), &mut gathered[end..]);
            }
            end += span.len();
        }
        &gathered[..end]
    }
}

/// Kept out of line, or the compiler would merge the copy of a chunk into this slower one.
#[inline(never)]
fn copy_long<T: Copy>(items: &[T], room: &mut [T]) {
    room[..items.len()].copy_from_slice(items);
}
